//! The host's side of `shaders/kernels/particles.wgsl`.

pub(super) mod particles;
pub(crate) mod uniforms;

use std::ops::Range;

use glam::{DVec3, Vec3, Vec4};
use uniforms::{Emission, Emitter, Physics, Table, Terrain};

use super::body::{Body, Status};
use super::bounds::MAX_REENTRIES;
use super::events::Event;
use super::source::{Source, Spawn};
use super::spawn_region::MAX_DRAWS;
use super::system::System;
use super::task::{STEPS_AT_ONCE, Task};
use super::{Bounds, Particle};
use crate::clock::Steps;
use crate::flow::Moment;
use crate::gpu::{Binding, Dispatch, Fixed, Gpu, GpuField, MAX_LOOPS, Output, Shader, shader};
use crate::{Field, Result, Samples, Water, flow, ocean};

pub(crate) static SHADER: Shader = shader!(
    "lib/fixed",
    "lib/perlin",
    "lib/flow",
    "lib/shapes",
    "lib/walls",
    "lib/curve",
    "lib/easing",
    "lib/random",
    "kernels/chunk",
    "kernels/octave",
    "kernels/scenery",
    "kernels/flow_bindings",
    "kernels/flow_field",
    "kernels/flow_layers",
    "kernels/birth",
    "kernels/terrain",
    "kernels/sweep",
    "kernels/stepping",
    "kernels/particles"
);

/// Who steps the particles.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Caller {
    /// Calls that wait anyway, and so can compile a kernel when they first need it.
    Waiting,
    /// A game's frame, which must never stall.
    Frame,
}

/// The shader's entry points.
#[derive(Clone, Copy, PartialEq)]
enum Kernel {
    PlaceQueries,
    Advance,
    Kick,
    Burst,
    Depenetrate,
    Report,
}

/// The particles are the points of a field, which the kernels move in place.
#[derive(Debug)]
pub(super) struct Resident {
    pub field: GpuField,
    caller: Caller,
    flow: flow::gpu::Uploaded,
    appended: Appended,
    /// The ocean, and a query for each row.
    sea: Option<(ocean::gpu::Uploaded, GpuField)>,
    no_water: wgpu::Buffer,
}

/// What follows the flow's own words in the scenery.
#[derive(Clone, Debug)]
struct Appended {
    /// One for each emitter.
    tables: Vec<Table>,
    terrain: Terrain,
    river: Terrain,
}

/// One kernel on some rows of one emitter.
#[derive(Clone, Copy)]
struct Launch<'a> {
    kernel: Kernel,
    emitter: usize,
    /// Where and how fast particles start. If `None`, as the emitter says.
    spawn: Option<&'a Spawn>,
    physics: &'a Physics,
    /// The emitter's state at each step.
    emissions: &'a [Emission],
    moments: &'a [Moment<'a>],
}

fn upload_flow(
    gpu: &Gpu,
    system: &System,
    caller: Caller,
    before: Option<&flow::gpu::Uploaded>,
) -> Result<(flow::gpu::Uploaded, Appended)> {
    let mut words = flow::gpu::tables::Tables::new(&system.flow);
    let tables = system
        .sources
        .iter()
        .map(|source| Table::append(source, &mut words.scenery))
        .collect();
    let [terrain, river] = [&system.terrain, &system.river]
        .map(|heights| Terrain::append(heights.as_ref(), system.space, &mut words.scenery));
    let uploaded = flow::gpu::Uploaded::new(gpu, words)?;
    Ok((
        if caller == Caller::Frame {
            uploaded.for_frames(before)
        } else {
            uploaded
        },
        Appended {
            tables,
            terrain,
            river,
        },
    ))
}

impl Resident {
    pub(super) fn new(gpu: &Gpu, system: &System, caller: Caller) -> Result<Self> {
        let unborn_bodies = system
            .sources
            .iter()
            .flat_map(|it| (0..it.rows().len()).map(|row| it.start_position(system.space, row)));
        let unborn_bodies = Samples::of_coordinates(
            unborn_bodies
                .flat_map(|start_position| start_position.to_array())
                .collect(),
            3,
        );
        let field = GpuField::with_stride(
            gpu,
            &unborn_bodies,
            Particle::CHANNELS,
            0,
            Some(&|_| Vec4::ZERO),
        )?;
        let sea = system.ocean.as_ref().map(|(ocean, _)| -> Result<_> {
            let query_points = Samples::of_coordinates(vec![0.0; 2 * system.rows()], 2);
            // Cut into the same pieces as the particles.
            let queries = GpuField::with_stride(
                gpu,
                &query_points,
                Water::CHANNELS,
                4 * Particle::CHANNELS,
                None,
            )?;
            Ok((ocean::gpu::Uploaded::new(gpu, ocean)?, queries))
        });
        let (flow, appended) = upload_flow(gpu, system, caller, None)?;
        let resident = Self {
            field,
            caller,
            flow,
            appended,
            sea: sea.transpose()?,
            no_water: gpu.zeroed(0)?,
        };
        if caller == Caller::Frame {
            resident.compile(system)?;
        }
        Ok(resident)
    }

    /// Uploads the flow of `system`, and its emitters' tables.
    pub(super) fn update_flow(&mut self, system: &System) -> Result<()> {
        let (flow, appended) =
            upload_flow(self.field.gpu(), system, self.caller, Some(&self.flow))?;
        let is_new_kind = !flow.has_kernels_of(&self.flow);
        self.flow = flow;
        self.appended = appended;
        if is_new_kind && self.caller == Caller::Frame {
            self.compile(system)
        } else {
            Ok(())
        }
    }

    pub(super) fn update_ocean(&mut self, system: &System) -> Result<()> {
        match self.sea.as_mut().zip(system.ocean.as_ref()) {
            Some(((uploaded, _), (ocean, _))) => uploaded.update(ocean),
            None => Ok(()),
        }
    }

    /// Records the making of a copy.
    pub(super) fn duplicate(&self, encoder: &mut wgpu::CommandEncoder) -> Result<Self> {
        let sea = self.sea.as_ref().map(|(uploaded, queries)| -> Result<_> {
            Ok((uploaded.duplicate()?, queries.duplicate(encoder)?))
        });
        Ok(Self {
            sea: sea.transpose()?,
            field: self.field.duplicate(encoder)?,
            caller: self.caller,
            flow: self.flow.clone(),
            appended: self.appended.clone(),
            no_water: self.no_water.clone(),
        })
    }

    /// Records a return to `saved`, which is the state of `system`.
    pub(super) fn restore(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        saved: &Self,
        system: &System,
    ) -> Result<()> {
        self.field.copy_states(encoder, &saved.field)?;
        self.flow = saved.flow.clone();
        self.appended.clone_from(&saved.appended);
        self.update_ocean(system)
    }

    /// Compiles every kernel that a run can come to need, so that no later frame stalls. Nothing is
    /// launched.
    fn compile(&self, system: &System) -> Result<()> {
        let kernels = [
            (Kernel::Advance, true, true),
            (Kernel::Advance, false, true),
            (Kernel::PlaceQueries, true, self.sea.is_some()),
            (Kernel::PlaceQueries, false, self.sea.is_some()),
            (Kernel::Kick, false, system.is_inertial),
            (
                Kernel::Burst,
                true,
                system
                    .sources
                    .iter()
                    .any(|source| source.schedule.bursts.is_some()),
            ),
            (Kernel::Depenetrate, false, system.flow.has_obstacles()),
            (Kernel::Report, false, true),
        ];
        let Some(emitter) = system
            .sources
            .iter()
            .position(|source| !source.rows().is_empty())
        else {
            return Ok(());
        };
        let physics = &Physics::new(system);
        let moments = &[system.flow.at(0.0)];
        for (kernel, has_births, _) in kernels.into_iter().filter(|&(.., is_needed)| is_needed) {
            let emissions = &[Emission {
                newborn: has_births.into(),
                ..Emission::default()
            }];
            self.launch(
                system,
                Launch {
                    kernel,
                    emitter,
                    spawn: None,
                    physics,
                    emissions,
                    moments,
                },
                0..1,
            )?;
        }
        self.query(system, 0).map(drop)
    }

    /// The work of a batch of steps.
    pub(super) fn batch(&self, system: &System, batch: Steps) -> Result<Vec<Dispatch>> {
        let mut all = Vec::new();
        system.each_task(batch, |task| {
            self.dispatches(system, task).map(|more| all.extend(more))
        })?;
        Ok(all)
    }

    pub(super) fn dispatches(&self, system: &System, task: Task) -> Result<Vec<Dispatch>> {
        let (first, moments) = match task {
            Task::Steps(first, moments) => (first, moments),
            Task::Event(event) => return self.event(system, &event),
        };
        let mut dispatches = Vec::new();
        if self.sea.is_some() {
            dispatches.extend(self.steps(system, Kernel::PlaceQueries, first, moments)?);
            dispatches.extend(self.query(system, first)?);
        }
        let births = system
            .sources
            .iter()
            .map(|source| self.birth_loops(source))
            .max()
            .unwrap_or(0);
        let fitting = (MAX_LOOPS / (self.step_costs(system).1 + births)) as usize;
        let at_once = fitting.min((self.flow.max_moments - 1) / 2).max(1);
        for taken in (0..moments.len() / 2).step_by(at_once) {
            let moments = &moments[2 * taken..moments.len().min(2 * (taken + at_once) + 1)];
            dispatches.extend(self.steps(
                system,
                Kernel::Advance,
                first + taken as i64,
                moments,
            )?);
        }
        Ok(dispatches)
    }

    /// Asks the ocean, if there is one, for the water at the end of `step`.
    fn query(&self, system: &System, step: i64) -> Result<Vec<Dispatch>> {
        match self.sea.as_ref().zip(system.ocean.as_ref()) {
            Some(((uploaded, queries), (ocean, _))) => {
                uploaded.query(&ocean.at(step as f64 * system.step), queries)
            }
            None => Ok(Vec::new()),
        }
    }

    /// Runs `kernel` on every emitter, for the steps from `first` that `moments` span.
    fn steps(
        &self,
        system: &System,
        kernel: Kernel,
        first: i64,
        moments: &[Moment],
    ) -> Result<Vec<Dispatch>> {
        let physics = &Physics::new(system);
        let mut dispatches = Vec::new();
        for (emitter, source) in system.sources.iter().enumerate() {
            let emissions: &Vec<_> = &(first..)
                .take(moments.len() / 2)
                .map(|step| Emission::new(source.schedule.emission(step)))
                .collect();
            if kernel == Kernel::PlaceQueries
                || emissions.iter().any(|emission| emission.living > 0)
            {
                dispatches.extend(self.launch(
                    system,
                    Launch {
                        kernel,
                        emitter,
                        spawn: None,
                        physics,
                        emissions,
                        moments,
                    },
                    0..source.rows().len(),
                )?);
            }
        }
        Ok(dispatches)
    }

    fn event(&self, system: &System, event: &Event) -> Result<Vec<Dispatch>> {
        let mut physics = Physics::new(system);
        let mut emission = Emission::default();
        let mut spawn = None;
        let kernel = match event {
            Event::Depenetrate => Kernel::Depenetrate,
            Event::Kick(_, velocity) => {
                physics.kick = velocity.as_vec3().into();
                Kernel::Kick
            }
            Event::Burst(emitter, burst) => {
                emission = Emission::new(system.sources[*emitter].schedule.emission_of(burst));
                spawn = Some(system.sources[*emitter].spawn_of(burst));
                Kernel::Burst
            }
        };
        let mut dispatches = Vec::new();
        for emitter in 0..system.sources.len() {
            let launch = Launch {
                kernel,
                emitter,
                spawn: spawn.as_ref(),
                physics: &physics,
                emissions: &[emission],
                moments: &[],
            };
            for rows in system.rows_touched(event, emitter) {
                dispatches.extend(self.launch(system, launch, rows)?);
            }
        }
        Ok(dispatches)
    }

    /// Fills the field with the particles after `step`, from `origin`.
    pub(super) fn report(
        &self,
        system: &System,
        step: i64,
        origin: DVec3,
    ) -> Result<Vec<Dispatch>> {
        let physics = &Physics {
            origin: Fixed::new(system.space.outward(origin)),
            ..Physics::new(system)
        };
        let moments = &[system.flow.at(step as f64 * system.step)];
        let mut dispatches = Vec::new();
        for (emitter, source) in system.sources.iter().enumerate() {
            let emission = source.schedule.emission(step);
            let emissions = burst_emissions(source, system.step, emission);
            let mut first_rank = 0;
            // The first launch takes every row. Later ones write the older bursts again, with their
            // own ages.
            for emissions in emissions.chunks(STEPS_AT_ONCE) {
                let end_rank = emissions[emissions.len() - 1].newborn;
                let runs = if first_rank == 0 {
                    [0..source.rows().len(), 0..0]
                } else {
                    source.schedule.rows_of(&emission, first_rank..end_rank)
                };
                let launch = Launch {
                    kernel: Kernel::Report,
                    emitter,
                    spawn: None,
                    physics,
                    emissions,
                    moments,
                };
                for rows in runs {
                    dispatches.extend(self.launch(system, launch, rows)?);
                }
                first_rank = end_rank;
            }
        }
        Ok(dispatches)
    }

    /// The usual loop iterations in a step, and the most.
    fn step_costs(&self, system: &System) -> (u64, u64) {
        let looks = system.stages.len() as u64 * (self.flow.work + 1) + 2;
        let walls = self.flow.wall_work + 1;
        let events = if system.is_inertial {
            system.max_events()
        } else {
            1
        };
        let reentries = match system.bounds {
            Bounds::Wrap => MAX_REENTRIES,
            Bounds::Clamp => 1,
            _ => 0,
        };
        (looks + walls, looks + walls * u64::from(events + reentries))
    }

    fn birth_loops(&self, source: &Source) -> u64 {
        let draw = source
            .spawn
            .spawn_region
            .as_ref()
            .map_or(0, |spawn_region| {
                // A shell looks at the walls twice more, and a round one draws its direction by rejection.
                let on_shell = spawn_region
                    .shell
                    .as_ref()
                    .map_or(0, |_| 2 * self.flow.wall_work + 32);
                self.flow.wall_work + 2 + on_shell + spawn_region.outline.len() as u64
            });
        u64::from(MAX_DRAWS) * (draw + 1)
    }

    /// `rows` are counted from the emitter's first.
    fn launch(&self, system: &System, launch: Launch, rows: Range<usize>) -> Result<Vec<Dispatch>> {
        let Launch {
            kernel,
            emitter,
            spawn,
            physics,
            emissions,
            moments,
        } = launch;
        if rows.is_empty() {
            return Ok(Vec::new());
        }
        let source = &system.sources[emitter];
        let mut physics = Physics {
            steps: emissions.len() as u32,
            terrain: self.appended.terrain,
            river: self.appended.river,
            ..*physics
        };
        physics.emissions[..emissions.len()].copy_from_slice(emissions);
        let emitter = Emitter::new(
            source,
            spawn.unwrap_or(&source.spawn),
            self.appended.tables[emitter],
        );
        let mut bindings = self.flow.bindings(moments);
        bindings.extend([Binding::uniform(&physics), Binding::uniform(&emitter)]);

        let has_births =
            kernel != Kernel::Report && emissions.iter().any(|emission| emission.newborn > 0);
        let constants = [&constants(system)[..], &[("BIRTHS", has_births.into())]].concat();
        let mut job = self.flow.job(SHADER, kernel.name(), &constants, bindings);
        let steps = if kernel == Kernel::Advance {
            emissions.len() as u64
        } else {
            1
        };
        let (work, loops) = self.step_costs(system);
        job.work = steps * work;
        job.loops = steps
            * (loops
                + if has_births {
                    self.birth_loops(source)
                } else {
                    0
                });

        let rows = source.first + rows.start..source.first + rows.end;
        if kernel == Kernel::Report {
            return self
                .field
                .dispatches_to(&job, Output::Values, rows, |_| Vec::new());
        }
        let water = |piece: usize| {
            let buffers = self.sea.as_ref().map(|(_, queries)| queries.piece(piece));
            let buffer = buffers.map(|[points, answers]| {
                if kernel == Kernel::PlaceQueries {
                    points
                } else {
                    answers
                }
            });
            vec![Binding::Write(buffer.unwrap_or(&self.no_water).clone())]
        };
        self.field.dispatches_to(&job, Output::None, rows, water)
    }

    /// Reads back each row's position and status, without its velocity.
    pub(super) fn bodies(&self) -> Result<Vec<Body>> {
        let bodies = self.field.read_points(|position, state| Body {
            position,
            status: Status::from_code(state.w as u32),
            ..Body::default()
        })?;
        let living = bodies.iter().filter(|body| body.status != Status::Gone);
        check_range(living.map(|body| body.position)).map(|()| bodies)
    }

    /// Reads back what [`Resident::report`] wrote, from the world's origin.
    pub(super) fn read_report(&self) -> Result<Field> {
        let report = self.field.read()?;
        check_range(report.samples().map(|row| Vec3::from_slice(row).as_dvec3())).map(|()| report)
    }
}

/// Refuses positions at the end of the range of fixed point, where the kernels leave those that would
/// pass it.
fn check_range(mut positions: impl Iterator<Item = DVec3>) -> Result<()> {
    /// In metres, as in `shaders/kernels/birth.wgsl`.
    const MAX_DISTANCE: f64 = 2.1e9;
    if positions.any(|position| position.abs().max_element() > MAX_DISTANCE) {
        return Err(crate::gpu::failure(
            "a particle has gone more than 2.1e9 m from zero; give it a lifetime or bounds, or use the CPU back end",
        ));
    }
    Ok(())
}

impl Kernel {
    fn name(self) -> &'static str {
        match self {
            Self::PlaceQueries => "place_queries",
            Self::Advance => "advance",
            Self::Kick => "kick",
            Self::Burst => "emit_burst",
            Self::Depenetrate => "depenetrate",
            Self::Report => "report",
        }
    }
}

/// What `report` reads ages from: for each living burst, newest first, its age and the rank at
/// which it ends. An emitter with a schedule of its own has just `emission`.
fn burst_emissions(
    source: &Source,
    interval: f64,
    emission: super::schedule::Emission,
) -> Vec<Emission> {
    let mut emissions = Vec::new();
    let mut newborn = 0;
    for burst in source
        .schedule
        .bursts
        .iter()
        .flat_map(|bursts| bursts.up_to(emission.step))
    {
        if newborn >= emission.living {
            break;
        }
        newborn += burst.count;
        let since = (emission.step - burst.step) as f64 * interval;
        emissions.push(Emission::new(super::schedule::Emission {
            newborn,
            since,
            ..emission
        }));
    }
    if emissions.is_empty() {
        vec![Emission::new(emission)]
    } else {
        emissions
    }
}

fn constants(system: &System) -> [(&'static str, u32); 10] {
    let mut regions = system
        .sources
        .iter()
        .filter_map(|it| it.spawn.spawn_region.as_ref());
    [
        ("DIMENSIONS", system.space.dimensions as u32),
        (
            "SHELLS",
            regions.any(|region| region.shell.is_some()).into(),
        ),
        ("INERTIAL", system.is_inertial.into()),
        ("STAGES", system.stages.len() as u32),
        ("BOUNDS", system.bounds as u32),
        ("GROUND", system.ground.is_some().into()),
        ("TERRAIN", system.terrain.is_some().into()),
        ("SEA", system.ocean.is_some().into()),
        ("RIVER", system.river.is_some().into()),
        ("SPLASH", system.splash as u32),
    ]
}
