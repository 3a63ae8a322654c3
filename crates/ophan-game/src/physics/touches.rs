//! Which entities touch, for those whose scripts want to know.
//!
//! This does not ask the simulation, which knows nothing of triggers or of anchored bodies among themselves. A pair is
//! tested again only when one of the two has changed.

use std::collections::{BTreeMap, BTreeSet};

use rapier3d::parry::bounding_volume::BoundingVolume;
use rapier3d::parry::query::{self, ShapeCastOptions};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Solid;
use super::solids::{Index, Solids, swept};
use crate::world::{Id, NO_ENTITY};

/// The simulation turns a body back from as far away as this.
const SOLID_GAP: f32 = 0.02;
/// For other pairs, the gap only has to absorb rounding.
const TRIGGER_GAP: f32 = 0.001;
/// A body that goes further in one step could pass through a trigger without ever being in it.
const SWEPT_TRAVEL: f32 = 0.05;
/// How many neighbours are looked at in one step, where an exact test counts as [`TEST_COST`] of them.
const BUDGET: usize = 20_000_000;
const TEST_COST: usize = 16;
pub(super) const LIMIT_NOTICE: &str = "over a million pairs of entities touch, so some get no collision callbacks";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Phase {
    Enter,
    Stay,
    Exit,
}

/// What the scripts of `a` are to be told about `b`. If those of `b` listen too, they have a contact of their own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Contact {
    pub step: u64,
    pub a: Id,
    pub b: Id,
    pub phase: Phase,
}

/// The phases that an entity's scripts want.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Interest {
    None,
    EnterAndExit,
    All,
}

/// Who hears of a solid's contacts: its own entity and that of its body, each or none.
type Hearers = [Id; 2];
const NOBODY: Hearers = [NO_ENTITY; 2];

#[derive(Default)]
pub(super) struct Touches {
    listeners: FxHashSet<Id>,
    /// The listeners that want [`Phase::Stay`].
    stayers: FxHashSet<Id>,
    /// The solids that somebody hears of.
    heard: FxHashMap<Id, Hearers>,
    unexamined: FxHashSet<Id>,
    /// The solids that touch, both ways round, with the hearers of the first.
    pairs: BTreeMap<(Id, Id), Hearers>,
    /// Through how many of its parts a listener touches another entity.
    counts: BTreeMap<(Id, Id), u32>,
    /// The counts that have changed in this step, and whether each was there before.
    changes: BTreeMap<(Id, Id), bool>,
    contacts: Vec<Contact>,
    step: u64,
}

impl Touches {
    /// Returns whether the entity has begun or ceased to listen, so that its solids need an [`Self::update`].
    pub fn listen(&mut self, entity: Id, interest: Interest) -> bool {
        let put = |set: &mut FxHashSet<Id>, is_in| if is_in { set.insert(entity) } else { set.remove(&entity) };
        put(&mut self.stayers, interest == Interest::All);
        put(&mut self.listeners, interest != Interest::None)
    }

    /// Takes note that the entity's solid has come, gone or changed in any way.
    pub fn update(&mut self, id: Id, solids: &Solids) {
        let hearers = solids.get(id).filter(|solid| solid.part.can_touch).map_or(NOBODY, |solid| {
            let body = if solid.body == id { NO_ENTITY } else { solid.body };
            [id, body].map(|id| if self.listeners.contains(&id) { id } else { NO_ENTITY })
        });
        if hearers == NOBODY {
            self.heard.remove(&id);
        } else {
            self.heard.insert(id, hearers);
        }
        self.reexamine(id);
    }

    /// Takes note that the entity's solid has moved.
    pub fn reexamine(&mut self, id: Id) {
        // A solid that is heard of later is examined then, and finds its neighbours itself.
        if !self.heard.is_empty() || !self.pairs.is_empty() {
            self.unexamined.insert(id);
        }
    }

    /// Finds this step's contacts. Returns whether it had the budget for all of them.
    pub fn step(&mut self, solids: &mut Solids) -> bool {
        self.step += 1;
        let mut budget = BUDGET;
        let ids = self.take_unexamined();
        if !ids.is_empty() {
            let index = solids.index();
            for &id in &ids {
                // Of two that are both examined, the first has dealt with the pair.
                let is_done = |other: Id| other < id && ids.binary_search(&other).is_ok();
                self.examine(id, index, is_done, &mut budget);
            }
        }

        let first = self.contacts.len();
        let changes = self.take_changes();
        if !self.stayers.is_empty() {
            let has_entered = |&pair: &(Id, Id)| changes.binary_search_by_key(&pair, |it| (it.a, it.b)).is_ok();
            let staying = self.counts.keys().filter(|pair| self.stayers.contains(&pair.0) && !has_entered(pair));
            self.contacts.extend(staying.map(|&(a, b)| Contact { step: self.step, a, b, phase: Phase::Stay }));
        }
        self.contacts.extend(changes);
        self.contacts[first..].sort();
        budget > 0
    }

    pub fn take(&mut self) -> Vec<Contact> {
        std::mem::take(&mut self.contacts)
    }

    pub fn end(&mut self, doomed: &BTreeSet<Id>) -> Vec<Contact> {
        if !self.listeners.is_empty() {
            doomed.iter().for_each(|&id| _ = self.listen(id, Interest::None));
        }
        if self.pairs.is_empty() {
            return Vec::new();
        }
        for &id in doomed {
            self.partners(id).into_iter().for_each(|other| self.set_touching(id, other, false));
        }
        let mut exits = self.take_changes();
        exits.retain(|exit| doomed.contains(&exit.b));
        exits
    }

    /// Every pair that matters has a solid that is heard of, so where those are few, they stand in for the rest.
    fn take_unexamined(&mut self) -> Vec<Id> {
        let mut ids = Vec::from_iter(std::mem::take(&mut self.unexamined));
        if self.heard.len() < ids.len() {
            ids.retain(|&id| !self.partners(id).is_empty());
            ids.extend(self.heard.keys());
        }
        ids.sort_unstable();
        ids.dedup();
        ids
    }

    fn examine(&mut self, id: Id, index: Index, is_done: impl Fn(Id) -> bool, budget: &mut usize) {
        let mut touching = Vec::new();
        if let Some(solid) = index.get(id).filter(|solid| solid.part.can_touch) {
            let is_heard = self.heard.contains_key(&id);
            let reach = swept(&solid.bounds, -solid.travel).loosened(SOLID_GAP);
            for other in index.near(&reach) {
                if *budget == 0 {
                    return;
                }
                let is_candidate = other.body != solid.body
                    && other.part.can_touch
                    && reach.intersects(&swept(&other.bounds, -other.travel))
                    && (is_heard || self.heard.contains_key(&other.id))
                    && !is_done(other.id);
                *budget = budget.saturating_sub(if is_candidate { TEST_COST } else { 1 });
                if is_candidate && (if id < other.id { touch(solid, other) } else { touch(other, solid) }) {
                    touching.push(other.id);
                }
            }
        }
        touching.sort_unstable();
        for other in self.partners(id) {
            if !is_done(other) && touching.binary_search(&other).is_err() {
                self.set_touching(id, other, false);
            }
        }
        touching.into_iter().for_each(|other| self.set_touching(id, other, true));
    }

    fn partners(&self, id: Id) -> Vec<Id> {
        self.pairs.range((id, 0)..=(id, Id::MAX)).map(|(pair, _)| pair.1).collect()
    }

    fn set_touching(&mut self, a: Id, b: Id, is_touching: bool) {
        for (solid, other) in [(a, b), (b, a)] {
            let new = self.heard.get(&solid).copied().filter(|_| is_touching).unwrap_or(NOBODY);
            let old =
                if is_touching { self.pairs.insert((solid, other), new) } else { self.pairs.remove(&(solid, other)) };
            let old = old.unwrap_or(NOBODY);
            if old != new {
                new.into_iter().for_each(|listener| self.count(listener, other, 1));
                old.into_iter().for_each(|listener| self.count(listener, other, -1));
            }
        }
    }

    fn count(&mut self, listener: Id, other: Id, change: i32) {
        if listener == NO_ENTITY {
            return;
        }
        let count = self.counts.entry((listener, other)).or_default();
        self.changes.entry((listener, other)).or_insert(*count > 0);
        *count = count.saturating_add_signed(change);
        if *count == 0 {
            self.counts.remove(&(listener, other));
        }
    }

    /// The entries and exits since the last call, in order.
    fn take_changes(&mut self) -> Vec<Contact> {
        let changes = std::mem::take(&mut self.changes).into_iter();
        let real = changes.filter(|(pair, was_touching)| self.counts.contains_key(pair) != *was_touching);
        let phase = |was_touching| if was_touching { Phase::Exit } else { Phase::Enter };
        real.map(|((a, b), was_touching)| Contact { step: self.step, a, b, phase: phase(was_touching) }).collect()
    }
}

/// Whether the two touch now, or one has passed through the other in this step.
fn touch(a: &Solid, b: &Solid) -> bool {
    let is_solid = a.part.can_collide && b.part.can_collide && !(a.is_anchored && b.is_anchored);
    let gap = if is_solid { SOLID_GAP } else { TRIGGER_GAP };
    let (shape_a, shape_b) = (&*a.form.shape, &*b.form.shape);
    // The first test is the cheaper for shapes that are deep in each other.
    let is_near = query::intersection_test(&a.pose, shape_a, &b.pose, shape_b).is_ok_and(|test| test.intersecting)
        || query::contact(&a.pose, shape_a, &b.pose, shape_b, gap).is_ok_and(|contact| contact.is_some());
    // A mesh is only a surface, so what lies wholly inside it is not near it.
    let holds =
        |outer: &Solid, inner: &Solid| outer.form.shape.as_trimesh().is_some() && outer.contains(inner.bounds.center());
    is_near || holds(a, b) || holds(b, a) || (!is_solid && has_crossed(a, b))
}

fn has_crossed(a: &Solid, b: &Solid) -> bool {
    if (a.travel - b.travel).length() < SWEPT_TRAVEL {
        return false;
    }
    let (from_a, from_b) = (a.pose.append_translation(-a.travel), b.pose.append_translation(-b.travel));
    let options = ShapeCastOptions::with_max_time_of_impact(1.0);
    let hit = query::cast_shapes(&from_a, a.travel, &*a.form.shape, &from_b, b.travel, &*b.form.shape, options);
    // A pair that began the step together has parted, not crossed.
    hit.is_ok_and(|hit| hit.is_some_and(|hit| hit.time_of_impact > 0.0))
}
