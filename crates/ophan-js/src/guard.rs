//! The hooks through which a JavaScript runtime draws on its budget: on calls and jumps, on promises, and on allocation.
//!
//! The engine's own memory limit raises an error that scripts can catch, and promises swallow an interruption. So a
//! halted runtime is also left no stack, which makes every further call and job fail at once.

#![allow(unsafe_code)]

use std::cell::Cell;
use std::ptr::{NonNull, null_mut};
use std::rc::Rc;

use ophan_game::bridge::{Budget, Halt};
use rquickjs::allocator::{Allocator, RustAllocator};
use rquickjs::context::intrinsic::{
    Date, Eval, Json, MapSet, Promise, Proxy, RegExp, RegExpCompiler, TypedArrays, WeakRef,
};
use rquickjs::promise::PromiseHookType;
use rquickjs::{Context, Runtime, qjs};

/// The engine ticks once in 10,000 calls and jumps, and a turn of a loop has about two.
const FUEL_PER_TICK: usize = 5000;
/// A promise and its job take far longer than the few calls that they count as.
const FUEL_PER_PROMISE: usize = 40;
/// Enough for some tens of thousands of calls.
const MAX_STACK_BYTES: usize = 8 << 20;

/// All but the clock and the DOM.
type Intrinsics = (Date, Eval, RegExpCompiler, RegExp, Json, Proxy, MapSet, TypedArrays, Promise, WeakRef);

/// A context whose runtime is held to a budget.
pub struct GuardedContext {
    pub context: Context,
    hooks: Hooks,
}

#[derive(Clone)]
struct Hooks {
    budget: Rc<Budget>,
    /// Set while the `GuardedContext` keeps it alive.
    runtime: Rc<Cell<Option<NonNull<qjs::JSRuntime>>>>,
}

impl GuardedContext {
    pub fn new(budget: Rc<Budget>) -> rquickjs::Result<Self> {
        let hooks = Hooks { budget, runtime: Rc::default() };
        let runtime = Runtime::new_with_alloc(hooks.clone())?;
        let ticker = hooks.clone();
        runtime.set_interrupt_handler(Some(Box::new(move || {
            ticker.budget.tick(FUEL_PER_TICK).inspect_err(|_| ticker.take_stack_away()).is_err()
        })));
        let counter = hooks.clone();
        runtime.set_promise_hook(Some(Box::new(move |_, event, _, _| {
            if event == PromiseHookType::Init && counter.budget.spend(FUEL_PER_PROMISE).is_err() {
                counter.take_stack_away();
            }
        })));
        let context = Context::custom::<Intrinsics>(&runtime)?;
        hooks.runtime.set(NonNull::new(context.get_runtime_ptr()));
        Ok(Self { context, hooks })
    }

    /// Lets code run, also after a halt. It gets half of the thread's stack, and leaves the rest for what it calls.
    pub fn give_stack(&self) {
        self.measure_stack_from_here();
        self.hooks.set_stack_size((self.hooks.budget.stack_left() / 2).clamp(1, MAX_STACK_BYTES));
    }

    /// A stack's size counts from a mark. Code that runs above the mark would still have room when the size is 1.
    pub fn measure_stack_from_here(&self) {
        // SAFETY: the context keeps its runtime alive, and this only sets two of its numbers.
        unsafe { qjs::JS_UpdateStackTop(self.context.get_runtime_ptr()) };
    }

    /// Makes every call and job fail at once.
    pub fn take_stack_away(&self) {
        self.hooks.take_stack_away();
    }
}

impl Drop for GuardedContext {
    fn drop(&mut self) {
        self.hooks.runtime.set(None);
    }
}

impl Hooks {
    fn take_stack_away(&self) {
        self.set_stack_size(1);
    }

    fn set_stack_size(&self, bytes: usize) {
        if let Some(runtime) = self.runtime.get() {
            // SAFETY: the runtime is alive, and this only sets two of its numbers.
            unsafe { qjs::JS_SetMaxStackSize(runtime.as_ptr(), bytes as _) };
        }
    }

    /// Counts the block that `allocate` gives, if `size` is allowed. What it replaces was `held` bytes.
    fn counted(&self, held: usize, size: usize, allocate: impl FnOnce() -> *mut u8) -> *mut u8 {
        // Rounded as the allocator rounds, so that freeing gives back as much.
        let size = size.checked_next_multiple_of(align_of::<u64>()).unwrap_or(usize::MAX);
        if size > held && !self.budget.allocate(size - held) {
            self.budget.halt(Halt::Memory);
            self.take_stack_away();
            return null_mut();
        }
        self.budget.free(held.saturating_sub(size));
        allocate()
    }
}

// SAFETY: every block is `RustAllocator`'s, and a refusal is null.
unsafe impl Allocator for Hooks {
    fn alloc(&mut self, size: usize) -> *mut u8 {
        self.counted(0, size, || RustAllocator.alloc(size))
    }

    fn calloc(&mut self, count: usize, size: usize) -> *mut u8 {
        self.counted(0, count.saturating_mul(size), || RustAllocator.calloc(count, size))
    }

    unsafe fn dealloc(&mut self, block: *mut u8) {
        // SAFETY: the caller's promise that the block is ours.
        unsafe {
            self.budget.free(Self::usable_size(block));
            RustAllocator.dealloc(block);
        }
    }

    unsafe fn realloc(&mut self, block: *mut u8, size: usize) -> *mut u8 {
        if block.is_null() {
            return self.alloc(size);
        }
        // SAFETY: the caller's promise that the block is ours.
        unsafe { self.counted(Self::usable_size(block), size, || RustAllocator.realloc(block, size)) }
    }

    unsafe fn usable_size(block: *mut u8) -> usize {
        // SAFETY: the caller's promise that the block is ours.
        unsafe { RustAllocator::usable_size(block) }
    }
}
