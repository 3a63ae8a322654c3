//! The `test` command: finds the functions that are marked `[Test]`, runs each on its own, and reports.

pub mod assertions;
mod capture;
mod discovery;
mod game;
mod junit;
mod script;

use std::collections::HashSet;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use clap::Args;
use ophan::Error;
use ophan_game::GameBuilder;

use self::capture::Capture;
pub use self::discovery::may_have_tests;
use self::discovery::{Suite, Test};
use crate::args::{Compilation, Execution};
use crate::exit;
use crate::messages::plain_text;
use crate::output::{Output, complain};

#[derive(Args)]
pub struct Tests {
    /// Scripts, game projects, or folders that hold either
    #[arg(default_value = ".")]
    paths: Vec<PathBuf>,
    /// Run only the tests whose FILE::NAME contains this
    #[arg(long, value_name = "TEXT")]
    filter: Option<String>,
    /// Name the tests, and run none
    #[arg(long)]
    list: bool,
    /// Write the results to this file too, as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Show what passing tests print too
    #[arg(long)]
    show_output: bool,
    /// Fail a script's test after this many calls and turns of loops
    #[arg(long, value_name = "N", default_value_t = 500_000_000)]
    fuel: u64,
    /// Fail a game's test that has not ended after this many frames
    #[arg(long, value_name = "N", default_value_t = 36_000)]
    frames: u64,
    #[command(flatten)]
    execution: Execution,
    #[command(flatten)]
    compilation: Compilation,
}

/// Why a test failed, or why a file's tests could not run.
struct Failure {
    /// One line.
    message: String,
    details: String,
}

impl Failure {
    fn new(details: String) -> Self {
        Self { message: details.lines().next().unwrap_or_default().into(), details }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self { details: plain_text(&error), ..Self::new(error.to_string()) }
    }
}

struct Record {
    file: String,
    /// `None` for a file that did not load.
    test: Option<Test>,
    failure: Option<Failure>,
    printed: String,
    time: Duration,
}

impl Record {
    fn title(&self) -> String {
        self.test.as_ref().map_or_else(|| self.file.clone(), |test| format!("{}::{}", self.file, test.name))
    }
}

struct Runner<'a> {
    args: &'a Tests,
    output: Output,
    records: Vec<Record>,
    /// The file and the name of every test so far, since a file may be named, or included, more than once.
    seen: HashSet<(PathBuf, String)>,
    filtered_out: usize,
}

pub fn test(args: &Tests) -> u8 {
    let Ok(suites) = discovery::suites(&args.paths).inspect_err(|it| complain(format_args!("error: {it}"))) else {
        return exit::USAGE;
    };
    let mut runner = Runner { args, output: Output::new(), records: Vec::new(), seen: HashSet::new(), filtered_out: 0 };
    suites.iter().for_each(|suite| runner.run_suite(suite));
    let code = runner.sum_up();
    let Some(path) = &args.junit else { return code };
    std::fs::write(path, junit::report(&runner.records)).map_or_else(
        |error| {
            complain(format_args!("error: cannot write `{}`: {error}", path.display()));
            exit::CANNOT_WRITE
        },
        |()| code,
    )
}

/// Lets the tools that only check a game's scripts know the functions that its tests have.
pub fn declare_in_game(builder: GameBuilder) -> GameBuilder {
    builder.bind(|b, _| game::bind(b, &Default::default()))
}

impl Runner<'_> {
    fn run_suite(&mut self, suite: &Suite) {
        let file = suite.name();
        let (project, args) = (suite.project.as_deref(), self.args);
        let tests = match project.map_or_else(|| script::tests(suite, args), |it| game::tests(it, suite, args)) {
            Ok(tests) => tests,
            Err(failure) => {
                let (printed, time) = Default::default();
                return self.record(Record { file, test: None, failure: Some(failure), printed, time });
            }
        };
        for test in tests {
            let title = format!("{file}::{}", test.name);
            if !self.seen.insert((suite.identity_of(&test), test.name.clone())) {
                continue;
            } else if self.args.filter.as_ref().is_some_and(|text| !title.contains(text)) {
                self.filtered_out += 1;
            } else if self.args.list {
                self.say(&title);
            } else {
                let (capture, start) = (Capture::default(), Instant::now());
                let failure = test
                    .check_form()
                    .and_then(|()| match project {
                        Some(project) => game::run(project, suite, &test, args, &capture),
                        None => script::run(suite, &test, args, &capture),
                    })
                    .err();
                let (printed, time) = (capture.text(), start.elapsed());
                self.record(Record { file: file.clone(), test: Some(test), failure, printed, time });
            }
        }
    }

    /// All but the first line is indented, so that no script's text can pass for a result.
    fn record(&mut self, record: Record) {
        self.say(&format!("{} {}", if record.failure.is_some() { "FAIL" } else { "ok  " }, record.title()));
        let printed = Some(&record.printed).filter(|_| record.failure.is_some() || self.args.show_output);
        let details = record.failure.iter().map(|failure| &failure.details);
        let lines = printed.into_iter().chain(details).flat_map(|text| text.lines()).flat_map(|line| line.split('\r'));
        lines.for_each(|line| self.say(format!("     {line}").trim_end()));
        self.records.push(record);
    }

    fn sum_up(&self) -> u8 {
        let count = |is_counted: fn(&&Record) -> bool| self.records.iter().filter(is_counted).count();
        let (passed, broken) = (count(|it| it.failure.is_none()), count(|it| it.test.is_none()));
        let failed = self.records.len() - passed - broken;
        if self.seen.len() == self.filtered_out && broken == 0 {
            complain(match &self.args.filter {
                Some(text) if self.filtered_out > 0 => format!("error: no test's name contains `{text}`"),
                _ => "error: found no function that is marked `[Test]`".into(),
            });
            return exit::FOUND_ERRORS;
        }
        if !self.args.list {
            let others =
                [(broken, "did not load"), (self.filtered_out, "filtered out")].into_iter().filter(|it| it.0 > 0);
            let others: String = others.map(|(count, what)| format!(", {count} {what}")).collect();
            self.say(&format!("\n{passed} passed, {failed} failed{others}"));
        }
        match (broken, failed) {
            (0, 0) => exit::SUCCESS,
            (0, _) => exit::FOUND_ERRORS,
            _ => exit::DID_NOT_LOAD,
        }
    }

    fn say(&self, line: &str) {
        self.output.put(format!("{line}\n").as_bytes());
        self.output.send();
    }
}
