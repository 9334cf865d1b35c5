//! The host's side of `shaders/kernels/tile.wgsl`: a grid cut into boxes, each with the tables of
//! its axes.

use std::ops::Range;
use std::sync::Arc;

use super::field::WORKGROUP;
use super::tile_cache::Uploaded;
use super::{Dispatch, GpuField, Job, Output, WORK_PER_SUBMISSION, locked, shader_struct};
use crate::Result;

/// As in the shader. The records follow.
const TILE_BINDING: usize = 11;
/// The kinds of job whose tables a field keeps.
const MAX_KEPT: usize = 8;

shader_struct!(Tile {
    size: [u32; 4],
    strides: [u32; 2],
    first: u32,
    slices: u32,
    long_runs: u32,
    rows: u32,
    _pad: [u32; 2]
});

pub(crate) type Record = [u32; 4];

/// What a kernel needs to know of a box of a grid. Each list holds its axis's tables end to end.
#[derive(Default)]
pub(crate) struct Tables {
    /// The rows that one thread takes.
    pub runs: Vec<Range<usize>>,
    pub of_columns: Vec<Record>,
    pub of_slices: Vec<Record>,
    /// These two go in a uniform buffer, and a box is cut until they fit it.
    pub of_runs: Vec<Record>,
    pub of_rows: Vec<u32>,
    /// More tables of the runs, which may be too long for that.
    pub of_long_runs: Vec<Record>,
}

/// The maker of a grid kernel's tables. A sample's result must not depend on the box that it falls
/// in.
pub(crate) trait Tabulate {
    /// Numbers that differ whenever the tables would.
    fn key(&self) -> Vec<u64>;
    /// The most records that one column, row or slice can add.
    fn records(&self) -> usize;
    /// `axes` are the box's coordinates, in metres.
    fn tables(&self, axes: [&[f64]; 3]) -> Tables;
}

/// Some columns, rows and slices.
type Extent = [Range<usize>; 3];

impl GpuField {
    /// The launches that run the grid kernel of `job` on the whole field, which must be a grid.
    pub(crate) fn grid_dispatches(
        &self,
        mut job: Job,
        tables: &impl Tabulate,
        output: Output,
    ) -> Result<Vec<Dispatch>> {
        job.check()?;
        job.entry
            .constants
            .push(("SLICES", self.slices_per_workgroup() as u32));
        job.entry.edit(
            "ROW_RECORDS = 1024u",
            format!("ROW_RECORDS = {}u", self.row_records()),
        );
        let pool = self.pool().for_owner(job.owner.as_ref());
        let launch = |tile: &Uploaded| {
            let shared = self.grid_bindings(tile.piece, output);
            let mut bindings = job.all_bindings(shared, Vec::new());
            bindings[TILE_BINDING..][..3].clone_from_slice(&tile.bindings);
            self.gpu().dispatch(
                &pool,
                &job.entry,
                &bindings,
                tile.workgroups,
                tile.samples as u64 * job.work,
            )
        };
        self.tiles(tables, job.work)?.iter().map(launch).collect()
    }

    /// Every device binds a uniform of 16 KiB, and nearly all of 64 KiB.
    fn row_records(&self) -> usize {
        self.gpu()
            .device()
            .limits()
            .max_uniform_buffer_binding_size
            .min(1 << 16) as usize
            / size_of::<Record>()
    }

    fn slices_per_workgroup(&self) -> usize {
        if self.shape.len() == 3 { 4 } else { 1 }
    }

    fn workgroups(&self, [columns, runs, slices]: [usize; 3]) -> [u32; 3] {
        let depth = self.slices_per_workgroup();
        [
            columns.div_ceil(WORKGROUP / depth),
            runs,
            slices.div_ceil(depth),
        ]
        .map(|count| count as u32)
    }

    fn tiles(&self, tables: &impl Tabulate, work: u64) -> Result<Arc<[Uploaded]>> {
        let mut key = tables.key();
        key.push(work);
        let mut kept = locked(&self.tiles.0);
        let found = kept.iter().position(|(known, _)| *known == key);
        let tiles = match found {
            Some(index) => kept.remove(index).1,
            None => self.upload_tiles(tables, work)?.into(),
        };
        if kept.len() == MAX_KEPT {
            kept.remove(0);
        }
        kept.push((key, tiles.clone()));
        Ok(tiles)
    }

    fn upload_tiles(&self, tables: &impl Tabulate, work: u64) -> Result<Vec<Uploaded>> {
        let axes = self.axes().expect("a grid");
        let sides = axes.each_ref().map(Vec::len);
        let max_groups = self
            .gpu()
            .device()
            .limits()
            .max_compute_workgroups_per_dimension;
        let most_places = self.gpu().binding_limit() / size_of::<Record>() / (tables.records() + 1);
        // The axis along which a box must be halved, if any.
        let too_long = |size: [usize; 3]| {
            let samples: usize = size.iter().product();
            let is_heavy = samples as u64 * work > WORK_PER_SUBMISSION
                || size.iter().sum::<usize>() > most_places;
            let longest = (0..3)
                .max_by_key(|&axis| size[axis])
                .filter(|_| is_heavy && samples > 1);
            self.workgroups(size)
                .iter()
                .position(|&count| count > max_groups)
                .or(longest)
        };
        let mut tiles = Vec::new();
        for (piece, held) in self.piece_ranges().enumerate() {
            let mut pending = boxes(held.clone(), sides);
            while let Some(extent) = pending.pop() {
                let size = extent.each_ref().map(Range::len);
                if let Some(axis) = too_long(size) {
                    pending.extend(halves(extent, axis));
                    continue;
                }
                let first = (extent[2].start * sides[1] + extent[1].start) * sides[0]
                    + extent[0].start
                    - held.start;
                let tables = tables.tables([0, 1, 2].map(|axis| &axes[axis][extent[axis].clone()]));
                let ranges: Vec<_> = tables
                    .runs
                    .iter()
                    .map(|run| [run.start as u32, run.end as u32, 0, 0])
                    .collect();
                let row_words = [
                    ranges.as_flattened(),
                    tables.of_runs.as_flattened(),
                    &tables.of_rows,
                ]
                .concat();
                if row_words.len() > 4 * self.row_records() {
                    pending.extend(halves(extent, 1));
                    continue;
                }
                let runs = &tables.runs;
                let tile = Tile {
                    size: [size[0], runs.len(), size[2], size[1]].map(|count| count as u32),
                    strides: [sides[0] as u32, (sides[0] * sides[1]) as u32],
                    first: first as u32,
                    slices: tables.of_columns.len() as u32,
                    long_runs: (tables.of_columns.len() + tables.of_slices.len()) as u32,
                    rows: (row_words.len() - tables.of_rows.len()) as u32,
                    _pad: [0; 2],
                };
                tiles.push(Uploaded {
                    piece,
                    samples: size.iter().product(),
                    workgroups: self.workgroups([size[0], runs.len(), size[2]]),
                    bindings: [
                        self.gpu().constant_list(&[tile], 1)?,
                        self.gpu()
                            .constant_list(&row_words, 4 * self.row_records())?,
                        self.gpu().list(
                            &[tables.of_columns, tables.of_slices, tables.of_long_runs].concat(),
                        )?,
                    ],
                });
            }
        }
        Ok(tiles)
    }
}

/// The boxes, at most five, that hold just these `samples` of a grid.
fn boxes(mut samples: Range<usize>, [width, height, _]: [usize; 3]) -> Vec<Extent> {
    let mut boxes = Vec::new();
    while !samples.is_empty() {
        let x = samples.start % width;
        let y = samples.start / width % height;
        let z = samples.start / (width * height);
        let rows = samples.len() / width;
        let extent = if x > 0 || rows == 0 {
            [x..width.min(x + samples.len()), y..y + 1, z..z + 1]
        } else if y > 0 || rows < height {
            [0..width, y..height.min(y + rows), z..z + 1]
        } else {
            [0..width, 0..height, z..z + rows / height]
        };
        samples.start += extent.iter().map(Range::len).product::<usize>();
        boxes.push(extent);
    }
    boxes
}

fn halves(extent: Extent, axis: usize) -> [Extent; 2] {
    let middle = extent[axis].start.midpoint(extent[axis].end);
    let mut halves = [extent.clone(), extent];
    halves[0][axis].end = middle;
    halves[1][axis].start = middle;
    halves
}
