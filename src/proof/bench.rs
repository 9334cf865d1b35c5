//! Timing one case on every back end.

use serde::Serialize;

use super::limits::{Limits, Share};
use super::timing::{has_threads, median, on_one_thread};
use super::{Case, Setting, Workload};
use crate::gpu::Counts;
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

/// What a timed result is held against.
pub(super) struct Expected<'a> {
    case: &'a Case,
    field: Field,
    undecided: Vec<usize>,
}

impl Expected<'_> {
    pub(super) fn error_of(&self, result: &Field) -> f64 {
        self.case.worst_error(&self.field, result, &self.undecided)
    }

    /// How many times a run that had these `counts` paid the case's cost.
    pub(super) fn updates(&self, counts: Counts) -> f64 {
        if self.case.iterates {
            counts.work as f64
        } else {
            self.field.samples().len() as f64 * self.case.repeats as f64
        }
    }
}

/// The first run warms up, and gives the result to check.
fn warm(case: &Case, size: u32, backend: &Backend) -> Result<(Box<dyn Workload>, Field)> {
    let mut workload = case.prepare(backend, size)?;
    workload.run()?;
    workload.result().map(|result| (workload, result))
}

/// A row with no adapter. The reference runs at sizes up to `max_reference`.
pub(super) fn on_cpu<'a>(
    case: &'a Case,
    size: u32,
    cpu: &Cpu,
    max_reference: u32,
) -> Result<(Row, Expected<'a>)> {
    let simd = Backend::Cpu(cpu.clone());
    let timed = |backend: &Backend| -> Result<(f64, Field)> {
        let (mut workload, result) = warm(case, size, backend)?;
        Ok((median(|| workload.run())?.0, result))
    };
    let reference = (size <= case.reference_up_to.min(max_reference))
        .then(|| on_one_thread(|| timed(&Backend::Reference)))
        .transpose()?;
    let one_thread = on_one_thread(|| timed(&Backend::Cpu(cpu.on_current_pool())))?;
    let all_threads = has_threads().then(|| timed(&simd)).transpose()?;
    let all_threads = all_threads.as_ref().unwrap_or(&one_thread);

    let reference_ms = reference.as_ref().map(|timed| timed.0);
    let (judge, field) = match reference {
        Some((_, field)) => (Backend::Reference, field),
        None => (simd, one_thread.1.clone()),
    };
    let expected = Expected {
        case,
        undecided: case.undecided(&judge, Setting::new(size, false), &field)?,
        field,
    };
    let samples = expected.field.samples().len();
    let errors = [&one_thread, all_threads].map(|timed| expected.error_of(&timed.1));
    let row = Row {
        size,
        samples,
        per_second: samples as f64 * case.repeats as f64 / all_threads.0 * 1e3,
        reference_ms,
        one_thread_ms: one_thread.0,
        all_threads_ms: all_threads.0,
        adapter: None,
        error: errors[0].max(errors[1]),
        undecided: expected.undecided.len(),
    };
    Ok((row, expected))
}

pub(crate) fn measure(case: &Case, size: u32, gpu: Option<(&Gpu, Limits)>) -> Result<Row> {
    let (mut row, expected) = on_cpu(case, size, &Cpu::new(), u32::MAX)?;
    let Some((gpu, limits)) = gpu else {
        return Ok(row);
    };
    let (mut workload, result) = warm(case, size, &Backend::Gpu(gpu.clone()))?;
    row.error = row.error.max(expected.error_of(&result));
    // Timestamps cost submissions of their own, so the total is taken without them.
    let (total_ms, counts) = median(|| {
        let (outcome, counts) = gpu.counted(|| workload.run());
        outcome.map(|()| counts)
    })?;
    let timing = median(|| gpu.timed(|| workload.run()))?.1;
    let kernel_ms = timing.kernel * 1e3;
    let read_back_ms = timing.read_back * 1e3;
    row.adapter = Some(AdapterTimes {
        total_ms,
        upload_ms: (total_ms - kernel_ms - read_back_ms).max(0.0),
        kernel_ms,
        read_back_ms,
        by_timestamps: !timing.by_host_clock,
        share: limits.share(case.cost, expected.updates(counts), timing.kernel),
        dispatches: counts.dispatches,
        waits: counts.waits,
    });
    Ok(row)
}

/// The smallest size from which the adapter's `time` beats SIMD on all threads at every size.
pub(super) fn crossover(rows: &[Row], time: fn(&AdapterTimes) -> f64) -> Option<u32> {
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
