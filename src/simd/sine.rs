//! Sine and cosine of a phase in turns. `shaders/lib/waves.wgsl` has the same polynomials.

use fearless_simd::prelude::*;

use super::F;
use super::lanes::ROUNDER;

/// Taylor coefficients of sin(πr) / r (`first_power` 1) or cos(πr) (0), in powers of r².
const fn taylor<const N: usize>(first_power: usize) -> [f64; N] {
    const PI: f64 = std::f64::consts::PI;
    let mut terms = [if first_power == 1 { PI } else { 1.0 }; N];
    let mut index = 1;
    while index < N {
        let power = 2 * index + first_power;
        terms[index] = -terms[index - 1] * PI * PI / (power * (power - 1)) as f64;
        index += 1;
    }
    terms
}

const SINE: [f64; 7] = taylor(1);
const COSINE: [f64; 8] = taylor(0);

/// sin(πr) and cos(πr) for r in [-0.5, 0.5], to 2e-7. The sine keeps its relative accuracy at zero.
#[inline(always)]
pub(crate) fn sin_cos_pi<S: Simd>(simd: S, r: F<S>) -> (F<S>, F<S>) {
    let square = r * r;
    let mut sine = F::<S>::splat(simd, SINE[5] as f32);
    let mut cosine = F::<S>::splat(simd, COSINE[6] as f32).mul_add(square, COSINE[5] as f32);
    for index in (0..5).rev() {
        sine = sine.mul_add(square, SINE[index] as f32);
        cosine = cosine.mul_add(square, COSINE[index] as f32);
    }
    (sine * r, cosine)
}

/// Sine and cosine of `turns` in [-0.5, 0.5], to 6e-7.
#[inline(always)]
pub(crate) fn sin_cos_turns<S: Simd>(simd: S, turns: F<S>) -> (F<S>, F<S>) {
    let (sine, cosine) = sin_cos_pi(simd, turns);
    let twice = sine + sine;
    (twice * cosine, (-twice).mul_add(sine, 1.0))
}

/// Sine and cosine of any number of turns, as good as `f32` can hold them: for the tables of angle
/// addition. It has no branch and no call, so a loop over it vectorises.
#[inline(always)]
pub(crate) fn sin_cos_exact(turns: f64) -> (f32, f32) {
    let r = turns - ((turns + ROUNDER) - ROUNDER);
    let square = r * r;
    let mut sine = SINE[6];
    let mut cosine = COSINE[7] * square + COSINE[6];
    for index in (0..6).rev() {
        sine = sine * square + SINE[index];
        cosine = cosine * square + COSINE[index];
    }
    sine *= r;
    (
        (2.0 * sine * cosine) as f32,
        (1.0 - 2.0 * sine * sine) as f32,
    )
}
