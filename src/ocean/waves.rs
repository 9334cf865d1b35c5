//! Crest layers and Gerstner waves as checked sinusoids, fitted to a tile and a loop.

use std::f64::consts::{PI, TAU};

use glam::DVec2;

use super::spectrum::{Dispersion, SeaState};
use super::{Crest, Gerstner, OceanSpec};
use crate::math::hash::Key;
use crate::{Grid, Result, check};

/// A crest's slope turns over within this much of the sine's zero, so that its normal is upright on
/// the cusp and the same on every back end. The height is exact.
pub(super) const CUSP: f64 = 1e-3;

/// The phase is `wavenumber · q - frequency * t + phase`, in turns.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Wave {
    /// The wave vector, in turns a metre.
    pub wavenumber: DVec2,
    /// The frequency, in turns a second.
    pub frequency: f64,
    pub phase: f64,
    /// The amplitude, in metres.
    pub amplitude: f64,
    pub chop: f64,
    /// Whether a coast puts solved waves in its place.
    pub is_solved: bool,
}

impl Wave {
    /// The same wave, with `time` folded into its phase.
    pub(crate) fn at(self, time: f64) -> Self {
        Self {
            phase: (self.phase - self.frequency * time).rem_euclid(1.0),
            ..self
        }
    }

    pub(super) fn scaled(self, factor: f64) -> Self {
        Self {
            amplitude: self.amplitude * factor,
            ..self
        }
    }

    /// Of its height, in m².
    pub(super) fn variance(&self) -> f64 {
        self.amplitude.powi(2) / 2.0
    }

    /// How far it moves water along the ground: the vector that multiplies −sin φ.
    pub(crate) fn horizontal_amplitude(&self) -> DVec2 {
        self.chop * self.amplitude * self.wavenumber.normalize()
    }
}

pub(super) fn check_amplitude(amplitude: f64) -> Result<()> {
    check::within("amplitude", amplitude, 0.0..=1e4)
}

pub(super) fn check_height(height: f64) -> Result<()> {
    check::within("height", height, 0.0..=1e3)
}

/// Bends waves to repeat with a tile and a loop, and remembers the most that it had to.
pub(super) struct Fitter {
    pub dispersion: Dispersion,
    pub tile: Option<DVec2>,
    pub period: Option<f64>,
    /// The largest change to a wave vector, as a share of it.
    pub wavenumber_error: f64,
    /// The largest change to a speed, as a share of it.
    pub speed_error: f64,
}

impl Fitter {
    pub(super) fn new(spec: &OceanSpec, grid: &Grid) -> Self {
        Self {
            dispersion: Dispersion::of(spec),
            tile: grid.is_tiled().then(|| grid.extent().truncate()),
            period: spec.loop_period,
            wavenumber_error: 0.0,
            speed_error: 0.0,
        }
    }

    /// Says so where it had to bend a wave by much.
    pub(super) fn notes(&self) -> impl Iterator<Item = String> {
        let on_tile = (self.wavenumber_error > 0.1).then(|| {
            format!(
                "to tile, a wave's length or direction changed by {:.0}%; a \
                 larger extent changes it less",
                100.0 * self.wavenumber_error
            )
        });
        let on_loop = (self.speed_error > 0.1).then(|| {
            format!(
                "to loop, a wave's speed changed by {:.0}%; a longer loop changes it less",
                100.0 * self.speed_error
            )
        });
        on_tile.into_iter().chain(on_loop)
    }

    pub(super) fn crest(&mut self, crest: &Crest) -> Result<Wave> {
        check::within("frequency", crest.frequency, 1e-6..=1e4)?;
        check_amplitude(crest.amplitude)?;
        check::angle("offset", crest.offset)?;
        check::angle("direction", crest.direction)?;
        check::speed("speed", crest.speed.unwrap_or(0.0))?;
        // |sin| repeats every half turn, so what shows is a wave of twice the wavenumber.
        let seen = self.fit(
            PI / crest.frequency,
            crest.direction.to_radians(),
            crest.speed,
        );
        let wavenumber = seen.wavenumber / 2.0;
        let frequency = seen.frequency / 2.0;
        Ok(Wave {
            wavenumber,
            frequency,
            phase: crest.offset / TAU,
            amplitude: crest.amplitude,
            ..seen
        })
    }

    pub(super) fn gerstner(&mut self, wave: &Gerstner) -> Result<Wave> {
        check::within("wavelength", wave.wavelength, 1e-3..=1e7)?;
        check_amplitude(wave.amplitude)?;
        check::angle("direction", wave.direction)?;
        check::angle("offset", wave.offset)?;
        check::within("chop", wave.chop, 0.0..=100.0)?;
        let fitted = self.fit(wave.wavelength, wave.direction.to_radians(), None);
        Ok(Wave {
            phase: wave.offset / TAU,
            amplitude: wave.amplitude,
            chop: wave.chop,
            ..fitted
        })
    }

    /// `count` waves that together have the sea's variance: one for each band of frequency.
    pub(super) fn drawn(&mut self, sea: &SeaState, count: u32, chop: f64, key: Key) -> Vec<Wave> {
        // More waves reach farther into the ripples. The end bands take the tails as well.
        let low = 0.75 * sea.peak;
        let high = (1.0 + f64::from(count).sqrt() * 0.6).clamp(1.4, 10.0) * sea.peak;
        let frequency = |band: f64| low * (high / low).powf(band / f64::from(count));
        let wave = |band: u32| {
            let key = key.with(band.into());
            let index = f64::from(band);
            let from = if band == 0 {
                sea.peak / 4.0
            } else {
                frequency(index)
            };
            let to = if band + 1 == count {
                100.0 * sea.peak
            } else {
                frequency(index + 1.0)
            };
            let omega = frequency(index + 0.25 + 0.5 * key.with(0).unit());
            // The golden ratio keeps neighbouring bands' directions apart.
            let angle = angle_at(
                sea,
                omega,
                (0.45 + index * 0.618_033_988_749_895 + 0.1 * key.with(1).unit()).fract(),
            );
            let fitted = self.fit(
                TAU / sea.dispersion.wavenumber(omega),
                sea.direction + angle,
                None,
            );
            Wave {
                phase: key.with(2).unit(),
                amplitude: (2.0 * sea.variance_between(from, to)).sqrt(),
                chop,
                ..fitted
            }
        };
        let mut waves: Vec<_> = (0..count).map(wave).collect();
        merge_coincident(&mut waves);
        waves
    }

    fn fit(&mut self, wavelength: f64, direction: f64, speed: Option<f64>) -> Wave {
        // Along an axis the other part is exactly zero, which the sine of a rounded π is not.
        let exact = DVec2::from_angle(direction)
            .map(|part| if part.abs() < 1e-15 { 0.0 } else { part })
            / wavelength;
        let wavenumber = self.tile.map_or(exact, |tile| {
            let across_tile = exact * tile;
            (across_tile / across_tile.abs().max_element().min(1.0)).round() / tile
        });
        let natural = speed.map_or(
            self.dispersion.frequency(TAU * wavenumber.length()) / TAU,
            |speed| speed * wavenumber.length(),
        );
        let mut frequency = natural;
        if let Some(period) = self.period.filter(|_| natural != 0.0) {
            frequency = cycles_in(period, natural.abs()).copysign(natural) / period;
            self.speed_error = self.speed_error.max((frequency / natural - 1.0).abs());
        }
        self.wavenumber_error = self
            .wavenumber_error
            .max(wavenumber.distance(exact) * wavelength);
        Wave {
            wavenumber,
            frequency,
            phase: 0.0,
            amplitude: 0.0,
            chop: 0.0,
            is_solved: false,
        }
    }
}

/// On a tile, several waves can be fitted to one wave vector, or to opposite ones. They would add up
/// or cancel by the luck of their phases. So the strongest takes the variance of them all, and the
/// phase of the sum of those that run its way.
fn merge_coincident(waves: &mut [Wave]) {
    let mut order: Vec<_> = (0..waves.len()).collect();
    order.sort_by(|&a, &b| waves[b].amplitude.total_cmp(&waves[a].amplitude));
    for index in order {
        let own = waves[index];
        let mut variance = 0.0;
        let mut sum = DVec2::ZERO;
        let mut count = 0;
        let coincides = |other: &&mut Wave| {
            other.amplitude > 0.0 && [own.wavenumber, -own.wavenumber].contains(&other.wavenumber)
        };
        for other in waves
            .iter_mut()
            .filter(coincides)
            .take_while(|_| own.amplitude > 0.0)
        {
            let amplitude = std::mem::take(&mut other.amplitude);
            variance += amplitude * amplitude;
            if other.wavenumber == own.wavenumber {
                sum += amplitude * DVec2::from_angle(TAU * other.phase);
            }
            count += 1;
        }
        waves[index] = if count > 1 {
            Wave {
                amplitude: variance.sqrt(),
                phase: sum.to_angle() / TAU,
                ..own
            }
        } else {
            own
        };
    }
}

/// The nearest whole number of cycles, and at least one.
pub(super) fn cycles_in(period: f64, frequency: f64) -> f64 {
    (frequency * period).round().max(1.0)
}

/// The angle from the main direction below which lies `share` of the energy at `omega`.
fn angle_at(sea: &SeaState, omega: f64, share: f64) -> f64 {
    const STEPS: u32 = 720;
    let stride = TAU / f64::from(STEPS);
    let mut below = 0.0;
    let mut angles = (0..STEPS).map(|step| (f64::from(step) + 0.5) * stride - PI);
    let reached = angles.find(|&angle| {
        below += sea.spreading(omega, angle) * stride;
        below >= share
    });
    reached.unwrap_or(PI)
}
