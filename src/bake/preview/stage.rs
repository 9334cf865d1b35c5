//! What particles are drawn against: their map from above, or their solids, ground and sea in
//! perspective.

use glam::{DVec3, Vec2, Vec3, Vec3Swizzles, Vec4, vec3};

use super::camera::Camera;
use super::raster::draw;
use super::scene::Scene;
use super::{Land, canvas, ground};
use crate::math::{Plane, smoothstep};
use crate::{Backend, Flow, Grid, Result, Sea, Terrain};

const NIGHT: Vec3 = vec3(0.02, 0.06, 0.14);
const RIVER: Vec3 = vec3(0.10, 0.38, 0.56);
const STONE: Vec3 = vec3(0.62, 0.60, 0.53);
const LIGHT: Vec3 = vec3(-0.48, 0.76, 0.44);
/// The focal length, in picture heights.
const FOCAL: f32 = 2.0;

pub(super) struct Stage {
    /// Each pixel's depth and colour.
    backdrop: Plane<(f32, Vec3)>,
    view: View,
    /// The sea, and its vertices at rest.
    sea: Option<(Sea, Grid)>,
    /// The still water's height, in metres.
    level: f64,
}

enum View {
    Above { canvas: Grid, grid: Grid },
    Aside(Camera),
}

impl Camera {
    /// Looks a little down and sideways at a box or, over terrain, as steeply as it takes to see in.
    fn new(bounds: [DVec3; 2], size: Vec2, terrain: Option<&Terrain>) -> Self {
        let Some(terrain) = terrain else {
            return Self::framing(bounds, size, 0.33);
        };
        let middle = bounds[0].midpoint(bounds[1]);
        let target = middle.with_y(bounds[1].y.max(terrain.height_at(middle.xz())));
        let sees_in = |camera: &Self| {
            camera.eye.y > terrain.height_at(camera.eye.xz())
                && ground::hit(terrain, camera.eye, target - camera.eye)
                    .is_none_or(|depth| depth > 0.9)
        };
        let mut cameras = [0.6, 1.0, 1.8]
            .into_iter()
            .map(|dip| Self::framing(bounds, size, dip));
        cameras
            .find(sees_in)
            .unwrap_or_else(|| Self::framing(bounds, size, 4.0))
    }

    /// Looks at the box from `low` to `high`, falling by `dip` for each metre ahead.
    fn framing([low, high]: [DVec3; 2], size: Vec2, dip: f32) -> Self {
        let forward = vec3(-0.22, -dip, -1.0).normalize();
        let right = forward.cross(Vec3::Y).normalize();
        let axes = glam::Mat3::from_cols(right, forward.cross(right), forward);
        let half = ((high - low) / 2.0).as_vec3();
        let seen = axes.transpose().abs() * half;
        let distance = 2.05 * FOCAL * (seen.x * size.y / size.x).max(seen.y) + 0.5 * seen.z;
        Self {
            eye: low.midpoint(high) - (forward * distance).as_dvec3(),
            axes,
            size,
            focal: FOCAL,
        }
    }
}

impl Stage {
    pub(super) fn above(scene: &Scene, side: usize) -> Result<Self> {
        let grid = *scene.flow.grid();
        let canvas = canvas(scene.flow.grid(), side)?;
        let land = Land::new(scene.flow, scene.terrain, &canvas)?;
        let backdrop = land
            .distance
            .like(|x, y| (f32::MAX, land.over(NIGHT, x, y)));
        Ok(Self {
            backdrop,
            view: View::Above { canvas, grid },
            sea: None,
            level: 0.0,
        })
    }

    /// `bounds` is the box that the particles keep to.
    pub(super) fn aside(scene: &Scene, side: usize, bounds: [DVec3; 2]) -> Result<Self> {
        let width = side;
        let height = side * 2 / 3;
        let span = bounds[0].distance(bounds[1]);
        let camera = Camera::new(
            bounds,
            Vec2::new(width as f32, height as f32),
            scene.terrain,
        );
        let backdrop = Plane::from_fn(width, height, false, |x, y| {
            let corners = [(0.25, 0.25), (0.75, 0.75)]
                .map(|(dx, dy)| camera.ray(Vec2::new(x as f32 + dx, y as f32 + dy)));
            let [first, second] = corners.map(|ray| {
                let solid = trace(scene, camera.eye, ray, span);
                let ground = scene
                    .terrain
                    .and_then(|terrain| trace_terrain(terrain, scene.flow, &camera, ray));
                ground.filter(|ground| ground.0 < solid.0).unwrap_or(solid)
            });
            (first.0.min(second.0), first.1.midpoint(second.1))
        });
        let sea = scene.ocean.map(|ocean| {
            let middle = bounds[0].midpoint(bounds[1]).xz();
            // Most of it lies beyond the middle, unless it must cover a terrain's near side too.
            let corner = if scene.terrain.is_some() {
                glam::dvec2(1.25, 1.3)
            } else {
                glam::dvec2(1.4, 1.6)
            };
            let grid = Grid::new(
                [side as u32 * 3 / 4; 2],
                middle - span * corner,
                [2.4 * span; 2],
            )?;
            Sea::new(ocean, &Backend::cpu(), &grid).map(|sea| (sea, grid))
        });
        Ok(Self {
            backdrop,
            view: View::Aside(camera),
            sea: sea.transpose()?,
            level: scene.ocean.map_or(0.0, |ocean| ocean.level()),
        })
    }

    /// The pixel and the depth of a point, and how many pixels a metre is there.
    pub(super) fn project(&self, point: Vec3) -> (Vec3, f32) {
        match &self.view {
            View::Above { canvas, grid } => {
                let point = if grid.is_tiled() {
                    grid.wrap(point.as_dvec3())
                } else {
                    point.as_dvec3()
                };
                (
                    canvas.cells(point.xy()).as_vec2().extend(1.0),
                    canvas.cell().x.recip() as f32,
                )
            }
            View::Aside(camera) => {
                let pixel = camera.project(point.as_dvec3());
                (pixel, FOCAL * camera.size.y / pixel.z)
            }
        }
    }

    pub(super) fn backdrop(&self) -> &Plane<(f32, Vec3)> {
        &self.backdrop
    }

    /// The backdrop's colours, with the sea at `time`.
    pub(super) fn paint(&mut self, time: f64) -> Result<Plane<Vec3>> {
        let (Some((sea, grid)), View::Aside(camera)) = (&mut self.sea, &self.view) else {
            return Ok(self.backdrop.map(|pixel| pixel.1));
        };
        let surface = sea.frame(time)?;
        let vertices = Plane::from_fn(grid.width(), grid.height(), false, |x, y| {
            let sample = surface.at(x, y);
            let rest = grid.center(x, y);
            let point =
                DVec3::new(rest.x, self.level, rest.y) + Vec3::from_slice(sample).as_dvec3();
            let normal = Vec3::from_slice(&sample[3..]);
            let view = (camera.eye - point).as_vec3().normalize();
            let sheen = (1.0 - normal.dot(view).clamp(0.0, 1.0)).powi(4);
            let water = vec3(0.02, 0.13, 0.22).lerp(vec3(0.24, 0.42, 0.58), sheen);
            let edge = (Vec2::new(x as f32, y as f32) / grid.width() as f32 - 0.5).length();
            (
                camera.project(point),
                water
                    .lerp(vec3(0.55, 0.66, 0.72), 0.8 * sample[6])
                    .extend(smoothstep(0.5, 0.3, edge)),
            )
        });
        let mut target = self.backdrop.map(|pixel| (pixel.0, Vec4::ZERO));
        for (x, y) in vertices.cells().filter(|&(x, y)| x > 0 && y > 0) {
            let [a, b, c, d] =
                [(x - 1, y - 1), (x, y - 1), (x - 1, y), (x, y)].map(|corner| vertices[corner]);
            draw(&mut target, [a, b, c]);
            draw(&mut target, [b, d, c]);
        }
        Ok(target.like(|x, y| {
            self.backdrop[(x, y)]
                .1
                .lerp(target[(x, y)].1.truncate(), target[(x, y)].1.w)
        }))
    }
}

/// The depth and the colour of the terrain along `ray`. It is dim, for particles to show against it.
fn trace_terrain(
    terrain: &Terrain,
    flow: &Flow,
    camera: &Camera,
    ray: Vec3,
) -> Option<(f32, Vec3)> {
    let depth = ground::hit(terrain, camera.eye, ray.as_dvec3())?;
    let point = camera.eye + depth * ray.as_dvec3();
    let mut color = ground::lit(
        terrain,
        point.xz(),
        depth / f64::from(FOCAL * camera.size.y),
    );
    if let Some(channel) = flow.channel() {
        let under = channel.surface.height_at(point.xz()) - channel.ground.height_at(point.xz());
        let opacity = smoothstep(0.0, 0.5 * channel.ground.cell() as f32, under as f32);
        color = color.lerp(RIVER, 0.8 * opacity);
    }
    // A little behind, so that what lies on it is not hidden by it.
    Some((1.002 * depth as f32, 0.62 * color))
}

/// The depth and the colour of the first solid or floor along `ray`, in a scene `span` metres
/// across.
fn trace(scene: &Scene, eye: DVec3, ray: Vec3, span: f64) -> (f32, Vec3) {
    let (flow, ray, sky) = (scene.flow, ray.as_dvec3(), NIGHT * (1.25 + 1.5 * ray.y));
    let has_solids = !flow.colliders().solids.is_empty();
    let to_floor = scene
        .spec
        .ground
        .map(|ground| (ground - eye.y) / ray.y)
        .filter(|&depth| depth > 0.0);
    let mut depth = 0.0;
    for _ in (0..96).take_while(|_| has_solids) {
        let Some((gap, normal)) = flow.clearance(eye + depth * ray) else {
            break;
        };
        if gap < 2e-4 * span {
            return (
                depth as f32,
                STONE * (0.32 + 0.5 * (0.5 + 0.5 * normal.as_vec3().dot(LIGHT)).powi(2)),
            );
        }
        depth += gap / ray.length();
        if depth > to_floor.unwrap_or(f64::MAX).min(12.0 * span) {
            break;
        }
    }
    let Some(depth) = to_floor else {
        return (f32::MAX, sky);
    };
    let point = eye + depth * ray;
    let gap = flow
        .clearance(if has_solids { point } else { point.xzy() })
        .map_or(1e18, |near| near.0);
    let tiles = (point.xz() / 2f64.powf((span / 16.0).log2().round()))
        .floor()
        .element_sum()
        .rem_euclid(2.0) as f32;
    let floor = if gap < 0.0 {
        0.7 * STONE
    } else {
        vec3(0.10, 0.14, 0.21) * (1.0 + 0.12 * tiles)
    };
    let shade = if has_solids {
        0.55 + 0.45 * smoothstep(0.0, 0.06, (gap / span) as f32)
    } else {
        1.0
    };
    // A little behind, so that what lies on the floor is not hidden by it.
    (
        1.02 * depth as f32,
        (floor * shade).lerp(sky, smoothstep(2.0, 5.0, (depth / span) as f32)),
    )
}
