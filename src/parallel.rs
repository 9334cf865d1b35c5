//! Parallel loops over chunks.
//!
//! rayon's machinery is compiled anew for each closure that it is given, at some thousands of
//! instructions a time. These take the closure by reference, so it is compiled once for each type
//! of item. The cost is one indirect call for each chunk.

use rayon::prelude::*;

/// Takes a chunk's index and its items.
type Task<'a, T, Output> = &'a (dyn Fn(usize, &mut [T]) -> Output + Sync);

/// Runs `task` on each chunk of `len` items.
pub(crate) fn for_each_chunk<T: Send>(items: &mut [T], len: usize, task: Task<T, ()>) {
    let chunks = items.par_chunks_mut(len).enumerate();
    chunks.for_each(|(index, chunk)| task(index, chunk));
}

/// Runs `task` on each chunk of `len` items, and gives the results in order.
pub(crate) fn map_chunks<T: Send, Output: Send>(
    items: &mut [T],
    len: usize,
    task: Task<T, Output>,
) -> Vec<Output> {
    let chunks = items.par_chunks_mut(len).enumerate();
    chunks.map(|(index, chunk)| task(index, chunk)).collect()
}

/// What this crate's mutexes guard is whole between any two statements, so a panic elsewhere cannot have
/// spoilt it.
#[cfg(any(feature = "any-wgpu", feature = "files"))]
pub(crate) fn locked<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex
        .lock()
        .unwrap_or_else(std::sync::PoisonError::into_inner)
}
