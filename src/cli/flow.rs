//! `eddyline flow`

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::args::{FlowArgs, FlowMapKind};
use super::backend::{Load, run_on};
use super::bake::{Bake, note};
use super::claims::{FLOW_FORMATS, TEXTURE_FORMATS};
use super::output::Output;
use super::{advice, busy, progress, tell};
use crate::formats::legend::Scale;
use crate::formats::{Engine, extension};
use crate::{Backend, Companion, Field, Flow, FlowMap, Recipe, Result, Samples, check, preview};

/// A map of more cells than this is baked in bands, unless it has a current.
const LARGEST_WHOLE_MAP: usize = 1 << 22;

pub(super) fn run(FlowArgs { bake: args, map: maps }: &FlowArgs) -> Result<()> {
    let mut bake = Bake::new(args, "")?;
    bake.require_output(maps.len())?;
    args.output.iter().try_for_each(|path| bake.claim(path, FLOW_FORMATS))?;
    maps.iter().try_for_each(|(_, path)| bake.claim(path, TEXTURE_FORMATS))?;
    let is_flat = bake.recipe.grid.dimensions() == 2;
    check::that(is_flat || maps.is_empty(), "--map", "needs a 2D grid")?;
    // A format's limit is met before any solve.
    let unscaled = bake.legend("flow", Scale::Flow(1.0));
    let mut files = args.output.iter().filter(|path| extension(path) != "npy");
    files.try_for_each(|path| unscaled.encoding.check(path, unscaled.contents(&bake.samples.shape())))?;

    let samples = bake.samples.len() as f64 * bake.timeline().len() as f64;
    let load = Load {
        evaluations: samples * cost(&bake.recipe) / 4.0,
        values: samples * bake.recipe.grid.dimensions() as f64,
    };
    run_on(args.backend, load.with_solve(&bake.recipe), |backend| write(&bake, maps, backend))
}

fn write(bake: &Bake, maps: &[(FlowMapKind, PathBuf)], backend: &Backend) -> Result<()> {
    let args = bake.args;
    let is_flat = bake.recipe.grid.dimensions() == 2;
    let timeline = bake.timeline();
    let shape = bake.samples.shape();
    let flow = build(&bake.recipe, backend)?;
    let legend = bake.legend("flow", Scale::Flow(flow.max_speed()));
    let is_map = |path: &Path| is_flat && !["npy", "fga", "vf"].contains(&extension(path).as_str());
    let open = |as_map: bool| -> Result<Vec<_>> {
        let paths = args.output.iter().filter(|path| is_map(path) == as_map);
        paths.map(|path| Output::new(bake, path, &legend, timeline, &shape)).collect()
    };
    let companions = maps.iter().map(|(kind, path)| companion(*kind, path, &flow, bake)).collect::<Result<_>>()?;
    let mut baker =
        Baker { fields: open(false)?, textures: open(true)?, companions, bake, flow: &flow, backend, clipped: 0.0 };
    let passes = usize::from(!baker.fields.is_empty()) + usize::from(baker.textures.len() + baker.companions.len() > 0);
    let bar = progress("baking", (passes * timeline.len() * bake.samples.len()) as u64);
    timeline.times().try_for_each(|time| bake.recipe.locate(baker.frame(time, |samples| bar.inc(samples as u64))))?;
    drop(bar);

    let Baker { fields, textures, companions, clipped, .. } = baker;
    fields.into_iter().chain(textures).chain(companions.into_iter().map(|it| it.1)).try_for_each(Output::finish)?;
    if args.output.iter().any(|path| TEXTURE_FORMATS[..4].contains(&extension(path).as_str())) {
        let (speed, percent) = (flow.max_speed(), 100.0 * clipped);
        tell(format_args!(
            "full scale {speed:.4} m/s; {percent:.2}% of the flow is faster, and is clipped unless the file is signed"
        ));
    }
    advice::on_import(&args.output, &legend.encoding, &bake.window, Some(flow.max_speed()));
    bake.previews(|moving| {
        if !is_flat {
            return busy("drawing", || preview::particles::volume(&flow, &bake.window, moving));
        }
        // A solved flow is in memory already.
        let flow = if flow.convergence().is_some() { flow.clone() } else { bake.recipe.flow_to_draw(backend)? };
        let draw = if moving { preview::flow::water } else { preview::flow::streaks };
        busy("drawing", || draw(&bake.recipe.locate(FlowMap::bake(&flow, backend, timeline.time(0)))?, &bake.window))
    })
}

struct Baker<'a> {
    bake: &'a Bake<'a>,
    flow: &'a Flow,
    backend: &'a Backend,
    /// Those that take the velocity as it is, and those that take a map, whose shore is prepared.
    fields: Vec<Output>,
    textures: Vec<Output>,
    companions: Vec<(Companion, Output)>,
    /// The largest share of any frame.
    clipped: f64,
}

impl Baker<'_> {
    /// `done` is told of each run of samples.
    fn frame(&mut self, time: f64, done: impl Fn(usize)) -> Result<()> {
        let Self { bake, flow, backend, .. } = *self;
        if !self.fields.is_empty() {
            self.clipped = self.clipped.max(self.stream(time, |baker| &mut baker.fields, &done)?);
        }
        // Godot's blue and alpha are companion maps.
        let is_packed = bake.args.encoding.encoding().engine == Some(Engine::Godot);
        let is_large = flow.grid().width() * flow.grid().height() > LARGEST_WHOLE_MAP && flow.convergence().is_none();
        let is_banded = !self.textures.is_empty() && !is_packed && (is_large || !flow.has_obstacles());
        if is_banded {
            let clipped = if flow.has_obstacles() {
                self.stream_map(time, &done)?
            } else {
                self.stream(time, |baker| &mut baker.textures, &done)?
            };
            self.clipped = self.clipped.max(clipped);
        }
        if self.companions.is_empty() && (is_banded || self.textures.is_empty()) {
            return Ok(());
        }
        // The shore and the foam depend on what is around them, so a region is cut from the whole map.
        let map = FlowMap::bake(flow, backend, time)?;
        if !is_banded && !self.textures.is_empty() {
            self.clipped = self.clipped.max(map.clipped_share());
            push(&mut self.textures, bake.crop(if is_packed { with_foam_and_phase(&map)? } else { map.velocity() }))?;
        }
        self.companions.iter_mut().try_for_each(|(which, output)| output.push(bake.crop(map.companion(*which)?)))?;
        done(if is_banded { 0 } else { bake.samples.len() });
        Ok(())
    }

    /// Gives the share that is clipped.
    fn stream(&mut self, time: f64, outputs: fn(&mut Self) -> &mut Vec<Output>, done: impl Fn(usize)) -> Result<f64> {
        let (bake, flow, backend, mut clipped) = (self.bake, self.flow, self.backend, 0);
        for band in bake.samples.bands() {
            let field = flow.sample(backend, &band, time)?;
            clipped += flow.count_clipped(&field);
            push(outputs(self), field).map(|()| done(band.len()))?;
        }
        Ok(clipped as f64 / bake.samples.len().max(1) as f64)
    }

    /// The bands are the whole grid's, so that a region gets the same texels.
    fn stream_map(&mut self, time: f64, done: impl Fn(usize)) -> Result<f64> {
        let (bake, flow, backend, mut clipped) = (self.bake, self.flow, self.backend, 0.0);
        let (band, [left, top]) = (Samples::rows_in_a_band(flow.grid().width()), bake.first.as_usizevec2().to_array());
        let (width, bottom) = (bake.window.width(), top + bake.window.height());
        for first in (top / band * band..bottom).step_by(band) {
            let (rows, share) = FlowMap::bake_rows(flow, backend, time, first..flow.grid().height().min(first + band))?;
            let kept = first.max(top)..bottom.min(first + band);
            clipped += share * kept.len() as f64 / bake.window.height() as f64;
            push(&mut self.textures, rows.cropped([left, kept.start - first], [width, kept.len()]))?;
            done(width * kept.len());
        }
        Ok(clipped)
    }
}

fn push(outputs: &mut [Output], band: Field) -> Result<()> {
    let band = Arc::new(band);
    outputs.iter_mut().try_for_each(|output| output.push(band.clone()))
}

fn with_foam_and_phase(map: &FlowMap) -> Result<Field> {
    let (velocity, foam, phase) =
        (map.velocity(), map.companion(Companion::Foam)?, map.companion(Companion::PhaseNoise)?);
    let texels = velocity.samples().zip(foam.values()).zip(phase.values());
    Ok(Field::of_samples(velocity.shape().to_vec(), texels.map(|((it, &foam), &phase)| [it[0], it[1], foam, phase])))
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

fn companion(kind: FlowMapKind, path: &Path, flow: &Flow, bake: &Bake) -> Result<(Companion, Output)> {
    let (speed, size) = (flow.max_speed(), crate::flow::map::feature_size(flow.grid()));
    let (which, name, range) = match kind {
        FlowMapKind::Speed => (Companion::Speed, "speed", [0.0, speed]),
        FlowMapKind::Shore => (Companion::ShoreDistance, "shore", [0.0, 8.0 * size]),
        FlowMapKind::Foam => (Companion::Foam, "foam", [0.0, 1.0]),
        FlowMapKind::Phase => (Companion::PhaseNoise, "phase", [0.0, 1.0]),
        FlowMapKind::Divergence => (Companion::Divergence, "divergence", [-speed / size, speed / size]),
        FlowMapKind::Curl => (Companion::Curl, "curl", [-speed / size, speed / size]),
    };
    let mut legend = bake.legend(name, Scale::Ranges(vec![range]));
    // That choice is the flow's.
    legend.encoding.format = None;
    Ok((which, Output::new(bake, path, &legend, bake.timeline(), &bake.samples.shape())?))
}
