//! The ground under a river, on its cells.

use glam::{DVec2, Vec3Swizzles};

use super::{RiverSpec, carve};
use crate::math::Plane;
use crate::terrain::terraces;
use crate::{Field, Grid, Raster, Result, Terrain, check};

/// No ground or water lies farther from zero, in metres.
pub(super) const MAX_HEIGHT: f64 = 1e6;

impl RiverSpec {
    /// The heights that the river runs on: its terrain, with each [`Carve`](super::Carve) cut into
    /// it. `None` is a flat bed at 0.
    ///
    /// # Errors
    /// If a carve's key is out of range, or the grid is not 2D.
    pub fn ground(&self, grid: &Grid) -> Result<Option<Raster>> {
        if self.carve.is_empty() {
            return Ok(self.terrain.clone());
        }
        super::domain::check_grid(grid)?;
        let terrain = self.terrain.as_ref();
        let terrain = terrain.map(|map| Terrain::new(map, grid)).transpose()?;
        let heights = carve::carved(&self.carve, terrain.as_ref(), grid);
        let heights = heights.map_err(|error| error.under("river"))?;
        Ok(Some(heights.into_field().into()))
    }

    /// The same with one sample to each cell, as the river has it.
    pub(crate) fn ground_on_cells(&self, grid: &Grid) -> Result<Terrain> {
        super::domain::check_grid(grid)?;
        let Some(ground) = self.ground(grid)? else {
            let shape = [grid.height(), grid.width()];
            let flat = Field::new(&shape, 1, vec![0.0; shape[0] * shape[1]])?;
            return Terrain::new(&flat.into(), grid);
        };
        terrain_of(cell_means(&Terrain::new(&ground, grid)?, grid), grid)
    }

    /// Says so if the terrain has the steps of too few bits.
    pub(super) fn note_on_terraces(&self) -> Option<String> {
        /// Narrower steps, in texels, are lost in the slope.
        const NARROWEST: f32 = 2.0;
        let width = terraces::step_width(self.terrain.as_ref()?, NARROWEST)?;
        Some(format!(
            "the terrain is terraced, in steps up to {width:.0} texels wide, as an 8-bit height \
             map is. Shallow water will fall at each step; save it with 16 bits"
        ))
    }
}

/// From a height at each cell of `grid`.
pub(super) fn terrain_of(heights: Plane<f32>, grid: &Grid) -> Result<Terrain> {
    for extreme in heights.range() {
        check::within("terrain", extreme.into(), -MAX_HEIGHT..=MAX_HEIGHT)?;
    }
    Terrain::new(&heights.into_field().into(), grid)
}

/// The mean of `map` over each cell of `grid`. Where the map is no finer, that is its value at the
/// centre.
pub(super) fn cell_means(map: &Terrain, grid: &Grid) -> Plane<f32> {
    const ROUNDING: f64 = 1e-6;
    let samples_per_cell = map.lattice().rate * grid.cell().xy();
    let parts = (samples_per_cell - ROUNDING).ceil().max(DVec2::ONE);
    Plane::from_fn(grid.width(), grid.height(), false, |x, y| {
        let corner = DVec2::new(x as f64, y as f64);
        let mut sum = 0.0;
        for row in 0..parts.y as u32 {
            for column in 0..parts.x as u32 {
                let part = DVec2::new(column.into(), row.into());
                sum += map.height_at(grid.ground(corner + (part + 0.5) / parts));
            }
        }
        (sum / parts.element_product()) as f32
    })
}
