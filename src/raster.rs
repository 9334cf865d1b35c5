//! Images that a scene is built from.

use std::path::PathBuf;
use std::sync::Arc;

use crate::math::Plane;
use crate::{Error, Field, Grid, Result, check};

/// A mask, a height map or a flow made elsewhere: a [`Field`] that is stretched over the grid's extent.
///
/// Make one with `Raster::from(field)`. A recipe reads its own from files.
#[derive(Clone, Debug, PartialEq)]
pub struct Raster {
    /// Where a recipe said to find it.
    pub(crate) path: Option<PathBuf>,
    #[cfg(feature = "files")]
    pub(crate) decoding: crate::formats::Decoding,
    pub(crate) field: Arc<Field>,
}

impl Raster {
    /// A mask with its land and its water swapped.
    #[must_use]
    pub fn inverted(&self) -> Self {
        self.field.map(|texel| [1.0 - texel[0]]).into()
    }

    /// One that a recipe has yet to load.
    pub(crate) fn named(path: PathBuf) -> Self {
        Self { path: Some(path), ..Field::default().into() }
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
            return Err(Error::input(key, format!("must be a 2D image, not of shape {:?}", self.field.shape())));
        };
        check::that(self.field.channels() >= channels, key, format_args!("needs {channels} channels"))?;
        // With no early exit, the loop is SIMD.
        let is_bounded = self.field.values().iter().fold(true, |all, value| all & (value.abs() <= 1e9));
        check::that(is_bounded, key, "holds NaN or a value past 1e9")?;
        Ok(Plane { width, height, wraps: grid.is_tiled(), texels: self.field.samples().map(read).collect() })
    }
}

impl From<Field> for Raster {
    fn from(field: Field) -> Self {
        Self {
            path: None,
            #[cfg(feature = "files")]
            decoding: Default::default(),
            field: Arc::new(field),
        }
    }
}
