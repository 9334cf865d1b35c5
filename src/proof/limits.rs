//! What an adapter can do at best, and how near a kernel comes: the roofline (Williams, Waterman
//! and Patterson, 2009).

use serde::Serialize;

use super::timing::pipelined;
use crate::gpu::{Binding, Dispatch, Entry, Pool, Shader, shader};
use crate::{Gpu, Result};

pub(crate) static SHADER: Shader = shader!("kernels/limits");

/// As in the shader.
const WORKGROUP: usize = 256;
const MULTIPLY_ADDS_PER_THREAD: f64 = 32.0 * 16.0 * 16.0;

/// The least that a kernel must do for one sample.
#[derive(Clone, Copy)]
pub(crate) struct Cost {
    /// Read and written once: coordinates, states and results.
    pub bytes: u32,
    /// The floating-point arithmetic of its octaves, waves and splines. Hashes, walls and
    /// collisions are left out.
    pub multiply_adds: u32,
}

/// An adapter's best rates, a second.
#[derive(Clone, Copy, Serialize)]
pub(crate) struct Limits {
    pub bytes_per_second: f64,
    pub multiply_adds_per_second: f64,
}

/// How near a kernel comes to the limit that binds it.
#[derive(Clone, Copy, Serialize)]
pub(crate) struct Share {
    pub share_of_limit: f64,
    pub limit: &'static str,
}

impl Limits {
    pub(crate) fn measure(gpu: &Gpu) -> Result<Self> {
        pollster::block_on(Self::timed_by(gpu, async |dispatch| {
            let timing = gpu.timed(|| gpu.run(vec![dispatch.clone()]))?;
            Ok(timing.kernel)
        }))
    }

    pub(super) async fn measure_awaited(gpu: &Gpu) -> Result<Self> {
        let seconds = async |dispatch: &Dispatch| {
            let ms = pipelined(gpu, async || gpu.start(std::slice::from_ref(dispatch))).await?;
            Ok(ms / 1e3)
        };
        Self::timed_by(gpu, seconds).await
    }

    /// `time` gives the seconds of one dispatch.
    async fn timed_by(gpu: &Gpu, time: impl AsyncFn(&Dispatch) -> Result<f64>) -> Result<Self> {
        // Larger than the caches of most cards.
        let bytes = gpu.binding_limit().min(if gpu.is_software() {
            64 << 20
        } else {
            256 << 20
        });
        let max_groups = gpu.device().limits().max_compute_workgroups_per_dimension as usize;
        let groups = (bytes / size_of::<[f32; 4]>() / WORKGROUP).min(max_groups);
        let threads = (groups * WORKGROUP) as f64;
        let bindings = [
            Binding::Read(gpu.zeroed(bytes / 4)?),
            Binding::Write(gpu.zeroed(bytes / 4)?),
        ];
        // The shortest of a few runs, of which the first warms up.
        let seconds = async |name: &'static str, groups: usize| -> Result<f64> {
            let dispatch = gpu.dispatch(
                &Pool::default(),
                &Entry::new(SHADER, name, &[]),
                &bindings,
                [groups as u32, 1, 1],
                1,
            )?;
            let mut best = f64::MAX;
            for _ in 0..6 {
                best = best.min(time(&dispatch).await?);
            }
            Ok(best)
        };
        let written = 16.0 * threads / seconds("fill", groups).await?;
        let copied = 32.0 * threads / seconds("copy", groups).await?;
        let busy_groups = groups.div_ceil(if gpu.is_software() { 16 } else { 4 });
        let multiply_adds = MULTIPLY_ADDS_PER_THREAD * (busy_groups * WORKGROUP) as f64;
        Ok(Self {
            bytes_per_second: written.max(copied),
            multiply_adds_per_second: multiply_adds / seconds("multiply_add", busy_groups).await?,
        })
    }

    /// For a kernel that took `seconds` over this many `samples`.
    pub(crate) fn share(self, cost: Cost, samples: f64, seconds: f64) -> Share {
        let moving = f64::from(cost.bytes) / self.bytes_per_second;
        let computing = f64::from(cost.multiply_adds) / self.multiply_adds_per_second;
        Share {
            share_of_limit: samples * moving.max(computing) / seconds,
            limit: if moving >= computing {
                "bandwidth"
            } else {
                "arithmetic"
            },
        }
    }
}

impl std::fmt::Display for Limits {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let [bytes, multiply_adds] =
            [self.bytes_per_second, self.multiply_adds_per_second].map(|rate| rate / 1e9);
        write!(
            formatter,
            "{bytes:.1} GB/s, and {multiply_adds:.1} billion multiply-adds a second"
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_slower_of_memory_and_arithmetic_is_the_limit() {
        let limits = Limits {
            bytes_per_second: 1e9,
            multiply_adds_per_second: 1e10,
        };
        let share = |multiply_adds| {
            limits.share(
                Cost {
                    bytes: 12,
                    multiply_adds,
                },
                1e6,
                0.048,
            )
        };
        assert!(
            share(100).limit == "bandwidth" && (share(100).share_of_limit - 0.25).abs() < 1e-12
        );
        assert!(
            share(240).limit == "arithmetic" && (share(240).share_of_limit - 0.5).abs() < 1e-12
        );
    }
}
