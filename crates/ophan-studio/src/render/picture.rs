//! One frame of a world as plain data: instances in batches, the joints that bend them, and debug lines.

use std::f32::consts::TAU;
use std::ops::Range;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use eframe::egui::ecolor::linear_from_gamma;
use glam::{Mat4, Vec3, Vec4};
use ophan_game::{Color, Drawing, Drawn, Game, Geometry, Material, Shape, Transparency};
use rustc_hash::FxHashMap;

use super::meshes::{Meshes, Surface};
use super::view::View;

/// These keep each buffer within what every device allows. What is beyond them is not drawn.
const MAX_INSTANCES: usize = 2_000_000;
const MAX_JOINTS: usize = 1_000_000;
const MAX_LINE_ENDS: usize = 4_000_000;
const CIRCLE_SEGMENTS: u32 = 24;
const NO_SKIN: f32 = -1.0;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Instance {
    /// The first three rows of its transform.
    rows: [[f32; 4]; 3],
    color: [f32; 4],
    emissive: [f32; 3],
    /// The alpha below which nothing is drawn.
    cutoff: f32,
    roughness: f32,
    metallic: f32,
    first_joint: f32,
    /// How far each end of a capsule is from its middle.
    stretch: f32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct LineEnd {
    position: [f32; 3],
    color: [f32; 4],
}

pub type Batch = (Arc<Surface>, Range<u32>);

pub struct Picture {
    pub view: View,
    pub instances: Vec<Instance>,
    pub opaque: Vec<Batch>,
    /// From the back to the front.
    pub blended: Vec<Batch>,
    pub joints: Vec<[f32; 16]>,
    pub lines: Vec<LineEnd>,
}

#[derive(Default)]
struct Gathering {
    /// In the order in which they were met, so that what lies in one plane is always drawn alike.
    opaque: Vec<(Arc<Surface>, Vec<Instance>)>,
    places: FxHashMap<*const Surface, usize>,
    blended: Vec<(Arc<Surface>, Instance)>,
    joints: Vec<[f32; 16]>,
    count: usize,
}

impl Picture {
    pub fn new(view: View, drawn: &[Drawn], game: &Game, meshes: &mut Meshes) -> Self {
        // A buffer cannot be empty.
        let mut gathering = Gathering { joints: vec![[0.0; 16]], ..Gathering::default() };
        meshes.forget_unloaded_models();
        for entity in drawn {
            match entity.geometry {
                Geometry::Shape(shape) => gathering.add_shape(entity, shape, meshes),
                _ => gathering.add_model(entity, game, meshes),
            }
        }
        let Gathering { opaque, mut blended, joints, .. } = gathering;
        let distance = |it: &Instance| view.eye().distance_squared(it.rows.map(|row| row[3]).into());
        blended.sort_by(|a, b| distance(&b.1).total_cmp(&distance(&a.1)));

        let mut instances = Vec::new();
        let mut batch = |surface, group: &mut dyn Iterator<Item = Instance>| {
            let first = instances.len() as u32;
            instances.extend(group);
            (surface, first..instances.len() as u32)
        };
        let opaque = opaque.into_iter().map(|(surface, group)| batch(surface, &mut group.into_iter())).collect();
        let runs = blended.chunk_by(|a, b| Arc::ptr_eq(&a.0, &b.0));
        let blended = runs.map(|run| batch(run[0].0.clone(), &mut run.iter().map(|it| it.1))).collect();
        Self { view, instances, opaque, blended, joints, lines: lines(&game.drawings()) }
    }
}

impl Gathering {
    fn add_shape(&mut self, entity: &Drawn, shape: Shape, meshes: &mut Meshes) {
        let (mut size, mut stretch) = (entity.size, 0.0);
        let width = size.x.max(size.z);
        if shape == Shape::Capsule && size.y > width && width > 0.0 {
            (stretch, size.y) = ((size.y / width - 1.0) / 2.0, width);
        }
        let instance = Instance { stretch, ..Instance::new(placed(entity, size), entity, None) };
        self.add(meshes.shape(shape), instance, false);
    }

    fn add_model(&mut self, entity: &Drawn, game: &Game, meshes: &mut Meshes) {
        let Some((model, pose)) = game.posed_model(entity.id) else { return };
        let (surfaces, outer) = (meshes.model(&model), placed(entity, entity.size));
        for (index, node) in model.nodes().iter().enumerate().filter(|(_, node)| !node.meshes.is_empty()) {
            let skin = model.joint_matrices(index, &pose).filter(|skin| self.joints.len() + skin.len() <= MAX_JOINTS);
            let (transform, first_joint) = match &skin {
                Some(_) => (outer, self.joints.len() as f32),
                None => (outer * pose.matrix(index).as_ref().map_or(Mat4::IDENTITY, Mat4::from_cols_array), NO_SKIN),
            };
            self.joints.extend(skin.into_iter().flatten());
            for mesh in node.meshes.clone() {
                let material = model.meshes()[mesh].material.map(|index| &model.materials()[index]);
                let first_joint = if model.meshes()[mesh].joints.is_empty() { NO_SKIN } else { first_joint };
                let blends = material.is_some_and(|material| matches!(material.transparency, Transparency::Blend));
                self.add(
                    &surfaces[mesh],
                    Instance { first_joint, ..Instance::new(transform, entity, material) },
                    blends,
                );
            }
        }
    }

    fn add(&mut self, surface: &Arc<Surface>, instance: Instance, blends: bool) {
        self.count += 1;
        if self.count > MAX_INSTANCES {
            return;
        }
        if blends || instance.color[3] < 1.0 {
            self.blended.push((surface.clone(), instance));
        } else {
            let place = *self.places.entry(Arc::as_ptr(surface)).or_insert_with(|| {
                self.opaque.push((surface.clone(), Vec::new()));
                self.opaque.len() - 1
            });
            self.opaque[place].1.push(instance);
        }
    }
}

impl Instance {
    fn new(transform: Mat4, entity: &Drawn, material: Option<&Material>) -> Self {
        let mut instance = Self {
            rows: [0, 1, 2].map(|row| transform.row(row).into()),
            color: linear(entity.color),
            roughness: 0.6,
            first_joint: NO_SKIN,
            ..Self::zeroed()
        };
        if let Some(material) = material {
            let mut base = Vec4::from(material.base_color);
            match material.transparency {
                Transparency::Cutoff(cutoff) => (instance.cutoff, base.w) = (cutoff / base.w.max(f32::EPSILON), 1.0),
                Transparency::Blend => {}
                _ => base.w = 1.0,
            }
            instance.color = (Vec4::from(instance.color) * base).into();
            (instance.emissive, instance.roughness, instance.metallic) =
                (material.emissive, material.roughness, material.metallic);
        }
        instance
    }
}

fn placed(entity: &Drawn, size: Vec3) -> Mat4 {
    // A sheet may have no thickness, but its normal needs some.
    let size = Vec3::select(size.cmpeq(Vec3::ZERO), Vec3::splat(1e-4), size);
    Mat4::from_scale_rotation_translation(size, entity.transform.rotation, entity.transform.position)
}

fn linear([red, green, blue, alpha]: [f32; 4]) -> [f32; 4] {
    [linear_from_gamma(red), linear_from_gamma(green), linear_from_gamma(blue), alpha]
}

fn lines(drawings: &[Drawing]) -> Vec<LineEnd> {
    let mut ends = Vec::new();
    let point = |ophan::Vector3 { x, y, z }| Vec3::new(x, y, z);
    let mut add = |points: [Vec3; 2], Color { r, g, b, a }| {
        if ends.len() < MAX_LINE_ENDS {
            ends.extend(points.map(|point| LineEnd { position: point.into(), color: linear([r, g, b, a]) }));
        }
    };
    for drawing in drawings {
        match *drawing {
            Drawing::Line { start, end, color, .. } => add([start, end].map(point), color),
            Drawing::Sphere { center, radius, color, .. } => {
                for (across, along) in [(Vec3::X, Vec3::Y), (Vec3::Y, Vec3::Z), (Vec3::Z, Vec3::X)] {
                    let on_circle = |step: u32| {
                        let (sine, cosine) = (TAU * step as f32 / CIRCLE_SEGMENTS as f32).sin_cos();
                        point(center) + (across * cosine + along * sine) * radius
                    };
                    (0..CIRCLE_SEGMENTS).for_each(|step| add([step, step + 1].map(on_circle), color));
                }
            }
            _ => {}
        }
    }
    ends
}
