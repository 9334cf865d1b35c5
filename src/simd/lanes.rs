//! A batch of samples, one array a quantity, small enough to stay in the first-level cache.

use std::ops::{Deref, DerefMut};

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x4};
use glam::DVec3;

use crate::Grid;
use crate::samples::longest;

/// Samples in a batch: a whole number of vectors at every width.
pub(crate) const BATCH: usize = 128;

/// A native vector of `f32`.
pub(crate) type F<S> = <S as Simd>::f32s;
/// A native vector of `u32`.
pub(crate) type U<S> = <S as Simd>::u32s;

/// One quantity for each sample of a batch.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub(crate) struct Lanes<T = f32>(pub [T; BATCH]);

impl Lanes {
    pub(crate) const ZERO: Self = Self([0.0; BATCH]);

    #[inline(always)]
    pub(crate) fn get<S: Simd>(&self, simd: S, at: usize) -> F<S> {
        F::<S>::from_slice(simd, &self.0[at..at + F::<S>::LEN])
    }

    #[inline(always)]
    pub(crate) fn set<S: Simd>(&mut self, _: S, at: usize, value: F<S>) {
        value.store_slice(&mut self.0[at..at + F::<S>::LEN]);
    }

    #[inline(always)]
    pub(crate) fn add<S: Simd>(&mut self, simd: S, at: usize, value: F<S>) {
        self.set(simd, at, self.get(simd, at) + value);
    }

    /// Adds `value * factor`.
    #[inline(always)]
    pub(crate) fn add_scaled<S: Simd>(
        &mut self,
        simd: S,
        at: usize,
        value: F<S>,
        factor: impl SimdInto<F<S>, S>,
    ) {
        self.set(simd, at, value.mul_add(factor, self.get(simd, at)));
    }
}

impl Lanes<u32> {
    #[inline(always)]
    pub(crate) fn get<S: Simd>(&self, simd: S, at: usize) -> U<S> {
        U::<S>::from_slice(simd, &self.0[at..at + U::<S>::LEN])
    }

    #[inline(always)]
    pub(crate) fn set<S: Simd>(&mut self, _: S, at: usize, value: U<S>) {
        value.store_slice(&mut self.0[at..at + U::<S>::LEN]);
    }
}

impl Lanes<f64> {
    /// The two vectors of `f64` that narrow to one of `f32`.
    #[inline(always)]
    pub(crate) fn get<S: Simd>(&self, simd: S, at: usize) -> [S::f64s; 2] {
        let (low, high) = self.0[at..at + F::<S>::LEN].split_at(S::f64s::LEN);
        [
            S::f64s::from_slice(simd, low),
            S::f64s::from_slice(simd, high),
        ]
    }

    #[inline(always)]
    pub(crate) fn set_halves<S: Simd>(&mut self, _: S, at: usize, values: [S::f64s; 2]) {
        let (low, high) = self.0[at..at + F::<S>::LEN].split_at_mut(S::f64s::LEN);
        values[0].store_slice(low);
        values[1].store_slice(high);
    }

    /// The difference from `origin`, taken before rounding to `f32`.
    #[inline(always)]
    pub(crate) fn minus<S: Simd>(&self, simd: S, at: usize, origin: f64) -> F<S> {
        let [low, high] = self.get(simd, at);
        (low - origin).narrow(high - origin)
    }
}

impl<T> Deref for Lanes<T> {
    type Target = [T; BATCH];

    #[inline(always)]
    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<T> DerefMut for Lanes<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}

/// Up to [`BATCH`] positions. The lanes past `len` repeat the last one.
#[derive(Clone)]
pub(crate) struct Batch {
    pub axes: [Lanes<f64>; 3],
    pub len: usize,
    /// No coordinate is larger than this. It is infinite unless they have just been loaded or
    /// measured.
    pub farthest: f64,
}

impl Batch {
    pub(crate) const EMPTY: Self = Self {
        axes: [Lanes([0.0; BATCH]); 3],
        len: 0,
        farthest: f64::INFINITY,
    };

    /// Takes points of `D` coordinates each.
    #[inline(always)]
    pub(crate) fn load<const D: usize>(&mut self, coordinates: &[f64]) {
        self.len = spread::<_, D>(coordinates, &mut self.axes);
    }

    /// Takes the points at `offsets` from `origin`.
    #[inline(always)]
    pub(crate) fn load_offsets(&mut self, origin: DVec3, offsets: &Offsets, dimensions: usize) {
        self.len = offsets.len;
        for axis in 0..dimensions {
            for lane in 0..BATCH {
                self.axes[axis][lane] = origin[axis] + f64::from(offsets.axes[axis][lane]);
            }
        }
    }

    /// Sets [`Batch::farthest`].
    #[inline(always)]
    pub(crate) fn measure<S: Simd>(&mut self, simd: S, dimensions: usize) {
        // Magnitudes order as their high words do, with NaN on top.
        let mut top = U::<S>::splat(simd, 0);
        for axis in &self.axes[..dimensions] {
            for lanes in axis.chunks_exact(S::f64s::LEN) {
                top = top.max(
                    (S::f64s::from_slice(simd, lanes).to_bits() & 0x7fff_ffff_0000_0000)
                        .bitcast::<U<S>>(),
                );
            }
        }
        self.farthest = f64::from_bits(u64::from(top.reduce_max()) << 32);
    }

    /// Moves every position to where a field is evaluated for it: its image, if the grid tiles.
    pub(crate) fn place(&mut self, level: Level, grid: &Grid) {
        if grid.is_tiled() {
            dispatch!(level, simd => self.wrap(simd, grid));
        }
    }

    /// Moves every position to its image inside `grid`.
    #[inline(always)]
    fn wrap<S: Simd>(&mut self, simd: S, grid: &Grid) {
        for axis in 0..grid.dimensions() {
            let origin = grid.origin()[axis];
            let extent = grid.extent()[axis];
            for lanes in self.axes[axis].chunks_exact_mut(S::f64s::LEN) {
                let position = S::f64s::from_slice(simd, lanes);
                (position - ((position - origin) / extent).floor() * extent).store_slice(lanes);
            }
        }
    }

    /// The lowest and the highest coordinates along x and y.
    #[inline(always)]
    pub(crate) fn bounds<S: Simd>(&self, simd: S) -> [DVec3; 2] {
        let mut bounds = [DVec3::ZERO; 2];
        for axis in 0..2 {
            let [mut low, mut high] = [S::f64s::splat(simd, self.axes[axis][0]); 2];
            for lanes in self.axes[axis].chunks_exact(S::f64s::LEN) {
                let position = S::f64s::from_slice(simd, lanes);
                low = low.min(position);
                high = high.max(position);
            }
            bounds[0][axis] = low.reduce_min();
            bounds[1][axis] = high.reduce_max();
        }
        bounds
    }
}

/// Up to [`BATCH`] offsets from some origin, in metres. The lanes past `len` repeat the last one.
pub(crate) struct Offsets {
    pub axes: [Lanes; 3],
    pub len: usize,
    /// The largest offset along any axis; not finite if any is not.
    pub longest: f64,
}

impl Offsets {
    pub(crate) const EMPTY: Self = Self {
        axes: [Lanes::ZERO; 3],
        len: 0,
        longest: 0.0,
    };

    /// Takes offsets of `D` coordinates each.
    #[inline(always)]
    pub(crate) fn load<const D: usize>(&mut self, offsets: &[f32]) {
        self.len = spread::<_, D>(offsets, &mut self.axes);
        self.longest = longest(&offsets[..D * self.len]);
    }
}

/// Deals up to [`BATCH`] points of `D` coordinates each into an array an axis, and gives how many.
/// The lanes past them repeat the last.
#[inline(always)]
fn spread<T: Copy, const D: usize>(coordinates: &[T], axes: &mut [Lanes<T>; 3]) -> usize {
    let points = coordinates.as_chunks::<D>().0;
    // With a fixed count, the compiler leaves no scalar tail.
    if let Some(points) = points.first_chunk::<BATCH>() {
        for (lane, point) in points.iter().enumerate() {
            for axis in 0..D {
                axes[axis][lane] = point[axis];
            }
        }
        return BATCH;
    }
    for axis in 0..D {
        for (lane, point) in points.iter().enumerate() {
            axes[axis][lane] = point[axis];
        }
        axes[axis][points.len()..].fill(points[points.len() - 1][axis]);
    }
    points.len()
}

/// The first lane of each vector that holds one of `len` samples.
#[inline(always)]
pub(crate) fn vectors<S: Simd>(simd: S, len: usize) -> impl Iterator<Item = usize> {
    blocks(simd, len, 1)
}

/// The first lane of each block of this many vectors.
#[inline(always)]
pub(crate) fn blocks<S: Simd>(_: S, len: usize, vectors: usize) -> impl Iterator<Item = usize> {
    let lanes = vectors * F::<S>::LEN;
    (0..len.div_ceil(lanes).min(BATCH / lanes)).map(move |block| block * lanes)
}

#[inline(always)]
pub(crate) fn splat<S: Simd>(simd: S, value: f32) -> F<S> {
    F::<S>::splat(simd, value)
}

/// Adding this rounds an `f64` below 2⁵¹ to an integer, which lands in the low bits.
pub(crate) const ROUNDER: f64 = 1.5 * (1u64 << 52) as f64;

/// Splits `position * rate + shift` into a cell, modulo 2³², and a fraction in [0, 1].
#[inline(always)]
pub(crate) fn cell_and_fraction<S: Simd>(
    _: S,
    position: [S::f64s; 2],
    rate: f64,
    shift: f64,
) -> (U<S>, F<S>) {
    let low = position[0].mul_add(rate, shift - 0.5);
    let high = position[1].mul_add(rate, shift - 0.5);
    let low_cell = low + ROUNDER;
    let high_cell = high + ROUNDER;
    let from_center = (low - (low_cell - ROUNDER)).narrow(high - (high_cell - ROUNDER));
    (
        low_cell.to_bits().narrow(high_cell.to_bits()),
        from_center + 0.5,
    )
}

/// How far `turns` is from the nearest whole turn, in [-0.5, 0.5].
#[inline(always)]
pub(crate) fn nearest_turn<S: Simd>(_: S, turns: [S::f64s; 2]) -> F<S> {
    let [low, high] = turns;
    (low - ((low + ROUNDER) - ROUNDER)).narrow(high - ((high + ROUNDER) - ROUNDER))
}

/// Turns four samples of four channels into four channels of four samples, or back.
#[inline(always)]
pub(crate) fn transpose<S: Simd>([a, b, c, d]: [f32x4<S>; 4]) -> [f32x4<S>; 4] {
    let (ac_low, ac_high) = a.interleave(c);
    let (bd_low, bd_high) = b.interleave(d);
    let (first, second) = ac_low.interleave(bd_low);
    let (third, fourth) = ac_high.interleave(bd_high);
    [first, second, third, fourth]
}
