//! A checked emitter: births, routes and looks, which the host works out once a particle.

use std::sync::Arc;

use glam::{DVec3, Vec4};

use super::body::Body;
use super::bursts::QueuedBurst;
use super::schedule::{Emission, Schedule};
use super::space::Space;
use super::spawn_region::SpawnRegion;
use super::track::Track;
use super::{Emitter, OverLife, Region, Route};
use crate::Flow;
use crate::math::hash::CounterRng;
use crate::math::{Bezier, Easing};
use crate::{Result, Samples, check};

/// What a particle's random numbers are drawn for, as in `shaders/kernels/birth.wgsl`.
#[derive(Clone, Copy)]
pub(super) enum Purpose {
    Place,
    Velocity,
    Spray,
    Arc,
}

#[derive(Clone, Debug)]
pub(super) struct Source {
    /// Its first row.
    pub first: usize,
    pub schedule: Schedule,
    pub rng: CounterRng,
    pub spawn: Spawn,
    /// Each row's place, if it has no region.
    given: Option<Arc<Samples<'static>>>,
    pub outward: f64,
    pub spread: f64,
    pub spray: bool,
    pub way: Option<(Way, Easing)>,
    pub per_lifetime: f64,
    pub size: OverLife<f64>,
    pub color: OverLife<Vec4>,
}

/// Where particles start, and how fast: an emitter's own, or those of one burst.
#[derive(Clone, Debug)]
pub(super) struct Spawn {
    /// `None` if each row has a place of its own.
    pub spawn_region: Option<SpawnRegion>,
    pub velocity: DVec3,
}

#[derive(Clone, Debug)]
pub(super) enum Way {
    Path(Arc<Track>),
    Arc { target: DVec3, reach: f64 },
}

impl Source {
    pub(super) fn new(
        emitter: &Emitter,
        first: usize,
        rng: CounterRng,
        (space, step): (Space, f64),
        flow: &Flow,
    ) -> Result<Self> {
        let Emitter {
            size,
            color,
            spread,
            spray,
            lifetime,
            ..
        } = *emitter;
        check::speed("outward", emitter.outward)?;
        check::that(
            emitter.outward == 0.0 || emitter.is_on_shell(),
            "outward",
            "needs a mesh, or a shape with shell = true",
        )?;
        check::within("spread", spread, 0.0..=1e6)?;
        [size.from, size.to]
            .into_iter()
            .try_for_each(|size| check::within("size", size, 0.0..=1e6))?;
        let mut channels = [color.from, color.to]
            .into_iter()
            .flat_map(|color| color.to_array());
        channels.try_for_each(|channel| check::within("color", channel, 0.0..=1.0))?;
        let route_key = if matches!(emitter.route, Some(Route::Arc { .. })) {
            "arc"
        } else {
            "path"
        };
        let over_life = [
            ("size", size.from != size.to),
            ("color", color.from != color.to),
            (route_key, emitter.route.is_some()),
        ];
        for (key, changes) in over_life {
            check::that(
                !changes || lifetime.is_some(),
                key,
                "runs over a particle's life, so it needs a lifetime",
            )?;
        }
        let is_thrown =
            emitter.velocity.is_some() || emitter.outward != 0.0 || spread > 0.0 || spray;
        check::that(
            !is_thrown || emitter.route.is_none(),
            route_key,
            "sets the motion; leave out velocity, outward, spread and spray",
        )?;

        let given = if let Region::Points(points) = &emitter.region {
            Some(Arc::new(points.clone()))
        } else {
            None
        };
        if let Some(points) = &given {
            points.span().check(
                points.dimensions.max(flow.grid().dimensions()).min(3),
                flow.reach(),
            )?;
            let is_whole = emitter.rate.is_none() && emitter.count == points.len() as u64;
            check::that(is_whole, "count", "must be the number of points")?;
        }
        Ok(Self {
            first,
            schedule: Schedule::new(emitter, step)?,
            rng,
            spawn: Spawn {
                spawn_region: SpawnRegion::new(emitter, space, flow)?,
                velocity: space.rate("velocity", emitter.velocity)?,
            },
            given,
            outward: emitter.outward,
            spread,
            spray,
            way: emitter
                .route
                .as_ref()
                .map(|it| Way::new(it, space))
                .transpose()
                .map_err(|it| it.under(route_key))?,
            per_lifetime: lifetime.map_or(0.0, f64::recip),
            size,
            color,
        })
    }

    pub(super) fn rows(&self) -> std::ops::Range<usize> {
        self.first..self.first + self.schedule.rows as usize
    }

    /// Where a row waits to be born: at its given place, if it has one.
    pub(super) fn start_position(&self, space: Space, row: usize) -> DVec3 {
        let place = |points: &Samples| {
            if points.dimensions == 3 {
                space.inward(points.position(row))
            } else {
                points.position(row)
            }
        };
        self.given.as_deref().map_or(DVec3::ZERO, place)
    }

    pub(super) fn rng_for(&self, emission: &Emission, rank: u32, purpose: Purpose) -> CounterRng {
        self.rng
            .with(emission.latest.wrapping_sub(rank))
            .with(purpose as u32)
    }

    pub(super) fn spawn_of(&self, burst: &QueuedBurst) -> Spawn {
        Spawn {
            spawn_region: self
                .spawn
                .spawn_region
                .as_ref()
                .map(|spawn_region| spawn_region.moved_to(burst.position)),
            velocity: burst.velocity.unwrap_or(self.spawn.velocity),
        }
    }

    /// A particle on a route is kept at its birthplace. This gives where it has got to.
    pub(super) fn follow(&self, space: Space, emission: &Emission, rank: u32, body: Body) -> Body {
        let Some((way, easing)) = &self.way else {
            return body;
        };
        let (share, pace) =
            easing.with_slope(self.schedule.age(emission, rank) * self.per_lifetime);
        let (position, derivative) = match *way {
            Way::Path(ref track) => (body.position + track.at(share).0, track.at(share).1),
            Way::Arc { target, reach } => {
                let launch = reach
                    * self
                        .rng_for(emission, rank, Purpose::Arc)
                        .direction(space.dimensions);
                let arc = Bezier::arc_through(body.position, body.position + launch, target);
                (arc.point(share), arc.derivative(share))
            }
        };
        Body {
            position,
            velocity: derivative * pace * self.per_lifetime,
            ..body
        }
    }
}

impl Way {
    fn new(route: &Route, space: Space) -> Result<(Self, Easing)> {
        Ok(match *route {
            Route::Path {
                curve,
                ref points,
                easing,
            } => (
                Self::Path(Arc::new(Track::new(curve, points, space)?)),
                easing,
            ),
            Route::Arc {
                target,
                reach,
                easing,
            } => {
                check::within("reach", reach, 0.0..=check::MAX_COORDINATE)?;
                (
                    Self::Arc {
                        target: space.place("target", target)?,
                        reach,
                    },
                    easing,
                )
            }
        })
    }
}
