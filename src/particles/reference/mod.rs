//! Particle steps in plain `f64`.

mod inertial;
mod sweep;
mod tracer;

use glam::DVec3;

use super::Bounds;
use super::source::Roll;
use super::system::{Body, Status, System};
use super::task::Task;
use crate::flow::Moment;
use crate::flow::reference::velocity;
use crate::{Backend, Result};

pub(super) fn berths(system: &System) -> Vec<Body> {
    let places = system.sources.iter().flat_map(|it| (0..it.rows().len()).map(|row| it.berth(system.space, row)));
    places.map(|position| Body { position, ..Body::default() }).collect()
}

pub(super) fn run(system: &System, task: Task, bodies: &mut [Body]) -> Result<()> {
    match task {
        Task::Steps(first, moments) => (first..)
            .zip(moments.windows(3).step_by(2))
            .try_for_each(|(number, moments)| step(system, number, moments, bodies))?,
        Task::Kick(rows, velocity) => bodies[rows].iter_mut().for_each(|body| *body = kicked(system, *body, velocity)),
    }
    Ok(())
}

pub(super) fn kicked(system: &System, body: Body, velocity: DVec3) -> Body {
    let status = if body.status == Status::Gone { Status::Gone } else { Status::Airborne };
    Body { velocity: (body.velocity + velocity).clamp_length_max(system.max_speed), status, ..body }
}

/// With a tracer's velocity, which is the flow's.
pub(super) fn observed(system: &System, time: f64, bodies: &[Body]) -> Vec<Body> {
    let moment = system.flow.at(time);
    let observe = |&body: &Body| {
        if system.is_inertial { body } else { Body { velocity: velocity(&moment, body.position), ..body } }
    };
    bodies.iter().map(observe).collect()
}

fn step(system: &System, number: i64, moments: &[Moment], bodies: &mut [Body]) -> Result<()> {
    // Each row, and how much of the step it lives through.
    let mut rows = Vec::new();
    for source in &system.sources {
        let beat = source.schedule.beat(number);
        rows.extend((0..).zip(&bodies[source.rows()]).map(|(row, &body)| match source.schedule.rank(&beat, row) {
            rank if rank < beat.newborn => source.birth(system, &beat, rank, body.position),
            rank if rank < beat.living => (body, system.step),
            _ => (Body { status: Status::Gone, ..body }, 0.0),
        }));
    }
    let surfs = system.surfs(&Backend::Reference, &rows, number as f64 * system.step)?;
    for source in &system.sources {
        let beat = source.schedule.beat(number);
        for (row, at) in (0..).zip(source.rows()) {
            let ((body, dt), surf) = (rows[at], surfs[at]);
            bodies[at] = match (body.status, surf) {
                (Status::Sprouting, Some(surf)) => {
                    surf.sprout(body, source.roll(&beat, source.schedule.rank(&beat, row), Roll::Spray))
                }
                _ if body.status == Status::Gone || source.way.is_some() => body,
                _ if system.is_inertial => confined(system, inertial::step(system, moments, body, dt, surf), dt),
                _ => confined(system, Body { position: tracer::step(system, moments, body.position, dt), ..body }, dt),
            };
        }
    }
    Ok(())
}

fn confined(system: &System, mut body: Body, dt: f64) -> Body {
    let grid = system.flow.grid();
    for axis in (0..grid.dimensions()).filter(|_| dt > 0.0) {
        let clamped = body.position[axis].clamp(grid.origin()[axis], grid.origin()[axis] + grid.extent()[axis]);
        let is_outside = clamped != body.position[axis];
        match system.bounds {
            Bounds::Clamp if is_outside => (body.position[axis], body.velocity[axis]) = (clamped, 0.0),
            Bounds::Wrap => body.position[axis] = grid.wrap(body.position)[axis],
            Bounds::Kill if is_outside => body.status = Status::Gone,
            _ => {}
        }
    }
    body
}
