//! Parents, children and paths. Nothing here recurses, since scripts decide how deep a hierarchy is.

use std::collections::BTreeSet;
use std::hash::Hasher;
use std::iter::successors;
use std::rc::Rc;

use rustc_hash::FxHasher;
use smallvec::{SmallVec, smallvec};

use super::{Id, NO_ENTITY, Node, World, WorldError, sorted};

/// An entity as its parent, the hash of its name and its id, which puts siblings together and namesakes in order.
/// One number compares faster than three.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Link(u128);

impl Link {
    fn new(parent: Id, name_hash: u32, child: Id) -> Self {
        Self(u128::from(parent) << 64 | u128::from(name_hash) << 32 | u128::from(child))
    }

    fn parent(&self) -> Id {
        (self.0 >> 64) as Id
    }

    pub fn child(&self) -> Id {
        self.0 as Id
    }
}

impl World {
    /// The entity's parent, which is [`NO_ENTITY`] at the top of the scene.
    pub fn parent(&self, id: Id) -> Option<Id> {
        self.nodes.get(id).map(|node| node.parent)
    }

    /// The entity's children in the order of their ids. Those of [`NO_ENTITY`] are the top of the scene.
    pub fn children(&self, id: Id) -> Vec<Id> {
        let children = sorted(self.unordered_children(id));
        self.add_work(children.len());
        children
    }

    /// The entity at a path such as `Room/Table` or `Room.Table`. Of namesakes, it takes the one with the lowest id.
    pub fn find(&self, path: &str) -> Option<Id> {
        self.find_under(NO_ENTITY, path)
    }

    /// The same, for a path that starts among the children of `parent`.
    pub fn find_under(&self, parent: Id, path: &str) -> Option<Id> {
        follow_path(parent, path, |parent, name| self.child(parent, name)).filter(|&id| id != parent)
    }

    /// The names from the top of the scene down to the entity, with `/` between them.
    pub fn path(&self, id: Id) -> Option<String> {
        let mut names = Vec::from_iter(self.lineage(id).filter_map(|id| self.name(id)));
        names.reverse();
        (!names.is_empty()).then(|| names.join("/"))
    }

    /// Moves the entity under another, or to the top for [`NO_ENTITY`]. It keeps its local transform.
    pub fn set_parent(&mut self, id: Id, parent: Id) -> Result<(), WorldError> {
        if self.node(id)?.parent == parent {
            return Ok(());
        }
        self.require_parent(parent)?;
        if self.is_within(parent, id) {
            let name = self.name(id).unwrap_or_default();
            return Err(WorldError::new(format!(
                "`{name}` cannot be put under itself: its parents would form a cycle"
            )));
        }
        let was_enabled = self.is_enabled(id);
        self.unplace(id);
        self.unlink(id);
        self.nodes.set(id, Node { parent, ..self.node(id)? });
        self.link(id);
        if self.is_enabled(id) != was_enabled {
            self.toggled.push(id);
        }
        Ok(())
    }

    /// Whether the entity and all above it are switched on.
    pub fn is_enabled(&self, id: Id) -> bool {
        let Some(node) = self.nodes.get(id) else { return id == NO_ENTITY };
        self.records.get(id).is_some_and(|record| record.enabled) && self.placement(node.parent).is_enabled
    }

    /// Switches the entity on or off, and with it its children.
    pub fn set_enabled(&mut self, id: Id, enabled: bool) -> Result<(), WorldError> {
        if std::mem::replace(&mut self.record_mut(id)?.enabled, enabled) != enabled {
            self.unplace(id);
            self.toggled.push(id);
        }
        Ok(())
    }

    /// The roots of the subtrees in which [`Self::is_enabled`] may have changed since the last call, in order.
    pub(crate) fn take_toggled(&mut self) -> Vec<Id> {
        let mut toggled = sorted(std::mem::take(&mut self.toggled).into_iter().filter(|&id| self.contains(id)));
        toggled.dedup();
        toggled
    }

    /// `entities`, and all that are under them.
    pub(crate) fn with_descendants(&self, entities: BTreeSet<Id>) -> BTreeSet<Id> {
        let mut unvisited = Vec::from_iter(entities.iter().copied());
        let mut entities = entities;
        while let Some(parent) = unvisited.pop() {
            unvisited.extend(self.unordered_children(parent).filter(|&child| entities.insert(child)));
        }
        entities
    }

    /// `root` and all under it, each after its parent.
    pub(crate) fn subtree(&self, root: Id) -> SmallVec<[Id; 4]> {
        let is_leaf = self.records.get(root).is_some_and(|record| record.child_count == 0);
        let subtree = if is_leaf { smallvec![root] } else { SmallVec::from_iter(self.descend(root)) };
        self.add_work(subtree.len());
        subtree
    }

    /// Lazily, so that taking a few entities costs little even where one has very many children.
    fn descend(&self, root: Id) -> impl Iterator<Item = Id> {
        let mut levels = vec![self.unordered_children(root)];
        let below = std::iter::from_fn(move || {
            loop {
                if let Some(child) = levels.last_mut()?.next() {
                    levels.push(self.unordered_children(child));
                    return Some(child);
                }
                levels.pop();
            }
        });
        std::iter::once(root).chain(below)
    }

    /// The entity, then its parent, and so on to the top.
    fn lineage(&self, id: Id) -> impl Iterator<Item = Id> {
        successors(Some(id), |&id| self.parent(id)).take_while(|&id| id != NO_ENTITY).inspect(|_| self.add_work(1))
    }

    /// Whether `id` is `root` or under it. It cannot be further below than the subtree has entities, so a chain is built
    /// in linear time from either end.
    fn is_within(&self, id: Id, root: Id) -> bool {
        self.lineage(id).zip(self.descend(root)).any(|(ancestor, _)| ancestor == root)
    }

    fn unordered_children(&self, parent: Id) -> impl Iterator<Item = Id> + use<'_> {
        let has_any = parent == NO_ENTITY || self.records.get(parent).is_some_and(|record| record.child_count > 0);
        let range =
            has_any.then(|| self.hierarchy.range(Link::new(parent, 0, 0)..=Link::new(parent, u32::MAX, Id::MAX)));
        range.unwrap_or_default().map(Link::child)
    }

    fn child(&self, parent: Id, name: &str) -> Option<Id> {
        let hash = name_hash(name);
        let candidates = self.hierarchy.range(Link::new(parent, hash, 0)..=Link::new(parent, hash, Id::MAX));
        candidates.map(Link::child).inspect(|_| self.add_work(1)).find(|&id| self.name(id) == Some(name))
    }

    pub(super) fn rename(&mut self, id: Id, name: Rc<str>) -> Result<(), WorldError> {
        self.unlink(id);
        self.record_mut(id)?.name = name;
        self.link(id);
        Ok(())
    }

    /// Makes the entity known to its parent.
    pub(super) fn link(&mut self, id: Id) {
        let Some(entry) = self.entry(id) else { return };
        self.hierarchy.insert(entry);
        if let Some(parent) = self.records.get_mut(entry.parent()) {
            parent.child_count += 1;
        }
    }

    pub(super) fn unlink(&mut self, id: Id) {
        let Some(entry) = self.entry(id) else { return };
        self.hierarchy.remove(&entry);
        if let Some(parent) = self.records.get_mut(entry.parent()) {
            parent.child_count -= 1;
        }
    }

    fn entry(&self, id: Id) -> Option<Link> {
        Some(Link::new(self.parent(id)?, name_hash(self.name(id)?), id))
    }
}

fn name_hash(name: &str) -> u32 {
    let mut hasher = FxHasher::default();
    hasher.write(name.as_bytes());
    hasher.finish() as u32
}

/// Walks from `start` along a path with `/`, `\` or `.` between its names.
pub(crate) fn follow_path<T: Copy>(start: T, path: &str, child: impl Fn(T, &str) -> Option<T>) -> Option<T> {
    let mut steps = path.split(['/', '\\']).filter(|step| !step.is_empty());
    // A name may have a dot of its own, as in `Cube.001`.
    steps.try_fold(start, |parent, step| child(parent, step).or_else(|| step.split('.').try_fold(parent, &child)))
}
