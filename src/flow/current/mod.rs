//! The steady part of a flow, solved on the grid's cells.
//!
//! The layers sum to a wanted velocity u*. With q the rate of the inlets and goals, and w each
//! face's open share times its depth, the pressure solves ∇·(w ∇p) = ∇·(w u*) − q on a staggered
//! grid, and the current is u* − ∇p.

mod basin;
mod drainage;
mod layers;
mod sources;
mod wayfinding;

pub(crate) use basin::{Basin, beside_water, shores_around, water_cells};
use glam::{Vec2, Vec4};

use super::solver::{Convergence, Solution, System};
use super::{Edges, FlowSpec, Obstacle, Scene};
use crate::math::{Plane, SIDES, percentile};
use crate::{Grid, Result, check};

/// Headings are multiples of its inverse, so that the GPU's 16-bit copy is exact.
pub(super) const HEADING_STEPS: f32 = 32767.0;
const MOST_CELLS: usize = 1 << 26;

#[derive(Debug)]
pub(super) struct Current {
    /// At each cell's centre: the velocity, then the unit heading toward a goal, or zeros. Land
    /// beside water carries on from it, for bilinear look-ups.
    pub cells: Plane<Vec4>,
    /// The speed that 99% of the water does not exceed.
    pub typical_speed: f64,
    pub convergence: Convergence,
    /// The water cells in the goals.
    pub goals: Vec<(usize, usize)>,
}

/// Whether the scene has something that cannot be evaluated point by point.
pub(super) fn is_needed(spec: &FlowSpec, scene: &Scene) -> Result<bool> {
    let solved_layers = [
        ("guide", spec.guide.len()),
        ("downhill", spec.downhill.len()),
        ("file", if scene.grid.dimensions() == 2 { spec.file.len() } else { 0 }),
        ("inlet", spec.inlet.len()),
        ("goal", spec.goal.len()),
    ];
    if let Some((key, _)) = solved_layers.iter().find(|(_, count)| *count > 0) {
        check::that(scene.grid.dimensions() == 2, &format!("flow.{key}[0]"), "needs a 2D grid")?;
        return Ok(true);
    }
    Ok(scene.walls.is_some() && scene.peak_steady_speed() > 0.0)
}

/// A scene's pressure equation, and what turns its solution into a current.
pub(crate) struct Projection {
    basin: Basin,
    wanted: Plane<Vec2>,
    goals: Vec<sources::Patch>,
    /// Whether the flow leads to its goals.
    has_wayfinding: bool,
    pub system: System,
    notes: Vec<String>,
}

impl Projection {
    /// On its own, for benchmarks.
    pub(crate) fn of(spec: &FlowSpec, obstacles: &[Obstacle], grid: &Grid) -> Result<Self> {
        Self::new(spec, obstacles, &Scene::unsolved(spec, obstacles, grid, 0)?)
    }

    pub(super) fn new(spec: &FlowSpec, obstacles: &[Obstacle], scene: &Scene) -> Result<Self> {
        let grid = &scene.grid;
        check::that(
            grid.width() * grid.height() <= MOST_CELLS,
            "grid.size",
            "is too large to solve; the most is 8192 by 8192",
        )?;
        let basin = Basin::new(scene.walls.as_ref(), obstacles, spec.edges == Edges::Closed, grid)?;
        let in_flow = |error: crate::Error| error.under("flow");
        let (wanted, rain) = layers::wanted(spec, scene, &basin).map_err(in_flow)?;
        let mut notes = Vec::new();
        let (supply, goals) = sources::supply(spec, &basin, rain, &mut notes).map_err(in_flow)?;
        let system = basin.system(&wanted, supply);
        let has_wayfinding = spec.wayfinding > 0.0 && !goals.is_empty();
        Ok(Self { basin, wanted, goals, has_wayfinding, system, notes })
    }
}

impl Current {
    /// Adds to `notes` what the scene's author should know.
    pub(super) fn new(projection: Projection, (pressure, convergence): Solution, notes: &mut Vec<String>) -> Self {
        let Projection { basin, wanted, goals, has_wayfinding, system, notes: earlier_notes } = projection;
        notes.extend(earlier_notes);
        drop(system);
        let mut velocity = basin.velocity(&wanted, &pressure);
        let fastest_wanted = basin.wet_cells().map(|cell| wanted[cell].length()).fold(0.0, f32::max);
        drop((wanted, pressure));

        let mut speeds: Vec<_> = basin.wet_cells().map(|cell| velocity[cell].length()).collect();
        let mut typical_speed = percentile(&mut speeds, 0.99);
        // Otherwise the solver's own rounding would set the full scale, and fill the map.
        if typical_speed < 1e-3 * fastest_wanted {
            typical_speed = fastest_wanted;
            notes.push(
                "the layers leave 99% of the water still. Enclosed water cannot drift: it needs open edges, or a goal"
                    .to_owned(),
            );
        }

        let headings = has_wayfinding.then(|| wayfinding::headings(&basin, &goals));
        if let Some(headings) = &headings {
            notes.extend(wayfinding::note_on_narrows(headings));
            wayfinding::hold_in(&mut velocity, headings, &goals);
        }
        let carried = |plane: &Plane<Vec2>, cell| {
            if basin.water[cell] { plane[cell] } else { beside_water(plane, &basin.water, cell) }
        };
        let cells = velocity.like(|x, y| {
            let heading = headings.as_ref().map_or(Vec2::ZERO, |headings| carried(headings, (x, y)));
            let (velocity, heading) = (carried(&velocity, (x, y)), (heading * HEADING_STEPS).round() / HEADING_STEPS);
            Vec4::new(velocity.x, velocity.y, heading.x, heading.y)
        });
        Self {
            cells,
            typical_speed: typical_speed.into(),
            convergence,
            goals: goals.into_iter().flatten().map(|(cell, _)| cell).collect(),
        }
    }
}

impl Basin {
    /// The wanted velocity through a side of `cell`, outward.
    #[inline(always)]
    fn outward(wanted: &Plane<Vec2>, cell: (usize, usize), side: (isize, isize)) -> f64 {
        f64::from((wanted[cell] + wanted.beside(cell, side)).dot(Vec2::new(side.0 as f32, side.1 as f32))) / 2.0
    }

    /// `supply` is what wells up in each cell, in m²/s.
    fn system(&self, wanted: &Plane<Vec2>, supply: Plane<f64>) -> System {
        let link = |cell, side| (self.opening(cell, side) / self.spacing(side)) as f32;
        let inner =
            |side| wanted.like(|x, y| if wanted.neighbour((x, y), side).is_some() { link((x, y), side) } else { 0.0 });
        // The pressure is zero on an open border, half a cell from the centre.
        let mut ground = wanted.like(|x, y| {
            SIDES
                .into_iter()
                .filter(|&side| wanted.neighbour((x, y), side).is_none())
                .map(|side| 2.0 * link((x, y), side))
                .sum::<f32>()
        });
        // A closed body's pressure is free by a constant. Its rates balance, so nothing flows through a pin.
        for body in self.bodies.iter().filter(|body| !body.is_open) {
            ground[body.pin] = 1.0;
        }
        let rhs = supply.like(|x, y| {
            supply[(x, y)]
                - SIDES
                    .into_iter()
                    .map(|side| self.opening((x, y), side) * Self::outward(wanted, (x, y), side))
                    .sum::<f64>()
        });
        let (east, south) = (inner((1, 0)).texels, inner((0, 1)).texels);
        System { width: wanted.width, east, south, ground: ground.texels, rhs: rhs.texels }
    }

    /// The velocity at the centres of the water's cells, from that through their faces.
    fn velocity(&self, wanted: &Plane<Vec2>, pressure: &[f64]) -> Plane<Vec2> {
        let at = |(x, y): (usize, usize)| pressure[y * wanted.width + x];
        let through = |cell, side| {
            let beyond = wanted.neighbour(cell, side).map_or(-at(cell), at);
            Self::outward(wanted, cell, side) - (beyond - at(cell)) / self.spacing(side)
        };
        let along = |cell, ahead: (isize, isize)| {
            let behind = (-ahead.0, -ahead.1);
            let (front, back) = (self.opening(cell, ahead), self.opening(cell, behind));
            let mean = (front * through(cell, ahead) - back * through(cell, behind)) / (front + back).max(1e-30);
            if front > 0.0 && back > 0.0 {
                return mean as f32;
            }
            // A wall square across the cell stops the water; one that slants lets it slide past.
            let facing =
                self.distance.gradient(cell).normalize_or_zero().dot(Vec2::new(ahead.0 as f32, ahead.1 as f32));
            mean as f32 * (1.0 - facing.powi(4) / 2.0)
        };
        wanted.like(|x, y| {
            if self.water[(x, y)] { Vec2::new(along((x, y), (1, 0)), along((x, y), (0, 1))) } else { Vec2::ZERO }
        })
    }
}
