//! Gives enum values and global variables their values, in an order that their initialisers allow.
//!
//! The order is the one that repeated passes over the source would find, where each pass takes whatever mentions
//! nothing unresolved, and numbers go before objects. An initialiser that has to wait is tried again just once, when
//! the last thing that it mentions is resolved, so a long chain costs no more than a short one.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use ophan_syntax::ast::{self, Item};
use ophan_syntax::{Diagnostic, Span};
use ophan_types::{FuncDef, FuncKind, GlobalDef, GlobalId, Signature, Type, TypeKind};
use rustc_hash::FxHashMap;

use super::metadata_of;
use super::order::{Cycle, dependencies_first};
use crate::Initializer;
use crate::analysis::Target;
use crate::body::{self, GlobalValue};
use crate::context::Context;
use crate::lookup::Scope;
use crate::symbols::{EnumValue, NamespaceId};
use crate::type_names::Declared;

pub(crate) enum Variable<'a> {
    EnumValue { value: EnumValue, syntax: &'a ast::Enumerator, namespace: NamespaceId },
    Global { id: GlobalId, ty: Declared, written: ast::TypeId, syntax: &'a ast::Declarator, namespace: NamespaceId },
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Dependency {
    EnumValue(EnumValue),
    Global(GlobalId),
}

#[derive(Default)]
pub(crate) struct Unresolved {
    /// Each one's position among the variables.
    positions: FxHashMap<Dependency, usize>,
    /// Those that the current initialiser has mentioned, and where.
    mentioned: Vec<(usize, Span)>,
}

impl Unresolved {
    pub(crate) fn contains(&self, dependency: Dependency) -> bool {
        !self.positions.is_empty() && self.positions.contains_key(&dependency)
    }

    /// Whether the current initialiser has to wait for `dependency`.
    pub(crate) fn blocks(&mut self, dependency: Dependency, span: Span) -> bool {
        let position = self.positions.get(&dependency).copied();
        self.mentioned.extend(position.map(|position| (position, span)));
        position.is_some()
    }
}

impl Variable<'_> {
    fn dependency(&self) -> Dependency {
        match *self {
            Self::EnumValue { value, .. } => Dependency::EnumValue(value),
            Self::Global { id, .. } => Dependency::Global(id),
        }
    }

    fn name(&self) -> ast::Ident {
        match self {
            Self::EnumValue { syntax, .. } => syntax.name,
            Self::Global { syntax, .. } => syntax.name,
        }
    }
}

impl<'a> Context<'a> {
    pub(super) fn declare_globals(
        &mut self,
        item: &Item,
        declaration: &'a ast::Variables,
        scope: &Scope<'a>,
        variables: &mut Vec<Variable<'a>>,
    ) {
        if self.options.disallow_globals {
            self.error(item.span, "the host does not allow global variables");
        }
        let ty = self.resolve_declared(scope, declaration.ty);
        for syntax in &declaration.declarators {
            if !self.claim_name(scope.namespace, syntax.name) {
                continue;
            }
            let name = &self.ast[syntax.name.symbol];
            let id = self.registry.add_global(GlobalDef {
                name: name.to_owned(),
                namespace: self.symbols[scope.namespace].path.clone(),
                module: Some(self.module.id),
                ty: if let Declared::Type(ty) = ty { ty } else { Type::ERROR },
                constant: None,
                metadata: metadata_of(item),
                doc: String::new(),
            });
            self.symbols.entry_mut(scope.namespace, name).global = Some(id);
            self.observe_declaration(syntax.name.span, |_| Target::Global(id));
            self.note_initializer(crate::Variable::Global(id), syntax);
            variables.push(Variable::Global { id, ty, written: declaration.ty, syntax, namespace: scope.namespace });
        }
    }

    pub(crate) fn initialise_globals(&mut self, variables: Vec<Variable<'a>>) {
        self.unresolved.positions =
            variables.iter().enumerate().map(|(at, variable)| (variable.dependency(), at)).collect();
        let first_pass = |variable: &Variable| match variable {
            Variable::Global { ty: Declared::Type(ty), .. } if self.registry.primitive(ty.id).is_none() => {
                variables.len()
            }
            _ => 0,
        };
        let mut ready: BinaryHeap<_> =
            variables.iter().enumerate().map(|(at, each)| Reverse((first_pass(each), at))).collect();
        let mut waiters = vec![Vec::new(); variables.len()];
        let mut awaited = vec![Vec::new(); variables.len()];
        let mut missing = vec![0; variables.len()];

        while let Some(Reverse((pass, at))) = ready.pop() {
            let reported = self.diagnostics.len();
            self.try_initialise(&variables[at]);
            awaited[at] = std::mem::take(&mut self.unresolved.mentioned);
            missing[at] = awaited[at].len();
            if missing[at] > 0 {
                self.diagnostics.truncate(reported);
                awaited[at].iter().for_each(|&(dependency, _)| waiters[dependency].push(at));
                continue;
            }
            self.unresolved.positions.remove(&variables[at].dependency());
            for waiter in std::mem::take(&mut waiters[at]) {
                missing[waiter] -= 1;
                if missing[waiter] == 0 {
                    ready.push(Reverse((pass + usize::from(waiter < at), waiter)));
                }
            }
        }

        awaited.iter_mut().for_each(|list| list.retain(|&(dependency, _)| missing[dependency] > 0));
        self.report_cycles(&variables, &awaited);
        self.unresolved = Unresolved::default();
    }

    fn report_cycles(&mut self, variables: &[Variable<'a>], awaited: &[Vec<(usize, Span)>]) {
        let edges: Vec<Vec<_>> = awaited.iter().map(|list| list.iter().map(|&(at, _)| at).collect()).collect();
        for Cycle { latest: (at, position), .. } in dependencies_first(&edges).cycles {
            let (dependency, span) = awaited[at][position];
            let name = variables[dependency].name();
            let diagnostic =
                Diagnostic::error(span, format!("the value of `{}` depends on itself", &self.ast[name.symbol]));
            self.report(diagnostic.with_secondary(name.span, "declared here"));
        }
    }

    /// Has no lasting effect if the initialiser mentions something unresolved.
    fn try_initialise(&mut self, variable: &Variable<'a>) {
        match *variable {
            Variable::EnumValue { value, syntax, namespace } => {
                let number = match (syntax.value, value.index.checked_sub(1)) {
                    (Some(expr), _) => body::enum_value(self, Scope::new(self.ast, namespace), value.ty, expr),
                    (None, Some(index)) => {
                        let previous = EnumValue { index, ..value };
                        self.unresolved.blocks(Dependency::EnumValue(previous), syntax.name.span);
                        self.enum_number(previous).wrapping_add(1)
                    }
                    (None, None) => 0,
                };
                if let TypeKind::Enum { values, .. } = &mut self.registry[value.ty].kind {
                    values[value.index as usize].1 = number;
                }
            }
            Variable::Global { id, ty, written, syntax, namespace } => {
                let value = body::global_value(self, Scope::new(self.ast, namespace), id, ty, written, syntax);
                if self.unresolved.mentioned.is_empty() {
                    let initializer = self.initializer(id, value);
                    self.module.globals.push((id, initializer));
                }
            }
        }
    }

    fn initializer(&mut self, id: GlobalId, value: GlobalValue) -> Initializer {
        let global = &mut self.registry[id];
        match value {
            GlobalValue::Zero => Initializer::Zero,
            GlobalValue::Number(bits) => {
                global.constant = global.ty.is_const.then_some(bits);
                Initializer::Number(bits)
            }
            GlobalValue::Computed(body) => {
                let mut def = FuncDef::new(&global.name, FuncKind::Script, Signature::new(Type::VOID, Vec::new()));
                def.namespace.clone_from(&global.namespace);
                def.module = global.module;
                def.traits.is_generated = true;
                let function = self.registry.add_function(def);
                self.module.bodies.push((function, body));
                Initializer::Function(function)
            }
        }
    }

    pub(crate) fn enum_number(&self, value: EnumValue) -> i64 {
        match &self.registry[value.ty].kind {
            TypeKind::Enum { values, .. } => values[value.index as usize].1,
            _ => 0,
        }
    }
}
