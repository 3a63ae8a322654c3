//! `Vector2`, `Vector4` and `Color`, and what the library's `Vector3` lacks.

use glam::{Vec2, Vec3, Vec4};
use ophan::{Binder, Call, Data, Exception, Itself, ScriptString, Vector3};

use super::{HEAVY_CALL_FUEL, TEXT_BYTES_PER_FUEL};
use crate::maths::{Color, RayHit, Vector2, Vector4, tuple_text, vec3, vector3};

/// The body of a compound assignment.
pub(super) fn assign<T>(target: &mut T, value: T) -> Itself {
    *target = value;
    Itself
}

pub(super) fn joined(call: &Call, start: &[u8], end: &[u8]) -> Result<ScriptString, Exception> {
    call.spend(HEAVY_CALL_FUEL + (start.len() + end.len()) / TEXT_BYTES_PER_FUEL)?;
    call.string(&[start, end].concat())
}

/// Binds equality, and joining with a string, for a type that converts to `[f32; N]`.
macro_rules! comparable_and_printable {
    ($t:ident: $ty:ty, $count:literal) => {
        let text = |value: $ty| tuple_text(&<[f32; $count]>::from(value));
        $t.method("opEquals", |a: $ty, b: $ty| a == b).params(["other"]);
        $t.method("toString", move |a: $ty, call: &Call| joined(call, text(a).as_bytes(), b""))
            .doc("Its parts as text, such as `(1, 2.5)`.");
        $t.method("opAdd", move |a: $ty, call: &Call, suffix: &[u8]| joined(call, text(a).as_bytes(), suffix))
            .params(["suffix"]);
        $t.method("opAdd_r", move |a: $ty, call: &Call, prefix: &[u8]| joined(call, prefix, text(a).as_bytes()))
            .params(["prefix"]);
    };
}
pub(super) use comparable_and_printable;

/// Binds the operators that the library's `Vector3` has already. `$to` and `$from` convert to and from `glam`.
macro_rules! arithmetic {
    ($t:ident: $ty:ty, $to:expr, $from:expr) => {
        let add = |a: $ty, b: $ty| $from($to(a) + $to(b));
        let subtract = |a: $ty, b: $ty| $from($to(a) - $to(b));
        let scale = |a: $ty, factor: f32| $from($to(a) * factor);
        $t.method("opAdd", add).params(["other"]);
        $t.method("opSub", subtract).params(["other"]);
        $t.method("opMul", scale).params(["factor"]);
        $t.method("opMul_r", scale).params(["factor"]);
        $t.method("opDiv", |a: $ty, divisor: f32| $from($to(a) / divisor)).params(["divisor"]);
        $t.method("opAddAssign", move |a: &mut $ty, b: $ty| assign(a, add(*a, b))).params(["other"]);
        $t.method("opSubAssign", move |a: &mut $ty, b: $ty| assign(a, subtract(*a, b))).params(["other"]);
        $t.method("opMulAssign", move |a: &mut $ty, factor: f32| assign(a, scale(*a, factor))).params(["factor"]);
    };
}

/// Binds the rest of what vectors and colours have in common.
macro_rules! blending {
    ($t:ident: $ty:ty, $to:expr, $from:expr) => {
        $t.method("opMul", |a: $ty, b: $ty| $from($to(a) * $to(b))).params(["other"]).doc("Multiplies part by part.");
        $t.method("opDivAssign", |a: &mut $ty, divisor: f32| assign(a, $from($to(*a) / divisor))).params(["divisor"]);
        $t.method("lerp", |a: $ty, b: $ty, t: f32| $from($to(a).lerp($to(b), t)))
            .params(["to", "t"])
            .doc("This where `t` is 0, `to` where it is 1, and along the line through them elsewhere.");
    };
}

/// Binds the geometry that the library's `Vector3` has already.
macro_rules! measures {
    ($t:ident: $ty:ty, $to:expr, $from:expr) => {
        $t.method("opNeg", |a: $ty| $from(-$to(a)));
        $t.method("dot", |a: $ty, b: $ty| $to(a).dot($to(b))).params(["other"]).doc("The dot product.");
        $t.method("length", |a: $ty| $to(a).length()).doc("The distance from the origin.");
    };
}

/// Binds the rest of what all vectors have.
macro_rules! geometry {
    ($t:ident: $ty:ty, $to:expr, $from:expr) => {
        $t.method("lengthSquared", |a: $ty| $to(a).length_squared()).doc("The square of the length.");
        $t.method("distance", |a: $ty, b: $ty| $to(a).distance($to(b)))
            .params(["other"])
            .doc("The distance to another point.");
        $t.method("normalized", |a: $ty| $from($to(a).normalize_or_zero()))
            .doc("The same direction with a length of 1. Zero stays zero.");
        $t.method("clampLength", |a: $ty, most: f32| $from($to(a).clamp_length_max(most.max(0.0))))
            .params(["most"])
            .doc("The same direction, no longer than `most`.");
        $t.method("moveTowards", |a: $ty, b: $ty, step: f32| $from($to(a).move_towards($to(b), step)))
            .params(["target", "step"])
            .doc("The point that is `step` nearer to `target`, and never past it.");
        $t.method("reflect", |a: $ty, normal: $ty| $from($to(a).reflect($to(normal).normalize_or_zero())))
            .params(["normal"])
            .doc("Its direction after bouncing off a surface that faces `normal`.");
        $t.method("project", |a: $ty, onto: $ty| {
            let direction = $to(onto).normalize_or_zero();
            $from(direction * $to(a).dot(direction))
        })
        .params(["onto"])
        .doc("The part of it that lies along `onto`.");
        $t.method("min", |a: $ty, b: $ty| $from($to(a).min($to(b)))).params(["other"]).doc("The lesser of each part.");
        $t.method("max", |a: $ty, b: $ty| $from($to(a).max($to(b)))).params(["other"]).doc("The greater of each part.");
        $t.method("closeTo", |a: $ty, b: $ty, tolerance: f32| $to(a).abs_diff_eq($to(b), tolerance))
            .params(["other", "tolerance = 0.0001f"])
            .doc("Whether no part differs by more than `tolerance`.");
    };
}

pub(super) fn bind(b: &mut Binder) {
    bind_vector2(b);
    extend_vector3(b);
    bind_vector4(b);
    bind_color(b);
    b.plain::<RayHit>("RayHit").doc("Where a ray met a body.");
}

/// Binds constants as `Type::Name`.
fn constants<T: Data + 'static, const N: usize>(b: &mut Binder, type_name: &str, values: [(&str, T); N]) {
    b.namespace(type_name, |b| {
        for (name, value) in values {
            b.constant(name, value);
        }
    });
}

fn bind_vector2(b: &mut Binder) {
    let mut t = b.plain::<Vector2>("Vector2");
    t.doc("A point or a direction in a plane, such as the canvas.");
    t.constructor(Vector2::new).params(["x", "y"]);
    comparable_and_printable!(t: Vector2, 2);
    arithmetic!(t: Vector2, Vec2::from, Vector2::from);
    blending!(t: Vector2, Vec2::from, Vector2::from);
    measures!(t: Vector2, Vec2::from, Vector2::from);
    geometry!(t: Vector2, Vec2::from, Vector2::from);
    t.method("angle", |a: Vector2| Vec2::from(a).to_angle().to_degrees())
        .doc("The degrees from +X towards +Y, from -180 to 180.");
    t.method("rotated", |a: Vector2, degrees: f32| {
        Vector2::from(Vec2::from_angle(degrees.to_radians()).rotate(a.into()))
    })
    .params(["degrees"])
    .doc("It, turned from +X towards +Y.");
    constants(b, "Vector2", [("Zero", Vec2::ZERO), ("One", Vec2::ONE)].map(|(name, it)| (name, Vector2::from(it))));
}

fn extend_vector3(b: &mut Binder) {
    let mut t = b.extend::<Vector3>();
    comparable_and_printable!(t: Vector3, 3);
    blending!(t: Vector3, vec3, vector3);
    geometry!(t: Vector3, vec3, vector3);
    t.method("angleTo", |a: Vector3, b: Vector3| Vec2::new(a.dot(b), a.cross(b).length()).to_angle().to_degrees())
        .params(["other"])
        .doc("The degrees between two directions, from 0 to 180.");
    let directions = [
        ("Zero", [0.0, 0.0, 0.0]),
        ("One", [1.0, 1.0, 1.0]),
        ("Right", [1.0, 0.0, 0.0]),
        ("Left", [-1.0, 0.0, 0.0]),
        ("Up", [0.0, 1.0, 0.0]),
        ("Down", [0.0, -1.0, 0.0]),
        ("Back", [0.0, 0.0, 1.0]),
        ("Forward", [0.0, 0.0, -1.0]),
    ];
    constants(b, "Vector3", directions.map(|(name, parts)| (name, vector3(Vec3::from_array(parts)))));
}

fn bind_vector4(b: &mut Binder) {
    let mut t = b.plain::<Vector4>("Vector4");
    t.doc("Four numbers.");
    t.constructor(Vector4::new).params(["x", "y", "z", "w"]);
    comparable_and_printable!(t: Vector4, 4);
    arithmetic!(t: Vector4, Vec4::from, Vector4::from);
    blending!(t: Vector4, Vec4::from, Vector4::from);
    measures!(t: Vector4, Vec4::from, Vector4::from);
    geometry!(t: Vector4, Vec4::from, Vector4::from);
    constants(b, "Vector4", [("Zero", Vec4::ZERO), ("One", Vec4::ONE)].map(|(name, it)| (name, Vector4::from(it))));
}

fn bind_color(b: &mut Binder) {
    let mut t = b.plain::<Color>("Color");
    t.doc("A colour in sRGB, and its opacity. Each part is from 0 to 1.");
    t.constructor(Color::new).params(["r", "g", "b", "a = 1"]);
    comparable_and_printable!(t: Color, 4);
    arithmetic!(t: Color, Vec4::from, Color::from);
    blending!(t: Color, Vec4::from, Color::from);
    t.method("withAlpha", |color: Color, a: f32| Color { a, ..color })
        .params(["alpha"])
        .doc("The same colour with another opacity.");
    let palette = [
        ("White", [1.0, 1.0, 1.0, 1.0]),
        ("Grey", [0.5, 0.5, 0.5, 1.0]),
        ("Black", [0.0, 0.0, 0.0, 1.0]),
        ("Red", [1.0, 0.0, 0.0, 1.0]),
        ("Green", [0.0, 1.0, 0.0, 1.0]),
        ("Blue", [0.0, 0.0, 1.0, 1.0]),
        ("Yellow", [1.0, 1.0, 0.0, 1.0]),
        ("Cyan", [0.0, 1.0, 1.0, 1.0]),
        ("Magenta", [1.0, 0.0, 1.0, 1.0]),
        ("Clear", [0.0, 0.0, 0.0, 0.0]),
    ];
    constants(b, "Color", palette.map(|(name, parts)| (name, Color::from(parts))));
    b.namespace("Color", |b| {
        b.function("FromHsv", from_hsv)
            .params(["hue", "saturation", "value"])
            .doc("An opaque colour from a hue in degrees, and a saturation and a brightness from 0 to 1.");
    });
}

fn from_hsv(hue: f32, saturation: f32, value: f32) -> Color {
    let part = |offset: f32| {
        let sector = (offset + hue / 60.0).rem_euclid(6.0);
        value * (1.0 - saturation * sector.min(4.0 - sector).clamp(0.0, 1.0))
    };
    Color::new(part(5.0), part(3.0), part(1.0), 1.0)
}
