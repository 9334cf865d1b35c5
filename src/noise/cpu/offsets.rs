//! Where `f32` offsets lie in an octave's cells, in SIMD. A fused multiply-add gives a product's
//! rounding error exactly, so no `f64` is needed.

use super::axis::{Axes, Axis};
use crate::Samples;
use crate::noise::lattice::{AXIS_MULTIPLIERS, Lattice};
use crate::simd::*;

/// Adding this rounds an `f32` below 2²² to an integer, which lands in the low bits.
const ROUNDER: f32 = 1.5 * (1 << 23) as f32;

/// An octave's lattice, as seen from the offsets' origin.
#[derive(Clone, Copy)]
pub(crate) struct OffsetLattice {
    /// Cells a metre, and what rounding took off that.
    rate: [f32; 3],
    rate_rest: [f32; 3],
    /// The origin's fraction of its cell.
    start: [f32; 3],
    /// These count cells from the origin's, less the bits of [`ROUNDER`].
    salt: [u32; 3],
}

/// Some octaves, for one set of offsets.
pub(crate) struct OffsetLattices {
    pub all: Vec<OffsetLattice>,
    /// The longest offset that they can take, in metres.
    reach: f64,
}

impl OffsetLattices {
    /// `None` unless the samples are offsets and no lattice wraps.
    pub(crate) fn new<'a>(
        lattices: impl Iterator<Item = &'a Lattice> + Clone,
        samples: &Samples,
    ) -> Option<Self> {
        let origin = samples
            .origin()
            .filter(|_| lattices.clone().all(|lattice| lattice.period[0] == 0))?;
        let finest = lattices
            .clone()
            .map(|lattice| lattice.rate.max_element())
            .fold(0.0, f64::max);
        let of_lattice = |lattice: &Lattice| {
            let Lattice {
                rate, shift, salt, ..
            } = lattice.seen_from(origin);
            OffsetLattice {
                rate: rate.as_vec3().into(),
                rate_rest: (rate - rate.as_vec3().as_dvec3()).as_vec3().into(),
                start: shift.as_vec3().into(),
                salt: [0, 1, 2].map(|axis| {
                    salt[axis].wrapping_sub(ROUNDER.to_bits().wrapping_mul(AXIS_MULTIPLIERS[axis]))
                }),
            }
        };
        Some(Self {
            all: lattices.map(of_lattice).collect(),
            reach: f64::from(1 << 21) / finest,
        })
    }

    pub(crate) fn can_take(&self, level: Level, offsets: &Offsets) -> bool {
        has_fused_multiply_add(level) && offsets.longest <= self.reach
    }
}

impl OffsetLattice {
    #[inline(always)]
    pub(crate) fn locate<S: Simd>(&self, simd: S, axis: usize, offset: F<S>) -> Axis<S> {
        let rounded = offset.mul_add(self.rate[axis], ROUNDER);
        let rest = offset.mul_sub(self.rate[axis], rounded - ROUNDER)
            + offset.mul_add(self.rate_rest[axis], self.start[axis]);
        let carry = rest.floor();
        let low = (rounded + carry).to_bits() * AXIS_MULTIPLIERS[axis] + self.salt[axis];
        let high = low + U::<S>::splat(simd, AXIS_MULTIPLIERS[axis]);
        Axis::within([low ^ (low >> 15), high ^ (high >> 15)], rest - carry)
    }
}

impl Axes {
    /// Finds the cells of `offsets`, along each of the first axes.
    pub(crate) fn locate_offsets(
        all: &mut [Self],
        level: Level,
        lattice: &OffsetLattice,
        offsets: &Offsets,
    ) {
        dispatch!(level, simd => {
            for (axis, own) in all.iter_mut().enumerate() {
                // A copy, which the compiler keeps in registers.
                let lattice = *lattice;
                for at in vectors(simd, offsets.len) {
                    own.set(
                        simd,
                        at,
                        lattice.locate(simd, axis, offsets.axes[axis].get(simd, at)),
                    );
                }
            }
        });
    }
}
