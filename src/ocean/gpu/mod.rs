//! The host's side of `shaders/kernels/ocean.wgsl`.

pub(crate) mod grid;
pub(super) mod sea;
pub(crate) mod transform;

use std::f64::consts::TAU;
use std::sync::Arc;

use glam::DVec3;
use grid::{MAX_GRID_WAVES, WaveNow, WaveTables};
use transform::{Room, UploadedCascade};

use crate::Result;
use crate::gpu::{
    Binding, Dispatch, Entry, Gpu, GpuField, Job, Output, Owner, Pool, Scale, Shader, shader,
    shader_struct, split_rate,
};
use crate::ocean::cascade::Cascade;
use crate::ocean::coast::Nearshore;
use crate::ocean::coast::gpu::{CoastLattice, UploadedCoast};
use crate::ocean::search::MAX_ITERATIONS;
use crate::ocean::wake::gpu as wake;
use crate::ocean::waves::Wave;
use crate::ocean::{Moment, Ocean};

pub(crate) static SURFACE: Shader = shader!(
    "lib/fixed",
    "lib/waves",
    "kernels/chunk",
    "kernels/foam",
    "kernels/coast",
    "kernels/wake",
    "kernels/ocean_search",
    "kernels/ocean",
    "kernels/tile",
    "kernels/ocean_grid"
);

/// A coast cuts one of the four in two.
const MAX_CASCADES: usize = 5;

shader_struct!(WavePhase {
    whole: [u32; 2],
    high: [u32; 2],
    low: [f32; 2],
    start: u32,
    _pad: u32
});
shader_struct!(WaveShape {
    wavenumber: [f32; 2],
    horizontal_amplitude: [f32; 2],
    amplitude: f32,
    omega: f32
});
shader_struct!(Sinusoid {
    phase: WavePhase,
    shape: WaveShape
});
shader_struct!(Patch {
    scale: Scale,
    rate: [f32; 2],
    side: u32,
    first: u32
});
shader_struct!(OceanParameters {
    patches: [Patch; MAX_CASCADES],
    lattice: CoastLattice,
    rates: u32,
    gerstner: u32,
    crests: u32,
    gain: f32,
    foam_jacobian: f32,
    foam_fade: f32,
    longest_step: f32,
    close_enough: f32,
    vertex: [u32; 4],
    coast: u32,
    long_waves: u32,
    long_cascades: u32,
    rings: u32,
    trails: u32,
    _pad: [u32; 3],
});
shader_struct!(Replay {
    ticks: u32,
    fade: f32
});
/// An ocean's cascades and its coast on the GPU.
#[derive(Debug)]
pub(crate) struct Uploaded {
    gpu: Gpu,
    /// What was uploaded.
    source: Arc<[Cascade]>,
    nearshore: Option<Arc<Nearshore>>,
    owner: Owner,
    /// The bind groups of the transforms, which bind nothing of a field.
    pool: Pool,
    cascades: Vec<UploadedCascade>,
    coast: Option<UploadedCoast>,
    /// The pass along z leaves its result here.
    columns: wgpu::Buffer,
    /// Every cascade's control points: of the displacement, and from `rates` on of its rate.
    /// Then the coast's.
    nodes: wgpu::Buffer,
    rates: usize,
}

/// What becomes of a sample's surface, as in the shader.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Product {
    Field,
    Vertex,
    FoamTick,
}

/// One run of a surface kernel.
#[derive(Clone, Copy)]
pub(super) struct Pass<'a> {
    pub product: Product,
    pub foam_fade: f32,
    /// Words in a vertex, then where its position, normal and foam start.
    pub vertex: [u32; 4],
    pub output: Output<'a>,
}

impl Uploaded {
    pub(crate) fn new(gpu: &Gpu, ocean: &Ocean) -> Result<Self> {
        Self::of_parts(gpu, &ocean.cascades, &ocean.coast)
    }

    /// The same, with buffers of its own to be transformed in.
    pub(crate) fn duplicate(&self) -> Result<Self> {
        Self::of_parts(&self.gpu, &self.source, &self.nearshore)
    }

    fn of_parts(
        gpu: &Gpu,
        source: &Arc<[Cascade]>,
        nearshore: &Option<Arc<Nearshore>>,
    ) -> Result<Self> {
        let mut cascades = Vec::new();
        let mut nodes = 0;
        for cascade in source.iter() {
            cascades.push(UploadedCascade::new(gpu, cascade, nodes)?);
            nodes += cascade.side * cascade.side;
        }
        let columns = source
            .iter()
            .map(|cascade| cascade.modes() * cascade.side)
            .max()
            .unwrap_or(0);
        let coast = nearshore
            .as_ref()
            .map(|coast| UploadedCoast::new(gpu, coast, 2 * nodes));
        let coast_nodes = nearshore
            .as_ref()
            .map_or(0, |coast| 3 * coast.lattice().len());
        Ok(Self {
            nearshore: nearshore.clone(),
            coast: coast.transpose()?,
            gpu: gpu.clone(),
            source: source.clone(),
            owner: Owner::default(),
            pool: Pool::default(),
            cascades,
            columns: gpu.zeroed(4 * columns)?,
            nodes: gpu.zeroed(4 * (2 * nodes + coast_nodes))?,
            rates: nodes,
        })
    }

    /// Uploads the cascades and the coast of `ocean`, unless it has them already. Its other layers go with each
    /// launch.
    pub(crate) fn update(&mut self, ocean: &Ocean) -> Result<()> {
        let is_same = Arc::ptr_eq(&self.source, &ocean.cascades)
            || self.source.len() + ocean.cascades.len() == 0;
        let address = |coast: &Option<Arc<Nearshore>>| coast.as_ref().map(Arc::as_ptr);
        if !is_same || address(&self.nearshore) != address(&ocean.coast) {
            *self = Self::new(&self.gpu, ocean)?;
        }
        Ok(())
    }

    /// Brings the displacement's control points to `moment` or, with `rate`, the velocity's.
    fn transform(&self, moment: &Moment, rate: bool) -> Result<Vec<Dispatch>> {
        let room = Room {
            gpu: &self.gpu,
            pool: &self.pool,
            columns: &self.columns,
            nodes: &self.nodes,
            rates: self.rates,
        };
        let mut dispatches = Vec::new();
        for (cascade, uploaded) in moment.ocean.cascades.iter().zip(&self.cascades) {
            dispatches.extend(uploaded.transform(&room, cascade, moment, rate)?);
        }
        if let Some(coast) = &self.coast {
            dispatches.extend(coast.update(&self.gpu, &self.pool, &self.nodes, moment, rate)?);
        }
        Ok(dispatches)
    }

    /// Transforms the cascades for `moment`, then runs `pass` at the samples of `target`.
    pub(super) fn run(
        &self,
        moment: &Moment,
        pass: Pass,
        target: &GpuField,
    ) -> Result<Vec<Dispatch>> {
        let mut dispatches = self.transform(moment, false)?;
        // The grid's tables leave no binding for rings.
        let is_tabulated = target.is_grid()
            && moment.ocean.wakes.is_empty()
            && moment.gerstner.len() + moment.crests.len() <= MAX_GRID_WAVES;
        dispatches.extend(if is_tabulated {
            let now = Binding::uniform_list(&WaveNow::all(moment), MAX_GRID_WAVES);
            let mut job = self.job("surface_on_grid", moment, pass, Binding::Unused);
            job.bindings.push(now);
            // A coast needs each sample's position, from the grid's axes.
            job.entry.constants.push(("LAYOUT", 1));
            target.grid_dispatches(job, &WaveTables(moment), pass.output)?
        } else {
            let job = self.job("surface_at_points", moment, pass, records(moment));
            target.dispatches_to(&job, pass.output, 0..target.len(), |_| Vec::new())?
        });
        Ok(dispatches)
    }

    pub(crate) fn query(&self, moment: &Moment, target: &GpuField) -> Result<Vec<Dispatch>> {
        /// How many times a typical search evaluates the surface.
        const TYPICAL_EVALUATIONS: u64 = 6;
        let pass = Pass {
            product: Product::Field,
            foam_fade: 0.0,
            vertex: [0; 4],
            output: Output::Values,
        };
        let evaluation = self.job("query", moment, pass, records(moment));
        // The search leaves wakes out.
        let wakes = (moment.wakes.rings.len() + moment.wakes.trails.len()) as u64;
        let loops = (u64::from(MAX_ITERATIONS) + 2) * (evaluation.work - wakes) + wakes;
        let job = Job {
            work: TYPICAL_EVALUATIONS * (evaluation.work - wakes) + wakes,
            loops,
            ..evaluation
        };
        let mut dispatches = self.transform(moment, false)?;
        dispatches.extend(self.transform(moment, true)?);
        dispatches.extend(target.dispatches(&job)?);
        Ok(dispatches)
    }

    fn job(&self, name: &'static str, moment: &Moment, pass: Pass, waves: Binding) -> Job {
        let ocean = moment.ocean;
        let mut patches = [Patch::default(); MAX_CASCADES];
        for ((patch, cascade), uploaded) in patches
            .iter_mut()
            .zip(ocean.cascades.iter())
            .zip(&self.cascades)
        {
            let scale = Scale::new(cascade.rate().extend(0.0), DVec3::NEG_ONE);
            *patch = Patch {
                scale,
                rate: cascade.rate().as_vec2().into(),
                side: cascade.side as u32,
                first: uploaded.first as u32,
            };
        }
        let search = ocean.search();
        let parameters = OceanParameters {
            patches,
            rates: self.rates as u32,
            gerstner: moment.gerstner.len() as u32,
            crests: moment.crests.len() as u32,
            gain: ocean.spectrum_gain as f32,
            foam_jacobian: ocean.foam.jacobian as f32,
            foam_fade: pass.foam_fade,
            longest_step: search.longest_step as f32,
            close_enough: search.close_enough as f32,
            vertex: pass.vertex,
            lattice: ocean
                .coast()
                .map(|coast| CoastLattice::new(coast.lattice()))
                .unwrap_or_default(),
            coast: self.coast.as_ref().map_or(0, |coast| coast.first as u32),
            long_waves: moment.long_waves() as u32,
            long_cascades: ocean.long_cascades() as u32,
            rings: moment.wakes.rings.len() as u32,
            trails: moment.wakes.trails.len() as u32,
            _pad: [0; 3],
        };
        let bindings = vec![
            Binding::uniform(&parameters),
            waves,
            Binding::Read(self.nodes.clone()),
        ];
        let constants = [
            (
                "GERSTNER",
                u32::from(ocean.gerstner.len() + ocean.drawn.len() > 0),
            ),
            ("CRESTS", u32::from(!ocean.crests.is_empty())),
            ("CASCADES", self.cascades.len() as u32),
            ("COAST", u32::from(self.coast.is_some())),
            ("WAKES", u32::from(!ocean.wakes.is_empty())),
            ("PRODUCT", pass.product as u32),
        ];
        let splines = self.cascades.len() + 2 * usize::from(self.coast.is_some());
        let work = 3
            + moment.gerstner.len()
            + moment.crests.len()
            + 6 * splines
            + moment.wakes.rings.len()
            + moment.wakes.trails.len();
        let job = Job::new(Entry::new(SURFACE, name, &constants), bindings, work as u64);
        Job {
            owner: Some(self.owner.clone()),
            ..job
        }
    }
}

/// Takes into the foam of `target` that of its `twin`, which has been through `ticks` ticks of
/// `fade` each.
pub(super) fn merge_foam(
    target: &GpuField,
    twin: &GpuField,
    ticks: usize,
    fade: f32,
) -> Result<Vec<Dispatch>> {
    // The surface's own four bindings come first.
    let mut bindings = vec![Binding::Unused; 4];
    bindings.push(Binding::uniform(&Replay {
        ticks: ticks as u32,
        fade,
    }));
    let job = Job::new(Entry::new(SURFACE, "merge_foam", &[]), bindings, 1);
    target.dispatches_to(&job, Output::None, 0..target.len(), |piece| {
        vec![Binding::Read(twin.piece(piece)[0].clone())]
    })
}

/// The Gerstner waves, the crest layers, the rings and the trails.
fn records(moment: &Moment) -> Binding {
    let sinusoids: Vec<_> = moment
        .gerstner
        .iter()
        .chain(&moment.crests)
        .map(Sinusoid::new)
        .collect();
    let mut words: Vec<[u32; 2]> = bytemuck::pod_collect_to_vec(&sinusoids);
    words.extend(wake::records(&moment.wakes));
    Binding::list(&words)
}

impl Sinusoid {
    pub(crate) fn new(wave: &Wave) -> Self {
        let [x, z] = wave.wavenumber.to_array().map(split_rate);
        Self {
            phase: WavePhase {
                whole: [x.0, z.0],
                high: [x.1, z.1],
                low: [x.2, z.2],
                start: split_rate(wave.phase).1,
                _pad: 0,
            },
            shape: WaveShape {
                wavenumber: (TAU * wave.wavenumber).as_vec2().into(),
                horizontal_amplitude: wave.horizontal_amplitude().as_vec2().into(),
                amplitude: wave.amplitude as f32,
                omega: (TAU * wave.frequency) as f32,
            },
        }
    }
}
