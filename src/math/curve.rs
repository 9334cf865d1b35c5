//! Cubic curves, flattened to lines.

use glam::DVec2;

/// A cubic Bézier segment's control points.
pub(crate) type Cubic = [DVec2; 4];

/// The segments of a Bézier path of 3n + 1 points. Two points make a line, and three a quadratic.
pub(crate) fn bezier(points: &[DVec2]) -> Option<Vec<Cubic>> {
    match *points {
        [start, end] => Some(vec![[start, start.lerp(end, 1.0 / 3.0), start.lerp(end, 2.0 / 3.0), end]]),
        [start, pull, end] => Some(vec![[start, start.lerp(pull, 2.0 / 3.0), end.lerp(pull, 2.0 / 3.0), end]]),
        _ if points.len() % 3 == 1 => Some(points.windows(4).step_by(3).map(|p| [p[0], p[1], p[2], p[3]]).collect()),
        _ => None,
    }
}

/// The centripetal Catmull-Rom spline through `points`, which has no cusp or loop within a segment
/// (Yuksel, Schaefer and Keyser, 2011). It is closed if the last point is the first.
pub(crate) fn catmull_rom(points: &[DVec2]) -> Vec<Cubic> {
    let mut points = points.to_vec();
    points.dedup();
    let count = points.len();
    if count < 2 {
        return Vec::new();
    }
    let (before, after) = if points[0] == points[count - 1] {
        (points[count - 2], points[1])
    } else {
        (2.0 * points[0] - points[1], 2.0 * points[count - 1] - points[count - 2])
    };
    let handle = |behind: DVec2, at: DVec2, ahead: DVec2| {
        let (back, forward) = (at.distance(behind).sqrt(), at.distance(ahead).sqrt());
        at + ((at - behind) * (forward * forward) + (ahead - at) * (back * back)) / (3.0 * back * (back + forward))
    };
    let padded = [&[before], &points[..], &[after]].concat();
    padded.windows(4).map(|p| [p[1], handle(p[0], p[1], p[2]), handle(p[3], p[2], p[1]), p[2]]).collect()
}

/// Points along the path, about `spacing` apart or closer, each with its unit tangent.
pub(crate) fn flatten(path: &[Cubic], spacing: f64) -> Vec<(DVec2, DVec2)> {
    let mut points = Vec::new();
    for &[a, b, c, d] in path {
        let hull = a.distance(b) + b.distance(c) + c.distance(d);
        let steps = (hull / spacing).ceil().clamp(16.0, 4096.0) as u32;
        for step in 0..=steps {
            // De Casteljau's construction. A handle on its end point leaves no tangent there.
            let t = f64::from(step) / f64::from(steps);
            let middle = b.lerp(c, t);
            let (from, to) = (a.lerp(b, t).lerp(middle, t), middle.lerp(c.lerp(d, t), t));
            points.push((from.lerp(to, t), (to - from).normalize_or_zero()));
        }
    }
    points
}

#[cfg(test)]
mod tests {
    use glam::dvec2;

    use super::*;

    #[test]
    fn evenly_spaced_catmull_rom_has_the_classic_tangent() {
        let points = [dvec2(0.0, 0.0), dvec2(3.0, 4.0), dvec2(8.0, 4.0), dvec2(8.0, 9.0)];
        let [start, handle, ..] = catmull_rom(&points)[1];
        assert!((3.0 * (handle - start)).abs_diff_eq((points[2] - points[0]) / 2.0, 1e-12));
    }

    #[test]
    fn a_quadratic_bezier_is_its_parabola() {
        let path = bezier(&[dvec2(-1.0, 1.0), dvec2(0.0, -1.0), dvec2(1.0, 1.0)]).unwrap();
        for (point, tangent) in flatten(&path, 0.1) {
            assert!((point.y - point.x * point.x).abs() < 1e-12);
            assert!((tangent.y / tangent.x - 2.0 * point.x).abs() < 1e-12);
        }
    }
}
