//! Particle steps in plain `f64`.

use glam::DVec3;

use super::{Bounds, Clock, Integrator};
use crate::flow::Moment;
use crate::flow::reference::{velocity, walls};

/// `moments` is the flow at each half step.
pub(super) fn advance(clock: &Clock, moments: &[Moment], position: &mut DVec3) {
    for step in moments.windows(3).step_by(2) {
        if position.is_nan() {
            return;
        }
        let shift = keep_clear(clock, *position, integrate(clock, step, *position));
        *position = confine(clock, *position + shift);
    }
}

fn integrate(clock: &Clock, moments: &[Moment], position: DVec3) -> DVec3 {
    let (dt, [start, middle, end]) = (clock.step, [&moments[0], &moments[1], &moments[2]]);
    let k1 = velocity(start, position);
    // A look that lands in a solid sees no flow, and would stall the particle for good.
    let look = |moment: &Moment, shift: DVec3| match velocity(moment, position + shift) {
        DVec3::ZERO if moment.scene.walls.is_some() => k1,
        seen => seen,
    };
    match clock.integrator {
        Integrator::Euler => dt * k1,
        Integrator::Midpoint => dt * look(middle, dt / 2.0 * k1),
        Integrator::Rk4 => {
            let k2 = look(middle, dt / 2.0 * k1);
            let k3 = look(middle, dt / 2.0 * k2);
            let k4 = look(end, dt * k3);
            dt / 6.0 * (k1 + 2.0 * k2 + 2.0 * k3 + k4)
        }
    }
}

fn keep_clear(clock: &Clock, position: DVec3, mut shift: DVec3) -> DVec3 {
    let scene = &clock.flow.0;
    let Some(near) = walls(scene, position).filter(|near| near.distance > 0.0) else { return shift };
    let normal = near.normal.extend(0.0);
    shift += normal * (-shift.dot(normal) - (near.distance - clock.skin()) / 2.0).max(0.0);
    let safe = near.distance / 2.0;
    let ends_inside = shift.length() > safe && walls(scene, position + shift).is_some_and(|end| end.distance <= 0.0);
    if ends_inside { shift.clamp_length_max(safe) } else { shift }
}

fn confine(clock: &Clock, position: DVec3) -> DVec3 {
    let grid = clock.flow.grid();
    let clamped = position.clamp(grid.origin(), grid.origin() + grid.extent());
    match clock.bounds {
        Bounds::Clamp => clamped,
        Bounds::Wrap => grid.wrap(position),
        Bounds::Kill if clamped != position => DVec3::NAN,
        Bounds::Kill | Bounds::None => position,
    }
}
