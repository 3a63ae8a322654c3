//! Gives each class, interface, enum, typedef and funcdef its name.

use ophan_syntax::ast::{self, ClassKind, Item, ItemKind};
use ophan_types::{Primitive, Signature, Type, TypeDef, TypeId, TypeKind};
use rustc_hash::FxHashMap;

use super::{Class, Mixin, Variable, members_of, metadata_of};
use crate::analysis::Target;
use crate::context::Context;
use crate::lookup::Scope;
use crate::symbols::{EnumValue, TypeName};

/// A funcdef whose signature waits until every type has its name.
pub(super) struct PendingFuncdef<'a> {
    id: TypeId,
    item: &'a Item,
    signature: &'a ast::Signature,
    scope: Scope<'a>,
}

impl<'a> Context<'a> {
    pub(super) fn declare_type(
        &mut self,
        item: &'a Item,
        scope: &Scope<'a>,
        variables: &mut Vec<Variable<'a>>,
        funcdefs: &mut Vec<PendingFuncdef<'a>>,
    ) {
        match &item.kind {
            ItemKind::Class(class) if class.kind == ClassKind::Mixin => self.declare_mixin(item, class, scope),
            ItemKind::Class(class) => self.declare_class(item, class, scope, funcdefs),
            ItemKind::Enum(syntax) => self.declare_enum(item, syntax, scope, variables),
            ItemKind::Typedef { ty, name } => {
                let id = self.resolve_type(scope, *ty).id;
                self.name_type(scope, *name, TypeName::Type(id));
                self.module.typedefs.push((
                    self.symbols[scope.namespace].path.clone(),
                    self.ast[name.symbol].into(),
                    id,
                ));
                self.observe_declaration(name.span, |cx| Target::Alias(cx.ast[name.symbol].into(), id));
            }
            ItemKind::Funcdef(signature) => {
                let def = self.new_type(item, scope, signature.name, placeholder_funcdef());
                let id = self.registry.add_type(def);
                if self.name_type(scope, signature.name, TypeName::Type(id)) {
                    funcdefs.push(PendingFuncdef { id, item, signature, scope: scope.clone() });
                }
            }
            _ => {}
        }
    }

    fn claim_type_name(&mut self, scope: &Scope<'a>, name: ast::Ident) -> bool {
        let entry = self.symbols.entry_mut(scope.namespace, &self.ast[name.symbol]);
        let is_hosts = |ty| matches!(ty, TypeName::Type(id) if self.registry[id].module.is_none());
        // Only what the module declares has a span, such as its typedef for a type of the host's.
        if self.options.script_names_first && entry.span.is_none() && entry.ty.is_some_and(is_hosts) {
            entry.hidden_type = entry.ty.take();
        }
        self.claim_name(scope.namespace, name)
    }

    fn name_type(&mut self, scope: &Scope<'a>, name: ast::Ident, ty: TypeName) -> bool {
        let is_free = self.claim_type_name(scope, name);
        if is_free {
            self.symbols.entry_mut(scope.namespace, &self.ast[name.symbol]).ty = Some(ty);
        }
        is_free
    }

    pub(super) fn new_type(&self, item: &Item, scope: &Scope<'a>, name: ast::Ident, kind: TypeKind) -> TypeDef {
        let mut def = TypeDef::new(&self.ast[name.symbol], kind);
        def.namespace.clone_from(&self.symbols[scope.namespace].path);
        def.module = Some(self.module.id);
        def.metadata = metadata_of(item);
        def.flags.is_shared = item.modifiers.is_shared;
        def.flags.is_abstract = item.modifiers.is_abstract;
        def.flags.is_final = item.modifiers.is_final;
        def
    }

    fn declare_mixin(&mut self, item: &Item, syntax: &'a ast::Class, scope: &Scope<'a>) {
        if item.modifiers != ast::Modifiers::default() {
            self.error(syntax.name.span, "a mixin class cannot be `shared`, `external`, `abstract` or `final`");
        }
        for member in members_of(syntax).iter().filter(|member| matches!(member.kind, ItemKind::Funcdef(_))) {
            self.error(member.span, "a mixin class cannot declare a funcdef");
        }
        self.name_type(scope, syntax.name, TypeName::Mixin(self.mixins.len()));
        self.observe_declaration(syntax.name.span, |cx| Target::Mixin(cx.ast[syntax.name.symbol].into()));
        self.mixins.push(Mixin { syntax, scope: scope.clone() });
    }

    fn declare_class(
        &mut self,
        item: &Item,
        syntax: &'a ast::Class,
        scope: &Scope<'a>,
        funcdefs: &mut Vec<PendingFuncdef<'a>>,
    ) {
        if item.modifiers.is_abstract && item.modifiers.is_final {
            self.error(syntax.name.span, "a class cannot be both `abstract` and `final`");
        }
        let kind = if syntax.kind == ClassKind::Interface { TypeKind::Interface } else { TypeKind::Class };
        let mut def = self.new_type(item, scope, syntax.name, kind);
        def.flags.is_implicit_handle = syntax.implicit_handle;
        let original = self.original_type(&def);
        self.check_definition(item, syntax.name, syntax.members.is_some(), original.is_some());
        if !self.claim_type_name(scope, syntax.name) {
            return;
        }
        let id = original.unwrap_or_else(|| self.registry.add_type(def));
        self.symbols.add_type(self.registry, id);
        self.export_type(id, syntax.name);

        let scope = scope.in_class(id);
        for member in members_of(syntax).iter().filter(|_| original.is_none()) {
            let ItemKind::Funcdef(signature) = &member.kind else { continue };
            let name = &self.ast[signature.name.symbol];
            if self.child_type(id, name).is_some() {
                self.report_conflict(signature.name.span, name, "a funcdef", None);
                continue;
            }
            let def =
                TypeDef { parent: Some(id), ..self.new_type(member, &scope, signature.name, placeholder_funcdef()) };
            funcdefs.push(PendingFuncdef {
                id: self.registry.add_type(def),
                item: member,
                signature,
                scope: scope.clone(),
            });
        }
        self.class_indices.insert(id, self.classes.len());
        self.classes.push(Class {
            id,
            syntax,
            scope,
            is_redeclared: original.is_some(),
            mixins: Vec::new(),
            functions: FxHashMap::default(),
            accessors: FxHashMap::default(),
            overriding: Vec::new(),
            deleted: Vec::new(),
        });
    }

    fn declare_enum(
        &mut self,
        item: &Item,
        syntax: &'a ast::Enum,
        scope: &Scope<'a>,
        variables: &mut Vec<Variable<'a>>,
    ) {
        let underlying = syntax.underlying.map_or(Primitive::Int, |written| {
            let id = self.resolve_type(scope, written).id;
            self.registry.primitive(id).filter(|primitive| primitive.is_integer()).unwrap_or_else(|| {
                self.error(self.ast[written].span, "the type of an enum must be an integer type");
                Primitive::Int
            })
        });
        let mut enumerators = Vec::new();
        let mut seen = FxHashMap::default();
        for enumerator in syntax.values.iter().flatten() {
            let ast::Ident { symbol, span } = enumerator.name;
            match seen.insert(symbol, span) {
                Some(other) => self.report_conflict(span, &self.ast[symbol], "a value of this enum", Some(other)),
                None => enumerators.push(enumerator),
            }
        }
        let values = enumerators.iter().map(|enumerator| (self.ast[enumerator.name.symbol].to_owned(), 0)).collect();
        let def = self.new_type(item, scope, syntax.name, TypeKind::Enum { underlying, values });
        let original = self.original_type(&def);
        self.check_definition(item, syntax.name, syntax.values.is_some(), original.is_some());
        if !self.claim_type_name(scope, syntax.name) {
            return;
        }
        let id = original.unwrap_or_else(|| self.registry.add_type(def));
        self.symbols.add_type(self.registry, id);
        self.export_type(id, syntax.name);
        if original.is_some() {
            return self.compare_enum(id, &enumerators);
        }
        for (index, enumerator) in (0..).zip(enumerators) {
            let value = EnumValue { ty: id, index };
            self.observe_declaration(enumerator.name.span, |_| Target::EnumValue(id, index));
            variables.push(Variable::EnumValue { value, syntax: enumerator, namespace: scope.namespace });
        }
    }

    /// A funcdef that mentions only shared types is shared, whether or not it says so.
    pub(super) fn complete_funcdef(&mut self, PendingFuncdef { mut id, item, signature, scope }: PendingFuncdef<'a>) {
        let name = signature.name;
        let mut signature = self.resolve_signature(&scope, signature);
        signature.params.iter_mut().for_each(|param| param.default = None);
        let mentioned: Vec<_> = signature.params.iter().map(|param| param.ty.id).chain([signature.result.id]).collect();
        if item.modifiers.is_shared {
            mentioned.iter().for_each(|&ty| self.require_shared(ty, name.span));
        }
        self.registry[id].flags.is_shared = mentioned.iter().all(|&ty| self.is_shared(ty));
        self.registry[id].kind = TypeKind::Funcdef(signature);
        if self.registry[id].parent.is_none() {
            let original = self.original_type(&self.registry[id]);
            self.check_definition(item, name, !item.modifiers.is_external, original.is_some());
            if let Some(original) = original {
                // The new entry stays behind, as an alias that no later module finds.
                self.registry[id].flags.is_shared = false;
                id = original;
            }
            self.symbols.add_type(self.registry, id);
        }
        self.export_type(id, name);
    }

    fn export_type(&mut self, id: TypeId, name: ast::Ident) {
        self.observe_declaration(name.span, |_| Target::Type(id));
        self.module.types.push(id);
        self.module.type_spans.push((id, name.span));
    }
}

pub(super) fn placeholder_funcdef() -> TypeKind {
    TypeKind::Funcdef(Signature::new(Type::VOID, Vec::new()))
}
