//! Declares functions, methods, imports and the accessors of virtual properties.

use ophan_syntax::ast::{self, AccessorKind, ClassKind, FunctionKind, Item, ItemKind, Modifiers, RefKind, Visibility};
use ophan_syntax::{Diagnostic, Span, source};
use ophan_types::{Access, FuncDef, FuncId, FuncKind, FuncRole, Passing, Signature, Type, TypeId};
use smallvec::{SmallVec, smallvec};

use super::{Mixin, Special, members_of, metadata_of};
use crate::analysis::Target;
use crate::body::{PendingBody, Source};
use crate::context::{Context, start_of};
use crate::lookup::Scope;
use crate::members::{has_same_params, has_same_result, is_conversion};
use crate::symbols::{Functions, property_name};
use crate::{MAX_OVERLOADS, MAX_PARAMETERS, PropertyAccessors};

/// A function as it is written, before it has a place in the registry.
pub(super) struct Header<'a> {
    pub def: FuncDef,
    /// Where its name is, or the body of an accessor, which has none.
    span: Span,
    /// Where its name is, or that of its property.
    pub name: Span,
    params: &'a [ast::Param],
    modifiers: Modifiers,
    body: Option<ast::StmtId>,
}

type Headers<'a> = SmallVec<[Header<'a>; 1]>;

impl<'a> Context<'a> {
    pub(super) fn resolve_signature(&mut self, scope: &Scope<'a>, syntax: &ast::Signature) -> Signature {
        let result = syntax.return_type.map_or(Type::VOID, |ty| self.resolve_type(scope, ty));
        if result.is_void() && syntax.returns_reference {
            self.error(syntax.name.span, "there are no references to `void`");
        }
        let resolve = |param: &ast::Param| ophan_types::Param {
            name: param.name.map(|name| self.ast[name.symbol].to_owned()).unwrap_or_default(),
            default: param.default.map(|expr| source::to_text(self.sources.text(self.ast[expr].span))),
            ..self.resolve_param(scope, param.ty, param.reference, param.span)
        };
        let params = syntax.params.iter().map(resolve).collect();
        let is_variadic = syntax.params.last().is_some_and(|param| param.is_repeated);
        Signature { returns_reference: syntax.returns_reference, is_variadic, ..Signature::new(result, params) }
    }

    pub(super) fn declare_global_functions(&mut self, item: &'a Item, scope: &Scope<'a>) {
        for header in self.headers(item, scope) {
            let Header { def, span, modifiers, .. } = &header;
            let is_import = matches!(def.kind, FuncKind::Import { .. });
            if modifiers.is_final || modifiers.is_override || modifiers.is_explicit || modifiers.is_const {
                self.error(*span, "only a method can be `const`, `final`, `override` or `explicit`");
            } else if modifiers.is_deleted {
                self.error(*span, CANNOT_DELETE);
                continue;
            }
            self.check_function_name(scope, def, *span);
            let original = self.original_function(def);
            match &item.kind {
                ItemKind::Function(function) => {
                    self.check_definition(item, function.signature.name, function.body.is_some(), original.is_some());
                }
                _ if is_import => {}
                _ => self.require_body(&header),
            }
            let entry = |name: &str| self.symbols.entry(scope.namespace, name);
            let overloads = entry(&def.name).map(|entry| Functions::from_slice(&entry.functions)).unwrap_or_default();
            let siblings = property_name(&def.name).and_then(entry).map(|entry| entry.accessors.clone());
            self.check_accessor(&header, &siblings.unwrap_or_default());
            if let Some(other) = self.duplicate(def, &overloads) {
                self.report_duplicate(&header, other);
                continue;
            } else if !self.has_room(&header, &overloads) {
                continue;
            }
            self.symbols.entry_mut(scope.namespace, &def.name).span.get_or_insert(*span);
            if let Some(original) = original {
                self.observe_declaration(header.name, |_| Target::Function(original));
                self.redeclared_params.insert(original, header.params.into());
            }
            let id = original.unwrap_or_else(|| self.add_function(header, scope));
            self.symbols.add_function(self.registry, id);
            if is_import { self.module.imports.push(id) } else { self.module.functions.push(id) }
        }
    }

    /// A class's own methods come first, so that they take the place of a mixin's.
    pub(super) fn declare_methods(&mut self, index: usize) {
        let class = &self.classes[index];
        let (id, scope) = (class.id, class.scope.clone());
        for item in members_of(class.syntax).iter().filter(|item| !matches!(item.kind, ItemKind::Variables(_))) {
            for header in self.headers(item, &scope) {
                self.declare_method(index, header, &scope, false);
            }
        }
        for mixin in self.classes[index].mixins.clone() {
            let Mixin { syntax, scope } = self.mixins[mixin].clone();
            let scope = scope.in_class(id);
            for item in members_of(syntax) {
                if let ItemKind::Property(property) = &item.kind {
                    let diagnostic = Diagnostic::error(
                        property.name.span,
                        "a mixin class cannot have a property with `get` and `set` blocks",
                    );
                    self.report(diagnostic.with_hint("write its accessors as methods marked `property`"));
                }
                for header in self.headers(item, &scope) {
                    if header.def.role == FuncRole::Method {
                        self.declare_method(index, header, &scope, true);
                    } else {
                        self.error(header.span, "a mixin class cannot have constructors or a destructor");
                    }
                }
            }
        }
    }

    fn declare_method(&mut self, index: usize, mut header: Header<'a>, scope: &Scope<'a>, is_from_mixin: bool) {
        let class = &self.classes[index];
        let (owner, is_interface) = (class.id, class.syntax.kind == ClassKind::Interface);
        if class.is_redeclared {
            if header.def.role == FuncRole::Method && !header.modifiers.is_deleted && !is_from_mixin {
                self.compare_method(owner, &header.def, header.span);
            }
            let original = self.original_member(owner, &header.def);
            self.redeclared_params.extend(original.map(|original| (original, header.params.into())));
            return;
        } else if !self.check_method_name(owner, &header) {
            return;
        } else if header.modifiers.is_deleted {
            return self.delete(index, &header);
        } else if is_interface {
            header.def.kind = FuncKind::Abstract;
            header.def.slot = u32::try_from(self.registry[owner].methods.len()).ok();
        } else {
            self.require_body(&header);
        }

        let overloads = self.classes[index].functions.get(&header.def.name).map(|it| Functions::from_slice(it));
        let overloads = overloads.unwrap_or_default();
        if let Some(other) = self.duplicate(&header.def, &overloads) {
            if !is_from_mixin {
                self.report_duplicate(&header, other);
            }
            return;
        } else if !self.has_room(&header, &overloads) {
            return;
        }
        let is_property = |&id: &FuncId| self.registry[id].traits.is_property;
        let accessors = |name: &str| self.classes[index].accessors.get(name).cloned().unwrap_or_default();
        let property = property_name(&header.def.name).filter(|_| header.def.traits.is_property);
        let siblings = property.map(accessors).unwrap_or_default();
        if let Some(property) = property.filter(|property| self.classes[index].functions.contains_key(*property)) {
            self.report_conflict(header.span, property, "a method", None);
        } else if accessors(&header.def.name).iter().any(is_property) {
            self.report_conflict(header.span, &header.def.name, "a property", None);
        }
        self.check_accessor(&header, &siblings);
        self.warn_of_shadowed_overload(&header, &overloads);

        let (name, role, is_override) = (header.def.name.clone(), header.def.role, header.modifiers.is_override);
        let id = self.add_function(header, scope);
        if let Some(property) = property_name(&name) {
            self.classes[index].accessors.entry(property.into()).or_default().push(id);
        }
        self.classes[index].functions.entry(name).or_default().push(id);
        match role {
            FuncRole::Constructor => self.registry[owner].constructors.push(id),
            FuncRole::Destructor => self.registry[owner].behaviours.destructor = Some(id),
            FuncRole::Method | FuncRole::Free => {
                self.registry[owner].methods.push(id);
                self.classes[index].overriding.extend(is_override.then_some(id));
            }
        }
    }

    /// The functions that an item declares: one, none, or a virtual property's accessors.
    pub(super) fn headers(&mut self, item: &'a Item, scope: &Scope<'a>) -> Headers<'a> {
        let (syntax, kind, function_kind, body) = match &item.kind {
            ItemKind::Function(function) => (&function.signature, FuncKind::Script, function.kind, function.body),
            ItemKind::Import { signature, module } => {
                (signature, FuncKind::Import { from: module.clone() }, FunctionKind::Plain, None)
            }
            ItemKind::Property(property) => return self.accessor_headers(item, property, scope),
            _ => return Headers::new(),
        };
        let signature = self.resolve_signature(scope, syntax);
        let mut def =
            self.describe(FuncDef::new(&self.ast[syntax.name.symbol], kind, signature), item, item.modifiers, scope);
        match function_kind {
            FunctionKind::Plain => {}
            FunctionKind::Constructor => def.role = FuncRole::Constructor,
            FunctionKind::Destructor => (def.role, def.name) = (FuncRole::Destructor, format!("~{}", def.name)),
        }
        if let Some(param) =
            syntax.params.iter().skip_while(|param| param.default.is_none()).find(|param| param.default.is_none())
        {
            self.error(param.span, "a parameter after one with a default value needs a default value too");
        }
        if let Some(excess) = syntax.params.get(MAX_PARAMETERS) {
            self.error(excess.span, format!("a function can have at most {MAX_PARAMETERS} parameters"));
        }
        smallvec![Header {
            def,
            span: syntax.name.span,
            name: syntax.name.span,
            params: &syntax.params,
            modifiers: item.modifiers,
            body,
        }]
    }

    fn accessor_headers(&mut self, item: &Item, property: &ast::Property, scope: &Scope<'a>) -> Headers<'a> {
        if matches!(self.options.property_accessors, PropertyAccessors::Disabled | PropertyAccessors::Host) {
            self.error(property.name.span, "the host does not allow scripts to declare properties");
            return Headers::new();
        } else if property.accessors.is_empty() {
            self.error(property.name.span, "a property needs `get`, `set` or both");
        }
        let name = &self.ast[property.name.symbol];
        let header = |accessor: &ast::Accessor| {
            let (name, signature) = match accessor.kind {
                AccessorKind::Get => {
                    let signature = Signature::new(self.resolve_type(scope, property.ty), Vec::new());
                    (format!("get_{name}"), Signature { returns_reference: property.is_reference, ..signature })
                }
                AccessorKind::Set => {
                    let mut value = self.resolve_param(
                        scope,
                        property.ty,
                        property.is_reference.then_some(RefKind::InOut),
                        accessor.span,
                    );
                    value.name = "value".into();
                    (format!("set_{name}"), Signature::new(Type::VOID, vec![value]))
                }
            };
            let modifiers =
                Modifiers { is_property: true, visibility: item.modifiers.visibility, ..accessor.modifiers };
            let def = self.describe(FuncDef::new(name, FuncKind::Script, signature), item, modifiers, scope);
            let span = accessor.body.map_or(accessor.span, |body| start_of(self.ast[body].span));
            Header { def, span, name: property.name.span, params: &[], modifiers, body: accessor.body }
        };
        property.accessors.iter().map(header).collect()
    }

    /// Fills in what a function's place and modifiers say about it.
    fn describe(&self, mut def: FuncDef, item: &Item, modifiers: Modifiers, scope: &Scope<'a>) -> FuncDef {
        def.namespace.clone_from(&self.symbols[scope.namespace].path);
        def.module = Some(self.module.id);
        def.owner = scope.class;
        def.role = if scope.class.is_some() { FuncRole::Method } else { FuncRole::Free };
        def.access = access_of(modifiers);
        def.metadata = metadata_of(item);
        def.traits.is_const = modifiers.is_const;
        def.traits.is_final = modifiers.is_final;
        def.traits.is_explicit = modifiers.is_explicit;
        def.traits.is_property = modifiers.is_property;
        def.traits.is_shared = scope.class.map_or(modifiers.is_shared, |class| self.registry[class].flags.is_shared);
        if def.traits.is_shared && def.signature.params.iter().any(|param| param.default.is_some()) {
            def.author_groups = self.options.api_groups.as_deref().map(Box::from);
        }
        def
    }

    fn add_function(&mut self, header: Header<'a>, scope: &Scope<'a>) -> FuncId {
        let Header { def, span, name, params, body, .. } = header;
        if def.traits.is_shared {
            for ty in def.signature.params.iter().map(|param| param.ty).chain([def.signature.result]) {
                self.require_shared(ty.id, span);
            }
        }
        let is_setter = params.len() < def.signature.params.len();
        let id = self.registry.add_function(def);
        self.observe_declaration(name, |_| if name == span { Target::Function(id) } else { Target::Property(id) });
        self.declared_functions.insert(id, (span, params.into()));
        self.module.function_spans.push((id, span));
        if let Some(block) = body {
            let value = ast::Ident { symbol: ophan_syntax::Symbol::VALUE, span };
            let names = params.iter().map(|param| param.name).chain(is_setter.then_some(Some(value))).collect();
            let source = Source::Written { block, names, call_site: None };
            self.pending_bodies.push_back(PendingBody { function: id, scope: scope.clone(), span, source });
        }
        id
    }

    fn require_body(&mut self, header: &Header) {
        if header.body.is_none() {
            self.error(header.span, format!("`{}` is declared without a definition", header.def.name));
        }
    }

    /// Overloads must differ in their parameters or constness. Only conversions may differ just in their result.
    fn duplicate(&self, def: &FuncDef, overloads: &Functions) -> Option<FuncId> {
        let compared = if overloads.len() < MAX_OVERLOADS { &overloads[..] } else { &[] };
        compared.iter().copied().find(|&other| has_same_slot(def, &self.registry[other]))
    }

    /// Whether a name can take another overload. If not, that has been reported.
    fn has_room(&mut self, header: &Header, overloads: &[FuncId]) -> bool {
        let is_full = overloads.len() >= MAX_OVERLOADS;
        if is_full {
            self.error(header.span, format!("`{}` has more than {MAX_OVERLOADS} overloads", header.def.name));
        }
        !is_full
    }

    fn report_duplicate(&mut self, header: &Header, other: FuncId) {
        if header.def.signature.params.iter().all(|param| param.ty.id != TypeId::ERROR) {
            let message = format!("`{}` is already declared with these parameters", header.def.name);
            self.report(self.with_declaration(Diagnostic::error(header.span, message), other, "declared here"));
        }
    }

    fn check_function_name(&mut self, scope: &Scope<'a>, def: &FuncDef, span: Span) {
        if let Some(entry) = self.symbols.entry(scope.namespace, &def.name) {
            let is_property = entry.accessors.iter().any(|&id| self.registry[id].traits.is_property);
            let taken = [
                (entry.ty.is_some(), "a type"),
                (entry.global.is_some(), "a global variable"),
                (is_property, "a property"),
            ];
            if let Some((_, what)) = taken.into_iter().find(|(is_taken, _)| *is_taken) {
                self.report_conflict(span, &def.name, what, entry.span);
            }
        }
        if let Some(property) = property_name(&def.name).filter(|_| def.traits.is_property)
            && let Some(entry) = self.symbols.entry(scope.namespace, property)
            && (entry.ty.is_some() || !entry.functions.is_empty())
        {
            self.report_conflict(span, property, if entry.ty.is_some() { "a type" } else { "a function" }, entry.span);
        }
    }

    /// Whether the name suits the method's role.
    fn check_method_name(&mut self, owner: TypeId, Header { def, span, .. }: &Header) -> bool {
        let (class, name) = (&self.registry[owner].name, &def.name);
        let message = match def.role {
            FuncRole::Constructor if name != class => {
                format!("`{name}` has no return type, and is not `{class}`'s constructor")
            }
            FuncRole::Destructor if name[1..] != *class => format!("the destructor of `{class}` is called `~{class}`"),
            FuncRole::Destructor if !def.signature.params.is_empty() => "a destructor has no parameters".into(),
            FuncRole::Method if name == class => {
                "only a constructor, which has no return type, is named after its class".into()
            }
            FuncRole::Method => {
                self.check_member_name(owner, name, *span);
                return true;
            }
            _ => return true,
        };
        self.error(*span, message);
        false
    }

    /// `Class::name` must not also mean a funcdef, or something in a namespace with the class's name.
    pub(super) fn check_member_name(&mut self, owner: TypeId, name: &str, span: Span) {
        let def = &self.registry[owner];
        let namesake = self.symbols.namespace_at(&def.namespace).and_then(|outer| self.symbols.child(outer, &def.name));
        let entry = namesake.and_then(|namespace| self.symbols.entry(namespace, name));
        if def.children.iter().any(|&child| self.registry[child].name == name) {
            self.report_conflict(span, name, "a funcdef", None);
        } else if let Some(other) = entry.and_then(|entry| entry.span) {
            self.report_conflict(span, name, "something in the namespace that has the class's name", Some(other));
        }
    }

    /// Checks a function that is marked `property` against the other accessors of that property.
    fn check_accessor(&mut self, Header { def, span, .. }: &Header, siblings: &[FuncId]) {
        if !def.traits.is_property {
            return;
        }
        let (result, params) = (def.signature.result, def.signature.params.len());
        let is_getter = def.name.starts_with("get_") && !result.is_void() && params <= 1;
        let is_setter = def.name.starts_with("set_") && result.is_void() && (1..=2).contains(&params);
        if !is_getter && !is_setter {
            let diagnostic = Diagnostic::error(*span, format!("`{}` does not have the form of an accessor", def.name));
            return self.report(
                diagnostic.with_hint("write `T get_x()` or `void set_x(T value)`, each with an optional index first"),
            );
        }
        let is_partner = |&&id: &&FuncId| self.registry[id].traits.is_property && self.registry[id].name != def.name;
        let Some(&partner) = siblings.iter().find(is_partner) else { return };
        let (getter, setter) = if is_getter { (def, &self.registry[partner]) } else { (&self.registry[partner], def) };
        if !accessors_agree(getter, setter) {
            let diagnostic =
                Diagnostic::error(*span, format!("the accessors of `{}` disagree on its type", &def.name[4..]));
            self.report(self.with_declaration(diagnostic, partner, "the other accessor"));
        }
    }

    fn warn_of_shadowed_overload(&mut self, header: &Header, overloads: &[FuncId]) {
        let required = |def: &FuncDef| -> Vec<(Type, Passing)> {
            def.signature
                .params
                .iter()
                .take_while(|param| param.default.is_none())
                .map(|param| (param.ty, param.passing))
                .collect()
        };
        let clashes = |&&other: &&FuncId| {
            let (new, old) = (&header.def, &self.registry[other]);
            let shorter = new.signature.params.len().min(old.signature.params.len());
            new.role == FuncRole::Method
                && new.traits.is_const == old.traits.is_const
                && new.signature.params.len() != old.signature.params.len()
                && required(new) == required(old)
                && required(new).len() == shorter
        };
        if let Some(&other) = overloads.iter().find(clashes) {
            let message =
                "these overloads differ only in parameters with default values, so a call without those is ambiguous";
            self.report(self.with_declaration(Diagnostic::warning(header.span, message), other, "the other overload"));
        }
    }

    fn delete(&mut self, index: usize, header: &Header) {
        match Special::of(&header.def) {
            _ if header.body.is_some() => self.error(header.span, "a deleted function cannot have a body"),
            Some(special) => self.classes[index].deleted.push((special, header.span)),
            None => self.error(header.span, CANNOT_DELETE),
        }
    }
}

const CANNOT_DELETE: &str = "only the default constructor, the copy constructor and `opAssign` can be deleted";

impl Special {
    /// The generated function that a class's own `def` stands in for.
    pub(super) fn of(def: &FuncDef) -> Option<Self> {
        match (def.role, &def.signature.params[..]) {
            (FuncRole::Constructor, []) => Some(Self::DefaultConstructor),
            (FuncRole::Constructor, [param]) if Some(param.ty.id) == def.owner => Some(Self::CopyConstructor),
            (FuncRole::Method, [param]) if Some(param.ty.id) == def.owner && def.name == "opAssign" => {
                Some(Self::Assignment)
            }
            _ => None,
        }
    }
}

/// Whether two functions of one name are duplicates, or one overrides the other.
pub(super) fn has_same_slot(a: &FuncDef, b: &FuncDef) -> bool {
    has_same_params(&a.signature, &b.signature)
        && a.traits.is_const == b.traits.is_const
        && (has_same_result(&a.signature, &b.signature) || a.owner.is_none() || !is_conversion(&a.name))
}

/// A getter may give a handle to what the setter takes.
pub(crate) fn accessors_agree(getter: &FuncDef, setter: &FuncDef) -> bool {
    let (got, Some(set)) = (getter.signature.result, setter.signature.params.last().map(|param| param.ty)) else {
        return true;
    };
    let is_same_form = !set.is_handle || got.is_handle && got.is_const == set.is_const;
    got.id == set.id && is_same_form || got.id == TypeId::ERROR || set.id == TypeId::ERROR
}

pub(super) fn access_of(modifiers: Modifiers) -> Access {
    match modifiers.visibility {
        Visibility::Public => Access::Public,
        Visibility::Protected => Access::Protected,
        Visibility::Private => Access::Private,
    }
}
