//! Cellular noise in plain `f64` (Worley, "A Cellular Texture Basis Function", 1996).

use glam::{DVec3, I64Vec3};

use super::perlin::signed_share;
use crate::noise::Noise;
use crate::noise::cells::{AXIS_SHIFT, PHASE_GAIN, POINT_MULTIPLIER, SWING, VALUE_MULTIPLIER};
use crate::noise::evolution::Drift;
use crate::noise::lattice::Lattice;

/// The sum of all octaves, and its gradient per metre.
pub(super) fn sum(noise: &Noise, position: DVec3) -> (f64, DVec3) {
    let [of_first, of_second, of_value] = noise.cells.weights;
    let mut sum = noise.cells.base;
    let mut gradient = DVec3::ZERO;
    for (octave, lattice) in noise.lattices.iter().enumerate() {
        let [(first, hash), (second, _)] = nearest_two(noise, octave, position);
        let value = signed_share(hash.wrapping_mul(VALUE_MULTIPLIER));
        let toward = of_first * first.normalize_or_zero() + of_second * second.normalize_or_zero();
        sum += lattice.amplitude
            * (of_first * first.length() + of_second * second.length() + of_value * value);
        gradient -= lattice.amplitude * lattice.rate * toward;
    }
    (sum, gradient)
}

/// The way to each point in cells, and its cell's hash.
fn nearest_two(noise: &Noise, octave: usize, position: DVec3) -> [(DVec3, u32); 2] {
    let dimensions = noise.grid.dimensions();
    let lattice = &noise.lattices[octave];
    let drift = noise.drift(octave);
    let place = position * lattice.rate + lattice.shift;
    let mut nearest = [(DVec3::splat(1e9), 0); 2];
    for index in 0..5i64.pow(dimensions as u32) {
        let step = I64Vec3::new(index, index / 5, index / 25) % 5 - 2;
        let hash = cell_hash(lattice, dimensions, place.floor().as_i64vec3() + step);
        let mut way = step.as_dvec3() + feature_point(hash, noise.cells.jitter, drift.as_ref())
            - place.fract_gl();
        way.z *= (dimensions - 2) as f64;
        if way.length_squared() < nearest[0].0.length_squared() {
            nearest = [(way, hash), nearest[0]];
        } else if way.length_squared() < nearest[1].0.length_squared() {
            nearest[1] = (way, hash);
        }
    }
    nearest
}

fn cell_hash(lattice: &Lattice, dimensions: usize, cell: I64Vec3) -> u32 {
    (0..dimensions).fold(0, |hash, axis| hash ^ lattice.hash(axis, cell[axis]))
}

/// From its cell's lowest corner.
fn feature_point(hash: u32, jitter: f64, drift: Option<&Drift>) -> DVec3 {
    let draw = |multiplier: u32| {
        let mixed = hash.wrapping_mul(multiplier);
        DVec3::from([0, 1, 2].map(|axis| signed_share(mixed << (AXIS_SHIFT * axis))))
    };
    let stray = drift.map_or(draw(POINT_MULTIPLIER), |drift| {
        let sum: DVec3 = (0..3)
            .map(|index| drift.weights[index] * draw(drift.multipliers[index][0]))
            .sum();
        let phase = draw(POINT_MULTIPLIER) + PHASE_GAIN * sum;
        let phase = phase - 2.0 * (phase / 2.0).round();
        4.0 * SWING * phase * (1.0 - phase.abs())
    });
    0.5 + jitter / 2.0 * stray
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::hash::CounterRng;
    use crate::{Backend, CellMeasure, Grid, NoiseKind, NoiseSpec, Samples};

    /// The distance to every point of a tile of 6 cells a side, and of the tiles around it, sorted.
    fn all_distances(noise: &Noise, position: DVec3) -> Vec<f64> {
        let dimensions = noise.grid.dimensions();
        let lattice = &noise.lattices[0];
        let place = position * lattice.rate + lattice.shift;
        let distance = |index: i64| {
            let cell = I64Vec3::new(index, index / 24, index / 576) % 24 - 6;
            let hash = cell_hash(lattice, dimensions, cell);
            let way = cell.as_dvec3()
                + feature_point(hash, noise.cells.jitter, noise.drift(0).as_ref())
                - place;
            if dimensions == 2 {
                way.truncate().length()
            } else {
                way.length()
            }
        };
        let mut all: Vec<_> = (0..24i64.pow(dimensions as u32)).map(distance).collect();
        all.sort_by(f64::total_cmp);
        all
    }

    #[test]
    fn both_distances_are_those_of_a_search_through_every_point() {
        let flat = Grid::new([8; 2], [0.0; 2], [6.0; 2]).unwrap().tiled();
        let deep = Grid::volume([8; 3], [0.0; 3], [6.0; 3]).unwrap().tiled();
        for (grid, count, farthest) in [(flat, 3000, [2.0, 2.5]), (deep, 300, [3.0, 3.0])] {
            for (jitter, evolve) in [(1.0, 0.0), (0.6, 0.0), (1.0, 0.4)] {
                let spec = NoiseSpec::default()
                    .with_kind(NoiseKind::Cellular)
                    .with_scale(1.0)
                    .with_octaves(1)
                    .with_jitter(jitter)
                    .with_evolve(evolve);
                let noises = [CellMeasure::F1, CellMeasure::F2].map(|measure| {
                    let noise = Noise::new(&spec.clone().with_measure(measure), &grid, 5);
                    noise.unwrap().at_time(1.7).unwrap()
                });
                for index in 0..count {
                    let point = 6.0 * CounterRng(index).in_cube();
                    let coordinates = point.to_array()[..grid.dimensions()].to_vec();
                    let samples = Samples::of_coordinates(coordinates, grid.dimensions());
                    let expected = all_distances(&noises[0], samples.position(0));
                    for (rank, noise) in noises.iter().enumerate() {
                        for backend in [Backend::Reference, Backend::cpu()] {
                            let value = noise.sample(&backend, &samples).unwrap().values()[0];
                            let distance =
                                (f64::from(value) + 1.0) / 2.0 * f64::sqrt(farthest[rank]);
                            assert!(
                                (distance - expected[rank]).abs() < 1e-6,
                                "{backend} at {point}"
                            );
                        }
                    }
                }
            }
        }
    }
}
