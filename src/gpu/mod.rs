//! What the WGSL kernels share: the device, chunked dispatch and read-back.

mod adapter;
mod binding;
mod blocking;
mod counts;
mod dispatch;
mod field;
mod field_read;
mod fixed;
mod job;
mod layout;
mod mapped;
mod pages;
mod pipeline;
mod read_back;
mod spares;
mod submit;
#[cfg(test)]
mod tests;
pub(crate) mod texture;
mod tile_cache;
mod tiles;
mod timing;

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Waker};

pub(crate) use crate::parallel::locked;
pub(crate) use adapter::Adapter;
pub(crate) use binding::Binding;
pub(crate) use blocking::Stream;
pub(crate) use counts::Counts;
pub(crate) use dispatch::{Dispatch, Owner, Pool};
#[cfg(test)]
pub(crate) use field::Chunk;
pub use field::GpuField;
pub(crate) use field_read::FieldReadBack;
pub(crate) use fixed::{Domain, Fixed, Scale, split_rate};
use fixed::{from_fixed, to_fixed};
pub(crate) use job::{Job, MAX_LOOPS, Output};
#[cfg(test)]
pub(crate) use layout::Layout;
pub(crate) use layout::shader_struct;
pub(crate) use pages::Pages;
pub(crate) use pipeline::{Entry, Shader, shader};
pub(crate) use read_back::ReadBack;
pub(crate) use submit::WORK_PER_SUBMISSION;
#[cfg(test)]
pub(crate) use tiles::Tile;
pub(crate) use tiles::{Record, Tables, Tabulate};

use crate::error::{by_reference, contained};
use crate::{Error, Result};

/// A wgpu device, with the pipelines compiled on it. Clones share them.
///
/// A kernel is compiled on first use, for the kinds of layer that its scene has. Times, amplitudes
/// and seeds never need another pipeline.
#[derive(Clone)]
pub struct Gpu(Arc<Shared>);

struct Shared {
    device: wgpu::Device,
    queue: wgpu::Queue,
    pipelines: Mutex<HashMap<pipeline::PipelineKey, pipeline::Pipeline>>,
    /// Buffers that are free to be used again, oldest first.
    spares: Mutex<Vec<wgpu::Buffer>>,
    counts: Mutex<Counts>,
    /// The times so far, while a benchmark measures.
    timing: Mutex<Option<timing::Timing>>,
}

impl Gpu {
    /// Opens the best adapter, hardware before software, with all of its limits. `WGPU_BACKEND`
    /// narrows the choice.
    ///
    /// # Errors
    /// If no adapter runs compute shaders.
    pub async fn request() -> Result<Self> {
        Adapter::all()
            .await
            .first()
            .ok_or_else(Adapter::missing)?
            .open()
            .await
    }

    /// The adapters of `instance` that run compute shaders, best first: hardware before software.
    pub async fn adapters(instance: &wgpu::Instance) -> Vec<wgpu::Adapter> {
        Adapter::of(instance)
            .await
            .into_iter()
            .map(|adapter| adapter.0)
            .collect()
    }

    /// Works on the caller's device, which needs wgpu's downlevel limits and no feature.
    pub fn from_device(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        Self(Arc::new(Shared {
            device: device.clone(),
            queue: queue.clone(),
            pipelines: Mutex::default(),
            spares: Mutex::default(),
            counts: Mutex::default(),
            timing: Mutex::default(),
        }))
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

    /// Whether `other` is a clone of this.
    pub(crate) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    /// Runs `work`, and turns what wgpu would panic over into an error.
    pub(crate) fn guarded<T>(&self, work: impl FnOnce() -> T) -> Result<T> {
        by_reference(work, |work| self.guard(work))
    }

    fn guard(&self, work: &mut dyn FnMut()) -> Result<()> {
        self.scoped(work).map_err(|cause| {
            if self.is_lost() {
                lost(cause)
            } else {
                failure(cause)
            }
        })
    }

    fn scoped<T>(&self, work: impl FnOnce() -> T) -> Result<T, String> {
        use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
        // A browser tells of errors later. A scope would hide them from the device's own handler.
        if cfg!(target_family = "wasm") {
            return contained(work);
        }
        let scopes = [Validation, Internal, OutOfMemory]
            .map(|filter| self.device().push_error_scope(filter));
        let value = contained(work);
        let errors: Vec<_> = scopes
            .into_iter()
            .rev()
            .filter_map(|scope| if_ready(scope.pop())?)
            .collect();
        errors.first().map_or(value, |error| {
            Err(error
                .to_string()
                .split_whitespace()
                .collect::<Vec<_>>()
                .join(" "))
        })
    }

    /// Whether the device is lost. It is found by a trial, since the device's one callback for this
    /// may be its owner's.
    fn is_lost(&self) -> bool {
        let usage = wgpu::BufferUsages::COPY_SRC;
        let descriptor = wgpu::BufferDescriptor {
            label: None,
            size: 4,
            usage,
            mapped_at_creation: true,
        };
        self.scoped(|| mapped::view(&self.device().create_buffer(&descriptor), ..).is_ok())
            != Ok(true)
    }
}

/// Native wgpu knows a scope's errors at once, so there is never a reason to wait for them.
fn if_ready<T>(future: impl Future<Output = T>) -> Option<T> {
    match std::pin::pin!(future).poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(value) => Some(value),
        Poll::Pending => None,
    }
}

pub(crate) fn failure(error: impl ToString) -> Error {
    Error::Gpu(error.to_string())
}

/// For what fails only when the device has gone, or has no memory left.
fn lost(cause: impl std::fmt::Display) -> Error {
    failure(format!(
        "the device was lost or is out of memory ({cause}); try again, or use the CPU back end"
    ))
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
