//! A run of steps, as the tasks that each back end carries out.

use super::bursts::QueuedBurst;
use super::events::Event;
use super::system::System;
use crate::Result;
use crate::clock::Steps;
use crate::flow::Moment;

/// Steps whose moments are prepared at once, as in `shaders/kernels/birth.wgsl`.
pub(super) const STEPS_AT_ONCE: usize = 32;

pub(super) enum Task<'a> {
    /// Take steps from this number on. The moments are the flow at each half step, both ends
    /// included.
    Steps(i64, &'a [Moment<'a>]),
    Event(Event),
}

impl System {
    /// The last step that can run in one batch with `first`.
    pub(super) fn batch_end(&self, first: i64) -> i64 {
        // The water is queried between steps.
        let at_once = if self.meets_water() {
            1
        } else {
            STEPS_AT_ONCE as i64
        };
        let kicks = self
            .impulses
            .iter()
            .map(|impulse| impulse.0)
            .filter(|&step| step >= first);
        let bursts =
            (0..self.sources.len()).filter_map(|index| self.bursts_since(index, first).next());
        kicks
            .chain(bursts.map(|burst| burst.step))
            .fold(first + at_once - 1, i64::min)
    }

    fn bursts_since(&self, emitter: usize, step: i64) -> impl Iterator<Item = &QueuedBurst> {
        self.sources[emitter]
            .schedule
            .bursts
            .iter()
            .flat_map(move |bursts| bursts.since(step))
    }

    /// Gives `run` a batch of steps, and then what is due after the last of them.
    pub(super) fn each_task(
        &self,
        batch: Steps,
        mut run: impl FnMut(Task) -> Result<()>,
    ) -> Result<()> {
        let halves = 2 * (batch.first - 1)..=2 * batch.last;
        let moments: Vec<_> = halves
            .map(|half| self.flow.at(half as f64 * self.step / 2.0))
            .collect();
        run(Task::Steps(batch.first, &moments))?;
        for &(_, velocity) in self
            .impulses
            .iter()
            .filter(|impulse| impulse.0 == batch.last)
        {
            run(Task::Event(Event::Kick(0..self.rows(), velocity)))?;
        }
        for emitter in 0..self.sources.len() {
            for &burst in self
                .bursts_since(emitter, batch.last)
                .take_while(|burst| burst.step == batch.last)
            {
                run(Task::Event(Event::Burst(emitter, burst)))?;
            }
        }
        Ok(())
    }
}
