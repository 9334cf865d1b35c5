//! Measures of any vector field in a volume.

use glam::{USizeVec3, Vec3};

use super::measure::Measures;
use super::seam;
use crate::Field;
use crate::math::percentile;

/// Measures a 3D field. `sides` is the size of a cell.
pub(crate) fn measure_volume(velocity: &Field, sides: Vec3) -> Measures {
    let size = USizeVec3::from([2, 1, 0].map(|axis| velocity.shape()[axis]));
    let at = |cell: USizeVec3| {
        Vec3::from_slice(&velocity.values()[3 * ((cell.z * size.y + cell.y) * size.x + cell.x)..])
    };
    let cells = || {
        (0..size.element_product())
            .map(|index| USizeVec3::new(index, index / size.x, index / (size.x * size.y)) % size)
    };
    let mut speeds: Vec<_> = cells()
        .map(|cell| at(cell).length())
        .filter(|&speed| speed > 0.0)
        .collect();
    let [median_speed, p99_speed, top_speed] =
        [0.5, 0.99, 1.0].map(|share| percentile(&mut speeds, share));

    let stretch = |cell: USizeVec3| {
        Vec3::from([0, 1, 2].map(|axis| {
            (at(cell + USizeVec3::AXES[axis]) - at(cell - USizeVec3::AXES[axis]))[axis]
        })) / sides
    };
    let inner = cells()
        .filter(|cell| cell.min_element() > 0 && (cell + 1).cmplt(size).all())
        .map(stretch);
    let (net, gross) = inner.fold((0.0, 0.0), |(net, gross), it| {
        (
            net + f64::from(it.element_sum().powi(2)),
            gross + f64::from(it.length_squared()),
        )
    });
    let seam_error = |axis: usize| {
        let mut jumps = vec![0.0; size[axis]];
        for cell in cells() {
            jumps[cell[axis]] +=
                seam::jump(at(cell), at((cell + USizeVec3::AXES[axis]) % size), axis);
        }
        seam::seam_error(&jumps)
    };
    Measures {
        size: size.to_array().to_vec(),
        median_speed,
        p99_speed,
        top_speed,
        still_share: 1.0 - speeds.len() as f64 / size.element_product() as f64,
        relative_divergence: if gross > 0.0 {
            (net / gross).sqrt()
        } else {
            0.0
        },
        seam_error: (0..3).map(seam_error).collect(),
        scene: None,
    }
}
