//! The project's files, and all that keeps work from being lost. Nothing here draws.

mod disk;
mod document;
mod history;
mod references;

pub use disk::{Folder, Listing};
pub use document::{Conflict, Document};
pub use references::Renaming;

pub const MANIFEST: &str = "ophan.toml";
pub const METADATA: &str = ".rmeta";

/// What a file is for, going by its path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    AngelScript,
    Lua,
    JavaScript,
    Graph,
    Scene,
    /// A manifest, or an asset's metadata.
    Settings,
    Notes,
    Model,
    Sound,
    Other,
}

impl Kind {
    pub fn of(path: &str) -> Self {
        let name = file_name(path).to_ascii_lowercase();
        match name.rsplit_once('.').map_or("", |(_, extension)| extension) {
            "as" | "angelscript" => Self::AngelScript,
            "lua" => Self::Lua,
            "js" | "mjs" => Self::JavaScript,
            "graph" => Self::Graph,
            "toml" if name != MANIFEST && name != "mod.toml" => Self::Scene,
            "toml" | "rmeta" => Self::Settings,
            "md" | "txt" | "input" | "json" | "mtl" | "predefined" => Self::Notes,
            "obj" | "gltf" | "glb" => Self::Model,
            "wav" | "ogg" | "oga" | "mp3" => Self::Sound,
            _ => Self::Other,
        }
    }

    /// Whether it can be attached to an entity.
    pub fn is_script(self) -> bool {
        matches!(self, Self::AngelScript | Self::Lua | Self::JavaScript | Self::Graph)
    }

    /// Whether it can name other files.
    pub fn is_source(self) -> bool {
        self.is_script() || matches!(self, Self::Scene | Self::Settings)
    }

    pub fn is_text(self) -> bool {
        self.is_source() || self == Self::Notes
    }
}

pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// The file's name without its extension.
pub fn stem(path: &str) -> &str {
    file_name(path).rsplit_once('.').map_or(file_name(path), |(stem, _)| stem)
}

/// All of a path before the file's name, with its last `/`.
pub fn folder_of(path: &str) -> &str {
    &path[..path.len() - file_name(path).len()]
}
