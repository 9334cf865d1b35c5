//! One octave of Perlin noise in SIMD, at scattered points. Its WGSL twin is
//! `shaders/lib/perlin.wgsl`.

use super::axis::{Axes, Axis};
use crate::noise::PEAK;
use crate::noise::evolution::Drift;
use crate::noise::lattice::CORNER_MULTIPLIER;
use crate::simd::*;

/// Turns a corner's hash into its gradient.
pub(crate) trait Gradients: Copy {
    fn at<S: Simd, const D: usize>(self, simd: S, hash: U<S>) -> [F<S>; D];
}

/// The reference's tables of equally long gradients.
#[derive(Clone, Copy)]
pub(super) struct TableGradients;

impl TableGradients {
    /// What the gradients must be multiplied by.
    pub(super) fn scale<const D: usize>(self) -> f64 {
        (if D == 2 { 1.0 } else { 0.5 }) / PEAK[D - 2]
    }
}

impl Gradients for TableGradients {
    #[inline(always)]
    fn at<S: Simd, const D: usize>(self, simd: S, hash: U<S>) -> [F<S>; D] {
        // A byte shuffle looks up the bytes of a float. As the top byte, these two make 2 and -2.
        const P: u8 = 0x40;
        const N: u8 = 0xc0;
        // As the second byte, these two turn that 2 into 7 and into 3.
        const LONG: u8 = 0xe0;
        const SHORT: u8 = 0x40;
        const FLAT: [[u8; 16]; 2] = [
            [P, P, N, N, LONG, SHORT, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0],
            [P, N, P, N, SHORT, LONG, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0],
        ];
        const EDGES: [[u8; 16]; 3] = [
            [P, N, P, N, P, N, P, N, 0, 0, 0, 0, 0, 0, 0, 0],
            [P, P, N, N, 0, 0, 0, 0, P, N, P, N, 0, 0, 0, 0],
            [0, 0, 0, 0, P, P, N, N, P, P, N, N, 0, 0, 0, 0],
        ];
        let mixed = hash * CORNER_MULTIPLIER;
        let entries: U<S> = if D == 2 {
            ((mixed >> 6) & 0x0301_0000) | 0x0004_0f0f
        } else {
            (((mixed >> 8) * 12) & 0x0f00_0000) | 0x000f_0f0f
        };
        let mut gradient = [splat(simd, 0.0); D];
        for axis in 0..D {
            let table = fearless_simd::u8x16::load_array(
                simd,
                if D == 2 { FLAT[axis] } else { EDGES[axis] },
            );
            gradient[axis] = S::u8s::block_splat(table)
                .swizzle_dyn_within_blocks(entries.bitcast::<S::u8s>())
                .bitcast();
        }
        gradient
    }
}

/// A drifting gradient's parts are drawn as 32-bit integers.
pub(crate) const DRAW_SCALE: f64 = 1.0 / (1u64 << 31) as f64;

/// A [`Drift`] as gradients. Unless `SEVERAL`, it must be [single](Drift::is_single).
#[derive(Clone, Copy)]
pub(crate) struct RandomGradients<const SEVERAL: bool> {
    multipliers: [[u32; 3]; 3],
    weights: [f32; 3],
}

impl<const SEVERAL: bool> RandomGradients<SEVERAL> {
    pub(crate) fn new(drift: &Drift) -> Self {
        Self {
            multipliers: drift.multipliers,
            weights: drift.weights.map(|weight| weight as f32),
        }
    }

    #[inline(always)]
    fn draw<S: Simd>(&self, hash: U<S>, draw: usize, axis: usize) -> F<S> {
        (hash * self.multipliers[draw][axis])
            .cast_signed()
            .to_float()
    }
}

impl<const SEVERAL: bool> Gradients for RandomGradients<SEVERAL> {
    #[inline(always)]
    fn at<S: Simd, const D: usize>(self, simd: S, hash: U<S>) -> [F<S>; D] {
        let mut gradient = [splat(simd, 0.0); D];
        for axis in 0..D {
            gradient[axis] = self.draw::<S>(hash, 0, axis);
            if SEVERAL {
                gradient[axis] = self
                    .draw::<S>(hash, 1, axis)
                    .mul_add(self.weights[1], gradient[axis] * self.weights[0]);
            }
        }
        if SEVERAL && self.weights[2] != 0.0 {
            for axis in 0..D {
                gradient[axis] = self
                    .draw::<S>(hash, 2, axis)
                    .mul_add(self.weights[2], gradient[axis]);
            }
        }
        gradient
    }
}

/// Noise's gradients: drifting ones, or the tables'.
impl Gradients for Option<RandomGradients<true>> {
    #[inline(always)]
    fn at<S: Simd, const D: usize>(self, simd: S, hash: U<S>) -> [F<S>; D] {
        match self {
            Some(drifting) => drifting.at::<S, D>(simd, hash),
            None => TableGradients.at::<S, D>(simd, hash),
        }
    }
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
}

impl<S: Simd, const D: usize> Cell<S, D> {
    #[inline(always)]
    pub(crate) fn new(simd: S, located: &[Axes; D], at: usize) -> Self {
        let mut axes = [located[0].get(simd, at); D];
        for axis in 1..D {
            axes[axis] = located[axis].get(simd, at);
        }
        Self { axes }
    }

    #[inline(always)]
    pub(crate) fn perlin(&self, simd: S, gradients: impl Gradients) -> Jet<S, D> {
        let near = self.face(simd, gradients, 0);
        if D == 2 {
            near
        } else {
            near.blend(self.face(simd, gradients, 4), &self.axes[D - 1], D - 1)
        }
    }

    #[inline(always)]
    fn face(&self, simd: S, gradients: impl Gradients, corner: usize) -> Jet<S, D> {
        self.edge(simd, gradients, corner).blend(
            self.edge(simd, gradients, corner + 2),
            &self.axes[1],
            1,
        )
    }

    #[inline(always)]
    fn edge(&self, simd: S, gradients: impl Gradients, corner: usize) -> Jet<S, D> {
        self.ramp(simd, gradients, corner).blend(
            self.ramp(simd, gradients, corner + 1),
            &self.axes[0],
            0,
        )
    }

    /// Bit `a` of `corner` is its side on axis `a`.
    #[inline(always)]
    fn ramp(&self, simd: S, gradients: impl Gradients, corner: usize) -> Jet<S, D> {
        let mut hash = U::<S>::splat(simd, 0);
        for axis in (0..D).rev() {
            hash ^= self.axes[axis].hashes[(corner >> axis) & 1];
        }
        let gradient = gradients.at::<S, D>(simd, hash);
        let mut value = gradient[0] * (self.axes[0].fraction - (corner & 1) as f32);
        for axis in 1..D {
            value = gradient[axis].mul_add(
                self.axes[axis].fraction - ((corner >> axis) & 1) as f32,
                value,
            );
        }
        Jet { value, gradient }
    }
}
