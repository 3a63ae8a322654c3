//! The local variables that are in scope.

use std::sync::Arc;

use ophan_syntax::{Diagnostic, Span, Symbol, ast};
use ophan_types::Type;
use rustc_hash::{FxHashMap, FxHashSet};

use super::BodyChecker;
use crate::tree::{Local, LocalId};

#[derive(Clone, Copy)]
pub(super) struct Visible {
    name: Symbol,
    pub local: LocalId,
    /// The value of a `const` number that is known when compiling.
    pub constant: Option<u64>,
    is_mentioned: bool,
    /// The position of the variable of the same name that this one hides.
    hidden: Option<usize>,
}

#[derive(Default)]
pub(super) struct Locals {
    /// Oldest first.
    visible: Vec<Visible>,
    positions: FxHashMap<Symbol, usize>,
    /// The position at which the innermost block's variables start.
    block_start: usize,
    /// Numbers that were declared without a value, and not used since.
    unassigned: FxHashSet<LocalId>,
}

impl Locals {
    pub(super) fn len(&self) -> usize {
        self.visible.len()
    }

    /// Leaves only the memory, for another function.
    pub(super) fn clear(&mut self) {
        self.truncate(0);
        self.unassigned = FxHashSet::default();
    }

    pub(super) fn truncate(&mut self, len: usize) {
        for variable in self.visible.drain(len..).rev() {
            match variable.hidden {
                Some(position) => self.positions.insert(variable.name, position),
                None => self.positions.remove(&variable.name),
            };
        }
    }

    #[inline]
    pub(super) fn find(&mut self, name: Symbol) -> Option<Visible> {
        let variable = &mut self.visible[*self.positions.get(&name)?];
        variable.is_mentioned = true;
        Some(*variable)
    }

    pub(super) fn names(&self) -> impl Iterator<Item = Symbol> {
        self.visible.iter().map(|variable| variable.name)
    }

    pub(super) fn ids(&self) -> impl DoubleEndedIterator<Item = LocalId> {
        self.visible.iter().map(|variable| variable.local)
    }

    pub(super) fn is_latest_mentioned(&self) -> bool {
        self.visible.last().is_some_and(|variable| variable.is_mentioned)
    }

    pub(super) fn make_latest_constant(&mut self, bits: Option<u64>) {
        if let Some(variable) = self.visible.last_mut() {
            variable.constant = bits;
        }
    }

    pub(super) fn mark_unassigned(&mut self, local: LocalId) {
        self.unassigned.insert(local);
    }

    pub(super) fn has_unassigned(&self) -> bool {
        !self.unassigned.is_empty()
    }

    /// Whether it was unassigned until now.
    pub(super) fn mark_assigned(&mut self, local: LocalId) -> bool {
        self.has_unassigned() && self.unassigned.remove(&local)
    }
}

impl BodyChecker<'_, '_> {
    /// Runs `check` in a block of its own, which ends its variables and its `using namespace`s.
    pub(super) fn in_block<R>(&mut self, check: impl FnOnce(&mut Self) -> R) -> R {
        let (start, usings) = (self.locals.len(), self.scope.usings.len());
        let outer = std::mem::replace(&mut self.locals.block_start, start);
        let result = check(self);
        self.locals.truncate(start);
        self.locals.block_start = outer;
        self.scope.usings.truncate(usings);
        result
    }

    /// A local that has no name.
    pub(super) fn add_temporary(&mut self, ty: Type, span: Span) -> LocalId {
        self.add_local(Arc::default(), ty, span)
    }

    pub(super) fn add_this(&mut self, ty: Type, span: Span) -> LocalId {
        self.add_local(self.scope.ast.names.text(Symbol::THIS).clone(), ty, span)
    }

    fn add_local(&mut self, name: Arc<str>, ty: Type, span: Span) -> LocalId {
        self.body.locals.push(Local { name, ty, span: self.cx.call_site.unwrap_or(span) });
        LocalId::new(self.body.locals.len() - 1)
    }

    pub(super) fn declare_local(&mut self, ident: ast::Ident, ty: Type) -> LocalId {
        let name = self.text(ident);
        let local = self.add_local(self.scope.ast.names.text(ident.symbol).clone(), ty, ident.span);
        self.observe_local(ident.span, local);
        let hidden = self.locals.positions.insert(ident.symbol, self.locals.len());
        self.locals.visible.push(Visible { name: ident.symbol, local, constant: None, is_mentioned: false, hidden });
        if let Some(position) = hidden {
            let diagnostic = if position >= self.locals.block_start {
                Diagnostic::error(ident.span, format!("`{name}` is already declared"))
            } else {
                Diagnostic::warning(ident.span, format!("`{name}` hides a variable of an outer scope"))
            };
            let other = self.body[self.locals.visible[position].local].span;
            self.cx.report(diagnostic.with_secondary(other, "declared here"));
        }
        local
    }
}
