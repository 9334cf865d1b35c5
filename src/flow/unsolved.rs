//! A flow between the checking of its layers and the end of its solve.

use std::sync::Arc;

use super::cells::Cells;
use super::current::{self, Current, Projection, Way};
use super::solver::{self, Solution};
use super::{Channel, Flow, FlowSpec, Obstacle, Scene, paint};
use crate::{Backend, Grid, Result};

/// Turbulence passes this many times its root mean square speed in about 0.3% of open water.
const PEAK_TO_RMS: f64 = 2.4;

pub(super) struct Unsolved {
    scene: Scene,
    /// `None` if the scene can be evaluated point by point, or has kept its last current.
    projection: Option<Projection>,
}

impl Unsolved {
    pub(super) fn new(
        spec: &FlowSpec,
        obstacles: &[Obstacle],
        grid: &Grid,
        seed: u64,
    ) -> Result<Self> {
        Self::of_scene(
            Scene::unsolved(spec, obstacles, grid, seed, None, None)?,
            None,
        )
    }

    pub(super) fn in_channel(
        channel: Channel,
        spec: &FlowSpec,
        obstacles: &[Obstacle],
        seed: u64,
    ) -> Result<Self> {
        let grid = *channel.ground.grid();
        let channel = Some(Arc::new(channel));
        Self::of_scene(
            Scene::unsolved(spec, obstacles, &grid, seed, channel, None)?,
            None,
        )
    }

    /// On the grid of `last` and with its seed, and with all of its work that still holds.
    pub(super) fn after(last: &Scene, spec: &FlowSpec, obstacles: &[Obstacle]) -> Result<Self> {
        let channel = last.channel.clone();
        let mut scene =
            Scene::unsolved(spec, obstacles, &last.grid, last.seed, channel, Some(last))?;
        if scene.has_current_of(last) {
            scene.current = last.current.clone();
        }
        Self::of_scene(scene, Some(last))
    }

    fn of_scene(scene: Scene, last: Option<&Scene>) -> Result<Self> {
        let is_needed = scene.current.is_none() && current::is_needed(&scene)?;
        Ok(Self {
            projection: is_needed
                .then(|| Projection::new(&scene, last))
                .transpose()?,
            scene,
        })
    }

    /// The pressure equation, if there is one.
    #[cfg(feature = "any-wgpu")]
    pub(super) fn system(&self) -> Option<&solver::System> {
        self.projection
            .as_ref()
            .map(|projection| &projection.system)
    }

    pub(super) fn solve(self, backend: &Backend) -> Result<Flow> {
        let Some(projection) = &self.projection else {
            return Ok(self.finish(None, None));
        };
        let mut way = None;
        let solution = rayon::in_place_scope(|scope| {
            scope.spawn(|_| way = projection.way());
            solver::solve(backend, &projection.system)
        })?;
        Ok(self.finish(Some(solution), way))
    }

    #[cfg(feature = "any-wgpu")]
    pub(super) fn way(&self) -> Option<Way> {
        self.projection.as_ref()?.way()
    }

    /// `solution` and `way` are those of the projection.
    pub(super) fn finish(self, solution: Option<Solution>, way: Option<Way>) -> Flow {
        let mut scene = self.scene;
        if scene.current.is_none() {
            let solved = self.projection.zip(solution);
            let solved =
                solved.map(|(projection, solution)| Current::new(projection, solution, way));
            let current = match &scene.channel {
                Some(channel) => Some(Current::in_channel(channel, solved)),
                None => solved,
            };
            scene.current = current.map(Arc::new);
        }
        let steady_speed = if let Some(current) = scene.current.clone() {
            scene = scene.without_drifts();
            scene.notes.extend_from_slice(&current.notes);
            current.typical_speed
        } else {
            scene.peak_steady_speed() + scene.volume.as_ref().map_or(0.0, Cells::typical_speed)
        };
        let turbulence = scene
            .spec
            .curl
            .iter()
            .map(|curl| curl.speed.powi(2))
            .sum::<f64>()
            .sqrt();
        let full_scale = steady_speed + PEAK_TO_RMS * turbulence;
        scene.max_speed =
            scene
                .spec
                .max_speed
                .unwrap_or(if full_scale > 1e-12 { full_scale } else { 1.0 });
        scene.floor = if scene.spec.goal.is_empty() {
            0.0
        } else {
            scene.spec.wayfinding * scene.max_speed
        };
        // Paint that is faster than the rest must not be clipped.
        if let Some(paint) = scene
            .paint
            .as_ref()
            .filter(|_| scene.spec.max_speed.is_none())
        {
            scene.max_speed = scene.max_speed.max(paint::top_speed(paint));
        }
        Flow::of(scene)
    }
}
