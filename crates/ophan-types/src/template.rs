//! Makes instances of the host's templates: `array<int>` from `array<T>`, `find<Door>` from `find<T>`.
//!
//! An instance is an ordinary type or function, whose signatures no longer mention the parameters. A template applied
//! to its own parameters is the template itself.

use rustc_hash::FxHashMap;

use crate::{Declarations, FuncId, ListForm, Mark, Registry, Signature, Type, TypeDef, TypeId, TypeKind};

/// How far instances that only other instances' signatures mention get members. Without a bound, a method such as
/// `array<array<T>> chunks()` would never finish.
const EAGER_DEPTH: u32 = 4;

#[derive(Clone, Debug, Default)]
pub(crate) struct Instances {
    types: FxHashMap<(TypeId, Vec<Type>), TypeId>,
    functions: FxHashMap<(FuncId, Vec<Type>), FuncId>,
    /// From an instance and a member of its template to the instance's own.
    members: FxHashMap<(TypeId, FuncId), FuncId>,
    depth: u32,
}

impl Instances {
    pub(crate) fn roll_back(&mut self, mark: Mark) {
        self.types.retain(|_, id| id.index() < mark.types);
        self.functions.retain(|_, id| id.index() < mark.functions);
        self.members.retain(|_, id| id.index() < mark.functions);
    }

    pub(crate) fn remove(&mut self, gone: &Declarations) {
        self.types.retain(|_, id| !gone.types.contains(id));
        self.functions.retain(|_, id| !gone.functions.contains(id));
        self.members.retain(|_, id| !gone.functions.contains(id));
    }
}

#[derive(Clone, Copy)]
struct Substitution<'a> {
    parameters: &'a [TypeId],
    arguments: &'a [Type],
}

impl Registry {
    /// The instance of `template` for one argument per parameter. The template's `check` is the caller's to run.
    pub fn instantiate(&mut self, template: TypeId, arguments: &[Type]) -> TypeId {
        let id = self.instance(template, arguments);
        self.complete_instance(id);
        id
    }

    /// Gives an instance its members, if it was too deep in other instances' signatures to get them at once.
    #[inline]
    pub fn complete_instance(&mut self, id: TypeId) {
        if !id.is_built_in() && self[id].methods.is_empty() {
            self.add_members(id);
        }
    }

    /// The instance of a template function for one argument per parameter.
    pub fn instantiate_function(&mut self, template: FuncId, arguments: &[Type]) -> FuncId {
        let key = (template, arguments.to_vec());
        if let Some(&id) = self.instances.functions.get(&key) {
            return id;
        }
        let mut def = self[template].clone();
        let parameters = std::mem::take(&mut def.type_parameters);
        def.type_arguments = arguments.to_vec();
        self.substitute_signature(&mut def.signature, Substitution { parameters: &parameters, arguments });
        let id = self.add_function(def);
        self.instances.functions.insert(key, id);
        id
    }

    /// Brings every host type's `behaviours`, and every instance's members, up to date with what has been bound.
    pub fn finish_bindings(&mut self) {
        for id in self.types().map(|(id, _)| id).collect::<Vec<_>>() {
            if self[id].instance_of.is_some() {
                self.add_members(id);
            } else if self[id].module.is_none() {
                self.fill_behaviours(id);
            }
        }
    }

    /// Whether the type is, or is made from, a template's parameter.
    pub fn is_generic(&self, id: TypeId) -> bool {
        let def = &self[id];
        matches!(def.kind, TypeKind::Parameter(_))
            || def.template.is_some()
            || def.parent.is_some_and(|parent| self.is_generic(parent))
            || def.instance_of.iter().flat_map(|(_, arguments)| arguments).any(|ty| self.is_generic(ty.id))
    }

    fn template_parameters(&self, template: TypeId) -> Vec<TypeId> {
        self[template].template.as_ref().map(|template| template.parameters.clone()).unwrap_or_default()
    }

    fn instance(&mut self, template: TypeId, arguments: &[Type]) -> TypeId {
        let parameters = self[template].template.iter().flat_map(|template| &template.parameters);
        if parameters.map(|&id| Type::of(id)).eq(arguments.iter().copied()) {
            return template;
        }
        let key = (template, arguments.to_vec());
        if let Some(&id) = self.instances.types.get(&key) {
            return id;
        }
        let source = &self[template];
        let mut def = TypeDef::new(source.name.clone(), source.kind.clone());
        def.namespace.clone_from(&source.namespace);
        def.flags = source.flags;
        def.instance_of = Some(key.clone());
        let id = self.add_type(def);
        self.instances.types.insert(key, id);
        if self.instances.depth < EAGER_DEPTH {
            self.add_members(id);
        }
        id
    }

    /// Gives an instance the members of its template that it does not have yet.
    fn add_members(&mut self, id: TypeId) {
        let Some((template, arguments)) = self[id].instance_of.clone() else { return };
        let parameters = self.template_parameters(template);
        let substitution = Substitution { parameters: &parameters, arguments: &arguments };
        self.instances.depth += 1;
        self.add_children(id);
        if !self.is_generic(id) {
            for constructor in self[template].constructors.clone() {
                let new = self.add_member(id, constructor, substitution);
                self[id].constructors.extend(new);
            }
            for method in self[template].methods.clone() {
                let new = self.add_member(id, method, substitution);
                self[id].methods.extend(new);
            }
            self[id].flags = self[template].flags;
            self[id].list = self[template].list.and_then(|list| self.own_list(id, list));
            self.fill_behaviours(id);
        }
        self.instances.depth -= 1;
    }

    fn add_children(&mut self, id: TypeId) {
        let Some((template, arguments)) = self[id].instance_of.clone() else { return };
        let parameters = self.template_parameters(template);
        while let Some(&source) = self[template].children.get(self[id].children.len()) {
            // Added before its signature is substituted, which may mention it.
            let child = self.add_type(TypeDef { parent: Some(id), ..self[source].clone() });
            if let Some(mut signature) = self.funcdef(source).cloned() {
                let substitution = Substitution { parameters: &parameters, arguments: &arguments };
                self.substitute_signature(&mut signature, substitution);
                self[child].kind = TypeKind::Funcdef(signature);
            }
        }
    }

    fn add_member(&mut self, id: TypeId, source: FuncId, substitution: Substitution) -> Option<FuncId> {
        if self.instances.members.contains_key(&(id, source)) {
            return None;
        }
        let mut def = self[source].clone();
        def.owner = Some(id);
        self.substitute_signature(&mut def.signature, substitution);
        let member = self.add_function(def);
        self.instances.members.insert((id, source), member);
        Some(member)
    }

    fn own_list(&self, id: TypeId, list: ListForm) -> Option<ListForm> {
        let own = |source| self.instances.members.get(&(id, source)).copied();
        Some(match list {
            ListForm::Sequence { constructor, index, adopt } => {
                ListForm::Sequence { constructor: own(constructor)?, index: own(index)?, adopt: own(adopt)? }
            }
            ListForm::Grid { constructor, index, adopt } => {
                ListForm::Grid { constructor: own(constructor)?, index: own(index)?, adopt: own(adopt)? }
            }
            ListForm::Entries { constructor, insert } => {
                ListForm::Entries { constructor: own(constructor)?, insert: own(insert)? }
            }
            ListForm::Arguments { constructor } => ListForm::Arguments { constructor: own(constructor)? },
        })
    }

    fn substitute_signature(&mut self, signature: &mut Signature, substitution: Substitution) {
        signature.result = self.substitute(signature.result, substitution);
        for param in &mut signature.params {
            param.ty = self.substitute(param.ty, substitution);
            param.ty.is_const |= param.const_if_handle && param.ty.is_handle;
        }
    }

    fn substitute(&mut self, ty: Type, substitution: Substitution) -> Type {
        let Some(position) = substitution.parameters.iter().position(|&parameter| parameter == ty.id) else {
            return Type { id: self.substitute_within(ty.id, substitution), ..ty };
        };
        let argument = substitution.arguments[position];
        if argument.is_handle && !ty.is_handle {
            // `const T` keeps a handle from changing, not its object.
            return Type { is_const_handle: argument.is_const_handle || ty.is_const, ..argument };
        }
        // `T@` of a number, a string or a plain type is the value itself, which must never be taken for a pointer.
        let is_value = self.primitive(argument.id).is_some()
            || matches!(self[argument.id].kind, TypeKind::Plain | TypeKind::String | TypeKind::Void);
        Type { id: argument.id, is_const: ty.is_const || argument.is_const, is_handle: ty.is_handle && !is_value, ..ty }
    }

    fn substitute_within(&mut self, id: TypeId, substitution: Substitution) -> TypeId {
        if id.is_built_in() || !self.is_generic(id) {
            return id;
        }
        if let Some(parent) = self[id].parent {
            let own_parent = self.substitute_within(parent, substitution);
            self.add_children(own_parent);
            let position = self[parent].children.iter().position(|&child| child == id);
            return position.and_then(|position| self[own_parent].children.get(position).copied()).unwrap_or(id);
        }
        let (template, arguments) = match &self[id].instance_of {
            Some(instance_of) => instance_of.clone(),
            None => (id, self.template_parameters(id).into_iter().map(Type::of).collect()),
        };
        let arguments: Vec<_> = arguments.into_iter().map(|ty| self.substitute(ty, substitution)).collect();
        self.instance(template, &arguments)
    }
}
