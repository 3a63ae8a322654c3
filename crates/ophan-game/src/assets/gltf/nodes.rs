//! The nodes of a glTF file, and the skins and clips that refer to them.

use glam::{Affine3A, Mat4, Vec3, Vec4};
use gltf::json::{self, Root, animation};

use super::data::Data;
use super::meshes::Primitives;
use super::{at, each, valid};
use crate::assets::clip::{Channel, Clip, Interpolation, Property};
use crate::assets::model::{Parts, Skin};
use crate::assets::{ModelNode, Placement};
use crate::maths::unit;

pub(super) fn read(data: &mut Data, meshes: &[Primitives], parts: &mut Parts) -> Result<(), String> {
    let root = data.root;
    let order = parents_first(root)?;
    let mut places = vec![0; order.len()];
    order.iter().enumerate().for_each(|(place, &(index, _))| places[index] = place);

    parts.skins = each("skin", &root.skins, |it| skin(data, it, &places))?;
    let mut nodes = each("node", &root.nodes, |it| node(it, meshes, &parts.skins))?;
    let mut is_shown = in_scene(root)?;
    for (index, parent) in order {
        is_shown[index] |= parent.is_some_and(|parent| is_shown[parent]);
        let node = std::mem::take(&mut nodes[index]);
        let meshes = if is_shown[index] { node.meshes } else { 0..0 };
        parts.nodes.push(ModelNode { parent: parent.map(|parent| places[parent]), meshes, ..node });
    }
    if root.nodes.is_empty() {
        parts.nodes.push(ModelNode { meshes: 0..parts.meshes.len(), ..ModelNode::default() });
    }

    parts.clips = each("animation", &root.animations, |it| clip(data, it, &places))?;
    for (index, clip) in parts.clips.iter_mut().enumerate().filter(|(_, clip)| clip.name.is_empty()) {
        clip.name = index.to_string();
    }
    Ok(())
}

/// The index of each node with that of its parent, which comes before it.
fn parents_first(root: &Root) -> Result<Vec<(usize, Option<usize>)>, String> {
    let children = |node: usize| root.nodes[node].children.iter().flatten().copied();
    let mut has_parent = vec![false; root.nodes.len()];
    for child in (0..root.nodes.len()).flat_map(children) {
        if *at("node", &has_parent, child)? {
            return Err(format!("node {child} has two parents"));
        }
        has_parent[child.value()] = true;
    }
    let mut order: Vec<_> = (0..root.nodes.len()).filter(|&node| !has_parent[node]).map(|node| (node, None)).collect();
    let mut visited = 0;
    while let Some(&(parent, _)) = order.get(visited) {
        order.extend(children(parent).map(|child| (child.value(), Some(parent))));
        visited += 1;
    }
    if order.len() == root.nodes.len() { Ok(order) } else { Err("its nodes have a cycle of parents".into()) }
}

/// Whether the file's scene lists each node. A file without scenes shows them all.
fn in_scene(root: &Root) -> Result<Vec<bool>, String> {
    let chosen = root.scene.map(|index| at("scene", &root.scenes, index)).transpose()?.or(root.scenes.first());
    let mut is_listed = vec![chosen.is_none(); root.nodes.len()];
    for &node in chosen.iter().flat_map(|scene| &scene.nodes) {
        at("node", &is_listed, node)?;
        is_listed[node.value()] = true;
    }
    Ok(is_listed)
}

fn node(node: &json::Node, meshes: &[Primitives], skins: &[Skin]) -> Result<ModelNode, String> {
    let mesh = node.mesh.map(|index| at("mesh", meshes, index)).transpose()?;
    let skin = node.skin.map(|index| at("skin", skins, index)).transpose()?;
    if let Some((mesh, Skin(joints))) = mesh.zip(skin).filter(|(mesh, Skin(joints))| mesh.joint_count > joints.len()) {
        return Err(format!("its mesh needs {} joints, and its skin has {}", mesh.joint_count, joints.len()));
    }
    let rest = match node.matrix {
        Some(columns) => Placement::of(affine(columns)),
        None => Placement {
            translation: node.translation.map_or(Vec3::ZERO, Vec3::from),
            rotation: unit(node.rotation.unwrap_or_default().0.into()),
            scale: node.scale.map_or(Vec3::ONE, Vec3::from),
        },
    };
    Ok(ModelNode {
        name: node.name.clone().unwrap_or_default(),
        parent: None,
        meshes: mesh.map_or(0..0, |mesh| mesh.range.clone()),
        skin: node.skin.map(|index| index.value()),
        rest,
    })
}

fn affine(columns: [f32; 16]) -> Affine3A {
    Affine3A::from_mat4(Mat4::from_cols_array(&columns))
}

fn skin(data: &mut Data, skin: &json::Skin, places: &[usize]) -> Result<Skin, String> {
    let unbinds = match skin.inverse_bind_matrices {
        Some(accessor) => data.read(accessor)?.into_iter().map(affine).collect(),
        None => vec![Affine3A::IDENTITY; skin.joints.len()],
    };
    if unbinds.len() < skin.joints.len() {
        return Err(format!("it has {} inverse bind matrices for {} joints", unbinds.len(), skin.joints.len()));
    }
    let joints = skin.joints.iter().zip(unbinds).map(|(&joint, unbind)| Ok((*at("node", places, joint)?, unbind)));
    joints.collect::<Result<_, _>>().map(Skin)
}

fn clip(data: &mut Data, animation: &json::Animation, places: &[usize]) -> Result<Clip, String> {
    let mut duration = 0.0_f32;
    let channels = each("channel", &animation.channels, |channel| {
        let sampler = at("sampler", &animation.samplers, channel.sampler)?;
        let times = data.read::<f32, 1>(sampler.input)?.into_flattened();
        duration = duration.max(*times.last().ok_or("it has no keys")?);
        if !times.is_sorted() {
            return Err("the times of its keys are out of order".into());
        }
        let node = *at("node", places, channel.target.node)?;
        let property = match valid("path", channel.target.path)? {
            animation::Property::Translation => Property::Translation,
            animation::Property::Rotation => Property::Rotation,
            animation::Property::Scale => Property::Scale,
            animation::Property::MorphTargetWeights => return Ok(None),
        };
        let (interpolation, values_per_key) = match valid("interpolation", sampler.interpolation)? {
            animation::Interpolation::Step => (Interpolation::Step, 1),
            animation::Interpolation::Linear => (Interpolation::Linear, 1),
            animation::Interpolation::CubicSpline => (Interpolation::Spline, 3),
        };
        let values: Vec<_> = match property {
            Property::Rotation => data.read(sampler.output)?.into_iter().map(Vec4::from_array).collect(),
            _ => data.read(sampler.output)?.into_iter().map(|[x, y, z]| Vec4::new(x, y, z, 0.0)).collect(),
        };
        if values.len() != times.len() * values_per_key {
            return Err(format!("it has {} values for {} keys", values.len(), times.len()));
        }
        Ok(Some(Channel { node, property, interpolation, times, values }))
    })?;
    let name = animation.name.clone().unwrap_or_default();
    Ok(Clip { name, duration, channels: channels.into_iter().flatten().collect() })
}
