//! Calls that wait. Each belongs to an instance: it rests while that is switched off, and ends with it.

use std::collections::{BTreeMap, BTreeSet};
use std::task::Poll;

use ophan::Exception;
use ophan::erased::Charge;

use super::{Coroutine, Host, InstanceId};

/// What the scheduler's share of a coroutine is charged to its owner's memory.
const COROUTINE_BYTES: usize = 512;
/// A `float` such as 0.1 is a little more than it says, which must not cost a frame.
const TOLERANCE: f64 = 1e-6;

/// How long a coroutine waits. It never goes on in the frame in which it began to.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Wait {
    /// Seconds of game time.
    Seconds(f64),
    /// Frames, whatever the time scale.
    Frames(u64),
}

/// When a wait is over. The bits of a number that is not negative are in the same order as the number.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Alarm {
    Frame(u64),
    Time(u64),
}

struct Waiting {
    instance: InstanceId,
    /// None while it runs.
    coroutine: Option<Box<dyn Coroutine>>,
    alarm: Alarm,
    since_frame: u64,
    _charge: Charge,
}

#[derive(Default)]
pub(crate) struct Coroutines {
    by_number: BTreeMap<i64, Waiting>,
    by_instance: BTreeSet<(InstanceId, i64)>,
    alarms: BTreeSet<(Alarm, i64)>,
    /// What the coroutine that is suspending has asked for.
    request: Option<Wait>,
    last_number: i64,
}

impl Coroutines {
    fn remove(&mut self, number: i64) -> Option<Waiting> {
        let waiting = self.by_number.remove(&number)?;
        self.by_instance.remove(&(waiting.instance, number));
        self.alarms.remove(&(waiting.alarm, number));
        Some(waiting)
    }
}

impl Host {
    /// Says how long the coroutine that is about to suspend will wait. Without this it is one frame.
    pub fn wait(&self, wait: Wait) {
        self.0.coroutines.borrow_mut().request = Some(wait);
    }

    /// Keeps a coroutine that has just suspended for the first time, and gives the number that stops it.
    pub fn keep_coroutine(&self, instance: InstanceId, coroutine: impl Coroutine + 'static) -> Result<i64, Exception> {
        let (alarm, _charge) = (self.requested_alarm(), self.meter().charge(COROUTINE_BYTES)?);
        let (all, since_frame) = (&mut *self.0.coroutines.borrow_mut(), self.clock().frame());
        all.last_number += 1;
        let waiting = Waiting { instance, coroutine: Some(Box::new(coroutine)), alarm, since_frame, _charge };
        all.by_number.insert(all.last_number, waiting);
        all.by_instance.insert((instance, all.last_number));
        all.alarms.insert((alarm, all.last_number));
        Ok(all.last_number)
    }

    /// Ends a coroutine, if it has not ended. A mod can end only its own.
    pub fn stop_coroutine(&self, number: i64) {
        let Some(instance) = self.0.coroutines.borrow().by_number.get(&number).map(|it| it.instance) else { return };
        if self.may_act_for(instance) {
            let _stopped = self.0.coroutines.borrow_mut().remove(number);
        }
    }

    /// Ends all the coroutines of an instance.
    pub fn stop_coroutines(&self, instance: InstanceId) {
        if self.0.coroutines.borrow().by_instance.is_empty() {
            return;
        }
        let _stopped: Vec<_> = {
            let mut all = self.0.coroutines.borrow_mut();
            let numbers: Vec<_> = all.by_instance.range((instance, 0)..=(instance, i64::MAX)).map(|it| it.1).collect();
            numbers.into_iter().map(|number| all.remove(number)).collect()
        };
    }

    fn requested_alarm(&self) -> Alarm {
        match self.0.coroutines.borrow_mut().request.take().unwrap_or(Wait::Frames(1)) {
            Wait::Seconds(seconds) if seconds > 0.0 => {
                Alarm::Time((self.clock().time() + seconds * (1.0 - TOLERANCE)).to_bits())
            }
            Wait::Seconds(_) => Alarm::Frame(0),
            Wait::Frames(frames) => Alarm::Frame(self.clock().frame().saturating_add(frames)),
        }
    }

    /// Resumes those whose waits are over: in the order of their instances, and then of their starts.
    pub(super) fn resume_coroutines(&self) {
        for (instance, number) in self.due_coroutines() {
            let is_active = self.0.roster.borrow().is_active(instance);
            let take = |all: &mut Coroutines| all.by_number.get_mut(&number).filter(|_| is_active)?.coroutine.take();
            let Some(mut coroutine) = take(&mut self.0.coroutines.borrow_mut()) else { continue };
            if self.run_for(instance, || coroutine.resume()) == Some(Poll::Pending) {
                let (alarm, all) = (self.requested_alarm(), &mut *self.0.coroutines.borrow_mut());
                if let Some(waiting) = all.by_number.get_mut(&number) {
                    all.alarms.remove(&(waiting.alarm, number));
                    all.alarms.insert((alarm, number));
                    (waiting.coroutine, waiting.alarm) = (Some(coroutine), alarm);
                }
            } else {
                self.0.coroutines.borrow_mut().remove(number);
            }
            self.settle();
        }
    }

    fn due_coroutines(&self) -> Vec<(InstanceId, i64)> {
        let (all, roster, frame) = (self.0.coroutines.borrow(), self.0.roster.borrow(), self.clock().frame());
        let by_frame = all.alarms.range(..=(Alarm::Frame(frame), i64::MAX));
        let by_time = all.alarms.range((Alarm::Time(0), 0)..=(Alarm::Time(self.clock().time().to_bits()), i64::MAX));
        let due = by_frame.chain(by_time).map(|&(_, number)| (&all.by_number[&number], number));
        let due = due.filter(|(waiting, _)| waiting.since_frame < frame && roster.is_active(waiting.instance));
        let mut due: Vec<_> = due.map(|(waiting, number)| (waiting.instance, number)).collect();
        due.sort_by(|a, b| roster.compare(a.0, b.0).then(a.1.cmp(&b.1)));
        due
    }
}
