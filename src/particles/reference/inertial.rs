//! A step with momentum.
//!
//! With the flow u held still for the step, v′ = g + k(u − v) has an exact solution: the
//! acceleration keeps its direction, and fades as e^(−kt).

use glam::DVec3;

use super::drag::drag_integrals;
use super::sweep::Sweep;
use crate::flow::Moment;
use crate::flow::reference::velocity;
use crate::particles::body::{Body, Status};
use crate::particles::system::{System, nystrom_weights};
use crate::particles::water_plane::WaterPlane;
use crate::particles::{Integrator, Splash};

pub(super) fn step(
    system: &System,
    moments: &[Moment],
    mut body: Body,
    dt: f64,
    water_plane: Option<WaterPlane>,
) -> Body {
    let up = system.space.up;
    let drag = system.drag;
    let (to_velocity, to_position) = drag_integrals(system.drag, dt);
    let [wind, late_wind] = if system.stages.is_empty() {
        [DVec3::ZERO; 2]
    } else {
        winds(system, moments, body, dt)
    };
    let mut acceleration = system.gravity + drag * (wind - body.velocity);
    let last = body.velocity + acceleration * to_velocity;
    if last.length() > system.max_speed && dt > 0.0 {
        // Then the velocity stays between two that are within the limit.
        acceleration = (last.clamp_length_max(system.max_speed) - body.velocity) / to_velocity;
    }
    if let Some(water_plane) = water_plane.filter(|_| body.status == Status::Floating) {
        body.velocity[up] = water_plane.offset[up] / dt;
        acceleration = DVec3::ZERO;
    }
    let ends_under = |water_plane: &WaterPlane| {
        (body.velocity * dt + acceleration * to_position - water_plane.offset)
            .dot(water_plane.normal)
            < 0.0
    };
    let sea = water_plane.filter(|water_plane| {
        body.status != Status::Floating && system.splash != Splash::None && ends_under(water_plane)
    });

    let (mut body, is_free) =
        Sweep::run(system, body, acceleration + drag * body.velocity, dt, sea);
    if is_free {
        body.velocity += drag * to_velocity * (late_wind - wind);
    }
    if let Some(water_plane) = water_plane.filter(|_| body.status == Status::Floating) {
        body.velocity = water_plane.velocity + wind.reject_from_normalized(system.space.upward());
    }
    Body {
        velocity: body.velocity.clamp_length_max(system.max_speed),
        ..body
    }
}

/// Two constant flows that stand for the varying one over the step: one gives the same change of
/// position, and one of velocity.
fn winds(system: &System, moments: &[Moment], body: Body, dt: f64) -> [DVec3; 2] {
    let ahead = |wind: DVec3, time: f64| {
        let acceleration = system.gravity + system.drag * (wind - body.velocity);
        body.position + body.velocity * time + acceleration * drag_integrals(system.drag, time).1
    };
    let first = velocity(&moments[0], body.position);
    let middle = || velocity(&moments[1], ahead(first, dt / 2.0));
    match system.integrator {
        Integrator::Euler => [first; 2],
        Integrator::Midpoint => [middle(); 2],
        Integrator::Rk4 => {
            let middle = middle();
            let last = velocity(&moments[2], ahead(middle, dt));
            nystrom_weights(system.drag * system.step)
                .map(|[a, b, c]| a * first + b * middle + c * last)
        }
    }
}
