//! `verify` and `bench` as one call that awaits the GPU, so that a browser can make it.

use super::bench::{AdapterTimes, Expected, on_cpu};
use super::limits::Limits;
use super::resident::Resident;
use super::results::{Adapter, Kernel, Results};
use super::timing::{awaited_median, pipelined};
use super::{Case, Judge, Setting, Verdict, cases, report};
use crate::builder::builders;
use crate::{Backend, Cpu, Gpu, Result, check};

/// The reference's rate does not depend on the size, and it is slow.
const MAX_REFERENCE_SIDE: u32 = 256;

/// Holds every kernel against the reference, and times it.
///
/// It never blocks on the GPU. So its kernels' times are by the host's clock, where `eddyline bench` has
/// the adapter's timestamps.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Benchmark {
    /// What the report calls this machine.
    pub machine: String,
    /// The sides to time, from 8 to 4096. A size has that many squared samples.
    pub sizes: Vec<u32>,
    /// Only the kernels whose names contain this.
    pub only: String,
    /// The SIMD back end.
    pub cpu: Cpu,
}

builders!(Benchmark {
    with_sizes: set sizes(impl Into<Vec<u32>>),
    with_only: set only(impl Into<String>),
    with_cpu: set cpu(Cpu),
});

impl Benchmark {
    /// Every kernel at 256² and 1024², on the widest SIMD.
    pub fn new(machine: impl Into<String>) -> Self {
        Self {
            machine: machine.into(),
            sizes: vec![256, 1024],
            only: String::new(),
            cpu: Cpu::new(),
        }
    }

    /// Runs on the CPU and, if there is one, on `gpu`. Before each kernel, `on_kernel` is told its name and
    /// the share of the work that is done.
    ///
    /// # Errors
    /// If a size is out of range, no kernel has such a name, or the device fails.
    pub async fn run(
        &self,
        gpu: Option<&Gpu>,
        mut on_kernel: impl FnMut(&str, f64),
    ) -> Result<BenchmarkReport> {
        check::that(!self.sizes.is_empty(), "sizes", "is empty")?;
        for &size in &self.sizes {
            check::within("sizes", size, 8..=4096)?;
        }
        let is_wanted = |case: &&Case| case.name.contains(&self.only);
        let cases: Vec<_> = cases().iter().filter(is_wanted).collect();
        check::that(!cases.is_empty(), "only", "is in no kernel's name")?;

        let mut adapter = None;
        if let Some(gpu) = gpu {
            adapter = Some((gpu, Limits::measure_awaited(gpu).await?));
        }
        let mut results = Results::new(self.machine.clone(), &self.cpu);
        results.adapter = adapter.map(|(gpu, limits)| Adapter::new(gpu, limits));
        let mut verdicts = Vec::new();
        for (index, case) in cases.iter().enumerate() {
            on_kernel(case.name, index as f64 / cases.len() as f64);
            verdicts.extend(self.verify(case, gpu).await?);
            let mut rows = Vec::new();
            for &size in &self.sizes {
                let (mut row, expected) = on_cpu(case, size, &self.cpu, MAX_REFERENCE_SIDE)?;
                if let Some((gpu, limits)) = adapter {
                    let (times, error) = on_gpu(case, size, gpu, limits, &expected).await?;
                    row.adapter = Some(times);
                    row.error = row.error.max(error);
                }
                rows.push(row);
            }
            results.add(Kernel::new(case.name, rows));
        }
        results.passed &= verdicts.iter().all(|verdict| verdict.passed);
        Ok(BenchmarkReport { results, verdicts })
    }

    async fn verify(&self, case: &Case, gpu: Option<&Gpu>) -> Result<Vec<Verdict>> {
        let judge = Judge::new(case)?;
        let mut verdicts = vec![judge.of_backend(&Backend::Cpu(self.cpu.clone()))?];
        if let Some(gpu) = gpu {
            let mut outcomes = Vec::new();
            for setting in Judge::SETTINGS {
                let mut resident = Resident::new(gpu, (case.build)(setting)?)?;
                resident.start(gpu).await?;
                outcomes.push(resident.result().await?);
            }
            verdicts.push(judge.verdict(gpu.to_string(), &outcomes)?);
        }
        Ok(verdicts)
    }
}

/// With the error of what was timed.
async fn on_gpu(
    case: &Case,
    size: u32,
    gpu: &Gpu,
    limits: Limits,
    expected: &Expected<'_>,
) -> Result<(AdapterTimes, f64)> {
    let mut resident = Resident::new(gpu, (case.build)(Setting::new(size, false))?)?;
    resident.start(gpu).await?;
    let error = expected.error_of(&resident.result().await?);

    let alone = async || {
        let before = gpu.counts();
        resident.start(gpu).await?;
        let counts = gpu.counts() - before;
        gpu.finished().await.map(|()| counts)
    };
    let (alone_ms, counts) = awaited_median(alone).await?;
    let kernel_ms = pipelined(gpu, async || resident.start(gpu).await).await?;
    let read_back_ms = match resident.output() {
        Some(field) => {
            awaited_median(async || field.read_async().await.map(drop))
                .await?
                .0
        }
        None => 0.0,
    };
    let updates = expected.updates(counts);
    let times = AdapterTimes {
        total_ms: alone_ms.max(kernel_ms) + read_back_ms,
        upload_ms: (alone_ms - kernel_ms).max(0.0),
        kernel_ms,
        read_back_ms,
        by_timestamps: false,
        share: limits.share(case.cost, updates, kernel_ms / 1e3),
        dispatches: counts.dispatches,
        waits: counts.waits,
    };
    Ok((times, error))
}

/// What a [`Benchmark`] found.
pub struct BenchmarkReport {
    results: Results,
    verdicts: Vec<Verdict>,
}

impl BenchmarkReport {
    /// Whether every result was within its bound.
    pub fn passed(&self) -> bool {
        self.results.passed
    }

    /// The page of `eddyline bench --report`. `plot` is the name of the picture beside it.
    pub fn to_markdown(&self, plot: &str) -> String {
        report::markdown(&self.results, &self.verdicts, plot).expect("a string takes any text")
    }

    /// That picture.
    pub fn to_svg(&self) -> String {
        self.results.plot().expect("a string takes any text")
    }

    /// What `eddyline bench --json` prints, with the `checks` of `eddyline verify --json`.
    pub fn to_json(&self) -> String {
        let mut json = serde_json::json!(self.results);
        json["checks"] = serde_json::json!(self.verdicts);
        format!("{json:#}")
    }
}

impl std::fmt::Debug for BenchmarkReport {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter
            .debug_struct("BenchmarkReport")
            .field("passed", &self.passed())
            .finish_non_exhaustive()
    }
}
