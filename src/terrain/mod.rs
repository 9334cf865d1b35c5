//! The ground of a scene: a height map, read bilinearly.

pub(crate) mod cpu;
#[cfg(feature = "files")]
pub(crate) mod rasterize;
pub(crate) mod reference;
pub(crate) mod terraces;

use std::sync::Arc;

use glam::{DVec2, DVec3, Vec3Swizzles};

use crate::math::{Plane, range};
use crate::{Field, Grid, Raster, Result};

/// The ground, whose height and normal can be asked anywhere. Clones share its samples.
///
/// It is bilinear between the samples of its height map. Past the outermost ones their heights carry
/// on or, if the grid tiles, it repeats.
///
/// ```
/// use eddyline::{Field, Grid, Raster, Terrain};
///
/// let ramp = Raster::from(Field::new(&[2, 2], 1, vec![0.0, 30.0, 0.0, 30.0])?).on_corners();
/// let terrain = Terrain::new(&ramp, &Grid::new([64, 64], [0.0, 0.0], [40.0, 40.0])?)?;
/// assert_eq!(terrain.height_at([10.0, 5.0]), 7.5);
/// assert!(terrain.normal_at([10.0, 5.0]).abs_diff_eq([-0.6, 0.8, 0.0].into(), 1e-12));
/// # Ok::<(), eddyline::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Terrain {
    heights: Arc<Field>,
    /// The ground that it covers.
    grid: Grid,
    lattice: Lattice,
    range: [f64; 2],
    /// No slope is steeper than this, in metres a metre.
    max_slope: f64,
}

/// Where a terrain's samples lie.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Lattice {
    pub size: [usize; 2],
    /// `point * rate + shift` is in samples from the first.
    pub rate: DVec2,
    pub shift: DVec2,
    /// Whether the first sample follows the last.
    pub wraps: bool,
}

impl Terrain {
    /// Stretches `height_map`, whose first channel is in metres, over the ground of `grid`.
    ///
    /// # Errors
    /// If it is not a 2D image, or holds NaN.
    pub fn new(height_map: &Raster, grid: &Grid) -> Result<Self> {
        let size = height_map.checked_size("terrain", 1)?;
        let heights = match height_map.field.channels() {
            1 => height_map.field.clone(),
            _ => Arc::new(height_map.field.select(0..1)),
        };
        let grid = grid.footprint();
        // How far the outermost samples are from the border, in cells.
        let margin = if height_map.is_on_corners { 0.0 } else { 0.5 };
        let rate =
            (DVec2::from(size.map(|side| side as f64)) - 1.0 + 2.0 * margin) / grid.extent().xy();
        let wraps = grid.is_tiled() && !height_map.is_on_corners;
        let lattice = Lattice {
            size,
            rate,
            shift: -grid.origin().xy() * rate - margin,
            wraps,
        };
        let mut terrain = Self {
            range: range(heights.values()).map(f64::from),
            heights,
            grid,
            lattice,
            max_slope: 0.0,
        };
        terrain.max_slope = (terrain.largest_steps() * rate).length();
        Ok(terrain)
    }

    /// The height at a point of the ground, in metres.
    pub fn height_at(&self, point: impl Into<DVec2>) -> f64 {
        reference::surface(self, point.into()).0
    }

    /// The unit normal there, on the world's axes with y up.
    pub fn normal_at(&self, point: impl Into<DVec2>) -> DVec3 {
        normal_of(reference::surface(self, point.into()).1)
    }

    /// The lowest and the highest height, in metres.
    pub fn range(&self) -> [f64; 2] {
        self.range
    }

    /// The ground that its height map is stretched over.
    pub fn grid(&self) -> &Grid {
        &self.grid
    }

    /// Four channels at each cell of the ground of `grid`, for drawing: the height, and then a normal
    /// that is smoothed to show no facets.
    pub fn relief(&self, grid: &Grid) -> Field {
        let grid = grid.footprint();
        let texels = Plane::from_fn(grid.width(), grid.height(), false, |x, y| {
            let point = grid.center(x, y);
            let normal = self.smooth_normal(point, grid.cell().x).as_vec3();
            [self.height_at(point) as f32, normal.x, normal.y, normal.z]
        });
        texels.to_field(|texel| texel)
    }

    /// The normal of the mean slope over `width` metres, or over a cell if that is wider.
    pub(crate) fn smooth_normal(&self, point: DVec2, width: f64) -> DVec3 {
        let span = self.lattice.rate.recip().max(DVec2::splat(width));
        let rise =
            |step: DVec2| self.height_at(point + step / 2.0) - self.height_at(point - step / 2.0);
        normal_of(DVec2::from(DVec2::AXES.map(|axis| rise(axis * span))) / span)
    }

    /// The heights at the centres of its cells, which a coarse one first cuts finer. A centre alone is
    /// the mean of four corners, and would move the shore of a narrow ridge.
    pub(crate) fn on_finer_cells(&self) -> Plane<f32> {
        const MAX_SIDE: f64 = 1024.0;
        const MAX_PARTS: f64 = 8.0;
        let extent = self.grid.extent().xy();
        let cells = (extent * self.lattice.rate).round();
        let size = cells
            * (MAX_SIDE / cells.max_element())
                .floor()
                .clamp(1.0, MAX_PARTS);
        Plane::from_fn(
            size.x as usize,
            size.y as usize,
            self.grid.is_tiled(),
            |x, y| {
                let share = (DVec2::new(x as f64, y as f64) + 0.5) / size;
                self.height_at(self.grid.origin().xy() + share * extent) as f32
            },
        )
    }

    pub(crate) fn lattice(&self) -> Lattice {
        self.lattice
    }

    /// The samples, row by row.
    pub(crate) fn heights(&self) -> &[f32] {
        self.heights.values()
    }

    /// The shorter side of a cell, in metres.
    pub(crate) fn cell(&self) -> f64 {
        self.lattice.rate.max_element().recip()
    }

    /// No ground is nearer to a point than this share of its height above the ground.
    pub(crate) fn cone_ratio(&self) -> f64 {
        self.max_slope.hypot(1.0).recip()
    }

    /// The four samples around a point, from the one at `cell`: along x, and then in the next row.
    #[inline(always)]
    fn corners(&self, cell: [isize; 2]) -> [f32; 4] {
        let Lattice { size, wraps, .. } = self.lattice;
        let index = |axis: usize, step: isize| {
            crate::math::resolve(cell[axis].saturating_add(step), size[axis], wraps)
        };
        let at = |dx: isize, dy: isize| self.heights()[index(1, dy) * size[0] + index(0, dx)];
        [at(0, 0), at(1, 0), at(0, 1), at(1, 1)]
    }

    /// The largest difference between neighbours along each axis, in metres.
    fn largest_steps(&self) -> DVec2 {
        let [width, height] = self.lattice.size;
        let mut largest = glam::Vec2::ZERO;
        for y in 0..height as isize {
            for x in 0..width as isize {
                let [own, right, below, _] = self.corners([x, y]);
                largest = largest.max((glam::vec2(right, below) - own).abs());
            }
        }
        largest.as_dvec2()
    }
}

fn normal_of(slope: DVec2) -> DVec3 {
    DVec3::new(-slope.x, 1.0, -slope.y).normalize()
}
