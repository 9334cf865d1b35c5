//! Tracer particles, carried by a flow at a fixed time step.
//!
//! The flow never points into a wall, but a finite step can still cut a corner. So a step closes at
//! most half of the gap to the nearest wall, and one that would end in a solid is cut to half that gap.

mod cpu;
#[cfg(feature = "gpu")]
pub(crate) mod gpu;
mod reference;
mod spec;

use glam::DVec3;
#[cfg(feature = "gpu")]
pub use gpu::GpuParticles;
pub use spec::{Bounds, Emitter, Integrator, Motion, ParticleSpec, Region};

use crate::flow::Moment;
use crate::{Backend, Cpu, Field, Flow, Result, Samples, check};

/// Steps whose moments are prepared at once.
const STEPS_AT_ONCE: u64 = 32;

/// Particles in a flow. On the GPU back end they stay there between steps.
///
/// Positions are kept to a nanometre however far out they are, so a slow drift is never lost.
///
/// ```
/// use eddyline::{Backend, Flow, FlowSpec, Grid, ParticleSpec, Particles, Uniform};
/// use eddyline::glam::dvec2;
///
/// let mut wind = FlowSpec::default();
/// wind.uniform.push(Uniform::new([2.0, 0.0]));
/// let (grid, backend) = (Grid::new([64, 64], [0.0, 0.0], [64.0, 64.0])?, Backend::cpu());
/// let flow = Flow::new(&wind, &[], &grid, 0, &backend)?;
///
/// let mut leaves = Particles::new(&ParticleSpec::default(), &flow, &[dvec2(1.0, 1.0)], &backend)?;
/// leaves.advance_to(10.0)?;
/// assert!((leaves.positions()?[0].x - 21.0).abs() < 1e-4);
/// # Ok::<(), eddyline::Error>(())
/// ```
pub struct Particles {
    clock: Clock,
    state: State,
}

enum State {
    /// NaN once killed.
    Reference(Vec<DVec3>),
    Cpu(Cpu, Vec<cpu::Swarm>),
    #[cfg(feature = "gpu")]
    Gpu(Box<gpu::Resident>),
}

/// The checked parameters, and how far the particles have got.
#[derive(Clone, Debug)]
struct Clock {
    flow: Flow,
    step: f64,
    integrator: Integrator,
    bounds: Bounds,
    steps_taken: u64,
}

impl Particles {
    /// Particles at `starts`, at time zero. [`ParticleSpec::emit`] gives the emitters' points.
    ///
    /// # Errors
    /// If the step is out of range, the points do not suit the flow, or the GPU fails.
    pub fn new<'a>(
        spec: &ParticleSpec,
        flow: &Flow,
        starts: impl Into<Samples<'a>>,
        backend: &Backend,
    ) -> Result<Self> {
        let starts = starts.into().into_points();
        let clock = Clock::new(spec, flow, &starts)?;
        let state = match backend {
            Backend::Reference => State::Reference(starts.positions().collect()),
            Backend::Cpu(cpu) => State::Cpu(cpu.clone(), cpu::swarms(&starts)),
            #[cfg(feature = "gpu")]
            Backend::Gpu(gpu) => State::Gpu(Box::new(gpu::Resident::new(gpu, flow, &starts)?)),
        };
        Ok(Self { clock, state })
    }

    /// The time that they have reached, in seconds.
    pub fn time(&self) -> f64 {
        self.clock.time()
    }

    /// Takes `steps` steps.
    ///
    /// # Errors
    /// If the time would pass 10⁹ s, or the GPU fails.
    pub fn step(&mut self, steps: u64) -> Result<()> {
        let state = &mut self.state;
        self.clock.advance(steps, |clock, moments| {
            match state {
                State::Reference(positions) => {
                    positions.iter_mut().for_each(|position| reference::advance(clock, moments, position))
                }
                State::Cpu(cpu, swarms) => cpu::advance(cpu, clock, moments, swarms),
                #[cfg(feature = "gpu")]
                State::Gpu(resident) => resident.field.gpu().run(&resident.steps(clock, moments)?)?,
            }
            Ok(())
        })
    }

    /// Steps on to the step nearest `time`.
    ///
    /// # Errors
    /// If that step is already past, or as for [`Particles::step`].
    pub fn advance_to(&mut self, time: f64) -> Result<()> {
        check::time(time)?;
        let steps = (time / self.clock.step).round() - self.clock.steps_taken as f64;
        check::that(steps >= 0.0, "time", format_args!("particles cannot go back from {} s to {time} s", self.time()))?;
        self.step(steps as u64)
    }

    /// Where they are, in metres, in their first order. In 2D, z is 0.
    ///
    /// # Errors
    /// If the GPU fails.
    pub fn positions(&self) -> Result<Vec<DVec3>> {
        match &self.state {
            State::Reference(positions) => Ok(positions.clone()),
            State::Cpu(_, swarms) => Ok(cpu::positions(swarms)),
            #[cfg(feature = "gpu")]
            State::Gpu(resident) => resident.positions(self.clock.flow.grid().dimensions()),
        }
    }

    /// Each particle's position and then its velocity: four channels in 2D, six in 3D.
    ///
    /// # Errors
    /// If the GPU fails.
    pub fn snapshot(&self) -> Result<Field> {
        let backend = match &self.state {
            State::Reference(_) => Backend::Reference,
            State::Cpu(cpu, _) => Backend::Cpu(cpu.clone()),
            #[cfg(feature = "gpu")]
            State::Gpu(resident) => return resident.snapshot(&self.clock),
        };
        let (positions, dimensions) = (self.positions()?, self.clock.flow.grid().dimensions());
        let living = positions
            .iter()
            .flat_map(|&at| (if at.is_nan() { DVec3::ZERO } else { at }).to_array().into_iter().take(dimensions));
        let mut velocities = Field::default();
        backend.fill(
            &self.clock.flow.0.at(self.time()),
            &Samples::of_coordinates(living.collect(), dimensions),
            &mut velocities,
        )?;

        let mut field = Field::default();
        let rows = field.reshape(vec![positions.len()], 2 * dimensions)?.chunks_mut(2 * dimensions);
        for ((row, position), velocity) in rows.zip(&positions).zip(velocities.samples()) {
            row[..dimensions].copy_from_slice(&position.as_vec3().to_array()[..dimensions]);
            row[dimensions..].copy_from_slice(if position.is_nan() { &[f32::NAN; 3][..dimensions] } else { velocity });
        }
        Ok(field)
    }
}

impl std::fmt::Debug for Particles {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Particles").field("time", &self.time()).finish_non_exhaustive()
    }
}

impl Clock {
    fn new(spec: &ParticleSpec, flow: &Flow, starts: &Samples) -> Result<Self> {
        check::within("particles.step", spec.step, 1e-6..=1e6)?;
        starts.span().check(flow.grid().dimensions(), flow.0.reach())?;
        Ok(Self {
            flow: flow.clone(),
            step: spec.step,
            integrator: spec.integrator,
            bounds: spec.bounds,
            steps_taken: 0,
        })
    }

    fn time(&self) -> f64 {
        self.steps_taken as f64 * self.step
    }

    /// Gives `take` the flow at each half step of some steps, both ends included, until all are taken.
    fn advance(&mut self, steps: u64, mut take: impl FnMut(&Self, &[Moment]) -> Result<()>) -> Result<()> {
        check::time(self.time() + steps as f64 * self.step)?;
        let end = self.steps_taken + steps;
        while self.steps_taken < end {
            let next = end.min(self.steps_taken + STEPS_AT_ONCE);
            let halves = 2 * self.steps_taken..=2 * next;
            take(self, &halves.map(|half| self.flow.0.at(half as f64 * self.step / 2.0)).collect::<Vec<_>>())?;
            self.steps_taken = next;
        }
        Ok(())
    }

    /// Particles keep this far from a wall, in metres, so that rounding cannot put them in it.
    fn skin(&self) -> f64 {
        self.flow.0.glide() / 50.0
    }

    /// The Butcher tableau. A stage looks ahead by some half steps along the stage before it, and
    /// counts by its weight.
    fn stages(&self) -> &'static [(usize, f32)] {
        match self.integrator {
            Integrator::Euler => &[(0, 1.0)],
            Integrator::Midpoint => &[(0, 0.0), (1, 1.0)],
            Integrator::Rk4 => &[(0, 1.0 / 6.0), (1, 1.0 / 3.0), (1, 1.0 / 3.0), (2, 1.0 / 6.0)],
        }
    }
}
