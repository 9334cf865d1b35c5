//! glTF 2.0: the triangles of each node of a scene, where the nodes place them.

use std::path::Path;

use glam::{DMat4, Mat4, Vec2, Vec3, Vec3Swizzles};

use super::level::{MAX_ITEMS, Node};
use super::staged::Cause;
use super::{Resolver, gltf_document};

/// Each node carries the names of those above it, so their depth is limited.
const MAX_NAMES: usize = 256;

/// `path` is the file's own, which its buffers are relative to.
pub(super) fn parse(
    bytes: &[u8],
    resolver: &dyn Resolver,
    path: &Path,
) -> Result<Vec<Node>, Cause> {
    let (document, buffers) = gltf_document::open(bytes, resolver, path)?;
    let scene = document
        .default_scene()
        .or_else(|| document.scenes().next());
    let roots = scene.iter().flat_map(|scene| scene.nodes());
    let mut pending: Vec<_> = roots
        .map(|node| (node, DMat4::IDENTITY, Vec::new()))
        .collect();
    pending.reverse();
    let mut seen = std::collections::HashSet::new();
    let mut placed = Vec::new();
    while let Some((node, parent, mut names)) = pending.pop() {
        if !seen.insert(node.index()) {
            return Err("has a node with two parents".into());
        }
        let transform = parent * Mat4::from_cols_array_2d(&node.transform().matrix()).as_dmat4();
        names.extend(node.name().filter(|_| names.len() < MAX_NAMES));
        let first_child = pending.len();
        pending.extend(
            node.children()
                .map(|child| (child, transform, names.clone())),
        );
        pending[first_child..].reverse();
        placed.extend(node.mesh().map(|mesh| (mesh, transform, names)));
    }
    check_counts(placed.iter().flat_map(|(mesh, ..)| mesh.primitives()))?;

    let read = |(mesh, transform, names): (gltf::Mesh, DMat4, Vec<&str>)| {
        let names = names
            .into_iter()
            .chain(mesh.name())
            .map(str::to_owned)
            .collect();
        let mut node = Node {
            names,
            ..Node::default()
        };
        for primitive in mesh.primitives() {
            append(&mut node, &primitive, &buffers, transform)?;
        }
        Ok(node)
    };
    placed.into_iter().map(read).collect()
}

/// A small file can place one part so often that it would fill the memory.
fn check_counts<'a>(primitives: impl Iterator<Item = gltf::Primitive<'a>>) -> Result<(), Cause> {
    let mut items = 0usize;
    for primitive in primitives {
        if !is_readable(&primitive) {
            return Err("has a part that is empty, quantised or malformed".into());
        }
        let vertices = primitive
            .get(&gltf::Semantic::Positions)
            .map_or(0, |it| it.count());
        let corners = primitive.indices().map_or(vertices, |it| it.count());
        let is_list = primitive.mode() == gltf::mesh::Mode::Triangles;
        items += vertices.max(if is_list { corners / 3 } else { corners });
        if items > MAX_ITEMS {
            return Err("has more than 2^26 vertices or triangles".into());
        }
    }
    Ok(())
}

fn append(
    Node { part, uvs, .. }: &mut Node,
    primitive: &gltf::Primitive,
    buffers: &[Vec<u8>],
    transform: DMat4,
) -> Result<(), Cause> {
    let reader = primitive.reader(|buffer| buffers.get(buffer.index()).map(|data| &data[..]));
    let local = reader
        .read_positions()
        .ok_or("has a part whose positions are missing or cut short")?;
    let first = part.positions.len();
    part.positions
        .extend(local.map(|position| transform.transform_point3(Vec3::from(position).as_dvec3())));
    let count = (part.positions.len() - first) as u32;
    match reader.read_tex_coords(0) {
        Some(own) => uvs.extend(own.into_f32().map(Vec2::from)),
        None => uvs.extend(
            part.positions[first..]
                .iter()
                .map(|position| position.xz().as_vec2()),
        ),
    }
    let indices: Vec<_> = match primitive.indices() {
        Some(_) => reader
            .read_indices()
            .ok_or("has a part whose indices are cut short")?
            .into_u32()
            .collect(),
        None => (0..count).collect(),
    };
    if indices.iter().any(|&index| index >= count) {
        return Err("has a triangle that names a missing vertex".into());
    }
    // A mirror turns the triangles inside out.
    let order = if transform.determinant() < 0.0 {
        [0, 2, 1]
    } else {
        [0, 1, 2]
    };
    let placed = |corners: [u32; 3]| order.map(|corner| corners[corner] + first as u32);
    part.triangles.extend(
        triangles_of(primitive.mode(), &indices)
            .into_iter()
            .map(placed),
    );
    Ok(())
}

/// Whether its accessors are of the types that the library's reader takes for granted.
fn is_readable(primitive: &gltf::Primitive) -> bool {
    use gltf::accessor::{DataType::*, Dimensions};
    let fits =
        |accessor: Option<gltf::Accessor>, dimensions, types: &[gltf::accessor::DataType]| {
            accessor.is_none_or(|it| {
                let is_spaced = it
                    .view()
                    .is_some_and(|view| view.stride().is_none_or(|stride| stride >= it.size()));
                (1..1 << 28).contains(&it.count())
                    && it.dimensions() == dimensions
                    && types.contains(&it.data_type())
                    && is_spaced
            })
        };
    fits(
        primitive.get(&gltf::Semantic::Positions),
        Dimensions::Vec3,
        &[F32],
    ) && fits(
        primitive.get(&gltf::Semantic::TexCoords(0)),
        Dimensions::Vec2,
        &[U8, U16, F32],
    ) && fits(primitive.indices(), Dimensions::Scalar, &[U8, U16, U32])
}

fn triangles_of(mode: gltf::mesh::Mode, indices: &[u32]) -> Vec<[u32; 3]> {
    use gltf::mesh::Mode;
    match mode {
        Mode::Triangles => indices.as_chunks().0.to_vec(),
        Mode::TriangleStrip => indices
            .windows(3)
            .enumerate()
            .map(|(at, it)| [it[at % 2], it[1 - at % 2], it[2]])
            .collect(),
        Mode::TriangleFan => indices
            .windows(2)
            .skip(1)
            .map(|pair| [indices[0], pair[0], pair[1]])
            .collect(),
        Mode::Points | Mode::Lines | Mode::LineLoop | Mode::LineStrip => Vec::new(),
    }
}
