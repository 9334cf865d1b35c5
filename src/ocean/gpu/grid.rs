//! The tables of `shaders/kernels/ocean_grid.wgsl`.

use std::f64::consts::TAU;

use glam::DVec2;
use rayon::prelude::*;

use crate::gpu::{Record, Tables, Tabulate, shader_struct, split_rate};
use crate::ocean::Moment;
use crate::ocean::waves::Wave;

/// The most waves on a grid, as in the shader. They fill the 16 KiB that any device binds as a
/// uniform.
pub(super) const MAX_GRID_WAVES: usize = 1024;
/// The rows that a thread takes.
const RUN: usize = 4;

shader_struct!(WaveNow {
    phasor: [f32; 2],
    horizontal_amplitude: f32,
    start: u32
});

impl WaveNow {
    pub(super) fn all(moment: &Moment) -> Vec<Self> {
        let gerstner = moment.gerstner.iter().map(|wave| Self {
            phasor: (wave.amplitude * phasor(wave.phase)).as_vec2().into(),
            horizontal_amplitude: (wave.chop / (TAU * wave.wavenumber.length())) as f32,
            start: 0,
        });
        let crest = |wave: &Wave| Self {
            phasor: [wave.amplitude as f32, 0.0],
            horizontal_amplitude: 0.0,
            start: steps(wave.phase),
        };
        gerstner.chain(moment.crests.iter().map(crest)).collect()
    }
}

/// A column has a table for each wave, and then for each cascade. A run has two for each Gerstner
/// wave, of cosines and of sines, and then one for each crest layer. A row has two for each
/// cascade. None depends on the time.
pub(super) struct WaveTables<'a>(pub &'a Moment<'a>);

impl WaveTables<'_> {
    /// For each cascade and coordinate: the first of the spline's nodes, and the fraction.
    fn nodes(&self, axis: usize, coordinates: &[f64]) -> Vec<Record> {
        let node = |place: f64| {
            [
                (place.floor() as i64 - 1) as u32,
                ((place - place.floor()) as f32).to_bits(),
                0,
                0,
            ]
        };
        let rates = self
            .0
            .ocean
            .cascades
            .iter()
            .map(|cascade| cascade.rate()[axis]);
        rates
            .flat_map(|rate| {
                coordinates
                    .iter()
                    .map(move |coordinate| node(coordinate * rate))
            })
            .collect()
    }
}

impl Tabulate for WaveTables<'_> {
    fn key(&self) -> Vec<u64> {
        let Moment {
            ocean,
            gerstner,
            crests,
            ..
        } = self.0;
        let wavenumbers = gerstner.iter().chain(crests).map(|wave| wave.wavenumber);
        let vectors = wavenumbers.chain(ocean.cascades.iter().map(|cascade| cascade.rate()));
        let counts = [gerstner.len() as u64, crests.len() as u64];
        counts
            .into_iter()
            .chain(vectors.flat_map(|vector| vector.to_array().map(f64::to_bits)))
            .collect()
    }

    fn records(&self) -> usize {
        2 * self.0.gerstner.len() + self.0.crests.len() + self.0.ocean.cascades.len()
    }

    fn tables(&self, [xs, ys, _]: [&[f64]; 3]) -> Tables {
        let Moment {
            gerstner, crests, ..
        } = self.0;
        let runs: Vec<_> = (0..ys.len())
            .step_by(RUN)
            .map(|start| start..ys.len().min(start + RUN))
            .collect();
        // A short run repeats its last row.
        let of_runs = |value: &dyn Fn(usize) -> u32| -> Vec<Record> {
            runs.iter()
                .map(|run| std::array::from_fn(|lane| value((run.start + lane).min(run.end - 1))))
                .collect()
        };
        let of_columns = |wave: &Wave, phase: fn(f64) -> [u32; 2]| -> Vec<Record> {
            let wavenumber = bits(TAU * wave.wavenumber);
            xs.iter()
                .map(|x| bytemuck::cast([phase(wave.wavenumber.x * x), wavenumber]))
                .collect()
        };
        let of_gerstner = gerstner.par_iter().map(|wave| {
            let rows: Vec<_> = ys
                .iter()
                .map(|y| bits(phasor(wave.wavenumber.y * y)))
                .collect();
            let cosines_and_sines = [0, 1].map(|part| of_runs(&|row| rows[row][part]));
            (
                of_columns(wave, |turns| bits(phasor(turns))),
                cosines_and_sines.concat(),
            )
        });
        let of_crests = crests.par_iter().map(|wave| {
            (
                of_columns(wave, |turns| [steps(turns), 0]),
                of_runs(&|row| steps(wave.wavenumber.y * ys[row])),
            )
        });
        let (mut columns, rows): (Vec<_>, Vec<_>) = of_gerstner.chain(of_crests).unzip();
        columns.push(self.nodes(0, xs));
        let nodes = self.nodes(1, ys);
        let words = |cascade: &[Record]| {
            [0, 1]
                .map(|word| cascade.iter().map(|node| node[word]).collect::<Vec<_>>())
                .concat()
        };
        Tables {
            of_columns: columns.concat(),
            of_long_runs: rows.concat(),
            of_rows: nodes.chunks(ys.len()).flat_map(words).collect(),
            runs,
            ..Tables::default()
        }
    }
}

/// The cosine and the sine.
fn phasor(turns: f64) -> DVec2 {
    DVec2::from_angle(TAU * (turns - turns.round()))
}

/// A phase in steps of 2⁻³² turns.
fn steps(turns: f64) -> u32 {
    split_rate(turns).1
}

fn bits(vector: DVec2) -> [u32; 2] {
    vector.as_vec2().to_array().map(f32::to_bits)
}
