//! The host's side of `shaders/kernels/noise.wgsl` and `noise_grid.wgsl`.

pub(crate) mod grid;

use grid::{MAX_RUN, OctaveTables};

use crate::Result;
use crate::backend::Formula;
use crate::gpu::{
    Binding, Dispatch, Domain, Entry, GpuField, Job, Output, Scale, Shader, shader, shader_struct,
};
use crate::noise::building::MAX_WARP_OCTAVES;
use crate::noise::evolution::Drift;
use crate::noise::lattice::{Lattice, MAX_LATTICES, MAX_OCTAVES};
use crate::noise::{DRIFT_GAIN, Noise, NoiseKind, NoiseStyle};

pub(crate) static SHADER: Shader = shader!(
    "lib/fixed",
    "lib/perlin",
    "kernels/chunk",
    "kernels/octave",
    "kernels/draws",
    "kernels/cellular",
    "kernels/noise_field",
    "kernels/noise",
    "kernels/tile",
    "kernels/separable",
    "kernels/noise_grid"
);

/// The most rows that one thread takes in the kernel `styled_noise_on_grid`.
const MAX_STYLED_RUN: usize = 4;

/// As in `shaders/kernels/noise.wgsl`.
const MAX_NOISE_DRAWS: usize = 3 * (MAX_OCTAVES + MAX_WARP_OCTAVES) as usize;

shader_struct!(PerlinDrift {
    before: [u32; 3],
    before_weight: f32,
    after: [u32; 3],
    after_weight: f32
});
shader_struct!(Draws {
    pair: PerlinDrift,
    third: [u32; 3],
    third_weight: f32
});
shader_struct!(NoiseParameters {
    domain: Domain,
    weights: [f32; 3],
    base: f32,
    jitter: f32,
    drift_gain: f32,
    input: [f32; 2],
    bends: [f32; 2],
    range: [f32; 2]
});

impl PerlinDrift {
    /// Two of a drift's draws, from the `first` on.
    pub(crate) fn new(drift: &Drift, first: usize) -> Self {
        Self {
            before: drift.multipliers[first],
            before_weight: drift.weights[first] as f32,
            after: drift
                .multipliers
                .get(first + 1)
                .copied()
                .unwrap_or_default(),
            after_weight: drift
                .weights
                .get(first + 1)
                .map_or(0.0, |&weight| weight as f32),
        }
    }
}

impl Draws {
    fn new(drift: Drift) -> Self {
        Self {
            pair: PerlinDrift::new(&drift, 0),
            third: drift.multipliers[2],
            third_weight: drift.weights[2] as f32,
        }
    }
}

impl NoiseParameters {
    pub(crate) fn new(noise: &Noise) -> Self {
        let mut parameters = Self {
            domain: Domain::new(&noise.grid),
            weights: noise.cells.weights.map(|weight| weight as f32),
            base: noise.cells.base as f32,
            jitter: noise.cells.jitter as f32,
            drift_gain: DRIFT_GAIN[noise.grid.dimensions() - 2] as f32,
            ..Self::default()
        };
        if let Some(curve) = noise.curve {
            parameters.input = [curve.rate as f32, curve.shift as f32];
            parameters.bends = [curve.bias as f32, curve.gain as f32];
            parameters.range = curve.range.map(|end| end as f32);
        }
        parameters
    }
}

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
                let [x, y, z] = lattice.rate.to_array();
                let is_even = x == y && (x == z || z == 0.0);
                is_even && lattice.period[0] == 0 && longest * x <= MAX_SHORT_CELLS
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
pub(crate) fn constants(noise: &Noise) -> [(&'static str, u32); 10] {
    [
        ("VOLUME", (noise.grid.dimensions() == 3).into()),
        ("TILED", noise.grid.is_tiled().into()),
        ("OCTAVES", noise.lattices.len() as u32),
        ("CHANNELS", noise.channels() as u32),
        ("KIND", noise.kind as u32),
        ("STYLE", noise.style as u32),
        ("EVOLVES", noise.evolves.into()),
        ("SHOULDER", noise.has_shoulder().into()),
        ("LEVELS", noise.curve.is_some().into()),
        ("WARP_OCTAVES", noise.warp.len() as u32),
    ]
}

pub(crate) fn job(noise: &Noise, target: &GpuField) -> Job {
    let name = match (target.is_grid() && noise.is_separable(), noise.style) {
        (false, _) => "noise_at_points",
        (true, NoiseStyle::Fbm) => "noise_on_grid",
        (true, _) => "styled_noise_on_grid",
    };
    let (octaves, are_short) = if noise.is_separable() {
        Octave::all(noise.lattices.iter(), target)
    } else {
        (noise.all_lattices().map(Octave::new).collect(), false)
    };
    let drifts = noise
        .evolutions
        .iter()
        .flat_map(|it| [0, 1, 2].map(|axis| it.drift(noise.time, axis)));
    let draws: Vec<_> = drifts.map(Draws::new).collect();
    // A search through the cells around a sample is about as long as this many octaves of Perlin noise.
    let search = if noise.kind == NoiseKind::Perlin {
        0
    } else {
        3u64.pow(noise.grid.dimensions() as u32 - 1)
    };
    let work = (1 + search) * noise.lattices.len() as u64 + 3 * noise.warp.len() as u64;
    let constants = [
        &constants(noise)[..],
        &[("SHORT_OFFSETS", are_short.into())],
    ]
    .concat();
    let bindings = vec![
        Binding::uniform(&NoiseParameters::new(noise)),
        Binding::uniform_list(&octaves, MAX_LATTICES),
        Binding::uniform_list(&draws, MAX_NOISE_DRAWS),
    ];
    Job::new(Entry::new(SHADER, name, &constants), bindings, work)
}

pub(crate) fn dispatches(noise: &Noise, job: Job, target: &GpuField) -> Result<Vec<Dispatch>> {
    if !(target.is_grid() && noise.is_separable()) {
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
