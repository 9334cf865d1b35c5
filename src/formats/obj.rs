//! Wavefront OBJ: the triangles of each object or group.

use std::collections::HashMap;

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::level::Node;
use super::staged::Cause;

/// Stands between an object's name and its group's.
const SEPARATOR: char = '\u{1f}';

/// Each triangle has vertices of its own.
pub(super) fn parse(bytes: &[u8]) -> Result<Vec<Node>, Cause> {
    let no_materials = |_: &_| Ok(Vec::new());
    let scene = mesh_loader::obj::from_slice(&with_objects_as_groups(bytes), None, no_materials)?;
    // The library starts a new mesh at each material too.
    Ok(scene
        .meshes
        .chunk_by(|a, b| a.name == b.name)
        .map(node)
        .collect())
}

/// The library keeps the names of groups alone, so each is given its object's as well.
fn with_objects_as_groups(bytes: &[u8]) -> Vec<u8> {
    let mut text = Vec::with_capacity(bytes.len());
    let mut object = &[][..];
    for line in bytes.split_inclusive(|&byte| byte == b'\n') {
        let group = match line {
            [b'o', b' ' | b'\t', name @ ..] => {
                object = name.trim_ascii();
                &[]
            }
            [b'g', b' ' | b'\t', name @ ..] => name.trim_ascii(),
            _ => {
                text.extend_from_slice(line);
                continue;
            }
        };
        text.extend([b"g ", object, &[SEPARATOR as u8], group, b"\n"].concat());
    }
    text
}

fn node(meshes: &[mesh_loader::Mesh]) -> Node {
    let names = meshes[0]
        .name
        .split(SEPARATOR)
        .filter(|name| !name.is_empty());
    let mut node = Node {
        names: names.map(str::to_owned).collect(),
        ..Node::default()
    };
    for mesh in meshes {
        let first = node.part.positions.len() as u32;
        let positions = mesh.vertices.iter().copied().map(Vec3::from);
        match &mesh.texcoords[0][..] {
            [] => node.uvs.extend(positions.clone().map(Vec3::xz)),
            // OBJ's v runs up, and glTF's down.
            own => node
                .uvs
                .extend(own.iter().map(|&[u, v]| Vec2::new(u, 1.0 - v))),
        }
        node.part
            .positions
            .extend(positions.map(|position| position.as_dvec3()));
        node.part.triangles.extend(
            mesh.faces
                .iter()
                .map(|corners| corners.map(|corner| first + corner)),
        );
    }
    node
}

/// Makes one vertex of those that have the same place and texture coordinates.
pub(super) fn weld(node: &mut Node) {
    let positions = std::mem::take(&mut node.part.positions);
    let uvs = std::mem::take(&mut node.uvs);
    let mut indices = HashMap::new();
    for corner in node.part.triangles.as_flattened_mut() {
        let position = positions[*corner as usize];
        let uv = uvs[*corner as usize];
        let bits = (
            position.to_array().map(f64::to_bits),
            uv.to_array().map(f32::to_bits),
        );
        *corner = *indices.entry(bits).or_insert_with(|| {
            node.part.positions.push(position);
            node.uvs.push(uv);
            node.uvs.len() as u32 - 1
        });
    }
}
