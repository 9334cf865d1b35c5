//! The steady part of a flow, solved on the grid's cells.
//!
//! The layers sum to a wanted velocity u*. With q the rate of the inlets and goals, and w each
//! face's open share times its depth, the pressure solves ∇·(w ∇p) = ∇·(w u*) − q on a staggered
//! grid, and the current is u* − ∇p.

mod basin;
mod drainage;
mod equation;
mod front;
mod guide;
mod layers;
mod projection;
mod sources;
mod warm_start;
mod wayfinding;

use std::sync::Arc;

pub(crate) use basin::{Basin, beside_water, shores_around, water_cells};
use glam::{Vec2, Vec4};
use layers::Wanted;
pub(crate) use projection::Projection;
pub(super) use projection::{Way, is_needed};

use super::Channel;
use super::solver::Convergence;
use crate::math::Plane;

/// Headings are multiples of the inverse of this, so that the GPU's 16-bit copy is exact.
pub(super) const HEADING_STEPS: f32 = 32767.0;

#[derive(Debug)]
pub(super) struct Current {
    /// At each cell's centre: the velocity, then the unit heading toward a goal, or zeros. Land
    /// beside water carries on from it, for bilinear look-ups.
    pub cells: Plane<Vec4>,
    /// The speed that 99% of the water does not exceed.
    pub typical_speed: f64,
    /// The water cells in the goals.
    pub goals: Vec<(usize, usize)>,
    /// What the scene's author should know.
    pub notes: Vec<String>,
    /// A river with no steady layer on it has none.
    pub solved: Option<Solved>,
}

/// What is kept of a solve.
#[derive(Debug)]
pub(super) struct Solved {
    pub convergence: Convergence,
    /// The pressure and the wanted velocity are for the next solve to start from.
    pressure: Plane<f64>,
    wanted: Arc<Wanted>,
}

impl Current {
    /// A river's velocity, with the current of the layers on it if they have one.
    pub(super) fn in_channel(channel: &Channel, layers: Option<Self>) -> Self {
        let mut current = layers.unwrap_or_else(|| Self {
            cells: channel.velocity.zeros(),
            typical_speed: 0.0,
            goals: Vec::new(),
            notes: Vec::new(),
            solved: None,
        });
        let is_wet = channel.is_wet();
        current.cells.update_rows(|y, cells| {
            for (x, cell) in cells.iter_mut().enumerate() {
                let velocity = if is_wet[(x, y)] {
                    channel.velocity[(x, y)]
                } else {
                    beside_water(&channel.velocity, &is_wet, (x, y))
                };
                if velocity != Vec2::ZERO {
                    *cell += Vec4::from((velocity, Vec2::ZERO));
                }
            }
        });
        current.typical_speed += channel.typical_speed();
        current
    }
}
