//! Where the time of blocking calls goes, for benchmarks.

use std::time::Instant;

use wgpu::BufferUsages;

use super::{Dispatch, Gpu, locked};
use crate::Result;

/// The time spent in kernels and in read-backs, in seconds.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Timing {
    pub kernel: f64,
    pub read_back: f64,
    /// Whether some kernel time is the host's wait, for want of a timestamp.
    pub by_host_clock: bool,
}

impl Gpu {
    /// Runs `work`, and says how long its kernels and read-backs took. Meanwhile each submission is
    /// waited for.
    pub(crate) fn timed(&self, work: impl FnOnce() -> Result<()>) -> Result<Timing> {
        *locked(&self.0.timing) = Some(Timing::default());
        let outcome = work();
        let timing = locked(&self.0.timing).take();
        outcome.map(|()| timing.unwrap_or_default())
    }

    pub(super) fn is_timing(&self) -> bool {
        locked(&self.0.timing).is_some()
    }

    /// Counts the time of `work` as read-back.
    pub(super) fn timing_read_back<T>(&self, work: impl FnOnce() -> T) -> T {
        let start = self.is_timing().then(Instant::now);
        let value = work();
        if let Some((timing, start)) = locked(&self.0.timing).as_mut().zip(start) {
            timing.read_back += start.elapsed().as_secs_f64();
        }
        value
    }

    pub(super) fn run_timed(&self, dispatches: &[Dispatch]) -> Result<()> {
        // Earlier copies go first, so that they do not count as kernel time.
        self.timing_read_back(|| self.device().poll(wgpu::PollType::wait_indefinitely()))
            .map_err(super::lost)?;
        self.submit(|_| {})?;
        let descriptor = wgpu::QuerySetDescriptor {
            label: None,
            ty: wgpu::QueryType::Timestamp,
            count: 2,
        };
        let has_timestamps = self
            .device()
            .features()
            .contains(wgpu::Features::TIMESTAMP_QUERY);
        let queries = has_timestamps.then(|| self.device().create_query_set(&descriptor));
        let writes = queries
            .as_ref()
            .map(|query_set| wgpu::ComputePassTimestampWrites {
                query_set,
                beginning_of_pass_write_index: Some(0),
                end_of_pass_write_index: Some(1),
            });
        let start = Instant::now();
        self.submit(|encoder| self.record_timed(dispatches, encoder, writes))?;
        let waited = start.elapsed().as_secs_f64();

        let mut ticks = [0u64; 2];
        if let Some(queries) = &queries {
            let resolved = self.borrow(16, BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC)?;
            self.submit(|encoder| encoder.resolve_query_set(queries, 0..2, &resolved, 0))?;
            self.read(&resolved, &mut ticks)?;
        }
        // Drivers may return timestamps that are zero, reversed, or longer than the wait itself.
        let stamped = ticks[1].saturating_sub(ticks[0]) as f64
            * f64::from(self.queue().get_timestamp_period())
            * 1e-9;
        let is_usable = ticks[0] > 0 && stamped > 0.0 && stamped <= waited;
        if let Some(timing) = locked(&self.0.timing).as_mut() {
            timing.kernel += if is_usable { stamped } else { waited };
            timing.by_host_clock |= !is_usable;
        }
        Ok(())
    }
}
