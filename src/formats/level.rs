//! A user's mesh, from glTF or OBJ: its named parts, and which of them a recipe picks.

use std::path::Path;

use glam::{DVec3, Vec2};

use super::staged::Cause;
use super::{
    Disk, Resolver, extension, gltf_scene, listed, obj, read_bytes, unless_damaged, unreadable,
};
use crate::raster::source::{Reading, UpAxis};
use crate::terrain::rasterize::Part;
use crate::{Mesh, Result, check};

/// Vertices, and also triangles, with every instance of a part counted.
pub(super) const MAX_ITEMS: usize = 1 << 26;

/// One object of a file, where the file places it.
#[derive(Default)]
pub(super) struct Node {
    /// Its own names, and those of the nodes above it.
    pub names: Vec<String>,
    pub part: Part,
    /// One for each vertex.
    pub uvs: Vec<Vec2>,
}

/// Reads every triangle of a `.gltf`, `.glb` or `.obj` file as one mesh, where its nodes place it.
/// A part with no texture coordinates gets its x and z.
///
/// # Errors
/// If the file is missing, is in another format, is compressed, or has no triangle.
pub fn read_mesh(path: impl AsRef<Path>) -> Result<Mesh> {
    mesh(&Disk, path.as_ref())
}

pub(crate) fn mesh(resolver: &dyn Resolver, path: &Path) -> Result<Mesh> {
    let mut nodes = nodes(resolver, path)?;
    if extension(path) == "obj" {
        nodes.iter_mut().for_each(obj::weld);
    }
    let origin = Mesh::origin_for(nodes[0].part.positions[0].with_y(0.0));
    let mut positions = Vec::new();
    let mut uvs = Vec::new();
    let mut triangles = Vec::new();
    for node in nodes {
        let first = positions.len() as u32;
        triangles.extend(
            node.part
                .triangles
                .iter()
                .map(|corners| corners.map(|corner| first + corner)),
        );
        positions.extend(
            node.part
                .positions
                .iter()
                .map(|position| (position - origin).as_vec3()),
        );
        uvs.extend(node.uvs);
    }
    Mesh::new(origin, positions, uvs, triangles).map_err(unreadable(path))
}

/// The parts that `reading` picks, in metres with y up.
pub(crate) fn parts(resolver: &dyn Resolver, path: &Path, reading: &Reading) -> Result<Vec<Part>> {
    let scale = reading.scale.unwrap_or(1.0);
    let mut parts = picked(nodes(resolver, path)?, reading).map_err(unreadable(path))?;
    for position in parts.iter_mut().flat_map(|part| &mut part.positions) {
        if reading.up == Some(UpAxis::Z) {
            *position = DVec3::new(position.x, position.z, -position.y);
        }
        *position *= scale;
    }
    let is_near = |position: &DVec3| {
        position
            .abs()
            .cmple(DVec3::splat(check::MAX_COORDINATE))
            .all()
    };
    let are_near = parts.iter().flat_map(|part| &part.positions).all(is_near);
    check::that(
        are_near,
        &path.display().to_string(),
        "has a vertex that is NaN, or past 1e9 m",
    )?;
    Ok(parts)
}

/// Those that have triangles. There is at least one.
fn nodes(resolver: &dyn Resolver, path: &Path) -> Result<Vec<Node>> {
    let bytes = read_bytes(resolver, path)?;
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
    let is_gltf = bytes.starts_with(b"glTF") || bytes.trim_ascii_start().starts_with(b"{");
    let mut nodes = unless_damaged(path, || {
        match extension(path).as_str() {
            "obj" => obj::parse(bytes),
            other if is_gltf || ["gltf", "glb"].contains(&other) => {
                gltf_scene::parse(bytes, resolver, path)
            }
            _ => Err("is not in a format that is read: glTF (.gltf, .glb) or OBJ".into()),
        }
        .map_err(unreadable(path))
    })?;
    nodes.retain(|node| !node.part.triangles.is_empty());
    check::that(
        !nodes.is_empty(),
        &path.display().to_string(),
        "has no triangles in its scene",
    )?;
    Ok(nodes)
}

fn picked(nodes: Vec<Node>, reading: &Reading) -> Result<Vec<Part>, Cause> {
    let is_named = |node: &Node, pattern: &String| {
        node.names
            .iter()
            .any(|name| match pattern.strip_suffix('*') {
                Some(start) => name.starts_with(start),
                None => name == pattern,
            })
    };
    let mut patterns = [&reading.nodes, &reading.exclude]
        .into_iter()
        .flatten()
        .flatten();
    if let Some(unknown) =
        patterns.find(|pattern| !nodes.iter().any(|node| is_named(node, pattern)))
    {
        let names = listed(
            nodes
                .iter()
                .flat_map(|node| &node.names)
                .map(String::as_str),
        );
        return Err(format!("has no node `{unknown}` with triangles; it has {names}").into());
    }
    let is_listed = |node: &Node, patterns: &Option<Vec<String>>| {
        patterns
            .iter()
            .flatten()
            .any(|pattern| is_named(node, pattern))
    };
    let is_picked = |node: &Node| {
        (reading.nodes.is_none() || is_listed(node, &reading.nodes))
            && !is_listed(node, &reading.exclude)
    };
    let parts: Vec<_> = nodes
        .into_iter()
        .filter(is_picked)
        .map(|node| node.part)
        .collect();
    if parts.is_empty() {
        Err("has nothing left after `nodes` and `exclude`".into())
    } else {
        Ok(parts)
    }
}
