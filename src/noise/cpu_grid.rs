//! Perlin noise in SIMD, on a grid, where it separates.
//!
//! Along a lattice line, the corners blend into profiles of x: the value on the line, and its rise
//! per cell of y and of z. Two layers' lines blend into a slice's. A sample between two of those is
//! four profiles times four numbers that depend on y alone, and each derivative is four more products.
//! Nothing is hashed again until the samples cross a lattice line.

use super::cpu::Gradients;
use super::cpu_axis::{Axes, Axis};
use super::lattice::{Lattice, hash_axis};
use crate::Grid;
use crate::simd::*;

/// The most lattice lines of a layer that a strip keeps for the next slice.
const MOST_KEPT: usize = 64;
/// Vectors that are summed at once, in registers.
const BLOCK: usize = 8;

/// Where one coordinate of a grid falls in one lattice.
#[derive(Clone, Copy)]
struct Crossing {
    /// A number for the near lattice plane. The far one's is one more, and no other plane has either.
    number: u32,
    /// Each plane's part of the hash.
    hashes: [u32; 2],
    /// For each plane, the weights of its value and of its rise. Then their derivatives, per metre.
    weights: [[f32; 4]; 2],
}

/// One octave over the rows and the slices of a grid.
pub(crate) struct OctaveGrid<'a> {
    lattice: &'a Lattice,
    /// Their weights include the amplitude.
    rows: Vec<Crossing>,
    slices: Vec<Crossing>,
}

impl<'a> OctaveGrid<'a> {
    pub(crate) fn new(lattice: &'a Lattice, amplitude: f64, grid: &Grid, [_, ys, zs]: &[Vec<f64>; 3]) -> Self {
        Self { lattice, rows: crossings(lattice, grid, 1, ys, amplitude), slices: crossings(lattice, grid, 2, zs, 1.0) }
    }

    /// How many rows from `first` on, up to `most`, lie between the same two lines in all of `octaves`.
    pub(crate) fn run(octaves: &[Self], first: Row, most: usize) -> usize {
        octaves.iter().fold(most, |most, octave| {
            let rows = &octave.rows[first.index[0]..][..most];
            if rows[most - 1].number == rows[0].number {
                most
            } else {
                rows.partition_point(|it| it.number == rows[0].number)
            }
        })
    }
}

fn crossings(lattice: &Lattice, grid: &Grid, axis: usize, coordinates: &[f64], scale: f64) -> Vec<Crossing> {
    let (rate, period, mut last) = (lattice.rate[axis], i64::from(lattice.period[axis]), None);
    let crossing = |&coordinate: &f64| {
        let point = if grid.is_tiled() { grid.wrap(glam::DVec3::splat(coordinate))[axis] } else { coordinate } * rate
            + lattice.shift[axis];
        // `floor` is a library call on baseline x86-64.
        let cell = point as i64 - i64::from(point < point as i64 as f64);
        let t = point - cell as f64;
        let number = last.map_or(0, |(before, number): (i64, u32)| {
            number + u32::try_from(cell - before).map_or(2, |step| step.min(2))
        });
        last = Some((cell, number));
        let (fade, slope) = (t * t * t * (t * (6.0 * t - 15.0) + 10.0), 30.0 * (t - t * t) * (t - t * t));
        let values = [1.0 - fade, (1.0 - fade) * t, fade, fade * (t - 1.0)];
        let slopes = [-slope, 1.0 - fade - slope * t, slope, fade + slope * (t - 1.0)];
        // In 2D the rate and the salt of z are zero, and so is the near layer's part of the hash.
        let hash = |index: i64| {
            hash_axis(if period == 0 { index } else { index.rem_euclid(period) } as u32, axis, lattice.salt[axis])
        };
        let weights = [values.map(|it| (it * scale) as f32), slopes.map(|it| (it * scale * rate) as f32)];
        Crossing { number, hashes: [hash(cell), hash(cell + 1)], weights }
    };
    coordinates.iter().map(crossing).collect()
}

/// One octave along a strip of columns. `P` is how many profiles a slice's line has: of the value alone,
/// or of its x derivative and, in 3D, its z derivative too.
pub(crate) struct OctaveStrip<const D: usize, const P: usize> {
    columns: [Axes; 1],
    len: usize,
    /// For an even and an odd line of the slice, each profile: on the line, and its rise per cell of y.
    profiles: [[[Lanes; 2]; P]; 2],
    /// The line's number and the slice that each holds.
    held: [(u32, usize); 2],
    /// In 3D: the lines of an even and an odd layer, by their numbers.
    lines: Vec<Line>,
    /// What this row multiplies the profiles by.
    row: Crossing,
}

#[derive(Clone)]
struct Line {
    /// Its own number, and its layer's.
    numbers: [u32; 2],
    /// The value and its x derivative: on the line, then their rises per cell of y and of z.
    profiles: [[Lanes; 3]; 2],
}

const NONE: u32 = u32::MAX;

impl<const D: usize, const P: usize> OctaveStrip<D, P> {
    /// `columns` must be placed in the tile.
    pub(crate) fn new(level: Level, octave: &OctaveGrid, columns: &Batch) -> Self {
        let mut located = [Axes::default()];
        Axes::load(&mut located, level, columns);
        Axes::locate(&mut located, level, octave.lattice, columns);
        let kept = octave.rows.last().map_or(0, |row| row.number as usize + 2).min(MOST_KEPT).next_power_of_two();
        let lines =
            vec![Line { numbers: [NONE; 2], profiles: [[Lanes::ZERO; 3]; 2] }; if D == 3 { 2 * kept } else { 0 }];
        let profiles = [[[Lanes::ZERO; 2]; P]; 2];
        Self { columns: located, len: columns.len, profiles, held: [(NONE, 0); 2], lines, row: octave.rows[0] }
    }

    /// Moves to another row of the [run](OctaveGrid::run) that it has entered.
    #[inline(always)]
    pub(crate) fn follow(&mut self, octave: &OctaveGrid, row: usize) {
        self.row.weights = octave.rows[row].weights;
    }

    /// Brings the profiles on both sides of `row` up to date.
    #[inline(always)]
    pub(crate) fn enter(&mut self, level: Level, octave: &OctaveGrid, gradients: impl Gradients, row: Row) {
        self.row = octave.rows[row.index[0]];
        for side in 0..2 {
            let wanted = (self.row.number + side as u32, row.index[1]);
            if self.held[wanted.0 as usize & 1] != wanted {
                self.held[wanted.0 as usize & 1] = wanted;
                self.build(level, octave, gradients, side, row.index[1]);
            }
        }
    }

    #[inline(never)]
    fn build(&mut self, level: Level, octave: &OctaveGrid, gradients: impl Gradients, side: usize, slice: usize) {
        let Self { columns: [columns], len, lines, .. } = self;
        let (number, slice, kept) = (self.row.number + side as u32, &octave.slices[slice], lines.len() / 2);
        let (profiles, rate, y_hash) =
            (&mut self.profiles[number as usize & 1], octave.lattice.rate.x as f32, self.row.hashes[side]);
        dispatch!(level, simd => {
            let slot = |layer: usize| 2 * (number as usize & kept.wrapping_sub(1)) + (slice.number as usize + layer) % 2;
            for layer in 0..D - 1 {
                let numbers = [number, slice.number + layer as u32];
                if D == 3 && std::mem::replace(&mut lines[slot(layer)].numbers, numbers) == numbers {
                    continue;
                }
                for at in vectors(simd, *len) {
                    let x = columns.get(simd, at);
                    let line = along_line::<_, D>(simd, gradients, &x, y_hash ^ slice.hashes[layer], rate);
                    for order in 0..P.min(2) {
                        for term in 0..D {
                            let profile = if D == 2 { &mut profiles[order][term] } else { &mut lines[slot(layer)].profiles[order][term] };
                            profile.set(simd, at, line[order][term]);
                        }
                    }
                }
            }
            for order in (0..P).take_while(|_| D == 3) {
                // The z derivative is the value's profiles under the weights' derivatives.
                let (near, far) = (&lines[slot(0)].profiles[order % 2], &lines[slot(1)].profiles[order % 2]);
                let [a, b, c, d] = slice.weights[order / 2];
                for at in vectors(simd, BATCH) {
                    let on_near = near[0].get(simd, at).mul_add(a, near[2].get(simd, at) * b);
                    profiles[order][0].set(simd, at, far[0].get(simd, at).mul_add(c, far[2].get(simd, at).mul_add(d, on_near)));
                    profiles[order][1].set(simd, at, near[1].get(simd, at).mul_add(a, far[1].get(simd, at) * c));
                }
            }
        });
    }
}

/// The value and its x derivative on the lattice line with this `hash`, then their rises along y and z.
#[inline(always)]
fn along_line<S: Simd, const D: usize>(
    simd: S,
    gradients: impl Gradients,
    x: &Axis<S>,
    hash: u32,
    rate: f32,
) -> [[F<S>; D]; 2] {
    let mut left = gradients.at::<S, D>(simd, x.hashes[0] ^ hash);
    let mut right = gradients.at::<S, D>(simd, x.hashes[1] ^ hash);
    let own_slope = (right[0] - left[0]).mul_add(x.fade, left[0]);
    (left[0], right[0]) = (left[0] * x.fraction, right[0] * (x.fraction - 1.0));
    let mut line = [left; 2];
    for term in 0..D {
        let rise = right[term] - left[term];
        line[0][term] = x.fade.mul_add(rise, left[term]);
        line[1][term] = if term == 0 { x.fade_slope.mul_add(rise, own_slope) } else { x.fade_slope * rise } * rate;
    }
    line
}

/// Overwrites `out` with the sum of `strips` on their row: of the value, for `channel` 0, and otherwise of
/// its derivative along axis `channel - 1`.
#[inline(always)]
pub(crate) fn sum_row<S: Simd, const D: usize, const P: usize>(
    simd: S,
    strips: &[OctaveStrip<D, P>],
    channel: usize,
    out: &mut [f32; BATCH],
) {
    sum_difference(simd, (strips, channel), (&[], 0), out);
}

/// The same for one such sum less another.
#[inline(always)]
pub(crate) fn sum_difference<S: Simd, const D: usize, const P: usize>(
    simd: S,
    added: (&[OctaveStrip<D, P>], usize),
    taken: (&[OctaveStrip<D, P>], usize),
    out: &mut [f32; BATCH],
) {
    let width = F::<S>::LEN;
    for first in (0..BATCH).step_by(BLOCK * width) {
        let mut sums = [splat(simd, 0.0); BLOCK];
        add_block(simd, added, 1.0, first, &mut sums);
        add_block(simd, taken, -1.0, first, &mut sums);
        for vector in 0..BLOCK {
            sums[vector].store_slice(&mut out[first + vector * width..][..width]);
        }
    }
}

#[inline(always)]
fn add_block<S: Simd, const D: usize, const P: usize>(
    simd: S,
    (strips, channel): (&[OctaveStrip<D, P>], usize),
    sign: f32,
    first: usize,
    sums: &mut [F<S>; BLOCK],
) {
    let (profile, weights) =
        (if channel == 3 { P - 1 } else { usize::from(channel == 1).min(P - 1) }, usize::from(channel == 2));
    for strip in strips {
        for side in 0..2 {
            let profiles = &strip.profiles[(strip.row.number as usize + side) & 1][profile];
            for term in 0..2 {
                let weight = splat(simd, strip.row.weights[weights][2 * side + term]) * sign;
                for vector in 0..BLOCK {
                    sums[vector] = profiles[term].get(simd, first + vector * F::<S>::LEN).mul_add(weight, sums[vector]);
                }
            }
        }
    }
}
