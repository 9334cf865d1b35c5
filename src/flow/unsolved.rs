//! A flow between the checking of its layers and the end of its solve.

use std::sync::Arc;

use glam::DVec3;

use super::current::{self, Current, Projection, Way};
use super::solver::{self, Solution};
use super::{Flow, FlowSpec, Obstacle, Scene, Volume};
use crate::{Backend, Grid, Result};

/// Turbulence passes this many times its root mean square speed in about 0.3% of open water.
const GUST: f64 = 2.4;

pub(super) struct Unsolved {
    scene: Scene,
    /// `None` if the scene can be evaluated point by point.
    projection: Option<Projection>,
    /// The root mean square speed of all the curl layers, in m/s.
    turbulence: f64,
    max_speed: Option<f64>,
    /// The least progress toward a goal, as a share of the full scale.
    wayfinding: f64,
}

impl Unsolved {
    pub(super) fn new(spec: &FlowSpec, obstacles: &[Obstacle], grid: &Grid, seed: u64) -> Result<Self> {
        let scene = Scene::unsolved(spec, obstacles, grid, seed)?;
        let is_needed = current::is_needed(spec, &scene)?;
        Ok(Self {
            projection: is_needed.then(|| Projection::new(spec, obstacles, &scene)).transpose()?,
            scene,
            turbulence: spec.curl.iter().map(|curl| curl.speed.powi(2)).sum::<f64>().sqrt(),
            max_speed: spec.max_speed,
            wayfinding: if spec.goal.is_empty() { 0.0 } else { spec.wayfinding },
        })
    }

    /// The pressure equation, if there is one.
    #[cfg(feature = "gpu")]
    pub(super) fn system(&self) -> Option<&solver::System> {
        self.projection.as_ref().map(|projection| &projection.system)
    }

    pub(super) fn solve(self, backend: &Backend) -> Result<Flow> {
        let Some(projection) = &self.projection else { return Ok(self.finish(None, None)) };
        let mut way = None;
        let solution = rayon::in_place_scope(|scope| {
            scope.spawn(|_| way = projection.way());
            solver::solve(backend, &projection.system)
        })?;
        Ok(self.finish(Some(solution), way))
    }

    #[cfg(feature = "gpu")]
    pub(super) fn way(&self) -> Option<Way> {
        self.projection.as_ref()?.way()
    }

    /// `solution` and `way` are those of the projection.
    pub(super) fn finish(self, solution: Option<Solution>, way: Option<Way>) -> Flow {
        let mut scene = self.scene;
        let steady_speed = if let Some((projection, solution)) = self.projection.zip(solution) {
            let current = Current::new(projection, solution, way, &mut scene.notes);
            scene.uniform = DVec3::ZERO;
            scene.vortices.clear();
            scene.current.insert(current).typical_speed
        } else {
            scene.peak_steady_speed() + scene.volume.as_ref().map_or(0.0, Volume::typical_speed)
        };
        let full_scale = steady_speed + GUST * self.turbulence;
        scene.max_speed = self.max_speed.unwrap_or(if full_scale > 1e-12 { full_scale } else { 1.0 });
        scene.floor = self.wayfinding * scene.max_speed;
        Flow { scene: Arc::new(scene) }
    }
}
