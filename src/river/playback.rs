//! A river's frames, which may loop.

use super::{River, RiverMap};
use crate::Result;
use crate::math::smoothstep;
use crate::progress::Progress;

/// Running water never repeats, so a loop is made of two runs, one a period after the other. It
/// starts as the later one, and fades to the earlier, which ends where the later began.
#[derive(Clone)]
pub(crate) struct Playback {
    river: River,
    looping: Option<Box<Looping>>,
}

#[derive(Clone)]
struct Looping {
    /// In seconds.
    period: f64,
    later: River,
    /// The earlier run and the later, at the start of a lap.
    starts: [River; 2],
}

impl Playback {
    /// `river` is at time zero.
    pub(crate) fn new(river: River, period: Option<f64>, progress: Progress) -> Result<Self> {
        let looping = period.map(|period| {
            let mut later = river.clone();
            later.run_to(period, progress).map(|()| Looping {
                period,
                starts: [river.clone(), later.clone()],
                later,
            })
        });
        Ok(Self {
            looping: looping.transpose()?.map(Box::new),
            river,
        })
    }

    /// Unless it loops, `time` must not be past.
    pub(crate) fn frame(&mut self, time: f64, progress: Progress) -> Result<RiverMap> {
        let Some(looping) = &mut self.looping else {
            self.river.run_to(time, progress)?;
            return self.river.snapshot();
        };
        let phase = time.rem_euclid(looping.period);
        if phase < self.river.time() {
            [self.river, looping.later] = looping.starts.clone();
        }
        self.river.run_to(phase, &mut |part| progress(part / 2.0))?;
        let later = &mut looping.later;
        later.run_to(looping.period + phase, &mut |part| {
            progress(part.midpoint(1.0))
        })?;
        let share = smoothstep(0.0, 1.0, (phase / looping.period) as f32);
        let fade = |later: f32, earlier: f32| later + (earlier - later) * share;
        Ok(later.snapshot()?.combined(&self.river.snapshot()?, fade))
    }
}
