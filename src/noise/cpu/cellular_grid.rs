//! One octave of cellular noise in SIMD, on a grid.
//!
//! Neighbouring samples share their nearest points. So the points near a band of rows are placed once,
//! and each square patch of the band keeps only those that can be nearest somewhere in it: two or
//! three, when the cells are wide. A squared distance is then a column's part plus a row's.

use super::cellular::{CellularOctave, Nearest};
use crate::noise::lattice::Lattice;
use crate::simd::*;

/// The samples on a patch's side, and the rows in a band.
pub(super) const PATCH: usize = 16;
/// With narrower cells than this many samples, a search at each sample is faster.
const MIN_CELL: f64 = 4.0;
/// A squared distance gives its low bits to its point's index, so that one minimum finds both.
const INDEX_BITS: u32 = 0xfff;
/// Squared cells. It is more than rounding can take from the test of a point.
const SLACK: f32 = 1e-3;

/// Whether an octave's cells are wide enough, on a grid with these coordinates.
pub(super) fn suits(lattice: &Lattice, axes: &[Vec<f64>; 3]) -> bool {
    (0..2).all(|axis| {
        let mut steps = axes[axis].windows(2).map(|pair| pair[1] - pair[0]);
        steps.all(|step| (0.0..=1.0 / MIN_CELL).contains(&(step * lattice.rate[axis])))
    })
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
    fn new(lattice: &Lattice, axis: usize, coordinates: &[f64]) -> Self {
        let first = lattice.locate(axis, coordinates[0]).0 - 2;
        let mut own = Self {
            first,
            count: 0,
            cells: [0.0; N],
            fractions: [0.0; N],
        };
        for index in 0..N {
            let (cell, fraction) =
                lattice.locate(axis, coordinates[index.min(coordinates.len() - 1)]);
            own.cells[index] = (cell - first) as f32;
            own.fractions[index] = fraction as f32;
        }
        own.count = own.cells[N - 1] as usize + 3;
        own
    }

    /// The middle of the patch that starts at sample `start`, and half its side.
    #[inline(always)]
    fn span(&self, start: usize) -> (f32, f32) {
        let low = self.cells[start] + self.fractions[start];
        let high = self.cells[start + PATCH - 1] + self.fractions[start + PATCH - 1];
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
struct Candidate {
    column: f32,
    x: f32,
    z: f32,
    hash: u32,
    /// From each row: the way along y, and the squared distance in y and z.
    y: [f32; PATCH],
    squares: [f32; PATCH],
}

/// An octave along a strip of columns.
pub(super) struct CellularStrip {
    len: usize,
    columns: Places<BATCH>,
    points: Points,
    /// Each point near a patch, from the patch's middle: x, y and the squared distance.
    ways: [Vec<f32>; 3],
    candidates: Vec<Candidate>,
}

impl CellularStrip {
    pub(super) fn new(lattice: &Lattice, columns: &Batch) -> Self {
        Self {
            len: columns.len,
            columns: Places::new(lattice, 0, &columns.axes[0][..columns.len]),
            points: Points::default(),
            ways: Default::default(),
            candidates: Vec::new(),
        }
    }

    /// Adds the octave to a `band` of [`PATCH`] rows, which each have the same channels. The first
    /// rows lie at `ys`. `z` is `None` in 2D.
    pub(super) fn add(
        &mut self,
        level: Level,
        octave: &CellularOctave,
        (ys, z): (&[f64], Option<f64>),
        band: &mut [Lanes],
    ) {
        let rows = Places::<PATCH>::new(octave.lattice, 1, ys);
        let key = (rows.first, rows.count, z.unwrap_or(0.0).to_bits());
        if std::mem::replace(&mut self.points.key, key) != key {
            self.place_points(level, octave, &rows, z);
        }
        let channels = band.len() / PATCH;
        dispatch!(level, simd => {
            for start in (0..self.len).step_by(PATCH) {
                self.prune(simd, octave, &rows, start);
                for at in (start..start + PATCH).step_by(width(simd)) {
                    if octave.needs_points(channels) {
                        self.search::<_, true>(simd, octave, at, band);
                    } else if octave.cells.needs_second() {
                        self.search::<_, false>(simd, octave, at, band);
                    } else {
                        self.add_first_distance(simd, octave.weights[0], at, band);
                    }
                }
            }
        });
    }

    fn place_points(
        &mut self,
        level: Level,
        octave: &CellularOctave,
        rows: &Places<PATCH>,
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

    /// Finds the candidates of the patch at column `start`. A point is dropped if the whole patch is on
    /// the far side of its bisector with the point nearest the middle and, for F2, with the next.
    #[inline(always)]
    fn prune<S: Simd>(
        &mut self,
        simd: S,
        octave: &CellularOctave,
        rows: &Places<PATCH>,
        start: usize,
    ) {
        let lanes = width(simd);
        let Self {
            columns,
            points,
            ways,
            candidates,
            ..
        } = self;
        let (middle_x, half_x) = columns.span(start);
        let (middle_y, half_y) = rows.span(0);
        let near = columns.cells[start] as usize - 2..columns.cells[start + PATCH - 1] as usize + 3;
        let first = near.start * points.stride;
        let count = near.len() * points.stride;
        for way in ways.iter_mut() {
            way.resize(count.max(way.len()), 0.0);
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
        candidates.clear();
        for column in near {
            for slot in (0..points.stride).step_by(lanes) {
                let at = column * points.stride + slot;
                let mut kept = 0;
                for [x, y, square] in &rivals[..1 + usize::from(needs_second)] {
                    let along_y = (load(simd, ys, at - first) - *y)
                        .abs()
                        .mul_add(2.0 * half_y, square + SLACK);
                    let most = (load(simd, xs, at - first) - *x)
                        .abs()
                        .mul_add(2.0 * half_x, along_y);
                    kept |= load(simd, squares, at - first).simd_le(most).to_bitmask();
                }
                while kept != 0 {
                    let lane = kept.trailing_zeros() as usize;
                    kept &= kept - 1;
                    candidates.push(points.candidate(rows, column, slot + lane));
                }
            }
        }
    }

    /// From a vector of columns to a candidate, along x.
    #[inline(always)]
    fn across<S: Simd>(&self, simd: S, candidate: &Candidate, at: usize) -> F<S> {
        (splat(simd, candidate.column) - load(simd, &self.columns.cells, at))
            + (splat(simd, candidate.x) - load(simd, &self.columns.fractions, at))
    }

    /// The commonest case: F1 with no gradient. Eight rows stay in registers.
    #[inline(always)]
    fn add_first_distance<S: Simd>(&self, simd: S, weight: f32, at: usize, band: &mut [Lanes]) {
        for (half, rows) in band
            .as_chunks_mut::<8>()
            .0
            .iter_mut()
            .enumerate()
            .take(PATCH / 8)
        {
            let mut least = [splat(simd, f32::MAX); 8];
            for candidate in &self.candidates {
                let x = self.across(simd, candidate, at);
                for row in 0..8 {
                    least[row] = least[row].min(x.mul_add(x, candidate.squares[8 * half + row]));
                }
            }
            for row in 0..8 {
                rows[row].add_scaled(simd, at, least[row].sqrt(), weight);
            }
        }
    }

    #[inline(always)]
    fn search<S: Simd, const POINTS: bool>(
        &self,
        simd: S,
        octave: &CellularOctave,
        at: usize,
        band: &mut [Lanes],
    ) {
        for (row, out) in band
            .chunks_exact_mut(band.len() / PATCH)
            .enumerate()
            .take(PATCH)
        {
            let mut nearest = Nearest::new(simd);
            for candidate in &self.candidates {
                let x = self.across(simd, candidate, at);
                let way = Triple([x, splat(simd, candidate.y[row]), splat(simd, candidate.z)]);
                let hash = U::<S>::splat(simd, candidate.hash);
                nearest.consider::<POINTS>(x.mul_add(x, candidate.squares[row]), way, hash);
            }
            nearest.add_to::<POINTS>(simd, octave, at, out);
        }
    }
}

impl Points {
    #[inline(always)]
    fn candidate(&self, rows: &Places<PATCH>, column: usize, slot: usize) -> Candidate {
        let at = column * self.stride + slot;
        let [x, y, z] = [self.axes[0][at], self.axes[1][at], self.axes[2][at]];
        let line = self.lines[slot];
        let mut own = Candidate {
            column: column as f32,
            x,
            z,
            hash: self.hashes[at],
            y: [0.0; PATCH],
            squares: [0.0; PATCH],
        };
        for row in 0..PATCH {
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
