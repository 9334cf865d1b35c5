//! What kernels read and write: buffers, textures, and values that are new on each call.

use std::ops::Range;
use std::sync::Arc;

use bytemuck::Pod;
use wgpu::BufferUsages;

use super::{Gpu, failure, lost};
use crate::Result;

/// A resource, bound at its place in a list.
#[derive(Clone, Debug)]
pub(crate) enum Binding {
    /// A place that this entry point does not use.
    Unused,
    /// A uniform buffer that was uploaded once.
    Constant(wgpu::Buffer),
    Read(wgpu::Buffer),
    Write(wgpu::Buffer),
    /// These bytes of a buffer, to read.
    ReadRange(wgpu::Buffer, Range<u64>),
    /// These bytes of a buffer, to write.
    WriteRange(wgpu::Buffer, Range<u64>),
    /// A storage texture, to write.
    Image(wgpu::TextureView),
    /// Bytes for the start of a buffer of `size`, which the dispatch has to itself. So calls that
    /// are recorded into one encoder cannot overwrite one another's parameters.
    Fresh {
        bytes: Arc<[u8]>,
        size: usize,
        usage: BufferUsages,
    },
}

impl Binding {
    pub(crate) fn uniform(value: &impl Pod) -> Self {
        Self::uniform_list(std::slice::from_ref(value), 1)
    }

    /// A uniform array of `len` items, which starts with `items`. All threads read the same item at
    /// once, which a uniform buffer serves fastest.
    pub(crate) fn uniform_list<T: Pod>(items: &[T], len: usize) -> Self {
        // GL rounds a uniform block up to 16 bytes.
        let size = (len * size_of::<T>()).next_multiple_of(16);
        Self::Fresh {
            bytes: bytemuck::cast_slice(items).into(),
            size,
            usage: BufferUsages::UNIFORM,
        }
    }

    /// A storage array that starts with `items`.
    pub(crate) fn list<T: Pod>(items: &[T]) -> Self {
        let size = items.len().next_power_of_two() * size_of::<T>();
        Self::Fresh {
            bytes: bytemuck::cast_slice(items).into(),
            size,
            usage: BufferUsages::STORAGE,
        }
    }

    /// Whether a bind group that was made for `other` serves for this too.
    pub(super) fn fits(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Unused, Self::Unused) => true,
            (Self::Constant(a), Self::Constant(b))
            | (Self::Read(a), Self::Read(b))
            | (Self::Write(a), Self::Write(b)) => a == b,
            (Self::ReadRange(a, bytes), Self::ReadRange(b, others))
            | (Self::WriteRange(a, bytes), Self::WriteRange(b, others)) => {
                a == b && bytes == others
            }
            (Self::Image(a), Self::Image(b)) => a == b,
            (Self::Fresh { size, .. }, Self::Fresh { size: other, .. }) => size == other,
            _ => false,
        }
    }

    pub(super) fn layout(&self) -> Option<wgpu::BindingType> {
        let ty = match self {
            Self::Unused => return None,
            Self::Constant(_)
            | Self::Fresh {
                usage: BufferUsages::UNIFORM,
                ..
            } => wgpu::BufferBindingType::Uniform,
            Self::Read(_) | Self::ReadRange(..) | Self::Fresh { .. } => {
                wgpu::BufferBindingType::Storage { read_only: true }
            }
            Self::Write(_) | Self::WriteRange(..) => {
                wgpu::BufferBindingType::Storage { read_only: false }
            }
            Self::Image(view) => {
                let is_volume = view.texture().dimension() == wgpu::TextureDimension::D3;
                return Some(wgpu::BindingType::StorageTexture {
                    access: wgpu::StorageTextureAccess::WriteOnly,
                    format: view.texture().format(),
                    view_dimension: [
                        wgpu::TextureViewDimension::D2,
                        wgpu::TextureViewDimension::D3,
                    ][usize::from(is_volume)],
                });
            }
        };
        Some(wgpu::BindingType::Buffer {
            ty,
            has_dynamic_offset: false,
            min_binding_size: None,
        })
    }

    /// Fresh bytes take the next of `buffers`.
    pub(super) fn resource<'a>(
        &'a self,
        buffers: &mut std::slice::Iter<'a, wgpu::Buffer>,
    ) -> Option<wgpu::BindingResource<'a>> {
        Some(match self {
            Self::Unused => return None,
            Self::Constant(buffer) | Self::Read(buffer) | Self::Write(buffer) => {
                buffer.as_entire_binding()
            }
            Self::ReadRange(buffer, bytes) | Self::WriteRange(buffer, bytes) => {
                let size = wgpu::BufferSize::new(bytes.end - bytes.start);
                wgpu::BindingResource::Buffer(wgpu::BufferBinding {
                    buffer,
                    offset: bytes.start,
                    size,
                })
            }
            Self::Image(view) => wgpu::BindingResource::TextureView(view),
            Self::Fresh { .. } => buffers
                .next()
                .expect("a buffer for each fresh binding")
                .as_entire_binding(),
        })
    }
}

impl Gpu {
    /// The most bytes that one binding holds. Drivers index a buffer by signed 32-bit offsets,
    /// hence the cap.
    pub(crate) fn binding_limit(&self) -> usize {
        let limits = self.device().limits();
        limits
            .max_storage_buffer_binding_size
            .min(limits.max_buffer_size)
            .min(1 << 30) as usize
    }

    pub(super) fn buffer(
        &self,
        bytes: usize,
        usage: BufferUsages,
        mapped_at_creation: bool,
    ) -> Result<wgpu::Buffer> {
        let limit = self.device().limits().max_buffer_size;
        if bytes as u64 > limit {
            let needed = bytes.div_ceil(1 << 20);
            let limit = limit >> 20;
            return Err(failure(format!(
                "this needs a buffer of {needed} MiB and the device allows \
                 {limit} MiB; use the CPU back end"
            )));
        }
        self.count(|counts| counts.buffers += 1);
        let descriptor = wgpu::BufferDescriptor {
            label: Some("eddyline"),
            size: bytes as u64,
            usage,
            mapped_at_creation,
        };
        self.guarded(|| self.device().create_buffer(&descriptor))
    }

    /// A storage buffer of `len` zeroed words.
    pub(crate) fn zeroed(&self, len: usize) -> Result<wgpu::Buffer> {
        let usage = BufferUsages::STORAGE
            | BufferUsages::VERTEX
            | BufferUsages::COPY_SRC
            | BufferUsages::COPY_DST;
        self.buffer(4 * len.max(4), usage, false)
    }

    /// Overwrites the start of a buffer, before the next submission.
    pub(crate) fn write<T: Pod>(&self, buffer: &wgpu::Buffer, items: &[T]) -> Result<()> {
        self.guarded(|| {
            self.queue()
                .write_buffer(buffer, 0, bytemuck::cast_slice(items))
        })
    }

    /// A storage buffer of `items`. A binding cannot be empty, so none gives one zeroed item.
    pub(crate) fn storage<T: Pod>(&self, items: &[T]) -> Result<wgpu::Buffer> {
        let placeholder = [T::zeroed()];
        let bytes: &[u8] = bytemuck::cast_slice(if items.is_empty() {
            &placeholder
        } else {
            items
        });
        let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        let buffer = self.buffer(bytes.len(), usage, true)?;
        super::mapped::view_mut(&buffer)
            .map_err(lost)?
            .copy_from_slice(bytes);
        self.guarded(|| buffer.unmap()).map(|()| buffer)
    }

    /// As [`Binding::uniform_list`], uploaded once.
    pub(crate) fn constant_list<T: Pod>(&self, items: &[T], len: usize) -> Result<Binding> {
        let size = (len * size_of::<T>()).next_multiple_of(16);
        let buffer = self.buffer(size, BufferUsages::UNIFORM | BufferUsages::COPY_DST, false)?;
        self.write(&buffer, items)
            .map(|()| Binding::Constant(buffer))
    }

    /// `items`, uploaded once.
    pub(crate) fn list<T: Pod>(&self, items: &[T]) -> Result<Binding> {
        self.storage(items).map(Binding::Read)
    }
}
