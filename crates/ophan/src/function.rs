//! Typed handles to script functions. Their signatures are checked once, when they are looked up.

#![allow(unsafe_code)]

use std::marker::PhantomData;
use std::ptr::NonNull;
use std::rc::{Rc, Weak};

use ophan_runtime::{Delegate, Exception, Fault, Object};
use ophan_types::{FuncId, TypeId};
use ophan_vm::{Progress, Task};

use crate::bind::spec::{ScriptType, Spec};
use crate::engine::Core;
use crate::glue::call::{Slots, invoke};
use crate::glue::data::Rooted;
use crate::object::Root;
use crate::{Args, Data, Error, Result, ScriptObject};

/// A function that is known to take `A` and return `R`.
pub(crate) struct Checked<A, R> {
    pub core: Weak<Core>,
    /// The runtime keeps it, so it is valid while `core` can be upgraded.
    function: NonNull<ophan_runtime::Function>,
    signature: PhantomData<fn(A) -> R>,
}

impl<A: Args, R: Data> Checked<A, R> {
    /// The first of the overloads of `name` that fits.
    pub fn choose(core: &Rc<Core>, name: &str, overloads: &[FuncId]) -> Result<Self> {
        let (registry, bound) = (core.runtime.registry(), core.bound.borrow());
        let (args, result) = (A::declare(), R::spec());
        let fits = |&&id: &&FuncId| bound.can_call(&registry, &registry[id].signature, &args, &result);
        let Some(&id) = overloads.iter().find(fits) else {
            let found: Vec<_> = overloads.iter().map(|&id| format!("`{}`", registry.declaration(id))).collect();
            let (args, result) = (std::any::type_name::<A>(), std::any::type_name::<R>());
            return Err(Error::lookup(match &found[..] {
                [] => format!("there is no function `{name}`"),
                _ => format!("no `{name}` fits the Rust types `{args} -> {result}`; there is {}", found.join(" and ")),
            }));
        };
        Ok(Self { core: Rc::downgrade(core), function: core.runtime.function(id).into(), signature: PhantomData })
    }

    #[inline]
    fn function<'c>(&self, core: &'c Rc<Core>) -> Result<&'c ophan_runtime::Function> {
        if Rc::as_ptr(core) != self.core.as_ptr() {
            return Err(Error::WrongEngine);
        }
        // SAFETY: the runtime that owns it is borrowed.
        Ok(unsafe { self.function.as_ref() })
    }
}

impl<A: Args> Checked<A, ()> {
    /// Makes an object of a script class with this, which is one of its constructors.
    pub fn construct(&self, args: A::Items<'_>) -> Result<ScriptObject> {
        let core = Core::upgrade(&self.core)?;
        let constructor = self.function(&core)?;
        let construct = || {
            let object = constructor.owner().and_then(|ty| ty.class()).ok_or(Fault::NullPointer)?.instantiate()?;
            // SAFETY: the signature was checked, and the object is of the constructor's class.
            unsafe { invoke::<A, ()>(constructor, Some(&object), args) }.map(|()| object)
        };
        Ok(ScriptObject(Root::within(&core, construct().map_err(|exception| core.uncaught(exception))?)))
    }
}

impl<A, R> Clone for Checked<A, R> {
    fn clone(&self) -> Self {
        Self { core: self.core.clone(), ..*self }
    }
}

/// A global script function that takes the tuple `A` and returns `R`. See [`Module::function`](crate::Module::function).
pub struct Function<A, R = ()>(pub(crate) Checked<A, R>);

impl<A: Args, R: Data> Function<A, R> {
    /// Calls it. The arguments are a tuple: `()`, `(dt,)`, `(1, "two")`.
    #[inline]
    pub fn call(&self, args: A::Items<'_>) -> Result<R> {
        let core = Core::upgrade(&self.0.core)?;
        // SAFETY: the signature was checked, and a global function has no `this`.
        unsafe { invoke::<A, R>(self.0.function(&core)?, None, args) }.map_err(|exception| core.uncaught(exception))
    }
}

impl<A, R> Clone for Function<A, R> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

/// A method of a script class or interface. See [`Class::method`](crate::Class::method).
pub struct Method<A, R = ()> {
    checked: Checked<A, R>,
    owner: TypeId,
    /// The class whose objects need no dispatch. It is only compared.
    class: *const ophan_runtime::Class,
}

impl<A: Args, R: Data> Method<A, R> {
    /// `overloads` are in the vtable of the class `owner`, or are methods of that interface.
    pub(crate) fn choose(core: &Rc<Core>, owner: TypeId, name: &str, overloads: &[FuncId]) -> Result<Self> {
        let class = core.runtime.class(owner).map_or(std::ptr::null(), std::ptr::from_ref);
        Ok(Self { checked: Checked::choose(core, name, overloads)?, owner, class })
    }

    /// Calls it on an object of that class, or its override on an object of a derived one.
    #[inline]
    pub fn call(&self, object: &ScriptObject, args: A::Items<'_>) -> Result<R> {
        let (core, object) = object.0.get()?;
        let mut function = self.checked.function(&core)?;
        if !std::ptr::eq(object.class(), self.class) {
            function = self.dispatch(&core, &object, function.id())?;
        }
        // SAFETY: the signature was checked, an override has the same, and the object is of the method's class.
        unsafe { invoke::<A, R>(function, Some(&object), args) }.map_err(|exception| core.uncaught(exception))
    }

    #[inline(never)]
    fn dispatch<'c>(&self, core: &'c Core, object: &Object, method: FuncId) -> Result<&'c ophan_runtime::Function> {
        if !object.class().is_subtype_of(self.owner) {
            return Err(Error::lookup(format!("the object is not a `{}`", core.runtime.registry()[self.owner].name)));
        }
        Ok(core.runtime.dispatch(object, method))
    }
}

impl<A, R> Clone for Method<A, R> {
    fn clone(&self) -> Self {
        Self { checked: self.checked.clone(), ..*self }
    }
}

/// A handle to a script's function, lambda or delegate, which a host can keep and call later.
///
/// [`Binder::funcdef`](crate::Binder::funcdef) names its type for scripts.
pub struct Callback<A, R = ()>(Root, PhantomData<fn(A) -> R>);

impl<A: Args, R: Data> Callback<A, R> {
    /// Calls it. The arguments are a tuple: `()`, `(dt,)`, `(1, "two")`.
    #[inline]
    pub fn call(&self, args: A::Items<'_>) -> Result<R> {
        let (core, object) = self.0.get()?;
        // SAFETY: it was read from a funcdef of this signature.
        let result =
            target(&object).and_then(|(function, this)| unsafe { invoke::<A, R>(function, this.as_ref(), args) });
        result.map_err(|exception| core.uncaught(exception))
    }
}

impl<A: Args> Callback<A> {
    /// Prepares a call that can be suspended. No argument may be erased, as those are only borrowed.
    pub(crate) fn start(&self, args: A::Items<'_>) -> Result<Job, Exception> {
        let (core, object) = self.0.get()?;
        let (function, this) = target(&object)?;
        let mut slots = Slots::new(this.as_ref());
        // SAFETY: as in `call`.
        let arguments = unsafe { A::push(args, function, &mut slots) }?.into_iter().chain([this]).flatten().collect();
        let slots = slots.as_mut_slice().to_vec();
        Ok(Job { task: None, function: function.id(), result_at: slots.len(), slots, _arguments: arguments, core })
    }
}

/// The function of a delegate, with its `this` if it takes one.
#[inline]
fn target(delegate: &Object) -> Result<(&ophan_runtime::Function, Option<Object>), Exception> {
    let delegate = Delegate::of(delegate).ok_or(Fault::NullPointer)?;
    let (function, this) = (delegate.function(), delegate.target());
    if this.is_none() && function.runtime().registry()[function.id()].receiver().is_some() {
        return Err(Fault::NullPointer.into());
    }
    Ok((function, this))
}

impl<A, R> Clone for Callback<A, R> {
    fn clone(&self) -> Self {
        Self(self.0.clone(), PhantomData)
    }
}

impl<A: Args + 'static, R: Data + 'static> ScriptType for Callback<A, R> {
    fn spec() -> Spec {
        Spec::rust::<Self, Self>().handle()
    }
}

impl<A: Args + 'static, R: Data + 'static> Rooted for Callback<A, R> {
    fn from_root(root: Root) -> Self {
        Self(root, PhantomData)
    }

    fn root(&self) -> &Root {
        &self.0
    }
}

/// A call that is made in turns, with all that it needs alive. The fields are dropped in this order.
pub(crate) struct Job {
    task: Option<Task>,
    function: FuncId,
    slots: Vec<u64>,
    result_at: usize,
    _arguments: Vec<Object>,
    core: Rc<Core>,
}

impl Job {
    /// # Panics
    /// Unless it is a global function without parameters.
    pub fn entry(core: &Rc<Core>, function: FuncId) -> Self {
        let def = &core.runtime.registry()[function];
        assert!(def.receiver().is_none() && def.signature.params.is_empty(), "an entry takes nothing");
        let slots = vec![0; core.runtime.function(function).result_type().slot_count().max(2)];
        Self { task: None, function, slots, result_at: 0, _arguments: Vec::new(), core: core.clone() }
    }

    /// Runs it until it suspends, or else gives its `int` result, or 0. Only what can suspend becomes a task.
    pub fn resume(mut self) -> Result<Turn, Exception> {
        let (runtime, tiers) = (&self.core.runtime, &self.core.tiers);
        let function = runtime.function(self.function);
        if self.task.is_none() && tiers.can_suspend(function) {
            // SAFETY: both constructors made the slots for this function, and we keep the arguments and the runtime.
            self.task = Some(unsafe { tiers.start_task(function, &self.slots) }?);
        }
        match self.task.as_mut().map(Task::resume).transpose()? {
            Some(Progress::Suspended) => return Ok(Turn::Suspended(self)),
            Some(Progress::Finished(slots)) => self.slots = slots,
            // SAFETY: as above.
            None => unsafe { function.call(&mut self.slots) }?,
        }
        let (ty, bits) = (function.result_type(), self.slots.get(self.result_at).copied().unwrap_or(0));
        if ty.is_counted() || runtime.registry()[self.function].signature.returns_reference {
            // SAFETY: a counted result, like the owner of a reference, is ours.
            drop(unsafe { Object::from_bits(bits) });
            return Ok(Turn::Finished(0));
        }
        Ok(Turn::Finished(if ty.ty().id == TypeId::INT { bits as i32 } else { 0 }))
    }
}

pub(crate) enum Turn {
    Suspended(Job),
    Finished(i32),
}
