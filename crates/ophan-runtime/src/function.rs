//! The function table's entries, and the convention by which anything calls anything.
//!
//! A call passes an array of 64-bit *slots*: `this`, then each argument, then room for the result. A number takes
//! one slot (as [`ophan_types::numeric`] bits), a plain value one for each of its numbers, and a string, a handle or
//! an object one.
//!
//! - Arguments are borrowed: the caller keeps them alive. Results are owned. `this` and objects are never null.
//! - A value passed `&in` is passed as the value. An object is passed as itself, however it is declared.
//! - `&out` to a value takes the value's slots, which start as zeros and come back owned.
//! - `&inout` to a value takes two: an owner, which is borrowed and may be null, and an address that it keeps valid.
//!   A returned reference to a value is the same, with the owner owned. One to an object is just the object.
//! - `?` takes a slot with the address of a [`TypeInfo`], then the argument as if it were declared with that type.
//! - A variadic parameter takes a slot with the number of arguments, then each of them.
//! - Where `this` is a value and the method is not `const`, the slots of `this` are owned, and the callee leaves the
//!   changed value in them, even if it raises. If it returns a reference to its own type, that takes no slots.
//! - A callee that raises leaves nothing owned in the result or in any `&out`.

use std::any::Any;
use std::cell::{Cell, OnceCell};
use std::ptr::{self, NonNull};
use std::rc::Rc;

use ophan_types::{FuncDef, FuncId, Type};

use crate::link::Link;
use crate::shortcut::Shortcut;
use crate::{Delegate, Exception, Fault, Object, Runtime, TypeInfo, stack};

#[must_use]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum Status {
    Returned,
    /// The exception is in the runtime.
    Raised,
}

/// Never unwinds: a host's shim turns a panic into an exception.
pub type Entry = unsafe extern "C" fn(function: &Function, slots: *mut u64) -> Status;

/// The Rust code of a host function: a monomorphised shim, and the closure that it calls.
#[derive(Clone)]
pub struct Binding {
    pub shim: Entry,
    pub closure: Rc<dyn Any>,
    pub shortcut: Option<Shortcut>,
}

/// Compiles functions when they are first needed.
pub trait Executor {
    /// Sets the function's `entry`.
    fn prepare(&self, function: &Function) -> Result<(), Exception>;
}

#[repr(C)]
pub struct Function {
    /// Machine code that takes its arguments in registers, for other machine code to call. Null until compiled.
    pub native: Cell<*const u8>,
    pub entry: Cell<Entry>,
    /// The VM's code, or null.
    pub bytecode: Cell<*const ()>,
    /// How many more times the VM may run `bytecode` before it asks what to do.
    pub countdown: Cell<u32>,
    /// The function that an import is bound to, or null.
    pub import: Cell<*const Function>,
    /// What `entry` starts as.
    first_entry: Entry,
    closure: *const (),
    runtime: NonNull<Runtime>,
    id: FuncId,
    suspends: bool,
    types: OnceCell<Types>,
    pub(crate) handle: Cell<Option<Object>>,
}

struct Types {
    owner: Option<Link<TypeInfo>>,
    result: Link<TypeInfo>,
    params: Box<[Link<TypeInfo>]>,
    arguments: Box<[Link<TypeInfo>]>,
}

impl Function {
    pub const NATIVE_OFFSET: u32 = std::mem::offset_of!(Self, native) as u32;
    pub const ENTRY_OFFSET: u32 = std::mem::offset_of!(Self, entry) as u32;
    pub const IMPORT_OFFSET: u32 = std::mem::offset_of!(Self, import) as u32;

    pub(crate) fn new(runtime: &Runtime, id: FuncId, def: &FuncDef, binding: Option<&Binding>) -> Self {
        let first_entry = binding.map_or(prepare_and_enter as Entry, |binding| binding.shim);
        Self {
            native: Cell::new(ptr::null()),
            entry: Cell::new(first_entry),
            first_entry,
            bytecode: Cell::new(ptr::null()),
            countdown: Cell::new(0),
            import: Cell::new(ptr::null()),
            closure: binding.map_or(ptr::null(), |binding| Rc::as_ptr(&binding.closure).cast()),
            runtime: runtime.into(),
            id,
            suspends: def.traits.suspends,
            types: OnceCell::new(),
            handle: Cell::new(None),
        }
    }

    #[inline]
    pub fn id(&self) -> FuncId {
        self.id
    }

    #[inline]
    pub fn runtime(&self) -> &Runtime {
        // SAFETY: the runtime owns its functions.
        unsafe { self.runtime.as_ref() }
    }

    #[inline]
    pub fn is_host(&self) -> bool {
        !self.closure.is_null()
    }

    /// For a host function: a sandbox swaps the entry of one that it denies.
    #[inline(always)]
    pub fn is_allowed(&self) -> bool {
        ptr::fn_addr_eq(self.entry.get(), self.first_entry)
    }

    /// Nothing, unless it is an import that is bound.
    pub fn bound_to(&self) -> Option<FuncId> {
        // SAFETY: an import is unbound before its function is freed.
        unsafe { self.import.get().as_ref() }.map(Self::id)
    }

    pub(crate) fn allow(&self) {
        self.entry.set(self.first_entry);
    }

    #[inline]
    pub fn suspends(&self) -> bool {
        self.suspends
    }

    /// # Safety
    /// This must be a host function whose [`Binding::closure`] is an `F`.
    #[inline]
    pub unsafe fn closure<F>(&self) -> &F {
        // SAFETY: the caller's promise; the runtime keeps its bindings.
        unsafe { &*self.closure.cast() }
    }

    #[inline]
    fn types(&self) -> &Types {
        self.types.get_or_init(|| {
            let runtime = self.runtime();
            let link = |ty: Type| Link::new(runtime.type_info(ty));
            let def = &runtime.registry()[self.id];
            Types {
                owner: def.owner.map(Type::of).map(link),
                result: link(def.signature.result),
                params: def.signature.params.iter().map(|param| link(param.ty)).collect(),
                arguments: def.type_arguments.iter().copied().map(link).collect(),
            }
        })
    }

    /// The type of a method or a constructor; for a template's, the instance.
    #[inline]
    pub fn owner(&self) -> Option<&TypeInfo> {
        self.types().owner.as_deref()
    }

    #[inline]
    pub fn result_type(&self) -> &TypeInfo {
        &self.types().result
    }

    #[inline]
    pub fn param_type(&self, index: usize) -> &TypeInfo {
        &self.types().params[index]
    }

    /// An argument of this instance of a template function.
    pub fn type_argument(&self, index: usize) -> &TypeInfo {
        &self.types().arguments[index]
    }

    /// The one handle to a global function.
    pub fn handle(&self) -> Result<Object, Exception> {
        let runtime = self.runtime();
        let handle = match self.handle.take() {
            Some(handle) => handle,
            // SAFETY: without a target, it is only ever called as a global function.
            None => runtime.heap.for_engine(|| unsafe { Delegate::create(&runtime.builtin().function, self, None) })?,
        };
        self.handle.set(Some(handle.clone()));
        Ok(handle)
    }

    /// Makes a script function point to no code, as before its first call.
    pub fn forget_code(&self) {
        self.native.set(ptr::null());
        self.entry.set(prepare_and_enter);
        self.bytecode.set(ptr::null());
        self.countdown.set(0);
    }

    /// Calls this very function from Rust. Each such call has the whole depth limit to itself.
    ///
    /// # Safety
    /// `slots` must follow the convention for its signature, and hold objects of this runtime only.
    #[inline(always)]
    pub unsafe fn call(&self, slots: &mut [u64]) -> Result<(), Exception> {
        let runtime = self.runtime();
        if stack::position() < runtime.stack_limit() {
            return Err(Fault::StackOverflow.into());
        }
        runtime.depth_left.set(runtime.depth_limit.get());
        // SAFETY: the caller's promise.
        match runtime.running(|| unsafe { self.entry.get()(self, slots.as_mut_ptr()) }) {
            Status::Returned => Ok(()),
            Status::Raised => Err(runtime.take_exception()),
        }
    }
}

unsafe extern "C" fn prepare_and_enter(function: &Function, slots: *mut u64) -> Status {
    let runtime = function.runtime();
    match runtime.executor().prepare(function) {
        // SAFETY: these are the slots that this function was called with.
        Ok(()) => unsafe { function.entry.get()(function, slots) },
        Err(exception) => runtime.raise(exception),
    }
}
