//! What an interpreter keeps to be called later: for an event, or when a wait is over. Only its number crosses.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;
use std::task::Poll;

use ophan::Exception;
use ophan::reflect;

use super::{Bridge, Data};
use crate::Value;
use crate::scheduler::{Coroutine, Failure, InstanceId, Listener, Wait};

/// Stands for a function or a suspended call that an interpreter keeps until it is told to forget it.
pub type HandlerId = u32;

pub(super) type Dispatch = dyn Fn(InstanceId, HandlerId, &[Data]) -> Result<(), Failure>;

#[derive(Default)]
pub(super) struct Handlers {
    pub dispatch: RefCell<Option<Rc<Dispatch>>>,
    /// Each with the load that made it, if a script's top level did.
    live: RefCell<BTreeMap<(InstanceId, HandlerId), Option<u32>>>,
    /// Those that the interpreter is yet to be told of.
    pub forgotten: RefCell<Vec<HandlerId>>,
    last_id: Cell<HandlerId>,
    /// The number of the load whose top level is running.
    pub loading: Cell<Option<u32>>,
    pub may_wait: Cell<bool>,
    /// Set while a coroutine is resumed: to what it waits for next, once it does.
    sequel: RefCell<Option<Option<(Wait, Handler)>>>,
}

struct Handler {
    bridge: std::rc::Weak<Bridge>,
    instance: InstanceId,
    id: HandlerId,
}

impl Handlers {
    /// Forgets those of an instance's handlers that are picked by the load that made them.
    pub fn forget_where(&self, instance: InstanceId, is_picked: impl Fn(Option<u32>) -> bool) {
        let live = &mut *self.live.borrow_mut();
        let picked = live.extract_if((instance, 0)..=(instance, HandlerId::MAX), |_, load| is_picked(*load));
        self.forgotten.borrow_mut().extend(picked.map(|((_, id), _)| id));
    }
}

impl Bridge {
    /// Subscribes the running instance to an event.
    pub fn subscribe(self: &Rc<Self>, event: &str, is_for_once: bool) -> Result<HandlerId, Exception> {
        self.require_events()?;
        let handler = self.new_handler()?;
        let id = handler.id;
        self.host.subscribe(handler.instance, event, handler, is_for_once).map(|()| id)
    }

    /// The handlers of the running instance, among which are those that it may [unsubscribe](Self::unsubscribe).
    pub fn own_handlers(&self) -> Result<Vec<HandlerId>, Exception> {
        let (instance, live) = (self.host.caller()?, self.handlers.live.borrow());
        let ids: Vec<_> = live.range((instance, 0)..=(instance, HandlerId::MAX)).map(|(&(_, id), _)| id).collect();
        self.spend(ids.len()).map(|()| ids)
    }

    /// Ends the subscriptions to an event that have one of these handlers, which are in order.
    pub fn unsubscribe(&self, event: &str, ids: &[HandlerId]) -> Result<(), Exception> {
        self.require_events()?;
        let is_meant =
            |it: &dyn std::any::Any| it.downcast_ref().is_some_and(|it: &Handler| ids.binary_search(&it.id).is_ok());
        self.host.unsubscribe(self.host.caller()?, event, is_meant)
    }

    /// Whether the running callback is one that may be suspended.
    pub fn may_wait(&self) -> bool {
        self.handlers.may_wait.get()
    }

    /// Has a handler called after a wait. Unless the wait `is_first` of a new coroutine, it goes on with the one that
    /// is being resumed. A new coroutine's number comes with the handler.
    pub fn wait(self: &Rc<Self>, wait: Wait, is_first: bool) -> Result<(HandlerId, i64), Exception> {
        self.spend(crate::api::HEAVY_CALL_FUEL)?;
        let handler = self.new_handler()?;
        let id = handler.id;
        if let Some(sequel @ None) = self.handlers.sequel.borrow_mut().as_mut().filter(|_| !is_first) {
            *sequel = Some((wait, handler));
            return Ok((id, 0));
        }
        self.host.wait(wait);
        self.host.keep_coroutine(handler.instance, handler).map(|number| (id, number))
    }

    fn new_handler(self: &Rc<Self>) -> Result<Handler, Exception> {
        self.spend(0)?;
        let (instance, id) = (self.host.caller()?, self.handlers.last_id.get().wrapping_add(1));
        self.handlers.last_id.set(id);
        self.handlers.live.borrow_mut().insert((instance, id), self.handlers.loading.get());
        Ok(Handler { bridge: Rc::downgrade(self), instance, id })
    }

    /// Lets the sandbox refuse AngelScript's function, so that a refusal is the same in every language.
    fn require_events(&self) -> Result<(), Exception> {
        let denied = self.api.bound.get("Events::Emit").map(|all| &all[0]).filter(|it| !self.permits(it.group()));
        let Some(denied) = denied else { return Ok(()) };
        drop(self.invoke(denied, &mut [reflect::Value::String("".into())]));
        Err(Exception::new(format!("`Events` needs the permission `{}`", denied.group())))
    }
}

impl Handler {
    fn call(&self, arguments: &[Data]) -> Result<(), Failure> {
        let bridge =
            self.bridge.upgrade().filter(|it| it.handlers.live.borrow().contains_key(&(self.instance, self.id)));
        let dispatch = bridge.and_then(|bridge| bridge.handlers.dispatch.borrow().clone());
        dispatch.map_or(Ok(()), |dispatch| dispatch(self.instance, self.id, arguments))
    }
}

impl Listener for Handler {
    fn hear(&self, arguments: &[Value]) -> Result<(), Failure> {
        self.call(&arguments.iter().map(Data::from).collect::<Vec<_>>())
    }
}

impl Coroutine for Handler {
    fn resume(&mut self) -> Result<Poll<()>, Failure> {
        let Some(bridge) = self.bridge.upgrade() else { return Ok(Poll::Ready(())) };
        bridge.handlers.sequel.replace(Some(None));
        let outcome = self.call(&[]);
        let sequel = bridge.handlers.sequel.take().flatten();
        outcome?;
        let Some((wait, next)) = sequel else { return Ok(Poll::Ready(())) };
        bridge.host.wait(wait);
        *self = next;
        Ok(Poll::Pending)
    }
}

impl Drop for Handler {
    fn drop(&mut self) {
        if let Some(bridge) = self.bridge.upgrade()
            && bridge.handlers.live.borrow_mut().remove(&(self.instance, self.id)).is_some()
        {
            bridge.handlers.forgotten.borrow_mut().push(self.id);
        }
    }
}
