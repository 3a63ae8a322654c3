//! The classes and interfaces of an `as.predefined` file.
//!
//! Some stand for script classes that the host declares, which mods extend, and nothing says which. So each is entered
//! as a class with virtual slots, unless it is a template.

use ophan_syntax::ast::{self, ClassKind, FunctionKind, Item, ItemKind};
use ophan_types::{
    Field, FuncDef, FuncId, FuncRole, Implementation, ListForm, Param, Passing, Signature, Template, Type, TypeDef,
    TypeId, TypeKind,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::UNBOUND;
use crate::analysis::Target;
use crate::context::Context;
use crate::declare::functions::{access_of, has_same_slot};
use crate::declare::members_of;
use crate::declare::order::dependencies_first;
use crate::declare::types::placeholder_funcdef;
use crate::lookup::{Scope, Wanted};
use crate::symbols::TypeName;

/// One of the blocks that declare a class. A later one adds to the first.
pub(super) struct Block<'a> {
    id: TypeId,
    syntax: &'a ast::Class,
    scope: Scope<'a>,
    is_first: bool,
}

impl<'a> Context<'a> {
    pub(super) fn predefine_class(
        &mut self,
        item: &Item,
        syntax: &'a ast::Class,
        scope: &Scope<'a>,
    ) -> Option<Block<'a>> {
        let known = self.symbols.entry(scope.namespace, &self.ast[syntax.name.symbol]).and_then(|entry| entry.ty);
        let id = match known {
            Some(TypeName::Type(id)) if self.has_members(id) => id,
            _ => {
                self.claim_name(scope.namespace, syntax.name).then_some(())?;
                let parameters = self.type_parameters(&syntax.type_parameters);
                let (kind, template) = match syntax.kind {
                    _ if !parameters.is_empty() => (TypeKind::Host, Some(Template { parameters, check: None })),
                    ClassKind::Interface => (TypeKind::Interface, None),
                    ClassKind::Class | ClassKind::Mixin => (TypeKind::Class, None),
                };
                let id = self.registry.add_type(TypeDef { template, ..self.new_type(item, scope, syntax.name, kind) });
                self.symbols.add_type(self.registry, id);
                id
            }
        };
        self.observe_declaration(syntax.name.span, |_| Target::Type(id));
        Some(Block { id, syntax, scope: scope.in_class(id), is_first: known.is_none() })
    }

    /// Funcdefs come first, as an instance of a template copies them when it is first mentioned.
    pub(super) fn predefine_members(&mut self, blocks: &[Block<'a>]) {
        for block in blocks {
            self.each_member(block, |cx, member| cx.predefine_funcdef(block, member));
        }
        for block in blocks {
            self.each_member(block, |cx, member| {
                for id in cx.predefine_functions(member, &block.scope) {
                    cx.attach(block.id, id);
                }
            });
        }
    }

    fn each_member(&mut self, block: &Block<'a>, mut declare: impl FnMut(&mut Self, &'a Item)) {
        let parameters = self.registry[block.id].template.as_ref().map(|it| it.parameters.clone()).unwrap_or_default();
        self.with_type_parameters(block.scope.namespace, &block.syntax.type_parameters, &parameters, |cx| {
            members_of(block.syntax).iter().for_each(|member| declare(cx, member));
        });
    }

    fn predefine_funcdef(&mut self, block: &Block<'a>, member: &Item) {
        let ItemKind::Funcdef(syntax) = &member.kind else { return };
        if self.child_type(block.id, &self.ast[syntax.name.symbol]).is_none() {
            let def = self.new_type(member, &block.scope, syntax.name, placeholder_funcdef());
            let kind = TypeKind::Funcdef(self.resolve_signature(&block.scope, syntax));
            let id = self.registry.add_type(TypeDef { parent: Some(block.id), kind, ..def });
            self.observe_declaration(syntax.name.span, |_| Target::Type(id));
        }
    }

    fn attach(&mut self, owner: TypeId, function: FuncId) {
        if self.registry[function].role == FuncRole::Constructor {
            self.registry[owner].constructors.push(function);
        } else {
            self.registry[owner].methods.push(function);
        }
    }

    /// Gives each class its bases, its fields, its slots, and what the format leaves out.
    pub(super) fn complete_predefined(&mut self, blocks: &[Block<'a>]) {
        let first: FxHashMap<_, _> = blocks.iter().enumerate().rev().map(|(index, block)| (block.id, index)).collect();
        let bases: Vec<_> = blocks.iter().map(|block| self.predefined_bases(block)).collect();
        let edges: Vec<_> =
            bases.iter().map(|it| it.iter().filter_map(|id| first.get(id).copied()).collect()).collect();
        let (mut done, handled) = (FxHashSet::default(), self.names_with_handles());
        for index in dependencies_first(&edges).nodes {
            let block = &blocks[index];
            // A base that is not done yet closes a cycle.
            for &base in bases[index].iter().filter(|&base| done.contains(base) && *base != block.id) {
                self.inherit_predefined(block.id, base);
            }
            self.each_member(block, |cx, member| cx.predefine_fields(block, member));
            if block.is_first && block.syntax.kind != ClassKind::Interface {
                self.add_unwritten(block.id);
                self.registry[block.id].flags.is_value =
                    !handled.contains(&block.syntax.name.symbol) && self.seems_value(block);
            }
            self.assign_predefined_slots(block.id);
            self.registry.fill_behaviours(block.id);
            done.insert(block.id);
        }
        self.registry.finish_bindings();
    }

    fn predefined_bases(&mut self, block: &Block<'a>) -> Vec<TypeId> {
        let mut bases = Vec::new();
        for path in &block.syntax.bases {
            match self.find_type(&block.scope, path, Wanted::Base) {
                Ok(TypeName::Type(id)) => bases.push(id),
                _ => self.report_unknown_type(&block.scope, path),
            }
        }
        bases
    }

    fn inherit_predefined(&mut self, id: TypeId, base: TypeId) {
        let TypeDef { kind, fields, vtable, interfaces, .. } = self.registry[base].clone();
        let (def, is_interface) = (&mut self.registry[id], matches!(kind, TypeKind::Interface));
        def.interfaces.extend(interfaces);
        if is_interface {
            def.interfaces.push(Implementation { interface: base, methods: Vec::new() });
        } else if def.base.is_none() && def.fields.is_empty() {
            (def.base, def.fields, def.vtable) = (Some(base), fields, vtable);
        }
        let mut seen = FxHashSet::default();
        def.interfaces.retain(|each| seen.insert(each.interface));
    }

    /// Only a class can have fields, so any other type gets a property that gives a reference.
    fn predefine_fields(&mut self, block: &Block<'a>, member: &Item) {
        let ItemKind::Variables(variables) = &member.kind else { return };
        let (owner, ty) = (block.id, self.resolve_type(&block.scope, variables.ty));
        for declarator in &variables.declarators {
            let name = self.ast[declarator.name.symbol].to_owned();
            let target = if matches!(self.registry[owner].kind, TypeKind::Class) {
                let fields = &mut self.registry[owner].fields;
                fields.push(Field { name, ty, access: access_of(member.modifiers), owner, metadata: Vec::new() });
                Target::Field(owner, fields.len() as u32 - 1)
            } else {
                let setter = Signature::new(Type::VOID, vec![Param::new(ty, Passing::Value)]);
                let setter = self.add_unwritten_method(owner, &format!("set_{name}"), setter);
                let getter = self.add_unwritten_method(owner, &format!("get_{name}"), reference_to(ty, Vec::new()));
                self.registry[setter].traits.is_field = true;
                self.registry[getter].traits.is_const = true;
                [getter, setter].into_iter().for_each(|id| self.registry[id].traits.is_property = true);
                Target::Property(getter)
            };
            self.observe_declaration(declarator.name.span, |_| target);
        }
    }

    /// A default constructor and `opAssign`, which plain data has without saying so, and a container's list.
    /// Tools leave out factories, so a class with no constructor at all can be made from anything.
    fn add_unwritten(&mut self, id: TypeId) {
        let own = Type::of(id);
        self.registry.fill_behaviours(id);
        let constructors = &self.registry[id].constructors;
        let needs_nothing =
            |&id: &FuncId| self.registry[id].signature.params.iter().all(|param| param.default.is_some());
        let (has_default, has_any) = (constructors.iter().any(needs_nothing), !constructors.is_empty());
        if !has_default {
            self.add_unwritten_constructor(id, Signature::new(own, Vec::new()));
        }
        if !has_any {
            let anything = Param::new(Type::of(TypeId::ANY).with_const(true), Passing::In);
            self.add_unwritten_constructor(id, Signature { is_variadic: true, ..Signature::new(own, vec![anything]) });
        }
        if self.registry[id].behaviours.assign.is_none() && self.own_method(id, "opAssign", Some(id)).is_none() {
            let other = Param::new(own.with_const(true), Passing::In);
            self.add_unwritten_method(id, "opAssign", reference_to(own, vec![other]));
        }
        if let Some(&[element]) = self.registry[id].template.as_ref().map(|template| &template.parameters[..]) {
            let (index, element) = (Param::new(Type::UINT, Passing::Value), Type::of(element));
            let adopt =
                Signature::new(Type::VOID, vec![index.clone(), Param::new(element.with_const(true), Passing::In)]);
            self.registry[id].list = Some(ListForm::Sequence {
                constructor: self.add_unwritten_method(id, "$list", Signature::new(own, vec![index.clone()])),
                index: self.add_unwritten_method(id, "$index", reference_to(element, vec![index])),
                adopt: self.add_unwritten_method(id, "$adopt", adopt),
            });
        }
    }

    fn add_unwritten_constructor(&mut self, owner: TypeId, signature: Signature) {
        let mut def = FuncDef::new(&self.registry[owner].name, UNBOUND, signature);
        (def.owner, def.role, def.traits.is_explicit) = (Some(owner), FuncRole::Constructor, true);
        let id = self.registry.add_function(def);
        self.attach(owner, id);
    }

    fn add_unwritten_method(&mut self, owner: TypeId, name: &str, signature: Signature) -> FuncId {
        let def = FuncDef { owner: Some(owner), role: FuncRole::Method, ..FuncDef::new(name, UNBOUND, signature) };
        let id = self.registry.add_function(def);
        self.attach(owner, id);
        id
    }

    /// A method by its name and the type of its one parameter.
    fn own_method(&self, id: TypeId, name: &str, param: Option<TypeId>) -> Option<&FuncDef> {
        let mut methods = self.registry[id].methods.iter().map(|&method| &self.registry[method]);
        methods.find(|def| def.name == name && def.signature.params.iter().map(|param| param.ty.id).eq(param))
    }

    /// Only a value has a destructor, or is tested as a `bool`.
    fn seems_value(&self, block: &Block<'a>) -> bool {
        let is_destructor =
            |it: &Item| matches!(&it.kind, ItemKind::Function(it) if it.kind == FunctionKind::Destructor);
        members_of(block.syntax).iter().any(is_destructor)
            || self.own_method(block.id, "opImplConv", None).is_some_and(|def| def.signature.result.id == TypeId::BOOL)
    }

    /// The names that the file writes with `@`.
    fn names_with_handles(&self) -> FxHashSet<ophan_syntax::Symbol> {
        let name = |ty: &ast::Type| match ty.kind {
            ast::TypeKind::Handle { target, .. } if let ast::TypeKind::Named(path) = &self.ast[target].kind => {
                Some(path.name.symbol)
            }
            _ => None,
        };
        self.ast.types().iter().filter_map(name).collect()
    }

    fn assign_predefined_slots(&mut self, id: TypeId) {
        if !matches!(self.registry[id].kind, TypeKind::Class) {
            return;
        }
        let mut vtable = std::mem::take(&mut self.registry[id].vtable);
        for method in self.registry[id].methods.clone() {
            let def = &self.registry[method];
            let is_same =
                |&other: &FuncId| self.registry[other].name == def.name && has_same_slot(def, &self.registry[other]);
            let slot = vtable.iter().position(is_same).unwrap_or(vtable.len());
            vtable.splice(slot..vtable.len().min(slot + 1), [method]);
            self.registry[method].slot = u32::try_from(slot).ok();
        }
        self.registry[id].vtable = vtable;
    }
}

fn reference_to(ty: Type, params: Vec<Param>) -> Signature {
    Signature { returns_reference: true, ..Signature::new(ty, params) }
}
