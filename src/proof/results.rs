//! All that one run of the benchmarks measures.

use serde::Serialize;

use super::bench::Row;
use super::limits::Limits;
use super::queries::Query;
use super::targets::{Comparison, Solve};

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

impl Results {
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
