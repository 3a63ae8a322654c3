//! A quaternion from another library, bound in three steps: describe the type, declare it, and add its members.

use ophan::{Binder, Engine, Order, Vector3, plain_type};

#[derive(Clone, Copy, PartialEq)]
struct Quat {
    x: f32,
    y: f32,
    z: f32,
    w: f32,
}

impl Quat {
    const IDENTITY: Self = Self { x: 0.0, y: 0.0, z: 0.0, w: 1.0 };

    fn about(axis: Vector3, radians: f32) -> Self {
        let (sin, w) = (radians / 2.0).sin_cos();
        let Vector3 { x, y, z } = axis * sin;
        Self { x, y, z, w }
    }

    fn rotate(&self, v: Vector3) -> Vector3 {
        let axis = Vector3::new(self.x, self.y, self.z);
        v + axis.cross(axis.cross(v) + v * self.w) * 2.0
    }
}

/// What the host's own reflection knows of a type.
struct Reflected {
    editor_icon: &'static str,
}

// Step one describes the type. That is all it takes to work in fields, arrays and dictionaries.
plain_type!(Quat { x: f32, y: f32, z: f32, w: f32 });

/// Step two declares it, under a name of its own.
fn declare(b: &mut Binder) {
    b.plain::<Quat>("FQuat").doc("A rotation.").user_data(Reflected { editor_icon: "compass" });
}

/// Step three adds its members. A free function whose first parameter is the type makes a method too.
fn add_members(b: &mut Binder) {
    let mut quat = b.extend::<Quat>();
    quat.constructor(Quat::about).params(["axis", "radians"]);
    quat.method("RotateVector", Quat::rotate).params(["vector"]).doc("Turns a vector.");
    quat.method("opEquals", Quat::eq);
    quat.method("Inverse", inverse);
    b.namespace("FQuat", |b| {
        b.constant("Identity", Quat::IDENTITY);
    });
}

fn inverse(q: Quat) -> Quat {
    Quat { x: -q.x, y: -q.y, z: -q.z, ..q }
}

pub fn main() -> ophan::Result<()> {
    let engine = Engine::new();
    engine.bind(|b| {
        b.at(Order::LATE, add_members);
        b.at(Order::EARLY, declare);
    })?;
    let turned: Vector3 = engine.eval("FQuat(Vector3(0, 1, 0), acos(0)).Inverse().RotateVector(Vector3(1, 0, 0))")?;
    assert!((turned - Vector3::new(0.0, 0.0, 1.0)).length() < 1e-6);
    assert_eq!(engine.eval::<i32>("(array<FQuat> = {FQuat(), FQuat::Identity}).find(FQuat::Identity)")?, 1);

    let element = engine.type_named("array<FQuat>")?.arguments()[0].clone();
    assert_eq!(element.user_data::<Reflected>().map(|it| it.editor_icon), Some("compass"));
    Ok(())
}
