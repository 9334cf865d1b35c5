//! The lines where two ways to a goal part.
//!
//! Wayfinding asks only for progress along each cell's own heading, and leaves the water free
//! across it. Where neighbours' headings disagree, that freedom can carry each one's water into the
//! other, and hold a drifter between them for good. So there the water keeps to its heading.

use glam::{Vec2, Vec4Swizzles};

use crate::flow::Scene;
use crate::math::{Plane, SIDES, smoothstep};

/// The cosines between neighbours' headings at which the freedom is gone, and whole.
const AGREEMENT: [f32; 2] = [0.3, 0.8];
const CORNERS: [(isize, isize); 4] = [(1, 1), (1, -1), (-1, 1), (-1, -1)];

pub(super) fn part(velocity: &mut Plane<Vec2>, water: &Plane<bool>, scene: &Scene) {
    let Some(current) = scene.current.as_ref().filter(|_| scene.floor > 0.0) else {
        return;
    };
    let heading = |cell| current.cells[cell].zw();
    *velocity = velocity.like(|x, y| {
        let own = heading((x, y));
        let free = velocity[(x, y)];
        if own == Vec2::ZERO {
            return free;
        }
        let around = SIDES
            .into_iter()
            .chain(CORNERS)
            .filter_map(|step| water.neighbour((x, y), step));
        let others = around
            .filter(|&cell| water[cell])
            .map(heading)
            .filter(|&other| other != Vec2::ZERO);
        let agreement = others.map(|other| other.dot(own)).fold(1.0, f32::min);
        (own * free.dot(own)).lerp(free, smoothstep(AGREEMENT[0], AGREEMENT[1], agreement))
    });
}
