//! Clocks for work that blocks, and for work that is awaited.

use web_time::Instant;

use crate::{Cpu, Gpu, Result};

/// The run of median time, in ms, with what it gave. It takes a quarter of a second and at least
/// three runs, unless a second is gone first.
pub(super) async fn awaited_median<T>(mut run: impl AsyncFnMut() -> Result<T>) -> Result<(f64, T)> {
    let mut runs = Vec::new();
    let began = Instant::now();
    while runs.is_empty() || began.elapsed().as_secs_f64() < if runs.len() < 3 { 1.0 } else { 0.25 }
    {
        let start = Instant::now();
        let value = run().await?;
        runs.push((start.elapsed().as_secs_f64() * 1e3, value));
    }
    runs.sort_by(|a, b| a.0.total_cmp(&b.0));
    Ok(runs.swap_remove(runs.len() / 2))
}

pub(super) fn median<T>(mut run: impl FnMut() -> Result<T>) -> Result<(f64, T)> {
    pollster::block_on(awaited_median(async || run()))
}

/// The ms of one run, when they follow each other with no pause. A browser takes a millisecond or more to
/// say that work has ended, which would swamp one short kernel.
pub(super) async fn pipelined(
    gpu: &Gpu,
    mut start: impl AsyncFnMut() -> Result<()>,
) -> Result<f64> {
    const ENOUGH_MS: f64 = 60.0;
    let mut runs = 1;
    loop {
        let began = Instant::now();
        for _ in 0..runs {
            start().await?;
        }
        gpu.finished().await?;
        let ms = began.elapsed().as_secs_f64() * 1e3;
        if ms >= ENOUGH_MS {
            return Ok(ms / f64::from(runs));
        }
        runs *= 2;
    }
}

/// Whether there are other threads to use. A browser has none.
pub(super) fn has_threads() -> bool {
    rayon::current_num_threads() > 1
}

/// Runs `work` with one thread for everything, the host's own preparation included.
pub(super) fn on_one_thread<T: Send>(work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    if !has_threads() {
        return work();
    }
    Cpu::new().with_threads(1)?.install(work)
}
