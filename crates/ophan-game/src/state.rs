//! What a game's frame shares with the functions that it gives its scripts.

use std::cell::{RefCell, RefMut};
use std::collections::BTreeSet;

use crate::animation::Animations;
use crate::assets::Models;
use crate::audio::{Mixer, Sounds};
use crate::canvas::Canvas;
use crate::game::scenes::Scenes;
use crate::input::Input;
use crate::maths::{Random, Sequences};
use crate::navigation::Navigation;
use crate::physics::Physics;
use crate::save::Save;
use crate::scheduler::Host;
use crate::world::{Id, World};
use crate::{Entry, Snapshot};

pub(crate) struct State {
    /// The clock, the console, and which script is running.
    pub host: Host,
    pub scenes: RefCell<Scenes>,
    pub world: RefCell<World>,
    pub input: RefCell<Input>,
    pub physics: RefCell<Physics>,
    pub navigation: RefCell<Navigation>,
    pub random: RefCell<Sequences>,
    pub models: RefCell<Models>,
    pub animations: RefCell<Animations>,
    pub sounds: RefCell<Sounds>,
    pub mixer: RefCell<Mixer>,
    pub canvas: RefCell<Canvas>,
    pub save: RefCell<Save>,
    /// The entities that are destroyed at the end of this frame.
    pub doomed: RefCell<BTreeSet<Id>>,
}

impl State {
    pub fn new(host: Host) -> Self {
        Self {
            host,
            scenes: RefCell::default(),
            world: RefCell::default(),
            input: RefCell::default(),
            physics: RefCell::default(),
            navigation: RefCell::default(),
            random: RefCell::new(Sequences::new(0)),
            models: RefCell::default(),
            animations: RefCell::default(),
            sounds: RefCell::default(),
            mixer: RefCell::default(),
            canvas: RefCell::default(),
            save: RefCell::default(),
            doomed: RefCell::default(),
        }
    }

    /// The sequence of whoever is running.
    pub fn random(&self) -> RefMut<'_, Random> {
        RefMut::map(self.random.borrow_mut(), |all| all.of(self.host.running_owner().mod_id()))
    }

    pub fn say(&self, entry: &Entry) {
        self.host.say(entry);
    }

    /// The project's files, with those of the loaded mods over them.
    pub fn files(&self) -> Snapshot {
        self.host.0.files.borrow().clone()
    }
}
