//! Perlin noise in SIMD, on a grid, where it separates.
//!
//! Along a lattice row, the corners blend into two profiles of x: the value on the row, and its
//! rise per cell of y. A sample between two lattice rows is those four profiles times four numbers
//! that depend on y alone, and each derivative is four more products. Nothing is hashed again until
//! the samples cross a lattice row.

use super::cpu::{Axis, Gradients, Jet, hash_corner};
use super::lattice::{Lattice, hash_axis};
use crate::Grid;
use crate::simd::*;

/// A quantity along a lattice row: `[on the row, rise per cell of y]`.
type Profile = [Lanes; 2];

/// One octave along a strip of columns.
pub(crate) struct OctaveStrip<const D: usize> {
    pub len: usize,
    hashes: [Lanes<u32>; 2],
    fraction: Lanes,
    /// For an even and an odd lattice row: the value, its x derivative and, in 3D, its z derivative.
    profiles: [[Profile; D]; 2],
    /// The lattice row, and the bits of z, that each holds.
    held: [Option<(i64, u64)>; 2],
}

/// What a row of samples multiplies the profiles by.
pub(crate) struct RowWeights {
    value: [[f32; 2]; 2],
    y_slope: [[f32; 2]; 2],
}

impl<const D: usize> OctaveStrip<D> {
    pub(crate) fn all<'a>(
        level: Level,
        lattices: impl IntoIterator<Item = &'a Lattice>,
        grid: &Grid,
        columns: &Batch,
    ) -> Vec<Self> {
        let mut columns = columns.clone();
        if grid.is_tiled() {
            dispatch!(level, simd => columns.wrap(simd, grid));
        }
        lattices.into_iter().map(|lattice| dispatch!(level, simd => Self::new(simd, lattice, &columns))).collect()
    }

    #[inline(always)]
    fn new<S: Simd>(simd: S, lattice: &Lattice, columns: &Batch) -> Self {
        let (mut hashes, mut fraction) = ([Lanes([0; BATCH]); 2], Lanes::ZERO);
        for at in vectors(simd, columns.len) {
            let axis = Axis::new(simd, lattice, 0, columns.axes[0].get(simd, at));
            hashes[0].set(simd, at, axis.hashes[0]);
            hashes[1].set(simd, at, axis.hashes[1]);
            fraction.set(simd, at, axis.fraction);
        }
        Self { len: columns.len, hashes, fraction, profiles: [[[Lanes::ZERO; 2]; D]; 2], held: [None; 2] }
    }

    /// Adds `amplitude` times the octave to `out`: the value, then the gradient per metre.
    #[inline(always)]
    pub(crate) fn add_row<S: Simd>(
        &mut self,
        simd: S,
        lattice: &Lattice,
        gradients: impl Gradients,
        row: Row,
        amplitude: f64,
        out: &mut [Lanes],
    ) {
        let weights = self.enter_row(simd, lattice, gradients, row, amplitude);
        let out = &mut out[..=D];
        for at in vectors(simd, self.len) {
            let mut sum = Jet { value: out[0].get(simd, at), gradient: [splat(simd, 0.0); D] };
            for axis in 0..D {
                sum.gradient[axis] = out[axis + 1].get(simd, at);
            }
            sum = self.add_to(simd, &weights, at, sum);
            out[0].set(simd, at, sum.value);
            for axis in 0..D {
                out[axis + 1].set(simd, at, sum.gradient[axis]);
            }
        }
    }

    /// Brings the profiles on both sides of `row` up to date.
    #[inline(always)]
    pub(crate) fn enter_row<S: Simd>(
        &mut self,
        simd: S,
        lattice: &Lattice,
        gradients: impl Gradients,
        row: Row,
        amplitude: f64,
    ) -> RowWeights {
        let (cell, t) = locate(lattice, 1, row.y);
        let (fade, fade_slope) = fade(t);
        let amplitude = amplitude * gradients.scale::<D>();
        let per_metre = amplitude * lattice.rate.y;
        let mut weights = RowWeights { value: [[0.0; 2]; 2], y_slope: [[0.0; 2]; 2] };
        for (side, weight, slope) in [(0, 1.0 - fade, -fade_slope), (1, fade, fade_slope)] {
            let (index, offset) = (cell + side, t - side as f64);
            let slot = (index & 1) as usize;
            if self.held[slot] != Some((index, row.z.to_bits())) {
                self.held[slot] = Some((index, row.z.to_bits()));
                self.build(simd, lattice, gradients, index, row.z);
            }
            weights.value[slot] = [(amplitude * weight) as f32, (amplitude * weight * offset) as f32];
            weights.y_slope[slot] = [(per_metre * slope) as f32, (per_metre * (weight + slope * offset)) as f32];
        }
        weights
    }

    #[inline(always)]
    pub(crate) fn add_to<S: Simd>(&self, simd: S, weights: &RowWeights, at: usize, mut sum: Jet<S, D>) -> Jet<S, D> {
        for slot in 0..2 {
            for term in 0..2 {
                let (profiles, weight) = (&self.profiles[slot], weights.value[slot][term]);
                let value = profiles[0][term].get(simd, at);
                sum.value = value.mul_add(weight, sum.value);
                sum.gradient[0] = profiles[1][term].get(simd, at).mul_add(weight, sum.gradient[0]);
                sum.gradient[1] = value.mul_add(weights.y_slope[slot][term], sum.gradient[1]);
                if D == 3 {
                    sum.gradient[D - 1] = profiles[D - 1][term].get(simd, at).mul_add(weight, sum.gradient[D - 1]);
                }
            }
        }
        sum
    }

    #[inline(always)]
    fn build<S: Simd>(&mut self, simd: S, lattice: &Lattice, gradients: impl Gradients, index: i64, z: f64) {
        let layers = Layers::new(lattice, hash_side(lattice, 1, index), z);
        let rate = lattice.rate.x as f32;
        let profiles = &mut self.profiles[(index & 1) as usize];
        for at in vectors(simd, self.len) {
            let x = Axis::<S>::within(
                [self.hashes[0].get(simd, at), self.hashes[1].get(simd, at)],
                self.fraction.get(simd, at),
            );
            let left = layers.post::<S, D>(simd, gradients, x.hashes[0], x.fraction);
            let right = layers.post::<S, D>(simd, gradients, x.hashes[1], x.fraction - 1.0);
            for term in 0..2 {
                let rise = right.value[term] - left.value[term];
                profiles[0][term].set(simd, at, x.fade.mul_add(rise, left.value[term]));
                let mut x_slope = x.fade_slope * rise;
                if term == 0 {
                    x_slope += x.fade.mul_add(right.x_slope - left.x_slope, left.x_slope);
                }
                profiles[1][term].set(simd, at, x_slope * rate);
                if D == 3 {
                    let z_slope = x.fade.mul_add(right.z_slope[term] - left.z_slope[term], left.z_slope[term]);
                    profiles[D - 1][term].set(simd, at, z_slope);
                }
            }
        }
    }
}

/// The corners above one lattice point of the slice, blended along z: terms as in a [`Profile`].
struct Post<S: Simd> {
    value: [F<S>; 2],
    x_slope: F<S>,
    z_slope: [F<S>; 2],
}

/// The lattice layers on both sides of a slice.
struct Layers {
    /// The y and z parts of each one's hash.
    hashes: [u32; 2],
    fraction: f32,
    fade: f32,
    fade_slope: f32,
    rate: f32,
}

impl Layers {
    #[inline(always)]
    fn new(lattice: &Lattice, y_hash: u32, z: f64) -> Self {
        let (cell, t) = locate(lattice, 2, z);
        let (fade, fade_slope) = fade(t);
        // In 2D the rate and the salt are zero, and so is the first layer's part of the hash.
        let hashes = [y_hash ^ hash_side(lattice, 2, cell), y_hash ^ hash_side(lattice, 2, cell + 1)];
        Self {
            hashes,
            fraction: t as f32,
            fade: fade as f32,
            fade_slope: fade_slope as f32,
            rate: lattice.rate.z as f32,
        }
    }

    #[inline(always)]
    fn post<S: Simd, const D: usize>(&self, simd: S, gradients: impl Gradients, x_hash: U<S>, offset: F<S>) -> Post<S> {
        let near = gradients.at::<S, D>(simd, hash_corner(simd, x_hash ^ self.hashes[0]));
        if D == 2 {
            return Post { value: [near[0] * offset, near[1]], x_slope: near[0], z_slope: [splat(simd, 0.0); 2] };
        }
        let far = gradients.at::<S, D>(simd, hash_corner(simd, x_hash ^ self.hashes[1]));
        let low = near[0].mul_add(offset, near[D - 1] * self.fraction);
        let rise = [far[0].mul_add(offset, far[D - 1] * (self.fraction - 1.0)) - low, far[1] - near[1]];
        let along_z = (far[D - 1] - near[D - 1]).mul_add(self.fade, near[D - 1]);
        Post {
            value: [rise[0].mul_add(self.fade, low), rise[1].mul_add(self.fade, near[1])],
            x_slope: (far[0] - near[0]).mul_add(self.fade, near[0]),
            z_slope: [rise[0].mul_add(self.fade_slope, along_z) * self.rate, rise[1] * (self.fade_slope * self.rate)],
        }
    }
}

#[inline(always)]
fn locate(lattice: &Lattice, axis: usize, position: f64) -> (i64, f64) {
    let point = position * lattice.rate[axis] + lattice.shift[axis];
    (point.floor() as i64, point - point.floor())
}

#[inline(always)]
fn fade(t: f64) -> (f64, f64) {
    (t * t * t * (t * (6.0 * t - 15.0) + 10.0), 30.0 * (t - t * t) * (t - t * t))
}

#[inline(always)]
fn hash_side(lattice: &Lattice, axis: usize, index: i64) -> u32 {
    let period = i64::from(lattice.period[axis]);
    hash_axis(if period == 0 { index } else { index.rem_euclid(period) } as u32, axis, lattice.salt[axis])
}
