//! Sums of waves. On a grid they need no sine: each wave is tabulated along x, and a row adds its
//! own angle.

use std::f64::consts::TAU;

use glam::Vec4;

use super::Jet;
use crate::ocean::waves::{CUSP, Wave};
use crate::simd::sine::{sin_cos_exact, sin_cos_pi, sin_cos_turns};
use crate::simd::*;

/// The places in a [`Jet`] that a Gerstner wave's cosine feeds, and those that its sine feeds.
/// ∂Dz/∂x is the same as ∂Dx/∂z, and is copied from it.
const BY_COSINE: [(usize, usize); 4] = [(0, 1), (1, 0), (2, 0), (2, 2)];
const BY_SINE: [(usize, usize); 4] = [(0, 0), (0, 2), (1, 1), (2, 1)];

/// Columns in a block of a table: two of the widest vectors.
const BLOCK: usize = 32;

pub(super) struct Waves<'a> {
    gerstner: &'a [Wave],
    crests: &'a [Wave],
    /// What each Gerstner wave's cosine, and its sine, is multiplied by.
    by_cosine: Vec<[f32; 4]>,
    by_sine: Vec<[f32; 4]>,
    /// The wavenumber along z and the phase of each Gerstner wave, then of each crest layer.
    down: [Vec<f64>; 2],
}

pub(super) struct WaveStrip {
    len: usize,
    /// For each block of columns, each wave in the order of [`Waves::down`]. A block stays in
    /// cache.
    columns: Vec<Angles>,
    /// The sine and cosine of each wave's angle on the row.
    row: Vec<[f32; 2]>,
    /// The terms of each Gerstner wave.
    terms: Vec<Terms>,
}

/// The sine and the cosine of a wave's angle a, along a block of columns.
#[derive(Clone)]
#[repr(align(64))]
struct Angles([[f32; BLOCK]; 2]);

impl Angles {
    #[inline(always)]
    fn get<S: Simd>(&self, simd: S, at: usize) -> (F<S>, F<S>) {
        let lanes = at..at + F::<S>::LEN;
        (
            F::<S>::from_slice(simd, &self.0[0][lanes.clone()]),
            F::<S>::from_slice(simd, &self.0[1][lanes]),
        )
    }
}

/// A wave on a row whose angle is b. Since cos(a + b) = cos b (cos a − tan b sin a), and likewise
/// for the sine, adding the angles is one multiply-add once cos b is part of the factors.
#[derive(Clone, Default)]
struct Terms {
    /// The factors of the cosine, then of the sine.
    factors: [[f32; 4]; 2],
    tangent: f32,
}

impl<'a> Waves<'a> {
    pub(super) fn new(gerstner: &'a [Wave], crests: &'a [Wave]) -> Self {
        let factors = |of: fn(f64, glam::DVec2, glam::DVec2) -> [f64; 4]| {
            gerstner
                .iter()
                .map(|wave| {
                    of(
                        wave.amplitude,
                        wave.horizontal_amplitude(),
                        TAU * wave.wavenumber,
                    )
                    .map(|it| it as f32)
                })
                .collect()
        };
        let all = || gerstner.iter().chain(crests);
        Self {
            gerstner,
            crests,
            by_cosine: factors(|up, horizontal_amplitude, k| {
                [
                    up,
                    -horizontal_amplitude.x * k.x,
                    -horizontal_amplitude.x * k.y,
                    -horizontal_amplitude.y * k.y,
                ]
            }),
            by_sine: factors(|up, horizontal_amplitude, k| {
                [
                    -horizontal_amplitude.x,
                    -horizontal_amplitude.y,
                    -up * k.x,
                    -up * k.y,
                ]
            }),
            down: [
                all().map(|wave| wave.wavenumber.y).collect(),
                all().map(|wave| wave.phase).collect(),
            ],
        }
    }

    pub(super) fn strip(&self, level: Level, xs: &Batch) -> WaveStrip {
        let waves = || self.gerstner.iter().chain(self.crests);
        let mut columns = vec![Angles([[0.0; BLOCK]; 2]); xs.len.div_ceil(BLOCK) * waves().count()];
        let places = xs.axes[0]
            .as_chunks::<BLOCK>()
            .0
            .iter()
            .flat_map(|xs| waves().map(move |wave| (xs, wave.wavenumber.x)));
        for (Angles([sines, cosines]), (&xs, wavenumber)) in columns.iter_mut().zip(places) {
            dispatch!(level, _ => tabulate(xs, wavenumber, sines, cosines));
        }
        let row = vec![[0.0; 2]; waves().count()];
        let terms = vec![Terms::default(); self.by_sine.len()];
        WaveStrip {
            len: xs.len,
            columns,
            row,
            terms,
        }
    }

    /// Overwrites `jet`; unless `whole`, only what the Jacobian needs.
    pub(super) fn along_row(
        &self,
        level: Level,
        strip: &mut WaveStrip,
        z: f64,
        whole: bool,
        jet: &mut Jet,
    ) {
        dispatch!(level, simd => {
            for ((row, wavenumber), phase) in
                strip.row.iter_mut().zip(&self.down[0]).zip(&self.down[1])
            {
                *row = sin_cos_exact(wavenumber * z + phase).into();
            }
            for ((terms, &[sine, cosine]), (&by_cosine, &by_sine)) in strip
                .terms
                .iter_mut()
                .zip(&strip.row)
                .zip(self.by_cosine.iter().zip(&self.by_sine))
            {
                let cosine = if cosine == 0.0 { 1e-15 } else { cosine };
                let factors = [
                    (Vec4::from(by_cosine) * cosine).into(),
                    (Vec4::from(by_sine) * cosine).into(),
                ];
                *terms = Terms {
                    factors,
                    tangent: sine / cosine,
                };
            }
            let count = strip.row.len();
            let first_crest = strip.terms.len();
            for block in 0..strip.len.div_ceil(BLOCK).min(BATCH / BLOCK) {
                let columns = &strip.columns[block * count..][..count];
                sum_block::<_, false>(simd, columns, &strip.terms, block, jet);
                if !whole {
                    continue;
                }
                sum_block::<_, true>(simd, columns, &strip.terms, block, jet);
                for ((crest, angles), &[sine, cosine]) in self.crests
                    .iter()
                    .zip(&columns[first_crest..])
                    .zip(&strip.row[first_crest..])
                {
                    let factors = crest_factors(crest);
                    for at in vectors(simd, BLOCK) {
                        let (s, c) = angles.get(simd, at);
                        add_crest(
                            simd,
                            factors,
                            (s.mul_add(cosine, c * sine), c.mul_sub(cosine, s * sine)),
                            block * BLOCK + at,
                            jet,
                        );
                    }
                }
            }
            jet[1][2] = jet[2][0];
        });
    }

    /// Adds to `jet`, which must be flat, and overwrites `velocity`.
    pub(super) fn at_points(
        &self,
        level: Level,
        points: &Batch,
        jet: &mut Jet,
        velocity: Option<&mut [Lanes; 3]>,
    ) {
        let wanted = velocity.is_some();
        let mut sum = [Lanes::ZERO; 3];
        dispatch!(level, simd => {
            for ((wave, by_cosine), by_sine) in self.gerstner
                .iter()
                .zip(&self.by_cosine)
                .zip(&self.by_sine)
            {
                let omega = (TAU * wave.frequency) as f32;
                for at in vectors(simd, points.len) {
                    let (sine, cosine) = sin_cos_turns(simd, phase(simd, wave, 1.0, points, at));
                    for term in 0..4 {
                        jet[BY_COSINE[term].0][BY_COSINE[term].1].add_scaled(
                            simd,
                            at,
                            cosine,
                            by_cosine[term],
                        );
                        jet[BY_SINE[term].0][BY_SINE[term].1].add_scaled(
                            simd,
                            at,
                            sine,
                            by_sine[term],
                        );
                    }
                    if wanted {
                        sum[0].add_scaled(simd, at, cosine, -omega * by_sine[0]);
                        sum[1].add_scaled(simd, at, sine, omega * by_cosine[0]);
                        sum[2].add_scaled(simd, at, cosine, -omega * by_sine[1]);
                    }
                }
            }
            jet[1][2] = jet[2][0];
            for crest in self.crests {
                let factors = crest_factors(crest);
                let rise = (crest.amplitude * TAU * crest.frequency) as f32;
                for at in vectors(simd, points.len) {
                    // In half turns, which put every cusp at zero, where `f32` is finest.
                    let slope = add_crest(
                        simd,
                        factors,
                        sin_cos_pi(simd, phase(simd, crest, 2.0, points, at)),
                        at,
                        jet,
                    );
                    if wanted {
                        sum[1].add_scaled(simd, at, slope, rise);
                    }
                }
            }
        });
        if let Some(velocity) = velocity {
            *velocity = sum;
        }
    }
}

/// `times` the wave's phase, from the nearest whole turn.
#[inline(always)]
fn phase<S: Simd>(simd: S, wave: &Wave, times: f64, points: &Batch, at: usize) -> F<S> {
    let k = wave.wavenumber * times;
    let [x, z] = [points.axes[0].get(simd, at), points.axes[1].get(simd, at)];
    let start = wave.phase * times;
    nearest_turn(
        simd,
        [
            x[0].mul_add(k.x, z[0].mul_add(k.y, start)),
            x[1].mul_add(k.x, z[1].mul_add(k.y, start)),
        ],
    )
}

#[inline(always)]
fn tabulate(
    xs: [f64; BLOCK],
    wavenumber: f64,
    sines: &mut [f32; BLOCK],
    cosines: &mut [f32; BLOCK],
) {
    for lane in 0..BLOCK {
        (sines[lane], cosines[lane]) = sin_cos_exact(wavenumber * xs[lane]);
    }
}

/// Sums four outputs over the waves, in registers. Two vectors at a time share each wave's scalars.
#[inline(always)]
fn sum_block<S: Simd, const SINE: bool>(
    simd: S,
    columns: &[Angles],
    terms: &[Terms],
    block: usize,
    jet: &mut Jet,
) {
    let width = F::<S>::LEN;
    for pair in 0..BLOCK / (2 * width) {
        let mut sums = [[splat(simd, 0.0); 4]; 2];
        for (angles, Terms { factors, tangent }) in columns.iter().zip(terms) {
            for half in 0..2 {
                let (sine, cosine) = angles.get(simd, (2 * pair + half) * width);
                let wave = if SINE {
                    cosine.mul_add(*tangent, sine)
                } else {
                    (-sine).mul_add(*tangent, cosine)
                };
                for term in 0..4 {
                    sums[half][term] =
                        wave.mul_add(factors[usize::from(SINE)][term], sums[half][term]);
                }
            }
        }
        for half in 0..2 {
            for term in 0..4 {
                let (order, axis) = if SINE { BY_SINE[term] } else { BY_COSINE[term] };
                jet[order][axis].set(
                    simd,
                    block * BLOCK + (2 * pair + half) * width,
                    sums[half][term],
                );
            }
        }
    }
}

#[inline(always)]
fn crest_factors(crest: &Wave) -> [f32; 3] {
    [1.0, TAU * crest.wavenumber.x, TAU * crest.wavenumber.y]
        .map(|factor| (-crest.amplitude * factor) as f32)
}

/// Gives the derivative of |sin φ| by φ.
#[inline(always)]
fn add_crest<S: Simd>(
    simd: S,
    factors: [f32; 3],
    (sine, cosine): (F<S>, F<S>),
    at: usize,
    jet: &mut Jet,
) -> F<S> {
    let slope = (sine * CUSP.recip() as f32).max(-1.0).min(1.0) * cosine;
    jet[0][1].add_scaled(simd, at, sine.abs(), factors[0]);
    jet[1][1].add_scaled(simd, at, slope, factors[1]);
    jet[2][1].add_scaled(simd, at, slope, factors[2]);
    slope
}
