//! glTF 2.0: animated water meshes.

use std::path::Path;

use glam::{Vec2, Vec3};
use serde_json::{Value, json};

use super::sink::Sink;
use crate::{Field, Mesh, Result, check};

/// Writes `mesh` as a `.glb` with a morph target for each of `frames`, which an ocean gave at its
/// vertices, `1 / fps` apart. If it `loops`, the animation ends back on the first frame. One frame
/// makes a still mesh.
///
/// # Errors
/// If the frames do not match the mesh, the file would pass 4 GiB, or it cannot be written.
pub fn write_mesh_animation(
    path: impl AsRef<Path>,
    mesh: &Mesh,
    frames: &[Field],
    fps: f64,
    loops: bool,
) -> Result<()> {
    write_animation(&Sink::disk(), path.as_ref(), mesh, frames, fps, loops)
}

pub(crate) fn write_animation(
    sink: &Sink,
    path: &Path,
    mesh: &Mesh,
    frames: &[Field],
    fps: f64,
    loops: bool,
) -> Result<()> {
    let fits =
        |frame: &Field| frame.channels() >= 6 && frame.samples().len() == mesh.positions().len();
    check::that(
        !frames.is_empty() && frames.iter().all(fits),
        "frames",
        "must be an ocean's, at the mesh's vertices",
    )?;
    check::within("fps", fps, 1e-6..=1e6)?;
    check_size(path, mesh.positions().len(), frames.len())?;
    let triples = |frame: &Field, first: usize| {
        frame
            .samples()
            .map(|sample| Vec3::from_slice(&sample[first..]))
            .collect::<Vec<_>>()
    };
    if let [frame] = frames {
        let positions: Vec<_> = triples(frame, 0)
            .iter()
            .zip(mesh.positions())
            .map(|(shift, rest)| rest + shift)
            .collect();
        return Document::new(mesh, &positions, &triples(frame, 3)).write(sink, path);
    }

    let mut document = Document::at_rest(mesh);
    let target = |frame| {
        let tilts: Vec<_> = triples(frame, 3)
            .into_iter()
            .map(|normal| normal - Vec3::Y)
            .collect();
        json!({
            "POSITION": document.attribute(&triples(frame, 0)),
            "NORMAL": document.attribute(&tilts),
        })
    };
    let targets: Vec<_> = frames.iter().map(target).collect();
    let keys = frames.len() + usize::from(loops);
    let times: Vec<_> = (0..keys).map(|key| (key as f64 / fps) as f32).collect();
    let weights: Vec<_> = (0..keys * frames.len())
        .map(|at| f32::from(at % frames.len() == at / frames.len() % frames.len()))
        .collect();
    let sampler = json!({
        "input": document.floats(&times, 1, None),
        "output": document.floats(&weights, 1, None),
        "interpolation": "LINEAR",
    });

    let root = &mut document.root;
    root["meshes"][0]["primitives"][0]["targets"] = targets.into();
    root["meshes"][0]["weights"] = json!(weights[..frames.len()]);
    root["animations"] = json!([{
        "name": "waves",
        "samplers": [sampler],
        "channels": [{ "sampler": 0, "target": { "node": 0, "path": "weights" } }],
    }]);
    document.write(sink, path)
}

/// Refuses an animation that a `.glb` cannot hold, and otherwise gives about how many bytes it
/// takes.
pub(crate) fn check_size(path: &Path, vertices: usize, frames: usize) -> Result<f64> {
    let bytes = vertices as f64 * (24.0 * frames as f64 + 64.0) + 4.0 * (frames as f64).powi(2);
    let problem = format_args!(
        "would be {:.1} GB, and a .glb holds 4; use a smaller size or fewer frames",
        bytes / 1e9
    );
    check::that(bytes < 4e9, &path.display().to_string(), problem).map(|()| bytes)
}

/// Writes the mesh at rest, with a second set of texture coordinates.
pub(crate) fn write_with_second_uvs(
    sink: &Sink,
    path: &Path,
    mesh: &Mesh,
    uvs: &[Vec2],
) -> Result<()> {
    let mut document = Document::at_rest(mesh);
    document.root["meshes"][0]["primitives"][0]["attributes"]["TEXCOORD_1"] =
        document.attribute(uvs).into();
    document.write(sink, path)
}

/// Writes a still mesh called `name`, with its origin at zero.
pub(crate) fn write_at_zero(
    sink: &Sink,
    path: &Path,
    name: &str,
    mesh: &Mesh,
    normals: &[Vec3],
) -> Result<()> {
    let mut document = Document::new(mesh, mesh.positions(), normals);
    document.root["nodes"] = json!([{ "name": name, "mesh": 0 }]);
    document.root["meshes"][0]["name"] = name.into();
    document.write(sink, path)
}

struct Document {
    root: Value,
    binary: Vec<u8>,
}

const FLOAT: u32 = 5126;
const UNSIGNED_INT: u32 = 5125;
const ARRAY_BUFFER: u32 = 34962;
const ELEMENT_ARRAY_BUFFER: u32 = 34963;

impl Document {
    fn at_rest(mesh: &Mesh) -> Self {
        Self::new(
            mesh,
            mesh.positions(),
            &vec![Vec3::Y; mesh.positions().len()],
        )
    }

    fn new(mesh: &Mesh, positions: &[Vec3], normals: &[Vec3]) -> Self {
        let water = json!({
            "baseColorFactor": [0.012, 0.09, 0.16, 1.0],
            "metallicFactor": 0.0,
            "roughnessFactor": 0.15,
        });
        let root = json!({
            "asset": { "version": "2.0", "generator": "eddyline" },
            "scene": 0,
            "scenes": [{ "nodes": [0] }],
            "nodes": [{ "name": "water", "mesh": 0, "translation": mesh.origin().to_array() }],
            "materials": [{ "name": "water", "doubleSided": true, "pbrMetallicRoughness": water }],
            "accessors": [],
            "bufferViews": [],
        });
        let mut document = Self {
            root,
            binary: Vec::new(),
        };
        let attributes = json!({
            "POSITION": document.attribute(positions),
            "NORMAL": document.attribute(normals),
            "TEXCOORD_0": document.attribute(mesh.uvs()),
        });
        let indices = json!({
            "componentType": UNSIGNED_INT,
            "type": "SCALAR",
            "count": 3 * mesh.triangles().len(),
        });
        let indices = document.accessor(
            bytemuck::cast_slice(mesh.triangles()),
            indices,
            Some(ELEMENT_ARRAY_BUFFER),
        );
        document.root["meshes"] = json!([{
            "name": "water",
            "primitives": [{ "attributes": attributes, "indices": indices, "material": 0 }],
        }]);
        document
    }

    fn attribute<T: bytemuck::Pod>(&mut self, vectors: &[T]) -> usize {
        self.floats(
            bytemuck::cast_slice(vectors),
            size_of::<T>() / 4,
            Some(ARRAY_BUFFER),
        )
    }

    fn floats(&mut self, values: &[f32], width: usize, target: Option<u32>) -> usize {
        let extreme = |pick: fn(f32, f32) -> f32| {
            (0..width)
                .map(|part| {
                    values
                        .iter()
                        .skip(part)
                        .step_by(width)
                        .copied()
                        .reduce(pick)
                })
                .collect::<Vec<_>>()
        };
        let kind = ["SCALAR", "VEC2", "VEC3"][width - 1];
        let count = values.len() / width;
        let accessor = json!({
            "componentType": FLOAT,
            "type": kind,
            "count": count,
            "min": extreme(f32::min),
            "max": extreme(f32::max),
        });
        self.accessor(bytemuck::cast_slice(values), accessor, target)
    }

    /// Adds an accessor with a view of its own, and gives their index.
    fn accessor(&mut self, bytes: &[u8], mut accessor: Value, target: Option<u32>) -> usize {
        let mut view =
            json!({ "buffer": 0, "byteOffset": self.binary.len(), "byteLength": bytes.len() });
        if let Some(target) = target {
            view["target"] = target.into();
        }
        self.binary.extend_from_slice(bytes);
        let mut push = |list: &str, item| {
            let items = self.root[list].as_array_mut().expect("made as a list");
            items.push(item);
            items.len() - 1
        };
        accessor["bufferView"] = push("bufferViews", view).into();
        push("accessors", accessor)
    }

    fn write(mut self, sink: &Sink, path: &Path) -> Result<()> {
        self.root["buffers"] = json!([{ "byteLength": self.binary.len() }]);
        sink.write(path, |writer| {
            // The writer works out the length.
            let header = gltf::binary::Header {
                magic: *b"glTF",
                version: 2,
                length: 0,
            };
            Ok(gltf::Glb {
                header,
                json: serde_json::to_vec(&self.root)?.into(),
                bin: Some(self.binary.into()),
            }
            .to_writer(writer)?)
        })
    }
}
