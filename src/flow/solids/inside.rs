//! Which nodes of a lattice a mesh encloses, by rays that vote (Nooruddin and Turk, "Simplification and
//! Repair of Polygonal Models Using Volumetric Techniques", 2003).
//!
//! Three rays pass through each node, one along each axis. A ray that enters the mesh more often than
//! it leaves has gone through a hole, and abstains.

use glam::{DVec2, DVec3, USizeVec3};

use crate::math::crosses_ray;
use crate::{Result, check};

/// The rays may disagree, or all abstain, at this share of the nodes inside.
const MAX_DOUBT: f64 = 0.25;

pub(super) struct Inside {
    /// With x fastest.
    pub nodes: Vec<bool>,
    /// The largest share, on any axis, of the rays that meet the mesh and abstain.
    pub open_share: f64,
}

#[derive(Clone, Copy, Default)]
struct Votes {
    inside: u8,
    outside: u8,
}

/// Where a ray meets a triangle, and whether that faces along the ray.
type Crossing = (f64, bool);

/// The `triangles` are in nodes from the first.
pub(super) fn inside(triangles: &[[DVec3; 3]], size: USizeVec3) -> Result<Inside> {
    let strides = [1, size.x, size.x * size.y];
    let mut votes = vec![Votes::default(); size.element_product()];
    let mut open_share = 0f64;
    for axis in 0..3 {
        let [next, last] = [(axis + 1) % 3, (axis + 2) % 3];
        let mut met = 0;
        let mut open = 0;
        let mut rays = cast(triangles, size, axis);
        let is_oriented = is_oriented(&rays);
        for (ray, crossings) in rays.iter_mut().enumerate() {
            met += usize::from(!crossings.is_empty());
            let first = ray % size[next] * strides[next] + ray / size[next] * strides[last];
            let nodes = votes[first..]
                .iter_mut()
                .step_by(strides[axis])
                .take(size[axis]);
            open += usize::from(!vote(crossings, is_oriented, nodes));
        }
        open_share = open_share.max(open as f64 / met.max(1) as f64);
    }

    let mut nodes = Vec::with_capacity(votes.len());
    let mut doubtful = 0;
    for Votes { inside, outside } in votes {
        doubtful += usize::from((inside > 0) == (outside > 0));
        let is_inside = match inside + outside {
            0 => nodes.last() == Some(&true),
            _ => inside >= outside,
        };
        nodes.push(is_inside);
    }
    let enclosed = nodes.iter().filter(|&&is_inside| is_inside).count();
    check::that(
        enclosed > 0,
        "mesh",
        "encloses nothing: it is an open sheet, or is thinner than a cell. Give it a thickness, or raise \
         its resolution",
    )?;
    check::that(
        doubtful as f64 <= MAX_DOUBT * enclosed as f64,
        "mesh",
        format_args!(
            "is too open to have an inside: {:.0}% of the rays along one axis pass through a hole. Close \
             its largest holes",
            100.0 * open_share
        ),
    )?;
    Ok(Inside { nodes, open_share })
}

/// The crossings of each ray along `axis`.
fn cast(triangles: &[[DVec3; 3]], size: USizeVec3, axis: usize) -> Vec<Vec<Crossing>> {
    let [next, last] = [(axis + 1) % 3, (axis + 2) % 3];
    let mut rays = vec![Vec::new(); size[next] * size[last]];
    for corners in triangles {
        let normal = (corners[1] - corners[0]).cross(corners[2] - corners[0]);
        let [a, b, c] = corners.map(|corner| DVec2::new(corner[next], corner[last]));
        let low = a.min(b).min(c).ceil().as_usizevec2();
        let high = a.max(b).max(c).as_usizevec2();
        for (x, y) in (low.y..=high.y).flat_map(|y| (low.x..=high.x).map(move |x| (x, y))) {
            let ray = DVec2::new(x as f64, y as f64);
            let is_hit = crosses_ray(a, b, ray) ^ crosses_ray(b, c, ray) ^ crosses_ray(c, a, ray);
            if is_hit && normal[axis] != 0.0 {
                let rise = (ray - a).dot(DVec2::new(normal[next], normal[last])) / normal[axis];
                rays[y * size[next] + x].push((corners[0][axis] - rise, normal[axis] > 0.0));
            }
        }
    }
    rays
}

fn turn(crossing: &Crossing) -> i32 {
    if crossing.1 { 1 } else { -1 }
}

fn is_balanced(crossings: &[Crossing]) -> bool {
    crossings.iter().map(turn).sum::<i32>() == 0
}

/// Whether the faces point one way, as nine in ten of the rays that pass no hole find.
fn is_oriented(rays: &[Vec<Crossing>]) -> bool {
    let whole = rays
        .iter()
        .filter(|ray| !ray.is_empty() && ray.len() % 2 == 0);
    10 * whole.clone().filter(|ray| !is_balanced(ray)).count() <= whole.count()
}

/// Gives whether the ray voted. It goes by the winding number, so that parts may overlap. If the faces
/// point both ways, it goes by parity.
fn vote<'a>(
    crossings: &mut [Crossing],
    is_oriented: bool,
    nodes: impl Iterator<Item = &'a mut Votes>,
) -> bool {
    if crossings.len() % 2 == 1 {
        return false;
    }
    crossings.sort_by(|a, b| a.0.total_cmp(&b.0));
    let is_oriented = is_oriented && is_balanced(crossings);
    let mut ahead = crossings.iter().peekable();
    let mut winding = 0;
    for (node, votes) in nodes.enumerate() {
        while let Some(crossing) = ahead.next_if(|crossing| crossing.0 < node as f64) {
            winding += turn(crossing);
        }
        let is_inside = if is_oriented {
            winding != 0
        } else {
            winding % 2 != 0
        };
        votes.inside += u8::from(is_inside);
        votes.outside += u8::from(!is_inside);
    }
    true
}
