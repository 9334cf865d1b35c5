//! How particles move, and where they start.

use glam::{DVec3, Vec3Swizzles};
use rayon::prelude::*;

use crate::flow::reference::walls;
use crate::math::hash::{Key, Stream};
use crate::{Error, Flow, Result, Samples, Shape, check};

const MOST_PARTICLES: u64 = 1 << 28;
/// An emitter gives up after this many draws for one particle.
const MOST_DRAWS: u64 = 50_000;

/// A recipe's `[particles]` table.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "files", derive(serde::Deserialize), serde(default, deny_unknown_fields))]
#[non_exhaustive]
pub struct ParticleSpec {
    /// How they respond to the flow.
    pub motion: Motion,
    /// The fixed time step, in seconds.
    pub step: f64,
    /// How a step is taken.
    pub integrator: Integrator,
    /// What the grid's edge does.
    pub bounds: Bounds,
    /// Where they start.
    pub emitter: Vec<Emitter>,
}

impl Default for ParticleSpec {
    fn default() -> Self {
        Self {
            motion: Motion::Tracer,
            step: 1.0 / 60.0,
            integrator: Integrator::Midpoint,
            bounds: Bounds::None,
            emitter: Vec::new(),
        }
    }
}

/// How particles respond to the flow.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "files", derive(serde::Deserialize), serde(rename_all = "kebab-case"))]
#[non_exhaustive]
pub enum Motion {
    /// They go where the flow goes.
    #[default]
    Tracer,
}

/// How a step is taken.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "files", derive(serde::Deserialize), serde(rename_all = "kebab-case"))]
#[non_exhaustive]
pub enum Integrator {
    /// One look at the flow; first order. Particles spiral out of whirlpools.
    Euler,
    /// Two looks; second order.
    #[default]
    Midpoint,
    /// Four looks; fourth order.
    Rk4,
}

/// What the grid's edge does to a particle.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "files", derive(serde::Deserialize), serde(rename_all = "kebab-case"))]
#[non_exhaustive]
pub enum Bounds {
    /// Nothing.
    #[default]
    None,
    /// It stops there.
    Clamp,
    /// It comes back on the other side.
    Wrap,
    /// It ends, and reads as NaN from then on.
    Kill,
}

/// Particles that start at time zero, spread evenly over the water in a region.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Emitter {
    /// Where.
    pub region: Region,
    /// How many.
    pub count: u64,
}

impl Emitter {
    /// `count` particles in `region`.
    pub fn new(region: Region, count: u64) -> Self {
        Self { region, count }
    }
}

/// Where an emitter puts its particles, in metres.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Region {
    /// The whole grid.
    Everywhere,
    /// A shape, on a 2D grid.
    Shape(Shape),
    /// A ball, in a volume.
    Sphere {
        /// Its centre.
        center: DVec3,
        /// Its radius.
        radius: f64,
    },
    /// A box, in a volume.
    Box {
        /// Its lowest corner.
        min: DVec3,
        /// Its highest corner.
        max: DVec3,
    },
}

impl ParticleSpec {
    /// The emitters' starting points, in order. They depend on the flow's seed.
    ///
    /// # Errors
    /// If an emitter does not suit the grid or holds no water, or there are over 2²⁸ particles.
    pub fn emit(&self, flow: &Flow) -> Result<Samples<'static>> {
        let total = self.emitter.iter().fold(0u64, |total, emitter| total.saturating_add(emitter.count));
        check::that(
            total <= MOST_PARTICLES,
            "particles.emitter",
            format_args!("asks for {total} particles; the most is 2^28"),
        )?;
        let mut keys = (0..).map(|index| Key::new(flow.0.seed, Stream::Emitter).with(index));
        let points = check::each("particles.emitter", &self.emitter, |emitter| {
            emitter.emit(flow, keys.next().expect("endless"))
        })?;
        Ok(Samples::of_coordinates(points.concat(), flow.grid().dimensions()))
    }
}

impl Emitter {
    fn emit(&self, flow: &Flow, key: Key) -> Result<Vec<f64>> {
        let ((low, high), dimensions) = (self.region.bounds(flow)?, flow.grid().dimensions());
        let mut coordinates = vec![0.0; self.count as usize * dimensions];
        coordinates.par_chunks_mut(dimensions).enumerate().try_for_each(|(particle, out)| {
            let draw = |attempt| {
                let key = key.with(particle as u64).with(attempt);
                low + (high - low) * DVec3::from([0, 1, 2].map(|axis| key.with(axis).unit()))
            };
            let fits = |&point: &DVec3| {
                self.region.holds(point) && walls(&flow.0, point).is_none_or(|near| near.distance > 0.0)
            };
            let point = (0..MOST_DRAWS)
                .map(draw)
                .find(fits)
                .ok_or_else(|| Error::input("", "is on land; move it into the water"))?;
            out.copy_from_slice(&point.to_array()[..dimensions]);
            Ok(())
        })?;
        Ok(coordinates)
    }
}

impl Region {
    /// Checks it, and gives the box around it.
    fn bounds(&self, flow: &Flow) -> Result<(DVec3, DVec3)> {
        let grid = flow.grid();
        let needs = |dimensions, fix: &str| check::that(grid.dimensions() == dimensions, "", fix);
        match *self {
            Self::Everywhere => Ok((grid.origin(), grid.origin() + grid.extent())),
            Self::Shape(ref shape) => {
                needs(2, "is flat; in a volume, use sphere or box")?;
                shape.check()?;
                Ok((shape.bounds().0.extend(0.0), shape.bounds().1.extend(0.0)))
            }
            Self::Sphere { center, radius } => {
                needs(3, "is a sphere; on a 2D grid, use circle")?;
                check::coordinates("sphere.center", &center.to_array())?;
                check::length("sphere.radius", radius).map(|()| (center - radius, center + radius))
            }
            Self::Box { min, max } => {
                needs(3, "is a box; on a 2D grid, use rect")?;
                check::coordinates("box", &[min.to_array(), max.to_array()].concat())?;
                check::that(min.cmple(max).all(), "box.max", "must not be below min").map(|()| (min, max))
            }
        }
    }

    /// Whether a point of its box is in it.
    fn holds(&self, point: DVec3) -> bool {
        match self {
            Self::Everywhere | Self::Box { .. } => true,
            Self::Shape(shape) => shape.distance(point.xy()) <= 0.0,
            Self::Sphere { center, radius } => point.distance(*center) <= *radius,
        }
    }
}
