//! Makes a function of a [`Snippet`].

use ophan_syntax::ast::{self, StmtKind as Syntax};
use ophan_types::{FuncDef, FuncId, FuncKind, FuncRole, Param, Passing, Signature, Type};

use super::BodyChecker;
use crate::Snippet;
use crate::context::Context;
use crate::lookup::Scope;
use crate::tree::{StmtId, StmtKind};

pub(crate) fn check_snippet(cx: &mut Context<'_>, snippet: &Snippet) {
    let ast::Stmt { kind: Syntax::Block(written), span } = &cx.ast[snippet.block] else { return };
    let params = snippet.variables.iter().map(|&(_, ty)| Param::new(ty, Passing::InOut));
    let mut def = FuncDef::new("eval", FuncKind::Script, Signature::new(Type::VOID, params.collect()));
    def.module = Some(cx.module.id);
    def.traits.is_generated = true;
    if let Some(this) = snippet.this {
        (def.role, def.owner, def.traits.is_const) = (FuncRole::Method, Some(this.id), this.is_const);
    }
    let namespace = cx.symbols.add_namespace_path(&snippet.namespace);
    let scope = Scope { class: def.owner, ..Scope::new(cx.ast, namespace) };
    let function = cx.registry.add_function(def);

    let (leading, last) = match written.split_last().map(|(last, leading)| (leading, &cx.ast[*last].kind)) {
        Some((leading, Syntax::Expr(last))) if snippet.gives_value => (leading, Some(*last)),
        _ => (&written[..], None),
    };
    let names: Vec<_> = snippet.variables.iter().map(|&(name, _)| Some(name)).collect();
    let mut checker = BodyChecker::new(cx, scope, Some(function), *span);
    checker.declare_parameters(function, &names, *span);
    let (mut statements, _) = checker.statement_list(leading);
    statements.extend(last.map(|last| checker.give_value(function, last)));
    let body = checker.finish(statements, *span);
    cx.module.functions.push(function);
    cx.module.bodies.push((function, body));
}

impl BodyChecker<'_, '_> {
    /// Returns the expression, whose type becomes the function's result. An object is not copied.
    fn give_value(&mut self, function: FuncId, expr: ast::ExprId) -> StmtId {
        let value = self.value(expr);
        let returns_nothing = self.body.stmts.iter().any(|stmt| matches!(stmt.kind, StmtKind::Return(_)));
        if returns_nothing || value.ty.is_void() {
            return self.effect(value);
        }
        let (ty, span) = (value.ty, value.span);
        self.cx.registry[function].signature.result = ty.with_const(ty.is_const && self.cx.supports_handles(ty.id));
        let value = self.node(value);
        self.add_stmt(StmtKind::Return(Some(value)), span)
    }
}
