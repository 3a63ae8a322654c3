//! The triangles of the built-in shapes, each one unit across.

use std::f32::consts::{PI, TAU};

use glam::{Quat, Vec3};
use ophan_game::Shape;

use super::meshes::Vertex;

const SIDES: u32 = 32;
const RINGS_IN_A_HALF: u32 = 8;

#[derive(Default)]
pub struct Builder {
    pub vertices: Vec<Vertex>,
    pub indices: Vec<u32>,
}

/// A point of an outline that is turned about Y: its radius and height, its normal's, and which end of a capsule it is.
struct Station {
    at: (f32, f32),
    normal: (f32, f32),
    end: f32,
}

pub fn build(shape: Shape) -> Builder {
    let mut builder = Builder::default();
    let flat = |at, normal| Station { at, normal, end: 0.0 };
    let facing_z = Quat::from_rotation_x(PI / 2.0);
    match shape {
        Shape::Sphere | Shape::Capsule => {
            let half = |end: f32| {
                (0..=RINGS_IN_A_HALF).map(move |ring| {
                    let (sine, cosine) = (PI / 2.0 * (ring as f32 / RINGS_IN_A_HALF as f32 + end.min(0.0))).sin_cos();
                    Station { at: (cosine / 2.0, sine / 2.0), normal: (cosine, sine), end }
                })
            };
            builder.turn(Quat::IDENTITY, half(-1.0).chain(half(1.0)));
        }
        Shape::Cylinder => {
            builder.turn(Quat::IDENTITY, [flat((0.0, -0.5), (0.0, -1.0)), flat((0.5, -0.5), (0.0, -1.0))]);
            builder.turn(Quat::IDENTITY, [flat((0.5, -0.5), (1.0, 0.0)), flat((0.5, 0.5), (1.0, 0.0))]);
            builder.turn(Quat::IDENTITY, [flat((0.5, 0.5), (0.0, 1.0)), flat((0.0, 0.5), (0.0, 1.0))]);
        }
        Shape::Circle2D => {
            for rotation in [facing_z, facing_z.inverse()] {
                builder.turn(rotation, [flat((0.5, 0.0), (0.0, 1.0)), flat((0.0, 0.0), (0.0, 1.0))]);
            }
        }
        Shape::Plane => [Vec3::Y, Vec3::NEG_Y].into_iter().for_each(|normal| builder.square(normal, 0.0)),
        Shape::Rectangle2D => [Vec3::Z, Vec3::NEG_Z].into_iter().for_each(|normal| builder.square(normal, 0.0)),
        _ => Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]).for_each(|normal| builder.square(normal, 0.5)),
    }
    builder
}

impl Builder {
    fn square(&mut self, normal: Vec3, offset: f32) {
        let across = Vec3::new(normal.y, normal.z, normal.x);
        let (along, first) = (normal.cross(across), self.vertices.len() as u32);
        let corners = [-across - along, across - along, across + along, along - across];
        self.vertices.extend(corners.map(|corner| Vertex::new(normal * offset + corner / 2.0, normal)));
        self.indices.extend([0, 1, 2, 0, 2, 3].map(|corner| first + corner));
    }

    /// Adds the surface of an outline that runs from the bottom to the top.
    fn turn(&mut self, rotation: Quat, outline: impl IntoIterator<Item = Station>) {
        for (index, Station { at, normal, end }) in outline.into_iter().enumerate() {
            let ring = self.vertices.len() as u32;
            for side in 0..SIDES {
                let turned = rotation * Quat::from_rotation_y(TAU * side as f32 / SIDES as f32);
                let place = |(radius, height)| turned * Vec3::new(radius, height, 0.0);
                self.vertices.push(Vertex { weights: [end, 0.0, 0.0, 0.0], ..Vertex::new(place(at), place(normal)) });
                if index > 0 {
                    let (here, next) = (ring + side, ring + (side + 1) % SIDES);
                    self.indices.extend([here - SIDES, next - SIDES, next, here - SIDES, next, here]);
                }
            }
        }
    }
}
