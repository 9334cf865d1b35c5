//! Particles at a fixed time step: tracers that a flow carries, and bodies that fall and collide.

mod cpu;
mod emitter;
#[cfg(feature = "gpu")]
pub(crate) mod gpu;
mod nursery;
mod reference;
mod report;
mod schedule;
mod source;
mod space;
mod spec;
mod surf;
mod system;
mod task;
mod track;

use std::ops::Range;

pub use emitter::{Emitter, OverLife, Region, Route};
use glam::DVec3;
#[cfg(feature = "gpu")]
pub use gpu::particles::GpuParticles;
pub use report::{Particle, State};
pub use spec::{Bounds, Impulse, Integrator, Motion, ParticleSpec, Splash, Vector};
use system::{Body, System};
use task::Task;

use crate::clock::Clock;
use crate::{Backend, Cpu, Field, Flow, Ocean, Result};

/// Particles in a flow. On the GPU back end they stay there between steps.
///
/// A run depends on the spec and the flow's seed alone: on one back end it replays bit for bit, at any
/// frame rate. Positions are kept to a nanometre however far out they are.
///
/// ```
/// use eddyline::{Backend, Emitter, Flow, FlowSpec, Grid, Motion, ParticleSpec, Particles, Region};
///
/// let (grid, backend) = (Grid::volume([8; 3], [0.0; 3], [8.0; 3])?, Backend::cpu());
/// let still_air = Flow::new(&FlowSpec::default(), &[], &grid, 0, &backend)?;
/// let mut spec = ParticleSpec::default();
/// (spec.motion, spec.gravity, spec.ground) = (Motion::Inertial, Some([0.0, -10.0, 0.0].into()), Some(0.0));
/// spec.emitter.push(Emitter::burst(Region::Point([4.0, 6.0, 4.0].into()), 1));
///
/// let mut stone = Particles::new(&spec, &still_air, None, &backend)?;
/// for frame in [0.3, 0.45, 0.25] {
///     stone.update(frame)?;
/// }
/// assert!((stone.living()?[0].position.y - 1.0).abs() < 1e-4);
/// # Ok::<(), eddyline::Error>(())
/// ```
pub struct Particles {
    system: System,
    clock: Clock,
    store: Store,
}

enum Store {
    Reference(Vec<Body>),
    Cpu(Cpu, Vec<cpu::Swarm>),
    #[cfg(feature = "gpu")]
    Gpu(Box<gpu::Resident>),
}

impl Particles {
    /// The spec's emitters, at time zero. Give an `ocean` if the spec [needs one](ParticleSpec::needs_ocean).
    ///
    /// # Errors
    /// If a key is out of range, an emitter is on land, there are over 2²⁸ rows, or the GPU fails.
    pub fn new(spec: &ParticleSpec, flow: &Flow, ocean: Option<&Ocean>, backend: &Backend) -> Result<Self> {
        let system = System::new(spec, flow, ocean)?;
        let store = match backend {
            Backend::Reference => Store::Reference(reference::berths(&system)),
            Backend::Cpu(cpu) => Store::Cpu(cpu.clone(), cpu::swarms(&system)),
            #[cfg(feature = "gpu")]
            Backend::Gpu(gpu) => Store::Gpu(Box::new(gpu::Resident::new(gpu, &system)?)),
        };
        let mut particles = Self { system, clock: Clock::new(spec.step), store };
        particles.step(0).map(|()| particles)
    }

    /// 2, or 3 if the grid is a volume or anything in the spec has a height.
    pub fn dimensions(&self) -> usize {
        self.system.space.dimensions
    }

    /// The time that they have reached, in seconds.
    pub fn time(&self) -> f64 {
        self.clock.time()
    }

    /// Adds a frame of any length, and takes the whole steps that have built up. Gives the seconds left
    /// over: drawing each particle that far along its velocity hides the steps.
    ///
    /// # Errors
    /// If `seconds` is negative, or as for [`Particles::step`].
    pub fn update(&mut self, seconds: f64) -> Result<f64> {
        let steps = self.clock.accumulate(seconds)?;
        self.step(steps).map(|()| self.clock.lag())
    }

    /// Takes `steps` steps.
    ///
    /// # Errors
    /// If the time would pass 10⁹ s, or the GPU fails.
    pub fn step(&mut self, steps: u64) -> Result<()> {
        let Self { system, clock, store } = self;
        let steps = clock.next(steps)?;
        let batch_end = &|first| system.batch_end(first);
        #[cfg(feature = "gpu")]
        if let Store::Gpu(resident) = store {
            return clock.submit(resident.field.gpu(), steps, batch_end, |batch| resident.batch(system, batch));
        }
        clock.run(steps, batch_end, |batch| system.each_task(batch, |task| store.run(system, task)))
    }

    /// Steps on to the step nearest `time`.
    ///
    /// # Errors
    /// If that step is already past, or as for [`Particles::step`].
    pub fn advance_to(&mut self, time: f64) -> Result<()> {
        self.step(self.clock.steps_until(time)?)
    }

    /// Adds `velocity`, in m/s, to the particles in `rows`. Those at rest or afloat jump.
    ///
    /// # Errors
    /// If they are tracers, there is no such row, or the GPU fails.
    pub fn impulse(&mut self, rows: Range<usize>, velocity: impl Into<Vector>) -> Result<()> {
        let velocity = self.system.kick(&rows, velocity.into())?;
        self.store.run(&self.system, Task::Kick(rows, velocity))
    }

    /// How many rows the emitters have in all, in their order.
    pub fn rows(&self) -> usize {
        self.system.rows()
    }

    /// Where each row's particle is, in metres; NaN if it has none. In 2D, z is 0.
    ///
    /// # Errors
    /// If the GPU fails.
    pub fn positions(&self) -> Result<Vec<DVec3>> {
        let bodies = match &self.store {
            Store::Reference(bodies) => bodies,
            Store::Cpu(cpu, swarms) => &cpu::bodies(cpu, None, swarms),
            #[cfg(feature = "gpu")]
            Store::Gpu(resident) => &resident.bodies()?,
        };
        Ok(self.system.positions(bodies, self.clock.step()))
    }

    /// The particles that are alive, in the order of their rows.
    ///
    /// # Errors
    /// If the GPU fails.
    pub fn living(&self) -> Result<Vec<Particle>> {
        Ok(self.report()?.samples().enumerate().filter_map(|(row, values)| Particle::read(row, values)).collect())
    }

    /// Each row's position and then its velocity, or NaN: four channels in 2D, six in 3D.
    ///
    /// # Errors
    /// If the GPU fails.
    pub fn snapshot(&self) -> Result<Field> {
        let report = self.report()?;
        Ok(match self.dimensions() {
            2 => report.map(|row| [0, 1, 4, 5].map(|channel| if row[7] == 0.0 { f32::NAN } else { row[channel] })),
            _ => {
                report.map(|row| [0, 1, 2, 4, 5, 6].map(|channel| if row[7] == 0.0 { f32::NAN } else { row[channel] }))
            }
        })
    }

    /// [`Particle::CHANNELS`] values a row.
    pub(crate) fn report(&self) -> Result<Field> {
        let system = &self.system;
        let bodies = match &self.store {
            Store::Reference(bodies) => reference::observed(system, self.time(), bodies),
            Store::Cpu(cpu, swarms) => {
                cpu::bodies(cpu, (!system.is_inertial).then(|| system.flow.at(self.time())).as_ref(), swarms)
            }
            #[cfg(feature = "gpu")]
            Store::Gpu(resident) => {
                resident.field.gpu().start(&resident.report(system, self.clock.step(), DVec3::ZERO)?)?;
                return resident.field.read();
            }
        };
        system.report(&bodies, self.clock.step())
    }
}

impl Store {
    fn run(&mut self, system: &System, task: Task) -> Result<()> {
        match self {
            Self::Reference(bodies) => reference::run(system, task, bodies),
            Self::Cpu(cpu, swarms) => cpu::run(cpu, system, task, swarms),
            #[cfg(feature = "gpu")]
            Self::Gpu(resident) => resident.field.gpu().run(resident.dispatches(system, task)?),
        }
    }
}

impl std::fmt::Debug for Particles {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter
            .debug_struct("Particles")
            .field("rows", &self.rows())
            .field("time", &self.time())
            .finish_non_exhaustive()
    }
}
