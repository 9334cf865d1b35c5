//! The host's side of `shaders/lib/fixed.wgsl`: positions as 32.32 fixed point.

use glam::DVec3;

use super::shader_struct;
use crate::Grid;

const ONE: f64 = (1u64 << 32) as f64;

/// `value` in 32.32, modulo 2³².
pub(super) fn to_fixed(value: f64) -> i64 {
    let whole = value as i64;
    (whole << 32).wrapping_add(((value - whole as f64) * ONE + 0.5f64.copysign(value)) as i64)
}

pub(super) fn from_fixed(fixed: i64) -> f64 {
    fixed as f64 / ONE
}

/// A factor's whole part modulo 2³², the first 32 bits of its fraction, and the rest.
pub(crate) fn split_rate(rate: f64) -> (u32, u32, f32) {
    let steps = (rate * ONE).floor();
    let bits = steps as i128;
    (
        (bits >> 32) as u32,
        bits as u32,
        ((rate * ONE - steps) / ONE) as f32,
    )
}

shader_struct!(Fixed {
    whole: [u32; 4],
    fraction: [u32; 4]
});
shader_struct!(Scale {
    whole: [u32; 4],
    high: [u32; 4],
    low: [f32; 4],
    shift: Fixed
});
shader_struct!(Domain {
    origin: Fixed,
    extent: Scale,
    per_extent: Scale
});

impl Fixed {
    pub(crate) fn new(value: DVec3) -> Self {
        let fixed = value.extend(0.0).to_array().map(to_fixed);
        Self {
            whole: fixed.map(|bits| (bits >> 32) as u32),
            fraction: fixed.map(|bits| bits as u32),
        }
    }
}

impl Scale {
    /// The map `position * rate + shift`, for rates from 0 to 2³¹.
    pub(crate) fn new(rate: DVec3, shift: DVec3) -> Self {
        let parts = rate.extend(0.0).to_array().map(split_rate);
        Self {
            whole: parts.map(|part| part.0),
            high: parts.map(|part| part.1),
            low: parts.map(|part| part.2),
            shift: Fixed::new(shift),
        }
    }
}

impl Domain {
    pub(crate) fn new(grid: &Grid) -> Self {
        Self::of_box(grid.origin(), grid.extent())
    }

    pub(crate) fn of_box(origin: DVec3, extent: DVec3) -> Self {
        Self {
            origin: Fixed::new(origin),
            extent: Scale::new(extent, DVec3::ZERO),
            per_extent: Scale::new(extent.recip(), DVec3::ZERO),
        }
    }
}
