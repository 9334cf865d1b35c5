//! The steady part of a flow, solved on the grid's cells.
//!
//! The layers sum to a wanted velocity u*. With q the rate of the inlets and goals, and w each
//! face's open share times its depth, the pressure solves ∇·(w ∇p) = ∇·(w u*) − q on a staggered
//! grid, and the current is u* − ∇p.

mod basin;
mod drainage;
mod equation;
mod front;
mod layers;
mod projection;
mod sources;
mod warm_start;
mod wayfinding;

use std::sync::Arc;

pub(crate) use basin::{Basin, beside_water, shores_around, water_cells};
use glam::Vec4;
use layers::Wanted;
pub(crate) use projection::Projection;
pub(super) use projection::{Way, is_needed};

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
    pub convergence: Convergence,
    /// The water cells in the goals.
    pub goals: Vec<(usize, usize)>,
    /// What the scene's author should know.
    pub notes: Vec<String>,
    /// The pressure and the wanted velocity are kept for the next solve to start from.
    pressure: Plane<f64>,
    wanted: Arc<Wanted>,
}
