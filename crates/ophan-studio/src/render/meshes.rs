//! Triangles and textures as the device takes them. Each is sent once, and freed with the last that uses it.

use std::rc::{Rc, Weak};
use std::sync::{Arc, OnceLock};

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use image::RgbaImage;
use image::imageops::{FilterType, resize};
use ophan_game::{Mesh, Model, Shape};
use rustc_hash::FxHashMap;
use wgpu::util::DeviceExt;

use super::pipelines::Pipelines;
use super::shapes;

/// A larger texture is scaled down to this, which every device takes.
const MAX_TEXTURE_SIDE: u32 = 2048;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Vertex {
    pub position: [f32; 3],
    pub normal: [f32; 3],
    pub uv: [f32; 2],
    pub color: [f32; 4],
    pub joints: [u16; 4],
    /// Without a skin, the first says which way a capsule's length moves it.
    pub weights: [f32; 4],
}

impl Vertex {
    pub fn new(position: Vec3, normal: Vec3) -> Self {
        Self { position: position.into(), normal: normal.into(), color: [1.0; 4], ..Self::zeroed() }
    }
}

/// What one call draws any number of.
pub struct Surface {
    vertices: Vec<Vertex>,
    indices: Vec<u32>,
    image: Arc<Image>,
    buffers: OnceLock<[wgpu::Buffer; 2]>,
}

struct Image {
    /// Each is half the size of the one before.
    levels: Vec<RgbaImage>,
    bound: OnceLock<wgpu::BindGroup>,
}

/// One for each mesh of a model.
type Surfaces = Rc<[Arc<Surface>]>;

#[derive(Default)]
pub struct Meshes {
    shapes: FxHashMap<&'static str, Arc<Surface>>,
    /// By the model's address, which the `Weak` keeps from being used again.
    models: FxHashMap<*const Model, (Weak<Model>, Surfaces)>,
}

impl Meshes {
    pub fn shape(&mut self, shape: Shape) -> &Arc<Surface> {
        self.shapes.entry(shape.name()).or_insert_with(|| {
            let shapes::Builder { vertices, indices } = shapes::build(shape);
            Arc::new(Surface { vertices, indices, image: Image::new(None), buffers: OnceLock::new() })
        })
    }

    pub fn model(&mut self, model: &Rc<Model>) -> Surfaces {
        let make = || {
            let mut images = FxHashMap::default();
            let surface = |mesh: &Mesh| {
                let texture = mesh.material.and_then(|index| model.materials()[index].base_color_texture);
                let decode = || Image::new(texture.map(|index| &*model.textures()[index].bytes));
                Arc::new(Surface::of(mesh, images.entry(texture).or_insert_with(decode).clone()))
            };
            (Rc::downgrade(model), model.meshes().iter().map(surface).collect())
        };
        self.models.entry(Rc::as_ptr(model)).or_insert_with(make).1.clone()
    }

    pub fn forget_unloaded_models(&mut self) {
        self.models.retain(|_, (model, _)| model.strong_count() > 0);
    }
}

impl Surface {
    fn of(mesh: &Mesh, image: Arc<Image>) -> Self {
        let vertex = |(index, &position)| Vertex {
            position,
            normal: mesh.normals.get::<usize>(index).copied().unwrap_or_default(),
            uv: mesh.uvs.get(index).copied().unwrap_or_default(),
            color: mesh.colors.get(index).copied().unwrap_or([1.0; 4]),
            joints: mesh.joints.get(index).copied().unwrap_or_default(),
            weights: mesh.weights.get(index).copied().unwrap_or_default(),
        };
        let (vertices, indices) = (mesh.positions.iter().enumerate().map(vertex).collect(), mesh.triangles.concat());
        Self { vertices, indices, image, buffers: OnceLock::new() }
    }

    pub fn draw(&self, gpu: Gpu, pass: &mut wgpu::RenderPass, instances: std::ops::Range<u32>) {
        let contents: [&[u8]; 2] = [bytemuck::cast_slice(&self.vertices), bytemuck::cast_slice(&self.indices)];
        if contents.iter().any(|bytes| bytes.is_empty() || bytes.len() as u64 > gpu.device.limits().max_buffer_size) {
            return;
        }
        let [vertices, indices] = self.buffers.get_or_init(|| {
            [gpu.buffer(contents[0], wgpu::BufferUsages::VERTEX), gpu.buffer(contents[1], wgpu::BufferUsages::INDEX)]
        });
        pass.set_bind_group(1, self.image.bound.get_or_init(|| self.image.send(gpu)), &[]);
        pass.set_vertex_buffer(0, vertices.slice(..));
        pass.set_index_buffer(indices.slice(..), wgpu::IndexFormat::Uint32);
        pass.draw_indexed(0..self.indices.len() as u32, 0, instances);
    }
}

impl Image {
    /// White without `bytes`, and magenta if they are no image, so that the mistake can be seen.
    fn new(bytes: Option<&[u8]>) -> Arc<Self> {
        let first = match bytes.map(image::load_from_memory) {
            Some(Ok(image)) if image.width().max(image.height()) > MAX_TEXTURE_SIDE => {
                image.thumbnail(MAX_TEXTURE_SIDE, MAX_TEXTURE_SIDE).into_rgba8()
            }
            Some(Ok(image)) if image.width().min(image.height()) > 0 => image.into_rgba8(),
            Some(_) => RgbaImage::from_pixel(1, 1, [255, 0, 255, 255].into()),
            None => RgbaImage::from_pixel(1, 1, [255; 4].into()),
        };
        let halve = |image: &RgbaImage| {
            let (width, height) = image.dimensions();
            (width.max(height) > 1)
                .then(|| resize(image, (width / 2).max(1), (height / 2).max(1), FilterType::Triangle))
        };
        Arc::new(Self { levels: std::iter::successors(Some(first), halve).collect(), bound: OnceLock::new() })
    }

    fn send(&self, gpu: Gpu) -> wgpu::BindGroup {
        let usage = wgpu::TextureUsages::TEXTURE_BINDING;
        let descriptor = wgpu::TextureDescriptor {
            mip_level_count: self.levels.len() as u32,
            ..super::passes::texture(self.levels[0].dimensions().into(), super::pipelines::COLOR, 1, usage)
        };
        let bytes: Vec<_> = self.levels.iter().flat_map(|level| level.as_raw()).copied().collect();
        let texture = gpu.device.create_texture_with_data(gpu.queue, &descriptor, Default::default(), &bytes);
        gpu.pipelines.bind_texture(gpu.device, &texture.create_view(&Default::default()))
    }
}

#[derive(Clone, Copy)]
pub struct Gpu<'a> {
    pub device: &'a wgpu::Device,
    pub queue: &'a wgpu::Queue,
    pub pipelines: &'a Pipelines,
}

impl Gpu<'_> {
    pub fn buffer(self, contents: &[u8], usage: wgpu::BufferUsages) -> wgpu::Buffer {
        self.device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: None, contents, usage })
    }
}
