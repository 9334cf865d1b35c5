//! Wavefront OBJ: the triangles of each object or group.

use std::borrow::Cow;
use std::collections::HashMap;
use std::io::Write;
use std::ops::Range;
use std::path::Path;

use glam::{DVec3, Vec2, Vec3, Vec3Swizzles};

use super::level::Node;
use super::sink::Sink;
use super::staged::Cause;
use crate::Mesh;

/// Stands between an object's name and its group's.
const SEPARATOR: char = '\u{1f}';

/// Unity negates an OBJ's x, and its own z is our −z, so the file is half a turn from the mesh.
pub(crate) fn write_for_unity(
    sink: &Sink,
    path: &Path,
    mesh: &Mesh,
    normals: &[Vec3],
) -> crate::Result<()> {
    sink.write(path, |writer| {
        for (kind, vectors) in [("v", mesh.positions()), ("vn", normals)] {
            for Vec3 { x, y, z } in vectors {
                writeln!(writer, "{kind} {} {y} {}", 0.0 - x, 0.0 - z)?;
            }
        }
        for uv in mesh.uvs() {
            writeln!(writer, "vt {} {}", uv.x, 1.0 - uv.y)?;
        }
        for triangle in mesh.triangles() {
            let [a, b, c] = triangle.map(|index| index + 1);
            writeln!(writer, "f {a}/{a}/{a} {b}/{b}/{b} {c}/{c}/{c}")?;
        }
        Ok(())
    })
}

/// Each triangle has vertices of its own.
pub(super) fn parse(bytes: &[u8]) -> Result<Vec<Node>, Cause> {
    let no_materials = |_: &_| Ok(Vec::new());
    let (text, polygons) = prepared(bytes);
    let mut meshes = mesh_loader::obj::from_slice(&text, None, no_materials)
        .map_err(|cause| format!("is not valid OBJ: {cause}"))?
        .meshes;
    let mut first = 0;
    let mut polygons = polygons.into_iter().peekable();
    for mesh in &mut meshes {
        let end = first + mesh.faces.len();
        while let Some(fan) = polygons.next_if(|fan| fan.end <= end) {
            mend_if_concave(
                &mesh.vertices,
                &mut mesh.faces[fan.start - first..fan.end - first],
            );
        }
        first = end;
    }
    // The library starts a new mesh at each material.
    Ok(meshes.chunk_by(|a, b| a.name == b.name).map(node).collect())
}

/// The text as the library needs it, and which of all the triangles each polygon will be cut into.
///
/// It keeps the names of groups alone, so each is given its object's as well. It takes no comment after
/// numbers, and wants a new material where faces start or stop having UVs or normals.
fn prepared(bytes: &[u8]) -> (Vec<u8>, Vec<Range<usize>>) {
    let mut text = Vec::with_capacity(bytes.len() + 1);
    let mut polygons = Vec::new();
    let mut triangles = 0;
    let mut last_form: Option<u8> = None;
    let mut object = Vec::new();
    for line in statements(bytes) {
        let line = &line[..];
        match line {
            [kind @ (b'o' | b'g'), b' ' | b'\t', name @ ..] => {
                let group = if *kind == b'g' {
                    name.trim_ascii()
                } else {
                    &[]
                };
                if *kind == b'o' {
                    object = name.trim_ascii().to_vec();
                }
                text.extend([b"g ", &object[..], &[SEPARATOR as u8], group].concat());
            }
            [b'f', b' ' | b'\t', ..] => {
                let line = without_comment(line);
                let mut corners = line[1..]
                    .split(u8::is_ascii_whitespace)
                    .filter(|it| !it.is_empty());
                let parts = corners
                    .next()
                    .unwrap_or_default()
                    .split(|&byte| byte == b'/');
                let form = parts
                    .take(3)
                    .enumerate()
                    .map(|(at, index)| u8::from(!index.is_empty()) << at)
                    .sum();
                if last_form.replace(form).is_some_and(|last| last != form) {
                    text.extend(format!("usemtl {form}\n").bytes());
                }
                let fan = triangles..triangles + corners.count().saturating_sub(1);
                triangles = fan.end;
                polygons.extend((fan.len() > 1).then_some(fan));
                text.extend_from_slice(line);
            }
            [b'v', ..] => text.extend_from_slice(without_comment(line)),
            _ => {}
        }
        // The library would join the next line to a name that ends so.
        if text.ends_with(b"\\") {
            text.push(b' ');
        }
        text.push(b'\n');
    }
    (text, polygons)
}

/// Its lines, which may end as on any system. A vertex or a face goes on after a backslash.
fn statements(bytes: &[u8]) -> impl Iterator<Item = Cow<'_, [u8]>> {
    let mut lines = bytes
        .split(|&byte| byte == b'\n')
        .flat_map(|line| line.trim_ascii().split(|&byte| byte == b'\r'))
        .map(<[u8]>::trim_ascii);
    std::iter::from_fn(move || {
        let mut statement = Cow::from(lines.next()?);
        while matches!(statement[..], [b'v' | b'f', .., b'\\']) && !statement.contains(&b'#') {
            let joined = statement.to_mut();
            joined.pop();
            joined.push(b' ');
            joined.extend(lines.next().unwrap_or_default());
        }
        Some(statement)
    })
}

fn without_comment(line: &[u8]) -> &[u8] {
    line.split(|&byte| byte == b'#')
        .next()
        .unwrap_or(line)
        .trim_ascii_end()
}

/// The library cuts a polygon into a `fan` from its first corner, which spills out of a concave one.
/// That is cut again, by ear clipping.
fn mend_if_concave(vertices: &[[f32; 3]], fan: &mut [[u32; 3]]) {
    let position = |corner: u32| Vec3::from(vertices[corner as usize]).as_dvec3();
    let area = |&[a, b, c]: &[u32; 3]| (position(b) - position(a)).cross(position(c) - position(a));
    let normal = fan.iter().map(area).sum::<DVec3>().normalize_or_zero();
    if !fan.iter().any(|triangle| area(triangle).dot(normal) < 0.0) {
        return;
    }
    let outline: Vec<_> = fan[0][..2]
        .iter()
        .copied()
        .chain(fan.iter().map(|triangle| triangle[2]))
        .collect();
    let (across, along) = normal.any_orthonormal_pair();
    let flat = outline
        .iter()
        .map(|&corner| [across, along].map(|axis| axis.dot(position(corner))));
    let mut ears = Vec::<u32>::new();
    earcut::Earcut::new().earcut(flat, &[], &mut ears);
    // Corners in a line make fewer triangles, and those left over have no area.
    fan.fill([outline[0]; 3]);
    for (triangle, ear) in fan.iter_mut().zip(ears.as_chunks::<3>().0) {
        *triangle = ear.map(|corner| outline[corner as usize]);
        if area(triangle).dot(normal) < 0.0 {
            triangle.reverse();
        }
    }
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
