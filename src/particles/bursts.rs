//! The bursts that a game has asked an emitter for.
//!
//! They take the emitter's rows in turn, as a stream's births do. So the host can count who is
//! alive from this list.

use std::collections::VecDeque;

use glam::DVec3;

/// A checked [`Burst`](super::Burst), on the particles' axes.
#[derive(Clone, Copy, Debug)]
pub(super) struct QueuedBurst {
    /// It is born at the end of this step.
    pub step: i64,
    /// The number of its first particle, among all of the emitter's.
    pub first: u64,
    pub count: u32,
    pub position: DVec3,
    pub velocity: Option<DVec3>,
}

impl QueuedBurst {
    pub(super) fn end(&self) -> u64 {
        self.first + u64::from(self.count)
    }
}

/// The bursts that are alive or still to come, in order of birth.
#[derive(Clone, Debug, Default)]
pub(super) struct Bursts {
    queue: VecDeque<QueuedBurst>,
    /// The particles in the bursts that have been dropped from it.
    forgotten: u64,
}

impl Bursts {
    /// How many of the queue have come by the end of `step`.
    fn count_by(&self, step: i64) -> usize {
        self.queue.partition_point(|burst| burst.step <= step)
    }

    /// How many particles have been born by the end of `step`.
    pub(super) fn born_by(&self, step: i64) -> u64 {
        self.count_by(step)
            .checked_sub(1)
            .map_or(self.forgotten, |index| self.queue[index].end())
    }

    /// The bursts that have come by the end of `step`, newest first.
    pub(super) fn up_to(&self, step: i64) -> impl Iterator<Item = &QueuedBurst> {
        self.queue.range(..self.count_by(step)).rev()
    }

    /// The bursts that come at the end of `step` or later, in order.
    pub(super) fn since(&self, step: i64) -> impl Iterator<Item = &QueuedBurst> {
        self.queue.range(self.count_by(step - 1)..)
    }

    /// The step at which the particle with this number was born, if it is remembered.
    pub(super) fn birth_step(&self, number: u64) -> Option<i64> {
        self.queue
            .get(self.queue.partition_point(|burst| burst.end() <= number))
            .map(|burst| burst.step)
    }

    /// Puts `burst` behind all that come no later, and gives it with its particles numbered.
    pub(super) fn insert(&mut self, mut burst: QueuedBurst) -> QueuedBurst {
        let index = self.count_by(burst.step);
        burst.first = self.born_by(burst.step);
        self.queue
            .range_mut(index..)
            .for_each(|later| later.first += u64::from(burst.count));
        self.queue.insert(index, burst);
        burst
    }

    /// Drops the bursts whose particles all have numbers below `number`.
    pub(super) fn forget_before(&mut self, number: u64) {
        while let Some(oldest) = self.queue.pop_front_if(|oldest| oldest.end() <= number) {
            self.forgotten = oldest.end();
        }
    }
}
