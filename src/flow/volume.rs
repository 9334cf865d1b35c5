//! Fields made elsewhere, in a volume. They are read between their cells' centres, and not solved.

use glam::{DVec3, USizeVec3, Vec3, Vec4};
use rayon::prelude::*;

use super::Painted;
use crate::math::percentile;
use crate::{Error, Field, Grid, Result, check};

#[derive(Debug)]
pub(super) struct Volume {
    /// Its own cells, stretched over the scene's extent.
    pub grid: Grid,
    /// The velocities in m/s, with x fastest. The fourth part is zero.
    pub cells: Vec<Vec4>,
}

impl Volume {
    /// The sum of `layers`, on the finest of their cells; `None` if there are none.
    pub(super) fn new(layers: &[Painted], grid: &Grid) -> Result<Option<Self>> {
        let volumes = check::each("file", layers, |layer| {
            Self::of_layer(layer, &layer.velocity.field, grid)
        })?;
        volumes
            .into_iter()
            .map(Ok)
            .reduce(|sum, next| Self::sum(&sum?, &next?))
            .transpose()
    }

    fn of_layer(layer: &Painted, field: &Field, grid: &Grid) -> Result<Self> {
        check::speed("strength", layer.strength.length())?;
        check::that(
            field.values().iter().all(|value| value.abs() <= 1e9),
            "path",
            "holds NaN or a value past 1e9",
        )?;
        let (size, world): (_, fn(&[f32]) -> Vec3) = match (field.shape(), field.channels()) {
            (&[depth, height, width], 3..) => ([width, height, depth], Vec3::from_slice),
            // A flow map is the same at every height.
            (&[depth, width], 2..) => ([width, 1, depth], |ground| {
                Vec3::new(ground[0], 0.0, ground[1])
            }),
            _ => {
                return Err(Error::input(
                    "path",
                    "must be a flow map, or a volume of three channels",
                ));
            }
        };
        let strength = if field.shape().len() == 2 {
            glam::Vec3Swizzles::xzy(layer.strength)
        } else {
            layer.strength
        };
        let cells = field
            .samples()
            .map(|sample| (world(sample) * strength.as_vec3()).extend(0.0))
            .collect();
        Ok(Self {
            grid: resized(grid, size.into())?,
            cells,
        })
    }

    fn sum(first: &Self, second: &Self) -> Result<Self> {
        let grid = resized(
            &first.grid,
            first.grid.size().max(second.grid.size()).as_usizevec3(),
        )?;
        let centers = crate::Samples::from(&grid);
        let cell = |index| {
            (first.at(centers.position(index)) + second.at(centers.position(index)))
                .as_vec3()
                .extend(0.0)
        };
        Ok(Self {
            grid,
            cells: (0..centers.len()).into_par_iter().map(cell).collect(),
        })
    }

    /// The reference's look-up. Past the last centre it repeats the edge or, on a tile, wraps.
    pub(super) fn at(&self, position: DVec3) -> DVec3 {
        let place = (position - self.grid.origin()) / self.grid.cell() - 0.5;
        let size = self.grid.size().as_dvec3();
        let corner = |corner: u32| {
            let cell =
                place.floor() + DVec3::from([0, 1, 2].map(|axis| f64::from(corner >> axis & 1)));
            let inside = if self.grid.is_tiled() {
                cell.rem_euclid(size)
            } else {
                cell.clamp(DVec3::ZERO, size - 1.0)
            };
            let velocity =
                self.cells[((inside.z * size.y + inside.y) * size.x + inside.x) as usize];
            velocity.truncate().as_dvec3() * (1.0 - (place - cell).abs()).element_product()
        };
        (0..8).map(corner).sum()
    }

    /// The speed that 99% of it does not exceed.
    pub(super) fn typical_speed(&self) -> f64 {
        percentile(
            &mut self
                .cells
                .iter()
                .map(|cell| cell.length())
                .collect::<Vec<_>>(),
            0.99,
        )
        .into()
    }
}

fn resized(grid: &Grid, size: USizeVec3) -> Result<Grid> {
    let resized = Grid::volume(size.as_uvec3(), grid.origin(), grid.extent())?;
    Ok(if grid.is_tiled() {
        resized.tiled()
    } else {
        resized
    })
}
