//! Typed events: declared by the project, queued when emitted, and delivered once in a frame.

use std::any::Any;
use std::rc::Rc;

use indexmap::IndexMap;
use ophan::Exception;
use ophan::erased::Charge;
use rustc_hash::FxBuildHasher;

use super::roster::Roster;
use super::{Host, InstanceId, Listener};
use crate::names::did_you_mean;
use crate::{Value, ValueKind};

const MAX_QUEUED: usize = 1_000_000;
/// What an event or a subscription is charged to its sender's memory, besides any text.
const ITEM_BYTES: usize = 128;
const ITEM_FUEL: usize = 20;

#[derive(Default)]
pub(crate) struct Events {
    declared: IndexMap<Box<str>, Event, FxBuildHasher>,
    /// Each with the index of its declaration.
    queue: Vec<(usize, Vec<Value>, Charge)>,
}

struct Event {
    kinds: Rc<[ValueKind]>,
    subscriptions: Vec<Rc<Subscription>>,
    is_in_order: bool,
}

struct Subscription {
    instance: InstanceId,
    listener: Box<dyn Listener>,
    is_for_once: bool,
    has_ended: std::cell::Cell<bool>,
    _charge: Charge,
}

impl Events {
    fn find(&self, name: &str) -> Result<usize, Exception> {
        self.declared.get_index_of(name).ok_or_else(|| {
            let advice = Some(did_you_mean(name, self.declared.keys().map(|it| &**it))).filter(|it| !it.is_empty());
            let advice = advice.unwrap_or_else(|| "; declare it under `[events]` in `ophan.toml`".into());
            Exception::new(format!("There is no event `{name:.60}`{advice}"))
        })
    }
}

impl Event {
    /// Takes out the subscriptions that are over. Dropping one may run a destructor, so that is left to the caller.
    fn prune(&mut self, roster: &Roster) -> Vec<Rc<Subscription>> {
        self.subscriptions.extract_if(.., |it| it.has_ended.get() || roster.get(it.instance).is_none()).collect()
    }
}

impl Host {
    /// Declares an event and the types of its arguments, unless there is one of that name.
    pub fn declare_event(&self, name: &str, kinds: &[ValueKind]) {
        let event = Event { kinds: kinds.into(), subscriptions: Vec::new(), is_in_order: true };
        self.0.events.borrow_mut().declared.entry(name.into()).or_insert(event);
    }

    /// The events that are declared, with the types of their arguments.
    pub fn events(&self) -> Vec<(String, Rc<[ValueKind]>)> {
        self.0.events.borrow().declared.iter().map(|(name, event)| (name.to_string(), event.kinds.clone())).collect()
    }

    /// The types of one event's arguments.
    pub fn event_kinds(&self, name: &str) -> Result<Rc<[ValueKind]>, Exception> {
        let events = self.0.events.borrow();
        Ok(events.declared[events.find(name)?].kinds.clone())
    }

    /// Queues an event, whose arguments must fit its declaration.
    pub fn emit(&self, name: &str, arguments: &[Value]) -> Result<(), Exception> {
        let mut events = self.0.events.borrow_mut();
        let index = events.find(name)?;
        let kinds = &events.declared[index].kinds;
        let fitted: Option<Vec<_>> = arguments.iter().zip(&**kinds).map(|(value, &kind)| value.to_kind(kind)).collect();
        let fitted = fitted.filter(|_| arguments.len() == kinds.len()).ok_or_else(|| {
            let given: Vec<_> = arguments.iter().map(Value::kind).collect();
            Exception::new(format!("The event `{name}` takes {}, not {}", list_kinds(kinds), list_kinds(&given)))
        })?;
        if events.queue.len() >= MAX_QUEUED {
            return Err(Exception::new(format!("There cannot be more than {MAX_QUEUED} events in a frame")));
        }
        let text: usize = fitted.iter().map(|it| if let Value::String(text) = it { text.len() } else { 0 }).sum();
        if self.is_busy() {
            self.meter().spend(ITEM_FUEL + text / 64)?;
        }
        events.queue.push((index, fitted, self.meter().charge(ITEM_BYTES + text)?));
        Ok(())
    }

    /// Has `listener` called for an event while `instance` lasts, or only for the next one.
    pub fn subscribe(
        &self,
        instance: InstanceId,
        name: &str,
        listener: impl Listener,
        is_for_once: bool,
    ) -> Result<(), Exception> {
        self.meter().spend(ITEM_FUEL)?;
        let (index, _charge) = (self.0.events.borrow().find(name)?, self.meter().charge(ITEM_BYTES)?);
        self.0.roster.borrow_mut().update(instance, |life| life.has_listened = true);
        let event = &mut self.0.events.borrow_mut().declared[index];
        let (listener, has_ended) = (Box::new(listener), false.into());
        event.subscriptions.push(Rc::new(Subscription { instance, listener, is_for_once, has_ended, _charge }));
        event.is_in_order = false;
        Ok(())
    }

    /// Ends those subscriptions of `instance` to an event whose listeners `is_meant` picks.
    pub fn unsubscribe(
        &self,
        instance: InstanceId,
        name: &str,
        is_meant: impl Fn(&dyn Any) -> bool,
    ) -> Result<(), Exception> {
        let _ended = {
            let mut events = self.0.events.borrow_mut();
            let index = events.find(name)?;
            let event = &mut events.declared[index];
            self.meter().spend(ITEM_FUEL + event.subscriptions.len() / 64)?;
            let meant = event.subscriptions.extract_if(.., |it| it.instance == instance && is_meant(&*it.listener));
            meant.inspect(|subscription| subscription.has_ended.set(true)).collect::<Vec<_>>()
        };
        Ok(())
    }

    /// Lets go of the subscriptions of the instances that `is_over` picks, and of those that no longer exist.
    pub(crate) fn end_subscriptions(&self, is_over: impl Fn(InstanceId) -> bool) {
        let mut ended = Vec::new();
        for event in self.0.events.borrow_mut().declared.values_mut() {
            event.subscriptions.iter().filter(|it| is_over(it.instance)).for_each(|it| it.has_ended.set(true));
            ended.extend(event.prune(&self.0.roster.borrow()));
        }
    }

    /// Delivers the events that are queued. Those that their listeners emit wait for the next time.
    pub(super) fn deliver_events(&self) {
        let queue = std::mem::take(&mut self.0.events.borrow_mut().queue);
        for (index, arguments, _) in queue {
            for subscription in self.audience(index) {
                if self.0.roster.borrow().is_active(subscription.instance) && !subscription.has_ended.get() {
                    subscription.has_ended.set(subscription.is_for_once);
                    self.run_for(subscription.instance, || subscription.listener.hear(&arguments));
                    self.settle();
                }
            }
        }
    }

    /// The subscriptions to an event, in the order of their instances, and then those that are over.
    fn audience(&self, index: usize) -> Vec<Rc<Subscription>> {
        let (roster, event) = (self.0.roster.borrow(), &mut self.0.events.borrow_mut().declared[index]);
        let ended = event.prune(&roster);
        if !std::mem::replace(&mut event.is_in_order, true) {
            event.subscriptions.sort_by(|a, b| roster.compare(a.instance, b.instance));
        }
        event.subscriptions.iter().cloned().chain(ended).collect()
    }
}

pub(crate) fn list_kinds(kinds: &[ValueKind]) -> String {
    format!("({})", kinds.iter().map(|kind| kind.name()).collect::<Vec<_>>().join(", "))
}
