//! Decides, for each field and global of the new builds, whether it keeps its value or takes its initialiser's.

use std::cell::{LazyCell, OnceCell};

use ophan_check::tree::{Callee, ExprKind};
use ophan_check::{Initializer, Variable};
use ophan_runtime::{Carrier, Transit};
use ophan_syntax::have_same_tokens;
use ophan_types::{FuncId, GlobalId, Type, TypeId, TypeKind};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Loss;
use super::imports::exporters_first;
use super::pairing::Pairing;
use crate::Module;
use crate::engine::Core;

/// Why a field may need its initialiser.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Origin {
    Kept,
    /// It has its old value, but its initialiser was edited.
    Retuned,
    New,
}

pub(super) struct ClassPlan {
    pub new: TypeId,
    /// For each new field.
    pub origins: Vec<Origin>,
    /// What its objects lose.
    pub losses: Vec<Loss>,
}

pub(super) struct GlobalPlan {
    pub id: GlobalId,
    pub initializer: Initializer,
    pub kept: Option<(GlobalId, Carrier)>,
}

#[derive(Default)]
pub(super) struct Plan {
    /// Both by the old class.
    pub classes: FxHashMap<TypeId, ClassPlan>,
    pub transits: FxHashMap<TypeId, Vec<Transit>>,
    /// In the order in which they get their values.
    pub globals: Vec<GlobalPlan>,
    pub losses: Vec<Loss>,
}

struct Planner<'a> {
    core: &'a Core,
    pairing: &'a Pairing,
    /// The text of each initialiser, old and new.
    texts: FxHashMap<Variable, &'a [u8]>,
    /// The new constants whose values may differ from the old ones'.
    recomputed: FxHashSet<GlobalId>,
    /// The new functions that are known to compute what the old ones did.
    unchanged: FxHashSet<FuncId>,
    methods: OnceCell<FxHashMap<String, Vec<(FuncId, FuncId)>>>,
    plan: Plan,
}

impl Plan {
    pub fn new(core: &Core, pairing: &Pairing, modules: &[(Module, Module)]) -> Self {
        let builds = modules.iter().flat_map(|(old, new)| [&old.compiled, &new.compiled]);
        let texts = builds.flat_map(|build| {
            build.checked.initializer_spans.iter().map(|&(variable, span)| (variable, build.sources.text(span)))
        });
        let (recomputed, unchanged, methods, plan) = Default::default();
        let mut planner = Planner { core, pairing, texts: texts.collect(), recomputed, unchanged, methods, plan };
        for (&old, &new) in &pairing.succession.types {
            if matches!(core.runtime.registry()[old].kind, TypeKind::Class) {
                planner.class(old, new);
            }
        }
        exporters_first(modules).into_iter().for_each(|(old, new)| planner.globals(old, new));
        planner.plan
    }
}

impl Planner<'_> {
    fn is_edited(&self, old: Variable, new: Variable) -> bool {
        let is_same = |new: &[u8]| {
            self.texts.get(&old).is_some_and(|old| have_same_tokens(old, new, &self.core.dialect.0.syntax))
        };
        self.texts.get(&new).is_some_and(|new| !is_same(new))
    }

    /// `new` is the type that the variable has now, unless it has gone.
    fn carrier(&self, name: impl Fn() -> String, old: Type, new: Option<Type>) -> Result<Carrier, Loss> {
        let (runtime, new) = (&self.core.runtime, new.ok_or_else(|| Loss::removed(name()))?);
        Carrier::new(runtime, &self.pairing.succession, old, new).ok_or_else(|| {
            let [old, new] = [old, new].map(|ty| runtime.registry().type_name(ty));
            Loss::new(name(), format!("its type changed from `{old}` to `{new}`"))
        })
    }

    fn class(&mut self, old: TypeId, new: TypeId) {
        let registry = self.core.runtime.registry();
        let fields = &registry[new].fields;
        let named = fields.iter().enumerate().map(|(at, field)| (&field.name, at));
        let by_name = LazyCell::new(|| named.collect::<FxHashMap<_, _>>());
        let mut class = ClassPlan { new, origins: vec![Origin::New; fields.len()], losses: Vec::new() };
        let mut transits = Vec::with_capacity(fields.len());
        for (from, field) in registry[old].fields.iter().enumerate() {
            let is_in_place = fields.get(from).is_some_and(|new| new.name == field.name);
            let to = if is_in_place { Some(from) } else { by_name.get(&field.name).copied() };
            match (self.carrier(|| registry.field_name(old, from), field.ty, to.map(|to| fields[to].ty)), to) {
                (Ok(carrier), Some(to)) => {
                    let is_edited =
                        self.is_edited(Variable::Field(field.owner, from), Variable::Field(fields[to].owner, to));
                    class.origins[to] = if is_edited { Origin::Retuned } else { Origin::Kept };
                    transits.push(Transit { from, to, carrier });
                }
                (outcome, _) => class.losses.extend(outcome.err()),
            }
        }
        self.plan.classes.insert(old, class);
        self.plan.transits.insert(old, transits);
    }

    fn globals(&mut self, old: &Module, new: &Module) {
        let registry = self.core.runtime.registry();
        let mut sources = FxHashMap::default();
        for &(id, initializer) in old.compiled.checked.globals.iter().filter(|_| old.compiled.has_values.get()) {
            let successor = self.pairing.succession.global(id);
            let name = || registry.global_name(id);
            match (self.carrier(name, registry[id].ty, successor.map(|new| registry[new].ty)), successor) {
                (Ok(carrier), Some(new)) => _ = sources.insert(new, (id, initializer, carrier)),
                (outcome, _) => self.plan.losses.extend(outcome.err().filter(|_| !registry[id].ty.is_read_only())),
            }
        }
        for &(id, initializer) in &new.compiled.checked.globals {
            let is_constant = registry[id].ty.is_read_only();
            // One that the scripts have changed is state rather than a setting, whatever its initialiser says now.
            let is_state = |was| old.compiled.has_changed(&self.core.runtime, was);
            let kept = sources.remove(&id).filter(|&(was, its_initializer, _)| match is_constant {
                true => registry[was].ty.is_read_only() && self.gives_same_constant(its_initializer, initializer),
                false => !self.is_edited(Variable::Global(was), Variable::Global(id)) || is_state(was),
            });
            let first_value = kept.as_ref().and_then(|(was, ..)| old.compiled.first_values.borrow().get(was).cloned());
            new.compiled.first_values.borrow_mut().extend(first_value.map(|bytes| (id, bytes)));
            if is_constant && kept.is_none() {
                self.recomputed.insert(id);
            }
            self.plan.globals.push(GlobalPlan { id, initializer, kept: kept.map(|(old, _, carrier)| (old, carrier)) });
        }
    }

    /// A constant is no state, so it follows the functions and the constants that it is computed from.
    fn gives_same_constant(&mut self, old: Initializer, new: Initializer) -> bool {
        let (Initializer::Function(old), Initializer::Function(new)) = (old, new) else { return false };
        let (bodies, registry) = (self.core.tiers.bodies(), self.core.runtime.registry());
        let (mut pending, mut seen, mut methods) = (vec![(old, new)], FxHashSet::default(), FxHashSet::default());
        while let Some((old, new)) = pending.pop() {
            if old == new || self.unchanged.contains(&new) || !seen.insert(new) {
                continue;
            }
            let (old, new) = match (bodies.body(old), bodies.body(new)) {
                (Some(old), Some(new)) if self.pairing.is_unchanged(&registry, old, new) => (old, new),
                (None, None) => {
                    let bound = |import| self.core.runtime.function(import).bound_to();
                    pending.extend(bound(old).zip(bound(new)));
                    continue;
                }
                _ => return false,
            };
            for (old, new) in old.exprs.iter().zip(&new.exprs) {
                if matches!(new.kind, ExprKind::Global(id) if self.recomputed.contains(&id)) {
                    return false;
                }
                pending.extend(named_function(&old.kind).zip(named_function(&new.kind)));
                if let ExprKind::Call(call) = &new.kind
                    && let Callee::Virtual(method) = call.callee
                    && methods.insert(&registry[method].name)
                {
                    pending.extend(self.methods_named(&registry[method].name));
                }
            }
        }
        self.unchanged.extend(seen);
        true
    }

    /// Old and new. Any of them may be the override that a virtual call reaches.
    fn methods_named(&self, name: &str) -> impl Iterator<Item = (FuncId, FuncId)> {
        let registry = self.core.runtime.registry();
        let by_name = self.methods.get_or_init(|| {
            let mut by_name = FxHashMap::<_, Vec<_>>::default();
            for (&old, &new) in self.pairing.succession.functions.iter().filter(|it| registry[*it.1].slot.is_some()) {
                by_name.entry(registry[new].name.clone()).or_default().push((old, new));
            }
            by_name
        });
        by_name.get(name).into_iter().flatten().copied()
    }
}

fn named_function(kind: &ExprKind) -> Option<FuncId> {
    match kind {
        ExprKind::Call(call) | ExprKind::New(call) => match call.callee {
            Callee::Direct(id) | Callee::Virtual(id) => Some(id),
            Callee::Handle(_) => None,
        },
        &ExprKind::Function(id) | &ExprKind::Delegate { method: id, .. } => Some(id),
        _ => None,
    }
}
