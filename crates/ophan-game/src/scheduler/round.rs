//! The instances that define a callback of every frame, in a dense list that is always in order.

use std::slice::Iter;

use ophan::internal::Caller;
use ophan::{Engine, Exception};

use super::handler::DirectCall;
use super::host::Core;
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
        let (caller, signal) = (Caller::new(engine, host.0.game.limits.fuel), Signal::new(self.callback, delta_time));
        let mut rest = self.members.iter();
        while let Some(interruption) = call_directly(&mut rest, &host.0, &caller, delta_time) {
            match interruption {
                Interruption::Indirect(id) => host.send(id, &signal),
                Interruption::Raised(id, exception) => host.fail(id, &caller.error(exception).into()),
                Interruption::Switched => {}
            }
            host.settle();
        }
    }
}

enum Interruption {
    /// It is the turn of an instance that has no direct call.
    Indirect(InstanceId),
    Raised(InstanceId, Exception),
    /// A script has switched something on or off.
    Switched,
}

/// Goes on through the members until one needs more than its call. Apart from all that, the loop fits the registers.
#[inline(never)]
fn call_directly(
    members: &mut Iter<'_, Member>,
    core: &Core,
    caller: &Caller,
    delta_time: f64,
) -> Option<Interruption> {
    let (mut rest, latest) = (members.clone(), &*core.directory.latest);
    let interruption = loop {
        let &Member { id, ref direct_call } = rest.next()?;
        if let Some(Member { direct_call: Some(later), .. }) = rest.as_slice().get(LOOK_AHEAD) {
            later.entity_and_object().1.prefetch();
        }
        if !core.roster.borrow().is_active(id) {
            continue;
        }
        let Some(call) = direct_call else { break Interruption::Indirect(id) };
        let (entity, object) = call.entity_and_object();
        core.running.set(Some((id, entity)));
        latest.set(object.address(), entity);
        let outcome = call.make(caller, delta_time);
        core.running.set(None);
        if let Err(exception) = outcome {
            break Interruption::Raised(id, exception);
        } else if core.agenda.has_switched.get() {
            break Interruption::Switched;
        }
    };
    *members = rest;
    Some(interruption)
}
