//! Expressions.

use super::{ExprId, Ident, Path, Rare, RefKind, StmtId, TypeId};
use crate::Span;

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    Literal(Literal),
    /// The `void` that discards an output argument.
    Void,
    /// A variable, function, enum value or type. `this` and `super` are names too.
    Name(Path),
    /// `(inner)`
    Paren(ExprId),
    /// `object.name`. Template arguments appear only where it is called: `object.name<T>()`.
    Member {
        object: ExprId,
        name: Ident,
        template_args: Rare<TypeId>,
    },
    /// `callee(args)`. It constructs or converts if the callee is a `Name` that means a type.
    Call {
        callee: ExprId,
        args: Box<[Argument]>,
    },
    /// `type(args)`, where the type cannot be read as a name: `int(x)`, `Door[](3)`.
    Construct {
        ty: TypeId,
        args: Box<[Argument]>,
    },
    /// `object[args]`
    Index {
        object: ExprId,
        args: Box<[Argument]>,
    },
    /// `cast<type>(operand)`
    Cast {
        ty: TypeId,
        operand: ExprId,
    },
    Unary {
        op: UnaryOp,
        op_span: Span,
        operand: ExprId,
    },
    Binary {
        op: BinaryOp,
        op_span: Span,
        left: ExprId,
        right: ExprId,
    },
    /// `target = value`, or `target op= value`.
    ///
    /// `name = {…}` is an initialiser list of that type if the target is a `Name` that means a type.
    Assign {
        op: Option<BinaryOp>,
        op_span: Span,
        target: ExprId,
        value: ExprId,
    },
    /// `condition ? then : otherwise`
    Conditional {
        condition: ExprId,
        then: ExprId,
        otherwise: ExprId,
    },
    /// `{a, , b}`, or `type = {…}` where the type cannot be read as a name. Each gap is `None`, so `{1,}` has two items.
    InitList {
        ty: Option<TypeId>,
        items: Box<[Option<ExprId>]>,
    },
    /// `function(params) body`. The body is a block.
    Lambda {
        params: Box<[LambdaParam]>,
        body: StmtId,
    },
    Error,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Literal {
    Null,
    Bool(bool),
    /// Decimal digits. A sign is a separate operator.
    Int(u64),
    /// Digits after `0x`, `0b`, `0o` or `0d`, which make an unsigned number.
    Bits(u64),
    Float(f32),
    Double(f64),
    /// With its escapes resolved, and joined with its neighbours.
    String(Box<[u8]>),
    /// `'a'` in the dialect that has character literals. It is a `uint`.
    Char(u32),
}

#[derive(Clone, Copy, Debug)]
pub struct Argument {
    pub name: Option<Ident>,
    pub value: ExprId,
}

/// A parameter of a lambda. A lone name is the parameter's name, not its type.
#[derive(Clone, Copy, Debug)]
pub struct LambdaParam {
    pub ty: Option<TypeId>,
    pub reference: Option<RefKind>,
    pub name: Option<Ident>,
    pub span: Span,
}

macro_rules! operators {
    ($name:ident { $($(#[$doc:meta])* $variant:ident $text:literal)* }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $name {
            $(#[doc = concat!("`", $text, "`")] $(#[$doc])* $variant),*
        }

        impl $name {
            pub fn as_str(self) -> &'static str {
                match self {
                    $($name::$variant => $text),*
                }
            }
        }
    };
}

operators!(UnaryOp {
    Neg "-" Plus "+" Not "!" BitNot "~" Handle "@"
    PreIncrement "++" PreDecrement "--" PostIncrement "++" PostDecrement "--"
});

operators!(BinaryOp {
    Add "+" Sub "-" Mul "*" Div "/" Rem "%" Pow "**"
    BitAnd "&" BitOr "|" BitXor "^" Shl "<<"
    /// shifts in zeros.
    Shr ">>"
    /// copies the sign.
    Sar ">>>"
    Eq "==" Ne "!=" Lt "<" Le "<=" Gt ">" Ge ">=" Is "is" IsNot "!is"
    And "&&" Or "||" Xor "^^"
});
