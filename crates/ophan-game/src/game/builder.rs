//! Loads a project.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use ophan::{Backend, Binder, EngineBuilder};

use super::Game;
use super::scenes::{Stage, scene_name};
use crate::angelscript::AngelScript;
use crate::graph::{self, Graphs};
use crate::input::InputSettings;
use crate::project::{Placement, Project};
use crate::save::{Save, SavePlace};
use crate::scheduler::{Host, Language, Scheduler, SchedulerBuilder};
use crate::state::State;
use crate::{Context, Entry, LoadError, api};

type Bindings = Box<dyn FnOnce(&mut Binder, &Host)>;

/// The settings of a game that is not loaded yet. Made by [`Game::builder`].
#[must_use]
pub struct GameBuilder {
    scheduler: SchedulerBuilder,
    input: InputSettings,
    save: SavePlace,
    bindings: Vec<Bindings>,
    languages: Vec<Rc<dyn Language>>,
    graphs: graph::Settings,
    is_watching: bool,
}

impl GameBuilder {
    pub(super) fn new() -> Self {
        Self {
            scheduler: Scheduler::builder(),
            input: InputSettings::default(),
            save: SavePlace::Nowhere,
            bindings: Vec::new(),
            languages: Vec::new(),
            graphs: graph::Settings::default(),
            is_watching: false,
        }
    }

    /// Changes the settings of the engine.
    pub fn engine(self, change: impl FnOnce(EngineBuilder) -> EngineBuilder) -> Self {
        Self { scheduler: self.scheduler.engine(change), ..self }
    }

    /// Chooses how scripts run. Every back end plays the same game.
    pub fn backend(self, backend: Backend) -> Self {
        self.engine(|engine| engine.backend(backend))
    }

    /// Plays as a server or a client, which skips the scripts and callbacks that are tagged for the other.
    pub fn context(self, context: Context) -> Self {
        Self { scheduler: self.scheduler.context(context), ..self }
    }

    /// Gives each entry of the console to `console`, instead of printing it on standard error.
    pub fn console(self, console: impl FnMut(&Entry) + 'static) -> Self {
        Self { scheduler: self.scheduler.console(console), ..self }
    }

    /// Replays the input in this file.
    pub fn input_file(mut self, path: impl Into<PathBuf>) -> Self {
        self.input.replayed = Some(path.into());
        self
    }

    /// Writes the seed and the input to this file. It replays exactly if each frame is played with [`Game::step`].
    pub fn record_file(mut self, path: impl Into<PathBuf>) -> Self {
        self.input.recorded = Some(path.into());
        self
    }

    /// Seeds the random numbers, whatever the manifest and the input file say.
    pub fn seed(mut self, seed: u64) -> Self {
        self.input.seed = Some(seed);
        self
    }

    /// Keeps saved values in this file. By default they start empty, and are not written.
    pub fn save_file(self, path: impl Into<PathBuf>) -> Self {
        Self { save: SavePlace::File(path.into()), ..self }
    }

    /// Keeps saved values in the user's data folder, in a file that is named after the game.
    pub fn save_for_user(self) -> Self {
        Self { save: SavePlace::UserFolder, ..self }
    }

    /// Reloads scripts as they are saved. It is off by default.
    pub fn watch(self, is_watching: bool) -> Self {
        Self { is_watching, ..self }
    }

    /// Adds to the Script API, for every language. There a `uint` is an entity.
    pub fn bind(mut self, bind: impl FnOnce(&mut Binder, &Host) + 'static) -> Self {
        self.bindings.push(Box::new(bind));
        self
    }

    /// Adds a language beside AngelScript.
    pub fn language(mut self, language: impl Language) -> Self {
        self.languages.push(Rc::new(language));
        self
    }

    /// Tells `tracer` of each node that runs and each value that it gives, with the project path of the node's graph.
    /// Graphs run far slower for it.
    pub fn trace_graphs(mut self, tracer: impl FnMut(&str, &ophan_graph::TraceEvent) + 'static) -> Self {
        self.graphs.tracer = Some(Box::new(tracer));
        self
    }

    /// Adds a type of node for graphs. Each function that is [bound](Self::bind) is one already.
    pub fn graph_node(mut self, node: ophan_graph::NodeType) -> Self {
        self.graphs.nodes.push(node);
        self
    }

    /// Reads the project in `folder`, compiles its scripts and constructs their instances. No callback runs yet.
    ///
    /// # Errors
    /// All that is wrong with the manifest, the first scene and their scripts. A broken mod is only skipped.
    pub fn load(self, folder: impl AsRef<Path>) -> Result<Game, LoadError> {
        let mut game = self.assemble(Project::read(folder.as_ref())?)?;
        game.open()?;
        game.engine().warm_up(super::frame::WARMING_UP_A_SCENE);
        game.watch_all_sources();
        game.state.start_recording()?;
        Ok(game)
    }

    /// Finds all that is wrong with the project in `folder`, and runs none of it. Warnings go to the console.
    pub fn check(self, folder: impl AsRef<Path>) -> Result<(), LoadError> {
        self.assemble(Project::read(folder.as_ref())?)?.check()
    }

    /// A game with the files, the settings and the mods of the project in `folder`, and nothing in its world.
    #[doc(hidden)]
    pub fn prepare(self, folder: impl AsRef<Path>) -> Result<Game, LoadError> {
        let mut game = self.assemble(Project::read(folder.as_ref())?)?;
        game.find_mods().map(|()| game)
    }

    /// A game of no project, with nothing in it but the Script API.
    pub fn empty(self) -> Result<Game, LoadError> {
        self.assemble(Project::empty())
    }

    /// A game with the project's settings and an empty world.
    pub(super) fn assemble(self, project: Project) -> Result<Game, LoadError> {
        let Project { manifest, document, files } = project;
        let (rate, limits) = (manifest.fixed_rate, manifest.limits);
        let scheduler = self.scheduler.files(files).fixed_rate(rate).limits(limits.fuel, limits.memory).build()?;
        let host = scheduler.host();
        manifest.events.iter().for_each(|(name, kinds)| host.declare_event(name, kinds));

        let state = Rc::new(State::new(host.clone()));
        state.open_input(self.input, manifest.actions.clone(), manifest.seed)?;
        state.save.replace(Save::open(&self.save, &manifest.name)?);
        manifest.space.apply(&state);
        host.0.state.get_or_init(|| Rc::downgrade(&state));
        let angelscript = AngelScript::install(&scheduler)?;
        scheduler.engine().bind(|binder| api::bind(binder, &state))?;
        for bind in self.bindings {
            scheduler.engine().bind(|binder| bind(binder, host))?;
        }
        let graphs = Graphs::install(&scheduler, &state, &angelscript, self.graphs)?;
        self.languages.into_iter().for_each(|language| scheduler.add_language(language));
        let (mods, commands, watcher) = Default::default();
        let mut game =
            Game { manifest, document, state, angelscript, graphs, mods, commands, timings: None, watcher, scheduler };
        game.add_standard_commands();
        game.set_up_reloading(self.is_watching);
        Ok(game)
    }
}

impl Game {
    /// Fills the world from the first scene, and makes the instances of its scripts and of the global ones.
    fn open(&mut self) -> Result<(), LoadError> {
        let (state, game) = (self.state.clone(), self.host().0.game.clone());
        let globals = state.load_globals(&self.document, &self.manifest.scripts, &game);
        let ((), (mut path, mut stage)) = LoadError::both(globals, self.first_stage())?;
        self.find_mods()?;
        if state.scene_path(&self.manifest.start_scene).is_ok_and(|overlaid| overlaid != path) {
            (path, stage) = self.first_stage()?;
        }
        state.scenes.borrow_mut().current = scene_name(&path).into();
        let blueprints = stage.spawn(&state, Placement::First)?;
        state.start_globals(&self.document, &self.manifest.scripts, &game)?;
        self.start_mods();
        state.host.initialize()?;
        state.instantiate(blueprints).map_err(|refusal| LoadError::new(format!("{path}: {refusal}")))
    }

    /// The first scene, and its project path.
    pub(super) fn first_stage(&self) -> Result<(String, Stage), LoadError> {
        let path = self.state.scene_path(&self.manifest.start_scene);
        let path = path.map_err(|reason| self.document.error(self.manifest.start_scene_offset, reason))?;
        self.state.stage(&path).map(|stage| (path, stage))
    }
}
