//! The navigation mesh, and the agents that walk on it.
//!
//! The mesh is made from the solids of physics when it is first needed, and again when it is needed after they have
//! changed. A game that does not navigate pays nothing.

mod agents;
mod field;
mod mesh;

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};

use glam::Vec3;

use crate::maths::Random;
use crate::physics::Physics;
use crate::state::State;
use crate::world::Id;
use crate::{Entry, Level};
use agents::Agent;
use field::Field;
use mesh::NavMesh;

/// The size of whoever walks, in metres: `[navigation]` in the manifest.
#[derive(Clone, Copy)]
pub(crate) struct Walker {
    pub radius: f32,
    pub height: f32,
}

impl Default for Walker {
    fn default() -> Self {
        Self { radius: 0.5, height: 2.0 }
    }
}

#[derive(Default)]
pub(crate) struct Navigation {
    walker: Walker,
    mesh: Option<NavMesh>,
    /// How many times the mesh has been built. A route over an earlier one is found anew.
    builds: u64,
    /// Whether it has been built since the last AI phase.
    is_fresh: bool,
    /// Why there was no mesh the last time. That is said only when it changes.
    complaint: Option<String>,
    agents: BTreeMap<Id, Agent>,
    work: usize,
}

impl Navigation {
    pub fn set_walker(&mut self, walker: Walker) {
        self.walker = walker;
    }

    /// Builds the mesh again if what it covers has changed.
    pub fn refresh(&mut self, physics: &mut Physics, state: &State) {
        if !physics.has_terrain_changed() {
            return;
        }
        let (space, solids) = physics.survey(self.walker.height);
        let mut work = 0;
        let build = || NavMesh::new(Field::new(self.walker, space, &solids, &mut work)?);
        // The libraries assert things about outlines that an odd level may break, and that must not end the game.
        let built = catch_unwind(AssertUnwindSafe(build)).unwrap_or_else(|_| Err("its outline is too tangled".into()));

        // One build in a frame is the game's cost, however large. A script that causes more pays for those.
        if std::mem::replace(&mut self.is_fresh, true) {
            self.work += work;
        }
        self.builds += 1;
        let complaint = built.as_ref().err().cloned();
        if let Some(cause) = complaint.as_ref().filter(|_| complaint != self.complaint) {
            state.say(&Entry::new(Level::Notice, format!("there is no navigation mesh: {cause}")));
        }
        (self.mesh, self.complaint) = (built.ok(), complaint);
    }

    /// The corners of the shortest way between the points of the mesh that are nearest to these, with both ends.
    pub fn path(&mut self, start: Vec3, end: Vec3, physics: &mut Physics) -> Option<Vec<Vec3>> {
        let mesh = self.mesh.as_ref()?;
        let path = mesh.path(start, end, &mut self.work)?;
        Some(path.into_iter().map(|corner| mesh.settle(corner, physics)).collect())
    }

    pub fn random_point(&self, random: &mut Random, physics: &mut Physics) -> Option<Vec3> {
        self.mesh.as_ref().map(|mesh| mesh.settle(mesh.random_point(random), physics))
    }

    /// The fuel that the work since the last call has cost.
    pub fn take_work(&mut self) -> usize {
        std::mem::take(&mut self.work)
    }
}
