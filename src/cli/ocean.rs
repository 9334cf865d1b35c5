//! `eddyline ocean`

use std::ops::Range;
use std::path::PathBuf;

use serde_json::json;

use super::args::{OceanArgs, OceanMapKind};
use super::bake::{Bake, Timeline, warn};
use super::mesh::MeshBake;
use super::output::Output;
use super::progress;
use crate::formats::extension;
use crate::formats::texture::{Legend, Scale};
use crate::{Backend, Ocean, Result, Sea, preview};

/// Near enough to see the default sea's ripples.
const DEFAULT_RECIPE: &str = "grid.extent = 64";

pub(super) fn run(args: &OceanArgs) -> Result<()> {
    let mut bake = Bake::new(&args.bake, DEFAULT_RECIPE)?;
    bake.require_output(args.map.len() + usize::from(args.vat.is_some()))?;
    let ocean = bake.recipe.build_ocean()?;
    let is_query = args.bake.points.is_some();
    args.mesh.iter().for_each(|path| bake.protect(path));
    args.bake
        .output
        .iter()
        .try_for_each(|path| bake.claim(path, if is_query { &["npy"] } else { &["glb", "png", "exr", "npy"] }))?;
    args.map.iter().try_for_each(|(_, path)| bake.claim(path, bake.field_formats()))?;
    let (meshes, fields): (Vec<_>, Vec<_>) = args.bake.output.iter().partition(|path| extension(path) == "glb");
    let mesh = MeshBake::new(&mut bake, args, meshes)?;
    ocean.notes().iter().for_each(warn);

    if mesh.is_some() || fields.len() + args.map.len() > 0 {
        let spec = &bake.recipe.ocean;
        let layers = spec.crest.len() + spec.gerstner.len() + if spec.spectrum.is_some() { 32 } else { 0 };
        let backend = bake.backend(
            (bake.samples.len() * (args.bake.frames.unwrap_or(1) as usize + 16)) as f64 * layers as f64 / 8.0,
        )?;
        if is_query {
            query(&bake, &ocean, &backend, &fields)?;
        } else if fields.len() + args.map.len() > 0 {
            maps(&bake, &ocean, &backend, &fields, &args.map)?;
        }
        mesh.map_or(Ok(()), |mesh| mesh.run(&bake, &ocean, &backend))?;
    }
    bake.previews(|moving| {
        let Timeline { start, fps, .. } = timeline(&bake);
        let (frames, span) = match (bake.args.frames, bake.recipe.ocean.loop_period) {
            _ if !moving => (1, 1.0),
            (Some(frames), _) => (frames.min(240), f64::from(frames) / fps),
            (None, Some(period)) => ((period * 12.5).clamp(8.0, 120.0) as u32, period),
            (None, None) => (48, 3.84),
        };
        let (bar, interval) = (progress("drawing", frames.into()), span / f64::from(frames));
        let times: Vec<_> = (0..frames).map(|frame| start + f64::from(frame) * interval).collect();
        bake.recipe.locate(preview::ocean::lit(&ocean, &bake.window, &times, interval, || bar.inc(1)))
    })
}

/// Unless a rate is given, the frames of a sea that loops span the loop, and do not repeat the first.
pub(super) fn timeline(bake: &Bake) -> Timeline {
    let spanning =
        bake.recipe.ocean.loop_period.zip(bake.args.frames).map(|(period, frames)| f64::from(frames) / period);
    Timeline { fps: bake.args.fps.or(spanning).unwrap_or(bake.timeline().fps), ..bake.timeline() }
}

/// A kind of map's channels, and their legend.
pub(super) fn map_of(kind: OceanMapKind, ocean: &Ocean, bake: &Bake) -> (Range<usize>, Legend) {
    let (low, high) = ocean.displacement_bounds();
    let reach = |axis: usize| [low[axis], high[axis]];
    let (channels, name, ranges, bits) = match kind {
        OceanMapKind::Height => (1..2, "height", vec![reach(1)], 16),
        OceanMapKind::Displacement => (0..3, "displacement", vec![reach(0), reach(1), reach(2)], 16),
        OceanMapKind::Normal => (3..6, "normal", vec![[-1.0, 1.0]; 3], 8),
        OceanMapKind::Foam => (6..7, "foam", vec![[0.0, 1.0]], 8),
    };
    let mut legend = Legend { bits, ..Legend::new(name, Scale::Ranges(ranges), &bake.window) };
    legend.details["displacement_bounds"] = json!({ "min": low.to_array(), "max": high.to_array() });
    legend.details["loop"] = json!(bake.recipe.ocean.loop_period);
    (channels, legend)
}

fn maps(
    bake: &Bake,
    ocean: &Ocean,
    backend: &Backend,
    whole: &[&PathBuf],
    maps: &[(OceanMapKind, PathBuf)],
) -> Result<()> {
    let timeline = timeline(bake);
    // A PNG cannot hold all seven channels, so a plain one is the height.
    let whole = whole.iter().map(|&path| match extension(path).as_str() {
        "png" => (map_of(OceanMapKind::Height, ocean, bake), path),
        _ => (
            (0..Ocean::CHANNELS, Legend { kind: "surface", ..map_of(OceanMapKind::Displacement, ocean, bake).1 }),
            path,
        ),
    });
    let wanted = whole.chain(maps.iter().map(|(kind, path)| (map_of(*kind, ocean, bake), path)));
    let mut outputs: Vec<_> =
        wanted.map(|((channels, legend), path)| (channels, Output::new(bake, path, &legend, timeline))).collect();

    let mut sea = bake.recipe.locate(Sea::new(ocean, backend, &bake.samples))?;
    let bar = progress("baking", timeline.len() as u64);
    for time in timeline.times() {
        let frame = sea.frame(time)?;
        outputs
            .iter_mut()
            .try_for_each(|(channels, output)| bar.suspend(|| output.push(&frame.select(channels.clone()))))?;
        bar.inc(1);
    }
    Ok(())
}

fn query(bake: &Bake, ocean: &Ocean, backend: &Backend, paths: &[&PathBuf]) -> Result<()> {
    let (timeline, legend) = (timeline(bake), Legend::new("query", Scale::Ranges(Vec::new()), &bake.window));
    let mut outputs: Vec<_> = paths.iter().map(|path| Output::new(bake, path, &legend, timeline)).collect();
    let (mut folded, mut worst) = (0, 0f32);
    let bar = progress("querying", timeline.len() as u64);
    for time in timeline.times() {
        let water = ocean.query_field(backend, &bake.samples, time)?;
        folded += water.samples().filter(|water| water[8] != 0.0).count();
        worst = water.samples().map(|water| water[7]).fold(worst, f32::max);
        outputs.iter_mut().try_for_each(|output| bar.suspend(|| output.push(&water.select(0..7))))?;
        bar.inc(1);
    }
    drop(bar);
    if folded > 0 || worst > 1e-3 {
        warn(format_args!(
            "{folded} answers are at a fold, where the surface has several heights; the worst is {worst:.1e} m from its point"
        ));
    }
    Ok(())
}
