//! The viewer's own wgpu device, which it lends to the library as a game does.

use eddyline::{Error, Gpu, Result};

use super::drawing::submit::failure;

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
