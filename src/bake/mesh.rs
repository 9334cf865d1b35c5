//! The ocean's meshes: their vertices and frames, and animated glTF.

use std::path::{Path, PathBuf};

use glam::Vec3;

use super::job::Job;
use super::request::Subject;
use super::surface::timeline;
use super::timeline::Timeline;
use super::vat::{Vat, mesh_path, normals_path};
use crate::formats::{gltf, level};
use crate::{Backend, Grid, Mesh, Ocean, Result, Sea, check};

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
        let check_size = |vertices: usize| check_size(job, &animations, vertices, timeline.len());
        let mesh = if let Some(path) = &request.mesh {
            let mesh = level::mesh(job.context.resolver(), path)?;
            check_size(mesh.positions().len())?;
            mesh
        } else {
            let grid = grid_for(job)?;
            check_size((grid.width() + 1) * (grid.height() + 1))?;
            let level = job
                .recipe
                .ocean
                .coast
                .as_ref()
                .map_or(0.0, |coast| coast.level);
            job.recipe.locate(Mesh::grid(&grid))?.raised(level)
        };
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

        let loops = loops(job, *timeline, job.recipe.ocean.loop_period);
        for path in &self.animations {
            gltf::write_animation(&job.context.sink, path, mesh, &frames, timeline.fps, loops)?;
            job.context.wrote(path);
        }
        self.vat.map_or(Ok(()), |path| {
            Vat {
                mesh,
                frames: &frames,
                timeline: *timeline,
                bounds,
                loops,
            }
            .write(path, job, ocean)
        })
    }
}

/// Refuses an animation that is too large, and warns of one that some engines cannot play.
pub(super) fn check_size(
    job: &Job,
    animations: &[&PathBuf],
    vertices: usize,
    frames: usize,
) -> Result<()> {
    for path in animations {
        warn_about_engines(job, path, frames, gltf::check_size(path, vertices, frames)?);
    }
    let texels = vertices as f64 * frames as f64;
    check::that(
        texels <= 2e8,
        "request.frames",
        "times the mesh's vertices is over 200 million; use a smaller size or fewer frames",
    )?;
    check::memory(
        texels as usize,
        4 * Ocean::CHANNELS,
        "vertices in all the frames",
    )
}

/// Whether the animation ends where it began. It warns if water with a `period` does not.
pub(super) fn loops(job: &Job, timeline: Timeline, period: Option<f64>) -> bool {
    let loops = period.is_some_and(|period| timeline.closes(period));
    if period.is_some() && !loops && timeline.len() > 1 {
        job.context.warn(
            "the frames do not span a whole loop, so the animation will jump; leave out \
             `request.fps`, or `request.frames`",
        );
    }
    loops
}

/// The cells of a mesh that is not the user's.
fn grid_for(job: &Job) -> Result<Grid> {
    let grid = job.window;
    if job.recipe.has("grid.size") || job.request.region.is_some() {
        return Ok(grid);
    }
    // An image's default size is far too many vertices, and a texture has a column for each.
    let cells = if job.request.vat.is_some() { 64 } else { 128 };
    Grid::new(
        [cells; 2],
        grid.origin().truncate(),
        grid.extent().truncate(),
    )
}

fn warn_about_engines(job: &Job, path: &Path, targets: usize, bytes: f64) {
    let limits = [
        (256, "Bevy allows 256"),
        (241, "three.js has failed above 241 on phones"),
        (64, "Bevy up to 0.17 allows 64"),
    ];
    let other_way = match job.request.subject {
        Subject::River => "a flipbook of the height",
        _ => "`request.vat`",
    };
    if let Some((_, limit)) = limits.iter().find(|(most, _)| targets > *most) {
        job.context.warn(format_args!(
            "{} has {targets} morph targets, and {limit}; use fewer frames, or {other_way}",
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
