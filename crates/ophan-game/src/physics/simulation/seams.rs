//! Lets a box slide over a floor that is made of tiles.
//!
//! A body sinks a hair's breadth into what it stands on, and so would run into the side of the next tile.

use rapier3d::prelude::{ContactModificationContext, PhysicsHooks};

/// The highest edge that is slid over, in metres and as a share of the body's height.
const MAX_EDGE: f32 = 0.02;
const MAX_SHARE: f32 = 0.1;
/// The sine of the angle to the horizontal below which a contact is with a side.
const SIDE_SLOPE: f32 = 0.5;

/// For the colliders of anchored solids.
pub(super) struct Seams;

impl PhysicsHooks for Seams {
    fn modify_solver_contacts(&self, context: &mut ContactModificationContext) {
        if context.rigid().is_none_or(|contacts| contacts.normal.y.abs() > SIDE_SLOPE) {
            return;
        }
        let mut pair = [context.collider1, context.collider2];
        if context.rigid_body1.is_some_and(|body| context.bodies[body].is_dynamic()) {
            pair.reverse();
        }
        let [tile, body] = pair.map(|collider| context.colliders[collider].compute_aabb());
        if tile.maxs.y - body.mins.y <= MAX_EDGE.min(MAX_SHARE * body.extents().y)
            && let Some(contacts) = context.rigid_mut()
        {
            contacts.solver_contacts.clear();
        }
    }
}
