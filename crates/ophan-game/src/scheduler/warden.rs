//! A mod's code that runs in the middle of another owner's callback, or of none: a function that the game or another
//! mod calls, and a destructor that the collector or a reload runs. Each is made a callback of the mod's own.

use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};

use ophan::Exception;
use ophan::internal::{Blame, Terms, Warden};

use super::host::Core;
use super::owner::{ENTRY_FUEL, FrameFuel, ModRights};
use super::{Failure, Host, InstanceId, Owner};
use crate::world::{Id, NO_ENTITY};
use crate::{Entry, Level};

struct ModWarden {
    core: Weak<Core>,
    owner: Weak<Owner>,
    /// Those that its visits have interrupted, the latest last.
    callers: RefCell<Vec<Caller>>,
    /// The first of its global scripts, when that was last looked for.
    first_script: Cell<Option<InstanceId>>,
}

/// A callback that waits for a visit to end.
struct Caller {
    owner: Rc<Owner>,
    budget: u64,
    running: Option<(InstanceId, Id)>,
    bystander: Option<Rc<Owner>>,
}

impl Caller {
    /// This counts against a calling mod's frame while it waits, or mods that call each other would have no limit.
    fn fuel_used(&self) -> u64 {
        self.owner.fuel().saturating_sub(self.budget)
    }
}

/// What a call into a mod counts against.
fn tally<'a>(rights: &'a ModRights, caller: &Owner) -> &'a FrameFuel {
    if caller.of_mod.is_some() { &rights.lent } else { &rights.spent }
}

impl Host {
    pub(crate) fn appoint_warden(&self, owner: &Rc<Owner>) {
        let Some(rights) = &owner.of_mod else { return };
        let (core, owner, (callers, first_script)) = (Rc::downgrade(&self.0), Rc::downgrade(owner), Default::default());
        rights.sandbox.set_warden(ModWarden { core, owner, callers, first_script });
    }
}

impl ModWarden {
    fn parties(&self) -> Option<(Host, Rc<Owner>)> {
        self.core.upgrade().map(Host).zip(self.owner.upgrade())
    }

    /// Whom a visit acts for. It is never the caller's instance, or what it starts would have the caller's rights.
    fn instance(&self, host: &Host, owner: &Rc<Owner>, this: usize) -> Option<(InstanceId, Id)> {
        let roster = host.0.roster.borrow();
        let is_its = |id: &InstanceId| roster.get(*id).is_some_and(|it| Rc::ptr_eq(&it.blueprint.owner, owner));
        host.0.directory.find(this).filter(|(id, _)| is_its(id)).or_else(|| {
            let look_up = || roster.of_entity(NO_ENTITY).iter().copied().find(is_its);
            self.first_script.set(self.first_script.get().filter(is_its).or_else(look_up));
            Some((self.first_script.get()?, host.running_entity()))
        })
    }
}

impl Warden for ModWarden {
    fn name(&self) -> String {
        format!("the mod `{}`", self.owner.upgrade().as_deref().and_then(Owner::mod_id).unwrap_or_default())
    }

    fn owns(&self, file: &str) -> bool {
        self.owner.upgrade().is_none_or(|owner| file.starts_with(owner.folder()))
    }

    fn admit(&self, this: usize) -> Terms {
        let Some((host, owner)) = self.parties() else { return Terms::Closed };
        let (Ok(engine), Some(rights)) = (host.engine(), &owner.of_mod) else { return Terms::Closed };
        let (asker, frame) = (host.running_owner(), host.clock().frame());
        // A library works for its user, who must not be able to use up its limits.
        if asker.rests_on(&owner) {
            return Terms::Free;
        } else if owner.is_stopped() {
            return Terms::Closed;
        } else if let Err(failure) = owner.check_allowance(tally(rights, &asker), frame) {
            let skipped = |other| {
                format!(
                    "mod {}: other mods' calls have used up a frame's budget, so those of {other} are skipped",
                    rights.id
                )
            };
            match asker.mod_id() {
                Some(other) => host.say_once(&Entry::new(Level::Warning, skipped(other))),
                None => host.stop_mod(&owner, &failure),
            }
            return Terms::Closed;
        }
        let caller = Caller {
            owner: asker,
            budget: engine.budget().saturating_sub(ENTRY_FUEL),
            running: host.0.running.replace(self.instance(&host, &owner, this)),
            bystander: host.0.agenda.bystander.replace(Some(owner.clone())),
        };
        caller.owner.of_mod.iter().for_each(|it| it.lent.add(frame, caller.fuel_used()));
        self.callers.borrow_mut().push(caller);
        engine.set_budget(owner.fuel());
        Terms::Pays
    }

    fn dismiss(&self, exception: Option<&Exception>) -> bool {
        let (Some(caller), Some((host, owner))) = (self.callers.borrow_mut().pop(), self.parties()) else {
            return false;
        };
        let (Ok(engine), Some(rights), frame) = (host.engine(), &owner.of_mod, host.clock().frame()) else {
            return false;
        };
        tally(rights, &caller.owner).add(frame, owner.fuel().saturating_sub(engine.budget()));
        caller.owner.of_mod.iter().for_each(|it| it.lent.refund(frame, caller.fuel_used()));
        engine.set_budget(caller.budget);
        host.0.running.set(caller.running);
        host.0.agenda.bystander.replace(caller.bystander);

        let outcome = exception.map_or(Ok(()), |exception| Err(rights.sandbox.error(exception).into()));
        match owner.judge_run(outcome) {
            Err(failure) if failure.is_breach() => host.stop_mod(&owner, &failure.explained(&host)),
            Err(failure) if failure.blame() == Blame::Nobody => host.report_once(&failure.explained(&host).entry()),
            _ => return false,
        }
        true
    }

    fn run_strays(&self, is_entering: bool, destructors: &mut dyn FnMut()) {
        let Some((host, owner)) = self.parties() else { return destructors() };
        let owner = if is_entering { &owner } else { &host.0.game };
        if owner.is_stopped() {
            return;
        }
        let Ok(engine) = host.engine() else { return destructors() };
        let (budget, running, bystander) = (engine.budget(), host.0.running.take(), host.0.agenda.bystander.take());
        let outcome = host.run_as(owner, None, || {
            destructors();
            let spent = || Failure::new(format!("{}: a destructor has exhausted its budget", owner.folder()));
            if engine.budget() == 0 { Err(spent()) } else { Ok(()) }
        });
        engine.set_budget(budget);
        host.0.running.set(running);
        host.0.agenda.bystander.replace(bystander);
        outcome.unwrap_or_else(|failure| host.stop_mod(owner, &failure));
    }
}
