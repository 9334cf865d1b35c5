//! The texels at the shore, set so that bilinear look-ups behave.
//!
//! Land beside water carries the flow on, and leans it a little toward the water. That keeps a
//! drifter off the smooth shore.
//!
//! A wall one texel thick has no side to lean to, and the way to a goal must not clip even the
//! corner of a land texel. Those get guards. Along the side between a land texel and a water one,
//! the look-up is linear from the side's middle, where it is the mean of two texels, to each end,
//! where it is the mean of four. If it points into the water at those three places, nothing that
//! follows it can cross that side.

use glam::Vec2;

use crate::flow::Scene;
use crate::flow::current::{beside_water, shores_around};
use crate::math::{Plane, SIDES};

type Cell = (usize, usize);

/// How far land leans the flow toward the water, as a share of its speed.
const LEAN: f32 = 0.3;
/// Guards are met by turning land texels alone for this many rounds, and then water too.
const LAND_ROUNDS: u32 = 8;
const ROUNDS: u32 = 64;

/// The mean of the texels must have a positive part along `away`.
struct Guard {
    texels: [Cell; 4],
    away: Vec2,
}

pub(super) fn prepare(velocity: &mut Plane<Vec2>, water: &Plane<bool>, distance: &Plane<f32>, scene: &Scene) {
    if scene.walls.is_none() {
        return;
    }
    let (full_scale, sides) = (scene.max_speed as f32, scene.grid.cell().truncate().as_vec2());
    let mut guards = Vec::new();
    for land in water.cells().filter(|&cell| !water[cell]) {
        velocity[land] = beside_water(velocity, water, land);
        let shores = shores_around(water, land);
        if shores == 1 {
            let (held, normal) = (velocity[land], (distance.gradient(land) / sides).normalize_or_zero());
            let leaned = held + normal * (LEAN * held.length() - 2.0 * held.dot(normal).min(0.0));
            velocity[land] = leaned.clamp_length_max(full_scale.max(held.length()));
        }
        if shores > 1 || (shores == 1 && scene.floor > 0.0) {
            guards.extend(guards_of(water, land));
        }
    }
    for round in 0..ROUNDS {
        let water_share = if round < LAND_ROUNDS { 0.0 } else { 0.3 };
        guards.iter().for_each(|guard| guard.enforce(velocity, water, full_scale, water_share));
    }
}

fn guards_of(water: &Plane<bool>, land: Cell) -> impl Iterator<Item = Guard> {
    let at = move |x: isize, y: isize| water.resolve(land.0 as isize + x, land.1 as isize + y);
    SIDES.into_iter().filter(move |&side| water.beside(land, side)).flat_map(move |(dx, dy)| {
        [-1, 0, 1].map(|end| Guard {
            texels: [land, at(dx, dy), at(end * dy, end * dx), at(dx + end * dy, dy + end * dx)],
            away: Vec2::new(dx as f32, dy as f32),
        })
    })
}

impl Guard {
    /// One step of Kaczmarz's method, on the vectors as encoding will clip them.
    fn enforce(&self, velocity: &mut Plane<Vec2>, water: &Plane<bool>, full_scale: f32, water_share: f32) {
        let (mut sum, mut fastest, mut shares) = (0.0, 0f32, 0.0);
        for cell in self.texels {
            let encoded = velocity[cell].clamp_length_max(full_scale);
            sum += encoded.dot(self.away);
            fastest = fastest.max(if water[cell] { encoded.length() } else { 0.0 });
            shares += if water[cell] { water_share } else { 1.0 };
        }
        // A margin for the rounding to eight bits, and for a drifter's finite step. Where the two banks
        // of a thin wall or channel leave no room for it, the water is not bent for its sake.
        let margin = if water_share > 0.0 { 0.0 } else { (0.1 * fastest).min(0.02 * full_scale) };
        let shortfall = 4.0 * margin - sum;
        for cell in self.texels.into_iter().filter(|&cell| shortfall > 0.0 && (!water[cell] || water_share > 0.0)) {
            let push = self.away * shortfall * if water[cell] { water_share } else { 1.0 } / shares;
            velocity[cell] = (velocity[cell].clamp_length_max(full_scale) + push).clamp_length_max(full_scale);
        }
    }
}
