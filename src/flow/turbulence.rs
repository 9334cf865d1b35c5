//! The octaves of curl noise, and how they change with time.
//!
//! A corner's gradient is its hash times an odd multiplier for each component, read as a number in
//! [-1, 1). Time picks the multipliers: each renewal is a fresh draw, and between two draws the
//! weights go as a cosine and a sine, so the field changes in place at a steady strength and pace.
//! An octave that loops has an [`Evolution`] instead, which moves as fast.

use std::f64::consts::FRAC_PI_2;

use glam::DVec3;

use super::Curl;
use crate::math::hash::{CounterRng, Key, Stream};
use crate::noise::evolution::{self, Drift, Evolution, RADIANS_PER_DRAW};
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
    /// If it both evolves and loops.
    pub looping: Option<Evolution>,
}

impl CurlOctave {
    /// The octaves of all `layers`.
    pub(super) fn all(
        layers: &[Curl],
        period: Option<f64>,
        grid: &Grid,
        seed: u64,
    ) -> Result<Vec<Self>> {
        evolution::check_loop(period)?;
        let mut keys = (0..).map(|layer| Key::new(seed, Stream::Curl).with(layer));
        let all = check::each("curl", layers, |layer| {
            Self::of_layer(layer, period, grid, keys.next().expect("endless"))
        })?
        .concat();
        // A loop's third draws take as much room on a GPU as the other two.
        let most = MAX_LATTICES / if period.is_some() { 2 } else { 1 };
        let problem = format_args!("has {} octaves in all; the most is {most}", all.len());
        check::that(all.len() <= most, "curl", problem).map(|()| all)
    }

    fn of_layer(layer: &Curl, period: Option<f64>, grid: &Grid, key: Key) -> Result<Vec<Self>> {
        check::speed("speed", layer.speed)?;
        evolution::check_evolve(layer.evolve)?;
        let octaves = Octaves {
            scale: DVec3::splat(layer.scale),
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
            let evolve = layer.evolve * evolution::pace(layer.lacunarity, index);
            let rng = CounterRng(key.with(1).with(index.into()).word());
            let draws = evolve * FRAC_PI_2 / RADIANS_PER_DRAW;
            let loops = period.is_some() && evolve > 0.0;
            Self {
                lattice,
                evolve,
                rng,
                looping: loops.then(|| Evolution::new(draws, period, rng)),
            }
        };
        Ok((0..).zip(lattices).map(octave).collect())
    }

    /// The potential with this index, at `time`. A 2D flow has one, and a volume three.
    pub(crate) fn drift(&self, time: f64, potential: usize) -> Drift {
        if let Some(looping) = &self.looping {
            return looping.drift(time, potential);
        }
        let renewals = (time * self.evolve).floor();
        let (sine, cosine) = ((time * self.evolve - renewals) * FRAC_PI_2).sin_cos();
        let draw = |later: u32| {
            Drift::draw(
                self.rng,
                (renewals as i64 as u32).wrapping_add(later),
                potential,
            )
        };
        Drift {
            multipliers: [draw(0), draw(1), [0; 3]],
            weights: [cosine, sine, 0.0],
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
