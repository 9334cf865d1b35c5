//! Fields made elsewhere, which are read between their cells' centres and not solved.

use glam::{DVec3, DVec4, USizeVec3, UVec3, Vec3, Vec3Swizzles, Vec4};
use rayon::prelude::*;

use super::Painted;
use super::weight::Weight;
use crate::math::percentile;
use crate::{Error, Grid, Raster, Result, Samples, check};

/// A mask is resolved on the grid's cells, up to this many on a side.
const MAX_MASKED_SIDE: u32 = 128;

#[derive(Debug)]
pub(super) struct Cells {
    /// Its own cells, stretched over the scene's extent.
    pub grid: Grid,
    /// The velocities in m/s, with x fastest. The fourth part is paint's opacity.
    pub values: Vec<Vec4>,
}

impl Cells {
    /// The sum of a volume's `layers`, on the finest of their cells; `None` if there are none.
    pub(super) fn of_files(layers: &[Painted], grid: &Grid) -> Result<Option<Self>> {
        let volumes = check::each("file", layers, |layer| {
            check::speed("strength", layer.strength.length())?;
            let own = Self::of_velocity(&layer.velocity, layer.strength, grid)?;
            let Some(weight) = Weight::of(&layer.mask, grid)? else {
                return Ok(own);
            };
            let size = own
                .grid
                .size()
                .max(grid.size().min(UVec3::splat(MAX_MASKED_SIDE)));
            Self::from_fn(grid, size, &|center| weight.at(center).0 * own.at(center))
        })?;
        let sum = |first: Self, second: Self| {
            let size = first.grid.size().max(second.grid.size());
            Self::from_fn(grid, size, &|center| first.at(center) + second.at(center))
        };
        volumes
            .into_iter()
            .map(Ok)
            .reduce(|all, next| sum(all?, next?))
            .transpose()
    }

    /// A flow map or a volume, whose channels are multiplied by `strength`.
    pub(super) fn of_velocity(raster: &Raster, strength: DVec3, grid: &Grid) -> Result<Self> {
        let field = raster.field();
        check::that(
            field.values().iter().all(|value| value.abs() <= 1e9),
            "path",
            "holds NaN or a value past 1e9",
        )?;
        let (size, world): (_, fn(&[f32]) -> Vec3) =
            match (field.shape(), field.channels(), grid.dimensions()) {
                (&[height, width], 2.., 2) => {
                    ([width, height, 1], |flat| Vec3::new(flat[0], flat[1], 0.0))
                }
                (_, _, 2) => {
                    return Err(Error::input(
                        "path",
                        "must be a flow map, since the grid is 2D",
                    ));
                }
                (&[depth, height, width], 3.., _) => ([width, height, depth], Vec3::from_slice),
                // A flow map is the same at every height.
                (&[depth, width], 2.., _) => ([width, 1, depth], |ground| {
                    Vec3::new(ground[0], 0.0, ground[1])
                }),
                _ => {
                    return Err(Error::input(
                        "path",
                        "must be a flow map, or a volume of three channels",
                    ));
                }
            };
        let is_on_ground = field.shape().len() < grid.dimensions();
        let strength = if is_on_ground {
            strength.xzy()
        } else {
            strength
        }
        .as_vec3();
        Ok(Self {
            grid: Self::grid_of(grid, USizeVec3::from(size).as_uvec3())?,
            values: field
                .samples()
                .map(|sample| (world(sample) * strength).extend(0.0))
                .collect(),
        })
    }

    /// The `value` at the centre of each of `size` cells over the extent of `grid`.
    pub(super) fn from_fn(
        grid: &Grid,
        size: UVec3,
        value: &(dyn Fn(DVec3) -> DVec4 + Sync),
    ) -> Result<Self> {
        let grid = Self::grid_of(grid, size)?;
        let centers = Samples::from(&grid);
        check::memory(centers.len(), size_of::<Vec4>(), "cells in a field")?;
        let cell = |index| value(centers.position(index)).as_vec4();
        Ok(Self {
            values: (0..centers.len()).into_par_iter().map(cell).collect(),
            grid,
        })
    }

    fn grid_of(grid: &Grid, size: UVec3) -> Result<Grid> {
        let resized = match grid.dimensions() {
            2 => Grid::new(size.xy(), grid.origin().xy(), grid.extent().xy())?,
            _ => Grid::volume(size, grid.origin(), grid.extent())?,
        };
        Ok(if grid.is_tiled() {
            resized.tiled()
        } else {
            resized
        })
    }

    /// The reference's look-up. Past the last centre it repeats the edge or, on a tile, wraps.
    pub(super) fn at(&self, position: DVec3) -> DVec4 {
        let mut place = (position - self.grid.origin()) / self.grid.cell() - 0.5;
        place.z *= (self.grid.dimensions() - 2) as f64;
        let size = self.grid.size().as_dvec3();
        let corner = |corner: u32| {
            let cell =
                place.floor() + DVec3::from([0, 1, 2].map(|axis| f64::from(corner >> axis & 1)));
            let inside = if self.grid.is_tiled() {
                cell.rem_euclid(size)
            } else {
                cell.clamp(DVec3::ZERO, size - 1.0)
            };
            let value = self.values[((inside.z * size.y + inside.y) * size.x + inside.x) as usize];
            value.as_dvec4() * (1.0 - (place - cell).abs()).element_product()
        };
        (0..1 << self.grid.dimensions()).map(corner).sum()
    }

    /// The speed that 99% of it does not exceed.
    pub(super) fn typical_speed(&self) -> f64 {
        percentile(
            &mut self
                .values
                .iter()
                .map(|cell| cell.length())
                .collect::<Vec<_>>(),
            0.99,
        )
        .into()
    }
}
