//! The nodes that a coast is solved on: over the grid, and a margin around it.

use glam::{DVec2, Vec3Swizzles};

use crate::math::smoothstep;
use crate::ocean::spline_grid::SplineGrid;
use crate::{Error, Grid, Result};

/// The cells outside the grid, in which the solved waves give way to the open sea's.
pub(super) const MARGIN: usize = 22;
/// A wave with fewer cells than this in the open sea is not solved, since it shortens in the shallows.
pub(super) const MIN_CELLS_PER_WAVE: f64 = 10.0;
/// A solve of this many nodes takes about 1.6 GiB.
const MAX_NODES: f64 = 600_000.0;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Lattice {
    /// The first node, in metres.
    pub origin: DVec2,
    pub cell: DVec2,
    /// Nodes along each axis.
    pub size: [usize; 2],
}

impl Lattice {
    /// `wavelengths` are those that matter in the open sea, and `wanted` is the user's cell.
    pub(super) fn new(grid: &Grid, wavelengths: &[f64], wanted: Option<f64>) -> Result<Self> {
        let extent = grid.extent().xy();
        let finest = finest_cell(extent, MAX_NODES);
        let cell = match wanted {
            Some(cell) if cell < finest => {
                let problem = format!(
                    "is too fine to solve over {} by {} m; {} m or more would do",
                    extent.x,
                    extent.y,
                    rounded(1.01 * finest)
                );
                return Err(Error::input("cell", problem));
            }
            Some(cell) => cell,
            None => chosen_cell(extent, wavelengths, finest)?,
        };
        let cells = (extent / cell).ceil();
        let cell = extent / cells;
        Ok(Self {
            origin: grid.origin().xy() - MARGIN as f64 * cell,
            cell,
            size: cells
                .to_array()
                .map(|cells| cells as usize + 2 * MARGIN + 1),
        })
    }

    pub(crate) fn len(&self) -> usize {
        self.size[0] * self.size[1]
    }

    /// Its cells inside the margin, over the ground of `grid`.
    pub(super) fn inner(&self, grid: &Grid) -> Result<Grid> {
        let cells = self.size.map(|nodes| (nodes - 2 * MARGIN - 1) as u32);
        Grid::new(cells, grid.origin().xy(), grid.extent().xy())
    }

    /// The shortest wave that it can solve, in metres of the open sea.
    pub(super) fn shortest_wave(&self) -> f64 {
        MIN_CELLS_PER_WAVE * self.cell.max_element()
    }

    /// A longer wave, such as a tide, hardly varies over the lattice. The bed's own shape would then
    /// swamp its gradient, which is what moves the water sideways.
    pub(super) fn longest_wave(&self) -> f64 {
        const MAX_CELLS_PER_WAVE: f64 = 1500.0;
        MAX_CELLS_PER_WAVE * self.cell.max_element()
    }

    /// The open sea's share at a node. A spline of these is 0 all over the grid, and 1 with no slope
    /// at the lattice's border.
    pub(super) fn openness(&self, node: [usize; 2]) -> f32 {
        let inside = |axis: usize| {
            let from_border = node[axis].min(self.size[axis] - 1 - node[axis]);
            smoothstep(3.0, MARGIN as f32 - 2.0, from_border as f32)
        };
        1.0 - inside(0) * inside(1)
    }

    pub(crate) fn spline(&self) -> SplineGrid {
        SplineGrid::bounded(self.origin, self.cell, self.size)
    }
}

/// The finest cell that leaves at most this many nodes.
fn finest_cell(extent: DVec2, nodes: f64) -> f64 {
    // The root of (x / cell + border) (y / cell + border) = nodes.
    let border = (2 * MARGIN + 2) as f64;
    let linear = border * extent.element_sum();
    let spare = nodes - border * border;
    (linear + (linear * linear + 4.0 * spare * extent.element_product()).sqrt()) / (2.0 * spare)
}

/// Thirty cells to the shortest wave, or fewer as the coast grows.
fn chosen_cell(extent: DVec2, wavelengths: &[f64], finest: f64) -> Result<f64> {
    /// These are solved in a few seconds.
    const USUAL_NODES: f64 = 160_000.0;
    let usual = finest_cell(extent, USUAL_NODES);
    let Some(longest) = wavelengths.iter().copied().reduce(f64::max) else {
        return Ok(usual);
    };
    let coarsest = longest / 12.0;
    if finest > coarsest {
        let largest = 0.99 * extent * coarsest / finest;
        let problem = format!(
            "is too large to solve: {} by {} m holds too many of its {} m waves. A \
             grid.extent of [{}, {}] would do, or waves of {} m",
            extent.x,
            extent.y,
            rounded(longest),
            rounded(largest.x),
            rounded(largest.y),
            rounded(12.1 * finest)
        );
        return Err(Error::input("", problem));
    }
    let shortest = wavelengths.iter().copied().fold(longest, f64::min);
    // A harbour that is small beside its waves still needs its shape.
    let for_shape = (extent.max_element() / 64.0).max(longest / 120.0);
    let ideal = (shortest / 30.0).min(for_shape);
    Ok(ideal.max(usual.min(longest / 20.0)).max(finest))
}

/// To three figures, for a message.
pub(super) fn rounded(value: f64) -> f64 {
    format!("{value:.2e}").parse().unwrap_or(value)
}
