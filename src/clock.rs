//! Fixed steps out of uneven frames, for all that has a state: particles and lingering foam.
//!
//! Step `n` ends at `n` intervals from time zero. The owner of a state asks its clock which steps
//! are due, and then has the clock run them: on the host, through a GPU's queue, or into a caller's
//! encoder.

#[cfg(feature = "any-wgpu")]
use crate::gpu::{Dispatch, Gpu, Stream};
use crate::{Result, check};

/// The most steps in one call, which is 77 hours at 60 a second.
const MAX_STEPS: f64 = (1 << 24) as f64;
/// Times that differ by less than this share of a step are the same.
pub(crate) const SLACK: f64 = 1e-6;

/// Refuses a run that would never seem to end.
pub(crate) fn check_steps(key: &str, steps: f64) -> Result<()> {
    check::that(
        steps <= MAX_STEPS,
        key,
        format_args!("needs {steps:.3e} steps; the most at once is 2^24"),
    )
}

/// How far a state has been stepped.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Clock {
    /// The length of a step, in seconds.
    interval: f64,
    /// The last step taken.
    last: Option<i64>,
    /// Time that has been given and not yet stepped, in seconds.
    lag: f64,
}

/// The steps from `first` to `last`, both included. There are none if `last` is the lower.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Steps {
    pub first: i64,
    pub last: i64,
    /// Whether the first must ignore the state that it finds.
    pub is_fresh: bool,
}

impl Steps {
    pub(crate) const NONE: Self = Self {
        first: 0,
        last: -1,
        is_fresh: false,
    };

    pub(crate) fn numbers(self) -> std::ops::RangeInclusive<i64> {
        self.first..=self.last
    }
}

/// Gives the last step that can run in one batch with this one.
pub(crate) type BatchEnd<'a> = &'a dyn Fn(i64) -> i64;

/// The batching of steps that need nothing done between them.
pub(crate) const ONE_BATCH: BatchEnd = &|_| i64::MAX;

impl Clock {
    pub(crate) fn new(interval: f64) -> Self {
        Self {
            interval,
            last: None,
            lag: 0.0,
        }
    }

    /// Changes the length of a step, and counts the state as that of the last new step before its
    /// time.
    pub(crate) fn set_interval(&mut self, interval: f64) {
        if interval != self.interval && interval > 0.0 {
            self.last = self.last.map(|_| (self.time() / interval).floor() as i64);
            self.interval = interval;
        }
    }

    pub(crate) fn has_started(&self) -> bool {
        self.last.is_some()
    }

    /// The last step taken, or 0.
    pub(crate) fn step(&self) -> i64 {
        self.last.unwrap_or(0)
    }

    /// The time that the state has reached, in seconds.
    pub(crate) fn time(&self) -> f64 {
        self.step() as f64 * self.interval
    }

    /// The part of the frames so far that made no whole step, in seconds.
    pub(crate) fn lag(&self) -> f64 {
        self.lag.max(0.0)
    }

    /// Adds a frame's time, and takes out the whole steps that it now holds.
    pub(crate) fn accumulate(&mut self, seconds: f64) -> Result<u64> {
        check::within("seconds", seconds, 0.0..=1e9)?;
        // Frames that add up to a whole number of steps must not fall one short by rounding.
        let steps = ((self.lag + seconds) / self.interval + SLACK).floor();
        check::time(self.time() + steps * self.interval)?;
        check_steps("seconds", steps)?;
        self.lag += seconds - steps * self.interval;
        Ok(steps as u64)
    }

    /// How many steps lead to the one nearest `time`, which must not be past.
    pub(crate) fn steps_until(&self, time: f64) -> Result<u64> {
        check::time(time)?;
        let steps = (time / self.interval).round() - self.step() as f64;
        check::that(
            steps >= 0.0,
            "time",
            format_args!("a run cannot go back from {} s to {time} s", self.time()),
        )?;
        Ok(steps as u64)
    }

    /// The next `count` steps of a run that starts at time zero. Step 0 takes no time, and comes on
    /// top of the count.
    pub(crate) fn next(&self, count: u64) -> Result<Steps> {
        check::time(self.time() + count as f64 * self.interval)?;
        check_steps("steps", count as f64)?;
        Ok(Steps {
            first: self.last.map_or(0, |last| last + 1),
            last: self.step() + count as i64,
            is_fresh: self.last.is_none(),
        })
    }

    /// The steps up to `last`, for a state that forgets all but its latest `memory` steps. It can
    /// jump to any time.
    pub(crate) fn replay_to(&self, last: i64, memory: i64) -> Steps {
        let oldest = last - memory;
        match self.last.filter(|held| (oldest..=last).contains(held)) {
            Some(held) => Steps {
                first: held + 1,
                last,
                is_fresh: false,
            },
            None => Steps {
                first: oldest,
                last,
                is_fresh: true,
            },
        }
    }

    /// Gives `steps` to `take`, a batch at a time. The clock moves after each batch that succeeds.
    pub(crate) fn run(
        &mut self,
        mut steps: Steps,
        batch_end: BatchEnd,
        mut take: impl FnMut(Steps) -> Result<()>,
    ) -> Result<()> {
        while steps.first <= steps.last {
            let last = batch_end(steps.first).min(steps.last);
            take(Steps { last, ..steps })?;
            self.last = Some(last);
            steps = Steps {
                first: last + 1,
                is_fresh: false,
                ..steps
            };
        }
        Ok(())
    }

    /// Submits the work that `plan` gives for each batch as it goes, and waits for it all.
    #[cfg(feature = "any-wgpu")]
    pub(crate) fn submit(
        &mut self,
        gpu: &Gpu,
        steps: Steps,
        batch_end: BatchEnd,
        mut plan: impl FnMut(Steps) -> Result<Vec<Dispatch>>,
    ) -> Result<()> {
        let mut stream = Stream::new(gpu);
        self.run(steps, batch_end, |batch| stream.push(plan(batch)?))?;
        stream.finish()
    }

    /// Collects the work that `plan` gives for each batch, for a caller's encoder. The clock moves
    /// only if all of it can be made.
    #[cfg(feature = "any-wgpu")]
    pub(crate) fn plan(
        &mut self,
        steps: Steps,
        batch_end: BatchEnd,
        mut plan: impl FnMut(Steps) -> Result<Vec<Dispatch>>,
    ) -> Result<Vec<Dispatch>> {
        let mut moved = *self;
        let mut dispatches = Vec::new();
        moved.run(steps, batch_end, |batch| {
            plan(batch).map(|more| dispatches.extend(more))
        })?;
        *self = moved;
        Ok(dispatches)
    }
}
