//! A cubic B-spline and its derivatives. A node's `C` channels ride in one short vector.

use super::Node;
use crate::ocean::spline_grid::SplineGrid;
use crate::simd::*;

/// Where a batch's splines start along one axis, and their taps' weights.
struct Taps {
    first: Lanes<u32>,
    weights: [Lanes; 4],
    /// The weights' derivatives, per metre.
    slopes: [Lanes; 4],
}

impl Taps {
    #[inline(always)]
    fn new<S: Simd>(simd: S, grid: &SplineGrid, points: &Batch, axis: usize, gain: f32) -> Self {
        let mut taps = Self {
            first: Lanes([0; BATCH]),
            weights: [Lanes::ZERO; 4],
            slopes: [Lanes::ZERO; 4],
        };
        let rate = grid.rate[axis];
        let [least, most] = [grid.bounds[0][axis], grid.bounds[1][axis]];
        for at in vectors(simd, points.len) {
            let [low, high] = points.axes[axis].get(simd, at);
            let inside = [low.max(least).min(most), high.max(least).min(most)];
            let (first, t) = cell_and_fraction(simd, inside, rate, grid.shift[axis] - 1.0);
            taps.first.set(simd, at, first & grid.mask);
            // The spline is symmetric: the far two taps are the near two, from the other end.
            for (u, outer, inner, sign) in [(t, 3, 1, 1.0), (-t + 1.0, 0, 2, -1.0)] {
                let square = u * u;
                let per_metre = sign * gain * rate as f32;
                taps.weights[outer].set(simd, at, square * u * (gain / 6.0));
                taps.weights[inner].set(
                    simd,
                    at,
                    square.mul_add(u.mul_add(0.5, -1.0), 2.0 / 3.0) * gain,
                );
                taps.slopes[outer].set(simd, at, square * (per_metre / 2.0));
                taps.slopes[inner].set(simd, at, u * u.mul_add(1.5, -2.0) * per_metre);
            }
        }
        taps
    }

    /// The spline along `row` at one lane, and its slope.
    #[inline(always)]
    fn along<S: Simd>(&self, simd: S, row: &[Node], lane: usize) -> [f32x4<S>; 2] {
        let nodes = &row[self.first[lane] as usize..][..4];
        let node = f32x4::load_array_ref(simd, &nodes[0]);
        let [mut value, mut slope] = [node * self.weights[0][lane], node * self.slopes[0][lane]];
        for tap in 1..4 {
            let node = f32x4::load_array_ref(simd, &nodes[tap]);
            value = node.mul_add(self.weights[tap][lane], value);
            slope = node.mul_add(self.slopes[tap][lane], slope);
        }
        [value, slope]
    }
}

/// Adds the value to `out[0]` and, if `N` is 3, the derivatives along x and z to the others.
pub(super) fn add_at_points<const N: usize, const C: usize>(
    level: Level,
    grid: &SplineGrid,
    nodes: &[Node],
    gain: f32,
    points: &Batch,
    out: &mut [[Lanes; C]; N],
) {
    dispatch!(level, simd => {
        let across = Taps::new(simd, grid, points, 0, 1.0);
        let down = Taps::new(simd, grid, points, 1, gain);
        for quad in 0..points.len.div_ceil(4).min(BATCH / 4) {
            let mut sums = [[f32x4::splat(simd, 0.0); 4]; 3];
            for index in 0..4 {
                let lane = 4 * quad + index;
                for tap in 0..4 {
                    let [value, slope] = across.along(
                        simd,
                        grid.row(nodes, down.first[lane] as usize + tap),
                        lane,
                    );
                    sums[0][index] = value.mul_add(down.weights[tap][lane], sums[0][index]);
                    if N == 3 {
                        sums[1][index] = slope.mul_add(down.weights[tap][lane], sums[1][index]);
                        sums[2][index] = value.mul_add(down.slopes[tap][lane], sums[2][index]);
                    }
                }
            }
            for order in 0..N {
                let parts = transpose(sums[order]);
                for axis in 0..C {
                    let lanes = &mut out[order][axis][4 * quad..4 * quad + 4];
                    (f32x4::from_slice(simd, lanes) + parts[axis]).store_slice(lanes);
                }
            }
        }
    });
}

/// A spline along a strip of a grid. Each row of nodes is interpolated along x once, and kept
/// while rows of samples need it.
pub(super) struct SplineStrip<const C: usize> {
    len: usize,
    across: Taps,
    /// For each row of nodes modulo 4: which it is, its values, and their slopes along x.
    held: [Option<usize>; 4],
    profiles: [[[Lanes; C]; 2]; 4],
}

impl<const C: usize> SplineStrip<C> {
    pub(super) fn new(level: Level, grid: &SplineGrid, columns: &Batch) -> Self {
        let across = dispatch!(level, simd => Taps::new(simd, grid, columns, 0, 1.0));
        Self {
            len: columns.len,
            across,
            held: [None; 4],
            profiles: [[[Lanes::ZERO; C]; 2]; 4],
        }
    }

    pub(super) fn add_row(
        &mut self,
        level: Level,
        grid: &SplineGrid,
        nodes: &[Node],
        gain: f64,
        z: f64,
        jet: &mut [[Lanes; C]; 3],
    ) {
        dispatch!(level, simd => {
            let place = grid.place(1, z);
            let first = place.floor() as i64 - 1;
            let t = place - place.floor();
            let u = 1.0 - t;
            let weights = [
                u * u * u / 6.0,
                t * t * (t / 2.0 - 1.0) + 2.0 / 3.0,
                u * u * (u / 2.0 - 1.0) + 2.0 / 3.0,
                t * t * t / 6.0,
            ];
            let slopes = [
                -u * u / 2.0,
                t * (1.5 * t - 2.0),
                -u * (1.5 * u - 2.0),
                t * t / 2.0,
            ];
            let mut factors = [[0.0; 2]; 4];
            for tap in 0..4 {
                let row = grid.wrapped(first + tap as i64);
                factors[row % 4] = [
                    (gain * weights[tap]) as f32,
                    (gain * slopes[tap] * grid.rate.y) as f32,
                ];
                if self.held[row % 4].replace(row) != Some(row) {
                    self.build(simd, grid.row(nodes, row), row % 4);
                }
            }
            for axis in 0..C {
                for at in vectors(simd, self.len) {
                    let mut sums = [
                        jet[0][axis].get(simd, at),
                        jet[1][axis].get(simd, at),
                        jet[2][axis].get(simd, at),
                    ];
                    for ([values, x_slopes], [weight, slope]) in self.profiles.iter().zip(factors) {
                        let value = values[axis].get(simd, at);
                        sums = [
                            value.mul_add(weight, sums[0]),
                            x_slopes[axis].get(simd, at).mul_add(weight, sums[1]),
                            value.mul_add(slope, sums[2]),
                        ];
                    }
                    for order in 0..3 {
                        jet[order][axis].set(simd, at, sums[order]);
                    }
                }
            }
        });
    }

    #[inline(always)]
    fn build<S: Simd>(&mut self, simd: S, row: &[Node], slot: usize) {
        for quad in 0..self.len.div_ceil(4).min(BATCH / 4) {
            let mut blocks = [[f32x4::splat(simd, 0.0); 4]; 2];
            for index in 0..4 {
                [blocks[0][index], blocks[1][index]] =
                    self.across.along(simd, row, 4 * quad + index);
            }
            for order in 0..2 {
                let parts = transpose(blocks[order]);
                for axis in 0..C {
                    parts[axis]
                        .store_slice(&mut self.profiles[slot][order][axis][4 * quad..4 * quad + 4]);
                }
            }
        }
    }
}
