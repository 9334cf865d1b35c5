//! Particle steps in plain `f64`.

mod drag;
mod inertial;
mod sweep;
mod tracer;

use glam::DVec3;

use super::Bounds;
use super::body::{Body, Status};
use super::source::Purpose;
use super::system::System;
use super::task::Task;
use crate::flow::Moment;
use crate::flow::reference::velocity;
use crate::{Backend, Result};

pub(super) fn unborn_bodies(system: &System) -> Vec<Body> {
    let places = system
        .sources
        .iter()
        .flat_map(|it| (0..it.rows().len()).map(|row| it.start_position(system.space, row)));
    places
        .map(|position| Body {
            position,
            ..Body::default()
        })
        .collect()
}

pub(super) fn run(system: &System, task: Task, bodies: &mut [Body]) -> Result<()> {
    match task {
        Task::Steps(first, moments) => (first..)
            .zip(moments.windows(3).step_by(2))
            .try_for_each(|(number, moments)| step(system, number, moments, bodies))?,
        Task::Event(event) => {
            for (index, source) in system.sources.iter().enumerate() {
                let (rows, change) = system.change(&event, index);
                for row in rows.into_iter().flatten() {
                    bodies[source.first + row] = change(row as u32, bodies[source.first + row]);
                }
            }
        }
    }
    Ok(())
}

/// The bodies as they are reported. A tracer gets the flow's velocity.
pub(super) fn observed(system: &System, time: f64, bodies: &[Body]) -> Vec<Body> {
    let moment = system.flow.at(time);
    let observe = |&body: &Body| {
        if system.is_inertial {
            body
        } else {
            Body {
                velocity: velocity(&moment, body.position),
                ..body
            }
        }
    };
    bodies.iter().map(observe).collect()
}

fn step(system: &System, number: i64, moments: &[Moment], bodies: &mut [Body]) -> Result<()> {
    // Each row, and how much of the step it lives through.
    let mut rows = Vec::new();
    for source in &system.sources {
        let emission = source.schedule.emission(number);
        rows.extend((0..).zip(&bodies[source.rows()]).map(|(row, &body)| {
            match source.schedule.rank(&emission, row) {
                rank if rank < emission.newborn => {
                    system.birth(source, &emission, rank, body.position)
                }
                rank if rank < emission.living => (body, system.step),
                _ => (
                    Body {
                        status: Status::Gone,
                        ..body
                    },
                    0.0,
                ),
            }
        }));
    }
    let water_planes =
        system.water_planes(&Backend::Reference, &rows, number as f64 * system.step)?;
    for source in &system.sources {
        let emission = source.schedule.emission(number);
        for (row, at) in (0..).zip(source.rows()) {
            let (body, dt) = rows[at];
            let water_plane = water_planes[at];
            bodies[at] = match (body.status, water_plane) {
                (Status::PendingSpray, Some(water_plane)) => water_plane.spawn_spray(
                    system,
                    body,
                    source.rng_for(
                        &emission,
                        source.schedule.rank(&emission, row),
                        Purpose::Spray,
                    ),
                ),
                _ if body.status == Status::Gone || source.way.is_some() => body,
                _ if system.is_inertial => confined(
                    system,
                    inertial::step(system, moments, body, dt, water_plane),
                    body.position,
                    dt,
                ),
                _ => confined(
                    system,
                    Body {
                        position: tracer::step(system, moments, body.position, dt),
                        ..body
                    },
                    body.position,
                    dt,
                ),
            };
        }
    }
    Ok(())
}

/// `start` is where the step began.
fn confined(system: &System, mut body: Body, start: DVec3, dt: f64) -> Body {
    let grid = system.flow.grid();
    let mut crossed = None;
    for axis in (0..grid.dimensions()).filter(|_| dt > 0.0) {
        let clamped = body.position[axis].clamp(
            grid.origin()[axis],
            grid.origin()[axis] + grid.extent()[axis],
        );
        let is_outside = clamped != body.position[axis];
        crossed = crossed.or(is_outside.then_some(axis));
        match system.bounds {
            Bounds::Clamp if is_outside => {
                (body.position[axis], body.velocity[axis]) = (clamped, 0.0)
            }
            Bounds::Wrap => body.position[axis] = grid.wrap(body.position)[axis],
            Bounds::Kill if is_outside => body.status = Status::Gone,
            _ => {}
        }
    }
    if let Some(axis) = crossed.filter(|_| matches!(system.bounds, Bounds::Clamp | Bounds::Wrap)) {
        body = system.reentered(body, start, axis);
    }
    Body {
        position: system.lifted(body.position),
        ..body
    }
}
