//! Writes a project to a temporary folder, plays it, and keeps its console.

#![allow(dead_code, reason = "no one area uses all of it")]

use std::cell::RefCell;
use std::fs;
use std::path::Path;
use std::rc::Rc;

use ophan::Backend;
use ophan_game::{Entry, Game, GameBuilder, Level, LoadError};
use tempfile::TempDir;

pub struct Project {
    folder: TempDir,
}

impl Project {
    /// A project with an empty scene.
    pub fn new() -> Self {
        Self { folder: tempfile::tempdir().unwrap() }.manifest("").scene("")
    }

    /// A project whose scene has `script` as its scene script `main.as`, and then `entities`.
    pub fn with_script(script: &str, entities: &str) -> Self {
        Self::new().file("main.as", script).scene(&format!("[[script]]\nfile = 'main.as'\n{entities}"))
    }

    /// The same for a script that runs `statements` in its `Start`.
    pub fn starting(statements: &str, entities: &str) -> Self {
        Self::with_script(&format!("class Main {{ void Start() {{ {statements} }} }}"), entities)
    }

    /// Writes the manifest, with `rest` after the keys that it must have.
    pub fn manifest(self, rest: &str) -> Self {
        self.file("ophan.toml", format!("version = 1\nname = 'test'\nstart_scene = 'main'\n{rest}"))
    }

    /// Writes the first scene, with `rest` after its version.
    pub fn scene(self, rest: &str) -> Self {
        self.file("scenes/main.toml", format!("version = 1\n{rest}"))
    }

    pub fn file(self, path: &str, content: impl AsRef<[u8]>) -> Self {
        self.write(path, content);
        self
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    /// Loads it on the VM, unless `configure` chooses otherwise.
    pub fn try_load(&self, configure: impl FnOnce(GameBuilder) -> GameBuilder) -> Result<Played, LoadError> {
        let entries = Rc::<RefCell<Vec<Entry>>>::default();
        let console = entries.clone();
        let builder = Game::builder().backend(Backend::Vm).console(move |it| console.borrow_mut().push(it.clone()));
        Ok(Played { game: configure(builder).load(self.path())?, entries })
    }

    #[track_caller]
    pub fn load(&self) -> Played {
        self.try_load(|builder| builder).unwrap_or_else(|error| panic!("{error}"))
    }

    /// Why it does not load.
    #[track_caller]
    pub fn error(&self) -> String {
        self.try_load(|builder| builder).err().expect("the project loads").to_string()
    }

    /// The console of a whole game of so many frames.
    #[track_caller]
    pub fn play(&self, frames: u32) -> Vec<String> {
        let mut played = self.load();
        [played.step(frames), played.finish()].concat()
    }
}

pub struct Played {
    pub game: Game,
    entries: Rc<RefCell<Vec<Entry>>>,
}

impl Played {
    /// Plays some frames, and takes the console so far.
    pub fn step(&mut self, frames: u32) -> Vec<String> {
        (0..frames).for_each(|_| self.game.step());
        first_lines(&self.entries)
    }

    /// Ends the game, and takes the rest of the console.
    pub fn finish(self) -> Vec<String> {
        self.game.finish();
        first_lines(&self.entries)
    }
}

/// The first line of each entry. Only those that are not info start with their level.
fn first_lines(entries: &RefCell<Vec<Entry>>) -> Vec<String> {
    let text = |entry: &Entry| if entry.level() == Level::Info { entry.text().into() } else { entry.to_string() };
    entries.take().iter().map(|entry| text(entry).lines().next().unwrap_or_default().to_owned()).collect()
}
