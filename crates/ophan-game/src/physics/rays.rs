//! Ray casts.

use glam::Vec3;
use rapier3d::parry::bounding_volume::Aabb;
use rapier3d::parry::query::Ray;

use super::{MAX_DISTANCE, Physics};
use crate::maths::{RayHit, vector3};

/// A ray that starts on a surface is inside the body if it comes from this far inside.
const SURFACE_DEPTH: f32 = 1e-4;
/// Longer than any line through the space that has bodies.
const MAX_REACH: f32 = 10.0 * MAX_DISTANCE;

impl Physics {
    /// The first solid part along a ray, but for the bodies that contain its origin.
    pub fn raycast(&mut self, origin: Vec3, direction: Vec3, reach: f32) -> Option<RayHit> {
        if reach < 0.0 || origin.abs().max_element() > MAX_REACH {
            return None;
        }
        let direction = direction.as_dvec3().try_normalize()?.as_vec3();
        let index = self.solids.index();
        let behind = origin - direction * SURFACE_DEPTH;
        let spot = Aabb::new(behind, behind);
        let holders = index.near(&spot).filter(|solid| solid.part.can_collide && solid.contains(behind));
        let mut skipped = Vec::from_iter(holders.map(|solid| solid.body));
        skipped.sort_unstable();

        let ray = Ray::new(origin, direction);
        let (solid, hit) = index.cast(&ray, reach.min(MAX_REACH), |solid| {
            solid.part.can_collide && skipped.binary_search(&solid.body).is_err()
        })?;
        // Adding zero turns a negative zero into the one that people expect to see printed.
        let normal = hit.normal.normalize_or(-direction) + 0.0;
        let distance = hit.time_of_impact + 0.0;
        Some(RayHit { position: vector3(ray.point_at(distance)), normal: vector3(normal), distance, entity: solid.id })
    }
}
