//! What the CPU kernels share: the choice of vector width, batches of lanes, and the sine.
//!
//! A kernel is a function generic over [`Simd`], marked `#[inline(always)]` and entered through
//! [`dispatch!`], which compiles it once for each instruction set. Inside one, use loops and not
//! closures on vectors: a closure that is not inlined loses the instruction set.

mod fill;
mod lanes;
mod prefetch;
pub(crate) mod sine;
mod triple;

use std::sync::Arc;

pub(crate) use fearless_simd::prelude::*;
pub(crate) use fearless_simd::{Level, dispatch, f32x4};
pub(crate) use fill::{Block, Kernel, Row, interleave_with};
pub(crate) use lanes::{
    BATCH, Batch, F, Lanes, Offsets, ROUNDER, U, blocks, cell_and_fraction, nearest_turn, splat,
    transpose, vectors,
};
pub(crate) use prefetch::prefetch;
pub(crate) use triple::{Mask, Triple};

use crate::{Error, Result};

/// The SIMD back end: an instruction set, and the threads to run on.
#[derive(Clone, Debug)]
pub struct Cpu {
    pub(crate) level: Level,
    pool: Option<Arc<rayon::ThreadPool>>,
}

impl Cpu {
    /// The widest instruction set that this processor has, on rayon's current pool.
    pub fn new() -> Self {
        Self {
            level: Level::new(),
            pool: None,
        }
    }

    /// One back end for each instruction set that this processor has, widest first.
    pub fn available() -> Vec<Self> {
        let best = Level::new();
        let levels = [
            Some(best),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            best.as_avx2().map(Level::Avx2),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            best.as_sse4_2().map(Level::Sse4_2),
            Some(Level::baseline()),
        ];
        let mut all: Vec<_> = levels
            .into_iter()
            .flatten()
            .map(|level| Self { level, pool: None })
            .collect();
        all.dedup_by_key(|cpu| cpu.instruction_set());
        all
    }

    /// The same instruction set on a pool of its own. Results do not depend on the count.
    ///
    /// # Errors
    /// If `threads` is not from 1 to 1024, or the system refuses them.
    pub fn with_threads(self, threads: usize) -> Result<Self> {
        crate::check::within("threads", threads, 1..=1024)?;
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
        let pool =
            pool.map_err(|error| Error::Resources(format!("cannot start threads: {error}")))?;
        Ok(Self {
            pool: Some(Arc::new(pool)),
            ..self
        })
    }

    /// The instruction set's name, such as `AVX2`.
    pub fn instruction_set(&self) -> &'static str {
        match self.level {
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Level::Avx512(_) => "AVX-512",
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Level::Avx2(_) => "AVX2",
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Level::Sse4_2(_) => "SSE4.2",
            #[cfg(target_arch = "aarch64")]
            Level::Neon(_) => "NEON",
            #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
            Level::WasmSimd128(_) => "WebAssembly SIMD",
            #[allow(unreachable_patterns, reason = "WebAssembly has one level")]
            _ => "baseline",
        }
    }

    /// The same instruction set, with no pool of its own.
    pub(crate) fn on_current_pool(&self) -> Self {
        Self {
            level: self.level,
            pool: None,
        }
    }

    pub(crate) fn threads(&self) -> usize {
        let own = self.pool.as_ref().map(|pool| pool.current_num_threads());
        own.unwrap_or_else(rayon::current_num_threads)
    }

    /// Runs `work` so that its parallel iterators use this back end's threads.
    pub(crate) fn install<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        let mut work = Some(work);
        let mut result = None;
        self.enter_pool(&mut || result = work.take().map(|work| work()));
        result.expect("the pool runs the work once")
    }

    /// It takes a reference, so that rayon's part is compiled once: see `parallel.rs`.
    fn enter_pool(&self, work: &mut (dyn FnMut() + Send)) {
        match &self.pool {
            Some(pool) => pool.install(work),
            // Entering the pool once spares each parallel loop inside a sleep and a wake-up.
            None => rayon::scope(|_| work()),
        }
    }
}

impl Default for Cpu {
    fn default() -> Self {
        Self::new()
    }
}

/// Whether `mul_add` rounds once.
pub(crate) fn has_fused_multiply_add(level: Level) -> bool {
    match level {
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        Level::Avx512(_) | Level::Avx2(_) => true,
        #[cfg(target_arch = "aarch64")]
        Level::Neon(_) => true,
        _ => false,
    }
}
