//! The ocean's meshes: animated glTF, and vertex animation textures in OpenVAT's layout.

use std::path::{Path, PathBuf};

use glam::{DVec3, Vec2, Vec3};
use serde_json::json;

use super::job::Job;
use super::request::Map;
use super::surface::{map_of, timeline};
use super::timeline::{Timeline, with_suffix};
use crate::formats::{gltf, gltf_scene};
use crate::{Backend, Field, Grid, Mesh, Ocean, Result, Sea, check};

/// An animation's length, unless the request gives one. Every engine's morph targets can take this
/// many.
const DEFAULT_FRAMES: usize = 60;

pub(super) struct MeshBake<'a> {
    mesh: Mesh,
    timeline: Timeline,
    animations: Vec<&'a PathBuf>,
    vat: Option<&'a Path>,
}

impl<'a> MeshBake<'a> {
    /// Gives `None` if no mesh is asked for.
    pub(super) fn new(job: &mut Job<'a>, animations: Vec<&'a PathBuf>) -> Result<Option<Self>> {
        let request = job.request;
        if animations.is_empty() && request.vat.is_none() {
            return check::that(
                request.mesh.is_none(),
                "request.mesh",
                "needs somewhere to go: a .glb in `request.outputs`, or `request.vat`",
            )
            .map(|()| None);
        }
        check::that(
            request.frame_range.is_none(),
            "request.frame_range",
            "cannot split a mesh's animation",
        )?;
        if let Some(path) = &request.vat {
            job.claim(path, &["exr", "png"])?;
            job.claim(&normals_path(path), &["exr", "png"])?;
            job.claim(&mesh_path(path), &["glb"])?;
        }
        let mesh = match &request.mesh {
            Some(path) => gltf_scene::mesh(job.context.resolver(), path)?,
            None if job.recipe.has("grid.size") || job.request.region.is_some() => {
                job.recipe.locate(Mesh::grid(&job.window))?
            }
            None => {
                // An image's default size is far too many vertices, and a texture has a column for
                // each.
                let grid = &job.window;
                let cells = if request.vat.is_some() { 64 } else { 128 };
                Mesh::grid(&Grid::new(
                    [cells; 2],
                    grid.origin().truncate(),
                    grid.extent().truncate(),
                )?)?
            }
        };

        let mut timeline = timeline(job);
        if timeline.frames.is_none() {
            let period = job.recipe.ocean.loop_period;
            let frames = period
                .zip(job.request.fps)
                .map_or(DEFAULT_FRAMES, |(period, fps)| {
                    (period * fps).round().max(1.0) as usize
                });
            let fps = period.map_or(job.request.fps.unwrap_or(15.0), |period| {
                frames as f64 / period
            });
            timeline = Timeline {
                frames: Some(frames),
                fps,
                ..timeline
            };
        }
        for path in &animations {
            warn_about_engines(
                job,
                path,
                timeline.len(),
                gltf::check_size(path, &mesh, timeline.len())?,
            );
        }
        let texels = mesh.positions().len() as f64 * timeline.len() as f64;
        check::that(
            texels <= 2e8,
            "request.frames",
            "times the mesh's vertices is over 200 million; use a smaller size or fewer frames",
        )?;
        Ok(Some(Self {
            mesh,
            timeline,
            animations,
            vat: request.vat.as_deref(),
        }))
    }

    pub(super) fn run(&self, job: &Job, ocean: &Ocean, backend: &Backend) -> Result<()> {
        let Self { mesh, timeline, .. } = self;
        let mut sea =
            job.recipe
                .locate(Sea::new(&ocean.without_lingering_foam(), backend, mesh))?;
        let progress = job.context.progress("baking the mesh", timeline.len())?;
        let mut frames = Vec::new();
        sea.frames(timeline.times(), |frame| {
            frames.push(frame.clone());
            progress.advance(1)
        })?;

        let displaced = frames
            .iter()
            .flat_map(|frame| frame.samples().zip(mesh.positions()))
            .map(|(sample, rest)| rest + Vec3::from_slice(sample));
        let bounds = displaced.fold([Vec3::MAX, Vec3::MIN], |[low, high], vertex| {
            [low.min(vertex), high.max(vertex)]
        });
        let bounds = bounds.map(|corner| mesh.origin() + corner.as_dvec3());
        job.context.info(format_args!(
            "displaced bounds: {:.3} to {:.3}",
            bounds[0], bounds[1]
        ));

        let laps = job
            .recipe
            .ocean
            .loop_period
            .map(|period| timeline.len() as f64 / timeline.fps / period);
        let loops = laps.is_some_and(|laps| laps > 0.5 && (laps - laps.round()).abs() < 1e-6);
        if laps.is_some() && !loops && timeline.len() > 1 {
            job.context.warn(
                "the frames do not span a whole loop, so the animation will jump; leave out \
                 `request.fps`, or `request.frames`",
            );
        }
        for path in &self.animations {
            gltf::write_animation(&job.context.sink, path, mesh, &frames, timeline.fps, loops)?;
            job.context.wrote(path);
        }
        self.vat.map_or(Ok(()), |path| {
            self.write_vat(path, job, ocean, &frames, bounds, loops)
        })
    }

    /// A column a vertex and a row a frame. The mesh's second UVs point at each vertex's first
    /// texel.
    fn write_vat(
        &self,
        path: &Path,
        job: &Job,
        ocean: &Ocean,
        frames: &[Field],
        bounds: [DVec3; 2],
        loops: bool,
    ) -> Result<()> {
        let vertices = self.mesh.positions().len();
        let mesh_path = mesh_path(path);
        let name = |path: &Path| {
            path.file_name()
                .unwrap_or_default()
                .to_string_lossy()
                .into_owned()
        };
        let details = json!({
            "vertices": vertices,
            "frames": frames.len(),
            "fps": self.timeline.fps,
            "time": self.timeline.start,
            "loops": loops,
            "mesh": name(&mesh_path),
            "offsets": name(path),
            "normals": name(&normals_path(path)),
            "displaced_bounds": { "min": bounds[0].to_array(), "max": bounds[1].to_array() },
        });
        for (kind, name, path) in [
            (Map::Displacement, "vat-offsets", path),
            (Map::Normal, "vat-normals", &normals_path(path)),
        ] {
            let (channels, mut packing) = map_of(kind, ocean, job)?;
            packing.kind = name;
            packing.details = details.clone();
            let values = frames
                .iter()
                .flat_map(|frame| frame.select(channels.clone()).into_values())
                .collect();
            let texture = Field::new(&[frames.len(), vertices], 3, values)?;
            packing.write(&job.context.sink, path, &texture)?;
            job.warn_if_too_wide(path, texture.shape());
            job.context.wrote(path);
        }
        let uvs: Vec<_> = (0..vertices)
            .map(|vertex| {
                Vec2::new(
                    (vertex as f32 + 0.5) / vertices as f32,
                    0.5 / frames.len() as f32,
                )
            })
            .collect();
        gltf::write_with_second_uvs(&job.context.sink, &mesh_path, &self.mesh, &uvs)
            .map(|()| job.context.wrote(&mesh_path))
    }
}

fn normals_path(vat: &Path) -> PathBuf {
    with_suffix(vat, "_normal")
}

fn mesh_path(vat: &Path) -> PathBuf {
    with_suffix(vat, "_mesh").with_extension("glb")
}

fn warn_about_engines(job: &Job, path: &Path, targets: usize, bytes: f64) {
    let limits = [
        (256, "Bevy allows 256"),
        (241, "three.js has failed above 241 on phones"),
        (64, "Bevy up to 0.17 allows 64"),
    ];
    if let Some((_, limit)) = limits.iter().find(|(most, _)| targets > *most) {
        job.context.warn(format_args!(
            "{} has {targets} morph targets, and {limit}; use fewer frames, or `request.vat`",
            path.display()
        ));
    }
    if bytes > 2.5e8 {
        job.context.warn(format_args!(
            "{} will be {:.0} MB; a smaller size or fewer frames shrinks it",
            path.display(),
            bytes / 1e6
        ));
    }
}
