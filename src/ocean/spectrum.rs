//! A sea's energy by frequency and direction. ω is in rad/s, and densities are one-sided.

use std::f64::consts::{PI, TAU};

use super::{OceanSpec, Spectrum, SpectrumModel};
use crate::{Error, Result, check};

pub(crate) const GRAVITY: f64 = 9.81;
/// The dimensionless fetch gF/U² at which a sea is fully grown.
const FULLY_DEVELOPED_FETCH: f64 = 1.7e4;

/// The dispersion relation ω² = gk tanh(kd). Deep water has an infinite depth.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Dispersion {
    pub depth: f64,
}

impl Dispersion {
    /// That of the open sea.
    pub(crate) fn of(spec: &OceanSpec) -> Self {
        Self {
            depth: spec.depth.unwrap_or(f64::INFINITY),
        }
    }

    pub(crate) fn frequency(self, k: f64) -> f64 {
        (GRAVITY * k * (k * self.depth).tanh()).sqrt()
    }

    /// The group speed dω/dk, in m/s.
    pub(crate) fn group_speed(self, k: f64) -> f64 {
        self.frequency(k) / k * (1.0 + self.shoaling(k)) / 2.0
    }

    /// The term 2kd / sinh 2kd, by which depth d raises the ratio of group speed to phase speed.
    fn shoaling(self, k: f64) -> f64 {
        let doubled = (2.0 * k * self.depth).min(80.0);
        doubled / doubled.sinh()
    }

    pub(crate) fn wavenumber(self, omega: f64) -> f64 {
        let deep = omega * omega / GRAVITY;
        if deep * self.depth > 20.0 {
            return deep;
        }
        // Newton's method from Eckart's estimate, which is within 5%.
        let estimate = deep / (deep * self.depth).tanh().sqrt();
        (0..4).fold(estimate, |k, _| {
            k - (self.frequency(k) - omega) / self.group_speed(k)
        })
    }
}

/// A checked [`Spectrum`].
#[derive(Clone, Debug)]
pub(crate) struct SeaState {
    model: SpectrumModel,
    pub dispersion: Dispersion,
    /// The peak's angular frequency ωp, in rad/s.
    pub peak: f64,
    /// The factor of ω⁻⁵: αg².
    scale: f64,
    /// The main direction, in radians.
    pub direction: f64,
    peak_spreading: f64,
    swell: f64,
}

impl SeaState {
    pub(crate) fn new(spec: &Spectrum, dispersion: Dispersion) -> Result<Self> {
        let needs_depth = spec.model == SpectrumModel::Tma && dispersion.depth.is_infinite();
        check::that(
            !needs_depth,
            "model",
            "tma is for shallow water, and needs ocean.depth",
        )?;
        check::angle("direction", spec.direction)?;
        check::within("swell", spec.swell, 0.0..=1.0)?;
        check::within("chop", spec.chop, 0.0..=10.0)?;
        check::within("spreading", spec.spreading.unwrap_or(0.0), 0.0..=1e3)?;

        let (peak, scale, height) = match (spec.wind, spec.height.or(spec.period)) {
            (Some(_), Some(_)) => {
                return Err(Error::input(
                    "wind",
                    "give wind and fetch, or height and period, but not both",
                ));
            }
            (Some(wind), None) => Self::raised_by(wind, spec)?,
            (None, _) => {
                check::that(spec.fetch.is_none(), "fetch", "needs wind")?;
                let height = spec.height.unwrap_or(2.0);
                check::within("height", height, 0.0..=1e3)?;
                let period = spec.period.unwrap_or((32.0 * height).sqrt().max(0.5));
                check::within("period", period, 0.1..=1e3)?;
                (TAU / period, 1.0, Some(height))
            }
        };
        // A sea that was given no wind spreads like a fully grown one.
        let wind = spec.wind.unwrap_or(0.8772 * GRAVITY / peak);
        let age = wind * peak / GRAVITY;
        let peak_spreading = spec.spreading.unwrap_or(11.5 * age.powf(-2.5));
        let direction = spec.direction.to_radians();
        let mut sea = Self {
            model: spec.model,
            dispersion,
            peak,
            scale,
            direction,
            peak_spreading,
            swell: spec.swell,
        };
        if let Some(height) = height {
            sea.scale *= (height / 4.0).powi(2) / sea.variance();
        }
        Ok(sea)
    }

    /// The peak, the scale and, if it fixes the scale, the significant height.
    fn raised_by(wind: f64, spec: &Spectrum) -> Result<(f64, f64, Option<f64>)> {
        check::within("wind", wind, 0.1..=200.0)?;
        if spec.model == SpectrumModel::PiersonMoskowitz {
            check::that(
                spec.fetch.is_none(),
                "fetch",
                "a pierson-moskowitz sea is fully grown; use jonswap for a limited fetch",
            )?;
            return Ok((
                0.8772 * GRAVITY / wind,
                1.0,
                Some(0.20925 * wind * wind / GRAVITY),
            ));
        }
        // Hasselmann et al. (1973).
        let fetch = spec.fetch.unwrap_or(check::MAX_COORDINATE);
        check::within("fetch", fetch, 1.0..=check::MAX_COORDINATE)?;
        let fetch = (GRAVITY * fetch / (wind * wind)).min(FULLY_DEVELOPED_FETCH);
        Ok((
            22.0 * GRAVITY / wind / fetch.cbrt(),
            0.076 * fetch.powf(-0.22) * GRAVITY * GRAVITY,
            None,
        ))
    }

    /// The same shape, whatever its height.
    pub(crate) fn with_unit_variance(&self) -> Self {
        let mut sea = Self {
            scale: 1.0,
            ..self.clone()
        };
        sea.scale /= sea.variance();
        sea
    }

    /// S(ω), in m²·s/rad.
    pub(crate) fn density(&self, omega: f64) -> f64 {
        let mut density = self.scale * omega.powi(-5) * (-1.25 * (self.peak / omega).powi(4)).exp();
        if self.model != SpectrumModel::PiersonMoskowitz && omega < 2.0 * self.peak {
            let width: f64 = if omega <= self.peak { 0.07 } else { 0.09 };
            density *=
                3.3f64.powf((-(omega / self.peak - 1.0).powi(2) / (2.0 * width * width)).exp());
        }
        if self.model == SpectrumModel::Tma {
            // Kitaigorodskii's factor.
            let k = self.dispersion.wavenumber(omega);
            density *=
                (k * self.dispersion.depth).tanh().powi(2) / (1.0 + self.dispersion.shoaling(k));
        }
        density
    }

    /// ∫ S dω from `low` to `high`, by the midpoint rule in ln ω.
    pub(crate) fn variance_between(&self, low: f64, high: f64) -> f64 {
        let steps = ((high / low).ln() * 400.0).ceil().max(4.0);
        let stride = (high / low).ln() / steps;
        let omegas = (0..steps as u32).map(|step| low * ((f64::from(step) + 0.5) * stride).exp());
        omegas
            .map(|omega| self.density(omega) * omega * stride)
            .sum()
    }

    /// The variance of the surface's height, in m².
    pub(crate) fn variance(&self) -> f64 {
        self.variance_between(self.peak / 4.0, 100.0 * self.peak)
    }

    /// D(θ) per radian, at `angle` from the main direction: Mitsuyasu's, with Horvath's (2015)
    /// swell.
    pub(crate) fn spreading(&self, omega: f64, angle: f64) -> f64 {
        let ratio = omega / self.peak;
        let by_wind = self.peak_spreading
            * if ratio <= 1.0 {
                ratio.powi(5)
            } else {
                ratio.powf(-2.5)
            };
        let s = by_wind + 16.0 * ratio.recip().tanh() * self.swell * self.swell;
        gamma_ratio(s) / (2.0 * PI.sqrt()) * (angle / 2.0).cos().abs().powf(2.0 * s)
    }

    /// The variance per unit area of the plane of wave vectors, in m⁴.
    pub(crate) fn planar_density(&self, k: glam::DVec2) -> f64 {
        let size = k.length();
        let omega = self.dispersion.frequency(k.length());
        self.density(omega)
            * self.spreading(omega, k.to_angle() - self.direction)
            * self.dispersion.group_speed(size)
            / size
    }

    pub(crate) fn peak_wavelength(&self) -> f64 {
        TAU / self.dispersion.wavenumber(self.peak)
    }
}

/// Γ(s + 1) / Γ(s + ½), by its recurrence up to where the asymptotic series is good to 1e-9.
fn gamma_ratio(mut s: f64) -> f64 {
    let mut factor = 1.0;
    while s < 16.0 {
        factor = factor * (s + 0.5) / (s + 1.0);
        s += 1.0;
    }
    let x = s + 0.25;
    factor * x.sqrt() * (1.0 + 1.0 / (64.0 * x * x) - 19.0 / (8192.0 * x.powi(4)))
}

#[cfg(test)]
#[path = "spectrum_tests.rs"]
mod tests;
