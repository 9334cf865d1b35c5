//! Timing one case on every back end.

use std::time::Instant;

use serde::Serialize;

use super::limits::{Limits, Share};
use super::{Case, Setting};
use crate::{Backend, Cpu, Field, Gpu, Result};

#[derive(Serialize)]
pub(crate) struct Row {
    pub size: u32,
    pub samples: usize,
    /// Samples a second, or particle-steps, with SIMD on all threads.
    pub per_second: f64,
    pub reference_ms: Option<f64>,
    pub one_thread_ms: f64,
    pub all_threads_ms: f64,
    pub adapter: Option<AdapterTimes>,
    /// The worst of the timed results: against the reference or, where that is too slow to run,
    /// against SIMD on one thread.
    pub error: f64,
    /// How many samples `error` leaves out, because rounding decides their bounce or their side of a crease.
    pub undecided: usize,
}

#[derive(Clone, Copy, Serialize)]
pub(crate) struct AdapterTimes {
    pub total_ms: f64,
    /// All that is neither kernel nor read-back: allocation, upload, recording and the host's
    /// share.
    pub upload_ms: f64,
    pub kernel_ms: f64,
    pub read_back_ms: f64,
    pub by_timestamps: bool,
    #[serde(flatten)]
    pub share: Share,
    pub dispatches: u64,
    /// Times that the host waited for the device.
    pub waits: u64,
}

/// The run of median time, in ms, with what it gave. It takes a quarter of a second and at least
/// three runs, unless a second is gone first.
pub(super) fn median<T>(mut run: impl FnMut() -> Result<T>) -> Result<(f64, T)> {
    let mut runs = Vec::new();
    let began = Instant::now();
    while runs.is_empty() || began.elapsed().as_secs_f64() < if runs.len() < 3 { 1.0 } else { 0.25 }
    {
        let start = Instant::now();
        let value = run()?;
        runs.push((start.elapsed().as_secs_f64() * 1e3, value));
    }
    runs.sort_by(|a, b| a.0.total_cmp(&b.0));
    Ok(runs.swap_remove(runs.len() / 2))
}

/// Runs `work` with one thread for everything, the host's own preparation included.
pub(super) fn on_one_thread<T: Send>(work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    Cpu::new().with_threads(1)?.install(work)
}

pub(crate) fn measure(case: &Case, size: u32, gpu: Option<(&Gpu, Limits)>) -> Result<Row> {
    // The first run warms up, and gives the result to check.
    let warm = |backend: &Backend| {
        let mut workload = case.prepare(backend, size)?;
        workload.run()?;
        workload.result().map(|result| (workload, result))
    };
    let timed = |backend: &Backend| -> Result<(f64, Field)> {
        let (mut workload, result) = warm(backend)?;
        Ok((median(|| workload.run())?.0, result))
    };
    let reference = (size <= case.reference_up_to)
        .then(|| on_one_thread(|| timed(&Backend::Reference)))
        .transpose()?;
    let one_thread = on_one_thread(|| timed(&Backend::cpu()))?;
    let all_threads = timed(&Backend::cpu())?;
    let expected = &reference.as_ref().unwrap_or(&one_thread).1;
    let undecided = case.undecided(
        &reference
            .as_ref()
            .map_or_else(Backend::cpu, |_| Backend::Reference),
        Setting::new(size, false),
        expected,
    )?;
    let error_of = |result: &Field| case.worst_error(expected, result, &undecided);
    let mut error = error_of(&one_thread.1).max(error_of(&all_threads.1));

    let on_adapter = |(gpu, limits): (&Gpu, Limits)| {
        let (mut workload, result) = warm(&Backend::Gpu(gpu.clone()))?;
        error = error.max(error_of(&result));
        // Timestamps cost submissions of their own, so the total is taken without them.
        let (total_ms, counts) = median(|| {
            let (outcome, counts) = gpu.counted(|| workload.run());
            outcome.map(|()| counts)
        })?;
        let timing = median(|| gpu.timed(|| workload.run()))?.1;
        let kernel_ms = timing.kernel * 1e3;
        let read_back_ms = timing.read_back * 1e3;
        let upload_ms = (total_ms - kernel_ms - read_back_ms).max(0.0);
        let updates = if case.iterates {
            counts.work
        } else {
            result.samples().len() as u64 * case.repeats
        };
        Ok(AdapterTimes {
            total_ms,
            upload_ms,
            kernel_ms,
            read_back_ms,
            by_timestamps: !timing.by_host_clock,
            share: limits.share(case.cost, updates as f64, timing.kernel),
            dispatches: counts.dispatches,
            waits: counts.waits,
        })
    };
    let adapter = gpu.map(on_adapter).transpose()?;
    Ok(Row {
        size,
        samples: expected.samples().len(),
        per_second: expected.samples().len() as f64 * case.repeats as f64 / all_threads.0 * 1e3,
        reference_ms: reference.as_ref().map(|timed| timed.0),
        one_thread_ms: one_thread.0,
        all_threads_ms: all_threads.0,
        adapter,
        error,
        undecided: undecided.len(),
    })
}

/// The smallest size from which the adapter's `time` beats SIMD on all threads at every size.
pub(crate) fn crossover(rows: &[Row], time: fn(&AdapterTimes) -> f64) -> Option<u32> {
    let loses = |row: &&Row| {
        row.adapter
            .as_ref()
            .is_none_or(|adapter| time(adapter) >= row.all_threads_ms)
    };
    let last_loss = rows.iter().filter(loses).map(|row| row.size).max();
    rows.iter()
        .map(|row| row.size)
        .filter(|&size| Some(size) > last_loss)
        .min()
}
