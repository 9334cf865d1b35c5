//! One octave of Perlin noise in SIMD, at scattered points. Its WGSL twin is `shaders/lib/perlin.wgsl`.

use super::PEAK;
use super::lattice::{AXIS_MULTIPLIERS, CORNER_MULTIPLIERS, Lattice, NEAR_CELLS};
use crate::simd::*;

/// Turns a corner's hash into its gradient.
pub(crate) trait Gradients: Copy {
    fn at<S: Simd, const D: usize>(self, simd: S, hash: U<S>) -> [F<S>; D];
}

/// The reference's tables of equally long gradients.
#[derive(Clone, Copy)]
pub(super) struct Compass;

impl Compass {
    /// What the gradients must be multiplied by.
    pub(super) fn scale<const D: usize>(self) -> f64 {
        (if D == 2 { 1.0 / f64::from(1 << 28) } else { 0.5 }) / PEAK[D - 2]
    }
}

impl Gradients for Compass {
    #[inline(always)]
    fn at<S: Simd, const D: usize>(self, simd: S, hash: U<S>) -> [F<S>; D] {
        // As the top byte of a float, these are 2 and -2.
        const P: u8 = 0x40;
        const N: u8 = 0xc0;
        const EDGES: [[u8; 16]; 3] = [
            [P, N, P, N, P, N, P, N, 0, 0, 0, 0, 0, 0, 0, 0],
            [P, P, N, N, 0, 0, 0, 0, P, N, P, N, 0, 0, 0, 0],
            [0, 0, 0, 0, P, P, N, N, P, P, N, N, 0, 0, 0, 0],
        ];
        let mut gradient = [splat(simd, 0.0); D];
        for axis in 0..D {
            gradient[axis] = if D == 2 {
                // A signed nibble an entry.
                let table = U::<S>::splat(simd, [0x73d9_9d37, 0x3773_d99d][axis]);
                ((table << ((hash >> 27) & 28)) & 0xf000_0000).cast_signed().to_float()
            } else {
                // A byte shuffle looks up the top byte, and a zero for each of the others.
                let entries: U<S> = (((hash >> 8) * 12) & 0x0f00_0000) | 0x000f_0f0f;
                let table = S::u8s::block_splat(fearless_simd::u8x16::load_array(simd, EDGES[axis]));
                table.swizzle_dyn_within_blocks(entries.bitcast::<S::u8s>()).bitcast()
            };
        }
        gradient
    }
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
    /// Unless `ANY`, the lattice must be [plain](Lattice::is_plain_within) here. The bits are the same.
    #[inline(always)]
    pub(crate) fn new<const ANY: bool>(simd: S, lattice: &Lattice, axis: usize, position: [S::f64s; 2]) -> Self {
        // Added to this, a coordinate has its fraction in the low word of an `f64`, and its cell in the high.
        const SPLITTER: f64 = 6.0 * NEAR_CELLS;
        let (rate, start) = (lattice.rate[axis], lattice.shift[axis] + SPLITTER);
        let (mut words, mut laps) = ([position[0].to_bits(); 2], [position[0].to_bits(); 2]);
        for half in 0..2 {
            let mut start = S::f64s::splat(simd, start);
            if ANY {
                let lap = position[half].mul_add(rate, lattice.shift[axis]).mul_add(0.5 / NEAR_CELLS, ROUNDER);
                (laps[half], start) = (lap.to_bits(), (lap - ROUNDER).mul_add(-2.0 * NEAR_CELLS, start));
            }
            words[half] = position[half].mul_add(rate, start).to_bits();
        }
        let mut cell: U<S> = (words[0] >> 32).narrow(words[1] >> 32) - (SPLITTER.to_bits() >> 32) as u32;
        let fraction: F<S> = (words[0].narrow(words[1]) >> 1).cast_signed().to_float();
        if ANY {
            cell += laps[0].narrow(laps[1]) * (2.0 * NEAR_CELLS) as u32;
        }
        let (period, multiplier) = (lattice.period[axis], AXIS_MULTIPLIERS[axis]);
        let mut step = U::<S>::splat(simd, multiplier);
        if ANY && period != 0 {
            // Unsigned: below the period, the difference wraps to something larger.
            cell = cell.min(cell - period);
            cell = cell.min(cell - period);
            let to_first = U::<S>::splat(simd, 1u32.wrapping_sub(period).wrapping_mul(multiplier));
            step = cell.simd_eq(period - 1).select(to_first, step);
        }
        let low = cell * multiplier + lattice.salt[axis];
        let high = low + step;
        Self::within([low ^ (low >> 15), high ^ (high >> 15)], fraction * (1.0 / (1u32 << 31) as f32))
    }

    #[inline(always)]
    pub(crate) fn within(hashes: [U<S>; 2], t: F<S>) -> Self {
        let square = t * t;
        let bump = t - square;
        let fade = square * t * t.mul_add(6.0, -15.0).mul_add(t, 10.0);
        Self { hashes, fraction: t, fade, fade_slope: bump * bump * 30.0 }
    }
}

#[inline(always)]
pub(crate) fn hash_corner<S: Simd>(_: S, axes: U<S>) -> U<S> {
    let mixed = axes * CORNER_MULTIPLIERS[0];
    (mixed ^ (mixed >> 15)) * CORNER_MULTIPLIERS[1]
}

/// A value with its gradient, per cell.
#[derive(Clone, Copy)]
pub(crate) struct Jet<S: Simd, const D: usize> {
    pub value: F<S>,
    pub gradient: [F<S>; D],
}

impl<S: Simd, const D: usize> Jet<S, D> {
    /// Fades from `self` to `high` along axis `along`.
    #[inline(always)]
    fn blend(mut self, high: Self, axis: &Axis<S>, along: usize) -> Self {
        let rise = high.value - self.value;
        self.value = axis.fade.mul_add(rise, self.value);
        for component in 0..D {
            let low = self.gradient[component];
            self.gradient[component] = axis.fade.mul_add(high.gradient[component] - low, low);
        }
        self.gradient[along] = axis.fade_slope.mul_add(rise, self.gradient[along]);
        self
    }
}

/// The cells of a vector of samples, in one octave.
pub(crate) struct Cell<S: Simd, const D: usize> {
    axes: [Axis<S>; D],
    /// Bit `a` of the index is the corner's side on axis `a`.
    hashes: [U<S>; 8],
}

impl<S: Simd, const D: usize> Cell<S, D> {
    #[inline(always)]
    pub(crate) fn new<const ANY: bool>(simd: S, lattice: &Lattice, points: &Batch, at: usize) -> Self {
        let mut axes = [Axis::new::<ANY>(simd, lattice, 0, points.axes[0].get(simd, at)); D];
        axes[1] = Axis::new::<ANY>(simd, lattice, 1, points.axes[1].get(simd, at));
        if D == 3 {
            axes[D - 1] = Axis::new::<ANY>(simd, lattice, 2, points.axes[2].get(simd, at));
        }
        let mut hashes = [U::<S>::splat(simd, 0); 8];
        for corner in 0..1 << D {
            for axis in 0..D {
                hashes[corner] ^= axes[axis].hashes[(corner >> axis) & 1];
            }
            hashes[corner] = hash_corner(simd, hashes[corner]);
        }
        Self { axes, hashes }
    }

    #[inline(always)]
    pub(crate) fn perlin(&self, simd: S, gradients: impl Gradients) -> Jet<S, D> {
        let near = self.face(simd, gradients, 0);
        if D == 2 { near } else { near.blend(self.face(simd, gradients, 4), &self.axes[D - 1], D - 1) }
    }

    #[inline(always)]
    fn face(&self, simd: S, gradients: impl Gradients, corner: usize) -> Jet<S, D> {
        self.edge(simd, gradients, corner).blend(self.edge(simd, gradients, corner + 2), &self.axes[1], 1)
    }

    #[inline(always)]
    fn edge(&self, simd: S, gradients: impl Gradients, corner: usize) -> Jet<S, D> {
        self.ramp(simd, gradients, corner).blend(self.ramp(simd, gradients, corner + 1), &self.axes[0], 0)
    }

    #[inline(always)]
    fn ramp(&self, simd: S, gradients: impl Gradients, corner: usize) -> Jet<S, D> {
        let gradient = gradients.at::<S, D>(simd, self.hashes[corner]);
        let mut value = gradient[0] * (self.axes[0].fraction - (corner & 1) as f32);
        for axis in 1..D {
            value = gradient[axis].mul_add(self.axes[axis].fraction - ((corner >> axis) & 1) as f32, value);
        }
        Jet { value, gradient }
    }
}
