//! The instances that define a callback of every frame, in a dense list that is always in order.

use std::rc::Rc;

use super::roster::Roster;
use super::{Callback, Host, Instance, InstanceId, Signal};
use crate::world::Id;

/// How many instances are fetched into the cache together.
const BATCH: usize = 32;

struct Member {
    instance: Rc<dyn Instance>,
    id: InstanceId,
    entity: Id,
    is_of_mod: bool,
}

pub(super) struct Round {
    callback: Callback,
    members: Vec<Member>,
}

impl Round {
    pub fn new(callback: Callback) -> Self {
        Self { callback, members: Vec::new() }
    }

    /// Merges in those of `ids`, which are in order, that define the callback.
    pub fn join(&mut self, roster: &Roster, ids: &[InstanceId]) {
        let member = |&id: &InstanceId| {
            let record = roster.get(id).filter(|record| record.defines(self.callback))?;
            let (entity, is_of_mod) = (record.blueprint.entity, record.blueprint.owner.of_mod.is_some());
            Some(Member { instance: record.instance.clone()?, id, entity, is_of_mod })
        };
        let mut joining = ids.iter().filter_map(member).peekable();
        let place = |members: &[Member], id| members.partition_point(|it| roster.compare(it.id, id).is_lt());
        let Some(first) = joining.peek() else { return };
        // New entities have the highest ids, so as a rule nothing comes after the first of them.
        let mut later = self.members.split_off(place(&self.members, first.id)).into_iter();
        for member in joining {
            let before = place(later.as_slice(), member.id);
            self.members.extend(later.by_ref().take(before).chain([member]));
        }
        self.members.extend(later);
    }

    /// Lets go of the instances that were just removed from the roster.
    pub fn prune(&mut self, roster: &Roster) {
        self.members.retain(|member| !roster.is_slot_vacant(member.id));
    }

    pub fn clear(&mut self) {
        self.members.clear();
    }

    /// Loops that do nothing else let the processor wait for many cache misses at once.
    #[inline(never)]
    fn fetch(&self, first: usize) {
        let batch = || self.members.iter().skip(first).take(BATCH);
        std::hint::black_box(batch().map(|member| Rc::strong_count(&member.instance)).sum::<usize>());
        batch().for_each(|member| member.instance.prefetch());
    }

    pub fn run(&self, host: &Host, engine: &ophan::Engine, delta_time: f64) {
        let (core, signal) = (&*host.0, Signal::new(self.callback, delta_time));
        let fuel = core.game.limits.fuel;
        for (position, member) in self.members.iter().enumerate() {
            if position % BATCH == 0 {
                self.fetch(position + BATCH);
            }
            if !core.roster.borrow().is_slot_active(member.id) {
                continue;
            } else if member.is_of_mod {
                host.send(member.id, &signal);
            } else {
                core.running.set(Some((member.id, member.entity)));
                engine.set_budget(fuel);
                let outcome = member.instance.call(&signal);
                core.running.set(None);
                if let Err(failure) = outcome {
                    host.fail(member.id, &failure);
                }
            }
            host.settle();
        }
    }
}
