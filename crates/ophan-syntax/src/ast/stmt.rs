//! Statements, and the declaration of variables.

use super::{Argument, ExprId, Ident, StmtId, TypeId};
use crate::Span;

#[derive(Clone, Debug)]
pub struct Stmt {
    pub kind: StmtKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum StmtKind {
    /// A lone `;`.
    Empty,
    Expr(ExprId),
    /// Without an error, appears only directly in a block or as the first clause of a `for`.
    Variables(Variables),
    /// `using namespace a::b;`
    Using(Box<[Ident]>),
    Block(Box<[StmtId]>),
    If {
        condition: ExprId,
        then: StmtId,
        otherwise: Option<StmtId>,
    },
    /// `init` is `Variables`, `Expr` or `Empty`.
    For {
        init: StmtId,
        condition: Option<ExprId>,
        steps: Box<[ExprId]>,
        body: StmtId,
    },
    Foreach {
        variables: Box<[ForeachVariable]>,
        range: ExprId,
        body: StmtId,
    },
    While {
        condition: ExprId,
        body: StmtId,
    },
    DoWhile {
        body: StmtId,
        condition: ExprId,
    },
    Switch {
        value: ExprId,
        cases: Box<[Case]>,
    },
    /// Both are blocks.
    Try {
        body: StmtId,
        handler: StmtId,
    },
    Return(Option<ExprId>),
    Break,
    Continue,
    Error,
}

/// `type a = 1, b(2), c;` as locals, globals or fields.
#[derive(Clone, Debug)]
pub struct Variables {
    pub ty: TypeId,
    pub declarators: Box<[Declarator]>,
}

#[derive(Clone, Debug)]
pub struct Declarator {
    pub name: Ident,
    pub init: Option<Initializer>,
}

#[derive(Clone, Debug)]
pub enum Initializer {
    /// `= value`, which may be an initialiser list.
    Value(ExprId),
    /// `(args)`
    Arguments(Box<[Argument]>),
}

#[derive(Clone, Copy, Debug)]
pub struct ForeachVariable {
    pub ty: TypeId,
    pub name: Ident,
}

#[derive(Clone, Debug)]
pub struct Case {
    /// `None` for `default`.
    pub value: Option<ExprId>,
    /// From `case` or `default` to the colon.
    pub span: Span,
    pub body: Box<[StmtId]>,
}
