//! All that one run of the benchmarks measures.

use serde::Serialize;

use super::bench::{Row, crossover};
use super::limits::Limits;
use super::queries::Query;
use super::targets::{Comparison, Solve};
use super::{BOUND, plot};
use crate::{Cpu, Gpu};

/// `eddyline bench --json` prints it.
#[derive(Serialize)]
pub(crate) struct Results {
    pub machine: String,
    pub cpu: String,
    pub adapter: Option<Adapter>,
    pub passed: bool,
    pub solves: Vec<Solve>,
    pub comparisons: Vec<Comparison>,
    pub queries: Vec<Query>,
    pub kernels: Vec<Kernel>,
}

#[derive(Serialize)]
pub(crate) struct Adapter {
    pub name: String,
    pub driver: String,
    pub software: bool,
    #[serde(flatten)]
    pub limits: Limits,
}

#[derive(Serialize)]
pub(crate) struct Kernel {
    pub kernel: &'static str,
    pub sizes: Vec<Row>,
    pub adapter_wins_from: Option<u32>,
    pub adapter_kernel_wins_from: Option<u32>,
}

impl Adapter {
    pub(crate) fn new(gpu: &Gpu, limits: Limits) -> Self {
        let info = gpu.device().adapter_info();
        let driver = format!("{} {}", info.driver, info.driver_info);
        Self {
            name: gpu.to_string(),
            driver: driver.trim().to_owned(),
            software: gpu.is_software(),
            limits,
        }
    }
}

impl Kernel {
    pub(crate) fn new(name: &'static str, rows: Vec<Row>) -> Self {
        Self {
            kernel: name,
            adapter_wins_from: crossover(&rows, |gpu| gpu.total_ms),
            adapter_kernel_wins_from: crossover(&rows, |gpu| gpu.kernel_ms),
            sizes: rows,
        }
    }
}

impl Results {
    pub(crate) fn new(machine: String, cpu: &Cpu) -> Self {
        let threads = match cpu.threads() {
            1 => "1 thread".to_owned(),
            threads => format!("{threads} threads"),
        };
        Self {
            machine,
            cpu: format!("{}, {threads}", cpu.instruction_set()),
            adapter: None,
            passed: true,
            solves: Vec::new(),
            comparisons: Vec::new(),
            queries: Vec::new(),
            kernels: Vec::new(),
        }
    }

    pub(crate) fn add(&mut self, kernel: Kernel) {
        self.passed &= kernel.sizes.iter().all(|row| row.error <= BOUND);
        self.kernels.push(kernel);
    }

    pub(crate) fn plot(&self) -> Result<String, std::fmt::Error> {
        let adapter = self.adapter.as_ref().map(|adapter| {
            if adapter.software {
                "WGSL kernel on a software adapter"
            } else {
                "WGSL kernel on a GPU"
            }
        });
        plot::svg(&self.kernels, &self.cpu, adapter)
    }

    pub(crate) fn adapter_label(&self) -> &'static str {
        if self
            .adapter
            .as_ref()
            .is_some_and(|adapter| adapter.software)
        {
            "software"
        } else {
            "GPU"
        }
    }
}
