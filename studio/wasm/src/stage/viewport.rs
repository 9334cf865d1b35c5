//! The camera, and the way between the world and the page. A point has two numbers on the ground, or three
//! with y up.

use eddyline::math::Spline;
use eddyline::{Curve, Field, Grid, Terrain};
use glam::{DVec2, DVec3, Vec2, Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::*;

use super::summary::Summary;
use crate::drawing::camera::{Camera, FOCAL};
use crate::problem::Result;

#[derive(Clone, Copy, Deserialize, Serialize, Tsify)]
pub struct Pose {
    target: [f32; 3],
    distance: f32,
    yaw: f32,
    pitch: f32,
}

impl From<Camera> for Pose {
    fn from(camera: Camera) -> Self {
        Self {
            target: camera.target.into(),
            distance: camera.distance,
            yaw: camera.yaw,
            pitch: camera.pitch,
        }
    }
}

impl From<Pose> for Camera {
    fn from(pose: Pose) -> Self {
        Self {
            target: pose.target.into(),
            distance: pose.distance,
            yaw: pose.yaw,
            pitch: pose.pitch,
        }
    }
}

/// Where a place from the middle of the ground is in a picture of this `size`, unless it is behind the eye.
pub fn projected(camera: &Camera, size: Vec2, place: Vec3) -> Option<Vec2> {
    let seen = Vec3::from(camera.axes().map(|axis| axis.dot(place - camera.eye())));
    let offset = FOCAL * size.y * Vec2::new(seen.x, -seen.y) / seen.z;
    (seen.z > 1e-3 * camera.distance).then_some(size / 2.0 + offset)
}

#[wasm_bindgen]
pub struct Viewport {
    camera: Camera,
    home: Option<Pose>,
    /// In CSS pixels.
    size: Vec2,
    surface: Terrain,
    middle: DVec3,
}

#[wasm_bindgen]
impl Viewport {
    /// It starts at `pose`, or straight above.
    #[wasm_bindgen(constructor)]
    pub fn new(summary: Ts<Summary>, pose: Option<Ts<Pose>>) -> Result<Viewport> {
        let summary = summary.to_rust()?;
        let ground = Grid::new([1, 1], summary.origin, summary.extent)?;
        let side = summary.surface.len().isqrt();
        let heights = Field::new(&[side; 2], 1, summary.surface)?;
        let pose = pose.map(|pose| pose.to_rust()).transpose()?;
        let extent = DVec2::from(summary.extent);
        Ok(Self {
            camera: pose.map_or(Camera::above(extent.as_vec2(), 1.0), Into::into),
            home: summary.home,
            size: Vec2::ONE,
            surface: Terrain::new(&heights.into(), &ground)?,
            middle: (DVec2::from(summary.origin) + extent / 2.0)
                .extend(0.0)
                .xzy(),
        })
    }

    pub fn pose(&self) -> Result<Ts<Pose>> {
        Ok(Ts::from_rust(&self.camera.into())?)
    }

    pub fn resize(&mut self, width: f32, height: f32) {
        self.size = Vec2::new(width, height).max(Vec2::ONE);
    }

    /// Takes in the whole scene.
    pub fn reset(&mut self, is_above: bool) {
        let extent = self.surface.grid().extent().xy().as_vec2();
        let mut above = Camera::above(extent, self.size.x / self.size.y);
        above.target.y = self.surface.height_at(self.middle.xz()) as f32;
        // The ground reaches the edges, with no margin.
        above.distance /= 1.06;
        self.camera = match self.home {
            _ if is_above => above,
            Some(home) => home.into(),
            None => Camera {
                pitch: 0.75,
                ..above
            },
        };
    }

    /// A drag is in pixels, here and below.
    pub fn orbit(&mut self, x: f32, y: f32) {
        self.camera.orbit(Vec2::new(x, y) / self.size.y);
    }

    pub fn pan(&mut self, x: f32, y: f32) {
        self.camera.pan(Vec2::new(x, y) / self.size.y);
    }

    /// What is at this pixel stays there.
    pub fn zoom(&mut self, notches: f32, x: f32, y: f32) {
        let offset = (Vec2::new(x, y) - self.size / 2.0) / self.size.y;
        self.camera.pan(-offset);
        self.camera.zoom(notches);
        self.camera.pan(offset);
    }

    /// Of what is drawn at a point of the ground.
    #[wasm_bindgen(js_name = heightAt)]
    pub fn height_at(&self, x: f64, y: f64) -> f64 {
        self.surface.height_at([x, y])
    }

    /// The pixel of a point. One on the ground lies on what is drawn there.
    pub fn project(&self, point: &[f64]) -> Option<Vec<f32>> {
        let place = match *point {
            [x, y] => DVec3::new(x, self.height_at(x, y), y),
            [x, y, z] => DVec3::new(x, y, z),
            _ => return None,
        };
        let pixel = projected(&self.camera, self.size, (place - self.middle).as_vec3())?;
        Some(pixel.to_array().to_vec())
    }

    /// The point of the ground at a pixel: on what is drawn, or else on the level plane at `height`.
    pub fn pick(&self, x: f32, y: f32, height: Option<f64>) -> Option<Vec<f64>> {
        const STRIDES: u32 = 400;
        let [right, up, ahead] = self.camera.axes();
        let offset = (Vec2::new(x, y) - self.size / 2.0) / (FOCAL * self.size.y);
        let ray = (ahead + offset.x * right - offset.y * up).as_dvec3();
        let eye = self.middle + self.camera.eye().as_dvec3();
        let reach = |height: f64| (height - eye.y) / ray.y;
        let [low, high] = height.map_or(self.surface.range(), |height| [height; 2]);
        let far = reach(low);
        let near = reach(high).max(0.0);
        let mut places = (0..=STRIDES).map(|stride| {
            eye + ray * (near + (far - near) * f64::from(stride) / f64::from(STRIDES))
        });
        let is_under = |place: &DVec3| place.y <= self.surface.height_at(place.xz());
        let found = places.clone().find(is_under).or(places.next_back())?;
        (far > 0.0 && far.is_finite()).then(|| found.xz().to_array().to_vec())
    }
}

/// Points along a recipe's curve, with as many numbers each as its own have. A curve that the library
/// refuses is its points.
#[wasm_bindgen(js_name = sampleCurve)]
pub fn sample_curve(coordinates: Vec<f64>, dimensions: usize, is_bezier: bool) -> Vec<f64> {
    let curve = if is_bezier {
        Curve::Bezier
    } else {
        Curve::CatmullRom
    };
    let widened = |point: &[f64]| DVec3::new(point[0], point[1], *point.get(2).unwrap_or(&0.0));
    let points: Vec<_> = coordinates.chunks_exact(dimensions).map(widened).collect();
    let Ok(spline) = Spline::new(curve, &points) else {
        return coordinates;
    };
    let count = 12 * points.len();
    let sample =
        |index: usize| spline.point_at_distance(spline.length() * index as f64 / count as f64);
    let samples = (0..=count).map(sample);
    samples
        .flat_map(|point| point.to_array().into_iter().take(dimensions))
        .collect()
}
