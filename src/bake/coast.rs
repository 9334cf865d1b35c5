//! Baking a coast's own files: its solution, and its maps of depth, wave height and surf.

use std::path::{Path, PathBuf};

use super::job::Job;
use super::request::Map;
use super::stream::Stream;
use super::surface::timeline;
use crate::formats::packing::Scale;
use crate::{Error, Field, Ocean, Result, check};

const NO_COAST: &str = "needs a coast; add an [ocean.coast] table to the recipe";

/// Which channel of [`Ocean::sample_coast`] a map holds, and its name.
pub(super) fn channel_of(map: Map) -> Option<(usize, &'static str)> {
    match map {
        Map::Depth => Some((0, "depth")),
        Map::WaveHeight => Some((1, "wave-height")),
        Map::Surf => Some((2, "surf")),
        _ => None,
    }
}

/// Refuses what the recipe cannot give, before anything is solved.
pub(super) fn check(job: &Job, solutions: &[&PathBuf], maps: &[(Map, PathBuf)]) -> Result<()> {
    let spec = &job.recipe.ocean;
    let has_coast = spec.coast.is_some();
    check::that(
        has_coast || solutions.is_empty(),
        "request.outputs",
        format_args!("a .coast {NO_COAST}"),
    )?;
    for (_, name) in maps.iter().filter_map(|(map, _)| channel_of(*map)) {
        check::that(
            has_coast,
            "request.maps",
            format_args!("an ocean's {name} map {NO_COAST}"),
        )?;
    }
    Ok(())
}

pub(super) fn write_solution(job: &Job, ocean: &Ocean, path: &Path) -> Result<()> {
    let solved = ocean
        .solved_coast()
        .ok_or_else(|| Error::input("request.outputs", NO_COAST))?;
    job.context.sink.write_bytes(path, &solved.to_bytes())?;
    job.context.wrote(path);
    if job
        .recipe
        .ocean
        .coast
        .as_ref()
        .is_some_and(|coast| coast.solved_path.is_none())
    {
        job.context
            .info("to load it in place of solving, name it as `solved` in [ocean.coast]");
    }
    Ok(())
}

pub(super) fn write_maps(job: &Job, ocean: &Ocean, maps: &[(Map, PathBuf)]) -> Result<()> {
    if maps.is_empty() {
        return Ok(());
    }
    let timeline = timeline(job);
    let spec = &job.recipe.ocean;
    let sample = |time| job.recipe.locate(ocean.sample_coast(&job.samples, time));
    // A range must not depend on the region or the frames, and the waves are highest at some step.
    let mut highest = [0.0, 0.0, 1.0];
    for time in spec.weather.iter().map(|weather| weather.time).chain([0.0]) {
        let whole = ocean.sample_coast(&job.recipe.grid.coarsened(2048), time)?;
        for sample in whole.samples() {
            (0..2).for_each(|channel| highest[channel] = sample[channel].max(highest[channel]));
        }
    }

    let mut streams = Vec::new();
    for ((channel, name), path) in maps
        .iter()
        .filter_map(|(map, path)| Some((channel_of(*map)?, path)))
    {
        check::that(
            highest[channel].is_finite(),
            "request.maps",
            "a depth map needs a [terrain] or ocean.depth, since this sea has no bed",
        )?;
        let range = [0.0, f64::from(highest[channel]).max(1e-6)];
        let mut packing = job.packing(name, Scale::Ranges(vec![range]));
        packing.is_deep = channel < 2;
        streams.push((
            channel,
            Stream::new(job, path, &packing, timeline, &job.samples.shape())?,
        ));
    }
    let mut frame = Field::default();
    for (index, time) in timeline.times().enumerate() {
        job.context.check_cancelled()?;
        // In steady weather, all the frames are the first.
        if index == 0 || !spec.weather.is_empty() {
            frame = sample(time)?;
        }
        for (channel, stream) in &mut streams {
            stream.push(frame.select(*channel..*channel + 1))?;
        }
    }
    streams
        .into_iter()
        .try_for_each(|(_, stream)| stream.finish())
}

/// Says so if the grid's cells are too coarse to show the waves that a coast or a wake has made.
pub(super) fn note_on_cells(job: &Job, ocean: &Ocean) -> Option<String> {
    /// Waves shrink to about this share of their length in the surf.
    const SHOALED: f64 = 1.0 / 3.0;
    let spec = &job.recipe.ocean;
    let at_coast = ocean
        .longest_solved_wave()
        .map(|wavelength| SHOALED * wavelength);
    let of_wakes = spec
        .wake
        .iter()
        .filter(|wake| wake.wavelength() >= spec.shortest)
        .map(|wake| wake.wavelength() / 2.0);
    let shortest = of_wakes.chain(at_coast).reduce(f64::min)?;
    let cell = job.recipe.grid.cell().truncate().max_element();
    let side = (2.0 * job.recipe.grid.extent().truncate().max_element() / shortest).ceil();
    (cell > shortest / 2.0).then(|| {
        format!(
            "cells of {cell:.2} m are too coarse for the {shortest:.2} m waves of the surf or of a \
             wake, which will show as false patterns; give the grid {side} cells or more along its \
             longer side, or leave such waves out with ocean.shortest"
        )
    })
}
