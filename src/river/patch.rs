//! The cells that a shape or a mask covers.

use glam::{IVec2, Vec3Swizzles};

use super::SourceArea;
use super::ground::cell_means;
use super::padded::cell_at;
use crate::math::Plane;
use crate::{Error, Grid, Raster, Result, Shape, Terrain, check};

/// A rectangle of cells, with the covered share of each.
pub(super) struct Patch {
    first: IVec2,
    cover: Plane<f32>,
}

impl Patch {
    pub(super) fn of_area(area: &SourceArea, grid: &Grid) -> Result<Self> {
        match area {
            SourceArea::Everywhere => Ok(Self {
                first: IVec2::ZERO,
                cover: Plane::from_fn(grid.width(), grid.height(), false, |_, _| 1.0),
            }),
            SourceArea::Shape(shape) => Self::of_shape(shape, grid)?.ok_or_else(|| {
                let low = grid.origin().xy();
                let high = low + grid.extent().xy();
                let problem = format!("lies outside the grid, which runs from {low} to {high}");
                Error::input("", problem)
            }),
            SourceArea::Mask(mask) => Self::of_mask(mask, grid),
        }
    }

    /// Gives `None` if the shape is outside the grid.
    pub(super) fn of_shape(shape: &Shape, grid: &Grid) -> Result<Option<Self>> {
        shape.check()?;
        let (low, high) = shape.bounds();
        let size = grid.size().xy().as_dvec2();
        let first = grid.cells(low).floor().max(glam::DVec2::ZERO);
        let end = grid.cells(high).ceil().min(size);
        if !first.cmplt(end).all() {
            return Ok(None);
        }
        let [left, top] = first.as_usizevec2().to_array();
        let [width, height] = (end - first).as_usizevec2().to_array();
        let side = grid.cell().xy().max_element();
        let mut cover = Plane::from_fn(width, height, false, |x, y| {
            let distance = shape.signed_distance(grid.center(left + x, top + y));
            (0.5 - distance / side).clamp(0.0, 1.0) as f32
        });
        if cover.range()[1] == 0.0 {
            // One that is far smaller than a cell takes the cell that it is in.
            let middle = grid.cells(low.midpoint(high));
            if !(middle.cmpge(first).all() && middle.cmplt(end).all()) {
                return Ok(None);
            }
            cover[(middle - first).as_usizevec2().into()] = 1.0;
        }
        Ok(Some(Self {
            first: first.as_ivec2(),
            cover,
        }))
    }

    fn of_mask(mask: &Raster, grid: &Grid) -> Result<Self> {
        let shares = mask.plane("mask", 1, grid, |texel| texel[0].clamp(0.0, 1.0))?;
        let cover = cell_means(&Terrain::new(&shares.into_field().into(), grid)?, grid);
        check::that(
            cover.range()[1] > 0.0,
            "mask",
            "has nothing painted: white is the source, and black or transparent is none. \
             `invert = true` swaps them, and `channel = \"alpha\"` takes all that is painted",
        )?;
        Ok(Self {
            first: IVec2::ZERO,
            cover,
        })
    }

    /// Each cell of which some is covered, with that share.
    pub(super) fn cells(&self) -> impl Iterator<Item = (IVec2, f64)> + Clone {
        let covered = self.cover.cells().filter(|&at| self.cover[at] > 0.0);
        covered.map(|(x, y)| (self.first + cell_at(x, y), self.cover[(x, y)].into()))
    }
}
