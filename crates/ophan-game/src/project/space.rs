//! The manifest's settings for physics and navigation.

use glam::Vec3;

use super::document::{Field, Table};
use crate::LoadError;
use crate::navigation::Walker;
use crate::state::State;

const EARTH_GRAVITY: Vec3 = Vec3::new(0.0, -9.81, 0.0);
const MAX_GRAVITY: f32 = 100_000.0;

#[derive(Clone, Copy)]
pub(crate) struct Space {
    gravity: Vec3,
    walker: Walker,
}

impl Space {
    /// Reads `gravity` and `[navigation]` from the manifest's top table.
    pub(super) fn read(top: Table) -> Result<Self, LoadError> {
        Ok(Self {
            gravity: top.optional("gravity", read_gravity)?.unwrap_or(EARTH_GRAVITY),
            walker: top.optional("navigation", read_walker)?.unwrap_or_default(),
        })
    }

    pub fn apply(self, state: &State) {
        state.physics.borrow_mut().set_gravity(self.gravity);
        state.navigation.borrow_mut().set_walker(self.walker);
    }
}

fn read_gravity(field: Field) -> Result<Vec3, LoadError> {
    let gravity = Vec3::from(field.vector()?);
    if gravity.length() > MAX_GRAVITY {
        return Err(field.expected(format_args!("no stronger than {MAX_GRAVITY}")));
    }
    Ok(gravity)
}

fn read_walker(field: Field) -> Result<Walker, LoadError> {
    let table = field.table()?;
    table.allow_keys(&["radius", "height"])?;
    let metres = |key, least: f64| {
        table.optional(key, |field| match field.number()? {
            number if (least..=1000.0).contains(&number) => Ok(number as f32),
            _ => Err(field.expected(format_args!("a number from {least} to 1000"))),
        })
    };
    let Walker { radius, height } = Walker::default();
    Ok(Walker { radius: metres("radius", 0.0)?.unwrap_or(radius), height: metres("height", 0.01)?.unwrap_or(height) })
}
