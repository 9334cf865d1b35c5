//! The water that a request asks for, frame by frame.

use crate::bake::job::Job;
use crate::bake::timeline::Timeline;
use crate::math::percentile;
use crate::river::playback::Playback;
use crate::{Result, River, RiverMap, RiverSample};

pub(super) struct Frames {
    pub timeline: Timeline,
    /// The mean, the one moment, or the first frame of the whole sequence.
    pub first: RiverMap,
    /// For a sequence, at that frame.
    playback: Option<Playback>,
}

/// What must be the same in every frame's file comes from these.
pub(super) struct Extremes {
    /// Each cell at its deepest.
    pub fullest: RiverMap,
    pub fastest: RiverMap,
}

impl Extremes {
    /// Of one frame.
    pub(super) fn of(water: &RiverMap) -> Self {
        Self {
            fullest: water.clone(),
            fastest: water.clone(),
        }
    }
}

impl Frames {
    pub(super) fn new(job: &Job, river: River) -> Result<Self> {
        let request = job.request;
        let period = super::loop_period(job);
        let timeline = Timeline::spanning(request, period);
        if request.time.is_none() && request.frames.is_none() {
            return Ok(Self {
                timeline,
                first: super::mean(job, river)?,
                playback: None,
            });
        }
        let end = timeline.start + f64::from(request.frames.unwrap_or(1) - 1) / timeline.fps;
        river.check_duration(period.map_or(end, |period| 2.0 * (period + end - timeline.start)))?;
        job.context.long_stage("running", |progress| {
            let share = if period.is_some() { 0.5 } else { 0.0 };
            let mut playback = Playback::new(river, period, &mut |part| progress(share * part))?;
            Ok(Self {
                timeline,
                first: playback.frame(timeline.start, &mut |part| {
                    progress(share + (1.0 - share) * part)
                })?,
                playback: request.frames.map(|_| playback),
            })
        })
    }

    /// Of the whole sequence, whatever range of it is baked. That takes a run of its own.
    pub(super) fn extremes(&self, job: &Job) -> Result<Extremes> {
        let mut extremes = Extremes::of(&self.first);
        let Some(mut playback) = self.playback.clone() else {
            return Ok(extremes);
        };
        let whole = self.timeline.whole(job.request);
        let progress = job.context.progress("measuring the frames", whole.len())?;
        let mut top_speed = 0.0;
        for time in whole.times() {
            let water = playback.frame(time, &mut |_| job.context.check_cancelled())?;
            extremes.fullest = extremes.fullest.combined(&water, f32::max);
            let speed = high_speed(&water);
            if speed > top_speed {
                top_speed = speed;
                extremes.fastest = water;
            }
            progress.advance(1)?;
        }
        Ok(extremes)
    }

    pub(super) fn at(&mut self, job: &Job, time: f64) -> Result<RiverMap> {
        match &mut self.playback {
            Some(playback) => playback.frame(time, &mut |_| job.context.check_cancelled()),
            None => Ok(self.first.clone()),
        }
    }
}

/// The speed that 99% of the water does not exceed.
fn high_speed(water: &RiverMap) -> f32 {
    let film = water.film() as f32;
    let wet = water
        .field()
        .samples()
        .map(RiverSample::read)
        .filter(|it| it.depth > film);
    percentile(
        &mut wet.map(|it| it.velocity.length()).collect::<Vec<_>>(),
        0.99,
    )
}
