//! Perlin noise in SIMD, at scattered points. Its WGSL twin is `shaders/lib/perlin.wgsl`.

use super::cpu_grid::OctaveStrip;
use super::lattice::{AXIS_MULTIPLIERS, CORNER_MULTIPLIERS, Lattice};
use super::{CREASE, Noise, PEAK};
use crate::simd::*;

/// Turns a corner's hash into its gradient.
pub(crate) trait Gradients: Copy {
    /// What the gradients must be multiplied by.
    fn scale<const D: usize>(self) -> f64;
    fn at<S: Simd, const D: usize>(self, simd: S, hash: U<S>) -> [F<S>; D];
}

/// The reference's tables of equally long gradients, a word for each component.
#[derive(Clone, Copy)]
struct Compass;

impl Gradients for Compass {
    #[inline(always)]
    fn scale<const D: usize>(self) -> f64 {
        (if D == 2 { 1.0 / f64::from(1 << 28) } else { 0.5 }) / PEAK[D - 2]
    }

    #[inline(always)]
    fn at<S: Simd, const D: usize>(self, simd: S, hash: U<S>) -> [F<S>; D] {
        let mut gradient = [splat(simd, 0.0); D];
        for axis in 0..D {
            gradient[axis] = if D == 2 {
                // A signed nibble an entry.
                let table = U::<S>::splat(simd, [0x73d9_9d37, 0x3773_d99d][axis]);
                ((table << ((hash >> 27) & 28)) & 0xf000_0000).cast_signed().to_float()
            } else {
                // Two bits an entry, which as the top of a float are 0, 2 or -2.
                let table = U::<S>::splat(simd, [0x7777_0000, 0x5f00_7700, 0x005f_5f00][axis]);
                F::<S>::from_bits((table << ((((hash >> 8) * 12) >> 23) & 30)) & 0xc000_0000)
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
    #[inline(always)]
    pub(crate) fn new(simd: S, lattice: &Lattice, axis: usize, position: [S::f64s; 2]) -> Self {
        let (mut cell, fraction) = cell_and_fraction(simd, position, lattice.rate[axis], lattice.shift[axis]);
        let (period, multiplier) = (lattice.period[axis], AXIS_MULTIPLIERS[axis]);
        let mut step = U::<S>::splat(simd, multiplier);
        if period != 0 {
            // Unsigned: below the period, the difference wraps to something larger.
            cell = cell.min(cell - period);
            cell = cell.min(cell - period);
            let to_first = U::<S>::splat(simd, 1u32.wrapping_sub(period).wrapping_mul(multiplier));
            step = cell.simd_eq(period - 1).select(to_first, step);
        }
        let low = cell * multiplier + lattice.salt[axis];
        let high = low + step;
        Self::within([low ^ (low >> 15), high ^ (high >> 15)], fraction)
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
    pub(crate) fn new(simd: S, lattice: &Lattice, points: &Batch, at: usize) -> Self {
        let mut axes = [Axis::new(simd, lattice, 0, points.axes[0].get(simd, at)); D];
        axes[1] = Axis::new(simd, lattice, 1, points.axes[1].get(simd, at));
        if D == 3 {
            axes[D - 1] = Axis::new(simd, lattice, 2, points.axes[2].get(simd, at));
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

/// `2|n| - 1` with its crease rounded, and its derivative by `n`.
#[inline(always)]
fn billow<S: Simd>(_: S, n: F<S>) -> (F<S>, F<S>) {
    const WIDTH: f32 = CREASE as f32;
    let slope = (n * (2.0 / WIDTH)).max(-2.0).min(2.0);
    // Inside the crease this is n²/w + w - 1, and outside it 2|n| - 1.
    (slope.mul_add(slope.mul_add(-WIDTH / 4.0, n), WIDTH - 1.0), slope)
}

/// Noise in `D` dimensions; it has `D + 1` channels.
pub(super) struct NoiseKernel<'a, const D: usize>(pub &'a Noise);

impl<const D: usize, const C: usize> Kernel<C> for NoiseKernel<'_, D> {
    type Strip = Vec<OctaveStrip<D>>;

    fn strip(&self, level: Level, columns: &Batch) -> Self::Strip {
        OctaveStrip::all(level, &self.0.lattices, &self.0.grid, columns)
    }

    fn row(&self, level: Level, strip: &mut Self::Strip, row: Row, out: &mut [Lanes; C]) {
        dispatch!(level, simd => noise_row(simd, self.0, strip, row, out));
    }

    fn points(&self, level: Level, points: &mut Batch, _: usize, out: &mut [Lanes; C]) {
        dispatch!(level, simd => noise_points::<_, D, C>(simd, self.0, points, out));
    }
}

#[inline(always)]
fn noise_row<S: Simd, const D: usize, const C: usize>(
    simd: S,
    noise: &Noise,
    strips: &mut [OctaveStrip<D>],
    row: Row,
    out: &mut [Lanes; C],
) {
    *out = [Lanes::ZERO; C];
    let (row, fold) = (row.placed(&noise.grid), noise.style.fold());
    for (strip, lattice) in strips.iter_mut().zip(&noise.lattices) {
        if fold == 0.0 {
            strip.add_row(simd, lattice, Compass, row, lattice.amplitude, out);
            continue;
        }
        let weights = strip.enter_row(simd, lattice, Compass, row, 1.0);
        for at in vectors(simd, strip.len) {
            let zero = Jet { value: splat(simd, 0.0), gradient: [splat(simd, 0.0); D] };
            add_folded(simd, strip.add_to(simd, &weights, at, zero), fold * lattice.amplitude as f32, at, out);
        }
    }
}

#[inline(always)]
fn noise_points<S: Simd, const D: usize, const C: usize>(
    simd: S,
    noise: &Noise,
    points: &mut Batch,
    out: &mut [Lanes; C],
) {
    *out = [Lanes::ZERO; C];
    if noise.grid.is_tiled() {
        points.wrap(simd, &noise.grid);
    }
    let fold = noise.style.fold();
    for lattice in &noise.lattices {
        let scale = Compass.scale::<D>() * if fold == 0.0 { lattice.amplitude } else { 1.0 };
        let rates = (lattice.rate * scale).as_vec3();
        for at in vectors(simd, points.len) {
            let mut jet = Cell::<S, D>::new(simd, lattice, points, at).perlin(simd, Compass);
            jet.value *= scale as f32;
            for axis in 0..D {
                jet.gradient[axis] *= rates[axis];
            }
            if fold == 0.0 {
                out[0].add(simd, at, jet.value);
                for axis in 0..D {
                    out[axis + 1].add(simd, at, jet.gradient[axis]);
                }
            } else {
                add_folded(simd, jet, fold * lattice.amplitude as f32, at, out);
            }
        }
    }
}

#[inline(always)]
fn add_folded<S: Simd, const D: usize>(simd: S, jet: Jet<S, D>, amplitude: f32, at: usize, out: &mut [Lanes]) {
    let (value, slope) = billow(simd, jet.value);
    out[0].add_scaled(simd, at, value, amplitude);
    for axis in 0..D {
        out[axis + 1].add_scaled(simd, at, jet.gradient[axis], slope * amplitude);
    }
}
