//! Foam that lingers, and still depends on the time alone.
//!
//! Foam is laid down at fixed ticks, and fades along a straight line. Each tick keeps the larger of
//! the new foam and the faded old, so after one lifetime the past is wholly forgotten. A jump to
//! any time replays that many ticks, and gets the same bits as playing through at any frame rate.

use super::{Foam, Ocean};
use crate::clock::{Clock, Steps};
use crate::{Result, check};

/// Foam is full this far below the Jacobian at which it starts.
pub(super) const SOFTNESS: f64 = 0.25;
const TICKS_PER_LIFETIME: f64 = 32.0;
/// A fade that leaves nothing of the past.
pub(super) const FORGET: f32 = 2.0;

impl Foam {
    pub(super) fn check(&self) -> Result<()> {
        check::within("foam.jacobian", self.jacobian, -10.0..=1.0)?;
        if self.lifetime == 0.0 {
            Ok(())
        } else {
            check::within("foam.lifetime", self.lifetime, 0.01..=600.0)
        }
    }
}

/// A time at which to evaluate the sea, and how much the history has faded by then.
#[derive(Clone, Copy)]
pub(super) struct Tick {
    pub time: f64,
    pub fade: f32,
}

impl Ocean {
    /// The seconds between ticks.
    pub(super) fn tick_interval(&self) -> f64 {
        self.period.zip(self.ticks_per_loop()).map_or(
            self.foam.lifetime / TICKS_PER_LIFETIME,
            |(period, ticks)| period / ticks,
        )
    }

    /// A loop holds a whole number of ticks. They are counted within it, so every lap has the same
    /// bits.
    fn ticks_per_loop(&self) -> Option<f64> {
        self.period.map(|period| {
            (period / (self.foam.lifetime / TICKS_PER_LIFETIME))
                .round()
                .max(1.0)
        })
    }

    /// The ticks that bring a history from `clock` up to `time`, and then that moment itself.
    pub(super) fn ticks_due(&self, clock: &Clock, time: f64) -> (Steps, Tick) {
        let lifetime = self.foam.lifetime;
        if lifetime == 0.0 || !(clock.has_started() || self.can_foam()) {
            return (Steps::NONE, Tick { time, fade: FORGET });
        }
        let interval = self.tick_interval();
        let per_lap = self.ticks_per_loop();
        let within = self.wrap_time(time);
        let earlier_laps = per_lap.map_or(0.0, |ticks| {
            ((time - within) / (ticks * interval)).round() * ticks
        });
        let latest = (earlier_laps + (within / interval).floor()) as i64;
        let memory = (lifetime / interval)
            .ceil()
            .min(per_lap.unwrap_or(f64::MAX)) as i64;
        let since_latest = within - (within / interval).floor() * interval;
        (
            clock.replay_to(latest, memory),
            Tick {
                time,
                fade: (since_latest / lifetime) as f32,
            },
        )
    }

    pub(super) fn ticks(&self, steps: Steps) -> Vec<Tick> {
        let interval = self.tick_interval();
        let tick = |number: i64| Tick {
            time: self
                .ticks_per_loop()
                .map_or(number, |ticks| number.rem_euclid(ticks as i64)) as f64
                * interval,
            fade: if steps.is_fresh && number == steps.first {
                FORGET
            } else {
                (interval / self.foam.lifetime) as f32
            },
        };
        steps.numbers().map(tick).collect()
    }
}
