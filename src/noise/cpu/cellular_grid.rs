//! One octave of cellular noise in SIMD, on a grid.
//!
//! Neighbouring samples share their nearest points. So the points near a band of rows are placed once,
//! and each patch of the band keeps only those that can be nearest somewhere in it: two or
//! three, when the cells are wide. A squared distance is then a column's part plus a row's.

use std::ops::Range;

use super::cellular::{CellularOctave, Nearest, weighted_root};
use crate::noise::lattice::Lattice;
use crate::simd::*;

/// The rows in a band.
pub(super) const BAND: usize = 32;
/// A patch's sides are a multiple of this many samples: a whole number of vectors at every width.
const MIN_SIDE: usize = 16;
/// Rows that are searched at once, in registers.
const BLOCK: usize = 8;
/// With narrower cells than this many samples, a search at each sample is faster.
const MIN_CELL: f64 = 4.0;
/// A squared distance gives its low bits to its point's index, so that one minimum finds both.
const INDEX_BITS: u32 = 0x1fff;
/// Squared cells. It is more than rounding can take from the test of a point.
const SLACK: f32 = 1e-3;

/// Whether an octave's cells are wide enough, on a grid with these coordinates.
pub(super) fn suits(lattice: &Lattice, axes: &[Vec<f64>; 3]) -> bool {
    (0..2).all(|axis| {
        let mut steps = axes[axis].windows(2).map(|pair| pair[1] - pair[0]);
        steps.all(|step| (0.0..=1.0 / MIN_CELL).contains(&(step * lattice.rate[axis])))
    })
}

/// Where all of a strip's columns, or of a grid's rows, lie along one axis.
pub(super) struct Located {
    /// The first one's cell. The `cells` are counted from it.
    first: i64,
    cells: Vec<f32>,
    fractions: Vec<f32>,
}

impl Located {
    pub(super) fn new(lattice: &Lattice, axis: usize, coordinates: &[f64]) -> Self {
        let first = lattice.locate(axis, coordinates[0]).0;
        let places = coordinates
            .iter()
            .map(|&coordinate| lattice.locate(axis, coordinate));
        let (cells, fractions) = places
            .map(|(cell, fraction)| ((cell - first) as f32, fraction as f32))
            .unzip();
        Self {
            first,
            cells,
            fractions,
        }
    }
}

/// Where some samples lie along one axis. Those past the last repeat it.
struct Places<const N: usize> {
    /// The lowest cell that can matter, and how many can.
    first: i64,
    count: usize,
    /// Counted from `first`. They are kept apart from the fractions, so that a sample's value does
    /// not depend on where its band starts.
    cells: [f32; N],
    fractions: [f32; N],
}

impl<const N: usize> Places<N> {
    #[inline(always)]
    fn new(all: &Located, samples: Range<usize>) -> Self {
        let lowest = all.cells[samples.start] - 2.0;
        let last = samples.end - 1;
        let mut own = Self {
            first: all.first + lowest as i64,
            count: (all.cells[last] - lowest) as usize + 3,
            cells: [all.cells[last]; N],
            fractions: [all.fractions[last]; N],
        };
        own.cells[..samples.len()].copy_from_slice(&all.cells[samples.clone()]);
        own.fractions[..samples.len()].copy_from_slice(&all.fractions[samples]);
        own.cells.iter_mut().for_each(|cell| *cell -= lowest);
        own
    }

    /// The middle of some samples, and half the way across them.
    #[inline(always)]
    fn span(&self, samples: &Range<usize>) -> (f32, f32) {
        let low = self.cells[samples.start] + self.fractions[samples.start];
        let high = self.cells[samples.end - 1] + self.fractions[samples.end - 1];
        ((low + high) / 2.0, (high - low) / 2.0)
    }
}

/// The points near a band: for each column of cells, a slot for each of its lines and layers.
#[derive(Default)]
struct Points {
    /// The first line, the count of lines, and the bits of z.
    key: (i64, usize, u64),
    /// Slots in a column, filled up to whole vectors by points that are far away.
    stride: usize,
    /// Each slot's line.
    lines: Vec<f32>,
    /// Along x and y from the cell's corner, and along z from the slice.
    axes: [Vec<f32>; 3],
    hashes: Vec<u32>,
}

/// A point that a patch has kept.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Candidate {
    /// From each row of the band: the way along y, and the squared distance in y and z.
    y: [f32; BAND],
    squares: [f32; BAND],
    column: f32,
    x: f32,
    z: f32,
    hash: u32,
}

/// Some columns of some rows of a band.
struct Patch {
    columns: Range<usize>,
    rows: Range<usize>,
}

/// An octave along a strip of columns.
pub(super) struct CellularStrip {
    len: usize,
    columns: Places<BATCH>,
    /// A patch's width and height.
    sides: [usize; 2],
    points: Points,
    /// Each point near a patch, from the patch's middle: x, y and the squared distance.
    ways: [Vec<f32>; 3],
    /// Those that it keeps, by their columns and slots.
    kept: Vec<(u16, u16)>,
    candidates: Vec<Candidate>,
}

impl CellularStrip {
    pub(super) fn new(lattice: &Lattice, columns: &Batch) -> Self {
        let located = Located::new(lattice, 0, &columns.axes[0][..columns.len]);
        let places = Places::new(&located, 0..columns.len);
        // Wide patches share the pruning among more samples, and narrow ones keep fewer points.
        let cells = places.count - 4;
        let width = if cells <= 5 { 2 * MIN_SIDE } else { MIN_SIDE };
        Self {
            len: columns.len,
            columns: places,
            sides: [width, if cells <= 9 { BAND } else { MIN_SIDE }],
            points: Points::default(),
            ways: Default::default(),
            kept: Vec::new(),
            candidates: Vec::new(),
        }
    }

    /// Adds the octave to a `band` of [`BAND`] rows, which each have the same channels. It starts with
    /// these `rows` of the grid. `z` is `None` in 2D. It calls `upcoming` before each patch.
    pub(super) fn add(
        &mut self,
        level: Level,
        octave: &CellularOctave,
        (all, rows, z): (&Located, Range<usize>, Option<f64>),
        band: &mut [Lanes],
        upcoming: &mut dyn FnMut(),
    ) {
        let count = rows.len();
        let rows = Places::<BAND>::new(all, rows);
        let key = (rows.first, rows.count, z.unwrap_or(0.0).to_bits());
        if std::mem::replace(&mut self.points.key, key) != key {
            self.place_points(level, octave, &rows, z);
        }
        let is_plain = octave.is_plain(band.len() / BAND);
        let [width, height] = self.sides;
        dispatch!(level, simd => {
            for top in (0..count).step_by(height) {
                for left in (0..self.len).step_by(width) {
                    let patch = Patch { columns: left..left + width, rows: top..top + height };
                    upcoming();
                    self.prune(simd, octave, &rows, &patch);
                    if is_plain {
                        self.add_first_distances(simd, octave.weights[0], &patch, band);
                    } else {
                        self.search(simd, octave, &patch, band);
                    }
                }
            }
        });
    }

    fn place_points(
        &mut self,
        level: Level,
        octave: &CellularOctave,
        rows: &Places<BAND>,
        z: Option<f64>,
    ) {
        let lattice = octave.lattice;
        let Self {
            columns, points, ..
        } = self;
        let mut slot_hashes = Lanes([0; BATCH]);
        let mut depths = Lanes::ZERO;
        let mut slots = 0;
        points.lines.clear();
        let slice = z.map(|z| lattice.locate(2, z));
        for step in if z.is_some() { -2..3 } else { 0..1 } {
            let (layer, depth) = slice.map_or((0, 0.0), |(cell, fraction)| {
                (
                    lattice.hash(2, cell + step),
                    (step as f64 + 0.5 - fraction) as f32,
                )
            });
            for line in 0..rows.count {
                slot_hashes[slots] = layer ^ lattice.hash(1, rows.first + line as i64);
                depths[slots] = depth;
                points.lines.push(line as f32);
                slots += 1;
            }
        }
        dispatch!(level, simd => {
            let lanes = width(simd);
            points.stride = slots.next_multiple_of(lanes);
            points.lines.resize(points.stride, 1e4);
            points.hashes.resize(columns.count * points.stride, 0);
            for axis in &mut points.axes {
                axis.resize(columns.count * points.stride, 0.0);
            }
            for column in 0..columns.count {
                let own = lattice.hash(0, columns.first + column as i64);
                for slot in vectors(simd, slots) {
                    let at = column * points.stride + slot;
                    let hash = slot_hashes.get(simd, slot) ^ own;
                    let center = [splat(simd, 0.5), splat(simd, 0.5), depths.get(simd, slot)];
                    let point = octave.feature_point(simd, hash, center);
                    hash.store_slice(&mut points.hashes[at..at + lanes]);
                    for axis in 0..2 + usize::from(z.is_some()) {
                        point[axis].store_slice(&mut points.axes[axis][at..at + lanes]);
                    }
                }
            }
        });
    }

    /// Finds the candidates of a patch. A point is dropped if the whole patch is on
    /// the far side of its bisector with the point nearest the middle and, for F2, with the next.
    #[inline(always)]
    fn prune<S: Simd>(
        &mut self,
        simd: S,
        octave: &CellularOctave,
        rows: &Places<BAND>,
        patch: &Patch,
    ) {
        let lanes = width(simd);
        let Self {
            columns,
            points,
            ways,
            kept,
            candidates,
            ..
        } = self;
        let (middle_x, half_x) = columns.span(&patch.columns);
        let (middle_y, half_y) = rows.span(&patch.rows);
        let near = columns.cells[patch.columns.start] as usize - 2
            ..columns.cells[patch.columns.end - 1] as usize + 3;
        let first = near.start * points.stride;
        let count = near.len() * points.stride;
        if ways[0].len() < count {
            ways.iter_mut().for_each(|way| way.resize(count, 0.0));
        }
        let [xs, ys, squares] = ways;
        let mut index = U::<S>::from_fn(simd, |lane| lane as u32);
        let mut best = [U::<S>::splat(simd, u32::MAX); 2];
        for column in near.clone() {
            for slot in (0..points.stride).step_by(lanes) {
                let at = column * points.stride + slot;
                let x = load(simd, &points.axes[0], at) + (column as f32 - middle_x);
                let y =
                    load(simd, &points.axes[1], at) + (load(simd, &points.lines, slot) - middle_y);
                let z = load(simd, &points.axes[2], at);
                let square = x.mul_add(x, y.mul_add(y, z * z));
                x.store_slice(&mut xs[at - first..][..lanes]);
                y.store_slice(&mut ys[at - first..][..lanes]);
                square.store_slice(&mut squares[at - first..][..lanes]);
                let key = (square.to_bits() & !INDEX_BITS) | index;
                best = [best[0].min(key), best[1].min(best[0].max(key))];
                index += lanes as u32;
            }
        }
        let nearest = best[0].reduce_min();
        let needs_second = octave.cells.needs_second();
        let next = if needs_second {
            best[0]
                .simd_eq(nearest)
                .select(best[1], best[0])
                .reduce_min()
        } else {
            nearest
        };
        let [nearest, next] = [
            (nearest & INDEX_BITS) as usize,
            (next & INDEX_BITS) as usize,
        ];
        let rivals = [
            [xs[nearest], ys[nearest], squares[nearest]],
            [xs[next], ys[next], squares[next]],
        ];
        kept.clear();
        for column in near {
            for slot in (0..points.stride).step_by(lanes) {
                let at = column * points.stride + slot - first;
                let mut is_kept = 0;
                for [x, y, square] in &rivals[..1 + usize::from(needs_second)] {
                    let along_y = (load(simd, ys, at) - *y)
                        .abs()
                        .mul_add(2.0 * half_y, square + SLACK);
                    let most = (load(simd, xs, at) - *x)
                        .abs()
                        .mul_add(2.0 * half_x, along_y);
                    is_kept |= load(simd, squares, at).simd_le(most).to_bitmask();
                }
                while is_kept != 0 {
                    kept.push((column as u16, slot as u16 + is_kept.trailing_zeros() as u16));
                    is_kept &= is_kept - 1;
                }
            }
        }
        candidates.clear();
        for &(column, slot) in &*kept {
            candidates.push(points.candidate(rows, column.into(), slot.into()));
        }
    }

    /// From a vector of columns to a candidate, along x.
    #[inline(always)]
    fn across<S: Simd>(&self, simd: S, candidate: &Candidate, at: usize) -> F<S> {
        (splat(simd, candidate.column) - load(simd, &self.columns.cells, at))
            + (splat(simd, candidate.x) - load(simd, &self.columns.fractions, at))
    }

    /// The commonest case: F1 with no gradient.
    #[inline(always)]
    fn add_first_distances<S: Simd>(
        &self,
        simd: S,
        weight: f32,
        patch: &Patch,
        band: &mut [Lanes],
    ) {
        for top in patch.rows.clone().step_by(BLOCK) {
            let rows = &mut band[top..][..BLOCK];
            for at in patch.columns.clone().step_by(width(simd)) {
                let mut least = [splat(simd, f32::MAX); BLOCK];
                for candidate in &self.candidates {
                    let x = self.across(simd, candidate, at);
                    let squares = &candidate.squares[top..top + BLOCK];
                    for row in 0..BLOCK {
                        least[row] = least[row].min(x.mul_add(x, squares[row]));
                    }
                }
                for (row, square) in rows.iter_mut().zip(least) {
                    let (root, factor) = weighted_root(simd, square, weight);
                    row.add_scaled(simd, at, root, factor);
                }
            }
        }
    }

    #[inline(always)]
    fn search<S: Simd>(&self, simd: S, octave: &CellularOctave, patch: &Patch, band: &mut [Lanes]) {
        let channels = band.len() / BAND;
        let keeps_points = octave.needs_points(channels);
        for row in patch.rows.clone() {
            for at in patch.columns.clone().step_by(width(simd)) {
                let mut nearest = Nearest::new(simd);
                for candidate in &self.candidates {
                    let x = self.across(simd, candidate, at);
                    let way = Triple([x, splat(simd, candidate.y[row]), splat(simd, candidate.z)]);
                    let hash = U::<S>::splat(simd, candidate.hash);
                    nearest.consider(
                        keeps_points,
                        x.mul_add(x, candidate.squares[row]),
                        way,
                        hash,
                    );
                }
                nearest.add_to(simd, octave, at, &mut band[row * channels..][..channels]);
            }
        }
    }
}

impl Points {
    #[inline(always)]
    fn candidate(&self, rows: &Places<BAND>, column: usize, slot: usize) -> Candidate {
        let at = column * self.stride + slot;
        let [x, y, z] = [self.axes[0][at], self.axes[1][at], self.axes[2][at]];
        let line = self.lines[slot];
        let mut own = Candidate {
            column: column as f32,
            x,
            z,
            hash: self.hashes[at],
            y: [0.0; BAND],
            squares: [0.0; BAND],
        };
        for row in 0..BAND {
            own.y[row] = (line - rows.cells[row]) + (y - rows.fractions[row]);
            own.squares[row] = own.y[row] * own.y[row] + z * z;
        }
        own
    }
}

#[inline(always)]
fn width<S: Simd>(_: S) -> usize {
    F::<S>::LEN
}

#[inline(always)]
fn load<S: Simd>(simd: S, values: &[f32], at: usize) -> F<S> {
    F::<S>::from_slice(simd, &values[at..at + F::<S>::LEN])
}
