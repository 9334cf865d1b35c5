//! `eddyline particles`

use super::args::BakeArgs;
use super::bake::{Bake, Timeline, note};
use super::output::Output;
use super::{busy, flow, progress};
use crate::formats::texture::{Legend, Scale};
use crate::{Particles, Result, check, preview};

/// Seconds to run, unless the arguments say.
const DEFAULT_TIME: f64 = 10.0;

pub(super) fn run(args: &BakeArgs) -> Result<()> {
    let mut bake = Bake::new(args, "")?;
    bake.require_output(0)?;
    args.output.iter().try_for_each(|path| bake.claim(path, &["npy"]))?;
    check::that(args.region.is_none(), "--region", "does not apply to particles")?;
    let timeline = Timeline {
        start: args.time.unwrap_or(if args.frames.is_some() { 0.0 } else { DEFAULT_TIME }),
        ..bake.timeline()
    };
    check::that(timeline.start >= 0.0, "--time", "particles start at 0, and cannot go back")?;

    let (recipe, spec, end) = (&bake.recipe, &bake.recipe.particles, timeline.times().last().unwrap_or(0.0));
    let emitted: f64 = spec.emitter.iter().map(|emitter| emitter.count as f64).sum();
    let count = if args.points.is_some() { bake.samples.len() as f64 } else { emitted };
    let backend = bake.backend(count * end / spec.step * 2.0 * flow::cost(recipe))?;
    let flow = flow::build(recipe, &backend)?;
    let starts = if args.points.is_some() { bake.samples.clone() } else { recipe.locate(spec.emit(&flow))? };
    note(
        starts
            .is_empty()
            .then_some("there are no particles; add a [[particles.emitter]] with a count, or give --points"),
    );

    if !args.output.is_empty() {
        let mut particles = recipe.locate(Particles::new(spec, &flow, &starts, &backend))?;
        let legend = Legend::new("particles", Scale::Ranges(Vec::new()), &bake.window);
        let mut outputs: Vec<_> = args.output.iter().map(|path| Output::new(&bake, path, &legend, timeline)).collect();
        let bar = progress("stepping", (end / spec.step) as u64);
        let stride = (end / 50.0).max(8.0 * spec.step);
        for time in timeline.times() {
            while particles.time() + stride < time {
                particles.advance_to(particles.time() + stride)?;
                bar.set_position((particles.time() / spec.step) as u64);
            }
            particles.advance_to(time)?;
            bar.set_position((particles.time() / spec.step) as u64);
            let snapshot = particles.snapshot()?;
            outputs.iter_mut().try_for_each(|output| bar.suspend(|| output.push(&snapshot)))?;
        }
    }
    bake.previews(|moving| {
        busy("drawing", || recipe.locate(preview::particles::trails(spec, &flow, &starts, end, moving)))
    })
}
