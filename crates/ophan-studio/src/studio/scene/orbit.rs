//! The camera that circles a point, and the way between the world and the screen.

use eframe::egui::{Pos2, Rect, Vec2, vec2};
use glam::{EulerRot, Quat, Vec3};
use ophan_game::Transform;

/// From the bottom of the view to its top, in degrees.
pub const FIELD_OF_VIEW: f32 = 50.0;
const RADIANS_A_POINT: f32 = 0.008;
const NEAR: f32 = 0.05;

pub struct Orbit {
    target: Vec3,
    yaw: f32,
    pitch: f32,
    distance: f32,
}

impl Default for Orbit {
    fn default() -> Self {
        Self { target: Vec3::ZERO, yaw: 0.5, pitch: -0.5, distance: 10.0 }
    }
}

impl Orbit {
    pub fn pose(&self) -> Transform {
        let rotation = Quat::from_euler(EulerRot::YXZ, self.yaw, self.pitch, 0.0);
        Transform::new(self.target + rotation * Vec3::Z * self.distance, rotation)
    }

    pub fn turn(&mut self, drag: Vec2) {
        self.yaw -= drag.x * RADIANS_A_POINT;
        self.pitch = (self.pitch - drag.y * RADIANS_A_POINT).clamp(-1.55, 1.55);
    }

    pub fn pan(&mut self, drag: Vec2, view: Rect) {
        self.target += self.pose().rotation * Vec3::new(-drag.x, drag.y, 0.0) * self.distance / focal_length(view);
    }

    pub fn zoom(&mut self, factor: f32) {
        self.distance = (self.distance / factor).clamp(0.2, 5000.0);
    }

    /// Fills the view with a box.
    pub fn frame(&mut self, min: Vec3, max: Vec3) {
        (self.target, self.distance) = (min.midpoint(max), (min.distance(max) * 1.05).clamp(5.0, 5000.0));
    }

    /// Nothing for a point that is behind the camera.
    pub fn project(&self, point: Vec3, view: Rect) -> Option<Pos2> {
        let seen = Some(self.pose().to_inner(point)).filter(|seen| seen.z < -NEAR)?;
        Some(view.center() + vec2(seen.x, -seen.y) / -seen.z * focal_length(view))
    }

    /// The direction from the camera through a point of the screen.
    pub fn ray(&self, point: Pos2, view: Rect) -> Vec3 {
        let offset = point - view.center();
        self.pose().rotation * Vec3::new(offset.x, -offset.y, -focal_length(view)).normalize()
    }

    /// How many metres a point of the screen covers at a place in the world.
    pub fn scale_at(&self, point: Vec3, view: Rect) -> f32 {
        -self.pose().to_inner(point).z / focal_length(view)
    }
}

fn focal_length(view: Rect) -> f32 {
    view.height().max(1.0) / 2.0 / (FIELD_OF_VIEW.to_radians() / 2.0).tan()
}
