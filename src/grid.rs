//! The stretch of the world that a scene covers.

use glam::{DVec2, DVec3, UVec2, UVec3, Vec3Swizzles};

use crate::{Result, check};

/// A rectangle or a box of the world, cut into equal cells.
///
/// Sample `i` of `n` sits at its cell's centre, `origin + (i + 0.5) * extent / n`. In 2D, x runs
/// right and y runs down the image: they are the world's x and z.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Grid {
    size: UVec3,
    origin: DVec3,
    extent: DVec3,
    dimensions: usize,
    tile: bool,
}

impl Grid {
    /// A 2D grid of `size` cells that covers `extent` metres from `origin`.
    ///
    /// # Errors
    /// If it is empty, has more than 2³⁰ cells, or reaches past 10⁹ m.
    pub fn new(
        size: impl Into<UVec2>,
        origin: impl Into<DVec2>,
        extent: impl Into<DVec2>,
    ) -> Result<Self> {
        Self::checked(
            size.into().extend(1),
            origin.into().extend(0.0),
            extent.into().extend(1.0),
            2,
        )
    }

    /// A 3D grid, on the world's axes with y up.
    ///
    /// # Errors
    /// As for [`Grid::new`].
    pub fn volume(
        size: impl Into<UVec3>,
        origin: impl Into<DVec3>,
        extent: impl Into<DVec3>,
    ) -> Result<Self> {
        Self::checked(size.into(), origin.into(), extent.into(), 3)
    }

    fn checked(size: UVec3, origin: DVec3, extent: DVec3, dimensions: usize) -> Result<Self> {
        for axis in 0..3 {
            check::within("grid.size", size[axis], 1..=1 << 23)?;
            check::length("grid.extent", extent[axis])?;
            check::coordinates("grid.origin", &[origin[axis], origin[axis] + extent[axis]])?;
        }
        let cells = size.as_dvec3().element_product();
        check::that(
            cells <= f64::from(1 << 30),
            "grid.size",
            format_args!("makes {cells} cells; the most is 2^30"),
        )?;
        Ok(Self {
            size,
            origin,
            extent,
            dimensions,
            tile: false,
        })
    }

    /// The same grid, on which every field repeats with the extent.
    #[must_use]
    pub fn tiled(self) -> Self {
        Self { tile: true, ..self }
    }

    /// Cells along each axis. In 2D, z is 1.
    pub fn size(&self) -> UVec3 {
        self.size
    }

    /// The lowest corner, in metres. In 2D, z is 0.
    pub fn origin(&self) -> DVec3 {
        self.origin
    }

    /// The sides, in metres. In 2D, z is 1.
    pub fn extent(&self) -> DVec3 {
        self.extent
    }

    /// 2 or 3.
    pub fn dimensions(&self) -> usize {
        self.dimensions
    }

    /// Whether fields repeat with the extent.
    pub fn is_tiled(&self) -> bool {
        self.tile
    }

    /// The sides of one cell, in metres.
    pub fn cell(&self) -> DVec3 {
        self.extent / self.size.as_dvec3()
    }

    pub(crate) fn width(&self) -> usize {
        self.size.x as usize
    }

    pub(crate) fn height(&self) -> usize {
        self.size.y as usize
    }

    /// The cells from `first`, `size` of them along x and y. Only the whole of a tile still tiles.
    pub(crate) fn part(&self, first: UVec2, size: UVec2) -> Self {
        let size = size.extend(self.size.z);
        let origin = self.origin + first.extend(0).as_dvec3() * self.cell();
        Self {
            size,
            origin,
            extent: size.as_dvec3() * self.cell(),
            tile: self.tile && size == self.size,
            ..*self
        }
    }

    /// The same stretch of the world, with at most `side` cells on an axis.
    pub fn coarsened(&self, side: u32) -> Self {
        let share = (f64::from(side) / f64::from(self.size.max_element())).min(1.0);
        Self {
            size: (self.size.as_dvec3() * share)
                .round()
                .as_uvec3()
                .max(UVec3::ONE),
            ..*self
        }
    }

    /// Whole rows of a 2D grid, which on a tile may pass its ends.
    pub(crate) fn rows(&self, rows: std::ops::Range<isize>) -> Self {
        let first = rows.start as f64 * self.cell().y;
        let count = rows.len() as u32;
        let extent = self.extent.with_y(f64::from(count) * self.cell().y);
        Self {
            size: self.size.with_y(count),
            origin: self.origin + first * DVec3::Y,
            extent,
            ..*self
        }
    }

    /// The ground that the grid stands on: itself, or a volume's x and z.
    pub fn footprint(&self) -> Self {
        if self.dimensions == 2 {
            return *self;
        }
        let size = self.size.xz().extend(1);
        let origin = self.origin.xz().extend(0.0);
        let extent = self.extent.xz().extend(1.0);
        Self {
            size,
            origin,
            extent,
            dimensions: 2,
            tile: self.tile,
        }
    }

    /// The ground point at `cells` from the origin, where a cell's centre is at a half.
    pub(crate) fn ground(&self, cells: DVec2) -> DVec2 {
        self.origin.truncate() + cells * self.cell().truncate()
    }

    /// The centre of cell `(x, y)`.
    pub(crate) fn center(&self, x: usize, y: usize) -> DVec2 {
        self.ground(DVec2::new(x as f64, y as f64) + 0.5)
    }

    /// The inverse of [`Self::ground`].
    pub(crate) fn cells(&self, ground: DVec2) -> DVec2 {
        (ground - self.origin.truncate()) / self.cell().truncate()
    }

    /// The cells that the box from `low` to `high` touches.
    pub(crate) fn cells_between(
        &self,
        low: DVec2,
        high: DVec2,
    ) -> impl Iterator<Item = (usize, usize)> + use<> {
        let inside = |cells: DVec2| {
            cells
                .clamp(DVec2::ZERO, self.size.truncate().as_dvec2())
                .as_usizevec2()
        };
        let first = inside(self.cells(low).floor());
        let end = inside(self.cells(high).ceil());
        (first.y..end.y).flat_map(move |y| (first.x..end.x).map(move |x| (x, y)))
    }

    /// The image of `point` inside the grid, were the grid to repeat.
    pub(crate) fn wrap(&self, point: DVec3) -> DVec3 {
        point - ((point - self.origin) / self.extent).floor() * self.extent
    }

    /// Where a field is evaluated for `point`: at its image, if the grid tiles.
    pub(crate) fn placed(&self, point: DVec3) -> DVec3 {
        if self.tile { self.wrap(point) } else { point }
    }

    /// The offsets at which copies of the box from `low` to `high` come within `reach` of a tiled
    /// grid. If the grid does not tile, only zero.
    pub(crate) fn images(
        &self,
        low: DVec2,
        high: DVec2,
        reach: f64,
    ) -> Result<impl Iterator<Item = DVec2> + use<>> {
        let origin = self.origin.truncate();
        let extent = self.extent.truncate();
        let repeats = f64::from(u8::from(self.tile));
        let first = ((origin - high - reach) / extent).ceil() * repeats;
        let last = ((origin + extent - low + reach) / extent).floor() * repeats;
        check::that(
            (last - first + 1.0).element_product() <= 1024.0,
            "",
            "reaches across more than 1024 tiles",
        )?;
        let first = first.as_i64vec2();
        let last = last.as_i64vec2();
        Ok((first.y..=last.y).flat_map(move |y| {
            (first.x..=last.x).map(move |x| DVec2::new(x as f64, y as f64) * extent)
        }))
    }
}
