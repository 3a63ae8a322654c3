//! Reads glTF 2 and GLB files.
//!
//! The `gltf` crate parses the JSON. Its readers of what that refers to panic on a broken file, so every index and
//! length is checked here instead.

mod data;
mod meshes;
mod nodes;
mod text;

use std::fmt::Display;

use gltf::json::validation::Checked;
use gltf::json::{self, Index, Root};

use super::Source;
use super::model::Parts;
use crate::project::Document;
use data::Data;

const GLB_MAGIC: &[u8] = b"glTF";
const GLB_HEADER_BYTES: usize = 12;
/// Extensions that a file may require, and without which it only looks plainer.
const HARMLESS_EXTENSIONS: &[&str] =
    &["KHR_materials_", "KHR_texture_", "KHR_lights_", "KHR_mesh_quantization", "EXT_texture_"];

pub(super) fn read(bytes: &[u8], source: &mut Source) -> Result<Parts, String> {
    let name = source.name;
    let (root, blob) = if bytes.starts_with(GLB_MAGIC) {
        let (json, blob) = chunks(bytes).map_err(|cause| format!("{name}: {cause}"))?;
        (text::parse(json).map_err(|error| format!("{name}: its JSON is broken: {error}"))?, blob)
    } else {
        let document = Document::new(name, bytes.to_vec());
        (text::parse(document.text().as_bytes()).map_err(|error| located(name, &error))?, None)
    };
    assemble(&root, blob, source).map_err(|cause| format!("{name}: {cause}"))
}

fn located(name: &str, error: &json::Error) -> String {
    let (line, column, message) = (error.line(), error.column(), error.to_string());
    let cause = message.trim_end_matches(&format!(" at line {line} column {column}"));
    let place = if line == 0 { String::new() } else { format!(":{line}:{}", column.max(1)) };
    format!("{name}{place}: this is not glTF: {cause}")
}

/// The JSON and the binary chunk of a GLB file.
fn chunks(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>), String> {
    let word = |at: usize| Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?) as usize);
    let chunk = |at: usize| bytes.get(at + 8..)?.get(..word(at)?);
    let cut_short = || "the file is cut short".to_owned();
    if let Some(version) = word(4).filter(|&version| version != 2) {
        return Err(format!("it is GLB version {version}; only version 2 can be read"));
    }
    word(8).filter(|&length| length <= bytes.len()).ok_or_else(cut_short)?;
    let text = chunk(GLB_HEADER_BYTES).ok_or_else(cut_short)?;
    let second = GLB_HEADER_BYTES + 8 + text.len();
    let has_blob = bytes.get(second + 4..second + 8) == Some(b"BIN\0");
    Ok((text, has_blob.then(|| chunk(second).ok_or_else(cut_short)).transpose()?))
}

fn assemble(root: &Root, blob: Option<&[u8]>, source: &mut Source) -> Result<Parts, String> {
    if root.asset.version.split('.').next() != Some("2") {
        return Err(format!("it is glTF version {:.20}; only version 2 can be read", root.asset.version));
    }
    let is_harmless = |name: &str| HARMLESS_EXTENSIONS.iter().any(|known| name.starts_with(known));
    if let Some(name) = root.extensions_required.iter().find(|name| !is_harmless(name)) {
        return Err(format!("it needs the extension `{name:.60}`; export it without that"));
    }
    let mut data = Data::new(root, blob, source)?;
    let mut parts = Parts::default();
    meshes::read_materials(&mut data, source, &mut parts)?;
    let meshes = meshes::read(&mut data, &mut parts)?;
    nodes::read(&mut data, &meshes, &mut parts)?;
    Ok(parts)
}

/// Reads each of `items`, and says in an error which one it was.
fn each<'a, T, R>(
    what: &str,
    items: &'a [T],
    mut read: impl FnMut(&'a T) -> Result<R, String>,
) -> Result<Vec<R>, String> {
    let numbered = items.iter().enumerate();
    numbered.map(|(index, item)| read(item).map_err(|cause| format!("{what} {index}: {cause}"))).collect()
}

/// What `index` refers to, in a list that has one item for each of the file's.
fn at<'a, T, U>(what: &str, items: &'a [T], index: Index<U>) -> Result<&'a T, String> {
    items.get(index.value()).ok_or_else(|| format!("there is no {what} {index}"))
}

fn valid<T: Copy>(what: impl Display, value: Checked<T>) -> Result<T, String> {
    match value {
        Checked::Valid(value) => Ok(value),
        Checked::Invalid => Err(format!("its {what} is not one that glTF has")),
    }
}
