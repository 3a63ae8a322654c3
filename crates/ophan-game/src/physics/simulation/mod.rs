//! Moves the loose bodies, with `rapier`.
//!
//! Taking a collider out of `rapier` costs time in proportion to all that it holds, so an anchored solid is let in only
//! once a loose one has come near it.

mod bodies;
mod colliders;
mod seams;

use std::collections::BTreeSet;

use glam::Vec3;
use rapier3d::prelude::{ColliderHandle, PhysicsWorld, Pose, RigidBodyHandle};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Solid;
use super::solids::Solids;
use crate::world::{Id, StateHasher, World};
use bodies::Body;
pub(super) use colliders::CROWD_NOTICE;

/// In metres a second, and in radians a second.
const MAX_SPEED: f32 = 2000.0;

/// What a script can do to a body with a vector.
#[derive(Clone, Copy)]
pub(crate) enum Push {
    Force,
    Impulse,
    Velocity,
    AngularVelocity,
}

#[derive(Default)]
pub(super) struct Simulation {
    rapier: PhysicsWorld,
    bodies: FxHashMap<Id, Body>,
    colliders: FxHashMap<Id, ColliderHandle>,
    /// The bodies whose parts have changed.
    unweighed: BTreeSet<Id>,
    /// The bodies that have lost a part. One that is only given another size keeps its velocity.
    maybe_empty: Vec<Id>,
    /// The colliders of those parts. Taking each out of a body that goes too would take quadratic time.
    orphans: Vec<ColliderHandle>,
    /// The bodies that scripts have changed since the last step. One may be named twice.
    stirred: Vec<Id>,
    forced: Vec<RigidBodyHandle>,
    /// The solids whose leaves have changed.
    unscouted: FxHashSet<Id>,
    /// The loose solids that scripts have put somewhere, and those that are still in a crowd.
    arrivals: BTreeSet<Id>,
    /// The anchored solids in `rapier` that have been moved.
    carriers: BTreeSet<Id>,
}

impl Simulation {
    pub fn set_gravity(&mut self, gravity: Vec3) {
        self.rapier.gravity = gravity;
    }

    pub fn add(&mut self, solid: &Solid, world: &World) {
        if !solid.is_anchored {
            self.place_part(solid, world);
        }
        self.scout_later(solid.id);
    }

    pub fn remove(&mut self, solid: &Solid) {
        self.unscouted.remove(&solid.id);
        if solid.is_anchored {
            let body = self.colliders.remove(&solid.id).and_then(|collider| self.rapier.colliders[collider].parent());
            body.and_then(|body| self.rapier.remove_body(body));
        } else if let Some(body) = self.bodies.get_mut(&solid.body) {
            body.parts.remove(&solid.id);
            self.arrivals.remove(&solid.id);
            self.unweighed.insert(solid.body);
            self.maybe_empty.push(solid.body);
            self.orphans.extend(self.colliders.remove(&solid.id));
        }
    }

    /// Comes after a batch of removals.
    pub fn sweep_up(&mut self) {
        for id in self.maybe_empty.drain(..) {
            if let Some(body) = self.bodies.get(&id).filter(|body| body.parts.is_empty()) {
                self.rapier.remove_body(body.handle);
                self.bodies.remove(&id);
                self.unweighed.remove(&id);
            }
        }
        self.orphans.drain(..).for_each(|collider| _ = self.rapier.remove_collider(collider));
    }

    /// Follows a solid that something other than the simulation has moved.
    pub fn relocate(&mut self, id: Id, solids: &Solids, world: &World) {
        match solids.get(id) {
            Some(solid) if !solid.is_anchored => self.place_part(solid, world),
            Some(_) if self.colliders.contains_key(&id) => _ = self.carriers.insert(id),
            _ => {}
        }
    }

    /// Makes the solid's leaf cover it, here and after `motion`.
    pub fn cover(&mut self, id: Id, motion: Vec3, solids: &mut Solids) {
        if solids.cover(id, motion) {
            self.scout_later(id);
        }
    }

    pub fn velocities(&self, body: Id) -> Option<[Vec3; 2]> {
        let body = &self.rapier.bodies[self.bodies.get(&body)?.handle];
        // Adding zero turns a negative zero into the one that people expect to see printed.
        Some([body.linvel() + 0.0, body.angvel() + 0.0])
    }

    pub fn push(&mut self, id: Id, push: Push, vector: Vec3, solids: &Solids) {
        if self.unweighed.remove(&id) {
            self.weigh(id, solids);
        }
        let Some(&Body { handle, mass, .. }) = self.bodies.get(&id) else { return };
        let body = &mut self.rapier.bodies[handle];
        if body.is_sleeping() {
            self.stirred.push(id);
        }
        match push {
            Push::Force => {
                let total = limited(body.user_force(), vector, 1.0, mass * MAX_SPEED * MAX_SPEED);
                if body.user_force() == Vec3::ZERO && total != Vec3::ZERO {
                    self.forced.push(handle);
                }
                body.reset_forces(false);
                body.add_force(total, true);
            }
            Push::Impulse => body.set_linvel(limited(body.linvel(), vector, mass, MAX_SPEED), true),
            Push::Velocity => body.set_linvel(limited(Vec3::ZERO, vector, 1.0, MAX_SPEED), true),
            Push::AngularVelocity => body.set_angvel(limited(Vec3::ZERO, vector, 1.0, MAX_SPEED), true),
        }
    }

    /// Returns where each body that is awake has got to.
    pub fn step(&mut self, solids: &mut Solids, dt: f32) -> Vec<(Id, Pose)> {
        self.carry(solids, dt);
        std::mem::take(&mut self.unweighed).into_iter().for_each(|body| self.weigh(body, solids));
        self.look_ahead(solids, dt);
        self.admit_arrivals(solids);
        self.scout(solids);

        self.rapier.integration_parameters.dt = dt;
        self.rapier.integration_parameters.normalized_max_linear_velocity = MAX_SPEED;
        self.rapier.step_with_events(&seams::Seams, &());
        for handle in self.forced.drain(..) {
            self.rapier.bodies.get_mut(handle).into_iter().for_each(|body| body.reset_forces(false));
        }
        let moved = self.awake_bodies();
        self.stirred.clear();
        moved.into_iter().map(|id| (id, *self.rapier.bodies[self.bodies[&id].handle].position())).collect()
    }

    pub fn is_crowded(&self) -> bool {
        !self.arrivals.is_empty()
    }

    pub fn hash(&self, hasher: &mut StateHasher) {
        for &id in BTreeSet::from_iter(self.bodies.keys()) {
            hasher.integer(id);
            hasher.floats(self.velocities(id).into_iter().flatten().flat_map(|velocity| velocity.to_array()));
        }
    }
}

/// `start + change / divisor`, no longer than `limit`. The sum may be beyond the range of a `float`.
fn limited(start: Vec3, change: Vec3, divisor: f32, limit: f32) -> Vec3 {
    (start.as_dvec3() + change.as_dvec3() / f64::from(divisor)).clamp_length_max(limit.into()).as_vec3()
}
