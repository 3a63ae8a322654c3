//! Loads a project, and plays its frames.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use ophan::{Backend, Dialect, DiskLoader, Engine, LibraryPart, Loader};

use crate::api;
use crate::input::Replay;
use crate::project::{Document, Manifest, Project};
use crate::scheduler::{Blueprint, Scheduler, Scope};
use crate::script::{Callback, Scripts, Site};
use crate::state::State;
use crate::world::NO_ENTITY;
use crate::{Context, Entry, LoadError};

/// The settings of a game that is not loaded yet. Made by [`Game::builder`].
#[must_use]
pub struct GameBuilder {
    backend: Backend,
    optimize: bool,
    context: Context,
    input_file: Option<PathBuf>,
    console: Box<dyn FnMut(&Entry)>,
}

impl GameBuilder {
    /// Chooses how scripts run. Every back end plays the same game.
    pub fn backend(self, backend: Backend) -> Self {
        Self { backend, ..self }
    }

    /// Turns the optimiser off, or on again.
    pub fn optimize(self, optimize: bool) -> Self {
        Self { optimize, ..self }
    }

    /// Plays as a server or a client, which skips the scripts and callbacks that are tagged for the other.
    pub fn context(self, context: Context) -> Self {
        Self { context, ..self }
    }

    /// Replays the keys in this file.
    pub fn input_file(self, path: impl Into<PathBuf>) -> Self {
        Self { input_file: Some(path.into()), ..self }
    }

    /// Gives each entry of the console to `console`, instead of printing it on standard error.
    pub fn console(self, console: impl FnMut(&Entry) + 'static) -> Self {
        Self { console: Box::new(console), ..self }
    }

    /// Reads the project in `folder`, compiles its scripts and constructs their instances. No callback runs yet.
    pub fn load(self, folder: impl AsRef<Path>) -> Result<Game, LoadError> {
        let (project, files) = Project::read(folder.as_ref())?;
        let input = self.input_file.as_deref().map(open_input).transpose()?;
        let replay = input.as_ref().map(Replay::read).transpose()?.unwrap_or_default();

        let Manifest { fixed_rate, limits, .. } = project.manifest;
        let state = Rc::new(State::new(self.console, files, fixed_rate));
        let engine = engine(self.backend, self.optimize, limits.memory, &state)?;
        let scripts = Scripts::new(&engine, &state, state.files(), self.context);
        let blueprints = attach_all(&project, &state, scripts, limits.fuel)?;
        let documents = [&project.manifest_document, &project.scene_document].into_iter().chain(&input);
        documents.flat_map(Document::notices).for_each(|notice| state.say(&notice));

        let name = project.into_name();
        let mut scheduler = Scheduler::new(engine, state.clone(), limits.fuel);
        scheduler.instantiate(blueprints)?;
        Ok(Game { name, state, replay, scheduler })
    }
}

fn open_input(path: &Path) -> Result<Document, LoadError> {
    let name = path.to_string_lossy();
    let bytes = DiskLoader::default().read(&name);
    Ok(Document::new(&name, bytes.map_err(|reason| LoadError::new(format!("{name}: cannot read it: {reason}")))?))
}

fn engine(backend: Backend, optimize: bool, memory_limit: usize, state: &Rc<State>) -> ophan::Result<Engine> {
    let mut dialect = Dialect::default();
    dialect.set("bound_method_delegates", "true")?.set("allow_empty_modules", "true")?;
    let builder = Engine::builder().backend(backend).optimize(optimize).dialect(dialect).memory_limit(memory_limit);
    // The game has its own `print` and its own loop, and a wall clock would make two runs differ.
    let omitted = [LibraryPart::Print, LibraryPart::Coroutines, LibraryPart::CommandLine, LibraryPart::Clock];
    let engine = omitted.into_iter().fold(builder, |builder, part| builder.without(part)).build()?;
    engine.bind(|binder| api::bind(binder, state))?;
    Ok(engine)
}

/// Fills the world from the scene, and prepares an instance of every script that the project attaches.
fn attach_all<'a>(
    project: &'a Project,
    state: &State,
    mut scripts: Scripts<'a>,
    fuel: u64,
) -> Result<Vec<Blueprint>, LoadError> {
    let Project { manifest, manifest_document, scene, scene_document } = project;
    let ids = scene.spawn(scene_document, state, crate::project::Placement::First)?;
    let of_entities = scene.entities.iter().zip(ids).map(|(entity, id)| (Scope::Component, id, &*entity.scripts));
    let groups = [(Scope::Global, NO_ENTITY, &*manifest.scripts), (Scope::Scene, NO_ENTITY, &*scene.scripts)];

    let mut blueprints = Vec::new();
    for (scope, entity, attachments) in groups.into_iter().chain(of_entities) {
        let document = if scope == Scope::Global { manifest_document } else { scene_document };
        for attachment in attachments {
            let Some((behaviour, settings)) = scripts.prepare(Site { document, attachment }) else { continue };
            blueprints.push(Blueprint { scope, order: attachment.order, entity, behaviour, settings });
        }
    }
    scripts.finish(fuel)?;
    Ok(blueprints)
}

/// A project that is being played. It belongs to one thread.
pub struct Game {
    name: String,
    state: Rc<State>,
    replay: Replay,
    scheduler: Scheduler,
}

impl Game {
    /// Starts from the default settings: the default back end, the shared context and no input.
    pub fn builder() -> GameBuilder {
        GameBuilder {
            backend: Backend::default(),
            optimize: true,
            context: Context::default(),
            input_file: None,
            console: Box::new(|entry| eprintln!("{entry}")),
        }
    }

    /// The name in the project's manifest.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Plays one frame, which lasts exactly one fixed step.
    pub fn step(&mut self) {
        let frame = self.state.frame.get() + 1;
        self.state.frame.set(frame);
        self.replay.advance(frame, &mut self.state.keyboard.borrow_mut());

        self.scheduler.start_new_instances();
        self.scheduler.run(Callback::FixedUpdate);
        self.scheduler.run(Callback::Update);
        self.destroy_entities();
    }

    fn destroy_entities(&mut self) {
        // A script that is told of its end may destroy more.
        while !self.state.doomed.borrow().is_empty() {
            let doomed = self.state.world.borrow().with_descendants(self.state.doomed.take());
            self.scheduler.retire(|entity| doomed.contains(&entity));
            doomed.iter().for_each(|&entity| self.state.world.borrow_mut().despawn(entity));
        }
    }

    /// Whether a script has called `Quit`.
    pub fn wants_to_quit(&self) -> bool {
        self.state.wants_to_quit.get()
    }

    /// Ends the game: each live instance gets `OnDisable` and `OnDestroy`. Returns how many instances failed in all.
    pub fn finish(mut self) -> usize {
        self.scheduler.retire(|_| true);
        self.scheduler.failures()
    }
}
