//! Vertex animation textures in OpenVAT's layout: a column a vertex, and a row a frame.

use std::path::{Path, PathBuf};

use glam::{DVec3, Vec2, Vec3};
use serde_json::json;

use super::job::Job;
use super::request::Map;
use super::surface::map_of;
use super::timeline::{Timeline, with_suffix};
use crate::formats::engine::Axes;
use crate::formats::packing::{Packing, Scale};
use crate::formats::{Engine, extension, gltf};
use crate::{Field, Mesh, Ocean, Result};

pub(super) struct Vat<'a> {
    pub mesh: &'a Mesh,
    /// The surface at each vertex.
    pub frames: &'a [Field],
    pub timeline: Timeline,
    /// The box that the displaced mesh keeps to.
    pub bounds: [DVec3; 2],
    pub loops: bool,
}

pub(super) fn normals_path(vat: &Path) -> PathBuf {
    with_suffix(vat, "_normal")
}

pub(super) fn mesh_path(vat: &Path) -> PathBuf {
    with_suffix(vat, "_mesh").with_extension("glb")
}

impl Vat<'_> {
    /// Writes the offsets to `path`, and the normals and the mesh beside them. The mesh's second UVs
    /// point at each vertex's first texel.
    pub(super) fn write(&self, path: &Path, job: &Job, ocean: &Ocean) -> Result<()> {
        let vertices = self.mesh.positions().len();
        let mesh_path = mesh_path(path);
        let normals_path = normals_path(path);
        let name = |path: &Path| {
            path.file_name()
                .unwrap_or_default()
                .to_string_lossy()
                .into_owned()
        };
        let details = json!({
            "vertices": vertices,
            "frames": self.frames.len(),
            "fps": self.timeline.fps,
            "time": self.timeline.start,
            "loops": self.loops,
            "mesh": name(&mesh_path),
            "offsets": name(path),
            "normals": name(&normals_path),
            "displaced_bounds": { "min": self.bounds[0].to_array(), "max": self.bounds[1].to_array() },
        });
        let is_for_godot = job.request.encoding.engine == Some(Engine::Godot);
        let mut rows = self.frames.len();
        for (kind, name, path) in [
            (Map::Displacement, "vat-offsets", path),
            (Map::Normal, "vat-normals", &normals_path),
        ] {
            let (channels, mut packing) = map_of(kind, ocean, job)?;
            packing.kind = name;
            packing.details = details.clone();
            let mut texels: Vec<_> = self.vectors(channels.start).collect();
            if is_for_godot {
                self.pack_for_godot(kind, path, ocean, &mut packing, &mut texels);
                rows = rows.max(texels.len() / vertices);
            }
            let texture = Field::new(
                &[texels.len() / vertices, vertices],
                3,
                bytemuck::cast_slice(&texels).to_vec(),
            )?;
            packing.write(&job.context.sink, path, &texture)?;
            job.warn_if_too_wide(path, texture.shape());
            job.context.wrote(path);
            if kind == Map::Displacement {
                advise(job, path, &packing);
            }
        }
        let uv =
            |vertex: usize| Vec2::new((vertex as f32 + 0.5) / vertices as f32, 0.5 / rows as f32);
        let uvs: Vec<_> = (0..vertices).map(uv).collect();
        gltf::write_with_second_uvs(&job.context.sink, &mesh_path, self.mesh, &uvs)?;
        job.context.wrote(&mesh_path);
        Ok(())
    }

    /// The three channels from `first`, of each vertex in each frame.
    fn vectors(&self, first: usize) -> impl Iterator<Item = Vec3> {
        self.frames
            .iter()
            .flat_map(Field::samples)
            .map(move |sample| Vec3::from_slice(&sample[first..]))
    }

    /// OpenVAT's shaders for Godot take Blender's axes, and the normals from 0 to 1 in the lower half
    /// of the offsets' texture.
    fn pack_for_godot(
        &self,
        kind: Map,
        path: &Path,
        ocean: &Ocean,
        packing: &mut Packing,
        texels: &mut Vec<Vec3>,
    ) {
        let axes = Axes::blender(packing.encoding.flip);
        texels
            .iter_mut()
            .for_each(|texel| *texel = axes.vector(*texel));
        let [red, green, blue] = axes.names();
        packing.details["convention"] =
            json!({ "r": red, "g": green, "b": blue, "units_in_a_metre": 1.0 });
        packing.vectors.clear();
        if kind == Map::Normal {
            return;
        }
        let (low, high) = ocean.displacement_bounds();
        let reach = axes
            .vector(high.max(-low).as_vec3())
            .abs()
            .max(Vec3::splat(1e-3));
        packing.scale = Scale::Ranges(
            reach
                .to_array()
                .map(|reach| [-f64::from(reach), reach.into()])
                .to_vec(),
        );
        // What a texel of 0 and of 1 stands for. An EXR holds the values themselves.
        let [zero, one] = if extension(path) == "png" {
            [-reach, reach]
        } else {
            [Vec3::ZERO, Vec3::ONE]
        };
        texels.extend(
            self.vectors(3)
                .map(|normal| zero + (one - zero) * (0.5 + axes.vector(normal) / 2.0)),
        );
        packing.details["min_values"] = json!(zero.to_array());
        packing.details["max_values"] = json!(one.to_array());
    }
}

/// Says how to play the offsets in `path`, if the request names an engine.
fn advise(
    job: &Job,
    path: &Path,
    Packing {
        details, encoding, ..
    }: &Packing,
) {
    let Some(engine) = encoding.engine else {
        return;
    };
    let triple = |key: &str| {
        let part = |axis: usize| details[key][axis].as_f64().unwrap_or(0.0);
        format!("{:.5}", DVec3::new(part(0), part(1), part(2)))
    };
    let mut settings = vec![super::advice::as_data(engine).to_owned()];
    if engine == Engine::Godot {
        settings.extend([
            "import the mesh with no LODs and no lightmap UVs, and with Force Disable Compression".to_owned(),
            "give it openvat_singleton_shader.gdshader, from the add-on OpenVAT for Godot, with this texture".to_owned(),
            format!("set min_values to {}, max_values to {} and speed to {}", triple("min_values"), triple("max_values"), details["fps"]),
        ]);
        settings.extend(
            (extension(path) == "png")
                .then(|| "Godot cuts a PNG to 8 bits, so an .exr moves more smoothly".to_owned()),
        );
    } else {
        settings.extend([
            format!("in a vertex shader of your own, add the texel at the second UV; each frame is one row further down the image, at {} a second", details["fps"]),
            format!("the offsets are on {engine}'s axes, and the sidecar has a PNG's ranges; OpenVAT's own decoders expect Blender's axes"),
        ]);
        settings.extend((engine == Engine::Threejs).then(|| {
            "three.js turns the image over as it loads it, so read it at 1 - v".to_owned()
        }));
    }
    job.context.info(format_args!(
        "to import the animation in {engine}:\n  - {}",
        settings.join("\n  - ")
    ));
}
