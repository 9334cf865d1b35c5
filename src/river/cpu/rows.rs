//! Vectors in rows. In the passes, the velocity's parts are u and v, and the fluxes' qx and qy. A name
//! that ends in `_up` or `_down` is the row above or below.

use super::band::Step;
use crate::simd::*;

/// A vector's place in rows of one length. Its bounds are checked once, for all of them.
#[derive(Clone, Copy)]
pub(super) struct At<S: Simd> {
    simd: S,
    /// The cell left of its first.
    left: usize,
}

impl<S: Simd> At<S> {
    #[inline(always)]
    pub(super) fn new(simd: S, x: usize, stride: usize) -> Self {
        let left = x.wrapping_sub(1);
        assert!(left < isize::MAX as usize && left + F::<S>::LEN + 3 <= stride);
        Self { simd, left }
    }

    /// From `offset` cells to the right, which is −1 to 2.
    #[inline(always)]
    pub(super) fn beside(self, row: &[f32], offset: isize) -> F<S> {
        let start = self.left + (offset + 1) as usize;
        F::<S>::from_slice(self.simd, &row[start..start + F::<S>::LEN])
    }

    #[inline(always)]
    pub(super) fn get(self, row: &[f32]) -> F<S> {
        self.beside(row, 0)
    }

    #[inline(always)]
    pub(super) fn set(self, row: &mut [f32], value: F<S>) {
        value.store_slice(&mut row[self.left + 1..self.left + 1 + F::<S>::LEN]);
    }

    /// These cells' values, and those of the cells to their right.
    #[inline(always)]
    pub(super) fn pair(self, row: &[f32]) -> [F<S>; 2] {
        [self.get(row), self.beside(row, 1)]
    }

    #[inline(always)]
    pub(super) fn pair_sum(self, row: &[f32]) -> F<S> {
        self.get(row) + self.beside(row, 1)
    }

    /// The four values around the face along x, and around that along y.
    #[inline(always)]
    pub(super) fn along_x(self, row: &[f32]) -> [F<S>; 4] {
        let [own, right] = self.pair(row);
        [self.beside(row, -1), own, right, self.beside(row, 2)]
    }

    #[inline(always)]
    pub(super) fn along_y(self, [up, own, down, far]: [&[f32]; 4]) -> [F<S>; 4] {
        [self.get(up), self.get(own), self.get(down), self.get(far)]
    }
}

/// The old state's rows of `plane`, from the one above `y` to the second below.
#[inline(always)]
pub(super) fn stencil<'a>(step: &Step<'a>, plane: usize, y: i32) -> [&'a [f32]; 4] {
    let old = step.old;
    [
        old.row(plane, y - 1),
        old.row(plane, y),
        old.row(plane, y + 1),
        old.row(plane, y + 2),
    ]
}

#[inline(always)]
pub(super) fn both(rows: &[Vec<f32>; 2], stride: usize) -> [&[f32]; 2] {
    [&rows[0][..stride], &rows[1][..stride]]
}

#[inline(always)]
pub(super) fn both_mut([first, second]: &mut [Vec<f32>; 2], stride: usize) -> [&mut [f32]; 2] {
    [&mut first[..stride], &mut second[..stride]]
}

/// Two planes of a state's row.
#[inline(always)]
pub(super) fn planes(
    values: &mut [f32],
    [first, second]: [usize; 2],
    stride: usize,
) -> [&mut [f32]; 2] {
    let (low, high) = values.split_at_mut(second * stride);
    [&mut low[first * stride..][..stride], &mut high[..stride]]
}

/// Row `y` of one of the land's planes, and the one below.
#[inline(always)]
pub(super) fn land_rows<'a>(step: &Step<'a>, plane: usize, y: i32) -> [&'a [f32]; 2] {
    let stride = step.old.stride();
    let land = &step.domain.land;
    [
        &land.row(plane, y)[..stride],
        &land.row(plane, y + 1)[..stride],
    ]
}
