//! The `ophan` command.

#![forbid(unsafe_code)]

mod args;
mod console_input;
mod dap;
mod editor;
mod files;
mod graph;
mod interrupt;
mod languages;
mod messages;
mod new;
mod output;
mod play;
mod profile;
mod repl;
mod script;
#[cfg(feature = "studio")]
mod studio;
mod test;
mod types;

use std::process::ExitCode;
use std::thread;

use clap::Parser;

use crate::args::{Cli, Command};

/// It keeps allocations of one size side by side, so a frame reads its instances in order however many come and go.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Machine code runs on the native stack, and should reach the limit on call depth before the end of that.
const STACK_BYTES: usize = 256 << 20;

/// The exit codes. The high ones are those of `sysexits.h`.
mod exit {
    pub const SUCCESS: u8 = 0;
    pub const FOUND_ERRORS: u8 = 1;
    pub const USAGE: u8 = 2;
    pub const DID_NOT_LOAD: u8 = 65;
    pub const UNAVAILABLE: u8 = 69;
    pub const EXCEPTION: u8 = 70;
    pub const CANNOT_WRITE: u8 = 74;
}

fn main() -> ExitCode {
    let command = Cli::parse().command;
    let execute = || match &command {
        Command::Run(run) => script::run(run),
        Command::Check(check) => script::check(check),
        Command::Dump(dump) => script::dump(dump),
        Command::New(new) => new::new(new),
        Command::Types(project) => types::types(project),
        Command::Test(tests) => test::test(tests),
        Command::Repl(prompt) => repl::repl(prompt),
        Command::Graph(command) => graph::graph(command),
        Command::Dap => dap::dap(),
        Command::Play(play) => play::play(play),
        #[cfg(feature = "studio")]
        Command::Studio(editing) => studio::studio(editing),
        Command::Lsp { .. } => editor::lsp(),
        Command::Completions { shell } => editor::completions(*shell),
    };
    // Some systems open a window only on the main thread.
    match &command {
        Command::Play(play) if !play.headless => return execute().into(),
        #[cfg(feature = "studio")]
        Command::Studio(_) => return execute().into(),
        _ => {}
    }
    // Ending the thread in good order first would be a twentieth of running a small script.
    let execute_and_exit = || std::process::exit(execute().into());
    // Where the system refuses so large a stack, scripts make do with this thread's, whose end the engine knows.
    let code = thread::scope(|scope| {
        match thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, execute_and_exit) {
            Ok(thread) => thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
            Err(_) => execute(),
        }
    });
    code.into()
}
