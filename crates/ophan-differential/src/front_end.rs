//! Any bytes give diagnostics or a module. Each function of a module gives valid IR and bytecode, and the optimiser
//! does not change what it does.
//!
//! The text sets a dialect switch by having `NAME=VALUE` anywhere in it, and what follows a form feed is the file that
//! every `#include` finds.

use ophan::{Backend, Dialect, Error, Loader, Source, Stage};

use crate::modes::{Mode, PLAIN, Transcript, assert_same, tear_down};

const BUDGET: u64 = 3000;

/// A host in which every file has this content.
#[derive(Clone, Copy)]
pub struct OneFile<'a>(pub &'a [u8]);

impl Loader for OneFile<'_> {
    fn resolve(&mut self, _from: &str, path: &str) -> Result<String, String> {
        Ok(path.into())
    }

    fn read(&mut self, _name: &str) -> Result<Vec<u8>, String> {
        Ok(self.0.into())
    }
}

/// What is before and after the first form feed.
pub fn halves(bytes: &[u8]) -> (&[u8], &[u8]) {
    bytes.iter().position(|&byte| byte == b'\x0C').map_or((bytes, &[]), |at| (&bytes[..at], &bytes[at + 1..]))
}

pub(crate) fn dialect(text: &str) -> Dialect {
    let mut dialect = Dialect::default();
    for (name, values, _) in Dialect::OPTIONS {
        for value in values.split('|').filter(|value| text.contains(&format!("{name}={value}"))) {
            dialect.set(name, value).expect("it is listed");
        }
    }
    dialect.define("SERVER");
    dialect
}

/// The clock is all that a script can see differ between two runs.
pub(crate) fn is_repeatable(text: &str) -> bool {
    !text.contains("datetime")
}

pub fn check(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let Some(expected) = observe(bytes, &text, PLAIN) else { return };
    // Machine code is slow to make.
    let mode = (if bytes.len().is_multiple_of(8) { Backend::Jit } else { Backend::Vm }, true);
    let found = observe(bytes, &text, mode).expect("it compiled before");
    if is_repeatable(&text) {
        assert_same(&expected, &found, format_args!("{mode:?}"), &text);
    }
}

fn observe(bytes: &[u8], text: &str, mode: Mode) -> Option<String> {
    let (transcript, (main, included)) = (Transcript::default(), halves(bytes));
    let engine = transcript.builder(mode).dialect(dialect(text)).build().expect("it needs no folder");
    let module = match engine.compile(Source::text("main.as", main).loader(OneFile(included))) {
        Ok(module) => module,
        Err(Error::Compile(reports)) => {
            reports.iter().take(3).for_each(|report| drop((report.marked(false), report.json())));
            return None;
        }
        Err(error) => panic!("compiling runs nothing: {error}"),
    };
    if mode != PLAIN {
        // A debug build verifies the IR before and after optimising.
        module.dump(Stage::Bytecode).unwrap_or_else(|error| panic!("\n{text}\n// {error}"));
    }
    transcript.run(&engine, &module, BUDGET);
    tear_down(engine, &module);
    Some(transcript.text())
}
