//! Perlin noise in SIMD, on a grid, where it separates.
//!
//! Between two lattice lines, an octave is `a + b t + fade(t) (c + d t)`, where `t` is the fraction
//! along y and the rest are profiles of x. The linear parts `a + b t` of all octaves add up to one
//! such part, so a sample costs one multiply-add, and two more for each octave. Each derivative
//! costs as much again.

use std::ops::Range;

use super::perlin::Gradients;
use super::rows::GridOctaves;
use super::strip::{Quantity, Strip};
use crate::simd::*;

/// Vectors that are summed at once, in registers.
const BLOCK: usize = 8;

/// One of some strips' sums, or its derivative along an axis.
#[derive(Clone, Copy)]
pub(crate) struct Part {
    pub strip: usize,
    pub along: Option<usize>,
}

/// One part less another. A missing one is zero.
pub(crate) type Channel = [Option<Part>; 2];

impl GridOctaves<'_> {
    /// Overwrites `out` with `channels` on `row`, which the strips must have entered.
    pub(crate) fn row<const D: usize, const P: usize>(
        &self,
        level: Level,
        strips: &[Strip<D, P>],
        channels: &[Channel],
        row: usize,
        out: &mut [Lanes],
    ) {
        dispatch!(level, simd => {
            for (channel, out) in channels.iter().zip(out) {
                self.difference(strips, channel)
                    .sum(simd, row, [&mut out.0]);
            }
        });
    }

    /// As [`Kernel::rows`]. `gradients` takes a strip's index and an octave's.
    pub(crate) fn rows<G: Gradients, const D: usize, const P: usize, const C: usize>(
        &self,
        level: Level,
        strips: &mut [Strip<D, P>],
        gradients: impl Fn(usize, usize) -> G,
        channels: &[Channel; C],
        Block {
            first,
            mut rows,
            columns,
            ..
        }: Block<C>,
    ) {
        let [mut row, slice] = first.index;
        let planes = &mut [[Lanes::ZERO; C]; 2];
        dispatch!(level, simd => {
            while !rows.is_empty() {
                for (index, strip) in strips.iter_mut().enumerate() {
                    strip.enter(level, self, |octave| gradients(index, octave), [row, slice]);
                }
                let mut sums = [Difference::default(); C];
                for channel in 0..C {
                    sums[channel] = self.difference(strips, &channels[channel]);
                }
                let count = rows.len().min(self.run_at(row).1 - row);
                fill_run(simd, &sums, row..row + count, planes, rows, columns.clone());
                row += count;
                rows = &mut std::mem::take(&mut rows)[count..];
            }
        });
    }

    #[inline(always)]
    fn difference<'a, const D: usize, const P: usize>(
        &'a self,
        strips: &'a [Strip<D, P>],
        channel: &Channel,
    ) -> Difference<'a> {
        let mut parts = [Terms::default(); 2];
        for (terms, part) in parts.iter_mut().zip(channel) {
            let Some(Part { strip, along }) = *part else {
                continue;
            };
            let quantity = (Quantity::along(along) as usize).min(P - 1);
            let is_slope = P > 1 && along == Some(1);
            let all = strips[strip].profiles[quantity].as_flattened();
            *terms = Terms {
                start: all.first().filter(|_| !is_slope),
                profiles: &all[1..],
                weights: self.weights(is_slope),
            };
        }
        Difference {
            parts,
            len: strips[0].len,
        }
    }
}

/// Fills these `columns` of as many `rows` as the `run` has.
#[inline(always)]
fn fill_run<S: Simd, const C: usize>(
    simd: S,
    channels: &[Difference; C],
    run: Range<usize>,
    [upper, lower]: &mut [[Lanes; C]; 2],
    rows: &mut [&mut [[f32; C]]],
    columns: Range<usize>,
) {
    // Two rows share each load of a profile.
    for pair in 0..run.len() / 2 {
        let [one, two, later @ ..] = &mut rows[2 * pair..] else {
            break;
        };
        let row = run.start + 2 * pair;
        let one = &mut one[columns.clone()];
        let two = &mut two[columns.clone()];
        if C == 1
            && let (Ok(one), Ok(two)) = (
                one.as_flattened_mut().try_into(),
                two.as_flattened_mut().try_into(),
            )
        {
            fetch_share(simd, later, columns.start, 0);
            channels[0].sum(simd, row, [one, two]);
            continue;
        }
        for channel in 0..C {
            fetch_share(simd, later, columns.start, channel);
            channels[channel].sum(simd, row, [&mut upper[channel].0, &mut lower[channel].0]);
        }
        interleave_with(simd, upper, one);
        interleave_with(simd, lower, two);
    }
    if run.len() % 2 == 1 {
        let last = &mut rows[run.len() - 1][columns];
        if C == 1
            && let Ok(last) = last.as_flattened_mut().try_into()
        {
            return channels[0].sum(simd, run.end - 1, [last]);
        }
        for channel in 0..C {
            channels[channel].sum(simd, run.end - 1, [&mut upper[channel].0]);
        }
        interleave_with(simd, upper, last);
    }
}

/// Asks for one `C`th of a strip's next two rows. Asking for more at once would stall.
#[inline(always)]
fn fetch_share<S: Simd, const C: usize>(
    simd: S,
    rows: &[&mut [[f32; C]]],
    left: usize,
    share: usize,
) {
    for row in rows.iter().take(2) {
        if let Some(floats) = row[left..]
            .as_flattened()
            .get(share * BATCH..(share + 1) * BATCH)
        {
            prefetch(simd.level(), floats);
        }
    }
}

/// A [`Channel`] in one run of a strip of `len` columns.
#[derive(Clone, Copy, Default)]
struct Difference<'a> {
    parts: [Terms<'a>; 2],
    len: usize,
}

impl Difference<'_> {
    /// Overwrites `out` with one row or two, from `row` on.
    #[inline(always)]
    fn sum<S: Simd, const R: usize>(&self, simd: S, row: usize, out: [&mut [f32; BATCH]; R]) {
        for first in blocks(simd, self.len, BLOCK / R) {
            let mut sums = [splat(simd, 0.0); BLOCK];
            self.parts[0].add::<_, R>(simd, 1.0, row, first, &mut sums);
            if !self.parts[1].profiles.is_empty() {
                self.parts[1].add::<_, R>(simd, -1.0, row, first, &mut sums);
            }
            for index in 0..BLOCK {
                let at = first + index % (BLOCK / R) * F::<S>::LEN;
                sums[index].store_slice(&mut out[index / (BLOCK / R)][at..at + F::<S>::LEN]);
            }
        }
    }
}

/// On each row, a [`Part`] is `start` plus the profiles times that row's weights.
#[derive(Clone, Copy, Default)]
struct Terms<'a> {
    start: Option<&'a Lanes>,
    profiles: &'a [Lanes],
    weights: &'a [f32],
}

impl Terms<'_> {
    #[inline(always)]
    fn add<S: Simd, const R: usize>(
        &self,
        simd: S,
        sign: f32,
        row: usize,
        first: usize,
        sums: &mut [F<S>; BLOCK],
    ) {
        let across = BLOCK / R;
        let count = self.profiles.len();
        if let Some(start) = self.start {
            for index in 0..BLOCK {
                sums[index] += start.get(simd, first + index % across * F::<S>::LEN) * sign;
            }
        }
        let upper = &self.weights[row * count..];
        let lower = &self.weights[(row + R - 1) * count..];
        for ((profile, &upper), &lower) in self.profiles.iter().zip(upper).zip(lower) {
            for index in 0..BLOCK {
                let weight = splat(simd, if index < across { upper } else { lower }) * sign;
                sums[index] = profile
                    .get(simd, first + index % across * F::<S>::LEN)
                    .mul_add(weight, sums[index]);
            }
        }
    }
}
