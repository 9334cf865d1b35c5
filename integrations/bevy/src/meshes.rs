//! eddyline's meshes as Bevy's.

use bevy::asset::RenderAssetUsages;
use bevy::mesh::{Indices, PrimitiveTopology};
use bevy::prelude::*;
use eddyline::bake::scene::{Body, Model};
use eddyline::glam::{DVec3, Vec3Swizzles};

fn mesh(positions: Vec<[f32; 3]>, indices: Vec<u32>) -> Mesh {
    Mesh::new(
        PrimitiveTopology::TriangleList,
        RenderAssetUsages::default(),
    )
    .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, positions)
    .with_inserted_indices(Indices::U32(indices))
}

pub(crate) fn of_model(model: &Model) -> Mesh {
    let positions = bytemuck::cast_slice(model.mesh.positions()).to_vec();
    let normals: &[[f32; 3]] = bytemuck::cast_slice(&model.normals);
    let uvs: &[[f32; 2]] = bytemuck::cast_slice(model.mesh.uvs());
    mesh(positions, model.mesh.triangles().concat())
        .with_inserted_attribute(Mesh::ATTRIBUTE_NORMAL, normals.to_vec())
        .with_inserted_attribute(Mesh::ATTRIBUTE_UV_0, uvs.to_vec())
}

/// A vertex at the centre of each of a river's cells, since the water may go anywhere. Each is at the height
/// that the shore map's depths are from.
pub(crate) fn of_river(body: &Body, origin: DVec3) -> Mesh {
    let grid = &body.grid;
    let size = grid.size().xy();
    let cells = (0..size.y).flat_map(|y| (0..size.x).map(move |x| eddyline::glam::uvec2(x, y)));
    let shares = cells
        .clone()
        .map(|cell| (cell.as_dvec2() + 0.5) / size.as_dvec2());
    let positions = shares.clone().map(|share| {
        let point = grid.origin().xy() + share * grid.extent().xy();
        let ground = (point - origin.xz()).as_vec2();
        [ground.x, body.level_at(point), ground.y]
    });
    let indices = cells
        .filter(|cell| cell.cmplt(size - 1).all())
        .flat_map(|cell| {
            let near = cell.y * size.x + cell.x;
            let far = near + size.x;
            [near, far, near + 1, near + 1, far, far + 1]
        });
    let uvs: Vec<_> = shares.map(|share| share.as_vec2().to_array()).collect();
    mesh(positions.collect(), indices.collect())
        .with_inserted_attribute(Mesh::ATTRIBUTE_NORMAL, vec![[0.0, 1.0, 0.0]; uvs.len()])
        .with_inserted_attribute(Mesh::ATTRIBUTE_UV_0, uvs)
}

/// A square for each row of particles. A vertex is its corner, and then its row.
pub(crate) fn of_sprites(rows: u32) -> Mesh {
    const CORNERS: [[f32; 2]; 4] = [[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5], [-0.5, 0.5]];
    let positions = (0..rows).flat_map(|row| CORNERS.map(|[x, y]| [x, y, row as f32]));
    let indices = (0..rows).flat_map(|row| [0, 1, 2, 0, 2, 3].map(|corner| 4 * row + corner));
    mesh(positions.collect(), indices.collect())
}
