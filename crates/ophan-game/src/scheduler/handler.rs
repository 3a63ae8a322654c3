//! A callback that is a method of an object of the engine, as those of AngelScript and of graphs are.

use ophan::erased::Object;
use ophan::internal::{BoundMethod, Caller};
use ophan::{Exception, Method, ScriptObject, Task};

use super::Signal;
use crate::world::Id;

#[derive(Debug)]
pub(crate) enum Handler {
    Plain(Method<()>),
    Timed(Method<(f32,)>),
    TimedExactly(Method<(f64,)>),
    Touched(Method<(Id,)>),
}

/// Expands to `call` for whichever method the handler is, with the arguments that it takes.
macro_rules! with_arguments {
    ($handler:expr, $signal:expr, |$method:ident, $arguments:ident| $call:expr) => {
        with_arguments!(@each $handler, $method, $arguments, $call,
            Plain (), Timed ($signal.delta_time as f32,), TimedExactly ($signal.delta_time,), Touched ($signal.other,))
    };
    (@each $handler:expr, $method:ident, $arguments:ident, $call:expr, $($kind:ident $tuple:expr),*) => {
        match $handler {
            $(Handler::$kind($method) => {
                let $arguments = $tuple;
                $call
            })*
        }
    };
}

impl Handler {
    /// For a callback of every frame.
    pub fn direct_call(&self, object: &ScriptObject, entity: Id) -> Option<DirectCall> {
        Some(DirectCall(match self {
            Self::Plain(method) => Bound::Plain(entity, method.bound_to(object).ok()?),
            Self::Timed(method) => Bound::Timed(entity, method.bound_to(object).ok()?),
            Self::TimedExactly(method) => Bound::TimedExactly(entity, method.bound_to(object).ok()?),
            Self::Touched(_) => return None,
        }))
    }

    /// Makes the call, unless it may wait: then this gives the task that will make it.
    pub fn call_or_start(&self, object: &ScriptObject, signal: &Signal) -> ophan::Result<Option<Task>> {
        with_arguments!(self, signal, |method, arguments| {
            if signal.callback.may_wait() && method.can_suspend(object)? {
                method.start(object, arguments).map(Some)
            } else {
                method.call(object, arguments).map(|()| None)
            }
        })
    }
}

/// All that it takes to give an instance one callback without going through it.
#[derive(Debug)]
#[allow(unnameable_types, reason = "only this crate's languages can offer one")]
pub struct DirectCall(Bound);

/// The entity is in each variant, where it lies beside the tag.
#[derive(Debug)]
enum Bound {
    Plain(Id, BoundMethod<()>),
    Timed(Id, BoundMethod<(f32,)>),
    TimedExactly(Id, BoundMethod<(f64,)>),
}

impl DirectCall {
    #[inline(always)]
    pub(super) fn entity_and_object(&self) -> (Id, &Object) {
        match &self.0 {
            Bound::Plain(entity, method) => (*entity, method.object()),
            Bound::Timed(entity, method) => (*entity, method.object()),
            Bound::TimedExactly(entity, method) => (*entity, method.object()),
        }
    }

    #[inline(always)]
    pub(super) fn make(&self, caller: &Caller, delta_time: f64) -> Result<(), Exception> {
        match &self.0 {
            Bound::Timed(_, method) => caller.call(method, (delta_time as f32,)),
            _ => self.make_any(caller, delta_time),
        }
    }

    /// Kept out of the frame's loop, which is quicker with only the usual signature in it.
    #[inline(never)]
    fn make_any(&self, caller: &Caller, delta_time: f64) -> Result<(), Exception> {
        match &self.0 {
            Bound::Plain(_, method) => caller.call(method, ()),
            Bound::Timed(_, method) => caller.call(method, (delta_time as f32,)),
            Bound::TimedExactly(_, method) => caller.call(method, (delta_time,)),
        }
    }
}
