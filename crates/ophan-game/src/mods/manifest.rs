//! `mods/NAME/mod.toml`, and the table `[mods]` of a project's manifest.

use semver::{Version, VersionReq};
use toml::de::DeValue;

use crate::LoadError;
use crate::project::{Attachment, Document, Field, Table, read_limits};
use crate::scheduler::Limits;

const DEFAULT_LIMITS: Limits = Limits { fuel: 1_000_000, memory: 64 << 20 };
const MAX_ID_BYTES: usize = 100;

/// A name in a list, and where it stands.
pub(crate) struct Listed {
    pub name: String,
    pub offset: usize,
}

/// What a game lets its mods do.
pub(crate) struct ModPolicy {
    /// None for every permission.
    pub allow: Option<Vec<Listed>>,
    pub disabled: Vec<Listed>,
    pub limits: Limits,
}

impl Default for ModPolicy {
    fn default() -> Self {
        Self { allow: None, disabled: Vec::new(), limits: DEFAULT_LIMITS }
    }
}

impl ModPolicy {
    pub fn read(field: Field) -> Result<Self, LoadError> {
        let table = field.table()?;
        table.allow_keys(&["allow", "disabled", "limits"])?;
        Ok(Self {
            allow: table.optional("allow", read_names)?,
            disabled: table.optional("disabled", read_names)?.unwrap_or_default(),
            limits: table.optional("limits", |it| read_limits(it.table()?, DEFAULT_LIMITS))?.unwrap_or(DEFAULT_LIMITS),
        })
    }
}

pub(super) struct ModManifest {
    pub id: String,
    pub version: Version,
    pub dependencies: Vec<(String, VersionReq)>,
    pub conflicts: Vec<Listed>,
    pub priority: i32,
    pub permissions: Vec<Listed>,
    pub scripts: Vec<Attachment>,
}

impl ModManifest {
    /// The id alone, to name a mod whose manifest is otherwise wrong.
    pub fn read_id(document: &Document) -> Result<String, LoadError> {
        document.with_toml(document.text(), 0, read_id)
    }

    pub fn read(document: &Document) -> Result<Self, LoadError> {
        document.with_toml(document.text(), 0, |top| {
            top.check_version("format")?;
            let about = ["name", "description", "author"];
            let keys = ["id", "version", "format", "dependencies", "conflicts", "priority", "permissions", "script"];
            top.allow_keys(&[&keys[..], &about].concat())?;
            about.into_iter().try_for_each(|key| top.optional(key, Field::string).map(drop))?;
            let dependencies = |field: Field| field.table()?.fields().map(read_dependency).collect();
            Ok(Self {
                id: read_id(top)?,
                version: read_version(top.required("version")?)?,
                dependencies: top.optional("dependencies", dependencies)?.unwrap_or_default(),
                conflicts: top.optional("conflicts", read_names)?.unwrap_or_default(),
                priority: top.optional("priority", |it| it.integer_in(i32::MIN.into(), i32::MAX.into()))?.unwrap_or(0),
                permissions: top.optional("permissions", read_names)?.unwrap_or_default(),
                scripts: top.each("script", Attachment::read)?,
            })
        })
    }

    pub fn conflicts_with(&self, other: &Self) -> bool {
        self.id != other.id && self.conflicts.iter().any(|it| it.name == other.id)
    }
}

fn read_id(top: Table) -> Result<String, LoadError> {
    let field = top.required("id")?;
    let is_plain = |letter: char| letter.is_alphanumeric() || "-_.".contains(letter);
    let id = Some(field.string()?).filter(|id| (1..=MAX_ID_BYTES).contains(&id.len()) && id.chars().all(is_plain));
    id.map(String::from).ok_or_else(|| field.expected("a short name of letters, digits, `-`, `_` and `.`"))
}

/// Takes `1.2` and `v1.2.0` for `1.2.0`, as people write them.
fn read_version(field: Field) -> Result<Version, LoadError> {
    let text = match field.value() {
        DeValue::Float(number) => number.as_str(),
        DeValue::Integer(number) => number.as_str(),
        _ => field.string()?.trim().trim_start_matches(['v', 'V']),
    };
    let version = ["", ".0", ".0.0"].into_iter().find_map(|rest| format!("{text}{rest}").parse().ok());
    version.ok_or_else(|| field.error("`version` must be three numbers, such as \"1.2.0\""))
}

fn read_dependency(field: Field) -> Result<(String, VersionReq), LoadError> {
    let wanted = field.string()?.parse();
    let advice =
        |reason| field.error(format_args!("`{}` must be versions such as \"^1.2\" or \"*\": {reason}", field.key));
    Ok((field.key.into(), wanted.map_err(advice)?))
}

fn read_names(field: Field) -> Result<Vec<Listed>, LoadError> {
    let elements = field.elements().ok_or_else(|| field.expected("a list of names"))?;
    elements.map(|it| Ok(Listed { name: it.string()?.trim().into(), offset: it.offset() })).collect()
}
