//! An outline or a surface that particles are born on, evenly by length or by area. The WGSL twin is
//! `on_shell` in `shaders/kernels/birth.wgsl`.

use glam::{DVec2, DVec3};

use super::Region;
use super::space::Space;
use crate::math::hash::CounterRng;
use crate::{Error, Result, Shape, check};

/// A facet's index must be exact in an `f32`.
const MAX_FACETS: usize = 1 << 22;

/// Its lengths are measured from its region's origin, on the particles' axes.
#[derive(Debug)]
pub(super) enum Shell {
    /// A circle or a sphere.
    Round {
        radius: f64,
        dimensions: usize,
    },
    Facets(Vec<Facet>),
}

/// A triangle or, if its second edge is zero, a segment.
#[derive(Clone, Copy, Debug)]
pub(super) struct Facet {
    pub corner: DVec3,
    pub edges: [DVec3; 2],
    pub normal: DVec3,
    /// For the alias method (Walker, 1977): a draw that lands on this facet keeps it with this chance,
    /// and otherwise takes the `alias`.
    pub chance: f32,
    pub alias: u32,
}

impl Shell {
    /// The region must have been checked, and `origin` is its middle.
    pub(super) fn new(region: &Region, origin: DVec3, space: Space) -> Result<Self> {
        let triangle = |corners: [DVec3; 3]| {
            let [a, b, c] = corners;
            // The particles' axes may be a mirror image of the world's.
            let area = space.inward((b - a).cross(c - a));
            Facet::new(
                space.inward(a) - origin,
                [b - a, c - a].map(|edge| space.inward(edge)),
                area,
            )
        };
        let facets: Vec<_> = match region {
            Region::Shape(Shape::Circle(circle)) => {
                return Ok(Self::Round {
                    radius: circle.radius,
                    dimensions: 2,
                });
            }
            Region::Sphere(sphere) => {
                return Ok(Self::Round {
                    radius: sphere.radius,
                    dimensions: 3,
                });
            }
            Region::Shape(shape) => segments(&shape.outline().0, origin.truncate()),
            Region::Box(block) => faces(block.min, block.max).map(triangle).collect(),
            Region::Mesh(mesh) => mesh.triangles().iter().copied().map(triangle).collect(),
            _ => {
                return Err(Error::input(
                    "shell",
                    "is for a circle, a rect, a polygon, a sphere or a box",
                ));
            }
        };
        let facets: Vec<_> = facets.into_iter().filter(|(_, size)| *size > 0.0).collect();
        check::that(
            !facets.is_empty(),
            "shell",
            "has no area; give the box two sides that are above 0",
        )?;
        let problem = format_args!("has {} triangles; the most is {MAX_FACETS}", facets.len());
        check::that(facets.len() <= MAX_FACETS, "mesh", problem)?;
        Ok(Self::Facets(with_aliases(facets)))
    }

    /// A place on it, and the outward normal there.
    pub(super) fn draw(&self, rng: CounterRng) -> (DVec3, DVec3) {
        let facets = match *self {
            Self::Round { radius, dimensions } => {
                let normal = rng.direction(dimensions);
                return (radius * normal, normal);
            }
            Self::Facets(ref facets) => facets,
        };
        let [mut u, mut v, keeping] = rng.in_cube().to_array();
        let mut facet = facets[rng.with(3).0 as usize % facets.len()];
        if keeping >= f64::from(facet.chance) {
            facet = facets[facet.alias as usize];
        }
        // The far half of a parallelogram is turned onto the triangle.
        if facet.edges[1] != DVec3::ZERO && u > 1.0 - v {
            (u, v) = (1.0 - u, 1.0 - v);
        }
        (
            facet.corner + u * facet.edges[0] + v * facet.edges[1],
            facet.normal,
        )
    }
}

impl Facet {
    /// The facet and its size, which is the length of the `outward` vector.
    fn new(corner: DVec3, edges: [DVec3; 2], outward: DVec3) -> (Self, f64) {
        let normal = outward.normalize_or_zero();
        (
            Self {
                corner,
                edges,
                normal,
                chance: 1.0,
                alias: 0,
            },
            outward.length(),
        )
    }
}

/// The sides of a polygon, whichever way it runs.
fn segments(vertices: &[DVec2], origin: DVec2) -> Vec<(Facet, f64)> {
    let ends = vertices.iter().zip(vertices.iter().cycle().skip(1));
    let sides = ends.map(|(start, end)| (start - origin, end - start));
    let turning = sides
        .clone()
        .map(|(start, side)| start.perp_dot(side))
        .sum::<f64>()
        .signum();
    let segment = |(start, side): (DVec2, DVec2)| {
        Facet::new(
            start.extend(0.0),
            [side.extend(0.0), DVec3::ZERO],
            (-turning * side.perp()).extend(0.0),
        )
    };
    sides.map(segment).collect()
}

/// A box's twelve triangles.
fn faces(low: DVec3, high: DVec3) -> impl Iterator<Item = [DVec3; 3]> {
    (0..3).flat_map(move |axis| {
        let [a, b] = [1, 2].map(|step| (high - low) * DVec3::AXES[(axis + step) % 3]);
        [
            [low, low + b, low + a],
            [low + a + b, low + a, low + b],
            [high, high - a, high - b],
            [high - a - b, high - b, high - a],
        ]
    })
}

/// Each facet that is smaller than the mean is topped up from one that is larger (Vose, 1991).
fn with_aliases(sized: Vec<(Facet, f64)>) -> Vec<Facet> {
    let (mut facets, mut shares): (Vec<_>, Vec<_>) = sized.into_iter().unzip();
    let mean = shares.iter().sum::<f64>() / shares.len() as f64;
    shares.iter_mut().for_each(|share| *share /= mean);
    let (mut small, mut large): (Vec<_>, Vec<_>) =
        (0..shares.len()).partition(|&index| shares[index] < 1.0);
    while let (Some(index), Some(&donor)) = (small.pop(), large.last()) {
        facets[index].chance = shares[index] as f32;
        facets[index].alias = donor as u32;
        shares[donor] -= 1.0 - shares[index];
        if shares[donor] < 1.0 {
            small.extend(large.pop());
        }
    }
    facets
}
