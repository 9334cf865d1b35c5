//! The texels at the shore, set so that bilinear look-ups behave.
//!
//! Land beside water carries the flow on, and leans it a little toward the water. That keeps a
//! drifter off the smooth shore.
//!
//! A wall one texel thick has no side to lean to, and a current's drifters should not clip even the
//! corner of a land texel. Those get constraints. Along the side between a land texel and a water
//! one, the look-up is linear from the side's middle, where it is the mean of two texels, to each
//! end, where it is the mean of four. If it points into the water at those three places, nothing
//! that follows it can cross that side.

use glam::Vec2;

use crate::flow::current::shores_around;
use crate::flow::{Edges, Scene};
use crate::math::{Plane, SIDES};

type Cell = (usize, usize);

/// How far land leans the flow toward the water, as a share of its speed.
const OFFSHORE_BIAS: f32 = 0.3;
/// A soft constraint may only turn its land texel further from the land, by up to this share of
/// full scale.
const MAX_SOFT_CHANGE: f32 = 0.15;
const ROUNDS: u32 = 24;

/// The mean of the texels must have a positive part along `away`.
struct Constraint {
    texels: [Cell; 4],
    away: Vec2,
    /// Whether it must hold, even if that turns the water.
    is_hard: bool,
}

/// `velocity` must already carry on into the land.
pub(super) fn prepare(
    velocity: &mut Plane<Vec2>,
    water: &Plane<bool>,
    distance: &Plane<f32>,
    scene: &Scene,
) {
    if scene.walls.is_none() {
        return;
    }
    let full_scale = scene.max_speed as f32;
    let sides = scene.grid.cell().truncate().as_vec2();
    // Each limit is a texel, its starting value, and the direction in which it may change.
    let mut constraints = Vec::new();
    let mut limits = Vec::new();
    for land in water.cells().filter(|&cell| !water[cell]) {
        let shores = shores_around(water, land);
        let mut carried = velocity[land];
        let normal = if shores == 1 {
            (distance.gradient(land) / sides).normalize_or_zero()
        } else {
            Vec2::ZERO
        };
        if shores == 1 {
            let leaned = carried
                + normal * (OFFSHORE_BIAS * carried.length() - 2.0 * carried.dot(normal).min(0.0));
            carried = leaned.clamp_length_max(full_scale.max(carried.length()));
        }
        velocity[land] = carried;
        if shores > 1 || (shores == 1 && scene.current.is_some()) {
            // At a corner whose true shore runs along the texel's sides, the constraints only say
            // what is so.
            let is_square = |&side: &(isize, isize)| {
                water.beside(land, side)
                    && distance.beside(land, side) - distance[land]
                        > 0.8 * sides[side.1.unsigned_abs()]
            };
            let is_hard =
                shores > 1 || scene.floor > 0.0 || SIDES.into_iter().filter(is_square).count() > 1;
            constraints.extend(constraints_of(water, land, is_hard));
            if !is_hard {
                limits.push((land, carried, normal));
            }
        }
    }
    let is_closed = scene.spec.edges == Edges::Closed;
    // Land alone gives way first, and water only where that was not enough.
    for water_gives in [false, true] {
        for _ in 0..ROUNDS {
            constraints.iter().for_each(|constraint| {
                constraint.enforce(
                    velocity,
                    water,
                    full_scale,
                    water_gives && constraint.is_hard,
                )
            });
            for &(cell, start, normal) in &limits {
                velocity[cell] = start
                    + normal
                        * (velocity[cell] - start)
                            .dot(normal)
                            .clamp(0.0, MAX_SOFT_CHANGE * full_scale);
            }
            if is_closed {
                hold_in(velocity, full_scale);
            }
        }
    }
}

/// A look-up past the last centre repeats the border's texel, so at a closed edge that must not point
/// out. Zero lies between two codes, and moving water takes the inner one.
fn hold_in(velocity: &mut Plane<Vec2>, full_scale: f32) {
    for (cell, (dx, dy)) in velocity.border() {
        let outward = Vec2::new(dx as f32, dy as f32);
        let held = velocity[cell];
        let margin = (full_scale / 255.0).min(held.length() / 2.0);
        velocity[cell] -= outward * (held.dot(outward) + margin).max(0.0);
    }
}

fn constraints_of(
    water: &Plane<bool>,
    land: Cell,
    is_hard: bool,
) -> impl Iterator<Item = Constraint> {
    let at = move |x: isize, y: isize| water.resolve(land.0 as isize + x, land.1 as isize + y);
    SIDES
        .into_iter()
        .filter(move |&side| water.beside(land, side))
        .flat_map(move |(dx, dy)| {
            [-1, 0, 1].map(|end| Constraint {
                texels: [
                    land,
                    at(dx, dy),
                    at(end * dy, end * dx),
                    at(dx + end * dy, dy + end * dx),
                ],
                away: Vec2::new(dx as f32, dy as f32),
                is_hard,
            })
        })
}

impl Constraint {
    /// One step of Kaczmarz's method, on the vectors as encoding will clip them.
    fn enforce(
        &self,
        velocity: &mut Plane<Vec2>,
        water: &Plane<bool>,
        full_scale: f32,
        water_gives: bool,
    ) {
        let mut sum = 0.0;
        let mut fastest = 0f32;
        for cell in self.texels {
            let encoded = velocity[cell].clamp_length_max(full_scale);
            sum += encoded.dot(self.away);
            fastest = fastest.max(if water[cell] { encoded.length() } else { 0.0 });
        }
        // A margin for the rounding to eight bits, and for a drifter's finite step. The water is
        // not turned for its sake.
        let margin = if water_gives {
            0.0
        } else {
            (0.1 * fastest).min(0.02 * full_scale)
        };
        let shortfall = 4.0 * margin - sum;
        if shortfall > 0.0 {
            let giving = self
                .texels
                .into_iter()
                .filter(|&cell| water_gives || !water[cell]);
            let push = self.away * shortfall / giving.clone().count() as f32;
            giving.for_each(|cell| {
                velocity[cell] = (velocity[cell].clamp_length_max(full_scale) + push)
                    .clamp_length_max(full_scale)
            });
        }
    }
}
