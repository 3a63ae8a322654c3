//! `ophan.toml`

use super::document::{Document, Field, Table};
use super::{Attachment, LoadError};

/// Ends an endless loop within a second on the VM.
const DEFAULT_FUEL: u64 = 5_000_000;
const DEFAULT_MEMORY: usize = 1 << 30;
const DEFAULT_FIXED_RATE: u32 = 60;

pub(crate) struct Manifest {
    pub name: String,
    pub start_scene: String,
    pub start_scene_offset: usize,
    /// Fixed steps in a second.
    pub fixed_rate: u32,
    pub limits: Limits,
    pub scripts: Vec<Attachment>,
}

#[derive(Clone, Copy)]
pub(crate) struct Limits {
    /// For one callback.
    pub fuel: u64,
    /// In bytes, for all scripts together.
    pub memory: usize,
}

impl Manifest {
    pub(super) fn read(document: &Document) -> Result<Self, LoadError> {
        document.with_toml(document.text(), 0, |top| {
            top.allow_top_keys(
                &["version", "name", "start_scene", "fixed_rate", "limits", "script"],
                &["gravity", "seed", "input", "events", "navigation", "mods", "reload"],
            )?;
            let start_scene = top.required("start_scene")?;
            let limits = top.optional("limits", |field| Limits::read(field.table()?))?;
            Ok(Self {
                name: top.optional("name", Field::string)?.unwrap_or_default().into(),
                start_scene: start_scene.path()?.into(),
                start_scene_offset: start_scene.offset(),
                fixed_rate: top
                    .optional("fixed_rate", |field| field.integer_in(1, 10_000))?
                    .unwrap_or(DEFAULT_FIXED_RATE),
                limits: limits.unwrap_or(Limits { fuel: DEFAULT_FUEL, memory: DEFAULT_MEMORY }),
                scripts: top.each("script", Attachment::read)?,
            })
        })
    }
}

impl Limits {
    fn read(table: Table) -> Result<Self, LoadError> {
        table.allow_keys(&["fuel", "memory"], &[])?;
        Ok(Self {
            fuel: table.optional("fuel", |field| field.integer_in(1, i64::MAX))?.unwrap_or(DEFAULT_FUEL),
            memory: table.optional("memory", |field| field.integer_in(1, i64::MAX))?.unwrap_or(DEFAULT_MEMORY),
        })
    }
}
