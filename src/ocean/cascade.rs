//! A spectrum cut into bands, each on a periodic patch of its own (Tessendorf, 2001).
//!
//! A cascade's transform gives the control points of a cubic B-spline, and that spline is the
//! surface. Its slopes and its Jacobian are then exactly those of its displacement, and only three
//! fields need transforming. The modes are divided by the spline's response, so that it passes
//! through the true sum of waves at every node.

use std::f64::consts::TAU;

use glam::{DVec2, IVec2};
use rayon::prelude::*;

use super::Spectrum;
use super::spectrum::SeaState;
use super::waves::cycles_in;
use crate::math::hash::Key;
use crate::{Result, check};

/// What the largest patch is divided by for each cascade. They have no common factor, so the sum
/// repeats only with the largest.
const DIVISORS: [f64; 4] = [1.0, 5.0, 23.0, 107.0];
/// The transform of every cascade but the finest. It is fixed, and with it the bands, so that a
/// higher resolution refines the same sea.
const COARSE_SIDE: usize = 128;
/// Frequencies are multiples of 1 / this many seconds, unless the sea loops sooner. A phase is then
/// a wrapping product of integers, exact at any time.
pub(super) const MAX_LOOP_SECONDS: f64 = 65_536.0;

/// One band. Its modes run from −side/4 to side/4 on each axis, with z fastest: four samples a
/// wavelength or more. Reversing the order turns k into −k.
#[derive(Clone, Debug)]
pub(crate) struct Cascade {
    pub side: usize,
    /// The patch, in metres.
    pub size: DVec2,
    /// h₀, in metres: real parts, then imaginary parts.
    pub amplitudes: [Vec<f32>; 2],
    /// The unit wave vector times the chop: x parts, then z parts.
    pub horizontal_factors: [Vec<f32>; 2],
    /// Oscillations in `period`.
    pub cycles: Vec<u32>,
    /// The time after which the cascade repeats, in seconds.
    pub period: f64,
    /// The variance of the height, in m².
    pub variance: f64,
}

impl Cascade {
    pub(super) fn all(
        sea: &SeaState,
        spec: &Spectrum,
        patch: DVec2,
        period: f64,
        key: Key,
    ) -> Result<Vec<Self>> {
        let known = (64..=1024).contains(&spec.resolution) && spec.resolution.is_power_of_two();
        check::that(
            known,
            "resolution",
            format_args!("must be 64, 128, 256, 512 or 1024, not {}", spec.resolution),
        )?;
        check::within("cascades", spec.cascades, 1..=4)?;
        let mut cascades = Vec::new();
        let mut low = 0.0;
        for (index, divisor) in (1..).zip(&DIVISORS[..spec.cascades as usize]) {
            let size = patch / divisor;
            let side = if index == spec.cascades {
                spec.resolution as usize
            } else {
                COARSE_SIDE
            };
            let high = TAU * (side / 4) as f64 / size.max_element();

            cascades.push(Self::new(
                sea,
                Band {
                    side,
                    size,
                    wavenumbers: low..high,
                    key: key.with(index.into()),
                },
                spec.chop,
                period,
            ));
            low = high;
        }
        Ok(cascades)
    }

    fn new(sea: &SeaState, band: Band, chop: f64, period: f64) -> Self {
        let reach = (band.side / 4) as i32;
        let bins: Vec<_> = (-reach..=reach)
            .flat_map(|x| (-reach..=reach).map(move |z| IVec2::new(x, z)))
            .collect();
        let variances: Vec<_> = bins
            .par_iter()
            .map(|&bin| band.variance(sea, bin))
            .collect();
        let amplitude = |(&bin, variance): (&IVec2, &f64)| {
            let phase = TAU * band.key.with(bin.x as u64).with(bin.y as u64).unit();
            let response = (TAU * bin.as_dvec2() / band.side as f64)
                .map(|angle| (2.0 + angle.cos()) / 3.0)
                .element_product();
            (DVec2::from_angle(phase) * (variance / 2.0).sqrt() / response).as_vec2()
        };
        let amplitudes: Vec<_> = bins.par_iter().zip(&variances).map(amplitude).collect();
        let wavenumber = |bin: &IVec2| TAU * bin.as_dvec2() / band.size;
        let frequency = |bin: &IVec2| {
            sea.dispersion
                .frequency(wavenumber(bin).length().max(1e-12))
                / TAU
        };
        Self {
            side: band.side,
            size: band.size,
            amplitudes: [0, 1]
                .map(|part| amplitudes.iter().map(|amplitude| amplitude[part]).collect()),
            horizontal_factors: [0, 1].map(|axis| {
                bins.iter()
                    .map(|bin| (chop * wavenumber(bin).normalize_or_zero()[axis]) as f32)
                    .collect()
            }),
            cycles: bins
                .iter()
                .map(|bin| cycles_in(period, frequency(bin)) as u32)
                .collect(),
            period,
            variance: variances.iter().sum(),
        }
    }

    /// The cascade without its waves under `shortest` metres, if it has any others. It keeps its
    /// variance, as a bound.
    pub(super) fn without_waves_under(&self, shortest: f64) -> Option<Self> {
        let mut smooth = self.clone();
        for mode in 0..self.cycles.len() {
            let bin = DVec2::new((mode / self.modes()) as f64, (mode % self.modes()) as f64)
                - (self.side / 4) as f64;
            if (bin / self.size).length() * shortest > 1.0 {
                smooth
                    .amplitudes
                    .iter_mut()
                    .for_each(|part| part[mode] = 0.0);
            }
        }
        smooth
            .amplitudes
            .iter()
            .flatten()
            .any(|&part| part != 0.0)
            .then_some(smooth)
    }

    /// The modes along each axis.
    pub(crate) fn modes(&self) -> usize {
        self.side / 2 + 1
    }

    /// Nodes a metre. Node 0 is at the world's origin.
    pub(crate) fn rate(&self) -> DVec2 {
        self.side as f64 / self.size
    }

    /// How far through its period it is, from 0 to 1.
    pub(crate) fn progress(&self, time: f64) -> f64 {
        time.rem_euclid(self.period) / self.period
    }
}

struct Band {
    side: usize,
    size: DVec2,
    /// The wavenumbers, in rad/m.
    wavenumbers: std::ops::Range<f64>,
    key: Key,
}

impl Band {
    /// The variance of the part of `bin` that is in the band.
    fn variance(&self, sea: &SeaState, bin: IVec2) -> f64 {
        if bin == IVec2::ZERO {
            return 0.0;
        }
        // Near zero a bin is wide beside the peak, and its centre does not speak for it.
        let steps = if bin.abs().max_element() <= 34 { 4 } else { 1 };
        let spacing = TAU / self.size / f64::from(steps);
        let parts = (0..steps * steps)
            .map(|part| (bin * steps + IVec2::new(part % steps, part / steps)).as_dvec2());
        let vectors = parts.map(|part| (part - f64::from(steps - 1) / 2.0) * spacing);
        vectors
            .filter(|k| self.wavenumbers.contains(&k.length()))
            .map(|k| sea.planar_density(k))
            .sum::<f64>()
            * spacing.element_product()
    }
}
