//! The ocean in plain `f64`. Its transform is a direct sum, one axis at a time.

use std::f64::consts::TAU;

use glam::{DMat2, DVec2, DVec3, Vec3Swizzles, dvec2, dvec3};
use num_complex::Complex64;

use super::Moment;
use super::cascade::Cascade;
use super::foam::SOFTNESS;
use super::search::{FLAT_JACOBIAN, MAX_ITERATIONS, Search};
use super::waves::CUSP;

pub(super) struct Surface<'a> {
    moment: &'a Moment<'a>,
    /// Each cascade's control points, in rows of x: of the displacement, then of its rate.
    nodes: Vec<[Vec<DVec3>; 2]>,
    search: Search,
}

/// The displacement of one rest point, with y up, and its derivatives by x, z and time.
#[derive(Default)]
struct Jet {
    displacement: DVec3,
    along_x: DVec3,
    along_z: DVec3,
    velocity: DVec3,
}

impl Jet {
    /// Perpendicular to the surface. Its y is the Jacobian.
    fn across(&self) -> DVec3 {
        (DVec3::Z + self.along_z).cross(DVec3::X + self.along_x)
    }

    fn normal(&self) -> DVec3 {
        self.across().normalize_or(DVec3::Y)
    }
}

impl<'a> Surface<'a> {
    pub(super) fn new(moment: &'a Moment, with_velocity: bool) -> Self {
        let nodes = |cascade| {
            [
                transform(cascade, moment, false),
                if with_velocity {
                    transform(cascade, moment, true)
                } else {
                    Vec::new()
                },
            ]
        };
        Self {
            moment,
            nodes: moment.ocean.cascades.iter().map(nodes).collect(),
            search: moment.ocean.search(),
        }
    }

    /// Displacement, normal and foam. `lingering` is what is left of earlier foam.
    pub(super) fn sample(&self, rest: DVec2, lingering: f64) -> [f64; 7] {
        let jet = self.jet(rest);
        let displacement = jet.displacement;
        let normal = jet.normal();
        [
            displacement.x,
            displacement.y,
            displacement.z,
            normal.x,
            normal.y,
            normal.z,
            self.breaking(&jet).max(lingering),
        ]
    }

    fn breaking(&self, jet: &Jet) -> f64 {
        ((self.moment.ocean.foam.jacobian - jet.across().y) / SOFTNESS).clamp(0.0, 1.0)
    }

    /// The fields of a `Water`.
    pub(super) fn query(&self, ground: DVec2) -> [f64; 10] {
        let mut offset = DVec2::ZERO;
        let mut step = DVec2::ZERO;
        let mut best_miss = f64::MAX;
        let mut folded = false;
        for _ in 0..MAX_ITERATIONS {
            let jet = self.jet(ground + offset + step);
            let miss = offset + step + jet.displacement.xz();
            let jacobian = DMat2::IDENTITY + DMat2::from_cols(jet.along_x.xz(), jet.along_z.xz());
            folded |= jacobian.determinant() <= 0.0;
            if miss.length() >= best_miss {
                step /= 2.0;
                continue;
            }
            offset += step;
            (step, best_miss) = if jacobian.determinant() > FLAT_JACOBIAN {
                (
                    -(jacobian.inverse() * miss).clamp_length_max(self.search.longest_step),
                    miss.length(),
                )
            } else {
                (-miss, f64::MAX)
            };
            if miss.length() < self.search.close_enough {
                offset += step;
                break;
            }
        }
        let jet = self.jet(ground + offset);
        let normal = jet.normal();
        let velocity = jet.velocity;
        let residual = (offset + jet.displacement.xz()).length();
        [
            jet.displacement.y,
            normal.x,
            normal.y,
            normal.z,
            velocity.x,
            velocity.y,
            velocity.z,
            residual,
            f64::from(folded),
            self.breaking(&jet),
        ]
    }

    fn jet(&self, rest: DVec2) -> Jet {
        let mut jet = Jet::default();
        // Each wave gives its displacement, and that one's derivative by the phase φ.
        let crests = self.moment.crests.iter().map(|wave| {
            let (sine, cosine) = (TAU * (wave.wavenumber.dot(rest) + wave.phase).fract()).sin_cos();
            (
                wave,
                -wave.amplitude * sine.abs() * DVec3::Y,
                -wave.amplitude * (sine / CUSP).clamp(-1.0, 1.0) * cosine * DVec3::Y,
            )
        });
        let gerstner = self.moment.gerstner.iter().map(|wave| {
            let (sine, cosine) = (TAU * (wave.wavenumber.dot(rest) + wave.phase).fract()).sin_cos();
            let along = wave.horizontal_amplitude().extend(0.0).xzy();
            let up = wave.amplitude * DVec3::Y;
            (
                wave,
                up * cosine - along * sine,
                -up * sine - along * cosine,
            )
        });
        for (wave, displacement, by_phase) in crests.chain(gerstner) {
            jet.displacement += displacement;
            jet.along_x += by_phase * TAU * wave.wavenumber.x;
            jet.along_z += by_phase * TAU * wave.wavenumber.y;
            jet.velocity -= by_phase * TAU * wave.frequency;
        }

        for (cascade, [nodes, rates]) in self.moment.ocean.cascades.iter().zip(&self.nodes) {
            let place = rest * cascade.rate();
            let side = cascade.side as i64;
            for tap in 0..16 {
                let node = place.floor() + dvec2(f64::from(tap % 4 - 1), f64::from(tap / 4 - 1));
                let (across, across_slope) = b_spline(place.x - node.x);
                let (down, down_slope) = b_spline(place.y - node.y);
                let index = ((node.y as i64).rem_euclid(side) * side
                    + (node.x as i64).rem_euclid(side)) as usize;
                let gain = self.moment.ocean.spectrum_gain;
                jet.displacement += gain * nodes[index] * across * down;
                jet.along_x += gain * nodes[index] * across_slope * down * cascade.rate().x;
                jet.along_z += gain * nodes[index] * across * down_slope * cascade.rate().y;
                jet.velocity += gain * rates.get(index).unwrap_or(&DVec3::ZERO) * across * down;
            }
        }
        jet
    }
}

/// The cubic B-spline at `offset` nodes from its centre, and its derivative.
fn b_spline(offset: f64) -> (f64, f64) {
    let outer = 2.0 - offset.abs();
    let inner = (1.0 - offset.abs()).max(0.0);
    (
        (outer.powi(3) - 4.0 * inner.powi(3)) / 6.0,
        -offset.signum() * (outer * outer - 4.0 * inner * inner) / 2.0,
    )
}

/// Σₖ H(k) e^(ik·x) at every node, where H = h₀(k) e^(−iωt) + conj(h₀(−k)) e^(iωt) for the height,
/// and i (k/|k|) H along the ground. With `rate`, its derivative by time.
fn transform(cascade: &Cascade, moment: &Moment, rate: bool) -> Vec<DVec3> {
    let side = cascade.side;
    let modes = cascade.modes();
    let amplitude = |mode: usize| {
        Complex64::new(
            cascade.amplitudes[0][mode].into(),
            cascade.amplitudes[1][mode].into(),
        ) * cascade.factor(moment.transition, mode)
    };
    let spectrum = |mode: usize| {
        let cycles = f64::from(cascade.cycles[mode]);
        let mut turn = Complex64::cis(-TAU * (cycles * cascade.progress(moment.time)).fract());
        if rate {
            turn *= -Complex64::I * TAU * cycles / cascade.period;
        }
        let height = amplitude(mode) * turn + (amplitude(modes * modes - 1 - mode) * turn).conj();
        let horizontal_amplitude =
            |axis: usize| Complex64::I * f64::from(cascade.horizontal_factors[axis][mode]) * height;
        [horizontal_amplitude(0), height, horizontal_amplitude(1)]
    };
    let spectra: Vec<_> = (0..modes * modes).map(spectrum).collect();

    let roots: Vec<_> = (0..side)
        .map(|step| Complex64::cis(TAU * step as f64 / side as f64))
        .collect();
    // Mode 0 is the bin −side/4, which is 3·side/4 modulo the side.
    let sum_at = |node: usize, terms: &[[Complex64; 3]]| {
        terms
            .iter()
            .enumerate()
            .fold([Complex64::ZERO; 3], |sum, (mode, term)| {
                let root = roots[((mode + 3 * side / 4) * node) & (side - 1)];
                [0, 1, 2].map(|field| sum[field] + term[field] * root)
            })
    };
    let row = |z: usize| {
        let columns: Vec<_> = spectra
            .chunks(modes)
            .map(|column| sum_at(z, column))
            .collect();
        (0..side)
            .map(|x| sum_at(x, &columns))
            .map(|[x, y, z]| dvec3(x.re, y.re, z.re))
            .collect::<Vec<_>>()
    };
    (0..side).flat_map(row).collect()
}
