//! Finds the functions that can suspend, which a task must run in VM frames.

use ophan_check::tree::{Callee, ExprKind};
use ophan_types::{FuncId, FuncKind, Registry};
use rustc_hash::FxHashMap;

use super::Bodies;

/// Which functions can suspend, worked out as far as a question needs.
#[derive(Default)]
pub(super) struct Suspension {
    /// Whether any body mentions a binding that suspends. Until one does, nothing can.
    is_in_use: Option<bool>,
    known: FxHashMap<FuncId, bool>,
}

impl Suspension {
    /// A new module can be the first to mention a binding that suspends, or to override a method.
    pub fn forget(&mut self) {
        *self = Self::default();
    }

    pub fn can_suspend(&mut self, registry: &Registry, bodies: &Bodies, function: FuncId) -> bool {
        if !*self.is_in_use.get_or_insert_with(|| bodies.any_mentions_suspending()) {
            return false;
        }
        if !self.known.contains_key(&function) {
            self.explore(registry, bodies, function);
        }
        self.known[&function]
    }

    /// Settles `start`, and all that it can reach.
    fn explore(&mut self, registry: &Registry, bodies: &Bodies, start: FuncId) {
        let (mut unseen, mut suspending) = (vec![start], Vec::new());
        let mut callers = FxHashMap::<_, Vec<_>>::default();
        while let Some(id) = unseen.pop() {
            if let Some(&suspends) = self.known.get(&id) {
                suspending.extend(suspends.then_some(id));
                continue;
            }
            self.known.insert(id, false);
            // A call whose target is not known could be to any function.
            let def = &registry[id];
            let mut suspends = def.traits.suspends || matches!(def.kind, FuncKind::Import { .. } | FuncKind::Abstract);
            for expr in bodies.body(id).iter().flat_map(|body| &body.exprs) {
                let (ExprKind::Call(call) | ExprKind::New(call)) = &expr.kind else { continue };
                match call.callee {
                    Callee::Virtual(callee) if may_be_overridden(registry, callee) => suspends = true,
                    Callee::Direct(callee) | Callee::Virtual(callee) => {
                        callers.entry(callee).or_default().push(id);
                        unseen.push(callee);
                    }
                    Callee::Handle(_) => suspends = true,
                }
            }
            suspending.extend(suspends.then_some(id));
        }
        while let Some(id) = suspending.pop() {
            self.known.insert(id, true);
            suspending.extend(callers.remove(&id).unwrap_or_default());
        }
    }
}

fn may_be_overridden(registry: &Registry, method: FuncId) -> bool {
    let def = &registry[method];
    !def.traits.is_final
        && def.owner.is_some_and(|owner| registry[owner].flags.is_shared || !registry[owner].derived.is_empty())
}
