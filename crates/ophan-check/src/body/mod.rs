//! Checks one function's body, or one global's initialiser, and builds its typed tree.
//!
//! An expression is first checked on its own, which gives an [`Operand`](operand::Operand). Whatever uses the operand
//! then converts it, and only that fixes the meaning of a property, a function's name, a lambda or a list.

mod arguments;
mod arithmetic;
mod assertions;
mod assignment;
mod calls;
mod conditional;
mod construction;
mod constructors;
mod conversion;
mod expressions;
mod foreach;
mod functions;
mod generated;
mod lists;
mod locals;
mod names;
mod numbers;
mod observing;
mod operand;
mod operators;
mod overloads;
mod properties;
mod ranking;
mod returns;
mod shortlist;
mod snippet;
mod statements;
mod switch;
mod variables;

use ophan_syntax::{Diagnostic, Span, ast};
use ophan_types::{FuncId, FuncRole, Passing, Type, TypeId};

use self::constructors::Construction;
use self::locals::Locals;
pub(crate) use self::observing::{observe_expression, observe_statement};
use self::operand::Operand;
pub(crate) use self::shortlist::Shortlists;
pub(crate) use self::snippet::check_snippet;
pub(crate) use self::variables::{GlobalValue, enum_value, global_value};
use crate::context::{Context, start_of};
use crate::lookup::Scope;
use crate::tree::{Body, Expr, ExprId, ExprKind, Local, LocalId, Statements, Stmt, StmtId, StmtKind};

/// A function that is declared, and whose body is still to be checked.
pub(crate) struct PendingBody<'a> {
    pub function: FuncId,
    pub scope: Scope<'a>,
    pub span: Span,
    pub source: Source,
}

#[derive(Clone)]
pub(crate) enum Source {
    Written {
        block: ast::StmtId,
        /// One for each parameter.
        names: Vec<Option<ast::Ident>>,
        /// For a lambda in a default argument, the call that needed it.
        call_site: Option<Span>,
    },
    DefaultConstructor,
    CopyConstructor,
    /// The generated `opAssign`, which hands over to the class's `written` one if there is one.
    Assignment {
        written: Option<FuncId>,
    },
}

impl PendingBody<'_> {
    pub(crate) fn block(&self) -> Option<Span> {
        match self.source {
            Source::Written { block, call_site: None, .. } => Some(self.scope.ast[block].span),
            _ => None,
        }
    }
}

/// The memory in which one body after another is built, so that each is allocated once, at its final size.
#[derive(Default)]
pub(crate) struct Workspace {
    visible: Locals,
    locals: Vec<Local>,
    exprs: Vec<Expr>,
    stmts: Vec<Stmt>,
}

struct BodyChecker<'c, 'a> {
    cx: &'c mut Context<'a>,
    scope: Scope<'a>,
    /// `None` in the initialiser of a global or of an enum's value.
    function: Option<FuncId>,
    /// The enum whose value this is the initialiser of.
    enclosing_enum: Option<TypeId>,
    is_shared: bool,
    body: Body,
    locals: Locals,
    /// How many loops, and how many switches, enclose the current statement.
    loops: u32,
    switches: u32,
    /// `Some` in a constructor's own statements.
    construction: Option<Construction>,
    /// The parameters whose default arguments are being checked, outermost first.
    open_defaults: Vec<(FuncId, usize)>,
    /// How many default arguments the outermost of those has needed.
    default_uses: usize,
    /// How many expressions and statements enclose the current one.
    depth: usize,
}

pub(crate) fn check<'a>(cx: &mut Context<'a>, PendingBody { function, scope, span, source }: PendingBody<'a>) {
    let names = match &source {
        Source::Written { names, call_site, .. } => {
            cx.call_site = *call_site;
            &names[..]
        }
        _ => &[],
    };
    let reported = cx.diagnostics.len();
    let mut checker = BodyChecker::new(cx, scope, Some(function), span);
    checker.declare_parameters(function, names, span);
    let statements = match source {
        Source::Written { block, .. } => checker.written_body(function, block),
        Source::DefaultConstructor => checker.constructor_prologue(&Construction::default(), span),
        Source::CopyConstructor => checker.generate_copy_constructor(span),
        Source::Assignment { written } => checker.generate_assignment(written, span),
    };
    if checker.cx.options.only_diagnose {
        checker.vacate();
    } else {
        let body = checker.finish(statements, span);
        cx.module.bodies.push((function, body));
        cx.module.outline.irregular.extend((cx.diagnostics.len() > reported).then_some(function));
    }
    cx.call_site = None;
}

impl<'c, 'a> BodyChecker<'c, 'a> {
    fn new(cx: &'c mut Context<'a>, scope: Scope<'a>, function: Option<FuncId>, span: Span) -> Self {
        let Workspace { visible, locals, exprs, stmts } = std::mem::take(&mut cx.workspace);
        let span = cx.call_site.unwrap_or(span);
        Self {
            is_shared: function.is_some_and(|function| cx.registry[function].traits.is_shared),
            cx,
            scope,
            function,
            enclosing_enum: None,
            body: Body {
                span,
                this: None,
                params: Default::default(),
                locals,
                exprs,
                stmts,
                root: StmtId(0),
                mentions_suspending: false,
            },
            locals: visible,
            loops: 0,
            switches: 0,
            construction: None,
            open_defaults: Vec::new(),
            default_uses: 0,
            depth: 0,
        }
    }

    fn finish(mut self, statements: Statements, span: Span) -> Body {
        fn moved<T>(nodes: &mut Vec<T>) -> Vec<T> {
            let mut exact = Vec::with_capacity(nodes.len());
            exact.append(nodes);
            exact
        }
        let root = self.add_stmt(StmtKind::Block(statements), span);
        let Body { params, locals, exprs, stmts, .. } = &mut self.body;
        let (params, locals, exprs, stmts) = (std::mem::take(params), moved(locals), moved(exprs), moved(stmts));
        let body = Body { params, locals, exprs, stmts, root, ..self.body };
        self.vacate();
        body
    }

    /// Leaves its memory to the next body.
    fn vacate(self) {
        let Self { cx, body: Body { mut locals, mut exprs, mut stmts, .. }, locals: mut visible, .. } = self;
        visible.clear();
        locals.clear();
        exprs.clear();
        stmts.clear();
        cx.workspace = Workspace { visible, locals, exprs, stmts };
    }

    fn declare_parameters(&mut self, function: FuncId, names: &[Option<ast::Ident>], span: Span) {
        let def = &self.cx.registry[function];
        let (count, signature) = (def.signature.params.len(), &def.signature);
        let returned = (!signature.result.is_void() && !signature.returns_reference).then_some(signature.result);
        if let Some(class) = def.receiver() {
            let ty = Type::of(class).with_const(def.traits.is_const);
            self.body.this = Some(self.add_this(ty, span));
        }
        if let Some(result) = returned {
            self.cx.require_storable(result, span);
        }
        for index in 0..count {
            let (mut ty, passing) = self.param(overloads::Routine::Function(function), index);
            if passing != Passing::InOut {
                ty = self.cx.require_storable(ty, span);
            }
            let local = match names.get(index).copied().flatten() {
                Some(name) => self.declare_local(name, ty),
                None => self.add_temporary(ty, span),
            };
            self.body.params.push(local);
        }
    }

    /// The outermost block shares its scope with the parameters.
    fn written_body(&mut self, function: FuncId, block: ast::StmtId) -> Statements {
        let ast::Stmt { kind: ast::StmtKind::Block(statements), span } = &self.scope.ast[block] else {
            return Statements::new();
        };
        let def = &self.cx.registry[function];
        let (result, start) = (def.signature.result, start_of(*span));
        self.construction = (def.role == FuncRole::Constructor).then(Construction::default);

        let (reported, parameters) = (self.cx.diagnostics.len(), self.locals.len());
        let (mut checked, flow) = self.statement_list(statements);
        let has_errors = self.cx.diagnostics[reported..].iter().any(Diagnostic::is_error);
        if !flow.returns && !result.is_void() && result.id != TypeId::ERROR && !has_errors {
            let diagnostic = Diagnostic::error(start, "not all paths return a value");
            let end = Span { start: span.end.saturating_sub(1), ..*span };
            let is_marked = self.cx.call_site.is_none();
            self.cx.report(if is_marked {
                diagnostic.with_secondary(end, "the function can end here")
            } else {
                diagnostic
            });
        }
        if !result.is_void()
            && self.body.stmts.iter().any(|statement| matches!(statement.kind, StmtKind::Switch { .. }))
        {
            // A `switch` counts as returning even if a nested `break` can leave it.
            checked.push(self.add_stmt(StmtKind::Raise("Function ended without returning a value"), start));
        }
        if let Some(construction) = self.construction.take() {
            self.locals.truncate(parameters);
            checked.insert_from_slice(0, &self.constructor_prologue(&construction, start));
        }
        checked
    }

    /// Checks something that stands inside the current expression or statement.
    #[inline(always)]
    fn nested<R>(&mut self, check: impl FnOnce(&mut Self) -> R) -> R {
        /// How many levels of the typed tree one level of syntax is allowed for.
        const EXPANSION: usize = 2;
        self.depth += 1;
        self.cx.module.depth = self.cx.module.depth.max((self.depth + 1) * EXPANSION);
        let result = check(self);
        self.depth -= 1;
        result
    }

    #[inline(always)]
    fn add_expr(&mut self, kind: ExprKind, ty: Type, span: Span) -> ExprId {
        self.body.exprs.push(Expr { kind, ty, span: self.cx.call_site.unwrap_or(span) });
        ExprId::new(self.body.exprs.len() - 1)
    }

    #[inline(always)]
    fn add_stmt(&mut self, kind: StmtKind, span: Span) -> StmtId {
        self.body.stmts.push(Stmt { kind, span: self.cx.call_site.unwrap_or(span) });
        StmtId::new(self.body.stmts.len() - 1)
    }

    /// Notes that a reload must check this body again, whatever the edit.
    fn mark_irregular(&mut self) {
        self.cx.module.outline.irregular.extend(self.function);
    }

    /// Notes that the body calls a function, or takes a handle to it.
    fn mention(&mut self, function: FuncId) {
        self.body.mentions_suspending |= self.cx.registry[function].traits.suspends;
    }

    /// A statement that evaluates the operand and drops the result.
    fn effect(&mut self, operand: Operand) -> StmtId {
        let span = operand.span;
        let expr = self.node(operand);
        self.add_stmt(StmtKind::Expr(expr), span)
    }

    fn this(&mut self, span: Span) -> Option<Operand> {
        let this: LocalId = self.body.this.filter(|_| self.open_defaults.is_empty())?;
        Some(self.variable(this, span))
    }

    fn text(&self, name: ast::Ident) -> &'a str {
        &self.scope.ast[name.symbol]
    }

    /// Reports an error, and gives the operand that causes no further ones.
    fn fail(&mut self, span: Span, message: impl Into<String>) -> Operand {
        self.reject(Diagnostic::error(span, message))
    }

    fn reject(&mut self, diagnostic: Diagnostic) -> Operand {
        let span = diagnostic.primary.span;
        self.cx.report(diagnostic);
        Operand::error(span)
    }

    /// Reports a type that this function may not use.
    fn check_shared_type(&mut self, id: TypeId, span: Span) {
        if self.is_shared {
            self.cx.require_shared(id, span);
        }
    }
}
