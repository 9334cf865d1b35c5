//! The rings that spread from a blow to deep water, and the foam that it leaves.
//!
//! Far from the blow, Cauchy and Poisson's solution is a sine of θ = g t² / 4r, whose local frequency
//! is ω = g t / 2r (Lamb, Hydrodynamics, §255). A ring here has that phase, falls as 1 / r, and keeps
//! one band of frequencies. Kelvin's pattern is the sum of such rings along a track.

use std::f64::consts::TAU;

use glam::DVec2;

use crate::ocean::spectrum::GRAVITY;

/// The band, as multiples of the frequency of the waves along a hull's track. Those on the wedge's
/// edge are at 1.22.
const BAND: [f64; 2] = [0.6, 2.4];
/// Where the band starts, in its own widths.
pub(super) const BAND_START: f64 = BAND[0] / (BAND[1] - BAND[0]);
/// How long a ring lasts, in periods of that frequency. It fades over the second half.
pub(super) const PERIODS: f64 = 17.0;

/// One blow.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Impact {
    pub center: DVec2,
    /// In seconds.
    pub time: f64,
    /// What the band is a multiple of, in rad/s.
    pub frequency: f64,
    /// A distance r is taken as √(r² + core²), which leaves the centre smooth. In metres.
    pub core: f64,
    /// In m²: the height at a distance r is this over r, at most.
    pub strength: f64,
}

/// An impact's ring at one time. With q = 1 / √(r² + core²) and u = `reach`·q − [`BAND_START`], its
/// height is `strength` · q · (4u (1 − u))² · sin(2π·`chirp`·q), for u from 0 to 1.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Ring {
    pub center: DVec2,
    pub core: f64,
    /// In metres.
    pub reach: f64,
    /// In turns × metres.
    pub chirp: f64,
    pub strength: f64,
    /// The strength's rate of change.
    pub strength_rate: f64,
    /// In seconds.
    pub age: f64,
}

impl Impact {
    /// In seconds.
    pub(crate) fn lifetime(&self) -> f64 {
        PERIODS * TAU / self.frequency
    }

    /// How fast its ring's `reach` grows, in m/s.
    pub(crate) fn spreading(&self) -> f64 {
        GRAVITY / (2.0 * self.frequency * (BAND[1] - BAND[0]))
    }

    /// The length of the waves at its frequency, in metres.
    pub(super) fn wavelength(&self) -> f64 {
        TAU * GRAVITY / self.frequency.powi(2)
    }

    pub(super) fn ring(&self, time: f64) -> Option<Ring> {
        let age = time - self.time;
        let half_life = self.lifetime() / 2.0;
        let left = (2.0 - age / half_life).min(1.0);
        let reach = self.spreading() * age;
        (left > 0.0 && reach > BAND_START * self.core).then(|| Ring {
            center: self.center,
            core: self.core,
            reach,
            chirp: GRAVITY * age * age / (4.0 * TAU),
            strength: self.strength * left * left * (3.0 - 2.0 * left),
            strength_rate: -self.strength * 6.0 * left * (1.0 - left) / half_life,
            age,
        })
    }
}

impl Ring {
    /// It is flat unless the square of the distance to its centre lies between these, in m².
    pub(super) fn squared_radii(&self) -> [f64; 2] {
        [BAND_START + 1.0, BAND_START].map(|place| (self.reach / place).powi(2) - self.core.powi(2))
    }
}

/// A straight stretch of track, along which a hull churns the water.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Churn {
    pub ends: [DVec2; 2],
    /// When the hull is at each, in seconds.
    pub times: [f64; 2],
    /// The fresh foam, from 0 to 1.
    pub strength: f64,
    /// The fresh foam's half-width, in metres. It has tripled when the foam is gone.
    pub radius: f64,
    /// In seconds.
    pub lifetime: f64,
}

/// A churn's foam at one time.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Trail {
    pub start: DVec2,
    /// From there to its other end.
    pub span: DVec2,
    /// At each end.
    pub strengths: [f64; 2],
    pub radii: [f64; 2],
}

impl Churn {
    pub(super) fn trail(&self, time: f64) -> Option<Trail> {
        let [first, last] = self.times;
        let done = if time < last {
            (time - first) / (last - first)
        } else {
            1.0
        };
        let ages = self
            .times
            .map(|then| ((time - then) / self.lifetime).clamp(0.0, 1.0));
        (time >= first && ages[1] < 1.0).then(|| Trail {
            start: self.ends[0],
            span: (self.ends[1] - self.ends[0]) * done,
            strengths: ages.map(|age| self.strength * (1.0 - age).powi(2)),
            radii: ages.map(|age| self.radius * (1.0 + 2.0 * age)),
        })
    }
}

impl Trail {
    /// An offset's dot product with this is how far along it lies, from 0 to 1.
    pub(crate) fn projection(&self) -> DVec2 {
        self.span / self.span.length_squared().max(1e-12)
    }
}
