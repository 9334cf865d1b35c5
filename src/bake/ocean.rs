//! Baking an ocean's maps, and the water at given points.

use std::ops::Range;
use std::path::PathBuf;

use super::backend::{Load, run_on};
use super::job::Job;
use super::mesh::MeshBake;
use super::request::Map;
use super::stream::Stream;
use super::surface::{map_of, timeline};
use super::timeline::Timeline;
use super::{advice, coast, preview, tangent};
use crate::formats::claims::TEXTURE_FORMATS;
use crate::formats::extension;
use crate::formats::packing::{Packing, Scale};
use crate::{Backend, Field, Ocean, Result, Sea};

/// The bands whose seas are kept through a sequence: all of a 2048² grid. Each holds about 40 MiB.
const KEPT_BANDS: usize = 4;

pub(super) fn bake(mut job: Job) -> Result<()> {
    let request = job.request;
    let is_query = request.points.is_some();
    let (solutions, outputs): (Vec<_>, Vec<_>) = request
        .outputs
        .iter()
        .partition(|path| extension(path) == "coast");
    let (coast_maps, surface_maps): (Vec<_>, Vec<_>) = request
        .maps
        .iter()
        .cloned()
        .partition(|(map, _)| coast::channel_of(*map).is_some());
    coast::check(&job, &solutions, &coast_maps)?;
    for path in &solutions {
        job.claims.claim(path, &["coast"])?;
    }
    for path in &outputs {
        job.claim(path, &[TEXTURE_FORMATS, &["glb", "coast"]].concat())?;
    }
    for (_, path) in &request.maps {
        job.claim(path, TEXTURE_FORMATS)?;
    }
    let ocean = built(&job)?;
    for (map, _) in &surface_maps {
        map_of(*map, &ocean, &job)?;
    }
    let (meshes, fields): (Vec<_>, Vec<_>) = outputs
        .into_iter()
        .partition(|path| extension(path) == "glb");
    let mesh = MeshBake::new(&mut job, meshes)?;
    ocean.notes().iter().for_each(|note| job.context.warn(note));
    for path in solutions {
        coast::write_solution(&job, &ocean, path)?;
    }
    coast::write_maps(&job, &ocean, &coast_maps)?;

    if mesh.is_some() || fields.len() + surface_maps.len() > 0 {
        if let Some(note) =
            coast::note_on_cells(&job, &ocean).filter(|_| !is_query && request.mesh.is_none())
        {
            job.context.warn(note);
        }
        let spec = &job.recipe.ocean;
        let layers =
            spec.crest.len() + spec.gerstner.len() + if spec.spectrum.is_some() { 32 } else { 0 };
        let samples = job.samples.len() as f64;
        let frames = f64::from(request.frames.unwrap_or(1));
        let load = Load {
            evaluations: samples * (frames + 16.0) * layers as f64 / 8.0,
            values: samples * frames * Ocean::CHANNELS as f64,
        };
        run_on(job.context, &request.backend, load, |backend| {
            if is_query {
                query(&job, &ocean, backend, &fields)?;
            } else if fields.len() + surface_maps.len() > 0 {
                maps(&job, &ocean, backend, &fields, &surface_maps)?;
            }
            mesh.as_ref()
                .map_or(Ok(()), |mesh| mesh.run(&job, &ocean, backend))
        })?;
        let written: Vec<_> = request
            .outputs
            .iter()
            .filter(|path| extension(path) != "coast")
            .chain(request.maps.iter().map(|map| &map.1))
            .collect();
        advice::on_import(job.context, &written, &request.encoding, &job.window, None);
    }
    job.previews(|moving| {
        let Timeline { start, fps, .. } = timeline(&job);
        let (frames, span) = match (job.request.frames, job.recipe.ocean.loop_period) {
            _ if !moving => (1, 1.0),
            (Some(frames), _) => (frames.min(240), f64::from(frames) / fps),
            (None, Some(period)) => ((period * 12.5).clamp(8.0, 120.0) as u32, period),
            // Long enough for a wave to come in and break.
            (None, None) if job.recipe.ocean.coast.is_some() => (64, 8.0),
            (None, None) => (48, 3.84),
        };
        let progress = job.context.progress("drawing", frames as usize)?;
        let interval = span / f64::from(frames);
        let times: Vec<_> = (0..frames)
            .map(|frame| start + f64::from(frame) * interval)
            .collect();
        let terrain = job.recipe.build_terrain()?;
        let spec = &job.recipe.ocean;
        if spec.coast.is_some() || !spec.wake.is_empty() {
            let drawn = || progress.advance(1);
            return preview::coast::film(
                &ocean,
                terrain.as_ref(),
                &job.window,
                &times,
                interval,
                &drawn,
            );
        }
        if let Some(terrain) = terrain {
            return preview::ocean::around(&terrain, &ocean, &job.window, &times, interval, || {
                progress.advance(1)
            });
        }
        job.recipe.locate(preview::ocean::lit(
            &ocean,
            &job.window,
            &times,
            interval,
            || progress.advance(1),
        ))
    })
}

fn built(job: &Job) -> Result<Ocean> {
    let recipe = &job.recipe;
    if recipe.ocean.coast.is_none() {
        return recipe.build_ocean();
    }
    job.context.long_stage("solving the coast", |progress| {
        recipe.ocean_on(&recipe.grid, progress)
    })
}

fn maps(
    job: &Job,
    ocean: &Ocean,
    backend: &Backend,
    whole: &[&PathBuf],
    maps: &[(Map, PathBuf)],
) -> Result<()> {
    let timeline = timeline(job);
    let mut outputs: Vec<(Range<usize>, bool, Stream)> = Vec::new();
    let mut open = |(channels, packing): (_, Packing), path| {
        let is_tangent = packing.kind == Map::TangentNormal.name();
        Stream::new(job, path, &packing, timeline, &job.samples.shape())
            .map(|stream| outputs.push((channels, is_tangent, stream)))
    };
    for &path in whole {
        // Only these formats hold all seven channels. Any other gets the height.
        if ["npy", "exr"].contains(&extension(path).as_str()) {
            let mut packing = map_of(Map::Displacement, ocean, job)?.1;
            packing.kind = "surface";
            packing.vectors = vec![(0, true), (3, false)];
            open((0..Ocean::CHANNELS, packing), path)?;
        } else {
            open(map_of(Map::Height, ocean, job)?, path)?;
        }
    }
    for (map, path) in maps {
        open(map_of(*map, ocean, job)?, path)?;
    }
    let progress = job
        .context
        .progress("baking", timeline.len() * job.samples.len())?;
    let foams = outputs
        .iter()
        .any(|(channels, ..)| channels.end == Ocean::CHANNELS);
    let ocean = &if foams {
        ocean.clone()
    } else {
        ocean.without_lingering_foam()
    };
    let mut push = |frame: &Field| {
        progress.advance(frame.samples().len())?;
        outputs
            .iter_mut()
            .try_for_each(|(channels, is_tangent, output)| {
                let own = frame.select(channels.clone());
                output.push(if *is_tangent {
                    tangent::texels(&own, &job.request.encoding)
                } else {
                    own
                })
            })
    };
    if job.samples.bands().count() == 1 {
        job.recipe
            .locate(Sea::new(ocean, backend, &job.samples))?
            .frames(timeline.times(), push)?;
    } else {
        // One that is kept from frame to frame need not replay its foam.
        let mut seas = Vec::new();
        for time in timeline.times() {
            for (index, band) in job.samples.bands().enumerate() {
                if index >= seas.len() {
                    seas.push(job.recipe.locate(Sea::new(ocean, backend, band))?);
                }
                let latest = index.min(seas.len() - 1);
                push(seas[latest].frame(time)?)?;
                seas.truncate(if timeline.len() > 1 { KEPT_BANDS } else { 0 });
            }
        }
    }
    outputs
        .into_iter()
        .try_for_each(|(.., output)| output.finish())
}

fn query(job: &Job, ocean: &Ocean, backend: &Backend, paths: &[&PathBuf]) -> Result<()> {
    let timeline = timeline(job);
    let packing = job.packing("query", Scale::Ranges(Vec::new()));
    let outputs = paths
        .iter()
        .map(|path| Stream::new(job, path, &packing, timeline, &job.samples.shape()));
    let mut outputs = outputs.collect::<Result<Vec<_>>>()?;
    let mut folded = 0;
    let mut worst = 0f32;
    let progress = job.context.progress("querying", timeline.len())?;
    for time in timeline.times() {
        let water = ocean.query_field(backend, &job.samples, time)?;
        folded += water.samples().filter(|water| water[8] != 0.0).count();
        worst = water.samples().map(|water| water[7]).fold(worst, f32::max);
        outputs
            .iter_mut()
            .try_for_each(|output| output.push(water.select(0..7)))?;
        progress.advance(1)?;
    }
    outputs.into_iter().try_for_each(Stream::finish)?;
    if folded > 0 || worst > 1e-3 {
        job.context.warn(format_args!(
            "{folded} answers are at a fold, where the surface has several heights; the \
             worst is {worst:.1e} m from its point"
        ));
    }
    Ok(())
}
