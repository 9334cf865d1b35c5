//! Evolves the cascades, and transforms them with rustfft.
//!
//! Dx + i·Dz is one complex field, and the height another. Half of each spectrum's columns are
//! empty, so the first pass is half the work.

use std::f64::consts::TAU;
use std::sync::Arc;

use num_complex::Complex32;
use rayon::prelude::*;
use rustfft::{Fft, FftPlanner};

use crate::ocean::cascade::Cascade;
use crate::ocean::coast::cpu::{CoastNodes, Threads};
use crate::ocean::forecast::Transition;
use crate::ocean::spline_grid::OVERLAP;
use crate::ocean::{Moment, Ocean};
use crate::simd::sine::sin_cos_turns;
use crate::simd::*;

/// Rows transformed together: their values in a column fill one cache line.
const BLOCK: usize = 8;

/// A control point: x, y (up), z and padding.
pub(in crate::ocean) type Node = [f32; 4];

/// The control points of every cascade, and of the coast, at one time.
#[derive(Clone, Default)]
pub(crate) struct Transforms {
    pub(super) cascades: Vec<Nodes>,
    pub(super) coast: CoastNodes,
}

#[derive(Clone)]
pub(super) struct Nodes {
    pub displacement: Vec<Node>,
    pub velocity: Vec<Node>,
    fft: Arc<dyn Fft<f32>>,
    /// For each column of modes, both fields after the pass along z.
    columns: Vec<Complex32>,
}

/// Room for one thread to transform in.
#[derive(Clone, Default)]
pub(crate) struct Scratch {
    /// A block of rows of both fields.
    rows: Vec<Complex32>,
    fft: Vec<Complex32>,
}

impl Scratch {
    /// Grows it to suit `fft`.
    fn fit(&mut self, fft: &dyn Fft<f32>) {
        self.rows.resize(
            self.rows.len().max(BLOCK * column_stride(fft.len())),
            Complex32::ZERO,
        );
        self.fft.resize(
            self.fft.len().max(fft.get_inplace_scratch_len()),
            Complex32::ZERO,
        );
    }
}

/// One field of one cascade, at one time.
#[derive(Clone, Copy)]
struct Transform<'a> {
    level: Level,
    cascade: &'a Cascade,
    time: f64,
    transition: Transition,
    /// Whether it is the displacement's rate of change.
    rate: bool,
    fft: &'a dyn Fft<f32>,
}

impl Transforms {
    /// Plans the transforms, unless those that it has are of the right sizes.
    fn plan(&mut self, cascades: &[Cascade]) {
        if self
            .cascades
            .iter()
            .map(|nodes| nodes.fft.len())
            .eq(cascades.iter().map(|cascade| cascade.side))
        {
            return;
        }
        let mut planner = FftPlanner::new();
        let nodes = |cascade: &Cascade| Nodes {
            displacement: Vec::new(),
            velocity: Vec::new(),
            fft: planner.plan_fft_inverse(cascade.side),
            columns: vec![Complex32::ZERO; cascade.modes() * column_stride(cascade.side)],
        };
        self.cascades = cascades.iter().map(nodes).collect();
    }

    pub(crate) fn update(&mut self, cpu: &Cpu, moment: &Moment, with_velocity: bool) {
        let cascades = &moment.ocean.cascades[..];
        self.plan(cascades);
        if cascades.is_empty() && moment.ocean.coast.is_none() {
            return;
        }
        cpu.install(|| {
            self.coast.update(
                cpu.level,
                moment.ocean,
                moment.time,
                with_velocity,
                Threads::All,
            );
            self.cascades
                .par_iter_mut()
                .zip(cascades)
                .for_each(|(nodes, cascade)| {
                    let Nodes {
                        displacement,
                        velocity,
                        fft,
                        columns,
                    } = nodes;
                    for (out, rate) in [(displacement, false), (velocity, true)]
                        .into_iter()
                        .take(1 + usize::from(with_velocity))
                    {
                        Transform {
                            level: cpu.level,
                            cascade,
                            time: moment.time,
                            transition: moment.transition,
                            rate,
                            fft: &**fft,
                        }
                        .on_all_threads(columns, out);
                    }
                });
        });
    }

    /// As `update`, with velocities, and on this thread alone. Only the first call allocates.
    pub(crate) fn update_here(
        &mut self,
        level: Level,
        ocean: &Ocean,
        time: f64,
        scratch: &mut Scratch,
    ) {
        self.coast.update(level, ocean, time, true, Threads::This);
        let cascades = &ocean.cascades[..];
        self.plan(cascades);
        for (
            Nodes {
                displacement,
                velocity,
                fft,
                columns,
            },
            cascade,
        ) in self.cascades.iter_mut().zip(cascades)
        {
            for (out, rate) in [(displacement, false), (velocity, true)] {
                Transform {
                    level,
                    cascade,
                    time,
                    transition: ocean.transition(time),
                    rate,
                    fft: &**fft,
                }
                .on_this_thread(columns, out, scratch);
            }
        }
    }
}

/// The distance between columns. It is not a power of two, or the columns would all map to the same
/// few cache sets.
fn column_stride(side: usize) -> usize {
    2 * side + BLOCK
}

impl Transform<'_> {
    fn on_all_threads(self, columns: &mut [Complex32], nodes: &mut Vec<Node>) {
        let side = self.cascade.side;
        nodes.resize(side * (side + OVERLAP), [0.0; 4]);
        let fft_scratch = || vec![Complex32::ZERO; self.fft.get_inplace_scratch_len()];
        let each_column = columns
            .par_chunks_mut(column_stride(side))
            .enumerate()
            .with_min_len(16);
        each_column.for_each_init(fft_scratch, |scratch, (column, fields)| {
            self.column(column, fields, scratch)
        });
        let blocks = nodes
            .par_chunks_mut(BLOCK * (side + OVERLAP))
            .enumerate()
            .with_min_len(4);
        blocks.for_each_init(Scratch::default, |scratch, (block, nodes)| {
            self.rows(columns, block, nodes, scratch)
        });
    }

    fn on_this_thread(
        self,
        columns: &mut [Complex32],
        nodes: &mut Vec<Node>,
        scratch: &mut Scratch,
    ) {
        let side = self.cascade.side;
        nodes.resize(side * (side + OVERLAP), [0.0; 4]);
        scratch.fit(self.fft);
        for (column, fields) in columns.chunks_mut(column_stride(side)).enumerate() {
            self.column(column, fields, &mut scratch.fft);
        }
        for (block, nodes) in nodes.chunks_mut(BLOCK * (side + OVERLAP)).enumerate() {
            self.rows(columns, block, nodes, scratch);
        }
    }

    /// Evolves a column of modes into both `fields`, and transforms them along z.
    fn column(self, column: usize, fields: &mut [Complex32], scratch: &mut [Complex32]) {
        let Self {
            level,
            cascade,
            fft,
            ..
        } = self;
        let side = cascade.side;
        let (horizontal_factors, heights) = fields[..2 * side].split_at_mut(side);
        // The negative bins go at the end.
        let negative = side / 4;
        let first = column * cascade.modes();
        for (modes, bins) in [
            (first..first + negative, side - negative..side),
            (first + negative..first + cascade.modes(), 0..negative + 1),
        ] {
            dispatch!(level, simd => {
                evolve(
                    simd,
                    self,
                    modes,
                    &mut horizontal_factors[bins.clone()],
                    &mut heights[bins],
                )
            });
        }
        horizontal_factors[negative + 1..side - negative].fill(Complex32::ZERO);
        heights[negative + 1..side - negative].fill(Complex32::ZERO);
        fft.process_with_scratch(&mut fields[..2 * side], scratch);
    }

    /// Transforms a block of rows along x, into their `nodes`.
    fn rows(self, columns: &[Complex32], block: usize, nodes: &mut [Node], scratch: &mut Scratch) {
        let side = self.cascade.side;
        let stride = column_stride(side);
        scratch.fit(self.fft);
        for (mode, column) in columns.chunks_exact(stride).enumerate() {
            let bin = (mode + 3 * side / 4) & (side - 1);
            let horizontal_factors = &column[block * BLOCK..][..BLOCK];
            let heights = &column[side + block * BLOCK..][..BLOCK];
            for ((row, &horizontal_amplitude), &height) in scratch
                .rows
                .chunks_exact_mut(stride)
                .zip(horizontal_factors)
                .zip(heights)
            {
                row[bin] = horizontal_amplitude;
                row[side + bin] = height;
            }
        }
        for (row, nodes) in scratch
            .rows
            .chunks_exact_mut(stride)
            .zip(nodes.chunks_exact_mut(side + OVERLAP))
        {
            let row = &mut row[..2 * side];
            row.chunks_exact_mut(side)
                .for_each(|field| field[side / 4 + 1..3 * side / 4].fill(Complex32::ZERO));
            self.fft.process_with_scratch(row, &mut scratch.fft);
            let (horizontal_factors, heights) = row.split_at(side);
            dispatch!(self.level, _ => {
                for ((node, horizontal_amplitude), height) in
                    nodes.iter_mut().zip(horizontal_factors).zip(heights)
                {
                    *node = [
                        horizontal_amplitude.re,
                        height.re,
                        horizontal_amplitude.im,
                        height.im,
                    ];
                }
            });
            nodes.copy_within(..OVERLAP, side);
        }
    }
}

#[inline(always)]
fn evolve<S: Simd>(
    simd: S,
    Transform {
        cascade,
        time,
        transition,
        rate,
        ..
    }: Transform,
    modes: std::ops::Range<usize>,
    horizontal_factors: &mut [Complex32],
    heights: &mut [Complex32],
) {
    const TURN: f64 = (1u64 << 32) as f64;
    let width = F::<S>::LEN;
    let progress = cascade.progress(time) * TURN;
    let progress_high = progress as u64 as u32;
    let progress_low = (progress.fract() / TURN) as f32;
    // The last vector overlaps the one before it.
    for at in (0..modes.len())
        .step_by(width)
        .map(|at| at.min(modes.len() - width))
    {
        let own = modes.start + at..modes.start + at + width;
        let mirror = cascade.cycles.len() - modes.start - at - width;
        let cycles = U::<S>::from_slice(simd, &cascade.cycles[own.clone()]);
        let (count, turns): (F<S>, F<S>) = (
            cycles.cast_signed().to_float(),
            (cycles * progress_high).cast_signed().to_float(),
        );
        let (mut sine, mut cosine) = sin_cos_turns(
            simd,
            turns.mul_add(TURN.recip() as f32, count * progress_low),
        );
        if rate {
            let omega = count * (TAU / cascade.period) as f32;
            (sine, cosine) = (omega * cosine, -omega * sine);
        }
        let [mut sum, mut horizontal_amplitude] = [[splat(simd, 0.0); 2]; 2];
        let mut difference = sum;
        let own_factor = factor(simd, cascade, transition, own.start);
        let mirrored_factor = factor(simd, cascade, transition, mirror);
        for part in 0..2 {
            let amplitudes = &cascade.amplitudes[part];
            let amplitude = F::<S>::from_slice(simd, &amplitudes[own.clone()]) * own_factor;
            let mirrored = F::<S>::from_slice(simd, &amplitudes[mirror..mirror + width]);
            let mirrored = (mirrored * mirrored_factor).reverse();
            sum[part] = amplitude + mirrored;
            difference[part] = amplitude - mirrored;
            horizontal_amplitude[part] =
                F::<S>::from_slice(simd, &cascade.horizontal_factors[part][own.clone()]);
        }
        // h₀(k) e^(−iωt) + conj(h₀(−k) e^(−iωt)), and that times i (x + i z).
        let re = sum[0].mul_add(cosine, sum[1] * sine);
        let im = difference[1].mul_sub(cosine, difference[0] * sine);
        store(simd, [re, im], &mut heights[at..at + width]);
        store(
            simd,
            [
                -re.mul_add(horizontal_amplitude[1], im * horizontal_amplitude[0]),
                re.mul_sub(horizontal_amplitude[0], im * horizontal_amplitude[1]),
            ],
            &mut horizontal_factors[at..at + width],
        );
    }
}

/// What the amplitudes of the modes from `first` on are multiplied by.
#[inline(always)]
fn factor<S: Simd>(simd: S, cascade: &Cascade, transition: Transition, first: usize) -> F<S> {
    if cascade.powers.is_empty() {
        return splat(simd, 1.0);
    }
    let modes = first..first + F::<S>::LEN;
    let from = F::<S>::from_slice(simd, &cascade.powers[transition.from][modes.clone()]);
    let to = F::<S>::from_slice(simd, &cascade.powers[transition.to][modes]);
    let shares = transition.shares();
    from.mul_add(shares[0], to * shares[1]).sqrt()
}

#[inline(always)]
fn store<S: Simd>(_: S, [re, im]: [F<S>; 2], out: &mut [Complex32]) {
    let (first, second) = bytemuck::cast_slice_mut(out).split_at_mut(F::<S>::LEN);
    let (low, high) = re.interleave(im);
    low.store_slice(first);
    high.store_slice(second);
}
