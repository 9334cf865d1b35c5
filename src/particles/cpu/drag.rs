//! Motion under linear drag, in SIMD. `reference/drag.rs` has the formula.

use crate::simd::*;

/// What an acceleration that starts at 1 adds in `time`: to the velocity, and to the position.
#[inline(always)]
pub(super) fn drag_integrals<S: Simd>(simd: S, drag: f32, time: F<S>) -> (F<S>, F<S>) {
    if drag == 0.0 {
        return (time, time * time * 0.5);
    }
    let z = time * drag;
    let is_small = z.simd_lt(0.5);
    // The series of φ₂, at z or at a 32nd of it.
    let small = is_small.select(z, z.min(16.0) * (1.0 / 32.0));
    let mut second = splat(simd, 1.0);
    for term in (3..10).rev() {
        second = (second * small).mul_add(-1.0 / term as f32, 1.0);
    }
    second *= 0.5;
    let first = (-small).mul_add(second, 1.0);
    // 1 − e^(−z), doubled up five times.
    let mut lost = small * first;
    for _ in 0..5 {
        lost *= -lost + 2.0;
    }
    let per_z = z.max(0.5).recip();
    let large = lost * per_z;
    (
        time * is_small.select(first, large),
        time * time * is_small.select(second, (-large + 1.0) * per_z),
    )
}
