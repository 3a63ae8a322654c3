//! Someone who does what each example says, in a folder of their own. `tests/manual/README.md` has the rules.

use std::fs;
use std::io::{self, Seek, Write};
use std::path::PathBuf;

use tempfile::TempDir;

use super::blocks::Block;
use crate::{command, ophan, repository};

/// What the manual may tell its reader to run, besides `ophan` and the repository's scripts.
const OTHER_PROGRAMS: &[&str] = &["cargo", "cd", "code", "env", "valgrind"];
const ELLIPSIS: char = '…';

pub struct Reader {
    _home: TempDir,
    pub folder: PathBuf,
    /// The last file that was written, unless a command has run since.
    pub unused: Option<String>,
}

impl Reader {
    pub fn new() -> Self {
        let home = tempfile::tempdir().unwrap();
        Self { folder: home.path().into(), _home: home, unused: None }
    }

    pub fn follow(&mut self, Block { label, text }: &Block) -> Result<(), String> {
        match label.split_whitespace().collect::<Vec<_>>()[..] {
            ["rust"] => find_in_rust_sources(text),
            ["sh"] => text.lines().try_for_each(|line| self.check_usage(line)),
            ["console"] => format!("\n{text}").trim_end().split("\n$ ").skip(1).try_for_each(|step| self.run(step)),
            ["diff", path] => self.write(path, |old| patched(old, text)),
            [_, path] if let Some(path) = path.strip_prefix('+') => {
                self.write(path, |old| Ok(format!("{old}\n{text}")))
            }
            [_, path] => self.write(path, |_| Ok(text.clone())),
            _ => Err("its label does not say how it is tested; see tests/manual/README.md".into()),
        }
    }

    fn write(&mut self, path: &str, change: impl FnOnce(&str) -> Result<String, String>) -> Result<(), String> {
        let file = self.folder.join(path);
        let text = change(&fs::read_to_string(&file).unwrap_or_default())?;
        if path.ends_with(".toml") {
            text.parse::<toml::Table>().map_err(|error| error.to_string())?;
        }
        fs::create_dir_all(file.parent().unwrap()).and_then(|()| fs::write(&file, text)).unwrap();
        self.unused = Some(path.into());
        Ok(())
    }

    /// Runs the first line of `step`. The others are its input and its output.
    fn run(&mut self, step: &str) -> Result<(), String> {
        let (line, rest) = step.split_once('\n').unwrap_or((step, ""));
        let args = match line.split_whitespace().collect::<Vec<_>>()[..] {
            ["cd", folder] => {
                self.folder.push(folder);
                return Ok(());
            }
            ["ophan", ref args @ ..] => args.to_vec(),
            _ => return Err(format!("`{line}` cannot be run")),
        };
        let (mut input, mut output) = (tempfile::tempfile().unwrap(), tempfile::tempfile().unwrap());
        rest.lines().filter_map(|line| line.strip_prefix("> ")).for_each(|line| writeln!(input, "{line}").unwrap());
        input.rewind().unwrap();
        let mut ophan = command(&self.folder, &args);
        let status =
            ophan.stdin(input).stdout(output.try_clone().unwrap()).stderr(output.try_clone().unwrap()).status();
        output.rewind().unwrap();
        self.unused = None;

        let said = io::read_to_string(output).unwrap().replace(std::path::MAIN_SEPARATOR, "/");
        let shown = Vec::from_iter(rest.lines().filter(|line| !line.starts_with("> "))).join("\n");
        let has_ended = status.unwrap().code().is_some();
        if has_ended && matches(&shown, said.trim_end()) { Ok(()) } else { Err(format!("`{line}` says:\n{said}")) }
    }

    /// `--help` makes a command stop once it has read the arguments before it.
    fn check_usage(&self, line: &str) -> Result<(), String> {
        let mut words = line.split_whitespace().take_while(|word| !word.starts_with(['>', '|', '$', '#']));
        match words.next().unwrap_or_default() {
            "ophan" => {
                let outcome = ophan(&self.folder, &Vec::from_iter(words.chain(["--help"])));
                if outcome.code == Some(0) { Ok(()) } else { Err(outcome.stderr) }
            }
            program if OTHER_PROGRAMS.contains(&program) || repository().join(program).is_file() => Ok(()),
            _ => Err(format!("`{line}` is not a command")),
        }
    }
}

fn matches(shown: &str, said: &str) -> bool {
    let Some((start, rest)) = shown.split_once(ELLIPSIS) else { return shown == said };
    let Some(said) = said.strip_prefix(start) else { return false };
    (0..=said.len()).filter_map(|skipped| said.get(skipped..)).any(|said| matches(rest, said))
}

fn patched(text: &str, diff: &str) -> Result<String, String> {
    let without =
        |sign| String::from_iter(diff.split_inclusive('\n').filter(|it| !it.starts_with(sign)).map(|it| &it[1..]));
    let (old, new) = (without('+'), without('-'));
    if text.matches(&old).count() == 1 { Ok(text.replace(&old, &new)) } else { Err("it does not apply".into()) }
}

/// Blanks do not count, since a page lays its code out for reading.
fn find_in_rust_sources(example: &str) -> Result<(), String> {
    let squeezed = |text: &str| String::from_iter(text.split_whitespace());
    let crates = fs::read_dir(repository().join("crates")).unwrap().flatten();
    let examples = crates.filter_map(|it| fs::read_dir(it.path().join("examples")).ok()).flatten().flatten();
    let sources = examples.filter_map(|file| fs::read_to_string(file.path()).ok());
    let mut sources = sources.chain([include_str!("rust.rs").to_owned()]);
    if sources.any(|source| squeezed(&source).contains(&squeezed(example))) {
        Ok(())
    } else {
        Err("it is neither in a crate's examples nor in manual/rust.rs".into())
    }
}
