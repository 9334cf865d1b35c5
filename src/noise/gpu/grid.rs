//! The tables of `shaders/kernels/separable.wgsl`: where a grid's axes lie in some octaves' cells.

use glam::DVec3;

use crate::Grid;
use crate::gpu::{Record, Tables, Tabulate};
use crate::noise::lattice::Lattice;

/// The most rows that one thread takes. Longer runs would share little more, and leave a card too
/// few threads.
pub(crate) const MAX_RUN: usize = 32;

/// A column, a run and a slice have a table for each octave. A row has one.
pub(crate) struct OctaveTables<'a> {
    pub lattices: Vec<&'a Lattice>,
    pub grid: &'a Grid,
    pub max_run: usize,
}

impl OctaveTables<'_> {
    /// Where a field is evaluated for these coordinates: at their images, if the grid tiles.
    pub(crate) fn placed(&self, axis: usize, coordinates: &[f64]) -> Vec<f64> {
        let wraps = self.grid.is_tiled() && axis < self.grid.dimensions();
        coordinates
            .iter()
            .map(|&it| {
                if wraps {
                    self.grid.wrap(DVec3::splat(it))[axis]
                } else {
                    it
                }
            })
            .collect()
    }

    fn places(&self, axis: usize, coordinates: &[f64]) -> Vec<Record> {
        let place = |lattice: &Lattice, coordinate: f64| {
            let (cell, fraction) = lattice.locate(axis, coordinate);
            let [near, far] = lattice.hashes(axis, cell);
            [near, far, bits(fraction), 0]
        };
        let placed = self.placed(axis, coordinates);
        self.lattices
            .iter()
            .flat_map(|lattice| placed.iter().map(move |&it| place(lattice, it)))
            .collect()
    }
}

impl Tabulate for OctaveTables<'_> {
    fn key(&self) -> Vec<u64> {
        let tile = [self.grid.origin(), self.grid.extent()];
        let vectors = self
            .lattices
            .iter()
            .flat_map(|lattice| [lattice.rate, lattice.shift])
            .chain(tile);
        let words = self
            .lattices
            .iter()
            .flat_map(|lattice| [lattice.period, lattice.salt])
            .flatten()
            .map(u64::from);
        let head = [
            self.max_run,
            self.lattices.len(),
            self.grid.is_tiled().into(),
        ]
        .map(|count| count as u64);
        head.into_iter()
            .chain(vectors.flat_map(|vector| vector.to_array().map(f64::to_bits)))
            .chain(words)
            .collect()
    }

    fn records(&self) -> usize {
        self.lattices.len() + 1
    }

    fn tables(&self, [xs, ys, zs]: [&[f64]; 3]) -> Tables {
        let ys = self.placed(1, ys);
        let cell = |lattice: &Lattice, row: usize| lattice.locate(1, ys[row]).0;
        let crosses_a_line = |row: usize| {
            self.lattices
                .iter()
                .any(|lattice| cell(lattice, row) != cell(lattice, row - 1))
        };
        let mut tables = Tables {
            of_columns: self.places(0, xs),
            of_slices: self.places(2, zs),
            ..Tables::default()
        };
        for row in 0..ys.len() {
            match tables.runs.last_mut() {
                Some(run) if run.len() < self.max_run && !crosses_a_line(row) => run.end += 1,
                _ => tables.runs.push(row..row + 1),
            }
        }
        let Some(finest) = self
            .lattices
            .iter()
            .max_by(|a, b| a.rate.y.total_cmp(&b.rate.y))
        else {
            return Tables {
                of_rows: vec![0; ys.len()],
                ..tables
            };
        };
        tables.of_rows = ys
            .iter()
            .map(|&y| bits(finest.locate(1, y).1 - 0.5))
            .collect();
        for lattice in &self.lattices {
            let ratio = lattice.rate.y / finest.rate.y;
            tables.of_runs.extend(tables.runs.iter().map(|run| {
                // From the cells alone, so that it makes no difference where a run starts.
                let middle = cell(finest, run.start) as f64 + 0.5 - finest.shift.y;
                let own = cell(lattice, run.start);
                let [near, far] = lattice.hashes(1, own);
                [
                    near,
                    far,
                    bits(middle * ratio + lattice.shift.y - own as f64 - 0.5),
                    bits(ratio),
                ]
            }));
        }
        tables
    }
}

fn bits(value: f64) -> u32 {
    (value as f32).to_bits()
}
