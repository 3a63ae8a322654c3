//! The meshes, materials and images of a glTF file.

use std::ops::Range;
use std::rc::Rc;

use gltf::json::material::AlphaMode;
use gltf::json::mesh::{Mode, Primitive, Semantic};
use gltf::json::validation::Checked;
use gltf::json::{self, Index};

use super::data::{Component, Data, fetch};
use super::{at, each, valid};
use crate::assets::model::Parts;
use crate::assets::{Material, Mesh, Source, Texture, Transparency};

pub(super) fn read_materials(data: &mut Data, source: &mut Source, parts: &mut Parts) -> Result<(), String> {
    let root = data.root;
    let images = each("image", &root.images, |image| {
        let bytes = match (image.buffer_view, &image.uri) {
            (Some(view), _) => {
                data.reserve(data.view(view)?.0.len())?;
                Some(Rc::from(data.view(view)?.0))
            }
            (None, Some(uri)) => source.tolerate(fetch(uri, source)),
            (None, None) => return Err("it has neither `uri` nor `bufferView`".into()),
        };
        Ok(bytes.map(|bytes| {
            parts.textures.push(Texture { bytes });
            parts.textures.len() - 1
        }))
    })?;
    // A texture whose image only an extension gives has none here.
    let image_of = |texture: &json::Texture| images.get(texture.source.value()).copied().flatten();
    let texture = |index: Option<Index<json::Texture>>| {
        index.map_or(Ok(None), |index| at("texture", &root.textures, index).map(image_of))
    };
    parts.materials = each("material", &root.materials, |material| {
        let surface = &material.pbr_metallic_roughness;
        Ok(Material {
            base_color: surface.base_color_factor.0,
            base_color_texture: texture(surface.base_color_texture.as_ref().map(|info| info.index))?,
            normal_texture: texture(material.normal_texture.as_ref().map(|info| info.index))?,
            emissive: material.emissive_factor.0,
            metallic: surface.metallic_factor.0,
            roughness: surface.roughness_factor.0,
            transparency: match valid("alpha mode", material.alpha_mode)? {
                AlphaMode::Opaque => Transparency::Opaque,
                AlphaMode::Mask => Transparency::Cutoff(material.alpha_cutoff.unwrap_or_default().0),
                AlphaMode::Blend => Transparency::Blend,
            },
            double_sided: material.double_sided,
        })
    })?;
    Ok(())
}

/// What one mesh of the file became.
pub(super) struct Primitives {
    /// Indices into the model's meshes.
    pub range: Range<usize>,
    /// How many joints a skin must have for them.
    pub joint_count: usize,
}

pub(super) fn read(data: &mut Data, parts: &mut Parts) -> Result<Vec<Primitives>, String> {
    each("mesh", &data.root.meshes, |mesh| {
        let start = parts.meshes.len();
        parts.meshes.extend(each("primitive", &mesh.primitives, |it| primitive(data, it))?.into_iter().flatten());
        let last_joint = parts.meshes[start..].iter().flat_map(|mesh| mesh.joints.as_flattened()).max();
        let joint_count = last_joint.map_or(0, |&joint| usize::from(joint) + 1);
        Ok(Primitives { range: start..parts.meshes.len(), joint_count })
    })
}

/// `None` for points and lines.
fn primitive(data: &mut Data, primitive: &Primitive) -> Result<Option<Mesh>, String> {
    let mode = valid("mode", primitive.mode)?;
    if !matches!(mode, Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan) {
        return Ok(None);
    }
    let accessor = |semantic| primitive.attributes.get(&Checked::Valid(semantic)).copied();
    let positions = data.read(accessor(Semantic::Positions).ok_or("it has no `POSITION`")?)?;
    let count = positions.len();
    let corners = match primitive.indices {
        Some(indices) => data.read::<u32, 1>(indices)?.into_flattened(),
        None => (0..count as u32).collect(),
    };
    if let Some(corner) = corners.iter().find(|&&corner| corner as usize >= count) {
        return Err(format!("there is no vertex {corner}; it has {count}"));
    }
    let colors = match accessor(Semantic::Colors(0)) {
        Some(opaque) if data.width(opaque)? == 3 => {
            attribute(data, Some(opaque), count)?.into_iter().map(|[r, g, b]| [r, g, b, 1.0]).collect()
        }
        colors => attribute(data, colors, count)?,
    };
    let material = primitive.material.map(|index| at("material", &data.root.materials, index).map(|_| index.value()));
    Ok(Some(Mesh {
        normals: attribute(data, accessor(Semantic::Normals), count)?,
        uvs: attribute(data, accessor(Semantic::TexCoords(0)), count)?,
        joints: attribute(data, accessor(Semantic::Joints(0)), count)?,
        weights: attribute(data, accessor(Semantic::Weights(0)), count)?,
        triangles: triangles(mode, &corners),
        material: material.transpose()?,
        colors,
        positions,
    }))
}

/// One element for each of `count` vertices, or none without an accessor.
fn attribute<T: Component, const N: usize>(
    data: &mut Data,
    accessor: Option<Index<json::Accessor>>,
    count: usize,
) -> Result<Vec<[T; N]>, String> {
    let Some(index) = accessor else { return Ok(Vec::new()) };
    let elements = data.read(index)?;
    let length = elements.len();
    (length == count)
        .then_some(elements)
        .ok_or_else(|| format!("accessor {index} has {length} elements for {count} vertices"))
}

fn triangles(mode: Mode, corners: &[u32]) -> Vec<[u32; 3]> {
    let runs = corners.windows(3);
    match mode {
        Mode::TriangleStrip => {
            runs.enumerate().map(|(index, run)| [run[0], run[1 + index % 2], run[2 - index % 2]]).collect()
        }
        Mode::TriangleFan => runs.map(|run| [corners[0], run[1], run[2]]).collect(),
        _ => corners.as_chunks().0.to_vec(),
    }
}
