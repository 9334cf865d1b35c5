//! Particle steps in SIMD. A batch takes many steps while it is in cache.

mod drag;
mod inertial;
mod surfaces;
mod sweep;
mod tracer;
mod trajectory;

use glam::DVec3;
use rayon::prelude::*;

use super::Bounds;
use super::body::{Body, Status};
use super::events::Event;
use super::schedule::Emission;
use super::source::{Purpose, Source};
use super::system::System;
use super::task::Task;
use super::water_plane::WaterPlane;
use crate::flow::Moment;
use crate::flow::cpu::{Scratch, velocity};
use crate::simd::*;
use crate::{Backend, Result};

/// A batch of one emitter's rows. Empty ones take steps of no time, so that no lane holds NaN.
#[derive(Clone)]
pub(super) struct Packet {
    source: usize,
    /// Its first row, counted from the emitter's.
    first: u32,
    points: Batch,
    /// The velocities, in m/s. Tracers have none.
    velocity: Option<Box<[Lanes; 3]>>,
    status: [Status; BATCH],
    /// How much of this step each lives through, in seconds.
    dt: Lanes,
}

pub(super) fn packets(system: &System) -> Vec<Packet> {
    let mut packets = Vec::new();
    for (index, source) in system.sources.iter().enumerate() {
        packets.par_extend(
            (0..source.rows().len())
                .into_par_iter()
                .step_by(BATCH)
                .map(|first| {
                    let mut packet = Packet {
                        source: index,
                        first: first as u32,
                        points: Batch {
                            len: (source.rows().len() - first).min(BATCH),
                            ..Batch::EMPTY
                        },
                        velocity: system.is_inertial.then(|| Box::new([Lanes::ZERO; 3])),
                        status: [Status::Gone; BATCH],
                        dt: Lanes::ZERO,
                    };
                    for lane in 0..BATCH {
                        let position = source
                            .start_position(system.space, first + lane.min(packet.points.len - 1));
                        packet.put(
                            lane,
                            Body {
                                position,
                                ..Body::default()
                            },
                        );
                    }
                    packet
                }),
        );
    }
    packets
}

/// The body in every row. If `flow` is given, they take its velocities.
pub(super) fn bodies(cpu: &Cpu, flow: Option<&Moment>, packets: &[Packet]) -> Vec<Body> {
    let rows = |packet: &Packet| {
        let mut seen = [Lanes::ZERO; 3];
        if let Some(moment) = flow {
            let channels = &mut seen[..moment.dimensions()];
            velocity(
                cpu.level,
                moment,
                &mut packet.points.clone(),
                &mut { Scratch::default() },
                channels,
            );
        }
        let body = |lane| {
            flow.map_or(packet.get(lane), |_| Body {
                velocity: lane_of(&seen, lane),
                ..packet.get(lane)
            })
        };
        (0..packet.points.len).map(body).collect::<Vec<_>>()
    };
    cpu.install(|| packets.par_iter().flat_map_iter(rows).collect())
}

pub(super) fn run(cpu: &Cpu, system: &System, task: Task, packets: &mut [Packet]) -> Result<()> {
    match task {
        Task::Steps(first, moments) if system.meets_water() => {
            return step_at_sea(cpu, system, first, moments, packets);
        }
        Task::Steps(first, moments) => {
            let numbers = || (first..).take(moments.len() / 2);
            let emissions: Vec<Vec<_>> = system
                .sources
                .iter()
                .map(|it| numbers().map(|step| it.schedule.emission(step)).collect())
                .collect();
            each(cpu, system, packets, &|stepper, _, packet| {
                for (emission, moments) in emissions[packet.source]
                    .iter()
                    .zip(moments.windows(3).step_by(2))
                {
                    packet.begin(cpu.level, system, emission);
                    stepper.step(moments, packet, &[]);
                }
            });
        }
        Task::Event(event) => apply(cpu, system, &event, packets),
    }
    Ok(())
}

fn apply(cpu: &Cpu, system: &System, event: &Event, packets: &mut [Packet]) {
    /// Fewer packets than this are stepped on one thread, since they are done before another would
    /// wake.
    const MIN_SHARED_BATCHES: usize = 16;
    for packets in packets.chunk_by_mut(|a, b| a.source == b.source) {
        let (runs, change) = system.change(event, packets[0].source);
        for rows in runs.into_iter().filter(|rows| !rows.is_empty()) {
            let apply = |packet: &mut Packet| {
                let first = packet.first as usize;
                for row in rows.start.max(first)..rows.end.min(first + BATCH) {
                    packet.put(row - first, change(row as u32, packet.get(row - first)));
                }
            };
            match &mut packets[rows.start / BATCH..rows.end.div_ceil(BATCH)] {
                few if few.len() < MIN_SHARED_BATCHES => few.iter_mut().for_each(apply),
                many => cpu.install(|| many.par_iter_mut().for_each(apply)),
            }
        }
    }
}

fn step_at_sea(
    cpu: &Cpu,
    system: &System,
    number: i64,
    moments: &[Moment],
    packets: &mut [Packet],
) -> Result<()> {
    let emissions: Vec<_> = system
        .sources
        .iter()
        .map(|source| source.schedule.emission(number))
        .collect();
    each(cpu, system, packets, &|_, _, packet| {
        packet.begin(cpu.level, system, &emissions[packet.source])
    });
    let lanes = packets
        .par_iter()
        .flat_map_iter(|packet| (0..BATCH).map(|lane| (packet.get(lane), packet.dt[lane].into())));
    let rows: Vec<_> = cpu.install(|| lanes.collect());
    let water_planes = system.water_planes(
        &Backend::Cpu(cpu.clone()),
        &rows,
        number as f64 * system.step,
    )?;
    each(cpu, system, packets, &|stepper, index, packet| {
        let source = &system.sources[packet.source];
        let emission = &emissions[packet.source];
        let water_planes = &water_planes[index * BATCH..][..BATCH];
        stepper.step(moments, packet, water_planes);
        for (lane, water_plane) in water_planes.iter().enumerate() {
            if let (Status::PendingSpray, Some(water_plane)) = (packet.status[lane], water_plane) {
                let rng = source.rng_for(
                    emission,
                    packet.rank(source, emission, lane),
                    Purpose::Spray,
                );
                packet.put(lane, water_plane.spawn_spray(system, packet.get(lane), rng));
            }
        }
    });
    Ok(())
}

fn each(
    cpu: &Cpu,
    system: &System,
    packets: &mut [Packet],
    work: &(dyn Fn(&mut Stepper, usize, &mut Packet) + Sync),
) {
    let stepper = || {
        Box::new(Stepper {
            level: cpu.level,
            system,
            probe: Batch::EMPTY,
            start: Scratch::default(),
            ahead: Scratch::default(),
        })
    };
    let packets = packets.par_iter_mut().enumerate().with_min_len(4);
    cpu.install(|| {
        packets.for_each_init(stepper, |stepper, (index, packet)| {
            work(stepper, index, packet)
        })
    });
}

fn position_of(points: &Batch, lane: usize) -> DVec3 {
    points.axes.each_ref().map(|axis| axis[lane]).into()
}

/// Moves those that are under the terrain onto it.
fn lift(system: &System, points: &mut Batch) {
    let up = system.space.up;
    for lane in (0..points.len).take_while(|_| system.terrain.is_some()) {
        points.axes[up][lane] = system.lifted(position_of(points, lane))[up];
    }
}

fn lane_of(lanes: &[Lanes; 3], lane: usize) -> DVec3 {
    DVec3::from(lanes.each_ref().map(|axis| f64::from(axis[lane])))
}

fn set_lane(lanes: &mut [Lanes; 3], lane: usize, vector: DVec3) {
    (0..3).for_each(|axis| lanes[axis][lane] = vector[axis] as f32);
}

impl Packet {
    fn get(&self, lane: usize) -> Body {
        Body {
            position: position_of(&self.points, lane),
            velocity: self
                .velocity
                .as_ref()
                .map_or(DVec3::ZERO, |velocity| lane_of(velocity, lane)),
            status: self.status[lane],
        }
    }

    fn put(&mut self, lane: usize, body: Body) {
        (0..3).for_each(|axis| self.points.axes[axis][lane] = body.position[axis]);
        self.velocity
            .iter_mut()
            .for_each(|velocity| set_lane(velocity, lane, body.velocity));
        self.status[lane] = body.status;
    }

    #[inline(always)]
    fn rank(&self, source: &Source, emission: &Emission, lane: usize) -> u32 {
        source.schedule.rank(emission, self.first + lane as u32)
    }

    /// Starts a step: ends the particles that are too old, and places the newborn.
    fn begin(&mut self, level: Level, system: &System, emission: &Emission) {
        let source = &system.sources[self.source];
        let step = system.step as f32;
        dispatch!(level, _ => {
            for lane in 0..BATCH {
                let lives = (self.rank(source, emission, lane) < emission.living)
                    & (self.status[lane] != Status::Gone);
                self.status[lane] = if lives {
                    self.status[lane]
                } else {
                    Status::Gone
                };
                self.dt[lane] = if lives { step } else { 0.0 };
            }
        });
        for lane in (0..self.points.len).take_while(|_| emission.newborn > 0) {
            let rank = self.rank(source, emission, lane);
            if rank < emission.newborn {
                let (body, dt) = system.birth(source, emission, rank, self.get(lane).position);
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
    /// `water_planes` is empty, or has the sea's surface for each lane.
    fn step(
        &mut self,
        moments: &[Moment],
        packet: &mut Packet,
        water_planes: &[Option<WaterPlane>],
    ) {
        let system = self.system;
        if system.sources[packet.source].way.is_some()
            || packet.status.iter().all(|&status| status == Status::Gone)
        {
            return;
        }
        let may_block =
            matches!(system.bounds, Bounds::Clamp | Bounds::Wrap) && system.flow.has_obstacles();
        let starts = may_block.then(|| packet.points.clone());
        if system.is_inertial {
            self.step_inertial(moments, packet, water_planes);
        } else if packet.dt.iter().any(|&dt| dt > 0.0) {
            self.step_tracers(moments, packet);
        }
        if system.bounds == Bounds::None {
            return;
        }
        let crossed = dispatch!(self.level, _ => confine(system, packet));
        if let Some(starts) = starts {
            for lane in 0..packet.points.len {
                if let Some(axis) = crossed[lane] {
                    packet.put(
                        lane,
                        system.reentered(packet.get(lane), position_of(&starts, lane), axis.into()),
                    );
                }
            }
        }
        lift(system, &mut packet.points);
    }

    /// Reads the flow at `points + shift`.
    fn sample_flow(
        &mut self,
        moment: &Moment,
        points: &Batch,
        shift: &[Lanes; 3],
        is_start: bool,
        seen: &mut [Lanes; 3],
    ) {
        let dimensions = moment.dimensions();
        self.probe.len = points.len;
        dispatch!(self.level, simd => {
            for axis in 0..dimensions {
                for lane in 0..BATCH {
                    self.probe.axes[axis][lane] =
                        points.axes[axis][lane] + f64::from(shift[axis][lane]);
                }
            }
            self.probe.measure(simd, dimensions);
        });
        let scratch = if is_start {
            &mut self.start
        } else {
            &mut self.ahead
        };
        velocity(
            self.level,
            moment,
            &mut self.probe,
            scratch,
            &mut seen[..dimensions],
        );
    }
}

/// Gives the first axis on which each lane was past the edge.
#[inline(always)]
fn confine(system: &System, packet: &mut Packet) -> [Option<u8>; BATCH] {
    let mut crossed = [None; BATCH];
    let grid = system.flow.grid();
    let mut unused = Lanes::ZERO;
    for axis in 0..grid.dimensions() {
        let low = grid.origin()[axis];
        let extent = grid.extent()[axis];
        let positions = &mut packet.points.axes[axis];
        let velocity = packet
            .velocity
            .as_mut()
            .map_or(&mut unused, |velocity| &mut velocity[axis]);
        for lane in 0..BATCH {
            let position = positions[lane];
            if !((packet.dt[lane] > 0.0) & ((position < low) | (position >= low + extent))) {
                continue;
            }
            crossed[lane].get_or_insert(axis as u8);
            match system.bounds {
                Bounds::Wrap => {
                    positions[lane] = position - ((position - low) / extent).floor() * extent
                }
                _ if position == low + extent => {}
                Bounds::Clamp => {
                    (positions[lane], velocity[lane]) = (position.clamp(low, low + extent), 0.0)
                }
                _ => packet.status[lane] = Status::Gone,
            }
        }
    }
    crossed
}
