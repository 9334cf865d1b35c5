//! WGSL curl noise, against central differences.

use eddyline::glam::{Vec3, Vec4};
use eddyline::wgpu::{self, util::DeviceExt};
use eddyline::*;

use crate::timing::{Limit, race};
use crate::{POINTS, curl, offsets};

pub fn curl_3d(gpu: &Gpu, cube: &Grid, points: &[Vec3]) -> Result<()> {
    let device = gpu.device();
    let wind = GpuFlow::new(gpu, &curl(64.0, 0.0, cube)?)?;
    let field = GpuField::new(gpu, offsets(points), 3)?;
    let run = |record: &dyn Fn(&mut wgpu::CommandEncoder)| {
        let mut encoder = device.create_command_encoder(&Default::default());
        record(&mut encoder);
        gpu.queue().submit([encoder.finish()]);
        device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
    };
    let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: None,
        module: &device.create_shader_module(wgpu::include_wgsl!("central_differences.wgsl")),
        entry_point: None,
        compilation_options: Default::default(),
        cache: None,
    });
    let padded: Vec<Vec4> = points.iter().map(|point| point.extend(0.0)).collect();
    let contents = bytemuck::cast_slice(&padded);
    let usage = wgpu::BufferUsages::STORAGE;
    let given = device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
        label: None,
        contents,
        usage,
    });
    let entries = [(0, &given), (1, field.buffers().next().unwrap().1)];
    let entries = &entries.map(|(binding, buffer)| wgpu::BindGroupEntry {
        binding,
        resource: buffer.as_entire_binding(),
    });
    let group = device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout: &pipeline.get_bind_group_layout(0),
        entries,
    });
    let theirs = |encoder: &mut wgpu::CommandEncoder| {
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &group, &[]);
        pass.dispatch_workgroups(POINTS as u32 / 64, 1, 1);
    };
    let name = format!("WGSL 3D curl, on the {gpu}");
    let ours = &mut || run(&|encoder| wind.encode(encoder, &field, 0.0).unwrap());
    race(
        &name,
        "central differences",
        3.0,
        Limit::None,
        ours,
        &mut || run(&theirs),
    );
    Ok(())
}
