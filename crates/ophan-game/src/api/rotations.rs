//! `Quaternion`. Angles are in degrees, as they are in scenes.

use glam::{Mat3, Quat, Vec2, Vec3};
use ophan::{Binder, Call, Vector3};

use super::vectors::{assign, comparable_and_printable, joined};
use crate::maths::{Quaternion, from_degrees, to_degrees, tuple_text, vec3, vector3};

pub(super) fn bind(b: &mut Binder) {
    bind_members(b);
    b.namespace("Quaternion", bind_makers);
}

fn bind_members(b: &mut Binder) {
    type Q = Quaternion;
    let mut t = b.plain::<Q>("Quaternion");
    t.doc("A rotation. One whose parts are all 0 acts as `Quaternion::Identity`.");
    t.constructor(Q::default);
    t.constructor(Q::new).params(["x", "y", "z", "w"]);
    comparable_and_printable!(t: Q, 4);

    let compose = |a: Q, b: Q| Q::from(a.to_unit() * b.to_unit());
    t.method("opMul", compose).params(["first"]).doc("The rotation `first`, and then this one.");
    t.method("opMulAssign", move |a: &mut Q, b: Q| assign(a, compose(*a, b))).params(["first"]);
    t.method("opMul", |q: Q, v: Vector3| vector3(q.to_unit() * vec3(v))).params(["vector"]).doc("Turns a vector.");
    t.method("inverse", |q: Q| Q::from(q.to_unit().inverse())).doc("The rotation that undoes it.");
    t.method("normalized", |q: Q| Q::from(q.to_unit().normalize())).doc("The same rotation with a length of 1.");
    t.method("dot", |a: Q, b: Q| Quat::from(a).dot(b.into())).params(["other"]).doc("The dot product.");
    t.method("toEuler", |q: Q| vector3(to_degrees(q.to_unit())))
        .doc("The degrees about X, Y and Z that `Quaternion::FromEuler` takes.");
    t.method("angleTo", |a: Q, b: Q| degrees_between(a.to_unit(), b.to_unit()))
        .params(["other"])
        .doc("The degrees of the shortest turn to another rotation.");
    t.method("slerp", |a: Q, b: Q, t: f32| Q::from(a.to_unit().slerp(b.to_unit(), t)))
        .params(["to", "t"])
        .doc("This where `t` is 0, `to` where it is 1, and along the shortest turn in between.");
    t.method("rotateTowards", |a: Q, b: Q, degrees: f32| Q::from(rotate_towards(a.to_unit(), b.to_unit(), degrees)))
        .params(["target", "degrees"])
        .doc("The rotation that is `degrees` nearer to `target`, and never past it.");
    for (name, axis, doc) in [
        ("forward", Vec3::NEG_Z, "Where it turns -Z."),
        ("right", Vec3::X, "Where it turns +X."),
        ("up", Vec3::Y, "Where it turns +Y."),
    ] {
        t.method(name, move |q: Q| vector3(q.to_unit() * axis)).doc(doc);
    }
}

fn bind_makers(b: &mut Binder) {
    b.constant("Identity", Quaternion::IDENTITY).doc("No rotation.");
    b.function("FromEuler", |x: f32, y: f32, z: f32| Quaternion::from(from_degrees(Vec3::new(x, y, z))))
        .params(["x", "y", "z"])
        .doc("The rotation by these degrees about each axis, applied Z, then X, then Y.");
    b.function("FromAxisAngle", |axis: Vector3, degrees: f32| {
        let about = |axis| Quat::from_axis_angle(axis, degrees.to_radians());
        vec3(axis).try_normalize().map(about).map(Quaternion::from).unwrap_or_default()
    })
    .params(["axis", "degrees"])
    .doc("The rotation about `axis`, anticlockwise as seen from its tip.");
    b.function("FromTo", |from: Vector3, to: Vector3| {
        let directions = vec3(from).try_normalize().zip(vec3(to).try_normalize());
        directions.map(|(from, to)| Quaternion::from(Quat::from_rotation_arc(from, to))).unwrap_or_default()
    })
    .params(["source", "target"])
    .doc("The shortest turn from one direction to another.");
    b.function("LookRotation", |forward: Vector3, up: Vector3| Quaternion::from(look(vec3(forward), vec3(up))))
        .params(["forward", "up = Vector3(0, 1, 0)"])
        .doc("The rotation that faces `forward`, with its top as near to `up` as it can be.");
}

/// Unlike an arc cosine, this is exact for small angles too.
fn degrees_between(a: Quat, b: Quat) -> f32 {
    let turn = a.inverse() * b;
    2.0 * Vec2::new(turn.w.abs(), turn.xyz().length()).to_angle().to_degrees()
}

fn rotate_towards(from: Quat, target: Quat, degrees: f32) -> Quat {
    let whole = degrees_between(from, target);
    if whole <= degrees.max(0.0) { target } else { from.slerp(target, degrees / whole) }
}

pub(super) fn look(forward: Vec3, up: Vec3) -> Quat {
    let Some(forward) = forward.try_normalize() else { return Quat::IDENTITY };
    match forward.cross(up).try_normalize() {
        Some(right) => Quat::from_mat3(&Mat3::from_cols(right, right.cross(forward), -forward)),
        None => Quat::from_rotation_arc(Vec3::NEG_Z, forward),
    }
}
