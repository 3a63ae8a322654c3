//! Holds an interpreter to its owner's limits.

use std::cell::Cell;
use std::fmt;
use std::time::{Duration, Instant};

use ophan::Meter;

/// One instruction can copy a huge string, so allocation is work too.
const BYTES_PER_FUEL: usize = 64;
/// Allocation is charged in lumps of at least this.
const LUMP: usize = 16 << 10;
/// What an interpreter may still allocate once it is halted, to unwind and to say where it was.
const RESERVE: usize = 1 << 20;
/// Some of an interpreter's own operations, such as comparing long strings, cannot be charged for. A callback that
/// takes far longer than its fuel explains is stopped by the clock.
const GRACE: Duration = Duration::from_secs(2);
const NANOSECONDS_PER_FUEL: u64 = 1000;

/// Why a callback must end, whatever it tries to catch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Halt {
    /// Its budget is spent, or the engine was interrupted.
    Fuel,
    /// Its interpreter has reached the memory limit.
    Memory,
}

impl fmt::Display for Halt {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Fuel => "Instruction budget exhausted",
            Self::Memory => "Out of memory",
        })
    }
}

/// The account of one interpreter. Its fuel is the engine's, which the scheduler sets before each callback.
///
/// Once a limit is reached the callback stays [halted](Self::halted), so a script gains nothing by catching the error.
#[derive(Debug)]
pub struct Budget {
    meter: Meter,
    memory_limit: usize,
    memory_used: Cell<usize>,
    /// What the interpreter took before any script ran, which is not the owner's to pay for.
    overhead: Cell<usize>,
    unpaid_bytes: Cell<usize>,
    is_running: Cell<bool>,
    halt: Cell<Option<Halt>>,
    /// The time and the fuel that was left at the callback's first tick.
    first_tick: Cell<Option<(Instant, u64)>>,
}

impl Budget {
    pub(crate) fn new(meter: Meter, memory_limit: usize) -> Self {
        Self {
            meter,
            memory_limit,
            memory_used: Cell::new(0),
            overhead: Cell::new(0),
            unpaid_bytes: Cell::new(0),
            is_running: Cell::new(false),
            halt: Cell::new(None),
            first_tick: Cell::new(None),
        }
    }

    /// Runs a script's code within the limits, and says whether it was halted. The adapter's own work outside this
    /// is never refused memory.
    pub fn enforce<R>(&self, run: impl FnOnce() -> R) -> (R, Option<Halt>) {
        let outer = (self.is_running.replace(true), self.halt.take(), self.first_tick.take());
        self.unpaid_bytes.set(0);
        let result = run();
        self.is_running.set(outer.0);
        self.first_tick.set(outer.2);
        (result, self.halt.replace(outer.1))
    }

    /// Why the running callback must end, if it must.
    pub fn halted(&self) -> Option<Halt> {
        self.halt.get()
    }

    /// Halts the running callback, unless it is halted already.
    pub fn halt(&self, cause: Halt) {
        if self.is_running.get() && self.halt.get().is_none() {
            self.halt.set(Some(cause));
        }
    }

    /// Charges for work: about one unit for a turn of a simple loop.
    pub fn spend(&self, fuel: usize) -> Result<(), Halt> {
        if self.is_running.get() && self.meter.spend(fuel).is_err() {
            self.halt(Halt::Fuel);
        }
        self.halt.get().map_or(Ok(()), Err)
    }

    /// The fuel that the running callback has left.
    pub fn fuel_left(&self) -> u64 {
        self.meter.fuel_left()
    }

    /// The bytes of native stack that an interpreter may use from here.
    pub fn stack_left(&self) -> usize {
        self.meter.stack_left()
    }

    /// Charges for what was run since an interpreter's periodic hook was last called. A callback's first tick is free,
    /// since most of that was run by others.
    pub fn tick(&self, fuel: usize) -> Result<(), Halt> {
        let Some((start, fuel_at_start)) = self.first_tick.get() else {
            self.first_tick.set(Some((Instant::now(), self.meter.fuel_left())));
            return self.spend(0);
        };
        let spent = fuel_at_start.saturating_sub(self.meter.fuel_left());
        if start.elapsed() > GRACE + Duration::from_nanos(spent.saturating_mul(NANOSECONDS_PER_FUEL)) {
            self.halt(Halt::Fuel);
        }
        self.spend(fuel)
    }

    /// Counts memory that is about to be allocated, or says that it must not be.
    #[must_use]
    pub fn allocate(&self, bytes: usize) -> bool {
        let used = self.memory_used.get().saturating_add(bytes);
        if self.is_running.get() {
            let is_halted = self.halt.get().is_some();
            let slack = self.overhead.get() + if is_halted { RESERVE } else { 0 };
            if used > self.memory_limit.saturating_add(slack) || is_halted && bytes > RESERVE {
                return false;
            }
            self.unpaid_bytes.set(self.unpaid_bytes.get() + bytes);
            if self.unpaid_bytes.get() >= LUMP {
                // The next tick notices if that was too much.
                _ = self.spend(self.unpaid_bytes.take() / BYTES_PER_FUEL);
            }
        }
        self.memory_used.set(used);
        true
    }

    /// Counts memory that was freed.
    pub fn free(&self, bytes: usize) {
        self.memory_used.set(self.memory_used.get().saturating_sub(bytes));
    }

    /// The bytes that are allocated.
    pub fn memory_used(&self) -> usize {
        self.memory_used.get()
    }

    pub(super) fn count_all_as_overhead(&self) {
        self.overhead.set(self.memory_used.get());
    }

    pub(super) fn is_short_of_memory(&self) -> bool {
        self.memory_used.get().saturating_sub(self.overhead.get()) > self.memory_limit / 2
    }
}
