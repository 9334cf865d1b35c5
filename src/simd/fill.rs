//! Cuts samples into batches, shares them among threads, and interleaves the results.

use rayon::prelude::*;

use super::{BATCH, Batch, Cpu, Lanes, Level, Simd, SimdBase, dispatch, f32x4, transpose};
use crate::Grid;
use crate::samples::{Layout, Samples};

/// A row of a strip of the grid.
#[derive(Clone, Copy)]
pub(crate) struct Row {
    pub y: f64,
    pub z: f64,
    /// The index of its first sample.
    pub first: usize,
}

impl Row {
    /// Where a field is evaluated for this row: at its image, if the grid tiles.
    #[inline(always)]
    pub(crate) fn placed(self, grid: &Grid) -> Self {
        if !grid.is_tiled() {
            return self;
        }
        let image = grid.wrap(glam::dvec3(0.0, self.y, self.z));
        Self { y: image.y, z: image.z, ..self }
    }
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
    /// `first` is the index of the batch's first sample. The kernel may move the points.
    fn points(&self, level: Level, points: &mut Batch, first: usize, out: &mut [Lanes; C]);
}

impl Cpu {
    pub(crate) fn fill<const C: usize>(&self, kernel: &impl Kernel<C>, samples: &Samples, out: &mut [f32]) {
        let level = self.level;
        let out = out.as_chunks_mut::<C>().0;
        match &samples.layout {
            Layout::Axes(axes) => self.install(|| fill_grid(level, kernel, axes, out)),
            Layout::Points(coordinates) => {
                const TASK: usize = 16 * BATCH;
                let dimensions = samples.dimensions;
                let task = |(task, out): (usize, &mut [[f32; C]])| {
                    fill_points(level, kernel, coordinates, dimensions, task * TASK, out);
                };
                // A boat's few points are done before another thread would wake.
                if out.len() <= TASK {
                    task((0, out));
                } else {
                    self.install(|| out.par_chunks_mut(TASK).enumerate().for_each(task));
                }
            }
        }
    }
}

fn fill_grid<const C: usize>(
    level: Level,
    kernel: &impl Kernel<C>,
    [xs, ys, zs]: &[Vec<f64>; 3],
    out: &mut [[f32; C]],
) {
    // Tall bands share more of a strip's set-up; short ones keep every thread busy.
    let band = (ys.len() * zs.len()).div_ceil(2 * rayon::current_num_threads()).clamp(16, 256);
    out.par_chunks_mut(band * xs.len()).enumerate().for_each(|(index, out)| {
        let (mut columns, mut planes) = (Batch::EMPTY, [Lanes::ZERO; C]);
        for left in (0..xs.len()).step_by(BATCH) {
            columns.load::<1>(&xs[left..]);
            let mut strip = kernel.strip(level, &columns);
            for (row, out) in (index * band..).zip(out.chunks_exact_mut(xs.len())) {
                let row = Row { y: ys[row % ys.len()], z: zs[row / ys.len()], first: row * xs.len() + left };
                kernel.row(level, &mut strip, row, &mut planes);
                interleave(level, &planes, &mut out[left..left + columns.len]);
            }
        }
    });
}

fn fill_points<const C: usize>(
    level: Level,
    kernel: &impl Kernel<C>,
    coordinates: &[f64],
    dimensions: usize,
    first: usize,
    out: &mut [[f32; C]],
) {
    let (mut points, mut planes) = (Batch::EMPTY, [Lanes::ZERO; C]);
    for (first, out) in (first..).step_by(BATCH).zip(out.chunks_mut(BATCH)) {
        load(level, &mut points, &coordinates[first * dimensions..], dimensions);
        kernel.points(level, &mut points, first, &mut planes);
        interleave(level, &planes, out);
    }
}

fn load(level: Level, points: &mut Batch, coordinates: &[f64], dimensions: usize) {
    dispatch!(level, _ => if dimensions == 2 { points.load::<2>(coordinates) } else { points.load::<3>(coordinates) });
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
