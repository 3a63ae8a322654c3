//! Typed handles to script functions. Their signatures are checked once, when they are looked up.

#![allow(unsafe_code)]

use std::cell::Cell;
use std::fmt;
use std::marker::PhantomData;
use std::ptr::NonNull;
use std::rc::{Rc, Weak};

use ophan_runtime::{Delegate, Exception, Fault, InRuntime, Object};
use ophan_types::{FuncId, TypeId};

use crate::bind::spec::{ScriptType, Spec};
use crate::caller::BoundMethod;
use crate::engine::Core;
use crate::glue::call::invoke;
use crate::glue::data::Rooted;
use crate::object::Root;
use crate::task::Job;
use crate::{Args, Data, Error, Result, ScriptObject, Task};

/// Invariant in both types: a subtype can implement `Data` differently, and was never checked.
pub(crate) type Signature<A, R> = PhantomData<fn(A, R) -> (A, R)>;

/// A function that is known to take `A` and return `R`.
pub(crate) struct Checked<A, R> {
    pub core: Weak<Core>,
    /// Where that points, which is quicker to compare. The `Weak` keeps the address from being used again.
    core_address: *const Core,
    /// The runtime keeps it, so it is valid while `core` can be upgraded and it is not gone.
    function: NonNull<ophan_runtime::Function>,
    /// Set once its module is discarded.
    is_gone: Rc<Cell<bool>>,
    signature: Signature<A, R>,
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
        let def = &registry[id];
        let is_shared = def.traits.is_shared || def.owner.is_some_and(|owner| registry[owner].flags.is_shared);
        let is_gone = def.module.map(|id| core.modules.borrow()[id.index()].end_of(is_shared)).unwrap_or_default();
        Ok(Self {
            core: Rc::downgrade(core),
            core_address: Rc::as_ptr(core),
            function: core.runtime.function(id).into(),
            is_gone,
            signature: PhantomData,
        })
    }

    #[inline]
    fn function<'c>(&self, core: &'c Rc<Core>) -> Result<&'c ophan_runtime::Function> {
        if Rc::as_ptr(core) != self.core_address {
            return Err(Error::WrongEngine);
        }
        if self.is_gone.get() {
            return Err(Error::ModuleGone);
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
        Self { core: self.core.clone(), is_gone: self.is_gone.clone(), ..*self }
    }
}

/// A global script function that takes the tuple `A` and returns `R`. See [`Module::function`](crate::Module::function).
///
/// Its types stay just those that were checked, so it does not even convert to a supertype:
///
/// ```compile_fail,E0308
/// # use ophan::Function;
/// struct Tagged<T>(T);
/// fn widen(checked: Function<(), Tagged<fn(&u8)>>) -> Function<(), Tagged<fn(&'static u8)>> {
///     checked
/// }
/// ```
pub struct Function<A, R = ()>(pub(crate) Checked<A, R>);

impl<A: Args, R: Data> Function<A, R> {
    /// Calls it. The arguments are a tuple: `()`, `(dt,)`, `(1, "two")`.
    #[inline]
    pub fn call(&self, args: A::Items<'_>) -> Result<R> {
        let core = Core::upgrade(&self.0.core)?;
        // SAFETY: the signature was checked, and a global function has no `this`.
        unsafe { invoke::<A, R>(self.0.function(&core)?, None, args) }.map_err(|exception| core.uncaught(exception))
    }

    /// Prepares a call that can be suspended. Nothing runs until the task is resumed.
    pub fn start(&self, args: A::Items<'_>) -> Result<Task<R>> {
        let core = Core::upgrade(&self.0.core)?;
        // SAFETY: as in `call`; no erased argument fits a look-up.
        let task = unsafe { Job::new::<A>(&core, self.0.function(&core)?, None, args).map(|job| Task::new(job)) };
        task.map_err(|exception| core.uncaught(exception))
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
        let mut checked = Checked::choose(core, name, overloads)?;
        // A class ends no later than the base that it has the method from.
        checked.is_gone = core.end_of_type(owner);
        Ok(Self { checked, owner, class })
    }

    /// Calls it on an object of that class, or its override on an object of a derived one.
    #[inline(always)]
    pub fn call(&self, object: &ScriptObject, args: A::Items<'_>) -> Result<R> {
        let (core, object) = object.0.get()?;
        let function = self.implementation(&core, &object)?;
        // SAFETY: the signature was checked, an override has the same, and the object is of the method's class.
        unsafe { invoke::<A, R>(function, Some(&object), args) }.map_err(|exception| core.uncaught(exception))
    }

    /// Whether a call on this object could reach a function that suspends. If not, [`call`](Self::call) does all that
    /// [`start`](Self::start) would, for less.
    pub fn can_suspend(&self, object: &ScriptObject) -> Result<bool> {
        let (core, object) = object.0.get()?;
        Ok(core.tiers.can_suspend(self.implementation(&core, &object)?))
    }

    /// Prepares a call that can be suspended. Nothing runs until the task is resumed.
    pub fn start(&self, object: &ScriptObject, args: A::Items<'_>) -> Result<Task<R>> {
        let (core, object) = object.0.get()?;
        let function = self.implementation(&core, &object)?;
        // SAFETY: as in `call`; no erased argument fits a look-up.
        let task = unsafe { Job::new::<A>(&core, function, Some(object), args).map(|job| Task::new(job)) };
        task.map_err(|exception| core.uncaught(exception))
    }

    #[inline(always)]
    fn implementation<'c>(&self, core: &'c Rc<Core>, object: &Object) -> Result<&'c ophan_runtime::Function> {
        let function = self.checked.function(core)?;
        if std::ptr::eq(object.class(), self.class) { Ok(function) } else { self.dispatch(core, object, function.id()) }
    }

    #[inline(never)]
    fn dispatch<'c>(&self, core: &'c Core, object: &Object, method: FuncId) -> Result<&'c ophan_runtime::Function> {
        if !std::ptr::eq(InRuntime::runtime(object), &*core.runtime) {
            return Err(Error::WrongEngine);
        }
        if !object.class().is_subtype_of(self.owner) {
            return Err(Error::lookup(format!("the object is not a `{}`", core.runtime.registry()[self.owner].name)));
        }
        Ok(core.runtime.dispatch(object, method))
    }
}

impl<A: Args> Method<A> {
    /// Does once all that [`call`](Self::call) looks up and checks for this object.
    #[doc(hidden)]
    pub fn bound_to(&self, object: &ScriptObject) -> Result<BoundMethod<A>> {
        let (core, object) = object.0.get()?;
        let function = self.implementation(&core, &object)?;
        // SAFETY: as in `call`.
        Ok(unsafe { BoundMethod::new(object, function) })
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
pub struct Callback<A, R = ()>(Root, Signature<A, R>);

impl<A: Args, R: Data> Callback<A, R> {
    /// Calls it. The arguments are a tuple: `()`, `(dt,)`, `(1, "two")`.
    #[inline]
    pub fn call(&self, args: A::Items<'_>) -> Result<R> {
        let core = Core::upgrade(&self.0.core)?;
        self.call_within(args).map_err(|exception| core.uncaught(exception))
    }

    /// As `call`, for a bound function that only passes an exception on, and so need not have its stack resolved.
    #[inline]
    pub fn call_within(&self, args: A::Items<'_>) -> Result<R, Exception> {
        self.repeatedly(|target| target.call(args))
    }

    /// Lends `work` a way to make many calls, for which the function is looked up once.
    #[inline(always)]
    pub(crate) fn repeatedly<T>(
        &self,
        work: impl FnOnce(&Target<'_, A, R>) -> Result<T, Exception>,
    ) -> Result<T, Exception> {
        let (_core, object) = self.0.get()?;
        let (function, this) = target(&object)?;
        work(&Target { function, this, signature: PhantomData })
    }
}

/// What a [`Callback`] calls.
pub(crate) struct Target<'a, A, R> {
    function: &'a ophan_runtime::Function,
    this: Option<Object>,
    signature: Signature<A, R>,
}

impl<A: Args, R: Data> Target<'_, A, R> {
    #[inline(always)]
    pub fn call(&self, args: A::Items<'_>) -> Result<R, Exception> {
        // SAFETY: it was read from a funcdef of this signature.
        unsafe { invoke::<A, R>(self.function, self.this.as_ref(), args) }
    }
}

impl<A: Args> Callback<A> {
    /// Prepares a call that can be suspended. No argument may be erased, as those are only borrowed.
    pub(crate) fn start(&self, args: A::Items<'_>) -> Result<Job, Exception> {
        let (core, object) = self.0.get()?;
        let (function, this) = target(&object)?;
        // SAFETY: as in `call`.
        unsafe { Job::new::<A>(&core, function, this, args) }
    }
}

/// The function of a delegate, with its `this` if it takes one.
#[inline]
pub(crate) fn target(delegate: &Object) -> Result<(&ophan_runtime::Function, Option<Object>), Exception> {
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

macro_rules! debug_as_type {
    ($($handle:ident),*) => {$(
        impl<A, R> fmt::Debug for $handle<A, R> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(std::any::type_name::<Self>())
            }
        }
    )*};
}

debug_as_type!(Checked, Function, Method, Callback);
