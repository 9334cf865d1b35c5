//! Wavefront OBJ: the triangles of each object or group.

use glam::{DVec3, Vec2, Vec3Swizzles};

use super::level::Node;
use super::staged::Cause;
use crate::terrain::rasterize::Part;

pub(super) fn parse(bytes: &[u8]) -> Result<Vec<Node>, Cause> {
    // Names and comments come in many code pages, and the numbers are the same in all.
    let text = String::from_utf8_lossy(bytes);
    let options = tobj::LoadOptions {
        triangulate: true,
        ignore_points: true,
        ignore_lines: true,
        ..Default::default()
    };
    let (models, _) =
        tobj::load_obj_buf(&mut text.as_bytes(), &options, |_| Ok(Default::default()))?;
    Ok(models.into_iter().map(node).collect())
}

fn node(tobj::Model { name, mesh }: tobj::Model) -> Node {
    let positions: Vec<_> = mesh
        .positions
        .chunks_exact(3)
        .map(DVec3::from_slice)
        .collect();
    let mut uvs: Vec<_> = positions
        .iter()
        .map(|position| position.xz().as_vec2())
        .collect();
    // A vertex on a seam has several, and keeps the last. OBJ's v runs up, and glTF's down.
    for (&vertex, &uv) in mesh.indices.iter().zip(&mesh.texcoord_indices) {
        if let Some(&[u, v]) = mesh.texcoords.as_chunks().0.get(uv as usize) {
            uvs[vertex as usize] = Vec2::new(u as f32, 1.0 - v as f32);
        }
    }
    let triangles = mesh.indices.as_chunks().0.to_vec();
    Node {
        names: vec![name],
        part: Part {
            positions,
            triangles,
        },
        uvs,
    }
}
