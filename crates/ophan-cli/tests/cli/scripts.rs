//! Runs the scripts in `tests/scripts`, which state their own results in comments:
//!
//! - `// expect: LINE` is the next line of output.
//! - `// error: TEXT` and `// warning: TEXT` are a diagnostic on this line that contains the text.
//! - `// exception: TEXT` is raised on this line, and not caught.
//! - `// args: FLAGS` are given to `ophan run`, which runs in the script's folder.
//!
//! An error or exception that is not stated fails the script. So does a warning, if the script states any.

use std::fs;
use std::path::Path;

use crate::{Outcome, RUN_MODES, check_all, ophan};

#[test]
fn scripts_give_their_stated_results_in_every_mode() {
    check_all("tests/scripts", check);
}

const KINDS: [&str; 3] = ["error", "warning", "exception"];

#[derive(Default)]
struct Expected<'a> {
    output: Vec<&'a str>,
    /// The line, the kind and a part of the message.
    messages: Vec<(usize, &'a str, &'a str)>,
    args: Vec<&'a str>,
}

impl<'a> Expected<'a> {
    fn read(source: &'a str) -> Self {
        let mut expected = Self::default();
        for (number, line) in (1..).zip(source.lines()) {
            for (kind, text) in statements(line) {
                match kind {
                    "expect" => expected.output.push(text),
                    "args" => expected.args.extend(text.split_whitespace()),
                    _ => expected.messages.push((number, kind, text)),
                }
            }
        }
        expected
    }

    fn states(&self, kind: &str) -> bool {
        self.messages.iter().any(|message| message.1 == kind)
    }

    fn compare(&self, name: &str, outcome: &Outcome) -> Result<(), String> {
        let is_stated_by = |line: &str, &(number, kind, text): &(usize, &str, &str)| {
            let message = line.strip_prefix(&format!("{name}:{number}:")).and_then(|rest| rest.split_once(": "));
            message.and_then(|(_, message)| message.strip_prefix(kind)).is_some_and(|message| message.contains(text))
        };
        for message @ (number, kind, text) in &self.messages {
            if !outcome.stderr.lines().any(|line| is_stated_by(line, message)) {
                return Err(format!("line {number} has no {kind} with {text:?}"));
            }
        }
        let must_be_stated = |kind: &&str| *kind != "warning" || self.states(kind);
        let matters =
            |line: &&str| KINDS.into_iter().filter(must_be_stated).any(|kind| line.contains(&format!(": {kind}: ")));
        let is_unstated = |line: &&str| !self.messages.iter().any(|message| is_stated_by(line, message));
        if let Some(line) = outcome.stderr.lines().filter(matters).find(is_unstated) {
            return Err(format!("did not expect {line:?}"));
        }

        let code = [("error", 65), ("exception", 70)]
            .into_iter()
            .find(|(kind, _)| self.states(kind))
            .map_or(0, |stated| stated.1);
        if outcome.code != Some(code) {
            return Err(format!("the exit code is {:?}, not {code}", outcome.code));
        }
        let printed: Vec<_> = outcome.stdout.lines().map(str::trim_end).collect();
        match (0..printed.len().max(self.output.len())).find(|&index| printed.get(index) != self.output.get(index)) {
            Some(index) => {
                Err(format!("output line {} is {:?}, not {:?}", index + 1, printed.get(index), self.output.get(index)))
            }
            None => Ok(()),
        }
    }
}

/// Each `// kind: text` of a line.
fn statements(line: &str) -> Vec<(&'static str, &str)> {
    let starts = |kind| line.match_indices(&format!("// {kind}:")).map(|(start, _)| (start, kind)).collect::<Vec<_>>();
    let mut starts: Vec<_> = KINDS.into_iter().chain(["expect", "args"]).flat_map(starts).collect();
    starts.sort();
    let ends = starts.iter().skip(1).map(|next| next.0).chain([line.len()]);
    let statement = |(&(start, kind), end): (&(usize, &'static str), usize)| {
        let text = line[start + kind.len() + "// :".len()..end].trim_end();
        (kind, text.strip_prefix(' ').unwrap_or(text))
    };
    starts.iter().zip(ends).map(statement).collect()
}

fn check(script: &Path) -> Result<(), String> {
    let source = String::from_utf8_lossy(&fs::read(script).unwrap()).into_owned();
    let expected = Expected::read(&source);
    if expected.output.is_empty() && expected.messages.is_empty() {
        return Err("it states no result".into());
    }
    let name = script.file_name().unwrap().to_str().unwrap();
    // No back end has a part in a compile error.
    for mode in if expected.states("error") { &RUN_MODES[..1] } else { &RUN_MODES } {
        let outcome =
            ophan(script.parent().unwrap(), &[&["run", "--format", "short", name], *mode, &expected.args].concat());
        expected
            .compare(name, &outcome)
            .map_err(|reason| format!("with {}, {reason}\n{}", mode.join(" "), outcome.stderr))?;
    }
    Ok(())
}
