//! The axes that particles are stepped on.
//!
//! They are the flow's. In a volume those are the world's. Over a 2D grid they are the ground's two
//! and then the height, so that particles in 2D and above it read the flow in the same way.

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::{Emitter, ParticleSpec, Region, Route, Splash, Vector};
use crate::{Error, Grid, Result, check};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Space {
    /// The particles' own: 2 or 3.
    pub dimensions: usize,
    /// The axis of height.
    pub up: usize,
}

impl Space {
    pub(crate) fn new(spec: &ParticleSpec, grid: &Grid) -> Self {
        let kicks = spec.impulse.iter().map(|impulse| &impulse.velocity);
        let has_height = spec.ground.is_some()
            || spec.needs_ocean()
            || spec.river != Splash::None
            || spec.gravity.iter().chain(kicks).any(is_spatial)
            || spec.emitter.iter().any(has_height);
        let is_volume = grid.dimensions() == 3;
        Self {
            dimensions: if is_volume || has_height { 3 } else { 2 },
            up: if is_volume { 1 } else { 2 },
        }
    }

    /// From the world's axes to these.
    pub(crate) fn inward(self, world: DVec3) -> DVec3 {
        if self.up == 2 { world.xzy() } else { world }
    }

    /// From these axes to those that results have: the world's, or in 2D the ground's. It is its
    /// own inverse.
    pub(super) fn outward(self, inner: DVec3) -> DVec3 {
        if self.dimensions == 3 {
            self.inward(inner)
        } else {
            inner
        }
    }

    pub(super) fn upward(self) -> DVec3 {
        DVec3::AXES[self.up]
    }

    /// The ground point below.
    pub(super) fn ground(self, inner: DVec3) -> DVec2 {
        DVec2::new(inner.x, inner[3 - self.up])
    }

    /// Checks a place, and gives it on these axes.
    pub(super) fn place(self, key: &str, vector: Vector) -> Result<DVec3> {
        let inner = match vector {
            Vector::Flat(_) if self.up == 1 => {
                return Err(Error::input(key, "needs 3 numbers in a volume"));
            }
            Vector::Flat(ground) => ground.extend(0.0),
            Vector::Spatial(_) if self.dimensions == 2 => {
                return Err(Error::input(key, "needs 2 numbers in 2D"));
            }
            Vector::Spatial(world) => self.inward(world),
        };
        check::coordinates(key, &inner.to_array()).map(|()| inner)
    }

    /// Checks a velocity or an acceleration, and gives it on these axes.
    pub(super) fn rate(self, key: &str, vector: Option<Vector>) -> Result<DVec3> {
        let inner = vector.map_or(Ok(DVec3::ZERO), |vector| self.place(key, vector))?;
        check::speed(key, inner.length()).map(|()| inner)
    }
}

fn is_spatial(vector: &Vector) -> bool {
    matches!(vector, Vector::Spatial(_))
}

fn has_height(emitter: &Emitter) -> bool {
    let by_region = match &emitter.region {
        Region::Everywhere | Region::Shape(_) => false,
        Region::Sphere(_) | Region::Box(_) | Region::Mesh(_) => true,
        Region::Point(point) => is_spatial(point),
        Region::Curve(_, points) => points.iter().any(is_spatial),
        Region::Points(points) => points.dimensions == 3,
    };
    let by_route = match &emitter.route {
        Some(Route::Path { points, .. }) => points.iter().any(is_spatial),
        Some(Route::Arc { target, .. }) => is_spatial(target),
        None => false,
    };
    by_region || by_route || emitter.velocity.iter().any(is_spatial)
}
