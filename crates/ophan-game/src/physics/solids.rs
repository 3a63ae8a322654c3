//! Every enabled shape in world space, and the trees that find them by place.

use std::cell::Cell;
use std::rc::Rc;

use glam::Vec3;
use ophan::internal::IdTable;
use rapier3d::math::Pose;
use rapier3d::parry::bounding_volume::{Aabb, BoundingVolume};
use rapier3d::parry::query::{Ray, RayIntersection};

use super::Reading;
use super::forms::{Form, Triangles};
use super::terrain::Unrest;
use super::tree::LazyTree;
use crate::world::{Id, Part};

/// How far a moving solid's leaf reaches beyond it.
const LEAF_MARGIN: f32 = 0.5;
/// How many steps of its present motion the leaf makes room for.
const LEAF_STEPS: f32 = 4.0;

/// Each has a tree of its own, so that the few that move do not disturb the many that do not.
#[derive(Clone, Copy)]
pub(super) enum Kind {
    Loose,
    Anchored,
}

pub(crate) struct Solid {
    pub id: Id,
    /// The entity whose body this is part of, which may be its own.
    pub body: Id,
    /// Whether that body is.
    pub is_anchored: bool,
    pub part: Part,
    pub bounds: Aabb,
    pub(super) form: Rc<Form>,
    /// Of the entity.
    pub(super) place: Pose,
    /// Of its shape.
    pub(super) pose: Pose,
    /// How far the simulation moved it in the last step.
    pub(super) travel: Vec3,
    pub(super) unrest: Unrest,
    /// Contains `bounds`.
    pub(super) leaf: Aabb,
}

impl Solid {
    pub fn contains(&self, point: Vec3) -> bool {
        self.bounds.contains_local_point(point) && self.form.contains(self.pose.inverse_transform_point(point))
    }

    /// Its surface in world space.
    pub fn triangles(&self) -> Triangles {
        let (mut points, triangles) = self.form.triangles();
        points.iter_mut().for_each(|point| *point = self.pose.transform_point(*point));
        (points, triangles)
    }

    fn kind(&self) -> Kind {
        if self.is_anchored { Kind::Anchored } else { Kind::Loose }
    }

    pub(super) fn move_to(&mut self, place: Pose, is_simulated: bool) {
        self.travel = if is_simulated { place.translation - self.place.translation } else { Vec3::ZERO };
        self.place = place;
        self.pose = place * self.form.offset;
        self.bounds = self.form.shape.compute_aabb(&self.pose);
    }
}

#[derive(Default)]
pub(super) struct Solids {
    slots: Vec<Option<Solid>>,
    free_slots: Vec<u32>,
    slot_of: IdTable<u32>,
    trees: [LazyTree; 2],
    work: Cell<usize>,
}

impl Solids {
    pub fn get(&self, id: Id) -> Option<&Solid> {
        self.slots[*self.slot_of.get(id)? as usize].as_ref()
    }

    pub fn get_mut(&mut self, id: Id) -> Option<&mut Solid> {
        self.slots[*self.slot_of.get(id)? as usize].as_mut()
    }

    pub fn iter(&self) -> impl Iterator<Item = &Solid> {
        self.slots.iter().flatten()
    }

    pub fn insert(&mut self, id: Id, reading: Reading, form: Rc<Form>) -> &Solid {
        let Reading { part, body, is_anchored, pose: place } = reading;
        let pose = place * form.offset;
        let bounds = form.shape.compute_aabb(&pose);
        let solid = Solid {
            id,
            body,
            is_anchored,
            part,
            bounds,
            form,
            place,
            pose,
            travel: Vec3::ZERO,
            unrest: Unrest::default(),
            leaf: if is_anchored { bounds } else { bounds.loosened(LEAF_MARGIN) },
        };
        let slot = self.free_slots.pop().unwrap_or_else(|| {
            self.slots.push(None);
            self.slots.len() as u32 - 1
        });
        self.slot_of.insert(id, slot);
        self.trees[solid.kind() as usize].touch(slot);
        self.slots[slot as usize].insert(solid)
    }

    pub fn remove(&mut self, id: Id) -> Option<Solid> {
        let slot = self.slot_of.remove(id)?;
        self.free_slots.push(slot);
        self.slots[slot as usize].take().inspect(|solid| self.trees[solid.kind() as usize].remove(slot))
    }

    /// Makes the solid's leaf cover it, here and after `motion`. Returns whether the leaf had to change.
    pub fn cover(&mut self, id: Id, motion: Vec3) -> bool {
        let Some(&slot) = self.slot_of.get(id) else { return false };
        let Some(solid) = &mut self.slots[slot as usize] else { return false };
        // Contacts begin a little before shapes meet, and a turning body reaches further than it did.
        if solid.leaf.contains(&swept(&solid.bounds, motion).loosened(LEAF_MARGIN / 4.0)) {
            return false;
        }
        let past = swept(&solid.bounds, -solid.travel);
        solid.leaf = swept(&solid.bounds, motion * LEAF_STEPS).merged(&past).loosened(LEAF_MARGIN);
        self.trees[solid.kind() as usize].touch(slot);
        true
    }

    /// Brings the trees up to date, so that they can be searched.
    pub fn index(&mut self) -> Index<'_> {
        for kind in 0..self.trees.len() {
            let fuel = self.trees[kind].update(|slot| {
                let solid = self.slots[slot as usize].as_ref()?;
                (solid.kind() as usize == kind).then_some(solid.leaf)
            });
            self.add_work(fuel);
        }
        Index(self)
    }

    pub fn add_work(&self, fuel: usize) {
        self.work.set(self.work.get().saturating_add(fuel));
    }

    pub fn take_work(&self) -> usize {
        self.work.take()
    }
}

/// The solids while their trees are up to date.
#[derive(Clone, Copy)]
pub(super) struct Index<'a>(&'a Solids);

impl<'a> Index<'a> {
    pub fn get(self, id: Id) -> Option<&'a Solid> {
        self.0.get(id)
    }

    /// Those whose leaves meet `bounds`.
    pub fn near<'b>(self, bounds: &'b Aabb) -> impl Iterator<Item = &'a Solid> + use<'a, 'b>
    where
        'a: 'b,
    {
        self.near_of(Kind::Anchored, bounds).chain(self.near_of(Kind::Loose, bounds))
    }

    pub fn near_of<'b>(self, kind: Kind, bounds: &'b Aabb) -> impl Iterator<Item = &'a Solid> + use<'a, 'b>
    where
        'a: 'b,
    {
        self.0.trees[kind as usize].bvh().intersect_aabb(bounds).filter_map(move |slot| self.visit(slot))
    }

    /// The first that a ray of unit length meets, of those that pass `filter`.
    pub fn cast(self, ray: &Ray, reach: f32, filter: impl Fn(&Solid) -> bool) -> Option<(&'a Solid, RayIntersection)> {
        let hit = |slot| {
            let solid = self.visit(slot).filter(|solid| filter(solid))?;
            Some((solid, solid.form.shape.cast_ray_and_get_normal(&solid.pose, ray, reach, true)?))
        };
        // A tree wants a hit that is nearer than its limit, and one at exactly `reach` counts.
        let first =
            |tree: &LazyTree| tree.bvh().cast_ray(ray, reach.next_up(), |slot, _| Some(hit(slot)?.1.time_of_impact));
        hit(self.0.trees.iter().filter_map(first).min_by(|a, b| a.1.total_cmp(&b.1))?.0)
    }

    fn visit(self, slot: u32) -> Option<&'a Solid> {
        self.0.add_work(1);
        self.0.slots[slot as usize].as_ref()
    }
}

/// All that `bounds` passes through as it moves by `motion`.
pub(super) fn swept(bounds: &Aabb, motion: Vec3) -> Aabb {
    bounds.merged(&bounds.translated(motion))
}
