//! Images that a scene is built from.

pub(crate) mod reduce;
pub(crate) mod source;

use std::ops::{Add, Mul};
use std::path::PathBuf;
use std::sync::Arc;

use glam::DVec2;
use reduce::Reduction;
pub(crate) use source::RasterSource;

use crate::math::Plane;
use crate::{Error, Field, Grid, Result, check};

/// A mask, a height map or a flow made elsewhere: a [`Field`] that is stretched over the grid's
/// extent.
///
/// Make one with `Raster::from(field)`. A recipe reads its own from files.
#[derive(Clone, Debug)]
pub struct Raster {
    /// What a recipe says of it, if it has a file.
    pub(crate) source: Option<RasterSource>,
    pub(crate) field: Arc<Field>,
    /// Whether its first and last samples lie on the edges of the extent.
    pub(crate) is_on_corners: bool,
}

impl Raster {
    /// A mask with its land and its water swapped.
    #[must_use]
    pub fn inverted(&self) -> Self {
        let source = self.source.clone().map(|source| RasterSource {
            is_inverted: !source.is_inverted,
            ..source
        });
        Self {
            source,
            field: Arc::new(self.field.map(|texel| [1.0 - texel[0]])),
            ..*self
        }
    }

    /// The same samples, on the corners of cells and not at their centres, as an engine's 513² or
    /// 1009² height map has them. The first and the last lie on the edges of the extent.
    #[must_use]
    pub fn on_corners(self) -> Self {
        Self {
            is_on_corners: true,
            ..self
        }
    }

    /// Names the file that holds these texels, relative to a recipe, for `Recipe::to_toml` to
    /// write. It saves nothing: `formats::write_npy` keeps every bit of a field.
    #[must_use]
    pub fn with_path(self, path: impl Into<PathBuf>) -> Self {
        Self {
            source: Some(RasterSource {
                path: path.into(),
                ..RasterSource::default()
            }),
            ..self
        }
    }

    /// Its texels.
    pub fn field(&self) -> &Field {
        &self.field
    }

    /// A raster that names its file, and has no texels until its recipe loads them.
    pub(crate) fn unloaded(source: RasterSource) -> Self {
        Self {
            source: Some(source),
            field: Arc::default(),
            is_on_corners: false,
        }
    }

    /// Whether it stands for a recipe's `[terrain]`.
    pub(crate) fn is_terrain(&self) -> bool {
        let origin = self.source.as_ref().map(|source| source.origin);
        origin == Some(source::Origin::Terrain)
    }

    /// Its width and height. It must have at least `channels`, and bounded values.
    pub(crate) fn checked_size(&self, key: &str, channels: usize) -> Result<[usize; 2]> {
        let &[height @ 1..=usize::MAX, width @ 1..=usize::MAX] = self.field.shape() else {
            return Err(Error::input(
                key,
                format!("must be a 2D image, not of shape {:?}", self.field.shape()),
            ));
        };
        check::that(
            self.field.channels() >= channels,
            key,
            format_args!("needs {channels} channels"),
        )?;
        check::that(
            !self.is_on_corners || width.min(height) > 1,
            key,
            "needs two samples each way to have them on corners",
        )?;
        // With no early exit, the loop is SIMD.
        let is_bounded = self
            .field
            .values()
            .iter()
            .fold(true, |all, value| all & (value.abs() <= 1e9));
        check::that(is_bounded, key, "holds NaN or a value past 1e9")?;
        Ok([width, height])
    }

    /// The centre of each of its cells, through `read`, which is given at least `channels` values.
    pub(crate) fn plane<T>(
        &self,
        key: &str,
        channels: usize,
        grid: &Grid,
        read: impl Fn(&[f32]) -> T,
    ) -> Result<Plane<T>>
    where
        T: Copy + Default + Send + Sync + Add<Output = T> + Mul<f32, Output = T>,
    {
        let [width, height] = self.checked_size(key, channels)?;
        let plane = Plane {
            width,
            height,
            wraps: grid.is_tiled(),
            texels: self.field.samples().map(read).collect(),
        };
        if !self.is_on_corners {
            return Ok(plane);
        }
        let center = |x: usize, y: usize| plane.bilinear(DVec2::new(x as f64, y as f64) + 1.0);
        Ok(Plane::from_fn(width - 1, height - 1, plane.wraps, center))
    }

    /// How it is shrunk for `grid`, if it is.
    pub(crate) fn reduction(&self, grid: &Grid) -> Option<Reduction> {
        let &[height, width] = self.field.shape() else {
            return None;
        };
        Reduction::new([width, height], grid)
    }

    /// Its first channel as heights, no finer than `grid` has use for.
    pub(crate) fn heights(&self, key: &str, grid: &Grid) -> Result<Plane<f32>> {
        self.fitted(key, grid, |height| height, Reduction::means)
    }

    /// The same as a mask, from 0 to 1.
    pub(crate) fn coverage(&self, key: &str, grid: &Grid) -> Result<Plane<f32>> {
        self.fitted(
            key,
            grid,
            |share| share.clamp(0.0, 1.0),
            Reduction::coverage,
        )
    }

    fn fitted(
        &self,
        key: &str,
        grid: &Grid,
        read: impl Fn(f32) -> f32 + Sync,
        reduce: fn(Reduction, reduce::Rows) -> Plane<f32>,
    ) -> Result<Plane<f32>> {
        let Some(reduction) = self.reduction(grid) else {
            return self.plane(key, 1, grid, |texel| read(texel[0]));
        };
        self.checked_size(key, 1)?;
        let rows = |y: usize, row: &mut [f32]| {
            for (x, value) in row.iter_mut().enumerate() {
                *value = read(self.field.at(x, y)[0]);
            }
        };
        Ok(Plane {
            wraps: grid.is_tiled(),
            ..reduce(reduction, &rows)
        })
    }
}

impl From<Field> for Raster {
    fn from(field: Field) -> Self {
        Self {
            source: None,
            field: Arc::new(field),
            is_on_corners: false,
        }
    }
}

/// By their texels or, until they are loaded, by their files.
impl PartialEq for Raster {
    fn eq(&self, other: &Self) -> bool {
        let is_loaded = !self.field.values().is_empty();
        (Arc::ptr_eq(&self.field, &other.field) || self.field == other.field)
            && self.is_on_corners == other.is_on_corners
            && (is_loaded || self.source == other.source)
    }
}
