//! One kernel on some rows: its bindings, its constants, and the loops that it may take.

use std::ops::Range;

use super::uniforms::{Emission, Emitter, Physics};
use super::{Resident, SHADER};
use crate::Result;
use crate::flow::Moment;
use crate::gpu::{Binding, Dispatch, Output};
use crate::particles::Bounds;
use crate::particles::bounds::MAX_REENTRIES;
use crate::particles::source::{Source, Spawn};
use crate::particles::spawn_region::MAX_DRAWS;
use crate::particles::system::System;

/// The shader's entry points.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kernel {
    PlaceQueries,
    Advance,
    Kick,
    Burst,
    Depenetrate,
    Report,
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

/// One kernel on some rows of one emitter.
#[derive(Clone, Copy)]
pub(super) struct Launch<'a> {
    pub kernel: Kernel,
    pub emitter: usize,
    /// Where and how fast particles start. If `None`, as the emitter says.
    pub spawn: Option<&'a Spawn>,
    pub physics: &'a Physics,
    /// The emitter's state at each step.
    pub emissions: &'a [Emission],
    pub moments: &'a [Moment<'a>],
}

impl Resident {
    /// The usual loop iterations in a step, and the most.
    pub(super) fn step_costs(&self, system: &System) -> (u64, u64) {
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

    pub(super) fn birth_loops(&self, source: &Source) -> u64 {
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
    pub(super) fn launch(
        &self,
        system: &System,
        launch: Launch,
        rows: Range<usize>,
    ) -> Result<Vec<Dispatch>> {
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
