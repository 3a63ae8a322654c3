//! Spares a reload the checking of what an edit cannot have affected: those bodies are copied from the earlier build.
//!
//! [`outline`] decides which they are, from the text alone. A copy is the very tree that checking would give, and a
//! debug build checks anyway to assert that.

mod outline;

use std::sync::Arc;

use ophan_syntax::{SourceMap, Span};
use ophan_types::{Declarations, FuncId, Succession};
use rustc_hash::{FxHashMap, FxHashSet};

pub use self::outline::Outline;
use self::outline::Shift;
use crate::CheckedModule;
use crate::context::Context;
use crate::detached::Function;
use crate::tree::{Body, Expr, Local, Stmt};

/// The build that a module replaces. It must have been checked with the same options and the same bindings.
#[derive(Clone, Copy)]
pub struct Earlier<'a> {
    pub module: &'a CheckedModule,
    pub sources: &'a SourceMap,
    /// All that is being replaced along with it.
    pub declarations: &'a Declarations,
    pub body_of: &'a (dyn Fn(FuncId) -> Option<&'a Body> + Sync),
}

pub(crate) struct Reuse<'a> {
    earlier: Earlier<'a>,
    /// The unaffected declarations, by their places in the new text.
    shifts: Vec<Shift>,
    succession: Arc<Succession>,
    predecessors: FxHashMap<FuncId, FuncId>,
}

impl<'a> Reuse<'a> {
    /// For a module whose declarations are complete, and free of errors.
    pub fn new(cx: &mut Context<'_>, earlier: Earlier<'a>) -> Option<Self> {
        let (old, new) = (earlier.module, &cx.module);
        let (texts, in_host_defaults) = ([earlier.sources, cx.sources], cx.checker.defaults.ast().names.all());
        let shifts = new.outline.unaffected_since(&old.outline, texts, in_host_defaults);
        // A shared funcdef outlives its module, and so is its own successor. Yet its name may have gone to another.
        let kept: FxHashSet<_> = new.types.iter().collect();
        let has_lost_name = |id| !earlier.declarations.types.contains(id) && !kept.contains(id);
        if shifts.is_empty() || old.usings != new.usings || old.types.iter().any(has_lost_name) {
            return None;
        }
        let mut succession = Succession::new(earlier.declarations.clone());
        succession.pair_types(cx.registry, &old.types, &new.types);
        succession.complete_types(cx.registry);
        succession.pair_functions(cx.registry, &old.callables(), &new.callables());
        succession.pair_globals(cx.registry, old.global_ids(), new.global_ids());
        let predecessors = succession.functions.iter().map(|(&old, &new)| (new, old)).collect();
        Some(Self { earlier, shifts, succession: Arc::new(succession), predecessors })
    }

    pub fn heir(&self, function: &Function) -> Option<Heir> {
        let shift = *self.shifts[..self.shifts.partition_point(|it| it.starts_by(function.span))].last()?;
        let predecessor = *self.predecessors.get(&function.id)?;
        let is_regular = !self.earlier.module.outline.irregular.contains(&predecessor);
        let is_in_place = shift.apply((self.earlier.body_of)(predecessor)?.span) == Some(function.span);
        (is_regular && is_in_place).then(|| Heir { predecessor, shift, succession: self.succession.clone() })
    }

    pub fn copy(&self, heir: &Heir) -> Option<Body> {
        heir.inherit((self.earlier.body_of)(heir.predecessor)?)
    }
}

/// A function whose body is a copy of its predecessor's, which can be made at any time.
#[derive(Debug)]
pub struct Heir {
    pub predecessor: FuncId,
    shift: Shift,
    succession: Arc<Succession>,
}

impl Heir {
    /// It fails only for a body other than the predecessor's.
    pub fn inherit(&self, old: &Body) -> Option<Body> {
        let (succession, moved) = (&*self.succession, |span: Span| self.shift.apply(span));
        Some(Body {
            span: moved(old.span)?,
            params: old.params.clone(),
            locals: map_all(&old.locals, |it| {
                Some(Local { name: it.name.clone(), ty: succession.ty(it.ty)?, span: moved(it.span)? })
            })?,
            exprs: map_all(&old.exprs, |it| {
                Some(Expr { kind: it.kind.successor(succession)?, ty: succession.ty(it.ty)?, span: moved(it.span)? })
            })?,
            stmts: map_all(&old.stmts, |it| Some(Stmt { kind: it.kind.clone(), span: moved(it.span)? }))?,
            ..*old
        })
    }
}

/// Collecting into an `Option` would not know the length.
fn map_all<T>(nodes: &[T], map: impl Fn(&T) -> Option<T>) -> Option<Vec<T>> {
    let mut mapped = Vec::with_capacity(nodes.len());
    for node in nodes {
        mapped.push(map(node)?);
    }
    Some(mapped)
}
