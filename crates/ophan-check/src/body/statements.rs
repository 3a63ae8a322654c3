//! Statements, and whether control can leave them at the bottom.

use ophan_syntax::ast::{self, StmtKind as Syntax};
use ophan_syntax::{Diagnostic, Span};

use super::BodyChecker;
use super::operand::Form;
use crate::symbols::NamespaceId;
use crate::tree::{ExprId, Statements, StmtId, StmtKind};

#[derive(Clone, Copy, Default)]
pub(super) struct Flow {
    /// Every path through the statement returns. No loop counts as doing so.
    pub returns: bool,
    /// It is a `break` or `continue`, or a list of statements with one directly in it.
    pub jumps: bool,
}

impl BodyChecker<'_, '_> {
    /// Checks statements in the current block.
    pub(super) fn statement_list(&mut self, list: &[ast::StmtId]) -> (Statements, Flow) {
        let (mut checked, mut flow, mut has_warned) = (Statements::with_capacity(list.len()), Flow::default(), false);
        for &id in list {
            let ast::Stmt { kind, span } = &self.scope.ast[id];
            if (flow.returns || flow.jumps) && !has_warned && !matches!(kind, Syntax::Empty) {
                self.cx.warn(*span, "this code is never reached");
                has_warned = true;
            }
            match kind {
                Syntax::Empty => {}
                Syntax::Variables(variables) => self.local_variables(variables, &mut checked),
                Syntax::Using(path) => self.using(path, *span),
                _ => {
                    let (statement, inner) = self.statement(id);
                    checked.push(statement);
                    flow = Flow { returns: flow.returns || inner.returns, jumps: flow.jumps || inner.jumps };
                }
            }
        }
        (checked, flow)
    }

    pub(super) fn statement(&mut self, id: ast::StmtId) -> (StmtId, Flow) {
        let ast::Stmt { kind, span } = &self.scope.ast[id];
        let (span, mut flow) = (*span, Flow::default());
        let kind = self.nested(|this| match kind {
            Syntax::Expr(expr) => StmtKind::Expr(this.expression_statement(*expr)),
            Syntax::Block(list) => {
                let (checked, inner) = this.in_block(|this| this.statement_list(list));
                flow.returns = inner.returns;
                StmtKind::Block(checked)
            }
            Syntax::Variables(_) | Syntax::Using(_) => {
                StmtKind::Block(this.in_block(|this| this.statement_list(&[id])).0)
            }
            Syntax::Empty | Syntax::Error => StmtKind::Block(Statements::new()),
            Syntax::If { condition, then, otherwise } => {
                this.if_statement(*condition, *then, *otherwise, span, &mut flow)
            }
            Syntax::For { init, condition, steps, body } => this.in_block(|this| {
                let (mut checked, _) = this.statement_list(&[*init]);
                let repeated = this.loop_statement(*condition, steps, *body, true);
                checked.push(this.add_stmt(repeated, span));
                StmtKind::Block(checked)
            }),
            Syntax::While { condition, body } => this.loop_statement(Some(*condition), &[], *body, true),
            Syntax::DoWhile { body, condition } => this.loop_statement(Some(*condition), &[], *body, false),
            Syntax::Foreach { variables, range, body } => {
                this.in_block(|this| this.foreach(variables, *range, *body, span))
            }
            Syntax::Switch { value, cases } => this.switch(*value, cases, span, &mut flow),
            Syntax::Try { body, handler } => {
                let ((body, tried), (catch, caught)) = (this.statement(*body), this.statement(*handler));
                flow.returns = tried.returns && caught.returns;
                StmtKind::Try { body, catch }
            }
            Syntax::Return(value) => {
                flow.returns = true;
                this.return_statement(*value, span)
            }
            Syntax::Break => {
                flow.jumps = true;
                this.jump(StmtKind::Break, this.loops + this.switches, "`break` is only for loops and switches", span)
            }
            Syntax::Continue => {
                flow.jumps = true;
                this.jump(StmtKind::Continue, this.loops, "`continue` is only for loops", span)
            }
        });
        (self.add_stmt(kind, span), flow)
    }

    fn jump(&mut self, kind: StmtKind, targets: u32, misuse: &str, span: Span) -> StmtKind {
        if targets == 0 {
            self.cx.error(span, misuse);
        }
        kind
    }

    fn using(&mut self, path: &[ast::Ident], span: Span) {
        let descend = |parent, name: &ast::Ident| self.cx.symbols.child(parent, self.text(*name));
        match path.iter().try_fold(NamespaceId::GLOBAL, descend) {
            Some(namespace) if self.scope.usings.contains(&namespace) => {}
            Some(namespace) => {
                self.cx.observe_namespaces(path.iter().copied(), namespace);
                self.scope.usings.push(namespace);
            }
            None => {
                let names: Vec<_> = path.iter().map(|&name| self.text(name)).collect();
                self.cx.error(span, format!("there is no namespace named `{}`", names.join("::")));
            }
        }
    }

    fn expression_statement(&mut self, id: ast::ExprId) -> ExprId {
        let mut operand = self.expr(id);
        match operand.form {
            Form::Functions(_) | Form::Method(..) => {
                let diagnostic = Diagnostic::error(operand.span, "this names a function without calling it");
                operand = self.reject(diagnostic.with_hint("add `()`"));
            }
            Form::Discard | Form::List(_) | Form::EnumValues(_) => operand.form = Form::Null,
            _ => {}
        }
        self.place(operand)
    }

    fn if_statement(
        &mut self,
        condition: ast::ExprId,
        then: ast::StmtId,
        otherwise: Option<ast::StmtId>,
        span: Span,
        flow: &mut Flow,
    ) -> StmtKind {
        let condition = self.condition(condition);
        let fork = self.fork_construction();
        let (then, first) = self.if_branch(then, "if");
        let first_branch = fork.map(|fork| self.rewind_construction(fork, otherwise.is_some()));
        let second = otherwise.map(|otherwise| self.if_branch(otherwise, "else"));
        if let Some(first_branch) = first_branch {
            self.join_construction(first_branch, span);
        }
        flow.returns = first.returns && second.is_some_and(|(_, flow)| flow.returns);
        StmtKind::If { condition, then, otherwise: second.map(|(statement, _)| statement) }
    }

    fn if_branch(&mut self, id: ast::StmtId, keyword: &str) -> (StmtId, Flow) {
        let ast::Stmt { kind, span } = &self.scope.ast[id];
        if matches!(kind, Syntax::Empty) {
            let diagnostic = Diagnostic::error(*span, format!("this `{keyword}` has an empty statement"));
            self.cx.report(diagnostic.with_hint("remove the `;`, or write `{}` if nothing is meant to happen"));
        }
        self.statement(id)
    }

    fn loop_statement(
        &mut self,
        condition: Option<ast::ExprId>,
        steps: &[ast::ExprId],
        body: ast::StmtId,
        tests_first: bool,
    ) -> StmtKind {
        self.loops += 1;
        let early_body = (!tests_first).then(|| self.statement(body).0);
        let condition = condition.map(|condition| self.condition(condition));
        let step = steps.iter().map(|&step| self.expression_statement(step)).collect();
        let body = early_body.unwrap_or_else(|| self.statement(body).0);
        self.loops -= 1;
        StmtKind::Loop { condition, body, step, tests_first }
    }
}
