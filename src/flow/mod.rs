//! Velocity fields: curl noise, drifts and whirlpools, and currents solved around obstacles.

mod blobs;
#[cfg(feature = "files")]
pub(crate) mod calibration;
mod cells;
mod channel;
pub(crate) mod cpu;
pub(crate) mod current;
#[cfg(feature = "any-wgpu")]
pub(crate) mod gpu;
pub(crate) mod map;
mod obstacles;
mod paint;
pub(crate) mod reference;
mod scene;
pub(crate) mod solids;
pub(crate) mod solver;
mod spec;
pub(crate) mod turbulence;
mod unsolved;
pub(crate) mod walls;
mod weight;

use std::sync::Arc;

pub(crate) use channel::Channel;
use glam::{DVec3, Vec3};
#[cfg(feature = "any-wgpu")]
pub use gpu::GpuFlow;
#[cfg(feature = "any-wgpu")]
pub use gpu::solve::GpuSolve;
pub use map::{Companion, FlowMap};
use scene::{Scene, VORTEX_REACH};
pub use solver::Convergence;
pub use spec::{
    Curl, Downhill, Edges, FlowSpec, Goal, Guide, Inlet, LayerMask, MaskArea, Obstacle, Paint,
    Painted, Tornado, Uniform, Vortex, VortexRing,
};
use turbulence::CurlOctave;
use unsolved::Unsolved;

use crate::backend::{Destination, Formula};
use crate::noise::evolution::Drift;
use crate::samples::Span;
use crate::{Backend, Cpu, Field, Grid, Result, Samples, Vector, check};

/// A velocity field, in m/s, that can be read at any place and time. It is zero inside solids.
///
/// Curl noise, drifts and whirlpools in open water are exact at any point. Anything else is solved
/// once, on the grid's cells, when the flow is made. Clones share that work.
///
/// ```
/// use eddyline::glam::dvec2;
/// use eddyline::{Backend, Flow, FlowSpec, Grid, Shape, Uniform};
///
/// let mut river = FlowSpec::default();
/// river.uniform.push(Uniform::new([1.0, 0.0]));
/// let rock = Shape::circle([32.0, 32.0], 4.0).into();
/// let (grid, backend) = (
///     Grid::new([128, 128], [0.0, 0.0], [64.0, 64.0])?,
///     Backend::cpu(),
/// );
/// let flow = Flow::new(&river, &[rock], &grid, 0, &backend)?;
///
/// let beside_the_rock = flow.sample(&backend, &[dvec2(32.0, 37.0)], 0.0)?;
/// assert!(beside_the_rock.values()[0] > 1.5);
/// # Ok::<(), eddyline::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Flow {
    scene: Arc<Scene>,
    #[cfg(feature = "any-wgpu")]
    last_upload: Arc<gpu::LastUpload>,
}

impl Flow {
    /// Checks the layers and, if the scene needs it, solves it on `backend`.
    ///
    /// # Errors
    /// If a key is out of range, an inlet or a goal is on land, or the solver does not converge.
    pub fn new(
        spec: &FlowSpec,
        obstacles: &[Obstacle],
        grid: &Grid,
        seed: u64,
        backend: &Backend,
    ) -> Result<Self> {
        Unsolved::new(spec, obstacles, grid, seed)?.solve(backend)
    }

    fn of(scene: Scene) -> Self {
        Self {
            scene: Arc::new(scene),
            #[cfg(feature = "any-wgpu")]
            last_upload: Arc::default(),
        }
    }

    /// As [`Flow::new`], on top of a river and between its banks.
    pub(crate) fn in_channel(
        channel: Channel,
        spec: &FlowSpec,
        obstacles: &[Obstacle],
        seed: u64,
        backend: &Backend,
    ) -> Result<Self> {
        Unsolved::in_channel(channel, spec, obstacles, seed)?.solve(backend)
    }

    /// The river that it is laid on, if there is one.
    pub(crate) fn channel(&self) -> Option<&Channel> {
        self.scene.channel.as_deref()
    }

    /// Whether it holds a velocity for each cell.
    pub(crate) fn has_current(&self) -> bool {
        self.scene.current.is_some()
    }

    /// Replaces the layers. A current is solved again only if they change it, and then from the
    /// last solution.
    ///
    /// Clones keep the old flow, and so does all that was given one: see
    /// [`Particles::set_flow`](crate::Particles::set_flow).
    ///
    /// # Errors
    /// As for [`Flow::new`]. The flow is then as it was.
    pub fn set_layers(&mut self, spec: &FlowSpec, backend: &Backend) -> Result<()> {
        *self = Unsolved::after(&self.scene, spec, self.obstacles())?.solve(backend)?;
        Ok(())
    }

    /// Adds, moves or removes obstacles, by replacing them all. The solve starts from the last
    /// solution, and masks that have not changed are not measured again. The result is that of
    /// [`Flow::new`], to the solver's tolerance.
    ///
    /// ```
    /// use eddyline::{Backend, Flow, FlowSpec, Grid, Shape, Uniform};
    ///
    /// let cpu = Backend::cpu();
    /// let grid = Grid::new([128, 128], [0.0, 0.0], [64.0, 64.0])?;
    /// let river = FlowSpec::default().with_uniform(Uniform::new([1.0, 0.0]));
    /// let mut flow = Flow::new(
    ///     &river,
    ///     &[Shape::circle([20.0, 32.0], 4.0).into()],
    ///     &grid,
    ///     0,
    ///     &cpu,
    /// )?;
    ///
    /// flow.set_obstacles(&[Shape::circle([30.0, 32.0], 4.0).into()], &cpu)?;
    /// assert_eq!(flow.velocity_at([30.0, 32.0], 0.0)?.x, 0.0);
    /// # Ok::<(), eddyline::Error>(())
    /// ```
    ///
    /// # Errors
    /// As for [`Flow::new`]. The flow is then as it was.
    pub fn set_obstacles(&mut self, obstacles: &[Obstacle], backend: &Backend) -> Result<()> {
        *self = Unsolved::after(&self.scene, self.layers(), obstacles)?.solve(backend)?;
        Ok(())
    }

    /// The layers that it has now.
    pub fn layers(&self) -> &FlowSpec {
        &self.scene.spec
    }

    /// The obstacles that it has now.
    pub fn obstacles(&self) -> &[Obstacle] {
        &self.scene.obstacles
    }

    /// The grid that it was made on.
    pub fn grid(&self) -> &Grid {
        &self.scene.grid
    }

    /// The full scale of an encoded map, in m/s. It depends on the scene, never on what is baked.
    pub fn max_speed(&self) -> f64 {
        self.scene.max_speed
    }

    /// How many of these velocities encoding would slow. Half a step of eight bits is no loss.
    pub(crate) fn count_clipped(&self, velocity: &Field) -> usize {
        let limit = (self.max_speed() as f32 * (1.0 + 1.0 / 255.0)).powi(2);
        match velocity.channels() {
            2 => velocity
                .values()
                .as_chunks()
                .0
                .iter()
                .filter(|[x, y]| x * x + y * y > limit)
                .count(),
            _ => velocity
                .values()
                .as_chunks()
                .0
                .iter()
                .filter(|[x, y, z]| x * x + y * y + z * z > limit)
                .count(),
        }
    }

    /// How the solve went, if there was one.
    pub fn convergence(&self) -> Option<Convergence> {
        Some(self.scene.solved()?.convergence)
    }

    /// What the scene's author should know, such as water that cannot reach a goal.
    pub fn notes(&self) -> &[String] {
        &self.scene.notes
    }

    /// The velocity at one point, at `time` seconds. In 2D, z is 0.
    ///
    /// It allocates nothing and uses no thread pool. For more than a few dozen points,
    /// [`Flow::sample`] is faster.
    ///
    /// # Errors
    /// If the point has the wrong number of dimensions, or lies too far out.
    pub fn velocity_at(&self, point: impl Into<Vector>, time: f64) -> Result<Vec3> {
        check::time(time)?;
        let point = point
            .into()
            .point_in(self.grid().dimensions(), self.reach())?;
        let drifts = |octave: usize, potential| self.scene.octaves[octave].drift(time, potential);
        Ok(reference::velocity_in(&self.scene, &drifts, point).as_vec3())
    }

    /// The velocity at `time` seconds: a channel for each of the grid's dimensions.
    ///
    /// # Errors
    /// If the samples have the wrong number of dimensions or lie too far out, or the GPU fails.
    pub fn sample<'a>(
        &self,
        backend: &Backend,
        samples: impl Into<Samples<'a>>,
        time: f64,
    ) -> Result<Field> {
        let mut field = Field::default();
        self.sample_into(backend, samples, time, &mut field)
            .map(|()| field)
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
        backend.fill(&self.at(time), &samples.into(), Destination::Field(field))
    }

    /// As [`Flow::sample`], into memory of your own that has a value for each dimension of each sample.
    ///
    /// # Errors
    /// As for [`Flow::sample`], or if `out` has another length.
    pub fn sample_to_slice<'a>(
        &self,
        backend: &Backend,
        samples: impl Into<Samples<'a>>,
        time: f64,
        out: &mut [f32],
    ) -> Result<()> {
        check::time(time)?;
        backend.fill(&self.at(time), &samples.into(), Destination::Slice(out))
    }

    /// The flow at one time, for a kernel to read.
    pub(crate) fn at(&self, time: f64) -> Moment<'_> {
        let drifts = self
            .scene
            .octaves
            .iter()
            .map(|octave| [0, 1, 2].map(|potential| octave.drift(time, potential)))
            .collect();
        Moment {
            scene: &self.scene,
            drifts,
            #[cfg(feature = "any-wgpu")]
            flow: self,
        }
    }

    pub(crate) fn seed(&self) -> u64 {
        self.scene.seed
    }

    /// How far from zero it keeps its accuracy, in metres.
    pub(crate) fn reach(&self) -> f64 {
        self.scene.reach()
    }

    /// The octaves of all its curl layers.
    pub(crate) fn curl_octaves(&self) -> &[CurlOctave] {
        &self.scene.octaves
    }

    /// Why it cannot be worked out at a point from a few numbers, if it cannot.
    pub(crate) fn needs_a_texture(&self) -> Option<&'static str> {
        let is_masked = self
            .scene
            .walls
            .as_ref()
            .is_some_and(|walls| walls.mask.is_some());
        [
            (
                self.scene.current.is_some(),
                "its current is solved on the grid",
            ),
            (self.scene.volume.is_some(), "it reads a field from a file"),
            (is_masked, "its walls come from an image"),
            (self.scene.paint.is_some(), "it is painted"),
            (
                self.scene.weights().any(|weight| weight.voxels.is_some()),
                "a layer's mask is an image or a polygon",
            ),
            (self.colliders().has_meshes(), "it parts around a mesh"),
        ]
        .into_iter()
        .find_map(|(holds, reason)| holds.then_some(reason))
    }
}

/// A scene at one time.
pub(crate) struct Moment<'a> {
    scene: &'a Scene,
    /// For each octave.
    drifts: Vec<[Drift; 3]>,
    #[cfg(feature = "any-wgpu")]
    flow: &'a Flow,
}

impl Moment<'_> {
    /// 2 or 3.
    pub(crate) fn dimensions(&self) -> usize {
        self.scene.grid.dimensions()
    }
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
        if self.channels() == 2 {
            cpu.fill::<2>(&kernel, samples, out)
        } else {
            cpu.fill::<3>(&kernel, samples, out)
        }
    }

    #[cfg(feature = "any-wgpu")]
    fn gpu(&self, target: &crate::GpuField) -> Result<Vec<crate::gpu::Dispatch>> {
        gpu::Uploaded::shared(target.gpu(), self.flow)?.velocity(self, target)
    }
}
