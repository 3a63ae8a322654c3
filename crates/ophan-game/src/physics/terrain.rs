//! What navigation needs of physics: the ground, the obstacles that keep still on it, and whether those have changed.

use std::collections::BTreeSet;

use glam::Vec3;
use rapier3d::parry::bounding_volume::{Aabb, BoundingVolume};
use rapier3d::parry::query::Ray;
use rustc_hash::FxHashSet;

use super::solids::Solids;
use super::{Physics, Solid};
use crate::world::Id;

/// A solid is restless once it has moved in so many frames, none further from the last than the longest pause. One
/// that is put somewhere else now and then is an obstacle there at once.
const RESTLESS_STREAK: u32 = 3;
const LONGEST_PAUSE: u32 = 15;

/// How a solid has moved of late.
#[derive(Default)]
pub(super) struct Unrest {
    last_frame: u32,
    /// The frames between its last two moves.
    pause: u32,
    streak: u32,
    is_restless: bool,
}

#[derive(Default)]
pub(super) struct Terrain {
    navigable: BTreeSet<Id>,
    /// They walk on the mesh, and so are never cut out of it.
    walkers: FxHashSet<Id>,
    restless: Vec<Id>,
    /// Where obstacles matter. `None` once something has changed.
    surveyed: Option<Aabb>,
    frame: u32,
}

impl Terrain {
    pub fn add(&mut self, solid: &Solid) {
        if solid.part.navigable {
            self.navigable.insert(solid.id);
        }
        self.note_change(solid, &solid.bounds);
    }

    pub fn remove(&mut self, solid: &Solid) {
        self.navigable.remove(&solid.id);
        self.note_change(solid, &solid.bounds);
    }

    pub fn note_move(&mut self, solid: &mut Solid, old_bounds: &Aabb) {
        if !solid.is_anchored && !solid.part.navigable {
            return;
        }
        self.note_change(solid, &solid.bounds.merged(old_bounds));
        let unrest = &mut solid.unrest;
        let pause = self.frame.wrapping_sub(std::mem::replace(&mut unrest.last_frame, self.frame));
        if pause > 0 {
            unrest.pause = pause;
            unrest.streak = if pause <= LONGEST_PAUSE { unrest.streak.saturating_add(1) } else { 1 };
        }
        if unrest.streak >= RESTLESS_STREAK && !std::mem::replace(&mut unrest.is_restless, true) {
            self.restless.push(solid.id);
        }
    }

    /// A restless solid settles once it has kept still for twice as long as it used to.
    pub fn end_frame(&mut self, solids: &mut Solids) {
        self.frame = self.frame.wrapping_add(1);
        let mut restless = std::mem::take(&mut self.restless);
        restless.retain(|&id| {
            let Some(solid) = solids.get_mut(id).filter(|solid| solid.unrest.is_restless) else { return false };
            solid.unrest.is_restless = self.frame.wrapping_sub(solid.unrest.last_frame) <= 2 * solid.unrest.pause + 1;
            self.note_change(solid, &solid.bounds);
            solid.unrest.is_restless
        });
        self.restless = restless;
    }

    fn note_change(&mut self, solid: &Solid, bounds: &Aabb) {
        let Some(surveyed) = &self.surveyed else { return };
        let is_ground = solid.part.navigable && !solid.unrest.is_restless;
        if is_ground || (surveyed.intersects(bounds) && self.is_obstacle(solid)) {
            self.surveyed = None;
        }
    }

    fn is_obstacle(&self, solid: &Solid) -> bool {
        let is_fixed = solid.is_anchored && !solid.unrest.is_restless;
        is_fixed && solid.part.can_collide && !solid.part.navigable && !self.walkers.contains(&solid.id)
    }
}

impl Physics {
    /// Whether [`Self::survey`] would give something new.
    pub fn has_terrain_changed(&self) -> bool {
        self.terrain.surveyed.is_none()
    }

    /// The space of the navigable solids with `headroom` above it, and those and the obstacles in it, by id.
    pub fn survey(&mut self, headroom: f32) -> (Aabb, Vec<&Solid>) {
        let index = self.solids.index();
        let mut solids = Vec::from_iter(self.terrain.navigable.iter().filter_map(|&id| index.get(id)));
        let mut space = solids.iter().fold(Aabb::new_invalid(), |space, solid| space.merged(&solid.bounds));
        if !solids.is_empty() {
            space.maxs.y += headroom;
            solids.extend(index.near(&space).filter(|solid| self.terrain.is_obstacle(solid)));
            solids.sort_unstable_by_key(|solid| solid.id);
        }
        self.terrain.surveyed = Some(space);
        (space, solids)
    }

    /// Keeps the entity from being an obstacle, for good.
    pub fn add_walker(&mut self, id: Id) {
        if let Some(solid) = self.solids.get(id).filter(|solid| !solid.part.navigable) {
            self.terrain.note_change(solid, &solid.bounds);
        }
        self.terrain.walkers.insert(id);
    }

    pub fn is_walker(&self, id: Id) -> bool {
        self.terrain.walkers.contains(&id)
    }

    pub(super) fn forget_walkers(&mut self, doomed: &BTreeSet<Id>) {
        if !self.terrain.walkers.is_empty() {
            for id in doomed {
                // Its solid goes first, or it would pass for an obstacle that has gone.
                if self.terrain.walkers.contains(id) {
                    self.remove_solid(*id);
                    self.terrain.walkers.remove(id);
                }
            }
        }
    }

    /// The point of the navigable surface that is straight above or below `point`, if there is one within `reach`.
    pub fn ground_near(&mut self, point: Vec3, reach: f32) -> Option<Vec3> {
        let ray = Ray::new(point + Vec3::Y * reach, Vec3::NEG_Y);
        let (_, hit) = self.solids.index().cast(&ray, 2.0 * reach, |solid| solid.part.navigable)?;
        // Rounding takes away what is left of the sum, so that a floor at 0 gives 0.
        Some(point.with_y((ray.point_at(hit.time_of_impact).y * 1e4).round() / 1e4 + 0.0))
    }
}
