//! The blocking layer: submit, wait, read back, and time it.

use std::time::Instant;

use bytemuck::Pod;
use wgpu::BufferUsages;

use super::{Dispatch, Gpu, failure};
use crate::Result;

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

impl Gpu {
    /// Runs `dispatches` in order, in short submissions, and waits for them.
    pub(crate) fn run(&self, mut dispatches: &[Dispatch]) -> Result<()> {
        while !dispatches.is_empty() {
            let mut work = 0;
            let fitting = dispatches.iter().take_while(|dispatch| {
                work += dispatch.work;
                work <= WORK_PER_SUBMISSION
            });
            let (now, later) = dispatches.split_at(fitting.count().max(1));
            if self.0.timing.lock().map_err(failure)?.is_some() {
                self.run_timed(now)?;
            } else {
                self.submit(|encoder| Dispatch::record(now, encoder))?;
            }
            dispatches = later;
        }
        Ok(())
    }

    fn submit(&self, record: impl FnOnce(&mut wgpu::CommandEncoder)) -> Result<()> {
        self.guarded(|| {
            let mut encoder = self.device().create_command_encoder(&Default::default());
            record(&mut encoder);
            self.queue().submit([encoder.finish()]);
        })?;
        self.wait()
    }

    fn wait(&self) -> Result<()> {
        self.device().poll(wgpu::PollType::wait_indefinitely()).map(drop).map_err(failure)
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
            self.copy_out(&resolved, &mut ticks)?;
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
        let start = Instant::now();
        self.copy_out(buffer, out)?;
        self.note(|timing| timing.read_back += start.elapsed().as_secs_f64())
    }

    fn copy_out<T: Pod>(&self, buffer: &wgpu::Buffer, out: &mut [T]) -> Result<()> {
        let size = size_of_val(out) as u64;
        let staging = self.scratch(size, BufferUsages::MAP_READ | BufferUsages::COPY_DST)?;
        self.submit(|encoder| encoder.copy_buffer_to_buffer(buffer, 0, &staging, 0, size))?;
        let (sender, receiver) = std::sync::mpsc::channel();
        staging.map_async(wgpu::MapMode::Read, .., move |mapped| drop(sender.send(mapped)));
        self.wait()?;
        receiver.recv().map_err(failure)?.map_err(failure)?;
        bytemuck::cast_slice_mut(out).copy_from_slice(&staging.get_mapped_range(..).map_err(failure)?);
        Ok(())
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
