//! Switching instances on and off, and detaching them. The callbacks for that come once the running one has returned,
//! so no script is ever entered twice.

use std::rc::Rc;

use super::roster::Life;
use super::{Callback, Host, Instance, InstanceId, Signal};
use crate::world::Id;

impl Host {
    /// The instances of an entity, in the order in which they run. Those of 0 are the global and scene scripts.
    pub fn instances(&self, entity: Id) -> Vec<InstanceId> {
        let roster = self.0.roster.borrow();
        roster.in_order(roster.of_entity(entity).iter().copied())
    }

    /// The project path of an instance's script.
    pub fn file_of(&self, id: InstanceId) -> Option<Rc<str>> {
        Some(self.0.roster.borrow().get(id)?.blueprint.loaded.path.clone())
    }

    /// What its language made for an instance.
    pub fn instance(&self, id: InstanceId) -> Option<Rc<dyn Instance>> {
        self.0.roster.borrow().get(id)?.instance.clone()
    }

    /// Whether an instance and its entity are switched on, and it has not failed.
    pub fn is_enabled(&self, id: InstanceId) -> bool {
        self.0.roster.borrow().get(id).is_some_and(|record| record.life.should_run())
    }

    /// Switches one instance on or off.
    pub fn set_enabled(&self, id: InstanceId, is_on: bool) {
        self.switch(id, |life| life.is_switched_off = !is_on);
    }

    /// Tells the instances that an entity has now whether it is enabled.
    pub fn set_entity_enabled(&self, entity: Id, is_on: bool) {
        let ids = smallvec::SmallVec::<[_; 4]>::from_slice(self.0.roster.borrow().of_entity(entity));
        ids.into_iter().for_each(|id| self.switch(id, |life| life.is_entity_disabled = !is_on));
    }

    /// Asks for an instance to be destroyed with [the next ones that are](super::Scheduler::retire).
    pub fn detach(&self, id: InstanceId) {
        self.0.agenda.detached.borrow_mut().push(id);
    }

    /// Lets an instance that has failed run again.
    pub(super) fn revive(&self, id: InstanceId) {
        self.switch(id, |life| life.has_failed = false);
    }

    fn switch(&self, id: InstanceId, change: impl FnOnce(&mut Life)) {
        self.0.roster.borrow_mut().update(id, |life| {
            let did_run = life.should_run();
            change(life);
            if life.should_run() != did_run {
                self.0.agenda.switched.borrow_mut().push(id);
                self.0.agenda.has_switched.set(true);
            }
        });
    }

    /// Tells the instances that were switched. What they switch in turn waits for the next time.
    #[inline(always)]
    pub(crate) fn settle(&self) {
        if self.0.agenda.has_switched.get() {
            self.tell_switched();
        }
    }

    #[cold]
    fn tell_switched(&self) {
        self.0.agenda.has_switched.set(false);
        let switched = self.0.roster.borrow().in_order(self.0.agenda.switched.take());
        for id in switched {
            let life = self.0.roster.borrow()[id].life;
            if !life.should_run() {
                self.put_to_sleep(id);
            } else if life.has_started {
                self.wake(id);
            } else {
                self.0.agenda.newcomers.borrow_mut().push(id);
            }
        }
    }

    pub(super) fn wake(&self, id: InstanceId) {
        if !self.0.roster.borrow()[id].life.is_awake {
            self.0.roster.borrow_mut().update(id, |life| (life.is_awake, life.has_woken) = (true, true));
            self.send(id, &Signal::new(Callback::OnEnable, 0.0));
        }
    }

    pub(super) fn put_to_sleep(&self, id: InstanceId) {
        if self.0.roster.borrow()[id].life.is_awake {
            self.0.roster.borrow_mut().update(id, |life| life.is_awake = false);
            self.send(id, &Signal::new(Callback::OnDisable, 0.0));
        }
    }
}
