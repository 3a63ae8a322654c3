//! The syntax tree of one module.
//!
//! Expressions, statements and types live in arenas and refer to each other by id, so a tree of any depth is dropped
//! without recursion. Index the [`Ast`] with an id or a [`Symbol`]: `ast[expr].kind`, `&ast[name.symbol]`.
//!
//! The tree records what was written and knows no types. Where only a name's meaning can tell two constructs apart, the
//! node's documentation says so. An `Error` node stands for text that was already reported.

mod expr;
mod item;
mod rare;
mod stmt;
mod types;

use std::ops::Index;

pub use expr::*;
pub use item::*;
pub use rare::Rare;
pub use stmt::*;
pub use types::*;

use crate::{Interner, Span, Symbol};

#[derive(Clone, Debug, Default)]
pub struct Ast {
    /// The declarations of every file: each file's own, followed by those of the files that it includes.
    pub items: Vec<Item>,
    pub names: Interner,
    /// The longest path from a declaration to a leaf. A pass that recurses gives it to [`crate::with_stack`].
    pub depth: usize,
    /// A bound on the same for its default arguments.
    pub default_depth: usize,
    pub(crate) exprs: Vec<Expr>,
    pub(crate) stmts: Vec<Stmt>,
    pub(crate) types: Vec<Type>,
}

/// The size of an [`Ast`]'s arenas at some moment.
#[derive(Clone, Copy, Debug)]
pub struct Mark([usize; 3]);

impl Ast {
    /// Makes room for what so many tokens are likely to give. Memory that is not used is never touched.
    pub(crate) fn reserve(&mut self, tokens: usize) {
        self.exprs.reserve(tokens * 2 / 3);
        self.stmts.reserve(tokens / 6);
        self.types.reserve(tokens / 8);
    }

    pub(crate) fn add_items(&mut self, items: Vec<Item>) {
        if self.items.is_empty() { self.items = items } else { self.items.extend(items) }
    }

    pub fn mark(&self) -> Mark {
        Mark([self.exprs.len(), self.stmts.len(), self.types.len()])
    }

    /// Forgets the nodes that were added since `mark`.
    pub fn roll_back(&mut self, Mark([exprs, stmts, types]): Mark) {
        self.exprs.truncate(exprs);
        self.stmts.truncate(stmts);
        self.types.truncate(types);
    }
}

macro_rules! arena_id {
    ($id:ident, $node:ident, $field:ident) => {
        #[doc = concat!("Names one [`", stringify!($node), "`] of an [`Ast`].")]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $id(pub(crate) u32);

        impl $id {
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }

        impl Index<$id> for Ast {
            type Output = $node;

            fn index(&self, id: $id) -> &$node {
                &self.$field[id.index()]
            }
        }

        impl Ast {
            /// The whole arena, in which children come before their parents.
            pub fn $field(&self) -> &[$node] {
                &self.$field
            }
        }
    };
}

arena_id!(ExprId, Expr, exprs);
arena_id!(StmtId, Stmt, stmts);
arena_id!(TypeId, Type, types);

impl Index<Symbol> for Ast {
    type Output = str;

    fn index(&self, symbol: Symbol) -> &str {
        self.names.text(symbol)
    }
}

/// A name, and where it was written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ident {
    pub symbol: Symbol,
    pub span: Span,
}

/// A name with its scope and template arguments: `x`, `::a::b`, `array<int>`, `array<int>::less`.
#[derive(Clone, Debug)]
pub struct Path {
    /// Whether it starts with `::`.
    pub global: bool,
    /// The namespaces or types before the last `::`.
    pub scope: Rare<Segment>,
    pub name: Ident,
    pub template_args: Rare<TypeId>,
}

impl From<Ident> for Path {
    fn from(name: Ident) -> Self {
        Self { global: false, scope: Rare::default(), name, template_args: Rare::default() }
    }
}

impl Path {
    /// The name, if there is nothing else to the path.
    pub fn as_ident(&self) -> Option<Ident> {
        (!self.global && self.scope.is_empty() && self.template_args.is_empty()).then_some(self.name)
    }
}

#[derive(Clone, Debug)]
pub struct Segment {
    pub name: Ident,
    pub template_args: Rare<TypeId>,
}
