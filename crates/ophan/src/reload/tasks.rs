//! Lets each waiting task go on in the new builds if its functions are unchanged, and stops the others.

#![allow(unsafe_code)]

use std::rc::Rc;

use ophan_runtime::{Fate, Migration};
use ophan_types::FuncId;
use ophan_vm::{Halt, Transfer};
use rustc_hash::FxHashMap;

use super::Loss;
use super::pairing::Pairing;
use crate::engine::Core;
use crate::task::{Progress, SharedJob};

/// Gives the tasks that cannot go on, which are as they were.
pub(super) fn move_all(core: &Core, pairing: &Pairing, migration: &mut Migration<'_>) -> Vec<(Rc<SharedJob>, Loss)> {
    let jobs = core.jobs.all();
    if !jobs.is_empty() {
        migration.add_latecomers();
    }
    let mut mover = Mover { core, pairing, migration, transfers: FxHashMap::default() };
    let stopped = jobs.into_iter().filter_map(|job| {
        let cause = mover.move_job(&job).err()?;
        let name = core.runtime.registry().function_name(job.function.get());
        Some((job, Loss::new(name, format!("a call of it that was waiting is stopped, as {cause}"))))
    });
    stopped.collect()
}

struct Mover<'a> {
    core: &'a Core,
    pairing: &'a Pairing,
    migration: &'a Migration<'a>,
    /// Many tasks wait in the same place.
    transfers: FxHashMap<Halt, Option<Rc<Transfer>>>,
}

const OBJECT_GONE: &str = "an object that it holds has gone or has changed its base";

impl Mover<'_> {
    fn move_job(&mut self, job: &SharedJob) -> Result<(), String> {
        let (progress, old) = (&mut *job.progress.borrow_mut(), job.function.get());
        let function = self.pairing.succession.function(old).ok_or_else(|| self.has_changed(old))?;
        self.check_objects(progress.arguments.iter().map(|argument| argument.bits()))?;
        match &mut progress.frames {
            Some(frames) => {
                if !self.move_frames(frames)? {
                    return Ok(());
                }
            }
            None => self.move_slots(old, progress),
        }
        for argument in &mut progress.arguments {
            if let Fate::Moves { to, .. } = self.migration.fate(argument.bits()) {
                *argument = to.clone();
            }
        }
        job.function.set(function);
        Ok(())
    }

    /// Says whether they were moved. Frames that a reload does not concern may be left.
    fn move_frames(&mut self, frames: &mut ophan_vm::Task) -> Result<bool, String> {
        let halts = frames.halts();
        let is_concerned = halts.iter().any(|halt| self.pairing.succession.old.functions.contains(&halt.function));
        let transfers = halts.iter().map(|&halt| self.transfer(halt).ok_or(halt.function));
        let transfers = match transfers.collect::<Result<Vec<_>, _>>() {
            Ok(transfers) => transfers,
            Err(function) if is_concerned => return Err(self.has_changed(function)),
            Err(_) => return Ok(false),
        };
        // SAFETY: each transfer is from the one bytecode that its function has.
        let objects = unsafe { frames.objects(&transfers) };
        let moves_any = objects.iter().any(|&object| !matches!(self.migration.fate(object), Fate::Stays));
        if (is_concerned || moves_any) && transfers.iter().any(|transfer| transfer.has_address()) {
            return Err("it holds a reference into an object".into());
        }
        self.check_objects(objects)?;
        // SAFETY: the bodies are unchanged, so each register has the successor of its old type, which its object's
        // twin is of. The migration holds the old objects, and a task keeps the code of its frames in use.
        unsafe { frames.transfer(&transfers, |object| self.migration.fate(object)) };
        Ok(true)
    }

    fn transfer(&mut self, halt: Halt) -> Option<Rc<Transfer>> {
        let (core, pairing) = (self.core, self.pairing);
        let make = || {
            let new = pairing.succession.function(halt.function)?;
            let is_unchanged = |bodies: &crate::tiers::Bodies| {
                let both = bodies.body(halt.function).zip(bodies.body(new));
                both.is_some_and(|(old, new)| pairing.is_unchanged(&core.runtime.registry(), old, new))
            };
            let is_import = !core.tiers.bodies().contains(new);
            let goes_on = new == halt.function || is_import || is_unchanged(&core.tiers.bodies());
            goes_on.then(|| core.tiers.transfer(halt, core.runtime.function(new)).map(Rc::new))?
        };
        self.transfers.entry(halt).or_insert_with(make).clone()
    }

    /// The arguments of a call that has not started.
    fn move_slots(&self, function: FuncId, progress: &mut Progress) {
        let function = self.core.runtime.function(function);
        let def = &self.core.runtime.registry()[function.id()];
        let params = (0..def.signature.params.len()).map(|index| function.param_type(index));
        let mut at = 0;
        for ty in def.receiver().and(function.owner()).into_iter().chain(params) {
            if ty.is_counted()
                && let Fate::Moves { to, .. } = self.migration.fate(progress.slots[at])
            {
                progress.slots[at] = to.bits();
            }
            at += ty.slot_count();
        }
    }

    fn check_objects(&self, objects: impl IntoIterator<Item = u64>) -> Result<(), String> {
        let follows = |object| match self.migration.fate(object) {
            Fate::Stays => true,
            Fate::Moves { from, to } => self.migration.fits_all_places(from, to),
            Fate::Lost => false,
        };
        if objects.into_iter().all(follows) { Ok(()) } else { Err(OBJECT_GONE.into()) }
    }

    fn has_changed(&self, function: FuncId) -> String {
        format!("`{}` has changed", self.core.runtime.registry().function_name(function))
    }
}
