//! Reads Wavefront OBJ files and their MTL libraries.
//!
//! The `tobj` crate gives no line with an error, panics on some files, and fills in concave faces, so it is not used.

use std::str::SplitWhitespace;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::model::{MAX_TRIANGLES, Parts, too_large};
use super::polygon::triangulate;
use super::{Material, Mesh, ModelNode, Source, Texture, Transparency, folder_of};
use crate::project::Document;

/// The position, texture coordinate and normal of a corner of a face, as indices from 0.
type Corner = (usize, Option<usize>, Option<usize>);

#[derive(Default)]
struct Reader {
    parts: Parts,
    positions: Vec<[f32; 3]>,
    /// Empty, or one for each position up to the last that has one.
    colors: Vec<[f32; 4]>,
    uvs: Vec<[f32; 2]>,
    normals: Vec<[f32; 3]>,
    triangle_count: usize,
    /// The name of the object that is being read, if it has no node yet.
    next_node: Option<String>,
    material: Option<usize>,
    material_names: FxHashMap<String, usize>,
    texture_paths: FxHashMap<String, Option<usize>>,
    libraries: FxHashSet<String>,
    /// The triangles since the object or the material last changed.
    triangles: Vec<[Corner; 3]>,
}

pub(super) fn read(bytes: &[u8], source: &mut Source) -> Result<Parts, String> {
    let mut reader = Reader { next_node: Some(String::new()), ..Reader::default() };
    let mut libraries = Vec::new();
    statements(source.name, bytes, |keyword, rest| {
        if keyword == "mtllib" {
            libraries.push(rest.to_owned());
        }
        reader.statement(keyword, rest)
    })?;
    reader.end_mesh();
    if reader.parts.meshes.is_empty() {
        return Err(format!("{}: it has no faces; an OBJ file gives each on a line such as `f 1 2 3`", source.name));
    }
    for names in libraries {
        // The format separates names with spaces, but most programs write one name, spaces and all.
        let is_list = names.split_whitespace().all(|name| name.to_ascii_lowercase().ends_with(".mtl"));
        for path in if is_list { names.split_whitespace().collect() } else { vec![&*names] } {
            reader.library(path, source)?;
        }
    }
    Ok(reader.parts)
}

/// Gives the keyword and the rest of each statement of a file to `read`.
fn statements(name: &str, bytes: &[u8], mut read: impl FnMut(&str, &str) -> Result<(), String>) -> Result<(), String> {
    let document = Document::new(name, bytes.to_vec());
    let mut continued = String::new();
    for (index, line) in document.text().lines().enumerate() {
        if let Some(start) = line.trim_end().strip_suffix('\\').filter(|_| !line.starts_with('#')) {
            continued.extend([start, " "]);
            continue;
        }
        continued.push_str(line);
        let statement = continued.trim();
        let (keyword, rest) = statement.split_once(char::is_whitespace).unwrap_or((statement, ""));
        read(keyword, rest.trim_start()).map_err(|cause| format!("{name}:{}: {cause}", index + 1))?;
        continued.clear();
    }
    Ok(())
}

fn words(text: &str) -> SplitWhitespace<'_> {
    text.split('#').next().unwrap_or_default().split_whitespace()
}

/// The first `N` numbers of a statement, with zeros for those that it lacks, and how many it has.
fn numbers<const N: usize>(keyword: &str, text: &str, least: usize) -> Result<([f32; N], usize), String> {
    let (mut numbers, mut count) = ([0.0; N], 0);
    for (number, word) in numbers.iter_mut().zip(words(text)) {
        let parsed = word.parse().ok().filter(|number: &f32| number.is_finite());
        *number = parsed.ok_or_else(|| format!("`{word:.40}` is not a finite number"))?;
        count += 1;
    }
    let too_few = || format!("`{keyword}` needs {least} number{}", if least == 1 { "" } else { "s" });
    (count >= least).then_some((numbers, count)).ok_or_else(too_few)
}

/// An index from 0, given one that counts from 1, or back from the last of `count`.
fn index(word: &str, count: usize, what: &str) -> Result<usize, String> {
    let number: isize = word.parse().map_err(|_| format!("`{word:.40}` is not the number of a {what}"))?;
    let index = if number < 0 { count.checked_add_signed(number) } else { number.cast_unsigned().checked_sub(1) };
    index.filter(|&index| index < count).ok_or_else(|| format!("there is no {what} {number}; {count} come before this"))
}

impl Reader {
    fn statement(&mut self, keyword: &str, rest: &str) -> Result<(), String> {
        match keyword {
            "v" => {
                let ([x, y, z, r, g, b], count) = numbers(keyword, rest, 3)?;
                if count == 6 {
                    self.colors.resize(self.positions.len(), [1.0; 4]);
                    self.colors.push([r, g, b, 1.0]);
                }
                self.positions.push([x, y, z]);
            }
            "vt" => self.uvs.push(numbers(keyword, rest, 1).map(|([u, v], _)| [u, 1.0 - v])?),
            "vn" => self.normals.push(numbers(keyword, rest, 3)?.0),
            "f" => self.face(rest)?,
            "o" | "g" => {
                self.end_mesh();
                self.next_node = Some(rest.to_owned());
            }
            "usemtl" => {
                self.end_mesh();
                let next = self.material_names.len();
                self.material = Some(*self.material_names.entry(rest.to_owned()).or_insert(next));
                self.parts.materials.resize_with(self.material_names.len(), Material::default);
            }
            // Lines, curves, smoothing groups and each program's own additions.
            _ => {}
        }
        Ok(())
    }

    fn face(&mut self, text: &str) -> Result<(), String> {
        let corners = words(text).map(|word| self.corner(word)).collect::<Result<Vec<_>, _>>()?;
        if corners.len() < 3 {
            return Err("a face needs at least 3 corners".into());
        }
        self.triangle_count += corners.len() - 2;
        if self.triangle_count > MAX_TRIANGLES {
            return Err(too_large());
        }
        let points = Vec::from_iter(corners.iter().map(|&(position, ..)| self.positions[position]));
        self.triangles.extend(triangulate(&points)?.into_iter().map(|triangle| triangle.map(|index| corners[index])));
        Ok(())
    }

    fn corner(&self, word: &str) -> Result<Corner, String> {
        let mut numbers = word.splitn(3, '/');
        let position = index(numbers.next().unwrap_or_default(), self.positions.len(), "vertex")?;
        let mut optional =
            |count, what| numbers.next().filter(|it| !it.is_empty()).map(|it| index(it, count, what)).transpose();
        Ok((position, optional(self.uvs.len(), "texture coordinate")?, optional(self.normals.len(), "normal")?))
    }

    fn end_mesh(&mut self) {
        let triangles = std::mem::take(&mut self.triangles);
        if triangles.is_empty() {
            return;
        }
        let mut corners = IndexSet::<Corner, FxBuildHasher>::default();
        let triangles = triangles.into_iter().map(|it| it.map(|corner| corners.insert_full(corner).0 as u32)).collect();
        let color = |&(position, ..): &Corner| self.colors.get(position).copied().unwrap_or([1.0; 4]);
        self.parts.meshes.push(Mesh {
            positions: corners.iter().map(|&(position, ..)| self.positions[position]).collect(),
            uvs: corners.iter().map(|&(_, uv, _)| Some(self.uvs[uv?])).collect::<Option<_>>().unwrap_or_default(),
            normals: corners.iter().map(|&(.., it)| Some(self.normals[it?])).collect::<Option<_>>().unwrap_or_default(),
            colors: corners.iter().filter(|_| !self.colors.is_empty()).map(color).collect(),
            triangles,
            material: self.material,
            ..Mesh::default()
        });
        let end = self.parts.meshes.len();
        match (self.next_node.take(), self.parts.nodes.last_mut()) {
            (None, Some(node)) => node.meshes.end = end,
            (name, _) => {
                let name = name.unwrap_or_default();
                self.parts.nodes.push(ModelNode { name, meshes: end - 1..end, ..ModelNode::default() });
            }
        }
    }

    /// Fills in the materials that faces use from an MTL file.
    fn library(&mut self, path: &str, source: &mut Source) -> Result<(), String> {
        let Some((name, bytes)) = source.tolerate(source.neighbour(path)) else { return Ok(()) };
        if !self.libraries.insert(name.clone()) {
            return Ok(());
        }
        let mut current = None;
        statements(&name, &bytes, |keyword, rest| {
            if keyword == "newmtl" {
                current = self.material_names.get(rest).copied();
            }
            let Some(index) = current else { return Ok(()) };
            let mut material = self.parts.materials[index].clone();
            match &*keyword.to_ascii_lowercase() {
                "map_kd" => material.base_color_texture = self.texture(folder_of(path), rest, source),
                "norm" | "map_bump" | "bump" => material.normal_texture = self.texture(folder_of(path), rest, source),
                _ => describe(&mut material, keyword, rest)?,
            }
            self.parts.materials[index] = material;
            Ok(())
        })
    }

    fn texture(&mut self, folder: &str, statement: &str, source: &mut Source) -> Option<usize> {
        // Options, such as `-bm 0.5`, come before the path.
        let is_option =
            |word: &str| word.starts_with('-') || word.parse::<f32>().is_ok() || ["on", "off"].contains(&word);
        let words: Vec<_> =
            statement.split(' ').skip_while(|word| statement.starts_with('-') && is_option(word)).collect();
        *self.texture_paths.entry(format!("{folder}{}", words.join(" "))).or_insert_with_key(|path| {
            let (_, bytes) = source.tolerate(source.neighbour(path))?;
            self.parts.textures.push(Texture { bytes });
            Some(self.parts.textures.len() - 1)
        })
    }
}

/// Applies a statement of an MTL file that gives a material some numbers.
fn describe(material: &mut Material, keyword: &str, rest: &str) -> Result<(), String> {
    let number = || numbers(keyword, rest, 1).map(|([number], _)| number);
    let color =
        || numbers(keyword, rest, 1).map(|(rgb, count): ([f32; 3], _)| if count < 3 { [rgb[0]; 3] } else { rgb });
    match keyword {
        "Kd" => material.base_color[..3].copy_from_slice(&color()?),
        "Ke" => material.emissive = color()?,
        "Ns" => material.roughness = 1.0 - (number()? / 1000.0).clamp(0.0, 1.0).sqrt(),
        "Pr" => material.roughness = number()?,
        "Pm" => material.metallic = number()?,
        "d" | "Tr" => {
            let alpha = if keyword == "d" { number()? } else { 1.0 - number()? };
            material.base_color[3] = alpha;
            material.transparency = if alpha < 1.0 { Transparency::Blend } else { Transparency::Opaque };
        }
        _ => {}
    }
    Ok(())
}
