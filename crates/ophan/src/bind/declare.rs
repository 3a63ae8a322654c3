//! Checks what a binder has collected, and enters it in the registry: all of it, or none.

use std::cell::RefCell;
use std::panic::Location;

use ophan_runtime::{Family, Runtime};
use ophan_types::{
    Access, Field, FuncDef, FuncId, FuncKind, FuncRole, GlobalDef, GlobalId, Intrinsic, Passing, Registry, Signature,
    Template, Type, TypeDef, TypeId, TypeKind,
};
use rustc_hash::FxHashMap;

use super::resolve::Resolver;
use super::spec::{Base, BoundTypes, Indirection, ParamSpec};
use super::types::{PendingType, Storage};
use super::{Binder, FunctionBinding, GlobalBinding, ListForm};
use crate::{BindError, Error};

impl Binder {
    pub(crate) fn declare(mut self, runtime: &Runtime, bound: &RefCell<BoundTypes>) -> Result<(), Error> {
        self.run_deferred();
        let Self { types, functions, globals, .. } = self;
        // Dropping a refused closure can run a script's destructor, which must wait until the registry is free.
        let _closures: Vec<_> = functions.iter().map(|function| function.shim.clone()).collect();
        let mut registry = runtime.registry_mut();
        let mark = registry.mark();
        let mut batch = Batch::new(runtime, &mut registry, bound.borrow().clone());
        let ids = match batch.add_all(&types, functions.into_iter().map(|function| *function), &globals) {
            Ok(ids) => ids,
            Err(error) => {
                registry.roll_back(mark);
                return Err(error.into());
            }
        };
        let _replaced = bound.replace(batch.bound);
        registry.finish_bindings();
        drop(registry);
        for (global, id) in globals.into_iter().zip(ids) {
            let blame = |problem| BindError::new(&global.name, global.location, problem);
            let store = || {
                let cell = runtime.global(id)?;
                let value = global.value.into_value(cell.type_info(), &bound.borrow())?;
                if global.is_const && matches!(cell.type_info().family(), Family::Number(_)) {
                    runtime.registry_mut()[id].constant = Some(value.view().slots()[0]);
                }
                cell.set(value.view())
            };
            store().map_err(|exception| blame(exception.to_string()))?;
        }
        Ok(())
    }
}

struct Batch<'a> {
    runtime: &'a Runtime,
    registry: &'a mut Registry,
    bound: BoundTypes,
    /// The id of each of the binder's types.
    ids: Vec<TypeId>,
    /// The host's global functions, by namespace and name.
    overloads: FxHashMap<(String, String), Vec<FuncId>>,
    list_builders: Vec<FuncId>,
}

fn blame(name: &str, location: &'static Location<'static>) -> impl FnOnce(String) -> BindError {
    move |problem| BindError::new(name, location, problem)
}

impl<'a> Batch<'a> {
    fn new(runtime: &'a Runtime, registry: &'a mut Registry, bound: BoundTypes) -> Self {
        let mut overloads = FxHashMap::<_, Vec<_>>::default();
        for (id, def) in registry.functions().filter(|(_, def)| def.is_host() && def.owner.is_none()) {
            overloads.entry((def.namespace.clone(), def.name.clone())).or_default().push(id);
        }
        Self { runtime, registry, bound, ids: Vec::new(), overloads, list_builders: Vec::new() }
    }

    fn add_all(
        &mut self,
        types: &[PendingType],
        functions: impl Iterator<Item = FunctionBinding>,
        globals: &[GlobalBinding],
    ) -> Result<Vec<GlobalId>, BindError> {
        // Extensions wait for all new types, and their children for them.
        let round = |ty: &PendingType| (ty.parent.is_some(), matches!(ty.storage, Storage::Existing));
        let mut order: Vec<_> = (0..types.len()).collect();
        order.sort_by_key(|&index| round(&types[index]));
        self.ids = vec![TypeId::ERROR; types.len()];
        for index in order {
            self.ids[index] = self.add_type(&types[index]).map_err(blame_type(&types[index]))?;
        }
        for (index, ty) in types.iter().enumerate() {
            self.complete_type(self.ids[index], ty).map_err(blame_type(ty))?;
        }
        // A handle to a base can lead wherever one to a derived type does.
        for &id in &self.ids {
            for base in self.registry.lineage(id).collect::<Vec<_>>() {
                self.registry[base].flags.holds_handles |= self.registry[id].flags.holds_handles;
            }
        }
        for function in functions {
            let (mut name, location) = (function.def.name.clone(), function.location);
            let owner = function.owner.map(|index| self.ids[index]);
            self.add_function(function, owner).map_err(|problem| {
                if let Some(owner) = owner {
                    name = [&self.registry[owner].name, "::", &name].concat().trim_end_matches(':').into();
                }
                BindError::new(&name, location, problem)
            })?;
        }
        let ids = globals.iter().map(|global| self.add_global(global).map_err(blame(&global.name, global.location)));
        let ids = ids.collect::<Result<_, _>>()?;
        let lists = types.iter().zip(&self.ids).filter_map(|(ty, &id)| Some((ty, id, ty.list?)));
        let lists = lists.map(|(ty, id, form)| Ok((id, self.list_form(id, form).map_err(blame_type(ty))?)));
        for (id, form) in lists.collect::<Result<Vec<_>, BindError>>()? {
            self.registry[id].list = Some(form);
        }
        Ok(ids)
    }

    fn resolver(&mut self, owner: Option<TypeId>) -> Resolver<'_> {
        Resolver::new(self.registry, &self.bound, owner)
    }

    fn add_type(&mut self, ty: &PendingType) -> Result<TypeId, String> {
        if let Storage::Existing = ty.storage {
            let id = match &ty.key.base {
                Base::Rust(key, _) if self.bound.ids.contains_key(key) => self.bound.ids[key],
                Base::Array(_) => self.bound.array().ok_or("`array` is not bound")?,
                _ => self.resolver(None).resolve(&ty.key)?.id,
            };
            return Ok(id);
        }
        let key = if let Base::Rust(key, rust_name) = ty.key.base { Some((key, rust_name)) } else { None };
        check_name(&ty.def.name)?;
        if let Some((key, rust_name)) = key
            && let Some(&other) = self.bound.ids.get(&key)
        {
            // Funcdefs of one signature convert to each other, so the first can stand for them all.
            let is_in_template = self.registry[other].parent.is_some_and(|id| self.registry[id].template.is_some());
            if !matches!(ty.storage, Storage::Funcdef(_)) || is_in_template {
                return Err(format!("`{rust_name}` is already bound as `{}`", self.registry[other].name));
            }
        }
        let mut def = TypeDef { parent: ty.parent.map(|index| self.ids[index]), ..ty.def.clone() };
        let is_same = |other: &TypeDef| {
            (&other.name, &other.namespace, other.parent, other.module) == (&def.name, &def.namespace, def.parent, None)
                && !matches!(other.kind, TypeKind::Parameter(_))
        };
        if self.registry.types().any(|(_, other)| is_same(other)) {
            return Err("there is already a type of this name".into());
        }
        if !ty.parameters.is_empty() {
            if !matches!(def.kind, TypeKind::Host) {
                return Err("only a reference type or a value type can be a template".into());
            }
            def.template = Some(Template { parameters: self.add_parameters(&ty.parameters), check: ty.check.clone() });
        }
        if let Storage::Funcdef(_) = ty.storage {
            def.kind = TypeKind::Funcdef(Signature::new(Type::VOID, Vec::new()));
        }
        let id = self.registry.add_type(def);
        if let Some((key, _)) = key {
            self.bound.ids.entry(key).or_insert(id);
        }
        Ok(id)
    }

    fn add_parameters(&mut self, names: &[String]) -> Vec<TypeId> {
        let define = |(name, index): (&String, u32)| TypeDef::new(name, TypeKind::Parameter(index));
        names.iter().zip(0..).map(define).map(|def| self.registry.add_type(def)).collect()
    }

    /// Adds what can name other types.
    fn complete_type(&mut self, id: TypeId, ty: &PendingType) -> Result<(), String> {
        match &ty.storage {
            Storage::Host(class) => self.runtime.set_host_class(id, *class),
            Storage::Array => self.runtime.set_array_template(id),
            Storage::Fields(names, specs) => {
                if names.len() != specs.len() || specs.is_empty() {
                    return Err(format!("it has {} fields and {} names for them", specs.len(), names.len()));
                }
                for (&name, spec) in names.iter().zip(specs) {
                    let (name, ty) = (name.trim_start_matches("r#").into(), self.resolver(None).resolve(spec)?);
                    let field = Field { name, ty, access: Access::Public, owner: id, metadata: Vec::new() };
                    self.registry[id].fields.push(field);
                }
            }
            Storage::Funcdef(spec) => {
                let signature = self.resolver(self.registry[id].parent).signature(&spec.params, &spec.result)?;
                self.registry[id].kind = TypeKind::Funcdef(signature);
            }
            Storage::Existing if self.registry[id].doc.is_empty() => self.registry[id].doc.clone_from(&ty.def.doc),
            Storage::Inline | Storage::Existing => {}
        }
        self.bound.user_data.extend(ty.user_data.iter().map(|data| ((id, (**data).type_id()), data.clone())));
        let Some((base, upcast)) = &ty.base else { return Ok(()) };
        let base = self.resolver(None).resolve(base)?.id;
        let is_reference_type = |id: TypeId| !self.registry[id].flags.is_value && self.registry[id].template.is_none();
        if matches!(ty.storage, Storage::Existing) || !is_reference_type(id) || !is_reference_type(base) {
            return Err("only a new reference type can have a base, which must be one too".into());
        }
        if self.registry.is_subtype(base, id) {
            return Err("it would be its own base".into());
        }
        self.registry[id].base = Some(base);
        self.registry[base].derived.push(id);
        self.bound.upcasts.insert(id, upcast.clone());
        Ok(())
    }

    fn add_function(&mut self, binding: FunctionBinding, owner: Option<TypeId>) -> Result<(), String> {
        let FunctionBinding { mut def, signature: spec, .. } = binding;
        def.owner = owner;
        def.type_parameters = self.add_parameters(&binding.type_parameters);
        let mut resolver = self.resolver(owner);
        resolver.parameters.extend(&def.type_parameters);
        let mut params = &spec.params[..];
        if def.role == FuncRole::Method {
            def.traits.is_const = is_const_receiver(&mut resolver, params.first(), binding.is_mutating)?;
            params = &params[1..];
        }
        def.signature = resolver.signature(params, &spec.result)?;
        def.signature.result.is_const |= def.traits.is_const && def.signature.returns_reference;
        name_params(&mut def.signature, &binding.params)?;
        self.check_role(&mut def, matches!(spec.result.ty.base, Base::Receiver))?;

        let id = FuncId::new(self.registry.mark().functions);
        let is_for_methods = spec.params.iter().any(|param| param.is_this);
        if is_for_methods {
            self.replace_in_methods(id, &def, &spec.params)?;
        }
        if binding.builds_lists || is_for_methods || def.intrinsic.is_some_and(Intrinsic::is_stand_in) {
            // Among the methods, every instance of a template gets it; under this name, no script finds it.
            def.name.insert(0, '$');
        }
        self.check_overloads(id, &def)?;
        #[allow(unsafe_code, reason = "this is where a shim meets its declaration")]
        // SAFETY: the signature was resolved from the shim's own, and `is_const_receiver` checked its `this`.
        let shim = unsafe { binding.shim.register(self.runtime) };
        def.kind = FuncKind::Host(shim);
        match (def.role, owner) {
            (FuncRole::Constructor, Some(owner)) if !binding.builds_lists => self.registry[owner].constructors.push(id),
            (_, Some(owner)) => self.registry[owner].methods.push(id),
            (_, None) => {}
        }
        self.list_builders.extend(binding.builds_lists.then_some(id));
        self.registry.add_function(def);
        Ok(())
    }

    fn replace_in_methods(&mut self, id: FuncId, def: &FuncDef, params: &[ParamSpec]) -> Result<(), String> {
        let original = &mut self.registry[FuncId::new(id.index() - 1)];
        let mut rest = def.signature.clone();
        rest.params.drain(..rest.params.len().min(1));
        let takes_this = params.iter().rposition(|param| param.is_this) == Some(0) && !params[0].is_variadic;
        let are_global = original.owner.or(def.owner).is_none() && original.is_host();
        if !takes_this || !are_global || original.name != def.name || !original.signature.matches(&rest) {
            return Err("it must follow a global function that differs only in lacking a first `This`".into());
        }
        original.in_methods = Some(id);
        Ok(())
    }

    fn check_role(&self, def: &mut FuncDef, returns_itself: bool) -> Result<(), String> {
        let signature = &def.signature;
        if let Some(owner) = def.owner {
            let owner_def = &self.registry[owner];
            if !matches!(owner_def.kind, TypeKind::Host | TypeKind::Plain | TypeKind::String) {
                return Err("this type cannot have members".into());
            }
            let gives_own_type = signature.result.id == owner;
            if def.role == FuncRole::Constructor {
                if !gives_own_type || signature.returns_reference {
                    return Err("a constructor must return its type".into());
                }
                def.name.clone_from(&owner_def.name);
            }
            // The runtime copies and compares through these with one plain argument, which has no count before it.
            let is_behaviour = def.role == FuncRole::Constructor
                || matches!(&*def.name, "opAssign" | "opHndlAssign" | "opEquals" | "opCmp");
            let takes_own_type = matches!(&signature.params[..], [only] if self.registry.is_subtype(owner, only.ty.id));
            if signature.is_variadic && is_behaviour && takes_own_type {
                return Err("what copies or compares its own type cannot be variadic".into());
            }
            // The convention reads such a result as the value's own slots.
            let is_value = !self.registry.is_object(Type::of(owner));
            let may_be_own =
                gives_own_type || matches!(self.registry[signature.result.id].kind, TypeKind::Parameter(_));
            let is_own_reference = is_value && may_be_own && signature.returns_reference;
            if is_own_reference && (def.traits.is_const || !returns_itself) {
                return Err(
                    "a value's method returns a reference to its type only as `Itself`, from `&mut self`".into()
                );
            }
        }
        if def.traits.is_property && !(def.name.starts_with("get_") || def.name.starts_with("set_")) {
            return Err("the name of a property accessor starts with `get_` or `set_`".into());
        }
        check_name(&def.name)
    }

    fn check_overloads(&mut self, id: FuncId, def: &FuncDef) -> Result<(), String> {
        let registry = &*self.registry;
        let is_conversion =
            matches!(def.name.trim_start_matches('$'), "opConv" | "opImplConv" | "opCast" | "opImplCast");
        let clashes = |other: &FuncDef| {
            other.name == def.name
                && other.traits.is_const == def.traits.is_const
                && other.type_parameters.len() == def.type_parameters.len()
                && other.signature.has_params_of(&def.signature)
                && (!is_conversion || other.signature.result == def.signature.result)
        };
        let first_clash = |ids: &[FuncId]| ids.iter().copied().find(|&other| clashes(&registry[other]));
        let clash = match (def.role, def.owner) {
            (FuncRole::Constructor, Some(owner)) => first_clash(&registry[owner].constructors),
            (_, Some(owner)) => first_clash(&registry[owner].methods),
            (_, None) => {
                let overloads = self.overloads.entry((def.namespace.clone(), def.name.clone())).or_default();
                let clash = first_clash(overloads);
                overloads.push(id);
                clash
            }
        };
        clash.map_or(Ok(()), |other| Err(format!("`{}` is already bound", registry.declaration(other))))
    }

    fn add_global(&mut self, global: &GlobalBinding) -> Result<GlobalId, String> {
        check_name(&global.name)?;
        let (name, namespace, doc) = (global.name.clone(), global.namespace.clone(), global.doc.clone());
        if self.registry.globals().any(|(_, it)| it.module.is_none() && it.name == name && it.namespace == namespace) {
            return Err("there is already a global of this name".into());
        }
        let mut ty = self.resolver(None).resolve(global.value.spec())?;
        if ty.is_void() {
            return Err("a global cannot be `()`".into());
        }
        *(if ty.is_handle { &mut ty.is_const_handle } else { &mut ty.is_const }) = global.is_const;
        let def = GlobalDef { name, namespace, module: None, ty, constant: None, metadata: Vec::new(), doc };
        Ok(self.registry.add_global(def))
    }

    fn list_form(&self, id: TypeId, form: ListForm) -> Result<ophan_types::ListForm, String> {
        let find = |role, shape: &dyn Fn(&Signature) -> bool| {
            let fits = |def: &FuncDef| {
                let is_ordinary = def.type_parameters.is_empty() && !def.signature.is_variadic;
                def.owner == Some(id) && def.role == role && is_ordinary && shape(&def.signature)
            };
            let found = self.list_builders.iter().copied().find(|&function| fits(&self.registry[function]));
            found.ok_or_else(|| format!("no function marked `builds_lists` fits `ListForm::{form:?}`"))
        };
        let takes_uints = |signature: &Signature, count| {
            signature.params.iter().map(|param| (param.ty, param.passing)).eq(vec![(Type::UINT, Passing::Value); count])
        };
        let constructor = |count| find(FuncRole::Constructor, &|signature| takes_uints(signature, count));
        let index = |count| find(FuncRole::Method, &|it| takes_uints(it, count) && it.returns_reference);
        let adopt = |count: usize| find(FuncRole::Method, &|signature| signature.params.len() == count + 1);
        Ok(match form {
            ListForm::Sequence => {
                ophan_types::ListForm::Sequence { constructor: constructor(1)?, index: index(1)?, adopt: adopt(1)? }
            }
            ListForm::Grid => {
                ophan_types::ListForm::Grid { constructor: constructor(2)?, index: index(2)?, adopt: adopt(2)? }
            }
            ListForm::Entries => {
                let insert = find(FuncRole::Method, &|signature| signature.params.len() == 2)?;
                ophan_types::ListForm::Entries { constructor: constructor(0)?, insert }
            }
            ListForm::Arguments => {
                ophan_types::ListForm::Arguments { constructor: find(FuncRole::Constructor, &|_| true)? }
            }
        })
    }
}

fn blame_type(ty: &PendingType) -> impl FnOnce(String) -> BindError {
    let name = match ty.key.base {
        Base::Rust(_, rust_name) if ty.def.name.is_empty() => rust_name,
        _ => &ty.def.name,
    };
    blame(name, ty.location)
}

/// Checks a method's first parameter, which decides whether the slots of a value's `this` are owned.
fn is_const_receiver(resolver: &mut Resolver<'_>, this: Option<&ParamSpec>, is_mutating: bool) -> Result<bool, String> {
    let wrong = "the first parameter of a method must be its type";
    let this = this.filter(|this| !this.is_variadic).ok_or(wrong)?;
    let ty = resolver.resolve(&this.ty)?;
    let is_out_handle = this.passing == Passing::Out && this.ty.indirection != Indirection::Direct;
    if Some(ty.id) != resolver.receiver || is_out_handle {
        return Err(wrong.into());
    }
    let takes_mut = matches!(this.passing, Passing::Out | Passing::InOut);
    if is_mutating && !takes_mut && !resolver.registry.is_object(Type::of(ty.id)) {
        return Err("a method that changes a plain value or a string must take it as `&mut`".into());
    }
    Ok(!takes_mut && !is_mutating)
}

fn name_params(signature: &mut Signature, texts: &[String]) -> Result<(), String> {
    if !texts.is_empty() && texts.len() != signature.params.len() {
        return Err(format!("it has {} parameters and {} names for them", signature.params.len(), texts.len()));
    }
    let mut has_defaults = false;
    for (param, text) in signature.params.iter_mut().zip(texts) {
        let (name, default) = text.split_once('=').map_or((&**text, None), |(name, value)| (name, Some(value.trim())));
        param.name = name.trim().into();
        check_name(&param.name)?;
        if has_defaults && default.is_none() {
            return Err(format!("`{}` needs a default, as the parameter before it has one", param.name));
        }
        has_defaults = default.is_some();
        param.default = default.map(String::from);
    }
    Ok(())
}

fn check_name(name: &str) -> Result<(), String> {
    let is_word = name.chars().all(|c| c == '_' || c.is_alphanumeric());
    if is_word && name.starts_with(|c: char| !c.is_ascii_digit()) {
        Ok(())
    } else {
        Err(format!("`{name}` is not a valid name"))
    }
}
