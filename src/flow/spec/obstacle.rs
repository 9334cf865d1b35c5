//! What a flow parts around.

use crate::math::{Box3, Sphere};
use crate::{Raster, Shape, TriangleMesh};

/// Something solid. A volume takes spheres, boxes and meshes, and a 2D grid the others.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Obstacle {
    /// A shape, exact at any resolution.
    Shape(Shape),
    /// An image whose first channel is 1 on solids and 0 on water. Values between place the edge
    /// within a texel.
    Mask(Raster),
    /// Ground that is solid above the water's level. Below it, shallow water runs faster.
    Terrain {
        /// Heights, in the first channel.
        height_map: Raster,
        /// In the same unit.
        water_level: f64,
    },
    /// A ball.
    Sphere(Sphere),
    /// A box along the axes.
    Box(Box3),
    /// What a mesh encloses. Small holes in it are closed.
    Mesh(TriangleMesh),
}

impl From<Shape> for Obstacle {
    fn from(shape: Shape) -> Self {
        Self::Shape(shape)
    }
}

impl From<TriangleMesh> for Obstacle {
    fn from(mesh: TriangleMesh) -> Self {
        Self::Mesh(mesh)
    }
}
