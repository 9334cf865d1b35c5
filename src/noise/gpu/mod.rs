//! The host's side of `shaders/kernels/noise.wgsl` and `noise_grid.wgsl`.

pub(crate) mod grid;

use grid::{MAX_RUN, OctaveTables};

use crate::Result;
use crate::backend::Formula;
use crate::gpu::{
    Binding, Dispatch, Domain, Entry, GpuField, Job, Output, Scale, Shader, shader, shader_struct,
};
use crate::noise::lattice::{Lattice, MAX_LATTICES};
use crate::noise::{Noise, NoiseStyle};

pub(crate) static SHADER: Shader = shader!(
    "lib/fixed",
    "lib/perlin",
    "kernels/chunk",
    "kernels/octave",
    "kernels/noise_field",
    "kernels/noise",
    "kernels/tile",
    "kernels/separable",
    "kernels/noise_grid"
);

/// The most rows that one thread takes in the kernel `styled_noise_on_grid`.
const MAX_STYLED_RUN: usize = 4;

shader_struct!(Octave {
    scale: Scale,
    period: [u32; 4],
    salt: [u32; 4],
    rate: [f32; 3],
    amplitude: f32,
    start: [f32; 3],
    rate_rest: f32
});

impl Octave {
    pub(crate) fn new(lattice: &Lattice) -> Self {
        let padded = |[x, y, z]: [u32; 3]| [x, y, z, 0];
        Self {
            scale: Scale::new(lattice.rate, lattice.shift),
            period: padded(lattice.period),
            salt: padded(lattice.salt),
            rate: lattice.rate.as_vec3().into(),
            amplitude: lattice.amplitude as f32,
            start: lattice.shift.fract_gl().as_vec3().into(),
            rate_rest: (lattice.rate.x
                - f64::from(f32::from_bits(
                    (lattice.rate.x as f32).to_bits() & 0xffff_f000,
                ))) as f32,
        }
    }

    /// The octaves for the samples of `target`, and the shader's `SHORT_OFFSETS`.
    pub(crate) fn all<'a>(
        lattices: impl Iterator<Item = &'a Lattice> + Clone,
        target: &GpuField,
    ) -> (Vec<Self>, bool) {
        /// Within this many cells, the part of the product that is rounded errs by under 2e-6 of a
        /// cell.
        const MAX_SHORT_CELLS: f64 = (1 << 14) as f64;
        let is_short = |&(_, longest): &(_, f64)| {
            lattices.clone().all(|lattice| {
                lattice.period[0] == 0 && longest * lattice.rate.x <= MAX_SHORT_CELLS
            })
        };
        match target.offsets().filter(is_short) {
            Some((origin, _)) => (
                lattices
                    .map(|lattice| Self::new(&lattice.seen_from(origin)))
                    .collect(),
                true,
            ),
            None => (lattices.map(Self::new).collect(), false),
        }
    }
}

/// The overrides of `shaders/kernels/noise_field.wgsl`.
pub(crate) fn constants(noise: &Noise) -> [(&'static str, u32); 5] {
    [
        ("VOLUME", (noise.grid.dimensions() == 3).into()),
        ("TILED", noise.grid.is_tiled().into()),
        ("OCTAVES", noise.lattices.len() as u32),
        ("CHANNELS", noise.channels() as u32),
        ("STYLE", noise.style as u32),
    ]
}

pub(crate) fn job(noise: &Noise, target: &GpuField) -> Job {
    let name = match (target.is_grid(), noise.style) {
        (false, _) => "noise_at_points",
        (true, NoiseStyle::Fbm) => "noise_on_grid",
        (true, _) => "styled_noise_on_grid",
    };
    let (octaves, are_short) = Octave::all(noise.lattices.iter(), target);
    let constants = [
        &constants(noise)[..],
        &[("SHORT_OFFSETS", are_short.into())],
    ]
    .concat();
    let bindings = vec![
        Binding::uniform(&Domain::new(&noise.grid)),
        Binding::uniform_list(&octaves, MAX_LATTICES),
    ];
    Job::new(
        Entry::new(SHADER, name, &constants),
        bindings,
        octaves.len() as u64,
    )
}

pub(crate) fn dispatches(noise: &Noise, job: Job, target: &GpuField) -> Result<Vec<Dispatch>> {
    if !target.is_grid() {
        return target.dispatches(&job);
    }
    let max_run = if noise.style == NoiseStyle::Fbm {
        MAX_RUN
    } else {
        MAX_STYLED_RUN
    };
    let tables = OctaveTables {
        lattices: noise.lattices.iter().collect(),
        grid: &noise.grid,
        max_run,
    };
    target.grid_dispatches(job, &tables, Output::Values)
}

impl Noise {
    /// Records the work that fills `target`, which needs [`Noise::channels`] channels.
    ///
    /// # Errors
    /// If `target` does not suit this noise, or the device fails.
    pub fn encode(&self, encoder: &mut wgpu::CommandEncoder, target: &GpuField) -> Result<()> {
        target.check(self.grid.dimensions(), self.domain().1, self.channels())?;
        target.gpu().record(&self.gpu(target)?, encoder);
        Ok(())
    }
}
