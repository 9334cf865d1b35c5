//! Running WGSL functions in a kernel of the tests' own.

use eddyline::glam::{DVec2, Vec4};
use eddyline::wgpu::{self, util::DeviceExt};
use eddyline::{Gpu, GpuField};

use crate::common::submit;

/// Runs a throwaway kernel once for each of `inputs`. `body` reads `input` and writes `result`:
/// arrays of vectors.
pub fn run_wgsl<const N: usize, const M: usize>(
    gpu: &Gpu,
    library: &str,
    body: &str,
    inputs: &[[Vec4; N]],
) -> Vec<[Vec4; M]> {
    run_wgsl_with(gpu, library, body, inputs, None)
}

/// An image of four floats a texel.
pub struct Texels {
    size: [u32; 2],
    values: Vec<[f32; 4]>,
}

impl Texels {
    pub fn of_exr(path: &std::path::Path) -> Self {
        let start = |size: exr::math::Vec2<usize>, _: &_| Self {
            size: [size.x() as u32, size.y() as u32],
            values: vec![[0.0; 4]; size.area()],
        };
        let set = |image: &mut Self, at: exr::math::Vec2<usize>, texel: (f32, f32, f32, f32)| {
            image.values[at.y() * image.size[0] as usize + at.x()] = texel.into();
        };
        let image = exr::prelude::read_first_rgba_layer_from_file(path, start, set).unwrap();
        image.layer_data.channel_data.pixels
    }

    fn upload(&self, gpu: &Gpu) -> wgpu::TextureView {
        let descriptor = wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d {
                width: self.size[0],
                height: self.size[1],
                depth_or_array_layers: 1,
            },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: wgpu::TextureFormat::Rgba32Float,
            usage: wgpu::TextureUsages::TEXTURE_BINDING,
            view_formats: &[],
            texture_binding_view_dimension: None,
        };
        let bytes = bytemuck::cast_slice(&self.values);
        let texture = gpu.device().create_texture_with_data(
            gpu.queue(),
            &descriptor,
            Default::default(),
            bytes,
        );
        texture.create_view(&Default::default())
    }
}

/// The same, where `body` may read `texels` as `test_texture`.
pub fn run_wgsl_with<const N: usize, const M: usize>(
    gpu: &Gpu,
    library: &str,
    body: &str,
    inputs: &[[Vec4; N]],
    texels: Option<&Texels>,
) -> Vec<[Vec4; M]> {
    let source = format!(
        "{library}
        @group(0) @binding(0) var<storage> test_inputs: array<array<vec4<f32>, {N}>>;
        @group(0) @binding(1) var<storage, read_write> test_results: array<array<vec4<f32>, {M}>>;
        @group(0) @binding(2) var test_texture: texture_2d<f32>;
        @compute @workgroup_size(1) fn main(@builtin(workgroup_id) id: vec3<u32>) {{
            let input = test_inputs[id.x];
            var result: array<vec4<f32>, {M}>;
            {body}
            test_results[id.x] = result;
        }}"
    );
    let device = gpu.device();
    let module = device.create_shader_module(wgpu::ShaderModuleDescriptor {
        label: None,
        source: wgpu::ShaderSource::Wgsl(source.into()),
    });
    let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: None,
        module: &module,
        entry_point: None,
        compilation_options: Default::default(),
        cache: None,
    });
    let contents = bytemuck::cast_slice(inputs);
    let usage = wgpu::BufferUsages::STORAGE;
    let given = device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
        label: None,
        contents,
        usage,
    });
    let results = GpuField::new(gpu, &vec![DVec2::ZERO; inputs.len()], 4 * M).unwrap();
    let entries = [(0, &given), (1, results.buffers().next().unwrap().1)];
    let entries = entries.map(|(binding, buffer)| wgpu::BindGroupEntry {
        binding,
        resource: buffer.as_entire_binding(),
    });
    let view = texels.map(|texels| texels.upload(gpu));
    let texture = view.iter().map(|view| wgpu::BindGroupEntry {
        binding: 2,
        resource: wgpu::BindingResource::TextureView(view),
    });
    let entries: Vec<_> = entries.into_iter().chain(texture).collect();
    let group = device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout: &pipeline.get_bind_group_layout(0),
        entries: &entries,
    });
    submit(gpu, |encoder| {
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &group, &[]);
        pass.dispatch_workgroups(inputs.len() as u32, 1, 1);
    });
    bytemuck::pod_collect_to_vec(results.read().unwrap().values())
}
