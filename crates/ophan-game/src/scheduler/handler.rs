//! A callback that is a method of an object of the engine, as those of AngelScript and of graphs are.

use std::rc::Rc;

use ophan::erased::Object;
use ophan::internal::Caller;
use ophan::{Method, ScriptObject, Task};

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
    #[inline(always)]
    pub fn call(&self, caller: Caller, object: &Object, signal: &Signal) -> ophan::Result<()> {
        match self {
            Self::Timed(method) => method.call_by(caller, object, (signal.delta_time as f32,)),
            _ => self.call_any(caller, object, signal),
        }
    }

    #[inline(never)]
    fn call_any(&self, caller: Caller, object: &Object, signal: &Signal) -> ophan::Result<()> {
        with_arguments!(self, signal, |method, arguments| method.call_by(caller, object, arguments))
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
pub struct DirectCall {
    pub(crate) handler: Rc<Handler>,
    pub(crate) object: Object,
    pub(crate) entity: Id,
}
