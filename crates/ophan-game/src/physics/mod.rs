//! Bodies, contacts and rays.
//!
//! Every enabled shape or model has a [`Solid`], which follows the world whenever physics is asked something. The rest
//! takes from the solids only what it needs: `rapier` gets the loose bodies and the anchored ones near them, and
//! contacts are looked for only where a script listens. So a large, still level costs nothing from step to step.

mod forms;
mod rays;
mod simulation;
mod solids;
mod terrain;
mod touches;
mod tree;

use std::cell::RefMut;
use std::collections::BTreeSet;

use glam::Vec3;
use rapier3d::math::Pose;

use crate::state::State;
use crate::world::{Geometry, Id, Part, StateHasher, Transform, World};
use crate::{Entry, Level};
use forms::Forms;
pub(crate) use simulation::Push;
use simulation::Simulation;
pub(crate) use solids::Solid;
use solids::Solids;
use terrain::Terrain;
use touches::Touches;
pub(crate) use touches::{Contact, Interest, Phase};

/// Further from the origin than this, a `float` is too coarse to collide with, and an entity has no body.
const MAX_DISTANCE: f32 = 1e6;
/// About what it costs to bring one solid up to date, in fuel.
const SOLID_FUEL: usize = 8;
/// The fuel that is not charged to scripts between two phases, since the first to ask catches up for all.
const FREE_WORK: usize = 5_000_000;

#[derive(Default)]
pub(crate) struct Physics {
    forms: Forms,
    solids: Solids,
    simulation: Simulation,
    touches: Touches,
    terrain: Terrain,
    /// How much of [`FREE_WORK`] is gone.
    free_work_used: usize,
    /// The limits that have been reached. Each is mentioned once.
    limits_reached: Vec<&'static str>,
}

/// What the world says of an entity that has a body.
struct Reading {
    part: Part,
    body: Id,
    is_anchored: bool,
    pose: Pose,
}

impl State {
    /// Physics as the world is now, with whatever scripts have just moved, made or changed.
    pub(crate) fn physics(&self) -> RefMut<'_, Physics> {
        let mut physics = self.physics.borrow_mut();
        physics.follow(&mut self.world.borrow_mut(), self);
        physics
    }

    /// Makes the bodies of a scene that has just been loaded, so that no script pays for that.
    pub(crate) fn prepare_bodies(&self) {
        self.physics().forgive_work();
    }

    /// Plays one fixed step.
    pub(crate) fn step_physics(&self, dt: f32) {
        let mut physics = self.physics();
        for limit in physics.step(&mut self.world.borrow_mut(), dt) {
            if !physics.limits_reached.contains(&limit) {
                physics.limits_reached.push(limit);
                self.say(&Entry::new(Level::Notice, limit));
            }
        }
        physics.forgive_work();
    }

    /// Has the bodies of models made anew, from the files as they are now.
    pub(crate) fn forget_model_bodies(&self) {
        let (physics, world) = (&mut *self.physics.borrow_mut(), &mut *self.world.borrow_mut());
        physics.forms = Forms::default();
        let models = physics.solids.iter().filter(|solid| matches!(solid.part.geometry, Some(Geometry::Model(_))));
        for id in Vec::from_iter(models.map(|solid| solid.id)) {
            physics.remove_solid(id);
            world.unplace(id);
        }
    }

    /// Says which contacts of an entity its scripts want to hear of.
    pub(crate) fn listen_for_contacts(&self, entity: Id, interest: Interest) {
        if self.physics.borrow_mut().touches.listen(entity, interest) {
            self.world.borrow_mut().unplace(entity);
        }
    }

    /// The contacts of the steps since the last call, ordered by step, listener and other entity.
    pub(crate) fn take_contacts(&self) -> Vec<Contact> {
        self.physics.borrow_mut().touches.take()
    }

    /// Forgets the contacts of entities that are about to be destroyed, and gives an exit to what touches them.
    pub(crate) fn end_contacts(&self, doomed: &BTreeSet<Id>) -> Vec<Contact> {
        let mut physics = self.physics.borrow_mut();
        physics.forget_walkers(doomed);
        physics.touches.end(doomed)
    }
}

impl Physics {
    pub fn set_gravity(&mut self, gravity: Vec3) {
        self.simulation.set_gravity(gravity);
    }

    /// The linear and the angular velocity of the body that the entity is part of. An anchored one has none.
    pub fn velocities(&self, entity: Id) -> [Vec3; 2] {
        self.solids.get(entity).and_then(|solid| self.simulation.velocities(solid.body)).unwrap_or_default()
    }

    /// Acts on the body that the entity is part of, unless that is anchored or there is none.
    pub fn push(&mut self, entity: Id, push: Push, vector: Vec3) {
        if let Some(solid) = self.solids.get(entity) {
            self.simulation.push(solid.body, push, vector, &self.solids);
        }
    }

    /// The fuel that a script is to pay for the work since the last call.
    pub fn take_work(&mut self) -> usize {
        let work = self.solids.take_work();
        let free = work.min(FREE_WORK - self.free_work_used);
        self.free_work_used += free;
        work - free
    }

    /// Comes once in each frame, however many steps that has.
    pub fn end_frame(&mut self) {
        self.terrain.end_frame(&mut self.solids);
        self.forgive_work();
    }

    /// Ends a phase of the game's own, whose work no script pays for.
    fn forgive_work(&mut self) {
        self.solids.take_work();
        self.free_work_used = 0;
    }

    pub fn hash(&self, hasher: &mut StateHasher) {
        self.simulation.hash(hasher);
    }

    /// Returns the limits that the step ran into.
    fn step(&mut self, world: &mut World, dt: f32) -> impl Iterator<Item = &'static str> + use<> {
        for (body, pose) in self.simulation.step(&mut self.solids, dt) {
            // A body that has left the range of numbers stays where it last was.
            let _ = world.set_transform(body, Transform::new(pose.translation, pose.rotation));
        }
        // Only parts of loose bodies have moved, and the simulation knows where they are.
        for id in world.take_changed_shapes() {
            match pose_of(world.placement(id).transform) {
                Some(pose) => self.move_solid(id, pose, true),
                None => self.remove_solid(id),
            }
        }
        let has_seen_all = self.touches.step(&mut self.solids);
        let crowd = self.simulation.is_crowded().then_some(simulation::CROWD_NOTICE);
        crowd.into_iter().chain((!has_seen_all).then_some(touches::LIMIT_NOTICE))
    }

    fn follow(&mut self, world: &mut World, state: &State) {
        world.take_work();
        for id in world.take_changed_shapes() {
            self.solids.add_work(SOLID_FUEL);
            let reading = Reading::of(id, world);
            match (self.solids.get(id), reading) {
                (Some(solid), Some(reading)) if reading.is_like(solid) => {
                    if solid.place != reading.pose {
                        self.move_solid(id, reading.pose, false);
                        self.simulation.relocate(id, &self.solids, world);
                    }
                }
                (_, reading) => {
                    self.remove_solid(id);
                    reading.into_iter().for_each(|reading| self.add_solid(id, reading, world, state));
                }
            }
            self.touches.update(id, &self.solids);
        }
        self.simulation.sweep_up();
        self.solids.add_work(world.take_work());
    }

    fn add_solid(&mut self, id: Id, reading: Reading, world: &World, state: &State) {
        let (form, work) = self.forms.of(&reading.part, reading.is_anchored, state);
        self.solids.add_work(work);
        let Some(form) = form else { return };
        let solid = self.solids.insert(id, reading, form);
        self.terrain.add(solid);
        self.simulation.add(solid, world);
    }

    fn move_solid(&mut self, id: Id, pose: Pose, is_simulated: bool) {
        let Some(solid) = self.solids.get_mut(id) else { return };
        let old_bounds = solid.bounds;
        let has_moved = solid.place != pose;
        solid.move_to(pose, is_simulated);
        if has_moved {
            self.terrain.note_move(solid, &old_bounds);
        }
        self.simulation.cover(id, Vec3::ZERO, &mut self.solids);
        self.touches.reexamine(id);
    }

    fn remove_solid(&mut self, id: Id) {
        let Some(solid) = self.solids.remove(id) else { return };
        self.terrain.remove(&solid);
        self.simulation.remove(&solid);
        self.touches.update(id, &self.solids);
    }
}

impl Reading {
    fn of(id: Id, world: &World) -> Option<Self> {
        let part = world.part(id).filter(|part| part.geometry.is_some())?;
        let placement = Some(world.placement(id)).filter(|placement| placement.is_enabled)?;
        let body = placement.body;
        // The parts of a body that is out of range go with it.
        let is_anchored = if body == id {
            part.anchored
        } else {
            pose_of(world.placement(body).transform).and(world.part(body))?.anchored
        };
        Some(Self { part, body, is_anchored, pose: pose_of(placement.transform)? })
    }

    /// Whether it differs from the solid in no more than its pose.
    fn is_like(&self, solid: &Solid) -> bool {
        (self.body, self.is_anchored, &self.part) == (solid.body, solid.is_anchored, &solid.part)
    }
}

/// `None` where it is out of range.
fn pose_of(Transform { position, rotation, .. }: Transform) -> Option<Pose> {
    position.abs().cmple(Vec3::splat(MAX_DISTANCE)).all().then(|| Pose::from_parts(position, rotation))
}
