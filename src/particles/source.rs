//! A checked emitter: births, routes and looks, which the host works out once a particle.

use glam::{DVec3, Vec4};

use super::nursery::Nursery;
use super::schedule::{Beat, Schedule};
use super::space::Space;
use super::system::{Body, Status, System};
use super::track::Track;
use super::{Emitter, OverLife, Region, Route};
use crate::Flow;
use crate::math::hash::Dice;
use crate::math::{Bezier, Easing};
use crate::{Result, Samples, check};

/// What a particle's dice are rolled for, as in `shaders/kernels/birth.wgsl`.
#[derive(Clone, Copy)]
pub(super) enum Roll {
    Place,
    Velocity,
    Spray,
    Arc,
}

#[derive(Debug)]
pub(super) struct Source {
    /// Its first row.
    pub first: usize,
    pub schedule: Schedule,
    pub dice: Dice,
    /// Either this, or each row's place.
    pub nursery: Option<Nursery>,
    given: Option<Samples<'static>>,
    pub velocity: DVec3,
    pub spread: f64,
    pub spray: bool,
    pub way: Option<(Way, Easing)>,
    pub per_lifetime: f64,
    pub size: OverLife<f64>,
    pub color: OverLife<Vec4>,
}

#[derive(Debug)]
pub(super) enum Way {
    Path(Track),
    Arc { target: DVec3, reach: f64 },
}

impl Source {
    pub(super) fn new(
        emitter: &Emitter,
        first: usize,
        dice: Dice,
        (space, step): (Space, f64),
        flow: &Flow,
    ) -> Result<Self> {
        let Emitter { size, color, spread, spray, lifetime, .. } = *emitter;
        check::within("spread", spread, 0.0..=1e6)?;
        [size.from, size.to].into_iter().try_for_each(|size| check::within("size", size, 0.0..=1e6))?;
        let mut channels = [color.from, color.to].into_iter().flat_map(|color| color.to_array());
        channels.try_for_each(|channel| check::within("color", channel, 0.0..=1.0))?;
        let route_key = if matches!(emitter.route, Some(Route::Arc { .. })) { "arc" } else { "path" };
        let over_life =
            [("size", size.from != size.to), ("color", color.from != color.to), (route_key, emitter.route.is_some())];
        for (key, changes) in over_life {
            check::that(!changes || lifetime.is_some(), key, "runs over a particle's life, so it needs a lifetime")?;
        }
        let is_thrown = emitter.velocity.is_some() || spread > 0.0 || spray;
        check::that(
            !is_thrown || emitter.route.is_none(),
            route_key,
            "sets the motion; leave out velocity, spread and spray",
        )?;

        let given = if let Region::Points(points) = &emitter.region { Some(points.clone()) } else { None };
        if let Some(points) = &given {
            points.span().check(points.dimensions.max(flow.grid().dimensions()).min(3), flow.reach())?;
            let is_whole = emitter.rate.is_none() && emitter.count == points.len() as u64;
            check::that(is_whole, "count", "must be the number of points")?;
        }
        Ok(Self {
            first,
            schedule: Schedule::new(emitter, step)?,
            dice,
            nursery: Nursery::new(&emitter.region, space, flow)?,
            given,
            velocity: space.rate("velocity", emitter.velocity)?,
            spread,
            spray,
            way: emitter.route.as_ref().map(|it| Way::new(it, space)).transpose().map_err(|it| it.under(route_key))?,
            per_lifetime: lifetime.map_or(0.0, f64::recip),
            size,
            color,
        })
    }

    pub(super) fn rows(&self) -> std::ops::Range<usize> {
        self.first..self.first + self.schedule.rows as usize
    }

    /// Where a row waits to be born: at its given place, if it has one.
    pub(super) fn berth(&self, space: Space, row: usize) -> DVec3 {
        let place = |points: &Samples| {
            if points.dimensions == 3 { space.inward(points.position(row)) } else { points.position(row) }
        };
        self.given.as_ref().map_or(DVec3::ZERO, place)
    }

    pub(super) fn roll(&self, beat: &Beat, rank: u32, roll: Roll) -> Dice {
        self.dice.with(beat.latest.wrapping_sub(rank)).with(roll as u32)
    }

    /// A new particle, and how much of this step it lives through.
    pub(super) fn birth(&self, system: &System, beat: &Beat, rank: u32, berth: DVec3) -> (Body, f64) {
        let place = |nursery: &Nursery| nursery.place(&system.flow, self.roll(beat, rank, Roll::Place));
        let mut velocity = self.velocity;
        if self.spread > 0.0 {
            velocity += self.spread * self.roll(beat, rank, Roll::Velocity).in_ball(system.space.dimensions);
        }
        let body = Body {
            position: self.nursery.as_ref().map_or(berth, place),
            velocity: velocity.clamp_length_max(system.max_speed),
            status: if self.spray { Status::Sprouting } else { Status::Airborne },
        };
        // Spray starts where the water is known: at the step's end.
        (body, if self.spray { 0.0 } else { self.schedule.age(beat, rank).min(system.step) })
    }

    /// A particle on a route is kept at its birthplace. This gives where it has got to.
    pub(super) fn follow(&self, space: Space, beat: &Beat, rank: u32, body: Body) -> Body {
        let Some((way, easing)) = &self.way else { return body };
        let (share, pace) = easing.with_slope(self.schedule.age(beat, rank) * self.per_lifetime);
        let (position, derivative) = match *way {
            Way::Path(ref track) => (body.position + track.at(share).0, track.at(share).1),
            Way::Arc { target, reach } => {
                let launch = reach * self.roll(beat, rank, Roll::Arc).direction(space.dimensions);
                let arc = Bezier::arc_through(body.position, body.position + launch, target);
                (arc.point(share), arc.derivative(share))
            }
        };
        Body { position, velocity: derivative * pace * self.per_lifetime, ..body }
    }
}

impl Way {
    fn new(route: &Route, space: Space) -> Result<(Self, Easing)> {
        Ok(match *route {
            Route::Path { curve, ref points, easing } => (Self::Path(Track::new(curve, points, space)?), easing),
            Route::Arc { target, reach, easing } => {
                check::within("reach", reach, 0.0..=check::FARTHEST)?;
                (Self::Arc { target: space.place("target", target)?, reach }, easing)
            }
        })
    }
}
