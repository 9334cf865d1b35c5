//! What a coast's nodes know of the shore, and how waves carry on a little way past it.

use std::ops::{Add, Mul};

use glam::Vec4;

use super::bed::{Bed, Ground};
use super::lattice::Lattice;
use crate::math::{Plane, SIDES, smoothstep};

/// A node's place in the coast, which no weather changes.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, bytemuck::Pod, bytemuck::Zeroable)]
pub(crate) struct Site {
    /// The open sea's share, from 0 to 1.
    pub openness: f32,
    /// The least depth anywhere that the node's spline reaches, in metres.
    pub depth: f32,
    /// The share of its sideways motion that water keeps. It is 0 at a wall or on land.
    pub mobility: f32,
    /// 1 in the water, and 0 inland and inside walls.
    pub wetness: f32,
}

#[derive(Debug)]
pub(super) struct Shore {
    pub sites: Plane<Site>,
    /// The dry nodes that waves reach, outward from the water.
    steps: Vec<Step>,
}

/// A dry node, which takes a share of the mean of some nodes beside it.
#[derive(Debug)]
struct Step {
    node: usize,
    sources: Vec<usize>,
    share: f32,
}

impl Shore {
    pub(super) fn new(lattice: &Lattice, bed: &Bed) -> Self {
        let [width, height] = lattice.size;
        let count_water = |x, y| {
            bed.around(x, y)
                .iter()
                .filter(|cell| cell.ground == Ground::Water)
                .count()
        };
        let water = Plane::from_fn(width, height, false, count_water);
        let mut shore = Self {
            sites: water.zeros(),
            steps: steps_ashore(&water, bed),
        };
        let mut wetness = water.map(|cells| f32::from(cells > 0));
        shore.run_up(&mut wetness.texels);
        shore.sites = water.like(|x, y| {
            let openness = lattice.openness([x, y]);
            Site {
                openness,
                depth: least_depth(bed, x as isize, y as isize),
                mobility: mobility(&water, (x, y)),
                wetness: wetness[(x, y)] * (1.0 - openness) + openness,
            }
        });
        shore
    }

    /// Fills in the dry nodes near the water, so that it runs up beaches and has its full height at walls.
    pub(super) fn run_up<T: Copy + Default + Add<Output = T> + Mul<f32, Output = T>>(
        &self,
        values: &mut [T],
    ) {
        for Step {
            node,
            sources,
            share,
        } in &self.steps
        {
            let sum = sources
                .iter()
                .fold(T::default(), |sum, &source| sum + values[source]);
            values[*node] = sum * (share / sources.len() as f32);
        }
    }
}

/// Over the 16 cells that a node's spline reaches. In a corner one it weighs 1/36 at most, so that one
/// counts as twice as deep, and a rock's surf is round.
fn least_depth(bed: &Bed, x: isize, y: isize) -> f32 {
    let steps = (-2..2).flat_map(|dy| (-2..2).map(move |dx| (dx, dy)));
    let depth = |(dx, dy): (isize, isize)| {
        let own = bed.cell(x + dx, y + dy).least_depth;
        let is_corner = [dx, dy].iter().all(|step| [-2, 1].contains(step));
        if is_corner { 2.0 * own } else { own }
    };
    steps.map(depth).fold(1e9, f32::min)
}

/// `water` counts the cells of water around each node.
fn mobility(water: &Plane<usize>, node: (usize, usize)) -> f32 {
    /// In cells.
    const REACH: isize = 4;
    let from_shore = water.distance_within(node, REACH, |cells| cells < 4);
    smoothstep(0.0, REACH as f32, from_shore as f32)
}

/// Waves go on only uphill, so that none shows behind a dune. They fade over nine cells of land, or
/// three of a wall.
fn steps_ashore(water: &Plane<usize>, bed: &Bed) -> Vec<Step> {
    const START: f32 = 1.5;
    let heights = water.like(|x, y| {
        let depths = Vec4::from(bed.around(x, y).map(|cell| cell.depth));
        (-depths.element_sum() / 4.0).max(0.0)
    });
    // Above 1, a node has the whole wave.
    let mut left = water.map(|cells| if cells > 0 { START } else { 0.0 });
    let index = |(x, y): (usize, usize)| y * water.width + x;
    let beside = |node| {
        SIDES
            .into_iter()
            .filter_map(move |side| water.neighbour(node, side))
    };
    let mut front: Vec<_> = water
        .cells()
        .filter(|&node| (1..4).contains(&water[node]))
        .collect();
    let mut steps = Vec::new();
    while !front.is_empty() {
        let mut candidates: Vec<_> = front
            .drain(..)
            .flat_map(beside)
            .filter(|&node| left[node] == 0.0)
            .collect();
        candidates.sort_unstable();
        candidates.dedup();
        let mut reached = Vec::new();
        for node in candidates {
            let is_source = |&other: &(usize, usize)| {
                left[other] > 0.0 && (water[other] > 0 || heights[other] <= heights[node])
            };
            let sources: Vec<_> = beside(node).filter(is_source).collect();
            let before = sources
                .iter()
                .map(|&source| left[source])
                .fold(0.0, f32::max);
            let is_wall = bed
                .around(node.0, node.1)
                .iter()
                .all(|cell| cell.ground == Ground::Wall);
            let after = before - if is_wall { START / 3.0 } else { START / 9.0 };
            if after > 0.01 {
                let share = after.min(1.0) / before.min(1.0);
                steps.push(Step {
                    node: index(node),
                    sources: sources.into_iter().map(index).collect(),
                    share,
                });
                reached.push((node, after));
            }
        }
        for (node, after) in reached {
            left[node] = after;
            front.push(node);
        }
    }
    steps
}
