//! Probes: calls that the lowering puts in code for a debugger or a profiler.
//!
//! They are there only in an engine that has an [`Observer`], so any other pays nothing. A probe never raises.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;

use ophan_types::FuncId;

use crate::helpers::HelperEntry;
use crate::location::Local;
use crate::{Exception, Frame, Object, Runtime, ScriptString, Status, TypeInfo};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Probe {
    /// `(function, file, offset)`
    Enter,
    /// `()`, on every way out of a function.
    Leave,
    /// `(function, file, offset, is_turn, is_guarded)`; see [`Statement`].
    Statement,
    /// `(name, type, cell)`
    Variable,
    /// `(name, type, owner, address)`, for an `&inout` parameter.
    Reference,
}

/// A statement that is about to run.
#[derive(Clone, Copy)]
pub struct Statement {
    /// A reload can move a waiting call to another function, so each statement names its own.
    pub at: Frame,
    /// It is the head of a loop, which has come round again.
    pub is_turn: bool,
    /// It is inside a `try` block.
    pub is_guarded: bool,
}

/// Names one stack of calls: a task's, or the host's own.
pub type Strand = u32;

/// The strand of calls from the host, and of a program's entry.
pub const MAIN_STRAND: Strand = 1;

/// Hears the probes. Only `reached` and `raised` may run script code.
pub trait Observer {
    /// `at` is the function, and the start of its declaration.
    fn entered(&self, runtime: &Runtime, at: Frame);

    fn left(&self);

    /// Calls are made on this strand until the matching `paused`.
    fn resumed(&self, strand: Strand);

    fn paused(&self);

    fn reached(&self, _runtime: &Runtime, _statement: Statement) {}

    fn declared(&self, _name: &ScriptString, _local: Local) {}

    /// An exception has met its first script function, which has not cleaned up yet.
    fn raised(&self, _runtime: &Runtime, _exception: &Exception, _at: Frame) {}
}

/// A strand's turn, which ends when this is dropped.
pub struct Turn(Rc<dyn Observer>);

impl Drop for Turn {
    fn drop(&mut self) {
        self.0.paused();
    }
}

impl Runtime {
    /// # Panics
    /// If there is one already.
    pub fn set_observer(&self, observer: Rc<dyn Observer>) {
        assert!(self.observer.set(observer).is_ok(), "a runtime has one observer");
    }

    /// Strands count up from the main one, and stay within the positive `i32`s that debuggers take.
    pub fn new_strand(&self) -> Strand {
        let last = self.last_strand.get();
        self.last_strand.set(if last < i32::MAX as Strand { last } else { MAIN_STRAND } + 1);
        self.last_strand.get()
    }

    #[inline]
    pub fn observe_turn(&self, strand: Strand) -> Option<Turn> {
        self.observer.get().cloned().inspect(|observer| observer.resumed(strand)).map(Turn)
    }

    /// An observer's panic cannot unwind through running code, so it ends here.
    pub(crate) fn notify(&self, tell: impl FnOnce(&dyn Observer)) -> Status {
        if let Some(observer) = self.observer.get() {
            drop(catch_unwind(AssertUnwindSafe(|| tell(&**observer))));
        }
        Status::Returned
    }
}

impl Probe {
    pub(crate) fn entry(self) -> HelperEntry {
        match self {
            Self::Enter => enter,
            Self::Leave => leave,
            Self::Statement => statement,
            Self::Variable => declare::<false>,
            Self::Reference => declare::<true>,
        }
    }
}

fn frame(slots: [u64; 3]) -> Frame {
    let [function, file, offset] = slots.map(|slot| slot as u32);
    Frame { function: FuncId(function), file, offset, length: 0 }
}

unsafe extern "C" fn enter(runtime: &Runtime, slots: *mut u64) -> Status {
    // SAFETY: the lowering passes the slots that the probe's documentation lists, as it does for the others.
    let at = frame(unsafe { *slots.cast() });
    runtime.notify(|observer| observer.entered(runtime, at))
}

unsafe extern "C" fn leave(runtime: &Runtime, _: *mut u64) -> Status {
    runtime.notify(|observer| observer.left())
}

unsafe extern "C" fn statement(runtime: &Runtime, slots: *mut u64) -> Status {
    // SAFETY: see `enter`.
    let [at @ .., is_turn, is_guarded] = unsafe { *slots.cast::<[u64; 5]>() };
    let statement = Statement { at: frame(at), is_turn: is_turn != 0, is_guarded: is_guarded != 0 };
    runtime.notify(|observer| observer.reached(runtime, statement))
}

unsafe extern "C" fn declare<const IS_REFERENCE: bool>(runtime: &Runtime, slots: *mut u64) -> Status {
    // SAFETY: see `enter`. The owner holds a value of that type: as a cell, or at the address.
    unsafe {
        let [name, ty, owner] = &*slots.cast::<[u64; 3]>();
        let (name, ty) = (ScriptString::in_slot(name), &*(*ty as *const TypeInfo));
        let Some(owner) = Object::in_slot(owner) else { return Status::Returned };
        let local =
            if IS_REFERENCE { Local::at(ty, owner, *slots.add(3) as *mut u8) } else { Local::in_cell(ty, owner) };
        runtime.notify(|observer| observer.declared(name, local))
    }
}
