//! Velocity fields: curl noise, drifts and whirlpools, and currents solved around obstacles.

#[cfg(feature = "cli")]
pub(crate) mod calibration;
pub(crate) mod cpu;
pub(crate) mod current;
#[cfg(feature = "gpu")]
pub(crate) mod gpu;
pub(crate) mod map;
pub(crate) mod reference;
pub(crate) mod solids;
pub(crate) mod solver;
mod spec;
pub(crate) mod turbulence;
mod unsolved;
mod volume;
pub(crate) mod walls;

use std::sync::Arc;

use current::Current;
use glam::{DVec2, DVec3};
#[cfg(feature = "gpu")]
pub use gpu::GpuFlow;
#[cfg(feature = "gpu")]
pub use gpu::solve::GpuSolve;
pub use map::{Companion, FlowMap};
use solids::Solids;
pub use solver::Convergence;
pub use spec::{Curl, Downhill, Edges, FlowSpec, Goal, Guide, Inlet, Obstacle, Painted, Uniform, Vortex};
use turbulence::{CurlOctave, Drift};
use volume::Volume;
use walls::Walls;

use crate::backend::Formula;
use crate::noise::lattice;
use crate::samples::Span;
use crate::{Backend, Cpu, Field, Grid, Result, Samples, check};

/// A vortex ends this many radii from its centre.
const VORTEX_REACH: f64 = 3.0;
/// With their images on a tile. Each is weighed against all the others, for the full scale.
const MOST_VORTICES: usize = 4096;

/// A velocity field, in m/s, that can be read at any place and time. It is zero inside solids.
///
/// Curl noise, drifts and whirlpools in open water are exact at any point. Anything else is solved
/// once, on the grid's cells, when the flow is made. Clones share that work.
///
/// ```
/// use eddyline::{Backend, Flow, FlowSpec, Grid, Shape, Uniform};
/// use eddyline::glam::dvec2;
///
/// let mut river = FlowSpec::default();
/// river.uniform.push(Uniform::new([1.0, 0.0]));
/// let rock = Shape::circle([32.0, 32.0], 4.0).into();
/// let (grid, backend) = (Grid::new([128, 128], [0.0, 0.0], [64.0, 64.0])?, Backend::cpu());
/// let flow = Flow::new(&river, &[rock], &grid, 0, &backend)?;
///
/// let beside_the_rock = flow.sample(&backend, &[dvec2(32.0, 37.0)], 0.0)?;
/// assert!(beside_the_rock.values()[0] > 1.5);
/// # Ok::<(), eddyline::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Flow(pub(crate) Arc<Scene>);

/// The checked parameters that all three forms read.
#[derive(Debug)]
pub(crate) struct Scene {
    pub grid: Grid,
    pub seed: u64,
    pub octaves: Vec<CurlOctave>,
    /// These two are zero and empty where they are part of the current.
    uniform: DVec3,
    vortices: Vec<Vortex>,
    /// A 2D grid has walls, and a volume solids.
    pub walls: Option<Walls>,
    pub solids: Option<Solids>,
    /// A 2D grid may have a current, and a volume a field from a file.
    current: Option<Current>,
    volume: Option<Volume>,
    max_speed: f64,
    /// The least progress toward a goal, in m/s.
    floor: f64,
    notes: Vec<String>,
    #[cfg(feature = "gpu")]
    last_upload: gpu::LastUpload,
}

impl Flow {
    /// Checks the layers and, if the scene needs it, solves it on `backend`.
    ///
    /// # Errors
    /// If a key is out of range, an inlet or a goal is on land, or the solver does not converge.
    pub fn new(spec: &FlowSpec, obstacles: &[Obstacle], grid: &Grid, seed: u64, backend: &Backend) -> Result<Self> {
        unsolved::Unsolved::new(spec, obstacles, grid, seed)?.solve(backend)
    }

    /// The grid that it was made on.
    pub fn grid(&self) -> &Grid {
        &self.0.grid
    }

    /// The full scale of an encoded map, in m/s. It depends on the scene, never on what is baked.
    pub fn max_speed(&self) -> f64 {
        self.0.max_speed
    }

    /// How many of these velocities encoding would slow. Half a step of eight bits is no loss.
    pub(crate) fn count_clipped(&self, velocity: &Field) -> usize {
        let limit = (self.max_speed() as f32 * (1.0 + 1.0 / 255.0)).powi(2);
        match velocity.channels() {
            2 => velocity.values().as_chunks().0.iter().filter(|[x, y]| x * x + y * y > limit).count(),
            _ => velocity.values().as_chunks().0.iter().filter(|[x, y, z]| x * x + y * y + z * z > limit).count(),
        }
    }

    /// How the solve went, if there was one.
    pub fn convergence(&self) -> Option<Convergence> {
        self.0.current.as_ref().map(|current| current.convergence)
    }

    /// What the scene's author should know, such as water that cannot reach a goal.
    pub fn notes(&self) -> &[String] {
        &self.0.notes
    }

    /// The velocity at `time` seconds: a channel for each of the grid's dimensions.
    ///
    /// # Errors
    /// If the samples have the wrong number of dimensions or lie too far out, or the GPU fails.
    pub fn sample<'a>(&self, backend: &Backend, samples: impl Into<Samples<'a>>, time: f64) -> Result<Field> {
        let mut field = Field::default();
        self.sample_into(backend, samples, time, &mut field).map(|()| field)
    }

    /// As [`Flow::sample`], reusing the memory of `field`.
    ///
    /// # Errors
    /// As for [`Flow::sample`].
    pub fn sample_into<'a>(
        &self,
        backend: &Backend,
        samples: impl Into<Samples<'a>>,
        time: f64,
        field: &mut Field,
    ) -> Result<()> {
        check::time(time)?;
        backend.fill(&self.0.at(time), &samples.into(), field)
    }
}

impl Scene {
    fn unsolved(spec: &FlowSpec, obstacles: &[Obstacle], grid: &Grid, seed: u64) -> Result<Self> {
        let (scene, band) = Self::analytic(spec, grid, seed).map_err(|error| error.under("flow"))?;
        Ok(Self {
            solids: Solids::new(obstacles, band, &scene)?,
            walls: Walls::new(obstacles, spec.edges, band, grid)?,
            notes: walls::notes_on_images(obstacles),
            ..scene
        })
    }

    /// The layers that are exact at any point, and the width of the ramp at walls.
    fn analytic(spec: &FlowSpec, grid: &Grid, seed: u64) -> Result<(Self, Option<f64>)> {
        check::within("wayfinding", spec.wayfinding, 0.0..=1.0)?;
        spec.max_speed.map_or(Ok(()), |speed| check::within("max_speed", speed, 1e-9..=1e9))?;
        spec.band.map_or(Ok(()), |band| check::length("band", band))?;
        let drifts = check::each("uniform", &spec.uniform, |&Uniform { velocity }| {
            check::speed("velocity", velocity.length())?;
            check::that(grid.dimensions() == 3 || velocity.z == 0.0, "velocity", "has a z, but the grid is 2D")?;
            Ok(velocity)
        })?;
        let vortices = check::each("vortex", &spec.vortex, |vortex| vortex_images(vortex, grid))?.concat();
        let problem = format_args!("has {} in all; the most is {MOST_VORTICES}", vortices.len());
        check::that(vortices.len() <= MOST_VORTICES, "vortex", problem)?;
        let scene = Self {
            grid: *grid,
            seed,
            octaves: CurlOctave::all(&spec.curl, grid, seed)?,
            uniform: drifts.into_iter().sum(),
            vortices,
            walls: None,
            solids: None,
            current: None,
            volume: if grid.dimensions() == 3 { Volume::new(&spec.file, grid)? } else { None },
            max_speed: 1.0,
            floor: 0.0,
            notes: Vec::new(),
            #[cfg(feature = "gpu")]
            last_upload: Default::default(),
        };
        let largest_scale = spec.curl.iter().map(|curl| curl.scale).reduce(f64::max);
        Ok((scene, largest_scale.map(|scale| spec.band.unwrap_or(scale / 2.0))))
    }

    /// The fastest that the drift and the vortices get together, which is on or near some vortex's ring.
    fn peak_steady_speed(&self) -> f64 {
        let rings = self.vortices.iter().flat_map(|vortex| {
            (0..32).map(|step| {
                vortex.center + vortex.radius * DVec2::from_angle(f64::from(step) / 32.0 * std::f64::consts::TAU)
            })
        });
        let lift = |ground: DVec2| {
            if self.grid.dimensions() == 2 { ground.extend(0.0) } else { DVec3::new(ground.x, 0.0, ground.y) }
        };
        rings.map(|ground| reference::steady(self, lift(ground)).length()).fold(self.uniform.length(), f64::max)
    }

    /// How many potentials its curl noise has.
    pub(crate) fn potentials(&self) -> usize {
        if self.grid.dimensions() == 2 { 1 } else { 3 }
    }

    /// Why it cannot be worked out at a point from a few numbers, if it cannot.
    pub(crate) fn needs_a_texture(&self) -> Option<&'static str> {
        let is_masked = self.walls.as_ref().is_some_and(|walls| walls.mask.is_some());
        [
            (self.current.is_some(), "its current is solved on the grid"),
            (self.volume.is_some(), "it reads a field from a file"),
            (is_masked, "its walls come from an image"),
        ]
        .into_iter()
        .find_map(|(holds, reason)| holds.then_some(reason))
    }

    fn is_curl_alone(&self) -> bool {
        let is_stored = self.current.is_some() || self.volume.is_some();
        !(self.has_obstacles() || is_stored) && self.vortices.is_empty() && self.uniform == DVec3::ZERO
    }

    pub(crate) fn has_obstacles(&self) -> bool {
        self.walls.is_some() || self.solids.is_some()
    }

    pub(crate) fn reach(&self) -> f64 {
        lattice::reach(self.octaves.iter().map(|octave| &octave.lattice), &self.grid)
    }

    /// Within this distance of a wall, a current's motion into it fades to nothing.
    pub(crate) fn glide(&self) -> f64 {
        self.grid.cell().truncate().min_element() / 2.0
    }

    pub(crate) fn at(&self, time: f64) -> Moment<'_> {
        Moment { scene: self, drifts: self.octaves.iter().map(|octave| octave.drifts(time)).collect() }
    }
}

/// The vortex and, on a tile, its images that reach in.
fn vortex_images(vortex: &Vortex, grid: &Grid) -> Result<Vec<Vortex>> {
    check::coordinates("center", &vortex.center.to_array())?;
    check::length("radius", vortex.radius)?;
    check::speed("speed", vortex.speed)?;
    let images = grid.footprint().images(vortex.center, vortex.center, VORTEX_REACH * vortex.radius)?;
    Ok(images.map(|offset| Vortex { center: vortex.center + offset, ..*vortex }).collect())
}

/// A scene at one time.
pub(crate) struct Moment<'a> {
    pub scene: &'a Scene,
    /// For each octave.
    pub drifts: Vec<[Drift; 3]>,
}

impl Formula for Moment<'_> {
    fn domain(&self) -> (usize, f64) {
        (self.channels(), self.scene.reach())
    }

    fn channels(&self) -> usize {
        self.scene.grid.dimensions()
    }

    fn reference(&self, position: DVec3, out: &mut [f64]) {
        out.copy_from_slice(&reference::velocity(self, position).to_array()[..self.channels()]);
    }

    fn cpu(&self, cpu: &Cpu, samples: &Samples, out: &mut [f32]) -> Span {
        let kernel = cpu::curl_grid::CurlGrid::new(self, samples);
        if self.channels() == 2 { cpu.fill::<2>(&kernel, samples, out) } else { cpu.fill::<3>(&kernel, samples, out) }
    }

    #[cfg(feature = "gpu")]
    fn gpu(&self, target: &crate::GpuField) -> Result<Vec<crate::gpu::Dispatch>> {
        gpu::Uploaded::shared(target.gpu(), self.scene)?.velocity(self, target)
    }
}
