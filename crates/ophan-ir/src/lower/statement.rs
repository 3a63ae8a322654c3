//! Statements, scopes, and the ways out of them.

use ophan_check::tree::{Case, ExprId, StmtId, StmtKind};
use ophan_runtime::Symbol;
use ophan_runtime::helpers::Helper;

use super::place::Place;
use super::{Exit, Lowering};
use crate::ir::Values;
use crate::{End, Op, Ty, Value};

impl Lowering<'_> {
    pub(super) fn statement(&mut self, id: StmtId) {
        let (stmt, mark) = (&self.body[id], self.builder.mark());
        self.locate(stmt.span);
        self.probe_statement(stmt);
        match &stmt.kind {
            StmtKind::Block(stmts) => self.in_scope(|this| stmts.iter().for_each(|&stmt| this.statement(stmt))),
            StmtKind::Declare { local, initial: None } => self.bind_zero(*local),
            StmtKind::Declare { local, initial: Some(initial) } => {
                self.locals[local.index()] = None;
                let values = self.value(*initial);
                self.bind(*local, &values, mark);
            }
            StmtKind::Expr(expr) => self.effect(*expr),
            StmtKind::If { condition, then, otherwise } => {
                let decide = |this: &mut Self, [then, otherwise]: [_; 2]| this.condition(*condition, then, otherwise);
                self.choose(decide, [Some(*then), *otherwise], &[], |this, arm| {
                    arm.into_iter().for_each(|arm| this.scoped(arm));
                    Values::new()
                });
            }
            StmtKind::Loop { condition, body, step, tests_first } => {
                self.looping(id, *condition, *body, step, *tests_first);
            }
            StmtKind::Switch { value, cases } => self.switch(*value, cases),
            StmtKind::Break | StmtKind::Continue => {
                let is_break = matches!(stmt.kind, StmtKind::Break);
                let target = |exit: &Exit| if is_break { Some(exit.on_break) } else { exit.on_continue };
                let found = self.exits.iter().rev().find_map(|exit| Some((target(exit)?, exit.mark)));
                let (label, mark) = found.expect("the checker allows these only where they have a target");
                self.builder.release_for_jump(mark, &[]);
                self.builder.jump(label);
            }
            StmtKind::Return(result) => self.in_scope(|this| {
                let values = match *result {
                    Some(place) if this.returns_place() => this.reference(place),
                    Some(result) => this.value(result),
                    None => Values::new(),
                };
                this.leave(&values);
            }),
            StmtKind::Try { body, catch } => self.try_catch(*body, *catch),
            StmtKind::Raise(message) => {
                let message = self.symbol(Symbol::String(message.as_bytes().into()));
                self.call_helper(Helper::Raise, &[message], &[]);
            }
        }
    }

    fn returns_place(&self) -> bool {
        self.signature.returns_reference && !self.registry.is_object(self.signature.result)
    }

    fn in_scope(&mut self, lower: impl FnOnce(&mut Self)) {
        let (mark, changing) = (self.builder.mark(), self.changing.len());
        lower(self);
        self.builder.release_to(mark);
        self.changing.truncate(changing);
    }

    fn scoped(&mut self, id: StmtId) {
        self.in_scope(|this| this.statement(id));
    }

    /// Returns `result` and the `&out` parameters. A count that the function holds of one of them goes with it.
    pub(super) fn leave(&mut self, result: &[Value]) {
        let mut values = Values::new();
        for index in 0..self.outputs.len() {
            let local = self.outputs[index];
            let place: Place = self.locals[local.index()].clone().expect("parameters are bound first");
            values.extend(self.load(&place, self.body[local].ty));
        }
        values.extend_from_slice(result);
        let mut moved = Vec::new();
        for value in &mut values {
            if self.builder.function.ty(*value) == Ty::Object {
                match self.builder.holder_of(*value, &moved) {
                    Some(holder) => moved.push(holder),
                    None => *value = self.builder.value(Op::Retain, &[*value], Ty::Object),
                }
            }
        }
        self.builder.release_for_jump(0, &moved);
        self.builder.end(End::Return(values));
    }

    /// The condition is lowered twice, so that each turn takes one branch.
    fn looping(&mut self, id: StmtId, condition: Option<ExprId>, body: StmtId, step: &[ExprId], tests_first: bool) {
        let on_break = self.builder.label();
        let test = |this: &mut Self| {
            if let Some(condition) = condition {
                let again = this.builder.label();
                this.condition(condition, again, on_break);
                this.builder.place(again);
            }
        };
        if tests_first {
            test(self);
        }
        let changing = self.changing.clone();
        let header = self.builder.start_loop(&changing);
        let on_continue = self.builder.label();
        self.exits.push(Exit { on_break, on_continue: Some(on_continue), mark: self.builder.mark() });
        self.scoped(body);
        self.exits.pop();
        self.builder.jump(on_continue);
        self.builder.place(on_continue);
        self.locate(self.body[id].span);
        self.probe_turn(&self.body[id]);
        self.builder.emit(Op::Charge, &[], &[]);
        step.iter().for_each(|&expr| self.effect(expr));
        test(self);
        self.builder.repeat(header, &changing);
        self.builder.place(on_break);
    }

    fn switch(&mut self, value: ExprId, cases: &[Case]) {
        let value = self.value(value)[0];
        let on_break = self.builder.label();
        let labels: Vec<_> = cases.iter().map(|_| self.builder.label()).collect();
        let labelled = || cases.iter().zip(labels.iter().copied());
        let default =
            self.builder.edge(labelled().find(|(case, _)| case.value.is_none()).map_or(on_break, |case| case.1));
        let table = labelled().filter_map(|(case, label)| Some((case.value?, self.builder.edge(label)))).collect();
        self.builder.end(End::Switch { value, cases: table, default });
        self.exits.push(Exit { on_break, on_continue: None, mark: self.builder.mark() });
        for (index, (case, label)) in labelled().enumerate() {
            self.builder.place(label);
            self.scoped(case.body);
            self.builder.jump(labels.get(index + 1).copied().unwrap_or(on_break));
        }
        self.exits.pop();
        self.builder.place(on_break);
    }

    fn try_catch(&mut self, body: StmtId, catch: StmtId) {
        let (caught, end) = (self.builder.label(), self.builder.label());
        self.builder.enter_try(caught);
        self.scoped(body);
        self.builder.leave_try();
        self.builder.jump(end);
        self.builder.place(caught);
        // An exception that cannot be caught already has this function in its trace.
        self.builder.frame = None;
        self.call_helper(Helper::Catch, &[], &[]);
        self.scoped(catch);
        self.builder.jump(end);
        self.builder.place(end);
    }
}
