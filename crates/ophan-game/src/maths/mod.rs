//! The maths types of the Script API, and the random generator.
//!
//! The types only carry numbers. The arithmetic is `glam`'s, built without SIMD and with `libm`, so that it gives the
//! same bits on every platform.

mod random;

use std::fmt;

use glam::{EulerRot, Quat, Vec2, Vec3, Vec4};
use ophan::erased::{self, ValueRef};
use ophan::{Vector3, plain_type};

pub(crate) use random::{Random, Sequences};

/// Declares a struct of `f32`s that scripts see as a plain type, and that converts to and from an array and its twin.
macro_rules! numbers {
    ($(#[$attribute:meta])* $name:ident { $($field:ident),+ } = [f32; $count:literal] = $twin:ident) => {
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug, PartialEq)]
        #[allow(missing_docs, reason = "the names say it all")]
        pub struct $name {
            $(pub $field: f32,)+
        }

        plain_type!($name { $($field: f32),+ });

        impl $name {
            /// One with these parts.
            pub const fn new($($field: f32),+) -> Self {
                Self { $($field),+ }
            }
        }

        impl From<[f32; $count]> for $name {
            fn from([$($field),+]: [f32; $count]) -> Self {
                Self { $($field),+ }
            }
        }

        impl From<$name> for [f32; $count] {
            fn from(value: $name) -> Self {
                [$(value.$field),+]
            }
        }

        impl From<$twin> for $name {
            fn from(twin: $twin) -> Self {
                twin.to_array().into()
            }
        }

        impl From<$name> for $twin {
            fn from(value: $name) -> Self {
                Self::from_array(value.into())
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str(&tuple_text(&[$(self.$field),+]))
            }
        }
    };
}

numbers! {
    /// A point or a direction in a plane, such as the canvas.
    #[derive(Default)]
    Vector2 { x, y } = [f32; 2] = Vec2
}

numbers! {
    /// Four numbers.
    #[derive(Default)]
    Vector4 { x, y, z, w } = [f32; 4] = Vec4
}

numbers! {
    /// A rotation.
    Quaternion { x, y, z, w } = [f32; 4] = Quat
}

numbers! {
    /// A colour in sRGB, and its opacity. Each part is from 0 to 1.
    Color { r, g, b, a } = [f32; 4] = Vec4
}

impl Quaternion {
    /// No rotation.
    pub const IDENTITY: Self = Self::new(0.0, 0.0, 0.0, 1.0);

    /// The rotation that it stands for, whatever its length. Zeros, which a script's new array holds, stand for none;
    /// what is not finite stays so.
    pub(crate) fn to_unit(self) -> Quat {
        match Quat::from(self) {
            rotation if rotation.is_normalized() || !rotation.is_finite() => rotation,
            rotation => unit(rotation.into()),
        }
    }
}

impl Default for Quaternion {
    fn default() -> Self {
        Self::IDENTITY
    }
}

impl Color {
    /// Opaque white.
    pub const WHITE: Self = Self::new(1.0, 1.0, 1.0, 1.0);
}

/// Where a ray met a body.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct RayHit {
    /// The point, in world space.
    pub position: Vector3,
    /// The direction that the surface faces there.
    pub normal: Vector3,
    /// How far the point is from the ray's origin.
    pub distance: f32,
    /// Whose body it is. Scripts know this as `entityId`.
    pub entity: u32,
}

impl ophan::Plain for RayHit {
    type Fields = (Vector3, Vector3, f32, u32);
    const FIELD_NAMES: &[&str] = &["position", "normal", "distance", "entityId"];

    fn to_fields(self) -> Self::Fields {
        (self.position, self.normal, self.distance, self.entity)
    }

    fn from_fields((position, normal, distance, entity): Self::Fields) -> Option<Self> {
        Some(Self { position, normal, distance, entity })
    }
}

#[inline(always)]
pub(crate) fn vec3(Vector3 { x, y, z }: Vector3) -> Vec3 {
    Vec3 { x, y, z }
}

#[inline(always)]
pub(crate) fn vector3(Vec3 { x, y, z }: Vec3) -> Vector3 {
    Vector3 { x, y, z }
}

/// The rotation with these parts at a length of 1, or no rotation if they have no direction.
pub(crate) fn unit(parts: Vec4) -> Quat {
    parts.try_normalize().map_or(Quat::IDENTITY, Quat::from_vec4)
}

/// The rotation by these degrees about X, Y and Z, applied Z, then X, then Y.
pub(crate) fn from_degrees(degrees: Vec3) -> Quat {
    let radians = degrees.map(f32::to_radians);
    Quat::from_euler(EulerRot::YXZ, radians.y, radians.x, radians.z)
}

/// The inverse of [`from_degrees`].
pub(crate) fn to_degrees(rotation: Quat) -> Vec3 {
    let (y, x, z) = rotation.to_euler(EulerRot::YXZ);
    // Adding zero turns a negative zero into the one that people expect to see printed.
    Vec3::new(x, y, z).map(f32::to_degrees) + 0.0
}

/// `(1, 2.5, 3)`
pub(crate) fn tuple_text(parts: &[f32]) -> String {
    format!("({})", parts.iter().map(f32::to_string).collect::<Vec<_>>().join(", "))
}

/// How a script's value is printed, if it is a vector, a rotation or a colour.
pub(crate) fn text(value: ValueRef) -> Option<String> {
    let as_vector3 = erased::read(value).map(|Vector3 { x, y, z }| tuple_text(&[x, y, z]));
    as_vector3
        .or_else(|_| erased::read(value).map(|it: Vector2| it.to_string()))
        .or_else(|_| erased::read(value).map(|it: Vector4| it.to_string()))
        .or_else(|_| erased::read(value).map(|it: Quaternion| it.to_string()))
        .or_else(|_| erased::read(value).map(|it: Color| it.to_string()))
        .ok()
}
