//! Fixed steps out of uneven frames.

use std::ops::Range;

use glam::DVec3;

use super::system::System;
use crate::flow::Moment;
use crate::{Result, check};

/// Steps whose moments are prepared at once, as in `shaders/kernels/birth.wgsl`.
pub(super) const STEPS_AT_ONCE: usize = 32;

/// In one call: 77 hours at 60 a second.
const MOST_STEPS: f64 = (1 << 24) as f64;

/// Refuses a run that would never seem to end.
pub(crate) fn check_steps(key: &str, steps: f64) -> Result<()> {
    check::that(steps <= MOST_STEPS, key, format_args!("needs {steps:.3e} steps; the most at once is 2^24"))
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Clock {
    /// The last step taken. Step 0 takes no time, and bears those that start at time zero.
    pub step: i64,
    /// Time that has been given and not yet stepped, in seconds.
    pub lag: f64,
}

pub(super) enum Task<'a> {
    /// Take steps from this number on. The moments are the flow at each half step, both ends included.
    Steps(i64, &'a [Moment<'a>]),
    /// Add this velocity to these rows.
    Kick(Range<usize>, DVec3),
}

impl Clock {
    pub(super) const UNSTARTED: Self = Self { step: -1, lag: 0.0 };

    pub(super) fn time(&self, system: &System) -> f64 {
        self.step.max(0) as f64 * system.step
    }

    /// Adds a frame's time, and takes out the whole steps that it now holds.
    pub(super) fn accumulate(&mut self, system: &System, seconds: f64) -> Result<u64> {
        check::within("seconds", seconds, 0.0..=1e9)?;
        // Frames that add up to a whole number of steps must not fall one short by rounding.
        let steps = ((self.lag + seconds) / system.step + 1e-6).floor();
        check::time(self.time(system) + steps * system.step)?;
        check_steps("seconds", steps)?;
        self.lag += seconds - steps * system.step;
        Ok(steps as u64)
    }

    pub(super) fn advance(
        &mut self,
        system: &System,
        steps: u64,
        mut run: impl FnMut(Task) -> Result<()>,
    ) -> Result<()> {
        check::time(self.time(system) + steps as f64 * system.step)?;
        check_steps("steps", steps as f64)?;
        let end = self.step.max(0) + steps as i64;
        // The water is asked between steps.
        let at_once = if system.ocean.is_some() { 1 } else { STEPS_AT_ONCE as i64 };
        while self.step < end {
            let kicks = system.impulses.iter().map(|impulse| impulse.0).filter(|&step| step > self.step);
            let last = kicks.fold(end.min(self.step + at_once), i64::min);
            let moments = (2 * self.step..=2 * last).map(|half| system.flow.at(half as f64 * system.step / 2.0));
            run(Task::Steps(self.step + 1, &moments.collect::<Vec<_>>()))?;
            self.step = last;
            for &(_, velocity) in system.impulses.iter().filter(|impulse| impulse.0 == last) {
                run(Task::Kick(0..system.rows(), velocity))?;
            }
        }
        Ok(())
    }
}
