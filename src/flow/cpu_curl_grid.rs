//! Curl noise in SIMD on a grid, before any wall has turned it.

use super::Moment;
use super::cpu_curl::{DRAW_SCALE, Drawn};
use crate::noise::cpu_grid::{OctaveGrid, OctaveStrip, sum_difference, sum_row};
use crate::simd::*;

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
        self.enter(level, strip, row);
        dispatch!(level, simd => {
            sum_curl(simd, strip, out);
            for (psi, strips) in psi.iter_mut().zip(&*strip).take_while(|_| self.moment.scene.has_obstacles()) {
                sum_row(simd, strips, 0, psi);
            }
        });
    }

    /// As [`Kernel::rows`].
    pub(super) fn rows<const D: usize>(
        &self,
        level: Level,
        strip: &mut CurlStrip<D>,
        first: Row,
        planes: &mut [Lanes; D],
        out: &mut [&mut [[f32; D]; BATCH]],
    ) -> usize {
        let count = OctaveGrid::run(&self.octaves, first, out.len());
        self.enter(level, strip, first);
        dispatch!(level, simd => for (out, row) in out[..count].iter_mut().zip(first.index[0]..) {
            for strips in &mut *strip {
                strips.iter_mut().zip(&self.octaves).for_each(|(strip, octave)| strip.follow(octave, row));
            }
            sum_curl(simd, strip, planes);
            interleave_with(simd, planes, *out);
        });
        count
    }

    fn enter<const D: usize>(&self, level: Level, strip: &mut CurlStrip<D>, row: Row) {
        for (potential, strips) in strip.iter_mut().enumerate() {
            for ((strip, octave), drifts) in strips.iter_mut().zip(&self.octaves).zip(&self.moment.drifts) {
                strip.enter(level, octave, Drawn::<true>::new(&drifts[potential]), row);
            }
        }
    }
}

#[inline(always)]
fn sum_curl<S: Simd, const D: usize>(simd: S, potentials: &CurlStrip<D>, out: &mut [Lanes; D]) {
    // A 2D potential is the z part of a 3D one, whose other two are zero.
    let potential = |part: usize| {
        if D == 3 {
            &potentials[part][..]
        } else if part == 2 {
            &potentials[0][..]
        } else {
            &[]
        }
    };
    for axis in 0..D {
        let (next, last) = ((axis + 1) % 3, (axis + 2) % 3);
        sum_difference(simd, (potential(last), 1 + next), (potential(next), 1 + last), &mut out[axis]);
    }
}
