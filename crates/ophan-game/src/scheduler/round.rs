//! The instances that define a callback of every frame, in a dense list that is always in order.

use ophan::Engine;
use ophan::internal::Caller;

use super::handler::DirectCall;
use super::roster::Roster;
use super::{Callback, Host, InstanceId, Signal};

/// How many turns before its call an object is fetched into the cache.
const LOOK_AHEAD: usize = 12;
/// Members whose instances are gone are skipped, until they are one in this many.
const STALE_SHARE: usize = 16;

struct Member {
    id: InstanceId,
    /// A mod's instances have none, as each of their calls is confined and accounted for.
    direct_call: Option<DirectCall>,
}

pub(super) struct Round {
    callback: Callback,
    members: Vec<Member>,
    /// Where among them the instance in each slot of the roster is, if it is one.
    places: Vec<u32>,
    /// At least as many as there are members whose instances are gone.
    stale: usize,
}

impl Round {
    pub fn new(callback: Callback) -> Self {
        Self { callback, members: Vec::new(), places: Vec::new(), stale: 0 }
    }

    /// Merges in those of `ids`, which are in order, that define the callback.
    pub fn join(&mut self, roster: &Roster, ids: &[InstanceId]) {
        let callback = self.callback;
        let member = |&id: &InstanceId| {
            let record = roster.get(id).filter(|record| record.defines(callback))?;
            let instance = record.instance.as_ref().filter(|_| record.blueprint.owner.of_mod.is_none());
            Some(Member { id, direct_call: instance.and_then(|instance| instance.direct_call(callback)) })
        };
        let mut joining = ids.iter().filter_map(member).peekable();
        let Some(first) = joining.peek() else { return };
        while self.members.pop_if(|last| !roster.contains(last.id)).is_some() {}
        let place = |members: &[Member], id| members.partition_point(|it| roster.compare(it.id, id).is_lt());
        // New entities have the highest ids, so as a rule nothing comes after the first of them.
        let mut start = self.members.len();
        if self.members.last().is_some_and(|last| roster.compare(last.id, first.id).is_gt()) {
            self.prune(roster);
            start = place(&self.members, first.id);
        }
        let mut later = self.members.split_off(start).into_iter();
        for member in joining {
            let before = place(later.as_slice(), member.id);
            self.members.extend(later.by_ref().take(before));
            self.members.push(member);
        }
        self.members.extend(later);
        self.note_places(start);
    }

    /// Lets go of instances that were just removed from the roster.
    pub fn leave(&mut self, roster: &Roster, ids: impl Iterator<Item = InstanceId>) {
        for id in ids {
            let member = self.places.get(id.slot()).and_then(|&place| self.members.get_mut(place as usize));
            if let Some(member) = member.filter(|member| member.id == id) {
                member.direct_call = None;
                self.stale += 1;
            }
        }
        if self.stale * STALE_SHARE > self.members.len() {
            self.prune(roster);
        }
    }

    fn prune(&mut self, roster: &Roster) {
        if std::mem::take(&mut self.stale) > 0 {
            self.members.retain(|member| roster.contains(member.id));
            self.note_places(0);
        }
    }

    /// For members that all exist.
    fn note_places(&mut self, first: usize) {
        for (place, member) in (first as u32..).zip(&self.members[first..]) {
            if member.id.slot() >= self.places.len() {
                self.places.resize(member.id.slot() + 1, 0);
            }
            self.places[member.id.slot()] = place;
        }
    }

    pub fn clear(&mut self) {
        *self = Self::new(self.callback);
    }

    pub fn run(&self, host: &Host, engine: &Engine, delta_time: f64) {
        let (core, caller, signal) = (&*host.0, Caller::new(engine), Signal::new(self.callback, delta_time));
        let (fuel, latest) = (core.game.limits.fuel, &*core.directory.latest);
        let mut ahead = self.members.get(LOOK_AHEAD..).unwrap_or_default().iter();
        for &Member { id, ref direct_call } in &self.members {
            if let Some(Member { direct_call: Some(later), .. }) = ahead.next() {
                later.object.prefetch();
            }
            if !core.roster.borrow().is_active(id) {
                continue;
            } else if let Some(DirectCall { handler, object, entity }) = direct_call {
                core.running.set(Some((id, *entity)));
                latest.set(object.address(), *entity);
                caller.set_budget(fuel);
                let outcome = handler.call(caller, object, &signal);
                core.running.set(None);
                if let Err(error) = outcome {
                    host.fail(id, &error.into());
                }
            } else {
                host.send(id, &signal);
            }
            host.settle();
        }
    }
}
