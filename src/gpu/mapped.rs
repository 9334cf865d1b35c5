//! The bytes of mapped buffers. This is all that differs between the wgpu majors that the library
//! builds on.

use std::ops::RangeBounds;

use crate::error::contained;

/// wgpu 29 reports a failure by a panic, and later majors by a `Result`.
#[cfg(not(any(feature = "gpu", feature = "wgpu-30")))]
fn checked<View>(map: impl FnOnce() -> View) -> Result<View, String> {
    contained(map)
}

#[cfg(any(feature = "gpu", feature = "wgpu-30"))]
fn checked<View, Cause: ToString>(
    map: impl FnOnce() -> Result<View, Cause>,
) -> Result<View, String> {
    contained(map)?.map_err(|cause| cause.to_string())
}

pub(super) fn view(
    buffer: &wgpu::Buffer,
    range: impl RangeBounds<u64>,
) -> Result<wgpu::BufferView, String> {
    checked(|| buffer.get_mapped_range(range))
}

pub(super) fn view_mut(buffer: &wgpu::Buffer) -> Result<wgpu::BufferViewMut, String> {
    checked(|| buffer.get_mapped_range_mut(..))
}
