//! A stream along a curve, on the grid's cells.

use glam::{DVec2, Vec2};

use crate::flow::Guide;
use crate::math::{Plane, Spline, along_segment, smoothstep};
use crate::{Grid, Result, check};

/// The speed is full out to the first of these shares of the width, and gone at the second.
const FEATHER: [f32; 2] = [0.25, 0.75];

#[derive(Clone, Copy)]
struct Station {
    point: DVec2,
    tangent: DVec2,
    width: f64,
    speed: f64,
}

pub(super) fn guide(guide: &Guide, grid: &Grid) -> Result<Plane<Vec2>> {
    // Each cell's distance from the curve in widths, and the velocity on the curve there.
    let mut nearest = Plane::from_fn(grid.width(), grid.height(), grid.is_tiled(), |_, _| {
        (FEATHER[1], Vec2::ZERO)
    });
    for &[first, second] in stations(guide, grid)?.array_windows() {
        let reach = f64::from(FEATHER[1]) * first.width.max(second.width);
        for offset in grid.images(
            first.point.min(second.point),
            first.point.max(second.point),
            reach,
        )? {
            let start = first.point + offset;
            let end = second.point + offset;
            for (x, y) in grid.cells_between(start.min(end) - reach, start.max(end) + reach) {
                let along = along_segment(start, end, grid.center(x, y));
                let between = |first: f64, second: f64| (first + along * (second - first)) as f32;
                let distance = grid.center(x, y).distance(start.lerp(end, along)) as f32;
                let widths = distance / between(first.width, second.width);
                if widths < nearest[(x, y)].0 {
                    let tangent = first
                        .tangent
                        .lerp(second.tangent, along)
                        .normalize_or_zero();
                    nearest[(x, y)] = (
                        widths,
                        tangent.as_vec2() * between(first.speed, second.speed),
                    );
                }
            }
        }
    }
    Ok(nearest
        .map(|(widths, velocity)| velocity * (1.0 - smoothstep(FEATHER[0], FEATHER[1], widths))))
}

fn stations(guide: &Guide, grid: &Grid) -> Result<Vec<Station>> {
    let given = |list: &[f64], one: f64| {
        if list.is_empty() {
            vec![one]
        } else {
            list.to_vec()
        }
    };
    let widths = given(&guide.widths, guide.width);
    let speeds = given(&guide.speeds, guide.speed);
    widths
        .iter()
        .try_for_each(|&width| check::length("width", width))?;
    speeds
        .iter()
        .try_for_each(|&speed| check::speed("speed", speed))?;
    let path = Spline::new(guide.curve, &guide.points)?;
    let widths = path.at_each_point("width", &widths)?;
    let speeds = path.at_each_point("speed", &speeds)?;

    // Where it is narrower than the cells it is widened and slowed, so that it carries the same water.
    let least = 2.0 * grid.cell().truncate().max_element();
    let narrowest = widths.iter().copied().fold(f64::MAX, f64::min).max(least);
    let pieces = (8.0 * path.length() / narrowest)
        .ceil()
        .clamp(16.0, 4096.0 * path.segments().len() as f64);
    let station = |t: f64| {
        let width = path.between(&widths, t);
        Station {
            point: path.point(t),
            tangent: path.tangent(t),
            width: width.max(least),
            speed: path.between(&speeds, t) * width / width.max(least),
        }
    };
    Ok(path.evenly(pieces as usize).map(station).collect())
}
