//! The velocity that a scene's layers ask for, before the projection.

use glam::{DVec2, Vec2};

use super::guide::guide;
use super::{Basin, drainage};
use crate::flow::weight::Weight;
use crate::flow::{Downhill, Scene, reference};
use crate::math::{Plane, SIDES};
use crate::terrain::terraces;
use crate::{Grid, Result, check};

/// The speed of a full stream in a valley, as a multiple of the run-off on the slopes.
const STREAM_SPEED: f32 = 2.0;

/// What the layers ask for at each cell's centre, whatever the obstacles.
#[derive(Debug)]
pub(super) struct Wanted {
    /// The sum of all the layers' velocities, in m/s.
    pub velocity: Plane<Vec2>,
    /// The downhill layers that keep their rain.
    run_off: Vec<Plane<Vec2>>,
    /// Each other masked layer before its mask, and the mask's weights.
    masked: Vec<(Plane<Vec2>, Plane<f32>)>,
    /// What the scene's author should know of the layers.
    pub notes: Vec<String>,
}

impl Wanted {
    pub(super) fn new(scene: &Scene) -> Result<Self> {
        let Scene { spec, grid, .. } = scene;
        let steady = |x, y| {
            reference::steady(scene, grid.center(x, y).extend(0.0))
                .truncate()
                .as_vec2()
        };
        let mut sum = Plane::from_rows(grid.width(), grid.height(), grid.is_tiled(), |y, row| {
            if scene.vortices.is_empty() {
                row.fill(steady(0, y));
            } else {
                row.iter_mut()
                    .enumerate()
                    .for_each(|(x, velocity)| *velocity = steady(x, y));
            }
        });
        let mut masked = Vec::new();
        // Gives back a layer that keeps its rain, under its mask.
        let mut add = |layer: Plane<Vec2>, weight: Option<&Weight>, keeps_rain: bool| {
            let weights = weight
                .map(|weight| layer.like(|x, y| weight.at(grid.center(x, y).extend(0.0)).0 as f32));
            let weighted = weights
                .as_ref()
                .map(|weights| layer.like(|x, y| layer[(x, y)] * weights[(x, y)]));
            let own = weighted.as_ref().unwrap_or(&layer);
            sum.texels
                .iter_mut()
                .zip(&own.texels)
                .for_each(|(sum, value)| *sum += *value);
            if keeps_rain {
                return Some(weighted.unwrap_or(layer));
            }
            masked.extend(weights.map(|weights| (layer, weights)));
            None
        };
        for layer in &scene.blobs {
            let velocity = |x, y| {
                layer
                    .unmasked(grid.center(x, y).extend(0.0))
                    .truncate()
                    .as_vec2()
            };
            add(
                Plane::from_fn(grid.width(), grid.height(), grid.is_tiled(), velocity),
                layer.weight.as_ref(),
                false,
            );
        }
        check::each("guide", &spec.guide, |it| {
            Ok(add(
                guide(it, grid)?,
                Weight::of(&it.mask, grid)?.as_ref(),
                false,
            ))
        })?;
        check::each("file", &spec.file, |painted| {
            check::speed("strength", painted.strength.length())?;
            let strength = painted.strength.truncate().as_vec2();
            let velocity = painted
                .velocity
                .plane("path", 2, grid, |texel| Vec2::from_slice(texel) * strength)?;
            let velocity = velocity.resized(grid.width(), grid.height());
            Ok(add(
                velocity,
                Weight::of(&painted.mask, grid)?.as_ref(),
                false,
            ))
        })?;
        let mut notes = Vec::new();
        let run_off = check::each("downhill", &spec.downhill, |it| {
            Ok(add(
                downhill(it, grid, &mut notes)?,
                Weight::of(&it.mask, grid)?.as_ref(),
                it.rain,
            ))
        })?;
        Ok(Self {
            velocity: sum,
            notes,
            masked,
            run_off: run_off.into_iter().flatten().collect(),
        })
    }

    /// The rain that the downhill layers keep, in m²/s a cell. Water also wells up and drains in a
    /// mask's feather, so that the solve does not carry the layer on past it.
    pub(super) fn rain(&self, basin: &Basin) -> Plane<f64> {
        let mut rain = self.velocity.zeros();
        for (layer, weights) in &self.masked {
            for cell in basin.open_cells() {
                let through = |side: (isize, isize)| {
                    let outward = layer
                        .beside(cell, side)
                        .dot(Vec2::new(side.0 as f32, side.1 as f32));
                    basin.opening(cell, side)
                        * f64::from(outward * (weights.beside(cell, side) - weights[cell]) / 2.0)
                };
                rain[cell] += SIDES.into_iter().map(through).sum::<f64>();
            }
        }
        for layer in &self.run_off {
            for cell in basin.open_cells() {
                // What runs off a bank is kept too. What runs into one is no drain, and the
                // projection turns it.
                let through = |speed: &dyn Fn((isize, isize)) -> f64| {
                    SIDES
                        .into_iter()
                        .map(|side| basin.opening(cell, side) * speed(side))
                        .sum::<f64>()
                };
                let into_wall = -through(&|(dx, dy)| {
                    layer[cell].as_dvec2().dot(DVec2::new(dx as f64, dy as f64))
                });
                rain[cell] +=
                    through(&|side| Basin::outward(layer, cell, side)) + into_wall.max(0.0);
            }
        }
        rain
    }
}

fn downhill(layer: &Downhill, grid: &Grid, notes: &mut Vec<String>) -> Result<Plane<Vec2>> {
    check::speed("speed", layer.speed)?;
    let heights = layer.height_map.heights("height_map", grid)?;
    let reduction = layer.height_map.reduction(grid);
    notes.extend(reduction.map(|it| format!("the height map of flow.downhill {}", it.note())));
    let texel = grid.extent().truncate() / DVec2::new(heights.width as f64, heights.height as f64);
    let smoothing = layer.smoothing.unwrap_or(2.0 * texel.max_element());
    check::within(
        "smoothing",
        smoothing,
        0.0..=2.0 * grid.extent().max_element(),
    )?;

    // The slopes are blurred and not the heights, whose blur would flatten the map's border.
    let radius = (smoothing / texel.max_element() / 2.0).round() as usize;
    // The blur evens out steps up to about half as wide again as itself.
    let evened = 1.5 * (2 * radius.max(1) + 1) as f32;
    if let Some(width) = reduction
        .is_none()
        .then(|| terraces::step_width(&layer.height_map, evened))
        .flatten()
    {
        let cure = (f64::from(width) * texel.max_element()) as f32;
        notes.push(format!("the height map of flow.downhill has steps {width} texels wide, from too few bits, so the water runs in stripes; export it with 16 bits, or set smoothing = {cure}"));
    }
    let [x_slope, y_slope] = [0, 1].map(|axis| {
        heights
            .like(|x, y| heights.gradient((x, y))[axis] / texel[axis] as f32)
            .blurred(radius)
    });
    let slope = heights.like(|x, y| Vec2::new(x_slope[(x, y)], y_slope[(x, y)]));
    // Chézy's law: the speed goes as the root of the slope.
    let mean_slope = slope
        .texels
        .iter()
        .map(|slope| slope.as_dvec2().length())
        .sum::<f64>()
        / slope.texels.len() as f64;
    let velocity = |slope: DVec2| {
        -slope.normalize_or_zero() * layer.speed * (slope.length() / mean_slope.max(1e-300)).sqrt()
    };
    let streams = drainage::streams(&heights.blurred(radius), texel.as_vec2(), radius.max(1));
    let sum = slope.like(|x, y| {
        let stream = streams[(x, y)];
        let run_off = velocity(slope[(x, y)].as_dvec2()).as_vec2();
        run_off * (1.0 - stream.length()) + STREAM_SPEED * layer.speed as f32 * stream
    });
    Ok(sum.resized(grid.width(), grid.height()))
}
