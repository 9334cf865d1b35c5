//! Particles at a fixed time step: tracers that a flow carries, and bodies that fall and collide.

mod body;
mod bounds;
mod bursts;
mod changes;
mod cpu;
mod emitter;
mod events;
#[cfg(feature = "any-wgpu")]
pub(crate) mod gpu;
mod reference;
mod report;
mod schedule;
mod shell;
mod source;
mod space;
mod spawn_region;
mod spec;
mod system;
mod task;
mod track;
mod water_plane;

use std::ops::Range;

use body::Body;
pub use emitter::{Burst, Emitter, OverLife, Region, Route};
use events::Event;
use glam::DVec3;
#[cfg(feature = "any-wgpu")]
pub use gpu::particles::GpuParticles;
pub use report::{Particle, State};
pub use spec::{Bounds, Impulse, Integrator, Motion, ParticleSpec, Splash};
use system::System;
use task::Task;

use crate::clock::Clock;
use crate::{Backend, Cpu, Field, Flow, Ocean, Result, Vector, check};

/// Particles in a flow. On the GPU back end they stay there between steps.
///
/// A run depends on the spec and the flow's seed alone: on one back end it replays bit for bit, at
/// any frame rate. Positions are kept to a nanometre however far out they are.
///
/// A clone goes on exactly as the original does, for rollback. If a GPU cannot make one, its calls
/// give that error.
///
/// ```
/// use eddyline::{
///     Backend, Emitter, Flow, FlowSpec, Grid, Motion, ParticleSpec, Particles, Region,
/// };
///
/// let (grid, backend) = (Grid::volume([8; 3], [0.0; 3], [8.0; 3])?, Backend::cpu());
/// let still_air = Flow::new(&FlowSpec::default(), &[], &grid, 0, &backend)?;
/// let mut spec = ParticleSpec::default();
/// (spec.motion, spec.gravity, spec.ground) =
///     (Motion::Inertial, Some([0.0, -10.0, 0.0].into()), Some(0.0));
/// spec.emitter
///     .push(Emitter::burst(Region::Point([4.0, 6.0, 4.0].into()), 1));
///
/// let mut stone = Particles::new(&spec, &still_air, None, &backend)?;
/// for frame in [0.3, 0.45, 0.25] {
///     stone.update(frame)?;
/// }
/// assert!((stone.living()?[0].position.y - 1.0).abs() < 1e-4);
/// # Ok::<(), eddyline::Error>(())
/// ```
#[derive(Clone)]
pub struct Particles {
    system: System,
    clock: Clock,
    store: Store,
}

enum Store {
    Reference(Vec<Body>),
    Cpu(Cpu, Vec<cpu::Packet>),
    #[cfg(feature = "any-wgpu")]
    Gpu(Box<gpu::Resident>),
    /// A clone that the GPU could not make, and why.
    #[cfg(feature = "any-wgpu")]
    Failed(String),
}

impl Clone for Store {
    fn clone(&self) -> Self {
        match self {
            Self::Reference(bodies) => Self::Reference(bodies.clone()),
            Self::Cpu(cpu, packets) => Self::Cpu(cpu.clone(), packets.clone()),
            #[cfg(feature = "any-wgpu")]
            Self::Gpu(resident) => resident
                .field
                .gpu()
                .copied(|encoder| resident.duplicate(encoder))
                .map_or_else(Self::Failed, Self::Gpu),
            #[cfg(feature = "any-wgpu")]
            Self::Failed(cause) => Self::Failed(cause.clone()),
        }
    }
}

impl Particles {
    /// The spec's emitters, at time zero. Give an `ocean` if the spec [needs
    /// one](ParticleSpec::needs_ocean).
    ///
    /// # Errors
    /// If a key is out of range, an emitter is on land, there are over 2²⁸ rows, or the GPU fails.
    pub fn new(
        spec: &ParticleSpec,
        flow: &Flow,
        ocean: Option<&Ocean>,
        backend: &Backend,
    ) -> Result<Self> {
        let system = System::new(spec, flow, ocean)?;
        check::memory(system.rows(), Self::bytes_per_row(backend), "particles")?;
        let store = match backend {
            Backend::Reference => Store::Reference(reference::unborn_bodies(&system)),
            Backend::Cpu(cpu) => Store::Cpu(cpu.clone(), cpu::packets(&system)),
            #[cfg(feature = "any-wgpu")]
            Backend::Gpu(gpu) => Store::Gpu(Box::new(gpu::Resident::new(
                gpu,
                &system,
                gpu::Caller::Waiting,
            )?)),
        };
        let mut particles = Self {
            system,
            clock: Clock::new(spec.step),
            store,
        };
        particles.step(0).map(|()| particles)
    }

    /// The least memory that a row keeps on this back end.
    pub(crate) fn bytes_per_row(backend: &Backend) -> usize {
        match backend {
            Backend::Reference => size_of::<Body>(),
            // Its position, its status and its share of the step.
            _ => size_of::<DVec3>() + 5,
        }
    }

    pub(crate) const MAX_ROWS: usize = schedule::MAX_PARTICLES;

    /// What reading a row takes besides, for a while: its body, and its report.
    pub(crate) const BYTES_TO_READ: usize = size_of::<Body>() + 4 * Particle::CHANNELS;

    /// 2, or 3 if the grid is a volume or anything in the spec has a height.
    pub fn dimensions(&self) -> usize {
        self.system.space.dimensions
    }

    /// The time that they have reached, in seconds.
    pub fn time(&self) -> f64 {
        self.clock.time()
    }

    /// Adds a frame of any length, and takes the whole steps that have built up. Gives the seconds
    /// left over: drawing each particle that far along its velocity hides the steps.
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
        let Self {
            system,
            clock,
            store,
        } = self;
        let steps = clock.next(steps)?;
        let batch_end = &|first| system.batch_end(first);
        #[cfg(feature = "any-wgpu")]
        if let Store::Gpu(resident) = store {
            return clock.submit(resident.field.gpu(), steps, batch_end, |batch| {
                resident.batch(system, batch)
            });
        }
        clock.run(steps, batch_end, |batch| {
            system.each_task(batch, |task| store.run(system, task))
        })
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
        let kick = self.system.kick(rows, velocity.into())?;
        self.apply(Some(kick))
    }

    /// Emits `burst` from the spec's emitter with this index, which must be [on
    /// demand](Emitter::on_demand). Particles that find no room outside the obstacles are not born.
    ///
    /// ```
    /// use eddyline::{
    ///     Backend, Burst, Emitter, Flow, FlowSpec, Grid, ParticleSpec, Particles, Region,
    /// };
    ///
    /// let cpu = Backend::cpu();
    /// let pond = Flow::new(
    ///     &FlowSpec::default(),
    ///     &[],
    ///     &Grid::new([8, 8], [0.0; 2], [8.0; 2])?,
    ///     0,
    ///     &cpu,
    /// )?;
    /// let drops = Emitter::on_demand(Region::Point([0.0, 0.0].into()), 500).with_lifetime(2.0);
    /// let mut particles = Particles::new(
    ///     &ParticleSpec::default().with_emitter(drops),
    ///     &pond,
    ///     None,
    ///     &cpu,
    /// )?;
    ///
    /// particles.emit(0, &Burst::new(40, [3.0, 5.0]).with_time(1.0))?;
    /// particles.advance_to(1.5)?;
    /// assert_eq!(particles.living()?.len(), 40);
    /// # Ok::<(), eddyline::Error>(())
    /// ```
    ///
    /// # Errors
    /// If there is no such emitter, the count is more than its capacity, the time is past, or the
    /// GPU fails.
    pub fn emit(&mut self, emitter: usize, burst: &Burst) -> Result<()> {
        let event = self.system.emit(emitter, burst, self.clock.step())?;
        self.apply(event)
    }

    /// Moves the spec's emitter with this index, for all later births. `position` is where the
    /// middle of its region goes, or the start of its curve. Particles that find no room there
    /// outside the obstacles are not born.
    ///
    /// # Errors
    /// If there is no such emitter, or it has given points, or is on demand.
    pub fn move_emitter(&mut self, emitter: usize, position: impl Into<Vector>) -> Result<()> {
        self.system.move_emitter(emitter, position.into())
    }

    /// Has them ride `flow` from now on. The particles, the clock and the random numbers are kept.
    ///
    /// A particle that a new obstacle covers is pushed to its surface. It ends if it is deeper than
    /// the flow measures, which in a polygon or a mask is at least six cells. A covered emitter
    /// makes none until it is free again.
    ///
    /// # Errors
    /// If one flow is 2D and the other a volume, or the GPU fails.
    pub fn set_flow(&mut self, flow: &Flow) -> Result<()> {
        let (system, event) = self.system.in_flow(flow)?;
        #[cfg(feature = "any-wgpu")]
        if let Store::Gpu(resident) = &mut self.store {
            resident.update_flow(&system)?;
        }
        self.system = system;
        self.apply(event)
    }

    /// Has them meet `ocean` from now on. The particles and the clock are kept.
    ///
    /// # Errors
    /// If the spec [needs none](ParticleSpec::needs_ocean), or the GPU fails.
    pub fn set_ocean(&mut self, ocean: &Ocean) -> Result<()> {
        let system = self.system.on_ocean(ocean)?;
        #[cfg(feature = "any-wgpu")]
        if let Store::Gpu(resident) = &mut self.store {
            resident.update_ocean(&system)?;
        }
        self.system = system;
        Ok(())
    }

    fn apply(&mut self, event: Option<Event>) -> Result<()> {
        event.map_or(Ok(()), |event| {
            self.store.run(&self.system, Task::Event(event))
        })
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
        check::memory(self.rows(), Self::BYTES_TO_READ, "particles")?;
        let bodies = match &self.store {
            Store::Reference(bodies) => bodies,
            Store::Cpu(cpu, packets) => &cpu::bodies(cpu, None, packets),
            #[cfg(feature = "any-wgpu")]
            Store::Gpu(resident) => &pollster::block_on(resident.bodies())?,
            #[cfg(feature = "any-wgpu")]
            Store::Failed(cause) => return Err(crate::gpu::failure(cause)),
        };
        Ok(self.system.positions(bodies, self.clock.step()))
    }

    /// The particles that are alive, in the order of their rows.
    ///
    /// # Errors
    /// If the GPU fails.
    pub fn living(&self) -> Result<Vec<Particle>> {
        Ok(self
            .report()?
            .samples()
            .enumerate()
            .filter_map(|(row, values)| Particle::read(row, values))
            .collect())
    }

    /// Each row's position and then its velocity, or NaN: four channels in 2D, six in 3D.
    ///
    /// # Errors
    /// If the GPU fails.
    pub fn snapshot(&self) -> Result<Field> {
        let report = self.report()?;
        Ok(match self.dimensions() {
            2 => report.map(|row| {
                [0, 1, 4, 5].map(|channel| {
                    if row[7] == 0.0 {
                        f32::NAN
                    } else {
                        row[channel]
                    }
                })
            }),
            _ => report.map(|row| {
                [0, 1, 2, 4, 5, 6].map(|channel| {
                    if row[7] == 0.0 {
                        f32::NAN
                    } else {
                        row[channel]
                    }
                })
            }),
        })
    }

    /// [`Particle::CHANNELS`] values a row.
    pub(crate) fn report(&self) -> Result<Field> {
        check::memory(self.rows(), Self::BYTES_TO_READ, "particles")?;
        let system = &self.system;
        let bodies = match &self.store {
            Store::Reference(bodies) => reference::observed(system, self.time(), bodies),
            Store::Cpu(cpu, packets) => cpu::bodies(
                cpu,
                (!system.is_inertial)
                    .then(|| system.flow.at(self.time()))
                    .as_ref(),
                packets,
            ),
            #[cfg(feature = "any-wgpu")]
            Store::Gpu(resident) => {
                resident.field.gpu().start(&resident.report(
                    system,
                    self.clock.step(),
                    DVec3::ZERO,
                )?)?;
                return resident.read_report();
            }
            #[cfg(feature = "any-wgpu")]
            Store::Failed(cause) => return Err(crate::gpu::failure(cause)),
        };
        system.report(&bodies, self.clock.step())
    }
}

impl Store {
    fn run(&mut self, system: &System, task: Task) -> Result<()> {
        match self {
            Self::Reference(bodies) => reference::run(system, task, bodies),
            Self::Cpu(cpu, packets) => cpu::run(cpu, system, task, packets),
            #[cfg(feature = "any-wgpu")]
            Self::Gpu(resident) => resident.field.gpu().run(resident.dispatches(system, task)?),
            #[cfg(feature = "any-wgpu")]
            Self::Failed(cause) => Err(crate::gpu::failure(cause)),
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
