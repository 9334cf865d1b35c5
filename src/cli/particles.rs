//! `eddyline particles`

use std::path::Path;

use glam::Vec3Swizzles;

use super::args::BakeArgs;
use super::backend::{Load, run_on};
use super::bake::{Bake, Timeline, note};
use super::output::{Output, frame_path, wrote_frames};
use super::{busy, flow, progress};
use crate::clock::check_steps;
use crate::formats::engine::Axes;
use crate::formats::legend::Scale;
use crate::formats::{extension, ply};
use crate::{Backend, Emitter, Particle, ParticleSpec, Particles, Result, check, preview};

/// Seconds to run, unless the arguments say.
const DEFAULT_TIME: f64 = 10.0;

pub(super) fn run(args: &BakeArgs) -> Result<()> {
    let mut bake = Bake::new(args, "")?;
    bake.require_output(0)?;
    args.output.iter().try_for_each(|path| bake.claims.claim(path, &["npy", "ply"]))?;
    check::that(args.region.is_none(), "--region", "does not apply to particles")?;
    let timeline = Timeline {
        start: args.time.unwrap_or(if args.frames.is_some() { 0.0 } else { DEFAULT_TIME }),
        ..bake.timeline()
    };
    check::that(timeline.start >= 0.0, "--time", "particles start at 0, and cannot go back")?;

    let (recipe, end) = (&bake.recipe, timeline.times().last().unwrap_or(0.0));
    let spec =
        if args.points.is_some() { recipe.particles.starting_at(&bake.samples) } else { recipe.particles.clone() };
    // A range of frames has the rows of the whole.
    let spec =
        spec.ending_by(Timeline { first: 0, ..timeline }.time(args.frames.map_or(0, |frames| frames as usize - 1)));
    if spec.step > 0.0 {
        check_steps(if args.frames.is_some() { "--frames" } else { "--time" }, end / spec.step)?;
    }
    let alive = |it: &Emitter| it.rate.map_or(it.count as f64, |rate| rate * it.lifetime.unwrap_or(end).min(end));
    let count: f64 = spec.emitter.iter().map(alive).sum();
    let values = count * (timeline.len() * Particle::CHANNELS) as f64;
    let load = Load { evaluations: count * end / spec.step * 2.0 * flow::cost(recipe), values };
    run_on(args.backend, load.with_solve(recipe), |backend| write(&bake, &spec, timeline, backend))
}

fn write(bake: &Bake, spec: &ParticleSpec, timeline: Timeline, backend: &Backend) -> Result<()> {
    let Bake { args, recipe, .. } = bake;
    let end = timeline.times().last().unwrap_or(0.0);
    let (flow, ocean) = (flow::build(recipe, backend)?, recipe.ocean_for_particles()?);
    note(spec.emitter.is_empty().then_some("there are no particles; add a [[particles.emitter]], or give --points"));

    if !args.output.is_empty() {
        let mut particles = recipe.locate(Particles::new(spec, &flow, ocean.as_ref(), backend))?;
        let legend = bake.legend("particles", Scale::Ranges(Vec::new()));
        let axes = legend.encoding.engine.unwrap_or_default().axes(legend.encoding.flip);
        let (clouds, arrays): (Vec<_>, Vec<_>) = args.output.iter().partition(|path| extension(path) == "ply");
        let arrays = arrays.iter().map(|path| Output::new(bake, path, &legend, timeline, &[particles.rows()]));
        let mut arrays = arrays.collect::<Result<Vec<_>>>()?;
        clouds.iter().try_for_each(|path| bake.check_frames(path, timeline))?;
        let bar = progress("stepping", (end / spec.step) as u64);
        let stride = (end / 50.0).max(32.0 * spec.step);
        for (frame, time) in timeline.times().enumerate() {
            while particles.time() + stride < time {
                particles.advance_to(particles.time() + stride)?;
                bar.set_position((particles.time() / spec.step) as u64);
            }
            particles.advance_to(time)?;
            bar.set_position((particles.time() / spec.step) as u64);
            if !arrays.is_empty() {
                let snapshot = std::sync::Arc::new(particles.snapshot()?);
                arrays.iter_mut().try_for_each(|output| output.push(snapshot.clone()))?;
            }
            clouds.iter().try_for_each(|path| write_cloud(&frame_path(path, timeline, frame), &particles, &axes))?;
        }
        drop(bar);
        arrays.into_iter().try_for_each(Output::finish)?;
        clouds.iter().for_each(|path| wrote_frames(path, timeline));
    }
    let scene = preview::particles::Scene { spec, flow: &flow, ocean: ocean.as_ref() };
    bake.previews(|moving| busy("drawing", || recipe.locate(scene.trails(end, moving))))
}

fn write_cloud(path: &Path, particles: &Particles, axes: &Axes) -> Result<()> {
    // The ground's y is the world's z.
    let world = |vector: glam::Vec3| if particles.dimensions() == 2 { vector.xzy() } else { vector };
    let points = particles.living()?.into_iter().map(|it| ply::Point {
        id: it.row as u32,
        position: axes.point(world(it.position).as_dvec3()).as_vec3(),
        velocity: axes.vector(world(it.velocity)) * axes.unit as f32,
        size: it.size * axes.unit as f32,
        color: it.color,
        state: it.state as u8,
    });
    ply::write(path, points, particles.time())
}
