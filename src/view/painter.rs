//! The viewer's pipelines and targets: from a scene's layers to pixels.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use bytemuck::{Pod, Zeroable};
use eddyline::{Field, Gpu, Result, wgsl};
use font8x8::legacy::BASIC_LEGACY;
use glam::{Vec2, Vec4};
use wgpu::util::DeviceExt;
use wgpu::{BufferUsages, TextureFormat, TextureUsages};

use super::camera::{Camera, FOCAL};
use super::device::{self, guarded};

const SHADER: [&str; 11] = [
    wgsl::FLOW_MAP,
    wgsl::RANDOM,
    wgsl::SHAPES,
    include_str!("../../shaders/view/view.wgsl"),
    include_str!("../../shaders/view/ground.wgsl"),
    include_str!("../../shaders/view/water.wgsl"),
    include_str!("../../shaders/view/sea.wgsl"),
    include_str!("../../shaders/view/terrain.wgsl"),
    include_str!("../../shaders/view/river.wgsl"),
    include_str!("../../shaders/view/coast.wgsl"),
    include_str!("../../shaders/view/particles.wgsl"),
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
}

/// The twin of `Layer` in `view.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub(super) struct Layer {
    pub size: [u32; 3],
    pub channels: u32,
    pub numbers: [f32; 4],
}

/// The entry points of a vertex and of a fragment shader.
pub(super) type Style = [&'static str; 2];
pub(super) const SPRITES: Style = ["sprite_corner", "sprite"];

/// One draw.
pub(super) struct Drawing {
    pipeline: wgpu::RenderPipeline,
    bindings: wgpu::BindGroup,
    pub vertices: u32,
    /// Particles' buffers, and the rows in each.
    pub instances: Vec<(wgpu::Buffer, u32)>,
}

/// What one frame shows.
#[derive(Clone, Copy)]
pub(super) struct Shot {
    pub camera: Camera,
    pub time: f64,
    pub lines: bool,
    pub size: [u32; 2],
}

pub(super) struct Painter {
    pub gpu: Gpu,
    format: TextureFormat,
    samples: u32,
    module: wgpu::ShaderModule,
    layout: wgpu::BindGroupLayout,
    view: wgpu::Buffer,
    pipelines: Mutex<HashMap<Style, wgpu::RenderPipeline>>,
    /// The depth and the multisampled colour, at the last size drawn.
    targets: Mutex<Option<[wgpu::TextureView; 2]>>,
}

impl Painter {
    pub(super) fn new(gpu: &Gpu, format: TextureFormat, samples: u32) -> Self {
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
    pub(super) fn drawing(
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

    /// White `text` in the top left corner, on `backing`, wrapped to a picture of this `width`.
    pub(super) fn caption(&self, text: &str, backing: [f32; 4], width: u32) -> Result<Drawing> {
        let zoom = 1 + width / 1500;
        let most = ((width / zoom).saturating_sub(8) as usize / 8).max(1);
        let lines: Vec<Vec<char>> = text.lines().map(|line| line.chars().collect()).collect();
        let lines: Vec<_> = lines
            .iter()
            .flat_map(|line| line.chunks(most))
            .take(20)
            .collect();
        let columns = lines.iter().map(|line| line.len()).max().unwrap_or(1);
        let glyph = |character: char| {
            let rows = BASIC_LEGACY
                .get(character as usize)
                .unwrap_or(&BASIC_LEGACY[usize::from(b'?')]);
            Vec4::from(
                [0, 2, 4, 6].map(|row| f32::from(u16::from_le_bytes([rows[row], rows[row + 1]]))),
            )
        };
        let glyphs: Vec<_> = lines
            .iter()
            .flat_map(|line| (0..columns).map(|at| glyph(line.get(at).copied().unwrap_or(' '))))
            .collect();
        self.drawing(
            ["cover", "text"],
            Layer {
                size: [columns as u32, lines.len() as u32, 1],
                channels: zoom,
                numbers: backing,
            },
            &glyphs,
            &[],
        )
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

    fn texture(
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
    pub(super) fn paint<'a>(
        &self,
        mut encoder: wgpu::CommandEncoder,
        drawings: impl Iterator<Item = &'a Drawing>,
        extent: Vec2,
        shot: Shot,
        screen: &wgpu::TextureView,
    ) -> Result<()> {
        let Shot { camera, size, .. } = shot;
        let [right, up, ahead] = camera.axes().map(Into::into);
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

    /// What `paint` draws on a screen of this size, read back as RGB from 0 to 1.
    pub(super) fn picture(
        &self,
        size: [u32; 2],
        paint: impl FnOnce(&wgpu::TextureView) -> Result<()>,
    ) -> Result<Field> {
        let screen = guarded(&self.gpu, || self.texture(size, self.format, 1))?;
        paint(&screen)?;
        let [width, height] = size.map(|side| side as usize);
        // A copy's rows start at multiples of 256 bytes.
        let stride = width.next_multiple_of(64);
        let usage = BufferUsages::COPY_DST | BufferUsages::MAP_READ;
        let buffer = &guarded(&self.gpu, || {
            buffer(self.gpu.device(), &vec![0; 4 * stride * height], usage)
        })?;
        let layout = wgpu::TexelCopyBufferLayout {
            bytes_per_row: Some(4 * stride as u32),
            ..Default::default()
        };
        device::submit(&self.gpu, |encoder| {
            let texture = screen.texture();
            encoder.copy_texture_to_buffer(
                texture.as_image_copy(),
                wgpu::TexelCopyBufferInfo { buffer, layout },
                texture.size(),
            );
            encoder.map_buffer_on_submit(buffer, wgpu::MapMode::Read, .., drop);
            Ok(())
        })?;
        let bytes = buffer.get_mapped_range(..).map_err(device::failure)?;
        let texels: &[[u8; 4]] = bytemuck::cast_slice(&bytes);
        let order = if self.format.remove_srgb_suffix() == TextureFormat::Bgra8Unorm {
            [2, 1, 0]
        } else {
            [0, 1, 2]
        };
        let pixels = texels
            .chunks(stride)
            .flat_map(|row| &row[..width])
            .map(|texel| order.map(|at| f32::from(texel[at]) / 255.0));
        Field::new(&[height, width], 3, pixels.flatten().collect())
    }
}

fn uniform(device: &wgpu::Device, value: &impl Pod) -> wgpu::Buffer {
    buffer(
        device,
        bytemuck::bytes_of(value),
        BufferUsages::UNIFORM | BufferUsages::COPY_DST,
    )
}

fn buffer(device: &wgpu::Device, contents: &[u8], usage: BufferUsages) -> wgpu::Buffer {
    device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
        label: Some("view"),
        contents,
        usage,
    })
}
