//! One octave of cellular noise in SIMD, at scattered points. The WGSL twin is
//! `shaders/kernels/cellular.wgsl`.

use glam::Vec3;

use super::perlin::DRAW_SCALE;
use crate::noise::Noise;
use crate::noise::cells::{AXIS_SHIFT, Cells, MAX_SUM, POINT_MULTIPLIER, VALUE_MULTIPLIER};
use crate::noise::lattice::{AXIS_MULTIPLIERS, Lattice};
use crate::simd::*;

/// An octave's numbers at one time.
#[derive(Clone, Copy)]
pub(super) struct CellularOctave<'a> {
    pub lattice: &'a Lattice,
    pub cells: Cells,
    /// Those of [`Cells`], times the amplitude.
    pub weights: [f32; 3],
    rate: Vec3,
    half_jitter: f32,
    /// Each draw's multiplier and weight, if the points move.
    draws: Option<[(u32, f32); 3]>,
}

impl<'a> CellularOctave<'a> {
    pub(super) fn new(noise: &'a Noise, octave: usize) -> Self {
        let lattice = &noise.lattices[octave];
        Self {
            lattice,
            cells: noise.cells,
            weights: noise
                .cells
                .weights
                .map(|weight| (weight * lattice.amplitude) as f32),
            rate: lattice.rate.as_vec3(),
            half_jitter: (noise.cells.jitter / 2.0) as f32,
            draws: noise.drift(octave).map(|drift| {
                [0, 1, 2].map(|draw| {
                    (
                        drift.multipliers[draw][0],
                        (drift.weights[draw] * DRAW_SCALE / MAX_SUM) as f32,
                    )
                })
            }),
        }
    }

    /// Whether the search must keep more than its two distances.
    pub(super) fn needs_points(&self, channels: usize) -> bool {
        channels > 1 || self.cells.needs_value()
    }

    /// The point of the cell with this `hash`, plus `center`, which is the cell's.
    #[inline(always)]
    pub(super) fn feature_point<S: Simd, const D: usize>(
        &self,
        simd: S,
        hash: U<S>,
        center: [F<S>; D],
    ) -> [F<S>; D] {
        let mut point = center;
        let Some(draws) = self.draws else {
            for axis in 0..D {
                point[axis] = coordinate::<S>(hash * POINT_MULTIPLIER, axis)
                    .mul_add(self.half_jitter * DRAW_SCALE as f32, center[axis]);
            }
            return point;
        };
        for axis in 0..D {
            let mut sum = splat(simd, 0.0);
            for (multiplier, weight) in draws {
                sum = coordinate::<S>(hash * multiplier, axis).mul_add(weight, sum);
            }
            let share = sum.max(-1.0).min(1.0);
            let eased = (share * share).mul_add(-0.5 * self.half_jitter, 1.5 * self.half_jitter);
            point[axis] = share.mul_add(eased, center[axis]);
        }
        point
    }

    /// Adds the octave at `points`, which must be placed in the tile.
    pub(super) fn add<const D: usize>(&self, level: Level, points: &Batch, out: &mut [Lanes]) {
        if self.needs_points(out.len()) {
            self.search::<D, true>(level, points, out);
        } else {
            self.search::<D, false>(level, points, out);
        }
    }

    fn search<const D: usize, const POINTS: bool>(
        &self,
        level: Level,
        points: &Batch,
        out: &mut [Lanes],
    ) {
        dispatch!(level, simd => {
            // A copy, which the compiler keeps in registers.
            let own = *self;
            let rank = usize::from(own.cells.needs_second());
            for at in vectors(simd, points.len) {
                let around = Neighbourhood::<_, D>::new(simd, own.lattice, points, at);
                let mut nearest = Nearest::new(simd);
                for z in if D == 3 { 1..4 } else { 2..3 } {
                    for y in 1..4 {
                        for x in 1..4 {
                            around.visit::<POINTS>(simd, &own, [x, y, z], &mut nearest);
                        }
                    }
                }
                // The cells two away seldom matter.
                let mut least = splat(simd, f32::MAX);
                for centers in &around.centers {
                    least = least.min(-centers[0]).min(centers[4]);
                }
                least -= own.half_jitter;
                if (least * least).simd_lt(nearest.squares[rank]).any_true() {
                    for index in 0..5usize.pow(D as u32) {
                        let steps = [index % 5, index / 5 % 5, if D == 3 { index / 25 } else { 2 }];
                        let is_outer = steps[0] % 4 == 0 || steps[1] % 4 == 0 || steps[2] % 4 == 0;
                        if is_outer && around.least_square(simd, &own, steps).simd_lt(nearest.squares[rank]).any_true() {
                            around.visit::<POINTS>(simd, &own, steps, &mut nearest);
                        }
                    }
                }
                nearest.add_to::<POINTS>(simd, &own, at, out);
            }
        });
    }
}

#[inline(always)]
fn coordinate<S: Simd>(mixed: U<S>, axis: usize) -> F<S> {
    (mixed << (AXIS_SHIFT * axis as u32))
        .cast_signed()
        .to_float()
}

/// Five cells along each axis. A vector of samples lies in the middle one.
struct Neighbourhood<S: Simd, const D: usize> {
    hashes: [[U<S>; 5]; D],
    /// From the samples, in cells.
    centers: [[F<S>; 5]; D],
}

impl<S: Simd, const D: usize> Neighbourhood<S, D> {
    #[inline(always)]
    fn new(simd: S, lattice: &Lattice, points: &Batch, at: usize) -> Self {
        let mut own = Self {
            hashes: [[U::<S>::splat(simd, 0); 5]; D],
            centers: [[splat(simd, 0.0); 5]; D],
        };
        for axis in 0..D {
            let position = points.axes[axis].get(simd, at);
            let (mut cell, fraction) =
                cell_and_fraction(simd, position, lattice.rate[axis], lattice.shift[axis]);
            let period = lattice.period[axis];
            cell += (2 * period).wrapping_sub(2);
            let first = cell * AXIS_MULTIPLIERS[axis] + lattice.salt[axis];
            for step in 0..5 {
                let mut spread = first + AXIS_MULTIPLIERS[axis].wrapping_mul(step as u32);
                if period != 0 {
                    // Unsigned: below the period, the difference wraps to something larger.
                    for _ in 0..if step == 0 { 4 } else { 1 } {
                        cell = cell.min(cell - period);
                    }
                    spread = cell * AXIS_MULTIPLIERS[axis] + lattice.salt[axis];
                    cell += 1;
                }
                own.hashes[axis][step] = spread ^ (spread >> 15);
                own.centers[axis][step] = -fraction + (step as f32 - 1.5);
            }
        }
        own
    }

    #[inline(always)]
    fn visit<const POINTS: bool>(
        &self,
        simd: S,
        octave: &CellularOctave,
        steps: [usize; 3],
        nearest: &mut Nearest<S>,
    ) {
        let mut hash = U::<S>::splat(simd, 0);
        let mut center = [splat(simd, 0.0); D];
        for axis in (0..D).rev() {
            hash ^= self.hashes[axis][steps[axis]];
            center[axis] = self.centers[axis][steps[axis]];
        }
        let point = octave.feature_point(simd, hash, center);
        let mut way = Triple::zero(simd);
        let mut square = splat(simd, -0.0);
        for axis in 0..D {
            way.0[axis] = point[axis];
            square = point[axis].mul_add(point[axis], square);
        }
        nearest.consider::<POINTS>(square, way, hash);
    }

    /// The square of a distance that the cell's point is not within.
    #[inline(always)]
    fn least_square(&self, simd: S, octave: &CellularOctave, steps: [usize; 3]) -> F<S> {
        let mut square = splat(simd, 0.0);
        for axis in 0..D {
            let gap = (self.centers[axis][steps[axis]].abs() - octave.half_jitter).max(0.0);
            square = gap.mul_add(gap, square);
        }
        square
    }
}

/// The two nearest points so far. The ways to them and the first one's hash are kept only if `POINTS`.
pub(super) struct Nearest<S: Simd> {
    squares: [F<S>; 2],
    ways: [Triple<S>; 2],
    hash: U<S>,
}

impl<S: Simd> Nearest<S> {
    #[inline(always)]
    pub(super) fn new(simd: S) -> Self {
        Self {
            squares: [splat(simd, 1e9); 2],
            ways: [Triple::zero(simd); 2],
            hash: U::<S>::splat(simd, 0),
        }
    }

    #[inline(always)]
    pub(super) fn consider<const POINTS: bool>(
        &mut self,
        square: F<S>,
        way: Triple<S>,
        hash: U<S>,
    ) {
        let [first, second] = self.squares;
        if POINTS {
            let is_first = square.simd_lt(first);
            self.ways[1] =
                self.ways[0].when(is_first, way.when(square.simd_lt(second), self.ways[1]));
            self.ways[0] = way.when(is_first, self.ways[0]);
            self.hash = is_first.select(hash, self.hash);
        }
        self.squares = [first.min(square), second.min(first.max(square))];
    }

    #[inline(always)]
    pub(super) fn add_to<const POINTS: bool>(
        &self,
        simd: S,
        octave: &CellularOctave,
        at: usize,
        out: &mut [Lanes],
    ) {
        for rank in 0..2 {
            let weight = octave.weights[rank];
            if weight == 0.0 {
                continue;
            }
            let distance = self.squares[rank].sqrt();
            out[0].add_scaled(simd, at, distance, weight);
            if POINTS && out.len() > 1 {
                let slope = splat(simd, -weight) / distance.max(1e-18);
                for (axis, out) in out[1..].iter_mut().enumerate().take(3) {
                    out.add_scaled(simd, at, self.ways[rank].0[axis], slope * octave.rate[axis]);
                }
            }
        }
        if POINTS && octave.cells.needs_value() {
            let value = coordinate::<S>(self.hash * VALUE_MULTIPLIER, 0);
            out[0].add_scaled(simd, at, value, octave.weights[2] * DRAW_SCALE as f32);
        }
    }
}
