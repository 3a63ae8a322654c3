//! Which solids `rapier` is given to collide.

use rapier3d::parry::bounding_volume::Aabb;
use rapier3d::prelude::{ActiveHooks, CoefficientCombineRule, ColliderBuilder, RigidBodyBuilder, RigidBodyType};

use super::Simulation;
use crate::physics::Solid;
use crate::physics::solids::{Kind, Solids};
use crate::world::Id;

const MAX_FRICTION: f32 = 1000.0;
/// An anchored body that is moved faster has been put somewhere else, and does not fling what it carried.
const MAX_CARRYING_SPEED: f32 = 100.0;
/// The work for bodies that overlap grows with the square of their number.
const MAX_CROWD: usize = 256;
pub(crate) const CROWD_NOTICE: &str =
    "over 256 loose bodies are in one spot; they collide with nothing until they part";

impl Simulation {
    /// Gives each loose solid that a script has placed its collider, unless it is in a crowd.
    pub(super) fn admit_arrivals(&mut self, solids: &mut Solids) {
        if self.arrivals.is_empty() {
            return;
        }
        let index = solids.index();
        for solid in std::mem::take(&mut self.arrivals).into_iter().filter_map(|id| index.get(id)) {
            let centre = solid.bounds.center();
            let spot = Aabb::new(centre, centre);
            let mut crowd = index.near_of(Kind::Loose, &spot).filter(|other| {
                other.part.can_collide && other.body != solid.body && other.bounds.contains_local_point(centre)
            });
            if crowd.nth(MAX_CROWD - 1).is_some() {
                self.colliders.remove(&solid.id).and_then(|collider| self.rapier.remove_collider(collider));
                self.arrivals.insert(solid.id);
            } else if !self.colliders.contains_key(&solid.id) {
                let body = &self.bodies[&solid.body];
                let collider = collider(solid).position(body.parts[&solid.id]);
                self.colliders.insert(solid.id, self.rapier.insert_collider(collider, Some(body.handle)));
                self.unscouted.insert(solid.id);
            }
        }
    }

    pub(super) fn scout_later(&mut self, id: Id) {
        // A loose solid that comes later looks for the anchored ones itself.
        if !self.bodies.is_empty() {
            self.unscouted.insert(id);
        }
    }

    /// Lets in each anchored solid whose leaf has come to meet that of a loose one.
    pub(super) fn scout(&mut self, solids: &mut Solids) {
        if self.unscouted.is_empty() {
            return;
        }
        let index = solids.index();
        let mut wanted = Vec::new();
        for solid in std::mem::take(&mut self.unscouted).into_iter().filter_map(|id| index.get(id)) {
            let is_in = |solid: &Solid| self.colliders.contains_key(&solid.id);
            let is_missing = |solid: &Solid| solid.part.can_collide && !is_in(solid);
            if !solid.is_anchored && is_in(solid) {
                let neighbours = index.near_of(Kind::Anchored, &solid.leaf);
                wanted.extend(neighbours.filter(|other| is_missing(other)).map(|other| other.id));
            } else if solid.is_anchored && is_missing(solid) && index.near_of(Kind::Loose, &solid.leaf).any(is_in) {
                wanted.push(solid.id);
            }
        }
        wanted.sort_unstable();
        wanted.dedup();
        // Each part of an anchored body stands alone, since one can be moved while the others keep still.
        for solid in wanted.into_iter().filter_map(|id| index.get(id)) {
            let collider = collider(solid).active_hooks(ActiveHooks::MODIFY_SOLVER_CONTACTS);
            let (_, handle) = self.rapier.insert(RigidBodyBuilder::fixed().pose(solid.pose), collider);
            self.colliders.insert(solid.id, handle);
        }
    }

    /// Has the anchored solids that were moved get there in the course of the step, so that they push and carry.
    pub(super) fn carry(&mut self, solids: &Solids, dt: f32) {
        for solid in std::mem::take(&mut self.carriers).into_iter().filter_map(|id| solids.get(id)) {
            let Some(&collider) = self.colliders.get(&solid.id).filter(|_| solid.is_anchored) else { continue };
            let Some(handle) = self.rapier.colliders[collider].parent() else { continue };
            let body = &mut self.rapier.bodies[handle];
            body.set_body_type(RigidBodyType::KinematicPositionBased, true);
            if body.translation().distance(solid.pose.translation) > MAX_CARRYING_SPEED * dt {
                body.set_position(solid.pose, true);
            } else {
                body.set_next_kinematic_position(solid.pose);
            }
            let pairs = self.rapier.narrow_phase.contact_pairs_with(collider).filter(|it| it.has_any_active_contact());
            let riders = pairs.map(|pair| if pair.collider1 == collider { pair.collider2 } else { pair.collider1 });
            for rider in Vec::from_iter(riders.filter_map(|rider| self.rapier.colliders.get(rider)?.parent())) {
                self.rapier.wake_up(rider, true);
            }
        }
    }
}

/// A ball that bounces does so on any floor, and ice is slippery for everything.
fn collider(solid: &Solid) -> ColliderBuilder {
    ColliderBuilder::new(solid.form.shape.clone())
        .density(0.0)
        .friction(solid.part.friction.min(MAX_FRICTION))
        .friction_combine_rule(CoefficientCombineRule::GeometricMean)
        .restitution(solid.part.bounce)
        .restitution_combine_rule(CoefficientCombineRule::Max)
}
