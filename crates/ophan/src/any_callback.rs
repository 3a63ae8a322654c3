//! A function handle whose signature is known only at run time.

#![allow(unsafe_code)]

use ophan_runtime::sandbox::Denials;
use ophan_runtime::{Exception, Family, Fault, Function, InRuntime, Object, TypeInfo, Value, ValueRef};
use ophan_types::Passing;

use crate::engine::Core;
use crate::function::target;
use crate::object::Root;
use crate::task::Job;
use crate::{Error, FunctionInfo, Position, Result, ScriptObject, Task, TypeUsage};

/// A function, a lambda or a delegate that a script has passed as `?&in`. It returns nothing, and has no `&out`.
///
/// It keeps the denials of any [`Sandbox`](crate::Sandbox) that the script was in.
#[derive(Clone, Debug)]
pub struct AnyCallback(Root, Denials);

impl AnyCallback {
    /// Keeps `value`, if it is a handle to such a function.
    pub fn new(value: ValueRef<'_>) -> Result<Self, Exception> {
        if value.type_info().signature().is_none() {
            return Err(Exception::new(format!("Expected a function, not a '{}'", value.type_info().name())));
        }
        let object = value.object().ok_or(Fault::NullPointer)?;
        check_signature(target(object)?.0)?;
        Ok(Self(Root::new(object.clone())?, object.runtime().denials()))
    }

    /// The types of its parameters.
    pub fn params(&self) -> Result<Vec<TypeUsage>> {
        let (core, object) = self.0.get()?;
        let function = target(&object).map_err(|exception| core.uncaught(exception))?.0.id();
        let registry = core.runtime.registry();
        Ok(registry[function].signature.params.iter().map(|param| TypeUsage::of_param(&core, param)).collect())
    }

    /// Where the function is declared, unless it is the host's or is gone.
    pub fn position(&self) -> Option<Position> {
        let (core, object) = self.0.get().ok()?;
        let function = target(&object).ok()?.0.id();
        FunctionInfo::new(&core, function).position
    }

    /// The object whose method it is, if it is a delegate.
    pub fn object(&self) -> Option<ScriptObject> {
        let (core, object) = self.0.get().ok()?;
        Some(ScriptObject(Root::within(&core, target(&object).ok()?.1?)))
    }

    /// Prepares a call, for which `argument` gives a value from each parameter's position and type.
    pub fn start(&self, argument: impl FnMut(usize, &TypeInfo) -> Result<Value, Exception>) -> Result<Task> {
        let (core, object) = self.0.get()?;
        let job = core.runtime.with_denials(&self.1, || job(&core, &object, argument));
        // SAFETY: `job` has seen that the function returns nothing.
        job.map(|job| unsafe { Task::new(job) }).map_err(|it| core.uncaught(it))
    }
}

/// Whether both call the same function on the same object.
impl PartialEq for AnyCallback {
    fn eq(&self, other: &Self) -> bool {
        let parts = |callback: &Self| {
            let (_core, object) = callback.0.get().ok()?;
            target(&object).ok().map(|(function, this)| (std::ptr::from_ref(function), this.as_ref().map(Object::bits)))
        };
        parts(self) == parts(other)
    }
}

fn check_signature(function: &Function) -> Result<usize, Exception> {
    let registry = function.runtime().registry();
    let signature = &registry[function.id()].signature;
    let is_input = |(index, param): (usize, &ophan_types::Param)| match function.param_type(index).family() {
        Family::Nothing => false,
        Family::Object => param.passing != Passing::Out,
        _ => matches!(param.passing, Passing::Value | Passing::In),
    };
    if signature.result.is_void() && !signature.is_variadic && signature.params.iter().enumerate().all(is_input) {
        return Ok(signature.params.len());
    }
    let declaration = registry.declaration(function.id());
    Err(Error::lookup(format!("`{declaration}` must return `void` and take only inputs")).into())
}

fn job(
    core: &std::rc::Rc<Core>,
    delegate: &Object,
    mut argument: impl FnMut(usize, &TypeInfo) -> Result<Value, Exception>,
) -> Result<Job, Exception> {
    let (function, this) = target(delegate)?;
    let (mut slots, mut kept) = (Vec::from_iter(this.as_ref().map(Object::bits)), Vec::from_iter(this));
    for index in 0..check_signature(function)? {
        let ty = function.param_type(index);
        let value = argument(index, ty)?;
        crate::glue::dynamic::check_result(ty, &value)?;
        slots.extend(value.view().slots());
        if ty.is_counted() {
            // SAFETY: the one slot of a counted type is an object or null, which `value` keeps alive.
            kept.extend(unsafe { Object::in_slot(&value.view().slots()[0]) }.cloned());
        }
    }
    // SAFETY: the slots are `this` and then a checked value for each parameter, and `kept` counts their objects.
    Ok(unsafe { Job::from_slots(core, function, slots, kept) })
}
