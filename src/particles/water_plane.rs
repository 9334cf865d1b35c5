//! Particles and water, on the host. Each step asks for the water where a particle is heading,
//! and takes the surface to be the moving plane that touches it there.

use glam::{DVec2, DVec3};

use super::Splash;
use super::body::{Body, Status};
use super::system::System;
use crate::math::hash::CounterRng;
use crate::{Backend, Result, Water};

/// The surface for one particle's step, on the particles' axes.
#[derive(Clone, Copy)]
pub(super) struct WaterPlane {
    /// From the particle to a point of the surface at the step's end.
    pub offset: DVec3,
    pub normal: DVec3,
    pub velocity: DVec3,
    breaking: f64,
}

impl System {
    /// The surface for each of `bodies` that could reach it in its part of the step that ends at
    /// `time`. Of a river and the ocean, it is the higher.
    pub(super) fn water_planes(
        &self,
        backend: &Backend,
        bodies: &[(Body, f64)],
        time: f64,
    ) -> Result<Vec<Option<WaterPlane>>> {
        let mut planes = self.ocean_planes(backend, bodies, time)?;
        let Some(river) = &self.river else {
            return Ok(planes);
        };
        let up = self.space.up;
        for (plane, (body, dt)) in planes.iter_mut().zip(bodies) {
            if matches!(body.status, Status::Gone | Status::PendingSpray) {
                continue;
            }
            let ahead = self.space.ground(body.position + body.velocity * dt);
            let mut offset = body.velocity * dt;
            offset[up] = river.height_at(ahead) - body.position[up];
            if plane.is_none_or(|sea| sea.offset[up] < offset[up]) {
                // The current is the flow's, so the surface itself holds still.
                *plane = Some(WaterPlane {
                    offset,
                    normal: self.space.inward(river.normal_at(ahead)),
                    velocity: DVec3::ZERO,
                    breaking: 0.0,
                });
            }
        }
        Ok(planes)
    }

    fn ocean_planes(
        &self,
        backend: &Backend,
        bodies: &[(Body, f64)],
        time: f64,
    ) -> Result<Vec<Option<WaterPlane>>> {
        let Some((ocean, top)) = &self.ocean else {
            return Ok(vec![None; bodies.len()]);
        };
        let up = self.space.up;
        let asks = |(body, dt): &(Body, f64)| match body.status {
            Status::Gone => false,
            Status::Floating | Status::PendingSpray => true,
            Status::Airborne | Status::Grounded => {
                let lowest =
                    body.position[up] - (body.velocity.length() + self.gravity.length() * dt) * dt;
                self.splash != Splash::None && lowest <= *top
            }
        };
        let query_point =
            |(body, dt): &(Body, f64)| self.space.ground(body.position + body.velocity * dt);
        let query_points: Vec<DVec2> = bodies
            .iter()
            .filter(|body| asks(body))
            .map(query_point)
            .collect();
        let mut answers = if query_points.is_empty() {
            Vec::new()
        } else {
            ocean.query(backend, &query_points, time)?
        }
        .into_iter();
        let water_plane = |(body, dt): &(Body, f64), water: Water| {
            let mut offset = body.velocity * dt;
            offset[up] = ocean.level() + f64::from(water.height) - body.position[up];
            let [normal, velocity] =
                [water.normal, water.velocity].map(|world| self.space.inward(world.as_dvec3()));
            WaterPlane {
                offset,
                normal,
                velocity,
                breaking: water.breaking.into(),
            }
        };
        Ok(bodies
            .iter()
            .map(|body| {
                if asks(body) {
                    answers.next().map(|water| water_plane(body, water))
                } else {
                    None
                }
            })
            .collect())
    }
}

impl WaterPlane {
    /// Puts spray on the surface. Its chance of living is how hard the crest is breaking.
    pub(super) fn spawn_spray(&self, system: &System, body: Body, rng: CounterRng) -> Body {
        let position = body.position + self.offset;
        let is_ashore = system.lifted(position) != position;
        let status = if rng.unit() < self.breaking && !is_ashore {
            Status::Airborne
        } else {
            Status::Gone
        };
        Body {
            position,
            velocity: body.velocity + self.velocity,
            status,
        }
    }
}
