//! The viewer's pipelines and targets: from a scene's layers to pixels.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use bytemuck::{Pod, Zeroable};
use eddyline::{Gpu, Result, wgsl};
use glam::{Vec2, Vec4};
use wgpu::util::DeviceExt;
use wgpu::{BufferUsages, TextureFormat, TextureUsages};

use super::camera::{Camera, FOCAL};
use super::overlay::{FullScales, Overlay, RAMP};
use super::submit::guarded;

const SHADER: [&str; 11] = [
    wgsl::FLOW_MAP,
    wgsl::RANDOM,
    wgsl::SHAPES,
    include_str!("../../../shaders/view/view.wgsl"),
    include_str!("../../../shaders/view/ground.wgsl"),
    include_str!("../../../shaders/view/water.wgsl"),
    include_str!("../../../shaders/view/sea.wgsl"),
    include_str!("../../../shaders/view/terrain.wgsl"),
    include_str!("../../../shaders/view/river.wgsl"),
    include_str!("../../../shaders/view/coast.wgsl"),
    include_str!("../../../shaders/view/particles.wgsl"),
];

/// The twin of `View` in `view.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
struct View {
    eye: [f32; 3],
    focal: f32,
    right: [f32; 3],
    time: f32,
    up: [f32; 3],
    lines: f32,
    ahead: [f32; 3],
    near: f32,
    screen: [f32; 2],
    extent: [f32; 2],
    overlay: f32,
    full_scale: f32,
    _padding: [f32; 2],
    ramp: [[f32; 4]; RAMP.len()],
}

/// The twin of `Layer` in `view.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct Layer {
    pub size: [u32; 3],
    pub channels: u32,
    pub numbers: [f32; 4],
}

/// The entry points of a vertex and of a fragment shader.
pub type Style = [&'static str; 2];
pub const SPRITES: Style = ["sprite_corner", "sprite"];

/// One draw.
pub struct Drawing {
    pipeline: wgpu::RenderPipeline,
    bindings: wgpu::BindGroup,
    pub vertices: u32,
    /// Particles' buffers, and the rows in each.
    pub instances: Vec<(wgpu::Buffer, u32)>,
}

/// What one frame shows.
#[derive(Clone, Copy)]
pub struct Shot {
    pub camera: Camera,
    pub time: f64,
    pub lines: bool,
    pub overlay: Overlay,
    pub size: [u32; 2],
}

pub struct Painter {
    pub gpu: Gpu,
    pub format: TextureFormat,
    samples: u32,
    module: wgpu::ShaderModule,
    layout: wgpu::BindGroupLayout,
    view: wgpu::Buffer,
    pipelines: Mutex<HashMap<Style, wgpu::RenderPipeline>>,
    /// The depth and the multisampled colour, at the last size drawn.
    targets: Mutex<Option<[wgpu::TextureView; 2]>>,
}

impl Painter {
    pub fn new(gpu: &Gpu, format: TextureFormat, samples: u32) -> Self {
        let device = gpu.device();
        let source = wgpu::ShaderSource::Wgsl(SHADER.concat().into());
        let entries = &[0, 1, 2, 3, 4].map(|binding| {
            let ty = if binding < 2 {
                wgpu::BufferBindingType::Uniform
            } else {
                wgpu::BufferBindingType::Storage { read_only: true }
            };
            let ty = wgpu::BindingType::Buffer {
                ty,
                has_dynamic_offset: false,
                min_binding_size: None,
            };
            wgpu::BindGroupLayoutEntry {
                binding,
                visibility: wgpu::ShaderStages::VERTEX_FRAGMENT,
                ty,
                count: None,
            }
        });
        Self {
            gpu: gpu.clone(),
            format,
            samples,
            module: device.create_shader_module(wgpu::ShaderModuleDescriptor {
                label: Some("view"),
                source,
            }),
            layout: device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
                label: None,
                entries,
            }),
            view: uniform(device, &View::default()),
            pipelines: Mutex::default(),
            targets: Mutex::default(),
        }
    }

    /// A triangle over the screen, until the caller says otherwise. `buffers` are `values` and
    /// `ripples` in the shader.
    pub fn drawing(
        &self,
        style: Style,
        layer: Layer,
        extras: &[Vec4],
        buffers: &[&wgpu::Buffer],
    ) -> Result<Drawing> {
        let device = self.gpu.device();
        guarded(&self.gpu, || {
            // A binding cannot be empty.
            let extras = if extras.is_empty() {
                &[Vec4::ZERO]
            } else {
                extras
            };
            let extras = buffer(device, bytemuck::cast_slice(extras), BufferUsages::STORAGE);
            let given = |index: usize| buffers.get(index).copied().unwrap_or(&extras);
            let layer = uniform(device, &layer);
            let entries = (0..).zip([&self.view, &layer, given(0), &extras, given(1)]);
            let entries: Vec<_> = entries
                .map(|(binding, it)| wgpu::BindGroupEntry {
                    binding,
                    resource: it.as_entire_binding(),
                })
                .collect();
            let mut pipelines = self
                .pipelines
                .lock()
                .unwrap_or_else(PoisonError::into_inner);
            Drawing {
                pipeline: pipelines
                    .entry(style)
                    .or_insert_with(|| self.pipeline(style))
                    .clone(),
                bindings: device.create_bind_group(&wgpu::BindGroupDescriptor {
                    label: None,
                    layout: &self.layout,
                    entries: &entries,
                }),
                vertices: 3,
                instances: Vec::new(),
            }
        })
    }

    fn pipeline(&self, style: Style) -> wgpu::RenderPipeline {
        let device = self.gpu.device();
        let module = &self.module;
        let attributes = &wgpu::vertex_attr_array![0 => Float32x4, 1 => Float32x4, 2 => Float32x4];
        let rows = [Some(wgpu::VertexBufferLayout {
            array_stride: 48,
            step_mode: wgpu::VertexStepMode::Instance,
            attributes,
        })];
        let target = wgpu::ColorTargetState {
            blend: Some(wgpu::BlendState::ALPHA_BLENDING),
            ..self.format.into()
        };
        let layout = wgpu::PipelineLayoutDescriptor {
            label: None,
            bind_group_layouts: &[Some(&self.layout)],
            immediate_size: 0,
        };
        let buffers = &rows[..usize::from(style == SPRITES)];
        device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(style[1]),
            layout: Some(&device.create_pipeline_layout(&layout)),
            vertex: wgpu::VertexState {
                module,
                entry_point: Some(style[0]),
                compilation_options: Default::default(),
                buffers,
            },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: Some(style[1]),
                compilation_options: Default::default(),
                targets: &[Some(target)],
            }),
            primitive: Default::default(),
            depth_stencil: Some(wgpu::DepthStencilState {
                format: TextureFormat::Depth32Float,
                depth_write_enabled: Some(style != SPRITES),
                depth_compare: Some(wgpu::CompareFunction::GreaterEqual),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            multisample: wgpu::MultisampleState {
                count: self.samples,
                ..Default::default()
            },
            multiview_mask: None,
            cache: None,
        })
    }

    pub fn texture(
        &self,
        [width, height]: [u32; 2],
        format: TextureFormat,
        sample_count: u32,
    ) -> wgpu::TextureView {
        let descriptor = wgpu::TextureDescriptor {
            label: Some("view"),
            size: wgpu::Extent3d {
                width,
                height,
                depth_or_array_layers: 1,
            },
            mip_level_count: 1,
            sample_count,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage: TextureUsages::RENDER_ATTACHMENT
                | if sample_count == 1 {
                    TextureUsages::COPY_SRC
                } else {
                    TextureUsages::empty()
                },
            view_formats: &[],
            texture_binding_view_dimension: None,
        };
        self.gpu
            .device()
            .create_texture(&descriptor)
            .create_view(&Default::default())
    }

    /// Draws after what `encoder` holds, and submits both. `extent` is that of the scene's ground,
    /// in metres.
    pub fn paint<'a>(
        &self,
        mut encoder: wgpu::CommandEncoder,
        drawings: impl Iterator<Item = &'a Drawing>,
        extent: Vec2,
        full_scales: FullScales,
        shot: Shot,
        screen: &wgpu::TextureView,
    ) -> Result<()> {
        let Shot { camera, size, .. } = shot;
        let [right, up, ahead] = camera.axes().map(Into::into);
        let full_scale = full_scales.of(shot.overlay);
        let view = View {
            eye: camera.eye().into(),
            focal: FOCAL * size[1] as f32,
            right,
            // A whole number of every animation's cycles, so that `f32` stays fine.
            time: shot.time.rem_euclid(240.0) as f32,
            up,
            lines: shot.lines.into(),
            ahead,
            near: camera.distance / 1e3,
            screen: size.map(|side| side as f32),
            extent: extent.into(),
            overlay: full_scale.map_or(0.0, |_| (shot.overlay as u8).into()),
            full_scale: full_scale.unwrap_or(1.0),
            _padding: [0.0; 2],
            ramp: RAMP.map(|color| color.extend(1.0).into()),
        };
        guarded(&self.gpu, || {
            self.gpu
                .queue()
                .write_buffer(&self.view, 0, bytemuck::bytes_of(&view));
            let mut targets = self.targets.lock().unwrap_or_else(PoisonError::into_inner);
            targets.take_if(|targets| {
                [targets[0].texture().width(), targets[0].texture().height()] != size
            });
            let [depth, color] = targets.get_or_insert_with(|| {
                [TextureFormat::Depth32Float, self.format]
                    .map(|it| self.texture(size, it, self.samples))
            });
            let (view, resolve_target) = if self.samples > 1 {
                (&*color, Some(screen))
            } else {
                (screen, None)
            };
            let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
                color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                    view,
                    depth_slice: None,
                    resolve_target,
                    ops: Default::default(),
                })],
                depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                    view: depth,
                    depth_ops: Some(Default::default()),
                    stencil_ops: None,
                }),
                ..Default::default()
            });
            for drawing in drawings {
                pass.set_pipeline(&drawing.pipeline);
                pass.set_bind_group(0, &drawing.bindings, &[]);
                for (buffer, rows) in &drawing.instances {
                    pass.set_vertex_buffer(0, buffer.slice(..));
                    pass.draw(0..6, 0..*rows);
                }
                if drawing.vertices > 0 {
                    pass.draw(0..drawing.vertices, 0..1);
                }
            }
            drop(pass);
            self.gpu.queue().submit([encoder.finish()]);
        })
    }
}

fn uniform(device: &wgpu::Device, value: &impl Pod) -> wgpu::Buffer {
    buffer(
        device,
        bytemuck::bytes_of(value),
        BufferUsages::UNIFORM | BufferUsages::COPY_DST,
    )
}

pub fn buffer(device: &wgpu::Device, contents: &[u8], usage: BufferUsages) -> wgpu::Buffer {
    device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
        label: Some("view"),
        contents,
        usage,
    })
}
