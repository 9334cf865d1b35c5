//! A block of land and water, cut out along the grid's border and seen in perspective.

use glam::{DVec2, DVec3, Vec2, Vec3, Vec3Swizzles, Vec4, Vec4Swizzles, vec3};

use super::camera::Camera;
use super::landscape::{Grain, Landscape};
use super::raster::{Target, draw_up_to};
use super::{Viewpoint, clear_sky};
use crate::Field;
use crate::math::Plane;

/// The picture's width over its height, and the focal length in picture heights.
pub(in crate::bake) const ASPECT: f32 = 1.6;
pub(in crate::bake) const FOCAL: f32 = 1.3;
/// The light that deep water sends back.
pub(super) const BODY: Vec3 = vec3(0.005, 0.052, 0.066);

/// What a pixel shows. Its other attributes are a texel of the land and a height, or a solid's colour.
const GROUND: f32 = 0.0;
const WATER: f32 = 1.0;
const CUT: f32 = 2.0;
const SOLID: f32 = 3.0;

/// How far a texel's vertex has moved along the ground, in metres.
type Shift<'a> = &'a dyn Fn((usize, usize)) -> Vec2;

pub(super) struct Diorama {
    pub land: Landscape,
    pub grain: Grain,
    /// It has twice the picture's size, for smoothing.
    camera: Camera,
}

impl Diorama {
    pub(super) fn new(land: Landscape, grain: Grain, viewpoint: Viewpoint, width: usize) -> Self {
        let size = 2.0 * Vec2::new(width as f32, width as f32 / ASPECT).round();
        Self {
            land,
            grain,
            camera: viewpoint.camera(size, FOCAL),
        }
    }

    /// The land alone.
    pub(super) fn backdrop(&self) -> Target {
        let [width, height] = self.camera.size.as_usizevec2().to_array();
        let mut target = Plane::from_fn(width, height, false, |_, _| (f32::MAX, Vec4::ZERO));
        let heights = &self.land.heights;
        self.draw_lattice(&mut target, GROUND, heights, &|_| Vec2::ZERO);
        self.draw_cut(&mut target, heights, &heights.map(|_| self.land.base));
        target
    }

    /// `heights` are on the land's texels, and NaN away from the water.
    pub(super) fn draw_water(&self, target: &mut Target, heights: &Plane<f32>, shift: Shift) {
        self.draw_lattice(target, WATER, heights, shift);
        self.draw_cut(target, heights, &self.land.heights);
    }

    /// `color` is in linear light.
    pub(super) fn draw_solid(&self, target: &mut Target, corners: [DVec3; 3], color: Vec3) {
        let corners = corners.map(|corner| (self.camera.project(corner), color.extend(SOLID)));
        draw_up_to(target.width as f32, target, corners);
    }

    fn vertex(&self, kind: f32, (x, y): (usize, usize), height: f32, shift: Vec2) -> (Vec3, Vec4) {
        let ground = self.land.grid.center(x, y) + shift.as_dvec2();
        let pixel = self
            .camera
            .project(DVec3::new(ground.x, height.into(), ground.y));
        (
            pixel,
            Vec4::new(x as f32 + 0.5, y as f32 + 0.5, height, kind),
        )
    }

    /// A triangle with a corner whose height is NaN is left out.
    fn draw_lattice(&self, target: &mut Target, kind: f32, heights: &Plane<f32>, shift: Shift) {
        let row = |y: usize| -> Vec<_> {
            let vertex = |x: usize| self.vertex(kind, (x, y), heights[(x, y)], shift((x, y)));
            (0..heights.width).map(vertex).collect()
        };
        let mut above = row(0);
        for below in (1..heights.height).map(row) {
            for x in 1..heights.width {
                let corners = [above[x - 1], above[x], below[x - 1], below[x]];
                if corners.iter().all(|corner| !corner.1.z.is_nan()) {
                    draw_quad(target, corners);
                }
            }
            above = below;
        }
    }

    /// The upright faces around the border, between two heights.
    fn draw_cut(&self, target: &mut Target, tops: &Plane<f32>, bottoms: &Plane<f32>) {
        for (start, (dx, dy)) in tops.border() {
            let end = tops.neighbour(start, (dy.abs(), dx.abs())).unwrap_or(start);
            if tops[start] > bottoms[start] && tops[end] > bottoms[end] {
                let corners = [(start, tops), (end, tops), (start, bottoms), (end, bottoms)];
                draw_quad(
                    target,
                    corners.map(|(at, heights)| self.vertex(CUT, at, heights[at], Vec2::ZERO)),
                );
            }
        }
    }

    /// `water` gives the light from its surface at a texel and a height, toward an eye that looks along
    /// a direction.
    pub(super) fn develop(
        &self,
        target: &Target,
        water: &(dyn Fn(DVec2, f32, Vec3) -> Vec3 + Sync),
    ) -> Field {
        let span = self.land.grid.extent().xy().max_element() as f32;
        let radiance = |x: usize, y: usize| {
            let view = self
                .camera
                .ray(Vec2::new(x as f32, y as f32) + 0.5)
                .normalize();
            let (depth, attributes) = target[(x, y)];
            let haze = clear_sky(view.with_y(0.05));
            if depth == f32::MAX {
                return haze.lerp(clear_sky(view.with_y(0.3)), y as f32 / target.height as f32);
            }
            let texel = attributes.xy().as_dvec2();
            let color = match attributes.w.round() {
                GROUND => self.land.colors.bilinear(texel),
                WATER => water(texel, attributes.z, view),
                CUT => self.cut_color(texel, attributes.z),
                _ => attributes.xyz(),
            };
            color.lerp(haze, 1.0 - (-(depth / (5.0 * span)).powi(2)).exp())
        };
        let pixel = |x: usize, y: usize| {
            let samples =
                [(0, 0), (1, 0), (0, 1), (1, 1)].map(|(dx, dy)| radiance(2 * x + dx, 2 * y + dy));
            let sum: Vec3 = samples.iter().map(|it| it.min(Vec3::splat(1.5))).sum();
            (sum / 4.0).clamp(Vec3::ZERO, Vec3::ONE).powf(1.0 / 2.2)
        };
        Plane::from_fn(target.width / 2, target.height / 2, false, pixel)
            .to_field(|it| it.to_array())
    }

    /// Water, and strata under it.
    fn cut_color(&self, texel: DVec2, height: f32) -> Vec3 {
        let under = f64::from(self.land.heights.bilinear(texel) - height) / self.land.grid.cell().x;
        if under < 0.0 {
            return BODY;
        }
        let strata = self
            .grain
            .value(DVec2::new(texel.element_sum() / 24.0, under / 2.0));
        vec3(0.085, 0.066, 0.05) * (1.0 + 0.6 * strata)
    }
}

/// A cliff makes one that is long and thin.
fn draw_quad(target: &mut Target, [a, b, c, d]: [(Vec3, Vec4); 4]) {
    for triangle in [[a, b, c], [b, d, c]] {
        draw_up_to(target.width as f32, target, triangle);
    }
}
