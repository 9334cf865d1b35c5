//! Images that a scene is built from.

use std::path::PathBuf;
use std::sync::Arc;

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
}

/// A raster's file, and the keys of a recipe that say how to read it.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct RasterSource {
    pub path: PathBuf,
    /// Whether a mask's black is the solid part.
    pub is_inverted: bool,
    /// For a height map: the heights of black and white.
    pub range: Option<[f64; 2]>,
    /// For a flow map: the engine that it was made for, by its name in a recipe, and an atlas's
    /// columns and rows.
    pub engine: Option<String>,
    pub slices: Option<[usize; 2]>,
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
        }
    }

    /// Each texel, through `read`, which is given at least `channels` of them.
    pub(crate) fn plane<T>(
        &self,
        key: &str,
        channels: usize,
        grid: &Grid,
        read: impl Fn(&[f32]) -> T,
    ) -> Result<Plane<T>> {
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
        // With no early exit, the loop is SIMD.
        let is_bounded = self
            .field
            .values()
            .iter()
            .fold(true, |all, value| all & (value.abs() <= 1e9));
        check::that(is_bounded, key, "holds NaN or a value past 1e9")?;
        Ok(Plane {
            width,
            height,
            wraps: grid.is_tiled(),
            texels: self.field.samples().map(read).collect(),
        })
    }
}

impl From<Field> for Raster {
    fn from(field: Field) -> Self {
        Self {
            source: None,
            field: Arc::new(field),
        }
    }
}

/// By their texels or, until they are loaded, by their files.
impl PartialEq for Raster {
    fn eq(&self, other: &Self) -> bool {
        let is_loaded = !self.field.values().is_empty();
        (Arc::ptr_eq(&self.field, &other.field) || self.field == other.field)
            && (is_loaded || self.source == other.source)
    }
}
