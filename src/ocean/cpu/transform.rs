//! Evolves the cascades, and transforms them with rustfft.
//!
//! Dx + i·Dz is one complex field, and the height another. Half of each spectrum's columns are
//! empty, so the first pass is half the work.

use std::f64::consts::TAU;
use std::sync::Arc;

use num_complex::Complex32;
use rayon::prelude::*;
use rustfft::{Fft, FftPlanner};

use crate::ocean::Moment;
use crate::ocean::cascade::Cascade;
use crate::simd::sine::sin_cos_turns;
use crate::simd::*;

/// Rows transformed together: their values in a column fill one cache line.
const BLOCK: usize = 8;
/// Each row of nodes ends with its first ones again, so that a spline's four taps never wrap.
pub(super) const MARGIN: usize = 3;

/// A control point: x, y (up), z and padding.
pub(super) type Node = [f32; 4];

/// Every cascade's control points at one time.
#[derive(Clone, Default)]
pub(crate) struct Transforms {
    pub(super) cascades: Vec<Nodes>,
}

#[derive(Clone)]
pub(super) struct Nodes {
    pub displacement: Vec<Node>,
    pub velocity: Vec<Node>,
    fft: Arc<dyn Fft<f32>>,
    /// For each column of modes, both fields after the pass along z.
    columns: Vec<Complex32>,
}

impl Transforms {
    pub(crate) fn update(&mut self, cpu: &Cpu, moment: &Moment, with_velocity: bool) {
        let cascades = &moment.ocean.cascades;
        if cascades.is_empty() {
            return;
        }
        if !self.cascades.iter().map(|nodes| nodes.fft.len()).eq(cascades.iter().map(|cascade| cascade.side)) {
            self.cascades.clear();
            let mut planner = FftPlanner::new();
            self.cascades.extend(cascades.iter().map(|cascade| Nodes {
                displacement: Vec::new(),
                velocity: Vec::new(),
                fft: planner.plan_fft_inverse(cascade.side),
                columns: vec![Complex32::ZERO; cascade.modes() * column_stride(cascade.side)],
            }));
        }
        cpu.install(|| {
            self.cascades.par_iter_mut().zip(&cascades[..]).for_each(|(nodes, cascade)| {
                let Nodes { displacement, velocity, fft, columns } = nodes;
                for (out, rate) in
                    [(displacement, false), (velocity, true)].into_iter().take(1 + usize::from(with_velocity))
                {
                    transform_columns(cpu.level, cascade, moment.time, rate, &**fft, columns);
                    transform_rows(cpu.level, cascade.side, &**fft, columns, out);
                }
            });
        });
    }
}

/// Not a power of two, or the columns would all fight over the same few cache sets.
fn column_stride(side: usize) -> usize {
    2 * side + BLOCK
}

fn transform_columns(
    level: Level,
    cascade: &Cascade,
    time: f64,
    rate: bool,
    fft: &dyn Fft<f32>,
    columns: &mut [Complex32],
) {
    let (side, modes) = (cascade.side, cascade.modes());
    let scratch = || vec![Complex32::ZERO; fft.get_inplace_scratch_len()];
    columns.par_chunks_mut(column_stride(side)).enumerate().with_min_len(16).for_each_init(
        scratch,
        |scratch, (column, fields)| {
            let (sways, heights) = fields[..2 * side].split_at_mut(side);
            // The negative bins go at the end.
            let (negative, first) = (side / 4, column * modes);
            for (modes, bins) in
                [(first..first + negative, side - negative..side), (first + negative..first + modes, 0..negative + 1)]
            {
                dispatch!(level, simd => evolve(simd, cascade, time, rate, modes, &mut sways[bins.clone()], &mut heights[bins]));
            }
            sways[negative + 1..side - negative].fill(Complex32::ZERO);
            heights[negative + 1..side - negative].fill(Complex32::ZERO);
            fft.process_with_scratch(&mut fields[..2 * side], scratch);
        },
    );
}

#[inline(always)]
fn evolve<S: Simd>(
    simd: S,
    cascade: &Cascade,
    time: f64,
    rate: bool,
    modes: std::ops::Range<usize>,
    sways: &mut [Complex32],
    heights: &mut [Complex32],
) {
    const TURN: f64 = (1u64 << 32) as f64;
    let (width, progress) = (F::<S>::LEN, cascade.progress(time) * TURN);
    let (progress_high, progress_low) = (progress as u64 as u32, (progress.fract() / TURN) as f32);
    // The last vector overlaps the one before it.
    for at in (0..modes.len()).step_by(width).map(|at| at.min(modes.len() - width)) {
        let (own, mirror) =
            (modes.start + at..modes.start + at + width, cascade.cycles.len() - modes.start - at - width);
        let cycles = U::<S>::from_slice(simd, &cascade.cycles[own.clone()]);
        let (count, turns): (F<S>, F<S>) =
            (cycles.cast_signed().to_float(), (cycles * progress_high).cast_signed().to_float());
        let (mut sine, mut cosine) = sin_cos_turns(simd, turns.mul_add(TURN.recip() as f32, count * progress_low));
        if rate {
            let omega = count * (TAU / cascade.period) as f32;
            (sine, cosine) = (omega * cosine, -omega * sine);
        }
        let [mut sum, mut sway] = [[splat(simd, 0.0); 2]; 2];
        let mut difference = sum;
        for part in 0..2 {
            let amplitude = F::<S>::from_slice(simd, &cascade.amplitudes[part][own.clone()]);
            let mirrored = F::<S>::from_slice(simd, &cascade.amplitudes[part][mirror..mirror + width]).reverse();
            (sum[part], difference[part]) = (amplitude + mirrored, amplitude - mirrored);
            sway[part] = F::<S>::from_slice(simd, &cascade.sways[part][own.clone()]);
        }
        // h₀(k) e^(−iωt) + conj(h₀(−k) e^(−iωt)), and that times i (x + i z).
        let (re, im) = (sum[0].mul_add(cosine, sum[1] * sine), difference[1].mul_sub(cosine, difference[0] * sine));
        store(simd, [re, im], &mut heights[at..at + width]);
        store(
            simd,
            [-re.mul_add(sway[1], im * sway[0]), re.mul_sub(sway[0], im * sway[1])],
            &mut sways[at..at + width],
        );
    }
}

#[inline(always)]
fn store<S: Simd>(_: S, [re, im]: [F<S>; 2], out: &mut [Complex32]) {
    let ((first, second), (low, high)) = (bytemuck::cast_slice_mut(out).split_at_mut(F::<S>::LEN), re.interleave(im));
    low.store_slice(first);
    high.store_slice(second);
}

fn transform_rows(level: Level, side: usize, fft: &dyn Fft<f32>, columns: &[Complex32], nodes: &mut Vec<Node>) {
    nodes.resize(side * (side + MARGIN), [0.0; 4]);
    let stride = column_stride(side);
    let scratch = || (vec![Complex32::ZERO; BLOCK * stride], vec![Complex32::ZERO; fft.get_inplace_scratch_len()]);
    nodes.par_chunks_mut(BLOCK * (side + MARGIN)).enumerate().with_min_len(4).for_each_init(scratch, |(rows, scratch), (block, nodes)| {
        for (mode, column) in columns.chunks_exact(stride).enumerate() {
            let bin = (mode + 3 * side / 4) & (side - 1);
            let (sways, heights) = (&column[block * BLOCK..][..BLOCK], &column[side + block * BLOCK..][..BLOCK]);
            for ((row, &sway), &height) in rows.chunks_exact_mut(stride).zip(sways).zip(heights) {
                (row[bin], row[side + bin]) = (sway, height);
            }
        }
        for (row, nodes) in rows.chunks_exact_mut(stride).zip(nodes.chunks_exact_mut(side + MARGIN)) {
            let row = &mut row[..2 * side];
            row.chunks_exact_mut(side).for_each(|field| field[side / 4 + 1..3 * side / 4].fill(Complex32::ZERO));
            fft.process_with_scratch(row, scratch);
            dispatch!(level, _ => for ((node, sway), height) in nodes.iter_mut().zip(&row[..side]).zip(&row[side..]) {
                *node = [sway.re, height.re, sway.im, height.im];
            });
            nodes.copy_within(..MARGIN, side);
        }
    });
}
