//! The velocity that a scene's layers ask for, before the projection.

use glam::{DVec2, Vec2};

use super::{Basin, drainage};
use crate::flow::{Downhill, Guide, Scene, reference};
use crate::math::{Plane, SIDES, Spline, along_segment, smoothstep};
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
        let mut add = |layer: &Plane<Vec2>| {
            sum.texels
                .iter_mut()
                .zip(&layer.texels)
                .for_each(|(sum, value)| *sum += *value)
        };
        check::each("guide", &spec.guide, |it| {
            guide(it, grid).map(|layer| add(&layer))
        })?;
        check::each("file", &spec.file, |painted| {
            check::speed("strength", painted.strength.length())?;
            let strength = painted.strength.truncate().as_vec2();
            let velocity = painted
                .velocity
                .plane("path", 2, grid, |texel| Vec2::from_slice(texel) * strength)?;
            add(&velocity.resized(grid.width(), grid.height()));
            Ok(())
        })?;
        let mut notes = Vec::new();
        let run_off = check::each("downhill", &spec.downhill, |it| {
            let layer = downhill(it, grid, &mut notes)?;
            add(&layer);
            Ok(it.rain.then_some(layer))
        })?;
        Ok(Self {
            velocity: sum,
            notes,
            run_off: run_off.into_iter().flatten().collect(),
        })
    }

    /// The rain that the downhill layers keep, in m²/s a cell.
    pub(super) fn rain(&self, basin: &Basin) -> Plane<f64> {
        let mut rain = self.velocity.zeros();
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

fn guide(guide: &Guide, grid: &Grid) -> Result<Plane<Vec2>> {
    check::length("width", guide.width)?;
    check::speed("speed", guide.speed)?;
    let path = Spline::new(guide.curve, &guide.points)?;

    // The speed is full out to a quarter of the width, and gone at three quarters. A guide narrower
    // than the cells is widened and slowed, so that it carries the same water.
    let width = guide.width.max(2.0 * grid.cell().truncate().max_element());
    let reach = 0.75 * width;
    let speed = (guide.speed * guide.width / width) as f32;
    let mut nearest = Plane::from_fn(grid.width(), grid.height(), grid.is_tiled(), |_, _| {
        (reach as f32, Vec2::ZERO)
    });
    let pieces = (8.0 * path.length() / width)
        .ceil()
        .clamp(16.0, 4096.0 * path.segments().len() as f64);
    let stations: Vec<_> = path
        .evenly(pieces as usize)
        .map(|t| (path.point(t), path.tangent(t)))
        .collect();
    for pair in stations.windows(2) {
        let (start, start_tangent) = pair[0];
        let (end, end_tangent) = pair[1];
        for offset in grid.images(start.min(end), start.max(end), reach)? {
            let start = start + offset;
            let end = end + offset;
            for (x, y) in grid.cells_between(start.min(end) - reach, start.max(end) + reach) {
                let along = along_segment(start, end, grid.center(x, y));
                let distance = grid.center(x, y).distance(start.lerp(end, along)) as f32;
                if distance < nearest[(x, y)].0 {
                    nearest[(x, y)] = (
                        distance,
                        start_tangent
                            .lerp(end_tangent, along)
                            .normalize_or_zero()
                            .as_vec2(),
                    );
                }
            }
        }
    }
    Ok(nearest.map(|(distance, tangent)| {
        tangent * speed * (1.0 - smoothstep(0.25, 0.75, distance / width as f32))
    }))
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
