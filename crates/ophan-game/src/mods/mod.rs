//! Mods: folders under `mods/` whose scripts run after the game's, and whose assets lie over its own.
//!
//! Whatever is wrong with one takes out that mod and those that need it, and nothing else.

mod discovery;
mod loading;
mod manifest;
mod order;

use std::fmt;
use std::rc::Rc;

use self::manifest::ModManifest;
pub(crate) use self::manifest::ModPolicy;
use crate::project::Document;
use crate::scheduler::Owner;

/// A mod that the project has.
pub struct Mod {
    id: String,
    status: ModStatus,
    /// None if it can never load.
    found: Option<Found>,
}

struct Found {
    document: Document,
    manifest: ModManifest,
    owner: Rc<Owner>,
    /// It has not been disabled.
    is_wanted: bool,
}

/// Whether a mod is running, or why not.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ModStatus {
    /// Its scripts run, and its assets are in use.
    Running,
    /// The project or the player has switched it off.
    Disabled,
    /// It could not load, for this reason.
    Skipped(String),
    /// It, or one that it needs, went past its limits, as this says.
    Stopped(String),
}

impl Mod {
    /// The `id` in its manifest, or else the name of its folder.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// The `version` in its manifest.
    pub fn version(&self) -> Option<String> {
        self.found.as_ref().map(|found| found.manifest.version.to_string())
    }

    /// Whether it is running.
    pub fn status(&self) -> &ModStatus {
        &self.status
    }

    /// The permissions that it has asked for and been given.
    pub fn permissions(&self) -> &[String] {
        self.found.as_ref().and_then(|found| found.owner.permissions()).unwrap_or_default()
    }

    fn running(&self) -> Option<&Found> {
        self.found.as_ref().filter(|_| self.status == ModStatus::Running)
    }
}

/// One line, as `mod_list` shows it.
impl fmt::Display for Mod {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}{}: ", self.id, self.version().map(|it| format!(" {it}")).unwrap_or_default())?;
        match &self.status {
            ModStatus::Running if self.permissions().is_empty() => f.write_str("running"),
            ModStatus::Running => write!(f, "running, with {}", self.permissions().join(", ")),
            ModStatus::Disabled => f.write_str("disabled"),
            ModStatus::Skipped(cause) => write!(f, "skipped: {}", cause.lines().next().unwrap_or_default()),
            ModStatus::Stopped(cause) => write!(f, "stopped: {cause}"),
        }
    }
}
