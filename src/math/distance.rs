//! The signed distance to the edge of a mask, to a fraction of a texel.

use glam::{Vec2, vec2};

use super::{Plane, SIDES, smoothstep};

/// The distance from each texel's centre to where `coverage` crosses a half: negative on the
/// covered side, and at most `limit` in size. `texel` is a texel's sides.
pub(crate) fn signed_distance(coverage: &Plane<f32>, texel: Vec2, limit: f32) -> Plane<f32> {
    let at_edge = coverage.like(|x, y| edge_distance(coverage, (x, y), texel));
    let mut distance = at_edge.map(|distance| distance.min(limit));
    // A front that crosses a wrapping edge needs a second round.
    for _ in 0..if coverage.wraps { 2 } else { 1 } {
        for direction in [(false, false), (true, false), (true, true), (false, true)] {
            sweep(&mut distance, &at_edge, texel, direction);
        }
    }
    distance.like(|x, y| if is_covered(coverage[(x, y)]) { -distance[(x, y)] } else { distance[(x, y)] })
}

fn is_covered(coverage: f32) -> bool {
    coverage >= 0.5
}

/// The distance to the edge if it passes between this texel and a neighbour, and otherwise infinity.
fn edge_distance(coverage: &Plane<f32>, cell: (usize, usize), texel: Vec2) -> f32 {
    let here = coverage[cell];
    let mut nearest = f32::INFINITY;
    for (dx, dy) in SIDES {
        let there = coverage.beside(cell, (dx, dy));
        if is_covered(there) != is_covered(here) {
            let (along, across) = if dx == 0 { (texel.y, texel.x) } else { (texel.x, texel.y) };
            let flank = |side: isize| {
                coverage.beside(cell, (side * dy, side * dx)) + coverage.beside(cell, (dx + side * dy, dy + side * dx))
            };
            let normal = vec2((there - here) / along, (flank(1) - flank(-1)) / (4.0 * across)).normalize();
            // Never zero, so that the sign survives.
            nearest = nearest.min(((0.5 - here) / (there - here)).max(1e-3) * along * normal.x.abs());
        }
    }
    nearest
}

/// One pass of the fast sweeping method (Zhao, 2005).
fn sweep(distance: &mut Plane<f32>, at_edge: &Plane<f32>, texel: Vec2, (leftward, upward): (bool, bool)) {
    let (width, height) = (distance.width, distance.height);
    for row in 0..height {
        let y = if upward { height - 1 - row } else { row };
        let behind = distance.resolve(0, y as isize + if upward { 1 } else { -1 }).1;
        let mut last = distance.get(if leftward { width as isize } else { -1 }, y as isize);
        for column in 0..width {
            let x = if leftward { width - 1 - column } else { column };
            let (held, above) = (distance[(x, y)], distance[(x, behind)]);
            if last.min(above) < held && at_edge[(x, y)].is_infinite() {
                distance[(x, y)] = held.min(arrival([last.into(), above.into()], texel.as_dvec2().into()) as f32);
            }
            last = distance[(x, y)];
        }
    }
}

/// When a front reaches a cell, given when it reached the earlier neighbour on each axis and how
/// long it takes to cross the cell on each: the upwind solution of |∇T| = 1.
#[inline]
pub(crate) fn arrival([a, b]: [f64; 2], [across_a, across_b]: [f64; 2]) -> f64 {
    if a + across_a <= b || b + across_b <= a {
        return (a + across_a).min(b + across_b);
    }
    let (p, q) = (across_a * across_a, across_b * across_b);
    (a * q + b * p + across_a * across_b * (p + q - (a - b) * (a - b)).sqrt()) / (p + q)
}

/// Irons the texel staircase out of a distance's zero line. No texel changes side, and corners and
/// thin features, which a blur would move by more than a staircase is deep, stay as they are.
pub(crate) fn without_staircase(distance: &Plane<f32>, texel: f32) -> Plane<f32> {
    let blurred = distance.blurred(2);
    let changes_side = |cell, (dx, dy): (isize, isize)| {
        (1..=2).any(|far| distance.beside(cell, (far * dx, far * dy)) * distance[cell] < 0.0)
    };
    let is_thin = |cell| {
        [(1, 0), (0, 1)].into_iter().any(|(dx, dy)| changes_side(cell, (dx, dy)) && changes_side(cell, (-dx, -dy)))
    };
    let is_feature =
        |cell| distance[cell].abs() < texel && ((blurred[cell] - distance[cell]).abs() > 0.55 * texel || is_thin(cell));
    let near_feature = distance.like(|x, y| f32::from(is_feature((x, y)))).blurred(2);
    // A blur also shrinks every island, by its curvature. That part of the change is smooth, and is taken out.
    let shrinkage = distance.like(|x, y| blurred[(x, y)] - distance[(x, y)]).blurred(2);
    distance.like(|x, y| {
        let exact = distance[(x, y)];
        let smooth =
            exact + (blurred[(x, y)] - exact - shrinkage[(x, y)]) * (1.0 - smoothstep(0.0, 0.03, near_feature[(x, y)]));
        (smooth * exact.signum()).max(exact.abs().min(0.02 * texel)).copysign(exact)
    })
}

/// Rounds off the creases where two edges are equally near, out to `reach`. The blur widens with
/// the distance, so that the edge itself does not move.
pub(crate) fn without_creases(mut distance: Plane<f32>, texel: f32, reach: f32) -> Plane<f32> {
    let widest = (reach / texel / 2.0).min(distance.width.max(distance.height) as f32);
    for radius in (0..).map(|power| 1usize << power).take_while(|&radius| radius as f32 <= widest) {
        let (blurred, span) = (distance.blurred(radius), radius as f32 * texel);
        distance = distance.like(|x, y| {
            let held = distance[(x, y)];
            held + (blurred[(x, y)] - held) * smoothstep(span, 4.0 * span, held)
        });
    }
    distance
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hard_edged_disc_gives_the_distance_to_its_circle() {
        let exact = |x: usize, y: usize| vec2(x as f32 - 63.3, y as f32 - 64.1).length() - 40.0;
        let disc = Plane::from_fn(128, 128, false, |x, y| f32::from(exact(x, y) < 0.0));
        let distance = without_staircase(&signed_distance(&disc, Vec2::ONE, 20.0), 1.0);
        for (x, y) in disc.cells().filter(|&(x, y)| exact(x, y).abs() < 10.0) {
            // Hard edges say where the circle is only to half a texel.
            assert!((distance[(x, y)] - exact(x, y)).abs() < 0.5, "at {x}, {y}");
            assert_eq!(distance[(x, y)] < 0.0, exact(x, y) < 0.0);
        }
    }
}
