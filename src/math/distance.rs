//! The signed distance to the edge of a mask, to a fraction of a texel.

use glam::{Vec2, vec2};

use super::{Plane, SIDES, smoothstep};

/// The distance from each texel's centre to where `coverage` crosses a half: negative on the
/// covered side, and at most `limit` in size. `texel` is a texel's sides.
pub(crate) fn signed_distance(coverage: &Plane<f32>, texel: Vec2, limit: f32) -> Plane<f32> {
    let at_edge = coverage.like_rows(|y, at_edge: &mut [bool]| {
        let [above, row, below] = [-1, 0, 1].map(|step| coverage.row_beside(y, step));
        let differs = |x: usize, left: usize, right: usize| {
            let here = is_covered(row[x]);
            [above[x], below[x], row[left], row[right]]
                .iter()
                .fold(false, |any, &it| any | (is_covered(it) != here))
        };
        for x in 1..row.len() - 1 {
            at_edge[x] = differs(x, x - 1, x + 1);
        }
        for x in [0, row.len() - 1] {
            let [left, right] = coverage.columns_beside(x);
            at_edge[x] = differs(x, left, right);
        }
    });
    let mut distance = coverage.like_rows(|y, distance| {
        for (x, (distance, &at_edge)) in distance.iter_mut().zip(at_edge.row(y)).enumerate() {
            *distance = if at_edge {
                edge_distance(coverage, (x, y), texel).min(limit)
            } else {
                limit
            };
        }
    });
    // A front that crosses a wrapping edge needs a second round.
    for _ in 0..if coverage.wraps { 2 } else { 1 } {
        for direction in [(false, false), (true, false), (true, true), (false, true)] {
            sweep(&mut distance, &at_edge, texel, direction);
        }
    }
    distance.update_rows(|y, distances| {
        for (distance, &coverage) in distances.iter_mut().zip(coverage.row(y)) {
            *distance = if is_covered(coverage) {
                -*distance
            } else {
                *distance
            };
        }
    });
    distance
}

fn is_covered(coverage: f32) -> bool {
    coverage >= 0.5
}

/// The distance to the edge if it passes between this texel and a neighbour, and otherwise
/// infinity.
fn edge_distance(coverage: &Plane<f32>, cell: (usize, usize), texel: Vec2) -> f32 {
    let here = coverage[cell];
    let mut nearest = f32::INFINITY;
    for (dx, dy) in SIDES {
        let there = coverage.beside(cell, (dx, dy));
        if is_covered(there) != is_covered(here) {
            let (along, across) = if dx == 0 {
                (texel.y, texel.x)
            } else {
                (texel.x, texel.y)
            };
            let flank = |side: isize| {
                coverage.beside(cell, (side * dy, side * dx))
                    + coverage.beside(cell, (dx + side * dy, dy + side * dx))
            };
            let normal = vec2(
                (there - here) / along,
                (flank(1) - flank(-1)) / (4.0 * across),
            )
            .normalize();
            // Never zero, so that the sign survives.
            nearest =
                nearest.min(((0.5 - here) / (there - here)).max(1e-3) * along * normal.x.abs());
        }
    }
    nearest
}

/// One pass of the fast sweeping method (Zhao, 2005).
fn sweep(
    distance: &mut Plane<f32>,
    at_edge: &Plane<bool>,
    texel: Vec2,
    (leftward, upward): (bool, bool),
) {
    let width = distance.width;
    let height = distance.height;
    let sides = texel.as_dvec2().into();
    let per_side = texel.recip();
    let mut behind = vec![0.0; width];
    for row in 0..height {
        let y = if upward { height - 1 - row } else { row };
        behind.copy_from_slice(distance.row_beside(y, if upward { 1 } else { -1 }));
        let mut last = distance.get(if leftward { width as isize } else { -1 }, y as isize);
        let texels = distance.texels[y * width..][..width]
            .iter_mut()
            .zip(&behind)
            .zip(at_edge.row(y));
        let visit = |((held, &above), &at_edge): ((&mut f32, &f32), &bool)| {
            if (last < *held || above < *held)
                && may_arrive_before([last, above], per_side, *held)
                && !at_edge
            {
                let arrives = arrival([last.into(), above.into()], sides) as f32;
                // A branch and not a minimum, so that the next texel need not wait for this one's
                // root.
                if arrives < *held {
                    *held = arrives;
                }
            }
            last = *held;
        };
        if leftward {
            texels.rev().for_each(visit)
        } else {
            texels.for_each(visit)
        }
    }
}

/// Whether the [`arrival`] can be sooner than `time`: the slope up to it is then steeper than one.
/// It takes no root.
#[inline(always)]
fn may_arrive_before(neighbours: [f32; 2], per_side: Vec2, time: f32) -> bool {
    let rise = |earlier: f32| if earlier < time { time - earlier } else { 0.0 };
    let a = rise(neighbours[0]) * per_side.x;
    let b = rise(neighbours[1]) * per_side.y;
    a * a + b * b > 0.9999
}

/// When a front reaches a cell, given when it reached the earlier neighbour on each axis and how
/// long it takes to cross the cell on each: the upwind solution of |∇T| = 1.
#[inline]
pub(crate) fn arrival([a, b]: [f64; 2], [across_a, across_b]: [f64; 2]) -> f64 {
    if a + across_a <= b || b + across_b <= a {
        return (a + across_a).min(b + across_b);
    }
    let p = across_a * across_a;
    let q = across_b * across_b;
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
        [(1, 0), (0, 1)]
            .into_iter()
            .any(|(dx, dy)| changes_side(cell, (dx, dy)) && changes_side(cell, (-dx, -dy)))
    };
    let is_feature = |cell| (blurred[cell] - distance[cell]).abs() > 0.55 * texel || is_thin(cell);
    let features = distance.like_rows(|y, features| {
        for (x, _) in distance
            .row(y)
            .iter()
            .enumerate()
            .filter(|(_, exact)| exact.abs() < texel)
        {
            features[x] = f32::from(is_feature((x, y)));
        }
    });
    let near_feature = features.blurred(2);
    let mut change = blurred;
    change.update_rows(|y, row| {
        row.iter_mut()
            .zip(distance.row(y))
            .for_each(|(blurred, exact)| *blurred -= exact)
    });
    // A blur also shrinks every island, by its curvature. That part of the change is smooth, and is
    // taken out.
    let shrinkage = change.blurred(2);
    let mut smoothed = features;
    smoothed.update_rows(|y, smoothed| {
        let [exact, change, shrinkage, near_feature] =
            [distance, &change, &shrinkage, &near_feature].map(|it| it.row(y));
        for x in 0..smoothed.len() {
            let smooth = exact[x]
                + (change[x] - shrinkage[x]) * (1.0 - smoothstep(0.0, 0.03, near_feature[x]));
            smoothed[x] = (smooth * 1f32.copysign(exact[x]))
                .max(exact[x].abs().min(0.02 * texel))
                .copysign(exact[x]);
        }
    });
    smoothed
}

/// Rounds off the creases where two edges are equally near, out to `reach`. The blur widens with
/// the distance, so that the edge itself does not move.
pub(crate) fn without_creases(mut distance: Plane<f32>, texel: f32, reach: f32) -> Plane<f32> {
    let widest = (reach / texel / 2.0).min(distance.width.max(distance.height) as f32);
    for radius in (0..)
        .map(|power| 1usize << power)
        .take_while(|&radius| radius as f32 <= widest)
    {
        let blurred = distance.blurred(radius);
        let span = radius as f32 * texel;
        distance.update_rows(|y, row| {
            for (held, blurred) in row.iter_mut().zip(blurred.row(y)) {
                *held += (blurred - *held) * smoothstep(span, 4.0 * span, *held);
            }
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
