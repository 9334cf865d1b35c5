//! Cuts samples into batches, shares them among threads, and interleaves the results.

use std::ops::Range;

use super::{
    BATCH, Batch, Cpu, Lanes, Level, Offsets, Simd, SimdBase, dispatch, f32x4, prefetch, transpose,
};
use crate::parallel::{for_each_chunk, map_chunks};
use crate::samples::{Layout, Samples, Span, farthest};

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

/// Some rows of a strip, all in one slice.
pub(crate) struct Block<'a, 'b, const C: usize> {
    pub first: Row,
    /// The y coordinate of each row.
    ys: &'a [f64],
    /// Samples in a row of the whole grid.
    width: usize,
    /// The strip is these `columns` of each.
    pub rows: &'a mut [&'b mut [[f32; C]]],
    pub columns: Range<usize>,
}

impl<'b, const C: usize> Block<'_, 'b, C> {
    /// The same block, for a first pass over it.
    pub(crate) fn reborrow(&mut self) -> Block<'_, 'b, C> {
        Block {
            rows: self.rows,
            columns: self.columns.clone(),
            ..*self
        }
    }

    pub(crate) fn fill_by_rows<K: Kernel<C> + ?Sized>(
        self,
        level: Level,
        kernel: &K,
        strip: &mut K::Strip,
    ) {
        let Row {
            z,
            index: [top, slice],
            first,
            ..
        } = self.first;
        let mut planes = [Lanes::ZERO; C];
        for (offset, (out, &y)) in self.rows.iter_mut().zip(self.ys).enumerate() {
            let row = Row {
                y,
                z,
                index: [top + offset, slice],
                first: first + offset * self.width,
            };
            let out = &mut out[self.columns.clone()];
            prefetch(level, out);
            kernel.row(level, strip, row, &mut planes);
            interleave(level, &planes, out);
        }
    }
}

/// A SIMD formula with `C` channels. It overwrites `out`.
///
/// A grid is walked in strips of [`BATCH`] columns, so that what depends on x alone is worked out
/// once.
pub(crate) trait Kernel<const C: usize>: Sync {
    /// What the rows of a strip share.
    type Strip;
    /// Room to work in, which one batch of points leaves for the next.
    type Scratch: Default;

    /// `columns` holds the strip's x coordinates.
    fn strip(&self, level: Level, columns: &Batch) -> Self::Strip;
    fn row(&self, level: Level, strip: &mut Self::Strip, row: Row, out: &mut [Lanes; C]);
    /// For a kernel that is faster on many rows than on one at a time.
    fn rows(&self, level: Level, strip: &mut Self::Strip, block: Block<C>) {
        block.fill_by_rows(level, self, strip);
    }
    /// `first` is the index of the batch's first sample. The kernel may move the points.
    fn points(
        &self,
        level: Level,
        scratch: &mut Self::Scratch,
        points: &mut Batch,
        first: usize,
        out: &mut [Lanes; C],
    );
    /// For a kernel that is faster on `f32` offsets than on the points that they make. Gives
    /// whether it took them.
    fn offsets(&self, _: Level, _: &mut Self::Scratch, _: &Offsets, _out: &mut [Lanes; C]) -> bool {
        false
    }
}

impl Cpu {
    /// Runs `kernel` at every sample, and gives how far out scattered points were. A batch that is
    /// not finite is skipped.
    pub(crate) fn fill<const C: usize>(
        &self,
        kernel: &impl Kernel<C>,
        samples: &Samples,
        out: &mut [f32],
    ) -> Span {
        const MIN_TASK: usize = 16 * BATCH;
        let level = self.level;
        let out = out.as_chunks_mut::<C>().0;
        if let Some(axes) = samples.axes() {
            self.install(|| fill_grid(level, kernel, axes, out));
            return samples.span_within(0.0);
        }
        let task_len = (out.len() / 64).next_multiple_of(BATCH).max(MIN_TASK);
        let task = |task: usize, out: &mut [[f32; C]]| {
            fill_points(level, kernel, samples, task * task_len, out)
        };
        // A boat's few points are done before another thread would wake.
        let farthest = if out.len() <= task_len {
            task(0, out)
        } else {
            self.install(|| {
                map_chunks(out, task_len, &task)
                    .into_iter()
                    .max()
                    .unwrap_or(0)
            })
        };
        samples.span_within(f64::from_bits(farthest))
    }
}

fn fill_grid<const C: usize>(
    level: Level,
    kernel: &impl Kernel<C>,
    axes @ [xs, ys, zs]: &[Vec<f64>; 3],
    out: &mut [[f32; C]],
) {
    // Tall bands share more of a strip's set-up; short ones keep every thread busy. If there are
    // too few rows for that, they are cut across as well.
    let rows = ys.len() * zs.len();
    let threads = rayon::current_num_threads();
    let tasks = if threads == 1 { 1 } else { 4 * threads };
    let band = rows
        .div_ceil(tasks)
        .clamp(32, if zs.len() > 1 { 1 << 14 } else { 1024 });
    let width = xs
        .len()
        .div_ceil(tasks.div_ceil(rows.div_ceil(band)))
        .next_multiple_of(BATCH);
    for_each_chunk(out, band * xs.len(), &|index, out| {
        let mut parts: Vec<Vec<_>> = vec![out.chunks_mut(xs.len()).collect()];
        for left in (width..xs.len()).step_by(width).rev() {
            let part = parts[0]
                .iter_mut()
                .filter_map(|row| row.split_off_mut(left..))
                .collect();
            parts.insert(1, part);
        }
        for_each_chunk(&mut parts, 1, &|part, rows| {
            let rows = &mut rows[0];
            for left in (0..rows[0].len()).step_by(BATCH) {
                fill_strip(
                    level,
                    kernel,
                    axes,
                    [part * width, index * band],
                    left,
                    rows,
                );
            }
        });
    });
}

/// Fills the strip of `rows` that starts at their column `start`. Their corner is at `[left, top]`
/// of all the grid's.
fn fill_strip<const C: usize>(
    level: Level,
    kernel: &impl Kernel<C>,
    [xs, ys, zs]: &[Vec<f64>; 3],
    [left, top]: [usize; 2],
    start: usize,
    rows: &mut [&mut [[f32; C]]],
) {
    let mut batch = Batch::EMPTY;
    batch.load::<1>(&xs[left + start..]);
    let mut strip = kernel.strip(level, &batch);
    let mut done = 0;
    while done < rows.len() {
        let y = (top + done) % ys.len();
        let z = (top + done) / ys.len();
        let count = (rows.len() - done).min(ys.len() - y);
        let first = Row {
            y: ys[y],
            z: zs[z],
            index: [y, z],
            first: (top + done) * xs.len() + left + start,
        };
        let rows = &mut rows[done..done + count];
        let columns = start..start + batch.len;
        kernel.rows(
            level,
            &mut strip,
            Block {
                first,
                ys: &ys[y..],
                width: xs.len(),
                rows,
                columns,
            },
        );
        done += count;
    }
}

/// Gives the bits of the largest magnitude, which order as it does.
fn fill_points<const C: usize>(
    level: Level,
    kernel: &impl Kernel<C>,
    samples: &Samples,
    first: usize,
    out: &mut [[f32; C]],
) -> u64 {
    let dimensions = samples.dimensions;
    let mut points = Batch::EMPTY;
    let mut offsets = Offsets::EMPTY;
    let mut planes = [Lanes::ZERO; C];
    let mut scratch = Default::default();
    let mut farthest_bits = 0;
    for (first, out) in (first..).step_by(BATCH).zip(out.chunks_mut(BATCH)) {
        let reach = load(level, samples, first, &mut points, &mut offsets);
        farthest_bits = reach.to_bits().max(farthest_bits);
        if !reach.is_finite() {
            continue;
        }
        prefetch(level, out);
        match samples.origin() {
            Some(_) if kernel.offsets(level, &mut scratch, &offsets, &mut planes) => {}
            Some(origin) => {
                offsets_to_points(level, origin, &offsets, dimensions, &mut points);
                points.farthest = reach;
                kernel.points(level, &mut scratch, &mut points, first, &mut planes);
            }
            None => kernel.points(level, &mut scratch, &mut points, first, &mut planes),
        }
        interleave(level, &planes, out);
    }
    farthest_bits
}

/// Loads the batch that starts at sample `first`, into `points` or into `offsets`. Gives how far
/// out it reaches.
///
/// This and the next are apart from the kernels, so that they are compiled once for each
/// instruction set.
fn load(
    level: Level,
    samples: &Samples,
    first: usize,
    points: &mut Batch,
    offsets: &mut Offsets,
) -> f64 {
    let dimensions = samples.dimensions;
    let start = first * dimensions;
    match &samples.layout {
        Layout::Offsets(origin, all) => {
            // The next batch arrives while this one is worked on.
            let next = all[start..].chunks(BATCH * dimensions).nth(1);
            prefetch(level, next.unwrap_or_default());
            dispatch!(level, _ => {
                if dimensions == 2 {
                    offsets.load::<2>(&all[start..])
                } else {
                    offsets.load::<3>(&all[start..])
                }
            });
            farthest(&origin.to_array()) + offsets.longest
        }
        Layout::Points(all) => {
            dispatch!(level, simd => {
                if dimensions == 2 {
                    points.load::<2>(&all[start..])
                } else {
                    points.load::<3>(&all[start..])
                }
                points.measure(simd, dimensions);
            });
            points.farthest
        }
        Layout::Axes(_) => unreachable!("a grid is filled by strips"),
    }
}

fn offsets_to_points(
    level: Level,
    origin: glam::DVec3,
    offsets: &Offsets,
    dimensions: usize,
    points: &mut Batch,
) {
    dispatch!(level, _ => points.load_offsets(origin, offsets, dimensions));
}

fn interleave<const C: usize>(level: Level, planes: &[Lanes; C], out: &mut [[f32; C]]) {
    dispatch!(level, simd => interleave_with(simd, planes, out));
}

#[inline(always)]
pub(crate) fn interleave_with<S: Simd, const C: usize>(
    simd: S,
    planes: &[Lanes; C],
    out: &mut [[f32; C]],
) {
    // The compiler finds the shuffles for up to four channels. More go four at a time, and the last
    // four overlap those before them.
    let len = out.len().min(BATCH);
    let transposed = if C > 4 { len - len % 4 } else { 0 };
    for (quad, samples) in out[..transposed]
        .as_chunks_mut::<4>()
        .0
        .iter_mut()
        .enumerate()
    {
        for group in 0..C.div_ceil(4) {
            let first = (4 * group).min(C.saturating_sub(4));
            let mut block = [f32x4::splat(simd, 0.0); 4];
            for channel in 0..4 {
                block[channel] =
                    f32x4::from_slice(simd, &planes[first + channel][4 * quad..4 * quad + 4]);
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
