//! Curl noise in SIMD, before any wall has turned it.

use super::Moment;
use super::turbulence::Drift;
use crate::noise::cpu::{Cell, Gradients};
use crate::noise::cpu_grid::{OctaveGrid, OctaveStrip, sum_row};
use crate::noise::lattice::Lattice;
use crate::simd::*;

/// A gradient's parts are drawn as 32-bit integers.
const DRAW_SCALE: f64 = 1.0 / (1u64 << 31) as f64;

/// A [`Drift`] as gradients. Unless `BOTH`, the second draw has no weight and is skipped.
#[derive(Clone, Copy)]
struct Drawn<'a, const BOTH: bool>(&'a Drift);

impl<const BOTH: bool> Gradients for Drawn<'_, BOTH> {
    #[inline(always)]
    fn at<S: Simd, const D: usize>(self, simd: S, hash: U<S>) -> [F<S>; D] {
        let Drift { multipliers, weights } = self.0;
        let mut gradient = [splat(simd, 0.0); D];
        for axis in 0..D {
            gradient[axis] = (hash * multipliers[0][axis]).cast_signed().to_float();
            if BOTH {
                let later: F<S> = (hash * multipliers[1][axis]).cast_signed().to_float();
                gradient[axis] = later.mul_add(weights[1] as f32, gradient[axis] * weights[0] as f32);
            }
        }
        gradient
    }
}

/// Overwrites `out` with the curl at `points`. It adds the potentials to `psi`.
pub(super) fn curl_at_points(level: Level, moment: &Moment, points: &Batch, psi: &mut [Lanes; 3], out: &mut [Lanes]) {
    out.fill(Lanes::ZERO);
    for (octave, drifts) in moment.scene.octaves.iter().zip(&moment.drifts) {
        let is_plain = octave.lattice.is_plain_within(points.farthest);
        let add = match (out.len(), drifts[0].weights[1] != 0.0, is_plain) {
            (2, false, true) => curl_2d::<false, false>,
            (2, true, true) => curl_2d::<true, false>,
            (2, ..) => curl_2d::<true, true>,
            (_, false, true) => curl_3d::<false, false>,
            (_, true, true) => curl_3d::<true, false>,
            _ => curl_3d::<true, true>,
        };
        add(level, &octave.lattice.clone(), drifts, points, psi, out);
    }
}

fn curl_2d<const BOTH: bool, const ANY: bool>(
    level: Level,
    lattice: &Lattice,
    drifts: &[Drift; 3],
    points: &Batch,
    psi: &mut [Lanes; 3],
    out: &mut [Lanes],
) {
    let (amplitude, out) = (lattice.amplitude * DRAW_SCALE, &mut out[..2]);
    let rates = (lattice.rate * amplitude).as_vec3();
    dispatch!(level, simd => for at in vectors(simd, points.len) {
        let jet = Cell::<_, 2>::new::<ANY>(simd, lattice, points, at).perlin(simd, Drawn::<BOTH>(&drifts[0]));
        psi[0].add_scaled(simd, at, jet.value, amplitude as f32);
        out[0].add_scaled(simd, at, jet.gradient[1], rates.y);
        out[1].add_scaled(simd, at, jet.gradient[0], -rates.x);
    });
}

/// One hash a corner feeds all three potentials.
fn curl_3d<const BOTH: bool, const ANY: bool>(
    level: Level,
    lattice: &Lattice,
    drifts: &[Drift; 3],
    points: &Batch,
    psi: &mut [Lanes; 3],
    out: &mut [Lanes],
) {
    let (amplitude, out) = (lattice.amplitude * DRAW_SCALE, &mut out[..3]);
    let rates = (lattice.rate * amplitude).as_vec3();
    dispatch!(level, simd => for at in vectors(simd, points.len) {
        let cell = Cell::<_, 3>::new::<ANY>(simd, lattice, points, at);
        // Written out, so that each potential's unused derivative is never computed.
        let x = cell.perlin(simd, Drawn::<BOTH>(&drifts[0]));
        psi[0].add_scaled(simd, at, x.value, amplitude as f32);
        out[1].add_scaled(simd, at, x.gradient[2], rates.z);
        out[2].add_scaled(simd, at, x.gradient[1], -rates.y);
        let y = cell.perlin(simd, Drawn::<BOTH>(&drifts[1]));
        psi[1].add_scaled(simd, at, y.value, amplitude as f32);
        out[2].add_scaled(simd, at, y.gradient[0], rates.x);
        out[0].add_scaled(simd, at, y.gradient[2], -rates.z);
        let z = cell.perlin(simd, Drawn::<BOTH>(&drifts[2]));
        psi[2].add_scaled(simd, at, z.value, amplitude as f32);
        out[0].add_scaled(simd, at, z.gradient[1], rates.y);
        out[1].add_scaled(simd, at, z.gradient[0], -rates.x);
    });
}

/// A moment's octaves over the rows and the slices of a grid.
pub(super) struct CurlGrid<'a> {
    pub moment: &'a Moment<'a>,
    octaves: Vec<OctaveGrid<'a>>,
}

/// Each potential's octaves along a strip.
pub(super) type CurlStrip<const D: usize> = Vec<Vec<OctaveStrip<D, D>>>;

impl<'a> CurlGrid<'a> {
    /// Scattered points have no `axes`.
    pub(super) fn new(moment: &'a Moment, axes: Option<&[Vec<f64>; 3]>) -> Self {
        let (lattices, grid) = (moment.scene.octaves.iter().map(|octave| &octave.lattice), &moment.scene.grid);
        let octaves = lattices.filter_map(|it| Some(OctaveGrid::new(it, it.amplitude * DRAW_SCALE, grid, axes?)));
        Self { moment, octaves: octaves.collect() }
    }

    pub(super) fn strip<const D: usize>(&self, level: Level, columns: &Batch) -> CurlStrip<D> {
        let octaves = |_| self.octaves.iter().map(|octave| OctaveStrip::new(level, octave, columns)).collect();
        (0..self.moment.scene.potentials()).map(octaves).collect()
    }

    /// Overwrites `out` and, if there are obstacles, `psi`.
    pub(super) fn row<const D: usize>(
        &self,
        level: Level,
        strip: &mut CurlStrip<D>,
        row: Row,
        psi: &mut [Lanes; 3],
        out: &mut [Lanes; D],
    ) {
        for (potential, strips) in strip.iter_mut().enumerate() {
            for ((strip, octave), drifts) in strips.iter_mut().zip(&self.octaves).zip(&self.moment.drifts) {
                strip.enter(level, octave, Drawn::<true>(&drifts[potential]), row);
            }
        }
        let mut lost = Lanes::ZERO;
        dispatch!(level, simd => {
            for axis in 0..D {
                let (next, last) = ((axis + 1) % 3, (axis + 2) % 3);
                // A 2D potential is the z part of a 3D one, whose other two are zero.
                let potential = |part: usize| if D == 3 { &strip[part][..] } else if part == 2 { &strip[0][..] } else { &[] };
                sum_row(simd, potential(last), 1 + next, &mut out[axis]);
                if !potential(next).is_empty() {
                    sum_row(simd, potential(next), 1 + last, &mut lost);
                    for at in vectors(simd, BATCH) {
                        out[axis].add(simd, at, -lost.get(simd, at));
                    }
                }
            }
            for (psi, strips) in psi.iter_mut().zip(&*strip).take_while(|_| self.moment.scene.has_obstacles()) {
                sum_row(simd, strips, 0, psi);
            }
        });
    }
}
