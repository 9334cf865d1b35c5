//! Baking particles, as arrays and point clouds.

use std::path::Path;

use glam::Vec3Swizzles;

use super::backend::{Load, run_on};
use super::job::Job;
use super::stream::Stream;
use super::timeline::Timeline;
use super::{flow, preview};
use crate::clock::check_steps;
use crate::formats::engine::Axes;
use crate::formats::packing::Scale;
use crate::formats::{extension, ply};
use crate::{Backend, Emitter, Particle, ParticleSpec, Particles, Result, check};

/// Seconds to run, unless the request gives a time or frames.
const DEFAULT_TIME: f64 = 10.0;

pub(super) fn bake(mut job: Job) -> Result<()> {
    let request = job.request;
    request
        .outputs
        .iter()
        .try_for_each(|path| job.claims.claim(path, &["npy", "ply"]))?;
    check::that(
        request.region.is_none(),
        "request.region",
        "does not apply to particles",
    )?;
    let timeline = Timeline {
        start: request.time.unwrap_or(if request.frames.is_some() {
            0.0
        } else {
            DEFAULT_TIME
        }),
        ..job.timeline()
    };
    check::that(
        timeline.start >= 0.0,
        "request.time",
        "particles start at 0, and cannot go back",
    )?;

    let recipe = &job.recipe;
    let end = timeline.times().last().unwrap_or(0.0);
    let spec = if request.points.is_some() {
        recipe.particles.starting_at(&job.samples)
    } else {
        recipe.particles.clone()
    };
    // A range of frames has the rows of the whole.
    let whole = timeline.whole(request);
    let spec = spec.ending_by(whole.time(whole.len() - 1));
    if spec.step > 0.0 {
        check_steps(
            if request.frames.is_some() {
                "request.frames"
            } else {
                "request.time"
            },
            end / spec.step,
        )?;
    }
    let alive = |it: &Emitter| {
        it.rate.map_or(it.count as f64, |rate| {
            rate * it.lifetime.unwrap_or(end).min(end)
        })
    };
    let count: f64 = spec.emitter.iter().map(alive).sum();
    if !request.outputs.is_empty() && count <= Particles::MAX_ROWS as f64 {
        let bytes = Particles::bytes_per_row(&Backend::cpu()) + Particles::BYTES_TO_READ;
        check::memory(count as usize, bytes, "particles")?;
    }
    let values = count * (timeline.len() * Particle::CHANNELS) as f64;
    let load = Load {
        evaluations: count * end / spec.step * 2.0 * flow::cost(recipe),
        values,
    };
    run_on(
        job.context,
        &request.backend,
        load.with_solve(recipe),
        |backend| write(&job, &spec, timeline, backend),
    )
}

fn write(job: &Job, spec: &ParticleSpec, timeline: Timeline, backend: &Backend) -> Result<()> {
    let Job {
        request, recipe, ..
    } = job;
    let end = timeline.times().last().unwrap_or(0.0);
    let flow = flow::build(job, backend)?;
    let ocean = recipe.ocean_for_particles()?;
    let with_coast = ocean.iter().filter(|ocean| ocean.coast().is_some());
    with_coast
        .flat_map(|ocean| ocean.notes())
        .for_each(|note| job.context.warn(note));
    if spec.emitter.is_empty() {
        job.context
            .note("there are no particles; add a [[particles.emitter]], or give `request.points`");
    }
    for (index, _) in spec
        .emitter
        .iter()
        .enumerate()
        .filter(|(_, emitter)| emitter.capacity.is_some())
    {
        job.context.note(format_args!(
            "particles.emitter[{index}] has a capacity, so it emits only when a program asks"
        ));
    }
    if !request.outputs.is_empty() {
        let mut particles = recipe.locate(Particles::new(spec, &flow, ocean.as_ref(), backend))?;
        let packing = job.packing("particles", Scale::Ranges(Vec::new()));
        let axes = packing
            .encoding
            .engine
            .unwrap_or_default()
            .axes(packing.encoding.flip);
        let (clouds, arrays): (Vec<_>, Vec<_>) = request
            .outputs
            .iter()
            .partition(|path| extension(path) == "ply");
        let arrays = arrays
            .iter()
            .map(|path| Stream::new(job, path, &packing, timeline, &[particles.rows()]));
        let mut arrays = arrays.collect::<Result<Vec<_>>>()?;
        clouds
            .iter()
            .try_for_each(|path| job.check_frames(path, timeline))?;
        let progress = job
            .context
            .progress("stepping", (end / spec.step) as usize)?;
        let stride = (end / 50.0).max(32.0 * spec.step);
        for (frame, time) in timeline.times().enumerate() {
            while particles.time() + stride < time {
                particles.advance_to(particles.time() + stride)?;
                progress.reach((particles.time() / spec.step) as u64)?;
            }
            particles.advance_to(time)?;
            progress.reach((time / spec.step) as u64)?;
            if !arrays.is_empty() {
                let snapshot = std::sync::Arc::new(particles.snapshot()?);
                arrays
                    .iter_mut()
                    .try_for_each(|output| output.push(snapshot.clone()))?;
            }
            clouds.iter().try_for_each(|path| {
                write_cloud(job, &timeline.frame_path(path, frame), &particles, &axes)
            })?;
        }
        arrays.into_iter().try_for_each(Stream::finish)?;
        clouds
            .iter()
            .for_each(|path| job.wrote_frames(path, timeline));
    }
    let terrain = recipe.build_terrain()?;
    let scene = preview::Scene {
        spec,
        flow: &flow,
        ocean: ocean.as_ref(),
        terrain: terrain.as_ref(),
    };
    job.previews(|moving| {
        job.context
            .stage("drawing", || recipe.locate(scene.trails(end, moving)))
    })
}

fn write_cloud(job: &Job, path: &Path, particles: &Particles, axes: &Axes) -> Result<()> {
    // The ground's y is the world's z.
    let world = |vector: glam::Vec3| {
        if particles.dimensions() == 2 {
            vector.xzy()
        } else {
            vector
        }
    };
    let points = particles.living()?.into_iter().map(|it| ply::Point {
        id: it.row as u32,
        position: axes.point(world(it.position).as_dvec3()).as_vec3(),
        velocity: axes.vector(world(it.velocity)) * axes.unit as f32,
        size: it.size * axes.unit as f32,
        color: it.color,
        state: it.state as u8,
    });
    ply::write(&job.context.sink, path, points, particles.time())
}
