//! The host's side of `shaders/kernels/particles.wgsl`.

pub(super) mod particles;

use std::ops::Range;

use glam::{DVec3, Vec4};

use crate::clock::Steps;
use crate::flow::Moment;
use crate::gpu::{Binding, Dispatch, Fixed, Gpu, GpuField, Job, MOST_LOOPS, Output, Shader, shader, shader_struct};
use crate::math::Bezier;
use crate::particles::nursery::MOST_DRAWS;
use crate::particles::source::{Source, Way};
use crate::particles::system::{Body, MOST_EVENTS, Status, System};
use crate::particles::task::{STEPS_AT_ONCE, Task};
use crate::particles::track::Track;
use crate::particles::{Particle, schedule};
use crate::{Result, Samples, Water, flow, ocean};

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
    "kernels/birth",
    "kernels/sweep",
    "kernels/stepping",
    "kernels/particles"
);

shader_struct!(Physics {
    origin: Fixed,
    ground: Fixed,
    halves: [u32; 4],
    weights: [f32; 4],
    late_weights: [f32; 4],
    gravity: [f32; 3],
    drag: f32,
    skyward: [f32; 3],
    max_speed: f32,
    kick: [f32; 3],
    dt: f32,
    bounce: f32,
    friction: f32,
    skin: f32,
    sight: f32,
    sea_top: f32,
    steps: u32,
    _pad: [u32; 2],
    beats: [Beat; STEPS_AT_ONCE],
});
shader_struct!(Emitter {
    origin: Fixed,
    goal: Fixed,
    colors: [[f32; 4]; 2],
    cell: [f32; 3],
    radius: f32,
    velocity: [f32; 3],
    spread: f32,
    table: [u32; 4],
    easings: [u32; 3],
    route: u32,
    sizes: [f32; 2],
    reach: f32,
    per_lifetime: f32,
    first: u32,
    rows: u32,
    dice: u32,
    interval: f32,
    spray: u32,
    table_start: u32,
    _pad: [u32; 2],
});
shader_struct!(Beat { latest: u32, head: u32, newborn: u32, living: u32, since: [f32; 4] });

/// The particles are the points of a field, which the kernel moves in place.
#[derive(Debug)]
pub(super) struct Resident {
    pub field: GpuField,
    flow: flow::gpu::Uploaded,
    /// Each source's parameters. Their tables follow the flow's scenery.
    sources: Vec<Binding>,
    /// The ocean, and a query for each row.
    sea: Option<(ocean::gpu::Uploaded, GpuField)>,
    no_water: wgpu::Buffer,
}

impl Resident {
    pub(super) fn new(gpu: &Gpu, system: &System) -> Result<Self> {
        let berths = system.sources.iter().flat_map(|it| (0..it.rows().len()).map(|row| it.berth(system.space, row)));
        let berths = Samples::of_coordinates(berths.flat_map(|berth| berth.to_array()).collect(), 3);
        let field = GpuField::with_stride(gpu, &berths, Particle::CHANNELS, 0, Some(&|_| Vec4::ZERO))?;
        let sea = system.ocean.as_ref().map(|(ocean, _)| -> Result<_> {
            let aims = Samples::of_coordinates(vec![0.0; 2 * system.rows()], 2);
            // Cut into the same pieces as the particles.
            let queries = GpuField::with_stride(gpu, &aims, Water::CHANNELS, 4 * Particle::CHANNELS, None)?;
            Ok((ocean::gpu::Uploaded::new(gpu, ocean)?, queries))
        });
        let mut tables = flow::gpu::Tables::new(&system.flow);
        let sources = system.sources.iter().map(|source| Binding::uniform(&Emitter::new(source, &mut tables.scenery)));
        let resident = Self {
            field,
            sources: sources.collect(),
            flow: flow::gpu::Uploaded::new(gpu, tables)?,
            sea: sea.transpose()?,
            no_water: gpu.zeroed(0)?,
        };
        resident.compile(system).map(|()| resident)
    }

    /// Compiles every kernel that a run can come to need, so that no later frame stalls. Nothing is launched.
    fn compile(&self, system: &System) -> Result<()> {
        let moments = &[system.flow.at(0.0)];
        let kernels = [
            ("advance", true, true),
            ("advance", false, true),
            ("aim", true, self.sea.is_some()),
            ("aim", false, self.sea.is_some()),
            ("kick", false, system.is_inertial),
            ("report", false, true),
        ];
        for (entry, has_births, _) in kernels.into_iter().filter(|&(.., is_needed)| is_needed) {
            let launch = Launch { entry, physics: Physics::new(system), first: 0, moments };
            if let Some(emitter) = self.sources.first() {
                let job = self.job(system, launch, emitter, &[Beat::default()], has_births);
                self.launch(&job, 0..1)?;
            }
        }
        match self.sea.as_ref().zip(system.ocean.as_ref()) {
            Some(((uploaded, queries), (ocean, _))) => uploaded.query(&ocean.at(0.0), queries).map(drop),
            None => Ok(()),
        }
    }

    /// The work of a batch of steps.
    pub(super) fn batch(&self, system: &System, batch: Steps) -> Result<Vec<Dispatch>> {
        let mut all = Vec::new();
        system.each_task(batch, |task| self.dispatches(system, task).map(|more| all.extend(more)))?;
        Ok(all)
    }

    pub(super) fn dispatches(&self, system: &System, task: Task) -> Result<Vec<Dispatch>> {
        let (first, moments) = match task {
            Task::Steps(first, moments) => (first, moments),
            Task::Kick(rows, velocity) => {
                let physics = Physics { kick: velocity.as_vec3().into(), ..Physics::new(system) };
                return self.each_source(system, Launch { entry: "kick", physics, first: 0, moments: &[] }, rows);
            }
        };
        let (rows, launch) =
            (0..system.rows(), |entry, first, moments| Launch { entry, physics: Physics::new(system), first, moments });
        let mut dispatches = Vec::new();
        if let Some(((uploaded, queries), (ocean, _))) = self.sea.as_ref().zip(system.ocean.as_ref()) {
            dispatches.extend(self.each_source(system, launch("aim", first, moments), rows.clone())?);
            dispatches.extend(uploaded.query(&ocean.at(first as f64 * system.step), queries)?);
        }
        let births = system.sources.iter().map(|source| self.birth_loops(source)).max().unwrap_or(0);
        let fitting = (MOST_LOOPS / (self.step_costs(system).1 + births)) as usize;
        let at_once = fitting.min((self.flow.most_moments - 1) / 2).max(1);
        for taken in (0..moments.len() / 2).step_by(at_once) {
            let moments = &moments[2 * taken..moments.len().min(2 * (taken + at_once) + 1)];
            dispatches.extend(self.each_source(
                system,
                launch("advance", first + taken as i64, moments),
                rows.clone(),
            )?);
        }
        Ok(dispatches)
    }

    /// Fills the field with the particles after `step`, from `origin`.
    pub(super) fn report(&self, system: &System, step: i64, origin: DVec3) -> Result<Vec<Dispatch>> {
        let physics = Physics { origin: Fixed::new(system.space.outward(origin)), ..Physics::new(system) };
        let moments = &[system.flow.at(step as f64 * system.step)];
        self.each_source(system, Launch { entry: "report", physics, first: step, moments }, 0..system.rows())
    }

    /// The usual loop iterations in a step, and the most.
    fn step_costs(&self, system: &System) -> (u64, u64) {
        let (looks, walls) = (system.stages.len() as u64 * (self.flow.work + 1) + 2, self.flow.wall_work + 1);
        (looks + walls, looks + walls * if system.is_inertial { MOST_EVENTS.into() } else { 1 })
    }

    fn birth_loops(&self, source: &Source) -> u64 {
        let draw = source.nursery.as_ref().map_or(0, |nursery| self.flow.wall_work + 2 + nursery.outline.len() as u64);
        u64::from(MOST_DRAWS) * (draw + 1)
    }

    fn each_source(&self, system: &System, launch: Launch, rows: Range<usize>) -> Result<Vec<Dispatch>> {
        let Launch { entry, first, moments, .. } = launch;
        let steps = (moments.len() / 2).max(1);
        let mut dispatches = Vec::new();
        for (source, emitter) in system.sources.iter().zip(&self.sources) {
            let beats: Vec<_> = (first..).take(steps).map(|step| Beat::new(source.schedule.beat(step))).collect();
            if entry == "advance" && beats.iter().all(|beat| beat.living == 0) {
                continue;
            }
            let has_births = ["advance", "aim"].contains(&entry) && beats.iter().any(|beat| beat.newborn > 0);
            let mut job = self.job(system, launch, emitter, &beats, has_births);
            job.loops += if has_births { steps as u64 * self.birth_loops(source) } else { 0 };
            dispatches.extend(self.launch(&job, rows.start.max(source.first)..rows.end.min(source.rows().end))?);
        }
        Ok(dispatches)
    }

    /// `beats` has one for each step.
    fn job(&self, system: &System, launch: Launch, emitter: &Binding, beats: &[Beat], has_births: bool) -> Job {
        let steps = beats.len() as u64;
        let mut physics = Physics { steps: steps as u32, ..launch.physics };
        physics.beats[..beats.len()].copy_from_slice(beats);
        let mut bindings = self.flow.bindings(launch.moments);
        bindings.extend([Binding::uniform(&physics), emitter.clone()]);
        let constants = [&constants(system)[..], &[("BIRTHS", has_births.into())]].concat();
        let (work, loops) = self.step_costs(system);
        Job { work: steps * work, loops: steps * loops, ..self.flow.job(SHADER, launch.entry, &constants, bindings) }
    }

    fn launch(&self, job: &Job, rows: Range<usize>) -> Result<Vec<Dispatch>> {
        if job.entry.name == "report" {
            return self.field.dispatches_to(job, Output::Values, rows, |_| Vec::new());
        }
        let water = |piece: usize| {
            let queries =
                self.sea.as_ref().map(|(_, queries)| queries.piece(piece)[usize::from(job.entry.name != "aim")]);
            vec![Binding::Write(queries.unwrap_or(&self.no_water).clone())]
        };
        self.field.dispatches_to(job, Output::None, rows, water)
    }

    /// Positions and statuses alone.
    pub(super) fn bodies(&self) -> Result<Vec<Body>> {
        self.field.read_points(|position, state| Body {
            position,
            status: Status::from_code(state.w as u32),
            ..Body::default()
        })
    }
}

/// One entry point, for the steps from `first` that `moments` span.
#[derive(Clone, Copy)]
struct Launch<'a> {
    entry: &'static str,
    physics: Physics,
    first: i64,
    moments: &'a [Moment<'a>],
}

fn constants(system: &System) -> [(&'static str, u32); 7] {
    [
        ("DIMENSIONS", system.space.dimensions as u32),
        ("INERTIAL", system.is_inertial.into()),
        ("STAGES", system.stages.len() as u32),
        ("BOUNDS", system.bounds as u32),
        ("GROUND", system.ground.is_some().into()),
        ("SEA", system.ocean.is_some().into()),
        ("SPLASH", system.splash as u32),
    ]
}

impl Physics {
    fn new(system: &System) -> Self {
        let stages = [0, 1, 2, 3].map(|index| system.stages.get(index).copied().unwrap_or_default());
        Self {
            ground: Fixed::new(DVec3::splat(system.ground.unwrap_or(0.0))),
            halves: stages.map(|stage| stage.halves as u32),
            weights: stages.map(|stage| stage.weights[0]),
            late_weights: stages.map(|stage| stage.weights[1]),
            gravity: system.gravity.as_vec3().into(),
            drag: system.drag as f32,
            skyward: system.skyward().as_vec3().into(),
            max_speed: system.max_speed as f32,
            dt: system.step as f32,
            bounce: system.bounce as f32,
            friction: system.friction as f32,
            skin: system.skin as f32,
            sight: system.sight as f32,
            sea_top: system.ocean.as_ref().map_or(0.0, |&(_, top)| top as f32),
            ..Self::default()
        }
    }
}

impl Beat {
    fn new(schedule::Beat { latest, head, newborn, living, since }: schedule::Beat) -> Self {
        Self { latest, head, newborn, living, since: [since as f32; 4] }
    }
}

impl Emitter {
    /// Adds the source's table to `scenery`: cells, an outline, a curve to be born on and one to follow.
    fn new(source: &Source, scenery: &mut Vec<u32>) -> Self {
        let controls = |track: &Track| {
            track.pieces.iter().flat_map(|&Bezier([a, b, c, d])| [a, b - a, c - a, d - a]).collect::<Vec<_>>()
        };
        let mut emitter = Self {
            colors: [source.color.from.into(), source.color.to.into()],
            velocity: source.velocity.as_vec3().into(),
            spread: source.spread as f32,
            easings: [
                source.size.easing as u32,
                source.color.easing as u32,
                source.way.as_ref().map_or(0, |way| way.1 as u32),
            ],
            sizes: [source.size.from as f32, source.size.to as f32],
            per_lifetime: source.per_lifetime as f32,
            first: source.first as u32,
            rows: source.schedule.rows,
            dice: source.dice.0,
            interval: source.schedule.interval as f32,
            spray: source.spray.into(),
            table_start: scenery.len() as u32,
            ..Self::default()
        };
        let mut parts: [Vec<DVec3>; 4] = Default::default();
        if let Some(nursery) = &source.nursery {
            (emitter.origin, emitter.cell) = (Fixed::new(nursery.origin), nursery.cell.as_vec3().into());
            emitter.radius = nursery.radius as f32;
            parts[0] = nursery.cells.concat();
            parts[1] = nursery.outline.iter().map(|vertex| vertex.extend(0.0)).collect();
            parts[2] = controls(&nursery.track);
        }
        match &source.way {
            Some((Way::Path(track), _)) => (emitter.route, parts[3]) = (1, controls(track)),
            &Some((Way::Arc { target, reach }, _)) => {
                (emitter.route, emitter.goal, emitter.reach) = (2, Fixed::new(target), reach as f32)
            }
            None => {}
        }
        emitter.table = [1, 2, 3, 4].map(|count| parts[..count].iter().map(Vec::len).sum::<usize>() as u32);
        scenery
            .extend(parts.iter().flatten().flat_map(|point| point.as_vec3().extend(0.0).to_array().map(f32::to_bits)));
        emitter
    }
}
