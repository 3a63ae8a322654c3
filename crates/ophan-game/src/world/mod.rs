//! The entities: their ids, names, hierarchy and transforms.
//!
//! What scripts touch every frame is in a paged table by id. The rest is in `hecs`, where a subsystem adds components
//! to just the entities that use it.

mod table;

use std::collections::BTreeSet;
use std::rc::Rc;

use glam::{EulerRot, Quat, Vec3};
use rustc_hash::FxHashSet;

use table::IdTable;

/// An entity's number. None is given out twice in one run.
pub type Id = u32;

/// What scripts get for "none", and the parent of the entities at the top of a scene.
pub(crate) const NO_ENTITY: Id = 0;

struct Node {
    /// In the parent's space.
    position: Vec3,
    parent: Id,
    components: hecs::Entity,
}

struct Name(Box<str>);

/// In the parent's space. An entity that is not turned has none.
struct Rotation(Quat);

/// Marks an entity that is switched off, and with it its children.
struct Disabled;

pub(crate) struct Spawn<'a> {
    pub name: &'a str,
    pub parent: Id,
    pub position: Vec3,
    /// Degrees about X, Y and Z.
    pub rotation: Vec3,
    pub enabled: bool,
}

/// Why a transform was refused.
pub(crate) enum Refusal {
    NoSuchEntity,
    NotFinite,
}

#[derive(Default)]
pub(crate) struct World {
    nodes: IdTable<Node>,
    components: hecs::World,
    /// Every entity as its parent, name and id, which puts siblings together and namesakes in order.
    hierarchy: BTreeSet<(Id, Rc<str>, Id)>,
    last_fresh_id: Id,
    /// The ids that a scene chose, and that [`Self::fresh_id`] has yet to pass.
    reserved_ids: FxHashSet<Id>,
}

impl World {
    /// Keeps `id` from [`Self::fresh_id`]. Returns whether it was free.
    pub fn reserve_id(&mut self, id: Id) -> bool {
        id > self.last_fresh_id && self.reserved_ids.insert(id)
    }

    /// The lowest id that was never used or reserved.
    pub fn fresh_id(&mut self) -> Option<Id> {
        loop {
            self.last_fresh_id = self.last_fresh_id.checked_add(1)?;
            if !self.reserved_ids.remove(&self.last_fresh_id) {
                return Some(self.last_fresh_id);
            }
        }
    }

    /// Adds an entity under a reserved or fresh id.
    pub fn spawn(&mut self, id: Id, spawn: Spawn) {
        let mut builder = hecs::EntityBuilder::new();
        builder.add(Name(spawn.name.into()));
        if spawn.rotation != Vec3::ZERO {
            let radians = spawn.rotation.map(f32::to_radians);
            builder.add(Rotation(Quat::from_euler(EulerRot::YXZ, radians.y, radians.x, radians.z)));
        }
        if !spawn.enabled {
            builder.add(Disabled);
        }
        let components = self.components.spawn(builder.build());
        self.nodes.insert(id, Node { position: spawn.position, parent: spawn.parent, components });
        self.hierarchy.insert((spawn.parent, spawn.name.into(), id));
    }

    /// Removes one entity. Its children must go too.
    pub fn despawn(&mut self, id: Id) {
        let Some(node) = self.nodes.remove(id) else { return };
        if let Ok(Name(name)) = self.components.query_one_mut::<&Name>(node.components) {
            self.hierarchy.remove(&(node.parent, (**name).into(), id));
        }
        self.components.despawn(node.components).expect("every node has its components");
    }

    pub fn len(&self) -> usize {
        self.hierarchy.len()
    }

    pub fn contains(&self, id: Id) -> bool {
        self.nodes.get(id).is_some()
    }

    pub fn name(&self, id: Id) -> Option<String> {
        self.components.get::<&Name>(self.nodes.get(id)?.components).ok().map(|name| name.0.to_string())
    }

    /// Whether the entity and all above it are switched on.
    pub fn is_enabled(&self, id: Id) -> bool {
        self.lineage(id).all(|node| !self.components.satisfies::<&Disabled>(node.components))
    }

    /// `entities`, and all that are under them.
    pub fn with_descendants(&self, mut entities: BTreeSet<Id>) -> BTreeSet<Id> {
        let mut unvisited = Vec::from_iter(entities.iter().copied());
        while let Some(parent) = unvisited.pop() {
            unvisited.extend(self.children(parent).filter(|&child| entities.insert(child)));
        }
        entities
    }

    fn children(&self, parent: Id) -> impl Iterator<Item = Id> {
        let from_first = self.hierarchy.range((parent, Rc::default(), NO_ENTITY)..);
        from_first.take_while(move |entry| entry.0 == parent).map(|entry| entry.2)
    }

    /// The entity at a path such as `Room/Table` or `Room.Table`. Of namesakes, it takes the one with the lowest id.
    pub fn find(&self, path: &str) -> Option<Id> {
        let mut steps = path.split(['/', '\\']).filter(|step| !step.is_empty());
        let found = steps.try_fold(NO_ENTITY, |parent, step| {
            // A name may have a dot of its own, as in `Cube.001`.
            self.child(parent, step)
                .or_else(|| step.split('.').try_fold(parent, |parent, name| self.child(parent, name)))
        });
        found.filter(|&id| id != NO_ENTITY)
    }

    fn child(&self, parent: Id, name: &str) -> Option<Id> {
        let (found_parent, found_name, id) = self.hierarchy.range((parent, name.into(), NO_ENTITY)..).next()?;
        (*found_parent == parent && **found_name == *name).then_some(*id)
    }

    /// The entity's node, then its parent's, and so on to the top.
    fn lineage(&self, id: Id) -> impl Iterator<Item = &Node> {
        std::iter::successors(self.nodes.get(id), |node| self.nodes.get(node.parent))
    }

    /// The position in world space. All of it is inlined into its binding, since a `Vec3` that a call returns goes
    /// through memory, and would take the common case with it.
    #[inline(always)]
    pub fn position(&self, id: Id) -> Option<Vec3> {
        let node = self.nodes.get(id)?;
        if node.parent == NO_ENTITY {
            return Some(node.position);
        }
        let (origin, rotation) = self.space_of(node.parent);
        Some(origin + rotation * node.position)
    }

    /// Moves the entity, and its children with it, to a position in world space.
    #[inline(always)]
    pub fn set_position(&mut self, id: Id, Vec3 { x, y, z }: Vec3) -> Result<(), Refusal> {
        match self.nodes.get_paged_mut(id) {
            // A sum is finite only if all its terms are.
            Some(node) if node.parent == NO_ENTITY && (x + y + z).is_finite() => {
                node.position = Vec3 { x, y, z };
                Ok(())
            }
            _ => self.set_any_position(id, x, y, z),
        }
    }

    /// Takes the parts one by one: a `Vec3` is passed through memory, which would slow the common case too.
    #[cold]
    fn set_any_position(&mut self, id: Id, x: f32, y: f32, z: f32) -> Result<(), Refusal> {
        let (origin, rotation) = self.space_of(self.nodes.get(id).ok_or(Refusal::NoSuchEntity)?.parent);
        let local = rotation.inverse() * (Vec3 { x, y, z } - origin);
        if !local.is_finite() {
            return Err(Refusal::NotFinite);
        }
        self.nodes.get_mut(id).ok_or(Refusal::NoSuchEntity)?.position = local;
        Ok(())
    }

    /// The origin and the rotation, in world space, of the space that the children of `id` are in.
    #[inline(never)]
    fn space_of(&self, id: Id) -> (Vec3, Quat) {
        self.lineage(id).fold((Vec3::ZERO, Quat::IDENTITY), |(origin, rotation), node| {
            match self.components.get::<&Rotation>(node.components) {
                Ok(turn) => (node.position + turn.0 * origin, turn.0 * rotation),
                Err(_) => (node.position + origin, rotation),
            }
        })
    }
}
