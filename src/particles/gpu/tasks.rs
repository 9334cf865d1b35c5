//! The launches that steps, events and reports need.

use glam::DVec3;

use super::Resident;
use super::launch::{Kernel, Launch};
use super::uniforms::{Emission, Physics};
use crate::Result;
use crate::clock::Steps;
use crate::flow::Moment;
use crate::gpu::{Dispatch, Fixed, MAX_LOOPS};
use crate::particles::events::Event;
use crate::particles::schedule;
use crate::particles::source::Source;
use crate::particles::system::System;
use crate::particles::task::{STEPS_AT_ONCE, Task};

impl Resident {
    /// Compiles every kernel that a run can come to need, so that no later frame stalls. Nothing is
    /// launched.
    pub(super) fn compile(&self, system: &System) -> Result<()> {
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
    pub(in crate::particles) fn batch(
        &self,
        system: &System,
        batch: Steps,
    ) -> Result<Vec<Dispatch>> {
        let mut all = Vec::new();
        system.each_task(batch, |task| {
            self.dispatches(system, task).map(|more| all.extend(more))
        })?;
        Ok(all)
    }

    pub(in crate::particles) fn dispatches(
        &self,
        system: &System,
        task: Task,
    ) -> Result<Vec<Dispatch>> {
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
    pub(in crate::particles) fn report(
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
}

/// What `report` reads ages from: for each living burst, newest first, its age and the rank at
/// which it ends. An emitter with a schedule of its own has just `emission`.
fn burst_emissions(source: &Source, interval: f64, emission: schedule::Emission) -> Vec<Emission> {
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
        emissions.push(Emission::new(schedule::Emission {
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
