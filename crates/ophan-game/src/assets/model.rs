//! A model as physics, animation and a renderer need it, whatever file it came from.

use std::ops::Range;
use std::rc::Rc;

use glam::{Affine3A, Mat4, Quat, Vec3};
use rustc_hash::FxHashMap;

use super::Clip;
use crate::maths::unit;

/// The most triangles, and the most vertices, that all the nodes of a model may draw together.
pub(super) const MAX_TRIANGLES: usize = 10_000_000;

/// A model, which all the entities that use it share. Its parts refer to each other by index.
#[derive(Debug)]
pub struct Model {
    id: String,
    parts: Parts,
    rest: Pose,
    /// The first node with each name.
    named: FxHashMap<String, usize>,
    carrier: Option<usize>,
}

/// What a file gives. Every index in it is in range, and every node comes after its parent.
#[derive(Debug, Default)]
pub(super) struct Parts {
    pub nodes: Vec<ModelNode>,
    pub meshes: Vec<Mesh>,
    pub materials: Vec<Material>,
    pub textures: Vec<Texture>,
    pub skins: Vec<Skin>,
    pub clips: Vec<Clip>,
}

/// Triangles with one material. Each list of vertex data is as long as `positions`, or empty.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Mesh {
    /// In the space of the node that draws it.
    pub positions: Vec<[f32; 3]>,
    /// Without them, each triangle is flat.
    pub normals: Vec<[f32; 3]>,
    /// From the top left of a texture.
    pub uvs: Vec<[f32; 2]>,
    /// Linear, with alpha.
    pub colors: Vec<[f32; 4]>,
    /// Indices into [`Model::joint_matrices`].
    pub joints: Vec<[u16; 4]>,
    /// How much each of those joints counts.
    pub weights: Vec<[f32; 4]>,
    /// Anticlockwise from the front.
    pub triangles: Vec<[u32; 3]>,
    /// An index into [`Model::materials`].
    pub material: Option<usize>,
}

/// How a surface looks, in glTF's terms. Colours are linear, and a texture is an index into [`Model::textures`].
#[derive(Clone, Debug)]
#[non_exhaustive]
#[allow(missing_docs, reason = "glTF defines each")]
pub struct Material {
    pub base_color: [f32; 4],
    pub base_color_texture: Option<usize>,
    pub normal_texture: Option<usize>,
    pub emissive: [f32; 3],
    pub metallic: f32,
    pub roughness: f32,
    pub transparency: Transparency,
    pub double_sided: bool,
}

/// What the alpha of a [`Material`] does.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Transparency {
    /// Nothing.
    Opaque,
    /// The surface is not drawn where the alpha is below this.
    Cutoff(f32),
    /// It blends the surface with what is behind it.
    Blend,
}

/// An image, as it was saved.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Texture {
    /// Usually PNG or JPEG. Nothing has checked them.
    pub bytes: Rc<[u8]>,
}

/// A part or a bone of a model.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ModelNode {
    /// It may be empty, and need not be unique.
    pub name: String,
    /// An index into [`Model::nodes`], less than its own.
    pub parent: Option<usize>,
    /// What it draws, as indices into [`Model::meshes`].
    pub meshes: Range<usize>,
    pub(crate) skin: Option<usize>,
    pub(crate) rest: Placement,
}

/// The nodes that bend a mesh, each with the inverse of the transform at which it leaves the mesh as it is.
#[derive(Debug)]
pub(crate) struct Skin(pub Vec<(usize, Affine3A)>);

/// Where a node is in its parent.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Placement {
    pub translation: Vec3,
    pub rotation: Quat,
    pub scale: Vec3,
}

/// Where each node of a model is at one moment, in the space of its entity before that is scaled.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Pose(pub(crate) Vec<Affine3A>);

impl Default for Material {
    fn default() -> Self {
        Self {
            base_color: [1.0; 4],
            base_color_texture: None,
            normal_texture: None,
            emissive: [0.0; 3],
            metallic: 0.0,
            roughness: 1.0,
            transparency: Transparency::Opaque,
            double_sided: false,
        }
    }
}

impl Default for Placement {
    fn default() -> Self {
        Self { translation: Vec3::ZERO, rotation: Quat::IDENTITY, scale: Vec3::ONE }
    }
}

impl Placement {
    /// Takes a transform apart. One that is scaled to nothing has no rotation.
    pub fn of(transform: Affine3A) -> Self {
        let (scale, rotation, translation) = transform.to_scale_rotation_translation();
        Self { translation, rotation: unit(rotation.into()), scale }
    }
}

impl Pose {
    /// The transform of one of [`Model::nodes`], column by column.
    pub fn matrix(&self, node: usize) -> Option<[f32; 16]> {
        self.0.get(node).map(|&transform| Mat4::from(transform).to_cols_array())
    }

    /// Puts each of `nodes` where `placements` says that it is in its parent.
    pub(crate) fn arrange(&mut self, nodes: &[ModelNode], placements: impl IntoIterator<Item = Placement>) {
        self.0.clear();
        for (node, Placement { translation, rotation, scale }) in nodes.iter().zip(placements) {
            let local = Affine3A::from_scale_rotation_translation(scale, rotation, translation);
            self.0.push(node.parent.map_or(local, |parent| self.0[parent] * local));
        }
    }
}

impl Parts {
    /// The deepest node that has at or under it every mesh and joint, or in a model without those, every node.
    fn carrier(&self) -> Option<usize> {
        let mut counts: Vec<_> = self.nodes.iter().map(|node| usize::from(!node.meshes.is_empty())).collect();
        self.skins.iter().flat_map(|Skin(joints)| joints).for_each(|&(joint, _)| counts[joint] = 1);
        if !counts.contains(&1) {
            counts.fill(1);
        }
        let total: usize = counts.iter().sum();
        for (index, node) in self.nodes.iter().enumerate().rev() {
            if counts[index] == total {
                return Some(index);
            }
            if let Some(parent) = node.parent {
                counts[parent] += counts[index];
            }
        }
        None
    }
}

impl Model {
    pub(super) fn new(id: String, parts: Parts) -> Result<Self, String> {
        let mut rest = Pose::default();
        rest.arrange(&parts.nodes, parts.nodes.iter().map(|node| node.rest));
        let names = parts.nodes.iter().enumerate().rev().filter(|(_, node)| !node.name.is_empty());
        let named = names.map(|(index, node)| (node.name.clone(), index)).collect();
        let model = Self { id, carrier: parts.carrier(), parts, rest, named };

        // Nodes share meshes and skins, so a small file can describe a great deal.
        let mut room = MAX_TRIANGLES;
        for node in model.nodes() {
            let joints = node.skin.map(|skin| model.parts.skins[skin].0.len());
            let meshes = model.meshes_of(node).iter().map(|mesh| mesh.triangles.len().max(mesh.positions.len()));
            let left = meshes.chain(joints).try_fold(room, |room, count| room.checked_sub(count.max(1)));
            room = left.ok_or_else(too_large)?;
        }
        let mut is_finite = model.rest.0.iter().all(Affine3A::is_finite);
        model.visit_meshes(|_, vertices| is_finite &= vertices.iter().all(|vertex| vertex.is_finite()));
        if is_finite { Ok(model) } else { Err("a node or a vertex is too far from the origin".into()) }
    }

    /// Its Asset ID.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// Its nodes, each after its parent.
    pub fn nodes(&self) -> &[ModelNode] {
        &self.parts.nodes
    }

    /// The meshes that its nodes draw.
    pub fn meshes(&self) -> &[Mesh] {
        &self.parts.meshes
    }

    /// The materials of its meshes.
    pub fn materials(&self) -> &[Material] {
        &self.parts.materials
    }

    /// The images of its materials.
    pub fn textures(&self) -> &[Texture] {
        &self.parts.textures
    }

    /// The names of its animation clips. One that has none in the file is named by its number, from `0`.
    pub fn clip_names(&self) -> impl Iterator<Item = &str> {
        self.clips().iter().map(|clip| clip.name.as_str())
    }

    /// Where its nodes are while no clip has moved them.
    pub fn rest_pose(&self) -> &Pose {
        &self.rest
    }

    /// For a node with a skin, what each joint does to a vertex, column by column. The weighted sum of these takes the
    /// place of the node's own transform. `pose` must be one of this model.
    pub fn joint_matrices(&self, node: usize, pose: &Pose) -> Option<Vec<[f32; 16]>> {
        let joints = self.joints(self.nodes().get(node)?, pose)?;
        Some(joints.into_iter().map(|joint| Mat4::from(joint).to_cols_array()).collect())
    }

    pub(crate) fn clips(&self) -> &[Clip] {
        &self.parts.clips
    }

    /// All its vertices and triangles at rest, in its own space.
    pub(crate) fn triangles(&self) -> (Vec<Vec3>, Vec<[u32; 3]>) {
        let (mut all, mut triangles) = (Vec::new(), Vec::new());
        self.visit_meshes(|mesh_triangles, vertices| {
            triangles.extend(mesh_triangles.map(|corners| corners.map(|corner| corner + all.len() as u32)));
            all.extend(vertices);
        });
        (all, triangles)
    }

    pub(crate) fn node_named(&self, name: &str) -> Option<usize> {
        self.named.get(name).copied()
    }

    /// The deepest node that moves the whole model as one piece.
    pub(crate) fn carrier(&self) -> Option<usize> {
        self.carrier
    }

    fn meshes_of(&self, node: &ModelNode) -> &[Mesh] {
        &self.meshes()[node.meshes.clone()]
    }

    fn joints(&self, node: &ModelNode, pose: &Pose) -> Option<Vec<Affine3A>> {
        let Skin(joints) = &self.parts.skins[node.skin?];
        joints.iter().map(|&(joint, unbind)| Some(*pose.0.get(joint)? * unbind)).collect()
    }

    /// Gives the triangles and the vertices of each mesh that a node draws, as they are at rest.
    fn visit_meshes(&self, mut visit: impl FnMut(&mut dyn Iterator<Item = [u32; 3]>, Vec<Vec3>)) {
        for (node, transform) in self.nodes().iter().zip(&self.rest.0) {
            let joints = self.joints(node, &self.rest);
            let is_mirrored = joints.is_none() && transform.matrix3.determinant() < 0.0;
            for mesh in self.meshes_of(node) {
                let place = |(index, &position): (usize, &[f32; 3])| match (
                    &joints,
                    mesh.joints.get(index),
                    mesh.weights.get(index),
                ) {
                    (Some(joints), Some(chosen), Some(weights)) => bend(Vec3::from(position), joints, chosen, weights),
                    _ => transform.transform_point3(Vec3::from(position)),
                };
                let mut triangles =
                    mesh.triangles.iter().map(|&[a, b, c]| if is_mirrored { [a, c, b] } else { [a, b, c] });
                visit(&mut triangles, mesh.positions.iter().enumerate().map(place).collect());
            }
        }
    }
}

fn bend(position: Vec3, joints: &[Affine3A], chosen: &[u16; 4], weights: &[f32; 4]) -> Vec3 {
    let pulls = chosen.iter().zip(weights);
    pulls.map(|(&joint, &weight)| joints[usize::from(joint)].transform_point3(position) * weight).sum()
}

pub(super) fn too_large() -> String {
    format!("it has more than {MAX_TRIANGLES} triangles or vertices")
}
