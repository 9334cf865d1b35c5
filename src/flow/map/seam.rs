//! Whether a field's opposite edges meet.

use glam::Vec3;

/// The change from one sample to the next along `axis`. Where water parts, as it does between two
/// ways to a goal, its mirror image is no change.
pub(super) fn jump(before: Vec3, mut after: Vec3, axis: usize) -> f64 {
    if before[axis] < 0.0 && after[axis] > 0.0 {
        after[axis] = -after[axis];
    }
    before.distance(after).into()
}

/// `jumps` is the sum after each layer along an axis, and so ends with the seam's. Gives that as a
/// multiple of the usual jump, or of those beside it if the flow changes fast there.
pub(super) fn seam_error(jumps: &[f64]) -> f64 {
    match *jumps {
        [] | [_] | [.., 0.0] => 0.0,
        [ref inner @ .., seam] => {
            let usual = inner.iter().sum::<f64>() / inner.len() as f64;
            seam / usual.max(inner[0].midpoint(inner[inner.len() - 1]))
        }
    }
}
