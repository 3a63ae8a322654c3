//! A generated program does the same in every mode, and in C++ AngelScript if `OPHAN_ASREF` names its runner.

use std::ffi::OsStr;
use std::process::Command;

use crate::Choices;
use crate::generate::{Program, Style};
use crate::modes::{Mode, OPTIMISED, PLAIN, Transcript, assert_same, tear_down};

const AMPLE_BUDGET: u64 = 400_000;

/// The program that some bytes stand for, with its budget.
pub struct Case {
    pub text: String,
    style: Style,
    budget: u64,
    /// With one, where `auto` moves to machine code is a matter of timing.
    has_compiler_thread: bool,
    stresses_heap: bool,
}

impl Case {
    pub fn new(bytes: &[u8]) -> Self {
        let choices = &mut Choices::new(bytes);
        let style = Style { is_portable: choices.one_in(3), waits: choices.one_in(6) };
        let budget = if choices.one_in(5) { choices.below(2000) as u64 } else { AMPLE_BUDGET };
        let (has_compiler_thread, stresses_heap) = (choices.one_in(2), choices.one_in(2));
        Self { text: Program::new(style, choices).text(), style, budget, has_compiler_thread, stresses_heap }
    }

    fn observe(&self, mode: Mode) -> String {
        let transcript = Transcript::default();
        let engine = transcript
            .builder(mode)
            .compiler_thread(self.has_compiler_thread)
            .stress_heap(self.stresses_heap)
            .build()
            .expect("it needs no folder");
        let module = engine.load(&self.text).unwrap_or_else(|error| panic!("\n{}\n// {error}", self.text));
        transcript.run(&engine, &module, self.budget);
        assert_eq!(tear_down(engine, &module), 0, "\n{}\n// {mode:?} leaks", self.text);
        transcript.text()
    }

    fn compare_with_cpp(&self, runner: &OsStr, transcript: &str) {
        let Some((output, _)) = transcript.split_once("\n0\n\nfuel ") else { return };
        let file = std::env::temp_dir().join(format!("ophan-differential-{}.as", std::process::id()));
        std::fs::write(&file, &self.text).expect("the temporary folder takes files");
        let ran = Command::new(runner).arg("run").arg(&file).output();
        drop(std::fs::remove_file(&file));
        let ran = ran.expect("OPHAN_ASREF is a program");
        // It tells us nothing by crashing, or by refusing one of the few things that only Ophan compiles.
        if ran.status.success() {
            assert_same(&String::from_utf8_lossy(&ran.stdout), output, "Ophan, from C++,", &self.text);
        }
    }
}

pub fn check(bytes: &[u8]) {
    check_in(bytes, &OPTIMISED);
}

pub(crate) fn check_in(bytes: &[u8], modes: &[Mode]) {
    let case = Case::new(bytes);
    let expected = case.observe(PLAIN);
    for &mode in modes {
        assert_same(&expected, &case.observe(mode), format_args!("{mode:?}, with {} fuel,", case.budget), &case.text);
    }
    if let Some(runner) = std::env::var_os("OPHAN_ASREF").filter(|_| case.style.is_portable) {
        case.compare_with_cpp(&runner, &expected);
    }
}
