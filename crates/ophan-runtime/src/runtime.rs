//! The state of one engine, and how long it lives.

use std::any::Any;
use std::cell::{Cell, OnceCell, Ref, RefCell, RefMut};
use std::mem::ManuallyDrop;
use std::ops::Deref;
use std::ptr::NonNull;
use std::rc::{Rc, Weak};

use ophan_types::Registry;
use rustc_hash::FxHashMap;

use crate::budget::Suspension;
use crate::collector::Collector;
use crate::destroy::Dying;
use crate::heap::Heap;
use crate::link::{Builtin, Links};
use crate::pauses::Pauses;
use crate::probe::{MAIN_STRAND, Observer, Strand};
use crate::roots::Roots;
use crate::sandbox::Sandboxes;
use crate::{Exception, Executor, Header, HeapChecks, InterruptHandle, WeakObject, stack};

const DEFAULT_DEPTH_LIMIT: u32 = 100_000;

/// Belongs to one thread, and never moves: objects and compiled code point to it.
pub struct Runtime {
    /// What is left of the current slice of the budget.
    pub fuel: Cell<i64>,
    /// How much deeper the function that is being entered may call.
    pub depth_left: Cell<i64>,
    /// The engine around this runtime, for bindings that make handles for the host.
    pub embedder: OnceCell<Weak<dyn Any>>,
    pub(crate) sandboxes: Sandboxes,
    pub(crate) depth_limit: Cell<i64>,
    pub(crate) reserve: Cell<u64>,
    /// The budget that is left when the running task's turn is over, or zero.
    pub(crate) end_of_turn: Cell<u64>,
    stack_limit: usize,
    pub(crate) interrupt: InterruptHandle,
    pub(crate) suspension: Cell<Suspension>,
    pub(crate) pending: Cell<Option<Exception>>,
    pub(crate) caught: RefCell<Option<Exception>>,
    /// How many times a script was told that it is out of memory.
    pub memory_faults: Cell<u32>,
    /// Calls from Rust that have not returned.
    calls: Cell<usize>,
    /// How many there were when the innermost `tidying` began.
    calls_before_tidying: Cell<Option<usize>>,
    pins: Cell<usize>,
    pub(crate) pauses: Pauses,
    registry: RefCell<Registry>,
    executor: OnceCell<Rc<dyn Executor>>,
    pub(crate) observer: OnceCell<Rc<dyn Observer>>,
    pub(crate) last_strand: Cell<Strand>,
    pub(crate) roots: RefCell<Roots>,
    pub(crate) weak: RefCell<FxHashMap<NonNull<Header>, WeakObject>>,
    pub(crate) collector: Collector,
    pub(crate) dying: Dying,
    pub(crate) links: Links,
    builtin: OnceCell<Builtin>,
    pub(crate) heap: Heap,
}

impl Runtime {
    pub const FUEL_OFFSET: u32 = std::mem::offset_of!(Self, fuel) as u32;
    pub const DEPTH_LEFT_OFFSET: u32 = std::mem::offset_of!(Self, depth_left) as u32;

    /// Must not be held while script code runs, which may compile more.
    #[inline]
    pub fn registry(&self) -> Ref<'_, Registry> {
        self.registry.borrow()
    }

    /// For adding declarations. One that running code has used must not change.
    pub fn registry_mut(&self) -> RefMut<'_, Registry> {
        self.registry.borrow_mut()
    }

    /// # Panics
    /// If there is one already.
    pub fn set_executor(&self, executor: Rc<dyn Executor>) {
        assert!(self.executor.set(executor).is_ok(), "a runtime has one executor");
    }

    pub(crate) fn executor(&self) -> &dyn Executor {
        &**self.executor.get().expect("an engine sets its executor before it compiles")
    }

    /// How many script calls may be nested inside one call from Rust.
    pub fn set_depth_limit(&self, depth: u32) {
        self.depth_limit.set(depth.into());
    }

    pub fn depth_limit(&self) -> i64 {
        self.depth_limit.get()
    }

    /// The address below which no script function may start.
    #[inline]
    pub fn stack_limit(&self) -> usize {
        self.stack_limit
    }

    /// The bytes of native stack that are left above that limit.
    #[inline]
    pub fn stack_left(&self) -> usize {
        stack::position().saturating_sub(self.stack_limit)
    }

    #[inline]
    pub(crate) fn builtin(&self) -> &Builtin {
        self.builtin.get_or_init(|| Builtin::new(self))
    }

    /// Every way from Rust into script code goes through here.
    #[inline(always)]
    pub fn running<R>(&self, call: impl FnOnce() -> R) -> R {
        self.calls.set(self.calls.get() + 1);
        let result = call();
        self.calls.set(self.calls.get() - 1);
        result
    }

    /// Runs work of the engine's own, such as collecting. An object that this ends is a *stray*: no script that may
    /// be running has asked for that.
    pub fn tidying<R>(&self, work: impl FnOnce() -> R) -> R {
        let outer = self.calls_before_tidying.replace(Some(self.calls.get()));
        let result = work();
        self.calls_before_tidying.set(outer);
        result
    }

    pub(crate) fn is_tidying(&self) -> bool {
        self.calls_before_tidying.get() == Some(self.calls.get())
    }

    /// Whether script code may be on the native stack.
    pub fn is_running(&self) -> bool {
        self.calls.get() > 0
    }

    /// Whether no script, no end of an object and no collection is under way.
    pub fn is_at_rest(&self) -> bool {
        !self.is_running() && self.dying.is_idle() && !self.is_collecting()
    }

    /// Keeps the runtime allocated, as an object does, until `unpin`.
    #[inline]
    pub(crate) fn pin(&self) {
        self.pins.set(self.pins.get() + 1);
    }

    #[inline]
    pub(crate) fn unpin(&self) {
        self.pins.set(self.pins.get() - 1);
    }

    /// Releases all that the roots and the globals hold, and all garbage, running their destructors.
    pub fn release_all(&self) {
        self.release_roots();
        self.collect_garbage();
        // Destructors can fill globals again; a script that always does so leaks its engine.
        for _ in 0..4 {
            let before = self.heap.used();
            self.release_objects_of(self.linked_globals());
            self.collect_garbage();
            if self.heap.used() == before {
                break;
            }
        }
        let mut rest = self.linked_globals();
        rest.sort_unstable();
        rest.into_iter().for_each(|id| self.clear_global(id));
    }
}

/// The way from a value to its runtime. Embedders get values but not this trait, since a [`Runtime`] trusts its user.
pub trait InRuntime {
    fn runtime(&self) -> &Runtime;
}

macro_rules! in_runtime {
    ($($ty:ty),*) => {$(
        impl InRuntime for $ty {
            #[inline]
            fn runtime(&self) -> &Runtime {
                Self::runtime(self)
            }
        }
    )*};
}

in_runtime!(crate::Class, crate::Object, crate::TypeInfo);

/// Owns a runtime. If one of its objects or values outlives the owner, the runtime is leaked rather than freed.
pub struct Owner(NonNull<Runtime>);

impl Owner {
    pub fn new(checks: HeapChecks) -> Self {
        let runtime = Runtime {
            fuel: Cell::new(0),
            depth_left: Cell::new(0),
            embedder: OnceCell::new(),
            depth_limit: Cell::new(DEFAULT_DEPTH_LIMIT.into()),
            reserve: Cell::new(u64::MAX),
            end_of_turn: Cell::new(0),
            stack_limit: stack::limit(),
            interrupt: InterruptHandle::default(),
            suspension: Cell::default(),
            pending: Cell::new(None),
            caught: RefCell::default(),
            sandboxes: Sandboxes::new(),
            calls_before_tidying: Cell::new(None),
            memory_faults: Cell::new(0),
            calls: Cell::new(0),
            pins: Cell::new(0),
            pauses: Pauses::default(),
            registry: RefCell::default(),
            executor: OnceCell::new(),
            observer: OnceCell::new(),
            last_strand: Cell::new(MAIN_STRAND),
            roots: RefCell::default(),
            weak: RefCell::default(),
            collector: Collector::new(checks),
            dying: Dying::default(),
            links: Links::default(),
            builtin: OnceCell::new(),
            heap: Heap::new(checks),
        };
        let owner = Self(NonNull::from(Box::leak(Box::new(runtime))));
        owner.builtin();
        owner
    }

    /// Drops it, and gives the bytes that are leaked. That is zero only if the runtime is freed.
    pub fn shut_down(self) -> usize {
        // SAFETY: the owner is forgotten.
        unsafe { ManuallyDrop::new(self).end() }
    }

    /// # Safety
    /// The owner is not used again.
    unsafe fn end(&mut self) -> usize {
        self.release_all();
        // With an object left, its destructor could still run, and needs the constants of its code.
        if self.pins.get() != 0 || !self.pinned_types().is_empty() || self.heap.used() != 0 {
            return self.heap.used().max(1);
        }
        self.release_constants();
        let leaked = self.heap.total();
        if leaked == 0 {
            // SAFETY: it came from a box, and with no object and no pin, nothing else points to it.
            drop(unsafe { Box::from_raw(self.0.as_ptr()) });
        }
        leaked
    }

    /// The bytes that scripts hold, in all accounts.
    pub fn bytes_in_use(&self) -> usize {
        self.heap.used()
    }
}

impl Deref for Owner {
    type Target = Runtime;

    #[inline]
    fn deref(&self) -> &Runtime {
        // SAFETY: it is freed only by `end`.
        unsafe { self.0.as_ref() }
    }
}

impl Drop for Owner {
    fn drop(&mut self) {
        // SAFETY: this is its last use.
        unsafe { self.end() };
    }
}
