//! Buffers that are kept for the next call, since a new one must be allocated, mapped and zeroed.

use std::ops::Deref;

use wgpu::BufferUsages;

use super::{Gpu, locked};
use crate::Result;

/// The oldest spares are dropped beyond this many bytes in all.
const MAX_SPARE_BYTES: u64 = 256 << 20;

/// A buffer that goes back to its device's spares when dropped. It holds whatever its last user
/// left.
#[derive(Debug)]
pub(super) struct Borrowed {
    gpu: Gpu,
    buffer: wgpu::Buffer,
    /// False while it must not be lent again, as when a mapping is still on its way.
    pub is_reusable: bool,
}

impl Gpu {
    /// A buffer of at least `bytes`.
    pub(super) fn borrow(&self, bytes: usize, usage: BufferUsages) -> Result<Borrowed> {
        // Eight sizes to a doubling, so that calls of nearly the same size share buffers.
        let step = (bytes.next_power_of_two() / 16).max(256);
        let size = bytes
            .max(1)
            .next_multiple_of(step)
            .min(self.binding_limit().max(bytes));
        let mut spares = locked(&self.0.spares);
        let found = spares
            .iter()
            .rposition(|spare| spare.size() == size as u64 && spare.usage() == usage);
        let spare = found.map(|index| spares.remove(index));
        drop(spares);
        let buffer = spare.map_or_else(|| self.buffer(size, usage, false), Ok)?;
        Ok(Borrowed {
            gpu: self.clone(),
            buffer,
            is_reusable: true,
        })
    }
}

impl Deref for Borrowed {
    type Target = wgpu::Buffer;

    fn deref(&self) -> &wgpu::Buffer {
        &self.buffer
    }
}

impl Drop for Borrowed {
    fn drop(&mut self) {
        if !self.is_reusable {
            return;
        }
        let mut spares = locked(&self.gpu.0.spares);
        spares.push(self.buffer.clone());
        while spares.iter().map(wgpu::Buffer::size).sum::<u64>() > MAX_SPARE_BYTES {
            spares.remove(0);
        }
    }
}
