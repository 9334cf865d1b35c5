//! Measures of any flow map, made here or not.

use std::collections::VecDeque;

use glam::{DVec2, Vec2};
use rayon::prelude::*;
use serde::Serialize;

use super::companion::derivatives;
use super::seam;
use crate::flow::Edges;
use crate::flow::current::water_cells;
use crate::math::{Plane, SIDES, percentile};
use crate::{Field, Flow, Result};

/// About this many drifters are released.
const DRIFTERS: usize = 2000;
/// A drifter's step, in texels.
const STRIDE: f64 = 0.25;

/// What a flow map's vectors are like.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Measures {
    /// Its texels along each axis, x first.
    pub size: Vec<usize>,
    /// The median speed of the texels that move, in the map's unit.
    pub median_speed: f32,
    /// The 99th percentile of those speeds.
    pub p99_speed: f32,
    /// The highest speed.
    pub top_speed: f32,
    /// The share of the texels that do not move.
    pub still_share: f64,
    /// The divergence's size beside that of its two terms: 0 if water is kept, about 1 if it is
    /// not.
    pub relative_divergence: f64,
    /// Across each axis: the mean jump from one edge to the other, in mean steps between
    /// neighbours, or in the steps beside the edges where those are larger. A map that tiles has about 1.
    pub seam_error: Vec<f64>,
    /// How it fits its scene, if a recipe was given.
    pub scene: Option<SceneMeasures>,
}

/// How a flow map fits the obstacles and the goal of its scene.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct SceneMeasures {
    /// The share of the shore at which a bilinear look-up points into the wall by over a tenth of
    /// the 99th percentile speed.
    pub into_walls_share: f64,
    /// The highest speed into a wall, as a share of the 99th percentile speed.
    pub into_walls_worst: f32,
    /// How many drifters were released. A drifter is a point that the map carries along.
    pub drifters: usize,
    /// The share of them that reach the goal, if there is one.
    pub reached_share: Option<f64>,
    /// The share that run aground.
    pub aground_share: f64,
    /// The share that leave the map.
    pub left_share: f64,
}

/// Measures a 2D map. `flow`, if it is given, must be on a grid of the map's size.
pub(crate) fn measure(velocity: &Field, flow: Option<&Flow>) -> Result<Measures> {
    let width = velocity.width();
    let height = velocity.shape()[0];
    let velocity = Plane::from_fn(
        width,
        height,
        flow.is_some_and(|flow| flow.grid().is_tiled()),
        |x, y| Vec2::from_slice(velocity.at(x, y)),
    );
    let shore = flow
        .map(|flow| water_cells(flow.scene.walls.as_ref(), flow.grid()))
        .transpose()?;
    let water = shore.as_ref().map_or_else(
        || velocity.map(|velocity| velocity != Vec2::ZERO),
        |(_, water)| water.clone(),
    );
    let moving = || {
        velocity
            .cells()
            .filter(|&cell| water[cell] && velocity[cell] != Vec2::ZERO)
    };
    let mut speeds: Vec<_> = moving().map(|cell| velocity[cell].length()).collect();
    let [median_speed, p99_speed, top_speed] =
        [0.5, 0.99, 1.0].map(|share| percentile(&mut speeds, share));
    let sides = flow.map_or(Vec2::ONE, |flow| flow.grid().cell().truncate().as_vec2());
    Ok(Measures {
        size: vec![width, height],
        median_speed,
        p99_speed,
        top_speed,
        still_share: 1.0 - speeds.len() as f64 / velocity.texels.len() as f64,
        relative_divergence: relative_divergence(&velocity, &water, sides),
        seam_error: [0, 1].map(|axis| seam_error(&velocity, axis)).to_vec(),
        scene: flow.zip(shore).map(|(flow, (distance, water))| {
            in_scene(&velocity, flow, &distance, &water, p99_speed)
        }),
    })
}

/// Measures the divergence by the flux through squares of 8 texels, so that the steps of 8-bit
/// codes mostly cancel.
fn relative_divergence(velocity: &Plane<Vec2>, water: &Plane<bool>, sides: Vec2) -> f64 {
    let block = (velocity.width.min(velocity.height) / 16).clamp(1, 8);
    let mut net = 0.0;
    let mut gross = 0.0;
    for (left, top) in velocity.cells().filter(|&(x, y)| {
        x % block == 0
            && y % block == 0
            && x + block <= velocity.width
            && y + block <= velocity.height
    }) {
        let cells = || (0..block * block).map(|index| (left + index % block, top + index / block));
        if cells().all(|cell| SIDES.into_iter().all(|side| water.beside(cell, side))) {
            let stretch: Vec2 = cells()
                .map(|cell| derivatives(velocity, cell, sides, |_| true))
                .map(|[x, y]| Vec2::new(x.x, y.y))
                .sum();
            net += f64::from(stretch.element_sum().abs());
            gross += f64::from(stretch.abs().element_sum());
        }
    }
    if gross > 0.0 { net / gross } else { 0.0 }
}

fn seam_error(velocity: &Plane<Vec2>, axis: usize) -> f64 {
    let mut jumps = vec![0.0; [velocity.width, velocity.height][axis]];
    for (x, y) in velocity.cells() {
        let next = (
            (x + 1 - axis) % velocity.width,
            (y + axis) % velocity.height,
        );
        jumps[[x, y][axis]] += seam::jump(
            velocity[(x, y)].extend(0.0),
            velocity[next].extend(0.0),
            axis,
        );
    }
    seam::seam_error(&jumps)
}

#[derive(Clone, Copy, PartialEq)]
enum Outcome {
    Reached,
    Aground,
    Left,
    Afloat,
}

fn in_scene(
    velocity: &Plane<Vec2>,
    flow: &Flow,
    distance: &Plane<f32>,
    water: &Plane<bool>,
    typical: f32,
) -> SceneMeasures {
    let center = |(x, y): (usize, usize)| DVec2::new(x as f64, y as f64) + 0.5;
    let sides = flow.grid().cell().truncate();
    let inward = |cell| {
        let normal = (distance.gradient(cell).as_dvec2() / sides).normalize_or_zero();
        let at_wall = center(cell) - normal * f64::from(distance[cell]) / sides;
        -velocity.bilinear(at_wall).dot(normal.as_vec2()) / typical.max(f32::MIN_POSITIVE)
    };
    let is_shore = |&cell: &(usize, usize)| {
        water[cell] && SIDES.into_iter().any(|side| !water.beside(cell, side))
    };
    let mut inward: Vec<_> = water.cells().filter(is_shore).map(inward).collect();
    if flow.layers().edges == Edges::Closed {
        let into_edge = |(cell, (dx, dy)): (_, (isize, isize))| {
            velocity[cell].dot(Vec2::new(dx as f32, dy as f32)) / typical.max(f32::MIN_POSITIVE)
        };
        inward.extend(
            water
                .border()
                .filter(|&(cell, _)| water[cell])
                .map(into_edge),
        );
    }

    let goals = flow
        .scene
        .current
        .as_ref()
        .map_or(&[][..], |current| &current.goals);
    let steps_to_goal = steps_from(goals, water);
    let starts: Vec<_> = water
        .cells()
        .filter(|&cell| {
            if goals.is_empty() {
                water[cell]
            } else {
                steps_to_goal[cell] != u32::MAX
            }
        })
        .collect();
    let farthest = steps_to_goal
        .texels
        .iter()
        .copied()
        .filter(|&steps| steps != u32::MAX)
        .max()
        .map_or(0.0, f64::from);
    let most_steps = ((20.0 * farthest + 200.0) / STRIDE) as u64;
    let drift = |drifter: usize| {
        // The golden ratio spreads the starts with no pattern along the rows.
        let pick = if starts.len() <= DRIFTERS {
            drifter
        } else {
            ((drifter as f64 * 0.618_033_988_749_895).fract() * starts.len() as f64) as usize
        };
        let mut point = center(starts[pick]);
        let heading =
            |point| (velocity.bilinear(point).as_dvec2() / sides).normalize_or_zero() * STRIDE;
        for _ in 0..most_steps {
            match steps_to_goal.nearest(point) {
                0 => return Outcome::Reached,
                // A wall too thin to cover a centre is a land texel with a positive distance.
                _ if distance.bilinear(point) < 0.0
                    || (!water.nearest(point) && distance.nearest(point) > 0.0) =>
                {
                    return Outcome::Aground;
                }
                _ if !water.wraps
                    && (point.min_element() < 0.0
                        || point.x > water.width as f64
                        || point.y > water.height as f64) =>
                {
                    return Outcome::Left;
                }
                _ => point += heading(point + heading(point) / 2.0),
            }
        }
        Outcome::Afloat
    };
    let outcomes: Vec<_> = (0..starts.len().min(DRIFTERS))
        .into_par_iter()
        .map(drift)
        .collect();
    let share = |outcome| {
        outcomes.iter().filter(|&&it| it == outcome).count() as f64 / outcomes.len().max(1) as f64
    };
    SceneMeasures {
        into_walls_share: inward.iter().filter(|&&part| part > 0.1).count() as f64
            / inward.len().max(1) as f64,
        into_walls_worst: inward.iter().copied().fold(0.0, f32::max),
        drifters: outcomes.len(),
        reached_share: (!goals.is_empty()).then(|| share(Outcome::Reached)),
        aground_share: share(Outcome::Aground),
        left_share: share(Outcome::Left),
    }
}

/// The steps from each water texel to the nearest goal; `u32::MAX` where there is no way.
fn steps_from(goals: &[(usize, usize)], water: &Plane<bool>) -> Plane<u32> {
    let mut steps = water.map(|_| u32::MAX);
    let mut front = goals.iter().copied().collect::<VecDeque<_>>();
    goals.iter().for_each(|&cell| steps[cell] = 0);
    while let Some(cell) = front.pop_front() {
        for next in SIDES
            .into_iter()
            .filter_map(|side| water.neighbour(cell, side))
        {
            if water[next] && steps[next] == u32::MAX {
                steps[next] = steps[cell] + 1;
                front.push_back(next);
            }
        }
    }
    steps
}

/// Why a map of RGB shares seems to have been through an sRGB curve, if it does.
pub(crate) fn srgb_mistake(pixels: &Field) -> Option<String> {
    let to_linear: fn(f32) -> f32 = |c| {
        if c <= 0.04045 {
            c / 12.92
        } else {
            ((c + 0.055) / 1.055).powf(2.4)
        }
    };
    let to_srgb: fn(f32) -> f32 = |c| {
        if c <= 0.003_130_8 {
            c * 12.92
        } else {
            1.055 * c.powf(1.0 / 2.4) - 0.055
        }
    };
    let count = pixels.samples().len() as f32;
    let share_at = |level: f32, channels: std::ops::Range<usize>| {
        pixels
            .samples()
            .filter(|pixel| {
                pixel[channels.clone()]
                    .iter()
                    .all(|value| (value - level).abs() < 1.6 / 255.0)
            })
            .count() as f32
            / count
    };
    // A blue channel that is all a half, as in eddyline's own maps, shows that no curve was
    // applied.
    if share_at(0.5, 2..3) > 0.99 {
        return None;
    }
    let decoded = |curve: fn(f32) -> f32| {
        Plane::from_fn(pixels.width(), pixels.shape()[0], false, |x, y| {
            Vec2::from_slice(pixels.at(x, y)).map(curve) * 2.0 - 1.0
        })
    };
    let mean = |plane: &Plane<Vec2>| {
        (plane
            .texels
            .iter()
            .map(|velocity| velocity.as_dvec2())
            .sum::<DVec2>()
            / f64::from(count))
        .as_vec2()
    };
    let divergence =
        |plane: &Plane<Vec2>| relative_divergence(plane, &plane.map(|_| true), Vec2::ONE);
    let stored = decoded(|value| value);
    [
        ("encoded to", to_srgb, to_linear),
        ("decoded from", to_linear, to_srgb),
    ]
    .into_iter()
    .find_map(|(verb, curve, undo)| {
        let still = curve(0.5);
        let undone = decoded(undo);
        let is_centred = mean(&stored).abs().min_element() > 0.25
            && mean(&undone).length() < 0.3 * mean(&stored).length();
        let has_still_water =
            share_at(still, 0..2) > 0.02 && share_at(still, 0..2) > 4.0 * share_at(0.5, 0..2);
        let is_likely = share_at(still, 2..3) > 0.99
            || is_centred
            || has_still_water
            || divergence(&undone) < 0.6 * divergence(&stored) - 0.01;
        is_likely.then(|| {
            format!(
                "its values look {verb} sRGB, which moves still water from 128 to {:.0}",
                still * 255.0
            )
        })
    })
}
