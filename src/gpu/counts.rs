//! Counts of what the host asks of a device. On a real card each costs time that a software adapter
//! hides.

use std::ops::Sub;

use super::{Gpu, locked};

/// What a [`Gpu`] has done since it was made.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Counts {
    pub dispatches: u64,
    pub passes: u64,
    pub submissions: u64,
    /// Times that the host stopped until the device had finished something.
    pub waits: u64,
    pub pipelines: u64,
    pub buffers: u64,
    /// The octaves or waves that were recorded, summed over all threads.
    pub work: u64,
}

impl Sub for Counts {
    type Output = Self;

    fn sub(self, earlier: Self) -> Self {
        Self {
            dispatches: self.dispatches - earlier.dispatches,
            passes: self.passes - earlier.passes,
            submissions: self.submissions - earlier.submissions,
            waits: self.waits - earlier.waits,
            pipelines: self.pipelines - earlier.pipelines,
            buffers: self.buffers - earlier.buffers,
            work: self.work - earlier.work,
        }
    }
}

impl Gpu {
    pub(super) fn count(&self, update: impl FnOnce(&mut Counts)) {
        update(&mut locked(&self.0.counts));
    }

    pub(crate) fn counts(&self) -> Counts {
        *locked(&self.0.counts)
    }

    /// Runs `work`, and says what it asked of the device.
    pub(crate) fn counted<T>(&self, work: impl FnOnce() -> T) -> (T, Counts) {
        let before = self.counts();
        let value = work();
        (value, self.counts() - before)
    }
}
