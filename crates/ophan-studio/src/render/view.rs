//! Where the camera and the sun look from.

use bytemuck::{Pod, Zeroable};
use glam::{EulerRot, Mat4, Quat, Vec3, Vec4};
use ophan_game::{Drawn, Id, Transform};

use super::passes::SHADOW_SIZE;

const NEAR: f32 = 0.05;
const DEFAULT_FIELD_OF_VIEW: f32 = 50.0;
/// Shadows cover a whole scene up to this radius, and in a larger one this much in front of the camera.
const MAX_SHADOW_RADIUS: f32 = 40.0;

/// What every shader knows of a frame.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct View {
    to_clip: [f32; 16],
    to_shadow: [f32; 16],
    /// Takes a point of the screen to the direction in which it is seen.
    to_ray: [f32; 16],
    eye: [f32; 4],
    /// Towards the sun, and the width of a texel of its shadows.
    sun: [f32; 4],
}

impl View {
    pub fn new(pose: Transform, field_of_view: f32, aspect: f32, drawn: &[Drawn]) -> Self {
        let spread = (field_of_view.to_radians() / 2.0).tan();
        // Depth falls from 1 at the near plane to 0 at infinity, which spends a float's precision evenly.
        let projection = Mat4::from_cols(Vec4::X / (spread * aspect), Vec4::Y / spread, Vec4::NEG_W, Vec4::Z * NEAR);
        let to_clip = projection * Mat4::from_rotation_translation(pose.rotation, pose.position).inverse();
        let to_ray = Mat4::from_quat(pose.rotation) * Mat4::from_scale(Vec3::new(spread * aspect, spread, -1.0));

        let (centre, radius) = match bounds(drawn) {
            (centre, radius) if radius <= MAX_SHADOW_RADIUS => (centre, (radius / 4.0).ceil() * 4.0),
            _ => (pose.position + pose.rotation * Vec3::NEG_Z * MAX_SHADOW_RADIUS * 0.7, MAX_SHADOW_RADIUS),
        };
        let (sun, texel) = (Quat::from_euler(EulerRot::YXZ, 0.7, -0.95, 0.0), 2.0 * radius / SHADOW_SIZE as f32);
        // Moving by whole texels keeps the edges of shadows from crawling.
        let centre = (sun.inverse() * centre / texel).round() * texel;
        let to_shadow = Mat4::from_translation(Vec3::Z * 0.5)
            * Mat4::from_scale(Vec3::new(1.0, 1.0, 0.125) / radius)
            * Mat4::from_translation(-centre)
            * Mat4::from_quat(sun.inverse());
        Self {
            to_clip: to_clip.to_cols_array(),
            to_shadow: to_shadow.to_cols_array(),
            to_ray: to_ray.to_cols_array(),
            eye: pose.position.extend(1.0).into(),
            sun: (sun * Vec3::Z).extend(texel).into(),
        }
    }

    pub fn eye(&self) -> Vec3 {
        Vec4::from(self.eye).truncate()
    }
}

/// The view of a scene that has no camera. It is chosen once, so that it does not chase what falls.
#[derive(Default)]
pub struct DefaultCamera(Option<(Option<Id>, Transform)>);

impl DefaultCamera {
    pub fn of(&mut self, drawn: &[Drawn]) -> (Transform, f32) {
        // Ids only grow, so the scene has changed once all that was seen is gone.
        self.0.take_if(|(last, _)| drawn.first().is_some_and(|first| Some(first.id) > *last));
        let (_, pose) = *self.0.get_or_insert_with(|| {
            let ((centre, radius), rotation) = (bounds(drawn), Quat::from_euler(EulerRot::YXZ, 0.0, -0.55, 0.0));
            let distance = radius.max(3.0) * 0.8 / (DEFAULT_FIELD_OF_VIEW.to_radians() / 2.0).sin();
            (drawn.last().map(|last| last.id), Transform::new(centre + rotation * Vec3::Z * distance, rotation))
        });
        (pose, DEFAULT_FIELD_OF_VIEW)
    }
}

/// The centre and the radius of a sphere around the entities.
fn bounds(drawn: &[Drawn]) -> (Vec3, f32) {
    let corners = drawn.iter().map(|it| (it.transform.position, (it.transform.rotation * it.size).abs() / 2.0));
    let boxes = corners.map(|(centre, half)| (centre - half, centre + half));
    let (least, most) = boxes.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or_default();
    (least.midpoint(most), (least.distance(most) / 2.0).max(1.0))
}
