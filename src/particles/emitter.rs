//! Where and when particles start, and how they look.

use glam::Vec4;

use super::Vector;
use crate::builder::builders;
use crate::math::{Blend, Box3, Curve, Easing, Sphere};
use crate::{Samples, Shape, TriangleMesh};

/// A source of particles. It owns a fixed run of rows: one for each particle of a burst, or as many
/// as a stream has alive at once, which it uses in turn.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Emitter {
    /// Where particles are born. They are spread evenly over the part that is not solid.
    pub region: Region,
    /// Whether they are born on the outline or the surface of a shape, a sphere or a box, and not inside it.
    pub shell: bool,
    /// How many particles are born at once, unless there is a `rate`.
    pub count: u64,
    /// How many particles are born each second. It needs a `lifetime` or a `duration`.
    pub rate: Option<f64>,
    /// If given, it makes none by itself, and keeps this many rows for the [`Burst`]s that a game
    /// emits.
    pub capacity: Option<u64>,
    /// When it begins, in seconds.
    pub start: f64,
    /// How long a `rate` goes on, in seconds. If `None`, for ever.
    pub duration: Option<f64>,
    /// How long each lives, in seconds. If `None`, for ever.
    pub lifetime: Option<f64>,
    /// The velocity that each particle starts with, in m/s.
    pub velocity: Option<Vector>,
    /// On a shell or a mesh, this many m/s along its normal are added to `velocity`.
    pub outward: f64,
    /// A random velocity of up to this many m/s is added to `velocity`.
    pub spread: f64,
    /// Each is lifted to the ocean's surface and given the water's velocity, and lives only if the
    /// crest there is breaking.
    pub spray: bool,
    /// A way that each takes over its lifetime, whatever the flow and the forces.
    pub route: Option<Route>,
    /// The diameter, in metres. It plays no part in collisions.
    pub size: OverLife<f64>,
    /// Red, green and blue in sRGB, and opacity, from 0 to 1.
    pub color: OverLife<Vec4>,
}

impl Emitter {
    /// `count` particles at once.
    pub fn burst(region: Region, count: u64) -> Self {
        Self {
            region,
            shell: false,
            outward: 0.0,
            count,
            rate: None,
            capacity: None,
            start: 0.0,
            duration: None,
            lifetime: None,
            velocity: None,
            spread: 0.0,
            spray: false,
            route: None,
            size: OverLife::steady(0.1),
            color: OverLife::steady(Vec4::ONE),
        }
    }

    pub(super) fn is_on_shell(&self) -> bool {
        self.shell || matches!(self.region, Region::Mesh(_))
    }

    /// `rate` particles a second, which each live for `lifetime` seconds.
    pub fn stream(region: Region, rate: f64, lifetime: f64) -> Self {
        Self {
            rate: Some(rate),
            lifetime: Some(lifetime),
            ..Self::burst(region, 0)
        }
    }

    /// Rows for `capacity` particles, which [`Particles::emit`](crate::Particles::emit) fills. Each
    /// burst is spread over `region`, moved to the burst's place. When the rows are full, the
    /// oldest particles give way.
    pub fn on_demand(region: Region, capacity: u64) -> Self {
        Self {
            capacity: Some(capacity),
            ..Self::burst(region, 0)
        }
    }
}

/// Particles that a game emits, such as the splash of a shot.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Burst {
    /// How many particles are born.
    pub count: u64,
    /// Where the middle of the emitter's region goes, or the start of its curve, in metres.
    pub position: Vector,
    /// It comes at the step nearest this, in seconds. If `None`, at once.
    pub time: Option<f64>,
    /// The velocity that each particle starts with, in m/s. If `None`, the emitter's.
    pub velocity: Option<Vector>,
}

impl Burst {
    /// `count` particles at `position`, at once.
    pub fn new(count: u64, position: impl Into<Vector>) -> Self {
        Self {
            count,
            position: position.into(),
            time: None,
            velocity: None,
        }
    }
}

/// Where an emitter puts its particles, in metres.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Region {
    /// The whole grid.
    Everywhere,
    /// One place.
    Point(Vector),
    /// A shape on the ground of a 2D grid.
    Shape(Shape),
    /// A ball.
    Sphere(Sphere),
    /// A box, which may be flat.
    Box(Box3),
    /// A mesh's surface, evenly by area.
    Mesh(TriangleMesh),
    /// Evenly along a curve.
    Curve(Curve, Vec<Vector>),
    /// A burst of one at each of these: see
    /// [`ParticleSpec::starting_at`](super::ParticleSpec::starting_at).
    Points(Samples<'static>),
}

/// A way that particles take over their lifetime. Each is seen once at its end.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Route {
    /// A curve, moved to start where the particle is born.
    Path {
        /// How the points make a curve.
        curve: Curve,
        /// The curve's points, in metres.
        points: Vec<Vector>,
        /// The pace along its length.
        easing: Easing,
    },
    /// A [`Bezier::arc`](crate::math::Bezier::arc), in a direction of the particle's own.
    Arc {
        /// Where it lands, in metres.
        target: Vector,
        /// The length of its first handle, in metres.
        reach: f64,
        /// The pace along the arc.
        easing: Easing,
    },
}

/// A value that eases from a particle's birth to its death.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct OverLife<T> {
    /// The value at birth.
    pub from: T,
    /// The value at death.
    pub to: T,
    /// How the value moves from the first to the second.
    pub easing: Easing,
}

impl<T: Blend> OverLife<T> {
    /// One that changes. It needs a lifetime.
    pub fn new(from: T, to: T, easing: Easing) -> Self {
        Self { from, to, easing }
    }

    /// One that does not.
    pub fn steady(value: T) -> Self {
        Self::new(value, value, Easing::Linear)
    }

    pub(super) fn at(&self, share: f64) -> T {
        self.from.blend(self.to, self.easing.at(share))
    }
}

impl<T: Blend> From<T> for OverLife<T> {
    fn from(value: T) -> Self {
        Self::steady(value)
    }
}

impl From<[f32; 4]> for OverLife<Vec4> {
    fn from(color: [f32; 4]) -> Self {
        Self::steady(color.into())
    }
}

impl From<OverLife<[f32; 4]>> for OverLife<Vec4> {
    fn from(OverLife { from, to, easing }: OverLife<[f32; 4]>) -> Self {
        Self::new(from.into(), to.into(), easing)
    }
}

builders!(Emitter {
    with_shell: set shell(bool),
    with_outward: set outward(f64),
    with_start: set start(f64),
    with_duration: some duration(f64),
    with_lifetime: some lifetime(f64),
    with_velocity: some velocity(impl Into<Vector>),
    with_spread: set spread(f64),
    with_spray: set spray(bool),
    with_route: some route(Route),
    with_size: set size(impl Into<OverLife<f64>>),
    with_color: set color(impl Into<OverLife<Vec4>>),
});

builders!(Burst {
    with_time: some time(f64),
    with_velocity: some velocity(impl Into<Vector>),
});
