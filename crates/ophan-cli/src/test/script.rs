//! Runs a test of a plain script, in an engine of its own.

use ophan::{Engine, Error, Module};

use super::discovery::{Suite, Test, tests_in};
use super::{Capture, Failure, Tests, assertions};
use crate::script::source;

pub fn tests(suite: &Suite, args: &Tests) -> Result<Vec<Test>, Failure> {
    let (_engine, module) = compile(suite, args, &Capture::default())?;
    Ok(tests_in(&module)?)
}

/// The test ends when its coroutines have, and fails if one of them does.
pub fn run(suite: &Suite, test: &Test, args: &Tests, capture: &Capture) -> Result<(), Failure> {
    let (_engine, module) = compile(suite, args, capture)?;
    let mut of_coroutine = None;
    module.run(&test.name, |uncaught| _ = of_coroutine.get_or_insert_with(|| Box::new(uncaught.clone())))?;
    of_coroutine.map_or(Ok(()), |uncaught| Err(Error::Exception(uncaught).into()))
}

fn compile(suite: &Suite, args: &Tests, capture: &Capture) -> ophan::Result<(Engine, Module)> {
    let builder = args.compilation.apply(args.execution.apply(Engine::builder()));
    let engine = builder.explain_assertions(true).output(capture.clone()).build()?;
    engine.bind(assertions::bind)?;
    engine.set_budget(args.fuel);
    let module = engine.compile(source(&suite.file, &args.compilation)?)?;
    Ok((engine, module))
}
