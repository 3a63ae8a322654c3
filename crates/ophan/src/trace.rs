//! An exception that reached the host, with its stack resolved to files and lines.

use std::fmt;
use std::sync::Arc;

use ophan_runtime::{Exception, Frame};
use ophan_syntax::source::to_text;
use ophan_syntax::{Diagnostic, SourceFile, SourceMap, Span};

use crate::engine::Core;
use crate::{Error, Report};

/// A place in a source file. `Display` gives `FILE:LINE:COL`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Position {
    /// The name that the source or the loader gave.
    pub file: Arc<str>,
    /// Counted from one.
    pub line: u32,
    /// In characters, counted from one.
    pub column: u32,
}

impl Position {
    pub(crate) fn new(sources: &SourceMap, span: Span) -> Self {
        Self::within(sources.file(span.file), span.start)
    }

    fn within(file: &SourceFile, offset: u32) -> Self {
        let at = file.line_column(offset);
        Self { file: file.name().clone(), line: at.line, column: at.column }
    }
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column)
    }
}

/// A script function that an exception has passed through.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct StackFrame {
    /// Its name, such as `Door::open`.
    pub function: String,
    /// How far it had got.
    pub position: Position,
}

/// An exception that no script caught. `Display` gives `FILE:LINE:COL: exception: MESSAGE`.
#[derive(Clone, Debug)]
pub struct Uncaught {
    exception: Exception,
    message: String,
    stack: Vec<StackFrame>,
    report: Option<Report>,
}

impl Uncaught {
    /// Whose fault it is, among sandboxes.
    #[doc(hidden)]
    pub fn blame(&self) -> ophan_runtime::Blame {
        self.exception.blame()
    }

    /// The text that `getExceptionInfo` would give.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The script functions that were running, innermost first. It is empty if none had started.
    pub fn stack(&self) -> &[StackFrame] {
        &self.stack
    }

    /// How many outer frames a long stack leaves out.
    pub fn omitted_frames(&self) -> usize {
        self.exception.omitted_frames()
    }

    /// The message as an error at the innermost frame, for showing with the marked source.
    pub fn report(&self) -> Option<&Report> {
        self.report.as_ref()
    }

    /// Whether `try` could have caught it. An exhausted budget and an interruption cannot be caught.
    pub fn is_catchable(&self) -> bool {
        self.exception.is_catchable()
    }

    /// Whether it is the heap's cap that was met.
    pub fn is_out_of_memory(&self) -> bool {
        self.exception.fault() == Some(ophan_runtime::Fault::OutOfMemory)
    }

    pub(crate) fn exception(&self) -> &Exception {
        &self.exception
    }
}

impl std::error::Error for Uncaught {}

impl fmt::Display for Uncaught {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(frame) = self.stack.first() {
            write!(f, "{}: ", frame.position)?;
        }
        write!(f, "exception: {}", self.message)
    }
}

impl Core {
    /// Reads the file that a frame of this engine is in.
    pub(crate) fn with_file<R>(&self, at: Frame, read: impl FnOnce(&SourceFile) -> R) -> Option<R> {
        let module = self.runtime.registry()[at.function].module?;
        self.modules.borrow().get(module.index())?.sources.get(at.file as usize).map(read)
    }

    pub(crate) fn position(&self, at: Frame) -> Option<Position> {
        self.with_file(at, |file| Position::within(file, at.offset))
    }

    #[cold]
    pub(crate) fn uncaught(&self, exception: Exception) -> Error {
        let (registry, modules) = (self.runtime.registry(), self.modules.borrow());
        let locate = |frame: &Frame| {
            // A host function can pass on an exception of another engine, whose frames mean nothing here.
            let function = (frame.function.index() < registry.mark().functions).then(|| &registry[frame.function])?;
            let sources = &modules.get(function.module?.index())?.sources;
            let (file, text) = sources.files().nth(frame.file as usize)?;
            let end = frame.offset.checked_add(frame.length).filter(|&end| end as usize <= text.text().len())?;
            Some((frame.function, sources, Span::new(file, frame.offset, end)))
        };
        let message = to_text(exception.message());
        let frames = || exception.trace().iter().filter_map(locate);
        let report = frames().next().map(|(_, sources, span)| Report::new(&Diagnostic::error(span, &message), sources));
        let stack = frames().map(|(function, sources, span)| StackFrame {
            function: registry.function_name(function),
            position: Position::new(sources, span),
        });
        Error::Exception(Box::new(Uncaught { stack: stack.collect(), message, report, exception }))
    }
}
