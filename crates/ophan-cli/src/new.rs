//! The `new` command, which writes a small game to start from.

use std::error::Error;
use std::fs;
use std::path::{self, Path};

use crate::args::New;
use crate::interrupt::Interruption;
use crate::output::{Output, complain};
use crate::{exit, files, types};

macro_rules! starter {
    ($($path:literal),+) => { &[$(($path, include_str!(concat!("../starter/", $path)))),+] };
}

/// The path and the content of each file that is the same in every new game.
const FILES: &[(&str, &str)] =
    starter!["demo.txt", "scenes/main.toml", "scripts/coin.as", "scripts/player.as", "scripts/round.as"];
const MANIFEST: &str = include_str!("../starter/ophan.toml");
/// The manifest's name as it stands there, with its quotes.
const PLACEHOLDER: &str = "\"starter\"";

pub fn new(New { name: folder }: &New) -> u8 {
    if folder.symlink_metadata().is_ok() && !fs::read_dir(folder).is_ok_and(|mut entries| entries.next().is_none()) {
        complain(format_args!("error: `{}` exists already, and is not an empty folder", folder.display()));
        return exit::CANNOT_WRITE;
    }
    // It takes only a moment, and half a project is of no use.
    Interruption::by_any_request();
    if let Err(error) = create(folder) {
        complain(format_args!("error: cannot create `{}`: {error}", folder.display()));
        return exit::CANNOT_WRITE;
    }
    let (project, demo) = (shell_word(folder), shell_word(&folder.join("demo.txt")));
    let output = Output::new();
    output.put(
        format!("Created a game. Play it with:\n\n    ophan play {project} --headless --input {demo}\n").as_bytes(),
    );
    output.send();
    exit::SUCCESS
}

fn create(folder: &Path) -> Result<(), Box<dyn Error>> {
    let whole_path = path::absolute(folder)?;
    let name = whole_path.file_name().ok_or("it does not end with a name")?;
    let manifest = MANIFEST.replacen(PLACEHOLDER, &toml::Value::from(&*name.to_string_lossy()).to_string(), 1);
    let described = types::describe()?;
    let for_editors = described.iter().map(|(path, text)| (*path, text.as_str())).chain(types::settings());
    // The manifest is last, so that what a crash leaves behind does not pass for a project.
    Ok(files::create_all(folder, FILES.iter().copied().chain(for_editors).chain([("ophan.toml", &*manifest)]))?)
}

/// A path as an argument that can be pasted into a shell.
fn shell_word(path: &Path) -> String {
    let text = path.to_string_lossy();
    let text = if text.starts_with('-') { format!("./{text}") } else { text.into() };
    let is_plain = |letter: char| letter.is_alphanumeric() || "-_./".contains(letter) || letter == path::MAIN_SEPARATOR;
    // PowerShell doubles a quote. The others must close the string for it.
    let quote = if cfg!(windows) { "''" } else { r"'\''" };
    if text.chars().all(is_plain) { text } else { format!("'{}'", text.replace('\'', quote)) }
}
