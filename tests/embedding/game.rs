//! A game that has a wgpu of its own, and lends eddyline its device. `scripts/check_embedding` runs
//! it on each major.

use eddyline::{Backend, Curl, Flow, FlowSpec, Gpu, GpuSea, Grid, Ocean, OceanSpec, Spectrum};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let instance =
        wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let adapter = pollster::block_on(instance.request_adapter(&Default::default()))?;
    let (device, queue) = pollster::block_on(adapter.request_device(&Default::default()))?;
    let gpu = Gpu::from_device(&device, &queue);
    let grid = Grid::new([32, 32], [0.0; 2], [64.0; 2])?;

    let wind = FlowSpec::default().with_curl(Curl::new(16.0, 1.0));
    let flow = Flow::new(&wind, &[], &grid, 7, &Backend::cpu())?;
    let exact = flow.sample(&Backend::Reference, &grid, 1.0)?;
    assert_close(
        flow.sample(&Backend::Gpu(gpu.clone()), &grid, 1.0)?
            .values(),
        exact.values(),
    );

    let waves = OceanSpec::default().with_spectrum(Spectrum::from_height(1.0, 5.0).with_waves(16));
    let ocean = Ocean::new(&waves, &grid, 7)?;
    let mut sea = GpuSea::new(&gpu, &ocean, &grid)?;
    let mut encoder = device.create_command_encoder(&Default::default());
    sea.encode(&mut encoder, 2.0)?;
    queue.submit([encoder.finish()]);
    assert_close(
        sea.field().read()?.values(),
        ocean.sample(&Backend::Reference, &grid, 2.0)?.values(),
    );

    // A lost device is an error on every major. On wgpu 29, its caught panic is printed too.
    device.destroy();
    assert!(flow.sample(&Backend::Gpu(gpu), &grid, 1.0).is_err());
    Ok(())
}

fn assert_close(values: &[f32], exact: &[f32]) {
    let scale = exact.iter().fold(0.0, |top, value| value.abs().max(top));
    assert!(scale > 0.1 && values.len() == exact.len());
    assert!(
        values
            .iter()
            .zip(exact)
            .all(|(value, exact)| (value - exact).abs() <= 1e-4 * scale)
    );
}
