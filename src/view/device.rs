//! The viewer's own wgpu device, which it lends to the library as a game does.

use std::panic::{AssertUnwindSafe, catch_unwind};

use eddyline::{Error, Gpu, Result};

pub(super) fn failure(cause: impl ToString) -> Error {
    Error::Gpu(
        cause
            .to_string()
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" "),
    )
}

/// Runs `work`, and turns what wgpu would panic over into an error.
pub(super) fn guarded<T>(gpu: &Gpu, work: impl FnOnce() -> T) -> Result<T> {
    use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
    let scopes =
        [Validation, Internal, OutOfMemory].map(|filter| gpu.device().push_error_scope(filter));
    let value = catch_unwind(AssertUnwindSafe(work));
    let errors: Vec<_> = scopes
        .into_iter()
        .rev()
        .filter_map(|scope| pollster::block_on(scope.pop()))
        .collect();
    match errors.first() {
        Some(error) => Err(failure(error)),
        None => value.map_err(|_| failure("the device was lost")),
    }
}

/// Submits what `record` records, and waits for it.
pub(super) fn submit(
    gpu: &Gpu,
    record: impl FnOnce(&mut wgpu::CommandEncoder) -> Result<()>,
) -> Result<()> {
    guarded(gpu, || {
        let mut encoder = gpu.device().create_command_encoder(&Default::default());
        record(&mut encoder)?;
        gpu.queue().submit([encoder.finish()]);
        gpu.device()
            .poll(wgpu::PollType::wait_indefinitely())
            .map(drop)
            .map_err(failure)
    })?
}

/// Opens the best adapter that can draw on `surface` and run compute shaders.
pub(super) fn open(
    instance: &wgpu::Instance,
    surface: &wgpu::Surface,
) -> Result<(wgpu::Adapter, Gpu)> {
    let adapters = pollster::block_on(Gpu::adapters(instance));
    let adapter = adapters
        .into_iter()
        .find(|adapter| adapter.is_surface_supported(surface))
        .ok_or_else(no_adapter)?;
    let descriptor = wgpu::DeviceDescriptor {
        required_limits: adapter.limits(),
        ..Default::default()
    };
    let (device, queue) =
        pollster::block_on(adapter.request_device(&descriptor)).map_err(failure)?;
    Ok((adapter, Gpu::from_device(&device, &queue)))
}

pub(super) fn no_adapter() -> Error {
    failure(
        "no adapter found that can draw in a window. Install a graphics driver (for a \
         software one on Debian or Ubuntu, mesa-vulkan-drivers)",
    )
}
