//! Normal maps in tangent space, as a material on level ground takes them.

use glam::{BVec3, Vec3};
use serde_json::json;

use super::job::Job;
use crate::Field;
use crate::formats::Encoding;
use crate::formats::packing::{Packing, Scale};

/// Red is right and blue is up. Green is up the image, unless the engine has it down.
fn signs(encoding: &Encoding) -> Vec3 {
    let is_green_down = encoding.engine.unwrap_or_default().has_green_down();
    let is_negated = BVec3::from(encoding.flip) ^ BVec3::new(false, is_green_down, false);
    Vec3::select(is_negated, Vec3::NEG_ONE, Vec3::ONE)
}

pub(super) fn packing(job: &Job) -> Packing {
    let mut packing = job.packing("tangent-normal", Scale::Ranges(vec![[0.0, 1.0]; 3]));
    let signs = signs(&packing.encoding);
    let way = |axis: usize, ways: [&'static str; 2]| ways[usize::from(signs[axis] < 0.0)];
    packing.details["convention"] = json!({
        "r": way(0, ["right", "left"]),
        "g": way(1, ["up", "down"]),
        "b": way(2, ["out", "in"]),
        "normal": "2 * texel - 1",
    });
    packing
}

/// From `normals` on the world's axes to texels from 0 to 1.
pub(super) fn texels(normals: &Field, encoding: &Encoding) -> Field {
    let signs = signs(encoding);
    normals.map(|normal| {
        let tangent = signs * Vec3::new(normal[0], -normal[2], normal[1]);
        // Zero lies between two codes. Rounding noise must not choose between them.
        let snapped = tangent.map(|part| if part.abs() < 1e-4 { 0.0 } else { part });
        (0.5 + snapped / 2.0).to_array()
    })
}
