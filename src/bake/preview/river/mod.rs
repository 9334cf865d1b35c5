//! A river in its valley, in perspective.

mod land;
mod viewpoint;
mod water;

use glam::{DVec2, DVec3, Vec2, Vec3, Vec3Swizzles, Vec4, Vec4Swizzles, vec3};
pub use land::valley;
use land::{Grain, Land};
pub use viewpoint::Viewpoint;
use viewpoint::around_water;
use water::Water;

use super::camera::Camera;
use super::raster::{Target, draw_up_to};
use super::{Animation, MOVING_SIDE, STILL_SIDE, clear_sky};
use crate::math::Plane;
use crate::{Field, Grid, Result, RiverMap, Terrain};

/// The picture's width over its height, and the focal length in picture heights.
const ASPECT: f32 = 1.6;
const FOCAL: f32 = 1.3;
/// The cycle of the ripples' two phases is about this long, in seconds.
const CYCLE: f64 = 1.6;

/// What a pixel shows. Its other attributes are a texel of the land, and a height.
const GROUND: f32 = 0.0;
const WATER: f32 = 1.0;
const CUT: f32 = 2.0;

/// `terrain` may be finer than the river's own ground.
pub(crate) fn still(
    terrain: Option<&Terrain>,
    water: &RiverMap,
    window: &Grid,
) -> Result<Animation> {
    let scene = Scene::new(terrain, water, window, STILL_SIDE)?;
    let picture = scene.picture(scene.backdrop(), water, 0.0, CYCLE)?;
    Ok(Animation::still(picture))
}

/// `waters` are `interval` seconds apart. The ripples end as they began.
pub(crate) fn moving(
    terrain: Option<&Terrain>,
    waters: impl ExactSizeIterator<Item = Result<RiverMap>>,
    window: &Grid,
    interval: f64,
) -> Result<Animation> {
    let seconds = waters.len() as f64 * interval;
    let cycle = seconds / (seconds / CYCLE).round().max(1.0);
    let mut prepared = None;
    let mut frames = Vec::new();
    for (index, water) in waters.enumerate() {
        let water = water?;
        let (scene, backdrop) = match &mut prepared {
            Some(prepared) => prepared,
            None => {
                let scene = Scene::new(terrain, &water, window, MOVING_SIDE)?;
                let backdrop = scene.backdrop();
                prepared.insert((scene, backdrop))
            }
        };
        let time = index as f64 * interval;
        frames.push(scene.picture(backdrop.clone(), &water, time, cycle)?);
    }
    Ok(Animation {
        frames,
        seconds_per_frame: interval,
    })
}

struct Scene {
    land: Land,
    grain: Grain,
    /// It has twice the picture's size, for smoothing.
    camera: Camera,
}

impl Scene {
    fn new(
        terrain: Option<&Terrain>,
        water: &RiverMap,
        window: &Grid,
        width: usize,
    ) -> Result<Self> {
        let grain = Grain::new()?;
        let window = &around_water(water, window)?;
        let land = Land::new(terrain, water, window, width * 5 / 3, &grain)?;
        let size = 2.0 * Vec2::new(width as f32, width as f32 / ASPECT).round();
        let terrain = terrain.unwrap_or(water.ground());
        let camera = Viewpoint::of(terrain, water, window, FOCAL, ASPECT).camera(size, FOCAL);
        Ok(Self {
            land,
            grain,
            camera,
        })
    }

    /// The land alone.
    fn backdrop(&self) -> Target {
        let [width, height] = self.camera.size.as_usizevec2().to_array();
        let mut target = Plane::from_fn(width, height, false, |_, _| (f32::MAX, Vec4::ZERO));
        let heights = &self.land.heights;
        self.draw_lattice(&mut target, GROUND, heights);
        self.draw_cut(&mut target, CUT, heights, &heights.map(|_| self.land.base));
        target
    }

    fn vertex(&self, kind: f32, (x, y): (usize, usize), height: f32) -> (Vec3, Vec4) {
        let ground = self.land.grid.center(x, y);
        let pixel = self
            .camera
            .project(DVec3::new(ground.x, height.into(), ground.y));
        (
            pixel,
            Vec4::new(x as f32 + 0.5, y as f32 + 0.5, height, kind),
        )
    }

    /// A triangle with a corner whose height is NaN is left out.
    fn draw_lattice(&self, target: &mut Target, kind: f32, heights: &Plane<f32>) {
        for (x, y) in heights.cells().filter(|&(x, y)| x > 0 && y > 0) {
            let corners = [(x - 1, y - 1), (x, y - 1), (x - 1, y), (x, y)];
            if corners.iter().all(|&corner| !heights[corner].is_nan()) {
                draw_quad(
                    target,
                    corners.map(|corner| self.vertex(kind, corner, heights[corner])),
                );
            }
        }
    }

    /// The upright faces around the border, between two heights.
    fn draw_cut(&self, target: &mut Target, kind: f32, tops: &Plane<f32>, bottoms: &Plane<f32>) {
        for (start, (dx, dy)) in tops.border() {
            let end = tops.neighbour(start, (dy.abs(), dx.abs())).unwrap_or(start);
            if tops[start] > bottoms[start] && tops[end] > bottoms[end] {
                let corners = [(start, tops), (end, tops), (start, bottoms), (end, bottoms)];
                draw_quad(
                    target,
                    corners.map(|(at, heights)| self.vertex(kind, at, heights[at])),
                );
            }
        }
    }

    /// `target` holds the backdrop.
    fn picture(&self, mut target: Target, map: &RiverMap, time: f64, cycle: f64) -> Result<Field> {
        let water = Water::new(map, &self.land, &self.grain, time, cycle)?;
        self.draw_lattice(&mut target, WATER, &water.heights);
        self.draw_cut(&mut target, CUT, &water.heights, &self.land.heights);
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
                WATER => water.color(texel, attributes.z, view),
                _ => self.cut_color(texel, attributes.z),
            };
            color.lerp(haze, 1.0 - (-(depth / (5.0 * span)).powi(2)).exp())
        };
        let pixel = |x: usize, y: usize| {
            let samples =
                [(0, 0), (1, 0), (0, 1), (1, 1)].map(|(dx, dy)| radiance(2 * x + dx, 2 * y + dy));
            let sum: Vec3 = samples.iter().map(|it| it.min(Vec3::splat(1.5))).sum();
            (sum / 4.0).clamp(Vec3::ZERO, Vec3::ONE).powf(1.0 / 2.2)
        };
        Ok(
            Plane::from_fn(target.width / 2, target.height / 2, false, pixel)
                .to_field(|it| it.to_array()),
        )
    }

    /// Water, and strata under it.
    fn cut_color(&self, texel: DVec2, height: f32) -> Vec3 {
        let under = f64::from(self.land.heights.bilinear(texel) - height) / self.land.grid.cell().x;
        if under < 0.0 {
            return water::BODY;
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
