//! A flow map's foam.

use glam::{DVec2, Vec2};

use super::FlowMap;
use super::companion::feature_size;
use crate::math::{Plane, smoothstep};

/// Foam is traced upstream in this many steps or, if its size is given, in up to that many.
const FOAM_STEPS: u32 = 24;
const MAX_TRAIL_STEPS: f32 = 256.0;

impl FlowMap {
    pub(super) fn foam(&self) -> Plane<f32> {
        let spec = self.flow.layers();
        let size = feature_size(self.flow.grid());
        if spec.foam_width.or(spec.foam_trail).is_none() {
            return self.foam_by_extent();
        }
        let width = spec.foam_width.unwrap_or(size / 2.0);
        self.foam_in_metres(width as f32, spec.foam_trail.unwrap_or(10.0 * width) as f32)
    }

    /// A rim of this `width` on every shore, and a `trail` from each shore that faces downstream. No
    /// length in it comes from the texels, so it is the same at any resolution.
    fn foam_in_metres(&self, width: f32, trail: f32) -> Plane<f32> {
        let full_scale = self.flow.max_speed() as f32;
        let side = self.cell().max_element();
        let shore = self.shore_distance();
        // A solved current closes up neatly behind a rock, and stalls there. Foam rides the broad flow.
        let reach = (trail / 4.0).clamp(2.0 * width, 4.0 * width);
        let radius = ((reach / side).round() as usize).min(shore.width.max(shore.height));
        let wet = self.water.map(f32::from).blurred(radius);
        let [broad_x, broad_y] = [0, 1].map(|axis| {
            let part = |x, y| f32::from(self.water[(x, y)]) * self.velocity[(x, y)][axis];
            shore.like(part).blurred(radius)
        });
        let broad = shore.like(|x, y| {
            Vec2::new(broad_x[(x, y)], broad_y[(x, y)]) / (full_scale * wet[(x, y)].max(1e-3))
        });
        let rim = shore.like(|x, y| {
            let vigour = (2.0 * broad[(x, y)].length()).min(1.0).sqrt();
            vigour * (1.0 - smoothstep(0.0, width, shore[(x, y)]))
        });
        let shed = shore.like(|x, y| {
            let away = (shore.gradient((x, y)) / self.cell()).normalize_or_zero();
            rim[(x, y)] * smoothstep(0.2, 0.9, away.dot(broad[(x, y)].normalize_or_zero()))
        });

        let steps = (4.0 * trail / width)
            .ceil()
            .clamp(FOAM_STEPS as f32, MAX_TRAIL_STEPS);
        let texels_per_step = (trail / steps / self.cell()).as_dvec2();
        shore.like(|x, y| {
            if shore[(x, y)] < -1.5 * side {
                return 0.0;
            }
            let mut point = DVec2::new(x as f64, y as f64) + 0.5;
            let upstream = (1..steps as u32).map_while(|step| {
                let is_afloat = shore.bilinear(point) > -width / 4.0;
                point -= broad.bilinear(point).normalize_or_zero().as_dvec2() * texels_per_step;
                is_afloat.then(|| shed.bilinear(point) * (1.0 - step as f32 / steps))
            });
            upstream.fold(rim[(x, y)], f32::max)
        })
    }

    /// Foam at the shore, in shear and in wakes, whose size is a share of the map's.
    fn foam_by_extent(&self) -> Plane<f32> {
        let size = feature_size(self.flow.grid()) as f32;
        let full_scale = self.flow.max_speed() as f32;
        let side = self.cell().max_element();
        let shore = self.shore_distance();
        let shear =
            self.derived(|along_x, along_y| (along_x.x - along_y.y).hypot(along_x.y + along_y.x));
        let [broad_x, broad_y] = [0, 1].map(|axis| {
            self.velocity
                .map(|velocity| velocity[axis] / full_scale)
                .blurred((2.0 * size / side) as usize)
        });
        // At full scale, a trail is five features long.
        let texels_per_step = (5.0 * size / FOAM_STEPS as f32 / self.cell()).as_dvec2();
        let center = |x, y| DVec2::new(x as f64, y as f64) + 0.5;
        let is_inland = |x, y| shore[(x, y)] < -1.5 * side;
        let fading = || (1..FOAM_STEPS).map(|step| 1.0 - step as f32 / FOAM_STEPS as f32);

        // A solved current closes up neatly behind a rock, where real water would not. So a wake is
        // an obstacle's shadow in the broad flow around it.
        let wake = |x, y| {
            let broad = Vec2::new(broad_x[(x, y)], broad_y[(x, y)]);
            let mut point = center(x, y);
            let heading = broad.normalize_or_zero();
            let strength = fading().find(|_| {
                point -= heading.as_dvec2() * texels_per_step * 0.7;
                !self.water.nearest(point)
            });
            let facing = shore
                .gradient(shore.resolve(point.x as isize, point.y as isize))
                .normalize_or_zero()
                .dot(heading);
            strength.unwrap_or(0.0)
                * smoothstep(0.3, 0.9, facing)
                * (1.5 * broad.length()).min(1.0).sqrt()
        };
        let wakes = shore
            .like(|x, y| if is_inland(x, y) { 0.0 } else { wake(x, y) })
            .blurred((size / side / 8.0).ceil() as usize);
        let made = shore.like(|x, y| {
            let vigour = (self.velocity[(x, y)].length() / full_scale)
                .min(1.0)
                .sqrt();
            let at_shore = 1.0 - smoothstep(0.0, (size / 2.0).max(1.5 * side), shore[(x, y)]);
            let torn = smoothstep(0.3, 1.5, shear[(x, y)] * size / full_scale);
            1.0 - (1.0 - 0.9 * at_shore * vigour) * (1.0 - wakes[(x, y)]) * (1.0 - 0.6 * torn)
        });

        made.like(|x, y| {
            let mut point = center(x, y);
            let upstream = fading().map_while(|left| {
                point -= (self.velocity.bilinear(point) / full_scale)
                    .clamp_length_max(1.0)
                    .as_dvec2()
                    * texels_per_step;
                self.water
                    .nearest(point)
                    .then(|| made.bilinear(point) * left * left)
            });
            if is_inland(x, y) {
                0.0
            } else {
                upstream.fold(made[(x, y)], f32::max)
            }
        })
    }
}
