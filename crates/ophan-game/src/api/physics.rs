//! Pushing bodies, and casting rays.

use std::rc::Rc;

use glam::Vec3;
use ophan::{Binder, Call, Exception, Vector3};

use super::HEAVY_CALL_FUEL;
use crate::maths::{RayHit, vec3, vector3};
use crate::physics::{Physics, Push};
use crate::state::State;
use crate::world::{Id, WorldError};

/// What it costs to find a body and change it.
const BODY_FUEL: usize = 4;

impl State {
    /// Uses physics, and charges for its work, in which is catching up with the world.
    pub(super) fn use_physics<T>(&self, call: &Call, action: impl FnOnce(&mut Physics) -> T) -> Result<T, Exception> {
        let physics = &mut *self.physics();
        let result = action(physics);
        call.spend(BODY_FUEL + physics.take_work()).map(|()| result)
    }

    fn push(&self, call: &Call, entity: Id, push: Push, vector: Vec3) -> Result<(), Exception> {
        self.world.borrow().require(entity)?;
        self.use_physics(call, |physics| physics.push(entity, push, vector))
    }

    fn velocities(&self, call: &Call, entity: Id) -> Result<[Vec3; 2], Exception> {
        self.world.borrow().require(entity)?;
        self.use_physics(call, |physics| physics.velocities(entity))
    }
}

pub(super) fn bind(b: &mut Binder, state: &Rc<State>) {
    let raycast = with!(state, move |call: &Call, origin: Vector3, along: Vector3, reach: f32, hit: &mut RayHit| {
        let (origin, direction) = (finite(origin, "origin")?, finite(along, "direction")?);
        if reach.is_nan() {
            return Err(Exception::new("The distance is not a number"));
        }
        call.spend(HEAVY_CALL_FUEL / 2)?;
        let found = state.use_physics(call, |physics| physics.raycast(origin, direction, reach))?;
        *hit = found.unwrap_or_default();
        Ok(found.is_some())
    });
    b.function("Raycast", raycast).params(["origin", "direction", "maxDistance", "hit"]).doc(
        "Whether a ray meets a body within a distance, and if so where. It skips bodies that contain its origin or \
         have `CanCollide` off.",
    );

    let pushes = [
        ("ApplyForce", Push::Force, "force", "Pushes the entity's body with so many newtons, for one fixed step."),
        ("ApplyImpulse", Push::Impulse, "impulse", "Changes the velocity of the entity's body by this over its mass."),
        ("SetVelocity", Push::Velocity, "velocity", "Sets the velocity of the entity's body, in metres a second."),
    ];
    for (name, push, parameter, doc) in pushes {
        let apply = with!(state, move |call: &Call, entity: Id, vector: Vector3| {
            state.push(call, entity, push, finite(vector, parameter)?)
        });
        b.function(name, apply).params(["entity", parameter]).doc(doc);
    }
    let velocity = with!(state, move |call: &Call, entity: Id| {
        state.velocities(call, entity).map(|[linear, _]| vector3(linear))
    });
    b.function("GetVelocity", velocity)
        .params(["entity"])
        .doc("The velocity of the entity's body. It is zero if that is anchored, or if there is none.");

    let set_spin = with!(state, move |call: &Call, entity: Id, degrees: Vector3| {
        state.push(call, entity, Push::AngularVelocity, finite(degrees, "angular velocity")?.map(f32::to_radians))
    });
    b.function("SetAngularVelocity", set_spin)
        .params(["entity", "degrees"])
        .doc("Spins the entity's body by so many degrees a second about the world's X, Y and Z.");
    let spin = with!(state, move |call: &Call, entity: Id| {
        state.velocities(call, entity).map(|[_, angular]| vector3(angular.map(f32::to_degrees)))
    });
    b.function("GetAngularVelocity", spin)
        .params(["entity"])
        .doc("How fast the entity's body spins, in degrees a second about the world's X, Y and Z.");
}

pub(super) fn finite(vector: Vector3, what: &str) -> Result<Vec3, WorldError> {
    Some(vec3(vector)).filter(|vector| vector.is_finite()).ok_or_else(|| WorldError::not_finite(what))
}
