//! `eddyline flow`

use super::args::{FlowArgs, FlowMapKind};
use super::bake::{Bake, note};
use super::output::Output;
use super::{busy, progress, tell};
use crate::formats::texture::{Legend, Scale};
use crate::{Backend, Companion, Field, Flow, FlowMap, Recipe, Result, check, preview};

pub(super) fn run(FlowArgs { bake: args, map: maps }: &FlowArgs) -> Result<()> {
    let mut bake = Bake::new(args, "")?;
    bake.require_output(maps.len())?;
    args.output
        .iter()
        .chain(maps.iter().map(|map| &map.1))
        .try_for_each(|path| bake.claim(path, bake.field_formats()))?;
    let is_flat = bake.recipe.grid.dimensions() == 2;
    check::that(is_flat || maps.is_empty(), "--map", "needs a 2D grid")?;
    check::that(
        is_flat || args.preview.is_empty(),
        "--preview",
        "needs a 2D grid; `particles --preview` shows a volume",
    )?;

    let timeline = bake.timeline();
    let backend = bake.backend(bake.samples.len() as f64 * timeline.len() as f64 * cost(&bake.recipe) / 4.0)?;
    let flow = build(&bake.recipe, &backend)?;
    let legend = Legend::new("flow", Scale::Flow(flow.max_speed()), &bake.window);
    let (mut arrays, mut textures): (Vec<_>, Vec<_>) =
        args.output.iter().map(|path| Output::new(&bake, path, &legend, timeline)).partition(Output::is_array);
    let mut companions: Vec<_> = maps.iter().map(|(kind, path)| companion(*kind, path, &flow, &bake)).collect();

    let (mut raw, mut clipped) = (Field::default(), 0f64);
    let bar = progress("baking", timeline.len() as u64);
    for time in timeline.times() {
        if !arrays.is_empty() {
            bake.recipe.locate(flow.sample_into(&backend, &bake.samples, time, &mut raw))?;
            arrays.iter_mut().try_for_each(|output| bar.suspend(|| output.push(&raw)))?;
        }
        if !textures.is_empty() || !companions.is_empty() {
            // The shore and the foam depend on what is around them, so a region is cut from the whole map.
            let map = bake.recipe.locate(FlowMap::bake(&flow, &backend, time))?;
            clipped = clipped.max(map.clipped_share());
            let velocity = bake.crop(map.velocity());
            textures.iter_mut().try_for_each(|output| bar.suspend(|| output.push(&velocity)))?;
            for (which, output) in &mut companions {
                let field = bake.crop(map.companion(*which)?);
                bar.suspend(|| output.push(&field))?;
            }
        }
        bar.inc(1);
    }
    drop(bar);
    if !textures.is_empty() {
        tell(format_args!(
            "full scale {:.4} m/s; {:.2}% of the water is faster, and is clipped in a PNG",
            flow.max_speed(),
            100.0 * clipped
        ));
    }
    bake.previews(|moving| {
        let draw = if moving { preview::flow::water } else { preview::flow::streaks };
        busy("drawing", || draw(&bake.recipe.locate(FlowMap::bake(&flow, &backend, timeline.start))?, &bake.window))
    })
}

/// About how many octaves one look at the flow is worth.
pub(super) fn cost(recipe: &Recipe) -> f64 {
    let octaves: f64 = recipe.flow.curl.iter().map(|curl| f64::from(curl.octaves)).sum();
    1.0 + octaves * if recipe.grid.dimensions() == 2 { 1.0 } else { 4.0 }
}

/// Builds the recipe's flow, and says how that went.
pub(super) fn build(recipe: &Recipe, backend: &Backend) -> Result<Flow> {
    let flow = busy("preparing the flow", || recipe.build_flow(backend))?;
    if let Some(solve) = flow.convergence() {
        tell(format_args!("solved in {} iterations, to a residual of {:.1e}", solve.iterations, solve.residual));
    }
    note(flow.notes());
    Ok(flow)
}

fn companion(kind: FlowMapKind, path: &std::path::Path, flow: &Flow, bake: &Bake) -> (Companion, Output) {
    let (speed, size) = (flow.max_speed(), crate::flow::map::feature_size(flow.grid()));
    let (which, name, range) = match kind {
        FlowMapKind::Speed => (Companion::Speed, "speed", [0.0, speed]),
        FlowMapKind::Shore => (Companion::ShoreDistance, "shore", [0.0, 8.0 * size]),
        FlowMapKind::Foam => (Companion::Foam, "foam", [0.0, 1.0]),
        FlowMapKind::Phase => (Companion::PhaseNoise, "phase", [0.0, 1.0]),
        FlowMapKind::Divergence => (Companion::Divergence, "divergence", [-speed / size, speed / size]),
        FlowMapKind::Curl => (Companion::Curl, "curl", [-speed / size, speed / size]),
    };
    (which, Output::new(bake, path, &Legend::new(name, Scale::Ranges(vec![range]), &bake.window), bake.timeline()))
}
