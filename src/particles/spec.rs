//! How particles move.

use super::space::Space;
use super::{Emitter, Region};
use crate::builder::builders;
use crate::{Grid, Raster, Samples, Vector};

/// A recipe's `[particles]` table. The keys from `gravity` on are for inertial motion.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(
    feature = "files",
    derive(serde::Serialize, serde::Deserialize),
    serde(default, deny_unknown_fields)
)]
#[cfg_attr(all(test, feature = "files"), derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct ParticleSpec {
    /// How they respond to the flow.
    pub motion: Motion,
    /// The fixed time step, in seconds.
    pub step: f64,
    /// How the flow is read within a step.
    pub integrator: Integrator,
    /// What the grid's edge does.
    pub bounds: Bounds,
    /// Where and when they start.
    pub emitter: Vec<Emitter>,
    /// A steady acceleration, in m/s².
    pub gravity: Option<Vector>,
    /// The rate, a second, at which their velocity closes on the flow's. At 0 they ignore the flow.
    pub drag: f64,
    /// In m/s.
    pub max_speed: Option<f64>,
    /// The height of a floor, in metres.
    pub ground: Option<f64>,
    /// Heights in metres, stretched over the flow's ground, that particles with a height land on. A
    /// recipe gives its `[terrain]`.
    #[cfg_attr(feature = "files", serde(skip))]
    pub terrain: Option<Raster>,
    /// The share of its speed into a surface that a particle gets back, from 0 to 1.
    pub bounce: f64,
    /// Coulomb's coefficient, for impacts and for sliding.
    pub friction: f64,
    /// What the ocean's surface does.
    pub ocean: Splash,
    /// What the river's surface does. Particles that float on it ride its current, with or without
    /// drag.
    #[cfg_attr(feature = "files", serde(skip_serializing_if = "Splash::is_none"))]
    pub river: Splash,
    /// Kicks that all of them get.
    pub impulse: Vec<Impulse>,
}

impl Default for ParticleSpec {
    fn default() -> Self {
        Self {
            motion: Motion::Tracer,
            step: 1.0 / 60.0,
            integrator: Integrator::Midpoint,
            bounds: Bounds::None,
            emitter: Vec::new(),
            gravity: None,
            drag: 0.0,
            max_speed: None,
            ground: None,
            terrain: None,
            bounce: 0.0,
            friction: 0.0,
            ocean: Splash::None,
            river: Splash::None,
            impulse: Vec::new(),
        }
    }
}

impl ParticleSpec {
    /// The number of steps from time zero to `time`, to the nearest.
    ///
    /// # Errors
    /// If that is over 2²⁴, which would never seem to end.
    pub fn steps_to(&self, time: f64) -> crate::Result<u64> {
        let steps = time.max(0.0) / self.step;
        crate::clock::check_steps("time", steps).map(|()| steps.round() as u64)
    }

    /// A copy in which each stream with no lifetime and no duration stops at `time`, so that its
    /// particles can be counted.
    pub fn ending_by(&self, time: f64) -> Self {
        let mut spec = self.clone();
        for emitter in spec
            .emitter
            .iter_mut()
            .filter(|it| it.rate.is_some() && it.lifetime.is_none())
        {
            emitter
                .duration
                .get_or_insert((time - emitter.start).max(0.0));
        }
        spec
    }

    /// The same motion for one particle at each of `points`, in their order. They take the first
    /// emitter's velocity, lifetime and look, and the other emitters are left out.
    #[must_use]
    pub fn starting_at<'a>(&self, points: impl Into<Samples<'a>>) -> Self {
        let points = points.into().into_points().into_owned();
        let count = points.len() as u64;
        let region = Region::Points(points);
        let emitter = match self.emitter.first() {
            Some(first) => Emitter {
                region,
                shell: false,
                outward: 0.0,
                count,
                rate: None,
                capacity: None,
                duration: None,
                ..first.clone()
            },
            None => Emitter::burst(region, count),
        };
        Self {
            emitter: vec![emitter],
            ..self.clone()
        }
    }

    /// Whether they meet the ocean, or are thrown off it.
    pub fn needs_ocean(&self) -> bool {
        self.ocean != Splash::None || self.emitter.iter().any(|emitter| emitter.spray)
    }

    /// 3 if `grid` is a volume or anything about them has a height, and otherwise 2.
    pub fn dimensions(&self, grid: &Grid) -> usize {
        Space::new(self, grid).dimensions
    }

    /// Whether the flow moves them.
    pub(crate) fn is_carried(&self) -> bool {
        self.motion == Motion::Tracer || self.drag > 0.0 || self.river == Splash::Float
    }

    /// Whether a terrain would stop them on this grid: they must have momentum, and a height.
    pub(crate) fn meets_terrain(&self, grid: &Grid) -> bool {
        self.motion == Motion::Inertial && self.dimensions(grid) == 3
    }
}

/// How particles respond to the flow.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(
    feature = "files",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "kebab-case")
)]
#[cfg_attr(all(test, feature = "files"), derive(schemars::JsonSchema))]
#[non_exhaustive]
pub enum Motion {
    /// They go where the flow goes.
    #[default]
    Tracer,
    /// They have momentum, fall, and collide.
    Inertial,
}

/// How the flow is read within a step. Gravity, and drag toward a uniform flow, are exact in all
/// three.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(
    feature = "files",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "kebab-case")
)]
#[cfg_attr(all(test, feature = "files"), derive(schemars::JsonSchema))]
#[non_exhaustive]
pub enum Integrator {
    /// One sample of the flow a step; first order. Tracers spiral out of whirlpools.
    Euler,
    /// Two looks; second order.
    #[default]
    Midpoint,
    /// Four looks, or three with inertia; fourth order.
    Rk4,
}

/// What the grid's edge does to a particle.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(
    feature = "files",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "kebab-case")
)]
#[cfg_attr(all(test, feature = "files"), derive(schemars::JsonSchema))]
#[non_exhaustive]
pub enum Bounds {
    /// Nothing.
    #[default]
    None,
    /// It stops there, and may slide along it.
    Clamp,
    /// It comes back on the other side.
    Wrap,
    /// It ends.
    Kill,
}

/// What the surface of the ocean, or of a river, does to a particle.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(
    feature = "files",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "kebab-case")
)]
#[cfg_attr(all(test, feature = "files"), derive(schemars::JsonSchema))]
#[non_exhaustive]
pub enum Splash {
    /// Nothing.
    #[default]
    None,
    /// It bounces until it settles. Then it rides the waves and, if it has drag, drifts with the
    /// flow.
    Float,
    /// It ends.
    Kill,
}

impl Splash {
    #[cfg(feature = "files")]
    fn is_none(&self) -> bool {
        *self == Self::None
    }
}

/// A kick that makes every particle jump.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(
    feature = "files",
    derive(serde::Serialize, serde::Deserialize),
    serde(deny_unknown_fields)
)]
#[cfg_attr(all(test, feature = "files"), derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Impulse {
    /// It comes at the step nearest this, in seconds.
    #[cfg_attr(feature = "files", serde(default))]
    pub time: f64,
    /// What it adds, in m/s.
    pub velocity: Vector,
}

impl Impulse {
    /// Adds `velocity` at `time`.
    pub fn new(time: f64, velocity: impl Into<Vector>) -> Self {
        Self {
            time,
            velocity: velocity.into(),
        }
    }
}

builders!(ParticleSpec {
    with_motion: set motion(Motion),
    with_step: set step(f64),
    with_integrator: set integrator(Integrator),
    with_bounds: set bounds(Bounds),
    with_emitter: push emitter(Emitter),
    with_gravity: some gravity(impl Into<Vector>),
    with_drag: set drag(f64),
    with_max_speed: some max_speed(f64),
    with_ground: some ground(f64),
    with_terrain: some terrain(Raster),
    with_bounce: set bounce(f64),
    with_friction: set friction(f64),
    with_ocean: set ocean(Splash),
    with_river: set river(Splash),
    with_impulse: push impulse(Impulse),
});
