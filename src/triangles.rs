//! A mesh that a scene is built from.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use glam::DVec3;

use crate::Mesh;
use crate::flow::solids::MeshDistance;
use crate::raster::RasterSource;
use crate::raster::source::Origin;

/// The triangles of an obstacle in a volume, or of an emitter.
///
/// Make one with `TriangleMesh::from(&mesh)`. A recipe reads its own from files. Clones share the
/// triangles, and the distances that are worked out from them.
#[derive(Clone, Debug)]
pub struct TriangleMesh {
    /// What a recipe says of it, if it has a file.
    pub(crate) source: Option<Box<RasterSource>>,
    triangles: Arc<[[DVec3; 3]]>,
    pub(crate) resolution: Option<u32>,
    pub(crate) distance: Arc<OnceLock<Arc<MeshDistance>>>,
}

impl TriangleMesh {
    /// Each triangle's corners are in metres, and run anticlockwise as seen from outside.
    pub fn new(triangles: impl IntoIterator<Item = [impl Into<DVec3>; 3]>) -> Self {
        Self {
            source: None,
            triangles: triangles
                .into_iter()
                .map(|corners| corners.map(Into::into))
                .collect(),
            resolution: None,
            distance: Arc::default(),
        }
    }

    /// As an obstacle it is sampled in this many cells along its longest side, from 8 to 256. It starts
    /// at 64.
    #[must_use]
    pub fn with_resolution(self, cells: u32) -> Self {
        Self {
            resolution: Some(cells),
            distance: Arc::default(),
            ..self
        }
    }

    /// Names the file that holds it, relative to a recipe, for `Recipe::to_toml` to write.
    #[must_use]
    pub fn with_path(self, path: impl Into<PathBuf>) -> Self {
        let source = RasterSource {
            origin: Origin::Mesh,
            path: path.into(),
            ..RasterSource::default()
        };
        Self {
            source: Some(Box::new(source)),
            ..self
        }
    }

    /// Its triangles' corners.
    pub fn triangles(&self) -> &[[DVec3; 3]] {
        &self.triangles
    }

    /// One that names its file, and has no triangles until its recipe loads them.
    pub(crate) fn unloaded(source: RasterSource) -> Self {
        Self {
            source: Some(Box::new(source)),
            ..Self::new(Vec::<[DVec3; 3]>::new())
        }
    }

    /// The lowest and the highest corner of the box around it.
    pub(crate) fn checked_bounds(&self) -> crate::Result<[DVec3; 2]> {
        let corners = self.triangles.as_flattened();
        crate::check::coordinates("mesh", bytemuck::cast_slice(corners))?;
        let has_area = |&[a, b, c]: &[DVec3; 3]| (b - a).cross(c - a) != DVec3::ZERO;
        crate::check::that(
            self.triangles.iter().any(has_area),
            "mesh",
            "has no triangle with an area",
        )?;
        Ok(corners
            .iter()
            .fold([DVec3::MAX, DVec3::MIN], |[low, high], &at| {
                [low.min(at), high.max(at)]
            }))
    }

    /// The same triangles, moved by `offset`.
    pub(crate) fn moved(&self, offset: DVec3) -> Self {
        if offset == DVec3::ZERO {
            return self.clone();
        }
        let moved = Self::new(
            self.triangles
                .iter()
                .map(|corners| corners.map(|at| at + offset)),
        );
        Self {
            resolution: self.resolution,
            ..moved
        }
    }
}

impl From<&Mesh> for TriangleMesh {
    fn from(mesh: &Mesh) -> Self {
        let corner = |index: u32| mesh.origin() + mesh.positions()[index as usize].as_dvec3();
        Self::new(mesh.triangles().iter().map(|corners| corners.map(corner)))
    }
}

/// By their triangles or, until they are loaded, by their files.
impl PartialEq for TriangleMesh {
    fn eq(&self, other: &Self) -> bool {
        (Arc::ptr_eq(&self.triangles, &other.triangles) || self.triangles == other.triangles)
            && self.resolution == other.resolution
            && (!self.triangles.is_empty() || self.source == other.source)
    }
}
