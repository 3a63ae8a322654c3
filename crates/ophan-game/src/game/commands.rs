//! The console's commands, and AngelScript that is typed at it.

use std::collections::BTreeMap;
use std::rc::Rc;

use ophan::Error;

use super::Game;
use crate::names::nearest;
use crate::scheduler::Failure;
use crate::{Entry, Level};

type Action = dyn Fn(&mut Game, &str) -> Result<String, String>;

pub(super) struct Command {
    help: Box<str>,
    action: Rc<Action>,
}

pub(super) type Commands = BTreeMap<Box<str>, Command>;

impl Game {
    /// Adds a command to the console, or replaces one. `action` gets the rest of the line, and gives the answer.
    pub fn add_command(
        &mut self,
        name: &str,
        help: &str,
        action: impl Fn(&mut Game, &str) -> Result<String, String> + 'static,
    ) {
        self.commands.insert(name.into(), Command { help: help.into(), action: Rc::new(action) });
    }

    /// The names of the console's commands, in order.
    pub fn commands(&self) -> impl Iterator<Item = &str> {
        self.commands.keys().map(|name| &**name)
    }

    /// Runs a command, or else evaluates the line as AngelScript. The answer goes to the console, and a mistake does
    /// not count as a failure of the game's. Returns whether it went well.
    pub fn run_command(&mut self, line: &str) -> bool {
        let line = line.trim_start_matches('\u{feff}').trim();
        let (name, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let answer = match self.commands.get(name).map(|command| command.action.clone()) {
            Some(action) => action(self, rest.trim_start()),
            None if line.is_empty() => Ok(String::new()),
            None => self.evaluate(line).map_err(|message| match nearest(name, self.commands()) {
                Some(meant) => format!("there is no command `{name}`; did you mean `{meant}`?"),
                None => message,
            }),
        };
        let level = if answer.is_ok() { Level::Info } else { Level::Error };
        let (Ok(text) | Err(text)) = answer;
        if !text.is_empty() {
            self.host().say(&Entry::new(level, text));
        }
        level == Level::Info
    }

    pub(super) fn add_standard_commands(&mut self) {
        crate::graph::add_commands(self);
        self.add_command("help", "Lists the commands", |game, _| {
            let width = game.commands().map(str::len).max().unwrap_or_default();
            let lines = game.commands.iter().map(|(name, command)| format!("{name:width$}  {}\n", command.help));
            let rest =
                "Any other line is AngelScript, which sees the script that has its names. `FILE: code` chooses one.";
            Ok(format!("Commands:\n{}{rest}", lines.collect::<String>()))
        });
        self.add_command("quit", "Ends the game", |game, _| {
            game.host().quit();
            Ok(String::new())
        });
        self.add_command("mod_list", "Lists the mods, and whether each is running", |game, _| {
            let lines = game.mods().iter().map(|it| format!("\n{it}"));
            Ok(format!("Mods: {}{}", game.mods().len(), lines.collect::<String>()))
        });
        for (name, help, is_on) in
            [("mod_enable", "ID: switches a mod on", true), ("mod_disable", "ID: switches a mod off", false)]
        {
            self.add_command(name, help, move |game, id| {
                game.set_mod_enabled(id, is_on).map_err(|error| error.to_string())?;
                Ok(format!("mod {id} is {}", if is_on { "enabled" } else { "disabled" }))
            });
        }
    }

    /// Runs `line` in the module that it names, or else in the first in which it compiles.
    fn evaluate(&self, line: &str) -> Result<String, String> {
        let (host, modules) = (self.host(), self.angelscript.modules.all());
        let named = line.split_once(": ").and_then(|(file, code)| {
            let path = self.state.files().resolve(file.trim()).unwrap_or_else(|_| file.trim().into());
            Some((self.angelscript.module(&path)?, code))
        });
        let outcome = host.run_as(&host.0.game, None, || {
            let outcome = match named {
                Some((module, code)) => module.show(code),
                None => {
                    let within = modules.iter().map(|module| module.show(line));
                    first_that_compiles(self.engine().show(line), within)
                }
            };
            outcome.map_err(|error| match error {
                Error::Compile(reports) => Failure::new(crate::angelscript::diagnostic(&reports[0]).text()),
                error => error.into(),
            })
        });
        outcome.map(Option::unwrap_or_default).map_err(|failure| failure.to_string())
    }
}

/// Failing that, the one whose first mistake comes latest, since that is where most of the names meant something.
fn first_that_compiles<T>(
    mut best: ophan::Result<T>,
    mut others: impl Iterator<Item = ophan::Result<T>>,
) -> ophan::Result<T> {
    let reach = |outcome: &ophan::Result<T>| match outcome {
        Err(Error::Compile(reports)) => reports.first().map(|report| report.primary.column),
        _ => None,
    };
    while let Some(column) = reach(&best)
        && let Some(other) = others.next()
    {
        if reach(&other).is_none_or(|other| other > column) {
            best = other;
        }
    }
    best
}
