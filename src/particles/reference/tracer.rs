//! A tracer's step.
//!
//! The flow never points into a wall, but a finite step can still cut a corner. So a step closes at
//! most half of the gap to the nearest wall, and one that would end in a solid is cut to half that
//! gap.

use glam::DVec3;

use crate::flow::Moment;
use crate::flow::reference::velocity;
use crate::particles::Integrator;
use crate::particles::system::System;

/// `moments` is the flow at the step's start, middle and end.
pub(super) fn step(system: &System, moments: &[Moment], position: DVec3, dt: f64) -> DVec3 {
    if dt == 0.0 {
        position
    } else {
        position + keep_clear(system, position, integrate(system, moments, position, dt))
    }
}

fn integrate(system: &System, moments: &[Moment], position: DVec3, dt: f64) -> DVec3 {
    let [start, middle, end] = [&moments[0], &moments[1], &moments[2]];
    let k1 = velocity(start, position);
    // A sample that lands in a solid has no flow, and would stall the particle for good.
    let sample_flow = |moment: &Moment, shift: DVec3| match velocity(moment, position + shift) {
        DVec3::ZERO if system.flow.has_obstacles() => k1,
        seen => seen,
    };
    match system.integrator {
        Integrator::Euler => dt * k1,
        Integrator::Midpoint => dt * sample_flow(middle, dt / 2.0 * k1),
        Integrator::Rk4 => {
            let k2 = sample_flow(middle, dt / 2.0 * k1);
            let k3 = sample_flow(middle, dt / 2.0 * k2);
            let k4 = sample_flow(end, dt * k3);
            dt / 6.0 * (k1 + 2.0 * k2 + 2.0 * k3 + k4)
        }
    }
}

fn keep_clear(system: &System, position: DVec3, mut shift: DVec3) -> DVec3 {
    let flow = &system.flow;
    let Some((gap, normal)) = flow.clearance(position).filter(|&(gap, _)| gap > 0.0) else {
        return shift;
    };
    shift += normal * (-shift.dot(normal) - (gap - system.skin) / 2.0).max(0.0);
    let ends_inside = shift.length() > gap / 2.0
        && flow
            .clearance(position + shift)
            .is_some_and(|end| end.0 <= 0.0);
    if ends_inside {
        shift.clamp_length_max(gap / 2.0)
    } else {
        shift
    }
}
