//! Changes of wind and sea state, from a recipe or as a game runs.

use std::sync::Arc;

use super::forecast::{Forecast, Transition};
use super::spectrum::{Dispersion, SeaState};
use super::waves::{Fitter, Wave};
use super::{Ocean, Spectrum};
use crate::builder::builders;
use crate::{Error, Result, check};

pub(super) const NO_SPECTRUM: &str =
    "changes the spectrum, and this ocean has none; add an [ocean.spectrum] table";

/// The spectrum at a time. What it leaves out stays as it was.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(
    feature = "files",
    derive(serde::Serialize, serde::Deserialize),
    serde(deny_unknown_fields)
)]
#[cfg_attr(all(test, feature = "files"), derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Weather {
    /// When the sea has reached this state, in seconds. It starts to change at the entry before.
    pub time: f64,
    /// In m/s. Give this, or a height and a period.
    pub wind: Option<f64>,
    /// How far the wind has blown, in metres.
    pub fetch: Option<f64>,
    /// The significant wave height, in metres.
    pub height: Option<f64>,
    /// The peak period, in seconds.
    pub period: Option<f64>,
    /// Where the waves travel to, in degrees from +x toward the ground's +y.
    pub direction: Option<f64>,
}

builders!(Weather {
    with_wind: some wind(f64),
    with_fetch: some fetch(f64),
    with_height: some height(f64),
    with_period: some period(f64),
    with_direction: some direction(f64),
});

impl Weather {
    /// The weather at `time` seconds. Until it is given a change, it holds the state before it.
    pub fn at(time: f64) -> Self {
        Self {
            time,
            wind: None,
            fetch: None,
            height: None,
            period: None,
            direction: None,
        }
    }

    /// The spectrum that it makes of the one `before`.
    pub(super) fn following(
        &self,
        before: &Spectrum,
        dispersion: Dispersion,
    ) -> Result<(Spectrum, SeaState)> {
        let mut next = before.clone();
        if self.wind.is_some() {
            next.height = None;
            next.period = None;
        } else if before.wind.is_some() && self.height.or(self.period).is_some() {
            next.wind = None;
            next.fetch = None;
            next.height = Some(4.0 * SeaState::new(before, dispersion)?.variance().sqrt());
        }
        next.wind = self.wind.or(next.wind);
        next.fetch = self.fetch.or(next.fetch);
        next.height = self.height.or(next.height);
        next.period = self.period.or(next.period);
        next.direction = self.direction.unwrap_or(next.direction);
        let sea = SeaState::new(&next, dispersion)?;
        Ok((next, sea))
    }
}

impl Ocean {
    /// Goes from the sea as it is at `now` to `weather`, in place of all that was forecast. The
    /// surface at `now` stays as it was, so nothing pops.
    ///
    /// It works out the new spectrum, which takes some milliseconds: call it when the weather
    /// turns, and not every frame. As for [`Ocean::set_layers`], clones keep the old sea.
    ///
    /// # Errors
    /// If there is no spectrum, the sea loops, `weather` is not after `now`, or a key is out of range.
    pub fn set_weather(&mut self, now: f64, weather: &Weather) -> Result<()> {
        let forecast = self.forecast.clone();
        let forecast = forecast.ok_or_else(|| Error::input("weather", NO_SPECTRUM))?;
        self.check_no_loop("weather")?;
        check::time(now)?;
        check::time(weather.time)?;
        check::that(
            weather.time > now,
            "weather.time",
            format_args!(
                "must be after the change starts at {now} s, not {} s",
                weather.time
            ),
        )?;
        let mut fitter = Fitter::new(&self.spec, &self.grid);
        let (latest, sea) = weather
            .following(&forecast.latest, fitter.dispersion)
            .map_err(|error| error.under("weather"))?;
        let transition = forecast.at(now);
        if let Some(count) = latest.waves {
            // The key has both times, since the waves of `now` may have been drawn for the same one.
            let key = self.key_of_waves(weather.time).with(now.to_bits());
            let coming = fitter.drawn(&sea, count, latest.chop, key);
            self.drawn = Arc::new([self.strongest_drawn(transition, count), coming]);
        }
        let cascades = self.cascades.iter();
        self.cascades = cascades.map(|it| it.toward(transition, &sea)).collect();
        self.forecast = Some(Arc::new(Forecast::revised(now, weather.time, latest)));
        self.revise_coast(transition, &sea);
        self.last_query = Arc::default();
        let note = self
            .note_on_lost_energy(1, &sea)
            .filter(|_| self.shortest == 0.0);
        self.add_note(note);
        Ok(())
    }

    /// Each change that is cut short leaves its waves behind, so the faintest must go in the end.
    fn strongest_drawn(&self, transition: Transition, count: u32) -> Vec<Wave> {
        const MAX_SETS: usize = 4;
        let mut waves: Vec<_> = self.drawn_in(transition).collect();
        waves.retain(|wave| wave.amplitude > 0.0);
        waves.sort_by(|a, b| b.amplitude.total_cmp(&a.amplitude));
        waves.truncate(MAX_SETS * count as usize);
        waves
    }
}
