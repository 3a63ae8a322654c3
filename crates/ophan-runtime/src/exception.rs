//! Script exceptions. One that is on its way up waits in the runtime while each call returns [`Status::Raised`].

use ophan_types::FuncId;
use ophan_types::numeric::NumericError;

use crate::{AccountId, Runtime, Status};

/// A trace keeps this many of its innermost frames, and counts the rest.
const TRACE_LIMIT: usize = 64;

/// The exceptions that the runtime raises itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum Fault {
    NullPointer = 1,
    IndexOutOfBounds,
    OutOfRange,
    DivideByZero,
    DivideOverflow,
    PowerOverflow,
    StackOverflow,
    OutOfMemory,
    ArrayTooLarge,
    UnboundFunction,
    BudgetExhausted,
    Interrupted,
}

impl Fault {
    pub fn message(self) -> &'static str {
        match self {
            Self::NullPointer => "Null pointer access",
            Self::IndexOutOfBounds => "Index out of bounds",
            Self::OutOfRange => "Out of range",
            Self::DivideByZero => "Divide by zero",
            Self::DivideOverflow => "Overflow in integer division",
            Self::PowerOverflow => "Overflow in exponent operation",
            Self::StackOverflow => "Stack overflow",
            Self::OutOfMemory => "Out of memory",
            Self::ArrayTooLarge => "Too large array size",
            Self::UnboundFunction => "Unbound function called",
            Self::BudgetExhausted => "Instruction budget exhausted",
            Self::Interrupted => "Interrupted",
        }
    }
}

impl From<NumericError> for Fault {
    fn from(error: NumericError) -> Self {
        match error {
            NumericError::DivideByZero => Self::DivideByZero,
            NumericError::DivideOverflow => Self::DivideOverflow,
            NumericError::PowerOverflow => Self::PowerOverflow,
        }
    }
}

/// A place in a script function. `file` and `offset` are those of a span in the function's module.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Frame {
    pub function: FuncId,
    pub file: u32,
    pub offset: u32,
    pub length: u32,
}

/// Whose fault an exception is, where scripts of several sandboxes call each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Blame {
    /// That of whoever pays for the script that it has reached.
    Running,
    /// It has come out of a call into this sandbox, which paid for that.
    Sandbox(AccountId),
    /// It is not clearly one party's, as when a function is refused for another sandbox's denial.
    Nobody,
}

/// A script exception. A bound function raises one by returning it.
#[derive(Clone, Debug)]
pub struct Exception(Box<Details>);

#[derive(Clone, Debug)]
struct Details {
    message: Vec<u8>,
    fault: Option<Fault>,
    trace: Vec<Frame>,
    omitted_frames: usize,
    blame: Blame,
}

#[deny(missing_docs)]
impl Exception {
    /// An exception with this text, which scripts can catch.
    #[cold]
    pub fn new(message: impl Into<Vec<u8>>) -> Self {
        let message = message.into();
        Self(Box::new(Details { message, fault: None, trace: Vec::new(), omitted_frames: 0, blame: Blame::Running }))
    }

    /// Its text, which need not be UTF-8.
    pub fn message(&self) -> &[u8] {
        &self.0.message
    }

    #[doc(hidden)]
    pub fn fault(&self) -> Option<Fault> {
        self.0.fault
    }

    /// The frames that it has passed, innermost first.
    #[doc(hidden)]
    pub fn trace(&self) -> &[Frame] {
        &self.0.trace
    }

    #[doc(hidden)]
    pub fn omitted_frames(&self) -> usize {
        self.0.omitted_frames
    }

    #[doc(hidden)]
    pub fn blame(&self) -> Blame {
        self.0.blame
    }

    /// Only the first to be named counts, which is the nearest to the cause.
    pub(crate) fn blaming(mut self, blame: Blame) -> Self {
        if self.0.blame == Blame::Running {
            self.0.blame = blame;
        }
        self
    }

    /// False for a spent budget and for an interruption.
    pub fn is_catchable(&self) -> bool {
        !matches!(self.0.fault, Some(Fault::BudgetExhausted | Fault::Interrupted))
    }
}

impl std::fmt::Display for Exception {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&String::from_utf8_lossy(self.message()))
    }
}

impl std::error::Error for Exception {}

impl From<Fault> for Exception {
    #[cold]
    fn from(fault: Fault) -> Self {
        let mut exception = Self::new(fault.message());
        exception.0.fault = Some(fault);
        exception
    }
}

impl Runtime {
    #[cold]
    pub fn raise(&self, exception: Exception) -> Status {
        if exception.fault() == Some(Fault::OutOfMemory) {
            self.memory_faults.update(|count| count.wrapping_add(1));
        }
        self.pending.set(Some(exception));
        Status::Raised
    }

    /// How an [`Entry`](crate::Entry) written in Rust ends.
    #[inline]
    pub fn status_of(&self, result: Result<(), Exception>) -> Status {
        match result {
            Ok(()) => Status::Returned,
            Err(exception) => self.raise(exception),
        }
    }

    /// The exception behind a [`Status::Raised`].
    #[cold]
    pub fn take_exception(&self) -> Exception {
        self.pending.take().expect("whoever returns `Raised` has raised")
    }

    /// Notes that the pending exception has reached these frames, the innermost first.
    pub fn add_frames(&self, frames: &[Frame]) {
        let mut exception = self.take_exception();
        if let ([], [first, ..]) = (exception.trace(), frames) {
            let _ = self.notify(|observer| observer.raised(self, &exception, *first));
        }
        let kept = frames.len().min(TRACE_LIMIT - exception.0.trace.len());
        exception.0.trace.extend(&frames[..kept]);
        exception.0.omitted_frames += frames.len() - kept;
        self.pending.set(Some(exception));
    }

    /// Each task has its own last caught exception, and swaps it in for its turn.
    pub fn swap_caught(&self, other: &mut Option<Exception>) {
        std::mem::swap(&mut *self.caught.borrow_mut(), other);
    }

    /// The message of the exception that a script caught last.
    pub fn last_caught(&self) -> Vec<u8> {
        self.caught.borrow().as_ref().map(|exception| exception.message().to_vec()).unwrap_or_default()
    }
}
