//! Moving and turning entities.

use std::rc::Rc;

use glam::{Quat, Vec3};
use ophan::{Binder, Call, Exception, Vector3};

use super::physics::finite;
use super::rotations::look;
use crate::maths::{Quaternion, vec3, vector3};
use crate::state::State;
use crate::world::{Id, Transform, World, WorldError};

// These are the rare cases. Vectors pass to and from them part by part: one that went through memory would take the
// common case with it.
impl State {
    #[inline(never)]
    fn any_position(&self, call: &Call, entity: Id) -> Result<[u32; 3], Exception> {
        self.ask(call, entity, World::position).map(|position| position.to_array().map(f32::to_bits))
    }

    #[inline(never)]
    fn set_any_position(&self, call: &Call, entity: Id, x: f32, y: f32, z: f32) -> Result<(), Exception> {
        self.act(call, |world| world.set_position(entity, Vec3 { x, y, z }))
    }
}

pub(super) fn bind(b: &mut Binder, state: &Rc<State>) {
    bind_positions(b, state);
    bind_rotations(b, state);
    bind_directions(b, state);
}

fn bind_positions(b: &mut Binder, state: &Rc<State>) {
    let positions = state.world.borrow().positions().clone();
    let both = &(state.clone(), positions.clone());
    let get = with!(both, move |call: &Call, entity: Id| {
        let quick = both.1.read(entity).map(|position| position.map(f32::to_bits));
        let [x, y, z] = quick.map_or_else(|| both.0.any_position(call, entity), Ok)?.map(f32::from_bits);
        Ok::<_, Exception>(Vector3 { x, y, z })
    });
    b.function("GetPosition", get)
        .shortcut(positions.reading())
        .params(["entity"])
        .doc("The entity's position in world space.");
    let set = with!(both, move |call: &Call, entity: Id, Vector3 { x, y, z }: Vector3| {
        if both.1.write(entity, [x, y, z]) { Ok(()) } else { both.0.set_any_position(call, entity, x, y, z) }
    });
    b.function("SetPosition", set)
        .shortcut(positions.writing())
        .params(["entity", "position"])
        .doc("Moves the entity, and its children with it, to a position in world space.");

    let get_local = with!(state, move |call: &Call, entity: Id| {
        state.ask(call, entity, World::local_transform).map(|local| vector3(local.position))
    });
    b.function("GetLocalPosition", get_local).params(["entity"]).doc("The entity's position in its parent's space.");
    let set_local = with!(state, move |call: &Call, entity: Id, to: Vector3| {
        state.act(call, |world| world.set_local_position(entity, vec3(to)))
    });
    b.function("SetLocalPosition", set_local)
        .params(["entity", "position"])
        .doc("Moves the entity to a position in its parent's space.");
}

fn bind_rotations(b: &mut Binder, state: &Rc<State>) {
    type Get = fn(&World, Id) -> Option<Transform>;
    type Set = fn(&mut World, Id, Quat) -> Result<(), WorldError>;
    let spaces: [(_, _, Get, Set); 2] = [
        ("Rotation", "world space", World::transform, World::set_rotation),
        ("LocalRotation", "its parent's space", World::local_transform, World::set_local_rotation),
    ];
    for (name, space, get, set) in spaces {
        let get = with!(state, move |call: &Call, entity: Id| {
            state.ask(call, entity, get).map(|transform| Quaternion::from(transform.rotation))
        });
        b.function(&format!("Get{name}"), get).params(["entity"]).doc(&format!("The entity's rotation in {space}."));
        let set = with!(state, move |call: &Call, entity: Id, to: Quaternion| {
            state.act(call, |world| set(world, entity, to.to_unit()))
        });
        b.function(&format!("Set{name}"), set)
            .params(["entity", "rotation"])
            .doc(&format!("Turns the entity, and its children with it, to a rotation in {space}."));
    }

    let look_at = with!(state, move |call: &Call, entity: Id, target: Vector3| {
        let offset = finite(target, "target")? - state.ask(call, entity, World::position)?;
        if offset == Vec3::ZERO {
            return Ok(());
        }
        state.act(call, |world| world.set_rotation(entity, look(offset, Vec3::Y)))
    });
    b.function("LookAt", look_at)
        .params(["entity", "target"])
        .doc("Turns the entity so that its front, −Z, faces a point in world space, without rolling it.");
}

fn bind_directions(b: &mut Binder, state: &Rc<State>) {
    for (name, axis, doc) in [
        ("GetForward", Vec3::NEG_Z, "Where the entity's front, −Z, points in world space."),
        ("GetRight", Vec3::X, "Where the entity's right, +X, points in world space."),
        ("GetUp", Vec3::Y, "Where the entity's top, +Y, points in world space."),
    ] {
        let get = with!(state, move |call: &Call, entity: Id| {
            state.ask(call, entity, World::transform).map(|transform| vector3(transform.rotation * axis + 0.0))
        });
        b.function(name, get).params(["entity"]).doc(doc);
    }

    type Convert = fn(Transform, Vec3) -> Vec3;
    let conversions: [(_, Convert, _); 2] = [
        ("ToWorldSpace", Transform::to_outer, "Where a point in the entity's own space is in the world."),
        ("ToLocalSpace", Transform::to_inner, "Where a point of the world is in the entity's own space."),
    ];
    for (name, convert, doc) in conversions {
        let convert = with!(state, move |call: &Call, entity: Id, point: Vector3| {
            state.ask(call, entity, World::transform).map(|transform| vector3(convert(transform, vec3(point))))
        });
        b.function(name, convert).params(["entity", "point"]).doc(doc);
    }
}
