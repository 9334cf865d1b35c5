//! Baking a river: its mean, one moment, or frames.

mod files;
mod frames;
mod maps;

use files::Files;
use frames::Frames;
pub(super) use maps::is_of_flow;

use super::backend::{Load, run_on};
use super::job::Job;
use super::preview::{self, Animation};
use super::timeline::Timeline;
use crate::formats::extension;
use crate::river::playback::Playback;
use crate::{Backend, Result, River, RiverMap, check};

/// A moving picture's frames, and its seconds, unless the request or the recipe gives them.
const FILM_FRAMES: usize = 40;
const FILM_SECONDS: f64 = 3.2;

pub(super) fn bake(mut job: Job) -> Result<()> {
    let request = job.request;
    check::that(
        request.time.is_none_or(|time| time >= 0.0),
        "request.time",
        "a river starts at 0, and cannot go back",
    )?;
    check::that(
        job.samples.dimensions == 2 || request.points.is_none(),
        "request.points",
        "must be on the ground, of shape (N, 2)",
    )?;
    let files = Files::claim(&mut job)?;
    if files.is_bed_alone() && request.previews.is_empty() {
        return files.write_beds(&job);
    }
    let load = Load {
        evaluations: 0.0,
        values: (job.samples.len() * job.timeline().len()) as f64,
    };
    run_on(
        job.context,
        &request.backend,
        load.with_solve(&job.recipe),
        |backend| job.recipe.locate(write(&job, &files, backend)),
    )
}

fn write(job: &Job, files: &Files, backend: &Backend) -> Result<()> {
    let request = job.request;
    let river = settled(job, backend)?;
    let is_moving = |path: &std::path::PathBuf| extension(path) == "gif";
    let for_films = request
        .previews
        .iter()
        .any(is_moving)
        .then(|| river.clone());
    let mut first = None;
    if !(files.is_empty() && request.previews.iter().all(is_moving)) {
        let frames = Frames::new(job, river)?;
        first = Some(frames.first.clone());
        files.write(job, frames, backend)?;
    }
    job.previews(|moving| match (&for_films, &first) {
        (Some(river), _) if moving => film(job, river),
        (_, first) => job.context.stage("drawing", || {
            let water = first.as_ref().expect("a still picture has a frame");
            let terrain = job.recipe.build_terrain()?;
            preview::river::still(terrain.as_ref(), water, &job.window)
        }),
    })
}

fn loop_period(job: &Job) -> Option<f64> {
    job.recipe.river.as_ref().and_then(|spec| spec.loop_period)
}

/// The recipe's river at time zero.
pub(super) fn settled(job: &Job, backend: &Backend) -> Result<River> {
    let river = job.context.long_stage("settling the river", |progress| {
        job.recipe.river_with_progress(backend, progress)
    })?;
    job.recipe.locate(river.check_has_water())?;
    river.notes().iter().for_each(|note| job.context.note(note));
    Ok(river)
}

/// Takes the river's mean, and says what it holds and where that goes.
pub(super) fn mean(job: &Job, mut river: River) -> Result<RiverMap> {
    let mean = job.context.long_stage("averaging", |progress| {
        job.recipe.locate(river.mean_with_progress(progress))
    })?;
    let outflows = mean.outflows();
    let total: f64 = outflows.iter().map(|it| it.1.max(0.0)).sum();
    let outlets = outflows
        .iter()
        .filter(|it| it.1 > 0.01 * total && it.1 > 1e-3);
    let outlets: String = outlets
        .map(|(side, outflow)| format!("; about {outflow:.2} m³/s leave by the {side}"))
        .collect();
    job.context.info(format_args!(
        "the mean over {:.1} s holds {:.1} m³{outlets}",
        river.time(),
        mean.volume()
    ));
    Ok(mean)
}

/// It loops, unless the request's own frames do not.
fn film(job: &Job, river: &River) -> Result<Animation> {
    const MAX_FRAMES: usize = 240;
    let period = loop_period(job);
    let timeline = Timeline::spanning(job.request, period);
    let (frames, seconds) = match (job.request.frames, period) {
        (Some(frames), _) => (
            MAX_FRAMES.min(frames as usize),
            f64::from(frames) / timeline.fps,
        ),
        (None, Some(period)) => ((period * 12.5).clamp(8.0, 120.0) as usize, period),
        (None, None) => (FILM_FRAMES, FILM_SECONDS),
    };
    let mut river = river.clone();
    let mut start = timeline.start;
    let mut playback = job.context.long_stage("running", |progress| {
        if period.is_some() || job.request.frames.is_some() {
            return Playback::new(river, period, progress);
        }
        river.run_to(std::mem::take(&mut start), progress)?;
        river.count_from_now();
        Playback::new(river, Some(seconds), progress)
    })?;
    let interval = seconds / frames as f64;
    let progress = job.context.progress("drawing", frames)?;
    let terrain = job.recipe.build_terrain()?;
    let waters = (0..frames).map(|frame| {
        let time = start + frame as f64 * interval;
        let water = playback.frame(time, &mut |_| job.context.check_cancelled())?;
        progress.advance(1).map(|()| water)
    });
    preview::river::moving(terrain.as_ref(), waters, &job.window, interval)
}
