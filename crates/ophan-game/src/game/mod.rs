//! A project that is being played.

mod builder;
mod casting;
mod check;
mod commands;
mod contacts;
mod devices;
mod draft;
mod ending;
mod frame;
mod hosted;
mod reload;
pub(crate) mod scenes;
mod timings;

use std::cell::{Ref, RefMut};
use std::rc::Rc;
use std::time::Duration;

use ophan::Engine;

pub use self::builder::GameBuilder;
pub use self::ending::Ending;
pub use self::timings::{Phase, Timings};
use crate::angelscript::AngelScript;
use crate::graph::Graphs;
use crate::project::{Document, Manifest};
use crate::scheduler::{Host, InstanceId, Scheduler, Script};
use crate::state::State;
use crate::{Id, LoadError, Mod, Watcher, World};

/// A project that is being played. It belongs to one thread.
pub struct Game {
    pub(crate) manifest: Manifest,
    /// The manifest's file.
    pub(crate) document: Document,
    pub(crate) state: Rc<State>,
    pub(crate) angelscript: Rc<AngelScript>,
    pub(crate) graphs: Rc<Graphs>,
    pub(crate) mods: Vec<Mod>,
    commands: commands::Commands,
    timings: Option<Timings>,
    watcher: Watcher,
    pub(crate) scheduler: Scheduler,
}

impl Game {
    /// Starts from the default settings: the default back end, the shared context and no input.
    pub fn builder() -> GameBuilder {
        GameBuilder::new()
    }

    /// The name in the project's manifest.
    pub fn name(&self) -> &str {
        &self.manifest.name
    }

    /// The engine, which has the whole Script API.
    pub fn engine(&self) -> &Engine {
        self.scheduler.engine()
    }

    /// The scripts' side of the game: their properties, events and clock.
    pub fn host(&self) -> &Host {
        self.scheduler.host()
    }

    /// The AngelScript modules.
    pub fn angelscript(&self) -> &AngelScript {
        &self.angelscript
    }

    /// The entities.
    pub fn world(&self) -> Ref<'_, World> {
        self.state.world.borrow()
    }

    /// The entities, for changing between frames.
    pub fn world_mut(&mut self) -> RefMut<'_, World> {
        self.state.world.borrow_mut()
    }

    /// A hash of the world and of how its bodies and agents move. Two runs that have played alike have the same.
    pub fn state_hash(&self) -> u64 {
        self.state.hash()
    }

    /// Gives an entity a script, or for entity 0 adds a global one. It starts in the next frame. There is no instance
    /// if the game's context skips the script.
    pub fn attach(&mut self, entity: Id, script: Script) -> Result<Option<InstanceId>, LoadError> {
        self.state.attach(entity, script)
    }

    /// Destroys an entity, its children and their scripts at the end of the next frame.
    pub fn destroy(&mut self, entity: Id) {
        if self.world().contains(entity) {
            self.state.doomed.borrow_mut().insert(entity);
        }
    }

    /// Changes to another scene at the end of the next frame.
    pub fn load_scene(&mut self, name: &str) -> Result<(), LoadError> {
        self.state.request_scene(name).map_err(LoadError::new)
    }

    /// Plays one frame that lasts exactly one fixed step, which makes a game repeatable.
    pub fn step(&mut self) {
        self.play_frame(None);
    }

    /// Plays one frame that lasts `elapsed`, with as many fixed steps as are due. It makes up for at most eight.
    pub fn advance(&mut self, elapsed: Duration) {
        self.play_frame(Some(elapsed.as_secs_f64()));
    }

    /// Begins to time the frames.
    pub fn start_timing(&mut self) {
        self.timings = Some(Timings::default());
    }

    /// The time that frames have taken since then.
    pub fn timings(&self) -> Option<&Timings> {
        self.timings.as_ref()
    }

    /// Whether a script has called `Quit`.
    pub fn wants_to_quit(&self) -> bool {
        self.scheduler.wants_to_quit()
    }
}

impl Drop for Game {
    /// A prefab holds its scripts, which hold the engine's objects.
    fn drop(&mut self) {
        self.state.scenes.take();
    }
}
