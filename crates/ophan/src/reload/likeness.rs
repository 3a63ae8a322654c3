//! Tells whether a function's new body says just what its old one did.

use ophan_check::tree::{Body, Expr, ExprKind};
use ophan_types::{FuncId, Registry, Renumbering, Type};

use super::pairing::Pairing;

pub(super) fn is_lambda(registry: &Registry, id: FuncId) -> bool {
    registry[id].traits.is_generated && registry[id].name == "function"
}

impl Pairing {
    /// If so, each value of one has its place in the other, and is of that place's type once it has moved. Where
    /// the text stands does not count, and neither does what is inside a lambda.
    pub fn is_unchanged(&self, registry: &Registry, old: &Body, new: &Body) -> bool {
        let is_same_type = |old: Type, new: Type| {
            self.succession.ty(old) == Some(new)
                && (old == new || Renumbering::new(registry, old.id, new.id).is_none_or(|it| it.changes_nothing()))
        };
        let is_same_expr = |(a, b): (&Expr, &Expr)| {
            is_same_type(a.ty, b.ty)
                && match (&a.kind, &b.kind) {
                    (&ExprKind::Field { object, index }, &ExprKind::Field { object: same, index: moved }) => {
                        let name = |body: &Body, index: u32| &registry[body[object].ty.id].fields[index as usize].name;
                        object == same && name(old, index) == name(new, moved)
                    }
                    (&ExprKind::Function(a), &ExprKind::Function(b)) if is_lambda(registry, a) => {
                        is_lambda(registry, b)
                    }
                    (a, b) => a.successor(&self.succession).as_ref() == Some(b),
                }
        };
        (old.this, &old.params, old.root) == (new.this, &new.params, new.root)
            && (old.locals.len(), old.exprs.len()) == (new.locals.len(), new.exprs.len())
            && old.stmts.iter().map(|stmt| &stmt.kind).eq(new.stmts.iter().map(|stmt| &stmt.kind))
            && old.locals.iter().zip(&new.locals).all(|(a, b)| is_same_type(a.ty, b.ty))
            && old.exprs.iter().zip(&new.exprs).all(is_same_expr)
    }
}
