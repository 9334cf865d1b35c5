//! Octaves of Perlin noise at scattered points, in SIMD: summed and styled, or as a warp. The WGSL twin
//! is `shaders/kernels/noise_field.wgsl`.

use super::axis::Axes;
use super::perlin::{Cell, DRAW_SCALE, Gradients, RandomGradients, TableGradients};
use crate::noise::lattice::Lattice;
use crate::noise::{CREASE, DRIFT_GAIN, Noise};
use crate::simd::*;

impl Noise {
    /// What an octave's gradients are multiplied by. A styled one gets its amplitude after the
    /// fold.
    pub(super) fn octave_scale<const D: usize>(&self, lattice: &Lattice) -> f64 {
        let scale = if self.evolves {
            DRAW_SCALE * DRIFT_GAIN[D - 2]
        } else {
            TableGradients.scale::<D>()
        };
        scale
            * if self.style.fold() == 0.0 {
                lattice.amplitude
            } else {
                1.0
            }
    }
}

/// Overwrites `out` with the noise at `len` samples, whose cells `locate` finds in each octave. There
/// are no `drifts` if it holds still.
pub(super) fn perlin_sum<const D: usize, const C: usize>(
    level: Level,
    (noise, drifts): (&Noise, &[RandomGradients<true>]),
    located: &mut [Axes; D],
    locate: &dyn Fn(&mut [Axes; D], usize),
    len: usize,
    out: &mut [Lanes; C],
) {
    let fold = noise.style.fold();
    *out = [Lanes::ZERO; C];
    for (index, lattice) in noise.lattices.iter().enumerate() {
        locate(located, index);
        let scaled = (lattice, noise.octave_scale::<D>(lattice));
        let add = |out: &mut [Lanes; C]| match drifts.get(index) {
            Some(&drifting) => add_octave(level, drifting, scaled, located, len, out),
            None => add_octave(level, TableGradients, scaled, located, len, out),
        };
        if fold == 0.0 {
            add(out);
        } else {
            let mut octave = [Lanes::ZERO; C];
            add(&mut octave);
            dispatch!(level, simd => {
                add_folded(simd, &octave, fold * lattice.amplitude as f32, len, out)
            });
        }
    }
}

/// Moves `points` by the warp. Gives each component of the displacement, with its gradient.
pub(super) fn warp<const D: usize, const C: usize>(
    level: Level,
    (noise, drifts): (&Noise, &[[RandomGradients<true>; D]]),
    located: &mut [Axes; D],
    points: &mut Batch,
) -> [[Lanes; C]; D] {
    let mut components = [[Lanes::ZERO; C]; D];
    Axes::load(located, level, points);
    for (lattice, drifts) in noise.warp.iter().zip(drifts) {
        Axes::locate(located, level, lattice, points);
        let scaled = (lattice, DRAW_SCALE * lattice.amplitude);
        for (&drifting, component) in drifts.iter().zip(&mut components) {
            add_octave(level, drifting, scaled, located, points.len, component);
        }
    }
    dispatch!(level, simd => {
        for axis in 0..D {
            for lane in 0..BATCH {
                points.axes[axis][lane] += f64::from(components[axis][0][lane]);
            }
        }
        points.measure(simd, D);
    });
    points.place(level, &noise.grid);
    components
}

/// The chain rule: takes the gradient in `out` from the warped place back to the sample's own.
pub(super) fn unwarp<const D: usize, const C: usize>(
    level: Level,
    components: &[[Lanes; C]; D],
    len: usize,
    out: &mut [Lanes; C],
) {
    let warped = *out;
    dispatch!(level, simd => {
        for (component, slope) in components.iter().zip(&warped[1..]) {
            for channel in 1..C {
                for at in vectors(simd, len) {
                    out[channel].add_scaled(simd, at, component[channel].get(simd, at), slope.get(simd, at));
                }
            }
        }
    });
}

fn add_octave<const D: usize, const C: usize>(
    level: Level,
    gradients: impl Gradients,
    (lattice, scale): (&Lattice, f64),
    located: &[Axes; D],
    len: usize,
    out: &mut [Lanes; C],
) {
    let rates = (lattice.rate * scale).as_vec3();
    let scale = scale as f32;
    dispatch!(level, simd => {
        for at in vectors(simd, len) {
            let jet = Cell::new(simd, located, at).perlin(simd, gradients);
            out[0].add_scaled(simd, at, jet.value, scale);
            for axis in 0..C - 1 {
                out[axis + 1].add_scaled(simd, at, jet.gradient[axis], rates[axis]);
            }
        }
    });
}

/// Adds `amplitude` times `2|n| - 1`, with its crease rounded, and its gradient.
#[inline(always)]
pub(super) fn add_folded<S: Simd, const C: usize>(
    simd: S,
    octave: &[Lanes; C],
    amplitude: f32,
    len: usize,
    out: &mut [Lanes; C],
) {
    const WIDTH: f32 = CREASE as f32;
    for at in vectors(simd, len) {
        let n = octave[0].get(simd, at);
        let slope = (n * (2.0 / WIDTH)).max(-2.0).min(2.0);
        // Inside the crease this is n²/w + w - 1, and outside it 2|n| - 1.
        out[0].add_scaled(
            simd,
            at,
            slope.mul_add(slope.mul_add(-WIDTH / 4.0, n), WIDTH - 1.0),
            amplitude,
        );
        for channel in 1..C {
            out[channel].add_scaled(simd, at, octave[channel].get(simd, at), slope * amplitude);
        }
    }
}
