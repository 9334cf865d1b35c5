//! Asks for memory before it is needed. Kernels read and write in bursts, which the processor does
//! not foresee.

use fearless_simd::Level;

/// Starts to bring `items` into the cache. Off x86-64 it does nothing.
#[inline(always)]
pub(crate) fn prefetch<T>(level: Level, items: &[T]) {
    #[cfg(target_arch = "x86_64")]
    if let Some(sse) = level.as_sse2() {
        lines(sse, items.as_ptr().cast(), size_of_val(items));
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = (level, items);
}

#[cfg(target_arch = "x86_64")]
fearless_simd::kernel!(
    #[inline(always)]
    fn lines(_sse: Sse2, start: *const i8, bytes: usize) {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};

        for line in 0..bytes.div_ceil(64) {
            _mm_prefetch::<_MM_HINT_T0>(start.wrapping_add(64 * line));
        }
    }
);
