//! The ocean in plain `f64`. Its transform is a direct sum, one axis at a time.

use std::f64::consts::TAU;

use glam::{DMat2, DVec2, DVec3, Vec3Swizzles, dvec3};
use num_complex::Complex64;

use super::cascade::Cascade;
use super::coast::reference::{self as coast, Cover};
use super::foam::SOFTNESS;
use super::jet::Jet;
use super::search::{FLAT_JACOBIAN, MAX_ITERATIONS, Search};
use super::wake::Disturbances;
use super::waves::CUSP;
use super::{Moment, Ocean};

pub(super) struct Surface<'a> {
    moment: &'a Moment<'a>,
    /// Each cascade's control points, in rows of x: of the displacement, then of its rate.
    nodes: Vec<[Vec<DVec3>; 2]>,
    coast: Option<coast::Nodes<'a>>,
    search: Search,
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
            coast: moment
                .ocean
                .coast()
                .map(|coast| coast::Nodes::new(coast, moment, with_velocity)),
            search: moment.ocean.search(),
        }
    }

    /// Displacement, normal and foam. `lingering` is what is left of earlier foam.
    pub(super) fn sample(&self, rest: DVec2, lingering: f64) -> [f64; 7] {
        let (jet, foam) = self.surface(rest);
        let displacement = jet.displacement;
        let normal = jet.normal();
        [
            displacement.x,
            displacement.y,
            displacement.z,
            normal.x,
            normal.y,
            normal.z,
            foam.max(lingering),
        ]
    }

    /// With the foam that is being made now.
    fn surface(&self, rest: DVec2) -> (Jet, f64) {
        let (swell, cover) = self.swell(rest);
        finished(self.moment.ocean, &self.moment.wakes, rest, swell, cover)
    }

    /// The fields of a `Water`.
    pub(super) fn query(&self, ground: DVec2) -> [f64; 10] {
        let mut offset = DVec2::ZERO;
        let mut step = DVec2::ZERO;
        let mut best_miss = f64::MAX;
        let mut folded = false;
        for _ in 0..MAX_ITERATIONS {
            let jet = self.swell(ground + offset + step).0;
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
        let (jet, foam) = self.surface(ground + offset);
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
            foam,
        ]
    }

    /// Without wakes and the depth's limit, which change only the height.
    fn swell(&self, rest: DVec2) -> (Jet, Option<Cover>) {
        let short = self.layers(rest, false);
        let Some(coast) = &self.coast else {
            return (short, None);
        };
        let (solved, cover) = coast.at(rest);
        (
            short * cover.shelter + self.layers(rest, true) * cover.openness + solved,
            Some(cover),
        )
    }

    /// Those of the open sea that a coast solves, or all the others.
    fn layers(&self, rest: DVec2, is_solved: bool) -> Jet {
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
        let waves = crests
            .chain(gerstner)
            .filter(|it| it.0.is_solved == is_solved);
        for (wave, displacement, by_phase) in waves {
            jet.displacement += displacement;
            jet.along_x += by_phase * TAU * wave.wavenumber.x;
            jet.along_z += by_phase * TAU * wave.wavenumber.y;
            jet.velocity -= by_phase * TAU * wave.frequency;
        }

        let gain = self.moment.ocean.spectrum_gain;
        let cascades = self.moment.ocean.cascades.iter().zip(&self.nodes);
        for (cascade, [nodes, rates]) in cascades.filter(|it| it.0.is_solved == is_solved) {
            for ([x, z], [weight, by_x, by_z]) in cascade.spline().taps(rest) {
                let index = z * cascade.side + x;
                jet.displacement += gain * nodes[index] * weight;
                jet.along_x += gain * nodes[index] * by_x;
                jet.along_z += gain * nodes[index] * by_z;
                jet.velocity += gain * rates.get(index).unwrap_or(&DVec3::ZERO) * weight;
            }
        }
        jet
    }
}

/// Adds the wakes to `swell`, and holds it to the depth. Gives the foam that is being made now too.
pub(super) fn finished(
    ocean: &Ocean,
    wakes: &Disturbances,
    rest: DVec2,
    swell: Jet,
    cover: Option<Cover>,
) -> (Jet, f64) {
    let rings = Jet::upright(wakes.height(rest));
    let (jet, surf) = match cover {
        Some(cover) => cover.limit(swell + rings * cover.wetness),
        None => (swell + rings, 0.0),
    };
    let whitecaps = ((ocean.foam.jacobian - jet.across().y) / SOFTNESS).clamp(0.0, 1.0);
    (jet, whitecaps.max(surf).max(wakes.foam(rest)))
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
