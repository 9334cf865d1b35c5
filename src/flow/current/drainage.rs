//! Where rain on a height map gathers into streams.
//!
//! The slope alone leads water to a valley's floor and leaves it there. A priority flood from the
//! border (Barnes, Lehman and Mulla, 2014) gives every texel a way out, through pits too.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::Vec2;

use crate::math::{Plane, SIDES, smoothstep};

/// The direction of the stream at each texel, with a length from 0 on a plain slope to 1 in a full
/// stream. Streams are about `radius` texels from middle to bank.
pub(super) fn streams(heights: &Plane<f32>, texel: Vec2, radius: usize) -> Plane<Vec2> {
    // Each texel drains to the neighbour that the rising flood reaches it from.
    let mut outflow = heights.map(|_| None);
    let mut order = Vec::with_capacity(heights.texels.len());
    let mut front = BinaryHeap::new();
    let lowest = heights.texels.iter().copied().fold(f32::MAX, f32::min);
    // Heights above the lowest are not negative, so their bits order as they do. Ties go first
    // come, first served.
    let level = |cell| (heights[cell] - lowest).to_bits();
    let outlets = heights.cells().filter(|&cell| {
        if heights.wraps {
            heights[cell] == lowest
        } else {
            SIDES
                .into_iter()
                .any(|side| heights.neighbour(cell, side).is_none())
        }
    });
    for cell in outlets {
        outflow[cell] = Some((0, 0));
        front.push(Reverse((level(cell), 0, cell)));
    }
    while let Some(Reverse((_, _, cell))) = front.pop() {
        order.push(cell);
        for side in SIDES {
            if let Some(next) = heights
                .neighbour(cell, side)
                .filter(|&next| outflow[next].is_none())
            {
                outflow[next] = Some((-side.0, -side.1));
                front.push(Reverse((level(next), order.len(), next)));
            }
        }
    }

    let mut catchment = heights.map(|_| 1f32);
    for &cell in order.iter().rev() {
        if let Some(below) = outflow[cell]
            .filter(|&step| step != (0, 0))
            .and_then(|step| heights.neighbour(cell, step))
        {
            catchment[below] += catchment[cell];
        }
    }

    // On a plain slope each line of texels drains itself, and gathers no more than the map is long.
    let sheet = heights.width.max(heights.height) as f32;
    let [x, y, weight] = [0, 1, 2].map(|part| {
        let lines = catchment.like(|x, y| {
            let step =
                outflow[(x, y)].map_or(Vec2::ZERO, |(dx, dy)| Vec2::new(dx as f32, dy as f32));
            (step * texel).extend(step.length())[part]
                * smoothstep(0.0, 3.0, (catchment[(x, y)] / sheet).log2())
        });
        lines.blurred(radius)
    });
    // A blurred line peaks at one over the blur's width.
    weight.like(|at_x, at_y| {
        let cell = (at_x, at_y);
        Vec2::new(x[cell], y[cell]).normalize_or_zero()
            * (weight[cell] * (2 * radius + 1) as f32).clamp(0.0, 1.0)
    })
}
