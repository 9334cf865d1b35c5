//! Steps as long as the water allows.
//!
//! A step's length comes from the state alone, never from a frame. The river steps until it has
//! reached or passed the time that is wanted, and is shown between its last two states.

/// Time is counted in whole ticks, which add up exactly on every back end.
pub(super) const TICKS_PER_SECOND: f64 = (1 << 24) as f64;

pub(super) fn ticks(seconds: f64) -> u64 {
    (seconds * TICKS_PER_SECOND).round() as u64
}

pub(super) fn seconds(ticks: u64) -> f64 {
    ticks as f64 / TICKS_PER_SECOND
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Clock {
    /// The tick of the latest state, and the ticks since the one before.
    pub now: u64,
    pub last_step: u32,
    /// The steps a second that the latest state needs.
    pub rate: f64,
}

impl Clock {
    pub(super) fn new(rate: f64) -> Self {
        Self {
            now: 0,
            last_step: 1,
            rate,
        }
    }

    /// Takes up to `max_steps`, until it has reached the tick `until`. `step` is given a length in
    /// seconds, and gives the new rate.
    pub(super) fn run(
        &mut self,
        until: u64,
        max_steps: usize,
        min_rate: f64,
        step: &mut dyn FnMut(f64) -> f64,
    ) {
        for _ in 0..max_steps {
            if self.now >= until {
                break;
            }
            self.last_step = ((TICKS_PER_SECOND / self.rate.max(min_rate)) as u32).max(1);
            self.rate = step(seconds(self.last_step.into()));
            self.now += u64::from(self.last_step);
        }
    }

    /// About how many steps lead to the tick `until`.
    pub(super) fn steps_until(&self, until: u64, min_rate: f64) -> f64 {
        seconds(until.saturating_sub(self.now)) * self.rate.max(min_rate)
    }

    /// The earlier state's share of the water at the tick `shown`.
    pub(super) fn earlier_share(&self, shown: u64) -> f64 {
        self.now.saturating_sub(shown) as f64 / f64::from(self.last_step)
    }
}
