//! The host's side of `shaders/kernels/wake.wgsl`.

use glam::DVec2;

use super::Disturbances;
use crate::gpu::Fixed;

/// The whole metres of x and y, and then their fractions.
pub(crate) fn place(point: DVec2) -> [u32; 4] {
    let Fixed { whole, fraction } = Fixed::new(point.extend(0.0));
    [whole[0], whole[1], fraction[0], fraction[1]]
}

/// The rings and then the trails, as `ocean.wgsl` reads them: a place, and six numbers.
pub(in crate::ocean) fn records(wakes: &Disturbances) -> impl Iterator<Item = [u32; 2]> {
    let rings = wakes.rings.iter().map(|it| {
        (
            it.center,
            [
                [it.core, it.reach],
                [it.chirp, it.strength],
                [it.strength_rate, it.age],
            ],
        )
    });
    let trails = wakes
        .trails
        .iter()
        .map(|it| (it.start, [it.span.into(), it.strengths, it.radii]));
    rings
        .chain(trails)
        .flat_map(|(point, numbers): (DVec2, [[f64; 2]; 3])| {
            let place: [[u32; 2]; 2] = bytemuck::cast(place(point));
            place
                .into_iter()
                .chain(numbers.map(|pair| pair.map(|number| (number as f32).to_bits())))
        })
}
