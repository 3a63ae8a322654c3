//! What an entity inherits from those above it, worked out when it is asked for and kept until one of them changes.
//!
//! An entity is *placed* while its cache is good. Its parent is then placed too, and has it in a list. A change walks
//! only those lists, so it costs no more than the questions before it did, however deep or wide the hierarchy is.
//! Physics asks about every shape, so the same walk finds the shapes that it has to look at again.

use std::cell::Cell;

use smallvec::SmallVec;

use super::{Id, NO_ENTITY, Node, Record, Transform, World};

#[derive(Clone, Copy)]
pub(crate) struct Placement {
    /// In world space.
    pub transform: Transform,
    pub is_enabled: bool,
    /// The topmost entity with a shape or a model among this one and those above it, or none.
    pub body: Id,
}

impl Default for Placement {
    /// That of the scene itself.
    fn default() -> Self {
        Self { transform: Transform::IDENTITY, is_enabled: true, body: NO_ENTITY }
    }
}

#[derive(Default)]
pub(super) struct Cache {
    placement: Cell<Placement>,
    first_placed_child: Cell<Id>,
    previous_sibling: Cell<Id>,
    next_sibling: Cell<Id>,
}

impl World {
    /// Places the entity, so that a change to it or above it is reported if it has a shape.
    pub(crate) fn placement(&self, id: Id) -> Placement {
        let mut unplaced = SmallVec::<[(Id, Node, &Record); 8]>::new();
        let (mut above, mut next) = (None, id);
        while next != NO_ENTITY
            && let (Some(node), Some(record)) = (self.nodes.get(next), self.records.get(next))
        {
            if node.is_placed {
                above = Some(&record.cache);
                break;
            }
            unplaced.push((next, node, record));
            next = node.parent;
        }
        self.add_work(unplaced.len());

        for (id, node, record) in unplaced.into_iter().rev() {
            let own = Transform::new(node.position, record.rotation.quat);
            let inherited = above.map(|cache| cache.placement.get());
            let body = inherited.map(|parent| parent.body).filter(|&body| body != NO_ENTITY);
            record.cache.placement.set(Placement {
                transform: inherited.map_or(own, |parent| parent.transform * own),
                is_enabled: record.enabled && inherited.is_none_or(|parent| parent.is_enabled),
                body: body.unwrap_or(if record.has_geometry { id } else { NO_ENTITY }),
            });
            self.nodes.set(id, Node { is_placed: true, ..node });
            self.enlist(id, &record.cache, above);
            above = Some(&record.cache);
        }
        above.map(|cache| cache.placement.get()).unwrap_or_default()
    }

    /// Drops what was worked out for the entity and those under it. This must come before its parent changes.
    pub(crate) fn unplace(&mut self, id: Id) {
        let Some(node) = self.nodes.get(id).filter(|node| node.is_placed) else { return };
        self.delist(id, node.parent);

        let mut unvisited = SmallVec::<[Id; 8]>::from_slice(&[id]);
        while let Some(id) = unvisited.pop() {
            let (Some(node), Some(record)) = (self.nodes.get(id), self.records.get(id)) else { continue };
            self.nodes.set(id, Node { is_placed: false, ..node });
            let mut child = record.cache.first_placed_child.take();
            while let Some(cache) = self.cache(child) {
                unvisited.push(child);
                child = cache.next_sibling.get();
            }
            if record.has_geometry {
                self.report(id);
            }
        }
    }

    /// The entities that had or have a shape, and have appeared, moved, changed or gone since the last call.
    /// Each is reported again only after it has been placed.
    pub(crate) fn take_changed_shapes(&mut self) -> Vec<Id> {
        let mut changed = std::mem::take(&mut self.changed_shapes);
        changed.sort_unstable();
        for &id in &changed {
            if let Some(record) = self.records.get_mut(id) {
                record.is_reported = false;
            }
        }
        changed
    }

    pub(super) fn report(&mut self, id: Id) {
        if self.records.get_mut(id).is_some_and(|record| !std::mem::replace(&mut record.is_reported, true)) {
            self.changed_shapes.push(id);
        }
    }

    fn cache(&self, id: Id) -> Option<&Cache> {
        if id == NO_ENTITY { None } else { self.records.get(id).map(|record| &record.cache) }
    }

    fn enlist(&self, id: Id, cache: &Cache, parent: Option<&Cache>) {
        let next = parent.map_or(NO_ENTITY, |parent| parent.first_placed_child.replace(id));
        cache.previous_sibling.set(NO_ENTITY);
        cache.next_sibling.set(next);
        if let Some(next) = self.cache(next) {
            next.previous_sibling.set(id);
        }
    }

    fn delist(&self, id: Id, parent: Id) {
        let (Some(parent), Some(cache)) = (self.cache(parent), self.cache(id)) else { return };
        let (previous, next) = (cache.previous_sibling.get(), cache.next_sibling.get());
        self.cache(previous).map_or(&parent.first_placed_child, |previous| &previous.next_sibling).set(next);
        if let Some(next) = self.cache(next) {
            next.previous_sibling.set(previous);
        }
    }
}
