//! The octaves of curl noise, and how they change with time.
//!
//! A corner's gradient is its hash times an odd multiplier for each component, read as a number in
//! [-1, 1). Time picks the multipliers: each renewal is a fresh draw, and between two draws the
//! weights go as a cosine and a sine, so the field changes in place at a steady strength and pace.

use std::f64::consts::FRAC_PI_2;

use super::Curl;
use crate::math::hash::{CounterRng, Key, Stream};
use crate::noise::lattice::{Lattice, MAX_LATTICES, Octaves};
use crate::noise::reference::falloff;
use crate::{Grid, Result, check};

/// One octave. Its lattice's amplitude is the potential's, in m²/s.
#[derive(Clone, Debug)]
pub(crate) struct CurlOctave {
    pub lattice: Lattice,
    /// How many times a second the gradients are replaced by new random ones.
    pub evolve: f64,
    /// The source of the gradients. It has 32 bits, so that an exported shader can draw the same
    /// ones.
    pub rng: CounterRng,
}

/// The gradients of one potential at one moment: two draws, and their weights.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Drift {
    pub multipliers: [[u32; 3]; 2],
    pub weights: [f64; 2],
}

impl CurlOctave {
    /// The octaves of all `layers`.
    pub(super) fn all(layers: &[Curl], grid: &Grid, seed: u64) -> Result<Vec<Self>> {
        let mut keys = (0..).map(|layer| Key::new(seed, Stream::Curl).with(layer));
        let all = check::each("curl", layers, |layer| {
            Self::of_layer(layer, grid, keys.next().expect("endless"))
        })?
        .concat();
        let problem = format_args!(
            "has {} octaves in all; the most is {MAX_LATTICES}",
            all.len()
        );
        check::that(all.len() <= MAX_LATTICES, "curl", problem).map(|()| all)
    }

    fn of_layer(layer: &Curl, grid: &Grid, key: Key) -> Result<Vec<Self>> {
        check::speed("speed", layer.speed)?;
        check::within("evolve", layer.evolve, 0.0..=1e3)?;
        let octaves = Octaves {
            scale: layer.scale,
            count: layer.octaves,
            lacunarity: layer.lacunarity,
            gain: layer.gain,
        };
        let lattices = octaves.lattices(grid, key.with(0))?;
        let total = lattices
            .iter()
            .map(|lattice| lattice.amplitude.powi(2))
            .sum::<f64>()
            .sqrt();
        // Each derivative appears once in a 2D curl, and twice in a 3D one.
        let unit_speed =
            (slope_variance(grid.dimensions()) * (grid.dimensions() - 1) as f64).sqrt();
        let octave = |(index, mut lattice): (u32, Lattice)| {
            lattice.amplitude *= layer.speed / (total * unit_speed * lattice.rate.length());
            // Kolmogorov: an eddy's life goes as its size to the power 2/3.
            let evolve = layer.evolve * layer.lacunarity.powf(f64::from(index) * 2.0 / 3.0);
            Self {
                lattice,
                evolve,
                rng: CounterRng(key.with(1).with(index.into()).word()),
            }
        };
        Ok((0..).zip(lattices).map(octave).collect())
    }

    /// The potential with this index, at `time`. A 2D flow has one, and a volume three.
    pub(crate) fn drift(&self, time: f64, potential: usize) -> Drift {
        let renewals = (time * self.evolve).floor();
        let (sine, cosine) = ((time * self.evolve - renewals) * FRAC_PI_2).sin_cos();
        let draw = |later: u32| {
            self.rng
                .with((renewals as i64 as u32).wrapping_add(later))
                .with(potential as u32)
        };
        Drift {
            multipliers: [0, 1]
                .map(draw)
                .map(|draw| [0, 1, 2].map(|axis| draw.with(axis).0 | 1)),
            weights: [cosine, sine],
        }
    }
}

/// The mean square of one derivative of an octave, per cell.
///
/// The gradients' components are independent with a variance of 1/3, so it is a sum of products of
/// integrals along single axes.
fn slope_variance(dimensions: usize) -> f64 {
    const STEPS: u32 = 512;
    let integral = |term: fn(f64, f64, f64) -> f64| {
        let offsets = (0..STEPS).map(|step| (f64::from(step) + 0.5) / f64::from(STEPS));
        2.0 * offsets
            .map(|offset| term(offset, falloff(offset).0, falloff(offset).1).powi(2))
            .sum::<f64>()
            / f64::from(STEPS)
    };
    let (weight, ramp) = (
        integral(|_, weight, _| weight),
        integral(|offset, weight, _| weight * offset),
    );
    let weight_slope = integral(|_, _, slope| slope);
    let ramp_slope = integral(|offset, weight, slope| weight + slope * offset);
    let others = dimensions as i32 - 1;
    (ramp_slope * weight + f64::from(others) * weight_slope * ramp) * weight.powi(others - 1) / 3.0
}
