//! What only a body can tell an editor: its locals, and the type before a dot.

use ophan_syntax::{FileId, Span, ast};
use ophan_types::{Type, TypeId};

use super::BodyChecker;
use crate::analysis::{Candidate, Local, Target};
use crate::context::Context;
use crate::lookup::Scope;
use crate::tree::LocalId;

/// Checks an expression that is in no function, only for what its names mean.
pub(crate) fn observe_expression<'a>(cx: &mut Context<'a>, scope: Scope<'a>, expr: ast::ExprId) {
    let span = scope.ast[expr].span;
    BodyChecker::new(cx, scope, None, span).expr(expr);
}

/// The same for a statement, which in a class sees `this`.
pub(crate) fn observe_statement<'a>(cx: &mut Context<'a>, scope: Scope<'a>, statement: ast::StmtId) {
    let (span, class) = (scope.ast[statement].span, scope.class);
    let mut checker = BodyChecker::new(cx, scope, None, span);
    checker.body.this = class.map(|class| checker.add_this(Type::of(class), span));
    checker.statement(statement);
}

impl BodyChecker<'_, '_> {
    fn local_target(&self, id: LocalId) -> Target {
        let local = &self.body[id];
        let first_variable = usize::from(self.body.this.is_some())
            + self.function.map_or(0, |function| self.cx.registry[function].signature.params.len());
        Target::Local(Local { name: local.span, ty: local.ty, is_parameter: id.index() < first_variable })
    }

    #[inline]
    pub(super) fn observe_local(&mut self, span: Span, id: LocalId) {
        if self.cx.observer.is_some() {
            self.mention_local(span, id);
        }
    }

    fn mention_local(&mut self, span: Span, id: LocalId) {
        let target = self.local_target(id);
        if span != self.body[id].span {
            self.cx.observe(span, |_| target);
        } else if span.file == FileId::FRAGMENT || self.cx.sources.text(span) == self.body[id].name.as_bytes() {
            // A setter's `value` is declared without being written.
            self.cx.observe_declaration(span, |_| target);
        }
    }

    /// Offers what a lone name finds before any namespace.
    #[inline]
    pub(super) fn offer_own_names(&mut self, span: Span) {
        if self.cx.is_at_cursor(span) {
            self.cx.offer(self.own_names());
        }
    }

    fn own_names(&self) -> Vec<Candidate> {
        let local = |id: LocalId| Candidate { name: (*self.body[id].name).into(), target: self.local_target(id) };
        let mut candidates: Vec<_> = self.locals.ids().rev().map(local).collect();
        if let Some(class) = self.scope.class {
            candidates.push(Candidate { name: "this".into(), target: Target::This(class) });
            candidates.extend(self.cx.member_candidates(class, Some(class)));
            candidates.extend(self.cx.child_candidates(class));
        }
        candidates
    }

    pub(super) fn offer_members(&mut self, span: Span, ty: TypeId) {
        if self.cx.is_at_cursor(span) && self.cx.has_members(ty) {
            self.cx.offer(self.cx.member_candidates(ty, self.scope.class));
        }
    }
}
