//! Baking a flow.

use super::backend::{Load, run_on};
use super::flow_files::FlowFiles;
use super::job::Job;
use super::timeline::Timeline;
use super::{preview, river};
use crate::{Backend, Flow, FlowMap, Recipe, Result, check};

pub(super) fn bake(mut job: Job) -> Result<()> {
    let request = job.request;
    let files = FlowFiles {
        outputs: request.outputs.iter().collect(),
        maps: request.maps.iter().collect(),
    };
    files.claim(&mut job)?;
    let is_flat = job.recipe.grid.dimensions() == 2;
    check::that(
        is_flat || files.maps.is_empty(),
        "request.maps",
        "needs a 2D grid",
    )?;

    let samples = job.samples.len() as f64 * job.timeline().len() as f64;
    let load = Load {
        evaluations: samples * cost(&job.recipe) / 4.0,
        values: samples * job.recipe.grid.dimensions() as f64,
    };
    run_on(
        job.context,
        &request.backend,
        load.with_solve(&job.recipe),
        |backend| write(&job, &files, backend),
    )
}

fn write(job: &Job, files: &FlowFiles, backend: &Backend) -> Result<()> {
    let is_flat = job.recipe.grid.dimensions() == 2;
    let timeline = Timeline::spanning(job.request, job.recipe.flow.loop_period);
    let flow = build(job, backend)?;
    let mut streams = files.open(job, backend, &flow, timeline)?;
    let parts = timeline.len() * streams.parts_per_frame();
    let progress = job.context.progress("baking", parts)?;
    for time in timeline.times() {
        job.recipe.locate(streams.frame(&flow, time, &progress))?;
    }
    streams.finish()?;

    job.previews(|moving| {
        let terrain = job.recipe.build_terrain()?;
        if !is_flat {
            return job.context.stage("drawing", || {
                preview::particles::volume(&flow, terrain.as_ref(), &job.window, moving)
            });
        }
        // A solved flow is in memory already.
        let flow = if flow.has_current() {
            flow.clone()
        } else {
            job.recipe.flow_to_draw(backend)?
        };
        let draw = if moving {
            preview::flow::water
        } else {
            preview::flow::streaks
        };
        job.context.stage("drawing", || {
            draw(
                &job.recipe
                    .locate(FlowMap::bake(&flow, backend, timeline.time(0)))?,
                terrain.as_ref(),
                &job.window,
            )
        })
    })
}

/// About how many octaves one sample of the flow costs.
pub(super) fn cost(recipe: &Recipe) -> f64 {
    let octaves: f64 = recipe
        .flow
        .curl
        .iter()
        .map(|curl| f64::from(curl.octaves))
        .sum();
    1.0 + octaves
        * if recipe.grid.dimensions() == 2 {
            1.0
        } else {
            4.0
        }
}

/// Builds the recipe's flow, and says how that went.
pub(super) fn build(job: &Job, backend: &Backend) -> Result<Flow> {
    let river = job.recipe.river.as_ref();
    let mean = river.map(|_| river::mean(job, river::settled(job, backend)?));
    let mean = mean.transpose()?;
    let flow = job.context.stage("preparing the flow", || match &mean {
        Some(mean) => job.recipe.flow_on(mean, backend),
        None => job.recipe.build_flow(backend),
    })?;
    describe(job, &flow);
    Ok(flow)
}

/// Says how its solve went, and gives its notes.
pub(super) fn describe(job: &Job, flow: &Flow) {
    if let Some(solve) = flow.convergence() {
        job.context.info(format_args!(
            "solved in {} iterations, to a residual of {:.1e}",
            solve.iterations, solve.residual
        ));
    }
    flow.notes().iter().for_each(|note| job.context.note(note));
}
