//! The shaders, and the state of the device for each way of drawing.

use wgpu::{
    BindGroupLayout, BindingResource, BindingType, CompareFunction, RenderPipeline, ShaderStages, TextureFormat,
};

use super::meshes::Vertex;
use super::picture::{Instance, LineEnd};

pub const COLOR: TextureFormat = TextureFormat::Rgba8UnormSrgb;
pub const DEPTH: TextureFormat = TextureFormat::Depth32Float;
pub const SAMPLES: u32 = 4;

pub struct Pipelines {
    pub shadow: RenderPipeline,
    pub sky: RenderPipeline,
    pub opaque: RenderPipeline,
    pub blended: RenderPipeline,
    pub lines: RenderPipeline,
    /// From a viewport's texture to the screen.
    pub copy: RenderPipeline,
    layouts: [BindGroupLayout; 3],
    samplers: [wgpu::Sampler; 2],
}

/// What tells one pipeline from another.
#[derive(Clone, Copy)]
struct Way<'a> {
    shader: &'a wgpu::ShaderModule,
    entries: (&'a str, Option<&'a str>),
    layouts: &'a [Option<&'a BindGroupLayout>],
    buffers: &'a [Option<wgpu::VertexBufferLayout<'a>>],
    primitive: wgpu::PrimitiveState,
    target: TextureFormat,
    samples: u32,
    blend: Option<wgpu::BlendState>,
    /// The test, and whether it writes.
    depth: Option<(CompareFunction, bool)>,
}

impl Pipelines {
    pub fn new(device: &wgpu::Device, screen: TextureFormat) -> Self {
        let buffer = |ty| BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
        let texture =
            |sample_type| BindingType::Texture { sample_type, view_dimension: Default::default(), multisampled: false };
        let layouts = [
            [buffer(wgpu::BufferBindingType::Uniform), buffer(wgpu::BufferBindingType::Storage { read_only: true })],
            [
                texture(wgpu::TextureSampleType::Float { filterable: true }),
                BindingType::Sampler(wgpu::SamplerBindingType::Filtering),
            ],
            [texture(wgpu::TextureSampleType::Depth), BindingType::Sampler(wgpu::SamplerBindingType::Comparison)],
        ]
        .map(|types| layout(device, types));
        let all = layouts.each_ref().map(Some);

        let of_vertex = wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Float32x2, 3 => Float32x4, 4 => Uint16x4, 5 => Float32x4];
        let of_instance = wgpu::vertex_attr_array![6 => Float32x4, 7 => Float32x4, 8 => Float32x4, 9 => Float32x4, 10 => Float32x4, 11 => Float32x4];
        let of_line = wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x4];
        let buffers = [stream::<Vertex>(&of_vertex, false), stream::<Instance>(&of_instance, true)];
        let world = device.create_shader_module(wgpu::include_wgsl!("world.wgsl"));
        let opaque = Way {
            shader: &world,
            entries: ("place", Some("shade")),
            layouts: &all,
            buffers: &buffers,
            primitive: wgpu::PrimitiveState::default(),
            target: COLOR,
            samples: SAMPLES,
            blend: None,
            depth: Some((CompareFunction::Greater, true)),
        };
        let blended = Way {
            blend: Some(wgpu::BlendState::ALPHA_BLENDING),
            depth: Some((CompareFunction::GreaterEqual, false)),
            ..opaque
        };
        let front_faces = wgpu::PrimitiveState { cull_mode: Some(wgpu::Face::Back), ..opaque.primitive };
        let line_list = wgpu::PrimitiveState { topology: wgpu::PrimitiveTopology::LineList, ..opaque.primitive };
        let copy = Way {
            shader: &device.create_shader_module(wgpu::include_wgsl!("copy.wgsl")),
            entries: ("cover", Some(if screen.is_srgb() { "linear_color" } else { "gamma_color" })),
            layouts: &all[1..2],
            buffers: &[],
            target: screen,
            samples: 1,
            depth: None,
            ..opaque
        };
        Self {
            shadow: Way { entries: ("cast_shadow", None), layouts: &all[..2], samples: 1, ..opaque }.build(device),
            sky: Way { entries: ("cover", Some("paint_sky")), layouts: &all[..1], buffers: &[], ..blended }
                .build(device),
            opaque: opaque.build(device),
            blended: Way { primitive: front_faces, ..blended }.build(device),
            lines: Way {
                entries: ("place_line", Some("paint_line")),
                layouts: &all[..1],
                buffers: &[stream::<LineEnd>(&of_line, false)],
                primitive: line_list,
                ..blended
            }
            .build(device),
            copy: copy.build(device),
            samplers: [None, Some(CompareFunction::GreaterEqual)].map(|compare| sampler(device, compare)),
            layouts,
        }
    }

    pub fn bind_frame(&self, device: &wgpu::Device, view: &wgpu::Buffer, joints: &wgpu::Buffer) -> wgpu::BindGroup {
        bind(device, &self.layouts[0], [view.as_entire_binding(), joints.as_entire_binding()])
    }

    pub fn bind_texture(&self, device: &wgpu::Device, view: &wgpu::TextureView) -> wgpu::BindGroup {
        bind(
            device,
            &self.layouts[1],
            [BindingResource::TextureView(view), BindingResource::Sampler(&self.samplers[0])],
        )
    }

    pub fn bind_shadows(&self, device: &wgpu::Device, view: &wgpu::TextureView) -> wgpu::BindGroup {
        bind(
            device,
            &self.layouts[2],
            [BindingResource::TextureView(view), BindingResource::Sampler(&self.samplers[1])],
        )
    }
}

impl Way<'_> {
    fn build(self, device: &wgpu::Device) -> RenderPipeline {
        let layout =
            wgpu::PipelineLayoutDescriptor { label: None, bind_group_layouts: self.layouts, immediate_size: 0 };
        let targets = [Some(wgpu::ColorTargetState { blend: self.blend, ..self.target.into() })];
        let (module, (vertex, fragment)) = (self.shader, self.entries);
        device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(vertex),
            layout: Some(&device.create_pipeline_layout(&layout)),
            vertex: wgpu::VertexState {
                module,
                entry_point: Some(vertex),
                compilation_options: Default::default(),
                buffers: self.buffers,
            },
            fragment: fragment.map(|name| wgpu::FragmentState {
                module,
                entry_point: Some(name),
                compilation_options: Default::default(),
                targets: &targets,
            }),
            primitive: self.primitive,
            depth_stencil: self.depth.map(|(test, writes)| wgpu::DepthStencilState {
                format: DEPTH,
                depth_write_enabled: Some(writes),
                depth_compare: Some(test),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            multisample: wgpu::MultisampleState { count: self.samples, ..Default::default() },
            multiview_mask: None,
            cache: None,
        })
    }
}

fn stream<T>(attributes: &[wgpu::VertexAttribute], is_by_instance: bool) -> Option<wgpu::VertexBufferLayout<'_>> {
    let step_mode = if is_by_instance { wgpu::VertexStepMode::Instance } else { wgpu::VertexStepMode::Vertex };
    Some(wgpu::VertexBufferLayout { array_stride: size_of::<T>() as u64, step_mode, attributes })
}

fn layout(device: &wgpu::Device, types: [BindingType; 2]) -> BindGroupLayout {
    let entry = |(binding, ty)| wgpu::BindGroupLayoutEntry {
        binding,
        visibility: ShaderStages::VERTEX_FRAGMENT,
        ty,
        count: None,
    };
    let entries: Vec<_> = (0..).zip(types).map(entry).collect();
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries })
}

fn bind(device: &wgpu::Device, layout: &BindGroupLayout, resources: [BindingResource; 2]) -> wgpu::BindGroup {
    let entries: Vec<_> =
        (0..).zip(resources).map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }).collect();
    device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
}

fn sampler(device: &wgpu::Device, compare: Option<CompareFunction>) -> wgpu::Sampler {
    device.create_sampler(&wgpu::SamplerDescriptor {
        address_mode_u: wgpu::AddressMode::Repeat,
        address_mode_v: wgpu::AddressMode::Repeat,
        mag_filter: wgpu::FilterMode::Linear,
        min_filter: wgpu::FilterMode::Linear,
        mipmap_filter: wgpu::MipmapFilterMode::Linear,
        compare,
        ..Default::default()
    })
}
