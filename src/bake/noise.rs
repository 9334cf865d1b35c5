//! Baking noise.

use std::sync::Arc;

use super::backend::{Load, run_on};
use super::job::Job;
use super::stream::Stream;
use super::{advice, preview};
use crate::formats::claims::TEXTURE_FORMATS;
use crate::formats::extension;
use crate::formats::packing::Scale;
use crate::{Backend, Noise, Result};

pub(super) fn bake(mut job: Job) -> Result<()> {
    let request = job.request;
    request
        .outputs
        .iter()
        .try_for_each(|path| job.claim(path, &[TEXTURE_FORMATS, &["vf"]].concat()))?;
    let noise = job.recipe.build_noise()?;
    if !request.outputs.is_empty() {
        let wants_gradient = request
            .outputs
            .iter()
            .any(|path| ["npy", "exr"].contains(&extension(path).as_str()));
        let noise = if wants_gradient {
            noise.clone()
        } else {
            noise.clone().without_gradient()
        };
        let values = (job.samples.len() * noise.channels()) as f64;
        let load = Load {
            evaluations: values * f64::from(job.recipe.noise.octaves) / 8.0,
            values,
        };
        run_on(job.context, &request.backend, load, |backend| {
            write(&job, &noise, backend)
        })?;
    }
    let shown = if job.recipe.grid.dimensions() == job.window.dimensions() {
        &job.window
    } else {
        &job.recipe.grid
    };
    job.previews(|moving| {
        job.context.stage("drawing", || {
            job.recipe.locate(preview::noise(&noise, shown, moving))
        })
    })
}

fn write(job: &Job, noise: &Noise, backend: &Backend) -> Result<()> {
    let request = job.request;
    let packing = job.packing("noise", Scale::Ranges(vec![[-1.0, 1.0]]));
    let timeline = job.timeline();
    let shape = job.samples.shape();
    let outputs = request
        .outputs
        .iter()
        .map(|path| Stream::new(job, path, &packing, timeline, &shape));
    let mut outputs = outputs.collect::<Result<Vec<_>>>()?;
    let progress = job
        .context
        .progress("baking", timeline.len() * job.samples.len())?;
    // Noise has no time, so the frames of a sequence are all the same.
    for band in timeline.times().flat_map(|_| job.samples.bands()) {
        let field = Arc::new(job.recipe.locate(noise.sample(backend, &band))?);
        outputs
            .iter_mut()
            .try_for_each(|output| output.push(field.clone()))?;
        progress.advance(band.len())?;
    }
    outputs.into_iter().try_for_each(Stream::finish)?;
    advice::on_import(
        job.context,
        &request.outputs,
        &packing.encoding,
        &job.window,
        None,
    );
    Ok(())
}
