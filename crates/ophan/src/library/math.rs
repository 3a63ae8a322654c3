//! Maths on single numbers. It comes from `libm`, so every platform gives the same bits.

use ophan_types::Intrinsic::{Contained, Unary};
use ophan_types::numeric::UnaryOp;

use crate::Binder;

/// Binds the same functions for either precision. `log` and `pow` always work in double precision: `libm`'s
/// single-precision ones often miss the nearest `float`, which C libraries find.
macro_rules! bind_precision {
    ($b:ident, $ty:ty) => {{
        type M = libm::Libm<$ty>;
        bind_precision!(@unary $b, $ty:
            "sin" M::sin, "The sine of an angle in radians.";
            "cos" M::cos, "The cosine of an angle in radians.";
            "tan" M::tan, "The tangent of an angle in radians.";
            "asin" M::asin, "The arc sine, in radians.";
            "acos" M::acos, "The arc cosine, in radians.";
            "atan" M::atan, "The arc tangent, in radians.";
            "sinh" M::sinh, "The hyperbolic sine.";
            "cosh" M::cosh, "The hyperbolic cosine.";
            "tanh" M::tanh, "The hyperbolic tangent.";
            "log" |x: $ty| libm::log(x.into()) as $ty, "The natural logarithm.";
            "log10" M::log10, "The logarithm to base 10.";
            "fraction" |x| M::modf(x).0, "What is left after the whole part, with the same sign.";
            "sqrt" <$ty>::sqrt => Sqrt, "The square root.";
            "abs" <$ty>::abs => Abs, "The number without its sign.";
            "floor" M::floor => Floor, "The nearest whole number that is not greater.";
            "ceil" M::ceil => Ceil, "The nearest whole number that is not less.";
        );
        $b.function("atan2", M::atan2).params(["y", "x"]).intrinsic(Contained).doc("The angle of the point (x, y), in radians.");
        $b.function("pow", |x: $ty, y: $ty| libm::pow(x.into(), y.into()) as $ty).params(["base", "exponent"]).intrinsic(Contained).doc("The base raised to the exponent.");
    }};
    (@unary $b:ident, $ty:ty: $($name:literal $function:expr $(=> $op:ident)?, $doc:literal;)*) => {
        $($b.function::<_, (_, _, $ty, _)>($name, $function).params(["x"]).doc($doc).intrinsic(Contained)$(.intrinsic(Unary(UnaryOp::$op)))?;)*
    };
}

macro_rules! close_to {
    ($ty:ty) => {
        |a: $ty, b: $ty, epsilon: $ty| {
            let distance = (a - b).abs();
            a == b || (a == 0.0 || b == 0.0) && distance < epsilon || distance / (a.abs() + b.abs()) < epsilon
        }
    };
}

pub fn bind(b: &mut Binder) {
    bind_precision!(b, f32);
    b.namespace("f64", |b| {
        bind_precision!(b, f64);
        b.function("exp", libm::exp).params(["x"]).intrinsic(Contained).doc("e raised to this power.");
    });

    b.function("closeTo", close_to!(f32))
        .params(["a", "b", "epsilon = 0.00001f"])
        .doc("Whether two numbers differ by less than `epsilon`, relative to their size unless one is zero.");
    b.function("closeTo", close_to!(f64)).params(["a", "b", "epsilon = 0.0000000001"]);
    b.function("fpFromIEEE", f32::from_bits).params(["bits"]).doc("The number with these IEEE 754 bits.");
    b.function("fpFromIEEE", f64::from_bits).params(["bits"]);
    b.function("fpToIEEE", f32::to_bits).params(["x"]).doc("The IEEE 754 bits of a number.");
    b.function("fpToIEEE", f64::to_bits).params(["x"]);
}
