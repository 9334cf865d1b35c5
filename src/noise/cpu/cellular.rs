//! One octave of cellular noise in SIMD, at scattered points. The WGSL twin is
//! `shaders/kernels/cellular.wgsl`.

use std::ops::Range;

use glam::Vec3;

use super::perlin::DRAW_SCALE;
use crate::noise::Noise;
use crate::noise::cells::{
    AXIS_SHIFT, Cells, PHASE_GAIN, POINT_MULTIPLIER, SWING, VALUE_MULTIPLIER,
};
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
    /// Each draw's multiplier and weight in turns, if the points move.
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
                        (drift.weights[draw] * DRAW_SCALE * PHASE_GAIN / 2.0) as f32,
                    )
                })
            }),
        }
    }

    /// Whether all that is wanted is F1, with no gradient.
    pub(super) fn is_plain(&self, channels: usize) -> bool {
        channels == 1 && !self.cells.needs_second() && !self.cells.needs_value()
    }

    /// The point of the cell with this `hash`, plus `center`, which is the cell's.
    #[inline(always)]
    pub(super) fn feature_point<S: Simd, const D: usize>(
        &self,
        _: S,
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
            let mut turns =
                coordinate::<S>(hash * POINT_MULTIPLIER, axis) * (DRAW_SCALE / 2.0) as f32;
            for (multiplier, weight) in draws {
                turns = coordinate::<S>(hash * multiplier, axis).mul_add(weight, turns);
            }
            let turns = turns - turns.round_ties_even();
            let height = 8.0 * SWING as f32 * self.half_jitter;
            point[axis] = turns.mul_add(turns.abs().mul_add(-2.0 * height, height), center[axis]);
        }
        point
    }

    /// Adds the octave at `points`, which must be placed in the tile.
    pub(super) fn add<const D: usize>(&self, level: Level, points: &Batch, out: &mut [Lanes]) {
        let mut from = 0;
        if self.is_plain(out.len()) {
            let add = if self.draws.is_some() {
                Self::add_first_distances::<D, true>
            } else {
                Self::add_first_distances::<D, false>
            };
            // It stops at a vector that needs the whole search.
            while let Some(hard) = add(self, level, points, from, &mut out[0]) {
                from = self.search::<D>(level, points, hard..hard + 1, out);
            }
        } else {
            self.search::<D>(level, points, from..points.len, out);
        }
    }

    /// The commonest case, from lane `from` on: F1 alone, among the cells beside a sample's own.
    fn add_first_distances<const D: usize, const MOVES: bool>(
        &self,
        level: Level,
        points: &Batch,
        from: usize,
        out: &mut Lanes,
    ) -> Option<usize> {
        dispatch!(level, simd => {
                    // A copy, which the compiler keeps in registers.
                    let own = Self { draws: MOVES.then(|| self.draws.unwrap_or_default()), ..*self };
                    for at in vectors(simd, points.len).filter(|&at| at >= from) {
                        let around = Neighbourhood::<_, D, 3>::new(simd, own.lattice, points, at);
                        let mut least = splat(simd, f32::MAX);
                        for z in 0..if D == 3 { 3 } else { 1 } {
                            for y in 0..3 {
                                for x in 0..3 {
                                    least = least.min(around.point(simd, &own, [x, y, z]).0);
                                }
                            }
                        }
                        if around.may_miss(simd, &own, least) {
                            return Some(at);
                        }
                        let (root, factor) = weighted_root(simd, least, own.weights[0]);
        out.add_scaled(simd, at, root, factor);
                    }
                    None
                })
    }

    /// Adds the vectors that start in `lanes`, and gives the lane after them.
    fn search<const D: usize>(
        &self,
        level: Level,
        points: &Batch,
        lanes: Range<usize>,
        out: &mut [Lanes],
    ) -> usize {
        dispatch!(level, simd => {
            let own = *self;
            let rank = usize::from(own.cells.needs_second());
            let keeps_points = own.needs_points(out.len());
            for at in vectors(simd, points.len).filter(|at| lanes.contains(at)) {
                let around = Neighbourhood::<_, D, 5>::new(simd, own.lattice, points, at);
                let mut nearest = Nearest::new(simd);
                // The cells beside a sample's own come first. Those two away seldom matter.
                for (index, &steps) in const { &search_order::<D>() }[..5usize.pow(D as u32)].iter().enumerate() {
                    let steps = steps.map(usize::from);
                    if index >= 3usize.pow(D as u32) {
                        let square = nearest.squares[rank];
                        if !around.may_miss(simd, &own, square) {
                            break;
                        } else if !around.least_square(simd, &own, steps).simd_lt(square).any_true() {
                            continue;
                        }
                    }
                    let (square, way, hash) = around.point(simd, &own, steps);
                    nearest.consider(keeps_points, square, way, hash);
                }
                nearest.add_to(simd, &own, at, out);
            }
        });
        lanes.end
    }

    /// Whether a search must keep more than its two distances.
    pub(super) fn needs_points(&self, channels: usize) -> bool {
        channels > 1 || self.cells.needs_value()
    }
}

/// The steps into a neighbourhood of five: its inner cells, and then its outer ones.
const fn search_order<const D: usize>() -> [[u8; 3]; 125] {
    let mut order = [[0; 3]; 125];
    let mut next = [0, 3usize.pow(D as u32)];
    let mut index = 0;
    while index < 5u8.pow(D as u32) {
        let steps = [
            index % 5,
            index / 5 % 5,
            if D == 3 { index / 25 } else { 2 },
        ];
        let is_outer = (steps[0] % 4 == 0 || steps[1] % 4 == 0 || steps[2] % 4 == 0) as usize;
        order[next[is_outer]] = steps;
        next[is_outer] += 1;
        index += 1;
    }
    order
}

#[inline(always)]
fn coordinate<S: Simd>(mixed: U<S>, axis: usize) -> F<S> {
    (mixed << (AXIS_SHIFT * axis as u32))
        .cast_signed()
        .to_float()
}

/// Two factors of `weight` times the square root, to 5 parts in 10⁷. The instruction is several times
/// slower. This guesses the reciprocal from the bits, with Kadlec's constants (2010), and takes two of
/// Newton's steps.
#[inline(always)]
pub(super) fn weighted_root<S: Simd>(simd: S, square: F<S>, weight: f32) -> (F<S>, F<S>) {
    const GAIN: f64 = 0.703_952_253;
    /// The last step never overshoots, so its error is centred.
    const SCALE: f64 = GAIN * (1.0 + 3e-7);
    let [slope, start] = [-0.5 * SCALE * GAIN * GAIN, 1.5 * SCALE];
    let guess: F<S> = (U::<S>::splat(simd, 0x5f1f_fff9) - (square.to_bits() >> 1)).bitcast();
    let inverse = guess * (-(square * guess)).mul_add(guess, 2.389_244_6);
    let root = square * inverse;
    (
        root,
        (root * inverse).mul_add(weight * slope as f32, weight * start as f32),
    )
}

/// `N` cells along each axis. A vector of samples lies in the middle one.
struct Neighbourhood<S: Simd, const D: usize, const N: usize> {
    hashes: [[U<S>; N]; D],
    /// From the samples, in cells.
    centers: [[F<S>; N]; D],
}

impl<S: Simd, const D: usize, const N: usize> Neighbourhood<S, D, N> {
    #[inline(always)]
    fn new(simd: S, lattice: &Lattice, points: &Batch, at: usize) -> Self {
        let mut own = Self {
            hashes: [[U::<S>::splat(simd, 0); N]; D],
            centers: [[splat(simd, 0.0); N]; D],
        };
        for axis in 0..D {
            let position = points.axes[axis].get(simd, at);
            let (mut cell, fraction) =
                cell_and_fraction(simd, position, lattice.rate[axis], lattice.shift[axis]);
            let period = lattice.period[axis];
            cell += (2 * period).wrapping_sub(N as u32 / 2);
            let first = cell * AXIS_MULTIPLIERS[axis] + lattice.salt[axis];
            for step in 0..N {
                own.hashes[axis][step] = first + AXIS_MULTIPLIERS[axis].wrapping_mul(step as u32);
                own.centers[axis][step] = -fraction + (step as f32 + 0.5 - (N / 2) as f32);
            }
            if period != 0 {
                // Unsigned: below the period, the difference wraps to something larger.
                for _ in 0..3 {
                    cell = cell.min(cell - period);
                }
                for spread in &mut own.hashes[axis] {
                    cell = cell.min(cell - period);
                    *spread = cell * AXIS_MULTIPLIERS[axis] + lattice.salt[axis];
                    cell += 1;
                }
            }
            for spread in &mut own.hashes[axis] {
                *spread ^= *spread >> 15;
            }
        }
        own
    }

    /// A cell's point: its squared distance, the way to it, and the cell's hash.
    #[inline(always)]
    fn point(
        &self,
        simd: S,
        octave: &CellularOctave,
        steps: [usize; 3],
    ) -> (F<S>, Triple<S>, U<S>) {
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
        (square, way, hash)
    }

    /// Whether a point two cells away could be within this squared distance.
    #[inline(always)]
    fn may_miss(&self, simd: S, octave: &CellularOctave, square: F<S>) -> bool {
        let mut off_center = splat(simd, 0.0);
        for centers in &self.centers {
            off_center = off_center.max(centers[N / 2].abs());
        }
        let least = off_center + (octave.half_jitter - 2.0);
        (least * least).simd_lt(square).any_true()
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

/// The two nearest points so far.
pub(super) struct Nearest<S: Simd> {
    squares: [F<S>; 2],
    ways: [Triple<S>; 2],
    /// Of the first one's cell.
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

    /// Unless it `keeps_points`, only the distances change.
    #[inline(always)]
    pub(super) fn consider(
        &mut self,
        keeps_points: bool,
        square: F<S>,
        way: Triple<S>,
        hash: U<S>,
    ) {
        let [first, second] = self.squares;
        if keeps_points {
            let is_first = square.simd_lt(first);
            self.ways[1] =
                self.ways[0].when(is_first, way.when(square.simd_lt(second), self.ways[1]));
            self.ways[0] = way.when(is_first, self.ways[0]);
            self.hash = is_first.select(hash, self.hash);
        }
        self.squares = [first.min(square), second.min(first.max(square))];
    }

    #[inline(always)]
    pub(super) fn add_to(&self, simd: S, octave: &CellularOctave, at: usize, out: &mut [Lanes]) {
        for rank in 0..2 {
            let weight = octave.weights[rank];
            if weight == 0.0 {
                continue;
            }
            let (root, factor) = weighted_root(simd, self.squares[rank], weight);
            out[0].add_scaled(simd, at, root, factor);
            if out.len() > 1 {
                let slope = -root * factor / self.squares[rank].max(1e-30);
                for (axis, out) in out[1..].iter_mut().enumerate().take(3) {
                    out.add_scaled(simd, at, self.ways[rank].0[axis], slope * octave.rate[axis]);
                }
            }
        }
        if octave.cells.needs_value() {
            let value = coordinate::<S>(self.hash * VALUE_MULTIPLIER, 0);
            out[0].add_scaled(simd, at, value, octave.weights[2] * DRAW_SCALE as f32);
        }
    }
}
