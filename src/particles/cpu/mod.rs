//! Particle steps in SIMD. A batch takes many steps while it is in cache.

mod drag;
mod flight;
mod inertial;
mod surfaces;
mod sweep;
mod tracer;

use glam::DVec3;
use rayon::prelude::*;

use super::Bounds;
use super::body::{Body, Status};
use super::events::Event;
use super::schedule::Beat;
use super::source::{Roll, Source};
use super::surf::Surf;
use super::system::System;
use super::task::Task;
use crate::flow::Moment;
use crate::flow::cpu::{Scratch, velocity};
use crate::simd::*;
use crate::{Backend, Result};

/// A batch of one emitter's rows. Empty ones take steps of no time, so that no lane holds NaN.
#[derive(Clone)]
pub(super) struct Swarm {
    source: usize,
    /// Its first row, counted from the emitter's.
    first: u32,
    points: Batch,
    /// Tracers have none.
    velocity: Option<Box<[Lanes; 3]>>,
    status: [Status; BATCH],
    /// How much of this step each lives through, in seconds.
    dt: Lanes,
}

pub(super) fn swarms(system: &System) -> Vec<Swarm> {
    let mut swarms = Vec::new();
    for (index, source) in system.sources.iter().enumerate() {
        swarms.par_extend((0..source.rows().len()).into_par_iter().step_by(BATCH).map(|first| {
            let mut swarm = Swarm {
                source: index,
                first: first as u32,
                points: Batch { len: (source.rows().len() - first).min(BATCH), ..Batch::EMPTY },
                velocity: system.is_inertial.then(|| Box::new([Lanes::ZERO; 3])),
                status: [Status::Gone; BATCH],
                dt: Lanes::ZERO,
            };
            for lane in 0..BATCH {
                let position = source.berth(system.space, first + lane.min(swarm.points.len - 1));
                swarm.put(lane, Body { position, ..Body::default() });
            }
            swarm
        }));
    }
    swarms
}

/// Every row. Given a `flow`, their velocities are its.
pub(super) fn bodies(cpu: &Cpu, flow: Option<&Moment>, swarms: &[Swarm]) -> Vec<Body> {
    let rows = |swarm: &Swarm| {
        let mut seen = [Lanes::ZERO; 3];
        if let Some(moment) = flow {
            let channels = &mut seen[..moment.dimensions()];
            velocity(cpu.level, moment, &mut swarm.points.clone(), &mut { Scratch::default() }, channels);
        }
        let body = |lane| flow.map_or(swarm.get(lane), |_| Body { velocity: lane_of(&seen, lane), ..swarm.get(lane) });
        (0..swarm.points.len).map(body).collect::<Vec<_>>()
    };
    cpu.install(|| swarms.par_iter().flat_map_iter(rows).collect())
}

pub(super) fn run(cpu: &Cpu, system: &System, task: Task, swarms: &mut [Swarm]) -> Result<()> {
    match task {
        Task::Steps(first, moments) if system.ocean.is_some() => {
            return step_at_sea(cpu, system, first, moments, swarms);
        }
        Task::Steps(first, moments) => {
            let numbers = || (first..).take(moments.len() / 2);
            let beats: Vec<Vec<_>> =
                system.sources.iter().map(|it| numbers().map(|step| it.schedule.beat(step)).collect()).collect();
            each(cpu, system, swarms, |stepper, _, swarm| {
                for (beat, moments) in beats[swarm.source].iter().zip(moments.windows(3).step_by(2)) {
                    swarm.begin(cpu.level, system, beat);
                    stepper.step(moments, swarm, &[]);
                }
            });
        }
        Task::Event(event) => apply(cpu, system, &event, swarms),
    }
    Ok(())
}

fn apply(cpu: &Cpu, system: &System, event: &Event, swarms: &mut [Swarm]) {
    /// Fewer are done before another thread would wake.
    const MIN_SHARED_BATCHES: usize = 16;
    for swarms in swarms.chunk_by_mut(|a, b| a.source == b.source) {
        let (runs, change) = system.change(event, swarms[0].source);
        for rows in runs.into_iter().filter(|rows| !rows.is_empty()) {
            let apply = |swarm: &mut Swarm| {
                let first = swarm.first as usize;
                for row in rows.start.max(first)..rows.end.min(first + BATCH) {
                    swarm.put(row - first, change(row as u32, swarm.get(row - first)));
                }
            };
            match &mut swarms[rows.start / BATCH..rows.end.div_ceil(BATCH)] {
                few if few.len() < MIN_SHARED_BATCHES => few.iter_mut().for_each(apply),
                many => cpu.install(|| many.par_iter_mut().for_each(apply)),
            }
        }
    }
}

fn step_at_sea(cpu: &Cpu, system: &System, number: i64, moments: &[Moment], swarms: &mut [Swarm]) -> Result<()> {
    let beats: Vec<_> = system.sources.iter().map(|source| source.schedule.beat(number)).collect();
    each(cpu, system, swarms, |_, _, swarm| swarm.begin(cpu.level, system, &beats[swarm.source]));
    let lanes =
        swarms.par_iter().flat_map_iter(|swarm| (0..BATCH).map(|lane| (swarm.get(lane), swarm.dt[lane].into())));
    let rows: Vec<_> = cpu.install(|| lanes.collect());
    let surfs = system.surfs(&Backend::Cpu(cpu.clone()), &rows, number as f64 * system.step)?;
    each(cpu, system, swarms, |stepper, index, swarm| {
        let (source, beat, surfs) =
            (&system.sources[swarm.source], &beats[swarm.source], &surfs[index * BATCH..][..BATCH]);
        stepper.step(moments, swarm, surfs);
        for (lane, surf) in surfs.iter().enumerate() {
            if let (Status::Sprouting, Some(surf)) = (swarm.status[lane], surf) {
                let dice = source.roll(beat, swarm.rank(source, beat, lane), Roll::Spray);
                swarm.put(lane, surf.sprout(swarm.get(lane), dice));
            }
        }
    });
    Ok(())
}

fn each(cpu: &Cpu, system: &System, swarms: &mut [Swarm], work: impl Fn(&mut Stepper, usize, &mut Swarm) + Sync) {
    let stepper = || {
        Box::new(Stepper {
            level: cpu.level,
            system,
            probe: Batch::EMPTY,
            start: Scratch::default(),
            ahead: Scratch::default(),
        })
    };
    let swarms = swarms.par_iter_mut().enumerate().with_min_len(4);
    cpu.install(|| swarms.for_each_init(stepper, |stepper, (index, swarm)| work(stepper, index, swarm)));
}

fn lane_of(lanes: &[Lanes; 3], lane: usize) -> DVec3 {
    DVec3::from(lanes.each_ref().map(|axis| f64::from(axis[lane])))
}

fn set_lane(lanes: &mut [Lanes; 3], lane: usize, vector: DVec3) {
    (0..3).for_each(|axis| lanes[axis][lane] = vector[axis] as f32);
}

impl Swarm {
    fn get(&self, lane: usize) -> Body {
        Body {
            position: self.points.axes.each_ref().map(|axis| axis[lane]).into(),
            velocity: self.velocity.as_ref().map_or(DVec3::ZERO, |velocity| lane_of(velocity, lane)),
            status: self.status[lane],
        }
    }

    fn put(&mut self, lane: usize, body: Body) {
        (0..3).for_each(|axis| self.points.axes[axis][lane] = body.position[axis]);
        self.velocity.iter_mut().for_each(|velocity| set_lane(velocity, lane, body.velocity));
        self.status[lane] = body.status;
    }

    #[inline(always)]
    fn rank(&self, source: &Source, beat: &Beat, lane: usize) -> u32 {
        source.schedule.rank(beat, self.first + lane as u32)
    }

    /// Deaths and births.
    fn begin(&mut self, level: Level, system: &System, beat: &Beat) {
        let (source, step) = (&system.sources[self.source], system.step as f32);
        dispatch!(level, _ => for lane in 0..BATCH {
            let lives = (self.rank(source, beat, lane) < beat.living) & (self.status[lane] != Status::Gone);
            self.status[lane] = if lives { self.status[lane] } else { Status::Gone };
            self.dt[lane] = if lives { step } else { 0.0 };
        });
        for lane in (0..self.points.len).take_while(|_| beat.newborn > 0) {
            let rank = self.rank(source, beat, lane);
            if rank < beat.newborn {
                let (body, dt) = system.birth(source, beat, rank, self.get(lane).position);
                self.put(lane, body);
                self.dt[lane] = dt as f32;
            }
        }
    }
}

struct Stepper<'a> {
    level: Level,
    system: &'a System,
    probe: Batch,
    /// The obstacles at the step's start, and at a probe.
    start: Scratch,
    ahead: Scratch,
}

impl Stepper<'_> {
    /// `surfs` is empty, or has the sea's surface for each lane.
    fn step(&mut self, moments: &[Moment], swarm: &mut Swarm, surfs: &[Option<Surf>]) {
        let system = self.system;
        if system.sources[swarm.source].way.is_some() || swarm.status.iter().all(|&status| status == Status::Gone) {
            return;
        }
        if system.is_inertial {
            self.step_inertial(moments, swarm, surfs);
        } else if swarm.dt.iter().any(|&dt| dt > 0.0) {
            self.step_tracers(moments, swarm);
        }
        if system.bounds != Bounds::None {
            dispatch!(self.level, _ => confine(system, swarm));
        }
    }

    /// Reads the flow at `points + shift`.
    fn look(&mut self, moment: &Moment, points: &Batch, shift: &[Lanes; 3], is_start: bool, seen: &mut [Lanes; 3]) {
        let dimensions = moment.dimensions();
        self.probe.len = points.len;
        dispatch!(self.level, simd => {
            for axis in 0..dimensions {
                for lane in 0..BATCH {
                    self.probe.axes[axis][lane] = points.axes[axis][lane] + f64::from(shift[axis][lane]);
                }
            }
            self.probe.measure(simd, dimensions);
        });
        let scratch = if is_start { &mut self.start } else { &mut self.ahead };
        velocity(self.level, moment, &mut self.probe, scratch, &mut seen[..dimensions]);
    }
}

#[inline(always)]
fn confine(system: &System, swarm: &mut Swarm) {
    let (grid, mut unused) = (system.flow.grid(), Lanes::ZERO);
    for axis in 0..grid.dimensions() {
        let (low, extent, positions) = (grid.origin()[axis], grid.extent()[axis], &mut swarm.points.axes[axis]);
        let velocity = swarm.velocity.as_mut().map_or(&mut unused, |velocity| &mut velocity[axis]);
        for lane in 0..BATCH {
            let position = positions[lane];
            if !((swarm.dt[lane] > 0.0) & ((position < low) | (position >= low + extent))) {
                continue;
            }
            match system.bounds {
                Bounds::Wrap => positions[lane] = position - ((position - low) / extent).floor() * extent,
                _ if position == low + extent => {}
                Bounds::Clamp => (positions[lane], velocity[lane]) = (position.clamp(low, low + extent), 0.0),
                _ => swarm.status[lane] = Status::Gone,
            }
        }
    }
}
