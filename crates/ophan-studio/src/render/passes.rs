//! Renders a picture: first its shadows, and then its colours.

use wgpu::{BufferUsages, LoadOp, Operations, StoreOp, TextureFormat, TextureUsages, TextureView};

use super::meshes::Gpu;
use super::picture::{Batch, Picture};
use super::pipelines::{COLOR, DEPTH, Pipelines, SAMPLES};

pub const SHADOW_SIZE: u32 = 2048;

/// The textures of one viewport.
pub struct Targets {
    pub size: [u32; 2],
    pub finished: wgpu::BindGroup,
    shadows: wgpu::BindGroup,
    shadow_depth: TextureView,
    depth: TextureView,
    samples: TextureView,
    resolved: TextureView,
}

pub fn texture(
    size: [u32; 2],
    format: TextureFormat,
    sample_count: u32,
    usage: TextureUsages,
) -> wgpu::TextureDescriptor<'static> {
    let size = wgpu::Extent3d { width: size[0], height: size[1], depth_or_array_layers: 1 };
    let dimension = wgpu::TextureDimension::D2;
    wgpu::TextureDescriptor {
        label: None,
        size,
        mip_level_count: 1,
        sample_count,
        dimension,
        format,
        usage,
        view_formats: &[],
    }
}

impl Targets {
    pub fn new(device: &wgpu::Device, pipelines: &Pipelines, size: [u32; 2]) -> Self {
        let target = |size, format, samples| {
            let is_read = if samples == 1 { TextureUsages::TEXTURE_BINDING } else { TextureUsages::empty() };
            let descriptor = texture(size, format, samples, TextureUsages::RENDER_ATTACHMENT | is_read);
            device.create_texture(&descriptor).create_view(&Default::default())
        };
        let (shadow_depth, resolved) = (target([SHADOW_SIZE; 2], DEPTH, 1), target(size, COLOR, 1));
        Self {
            size,
            finished: pipelines.bind_texture(device, &resolved),
            shadows: pipelines.bind_shadows(device, &shadow_depth),
            shadow_depth,
            depth: target(size, DEPTH, SAMPLES),
            samples: target(size, COLOR, SAMPLES),
            resolved,
        }
    }
}

pub fn render(
    device: &wgpu::Device,
    queue: &wgpu::Queue,
    encoder: &mut wgpu::CommandEncoder,
    pipelines: &Pipelines,
    targets: &Targets,
    picture: &Picture,
) {
    let gpu = Gpu { device, queue, pipelines };
    let view = gpu.buffer(bytemuck::bytes_of(&picture.view), BufferUsages::UNIFORM);
    let frame =
        pipelines.bind_frame(device, &view, &gpu.buffer(bytemuck::cast_slice(&picture.joints), BufferUsages::STORAGE));
    let instances = gpu.buffer(bytemuck::cast_slice(&picture.instances), BufferUsages::VERTEX);
    let draw = |pass: &mut wgpu::RenderPass, pipeline, batches: &[Batch]| {
        if !batches.is_empty() {
            pass.set_pipeline(pipeline);
            pass.set_vertex_buffer(1, instances.slice(..));
            batches.iter().for_each(|(surface, range)| surface.draw(gpu, pass, range.clone()));
        }
    };

    let mut pass = begin(encoder, None, &targets.shadow_depth, &frame);
    draw(&mut pass, &pipelines.shadow, &picture.opaque);
    drop(pass);

    let color = wgpu::RenderPassColorAttachment {
        view: &targets.samples,
        resolve_target: Some(&targets.resolved),
        ops: Operations { load: LoadOp::Clear(wgpu::Color::BLACK), store: StoreOp::Discard },
        depth_slice: None,
    };
    let mut pass = begin(encoder, Some(color), &targets.depth, &frame);
    pass.set_bind_group(2, &targets.shadows, &[]);
    draw(&mut pass, &pipelines.opaque, &picture.opaque);
    pass.set_pipeline(&pipelines.sky);
    pass.draw(0..3, 0..1);
    draw(&mut pass, &pipelines.blended, &picture.blended);
    if !picture.lines.is_empty() {
        pass.set_pipeline(&pipelines.lines);
        pass.set_vertex_buffer(0, gpu.buffer(bytemuck::cast_slice(&picture.lines), BufferUsages::VERTEX).slice(..));
        pass.draw(0..picture.lines.len() as u32, 0..1);
    }
}

fn begin<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    color: Option<wgpu::RenderPassColorAttachment>,
    depth: &TextureView,
    frame: &wgpu::BindGroup,
) -> wgpu::RenderPass<'a> {
    let depth_ops = Some(Operations { load: LoadOp::Clear(0.0), store: StoreOp::Store });
    let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &Vec::from_iter(color.map(Some)),
        depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
            view: depth,
            depth_ops,
            stencil_ops: None,
        }),
        ..Default::default()
    });
    pass.set_bind_group(0, frame, &[]);
    pass
}
