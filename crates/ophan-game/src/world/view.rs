//! What a renderer needs: the things to draw, and the camera to draw them from.

use glam::Vec3;

use super::components::{Lens, Look, Owner};
use super::{Geometry, Id, Part, Transform, World};

/// An entity that is to be drawn.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Drawn {
    /// The entity.
    pub id: Id,
    /// Its shape or model.
    pub geometry: Geometry,
    /// In world space.
    pub transform: Transform,
    /// A shape's full extent, or a model's scale.
    pub size: Vec3,
    /// sRGB and alpha, from 0 to 1.
    pub color: [f32; 4],
}

/// The entity that the world is seen from. It looks along its −Z.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Camera {
    /// The entity.
    pub id: Id,
    /// In world space.
    pub transform: Transform,
    /// From the bottom of the view to its top, in degrees.
    pub field_of_view: f32,
}

impl World {
    /// Every enabled, visible entity with a shape or a model, in the order of their ids.
    pub fn drawn(&self) -> Vec<Drawn> {
        let draw = |(&Owner(id), part, look): (&Owner, &Part, Option<&Look>)| {
            let look = look.cloned().unwrap_or_default();
            let geometry = part.geometry.clone().filter(|_| look.visible && self.is_enabled(id))?;
            let color = look.color.extend(look.opacity).into();
            Some(Drawn { id, geometry, transform: self.transform(id)?, size: part.size, color })
        };
        let mut drawn =
            Vec::from_iter(self.components.query::<(&Owner, &Part, Option<&Look>)>().iter().filter_map(draw));
        drawn.sort_unstable_by_key(|drawn| drawn.id);
        drawn
    }

    /// The enabled camera with the lowest id.
    pub fn camera(&self) -> Option<Camera> {
        let mut lenses = self.components.query::<(&Owner, &Lens)>();
        let cameras = lenses
            .iter()
            .inspect(|_| self.add_work(1))
            .filter(|(owner, lens)| lens.is_camera && self.is_enabled(owner.0));
        let (&Owner(id), lens) = cameras.min_by_key(|(owner, _)| owner.0)?;
        Some(Camera { id, transform: self.transform(id)?, field_of_view: lens.field_of_view })
    }
}
