//! A spectrum cut into bands, each on a periodic patch of its own (Tessendorf, 2001).
//!
//! A cascade's transform gives the control points of a cubic B-spline, and that spline is the
//! surface. Its slopes and its Jacobian are then exactly those of its displacement, and only three
//! fields need transforming. The modes are divided by the spline's response, so that it passes
//! through the true sum of waves at every node.

use std::f64::consts::TAU;
use std::ops::Range;
use std::sync::Arc;

use glam::{DVec2, IVec2};
use rayon::prelude::*;

use super::Spectrum;
use super::forecast::Transition;
use super::spectrum::SeaState;
use super::spline_grid::SplineGrid;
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
    /// h₀, in metres: real parts, then imaginary parts. With `powers`, h₀ / |h₀|.
    pub amplitudes: [Vec<f32>; 2],
    /// |h₀|² at each step of the forecast, in m². There are none if the weather is steady.
    pub powers: Vec<Arc<[f32]>>,
    /// The unit wave vector times the chop: x parts, then z parts.
    pub horizontal_factors: [Vec<f32>; 2],
    /// Oscillations in `period`.
    pub cycles: Vec<u32>,
    /// The time after which the cascade repeats, in seconds.
    pub period: f64,
    /// The variance of the height at each step of the forecast, in m².
    pub variances: Vec<f64>,
    /// Whether a coast puts solved waves in its place. Those that it does come first.
    pub is_solved: bool,
    band: Band,
    /// The modes outside these wavenumbers are left out, in turns a metre.
    kept: Range<f64>,
}

impl Cascade {
    pub(super) fn all(
        seas: &[SeaState],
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
                seas,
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

    fn new(seas: &[SeaState], band: Band, chop: f64, period: f64) -> Self {
        let bins = band.bins();
        let wavenumber = |bin: &IVec2| TAU * bin.as_dvec2() / band.size;
        let frequency = |bin: &IVec2| {
            let k = wavenumber(bin).length().max(1e-12);
            seas[0].dispersion.frequency(k) / TAU
        };
        let mut cascade = Self {
            side: band.side,
            size: band.size,
            amplitudes: Default::default(),
            powers: Vec::new(),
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
            variances: Vec::new(),
            is_solved: false,
            band,
            kept: 0.0..f64::INFINITY,
        };
        if let [steady] = seas {
            let variances = cascade.band.variances(steady);
            cascade.variances.push(variances.iter().sum());
            cascade.set_amplitudes(&|band, mode, bin| {
                band.phasor(bin) * (variances[mode] / 2.0).sqrt() / band.response(bin)
            });
        } else {
            cascade.set_amplitudes(&|band, _, bin| band.phasor(bin));
            seas.iter().for_each(|sea| cascade.add_step(sea));
        }
        cascade
    }

    /// `amplitude` is given each mode's index and its bin.
    fn set_amplitudes(&mut self, amplitude: &(dyn Fn(&Band, usize, IVec2) -> DVec2 + Sync)) {
        let of_mode = |(mode, bin)| {
            if self.keeps(bin) {
                amplitude(&self.band, mode, bin).as_vec2()
            } else {
                glam::Vec2::ZERO
            }
        };
        let bins = self.band.bins().into_par_iter();
        let amplitudes: Vec<_> = bins.enumerate().map(of_mode).collect();
        self.amplitudes = [0, 1].map(|part| amplitudes.iter().map(|it| it[part]).collect());
    }

    fn add_step(&mut self, sea: &SeaState) {
        let modes = self.band.bins().into_iter().zip(self.band.variances(sea));
        let powers = modes.map(|(bin, variance)| variance / 2.0 / self.band.response(bin).powi(2));
        let powers = powers.map(flushed).collect();
        self.add_powers(powers);
    }

    fn add_powers(&mut self, powers: Arc<[f32]>) {
        self.powers.push(powers);
        self.variances.push(self.variance_at(self.powers.len() - 1));
    }

    fn variance_at(&self, step: usize) -> f64 {
        let modes = self.band.bins().into_iter().enumerate();
        modes
            .filter(|(_, bin)| self.keeps(*bin))
            .map(|(mode, bin)| 2.0 * self.power(step, mode) * self.band.response(bin).powi(2))
            .sum()
    }

    /// |h₀|² of a mode, at a step of the forecast.
    fn power(&self, step: usize, mode: usize) -> f64 {
        match self.powers.get(step) {
            Some(powers) => powers[mode].into(),
            None => self
                .amplitudes
                .iter()
                .map(|part| f64::from(part[mode]).powi(2))
                .sum(),
        }
    }

    /// What a mode's entry of `amplitudes` is multiplied by.
    pub(super) fn factor(&self, transition: Transition, mode: usize) -> f64 {
        if self.powers.is_empty() {
            1.0
        } else {
            transition.mix(|step| self.power(step, mode)).sqrt()
        }
    }

    /// The same modes with two steps: as they are in `transition`, and as they are in `sea`.
    pub(super) fn toward(&self, transition: Transition, sea: &SeaState) -> Self {
        let mut next = Self {
            powers: Vec::new(),
            variances: Vec::new(),
            ..self.clone()
        };
        if self.powers.is_empty() {
            next.set_amplitudes(&|band, _, bin| band.phasor(bin));
        }
        let now = (0..self.cycles.len()).map(|mode| transition.mix(|step| self.power(step, mode)));
        next.add_powers(now.map(flushed).collect());
        next.add_step(sea);
        next
    }

    fn keeps(&self, bin: IVec2) -> bool {
        self.kept.contains(&(bin.as_dvec2() / self.size).length())
    }

    /// The cascade without its waves under `shortest` metres, if it has any others. It keeps its
    /// variances, as bounds.
    pub(super) fn without_waves_under(&self, shortest: f64) -> Option<Self> {
        let end = self.kept.end.min(shortest.recip().next_up());
        // A bin has energy if a corner of it is in the band.
        let lowest = self.band.wavenumbers.start / TAU - self.size.recip().length() / 2.0;
        let lowest = lowest
            .max(self.size.max_element().recip())
            .max(self.kept.start);
        (lowest < end).then(|| self.keeping(self.kept.start..end))
    }

    /// Its modes below `top` turns a metre, which a coast solves, and the rest. Together they are the same.
    pub(super) fn split(&self, top: f64) -> Vec<Self> {
        let Range { start, end } = self.band.wavenumbers;
        if !(start..end).contains(&(TAU * top)) {
            return vec![Self {
                is_solved: end <= TAU * top,
                ..self.clone()
            }];
        }
        let part = |(kept, is_solved)| {
            let mut part = Self {
                is_solved,
                ..self.keeping(kept)
            };
            part.variances = (0..self.variances.len())
                .map(|step| part.variance_at(step))
                .collect();
            part
        };
        [(0.0..top, true), (top..f64::INFINITY, false)]
            .map(part)
            .into()
    }

    fn keeping(&self, kept: Range<f64>) -> Self {
        let mut part = Self {
            kept,
            ..self.clone()
        };
        let [re, im] = &self.amplitudes;
        part.set_amplitudes(&|_, mode, _| DVec2::new(re[mode].into(), im[mode].into()));
        part
    }

    /// The modes along each axis.
    pub(crate) fn modes(&self) -> usize {
        self.side / 2 + 1
    }

    /// Nodes a metre. Node 0 is at the world's origin.
    pub(crate) fn rate(&self) -> DVec2 {
        self.side as f64 / self.size
    }

    pub(super) fn spline(&self) -> SplineGrid {
        SplineGrid::periodic(self.rate(), self.side)
    }

    /// How far through its period it is, from 0 to 1.
    pub(crate) fn progress(&self, time: f64) -> f64 {
        time.rem_euclid(self.period) / self.period
    }
}

/// A power as `f32`. The faintest are zero, since subnormal numbers are slow.
fn flushed(power: f64) -> f32 {
    if power < 1e-30 { 0.0 } else { power as f32 }
}

#[derive(Clone, Debug)]
struct Band {
    side: usize,
    size: DVec2,
    /// The wavenumbers, in rad/m.
    wavenumbers: Range<f64>,
    key: Key,
}

impl Band {
    /// The bin of each mode.
    fn bins(&self) -> Vec<IVec2> {
        let reach = (self.side / 4) as i32;
        (-reach..=reach)
            .flat_map(|x| (-reach..=reach).map(move |z| IVec2::new(x, z)))
            .collect()
    }

    /// The cosine and the sine of a mode's phase.
    fn phasor(&self, bin: IVec2) -> DVec2 {
        DVec2::from_angle(TAU * self.key.with(bin.x as u64).with(bin.y as u64).unit())
    }

    /// What the spline multiplies a mode by.
    fn response(&self, bin: IVec2) -> f64 {
        (TAU * bin.as_dvec2() / self.side as f64)
            .map(|angle| (2.0 + angle.cos()) / 3.0)
            .element_product()
    }

    fn variances(&self, sea: &SeaState) -> Vec<f64> {
        let bins = self.bins().into_par_iter();
        bins.map(|bin| self.variance(sea, bin)).collect()
    }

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
