//! The terrain in SIMD. The WGSL twin is `shaders/kernels/terrain.wgsl`.

use super::Terrain;
use crate::simd::*;

impl Terrain {
    /// Each point's height above the ground in metres, and then the ground's gradient. `up` is the
    /// points' axis of height, 1 or 2.
    pub(crate) fn measure(&self, level: Level, points: &Batch, up: usize, out: &mut [Lanes; 3]) {
        let lattice = self.lattice;
        let ground = [&points.axes[0], &points.axes[3 - up]];
        let mut cells = [Lanes([0.0f64; BATCH]); 2];
        let mut fractions = [Lanes::ZERO; 2];
        let mut rises = [Lanes::ZERO; 3];
        dispatch!(level, simd => {
            for axis in 0..2 {
                let origin = self.grid.origin()[axis];
                let extent = self.grid.extent()[axis];
                let repeats = f64::from(u8::from(self.grid.is_tiled()));
                for lane in 0..BATCH {
                    let tiles = repeats * ((ground[axis][lane] - origin) / extent).floor();
                    let placed = ground[axis][lane] - tiles * extent;
                    let place = placed * lattice.rate[axis] + lattice.shift[axis];
                    cells[axis][lane] = place.floor();
                    fractions[axis][lane] = (place - place.floor()) as f32;
                }
            }
            // There is no portable gather. All is measured from one sample, to keep its digits.
            for lane in 0..points.len {
                let [a, b, c, d] = self.corners([cells[0][lane] as isize, cells[1][lane] as isize]);
                out[0][lane] = (points.axes[up][lane] - f64::from(a)) as f32;
                rises[0][lane] = b - a;
                rises[1][lane] = c - a;
                rises[2][lane] = (d - c) - (b - a);
            }
            for at in vectors(simd, points.len) {
                let [across, down, twist] = Triple::get(simd, &rises, at).0;
                let u = fractions[0].get(simd, at);
                let v = fractions[1].get(simd, at);
                let slope = [twist.mul_add(v, across), twist.mul_add(u, down)];
                let above = out[0].get(simd, at) - slope[0].mul_add(u, down * v);
                let rate = lattice.rate.as_vec2();
                Triple([above, slope[0] * rate.x, slope[1] * rate.y]).set(simd, out, at);
            }
        });
    }
}
