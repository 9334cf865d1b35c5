//! Tornadoes, vortex rings and masked steady layers, as sums of blobs: vortex particles with a compact
//! kernel (after Selle, Rasmussen and Fedkiw, "A Vortex Particle Method for Smoke, Water and
//! Explosions", 2005). The WGSL twin is `blobs_at` in `shaders/kernels/flow_layers.wgsl`.
//!
//! At an offset of d radii, whose part across the blob's axis t is r, its velocity is
//! ((9 − |d|²) / 8)⁴ (swirl t × r + lift t − inflow r). The swirl is a curl, so it has no divergence
//! however the blobs lie. Along a curve they overlap so far that no one of them shows.

use std::f64::consts::TAU;

use glam::{DVec3, Vec3Swizzles};

use super::solids::images;
use super::weight::Weight;
use super::{FlowSpec, LayerMask, Tornado, VORTEX_REACH, Vortex, VortexRing};
use crate::math::Spline;
use crate::simd::*;
use crate::{Grid, Result, check};

/// The most in all layers, with their copies on a tile. A GPU tests each at every sample.
const MAX_BLOBS: usize = 4096;
/// The blobs on a curve are this many of their radii apart.
const SPACING: f64 = 0.75;
/// A line of blobs swirls fastest this many of their radii from it: √0.9.
const PEAK: f64 = 0.948_683_298_050_513_8;
/// The share of a line's lift that is left there: 0.9 to the power 4.5.
const LIFT_AT_PEAK: f64 = 0.62;
/// A tornado's blobs go on for this many radii past its ends, so that it is whole at them.
const OVERHANG: f64 = 2.0;

#[derive(Clone, Copy, Debug)]
pub(super) struct Blob {
    pub center: DVec3,
    pub axis: DVec3,
    /// 0 for one that fills all space.
    pub per_radius: f64,
    /// In m/s.
    pub swirl: f64,
    pub lift: f64,
    pub inflow: f64,
    /// Whether it goes on along its axis, and only r counts in the kernel.
    pub is_endless: bool,
}

/// One layer.
#[derive(Clone, Debug)]
pub(super) struct Blobs {
    pub list: Vec<Blob>,
    pub weight: Option<Weight>,
    /// About its top speed, in m/s.
    pub speed: f64,
}

impl Blobs {
    pub(super) fn all(spec: &FlowSpec, grid: &Grid) -> Result<Vec<Self>> {
        let layer = |list: Vec<Blob>, mask: &Option<LayerMask>, speed: f64| {
            Ok(Some(Self {
                list,
                weight: Weight::of(mask, grid)?,
                speed: speed.abs(),
            }))
        };
        let uniform = check::each("uniform", &spec.uniform, |it| match it.mask {
            Some(_) => layer(
                vec![everywhere(it.velocity)],
                &it.mask,
                it.velocity.length(),
            ),
            None => Ok(None),
        })?;
        let vortex = check::each("vortex", &spec.vortex, |it| match it.mask {
            Some(_) => layer(upright(it, grid)?, &it.mask, it.speed),
            None => Ok(None),
        })?;
        let tornado = check::each("tornado", &spec.tornado, |it| {
            let speed = DVec3::new(it.speed, it.inflow, LIFT_AT_PEAK * it.lift)
                .length()
                .max(it.lift.abs());
            layer(copies(&funnel(it)?, grid)?, &it.mask, speed)
        })?;
        let ring = check::each("ring", &spec.ring, |it| {
            layer(copies(&circle(it)?, grid)?, &it.mask, it.speed)
        })?;
        let all: Vec<_> = [uniform, vortex, tornado, ring]
            .into_iter()
            .flatten()
            .flatten()
            .collect();
        let count: usize = all.iter().map(|layer| layer.list.len()).sum();
        let problem = format_args!(
            "needs over {MAX_BLOBS} blobs for its tornadoes, rings and masked layers, with their copies on a tile"
        );
        check::that(count <= MAX_BLOBS, "", problem).map(|()| all)
    }

    /// The reference's velocity, before the mask.
    pub(super) fn unmasked(&self, position: DVec3) -> DVec3 {
        self.list.iter().map(|blob| blob.velocity(position)).sum()
    }

    pub(super) fn velocity(&self, position: DVec3) -> DVec3 {
        self.unmasked(position)
            * self
                .weight
                .as_ref()
                .map_or(1.0, |weight| weight.at(position).0)
    }

    /// Adds the same in SIMD.
    pub(super) fn add(&self, level: Level, points: &Batch, out: &mut [Lanes]) {
        let weights = self
            .weight
            .as_ref()
            .map_or(Lanes([1.0; BATCH]), |it| it.sample(level, points)[0]);
        dispatch!(level, simd => {
            for blob in &self.list {
                let axis = Triple::splat(simd, blob.axis.as_vec3());
                let per_radius = splat(simd, blob.per_radius as f32);
                for at in vectors(simd, points.len) {
                    let offset = Triple::offset(simd, points, at, blob.center) * per_radius;
                    let across = offset - axis * offset.dot(axis);
                    let counted = if blob.is_endless { across } else { offset };
                    let taper = counted.dot(counted).mul_add(-1.0 / 8.0, 9.0 / 8.0).max(0.0);
                    if !taper.simd_gt(0.0).any_true() {
                        continue;
                    }
                    let kernel = (taper * taper) * (taper * taper) * weights.get(simd, at);
                    let velocity = axis.cross(across) * splat(simd, blob.swirl as f32)
                        + axis * splat(simd, blob.lift as f32)
                        - across * splat(simd, blob.inflow as f32);
                    for (out, part) in out.iter_mut().zip(velocity.0) {
                        out.add_scaled(simd, at, part, kernel);
                    }
                }
            }
        });
    }
}

impl Blob {
    const NONE: Self = Self {
        center: DVec3::ZERO,
        axis: DVec3::Y,
        per_radius: 0.0,
        swirl: 0.0,
        lift: 0.0,
        inflow: 0.0,
        is_endless: false,
    };

    fn velocity(&self, position: DVec3) -> DVec3 {
        let offset = (position - self.center) * self.per_radius;
        let across = offset.reject_from_normalized(self.axis);
        let square = if self.is_endless { across } else { offset }.length_squared();
        kernel(square)
            * (self.swirl * self.axis.cross(across) + self.lift * self.axis - self.inflow * across)
    }
}

fn kernel(square: f64) -> f64 {
    ((VORTEX_REACH.powi(2) - square).max(0.0) / 8.0).powi(4)
}

/// The kernel's integral along a line that passes this many radii away.
fn line_integral(distance: f64) -> f64 {
    256.0 / 315.0 * kernel(distance.powi(2)) * (VORTEX_REACH.powi(2) - distance.powi(2)).sqrt()
}

fn everywhere(velocity: DVec3) -> Blob {
    Blob {
        axis: velocity.normalize_or(DVec3::X),
        lift: velocity.length() / kernel(0.0),
        ..Blob::NONE
    }
}

/// A whirlpool, with its copies on a tile.
fn upright(vortex: &Vortex, grid: &Grid) -> Result<Vec<Blob>> {
    let blob = |copy: Vortex| {
        let ground = copy.center.extend(0.0);
        let (center, axis) = if grid.dimensions() == 2 {
            (ground, DVec3::Z)
        } else {
            (ground.xzy(), DVec3::NEG_Y)
        };
        Blob {
            center,
            axis,
            per_radius: copy.radius.recip(),
            swirl: copy.speed,
            is_endless: true,
            ..Blob::NONE
        }
    };
    Ok(super::scene::vortex_images(vortex, grid)?
        .into_iter()
        .map(blob)
        .collect())
}

fn funnel(tornado: &Tornado) -> Result<Vec<Blob>> {
    for (key, speed) in [
        ("speed", tornado.speed),
        ("inflow", tornado.inflow),
        ("lift", tornado.lift),
    ] {
        check::speed(key, speed)?;
    }
    let path = Spline::new(tornado.curve, &tornado.points)?;
    let radii = path.at_each_point("radius", &tornado.radius)?;
    radii
        .iter()
        .try_for_each(|&radius| check::length("radius", radius))?;
    let t_at = |distance: f64| path.t_at_distance(distance.clamp(0.0, path.length()));
    let radius_at = |distance: f64| path.between(&radii, t_at(distance)) / PEAK;

    let swirl = SPACING / (PEAK * line_integral(PEAK));
    let lift = tornado.lift * SPACING / line_integral(0.0);
    let mut blobs = Vec::new();
    let mut distance = -OVERHANG * radius_at(0.0);
    while distance <= path.length() + OVERHANG * radius_at(path.length()) {
        check::that(
            blobs.len() < MAX_BLOBS,
            "radius",
            "is too small for so long a curve",
        )?;
        let t = t_at(distance);
        let radius = radius_at(distance);
        let past_end = distance - distance.clamp(0.0, path.length());
        let widening =
            (radius_at(distance + radius / 2.0) - radius_at(distance - radius / 2.0)) / radius;
        blobs.push(Blob {
            center: path.point(t) + past_end * path.tangent(t),
            axis: path.tangent(t),
            per_radius: radius.recip(),
            swirl: tornado.speed * swirl,
            lift,
            inflow: tornado.inflow * swirl - lift * widening,
            is_endless: false,
        });
        distance += SPACING * radius_at(distance + SPACING * radius / 2.0);
    }
    Ok(blobs)
}

fn circle(ring: &VortexRing) -> Result<Vec<Blob>> {
    check::coordinates("center", &ring.center.to_array())?;
    check::length("radius", ring.radius)?;
    check::speed("speed", ring.speed)?;
    let core = ring.core.unwrap_or(ring.radius / 2.0);
    check::within("core", core, ring.radius / 100.0..=ring.radius)?;
    let axis = ring.axis.try_normalize();
    let axis = axis.ok_or_else(|| crate::Error::input("axis", "needs a direction"))?;
    let first = axis.any_orthonormal_vector();
    let count = (TAU * ring.radius * PEAK / (SPACING * core))
        .ceil()
        .max(16.0);
    let blob = |index: u32| {
        let outward = first.rotate_axis(axis, TAU * f64::from(index) / count);
        Blob {
            center: ring.center + ring.radius * outward,
            axis: axis.cross(outward),
            per_radius: PEAK / core,
            swirl: 1.0,
            ..Blob::NONE
        }
    };
    let blobs: Vec<_> = (0..count as u32).map(blob).collect();
    let speed_at = |step: u32| {
        let inward = (VORTEX_REACH * core).min(ring.radius) * f64::from(step) / 128.0;
        let point = ring.center + (ring.radius - inward) * first;
        blobs
            .iter()
            .map(|blob| blob.velocity(point))
            .sum::<DVec3>()
            .length()
    };
    let swirl = ring.speed / (0..=128).map(speed_at).fold(0.0, f64::max);
    Ok(blobs.iter().map(|&blob| Blob { swirl, ..blob }).collect())
}

/// The blobs or, on a tile, their copies that reach in.
fn copies(blobs: &[Blob], grid: &Grid) -> Result<Vec<Blob>> {
    check::that(
        grid.dimensions() == 3,
        "",
        "needs a volume, such as grid.size = [64, 64, 64]; in 2D, use a vortex",
    )?;
    let all = blobs.iter().flat_map(|&blob| {
        let reach = DVec3::splat(VORTEX_REACH / blob.per_radius);
        images(grid, blob.center, reach).map(move |center| Blob { center, ..blob })
    });
    Ok(all.take(MAX_BLOBS + 1).collect())
}
