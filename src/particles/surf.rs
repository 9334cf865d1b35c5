//! Particles and the ocean, on the host. Each step asks for the water where a particle is heading, and
//! takes the surface to be the moving plane that touches it there.

use glam::{DVec2, DVec3};

use super::Splash;
use super::body::{Body, Status};
use super::system::System;
use crate::math::hash::Dice;
use crate::{Backend, Result, Water};

/// The surface for one particle's step, on the particles' axes.
#[derive(Clone, Copy)]
pub(super) struct Surf {
    /// From the particle to a point of the surface at the step's end.
    pub offset: DVec3,
    pub normal: DVec3,
    pub velocity: DVec3,
    breaking: f64,
}

impl System {
    /// The surface for each of `bodies` that could reach it in its part of the step that ends at `time`.
    pub(super) fn surfs(&self, backend: &Backend, bodies: &[(Body, f64)], time: f64) -> Result<Vec<Option<Surf>>> {
        let Some((ocean, top)) = &self.ocean else { return Ok(vec![None; bodies.len()]) };
        let up = self.space.up;
        let asks = |(body, dt): &(Body, f64)| match body.status {
            Status::Gone => false,
            Status::Floating | Status::Sprouting => true,
            Status::Airborne | Status::Grounded => {
                let lowest = body.position[up] - (body.velocity.length() + self.gravity.length() * dt) * dt;
                self.splash != Splash::None && lowest <= *top
            }
        };
        let aim = |(body, dt): &(Body, f64)| self.space.ground(body.position + body.velocity * dt);
        let aims: Vec<DVec2> = bodies.iter().filter(|body| asks(body)).map(aim).collect();
        let mut answers = if aims.is_empty() { Vec::new() } else { ocean.query(backend, &aims, time)? }.into_iter();
        let surf = |(body, dt): &(Body, f64), water: Water| {
            let mut offset = body.velocity * dt;
            offset[up] = f64::from(water.height) - body.position[up];
            let [normal, velocity] = [water.normal, water.velocity].map(|world| self.space.inward(world.as_dvec3()));
            Surf { offset, normal, velocity, breaking: water.breaking.into() }
        };
        Ok(bodies
            .iter()
            .map(|body| if asks(body) { answers.next().map(|water| surf(body, water)) } else { None })
            .collect())
    }
}

impl Surf {
    /// Spray on the surface, if the crest breaks hard enough for this roll.
    pub(super) fn sprout(&self, body: Body, dice: Dice) -> Body {
        let status = if dice.unit() < self.breaking { Status::Airborne } else { Status::Gone };
        Body { position: body.position + self.offset, velocity: body.velocity + self.velocity, status }
    }
}
