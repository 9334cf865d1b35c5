//! Who is alive at each step.
//!
//! Births come at known times and take an emitter's rows in turn, so a row's particle, its age and
//! its random numbers all follow from the clock. Nothing is counted on the GPU, or read back.

use std::ops::Range;

use super::Emitter;
use super::bursts::{Bursts, QueuedBurst};
use crate::clock::SLACK;
use crate::{Result, check};

pub(super) const MAX_PARTICLES: usize = 1 << 28;

#[derive(Clone, Debug)]
pub(super) struct Schedule {
    start: f64,
    /// The time between births, in seconds; 0 for a burst.
    pub interval: f64,
    total: f64,
    /// How long a particle is seen, in seconds.
    span: f64,
    pub rows: u32,
    step: f64,
    /// Present if the emitter is on demand.
    pub bursts: Option<Bursts>,
}

/// An emitter at the end of a step. A row's rank is how many births ago its particle came.
#[derive(Clone, Copy, Debug)]
pub(super) struct Emission {
    pub step: i64,
    /// The number of the latest particle, modulo 2³², and its row.
    pub latest: u32,
    pub head: u32,
    /// Ranks below these were born in this step, and are within their lifetime.
    pub newborn: u32,
    pub living: u32,
    /// The latest one's age, in seconds.
    pub since: f64,
}

impl Schedule {
    pub(super) fn new(emitter: &Emitter, step: f64) -> Result<Self> {
        check::within("start", emitter.start, 0.0..=1e9)?;
        emitter.lifetime.map_or(Ok(()), |lifetime| {
            check::within("lifetime", lifetime, 1e-6..=1e9)
        })?;
        // One more step, so that a route's end is seen.
        let span = emitter.lifetime.unwrap_or(f64::INFINITY)
            + if emitter.route.is_some() { step } else { 0.0 };
        if emitter.capacity.is_some() {
            let is_unscheduled = emitter.count == 0
                && emitter.rate.is_none()
                && emitter.start == 0.0
                && !emitter.spray;
            check::that(
                is_unscheduled,
                "capacity",
                "is for bursts that a game emits; leave out count, rate, start and spray",
            )?;
        }
        let (interval, total, rows) = match emitter.rate {
            None => {
                check::that(emitter.duration.is_none(), "duration", "needs a rate")?;
                (
                    0.0,
                    emitter.count as f64,
                    emitter.capacity.unwrap_or(emitter.count) as f64,
                )
            }
            Some(rate) => {
                check::within("rate", rate, 0.0..=1e9)?;
                emitter.duration.map_or(Ok(()), |duration| {
                    check::within("duration", duration, 0.0..=1e9)
                })?;
                let ends = emitter.lifetime.or(emitter.duration).is_some();
                check::that(
                    ends,
                    "rate",
                    "needs a lifetime or a duration, or there is no end to its particles",
                )?;
                let total = (rate * emitter.duration.unwrap_or(1e10)).round();
                (
                    rate.max(1e-30).recip(),
                    total,
                    (rate * span * (1.0 - 1e-12)).ceil().min(total),
                )
            }
        };
        let key = emitter
            .rate
            .map(|_| "rate")
            .or(emitter.capacity.map(|_| "capacity"))
            .unwrap_or("count");
        let problem = format_args!("asks for {rows} particles at once; the most is 2^28");
        check::that(rows <= MAX_PARTICLES as f64, key, problem)?;
        Ok(Self {
            start: emitter.start,
            interval,
            total,
            span,
            rows: rows as u32,
            step,
            bursts: emitter.capacity.map(|_| Bursts::default()),
        })
    }

    /// How many have been born by `time`. A stream's first comes after half an interval.
    fn born(&self, time: f64) -> u64 {
        match time - self.start + SLACK * self.step {
            ..0.0 => 0,
            _ if self.interval == 0.0 => self.total as u64,
            elapsed => (elapsed / self.interval).round().min(self.total) as u64,
        }
    }

    pub(super) fn emission(&self, step: i64) -> Emission {
        if let Some(bursts) = &self.bursts {
            let born = bursts.born_by(step);
            let lives_for = (self.span / self.step - SLACK).ceil().max(1.0) as i64;
            return self.emission_after(
                step,
                born,
                born - bursts.born_by(step.saturating_sub(lives_for)),
            );
        }
        let time = step as f64 * self.step;
        let born = self.born(time);
        let rows = u64::from(self.rows);
        let latest = born.saturating_sub(1);
        let born_since = |then: f64| born.saturating_sub(self.born(then)).min(rows) as u32;
        let living = born_since(time - self.span);
        Emission {
            step,
            latest: latest as u32,
            head: (latest % rows.max(1)) as u32,
            newborn: born_since((step - 1) as f64 * self.step).min(living),
            living,
            since: (time - self.start - (latest as f64 + 0.5) * self.interval).max(0.0),
        }
    }

    /// The emitter's state with this many born in all, of which the latest `living` are within
    /// their lifetime.
    fn emission_after(&self, step: i64, born: u64, living: u64) -> Emission {
        let latest = born.saturating_sub(1);
        let rows = u64::from(self.rows);
        Emission {
            step,
            latest: latest as u32,
            head: (latest % rows.max(1)) as u32,
            newborn: 0,
            living: living.min(rows) as u32,
            since: 0.0,
        }
    }

    /// The emitter just after `burst`, whose particles are its newborn.
    pub(super) fn emission_of(&self, burst: &QueuedBurst) -> Emission {
        Emission {
            newborn: burst.count,
            ..self.emission_after(burst.step, burst.end(), burst.end())
        }
    }

    /// Adds `burst`, and forgets those that are over by `now`. Gives it with its particles
    /// numbered.
    pub(super) fn queue(&mut self, burst: QueuedBurst, now: i64) -> QueuedBurst {
        let living = self.emission(now).living;
        let bursts = self.bursts.get_or_insert_default();
        bursts.forget_before(bursts.born_by(now) - u64::from(living));
        bursts.insert(burst)
    }

    /// The emitter's rows that hold these ranks: two runs, since they wrap round.
    pub(super) fn rows_of(&self, emission: &Emission, ranks: Range<u32>) -> [Range<usize>; 2] {
        let after_head = emission.head + 1;
        [after_head, after_head + self.rows].map(|end| {
            let row = |rank: u32| end.saturating_sub(rank).min(self.rows) as usize;
            row(ranks.end.min(self.rows))..row(ranks.start)
        })
    }

    #[inline(always)]
    pub(super) fn rank(&self, emission: &Emission, row: u32) -> u32 {
        emission
            .head
            .wrapping_sub(row)
            .wrapping_add(if row > emission.head { self.rows } else { 0 })
    }

    pub(super) fn age(&self, emission: &Emission, rank: u32) -> f64 {
        let Some(bursts) = &self.bursts else {
            return emission.since + f64::from(rank) * self.interval;
        };
        let number = bursts
            .born_by(emission.step)
            .saturating_sub(u64::from(rank) + 1);
        bursts
            .birth_step(number)
            .map_or(0.0, |step| (emission.step - step) as f64 * self.step)
    }
}
