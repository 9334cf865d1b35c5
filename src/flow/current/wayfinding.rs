//! The best way to a goal from every cell, by the fast marching method (Sethian, 1996).

use glam::Vec2;

use super::Basin;
use super::front::Front;
use super::sources::Patch;
use crate::flow::walls::SHORE_CELLS;
use crate::math::distance::arrival;
use crate::math::{Plane, SIDES};

/// The speed of the fast marching front at the shore. It is 1 in open water.
const MIN_SPEED: f64 = 0.05;

/// The unit direction of the quickest way to a goal; zero where there is none. Travel is slow near
/// the shore, so that the way keeps off it.
pub(super) fn headings(basin: &Basin, goals: &[Patch]) -> Plane<Vec2> {
    let time = travel_times(basin, goals);
    let spacings = [(1, 0), (0, 1)].map(|side| basin.spacing(side));
    time.like_rows(|y, headings| {
        let [above, row, below] = [-1, 0, 1].map(|step| time.row_beside(y, step));
        for (x, here) in row
            .iter()
            .map(|time| time.settled())
            .enumerate()
            .filter(|(_, here)| here.is_finite())
        {
            let descent = |ahead: Time, behind: Time, spacing: f64| {
                let [forward, backward] =
                    [ahead, behind].map(|next| here - next.earlier(row[x]).settled());
                ((if forward >= backward {
                    forward
                } else {
                    -backward
                }) / spacing) as f32
            };
            let [left, right] = time.columns_beside(x);
            let slope = Vec2::new(
                descent(row[right], row[left], spacings[0]),
                descent(below[x], above[x], spacings[1]),
            );
            headings[x] = slope.normalize_or_zero();
        }
    })
}

/// When the front reaches a cell: the bits of a time once that is settled, and until then those of
/// minus a guess. So one word holds all that is known, and any guess orders after every time.
#[derive(Clone, Copy, PartialEq)]
struct Time(u64);

impl Time {
    const NEVER: Self = Self::settle(f64::INFINITY);

    const fn settle(time: f64) -> Self {
        Self(time.to_bits())
    }

    fn guess(time: f64) -> Self {
        Self((-time).to_bits())
    }

    /// Whether this time is still tentative, and later than `time`.
    fn is_later_than(self, time: f64) -> bool {
        self.0 > Self::guess(time).0
    }

    fn earlier(self, other: Self) -> Self {
        Self(self.0.min(other.0))
    }

    /// The arrival time once it is final, and until then infinity.
    fn settled(self) -> f64 {
        f64::from_bits(self.earlier(Self::NEVER).0)
    }
}

fn travel_times(basin: &Basin, goals: &[Patch]) -> Plane<Time> {
    let cell_sides = basin.grid.cell().truncate();
    let slow_band = SHORE_CELLS * cell_sides.max_element();
    // On this thread alone. While it waited for another, it could take up the whole of a solve that
    // runs beside it.
    let unreached = |&is_water: &bool| {
        if is_water {
            Time::guess(f64::INFINITY)
        } else {
            Time::NEVER
        }
    };
    let Plane {
        width,
        height,
        wraps,
        texels: ref water,
    } = basin.water;
    let mut time = Plane {
        width,
        height,
        wraps,
        texels: water.iter().map(unreached).collect(),
    };
    let mut front = Front::new(cell_sides.max_element() / MIN_SPEED);
    let deepest = goals
        .iter()
        .flatten()
        .map(|&(_, distance)| distance)
        .fold(0.0, f64::min);
    for &(cell, distance) in goals.iter().flatten() {
        time[cell] = time[cell].earlier(Time::settle((distance - deepest).abs()));
        front.push(time[cell].settled(), cell);
    }
    let is_current = |time: &Plane<Time>, arrives, cell| {
        [Time::guess(arrives), Time::settle(arrives)].contains(&time[cell])
    };
    while let Some((arrived, cell)) = front.pop(|arrives, cell| is_current(&time, arrives, cell)) {
        time[cell] = Time::settle(arrived);
        for side in SIDES {
            // Past an edge a read lands on the cell itself, which changes nothing.
            let next = time.resolve(cell.0 as isize + side.0, cell.1 as isize + side.1);
            if !time[next].is_later_than(arrived) {
                continue;
            }
            let earlier = |a, b| time.beside(next, a).earlier(time.beside(next, b)).settled();
            let earliest = [earlier((1, 0), (-1, 0)), earlier((0, 1), (0, -1))];
            let from_shore = f64::from(basin.distance[next]);
            let crossing = if from_shore < slow_band {
                cell_sides / (from_shore / slow_band).max(MIN_SPEED)
            } else {
                cell_sides
            };
            let arrives = arrival(earliest, crossing.into());
            if time[next].is_later_than(arrives) {
                time[next] = Time::guess(arrives);
                front.push(arrives, next);
            }
        }
    }
    time
}

/// Stops water that is on its way to a goal from leaving by an open border.
pub(super) fn hold_in(velocity: &mut Plane<Vec2>, headings: &Plane<Vec2>, goals: &[Patch]) {
    let in_goals: Vec<_> = goals
        .iter()
        .flatten()
        .map(|&(cell, _)| (cell, velocity[cell]))
        .collect();
    for (cell, side) in velocity
        .border()
        .filter(|&(cell, _)| headings[cell] != Vec2::ZERO)
    {
        let outward = Vec2::new(side.0 as f32, side.1 as f32);
        let held = velocity[cell];
        velocity[cell] -= outward * held.dot(outward).max(0.0);
    }
    for (cell, free) in in_goals {
        velocity[cell] = free;
    }
}

/// A bilinear look-up cannot steer through a maze of channels one texel wide.
pub(super) fn note_on_narrows(headings: &Plane<Vec2>) -> Option<String> {
    let is_led = headings.like_rows(|y, row: &mut [bool]| {
        row.iter_mut()
            .zip(headings.row(y))
            .for_each(|(is_led, &heading)| *is_led = heading != Vec2::ZERO);
    });
    let mut led = 0u32;
    let mut cramped = 0u32;
    for y in 0..is_led.height {
        let [above, row, below] = [-1, 0, 1].map(|step| is_led.row_beside(y, step));
        for x in (0..row.len()).filter(|&x| row[x]) {
            let has_room_toward =
                |side: usize| row[side] && ((above[x] && above[side]) || (below[x] && below[side]));
            led += 1;
            cramped += u32::from(!is_led.columns_beside(x).into_iter().any(has_room_toward));
        }
    }
    let share = f64::from(cramped) / f64::from(led);
    (share > 0.02).then(|| {
        format!(
            "{:.0}% of the water is in channels one texel wide, which a map cannot steer through; \
         enlarge the mask and the size three times",
            100.0 * share
        )
    })
}

/// Wayfinding takes away all of a layer that leads away from the goal. That is half of any vortex.
pub(super) fn note_on_overruled(
    headings: &Plane<Vec2>,
    wanted: &Plane<Vec2>,
    layers: &[&str],
) -> Option<String> {
    /// Less than this share of the water that the layers move is not worth a note.
    const MIN_SHARE: f64 = 0.1;
    if layers.is_empty() {
        return None;
    }
    let mut moved = 0u32;
    let mut opposed = 0u32;
    for (&heading, &velocity) in headings.texels.iter().zip(&wanted.texels) {
        moved += u32::from(heading != Vec2::ZERO && velocity != Vec2::ZERO);
        opposed += u32::from(heading.dot(velocity) < 0.0);
    }
    let layers = if layers.contains(&"flow.vortex") {
        "flow.vortex".to_owned()
    } else if f64::from(opposed) > MIN_SHARE * f64::from(moved) {
        layers.join(" and ")
    } else {
        return None;
    };
    Some(format!(
        "wayfinding keeps all the water moving toward a goal, so it erases the part of {layers} that runs the other way; set flow.wayfinding = 0 to keep that"
    ))
}
