//! Foam that lingers, and still depends on the time alone.
//!
//! Foam is laid down at fixed ticks, and fades along a straight line. Each tick keeps the larger of
//! the new foam and the faded old, so after one lifetime the past is wholly forgotten. A jump to any
//! time replays that many ticks, and gets the same bits as playing through at any frame rate.

use super::{Foam, Ocean};
use crate::{Result, check};

/// Foam is full this far below the Jacobian at which it starts.
pub(super) const SOFTNESS: f64 = 0.25;
const TICKS_IN_A_LIFE: f64 = 32.0;
/// A fade that leaves nothing of the past.
pub(super) const FORGET: f32 = 2.0;

impl Foam {
    pub(super) fn check(&self) -> Result<()> {
        check::within("foam.jacobian", self.jacobian, -10.0..=1.0)?;
        if self.lifetime == 0.0 { Ok(()) } else { check::within("foam.lifetime", self.lifetime, 0.01..=600.0) }
    }
}

/// The last tick that a history of foam holds.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct FoamClock(Option<i64>);

/// A time at which to evaluate the sea, and how much the history has faded by then.
#[derive(Clone, Copy)]
pub(super) struct Tick {
    pub time: f64,
    pub fade: f32,
}

impl FoamClock {
    /// The ticks that bring the history up to `time`, and then that moment itself.
    pub(super) fn advance(&mut self, ocean: &Ocean, time: f64) -> (Vec<Tick>, Tick) {
        let lifetime = ocean.foam.lifetime;
        if lifetime == 0.0 || (self.0.is_none() && !ocean.can_foam()) {
            return (Vec::new(), Tick { time, fade: FORGET });
        }
        // A loop holds a whole number of ticks. They are counted within it, so every lap has the same bits.
        let natural = lifetime / TICKS_IN_A_LIFE;
        let per_lap = ocean.period.map(|period| (period / natural).round().max(1.0));
        let interval = ocean.period.zip(per_lap).map_or(natural, |(period, ticks)| period / ticks);
        let within = ocean.wrap_time(time);
        let earlier_laps = per_lap.map_or(0.0, |ticks| ((time - within) / (ticks * interval)).round() * ticks);
        let latest = (earlier_laps + (within / interval).floor()) as i64;

        let oldest = latest - (lifetime / interval).ceil().min(per_lap.unwrap_or(f64::MAX)) as i64;
        let held = self.0.replace(latest).filter(|held| (oldest..=latest).contains(held));
        let tick = |index: i64| Tick {
            time: per_lap.map_or(index, |ticks| index.rem_euclid(ticks as i64)) as f64 * interval,
            fade: if held.is_none() && index == oldest { FORGET } else { (interval / lifetime) as f32 },
        };
        let since_latest = within - (within / interval).floor() * interval;
        (
            (held.map_or(oldest, |held| held + 1)..=latest).map(tick).collect(),
            Tick { time, fade: (since_latest / lifetime) as f32 },
        )
    }
}
