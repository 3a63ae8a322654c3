//! The game, or one mod: whose limits and permissions a script runs under.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use ophan::internal::Blame;
use ophan::{Engine, Sandbox};

use super::Failure;

/// How many callbacks' worth of fuel all of a mod's callbacks may use in one frame.
const CALLBACKS_IN_A_FRAME: u64 = 4;
/// What it costs to enter a mod at all, so that countless empty callbacks have an end too.
pub(super) const ENTRY_FUEL: u64 = 20;

/// What one callback, and all scripts of an owner together, may use.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Limits {
    pub fuel: u64,
    pub memory: usize,
}

impl Limits {
    /// The fuel ends an endless loop within a second on the VM.
    pub const GAME: Self = Self { fuel: 5_000_000, memory: 1 << 30 };
}

/// Whom some scripts belong to: the game, or one mod.
#[derive(Debug)]
pub struct Owner {
    pub(crate) limits: Limits,
    pub(crate) of_mod: Option<ModRights>,
}

#[derive(Debug)]
pub(crate) struct ModRights {
    pub id: String,
    /// Its project path, with the last `/`.
    pub folder: Rc<str>,
    /// Its place in the order of loading, from 1.
    pub rank: u32,
    pub permissions: Vec<String>,
    /// All the mods that it needs, however indirectly.
    pub needs: Vec<Rc<Owner>>,
    pub sandbox: Sandbox,
    pub is_stopped: Cell<bool>,
    /// What it has done to be stopped, since it was last loaded.
    pub breach: RefCell<Option<String>>,
    /// By its callbacks, and by the calls of the game's.
    pub spent: FrameFuel,
    /// By the calls of other mods, which must not be able to stop it.
    pub lent: FrameFuel,
}

/// A frame, and the fuel that was used in it.
#[derive(Debug, Default)]
pub(crate) struct FrameFuel(Cell<(u64, u64)>);

impl FrameFuel {
    fn get(&self, frame: u64) -> u64 {
        Some(self.0.get()).filter(|&(then, _)| then == frame).map_or(0, |(_, used)| used)
    }

    pub fn add(&self, frame: u64, fuel: u64) {
        self.0.set((frame, self.get(frame).saturating_add(fuel)));
    }

    pub fn refund(&self, frame: u64, fuel: u64) {
        self.0.set((frame, self.get(frame).saturating_sub(fuel)));
    }
}

impl Owner {
    /// The id of the mod, or none for the game.
    pub fn mod_id(&self) -> Option<&str> {
        self.of_mod.as_ref().map(|it| &*it.id)
    }

    /// The API groups that its scripts may use, or none for all.
    pub fn permissions(&self) -> Option<&[String]> {
        self.of_mod.as_ref().map(|it| &*it.permissions)
    }

    /// The bytes that its scripts may hold in one language.
    pub fn memory_limit(&self) -> usize {
        self.limits.memory
    }

    /// The fuel of one callback.
    pub fn fuel(&self) -> u64 {
        self.limits.fuel
    }

    pub(crate) fn rank(&self) -> u32 {
        self.of_mod.as_ref().map_or(0, |it| it.rank)
    }

    /// The project path of a mod's folder, or nothing for the game's.
    pub(crate) fn folder(&self) -> &str {
        self.of_mod.as_ref().map_or("", |it| &it.folder)
    }

    pub(crate) fn needs(&self) -> &[Rc<Owner>] {
        self.of_mod.as_ref().map_or(&[], |it| &it.needs)
    }

    /// Whether it is `other`, or a mod that needs it.
    pub(crate) fn rests_on(&self, other: &Self) -> bool {
        std::ptr::eq(self, other) || self.needs().iter().any(|need| std::ptr::eq(&**need, other))
    }

    pub(crate) fn is_stopped(&self) -> bool {
        self.of_mod.as_ref().is_some_and(|it| it.is_stopped.get() || it.needs.iter().any(|need| need.was_stopped()))
    }

    /// For a mod that is stopped.
    pub(crate) fn why_stopped(&self) -> String {
        let breach = |owner: &Self| owner.of_mod.as_ref()?.breach.borrow().clone();
        let of_need = || {
            let need = self.needs().iter().find(|need| breach(need).is_some())?;
            Some(format!("it needs the mod `{}`, which was stopped", need.mod_id()?))
        };
        breach(self).or_else(of_need).unwrap_or_default()
    }

    fn was_stopped(&self) -> bool {
        self.of_mod.as_ref().is_some_and(|it| it.is_stopped.get())
    }

    /// Marks a failure of its latest run as a breach, if it met its sandbox's limits in that.
    pub(crate) fn judge(&self, failure: Failure) -> Failure {
        let has_met_limits = |it: &ModRights| {
            let is_its_own = [Blame::Running, Blame::Sandbox(it.sandbox.id())].contains(&failure.blame());
            is_its_own && it.sandbox.has_refused() || it.sandbox.has_run_out_of_memory()
        };
        if self.of_mod.as_ref().is_some_and(has_met_limits) { failure.breach() } else { failure }
    }

    /// The same for any outcome, since running out of memory is a breach even if the script caught that.
    pub(super) fn judge_run<R>(&self, outcome: Result<R, Failure>) -> Result<R, Failure> {
        match outcome {
            Ok(_) if self.of_mod.as_ref().is_some_and(|it| it.sandbox.has_run_out_of_memory()) => {
                Err(Failure::new(format!("{}: Out of memory", self.folder())).breach())
            }
            outcome => outcome.map_err(|failure| self.judge(failure)),
        }
    }

    /// Runs script code under its permissions and its account. With a `frame` it has a budget of its own; without, it
    /// is inside another callback, and shares that one's.
    pub(super) fn run<R>(
        &self,
        engine: &Engine,
        frame: Option<u64>,
        work: impl FnOnce() -> Result<R, Failure>,
    ) -> Result<R, Failure> {
        let Some(rights) = &self.of_mod else {
            return match frame {
                Some(_) => (engine.set_budget(self.limits.fuel), work()).1,
                None => engine.outside_sandbox(work),
            };
        };
        let confined = || self.judge_run(rights.sandbox.run(work));
        let Some(frame) = frame else { return confined() };
        self.check_allowance(&rights.spent, frame)?;
        engine.set_budget(self.limits.fuel);
        let outcome = confined();
        let used = self.limits.fuel.saturating_sub(engine.budget());
        rights.spent.add(frame, used.saturating_add(ENTRY_FUEL));
        outcome
    }

    /// Refuses another callback to a mod that has used up the frame's fuel.
    pub(super) fn check_allowance(&self, used: &FrameFuel, frame: u64) -> Result<(), Failure> {
        if used.get(frame) <= self.limits.fuel.max(ENTRY_FUEL * 100).saturating_mul(CALLBACKS_IN_A_FRAME) {
            return Ok(());
        }
        Err(Failure::new(format!("{}: its callbacks have exhausted a frame's budget", self.folder())).breach())
    }
}
