//! From a scene to its pressure equation, and from the solution to its current.

use std::sync::Arc;

use glam::{Vec2, Vec4, Vec4Swizzles};

use super::basin::{Basin, beside_water};
use super::layers::Wanted;
use super::{Current, HEADING_STEPS, Solved, sources, wayfinding};
use crate::flow::scene::Scene;
use crate::flow::solver::{Solution, System};
use crate::flow::{Edges, FlowSpec, Obstacle};
use crate::math::{Plane, percentile};
use crate::{Grid, Result, check};

const MAX_CELLS: usize = 1 << 26;
/// A little under what a solve on the CPU takes at its peak.
const MIN_BYTES_PER_CELL: usize = 120;

/// Whether the scene has something that cannot be evaluated point by point.
pub(in crate::flow) fn is_needed(scene: &Scene) -> Result<bool> {
    let spec = &scene.spec;
    let solved_layers = [
        ("guide", spec.guide.len()),
        ("downhill", spec.downhill.len()),
        (
            "file",
            if scene.grid.dimensions() == 2 {
                spec.file.len()
            } else {
                0
            },
        ),
        ("inlet", spec.inlet.len()),
        ("goal", spec.goal.len()),
    ];
    if let Some((key, _)) = solved_layers.iter().find(|(_, count)| *count > 0) {
        check::that(
            scene.grid.dimensions() == 2,
            &format!("flow.{key}[0]"),
            "needs a 2D grid",
        )?;
        return Ok(true);
    }
    let is_bounded = scene.walls.is_some() || scene.channel.is_some();
    Ok(is_bounded && scene.steady_speeds().any(|speed| speed > 0.0))
}

/// A scene's pressure equation, and what turns its solution into a current.
pub(crate) struct Projection {
    basin: Basin,
    wanted: Arc<Wanted>,
    goals: Vec<sources::Patch>,
    /// Whether the flow leads to its goals.
    has_wayfinding: bool,
    /// The kinds of layer that ask for a velocity, by their keys.
    steady_layers: Vec<&'static str>,
    pub system: System,
    notes: Vec<String>,
}

impl Projection {
    /// The projection of a scene that follows no other, for benchmarks.
    pub(crate) fn of(spec: &FlowSpec, obstacles: &[Obstacle], grid: &Grid) -> Result<Self> {
        Self::new(
            &Scene::unsolved(spec, obstacles, grid, 0, None, None)?,
            None,
        )
    }

    /// `last` is the scene that this one follows, on the same grid.
    pub(in crate::flow) fn new(scene: &Scene, last: Option<&Scene>) -> Result<Self> {
        let Scene {
            spec,
            obstacles,
            grid,
            ..
        } = scene;
        check::that(
            grid.width() * grid.height() <= MAX_CELLS,
            "grid.size",
            "is too large to solve; the most is 8192 by 8192",
        )?;
        check::memory(
            grid.width() * grid.height(),
            MIN_BYTES_PER_CELL,
            "cells to solve",
        )?;
        let basin = Basin::new(
            scene.walls.as_ref(),
            obstacles,
            spec.edges == Edges::Closed,
            grid,
        )?;
        let in_flow = |error: crate::Error| error.under("flow");
        let wanted = match last
            .filter(|last| scene.has_steady_layers_of(last))
            .and_then(Scene::solved)
        {
            Some(solved) => solved.wanted.clone(),
            None => Arc::new(Wanted::new(scene).map_err(in_flow)?),
        };
        let mut notes = wanted.notes.clone();
        let (supply, goals) =
            sources::supply(spec, &basin, wanted.rain(&basin), &mut notes).map_err(in_flow)?;
        let guess = last
            .and_then(Scene::solved)
            .map(|solved| basin.first_guess(&solved.pressure));
        let system = System {
            guess,
            ..basin.system(&wanted.velocity, supply)
        };
        let has_wayfinding = spec.wayfinding > 0.0 && !goals.is_empty();
        Ok(Self {
            basin,
            wanted,
            goals,
            has_wayfinding,
            steady_layers: spec.steady_layers(),
            system,
            notes,
        })
    }

    /// The way to the goals, if the flow leads to them. It needs no pressure, so it can be found
    /// beside the solve.
    pub(in crate::flow) fn way(&self) -> Option<Way> {
        let headings = self
            .has_wayfinding
            .then(|| wayfinding::headings(&self.basin, &self.goals))?;
        let notes = [
            wayfinding::note_on_narrows(&headings),
            wayfinding::note_on_overruled(&headings, &self.wanted.velocity, &self.steady_layers),
        ];
        Some(Way {
            notes: notes.into_iter().flatten().collect(),
            headings,
        })
    }
}

pub(in crate::flow) struct Way {
    headings: Plane<Vec2>,
    notes: Vec<String>,
}

impl Current {
    pub(in crate::flow) fn new(
        projection: Projection,
        (pressure, convergence): Solution,
        way: Option<Way>,
    ) -> Self {
        let Projection {
            basin,
            wanted,
            goals,
            system,
            mut notes,
            ..
        } = projection;
        drop(system);
        let mut velocity = basin.velocity(&wanted.velocity, &pressure);
        let in_water = |plane: &Plane<Vec2>| -> Vec<f32> {
            let wet = plane
                .texels
                .iter()
                .zip(&basin.water.texels)
                .filter(|(_, is_water)| **is_water);
            wet.map(|(velocity, _)| velocity.length_squared()).collect()
        };
        let (mut typical_speed, fastest_wanted) = rayon::join(
            || percentile(&mut in_water(&velocity), 0.99).sqrt(),
            || {
                in_water(&wanted.velocity)
                    .into_iter()
                    .fold(0.0, f32::max)
                    .sqrt()
            },
        );

        // Otherwise the solver's own rounding would set the full scale, and fill the map.
        if typical_speed < 1e-3 * fastest_wanted {
            typical_speed = fastest_wanted;
            notes.push(
                "the layers leave 99% of the water still. Enclosed water cannot drift: \
                 it needs open edges, or a goal"
                    .to_owned(),
            );
        }

        if let Some(way) = &way {
            notes.extend_from_slice(&way.notes);
            wayfinding::hold_in(&mut velocity, &way.headings, &goals);
        }
        let cells = velocity.like_rows(|y, cells| {
            let [above, row, below] = [-1, 0, 1].map(|step| basin.water.row_beside(y, step));
            let is_near_water: Vec<_> = (0..row.len())
                .map(|x| above[x] | row[x] | below[x])
                .collect();
            let headings = way.as_ref().map(|way| &way.headings);
            for (x, cell) in cells.iter_mut().enumerate() {
                let [left, right] = velocity.columns_beside(x);
                let (velocity, heading) = if row[x] {
                    (velocity[(x, y)], headings.map(|headings| headings[(x, y)]))
                } else if is_near_water[left] | is_near_water[x] | is_near_water[right] {
                    let carried = |plane| beside_water(plane, &basin.water, (x, y));
                    (carried(&velocity), headings.map(carried))
                } else {
                    continue;
                };
                *cell = Vec4::from((velocity, heading.map_or(Vec2::ZERO, in_heading_steps)));
            }
        });
        Self {
            cells,
            notes,
            solved: Some(Solved {
                convergence,
                pressure: basin.kept_pressure(pressure),
                wanted,
            }),
            typical_speed: typical_speed.into(),
            goals: goals.into_iter().flatten().map(|(cell, _)| cell).collect(),
        }
    }
}

/// The nearest multiples of a step, with halves away from zero. `f32::round` is a library call on
/// baseline x86-64.
fn in_heading_steps(heading: Vec2) -> Vec2 {
    let steps = Vec4::from((heading * HEADING_STEPS, Vec2::ZERO));
    let is_half = (steps - steps.round()).abs().cmpeq(Vec4::splat(0.5));
    (Vec4::select(
        is_half,
        steps + Vec4::splat(0.5).copysign(steps),
        steps.round(),
    ) / HEADING_STEPS)
        .xy()
}
