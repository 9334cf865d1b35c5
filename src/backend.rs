//! The choice of where work runs, and the one place that acts on it for sampled fields.

use glam::DVec3;

#[cfg(feature = "any-wgpu")]
use crate::gpu::{Dispatch, Gpu, GpuField};
use crate::samples::Span;
use crate::{Cpu, Field, Result, Samples, check};

/// Where work runs. All back ends agree to 10⁻⁴ of a result's scale.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Backend {
    /// Plain `f64` on one thread: slow, and the judge of the others.
    Reference,
    /// `f32` SIMD on all cores.
    Cpu(Cpu),
    /// WGSL through wgpu. Calls block until the result is read back.
    #[cfg(feature = "any-wgpu")]
    Gpu(Gpu),
}

impl Backend {
    /// The widest SIMD that this processor has, on all cores.
    pub fn cpu() -> Self {
        Self::Cpu(Cpu::new())
    }

    /// The best adapter there is, which may be a software one.
    ///
    /// # Errors
    /// If there is none.
    #[cfg(feature = "any-wgpu")]
    pub fn gpu() -> Result<Self> {
        Gpu::new().map(Self::Gpu)
    }

    /// A hardware GPU if there is one and the work repays opening it, and otherwise the CPU.
    ///
    /// `evaluations` is roughly samples × octaves or waves × frames or steps, and 100 more for each
    /// cell of a flow that must be solved.
    pub fn auto(evaluations: u64) -> Self {
        Self::worthwhile_gpu(evaluations)
            .and_then(Result::ok)
            .unwrap_or_else(Self::cpu)
    }

    /// The GPU that [`Backend::auto`] would try, or why it did not open.
    pub(crate) fn worthwhile_gpu(evaluations: u64) -> Option<Result<Self>> {
        // Below this many evaluations a thread, the CPU is used. They take about half a second,
        // which is what opening a device and compiling can cost.
        const MIN_GPU_EVALUATIONS: u64 = 250_000_000;
        match evaluations / rayon::current_num_threads() as u64 {
            // A browser cannot block on a read-back.
            #[cfg(all(feature = "any-wgpu", not(target_family = "wasm")))]
            MIN_GPU_EVALUATIONS.. => Gpu::hardware().map(|gpu| gpu.map(Self::Gpu)),
            _ => None,
        }
    }

    pub(crate) fn fill(
        &self,
        formula: &impl Formula,
        samples: &Samples,
        destination: Destination,
    ) -> Result<()> {
        let channels = formula.channels();
        let (dimensions, reach) = formula.domain();
        // SIMD finds how far out scattered points are as it reads them, which spares a pass over
        // memory.
        let is_checked_later = matches!(self, Self::Cpu(_)) && samples.axes().is_none();
        if is_checked_later {
            samples.span_within(0.0)
        } else {
            samples.span()
        }
        .check(dimensions, reach)?;
        let values = destination.values(samples, channels)?;
        match self {
            Self::Reference => fill_reference(samples, channels, values, |_, at, out| {
                formula.reference(at, out)
            }),
            Self::Cpu(cpu) => formula
                .cpu(cpu, samples, values)
                .check(dimensions, reach)
                .inspect_err(|_| values.fill(0.0))?,
            #[cfg(feature = "any-wgpu")]
            Self::Gpu(gpu) => gpu.fill(samples, channels, values, |target| formula.gpu(target))?,
        }
        Ok(())
    }
}

impl std::fmt::Display for Backend {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Reference => write!(formatter, "reference (f64)"),
            Self::Cpu(cpu) => write!(formatter, "cpu ({})", cpu.instruction_set()),
            #[cfg(feature = "any-wgpu")]
            Self::Gpu(gpu) => write!(formatter, "{gpu}"),
        }
    }
}

/// Where sampled values go.
pub(crate) enum Destination<'a> {
    /// It takes the samples' shape.
    Field(&'a mut Field),
    /// It must have their length.
    Slice(&'a mut [f32]),
}

impl<'a> Destination<'a> {
    pub(crate) fn values(self, samples: &Samples, channels: usize) -> Result<&'a mut [f32]> {
        match self {
            Self::Field(field) => field.reshape(samples.shape(), channels),
            Self::Slice(values) => {
                let wanted = samples.len() * channels;
                let problem = format_args!("has {} values, and needs {wanted}", values.len());
                check::that(values.len() == wanted, "out", problem).map(|()| values)
            }
        }
    }
}

/// A function of position in its three forms.
pub(crate) trait Formula {
    /// Its dimensions, and how far from zero it is accurate, in metres.
    fn domain(&self) -> (usize, f64);
    fn channels(&self) -> usize;
    fn reference(&self, position: DVec3, out: &mut [f64]);
    fn cpu(&self, cpu: &Cpu, samples: &Samples, out: &mut [f32]) -> Span;
    #[cfg(feature = "any-wgpu")]
    fn gpu(&self, target: &GpuField) -> Result<Vec<Dispatch>>;
}

/// Evaluates `formula(index, position, channels)` at each sample, and rounds once, at the end.
pub(crate) fn fill_reference(
    samples: &Samples,
    channels: usize,
    out: &mut [f32],
    mut formula: impl FnMut(usize, DVec3, &mut [f64]),
) {
    let mut exact = vec![0.0; channels];
    for (index, sample) in out.chunks_exact_mut(channels).enumerate() {
        formula(index, samples.position(index), &mut exact);
        for (rounded, &value) in sample.iter_mut().zip(&exact) {
            *rounded = value as f32;
        }
    }
}
