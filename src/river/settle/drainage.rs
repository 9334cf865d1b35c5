//! The way out from each cell, by Priority-Flood (Barnes, Lehman and Mulla, 2014).
//!
//! Once a river is steady, each hollow on its way is full. Filling those at the start spares the time
//! that they would take.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use glam::IVec2;

use super::check_settles;
use crate::Result;
use crate::math::Plane;
use crate::river::border::Border;
use crate::river::domain::Domain;
use crate::river::padded::{SUPPLY, neighbours, texel};

pub(super) struct Drainage {
    /// The height that water must reach in each cell to leave the grid or to reach a drain. It is
    /// infinite where there is no way.
    pub spill: Plane<f32>,
    /// The step to the next cell on that way. It is zero at its end.
    downstream: Plane<[i8; 2]>,
}

impl Drainage {
    /// Refuses a domain whose water can only rise.
    pub(super) fn of(domain: &Domain) -> Result<Self> {
        let drainage = Self::flooded(domain);
        let is_enclosed = |&cell: &IVec2| drainage.spill[texel(cell)].is_infinite();
        if let Some((x, y)) = domain.fed_cells().find(is_enclosed).map(texel) {
            let place = domain.grid().center(x, y);
            check_settles(
                false,
                format_args!("the water that enters at {place:.2} has no way out"),
            )?;
        }
        check_settles(
            domain.has_outlet() || domain.inflow <= domain.drainage * (1.0 + 1e-9),
            format_args!(
                "{:.3} m³/s enter, and its drains take only {:.3}",
                domain.inflow, domain.drainage
            ),
        )?;
        Ok(drainage)
    }

    fn flooded(domain: &Domain) -> Self {
        let mut spill = domain.setting.is_open.map(|_| f32::INFINITY);
        let mut downstream: Plane<[i8; 2]> = spill.zeros();
        let drains = domain
            .cells()
            .filter(|&cell| domain.land[(SUPPLY, cell)] < 0.0);
        let edges = domain
            .border_faces()
            .filter_map(|(_, cell, border)| match border {
                Border::Outfall { .. } => Some((cell, 0.0)),
                Border::Level { depth } => Some((cell, depth)),
                Border::Wall | Border::Inflow { .. } => None,
            });
        let mut rim = BinaryHeap::new();
        for (cell, depth) in drains.map(|cell| (cell, 0.0)).chain(edges) {
            let height = spill[texel(cell)].min(domain.ground(cell) + depth);
            spill[texel(cell)] = height;
            rim.push(Reverse((in_order(height), cell.to_array())));
        }
        // Cells in a hollow are all as high as its rim, so they need no sorting.
        let mut hollow = VecDeque::new();
        while let Some(cell) = hollow
            .pop_front()
            .or_else(|| rim.pop().map(|Reverse((_, cell))| IVec2::from(cell)))
        {
            let level = spill[texel(cell)];
            for next in neighbours(cell) {
                if !domain.is_open(next) || spill[texel(next)].is_finite() {
                    continue;
                }
                let ground = domain.ground(next);
                spill[texel(next)] = ground.max(level);
                downstream[texel(next)] = (cell - next).to_array().map(|step| step as i8);
                if ground <= level {
                    hollow.push_back(next);
                } else {
                    rim.push(Reverse((in_order(ground), next.to_array())));
                }
            }
        }
        Self { spill, downstream }
    }

    /// What [`Self::fill_hollows`] fills them with, in m³.
    pub(super) fn hollow_volume(&self, domain: &Domain) -> f64 {
        let mut depths = self.spill.zeros();
        self.fill_hollows(domain, &mut depths);
        let sum: f64 = depths.texels.into_iter().map(f64::from).sum();
        sum * domain.cell.element_product()
    }

    /// Fills each hollow that lies on the way out from a source or an inflow.
    pub(super) fn fill_hollows(&self, domain: &Domain, depths: &mut Plane<f32>) {
        let mut is_seen: Plane<bool> = self.spill.zeros();
        let mut pending = Vec::new();
        for fed in domain.fed_cells() {
            // A cell that a level feeds is an outlet itself, so the way goes on from beside it.
            pending.push(fed);
            pending.extend(neighbours(fed));
            while let Some(cell) = pending.pop() {
                if !domain.is_open(cell) || std::mem::replace(&mut is_seen[texel(cell)], true) {
                    continue;
                }
                let level = self.spill[texel(cell)];
                let [x, y] = self.downstream[texel(cell)];
                pending.push(cell + IVec2::new(x.into(), y.into()));
                let depth = level - domain.ground(cell);
                if depth > 0.0 && depth.is_finite() {
                    depths[texel(cell)] = depths[texel(cell)].max(depth);
                    pending.extend(
                        neighbours(cell).into_iter().filter(|&next| {
                            domain.is_open(next) && self.spill[texel(next)] == level
                        }),
                    );
                }
            }
        }
    }
}

/// An integer that sorts as `height` does.
fn in_order(height: f32) -> i32 {
    let bits = height.to_bits() as i32;
    if bits < 0 { bits ^ i32::MAX } else { bits }
}
