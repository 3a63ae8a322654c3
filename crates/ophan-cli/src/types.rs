//! The `types` command, which describes the Script API to Lua and JavaScript editors.

use std::error::Error;
use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use clap::Args;
use ophan_game::Game;

use crate::exit;
use crate::output::complain;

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
pub fn write(project: &Path) -> Result<(), Box<dyn Error + Send + Sync>> {
    let game = Game::builder().empty()?;
    for (file, describe, settings_file, settings) in DESCRIPTIONS {
        fs::create_dir_all(project.join("types"))?;
        fs::write(project.join(file), describe(&game))?;
        match File::create_new(project.join(settings_file)) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
            created => created?.write_all(settings.as_bytes())?,
        }
    }
    Ok(())
}
