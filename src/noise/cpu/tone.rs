//! What follows a noise's sums, in SIMD. The WGSL twin is in `shaders/kernels/noise_field.wgsl`.

use crate::noise::tone::{KNEE, ToneCurve};
use crate::noise::{Noise, WORLEY_DEPTH};
use crate::simd::*;

/// Takes `out` from Worley noise to Perlin-Worley.
pub(super) fn perlin_worley(level: Level, perlin: &[Lanes], len: usize, out: &mut [Lanes]) {
    const DEPTH: f32 = WORLEY_DEPTH as f32;
    dispatch!(level, simd => {
        for at in vectors(simd, len) {
            let depth = out[0].get(simd, at).mul_add(DEPTH, DEPTH);
            let below = perlin[0].get(simd, at) - 1.0;
            out[0].set(simd, at, depth.mul_add(below, 1.0));
            for (out, perlin) in out.iter_mut().zip(perlin).skip(1) {
                let of_worley = out.get(simd, at) * (below * DEPTH);
                out.set(simd, at, depth.mul_add(perlin.get(simd, at), of_worley));
            }
        }
    });
}

impl Noise {
    pub(super) fn is_toned(&self) -> bool {
        self.has_shoulder() || self.curve.is_some()
    }
}

/// Puts a sum and its gradient through the shoulder and the levels, where the noise has them.
pub(super) fn toned(level: Level, noise: &Noise, len: usize, out: &mut [Lanes]) {
    let Some((values, gradient)) = out.split_first_mut().filter(|_| noise.is_toned()) else {
        return;
    };
    let mut slopes = Lanes([1.0; BATCH]);
    dispatch!(level, simd => {
        if noise.has_shoulder() {
            for at in vectors(simd, len) {
                let (value, slope) = shoulder(simd, values.get(simd, at));
                values.set(simd, at, value);
                slopes.set(simd, at, slope);
            }
        }
        if let Some(curve) = noise.curve {
            for at in vectors(simd, len) {
                let (value, slope) = levels(simd, curve, values.get(simd, at));
                values.set(simd, at, value);
                slopes.set(simd, at, slope * slopes.get(simd, at));
            }
        }
        for part in gradient {
            for at in vectors(simd, len) {
                part.set(simd, at, part.get(simd, at) * slopes.get(simd, at));
            }
        }
    });
}

/// The same for a block that has been written. Few rows reach the shoulder.
pub(super) fn tone_rows<const C: usize>(level: Level, noise: &Noise, block: Block<C>) {
    let mut planes = [Lanes::ZERO; C];
    dispatch!(level, simd => {
        for row in block.rows {
            let row = &mut row[block.columns.clone()];
            let is_past_knee = |is_past, sample: &[f32; C]| is_past | (sample[0].abs() > KNEE as f32);
            let is_changed = noise.curve.is_some()
                || row.first_chunk::<BATCH>().is_none_or(|row| row.iter().fold(false, is_past_knee));
            if is_changed {
                for (lane, sample) in (0..BATCH).zip(&*row) {
                    (0..C).for_each(|channel| planes[channel][lane] = sample[channel]);
                }
                toned(level, noise, row.len(), &mut planes);
                interleave_with(simd, &planes, row);
            }
        }
    });
}

#[inline(always)]
fn shoulder<S: Simd>(_: S, sum: F<S>) -> (F<S>, F<S>) {
    const WIDTH: f32 = (2.0 * (1.0 - KNEE)) as f32;
    let size = sum.abs().min(KNEE as f32 + WIDTH);
    let past = (size - KNEE as f32).max(0.0);
    let bent = (past * past).mul_add(-0.5 / WIDTH, size).min(1.0);
    (bent.copysign(sum), past.mul_add(-1.0 / WIDTH, 1.0))
}

#[inline(always)]
fn levels<S: Simd>(simd: S, curve: ToneCurve, value: F<S>) -> (F<S>, F<S>) {
    let [low, high] = [curve.range[0] as f32, curve.range[1] as f32];
    let share = value.mul_add(curve.rate as f32, curve.shift as f32);
    let is_inside = share.simd_gt(0.0) & share.simd_lt(1.0);
    let (biased, bias_slope) = bias(simd, curve.bias as f32, share.max(0.0).min(1.0));
    let (half, gain_slope) = bias(simd, curve.gain as f32, biased.min(-biased + 1.0) * 2.0);
    let gained = biased
        .simd_lt(0.5)
        .select(half * 0.5, half.mul_add(-0.5, 1.0));
    let slope = gain_slope * bias_slope * ((high - low) * curve.rate as f32);
    (
        gained.mul_add(high - low, low).min(high),
        is_inside.select(slope, splat(simd, 0.0)),
    )
}

#[inline(always)]
fn bias<S: Simd>(simd: S, bend: f32, share: F<S>) -> (F<S>, F<S>) {
    let inverse = splat(simd, 1.0) / (-share + 1.0).mul_add(bend, 1.0);
    (share * inverse, inverse * inverse * (bend + 1.0))
}
