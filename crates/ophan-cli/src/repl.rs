//! The `repl` command.

use std::cell::Cell;
use std::io::{self, BufRead, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use clap::Args;
use ophan::{Engine, Error, Repl};
use rustyline::error::ReadlineError;
use rustyline::{Config, DefaultEditor};

use crate::args::{Compilation, Execution};
use crate::output::{Output, complain};
use crate::{exit, script};

const HISTORY_ENTRIES: usize = 1000;
const HELP: &str = "Type declarations, statements or expressions; leave out the last `;` to see a value.
`:load FILE` declares what a script declares. Ctrl-C stops what runs, and Ctrl-D or `:quit` leaves.";

#[derive(Args)]
pub struct Prompt {
    /// Scripts whose declarations are there from the start
    files: Vec<PathBuf>,
    /// Keep the history in this file, instead of in the user's data folder
    #[arg(long, value_name = "FILE")]
    history: Option<PathBuf>,
    #[command(flatten)]
    execution: Execution,
    #[command(flatten)]
    compilation: Compilation,
}

pub fn repl(args: &Prompt) -> u8 {
    let (output, format) = (Lines(Output::new(), Rc::default()), args.compilation.format);
    let builder = args.execution.apply(Engine::builder()).explain_assertions(true).output(output.clone());
    let Some(engine) = script::build(builder, &args.compilation) else { return exit::USAGE };
    let mut repl = Repl::new(&engine);
    let load = |repl: &mut Repl, file: &Path| {
        let outcome = script::source(file, &args.compilation).and_then(|source| repl.load(source));
        output.end_line();
        outcome.inspect_err(|error| format.error(file, error)).is_ok()
    };
    let enter = |repl: &mut Repl, text: &str| {
        let outcome = repl.enter(text);
        output.end_line();
        outcome
    };
    if !args.files.iter().all(|file| load(&mut repl, file)) {
        return exit::DID_NOT_LOAD;
    }
    let (mut input, interrupt) = (Input::new(args.history.clone()), engine.interrupt_handle());
    if input.is_terminal {
        crate::interrupt::stop_scripts_on_ctrl_c(&engine);
        complain(HELP);
    }
    while let Some(text) = input.read(&repl) {
        interrupt.set(false);
        match text.trim().split_once(' ').unwrap_or((text.trim(), "")) {
            (":quit" | ":q", _) => break,
            (":load", file) => drop(load(&mut repl, Path::new(file.trim()))),
            (command, _) if command.starts_with(':') && !command.starts_with("::") => complain(HELP),
            _ => match enter(&mut repl, &text) {
                Ok(value) => value.iter().for_each(|value| output.show(value)),
                Err(Error::Compile(_)) if matches!(text.trim(), "exit" | "quit") => break,
                Err(error) => format.error(Path::new("input"), &error),
            },
        }
    }
    drop(engine);
    exit::SUCCESS
}

/// Standard output, and whether a script has left a line open there, which the next prompt would write over.
#[derive(Clone)]
struct Lines(Output, Rc<Cell<bool>>);

impl Lines {
    fn end_line(&self) {
        self.0.put(if self.1.take() { b"\n" } else { b"" });
        self.0.send();
    }

    fn show(&self, value: &str) {
        self.0.put(format!("{value}\n").as_bytes());
        self.0.send();
    }
}

impl Write for Lines {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        bytes.last().into_iter().for_each(|&last| self.1.set(last != b'\n'));
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// Standard input, which has editing, prompts and a history of its own accord only if it is a terminal.
struct Input {
    is_terminal: bool,
    editor: Option<DefaultEditor>,
    history: Option<PathBuf>,
}

impl Input {
    fn new(history: Option<PathBuf>) -> Self {
        let is_terminal = io::stdin().is_terminal();
        let usual = || dirs::data_dir().filter(|_| is_terminal).map(|folder| folder.join("ophan").join("repl-history"));
        let config = Config::builder().max_history_size(HISTORY_ENTRIES).map(|config| config.build());
        let (mut editor, history) = (config.and_then(DefaultEditor::with_config).ok(), history.or_else(usual));
        if let Some((editor, file)) = editor.as_mut().zip(history.as_ref()) {
            // There is none the first time, and a folder that cannot be made is reported when it is written to.
            let _ = (editor.load_history(file), file.parent().map(std::fs::create_dir_all));
        }
        Self { is_terminal, editor, history }
    }

    /// Lines that are complete together. `None` at the end of the input.
    fn read(&mut self, repl: &Repl) -> Option<String> {
        let mut text = String::new();
        while text.is_empty() || repl.is_unfinished(&text) {
            match self.line(if text.is_empty() { "> " } else { ". " }) {
                Ok(line) if text.is_empty() && line.starts_with(':') => return Some(self.remember(line)),
                Ok(line) => text += &(line + "\n"),
                Err(ReadlineError::Interrupted) => text.clear(),
                Err(_) if text.is_empty() => return None,
                Err(_) => break,
            }
        }
        Some(self.remember(text))
    }

    fn line(&mut self, prompt: &str) -> rustyline::Result<String> {
        if let Some(editor) = self.editor.as_mut().filter(|_| self.is_terminal) {
            return editor.readline(prompt);
        }
        let line = io::stdin().lock().split(b'\n').next().ok_or(ReadlineError::Eof)??;
        Ok(String::from_utf8_lossy(&line).trim_start_matches('\u{feff}').trim_end_matches('\r').into())
    }

    fn remember(&mut self, text: String) -> String {
        if let Some(editor) = &mut self.editor
            && editor.add_history_entry(text.trim()).is_ok()
            && let Some(Err(error)) = self.history.as_ref().map(|file| editor.append_history(file))
        {
            complain(format_args!("warning: cannot save the history: {error}"));
            self.history = None;
        }
        text
    }
}
