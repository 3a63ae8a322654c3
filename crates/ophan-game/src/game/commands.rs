//! The console's commands, and AngelScript that is typed at it.

use std::collections::BTreeMap;
use std::rc::Rc;

use ophan::{Error, Module};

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
                if id.is_empty() {
                    return Err(format!("`{name}` takes the id of a mod; `mod_list` shows them"));
                }
                game.set_mod_enabled(id, is_on).map_err(|error| error.to_string())?;
                Ok(format!("mod {id} is {}", if is_on { "enabled" } else { "disabled" }))
            });
        }
    }

    /// Runs `line` in the module that it names, or else in the first in which it compiles. Those that declare one of
    /// its names come first, since a script's name hides the host's.
    fn evaluate(&self, line: &str) -> Result<String, String> {
        let (host, named) = (self.host(), self.named_module(line)?);
        let outcome = host.run_as(&host.0.game, None, || {
            let outcome = match named {
                Some((module, code)) => module.show(code),
                None => {
                    let (declaring, others): (Vec<_>, Vec<_>) =
                        self.angelscript.modules.all().into_iter().partition(|module| declares_a_word_of(module, line));
                    let places = declaring.iter().map(Some).chain([None]).chain(others.iter().map(Some));
                    first_that_compiles(
                        places.map(|it| it.map_or_else(|| self.engine().show(line), |it| it.show(line))),
                    )
                }
            };
            outcome.map_err(|error| match error {
                Error::Compile(reports) => Failure::new(crate::angelscript::diagnostic(&reports[0]).text()),
                error => error.into(),
            })
        });
        outcome.map(Option::unwrap_or_default).map_err(|failure| failure.to_string())
    }

    /// For `FILE: code`.
    fn named_module<'a>(&self, line: &'a str) -> Result<Option<(Module, &'a str)>, String> {
        let Some((file, code)) = line.split_once(": ").map(|(file, code)| (file.trim(), code)) else { return Ok(None) };
        let path = self.state.files().resolve(file).unwrap_or_else(|_| file.into());
        match self.angelscript.module(&path) {
            None if file.ends_with(".as") && !file.contains(['?', '"', '\'']) => {
                Err(format!("no script `{file}` is loaded"))
            }
            module => Ok(module.map(|module| (module, code))),
        }
    }
}

fn declares_a_word_of(module: &Module, line: &str) -> bool {
    let is_used = |name: &str| line.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| word == name);
    module.globals().is_ok_and(|all| all.iter().any(|it| is_used(&it.name)))
        || module.functions().is_ok_and(|all| all.iter().any(|it| is_used(&it.name)))
}

/// Failing that, the one whose first mistake comes latest, since that is where most of the names meant something.
fn first_that_compiles<T>(mut others: impl Iterator<Item = ophan::Result<T>>) -> ophan::Result<T> {
    let mut best = others.next().expect("the engine itself is always tried");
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
