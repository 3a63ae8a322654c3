//! The loose bodies: their parts, their mass, and where they are going.

use std::collections::BTreeMap;

use glam::Vec3;
use rapier3d::prelude::{LockedAxes, MassProperties, Pose, RigidBodyBuilder, RigidBodyHandle};

use super::Simulation;
use crate::physics::solids::Solids;
use crate::physics::{Solid, pose_of};
use crate::world::{Geometry, Id, Part, Shape, World};

const MIN_MASS: f32 = 1e-4;
const MAX_MASS: f32 = 1e9;
/// A body falls asleep only when it is this slow, so that a gentle drift goes on.
const SLEEP_SPEED: f32 = 0.002;

/// Its mass comes from its parts, since one that does not collide has no collider.
pub(super) struct Body {
    pub handle: RigidBodyHandle,
    /// Each with the pose of its shape in the body's space.
    pub parts: BTreeMap<Id, Pose>,
    pub mass: f32,
    /// Half of its thinnest part.
    thickness: f32,
}

impl Simulation {
    /// Puts a loose solid where it is in its body, and the body where it is in the world.
    pub(super) fn place_part(&mut self, solid: &Solid, world: &World) {
        let Some(body_pose) = pose_of(world.placement(solid.body).transform) else { return };
        let body = self.bodies.entry(solid.body).or_insert_with(|| {
            let mut body = RigidBodyBuilder::dynamic().pose(body_pose).user_data(solid.body.into()).build();
            let activation = body.activation_mut();
            (activation.normalized_linear_threshold, activation.angular_threshold) = (SLEEP_SPEED, SLEEP_SPEED);
            Body { handle: self.rapier.insert_body(body), parts: BTreeMap::new(), mass: 0.0, thickness: 0.0 }
        });

        let mut local = solid.form.offset;
        if solid.id == solid.body {
            let rigid = &mut self.rapier.bodies[body.handle];
            if rigid.is_sleeping() {
                self.stirred.push(solid.body);
            }
            rigid.set_position(body_pose, true);
            rigid.set_locked_axes(locked_axes(&solid.part), true);
            // A small ball has to spin quickly in order to roll.
            rigid.set_allow_fast_rotation(solid.form.shape.as_ball().is_some());
            if solid.part.upright {
                rigid.set_angvel(Vec3::ZERO, false);
            }
        } else {
            local = body_pose.inv_mul(&solid.pose);
        }
        if body.parts.insert(solid.id, local) != Some(local) {
            self.unweighed.insert(solid.body);
            if let Some(&collider) = self.colliders.get(&solid.id) {
                self.rapier.colliders[collider].set_position_wrt_parent(local);
            }
        }
        if solid.part.can_collide {
            self.arrivals.insert(solid.id);
        }
    }

    pub(super) fn weigh(&mut self, id: Id, solids: &Solids) {
        let Some(body) = self.bodies.get_mut(&id) else { return };
        solids.add_work(body.parts.len());
        // A trigger that a body carries does not weigh it down.
        let weighty = body.parts.iter().filter_map(|(&part, local)| {
            solids.get(part).filter(|solid| solid.part.can_collide || part == id).map(|solid| (solid, local))
        });
        let parts = Vec::from_iter(weighty.clone().map(|(solid, local)| {
            let mut properties = solid.form.shape.mass_properties(1.0);
            properties.set_mass(solid.part.mass.clamp(MIN_MASS, MAX_MASS), true);
            properties.transform_by(local)
        }));
        let total = if let [only] = parts[..] { only } else { parts.into_iter().sum::<MassProperties>() };
        body.mass =
            weighty.clone().map(|(solid, _)| solid.part.mass.clamp(MIN_MASS, MAX_MASS)).sum::<f32>().max(MIN_MASS);
        body.thickness = weighty.map(|(solid, _)| solid.form.shape.ccd_thickness()).fold(f32::MAX, f32::min);
        let rigid = &mut self.rapier.bodies[body.handle];
        rigid.set_additional_mass_properties(total, true);
        rigid.recompute_mass_properties_from_colliders(&self.rapier.colliders);
        self.stirred.push(id);
    }

    /// Makes room in the leaves of the bodies that are awake for the coming step, so that what they will meet is found.
    pub(super) fn look_ahead(&mut self, solids: &mut Solids, dt: f32) {
        let mut motions = Vec::new();
        // One that falls asleep in the step has still moved in it.
        self.stirred = self.awake_bodies();
        for id in &self.stirred {
            let body = &self.bodies[id];
            let rigid = &self.rapier.bodies[body.handle];
            let gain = (self.rapier.gravity + rigid.user_force() / body.mass) * dt;
            for solid in body.parts.keys().filter_map(|&part| solids.get(part)) {
                let velocity = rigid.velocity_at_point(solid.bounds.center()) + gain;
                motions.push((solid.id, velocity.clamp_length_max(super::MAX_SPEED) * dt));
            }
            // Every body is stopped by the fixed ones in its way. Only a fast one needs that for the others too.
            let is_fast = (rigid.linvel() + gain).length() * dt > body.thickness;
            if is_fast != rigid.is_ccd_enabled() {
                self.rapier.bodies[body.handle].enable_ccd(is_fast);
            }
        }
        motions.into_iter().for_each(|(id, motion)| self.cover(id, motion, solids));
    }

    /// In order. `rapier` learns only in its step of those that have been stirred since the last.
    pub(super) fn awake_bodies(&self) -> Vec<Id> {
        let awake = self.rapier.active_bodies().filter(|(_, body)| body.is_dynamic());
        let stirred = self.stirred.iter().copied().filter(|id| self.bodies.contains_key(id));
        let mut ids = Vec::from_iter(awake.map(|(_, body)| body.user_data as Id).chain(stirred));
        ids.sort_unstable();
        ids.dedup();
        ids
    }
}

fn locked_axes(part: &Part) -> LockedAxes {
    let is_flat = matches!(part.geometry, Some(Geometry::Shape(Shape::Rectangle2D | Shape::Circle2D)));
    let out_of_plane = LockedAxes::TRANSLATION_LOCKED_Z | LockedAxes::ROTATION_LOCKED_X | LockedAxes::ROTATION_LOCKED_Y;
    let when = |is_so, axes| if is_so { axes } else { LockedAxes::empty() };
    when(is_flat, out_of_plane) | when(part.upright, LockedAxes::ROTATION_LOCKED)
}
