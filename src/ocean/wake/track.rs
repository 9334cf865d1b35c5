//! Where a hull has been, and the impacts and the foam that follow from it.

use std::collections::VecDeque;
use std::f64::consts::TAU;
use std::ops::RangeInclusive;

use glam::DVec2;

use super::Wake;
use super::ring::{Churn, Impact, PERIODS};
use crate::math::Spline;
use crate::ocean::spectrum::GRAVITY;
use crate::ocean::waves::check_height;
use crate::{Result, check};

/// With fewer, the shortest rings would add up to waves that no hull makes.
const IMPACTS_PER_WAVELENGTH: f64 = 10.0;
/// An impact's strength, over the wake's height and the track that it stands for. It makes that the
/// height of the highest waves.
const STRENGTH: f64 = 0.323;
/// In m/s. A slower hull's waves are ripples under 6 cm long, and are left out.
const MIN_SPEED: f64 = 0.3;
const MAX_SPEED: f64 = 200.0;

#[derive(Clone, Debug)]
pub(super) struct Track {
    /// There is always one.
    knots: VecDeque<Knot>,
    pub length: f64,
    /// The wake's height in metres, at `design_speed` or more. Below that it falls as the square.
    height: f64,
    design_speed: f64,
    /// The length of a churn, in metres.
    stride: f64,
    /// The lowest speed that has made waves, and the highest.
    speeds: [f64; 2],
}

/// The hull runs straight from one knot to the next.
#[derive(Clone, Copy, Debug)]
struct Knot {
    position: DVec2,
    time: f64,
    /// How far it has come, in metres.
    distance: f64,
    /// How many impacts it has made. There is one at each half.
    impacts: f64,
}

/// Of the waves that keep up with a hull, in metres.
pub(super) fn wavelength(speed: f64) -> f64 {
    TAU * speed * speed / GRAVITY
}

/// Of its rings, in seconds.
fn ring_lifetime(speed: f64) -> f64 {
    PERIODS * TAU * speed / GRAVITY
}

impl Track {
    pub(super) fn starting(position: DVec2, time: f64, length: f64) -> Result<Self> {
        check::coordinates("position", &position.to_array())?;
        check::time(time)?;
        check::within("length", length, 0.01..=1e4)?;
        let first = Knot {
            position,
            time,
            distance: 0.0,
            impacts: 0.0,
        };
        Ok(Self {
            knots: [first].into(),
            length,
            height: length / 20.0,
            design_speed: (GRAVITY * length / TAU).sqrt(),
            stride: length / 2.0,
            speeds: [f64::INFINITY, 0.0],
        })
    }

    pub(super) fn new(spec: &Wake) -> Result<Self> {
        const PIECES_PER_SEGMENT: usize = 24;
        const MAX_CHURNS: f64 = 64.0;
        check::that(
            spec.points.iter().any(|&point| point != spec.points[0]),
            "points",
            "make a track of no length; give two different points or more",
        )?;
        check::within("speed", spec.speed, MIN_SPEED..=MAX_SPEED)?;
        check::within("start", spec.start, -1e9..=1e9)?;
        let spline = Spline::new(spec.curve, &spec.points)?;
        let mut track = Self::starting(spline.point(0.0), spec.start, spec.length)?;
        if let Some(height) = spec.height {
            check_height(height)?;
            track.height = height;
            track.design_speed = spec.speed;
        }
        track.stride = track
            .stride
            .max(spec.speed * track.foam_lifetime() / MAX_CHURNS);
        track.speeds = [spec.speed; 2];

        let pieces = PIECES_PER_SEGMENT * spline.segments().len();
        for piece in 1..=pieces {
            let last = track.last();
            let position = spline.point(piece as f64 / pieces as f64);
            let distance = last.distance + position.distance(last.position);
            let time = spec.start + distance / spec.speed;
            if time > last.time {
                track.knots.push_back(Knot {
                    position,
                    time,
                    distance,
                    impacts: 0.0,
                });
            }
        }
        // A whole number of them, so that a closed track has no seam.
        let whole = track.last().distance;
        let impacts = (IMPACTS_PER_WAVELENGTH * whole / wavelength(spec.speed)).ceil();
        for knot in track.knots.iter_mut().skip(1) {
            knot.impacts = impacts * knot.distance / whole;
        }
        Ok(track)
    }

    fn last(&self) -> Knot {
        self.knots[self.knots.len() - 1]
    }

    pub(super) fn extend(&mut self, position: DVec2, time: f64) -> Result<()> {
        check::coordinates("position", &position.to_array())?;
        check::time(time)?;
        let last = self.last();
        let step = position.distance(last.position);
        if time == last.time && step == 0.0 {
            return Ok(());
        }
        check::that(
            time > last.time,
            "time",
            format_args!(
                "must be after the track's end, at {} s, not {time} s",
                last.time
            ),
        )?;
        let speed = step / (time - last.time);
        check::that(
            speed <= MAX_SPEED,
            "position",
            format_args!(
                "takes {speed:.0} m/s to reach, and the most is {MAX_SPEED}; start a new wake for \
                 a hull that jumps"
            ),
        )?;
        let mut impacts = last.impacts;
        if speed >= MIN_SPEED {
            impacts += IMPACTS_PER_WAVELENGTH * step / wavelength(speed);
            self.speeds[0] = self.speeds[0].min(speed);
        }
        self.speeds[1] = self.speeds[1].max(speed);
        let distance = last.distance + step;
        self.knots.push_back(Knot {
            position,
            time,
            distance,
            impacts,
        });
        Ok(())
    }

    /// Drops the knots of which nothing is left at `time`.
    pub(super) fn forget_before(&mut self, time: f64) {
        let oldest = time - self.memory();
        while self.knots.get(1).is_some_and(|next| next.time < oldest) {
            self.knots.pop_front();
        }
    }

    /// How long the hull's passing shows, in seconds.
    pub(super) fn memory(&self) -> f64 {
        // A churn starts before the part of it that still shows.
        ring_lifetime(self.speeds[1]).max(2.0 * self.foam_lifetime())
    }

    fn foam_lifetime(&self) -> f64 {
        5.0 * self.length.sqrt()
    }

    /// From the first knot to the last.
    pub(super) fn times(&self) -> RangeInclusive<f64> {
        self.knots[0].time..=self.last().time
    }

    /// The most that it can have at once: rings, then trails.
    pub(super) fn most_at_once(&self) -> [usize; 2] {
        let [first, last] = [self.knots[0], self.last()];
        let [slowest, fastest] = self.speeds;
        let rings = (PERIODS * IMPACTS_PER_WAVELENGTH * fastest / slowest)
            .min(last.impacts - first.impacts);
        let foamy = (fastest * self.foam_lifetime()).min(last.distance - first.distance);
        // A short track's impacts are closer, by up to one in all.
        [2.0 * rings, foamy / self.stride].map(|count| count as usize + 3)
    }

    /// No wave of it is higher than this, from crest to trough.
    pub(super) fn greatest_height(&self) -> f64 {
        self.height_at(self.speeds[1])
    }

    fn height_at(&self, speed: f64) -> f64 {
        self.height * (speed / self.design_speed).powi(2).min(1.0)
    }

    /// The index of the last knot whose `measure` is not past `value`, short of the last of all.
    fn segment(&self, measure: fn(&Knot) -> f64, value: f64) -> usize {
        let after = self.knots.partition_point(|knot| measure(knot) <= value);
        after.min(self.knots.len() - 1).max(1) - 1
    }

    /// The point of the track at which `measure` has this value, or the nearer end.
    fn locate(&self, measure: fn(&Knot) -> f64, value: f64) -> Knot {
        let index = self.segment(measure, value);
        let from = self.knots[index];
        let to = *self.knots.get(index + 1).unwrap_or(&from);
        let whole = measure(&to) - measure(&from);
        let share = if whole > 0.0 {
            (value - measure(&from)) / whole
        } else {
            0.0
        };
        from.lerp(to, share.clamp(0.0, 1.0))
    }

    /// The bow and the heading.
    pub(super) fn hull(&self, time: f64) -> (DVec2, DVec2) {
        let bow = self.locate(|knot| knot.time, time);
        let stern = self.locate(|knot| knot.distance, bow.distance - self.length);
        let ahead = self.locate(|knot| knot.distance, bow.distance + 1e-3 * self.length);
        (
            bow.position,
            (ahead.position - stern.position).normalize_or(DVec2::X),
        )
    }

    /// Those whose rings show at any of `times`.
    pub(super) fn impacts(&self, times: RangeInclusive<f64>) -> impl Iterator<Item = Impact> {
        let (early, late) = times.into_inner();
        let first = self.segment(|knot| knot.time, early - self.memory());
        let segments = self.knots.range(first..).zip(self.knots.range(first + 1..));
        let begun = segments.take_while(move |(from, _)| from.time < late);
        begun
            .filter(|(from, to)| to.impacts > from.impacts)
            .flat_map(move |(&from, &to)| {
                let count = to.impacts - from.impacts;
                let speed = (to.distance - from.distance) / (to.time - from.time);
                let spacing = (to.distance - from.distance) / count;
                let made_by = |time: f64| {
                    let share = ((time - from.time) / (to.time - from.time)).clamp(0.0, 1.0);
                    (from.lerp(to, share).impacts - 0.5).ceil() as i64
                };
                (made_by(early - ring_lifetime(speed))..made_by(late)).map(move |number| {
                    let knot = from.lerp(to, (number as f64 + 0.5 - from.impacts) / count);
                    Impact {
                        center: knot.position,
                        time: knot.time,
                        frequency: GRAVITY / speed,
                        // Two impacts wide, so that the first wave does not flicker as each is made.
                        core: 2.0 * wavelength(speed) / IMPACTS_PER_WAVELENGTH,
                        strength: STRENGTH * self.height_at(speed) * spacing,
                    }
                })
            })
    }

    /// Those whose foam shows at any of `times`.
    pub(super) fn churns(&self, times: RangeInclusive<f64>) -> impl Iterator<Item = Churn> {
        /// The Froude number from which a hull leaves full foam.
        const CHURNING: f64 = 0.3;
        let lifetime = self.foam_lifetime();
        let strides = |time| self.locate(|knot| knot.time, time).distance / self.stride;
        let numbers = strides(times.start() - lifetime) as i64..strides(*times.end()).ceil() as i64;
        numbers.filter_map(move |number| {
            let [from, to] = [number, number + 1]
                .map(|number| self.locate(|knot| knot.distance, number as f64 * self.stride));
            let speed = (to.distance - from.distance) / (to.time - from.time);
            (to.time > from.time).then(|| Churn {
                ends: [from.position, to.position],
                times: [from.time, to.time],
                strength: (speed / (CHURNING * (GRAVITY * self.length).sqrt())).min(1.0),
                radius: self.length / 5.0,
                lifetime,
            })
        })
    }
}

impl Knot {
    /// It gives each end exactly.
    fn lerp(self, to: Self, share: f64) -> Self {
        let mix = |from: f64, to: f64| from * (1.0 - share) + to * share;
        Self {
            position: self.position.lerp(to.position, share),
            time: mix(self.time, to.time),
            distance: mix(self.distance, to.distance),
            impacts: mix(self.impacts, to.impacts),
        }
    }
}
