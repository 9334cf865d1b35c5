//! Submissions to the queue, kept short. Nothing here blocks.

use super::{Dispatch, Gpu};
use crate::Result;

/// Octaves or waves in one submission: about 100 ms of a modest GPU. Operating systems reset a
/// device whose submission runs for a second or so.
pub(crate) const WORK_PER_SUBMISSION: u64 = 1 << 26;
/// However light they are, since each holds a bind group until it has run.
const MAX_DISPATCHES_PER_SUBMISSION: usize = 2048;

/// `None` stands for all that has been submitted.
pub(crate) type Submission = Option<wgpu::SubmissionIndex>;

/// How many of the first `dispatches` make one submission.
pub(super) fn fitting(dispatches: &[Dispatch]) -> usize {
    let mut work = 0;
    let fits = |dispatch: &&Dispatch| {
        work += dispatch.work;
        work <= WORK_PER_SUBMISSION
    };
    dispatches
        .iter()
        .take(MAX_DISPATCHES_PER_SUBMISSION)
        .take_while(fits)
        .count()
        .max(1)
        .min(dispatches.len())
}

impl Gpu {
    /// Submits what `record` records.
    #[allow(clippy::useless_conversion, reason = "wgpu 30 gives the index bare")]
    pub(crate) fn send<T>(
        &self,
        record: impl FnOnce(&mut wgpu::CommandEncoder) -> T,
    ) -> Result<(Submission, T)> {
        self.count(|counts| counts.submissions += 1);
        self.guarded(|| {
            let mut encoder = self.device().create_command_encoder(&Default::default());
            let value = record(&mut encoder);
            (self.queue().submit([encoder.finish()]).into(), value)
        })
    }

    /// Submits the copy that `record` makes, for a `Clone`, which can keep only the text of a
    /// failure.
    pub(crate) fn copied<T>(
        &self,
        record: impl FnOnce(&mut wgpu::CommandEncoder) -> Result<T>,
    ) -> Result<Box<T>, String> {
        let copy = self.send(record).and_then(|(_, copy)| copy);
        copy.map(Box::new)
            .map_err(|error| format!("this clone could not be made ({error})"))
    }

    /// Submits `dispatches` in order, in short submissions.
    pub(crate) fn start(&self, mut dispatches: &[Dispatch]) -> Result<()> {
        while !dispatches.is_empty() {
            let (now, later) = dispatches.split_at(fitting(dispatches));
            if self.is_timing() {
                self.run_timed(now)?;
            } else {
                self.send(|encoder| self.record(now, encoder))?;
            }
            dispatches = later;
        }
        Ok(())
    }
}
