//! Triangles to pixels, with a depth buffer.

use glam::{Vec2, Vec3, Vec3Swizzles, Vec4};

use crate::math::Plane;

/// For each pixel, the nearest surface's depth and attributes; a depth of `f32::MAX` is none.
pub(super) type Target = Plane<(f32, Vec4)>;

/// Draws a triangle whose corners are a pixel position with a depth, and attributes. They are
/// interpolated on the screen, which serves for triangles a few pixels wide.
pub(super) fn draw(target: &mut Target, corners: [(Vec3, Vec4); 3]) {
    // Only a sea that is torn to pieces has triangles this large, and they would take for ever.
    draw_up_to(target.width as f32 / 16.0, target, corners);
}

/// The same, unless it is more than `max_side` pixels wide or high.
pub(super) fn draw_up_to(max_side: f32, target: &mut Target, corners: [(Vec3, Vec4); 3]) {
    let [a, b, c] = corners.map(|corner| corner.0.xy());
    let area = (b - a).perp_dot(c - a);
    if area == 0.0 || corners.iter().any(|corner| corner.0.z <= 0.0) {
        return;
    }
    // Casts saturate, which clips to the left and the top.
    let low = a.min(b).min(c) + 0.5;
    let high = a.max(b).max(c) + 0.5;
    if (high - low).max_element() > max_side {
        return;
    }
    for y in low.y as usize..(high.y as usize).min(target.height) {
        for x in low.x as usize..(high.x as usize).min(target.width) {
            let pixel = Vec2::new(x as f32, y as f32) + 0.5;
            let weights = Vec3::new(
                (c - b).perp_dot(pixel - b),
                (a - c).perp_dot(pixel - c),
                (b - a).perp_dot(pixel - a),
            ) / area;
            let depth = weights.dot(corners.map(|corner| corner.0.z).into());
            if weights.min_element() >= -1e-4 && depth < target[(x, y)].0 {
                target[(x, y)] = (
                    depth,
                    corners[0].1 * weights.x + corners[1].1 * weights.y + corners[2].1 * weights.z,
                );
            }
        }
    }
}
