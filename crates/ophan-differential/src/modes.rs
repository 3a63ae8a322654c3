//! The ways to run a script, and all that it or its host can observe in one.

use std::cell::RefCell;
use std::fmt::Display;
use std::io::{self, Write};
use std::rc::Rc;

use ophan::{Backend, Engine, EngineBuilder, Error, Module};

/// A back end, and whether the optimiser is on.
pub type Mode = (Backend, bool);

/// What the others are compared with.
pub const PLAIN: Mode = (Backend::Vm, false);
pub const OPTIMISED: [Mode; 3] = [(Backend::Vm, true), (Backend::Jit, true), (Backend::Auto, true)];

/// What a script has printed, among its host's notes.
#[derive(Clone, Default)]
pub struct Transcript(Rc<RefCell<Vec<u8>>>);

impl Write for Transcript {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.borrow_mut().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Transcript {
    /// An engine that prints here, with limits that a runaway script soon meets.
    pub fn builder(&self, (backend, optimize): Mode) -> EngineBuilder {
        let builder = Engine::builder().backend(backend).optimize(optimize).compiler_thread(false);
        builder.depth_limit(40).memory_limit(4 << 20).output(self.clone())
    }

    pub fn note(&self, note: impl Display) {
        self.0.borrow_mut().extend(format!("\n{note}\n").bytes());
    }

    pub fn note_error(&self, error: &Error) {
        match error {
            Error::Exception(uncaught) => self.note(format_args!("{uncaught} {:?}", uncaught.stack())),
            other => self.note(other),
        }
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.0.borrow()).into_owned()
    }

    /// Runs `main`, and notes how it ends, and the fuel and memory that are left.
    pub fn run(&self, engine: &Engine, module: &Module, budget: u64) {
        engine.set_budget(budget);
        match module.run("main", |uncaught| self.note(uncaught)) {
            Ok(code) => self.note(code),
            Err(error) => self.note_error(&error),
        }
        self.note(format_args!("fuel {}, memory {}", engine.budget(), engine.memory_used()));
    }
}

/// Runs the last destructors, and gives the bytes that are never freed.
pub fn tear_down(engine: Engine, module: &Module) -> usize {
    engine.set_budget(100_000);
    module.discard().expect("it is there");
    engine.shut_down()
}

#[track_caller]
pub fn assert_same(expected: &str, found: &str, whose: impl Display, script: &str) {
    if found != expected {
        let same = found.chars().zip(expected.chars()).take_while(|(a, b)| a == b).count().saturating_sub(60);
        let [expected, found] = [expected, found].map(|text| text.chars().skip(same).take(240).collect::<String>());
        panic!("\n{script}\n// {whose} differs\n// expected {expected:?}\n// found    {found:?}");
    }
}
