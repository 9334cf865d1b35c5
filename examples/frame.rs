//! One frame of your own, with eddyline's kernels inside it: your device, your encoder, your
//! texture.
//!
//! `cargo run --release --example frame` writes `frame.png`.

use eddyline::wgpu::{self, TextureUsages as Use};
use eddyline::{Gpu, GpuSea, Grid, Ocean, OceanSpec, Spectrum};

const SIDE: u32 = 768;
const SHADER: &str = "
    @group(0) @binding(0) var sea: texture_2d<f32>;

    @vertex fn corner(@builtin(vertex_index) index: u32) -> @builtin(position) vec4<f32> {
        return vec4(4.0 * vec2(f32(index & 1u), f32(index >> 1u)) - 1.0, 0.0, 1.0);
    }

    @fragment fn shade(@builtin(position) pixel: vec4<f32>) -> @location(0) vec4<f32> {
        let texel = textureLoad(sea, vec2<u32>(pixel.xy), 0); // the normal, then the foam
        let light = ease(EASE_IN_OUT_QUAD, 0.45 + dot(texel.xz, vec2(1.1, 0.6))).x;
        return vec4(mix(mix(vec3(0.02, 0.15, 0.28), vec3(0.25, 0.55, 0.66), light), vec3(0.95), texel.w), 1.0);
    }";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // What a game has already.
    let instance =
        wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let adapter = pollster::block_on(instance.request_adapter(&Default::default()))?;
    let (device, queue) = pollster::block_on(adapter.request_device(&Default::default()))?;
    let normals = texture(
        &device,
        wgpu::TextureFormat::Rgba16Float,
        Use::STORAGE_BINDING | Use::TEXTURE_BINDING,
    );
    let screen = texture(
        &device,
        wgpu::TextureFormat::Rgba8Unorm,
        Use::RENDER_ATTACHMENT | Use::COPY_SRC,
    );
    let (pipeline, bindings) = material(
        &device,
        &[eddyline::wgsl::EASING, SHADER].concat(),
        &normals,
    );

    // Once.
    let mut spec = OceanSpec::default();
    let grid = Grid::new([SIDE; 2], [0.0; 2], [90.0; 2])?;
    spec.spectrum = Some(Spectrum::from_height(1.6, 5.0));
    let mut sea = GpuSea::new(
        &Gpu::from_device(&device, &queue),
        &Ocean::new(&spec, &grid, 7)?,
        &grid,
    )?;

    // Each frame. Nothing here waits or reads back.
    let mut encoder = device.create_command_encoder(&Default::default());
    sea.encode(&mut encoder, 12.0)?;
    sea.field()
        .write_texture(&mut encoder, &normals, 3..7, 1.0, 0.0)?;
    let target = wgpu::RenderPassColorAttachment {
        view: &screen,
        depth_slice: None,
        resolve_target: None,
        ops: Default::default(),
    };
    let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &[Some(target)],
        ..Default::default()
    });
    pass.set_pipeline(&pipeline);
    pass.set_bind_group(0, &bindings, &[]);
    pass.draw(0..3, 0..1);
    drop(pass);
    queue.submit([encoder.finish()]);

    save(&device, &queue, screen.texture())
}

fn texture(device: &wgpu::Device, format: wgpu::TextureFormat, usage: Use) -> wgpu::TextureView {
    let descriptor = wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d {
            width: SIDE,
            height: SIDE,
            depth_or_array_layers: 1,
        },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage,
        view_formats: &[],
        texture_binding_view_dimension: None,
    };
    device
        .create_texture(&descriptor)
        .create_view(&Default::default())
}

fn material(
    device: &wgpu::Device,
    source: &str,
    view: &wgpu::TextureView,
) -> (wgpu::RenderPipeline, wgpu::BindGroup) {
    let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor {
        label: None,
        source: wgpu::ShaderSource::Wgsl(source.into()),
    });
    let targets = &[Some(wgpu::TextureFormat::Rgba8Unorm.into())];
    let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: None,
        vertex: wgpu::VertexState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            buffers: &[],
        },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            targets,
        }),
        primitive: Default::default(),
        depth_stencil: None,
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    });
    let entries = &[wgpu::BindGroupEntry {
        binding: 0,
        resource: wgpu::BindingResource::TextureView(view),
    }];
    let bindings = device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout: &pipeline.get_bind_group_layout(0),
        entries,
    });
    (pipeline, bindings)
}

fn save(
    device: &wgpu::Device,
    queue: &wgpu::Queue,
    screen: &wgpu::Texture,
) -> Result<(), Box<dyn std::error::Error>> {
    let size = u64::from(4 * SIDE * SIDE);
    let usage = wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST;
    let buffer = &device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size,
        usage,
        mapped_at_creation: false,
    });
    let layout = wgpu::TexelCopyBufferLayout {
        bytes_per_row: Some(4 * SIDE),
        ..Default::default()
    };
    let mut encoder = device.create_command_encoder(&Default::default());
    encoder.copy_texture_to_buffer(
        screen.as_image_copy(),
        wgpu::TexelCopyBufferInfo { buffer, layout },
        screen.size(),
    );
    queue.submit([encoder.finish()]);
    buffer.map_async(wgpu::MapMode::Read, .., drop);
    device.poll(wgpu::PollType::wait_indefinitely())?;
    Ok(image::save_buffer(
        "frame.png",
        &buffer.get_mapped_range(..)?,
        SIDE,
        SIDE,
        image::ColorType::Rgba8,
    )?)
}
