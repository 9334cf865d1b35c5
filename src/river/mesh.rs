//! The water's surface as triangles.
//!
//! They are an even lattice, which suits a shader that moves its vertices. The quads that touch no
//! water are left out, so the rim lies on dry land, and is under it.

use glam::{DVec2, DVec3, UVec2, Vec3, Vec3Swizzles};

use super::RiverMap;
use super::surface::{Surface, normal_of};
use crate::math::Plane;
use crate::{Field, Mesh, Result, check};

impl RiverMap {
    /// The surface, trimmed to the banks and tucked under them. It is as fine as `max_triangles`
    /// allows, up to two for each cell. Its UVs run from 0 to 1 over the grid, as the maps do.
    ///
    /// # Errors
    /// If `max_triangles` is under 2, or there is no water.
    pub fn mesh(&self, max_triangles: usize) -> Result<Mesh> {
        check::that(max_triangles >= 2, "triangles", "must be at least 2")?;
        let surface = Surface::of(self);
        let is_wet = &surface.is_wet;
        let is_near = is_wet.like(|x, y| is_wet.is_near((x, y)));
        check::that(
            is_near.texels.contains(&true),
            "river",
            "has no water to make a mesh of at this time",
        )?;
        let quads = finest_quads(&is_near, max_triangles / 2);
        let heights = surface.tucked(&self.domain)?;

        let grid = self.grid();
        let origin = Mesh::origin_for(grid.origin()).xzy();
        let size = DVec2::new(quads.width as f64, quads.height as f64);
        let mut indices = Plane::from_fn(quads.width + 1, quads.height + 1, false, |_, _| None);
        let mut positions = Vec::new();
        let mut uvs = Vec::new();
        let mut triangles = Vec::new();
        for (x, y) in quads.cells().filter(|&quad| quads[quad]) {
            let corners = [(x, y), (x + 1, y), (x, y + 1), (x + 1, y + 1)];
            let [near, near_right, far, far_right] = corners.map(|corner| {
                *indices[corner].get_or_insert_with(|| {
                    let uv = DVec2::new(corner.0 as f64, corner.1 as f64) / size;
                    let point = grid.origin().xy() + uv * grid.extent().xy();
                    let vertex = DVec3::new(point.x, heights.height_at(point), point.y);
                    positions.push((vertex - origin).as_vec3());
                    uvs.push(uv.as_vec2());
                    positions.len() as u32 - 1
                })
            });
            triangles.extend([[near, far, near_right], [near_right, far, far_right]]);
        }
        Mesh::new(origin, positions, uvs, triangles)
    }

    /// What takes each vertex of `mesh` onto this surface, and then the normal there: six channels, as
    /// `formats::write_mesh_animation` takes them.
    ///
    /// # Errors
    /// If the water holds NaN.
    pub fn displacements(&self, mesh: &Mesh) -> Result<Field> {
        let surface = Surface::of(self);
        let heights = surface.tucked(&self.domain)?;
        let slopes = surface.slopes(self);
        let vertices = mesh.positions().iter().map(|position| {
            let rest = mesh.origin() + position.as_dvec3();
            let rise = (heights.height_at(rest.xz()) - rest.y) as f32;
            let Vec3 { x, y, z } = normal_of(slopes.bilinear(self.grid().cells(rest.xz())));
            [0.0, rise, 0.0, x, y, z]
        });
        Ok(Field::of_samples(vec![mesh.positions().len()], vertices))
    }
}

/// The finest lattice in which at most `max_quads` overlap a marked cell, with those marked.
fn finest_quads(is_marked: &Plane<bool>, max_quads: usize) -> Plane<bool> {
    let cells = UVec2::new(is_marked.width as u32, is_marked.height as u32);
    let mut scale = 1.0;
    loop {
        let size = (cells.as_dvec2() * scale)
            .floor()
            .max(DVec2::ONE)
            .as_usizevec2();
        let quads = Plane::from_fn(size.x, size.y, false, |x, y| {
            let under = |at: usize, quads: usize, cells: usize| {
                at * cells / quads..((at + 1) * cells).div_ceil(quads)
            };
            let columns = under(x, size.x, is_marked.width);
            under(y, size.y, is_marked.height)
                .any(|y| is_marked.row(y)[columns.clone()].contains(&true))
        });
        let count = quads.texels.iter().filter(|&&is_kept| is_kept).count();
        if count <= max_quads {
            return quads;
        }
        scale *= (max_quads as f64 / count as f64).sqrt().min(0.99);
    }
}
