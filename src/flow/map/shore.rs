//! The texels at the shore, set so that bilinear look-ups behave.
//!
//! Along the side between a land texel and a water one, the look-up is linear from the side's
//! middle, where it is the mean of two texels, to each end, where it is the mean of four. If it
//! points into the water at those three places, nothing that follows it can cross that side.

use glam::Vec2;

use crate::flow::Scene;
use crate::flow::current::beside_water;
use crate::math::{Plane, SIDES};

type Cell = (usize, usize);

/// The mean of some texels must have a positive part along `away`.
struct Guard {
    texels: Vec<Cell>,
    away: Vec2,
}

pub(super) fn prepare(velocity: &mut Plane<Vec2>, water: &Plane<bool>, distance: &Plane<f32>, scene: &Scene) {
    if scene.walls.is_none() {
        return;
    }
    let full_scale = scene.max_speed as f32;
    *velocity =
        velocity.like(|x, y| if water[(x, y)] { velocity[(x, y)] } else { beside_water(velocity, water, (x, y)) });
    if scene.current.is_none() {
        return;
    }
    let _ = distance;

    let guards = guards(water);
    // What encoding would do to these texels is done first, so that it cannot undo a guard.
    for &cell in guards.iter().flat_map(|guard| &guard.texels) {
        if !water[cell] {
            velocity[cell] = velocity[cell].clamp_length_max(full_scale);
        }
    }
    for round in 0..64 {
        let water_gives = if round < 16 { 0.0 } else { 0.3 };
        for Guard { texels, away } in &guards {
            let encoded = |cell: &Cell| velocity[*cell].clamp_length_max(full_scale);
            let typical =
                texels.iter().filter(|&&cell| water[cell]).map(|cell| encoded(cell).length()).fold(0.0, f32::max);
            let wanted = (0.1 * typical).min(0.02 * full_scale) * texels.len() as f32;
            let short = wanted - texels.iter().map(encoded).sum::<Vec2>().dot(*away);
            if short > 0.0 {
                let give = |cell: &Cell| if water[*cell] { water_gives } else { 1.0 };
                let total: f32 = texels.iter().map(give).sum();
                for cell in texels.iter().filter(|cell| give(cell) > 0.0) {
                    velocity[*cell] = (velocity[*cell].clamp_length_max(full_scale)
                        + *away * short * give(cell) / total)
                        .clamp_length_max(full_scale);
                }
            }
        }
    }
}

fn guards(water: &Plane<bool>) -> Vec<Guard> {
    let mut guards = Vec::new();
    for land in water.cells().filter(|&cell| !water[cell]) {
        for (dx, dy) in SIDES.into_iter().filter(|&side| water.beside(land, side)) {
            let at = |x: isize, y: isize| water.resolve(land.0 as isize + x, land.1 as isize + y);
            let away = Vec2::new(dx as f32, dy as f32);
            guards.push(Guard { texels: vec![land, at(dx, dy)], away });
            for end in [-1, 1] {
                let texels = vec![land, at(dx, dy), at(end * dy, end * dx), at(dx + end * dy, dy + end * dx)];
                guards.push(Guard { texels, away });
            }
        }
    }
    guards
}
