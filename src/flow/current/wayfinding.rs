//! The best way to a goal from every cell, by the fast marching method (Sethian, 1996).

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::Vec2;

use super::Basin;
use super::sources::Patch;
use crate::flow::walls::SHORE_CELLS;
use crate::math::distance::arrival;
use crate::math::{Plane, SIDES};

type Cell = (usize, usize);

/// The unit direction of the quickest way to a goal; zero where there is none. Travel is slow near
/// the shore, so that the way keeps off it.
pub(super) fn headings(basin: &Basin, goals: &[Patch]) -> Plane<Vec2> {
    let time = travel_times(basin, goals);
    let descent = |cell: Cell, ahead: (isize, isize)| {
        let drop = |side| time.neighbour(cell, side).map_or(0.0, |next| (time[cell] - time[next]).max(0.0));
        let (forward, backward) = (drop(ahead), drop((-ahead.0, -ahead.1)));
        ((if forward >= backward { forward } else { -backward }) / basin.spacing(ahead)) as f32
    };
    time.like(|x, y| {
        let reached = time[(x, y)].is_finite();
        if reached {
            Vec2::new(descent((x, y), (1, 0)), descent((x, y), (0, 1))).normalize_or_zero()
        } else {
            Vec2::ZERO
        }
    })
}

fn travel_times(basin: &Basin, goals: &[Patch]) -> Plane<f64> {
    let cell_sides = basin.grid.cell().truncate();
    let slow_band = SHORE_CELLS * cell_sides.max_element();
    let mut time = basin.water.map(|_| f64::INFINITY);
    // Settled cells, and land, are never visited again.
    let mut open = basin.water.clone();
    // Times are not negative, so their bits order as they do.
    let mut front = BinaryHeap::new();
    let deepest = goals.iter().flatten().map(|&(_, distance)| distance).fold(0.0, f64::min);
    for &(cell, distance) in goals.iter().flatten() {
        (time[cell], open[cell]) = (time[cell].min(distance - deepest), false);
        front.push(Reverse((time[cell].to_bits(), cell.0 as u32, cell.1 as u32)));
    }
    while let Some(Reverse((bits, x, y))) = front.pop() {
        let cell = (x as usize, y as usize);
        if bits != time[cell].to_bits() {
            continue;
        }
        open[cell] = false;
        for next in SIDES.into_iter().filter_map(|side| open.neighbour(cell, side)).filter(|&next| open[next]) {
            let settled =
                |side| time.neighbour(next, side).filter(|&it| !open[it]).map_or(f64::INFINITY, |it| time[it]);
            let earliest = [settled((1, 0)).min(settled((-1, 0))), settled((0, 1)).min(settled((0, -1)))];
            let speed = (f64::from(basin.distance[next]) / slow_band).clamp(0.05, 1.0);
            let arrives = arrival(earliest, (cell_sides / speed).into());
            if arrives < time[next] {
                time[next] = arrives;
                front.push(Reverse((arrives.to_bits(), next.0 as u32, next.1 as u32)));
            }
        }
    }
    time
}

/// Stops water that is on its way to a goal from leaving by an open border.
pub(super) fn hold_in(velocity: &mut Plane<Vec2>, headings: &Plane<Vec2>, goals: &[Patch]) {
    let in_goals: Vec<_> = goals.iter().flatten().map(|&(cell, _)| (cell, velocity[cell])).collect();
    for cell in velocity.cells().filter(|&cell| headings[cell] != Vec2::ZERO) {
        for side in SIDES.into_iter().filter(|&side| headings.neighbour(cell, side).is_none()) {
            let (outward, held) = (Vec2::new(side.0 as f32, side.1 as f32), velocity[cell]);
            velocity[cell] -= outward * held.dot(outward).max(0.0);
        }
    }
    for (cell, free) in in_goals {
        velocity[cell] = free;
    }
}

/// A bilinear look-up cannot steer through a maze of channels one texel wide.
pub(super) fn note_on_narrows(headings: &Plane<Vec2>) -> Option<String> {
    let is_led = |cell, step| headings.beside(cell, step) != Vec2::ZERO;
    let has_room = |cell| {
        [(1, 1), (1, -1), (-1, 1), (-1, -1)]
            .into_iter()
            .any(|(dx, dy)| [(dx, 0), (0, dy), (dx, dy)].into_iter().all(|step| is_led(cell, step)))
    };
    let led = || headings.cells().filter(|&cell| headings[cell] != Vec2::ZERO);
    let share = led().filter(|&cell| !has_room(cell)).count() as f64 / led().count() as f64;
    (share > 0.02).then(|| format!("{:.0}% of the water is in channels one texel wide, which a map cannot steer through; enlarge the mask and the size three times", 100.0 * share))
}
