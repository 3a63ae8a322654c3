//! The `types` command, which describes the Script API to Lua and JavaScript editors.

use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};

use clap::Args;
use ophan_game::{Game, LoadError};

use crate::output::complain;
use crate::{exit, files};

/// The file of types, how it is made, and the settings that make an editor treat scripts as the game does.
type Description = (&'static str, fn(&Game) -> String, &'static str, &'static str);

const DESCRIPTIONS: &[Description] = &[
    #[cfg(feature = "lua")]
    ("types/ophan.d.lua", ophan_lua::annotations, ".luarc.json", include_str!("../starter/luarc.json")),
    #[cfg(feature = "js")]
    ("types/ophan.d.ts", ophan_js::declarations, "jsconfig.json", include_str!("../starter/jsconfig.json")),
];

#[derive(Args)]
pub struct Types {
    /// The folder that holds `ophan.toml`
    #[arg(default_value = ".")]
    project: PathBuf,
}

pub fn types(Types { project }: &Types) -> u8 {
    if !project.join("ophan.toml").is_file() {
        complain(format_args!("error: `{}` is not a project: it has no `ophan.toml`", project.display()));
        return exit::DID_NOT_LOAD;
    }
    let Err(error) = write(project) else { return exit::SUCCESS };
    complain(format_args!("error: cannot write the types into `{}`: {error}", project.display()));
    exit::CANNOT_WRITE
}

/// Replaces the files of types. Settings are written only where there are none.
fn write(project: &Path) -> Result<(), Box<dyn Error>> {
    for (path, text) in describe()? {
        fs::create_dir_all(project.join("types"))?;
        fs::write(project.join(path), text)?;
    }
    Ok(files::create_all(project, settings().filter(|(path, _)| project.join(path).symlink_metadata().is_err()))?)
}

/// The path and the text of each file of types.
pub fn describe() -> Result<Vec<(&'static str, String)>, LoadError> {
    let game = Game::builder().empty()?;
    Ok(DESCRIPTIONS.iter().map(|&(path, describe, ..)| (path, describe(&game))).collect())
}

/// The same for the editors' settings.
pub fn settings<'a>() -> impl Iterator<Item = (&'a str, &'a str)> {
    DESCRIPTIONS.iter().map(|&(.., path, text)| (path, text))
}
