//! Writes diagnostics and exceptions to standard error, in the format that was asked for.

use std::io::{self, IsTerminal};
use std::path::Path;

use ophan::{Error, Report, Severity, Uncaught};
use serde_json::json;

use crate::args::Format;
use crate::output::complain;

impl Format {
    /// Writes the reports, and returns whether any is an error.
    pub fn reports(self, reports: &[Report]) -> bool {
        for report in reports {
            match self {
                Self::Marked => complain(format_args!("{}\n", report.marked(is_coloured()))),
                Self::Short => complain(report),
                Self::Json => complain(report.json()),
            }
        }
        reports.iter().any(|report| report.severity == Severity::Error)
    }

    /// Writes what went wrong with the module in `file`.
    pub fn error(self, file: &Path, error: &Error) {
        let file = file.to_string_lossy();
        match (error, self) {
            (Error::Compile(reports), _) => drop(self.reports(reports)),
            (Error::Exception(uncaught), _) => self.exception(uncaught),
            (_, Self::Json) => complain(json!({ "severity": "error", "message": error.to_string(), "file": file })),
            _ => complain(format_args!("{file}: error: {error}")),
        }
    }

    pub fn exception(self, uncaught: &Uncaught) {
        match self {
            Self::Json => complain(exception_json(uncaught)),
            Self::Marked => complain(exception_text(uncaught, uncaught.report().map(|it| it.excerpt(is_coloured())))),
            Self::Short => complain(exception_text(uncaught, None)),
        }
    }
}

/// An error with its marked source and without colours, for where it is not written to a terminal.
pub fn plain_text(error: &Error) -> String {
    match error {
        Error::Compile(reports) => {
            let errors = reports.iter().filter(|report| report.severity == Severity::Error);
            errors.map(|report| report.marked(false)).collect::<Vec<_>>().join("\n\n")
        }
        Error::Exception(uncaught) => plain_exception(uncaught),
        _ => error.to_string(),
    }
}

pub fn plain_exception(uncaught: &Uncaught) -> String {
    exception_text(uncaught, uncaught.report().map(|report| report.excerpt(false)))
}

fn exception_text(uncaught: &Uncaught, excerpt: Option<String>) -> String {
    let mut lines = Vec::from_iter([uncaught.to_string()].into_iter().chain(excerpt));
    for calls in uncaught.stack().chunk_by(PartialEq::eq) {
        let times = if calls.len() > 1 { format!(" ({} times)", calls.len()) } else { String::new() };
        lines.push(format!("    in {} at {}{times}", calls[0].function, calls[0].position));
    }
    if uncaught.omitted_frames() > 0 {
        lines.push(format!("    and {} more calls", uncaught.omitted_frames()));
    }
    lines.join("\n")
}

/// The fields of its innermost frame, with its message and its whole stack.
fn exception_json(uncaught: &Uncaught) -> serde_json::Value {
    let frames = uncaught.stack().iter().map(|frame| {
        let place = &frame.position;
        json!({ "function": frame.function, "file": &*place.file, "line": place.line, "column": place.column })
    });
    let stack: Vec<_> = frames.collect();
    let mut object = stack.first().cloned().unwrap_or_default();
    object["severity"] = "exception".into();
    object["message"] = uncaught.message().into();
    object["stack"] = stack.into();
    object
}

fn is_coloured() -> bool {
    io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
}
