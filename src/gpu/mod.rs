//! What the WGSL kernels share: the device, chunked dispatch and read-back.

mod adapter;
mod binding;
mod dispatch;
mod field;
mod fixed;
mod layout;
mod pipeline;
mod submit;
pub(crate) mod texture;

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

pub(crate) use adapter::Adapter;
pub(crate) use binding::Binding;
pub(crate) use dispatch::{Dispatch, Pool};
#[cfg(test)]
pub(crate) use field::Chunk;
pub use field::GpuField;
pub(crate) use field::{Job, MOST_LOOPS, Output};
pub(crate) use fixed::{Domain, Fixed, Scale, split_rate};
use fixed::{from_fixed, to_fixed};
#[cfg(test)]
pub(crate) use layout::Layout;
pub(crate) use layout::shader_struct;
pub(crate) use pipeline::{Entry, Shader, shader};
pub(crate) use submit::Timing;

use crate::error::contained;
use crate::{Error, Result};

/// A wgpu device, with the pipelines compiled on it. Clones share them.
///
/// A kernel is compiled on first use, for the kinds of layer that its scene has. Times, amplitudes and
/// seeds never need another pipeline.
#[derive(Clone)]
pub struct Gpu(Arc<Shared>);

struct Shared {
    device: wgpu::Device,
    queue: wgpu::Queue,
    pipelines: Mutex<HashMap<pipeline::PipelineKey, pipeline::Pipeline>>,
    /// Present while a benchmark measures.
    timing: Mutex<Option<Timing>>,
}

impl Gpu {
    /// Opens the best adapter: hardware before software. `WGPU_BACKEND` narrows the choice.
    ///
    /// # Errors
    /// If no adapter runs compute shaders.
    pub fn new() -> Result<Self> {
        Adapter::all().first().ok_or_else(Adapter::missing)?.open()
    }

    /// Opens every adapter, best first.
    ///
    /// # Errors
    /// If one refuses to open.
    pub fn available() -> Result<Vec<Self>> {
        Adapter::all().iter().map(Adapter::open).collect()
    }

    pub(crate) fn hardware() -> Option<Self> {
        Adapter::all().iter().filter(|adapter| !adapter.is_software()).find_map(|adapter| adapter.open().ok())
    }

    /// Works on the caller's device, which needs wgpu's downlevel limits and no feature.
    pub fn from_device(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        let (device, queue) = (device.clone(), queue.clone());
        Self(Arc::new(Shared { device, queue, pipelines: Mutex::default(), timing: Mutex::default() }))
    }

    /// The device.
    pub fn device(&self) -> &wgpu::Device {
        &self.0.device
    }

    /// Its queue.
    pub fn queue(&self) -> &wgpu::Queue {
        &self.0.queue
    }

    /// Whether the adapter is a program on the CPU, such as lavapipe or WARP.
    pub fn is_software(&self) -> bool {
        adapter::is_software(&self.device().adapter_info())
    }

    /// Runs `work`, and turns what wgpu would panic over into an error.
    pub(crate) fn guarded<T>(&self, work: impl FnOnce() -> T) -> Result<T> {
        self.scoped(work).map_err(|cause| if self.is_lost() { lost(cause) } else { failure(cause) })
    }

    fn scoped<T>(&self, work: impl FnOnce() -> T) -> Result<T, String> {
        use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
        let scopes = [Validation, Internal, OutOfMemory].map(|filter| self.device().push_error_scope(filter));
        let value = contained(work);
        let errors: Vec<_> = scopes.into_iter().rev().filter_map(|scope| pollster::block_on(scope.pop())).collect();
        errors.first().map_or(value, |error| Err(error.to_string().split_whitespace().collect::<Vec<_>>().join(" ")))
    }

    /// By a trial, since the device's one callback for this may be its owner's.
    fn is_lost(&self) -> bool {
        let usage = wgpu::BufferUsages::COPY_SRC;
        let descriptor = wgpu::BufferDescriptor { label: None, size: 4, usage, mapped_at_creation: true };
        self.scoped(|| self.device().create_buffer(&descriptor).get_mapped_range(..).is_ok()) != Ok(true)
    }
}

fn failure(error: impl ToString) -> Error {
    Error::Gpu(error.to_string())
}

/// For what fails only when the device has gone, or has no memory left.
fn lost(cause: impl std::fmt::Display) -> Error {
    failure(format!("the device was lost or is out of memory ({cause}); try again, or use the CPU back end"))
}

impl std::fmt::Display for Gpu {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&adapter::describe(&self.device().adapter_info()))
    }
}

impl std::fmt::Debug for Gpu {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        std::fmt::Display::fmt(self, formatter)
    }
}
