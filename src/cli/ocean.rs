//! `eddyline ocean`

use std::ops::Range;
use std::path::PathBuf;

use serde_json::json;

use super::args::{OceanArgs, OceanMapKind};
use super::backend::{Load, run_on};
use super::bake::{Bake, Timeline, warn};
use super::claims::TEXTURE_FORMATS;
use super::mesh::MeshBake;
use super::output::Output;
use super::{advice, progress};
use crate::formats::extension;
use crate::formats::legend::{Legend, Scale};
use crate::{Backend, Field, Ocean, Result, Sea, preview};

/// Near enough to see the default sea's ripples.
const DEFAULT_RECIPE: &str = "grid.extent = 64";
/// The bands whose seas are kept through a sequence: all of a 2048² grid. Each holds about 40 MiB.
const KEPT_BANDS: usize = 4;

pub(super) fn run(args: &OceanArgs) -> Result<()> {
    let mut bake = Bake::new(&args.bake, DEFAULT_RECIPE)?;
    bake.require_output(args.map.len() + usize::from(args.vat.is_some()))?;
    let ocean = bake.recipe.build_ocean()?;
    let is_query = args.bake.points.is_some();
    args.mesh.iter().for_each(|path| bake.claims.protect(path));
    args.bake.output.iter().try_for_each(|path| bake.claim(path, &[TEXTURE_FORMATS, &["glb"]].concat()))?;
    args.map.iter().try_for_each(|(_, path)| bake.claim(path, TEXTURE_FORMATS))?;
    let (meshes, fields): (Vec<_>, Vec<_>) = args.bake.output.iter().partition(|path| extension(path) == "glb");
    let mesh = MeshBake::new(&mut bake, args, meshes)?;
    ocean.notes().iter().for_each(warn);

    if mesh.is_some() || fields.len() + args.map.len() > 0 {
        let spec = &bake.recipe.ocean;
        let layers = spec.crest.len() + spec.gerstner.len() + if spec.spectrum.is_some() { 32 } else { 0 };
        let (samples, frames) = (bake.samples.len() as f64, f64::from(args.bake.frames.unwrap_or(1)));
        let load = Load {
            evaluations: samples * (frames + 16.0) * layers as f64 / 8.0,
            values: samples * frames * Ocean::CHANNELS as f64,
        };
        run_on(args.bake.backend, load, |backend| {
            if is_query {
                query(&bake, &ocean, backend, &fields)?;
            } else if fields.len() + args.map.len() > 0 {
                maps(&bake, &ocean, backend, &fields, &args.map)?;
            }
            mesh.as_ref().map_or(Ok(()), |mesh| mesh.run(&bake, &ocean, backend))
        })?;
        let written: Vec<_> =
            args.bake.output.iter().chain(args.map.iter().map(|map| &map.1)).chain(&args.vat).collect();
        advice::on_import(&written, &args.bake.encoding.encoding(), &bake.window, None);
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
    let (channels, name, ranges, vectors) = match kind {
        OceanMapKind::Height => (1..2, "height", vec![reach(1)], vec![]),
        OceanMapKind::Displacement => (0..3, "displacement", vec![reach(0), reach(1), reach(2)], vec![(0, true)]),
        OceanMapKind::Normal => (3..6, "normal", vec![[-1.0, 1.0]; 3], vec![(0, false)]),
        OceanMapKind::Foam => (6..7, "foam", vec![[0.0, 1.0]], vec![]),
    };
    let mut legend = bake.legend(name, Scale::Ranges(ranges));
    (legend.vectors, legend.is_deep) = (vectors, channels.start < 3);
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
    // Only these hold all seven channels. Any other plain file is the height.
    let whole = whole.iter().map(|&path| match extension(path).as_str() {
        "npy" | "exr" => {
            let mut legend = map_of(OceanMapKind::Displacement, ocean, bake).1;
            (legend.kind, legend.vectors) = ("surface", vec![(0, true), (3, false)]);
            ((0..Ocean::CHANNELS, legend), path)
        }
        _ => (map_of(OceanMapKind::Height, ocean, bake), path),
    });
    let wanted = whole.chain(maps.iter().map(|(kind, path)| (map_of(*kind, ocean, bake), path)));
    let open = |((channels, legend), path): ((_, Legend), &PathBuf)| {
        Ok((channels, Output::new(bake, path, &legend, timeline, &bake.samples.shape())?))
    };
    let mut outputs: Vec<(Range<usize>, _)> = wanted.map(open).collect::<Result<_>>()?;
    let bar = progress("baking", (timeline.len() * bake.samples.len()) as u64);
    let foams = outputs.iter().any(|(channels, _)| channels.end == Ocean::CHANNELS);
    let ocean = &if foams { ocean.clone() } else { ocean.without_lingering_foam() };
    let mut push = |frame: &Field| {
        bar.inc(frame.samples().len() as u64);
        outputs.iter_mut().try_for_each(|(channels, output)| output.push(frame.select(channels.clone())))
    };
    if bake.samples.bands().count() == 1 {
        bake.recipe.locate(Sea::new(ocean, backend, &bake.samples))?.frames(timeline.times(), push)?;
    } else {
        // One that is kept from frame to frame need not replay its foam.
        let mut seas = Vec::new();
        for time in timeline.times() {
            for (index, band) in bake.samples.bands().enumerate() {
                if index >= seas.len() {
                    seas.push(bake.recipe.locate(Sea::new(ocean, backend, band))?);
                }
                let latest = index.min(seas.len() - 1);
                push(seas[latest].frame(time)?)?;
                seas.truncate(if timeline.len() > 1 { KEPT_BANDS } else { 0 });
            }
        }
    }
    drop(bar);
    outputs.into_iter().try_for_each(|(_, output)| output.finish())
}

fn query(bake: &Bake, ocean: &Ocean, backend: &Backend, paths: &[&PathBuf]) -> Result<()> {
    let (timeline, legend) = (timeline(bake), bake.legend("query", Scale::Ranges(Vec::new())));
    let outputs = paths.iter().map(|path| Output::new(bake, path, &legend, timeline, &bake.samples.shape()));
    let mut outputs = outputs.collect::<Result<Vec<_>>>()?;
    let (mut folded, mut worst) = (0, 0f32);
    let bar = progress("querying", timeline.len() as u64);
    for time in timeline.times() {
        let water = ocean.query_field(backend, &bake.samples, time)?;
        folded += water.samples().filter(|water| water[8] != 0.0).count();
        worst = water.samples().map(|water| water[7]).fold(worst, f32::max);
        outputs.iter_mut().try_for_each(|output| output.push(water.select(0..7)))?;
        bar.inc(1);
    }
    drop(bar);
    outputs.into_iter().try_for_each(Output::finish)?;
    if folded > 0 || worst > 1e-3 {
        warn(format_args!(
            "{folded} answers are at a fold, where the surface has several heights; the worst is {worst:.1e} m from its point"
        ));
    }
    Ok(())
}
