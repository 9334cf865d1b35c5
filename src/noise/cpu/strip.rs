//! The profiles of x that a run of rows is made from, along a strip of columns, in SIMD.
//!
//! Along a lattice line, the corners blend into the value on the line and its rise per cell of y
//! and of z. Two layers' lines blend into a slice's. Nothing is hashed again until the samples
//! cross a line.

use super::axis::{Axes, Axis};
use super::perlin::Gradients;
use super::rows::{GridOctaves, Run, Slice};
use crate::simd::*;

/// The most lattice lines of a layer that a strip keeps for the next slice.
const MAX_KEPT: usize = 64;
const NONE: u32 = u32::MAX;

/// What a set of profiles describes. The y derivative needs none of its own: it is the value's,
/// under other weights.
#[derive(Clone, Copy)]
pub(super) enum Quantity {
    Value,
    XDerivative,
    ZDerivative,
}

impl Quantity {
    const ALL: [Self; 3] = [Self::Value, Self::XDerivative, Self::ZDerivative];

    /// The quantity whose profiles give the derivative along `axis` or, with no axis, the value.
    pub(super) fn along(axis: Option<usize>) -> Self {
        match axis {
            Some(0) => Self::XDerivative,
            Some(2) => Self::ZDerivative,
            _ => Self::Value,
        }
    }
}

/// A sum of octaves along some columns. It has profiles of the first `P` of [`Quantity::ALL`].
pub(crate) struct Strip<const D: usize, const P: usize> {
    pub(super) len: usize,
    octaves: Vec<Octave<P>>,
    /// The run and the slice that the profiles are for.
    entered: (usize, usize),
    /// For each quantity, pairs of profiles for `a + b t + fade(t) (c + d t)`, as `grid.rs` writes
    /// an octave. The first pair is `a` and `b`, summed over all octaves. Each octave's `c` and `d`
    /// follow.
    pub(super) profiles: [Vec<[Lanes; 2]>; P],
}

struct Octave<const P: usize> {
    columns: [Axes; 1],
    rate: f32,
    /// For an even and an odd line of the slice, each quantity: on the line, and its rise per cell
    /// of y.
    sides: [[[Lanes; 2]; P]; 2],
    /// The number of the line, and the slice, that each of the two `sides` holds.
    held: [(u32, usize); 2],
    /// In 3D: the lines of an even and an odd layer, by their numbers.
    lines: Vec<Line>,
}

#[derive(Clone)]
struct Line {
    /// Its own number, and its layer's.
    numbers: [u32; 2],
    /// The value and its x derivative: on the line, then their rises per cell of y and of z.
    profiles: [[Lanes; 3]; 2],
}

impl<const D: usize, const P: usize> Strip<D, P> {
    /// `columns` must be placed in the tile.
    pub(crate) fn new(level: Level, grid: &GridOctaves, columns: &Batch) -> Self {
        let mut located = [Axes::default()];
        Axes::load(&mut located, level, columns);
        let octave = |(index, lattice): (usize, &&crate::noise::Lattice)| {
            Axes::locate(&mut located, level, lattice, columns);
            let kept = if D == 3 {
                grid.line_count(index).min(MAX_KEPT).next_power_of_two()
            } else {
                0
            };
            let lines = (0..2 * kept)
                .map(|_| Line {
                    numbers: [NONE; 2],
                    profiles: [[Lanes::ZERO; 3]; 2],
                })
                .collect();
            let sides = [[[Lanes::ZERO; 2]; P]; 2];
            let rate = lattice.rate.x as f32;
            Octave {
                columns: located,
                rate,
                sides,
                held: [(NONE, 0); 2],
                lines,
            }
        };
        let octaves: Vec<_> = grid.lattices.iter().enumerate().map(octave).collect();
        let profiles = std::array::from_fn(|_| vec![[Lanes::ZERO; 2]; 1 + octaves.len()]);
        Self {
            len: columns.len,
            octaves,
            entered: (usize::MAX, 0),
            profiles,
        }
    }

    /// Brings the profiles up to date for `row` of `slice`. Each octave has its own `gradients`.
    #[inline(always)]
    pub(crate) fn enter<G: Gradients>(
        &mut self,
        level: Level,
        grid: &GridOctaves,
        gradients: impl Fn(usize) -> G,
        [row, slice]: [usize; 2],
    ) {
        let wanted = (grid.run_at(row).0, slice);
        if std::mem::replace(&mut self.entered, wanted) != wanted {
            self.update(level, grid, &gradients);
        }
    }

    #[inline(never)]
    fn update<G: Gradients>(
        &mut self,
        level: Level,
        grid: &GridOctaves,
        gradients: &dyn Fn(usize) -> G,
    ) {
        let Self {
            len,
            octaves,
            entered: (run, slice),
            profiles,
        } = self;
        let (runs, slices) = grid.places(*run, *slice);
        dispatch!(level, simd => {
            let len = *len;
            for (index, (octave, run)) in octaves.iter_mut().zip(runs).enumerate() {
                let mut has_moved = false;
                for side in 0..2 {
                    let wanted = (run.lines.number + side as u32, *slice);
                    if std::mem::replace(&mut octave.held[wanted.0 as usize & 1], wanted) != wanted
                    {
                        octave.build::<_, D>(
                            simd,
                            gradients(index),
                            (run, side),
                            &slices[index],
                            len,
                        );
                        has_moved = true;
                    }
                }
                for quantity in (0..P).take_while(|_| has_moved) {
                    octave.faded_part(simd, run, quantity, len, &mut profiles[quantity][1 + index]);
                }
            }
            for quantity in 0..P {
                linear_parts(
                    simd,
                    octaves,
                    runs,
                    quantity,
                    len,
                    &mut profiles[quantity][0],
                );
            }
        });
    }
}

impl<const P: usize> Octave<P> {
    #[inline(always)]
    fn build<S: Simd, const D: usize>(
        &mut self,
        simd: S,
        gradients: impl Gradients,
        (run, side): (&Run, usize),
        slice: &Slice,
        len: usize,
    ) {
        let Self {
            columns: [columns],
            lines,
            sides,
            rate,
            ..
        } = self;
        let number = run.lines.number + side as u32;
        let kept = lines.len() / 2;
        let own = &mut sides[number as usize & 1];
        let slots = [0, 1].map(|layer| {
            2 * (number as usize & kept.wrapping_sub(1))
                + (slice.layers.number as usize + layer) % 2
        });
        for layer in 0..D - 1 {
            let numbers = [number, slice.layers.number + layer as u32];
            if D == 3 && std::mem::replace(&mut lines[slots[layer]].numbers, numbers) == numbers {
                continue;
            }
            let hash = run.lines.hashes[side] ^ slice.layers.hashes[layer];
            for at in vectors(simd, len) {
                let line = along_line::<_, D>(simd, gradients, &columns.get(simd, at), hash, *rate);
                for quantity in 0..P.min(2) {
                    for term in 0..D {
                        let profile = if D == 2 {
                            &mut own[quantity][term]
                        } else {
                            &mut lines[slots[layer]].profiles[quantity][term]
                        };
                        profile.set(simd, at, line[quantity][term]);
                    }
                }
            }
        }
        for quantity in Quantity::ALL.into_iter().take(if D == 3 { P } else { 0 }) {
            let (blended, [a, b, c, d]) = match quantity {
                Quantity::Value | Quantity::XDerivative => (quantity, slice.weights[0]),
                // The z derivative is the value's profiles under the weights' derivatives.
                Quantity::ZDerivative => (Quantity::Value, slice.weights[1]),
            };
            let near = &lines[slots[0]].profiles[blended as usize];
            let far = &lines[slots[1]].profiles[blended as usize];
            let own = &mut own[quantity as usize];
            for at in vectors(simd, len) {
                let on_near = near[0].get(simd, at).mul_add(a, near[2].get(simd, at) * b);
                let on_line = far[0]
                    .get(simd, at)
                    .mul_add(c, far[2].get(simd, at).mul_add(d, on_near));
                own[0].set(simd, at, on_line);
                own[1].set(
                    simd,
                    at,
                    near[1].get(simd, at).mul_add(a, far[1].get(simd, at) * c),
                );
            }
        }
    }

    /// The far line's ramp less the near one's: on the near line, and its rise.
    #[inline(always)]
    fn faded_part<S: Simd>(
        &self,
        simd: S,
        run: &Run,
        quantity: usize,
        len: usize,
        out: &mut [Lanes; 2],
    ) {
        let near = run.lines.number as usize & 1;
        let (near, far) = (&self.sides[near][quantity], &self.sides[1 - near][quantity]);
        for at in vectors(simd, len) {
            let rise = far[1].get(simd, at);
            out[0].set(
                simd,
                at,
                far[0].get(simd, at) - rise - near[0].get(simd, at),
            );
            out[1].set(simd, at, rise - near[1].get(simd, at));
        }
    }
}

/// The sum of the near lines' ramps: on the finest octave's line, and its rise per cell of that.
#[inline(always)]
fn linear_parts<S: Simd, const P: usize>(
    simd: S,
    octaves: &[Octave<P>],
    runs: &[Run],
    quantity: usize,
    len: usize,
    out: &mut [Lanes; 2],
) {
    for first in blocks(simd, len, 4) {
        let mut sums = [[splat(simd, 0.0); 2]; 4];
        for (octave, Run { lines, weights }) in octaves.iter().zip(runs) {
            let [value, rise] = &octave.sides[lines.number as usize & 1][quantity];
            for (vector, [on_line, per_cell]) in sums.iter_mut().enumerate() {
                let at = first + vector * F::<S>::LEN;
                let value = value.get(simd, at);
                let rise = rise.get(simd, at);
                *on_line = rise.mul_add(weights[1], value.mul_add(weights[0], *on_line));
                *per_cell = rise.mul_add(weights[2], *per_cell);
            }
        }
        for vector in 0..4 {
            for term in 0..2 {
                out[term].set(simd, first + vector * F::<S>::LEN, sums[vector][term]);
            }
        }
    }
}

/// The value and its x derivative on the lattice line with this `hash`, then their rises along y
/// and z.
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
    left[0] *= x.fraction;
    right[0] *= x.fraction - 1.0;
    let mut line = [left; 2];
    for term in 0..D {
        let rise = right[term] - left[term];
        line[0][term] = x.fade.mul_add(rise, left[term]);
        line[1][term] = if term == 0 {
            x.fade_slope.mul_add(rise, own_slope)
        } else {
            x.fade_slope * rise
        } * rate;
    }
    line
}
