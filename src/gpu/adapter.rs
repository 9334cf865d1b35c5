//! Finding and opening adapters.

use wgpu::DeviceType;

use super::{Gpu, failure};
use crate::Result;

pub(crate) struct Adapter(pub wgpu::Adapter);

impl Adapter {
    /// The adapters that run compute shaders, best first.
    pub(crate) async fn all() -> Vec<Self> {
        let descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
        // Debug builds would otherwise ask for validation layers, and run slower for it.
        let descriptor = wgpu::InstanceDescriptor {
            flags: wgpu::InstanceFlags::empty(),
            ..descriptor
        };
        Self::of(&wgpu::Instance::new(descriptor.with_env())).await
    }

    pub(crate) fn missing() -> crate::Error {
        failure(
            "no adapter found. Install a graphics driver (for a software one on Debian or \
             Ubuntu, mesa-vulkan-drivers), or bake with the CPU back end",
        )
    }

    /// The adapters of `instance` that run compute shaders, best first.
    pub(crate) async fn of(instance: &wgpu::Instance) -> Vec<Self> {
        let mut found = instance.enumerate_adapters(wgpu::Backends::all()).await;
        found.retain(|adapter| {
            adapter
                .get_downlevel_capabilities()
                .flags
                .contains(wgpu::DownlevelFlags::COMPUTE_SHADERS)
        });
        found.sort_by_key(|adapter| {
            let info = adapter.get_info();
            // SwiftShader takes many times as long as Mesa to compile a kernel.
            let is_slow = info.name.contains("SwiftShader");
            (
                is_software(&info),
                is_slow,
                info.backend == wgpu::Backend::Gl,
                info.device_type != DeviceType::DiscreteGpu,
            )
        });
        found.into_iter().map(Self).collect()
    }

    pub(crate) fn is_software(&self) -> bool {
        is_software(&self.0.get_info())
    }

    pub(crate) async fn open(&self) -> Result<Gpu> {
        let descriptor = wgpu::DeviceDescriptor {
            label: Some("eddyline"),
            required_features: self.0.features() & wgpu::Features::TIMESTAMP_QUERY,
            required_limits: self.0.limits(),
            ..Default::default()
        };
        let (device, queue) = self.0.request_device(&descriptor).await.map_err(failure)?;
        Ok(Gpu::from_device(&device, &queue))
    }
}

pub(super) fn is_software(info: &wgpu::AdapterInfo) -> bool {
    info.device_type == DeviceType::Cpu
}

pub(super) fn describe(info: &wgpu::AdapterInfo) -> String {
    let kind = if is_software(info) {
        "software adapter"
    } else {
        "GPU"
    };
    match info.name.as_str() {
        // A browser may keep the name to itself.
        "" => format!("{kind} ({:?})", info.backend),
        name => format!("{kind} ({name}, {:?})", info.backend),
    }
}

impl std::fmt::Display for Adapter {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&describe(&self.0.get_info()))
    }
}
