//! The end of an object: its destructors, the release of what it holds, and its memory.

use std::cell::{Cell, RefCell};
use std::mem::ManuallyDrop;
use std::ptr::NonNull;

use crate::class::Shape;
use crate::object::Flag;
use crate::{AccountId, Exception, Fault, Header, Object, Runtime, WeakObject, array, delegate, string};

/// An object that dies deeper than this inside the deaths of others waits for the outermost to end, so releasing
/// a long list takes little native stack.
const MAX_NESTING: u32 = 32;
/// A destructor that runs inside more than this many others makes all that it releases wait.
const MAX_DESTRUCTOR_NESTING: u32 = 48;
/// The call depth that a destructor gets while a stack overflow unwinds, as each of its many frames may run one.
const DEPTH_AFTER_OVERFLOW: i64 = 32;

#[derive(Default)]
pub(crate) struct Dying {
    nesting: Cell<u32>,
    /// How many destructors would be on the stack if nothing ever waited. The depth limit applies to it.
    destructor_depth: Cell<u32>,
    /// Once one has gone too deep, none runs until the outermost has ended, or one that makes two would never stop.
    has_overflowed: Cell<bool>,
    /// Each with the depth at which it died.
    waiting: RefCell<Vec<(NonNull<Header>, u32)>>,
}

impl Dying {
    pub fn is_idle(&self) -> bool {
        self.nesting.get() == 0 && self.waiting.borrow().is_empty()
    }

    /// Runs `work` while no object's memory is freed, other than a string's.
    pub fn postponed<R>(&self, work: impl FnOnce() -> R) -> R {
        let outer = self.nesting.replace(MAX_NESTING);
        let result = work();
        self.nesting.set(outer);
        result
    }

    /// What a destructor releases dies at once, as anywhere else, unless destructors are already nested deep.
    fn inside_destructor(&self, run: impl FnOnce()) {
        let depth = self.destructor_depth.replace(self.destructor_depth.get() + 1);
        if depth < MAX_DESTRUCTOR_NESTING {
            let (nesting, waiting) = (self.nesting.replace(0), self.waiting.take());
            run();
            self.nesting.set(nesting);
            self.waiting.replace(waiting);
        } else {
            self.postponed(run);
        }
        self.destructor_depth.set(depth);
    }

    /// Ends the objects that had to wait, unless this is inside another's end.
    #[inline]
    pub fn finish_waiting(&self) {
        if self.nesting.get() == 0 && !self.waiting.borrow().is_empty() {
            self.drain();
        }
    }

    #[cold]
    fn drain(&self) {
        self.nesting.set(1);
        let outer = self.destructor_depth.get();
        // Depth first and in order, as if nothing had waited.
        let mut stack = Vec::new();
        loop {
            stack.extend(self.waiting.borrow_mut().drain(..).rev());
            let Some((header, depth)) = stack.pop() else { break };
            self.destructor_depth.set(depth);
            // SAFETY: its count was zero when it was queued, and nothing can reach it to add one.
            unsafe { finish(header) };
        }
        self.destructor_depth.set(outer);
        self.nesting.set(0);
    }
}

/// Follows a release that has left a count of zero or less. Less is a live object's, or a watched one's.
///
/// # Safety
/// A count of the object must have just been given up.
pub(crate) unsafe extern "C" fn destroy(pointer: NonNull<Header>) {
    // SAFETY: the object is intact, and its class outlives it.
    let (count, class) = unsafe { (pointer.as_ref().count.get(), pointer.as_ref().class.as_ref()) };
    let runtime = class.runtime();
    if count != 0 {
        // SAFETY: the caller's promise.
        return unsafe { destroy_if_last(pointer, runtime) };
    }
    if matches!(class.shape, Shape::String) {
        // SAFETY: it is a string, and dead.
        return unsafe { runtime.heap.free_sized(pointer, string::allocated_size(pointer)) };
    }
    // SAFETY: the caller's promise. An object of numbers alone has nothing to release.
    unsafe {
        let is_numbers = matches!(&class.shape, Shape::Fields { counted, destructors, .. } if counted.is_empty() && destructors.is_empty());
        if is_numbers && !pointer.as_ref().has(Flag::HasWeak) && runtime.dying.nesting.get() < MAX_NESTING {
            return runtime.heap.free(pointer, class.pool);
        }
        destroy_holder(pointer, runtime)
    }
}

/// # Safety
/// As for `destroy`.
#[cold]
#[inline(never)]
unsafe fn destroy_if_last(pointer: NonNull<Header>, runtime: &Runtime) {
    // SAFETY: the object is intact, and this stands for no count.
    if was_last_release(&ManuallyDrop::new(unsafe { Object::from_header(pointer) })) {
        // SAFETY: its count is zero, and a string is never watched.
        unsafe { destroy_holder(pointer, runtime) }
    }
}

/// Tells the collector of a release that it watches for. If that was the last, the count is then plain zero.
fn was_last_release(object: &Object) -> bool {
    let header = object.header();
    if header.count.get() != header.handles() {
        object.runtime().collector.watch.notice(object);
    }
    if header.handles() == 0 {
        header.set_watched(false);
    }
    header.count.get() == 0
}

/// Apart from `destroy`, so that freeing a string does not pay for the registers that this needs.
///
/// # Safety
/// The object's count must have just reached zero.
#[inline(never)]
unsafe fn destroy_holder(pointer: NonNull<Header>, runtime: &Runtime) {
    // SAFETY: the object is intact.
    let header = unsafe { pointer.as_ref() };
    WeakObject::expire(header);
    let dying = &runtime.dying;
    let nesting = dying.nesting.get();
    if nesting >= MAX_NESTING {
        return dying.waiting.borrow_mut().push((pointer, dying.destructor_depth.get()));
    }
    // A destructor may drop the engine, and this object may be its last.
    runtime.pin();
    dying.nesting.set(nesting + 1);
    // SAFETY: the caller's promise.
    unsafe { finish(pointer) };
    dying.nesting.set(nesting);
    dying.finish_waiting();
    runtime.unpin();
}

/// # Safety
/// The object's count must be zero.
#[inline(always)]
unsafe fn finish(pointer: NonNull<Header>) {
    // SAFETY: each arm takes the object for what its class says, and nothing else refers to it.
    unsafe {
        let class = pointer.as_ref().class.as_ref();
        let heap = &class.runtime().heap;
        match &class.shape {
            Shape::Fields { counted, destructors, .. } => {
                if !destructors.is_empty() && survives_destructors(pointer) {
                    return;
                }
                for &offset in counted.iter().rev() {
                    drop(pointer.byte_add(offset as usize).cast::<Option<Object>>().read());
                }
            }
            Shape::Host(host) => host.drop_value(pointer),
            Shape::Array { .. } => array::drop_buffer(pointer),
            Shape::Delegate => drop(delegate::target_slot(pointer).read()),
            Shape::Buffer { is_counted } => return heap.free_sized(pointer, array::empty_buffer(pointer, *is_counted)),
            Shape::String => unreachable!("`destroy` frees strings at once"),
        }
        heap.free(pointer, class.pool);
    }
}

/// Whether a destructor stored a handle to its own object.
///
/// # Safety
/// The object's count must be zero.
#[inline(never)]
unsafe fn survives_destructors(pointer: NonNull<Header>) -> bool {
    // SAFETY: the count that this stands for is added on the next line.
    let object = ManuallyDrop::new(unsafe { Object::from_header(pointer) });
    let header = object.header();
    // It has missed a part of its trial.
    header.set(Flag::OnTrial, false);
    header.count.set(1);
    object.runtime().run_destructors(&object);
    header.count.set(header.count.get() - 1);
    let is_dead = was_last_release(&object);
    if is_dead {
        WeakObject::expire(header);
    }
    !is_dead
}

impl Runtime {
    /// Runs them unless they have run before, and says whether they ran now. Their exceptions are dropped, a
    /// stack overflow too.
    pub(crate) fn run_destructors(&self, object: &Object) -> bool {
        let Shape::Fields { destructors, .. } = &object.class().shape else { return false };
        if destructors.is_empty() || object.header().has(Flag::Destructed) {
            return false;
        }
        object.header().set(Flag::Destructed, true);
        let (dying, limit) = (&self.dying, self.depth_limit.get());
        let depth = dying.destructor_depth.get();
        if depth == 0 {
            dying.has_overflowed.set(false);
        } else if dying.has_overflowed.get() || i64::from(depth) >= limit {
            dying.has_overflowed.set(true);
            return false;
        }
        let is_overflow = |exception: &Exception| exception.fault() == Some(Fault::StackOverflow);
        let unwinding = self.pending.take();
        if unwinding.as_ref().is_some_and(is_overflow) {
            self.depth_limit.set(limit.min(DEPTH_AFTER_OVERFLOW));
        }
        let mut call_all = || {
            for destructor in destructors {
                // SAFETY: a destructor takes only `this`, and the object is of its class.
                if unsafe { destructor.call(&mut [object.bits()]) }.is_err_and(|exception| is_overflow(&exception)) {
                    dying.has_overflowed.set(true);
                }
            }
        };
        dying.inside_destructor(|| match self.is_tidying() && self.has_sandboxes() {
            true => self.confine_destructors(AccountId::of(object.header()), &mut call_all),
            false => call_all(),
        });
        self.depth_limit.set(limit);
        self.pending.set(unwinding);
        true
    }
}
