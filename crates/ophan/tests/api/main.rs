//! The embedding API, used as a host uses it.

mod bad_bindings;
mod binding;
mod calling;
mod debugging;
mod docs;
mod dynamic_calls;
mod files;
mod heap;
mod hierarchies;
mod limits;
#[cfg(feature = "macros")]
mod macros;
mod misuse;
mod profiling;
mod reflection;
mod reload;
mod sandboxes;
mod snippets;
mod threads;
#[cfg(feature = "jit")]
mod tiers;

use std::cell::RefCell;
use std::io::Write;
use std::rc::Rc;

use ophan::{Backend, Engine, EngineBuilder, Error, Result};

/// Runs a test on each back end.
fn on_each_backend(test: impl Fn(EngineBuilder) -> Result<()>) {
    let backends: &[_] = if cfg!(feature = "jit") { &[Backend::Vm, Backend::Jit] } else { &[Backend::Vm] };
    for &backend in backends {
        test(Engine::builder().backend(backend)).unwrap_or_else(|error| panic!("on {backend:?}: {error}"));
    }
}

/// Runs statements, and gives what they add to the string `s`.
fn run(engine: &Engine, statements: &str) -> Result<String> {
    let script = format!("string test() {{ string s; {statements}; return s; }}");
    engine.load(script)?.function::<(), String>("test")?.call(())
}

/// The message of the exception that ended a call.
#[track_caller]
fn exception<T>(result: Result<T>) -> String {
    match result {
        Err(Error::Exception(uncaught)) => uncaught.message().into(),
        Err(other) => panic!("not an exception: {other}"),
        Ok(_) => panic!("no exception"),
    }
}

#[track_caller]
fn assert_fails<T>(result: Result<T>, part: &str) {
    let message = result.err().expect("an error").to_string();
    assert!(message.contains(part), "{message:?} lacks {part:?}");
}

#[derive(Clone, Default)]
struct Output(Rc<RefCell<Vec<u8>>>);

impl Output {
    fn take(&self) -> String {
        String::from_utf8(self.0.take()).unwrap()
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        self.0.borrow_mut().write(bytes)
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}
