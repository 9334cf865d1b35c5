//! The long waves of a spectrum, as the few dozen that a coast solves.
//!
//! A frequency costs a factorisation, and a direction almost nothing. So the waves come in groups that
//! share one frequency's pattern. Each still keeps its own time, so that the sea does not repeat.

use std::f64::consts::{PI, TAU};

use glam::DVec2;

use super::solve::Group;
use crate::math::hash::Key;
use crate::ocean::spectrum::SeaState;

/// From a group's lowest frequency to its highest. A wave's speed is then out by 6% at most.
const GROUP_RATIO: f64 = 1.13;
/// The frequencies that are solved, as multiples of the peak's.
const RANGE: [f64; 2] = [0.75, 1.7];
const ANGLES: usize = 360;
const GOLDEN: f64 = 0.618_033_988_749_895;

#[derive(Clone, Debug)]
pub(super) struct Band {
    pub groups: Vec<Group>,
    /// From one group's frequency to the next's.
    ratio: f64,
    /// The highest frequency, in rad/s.
    pub top: f64,
}

impl Band {
    /// For the steps of a forecast, up to `highest` rad/s. `None` if they have no waves that long.
    pub(super) fn new(seas: &[SeaState], highest: f64) -> Option<Self> {
        let peaks = || seas.iter().map(|sea| sea.peak);
        let low = RANGE[0] * peaks().reduce(f64::min)?;
        let top = (RANGE[1] * peaks().reduce(f64::max)?).min(highest);
        if top < low * GROUP_RATIO {
            return None;
        }
        let count = ((top / low).ln() / GROUP_RATIO.ln()).ceil();
        let ratio = (top / low).powf(count.recip());
        let omega = |index: usize| low * ratio.powf(index as f64 + 0.5);
        let groups = (0..count as usize).map(|index| Group {
            omega: omega(index),
            directions: Vec::new(),
        });
        let mut band = Self {
            groups: groups.collect(),
            ratio,
            top,
        };

        // Weather can turn the waves anywhere, as a game runs.
        let (waves, all_round) = if seas.len() > 1 {
            (96.0, 0.15)
        } else {
            (48.0, 0.0)
        };
        let mut energies = vec![[0.0; ANGLES]; band.groups.len()];
        for sea in seas {
            for (sum, own) in energies.iter_mut().zip(band.energies(sea)) {
                (0..ANGLES).for_each(|angle| sum[angle] += own[angle]);
            }
        }
        let weight = |energy: &[f64; ANGLES]| energy.iter().sum::<f64>().sqrt();
        let total: f64 = energies.iter().map(weight).sum();
        for (index, energy) in energies.iter().enumerate() {
            let count = (waves * weight(energy) / total).round().max(3.0);
            // Neighbouring groups' directions fall between one another.
            let offset = 0.2 + 0.6 * (index as f64 * GOLDEN).fract();
            let shares = (0..count as u32).map(|wave| (f64::from(wave) + offset) / count);
            let direction = |share| direction_at(energy, all_round, seas[0].direction, share);
            band.groups[index].directions = shares.map(direction).collect();
        }
        Some(band)
    }

    /// For each group and angle, its share of the variance of `sea`. The first takes all below it too.
    fn energies(&self, sea: &SeaState) -> Vec<[f64; ANGLES]> {
        let sea = sea.with_unit_variance();
        let of_group = |(index, group): (usize, &Group)| {
            let high = group.omega * self.ratio.sqrt();
            let low = if index == 0 {
                sea.peak.min(high) / 4.0
            } else {
                high / self.ratio
            };
            let variance = sea.variance_between(low, high);
            let omega = if index == 0 {
                group.omega.min(sea.peak)
            } else {
                group.omega
            };
            std::array::from_fn(|step| {
                variance * sea.spreading(omega, angle_of(step as f64 + 0.5) - sea.direction) * TAU
                    / ANGLES as f64
            })
        };
        self.groups.iter().enumerate().map(of_group).collect()
    }

    /// Each wave's share of the band's variance in `sea`: that of the directions nearest its own. Then the
    /// mean angle by which that turns the energy, in radians.
    pub(super) fn shares(&self, sea: &SeaState) -> (Vec<f64>, f64) {
        let mut shares = Vec::new();
        let mut turned = 0.0;
        for (group, energy) in self.groups.iter().zip(self.energies(sea)) {
            let first = shares.len();
            shares.resize(first + group.directions.len(), 0.0);
            for (step, energy) in energy.into_iter().enumerate() {
                let heading = DVec2::from_angle(angle_of(step as f64 + 0.5));
                let cosines = group
                    .directions
                    .iter()
                    .map(|it| it.dot(heading))
                    .enumerate();
                let (nearest, cosine) = cosines
                    .max_by(|a, b| a.1.total_cmp(&b.1))
                    .unwrap_or_default();
                shares[first + nearest] += energy;
                turned += energy * cosine.min(1.0).acos();
            }
        }
        let total = shares.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        (
            shares.iter().map(|share| share / total).collect(),
            turned / total,
        )
    }

    /// Whether it reaches down to the peak of `sea`.
    pub(super) fn holds_peak_of(&self, sea: &SeaState) -> bool {
        self.groups[0].omega < self.ratio * sea.peak
    }

    /// For each wave: its group, its direction, and the frequency that it keeps time by, in rad/s.
    pub(super) fn waves(&self, key: Key) -> impl Iterator<Item = (&Group, DVec2, f64)> {
        self.groups.iter().zip(0..).flat_map(move |(group, label)| {
            let start = key.with(label).unit();
            group
                .directions
                .iter()
                .zip(0..)
                .map(move |(&direction, index)| {
                    let place = (start + f64::from(index) * GOLDEN).fract() - 0.5;
                    (group, direction, group.omega * self.ratio.powf(place))
                })
        })
    }
}

fn angle_of(steps: f64) -> f64 {
    TAU * steps / ANGLES as f64
}

/// The direction below which lies `share` of `energy`, counted from the one opposite `main`. The share
/// `all_round` of that is first spread evenly.
fn direction_at(energy: &[f64; ANGLES], all_round: f64, main: f64, share: f64) -> DVec2 {
    let total = energy.iter().sum::<f64>().max(f64::MIN_POSITIVE);
    let first = ((main + PI).rem_euclid(TAU) / angle_of(1.0) + 0.25) as usize;
    let mut left = share;
    for step in first..first + ANGLES {
        let own = (1.0 - all_round) * energy[step % ANGLES] / total + all_round / ANGLES as f64;
        if left < own {
            return DVec2::from_angle(angle_of(step as f64 + left / own));
        }
        left -= own;
    }
    DVec2::from_angle(main)
}
