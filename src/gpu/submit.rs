//! The blocking layer: submit, wait, read back, and time it.

use std::time::Instant;

use bytemuck::Pod;
use wgpu::BufferUsages;

use super::{Dispatch, Gpu, failure, lost};
use crate::Result;
use crate::error::contained;

/// Octaves or waves in one submission: about 100 ms of a modest GPU. Operating systems reset a
/// device whose submission runs for a second or so.
pub(super) const WORK_PER_SUBMISSION: u64 = 1 << 26;

/// Where the time of some blocking calls went, in seconds.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Timing {
    pub kernel: f64,
    pub read_back: f64,
    /// Whether some kernel time is the host's wait, for want of a timestamp.
    pub by_host_clock: bool,
}

/// `None` stands for all that has been submitted.
type Submission = Option<wgpu::SubmissionIndex>;

/// Bytes on their way to the host.
struct Transfer {
    staging: wgpu::Buffer,
    submission: Submission,
    mapped: std::sync::mpsc::Receiver<Result<(), wgpu::BufferAsyncError>>,
}

impl Gpu {
    /// Runs `dispatches` in order, in short submissions, and waits for them.
    pub(crate) fn run(&self, dispatches: &[Dispatch]) -> Result<()> {
        self.start(dispatches)?;
        self.wait(None)
    }

    /// The same, but the last two submissions may still be running, so that the GPU never waits for the host.
    fn start(&self, mut dispatches: &[Dispatch]) -> Result<()> {
        let mut previous = None;
        while !dispatches.is_empty() {
            let mut work = 0;
            let fitting = dispatches.iter().take_while(|dispatch| {
                work += dispatch.work;
                work <= WORK_PER_SUBMISSION
            });
            let (now, later) = dispatches.split_at(fitting.count().max(1));
            if self.0.timing.lock().map_err(failure)?.is_some() {
                self.run_timed(now)?;
            } else if let Some(earlier) = previous.replace(self.send(|encoder| Dispatch::record(now, encoder))?.0) {
                self.wait(earlier)?;
            }
            dispatches = later;
        }
        Ok(())
    }

    /// Runs each part's dispatches, and copies its bytes of a buffer out while the next part runs.
    pub(super) fn run_and_read<'a>(
        &self,
        parts: impl Iterator<Item = Result<(Vec<Dispatch>, &'a wgpu::Buffer, u64, &'a mut [f32])>>,
    ) -> Result<()> {
        let mut previous: Option<(Transfer, &mut [f32])> = None;
        for part in parts {
            let (dispatches, buffer, offset, out) = part?;
            self.start(&dispatches)?;
            let copy = self.start_copy(buffer, offset, size_of_val(out) as u64)?;
            previous.replace((copy, out)).map_or(Ok(()), |(copy, out)| self.finish_copy(copy, out))?;
        }
        previous.map_or(Ok(()), |(copy, out)| self.finish_copy(copy, out))
    }

    #[allow(clippy::useless_conversion, reason = "wgpu 30 gives the index bare")]
    fn send<T>(&self, record: impl FnOnce(&mut wgpu::CommandEncoder) -> T) -> Result<(Submission, T)> {
        self.guarded(|| {
            let mut encoder = self.device().create_command_encoder(&Default::default());
            let value = record(&mut encoder);
            (self.queue().submit([encoder.finish()]).into(), value)
        })
    }

    /// Submits what `record` records, and waits for it.
    pub(crate) fn submit<T>(&self, record: impl FnOnce(&mut wgpu::CommandEncoder) -> T) -> Result<T> {
        let (submission, value) = self.send(record)?;
        self.wait(submission).map(|()| value)
    }

    fn wait(&self, submission_index: Submission) -> Result<()> {
        let poll = || self.device().poll(wgpu::PollType::Wait { submission_index, timeout: None });
        contained(poll).map_err(lost)?.map(drop).map_err(lost)
    }

    fn run_timed(&self, dispatches: &[Dispatch]) -> Result<()> {
        // Pending uploads go first, so that they do not count as kernel time.
        self.submit(|_| {})?;
        let queries = self.device().features().contains(wgpu::Features::TIMESTAMP_QUERY).then(|| {
            self.device().create_query_set(&wgpu::QuerySetDescriptor {
                label: None,
                ty: wgpu::QueryType::Timestamp,
                count: 2,
            })
        });
        let writes = queries.as_ref().map(|query_set| wgpu::ComputePassTimestampWrites {
            query_set,
            beginning_of_pass_write_index: Some(0),
            end_of_pass_write_index: Some(1),
        });
        let start = Instant::now();
        self.submit(|encoder| Dispatch::record_timed(dispatches, encoder, writes))?;
        let waited = start.elapsed().as_secs_f64();

        let mut ticks = [0u64; 2];
        if let Some(queries) = &queries {
            let resolved = self.scratch(16, BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC)?;
            self.submit(|encoder| encoder.resolve_query_set(queries, 0..2, &resolved, 0))?;
            self.read(&resolved, &mut ticks)?;
        }
        // Drivers may return timestamps that are zero, reversed, or longer than the wait itself.
        let stamped = ticks[1].saturating_sub(ticks[0]) as f64 * f64::from(self.queue().get_timestamp_period()) * 1e-9;
        let usable = ticks[0] > 0 && stamped > 0.0 && stamped <= waited;
        self.note(|timing| {
            timing.kernel += if usable { stamped } else { waited };
            timing.by_host_clock |= !usable;
        })
    }

    /// Fills `out` from the start of `buffer`, once all submitted work is done.
    pub(crate) fn read<T: Pod>(&self, buffer: &wgpu::Buffer, out: &mut [T]) -> Result<()> {
        self.finish_copy(self.start_copy(buffer, 0, size_of_val(out) as u64)?, out)
    }

    fn start_copy(&self, buffer: &wgpu::Buffer, offset: u64, size: u64) -> Result<Transfer> {
        let (start, staging) = (Instant::now(), self.scratch(size, BufferUsages::MAP_READ | BufferUsages::COPY_DST)?);
        let submission = self.send(|encoder| encoder.copy_buffer_to_buffer(buffer, offset, &staging, 0, size))?.0;
        let (sender, mapped) = std::sync::mpsc::channel();
        self.guarded(|| staging.map_async(wgpu::MapMode::Read, .., move |outcome| drop(sender.send(outcome))))?;
        self.note(|timing| timing.read_back += start.elapsed().as_secs_f64()).map(|()| Transfer {
            staging,
            submission,
            mapped,
        })
    }

    fn finish_copy<T: Pod>(&self, Transfer { staging, submission, mapped }: Transfer, out: &mut [T]) -> Result<()> {
        let start = Instant::now();
        self.wait(submission)?;
        // On a device that others submit to, the mapping may have been put off to a later submission.
        let outcome = match mapped.try_recv() {
            Ok(outcome) => outcome,
            Err(_) => self.wait(None).and_then(|()| mapped.recv().map_err(lost))?,
        };
        outcome.map_err(lost)?;
        bytemuck::cast_slice_mut(out).copy_from_slice(&staging.get_mapped_range(..).map_err(lost)?);
        self.note(|timing| timing.read_back += start.elapsed().as_secs_f64())
    }

    fn scratch(&self, size: u64, usage: BufferUsages) -> Result<wgpu::Buffer> {
        let descriptor =
            wgpu::BufferDescriptor { label: Some("eddyline read-back"), size, usage, mapped_at_creation: false };
        self.guarded(|| self.device().create_buffer(&descriptor))
    }

    fn note(&self, update: impl FnOnce(&mut Timing)) -> Result<()> {
        self.0.timing.lock().map_err(failure)?.as_mut().map(update);
        Ok(())
    }

    /// Runs `work`, and says how long its kernels and read-backs took.
    #[cfg(feature = "cli")]
    pub(crate) fn timed(&self, work: impl FnOnce() -> Result<()>) -> Result<Timing> {
        *self.0.timing.lock().map_err(failure)? = Some(Timing::default());
        let outcome = work();
        let timing = self.0.timing.lock().map_err(failure)?.take();
        outcome.map(|()| timing.unwrap_or_default())
    }
}
