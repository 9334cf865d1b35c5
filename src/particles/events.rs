//! What happens to single particles between steps: births, kicks, and obstacles that land on them.
//!
//! These are rare, so the CPU back end shares them with the reference. The WGSL is in
//! `shaders/kernels/particles.wgsl`.

use std::ops::Range;

use glam::DVec3;

use super::body::{Body, Status};
use super::bursts::QueuedBurst;
use super::schedule::Emission;
use super::source::{Purpose, Source, Spawn};
use super::system::System;

/// The most pushes out of obstacles, since leaving one may enter another. `particles.wgsl` has the
/// same limit.
const MAX_PUSHES: u32 = 4;

#[derive(Clone)]
pub(super) enum Event {
    /// Add this velocity to these rows.
    Kick(Range<usize>, DVec3),
    /// Bear a burst of the emitter with this index.
    Burst(usize, QueuedBurst),
    /// Push particles out of the obstacles, which have changed.
    Depenetrate,
}

/// Changes the body in one of an emitter's rows.
pub(super) type Change<'a> = Box<dyn Fn(u32, Body) -> Body + Sync + 'a>;

impl System {
    /// The rows of the emitter with this index that `event` touches, and what it does to them.
    pub(super) fn change(&self, event: &Event, index: usize) -> ([Range<usize>; 2], Change<'_>) {
        let source = &self.sources[index];
        let change: Change = match *event {
            Event::Kick(_, velocity) => Box::new(move |_, body| self.kicked(body, velocity)),
            Event::Depenetrate => Box::new(|_, body| self.depenetrated(body)),
            Event::Burst(_, ref burst) => {
                let emission = source.schedule.emission_of(burst);
                let spawn = source.spawn_of(burst);
                Box::new(move |row, body| {
                    self.born(
                        source,
                        &spawn,
                        &emission,
                        source.schedule.rank(&emission, row),
                        body.position,
                    )
                })
            }
        };
        (self.rows_touched(event, index), change)
    }

    /// The rows that `event` touches, in two runs, counted from the emitter's first row.
    pub(super) fn rows_touched(&self, event: &Event, index: usize) -> [Range<usize>; 2] {
        let source = &self.sources[index];
        let own = |row: usize| row.clamp(source.first, source.rows().end) - source.first;
        match event {
            Event::Kick(rows, _) => [own(rows.start)..own(rows.end), 0..0],
            // A particle on a route ignores obstacles.
            Event::Depenetrate if source.way.is_none() => [0..source.rows().len(), 0..0],
            Event::Burst(emitter, burst) if *emitter == index => source
                .schedule
                .rows_of(&source.schedule.emission_of(burst), 0..burst.count),
            _ => [0..0, 0..0],
        }
    }

    /// A particle that is born during a step, and how much of that step it lives through.
    pub(super) fn birth(
        &self,
        source: &Source,
        emission: &Emission,
        rank: u32,
        start_position: DVec3,
    ) -> (Body, f64) {
        let body = self.born(source, &source.spawn, emission, rank, start_position);
        // Spray starts where the water is known: at the step's end.
        let is_moving = body.status == Status::Airborne;
        (
            body,
            if is_moving {
                source.schedule.age(emission, rank).min(self.step)
            } else {
                0.0
            },
        )
    }

    fn born(
        &self,
        source: &Source,
        spawn: &Spawn,
        emission: &Emission,
        rank: u32,
        start_position: DVec3,
    ) -> Body {
        let place = match &spawn.spawn_region {
            Some(spawn_region) => {
                spawn_region.place(&self.flow, source.rng_for(emission, rank, Purpose::Place))
            }
            None => Some((start_position, DVec3::ZERO)),
        };
        let Some((position, normal)) = place else {
            return Body {
                position: start_position,
                ..Body::default()
            };
        };
        let mut velocity = spawn.velocity + source.outward * normal;
        if source.spread > 0.0 {
            velocity += source.spread
                * source
                    .rng_for(emission, rank, Purpose::Velocity)
                    .in_ball(self.space.dimensions);
        }
        let status = if source.spray {
            Status::PendingSpray
        } else {
            Status::Airborne
        };
        Body {
            position: self.lifted(position),
            velocity: velocity.clamp_length_max(self.max_speed),
            status,
        }
    }

    fn kicked(&self, body: Body, velocity: DVec3) -> Body {
        let status = if body.status == Status::Gone {
            Status::Gone
        } else {
            Status::Airborne
        };
        Body {
            velocity: (body.velocity + velocity).clamp_length_max(self.max_speed),
            status,
            ..body
        }
    }

    /// Moves it to the nearest surface. One that is too deep to find the way out ends.
    fn depenetrated(&self, mut body: Body) -> Body {
        for _ in (0..MAX_PUSHES).take_while(move |_| body.status != Status::Gone) {
            match self.flow.clearance(body.position) {
                Some((gap, normal)) if gap <= 0.0 => {
                    body.position += normal.normalize_or_zero() * (2.0 * self.skin - gap)
                }
                _ => return body,
            }
        }
        Body {
            status: Status::Gone,
            ..body
        }
    }
}
