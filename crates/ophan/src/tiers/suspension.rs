//! Finds the functions that can suspend, which a task must run in VM frames.

use ophan_check::tree::{Callee, ExprKind};
use ophan_types::{FuncId, FuncKind, Registry};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Bodies;

/// The functions that can suspend, worked out for all of them at the first question.
#[derive(Default)]
pub(super) struct Suspension(Option<FxHashSet<FuncId>>);

impl Suspension {
    /// A new module can be the first to mention a binding that suspends.
    pub fn forget(&mut self) {
        self.0 = None;
    }

    pub fn can_suspend(&mut self, registry: &Registry, bodies: &Bodies, function: FuncId) -> bool {
        self.0.get_or_insert_with(|| find(registry, bodies)).contains(&function)
    }
}

fn find(registry: &Registry, bodies: &Bodies) -> FxHashSet<FuncId> {
    let mentioned = |kind: &ExprKind| match kind {
        ExprKind::Call(call) | ExprKind::New(call) => match call.callee {
            Callee::Direct(id) | Callee::Virtual(id) => Some(id),
            Callee::Handle(_) => None,
        },
        ExprKind::Function(id) | ExprKind::Delegate { method: id, .. } => Some(*id),
        _ => None,
    };
    let exprs = || bodies.iter().flat_map(|(&id, (body, _))| body.exprs.iter().map(move |expr| (id, &expr.kind)));
    if !exprs().filter_map(|(_, kind)| mentioned(kind)).any(|id| registry[id].traits.suspends) {
        return FxHashSet::default();
    }

    // A call whose target is not known could be to any of them.
    let is_open = |kind: &FuncKind| matches!(kind, FuncKind::Import { .. } | FuncKind::Abstract);
    let mut pending: Vec<_> =
        registry.functions().filter(|(_, def)| def.traits.suspends || is_open(&def.kind)).map(|(id, _)| id).collect();
    let mut callers = FxHashMap::<_, Vec<_>>::default();
    for (caller, kind) in exprs() {
        let (ExprKind::Call(call) | ExprKind::New(call)) = kind else { continue };
        match call.callee {
            Callee::Virtual(id) if may_be_overridden(registry, id) => pending.push(caller),
            Callee::Direct(id) | Callee::Virtual(id) => callers.entry(id).or_default().push(caller),
            Callee::Handle(_) => pending.push(caller),
        }
    }
    let mut found = FxHashSet::default();
    while let Some(id) = pending.pop() {
        if found.insert(id) {
            pending.extend(callers.remove(&id).unwrap_or_default());
        }
    }
    found
}

fn may_be_overridden(registry: &Registry, method: FuncId) -> bool {
    let def = &registry[method];
    !def.traits.is_final
        && def.owner.is_some_and(|owner| registry[owner].flags.is_shared || !registry[owner].derived.is_empty())
}
