//! glTF 2.0: a user's water mesh.

use std::path::Path;

use glam::{DMat4, DVec3, Mat4, Vec2, Vec3, Vec3Swizzles};

use super::{Disk, Resolver, read_bytes, unless_damaged, unreadable};
use crate::{Error, Mesh, Result, check};

/// Vertices, and also triangles, with every instance of a part counted.
const MAX_ITEMS: usize = 1 << 26;

/// Reads every triangle of a `.gltf` or `.glb` file's scene as one mesh, where its nodes place it.
/// A part with no texture coordinates gets its x and z.
///
/// # Errors
/// If the file is missing, is not glTF, is compressed, or has no triangle.
pub fn read_mesh(path: impl AsRef<Path>) -> Result<Mesh> {
    mesh(&Disk, path.as_ref())
}

pub(crate) fn mesh(resolver: &dyn Resolver, path: &Path) -> Result<Mesh> {
    unless_damaged(path, || read_scene(resolver, path))
}

fn read_scene(resolver: &dyn Resolver, path: &Path) -> Result<Mesh> {
    let gltf::Gltf { document, mut blob } = open(resolver, path)?;
    let buffers = document
        .buffers()
        .map(|buffer| read_buffer(resolver, path, &buffer, &mut blob));
    let buffers = buffers.collect::<Result<Vec<_>>>()?;
    let scene = document
        .default_scene()
        .or_else(|| document.scenes().next());
    let mut pending: Vec<_> = scene
        .iter()
        .flat_map(|scene| scene.nodes())
        .map(|node| (node, DMat4::IDENTITY))
        .collect();
    pending.reverse();

    let mut positions = Vec::<DVec3>::new();
    let mut uvs = Vec::new();
    let mut triangles = Vec::new();
    let mut seen = std::collections::HashSet::new();
    while let Some((node, parent)) = pending.pop() {
        check::that(
            seen.insert(node.index()),
            &path.display().to_string(),
            "has a node with two parents",
        )?;
        let transform = parent * Mat4::from_cols_array_2d(&node.transform().matrix()).as_dmat4();
        pending.extend(
            node.children()
                .map(|child| (child, transform))
                .collect::<Vec<_>>()
                .into_iter()
                .rev(),
        );
        for primitive in node.mesh().iter().flat_map(|mesh| mesh.primitives()) {
            check::that(
                is_readable(&primitive),
                &path.display().to_string(),
                "has a part that is empty, quantised or malformed",
            )?;
            let reader =
                primitive.reader(|buffer| buffers.get(buffer.index()).map(|data| &data[..]));
            let local = reader.read_positions().ok_or_else(|| {
                Error::input(
                    path.display(),
                    "has a part whose positions are missing or cut short",
                )
            })?;
            let first = positions.len();
            positions.extend(
                local.map(|position| transform.transform_point3(Vec3::from(position).as_dvec3())),
            );
            match reader.read_tex_coords(0) {
                Some(own) => uvs.extend(own.into_f32().map(Vec2::from)),
                None => uvs.extend(
                    positions[first..]
                        .iter()
                        .map(|position| position.xz().as_vec2()),
                ),
            }
            let indices: Vec<_> = reader.read_indices().map_or_else(
                || (0..(positions.len() - first) as u32).collect(),
                |it| it.into_u32().collect(),
            );
            // A mirror turns the triangles inside out.
            let order = if transform.determinant() < 0.0 {
                [0, 2, 1]
            } else {
                [0, 1, 2]
            };
            let placed = |corners: [u32; 3]| {
                order.map(|corner| corners[corner].saturating_add(first as u32))
            };
            triangles.extend(
                triangles_of(primitive.mode(), &indices)
                    .into_iter()
                    .map(placed),
            );
            let fits = positions.len().max(triangles.len()) <= MAX_ITEMS;
            check::that(
                fits,
                &path.display().to_string(),
                "has more than 2^26 vertices or triangles",
            )?;
        }
    }
    check::that(
        !triangles.is_empty(),
        &path.display().to_string(),
        "has no triangles in its scene",
    )?;
    let origin = Mesh::origin_for(positions[0].with_y(0.0));
    let positions = positions
        .into_iter()
        .map(|position| (position - origin).as_vec3())
        .collect();
    Mesh::new(origin, positions, uvs, triangles).map_err(unreadable(path))
}

fn read_buffer(
    resolver: &dyn Resolver,
    path: &Path,
    buffer: &gltf::Buffer,
    blob: &mut Option<Vec<u8>>,
) -> Result<Vec<u8>> {
    let bytes = match buffer.source() {
        gltf::buffer::Source::Uri(uri) if !uri.starts_with("data:") => {
            let name =
                urlencoding::decode(uri.trim_start_matches("file://")).map_err(unreadable(path))?;
            read_bytes(resolver, &path.with_file_name(&*name))
                .map_err(unreadable(path))?
                .into_owned()
        }
        // The library wants a folder even for data that is inside the file.
        inside => {
            gltf::buffer::Data::from_source_and_blob(inside, Some(path), blob)
                .map_err(unreadable(path))?
                .0
        }
    };
    let problem = format_args!(
        "is cut short: buffer {} has {} bytes of {}",
        buffer.index(),
        bytes.len(),
        buffer.length()
    );
    check::that(
        bytes.len() >= buffer.length(),
        &path.display().to_string(),
        problem,
    )
    .map(|()| bytes)
}

fn open(resolver: &dyn Resolver, path: &Path) -> Result<gltf::Gltf> {
    let bytes = read_bytes(resolver, path)?;
    let gltf::Gltf { document, blob } =
        gltf::Gltf::from_slice_without_validation(&bytes).map_err(unreadable(path))?;
    // The library's own validation panics on this.
    let root = document.into_json();
    let mut attributes = root
        .meshes
        .iter()
        .flat_map(|mesh| &mesh.primitives)
        .flat_map(|primitive| primitive.attributes.values());
    check::that(
        attributes.all(|index| index.value() < root.accessors.len()),
        &path.display().to_string(),
        "names a missing accessor",
    )?;
    Ok(gltf::Gltf {
        document: gltf::Document::from_json(root).map_err(unreadable(path))?,
        blob,
    })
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
