//! The standard library. It is safe code on the same binder that hosts use; only intrinsics are its privilege.

#![forbid(unsafe_code)]

mod any;
mod array;
mod complex;
mod console;
mod contents;
mod coroutine;
mod datetime;
mod dictionary;
mod elements;
mod file;
mod folder;
mod format;
mod grid;
mod math;
mod number_text;
mod parse;
mod pattern;
mod sort;
mod stored;
mod string;
mod table;
mod vector;
mod weak;

use std::io::{self, Write};
use std::path::PathBuf;
use std::rc::Rc;

pub(crate) use ophan_runtime::string::BYTES_PER_FUEL;

use self::console::Output;
pub(crate) use self::contents::{Contents, contents};
use self::coroutine::Coroutines;
use self::folder::Folder;
pub use self::format::text;
pub use self::vector::Vector3;
use crate::{Binder, Exception};

/// The result of a library function.
type Result<T = ()> = std::result::Result<T, Exception>;

/// A part of the standard library that a host can leave [`without`](crate::EngineBuilder::without).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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
    pub explains_assertions: bool,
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
        parse::bind(b);
        format::bind(b);
        pattern::bind(b);
        array::bind(b);
        dictionary::bind(b);
        any::bind(b);
        weak::bind(b);
        grid::bind(b);
        datetime::bind(b, has(LibraryPart::Clock));
        math::bind(b);
        complex::bind(b);
        vector::bind(b);
        console::bind_exceptions(b);
        if has(LibraryPart::Assert) {
            console::bind_assert(b, settings.explains_assertions);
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
        if let Some(path) = &settings.folder {
            let folder = Rc::new(Folder::open(path)?);
            file::bind(b, folder.clone());
            folder::bind(b, folder);
        }
        Ok(Self { output, coroutines })
    }

    pub fn flush(&self) -> io::Result<()> {
        self.output.try_borrow_mut().map_or(Ok(()), |mut output| output.flush())
    }
}
