//! From an ocean's keys to its checked layers.

use std::f64::consts::TAU;
use std::sync::Arc;

use glam::DVec2;

use super::bounds::steepness;
use super::cascade::{Cascade, MAX_LOOP_SECONDS};
use super::forecast::Forecast;
use super::spectrum::{Dispersion, SeaState};
use super::wake::Wakes;
use super::waves::{Fitter, cycles_in};
use super::{Ocean, OceanSpec, Spectrum, weather};
use crate::math::hash::{Key, Stream};
use crate::progress::Progress;
use crate::{Error, Grid, Result, check};

impl Ocean {
    /// `last` is the ocean that this one follows, whose work is kept where it still holds.
    pub(super) fn checked(
        spec: &OceanSpec,
        grid: &Grid,
        seed: u64,
        last: Option<&Self>,
        progress: Progress,
    ) -> Result<Self> {
        let under_ocean = |error: Error| error.under("ocean");
        let (mut ocean, seas) = Self::open_sea(spec, grid, seed, last).map_err(under_ocean)?;
        check::within("shortest", spec.shortest, 0.0..=check::MAX_COORDINATE)
            .map_err(under_ocean)?;
        if let Some(coast) = &spec.coast {
            ocean.add_coast(coast, &seas, last.and_then(Self::solved_coast), progress)?;
        }
        if spec.shortest == 0.0 {
            Ok(ocean)
        } else {
            ocean.without_waves_under(spec.shortest)
        }
    }

    /// With the spectrum's state at each step of the forecast.
    fn open_sea(
        spec: &OceanSpec,
        grid: &Grid,
        seed: u64,
        last: Option<&Self>,
    ) -> Result<(Self, Vec<SeaState>)> {
        spec.depth
            .map_or(Ok(()), |depth| check::within("depth", depth, 0.01..=1e9))?;
        spec.loop_period.map_or(Ok(()), |period| {
            check::within("loop", period, 0.01..=MAX_LOOP_SECONDS)
        })?;
        spec.foam.check()?;

        let mut fitter = Fitter::new(spec, grid);
        let mut ocean = Self {
            spec: Arc::new(spec.clone()),
            grid: *grid,
            seed,
            crests: check::each("crest", &spec.crest, |crest| fitter.crest(crest))?,
            gerstner: check::each("gerstner", &spec.gerstner, |wave| fitter.gerstner(wave))?,
            forecast: None,
            drawn: Arc::new([]),
            cascades: Arc::new([]),
            spectrum_gain: 1.0,
            spectrum_chop: 0.0,
            coast: None,
            wakes: Wakes::new(spec)?,
            shortest: 0.0,
            period: spec.loop_period,
            foam: spec.foam.clone(),
            notes: Vec::new(),
            last_query: Arc::default(),
        };
        check::that(
            spec.spectrum.is_some() || spec.weather.is_empty(),
            "weather",
            weather::NO_SPECTRUM,
        )?;
        let mut seas = Vec::new();
        if let Some(spectrum) = &spec.spectrum {
            let forecast;
            (forecast, seas) = Forecast::new(spectrum, spec, fitter.dispersion)?;
            ocean.forecast = Some(Arc::new(forecast));
            let known = last.and_then(|last| last.cascades_for(spec));
            ocean
                .add_spectrum(spectrum, &seas, &mut fitter, known)
                .map_err(|error| error.under("spectrum"))?;
        }
        if !spec.wake.is_empty() {
            ocean.check_no_tile("wake")?;
        }
        ocean.notes.extend(ocean.note_on_shallow_wakes());
        ocean.notes.extend(fitter.notes());
        ocean.note_on_folds_and_troughs(fitter.dispersion);
        Ok((ocean, seas))
    }

    /// Its cascades, if they are those of `spec`.
    fn cascades_for(&self, spec: &OceanSpec) -> Option<Arc<[Cascade]>> {
        let own = &self.spec;
        let is_same = own.spectrum == spec.spectrum
            && own.weather == spec.weather
            && own.depth == spec.depth
            && own.loop_period == spec.loop_period;
        let is_as_built =
            self.shortest == 0.0 && self.coast.is_none() && !self.forecast.as_ref()?.was_revised();
        (is_same && is_as_built).then(|| self.cascades.clone())
    }

    /// `seas` has the state at each step of the forecast.
    fn add_spectrum(
        &mut self,
        spec: &Spectrum,
        seas: &[SeaState],
        fitter: &mut Fitter,
        known: Option<Arc<[Cascade]>>,
    ) -> Result<()> {
        self.spectrum_chop = spec.chop;
        if let Some(count) = spec.waves {
            check::within("waves", count, 1..=1024)?;
            let steps = seas.iter().zip(self.steps());
            self.drawn = steps
                .map(|(sea, &time)| fitter.drawn(sea, count, spec.chop, self.key_of_waves(time)))
                .collect();
            return Ok(());
        }
        spec.patch
            .map_or(Ok(()), |patch| check::within("patch", patch, 0.1..=1e7))?;
        let longest = seas
            .iter()
            .map(SeaState::peak_wavelength)
            .fold(0.0, f64::max);
        let wanted = spec.patch.unwrap_or(8.0 * longest);
        let patch = fitter.tile.map_or(DVec2::splat(wanted), |tile| {
            tile / (tile / wanted).round().max(DVec2::ONE)
        });
        let period = self.period.unwrap_or(MAX_LOOP_SECONDS);
        let key = Key::new(self.seed, Stream::Spectrum);
        self.cascades = match known {
            Some(cascades) => cascades,
            None => Cascade::all(seas, spec, patch, period, key)?.into(),
        };
        for sea in seas {
            let natural = sea.peak / TAU;
            let error = (cycles_in(period, natural) / period / natural - 1.0).abs();
            fitter.speed_error = fitter.speed_error.max(error);
        }
        let mut steps = seas.iter().enumerate();
        let note = steps.find_map(|(step, sea)| self.note_on_lost_energy(step, sea));
        self.notes.extend(note);
        Ok(())
    }

    /// Each step of a forecast draws waves of its own, so that their variances add as they fade.
    pub(super) fn key_of_waves(&self, time: f64) -> Key {
        let key = Key::new(self.seed, Stream::Waves);
        if time == 0.0 {
            key
        } else {
            key.with(time.to_bits())
        }
    }

    /// Says so if the cascades cannot hold `sea`, which is this step of the forecast.
    pub(super) fn note_on_lost_energy(&self, step: usize, sea: &SeaState) -> Option<String> {
        let patch = self.cascades.first()?.size.min_element();
        let kept = self.cascade_variance_at(step) / sea.variance();
        let needed = 4.0 * sea.peak_wavelength();
        if patch < 0.99 * needed {
            let limit =
                if self.grid.is_tiled() && self.grid.extent().truncate().min_element() < needed {
                    "grid.extent, which tiles,"
                } else {
                    "ocean.spectrum.patch"
                };
            return Some(format!(
                "a {patch:.0} m patch is too small for this sea's long waves ({:.0}% of the \
                 energy is kept); {limit} should be {needed:.0} m or more",
                100.0 * kept
            ));
        }
        (kept < 0.95).then(|| {
            format!(
                "the cascades miss {:.0}% of the sea's energy, in short waves; raise \
                 resolution or cascades, or shrink patch",
                100.0 * (1.0 - kept)
            )
        })
    }

    fn note_on_folds_and_troughs(&mut self, Dispersion { depth }: Dispersion) {
        let steepness = steepness(self.gerstner.iter().copied());
        if steepness > 1.0 {
            self.notes.push(format!(
                "the Gerstner waves' steepness adds up to {steepness:.2}; above 1 \
                 the surface can fold over"
            ));
        }
        let trough = self.deepest_trough();
        if trough > depth && self.spec.coast.is_none() {
            self.notes.push(format!(
                "troughs reach about {trough:.1} m, and ocean.depth is {depth} m, so they pass \
                 through the bed; real waves break at 0.8 of the depth in height. Lower the waves \
                 or deepen the water, or use ocean.spectrum.model = \"tma\" with a wind"
            ));
        }
    }
}
