//! The spectrum's states over time.
//!
//! Between two steps each wave's variance moves from the one's to the other's. No wave vector or phase
//! changes, so nothing slides, however far from the origin.

use super::spectrum::{Dispersion, SeaState};
use super::{OceanSpec, Spectrum};
use crate::{Result, check};

/// Each step keeps a number for every wave of the sea, so their count is bounded.
const MAX_WEATHER: usize = 256;

/// The times at which the sea is in a given state.
#[derive(Clone, Debug)]
pub(crate) struct Forecast {
    /// In seconds, rising.
    times: Vec<f64>,
    /// After this many seconds the first step comes again.
    period: Option<f64>,
    /// The last step, whose keys the next one takes unless it has its own.
    pub(super) latest: Spectrum,
    was_revised: bool,
}

/// A point between two steps of a forecast.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Transition {
    pub from: usize,
    pub to: usize,
    /// The second step's share of each variance.
    pub share: f64,
}

impl Forecast {
    /// Starts from `spectrum` at time zero, and follows the weather of `spec`. Gives each step's sea too.
    pub(super) fn new(
        spectrum: &Spectrum,
        spec: &OceanSpec,
        dispersion: Dispersion,
    ) -> Result<(Self, Vec<SeaState>)> {
        check::that(
            spec.weather.len() <= MAX_WEATHER,
            "weather",
            format_args!(
                "has {} entries; the most is {MAX_WEATHER}",
                spec.weather.len()
            ),
        )?;
        let first = SeaState::new(spectrum, dispersion).map_err(|error| error.under("spectrum"))?;
        let mut seas = vec![first];
        let mut forecast = Self {
            times: vec![0.0],
            period: spec.loop_period,
            latest: spectrum.clone(),
            was_revised: false,
        };
        let mut entries: Vec<_> = spec.weather.iter().enumerate().collect();
        entries.sort_by(|a, b| a.1.time.total_cmp(&b.1.time));
        let mut previous = None;
        for (index, weather) in entries {
            let time = weather.time;
            let (latest, sea) = forecast
                .check_time(time, previous.replace(time))
                .and_then(|()| weather.following(&forecast.latest, dispersion))
                .map_err(|error| error.under(format_args!("weather[{index}]")))?;
            if time == 0.0 {
                seas.clear();
            } else {
                forecast.times.push(time);
            }
            forecast.latest = latest;
            seas.push(sea);
        }
        Ok((forecast, seas))
    }

    fn check_time(&self, time: f64, previous: Option<f64>) -> Result<()> {
        check::within("time", time, 0.0..=1e9)?;
        check::that(
            previous != Some(time),
            "time",
            format_args!("another entry is at {time} s too; give each a time of its own"),
        )?;
        let period = self.period.unwrap_or(f64::INFINITY);
        check::that(
            time < period,
            "time",
            format_args!(
                "must come before ocean.loop, at {period} s, when the weather of time zero is back"
            ),
        )
    }

    /// Two steps: one at `now`, and `latest` at `then`.
    pub(super) fn revised(now: f64, then: f64, latest: Spectrum) -> Self {
        Self {
            times: vec![now, then],
            period: None,
            latest,
            was_revised: true,
        }
    }

    /// Whether it has left that of the ocean's spec.
    pub(super) fn was_revised(&self) -> bool {
        self.was_revised
    }

    pub(crate) fn times(&self) -> &[f64] {
        &self.times
    }

    /// Before the first step and after the last, the weather holds.
    pub(super) fn at(&self, time: f64) -> Transition {
        let from = self.times.partition_point(|&step| step <= time).max(1) - 1;
        let start = self.times[from];
        let next = self.times.get(from + 1).copied();
        let Some(end) = next.or(self.period.filter(|_| from > 0)) else {
            return Transition::holding(from);
        };
        // An amplitude is the root of its share, so this starts it at a finite rate.
        let t = ((time - start) / (end - start)).clamp(0.0, 1.0);
        Transition {
            from,
            to: (from + 1) % self.times.len(),
            share: t * t * (3.0 - 2.0 * t),
        }
    }
}

impl Transition {
    pub(crate) fn holding(step: usize) -> Self {
        Self {
            from: step,
            to: step,
            share: 0.0,
        }
    }

    /// Each of its steps, with its share.
    pub(super) fn parts(self) -> impl Iterator<Item = (usize, f64)> + Clone {
        let parts = [(self.from, 1.0 - self.share), (self.to, self.share)];
        parts
            .into_iter()
            .take(if self.from == self.to { 1 } else { 2 })
    }

    /// Mixes what `of_step` gives for its steps.
    pub(super) fn mix(self, of_step: impl Fn(usize) -> f64) -> f64 {
        self.parts()
            .map(|(step, share)| share * of_step(step))
            .sum()
    }

    /// The shares of `from` and `to`.
    pub(crate) fn shares(self) -> [f32; 2] {
        [(1.0 - self.share) as f32, self.share as f32]
    }
}
