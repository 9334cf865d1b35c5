//! Reading between the cells of a grid, in SIMD.

use glam::Vec4;

use crate::Grid;
use crate::simd::*;

/// The four channels of `cells`, linearly along each of `D` axes.
#[inline(always)]
pub(super) fn interpolate<S: Simd, const D: usize>(
    simd: S,
    grid: &Grid,
    cells: &[Vec4],
    points: &Batch,
) -> [Lanes; 4] {
    let (size, cells) = (grid.size(), bytemuck::cast_slice::<_, [f32; 4]>(cells));
    // For each axis, the near and the far cell's part of the index.
    let mut sides = [[Lanes([0u32; BATCH]); 2]; D];
    let mut fractions = [Lanes::ZERO; D];
    for axis in 0..D {
        let count = size[axis];
        let stride = [1, size.x, size.x * size.y][axis];
        let per_cell = grid.cell()[axis].recip();
        let [before_first, after_last] = if grid.is_tiled() {
            [count - 1, 0]
        } else {
            [0, count - 1]
        };
        for at in vectors(simd, points.len) {
            let mut place = points.axes[axis].get(simd, at);
            for half in &mut place {
                *half = ((*half - grid.origin()[axis]) * per_cell)
                    .max(0.0)
                    .min(f64::from(count));
            }
            let (far, fraction) = cell_and_fraction(simd, place, 1.0, 0.5);
            sides[axis][0].set(
                simd,
                at,
                far.simd_eq(0)
                    .select(U::<S>::splat(simd, before_first), far - 1)
                    * stride,
            );
            sides[axis][1].set(
                simd,
                at,
                far.simd_eq(count)
                    .select(U::<S>::splat(simd, after_last), far)
                    * stride,
            );
            fractions[axis].set(simd, at, fraction);
        }
    }
    let mut channels = [Lanes::ZERO; 4];
    for quad in 0..points.len.div_ceil(4).min(BATCH / 4) {
        let mut block = [f32x4::splat(simd, 0.0); 4];
        for (index, lane) in (4 * quad..4 * quad + 4).enumerate() {
            let mut corners = [f32x4::splat(simd, 0.0); 8];
            for corner in 0..1 << D {
                let cell: u32 = (0..D)
                    .map(|axis| sides[axis][corner >> axis & 1][lane])
                    .sum();
                corners[corner] = f32x4::load_array_ref(simd, &cells[cell as usize]);
            }
            for axis in 0..D {
                for pair in 0..1 << (D - 1 - axis) {
                    corners[pair] = (corners[2 * pair + 1] - corners[2 * pair])
                        .mul_add(fractions[axis][lane], corners[2 * pair]);
                }
            }
            block[index] = corners[0];
        }
        for (channel, lanes) in channels.iter_mut().zip(transpose(block)) {
            lanes.store_slice(&mut channel[4 * quad..4 * quad + 4]);
        }
    }
    channels
}
