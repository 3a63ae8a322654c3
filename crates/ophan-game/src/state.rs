//! What a game's frame shares with the functions that it gives its scripts.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;

use crate::assets::Models;
use crate::input::Keyboard;
use crate::maths::Random;
use crate::world::{Id, NO_ENTITY, World};
use crate::{Entry, Snapshot};

type Console = Box<dyn FnMut(&Entry)>;

pub(crate) struct State {
    pub world: RefCell<World>,
    pub keyboard: RefCell<Keyboard>,
    pub random: RefCell<Random>,
    pub models: RefCell<Models>,
    /// The entity of the instance that is running.
    pub entity: Cell<Id>,
    /// The frame that is being played, counted from 1.
    pub frame: Cell<u64>,
    /// The length of a frame in seconds.
    pub delta_time: f64,
    /// The entities that are destroyed at the end of this frame.
    pub doomed: RefCell<BTreeSet<Id>>,
    pub wants_to_quit: Cell<bool>,
    files: RefCell<Snapshot>,
    console: RefCell<Console>,
}

impl State {
    pub fn new(console: Console, files: Snapshot, fixed_rate: u32) -> Self {
        Self {
            world: RefCell::default(),
            keyboard: RefCell::default(),
            random: RefCell::default(),
            models: RefCell::default(),
            entity: Cell::new(NO_ENTITY),
            frame: Cell::new(0),
            delta_time: 1.0 / f64::from(fixed_rate),
            doomed: RefCell::default(),
            wants_to_quit: Cell::new(false),
            files: RefCell::new(files),
            console: RefCell::new(console),
        }
    }

    pub fn say(&self, entry: &Entry) {
        self.console.borrow_mut()(entry);
    }

    /// The project's files, with those of the loaded mods over them.
    pub fn files(&self) -> Snapshot {
        self.files.borrow().clone()
    }
}
