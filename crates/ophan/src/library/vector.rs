//! `Vector3`. Each operation is an intrinsic, and the Rust here is what those must equal.

use std::ops::{Add, Div, Mul, Neg, Sub};

use ophan_types::Intrinsic::{self, Binary, BinaryAssign};
use ophan_types::numeric::{BinaryOp, UnaryOp};

use crate::{Binder, Itself, plain_type};

/// The standard library's `Vector3`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[allow(missing_docs, reason = "the names say it all")]
pub struct Vector3 {
    pub x: f32,
    pub y: f32,
    pub z: f32,
}

plain_type!(Vector3 { x: f32, y: f32, z: f32 });

impl Vector3 {
    /// A vector with these parts.
    #[inline]
    pub const fn new(x: f32, y: f32, z: f32) -> Self {
        Self { x, y, z }
    }

    /// The dot product.
    #[inline]
    pub fn dot(self, other: Self) -> f32 {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    /// The cross product.
    #[inline]
    pub fn cross(self, other: Self) -> Self {
        let (a, b) = (self, other);
        Self::new(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x)
    }

    /// The distance from the origin.
    #[inline]
    pub fn length(self) -> f32 {
        self.dot(self).sqrt()
    }
}

macro_rules! operators {
    ($($operator:ident::$method:ident($other:ident: $ty:ty) = $x:expr, $y:expr, $z:expr;)*) => {$(
        impl $operator<$ty> for Vector3 {
            type Output = Self;

            #[inline]
            fn $method(self, $other: $ty) -> Self {
                Self::new(self.x.$method($x), self.y.$method($y), self.z.$method($z))
            }
        }
    )*};
}

operators! {
    Add::add(other: Self) = other.x, other.y, other.z;
    Sub::sub(other: Self) = other.x, other.y, other.z;
    Mul::mul(factor: f32) = factor, factor, factor;
    Div::div(divisor: f32) = divisor, divisor, divisor;
}

impl Neg for Vector3 {
    type Output = Self;

    #[inline]
    fn neg(self) -> Self {
        Self::new(-self.x, -self.y, -self.z)
    }
}

impl From<[f32; 3]> for Vector3 {
    #[inline]
    fn from([x, y, z]: [f32; 3]) -> Self {
        Self { x, y, z }
    }
}

impl From<Vector3> for [f32; 3] {
    #[inline]
    fn from(vector: Vector3) -> Self {
        [vector.x, vector.y, vector.z]
    }
}

/// The body of a compound assignment.
pub(super) fn assign<T>(target: &mut T, value: T) -> Itself {
    *target = value;
    Itself
}

pub(super) fn bind(b: &mut Binder) {
    type V = Vector3;
    let mut t = b.plain::<V>("Vector3");
    t.doc("A point or a direction in space.");
    t.constructor(V::new).params(["x", "y", "z"]).intrinsic(Intrinsic::FromLanes);
    t.method("opAdd", |a: V, b: &V| a + *b).params(["other"]).intrinsic(Binary(BinaryOp::Add));
    t.method("opSub", |a: V, b: &V| a - *b).params(["other"]).intrinsic(Binary(BinaryOp::Sub));
    t.method("opMul", V::mul).params(["factor"]).intrinsic(Binary(BinaryOp::Mul));
    t.method("opMul_r", V::mul).params(["factor"]).intrinsic(Binary(BinaryOp::Mul));
    t.method("opDiv", V::div).params(["divisor"]).intrinsic(Binary(BinaryOp::Div));
    t.method("opNeg", V::neg).intrinsic(Intrinsic::Unary(UnaryOp::Neg));
    t.method("opAddAssign", |a: &mut V, b: &V| assign(a, *a + *b))
        .params(["other"])
        .intrinsic(BinaryAssign(BinaryOp::Add));
    t.method("opSubAssign", |a: &mut V, b: &V| assign(a, *a - *b))
        .params(["other"])
        .intrinsic(BinaryAssign(BinaryOp::Sub));
    t.method("opMulAssign", |a: &mut V, k: f32| assign(a, *a * k))
        .params(["factor"])
        .intrinsic(BinaryAssign(BinaryOp::Mul));
    t.method("dot", |a: V, b: &V| a.dot(*b)).params(["other"]).intrinsic(Intrinsic::Dot).doc("The dot product.");
    t.method("cross", |a: V, b: &V| a.cross(*b))
        .params(["other"])
        .intrinsic(Intrinsic::Cross)
        .doc("The cross product.");
    t.method("length", V::length).intrinsic(Intrinsic::Length).doc("The distance from the origin.");
}
