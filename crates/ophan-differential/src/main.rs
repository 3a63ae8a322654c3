//! Runs generated programs on every back end, and compares all that a script or its host can observe.
//!
//! `ophan-differential FIRST COUNT` tries that many seeds. A program on which the back ends differ is printed.

mod generate;
#[cfg(test)]
mod tests;

use std::cell::RefCell;
use std::io::{self, Write};
use std::process::ExitCode;
use std::rc::Rc;

use ophan::{Backend, Engine};

const MODES: [(Backend, bool); 5] =
    [(Backend::Vm, false), (Backend::Vm, true), (Backend::Jit, false), (Backend::Jit, true), (Backend::Auto, true)];

#[derive(Clone, Default)]
struct Transcript(Rc<RefCell<Vec<u8>>>);

impl Write for Transcript {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.borrow_mut().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// The output, the exception with its trace, and the fuel and memory that are left.
fn observe(program: &str, budget: u64, (backend, optimize): (Backend, bool)) -> ophan::Result<String> {
    let transcript = Transcript::default();
    let builder = Engine::builder().backend(backend).optimize(optimize).depth_limit(40).memory_limit(64 << 20);
    let engine = builder.output(transcript.clone()).build()?;
    let module = engine.load(program)?;
    engine.set_budget(budget);
    let ending = match module.function::<(), ()>("main")?.call(()) {
        Err(ophan::Error::Exception(uncaught)) => format!("{uncaught} {:?}", uncaught.stack()),
        other => format!("{:?}", other?),
    };
    let (fuel, memory) = (engine.budget(), engine.memory_used());
    engine.set_budget(u64::MAX);
    module.reset()?;
    engine.collect_garbage();
    let retained = engine.memory_used();
    drop((module, engine));
    let output = String::from_utf8_lossy(&transcript.0.borrow()).into_owned();
    Ok(format!("{output}\n{ending}\nfuel {fuel}, memory {memory}, then {retained}"))
}

fn compare(seed: u64) -> Result<(), String> {
    let program = generate::program(seed);
    let budget = if seed.is_multiple_of(4) { seed % 1000 } else { 2_000_000 };
    let run = |mode| observe(&program, budget, mode).map_err(|error| format!("{program}\n// seed {seed}: {error}"));
    let expected = run(MODES[0])?;
    for mode in &MODES[1..] {
        let found = run(*mode)?;
        if found != expected {
            let same = found.bytes().zip(expected.bytes()).take_while(|(a, b)| a == b).count().saturating_sub(40);
            let [expected, found] =
                [&expected, &found].map(|text| text.chars().skip(same).take(200).collect::<String>());
            return Err(format!(
                "{program}\n// seed {seed}, {mode:?}\n// expected {expected:?}\n// found    {found:?}"
            ));
        }
    }
    Ok(())
}

fn main() -> ExitCode {
    let numbers: Result<Vec<u64>, _> = std::env::args().skip(1).map(|argument| argument.parse()).collect();
    let Ok([first, count]) = numbers.as_deref() else {
        eprintln!("usage: ophan-differential FIRST COUNT");
        return ExitCode::from(2);
    };
    match (*first..first + count).try_for_each(compare) {
        Ok(()) => ExitCode::SUCCESS,
        Err(report) => {
            println!("{report}");
            ExitCode::FAILURE
        }
    }
}
