//! The standard library. It is safe code on the same binder that hosts use; only intrinsics are its privilege.

#![forbid(unsafe_code)]

mod array;
mod console;
mod coroutine;
mod dictionary;
mod elements;
mod math;
mod number_text;
mod sort;
mod stored;
mod string;
mod table;
mod vector;

use std::io::{self, Write};
use std::path::PathBuf;
use std::rc::Rc;

use self::console::Output;
use self::coroutine::Coroutines;
pub use self::vector::Vector3;
use crate::{Binder, Exception};

/// The result of a library function.
type Result<T = ()> = std::result::Result<T, Exception>;

/// How many bytes a library function may copy or search for one unit of fuel.
const BYTES_PER_FUEL: usize = 32;

/// A part of the standard library that a host can leave [`without`](crate::EngineBuilder::without).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LibraryPart {
    /// `print` and `println`.
    Print,
    /// `assert`.
    Assert,
    /// `createCoRoutine` and `yield`.
    Coroutines,
    /// `getCommandLineArgs`.
    CommandLine,
    /// The default constructor of `datetime` reads the clock. Without this part it gives the start of 1970.
    Clock,
}

#[derive(Default)]
pub(crate) struct Settings {
    pub output: Option<Box<dyn Write>>,
    pub folder: Option<PathBuf>,
    pub arguments: Vec<Vec<u8>>,
    pub omitted: Vec<LibraryPart>,
}

/// The state that the library shares with its engine.
pub(crate) struct Library {
    output: Rc<Output>,
    pub coroutines: Rc<Coroutines>,
}

impl Library {
    pub fn bind(b: &mut Binder, settings: Settings) -> crate::Result<Self> {
        let has = |part| !settings.omitted.contains(&part);
        let output = Rc::new(Output::new(settings.output.unwrap_or_else(|| Box::new(io::stdout()))));
        let coroutines = Rc::<Coroutines>::default();
        string::bind(b);
        number_text::bind(b);
        array::bind(b);
        dictionary::bind(b);
        math::bind(b);
        vector::bind(b);
        console::bind_exceptions(b);
        if has(LibraryPart::Assert) {
            console::bind_assert(b);
        }
        if has(LibraryPart::Print) {
            console::bind_print(b, &output);
        }
        if has(LibraryPart::CommandLine) {
            console::bind_arguments(b, settings.arguments);
        }
        if has(LibraryPart::Coroutines) {
            coroutine::bind(b, &coroutines);
        }
        Ok(Self { output, coroutines })
    }

    pub fn flush(&self) -> io::Result<()> {
        self.output.try_borrow_mut().map_or(Ok(()), |mut output| output.flush())
    }
}
