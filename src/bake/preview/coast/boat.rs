//! A small motor boat, to stand for each hull that leaves a wake.

use glam::{DVec2, DVec3, Vec3, dvec3, vec3};

use crate::bake::preview::landscape::{SKYLIGHT, SUN, SUNLIGHT};
use crate::{Backend, Hull, Ocean, Result};

/// An outline of one side, from stern to bow, as shares of the length: behind the bow, and out.
const DECK: &[[f64; 2]] = &[
    [1.0, 0.13],
    [0.6, 0.16],
    [0.3, 0.135],
    [0.12, 0.075],
    [0.0, 0.0],
];
const CABIN: &[[f64; 2]] = &[[0.72, 0.095], [0.42, 0.095], [0.36, 0.06]];

/// An outline, drawn out between two heights.
struct Block {
    outline: &'static [[f64; 2]],
    heights: [f64; 2],
    sides: Vec3,
    top: Vec3,
}

const BLOCKS: [Block; 2] = [
    Block {
        outline: DECK,
        heights: [-0.05, 0.1],
        sides: vec3(0.55, 0.04, 0.025),
        top: vec3(0.42, 0.26, 0.13),
    },
    Block {
        outline: CABIN,
        heights: [0.1, 0.22],
        sides: vec3(0.12, 0.17, 0.22),
        top: vec3(0.7, 0.7, 0.68),
    },
];

/// The triangles of a boat for each of [`Ocean::hulls`], riding the waves, with their colours in linear
/// light.
///
/// # Errors
/// As for [`Ocean::query`].
pub fn boats(ocean: &Ocean, time: f64) -> Result<Vec<([DVec3; 3], Vec3)>> {
    let mut triangles = Vec::new();
    for hull in ocean.hulls(time) {
        let place = afloat(ocean, &hull, time)?;
        for block in &BLOCKS {
            let starboard = block.outline.iter().copied();
            let port = block
                .outline
                .iter()
                .rev()
                .map(|&[behind, out]| [behind, -out]);
            let outline: Vec<_> = starboard.chain(port).collect();
            let [lower, upper] = block.heights.map(|up| -> Vec<_> {
                outline
                    .iter()
                    .map(|&[behind, out]| place(dvec3(behind, up, out)))
                    .collect()
            });
            for (from, to) in (0..outline.len()).map(|at| (at, (at + 1) % outline.len())) {
                triangles.push(lit([lower[from], upper[to], upper[from]], block.sides));
                triangles.push(lit([lower[from], lower[to], upper[to]], block.sides));
                triangles.push(lit([upper[0], upper[from], upper[to]], block.top));
            }
        }
    }
    Ok(triangles)
}

/// From shares of the length, behind the bow, up and to starboard, to the world.
fn afloat(ocean: &Ocean, hull: &Hull, time: f64) -> Result<impl Fn(DVec3) -> DVec3 + use<>> {
    let Hull {
        position,
        heading,
        length,
        ..
    } = *hull;
    let level = ocean.level();
    let ground = move |behind: f64, out: f64| -> DVec2 {
        position + length * (out * heading.perp() - behind * heading)
    };
    let points = [ground(0.1, 0.0), ground(0.9, -0.2), ground(0.9, 0.2)];
    let water = ocean.query(&Backend::cpu(), &points, time)?;
    let [bow, port, starboard] = [0, 1, 2].map(|at| f64::from(water[at].height));
    Ok(move |point: DVec3| {
        let keel = bow + (port.midpoint(starboard) - bow) * (point.x - 0.1) / 0.8;
        let roll = (starboard - port) * point.z;
        let ground = ground(point.x, point.z);
        dvec3(ground.x, level + keel + roll + length * point.y, ground.y)
    })
}

fn lit(corners: [DVec3; 3], albedo: Vec3) -> ([DVec3; 3], Vec3) {
    let normal = (corners[1] - corners[0])
        .cross(corners[2] - corners[0])
        .normalize_or(DVec3::Y)
        .as_vec3();
    (
        corners,
        albedo * (SUNLIGHT * (0.35 + 0.65 * normal.dot(SUN).abs()) + SKYLIGHT) * 0.8,
    )
}
