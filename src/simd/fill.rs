//! Cuts samples into batches, shares them among threads, and interleaves the results.

use rayon::prelude::*;

use super::{BATCH, Batch, Cpu, Lanes, Level, Simd, SimdBase, dispatch, f32x4, transpose};
use crate::samples::{Layout, Samples, Span};

/// A row of a strip of the grid.
#[derive(Clone, Copy)]
pub(crate) struct Row {
    pub y: f64,
    pub z: f64,
    /// Which of the grid's rows it is, and in which slice.
    pub index: [usize; 2],
    /// The index of its first sample.
    pub first: usize,
}

/// A SIMD formula with `C` channels. It overwrites `out`.
///
/// A grid is walked in strips of [`BATCH`] columns, row by row, so that what depends on x alone is
/// worked out once.
pub(crate) trait Kernel<const C: usize>: Sync {
    /// What the rows of a strip share.
    type Strip;

    /// `columns` holds the strip's x coordinates.
    fn strip(&self, level: Level, columns: &Batch) -> Self::Strip;
    fn row(&self, level: Level, strip: &mut Self::Strip, row: Row, out: &mut [Lanes; C]);
    /// A shortcut for a whole row of one channel, which gives whether it was taken.
    fn row_in_place(&self, _: Level, _: &mut Self::Strip, _: Row, _: &mut [f32; BATCH]) -> bool {
        false
    }
    /// `first` is the index of the batch's first sample. The kernel may move the points.
    fn points(&self, level: Level, points: &mut Batch, first: usize, out: &mut [Lanes; C]);
}

impl Cpu {
    /// Gives how far out scattered points were. A batch that is not finite is skipped.
    pub(crate) fn fill<const C: usize>(&self, kernel: &impl Kernel<C>, samples: &Samples, out: &mut [f32]) -> Span {
        const TASK: usize = 16 * BATCH;
        let (level, out) = (self.level, out.as_chunks_mut::<C>().0);
        let coordinates = match &samples.layout {
            Layout::Points(coordinates) => coordinates,
            Layout::Axes(axes) => {
                self.install(|| fill_grid(level, kernel, axes, out));
                return samples.span_within(0.0);
            }
        };
        let task = |(task, out): (usize, &mut [[f32; C]])| {
            fill_points(level, kernel, coordinates, samples.dimensions, task * TASK, out)
        };
        // A boat's few points are done before another thread would wake.
        let farthest = if out.len() <= TASK {
            task((0, out))
        } else {
            self.install(|| out.par_chunks_mut(TASK).enumerate().map(task).max().unwrap_or(0))
        };
        samples.span_within(f64::from_bits(farthest))
    }
}

fn fill_grid<const C: usize>(
    level: Level,
    kernel: &impl Kernel<C>,
    [xs, ys, zs]: &[Vec<f64>; 3],
    out: &mut [[f32; C]],
) {
    // Tall bands share more of a strip's set-up; short ones keep every thread busy. If there are too few
    // rows for that, they are cut across as well.
    let (rows, threads) = (ys.len() * zs.len(), rayon::current_num_threads());
    let tasks = if threads == 1 { 1 } else { 4 * threads };
    let band = rows.div_ceil(tasks).clamp(32, if zs.len() > 1 { 1 << 14 } else { 256 });
    let width = xs.len().div_ceil(tasks.div_ceil(rows.div_ceil(band))).next_multiple_of(BATCH);
    out.par_chunks_mut(band * xs.len()).enumerate().for_each(|(index, out)| {
        let mut parts: Vec<Vec<_>> = xs.chunks(width).map(|_| Vec::with_capacity(band)).collect();
        for row in out.chunks_mut(xs.len()) {
            parts.iter_mut().zip(row.chunks_mut(width)).for_each(|(part, row)| part.push(row));
        }
        parts.into_par_iter().enumerate().for_each(|(part, mut rows)| {
            let (mut columns, mut planes) = (Batch::EMPTY, [Lanes::ZERO; C]);
            for left in (0..rows[0].len()).step_by(BATCH) {
                columns.load::<1>(&xs[part * width + left..]);
                let mut strip = kernel.strip(level, &columns);
                let (mut y, mut z) = (index * band % ys.len(), index * band / ys.len());
                for out in &mut rows {
                    let row = Row {
                        y: ys[y],
                        z: zs[z],
                        index: [y, z],
                        first: (z * ys.len() + y) * xs.len() + part * width + left,
                    };
                    let out = &mut out[left..left + columns.len];
                    let whole = out.as_flattened_mut().try_into().ok().filter(|_| C == 1);
                    if !whole.is_some_and(|whole| kernel.row_in_place(level, &mut strip, row, whole)) {
                        kernel.row(level, &mut strip, row, &mut planes);
                        interleave(level, &planes, out);
                    }
                    (y, z) = if y + 1 == ys.len() { (0, z + 1) } else { (y + 1, z) };
                }
            }
        });
    });
}

/// Gives the bits of the largest magnitude, which order as it does.
fn fill_points<const C: usize>(
    level: Level,
    kernel: &impl Kernel<C>,
    coordinates: &[f64],
    dimensions: usize,
    first: usize,
    out: &mut [[f32; C]],
) -> u64 {
    let (mut points, mut planes, mut farthest) = (Batch::EMPTY, [Lanes::ZERO; C], 0);
    for (first, out) in (first..).step_by(BATCH).zip(out.chunks_mut(BATCH)) {
        load(level, &mut points, &coordinates[first * dimensions..], dimensions);
        farthest = points.farthest.to_bits().max(farthest);
        if points.farthest.is_finite() {
            kernel.points(level, &mut points, first, &mut planes);
            interleave(level, &planes, out);
        }
    }
    farthest
}

fn load(level: Level, points: &mut Batch, coordinates: &[f64], dimensions: usize) {
    dispatch!(level, simd => {
        if dimensions == 2 { points.load::<2>(coordinates) } else { points.load::<3>(coordinates) }
        points.measure(simd, dimensions);
    });
}

fn interleave<const C: usize>(level: Level, planes: &[Lanes; C], out: &mut [[f32; C]]) {
    dispatch!(level, simd => interleave_with(simd, planes, out));
}

#[inline(always)]
fn interleave_with<S: Simd, const C: usize>(simd: S, planes: &[Lanes; C], out: &mut [[f32; C]]) {
    // The compiler finds the shuffles for up to four channels. More go four at a time, and the last
    // four overlap those before them.
    let len = out.len().min(BATCH);
    let transposed = if C > 4 { len - len % 4 } else { 0 };
    for (quad, samples) in out[..transposed].as_chunks_mut::<4>().0.iter_mut().enumerate() {
        for group in 0..C.div_ceil(4) {
            let first = (4 * group).min(C.saturating_sub(4));
            let mut block = [f32x4::splat(simd, 0.0); 4];
            for channel in 0..4 {
                block[channel] = f32x4::from_slice(simd, &planes[first + channel][4 * quad..4 * quad + 4]);
            }
            for (sample, channels) in samples.iter_mut().zip(transpose(block)) {
                channels.store_slice(&mut sample[first..first + 4]);
            }
        }
    }
    for lane in transposed..len {
        for channel in 0..C {
            out[lane][channel] = planes[channel][lane];
        }
    }
}
