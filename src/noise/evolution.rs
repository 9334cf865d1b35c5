//! How a lattice's random numbers change with time, and how they loop.
//!
//! A corner's numbers are a weighted sum of three independent draws. Each draw comes and goes under a
//! Hann window, and the windows overlap by two thirds. Both the squares of the weights and the
//! squares of their derivatives then have constant sums, so the contrast and the speed never vary.
//!
//! A loop takes a whole number of draws in turn. A loop that is too short for more than three keeps
//! those three, and its weights swing less, so that it is as slow as was asked.

use std::f64::consts::TAU;

use crate::math::hash::CounterRng;
use crate::{Result, check};

/// The weights lie on the unit sphere, and run around a circle of this radius.
const HANN_RADIUS: f64 = 0.577_350_269_189_625_8;
/// How far they go along it for each draw.
pub(crate) const RADIANS_PER_DRAW: f64 = HANN_RADIUS * TAU / 3.0;
/// A count of draws fits a shader's word with room to add to it.
const MAX_DRAWS: f64 = (1 << 30) as f64;
/// Draws a second. The finest octaves of a fast noise are held to it.
const MAX_RATE: f64 = 1e6;

/// Random numbers at one moment. Each is a corner's hash times an odd multiplier, read as a number
/// in [-1, 1).
#[derive(Clone, Copy, Debug)]
pub(crate) struct Drift {
    /// For each draw, those of the three axes.
    pub multipliers: [[u32; 3]; 3],
    pub weights: [f64; 3],
}

impl Drift {
    /// The odd multipliers of draw number `index`.
    pub(crate) fn draw(rng: CounterRng, index: u32, potential: usize) -> [u32; 3] {
        let draw = rng.with(index).with(potential as u32);
        [0, 1, 2].map(|axis| draw.with(axis).0 | 1)
    }

    /// Whether the first draw is all that counts.
    pub(crate) fn is_single(&self) -> bool {
        self.weights == [1.0, 0.0, 0.0]
    }
}

/// One octave's way through its draws.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Evolution {
    /// Draws a second.
    pub rate: f64,
    /// Draws in a loop, or 0 if there is none.
    pub count: u32,
    /// A weight is `mean - swing * cos(2π x / 3)`, `x` draws after its own came in.
    pub mean: f64,
    pub swing: f64,
    pub rng: CounterRng,
    period: f64,
}

impl Evolution {
    /// `rate` is in draws a second, and `period` in seconds.
    pub(crate) fn new(rate: f64, period: Option<f64>, rng: CounterRng) -> Self {
        let mut rate = rate.min(MAX_RATE);
        let mut radius = HANN_RADIUS;
        let mut count = 0.0;
        if let Some(period) = period.filter(|_| rate > 0.0) {
            let asked = rate * period;
            count = asked.round().clamp(3.0, MAX_DRAWS);
            rate = count / period;
            if count == 3.0 {
                radius *= asked / count;
            }
        }
        Self {
            rate,
            count: count as u32,
            mean: ((1.0 - radius * radius) / 3.0).sqrt(),
            swing: radius * (2f64 / 3.0).sqrt(),
            rng,
            period: period.unwrap_or(0.0),
        }
    }

    /// Each `potential` has draws of its own.
    pub(crate) fn drift(&self, time: f64, potential: usize) -> Drift {
        let loops = self.count > 0;
        let draws = self.rate
            * if loops {
                time.rem_euclid(self.period)
            } else {
                time
            };
        let newest = draws.floor();
        let index = |age: i64| {
            let index = newest as i64 - age;
            if loops {
                index.rem_euclid(self.count.into())
            } else {
                index
            }
        };
        let weight = |age: f64| self.mean - self.swing * (TAU / 3.0 * (draws - newest + age)).cos();
        Drift {
            multipliers: [0, 1, 2].map(|age| Drift::draw(self.rng, index(age) as u32, potential)),
            weights: [0.0, 1.0, 2.0].map(weight),
        }
    }
}

/// How fast an octave changes, beside the first. An eddy's life goes as its size to the power 2/3
/// (Kolmogorov, 1941).
pub(crate) fn pace(lacunarity: f64, octave: u32) -> f64 {
    lacunarity.powf(f64::from(octave) * 2.0 / 3.0)
}

pub(crate) fn check_evolve(evolve: f64) -> Result<()> {
    check::within("evolve", evolve, 0.0..=1e3)
}

pub(crate) fn check_loop(period: Option<f64>) -> Result<()> {
    period.map_or(Ok(()), |seconds| check::within("loop", seconds, 1e-3..=1e6))
}
