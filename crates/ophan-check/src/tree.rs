//! The typed tree: a function body in which nothing is implicit.
//!
//! Names, overloads, conversions, accessors, operators on objects, `foreach`, default arguments, initialiser lists,
//! copies of objects and the building of members are all spelled out with the few nodes here. What is left to the
//! lowering is control flow, reference counts and null checks.
//!
//! An expression of an *object* type (see [`ophan_types::TypeKind`]) gives the object itself, and no node copies it.
//! A *place* is `Local`, `Global`, `Field`, `Assign`, a `Modify` that gives the new value, a call that returns a
//! reference, or a `Conditional`, `Let` or `Sequence` whose result is one. Any other expression that is used as a
//! place gets a temporary.

use std::ops::Index;
use std::sync::Arc;

use ophan_syntax::Span;
use ophan_types::numeric::{BinaryOp, Comparison, UnaryOp};
use ophan_types::{FuncId, GlobalId, Succession, Type, index_type};
use smallvec::SmallVec;

index_type!(ExprId);
index_type!(StmtId);
index_type!(LocalId);

/// Most lists are short enough to need no memory of their own.
pub type Statements = SmallVec<[StmtId; 4]>;
pub type Arguments = SmallVec<[Argument; 1]>;

#[derive(Clone, Debug, PartialEq)]
pub struct Body {
    /// Where the function is declared.
    pub span: Span,
    pub this: Option<LocalId>,
    pub params: SmallVec<[LocalId; 4]>,
    pub locals: Vec<Local>,
    pub exprs: Vec<Expr>,
    pub stmts: Vec<Stmt>,
    pub root: StmtId,
    /// Whether it calls, or takes a handle to, a binding that suspends.
    pub mentions_suspending: bool,
}

/// A variable, a parameter, or a temporary that the checker introduced, which has no name.
#[derive(Clone, Debug, PartialEq)]
pub struct Local {
    pub name: Arc<str>,
    pub ty: Type,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Expr {
    pub kind: ExprKind,
    pub ty: Type,
    /// Where an exception that this node raises is reported.
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ExprKind {
    /// A number, `bool` or enum value, as [`ophan_types::numeric`] bits.
    Number(u64),
    String(Box<[u8]>),
    /// What a value starts as: zeros, the empty string or `null`. Of type `void`, it is nothing.
    Zero,

    Local(LocalId),
    Global(GlobalId),
    /// A field of a script object, of a plain value, or of the object behind a handle, which raises if null.
    Field {
        object: ExprId,
        index: u32,
    },

    /// The operand has the type of the result.
    Unary(UnaryOp, ExprId),
    /// Both operands have the type of the result, which is `bool` or has at least 32 bits; a shift count is a `uint`.
    /// If the left operand is a `Local`, it is read after the right one is evaluated, as it is in `Compare`.
    Binary(BinaryOp, ExprId, ExprId),
    /// Two numbers of one type, or (`Eq` and `Ne`) the identity of two handles.
    Compare(Comparison, ExprId, ExprId),
    And(ExprId, ExprId),
    Or(ExprId, ExprId),
    /// Both branches have the type of the result.
    Conditional {
        condition: ExprId,
        then: ExprId,
        otherwise: ExprId,
    },

    /// From one number or enum type to another.
    Convert(ExprId),
    /// The same thing under another type: an object as a handle, a base class or interface, a funcdef with the
    /// same signature, a change of `const`.
    Retype(ExprId),
    /// The object behind a handle. Raises if that is null.
    Dereference(ExprId),
    /// The handle if its object is of the result's type, else null.
    Downcast(ExprId),

    /// Evaluates `value`, then `place`, and stores. On a place of an object type, which is how members and globals
    /// are built, the place takes that very object.
    Assign {
        place: ExprId,
        value: ExprId,
    },
    /// Evaluates `place` once, binds `current` to what it holds, and stores `value` there.
    Modify {
        place: ExprId,
        current: LocalId,
        value: ExprId,
        gives_old_value: bool,
    },

    /// A host's constructor is called like a function. A script's, called this way, builds its `receiver`.
    Call(Box<Call>),
    /// Allocates a zeroed script object of the result's type, after the arguments, and calls a constructor on it.
    /// The call has no `receiver`.
    New(Box<Call>),
    /// A handle to a global function, which is the same handle each time.
    Function(FuncId),
    /// A new delegate. `method` is dispatched on the object, which raises if null.
    Delegate {
        object: ExprId,
        method: FuncId,
    },

    /// Binds `local` to `value` (to the very object, if it is one) while `body` is evaluated.
    Let {
        local: LocalId,
        value: ExprId,
        body: ExprId,
    },
    /// Evaluates and drops each of `effects`, then gives `result`.
    Sequence {
        effects: Box<[ExprId]>,
        result: ExprId,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    pub callee: Callee,
    /// An object, a handle (which raises if null) or a value. A method that is not `const` changes a value in its
    /// place; if it returns a reference to its own type, that is the same place.
    pub receiver: Option<ExprId>,
    /// In the order of the parameters, defaults included. They are evaluated from last to first.
    pub args: Arguments,
    /// The receiver, or the function handle, comes after the arguments unless this is set, as it is for the left
    /// operand of an operator.
    pub receiver_first: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Callee {
    /// This very function: a global one, an import, a host's method, a constructor, or `Base::method`.
    Direct(FuncId),
    /// The receiver's own implementation of a script class's or an interface's method.
    Virtual(FuncId),
    /// The function or delegate behind a funcdef handle, which raises if null.
    Handle(ExprId),
}

/// The expression has the parameter's type. For a `?` parameter, its type is what the callee is told, so there a
/// handle and its object differ.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Argument {
    /// A value, or the object that the callee sees: any copy that the language asks for is in the expression.
    In(ExprId),
    /// `&inout` to a place that holds a value.
    Reference(ExprId),
    /// `&out`. The callee gets `temporary`, which starts as zero or, for an object, as `initial`. After a call that
    /// returns, each `write_back` is evaluated, from the last argument to the first.
    Out { temporary: LocalId, initial: Option<ExprId>, write_back: Option<ExprId> },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Stmt {
    pub kind: StmtKind,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum StmtKind {
    /// Its locals die when it is left, the latest first.
    Block(Statements),
    /// Lives to the end of the enclosing `Block`, whose direct child it is. A value without `initial` is zero. An
    /// object always has `initial`, and is that very object.
    Declare {
        local: LocalId,
        initial: Option<ExprId>,
    },
    Expr(ExprId),
    If {
        condition: ExprId,
        then: StmtId,
        otherwise: Option<StmtId>,
    },
    /// `continue` goes to `step`, then to `condition`.
    Loop {
        condition: Option<ExprId>,
        body: StmtId,
        step: Box<[ExprId]>,
        tests_first: bool,
    },
    /// The value has at least 32 bits. A case runs on into the next.
    Switch {
        value: ExprId,
        cases: Vec<Case>,
    },
    Break,
    Continue,
    /// A place, if the function returns a reference to a value. An object is returned as it is.
    Return(Option<ExprId>),
    Try {
        body: StmtId,
        catch: StmtId,
    },
    /// Raises an exception with this text.
    Raise(&'static str),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Case {
    /// Bits of the value's type; `None` for `default`.
    pub value: Option<u64>,
    pub body: StmtId,
}

impl ExprKind {
    /// The same node in a new build, unless something that it names has gone.
    #[inline]
    pub fn successor(&self, succession: &Succession) -> Option<Self> {
        let function = |id| succession.function(id);
        let call = |call: &Call| {
            let callee = match call.callee {
                Callee::Direct(id) => Callee::Direct(function(id)?),
                Callee::Virtual(id) => Callee::Virtual(function(id)?),
                handle @ Callee::Handle(_) => handle,
            };
            Some(Box::new(Call { callee, args: Arguments::from_slice(&call.args), ..*call }))
        };
        Some(match self {
            Self::Global(id) => Self::Global(succession.global(*id)?),
            Self::Call(old) => Self::Call(call(old)?),
            Self::New(old) => Self::New(call(old)?),
            Self::Function(id) => Self::Function(function(*id)?),
            &Self::Delegate { object, method } => Self::Delegate { object, method: function(method)? },
            other => other.clone(),
        })
    }
}

impl Index<ExprId> for Body {
    type Output = Expr;

    fn index(&self, id: ExprId) -> &Expr {
        &self.exprs[id.index()]
    }
}

impl Index<StmtId> for Body {
    type Output = Stmt;

    fn index(&self, id: StmtId) -> &Stmt {
        &self.stmts[id.index()]
    }
}

impl Index<LocalId> for Body {
    type Output = Local;

    fn index(&self, id: LocalId) -> &Local {
        &self.locals[id.index()]
    }
}
