//! Water meshes at rest.

use glam::{DVec3, Vec2, Vec3, Vec3Swizzles};

use crate::{Grid, Result, Samples, check};

/// Triangles at rest, with y up. The sea moves each vertex by its displacement at that x and z.
#[derive(Clone, Debug)]
pub struct Mesh {
    origin: DVec3,
    positions: Vec<Vec3>,
    uvs: Vec<Vec2>,
    triangles: Vec<[u32; 3]>,
    samples: Samples<'static>,
}

impl Mesh {
    /// A vertex at each corner of the grid's cells, row by row, so that neighbouring tiles share an
    /// edge.
    ///
    /// # Errors
    /// If the grid is a volume, or has more than 2²⁶ cells.
    pub fn grid(grid: &Grid) -> Result<Self> {
        check::that(
            grid.dimensions() == 2,
            "grid.size",
            "a mesh needs a 2D grid",
        )?;
        check::that(
            grid.width() * grid.height() <= 1 << 26,
            "grid.size",
            "is too large for a mesh",
        )?;
        check::memory(grid.width() * grid.height(), 44, "cells in a mesh")?;
        let samples = Samples::corners(grid);
        let size = grid.size();
        let origin = Self::origin_for(grid.origin());
        let cell = |(x, y): (u32, u32)| {
            let near = y * (size.x + 1) + x;
            let far = (y + 1) * (size.x + 1) + x;
            [[near, far, near + 1], [near + 1, far, far + 1]]
        };
        Ok(Self {
            origin: origin.xzy(),
            positions: samples
                .positions()
                .map(|corner| (corner - origin).xzy().as_vec3())
                .collect(),
            uvs: samples
                .positions()
                .map(|corner| ((corner - grid.origin()) / grid.extent()).xy().as_vec2())
                .collect(),
            triangles: (0..size.y)
                .flat_map(|y| (0..size.x).map(move |x| (x, y)))
                .flat_map(cell)
                .collect(),
            samples,
        })
    }

    /// The caller's own mesh, whose `positions` are in metres from `origin`.
    ///
    /// # Errors
    /// If a number is not finite, a vertex has no UV, or a triangle names a missing vertex.
    pub fn new(
        origin: DVec3,
        positions: Vec<Vec3>,
        uvs: Vec<Vec2>,
        triangles: Vec<[u32; 3]>,
    ) -> Result<Self> {
        let world = || {
            positions
                .iter()
                .map(|position| origin + position.as_dvec3())
        };
        world().try_for_each(|position| check::coordinates("mesh", &position.to_array()))?;
        check::that(
            uvs.len() == positions.len() && uvs.iter().all(|uv| uv.is_finite()),
            "mesh",
            "needs a finite UV for each vertex",
        )?;
        let indices_fit = triangles
            .as_flattened()
            .iter()
            .all(|&index| (index as usize) < positions.len());
        check::that(
            indices_fit,
            "mesh",
            "has a triangle that names a missing vertex",
        )?;
        let samples = Samples::of_coordinates(
            world()
                .flat_map(|position| [position.x, position.z])
                .collect(),
            2,
        );
        Ok(Self {
            origin,
            positions,
            uvs,
            triangles,
            samples,
        })
    }

    /// As [`Mesh::new`], from arrays, as engines hold their vertices.
    ///
    /// # Errors
    /// As for [`Mesh::new`].
    pub fn from_arrays(
        origin: [f64; 3],
        positions: &[[f32; 3]],
        uvs: &[[f32; 2]],
        triangles: &[[u32; 3]],
    ) -> Result<Self> {
        Self::new(
            origin.into(),
            bytemuck::cast_slice(positions).to_vec(),
            bytemuck::cast_slice(uvs).to_vec(),
            triangles.to_vec(),
        )
    }

    /// The same mesh, `height` metres higher: for a sea whose [level](crate::Ocean::level) is not zero.
    #[must_use]
    pub fn raised(mut self, height: f64) -> Self {
        self.positions
            .iter_mut()
            .for_each(|position| position.y += height as f32);
        self
    }

    /// A mesh near zero keeps world coordinates, which `f32` holds to a quarter of a millimetre.
    pub(crate) fn origin_for(corner: DVec3) -> DVec3 {
        if corner.abs().max_element() > 4096.0 {
            corner
        } else {
            DVec3::ZERO
        }
    }

    /// What the positions are measured from: zero, unless the mesh is far out.
    pub fn origin(&self) -> DVec3 {
        self.origin
    }

    /// Each vertex at rest, in metres from the origin.
    pub fn positions(&self) -> &[Vec3] {
        &self.positions
    }

    /// Each vertex's texture coordinates.
    pub fn uvs(&self) -> &[Vec2] {
        &self.uvs
    }

    /// Anticlockwise from above, on a grid.
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.triangles
    }
}

/// The ground under each vertex.
impl<'a> From<&'a Mesh> for Samples<'a> {
    fn from(mesh: &'a Mesh) -> Self {
        (&mesh.samples).into()
    }
}
