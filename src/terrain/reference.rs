//! The terrain in plain `f64`.

use glam::{DVec2, Vec3Swizzles};

use super::Terrain;

/// The height in metres at a point of the ground, and its gradient.
pub(crate) fn surface(terrain: &Terrain, point: DVec2) -> (f64, DVec2) {
    let lattice = terrain.lattice;
    let place = terrain.grid.placed(point.extend(0.0)).xy() * lattice.rate + lattice.shift;
    let cell = place.floor();
    let [u, v] = (place - cell).to_array();
    let [a, b, c, d] = terrain
        .corners([cell.x as isize, cell.y as isize])
        .map(f64::from);
    let twist = a - b - c + d;
    let height = a + (b - a) * u + (c - a) * v + twist * u * v;
    (
        height,
        DVec2::new(b - a + twist * v, c - a + twist * u) * lattice.rate,
    )
}
