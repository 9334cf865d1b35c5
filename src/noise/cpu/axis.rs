//! Where scattered points lie in an octave's cells, an axis at a time, in SIMD.

use crate::noise::lattice::{AXIS_MULTIPLIERS, Lattice, NEAR_CELLS};
use crate::simd::*;

/// One axis of a [`Lattice`].
#[derive(Clone, Copy)]
struct LatticeAxis {
    rate: f64,
    shift: f64,
    period: u32,
    multiplier: u32,
    salt: u32,
}

/// Where some samples lie in their cells, along one axis.
#[derive(Clone, Copy)]
pub(crate) struct Axis<S: Simd> {
    /// The hashes of the cell's two sides.
    pub hashes: [U<S>; 2],
    pub fraction: F<S>,
    pub fade: F<S>,
    pub fade_slope: F<S>,
}

impl<S: Simd> Axis<S> {
    /// `position` is the even samples, then the odd ones. Unless `ANY`, the lattice must be
    /// [plain](Lattice::is_plain_within) here. The bits are the same.
    #[inline(always)]
    fn new<const ANY: bool>(simd: S, lattice_axis: LatticeAxis, position: [S::f64s; 2]) -> Self {
        // Added to this, a coordinate has its fraction in the low word of an `f64`, and its cell in
        // the high.
        const SPLITTER: f64 = 6.0 * NEAR_CELLS;
        let LatticeAxis {
            rate,
            shift,
            period,
            multiplier,
            salt,
        } = lattice_axis;
        let start = lattice_axis.shift + SPLITTER;
        let mut words = [position[0].to_bits(); 2];
        let mut laps = [position[0].to_bits(); 2];
        for half in 0..2 {
            let mut start = S::f64s::splat(simd, start);
            if ANY {
                let lap = position[half]
                    .mul_add(rate, shift)
                    .mul_add(0.5 / NEAR_CELLS, ROUNDER);
                laps[half] = lap.to_bits();
                start = (lap - ROUNDER).mul_add(-2.0 * NEAR_CELLS, start);
            }
            words[half] = position[half].mul_add(rate, start).to_bits();
        }
        let mut cell: U<S> = high_words::<S>(words) - (SPLITTER.to_bits() >> 32) as u32;
        let fraction: F<S> = (low_words::<S>(words) >> 1).cast_signed().to_float();
        if ANY {
            cell += low_words::<S>(laps) * (2.0 * NEAR_CELLS) as u32;
        }
        let mut step = U::<S>::splat(simd, multiplier);
        if ANY && period != 0 {
            // Unsigned: below the period, the difference wraps to something larger.
            cell = cell.min(cell - period);
            cell = cell.min(cell - period);
            let to_first = U::<S>::splat(simd, 1u32.wrapping_sub(period).wrapping_mul(multiplier));
            step = cell.simd_eq(period - 1).select(to_first, step);
        }
        let low = cell * multiplier + salt;
        let high = low + step;
        Self::within(
            [low ^ (low >> 15), high ^ (high >> 15)],
            fraction * (1.0 / (1u32 << 31) as f32),
        )
    }

    #[inline(always)]
    pub(super) fn within(hashes: [U<S>; 2], t: F<S>) -> Self {
        let square = t * t;
        let bump = t - square;
        let fade = square * t * t.mul_add(6.0, -15.0).mul_add(t, 10.0);
        Self {
            hashes,
            fraction: t,
            fade,
            fade_slope: bump * bump * 30.0,
        }
    }
}

/// The low words of the even samples and the odd ones, put back in the samples' order. No word
/// crosses its vector, which is slow.
#[inline(always)]
fn low_words<S: Simd>([even, odd]: [S::u64s; 2]) -> U<S> {
    ((even & 0xffff_ffff) | (odd << 32)).bitcast()
}

#[inline(always)]
fn high_words<S: Simd>([even, odd]: [S::u64s; 2]) -> U<S> {
    ((even >> 32) | (odd & 0xffff_ffff_0000_0000)).bitcast()
}

/// For each side of a cell, the weights of its value and of its rise. Then their derivatives, per
/// cell.
pub(crate) type Weights = [[Lanes; 4]; 2];

/// An [`Axis`] for a whole batch. Working these out in a loop of their own keeps each loop's chain
/// of dependent instructions short enough for the processor to overlap its turns.
#[derive(Clone, Copy)]
pub(crate) struct Axes {
    /// The coordinates in metres: each vector's even samples, then its odd ones.
    coordinates: Lanes<f64>,
    pub hashes: [Lanes<u32>; 2],
    fraction: Lanes,
    fade: Lanes,
}

impl Default for Axes {
    fn default() -> Self {
        Self {
            coordinates: Lanes([0.0; BATCH]),
            hashes: [Lanes([0; BATCH]); 2],
            fraction: Lanes::ZERO,
            fade: Lanes::ZERO,
        }
    }
}

impl Axes {
    /// Takes the coordinates of `points` along each of the first axes.
    pub(crate) fn load(all: &mut [Self], level: Level, points: &Batch) {
        dispatch!(level, simd => {
            for (own, coordinates) in all.iter_mut().zip(&points.axes) {
                for at in vectors(simd, points.len) {
                    let [low, high] = coordinates.get(simd, at);
                    own.coordinates
                        .set_halves(simd, at, low.deinterleave(high).into());
                }
            }
        });
    }

    /// Finds the cells of the `points` that were loaded.
    pub(crate) fn locate(all: &mut [Self], level: Level, lattice: &Lattice, points: &Batch) {
        let locate = if lattice.is_plain_within(points.farthest) {
            Self::along::<false>
        } else {
            Self::along::<true>
        };
        all.iter_mut()
            .enumerate()
            .for_each(|(axis, own)| locate(own, level, lattice, axis, points));
    }

    fn along<const ANY: bool>(
        &mut self,
        level: Level,
        lattice: &Lattice,
        axis: usize,
        points: &Batch,
    ) {
        let Lattice {
            rate,
            shift,
            period,
            salt,
            ..
        } = lattice;
        let lattice_axis = LatticeAxis {
            rate: rate[axis],
            shift: shift[axis],
            period: period[axis],
            multiplier: AXIS_MULTIPLIERS[axis],
            salt: salt[axis],
        };
        dispatch!(level, simd => {
            // A copy, which the compiler keeps in registers.
            let own = lattice_axis;
            for at in vectors(simd, points.len) {
                self.set(
                    simd,
                    at,
                    Axis::new::<ANY>(simd, own, self.coordinates.get(simd, at)),
                );
            }
        });
    }

    #[inline(always)]
    pub(super) fn set<S: Simd>(&mut self, simd: S, at: usize, found: Axis<S>) {
        self.hashes[0].set(simd, at, found.hashes[0]);
        self.hashes[1].set(simd, at, found.hashes[1]);
        self.fraction.set(simd, at, found.fraction);
        self.fade.set(simd, at, found.fade);
    }

    pub(crate) fn weigh(&self, level: Level, len: usize, out: &mut Weights) {
        dispatch!(level, simd => {
            for at in vectors(simd, len) {
                let Axis {
                    fraction: t,
                    fade,
                    fade_slope: slope,
                    ..
                } = self.get(simd, at);
                let rest = splat(simd, 1.0) - fade;
                let back = t - 1.0;
                let weights = [
                    [rest, rest * t, fade, fade * back],
                    [
                        -slope,
                        (-slope).mul_add(t, rest),
                        slope,
                        slope.mul_add(back, fade),
                    ],
                ];
                for order in 0..2 {
                    for term in 0..4 {
                        out[order][term].set(simd, at, weights[order][term]);
                    }
                }
            }
        });
    }

    #[inline(always)]
    pub(crate) fn get<S: Simd>(&self, simd: S, at: usize) -> Axis<S> {
        let hashes = [self.hashes[0].get(simd, at), self.hashes[1].get(simd, at)];
        Axis {
            fade: self.fade.get(simd, at),
            ..Axis::within(hashes, self.fraction.get(simd, at))
        }
    }
}
