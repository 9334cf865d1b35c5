//! The lit sea, out to the horizon, from above the middle of the grid.

use glam::{DVec2, Vec2, Vec3, Vec3Swizzles, Vec4, Vec4Swizzles, vec3};

use super::raster::{Target, draw};
use super::stage::Stage;
use super::{Animation, MOVING_SIDE, STILL_SIDE, Scene, clear_sky};
use crate::math::{Plane, smoothstep};
use crate::{Backend, Field, Flow, FlowSpec, Grid, Ocean, ParticleSpec, Result, Sea, Terrain};

/// The focal length, and the horizon's place below the top, in picture heights.
const FOCAL: f32 = 1.15;
const HORIZON: f32 = 0.2;
/// Toward the sun. The camera looks along −z.
const SUN: Vec3 = vec3(0.30, 0.33, -0.895);

/// A level camera whose lens is shifted down, so that the horizon is a row of pixels.
struct Camera {
    /// Twice the picture's, for smoothing.
    size: Vec2,
    /// Above the rest level, in metres.
    height: f32,
}

impl Camera {
    fn ray(&self, pixel: Vec2) -> Vec3 {
        vec3(
            (pixel.x - self.size.x / 2.0) / self.size.y,
            HORIZON - pixel.y / self.size.y,
            -FOCAL,
        )
    }

    /// The pixel and the depth of a point that is measured from the ground below the camera.
    fn project(&self, point: Vec3) -> Vec3 {
        let scale = FOCAL * self.size.y / -point.z;
        vec3(
            self.size.x / 2.0 + point.x * scale,
            HORIZON * self.size.y + (self.height - point.y) * scale,
            -point.z,
        )
    }
}

/// A frame for each of `times`.
pub(crate) fn lit(
    ocean: &Ocean,
    grid: &Grid,
    times: &[f64],
    seconds_per_frame: f64,
    mut on_frame: impl FnMut() -> Result<()>,
) -> Result<Animation> {
    let width = if times.len() == 1 {
        STILL_SIDE
    } else {
        MOVING_SIDE
    } as f32;
    let (low, high) = ocean.displacement_bounds();
    let swing = (high.y - low.y).max(0.05) as f32;
    let camera = Camera {
        size: Vec2::new(2.0 * width, 2.0 * (width * 9.0 / 16.0).round()),
        height: high.y as f32 + 3.0 * swing.powf(0.6),
    };

    // A projected grid (Johanson, 2004): rest points under evenly spaced pixels, with a margin for
    // water that moves into view.
    let columns = (0.8 * width) as usize;
    let rows = (0.75 * width) as usize;
    let rest = Plane::from_fn(columns, rows, false, |x, y| {
        let down = HORIZON + 0.002 + (1.45 - HORIZON) * (y as f32 / rows as f32).powf(1.3);
        let ray = camera.ray(camera.size * Vec2::new(1.5 * x as f32 / columns as f32 - 0.25, down));
        (ray * camera.height / -ray.y).with_y(0.0)
    });
    let center = (grid.origin() + grid.extent() / 2.0).truncate();
    let points: Vec<_> = rest
        .texels
        .iter()
        .map(|point| center + DVec2::new(point.x.into(), point.z.into()))
        .collect();
    let mut sea = Sea::new(ocean, &Backend::cpu(), &points)?;
    let frame = |&time: &f64| {
        on_frame()?;
        Ok(shade(
            &camera,
            &rasterize(&camera, &rest, sea.frame(time)?),
            swing,
        ))
    };
    Ok(Animation {
        frames: times.iter().map(frame).collect::<Result<_>>()?,
        seconds_per_frame,
    })
}

/// The attributes are the normal's x and z, the height and the foam.
fn rasterize(camera: &Camera, rest: &Plane<Vec3>, surface: &Field) -> Target {
    let vertices = rest.like(|x, y| {
        let sample = surface.at(y * rest.width + x, 0);
        (
            camera.project(rest[(x, y)] + Vec3::from_slice(sample)),
            Vec4::new(sample[3], sample[5], sample[1], sample[6]),
        )
    });
    let mut target = Plane::from_fn(
        camera.size.x as usize,
        camera.size.y as usize,
        false,
        |_, _| (f32::MAX, Vec4::ZERO),
    );
    for (x, y) in vertices.cells().filter(|&(x, y)| x > 0 && y > 0) {
        let [a, b, c, d] =
            [(x - 1, y - 1), (x, y - 1), (x - 1, y), (x, y)].map(|corner| vertices[corner]);
        draw(&mut target, [a, b, c]);
        draw(&mut target, [b, d, c]);
    }
    target
}

fn shade(camera: &Camera, target: &Target, swing: f32) -> Field {
    let radiance = |x: usize, y: usize| {
        let view = camera.ray(Vec2::new(x as f32, y as f32) + 0.5).normalize();
        let (depth, attributes) = target[(x, y)];
        if depth == f32::MAX {
            return sky(view);
        }
        let tilt = attributes.xy();
        let normal = vec3(
            tilt.x,
            (1.0 - tilt.length_squared()).max(0.0).sqrt(),
            tilt.y,
        );
        let mirrored = view.reflect(normal);
        // Schlick's approximation for water.
        let fresnel = 0.02 + 0.98 * (1.0 - normal.dot(-view).clamp(0.05, 1.0)).powi(5);
        // Light comes through the thin top of a wave that leans toward the viewer.
        let through =
            smoothstep(-0.25, 0.35, attributes.z / swing) * (0.25 + 2.5 * tilt.y.max(0.0));
        let body = vec3(0.003, 0.028, 0.058) + through * vec3(0.004, 0.075, 0.07);
        let glint = vec3(14.0, 12.0, 9.0) * mirrored.dot(SUN).max(0.0).powi(900);
        let water = body.lerp(sky(mirrored) + glint, 0.85 * fresnel);
        let foam = vec3(0.78, 0.83, 0.86) * (0.75 + 0.6 * normal.dot(SUN).max(0.0));
        water.lerp(foam, smoothstep(0.05, 1.0, attributes.w)).lerp(
            sky(view.with_y(0.0)),
            1.0 - (-depth / (260.0 * camera.height)).exp(),
        )
    };
    let pixel = |x: usize, y: usize| {
        let mean = [(0, 0), (1, 0), (0, 1), (1, 1)]
            .map(|(dx, dy)| radiance(2 * x + dx, 2 * y + dy).min(Vec3::splat(1.5)))
            .iter()
            .sum::<Vec3>()
            / 4.0;
        mean.min(Vec3::ONE).powf(1.0 / 2.2)
    };
    Plane::from_fn(target.width / 2, target.height / 2, false, pixel)
        .to_field(|color| color.to_array())
}

/// In linear light.
fn sky(direction: Vec3) -> Vec3 {
    clear_sky(direction) + vec3(0.5, 0.4, 0.25) * direction.dot(SUN).max(0.0).powi(24)
}

/// The sea around `terrain`, seen from the air over `window`.
pub(crate) fn around(
    terrain: &Terrain,
    ocean: &Ocean,
    window: &Grid,
    times: &[f64],
    seconds_per_frame: f64,
    drawn: impl Fn() -> Result<()>,
) -> Result<Animation> {
    let still_air = Flow::new(&FlowSpec::default(), &[], window, 0, &Backend::cpu())?;
    let scene = Scene {
        spec: &ParticleSpec::default(),
        flow: &still_air,
        ocean: Some(ocean),
        terrain: Some(terrain),
    };
    let far = window.origin() + window.extent();
    let bounds = [
        window.origin().with_z(0.0),
        far.with_z(terrain.range()[1].max(0.0)),
    ];
    let side = if times.len() > 1 {
        MOVING_SIDE
    } else {
        STILL_SIDE
    };
    let mut stage = Stage::aside(&scene, side, bounds.map(Vec3Swizzles::xzy))?;
    let frame = |&time: &f64| {
        let picture = stage.paint(time)?.to_field(|color| color.to_array());
        drawn().map(|()| picture)
    };
    Ok(Animation {
        frames: times.iter().map(frame).collect::<Result<_>>()?,
        seconds_per_frame,
    })
}
