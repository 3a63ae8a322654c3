//! The maths types, and the helpers for numbers.
//!
//! The helpers are in the namespace `Math`, since many scripts bring a `Clamp` or a `Lerp` of their own.

use std::f32::consts::{PI, TAU};

use ophan::Binder;

use super::{rotations, vectors};

pub(super) fn bind(b: &mut Binder) {
    vectors::bind(b);
    rotations::bind(b);
    b.namespace("Math", bind_numbers);
}

fn bind_numbers(b: &mut Binder) {
    b.constant("Pi", PI).doc("Half a turn, in radians.");
    b.constant("Tau", TAU).doc("A whole turn, in radians.");
    b.function("Radians", f32::to_radians).params(["degrees"]).doc("An angle in radians.");
    b.function("Degrees", f32::to_degrees).params(["radians"]).doc("An angle in degrees.");
    b.function("Min", min).params(["a", "b"]).doc("The lesser number.");
    b.function("Max", max).params(["a", "b"]).doc("The greater number.");
    b.function("Clamp", clamp).params(["value", "min", "max"]).doc("The nearest number from `min` to `max`.");
    b.function("Round", f32::round).params(["value"]).doc("The nearest whole number. A half goes away from zero.");
    b.function("Sign", |value: f32| if value == 0.0 { 0.0 } else { value.signum() })
        .params(["value"])
        .doc("-1, 0 or 1.");
    b.function("Lerp", |a: f32, b: f32, t: f32| a * (1.0 - t) + b * t)
        .params(["a", "b", "t"])
        .doc("`a` where `t` is 0, `b` where it is 1, and along the line through them elsewhere.");
    b.function("InverseLerp", inverse_lerp)
        .params(["a", "b", "value"])
        .doc("The `t` for which `Lerp` gives `value`, or 0 if `a` and `b` are the same.");
    b.function("SmoothStep", |a: f32, b: f32, value: f32| {
        let t = clamp(inverse_lerp(a, b, value), 0.0, 1.0);
        t * t * (3.0 - 2.0 * t)
    })
    .params(["a", "b", "value"])
    .doc("Eases from 0 to 1 as `value` goes from `a` to `b`.");
    b.function("MoveTowards", |value: f32, target: f32, step: f32| {
        if (target - value).abs() <= step { target } else { value + (target - value).signum() * step }
    })
    .params(["value", "target", "step"])
    .doc("The number that is `step` nearer to `target`, and never past it.");
    b.function("Wrap", wrap)
        .params(["value", "min", "max"])
        .doc("Brings `value` to at least `min` and less than `max`, as a clock does with hours.");
    b.function("DeltaAngle", |from: f32, to: f32| wrap(to - from, -180.0, 180.0))
        .params(["source", "target"])
        .doc("The shortest turn between two angles, in degrees.");
}

// `f32::min` and `f32::max` may give either zero for 0 and -0, depending on the processor.
fn min(a: f32, b: f32) -> f32 {
    if b < a { b } else { a }
}

fn max(a: f32, b: f32) -> f32 {
    if b > a { b } else { a }
}

fn clamp(value: f32, least: f32, most: f32) -> f32 {
    min(max(value, least), most)
}

fn inverse_lerp(a: f32, b: f32, value: f32) -> f32 {
    if a == b { 0.0 } else { (value - a) / (b - a) }
}

fn wrap(value: f32, least: f32, limit: f32) -> f32 {
    let wrapped = least + (value - least).rem_euclid(limit - least);
    if wrapped < limit { wrapped } else { least }
}
