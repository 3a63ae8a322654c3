//! `ophan.toml`

use super::document::{Document, Field, Table};
use super::space::Space;
use super::{Attachment, LoadError};
use crate::ValueKind;
use crate::input::Actions;
use crate::mods::ModPolicy;
use crate::scheduler::{Limits, ReloadMode};

const DEFAULT_FIXED_RATE: u32 = 60;

pub(crate) struct Manifest {
    pub name: String,
    pub start_scene: String,
    pub start_scene_offset: usize,
    /// Fixed steps in a second.
    pub fixed_rate: u32,
    pub seed: u64,
    pub actions: Actions,
    pub limits: Limits,
    pub reload: ReloadMode,
    pub space: Space,
    pub mods: ModPolicy,
    pub events: Vec<(String, Vec<ValueKind>)>,
    pub scripts: Vec<Attachment>,
}

impl Manifest {
    pub(super) fn read(document: &Document) -> Result<Self, LoadError> {
        document.with_toml(document.text(), 0, |top| {
            top.allow_top_keys(&[
                "version",
                "name",
                "start_scene",
                "fixed_rate",
                "gravity",
                "seed",
                "input",
                "navigation",
                "limits",
                "script",
                "events",
                "mods",
                "reload",
            ])?;
            let start_scene = top.required("start_scene")?;
            let limits = top.optional("limits", |field| read_limits(field.table()?, Limits::GAME))?;
            Ok(Self {
                name: top.optional("name", Field::string)?.unwrap_or_default().into(),
                start_scene: start_scene.path()?.into(),
                start_scene_offset: start_scene.offset(),
                fixed_rate: top
                    .optional("fixed_rate", |field| field.integer_in(1, 10_000))?
                    .unwrap_or(DEFAULT_FIXED_RATE),
                seed: top.optional("seed", |field| field.integer_in(i64::MIN, i64::MAX))?.map_or(0, i64::cast_unsigned),
                actions: top.optional("input", Actions::read)?.unwrap_or_default(),
                limits: limits.unwrap_or(Limits::GAME),
                mods: top.optional("mods", ModPolicy::read)?.unwrap_or_default(),
                reload: top
                    .optional("reload", |field| field.string()?.parse().map_err(|reason| field.error(reason)))?
                    .unwrap_or_default(),
                events: top
                    .optional("events", |field| field.table()?.fields().map(read_event).collect())?
                    .unwrap_or_default(),
                space: Space::read(top)?,
                scripts: top.each("script", Attachment::read)?,
            })
        })
    }
}

/// Reads `fuel` and `memory`, either of which may be left out.
pub(crate) fn read_limits(table: Table, default: Limits) -> Result<Limits, LoadError> {
    table.allow_keys(&["fuel", "memory"])?;
    Ok(Limits {
        fuel: table.optional("fuel", |field| field.integer_in(1, i64::MAX))?.unwrap_or(default.fuel),
        memory: table.optional("memory", Field::size)?.unwrap_or(default.memory),
    })
}

fn read_event(field: Field) -> Result<(String, Vec<ValueKind>), LoadError> {
    let elements =
        field.elements().ok_or_else(|| field.expected("a list of types, such as `[\"Entity\", \"Integer\"]`"))?;
    let kinds = elements.map(|element| element.string()?.parse().map_err(|reason| element.error(reason)));
    Ok((field.key.into(), kinds.collect::<Result<_, _>>()?))
}
