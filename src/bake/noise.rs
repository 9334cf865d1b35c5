//! Baking noise.

use std::sync::Arc;

use glam::Vec3;
use serde_json::json;

use super::backend::{Load, run_on};
use super::job::Job;
use super::request::Map;
use super::stream::Stream;
use super::timeline::Timeline;
use super::{advice, preview, tangent};
use crate::formats::claims::TEXTURE_FORMATS;
use crate::formats::extension;
use crate::formats::packing::Scale;
use crate::{Backend, Field, Noise, NoiseKind, NoiseSpec, Result, Samples, check};

pub(super) fn bake(mut job: Job) -> Result<()> {
    let request = job.request;
    for path in &request.outputs {
        job.claim(path, &[TEXTURE_FORMATS, &["vf"]].concat())?;
    }
    for (map, path) in &request.maps {
        let key = "request.maps";
        check::that(
            *map == Map::TangentNormal,
            key,
            format_args!("noise has no {map:?} map"),
        )?;
        check::that(job.recipe.grid.dimensions() == 2, key, "needs a 2D grid")?;
        job.claim(path, TEXTURE_FORMATS)?;
    }
    let noise = job.recipe.build_noise()?;
    let timeline = Timeline::spanning(request, job.recipe.noise.loop_period);
    if request.outputs.len() + request.maps.len() > 0 {
        let channels = if wants_gradient(&job, &noise) {
            noise.channels()
        } else {
            1
        };
        let values = (timeline.len() * job.samples.len() * channels) as f64;
        let load = Load {
            evaluations: values * job.recipe.noise.all().map(cost).sum::<f64>() / 8.0,
            values,
        };
        run_on(job.context, &request.backend, load, |backend| {
            write(&job, &noise, timeline, backend)
        })?;
    }
    let shown = if job.recipe.grid.dimensions() == job.window.dimensions() {
        &job.window
    } else {
        &job.recipe.grid
    };
    job.previews(|moving| {
        let spec = &job.recipe.noise;
        job.context.stage("drawing", || {
            job.recipe.locate(preview::noise::film(
                &noise,
                spec,
                shown,
                timeline.time(0),
                moving,
            ))
        })
    })
}

/// About how many octaves of Perlin noise one sample costs.
fn cost(spec: &NoiseSpec) -> f64 {
    let own = if spec.kind == NoiseKind::Perlin { 1 } else { 3 } * spec.octaves;
    spec.warp
        .map_or(own, |warp| 8 * (own + 2 * warp.octaves))
        .into()
}

fn is_packed(noise: &Noise) -> bool {
    noise.packed().iter().any(Option::is_some)
}

fn wants_gradient(job: &Job, noise: &Noise) -> bool {
    let holds_it = |path: &std::path::PathBuf| ["npy", "exr"].contains(&extension(path).as_str());
    !job.request.maps.is_empty() || (!is_packed(noise) && job.request.outputs.iter().any(holds_it))
}

/// The noise of each channel, up to the last that has one.
fn channels(first: &Noise) -> Vec<Option<&Noise>> {
    let mut all: Vec<_> = [Some(first)].into_iter().chain(first.packed()).collect();
    all.truncate(
        all.iter()
            .rposition(Option::is_some)
            .map_or(0, |last| last + 1),
    );
    all
}

/// What black and white stand for. Values that fit an image as they are go into it as they are.
fn image_range(noise: Option<&Noise>) -> [f64; 2] {
    noise
        .map(Noise::range)
        .filter(|&[low, high]| low < 0.0 || high > 1.0)
        .unwrap_or([0.0, 1.0])
}

fn write(job: &Job, noise: &Noise, timeline: Timeline, backend: &Backend) -> Result<()> {
    let request = job.request;
    let ranges = channels(noise).into_iter().map(image_range).collect();
    let mut packing = job.packing("noise", Scale::Ranges(ranges));
    let mut normals = tangent::packing(job);
    if let Some(period) = job.recipe.noise.loop_period {
        packing.details["loop"] = json!(period);
        normals.details["loop"] = json!(period);
    }
    let shape = job.samples.shape();
    let outputs = request
        .outputs
        .iter()
        .map(|path| Stream::new(job, path, &packing, timeline, &shape));
    let mut outputs = outputs.collect::<Result<Vec<_>>>()?;
    let maps = request
        .maps
        .iter()
        .map(|(_, path)| Stream::new(job, path, &normals, timeline, &shape));
    let mut maps = maps.collect::<Result<Vec<_>>>()?;
    let progress = job
        .context
        .progress("baking", timeline.len() * job.samples.len())?;
    for time in timeline.times() {
        let mut now = noise.at_time(time)?;
        if !wants_gradient(job, noise) {
            now = now.without_gradient();
        }
        for band in job.samples.bands() {
            let mut field = job.recipe.locate(now.sample(backend, &band))?;
            for map in &mut maps {
                let normals =
                    field.map(|jet| Vec3::new(-jet[1], 1.0, -jet[2]).normalize().to_array());
                map.push(tangent::texels(&normals, &request.encoding))?;
            }
            if is_packed(noise) && !outputs.is_empty() {
                field = job.recipe.locate(packed(&now, &field, backend, &band))?;
            }
            let field = Arc::new(field);
            outputs
                .iter_mut()
                .try_for_each(|output| output.push(field.clone()))?;
            progress.advance(band.len())?;
        }
    }
    outputs
        .into_iter()
        .chain(maps)
        .try_for_each(Stream::finish)?;
    let written: Vec<_> = request
        .outputs
        .iter()
        .chain(request.maps.iter().map(|map| &map.1))
        .collect();
    advice::on_import(job.context, &written, &packing.encoding, &job.window, None);
    Ok(())
}

/// The value of each channel's noise, or 0 if it has none. The `first` has been sampled.
fn packed(noise: &Noise, first: &Field, backend: &Backend, samples: &Samples) -> Result<Field> {
    let channels = channels(noise);
    let mut values = vec![0.0; samples.len() * channels.len()];
    let mut insert = |channel: usize, field: &Field| {
        let texels = values.chunks_exact_mut(channels.len());
        texels
            .zip(field.samples())
            .for_each(|(texel, sample)| texel[channel] = sample[0]);
    };
    insert(0, first);
    for (channel, other) in channels.iter().enumerate().skip(1) {
        if let Some(&other) = other.as_ref() {
            insert(
                channel,
                &other.clone().without_gradient().sample(backend, samples)?,
            );
        }
    }
    Ok(Field::of_values(samples.shape(), channels.len(), values))
}
