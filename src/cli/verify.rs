//! `eddyline devices` and `eddyline verify`

use serde_json::json;

use super::args::Format;
use super::messages::{progress, say, tell};
use crate::gpu::Adapter;
use crate::proof::{BOUND, Case, Verdict, cases, verify};
use crate::{Backend, Cpu, Gpu, Result};

pub(super) fn devices(format: Format) -> Result<()> {
    let sets: Vec<_> = Cpu::available().iter().map(Cpu::instruction_set).collect();
    let threads = rayon::current_num_threads();
    let adapters = pollster::block_on(Adapter::all());
    if format.json {
        let describe = |adapter: &Adapter| {
            let info = adapter.0.get_info();
            json!({
                "name": info.name,
                "api": format!("{:?}", info.backend),
                "software": adapter.is_software(),
                "driver": format!("{} {}", info.driver, info.driver_info).trim(),
                "timestamps": adapter.0.features().contains(wgpu::Features::TIMESTAMP_QUERY),
            })
        };
        let adapters: Vec<_> = adapters.iter().map(describe).collect();
        say(format_args!(
            "{:#}",
            json!({ "cpu": { "instruction_sets": sets, "threads": threads }, "adapters": adapters })
        ));
        return Ok(());
    }
    say(format_args!(
        "cpu: {} on {threads} threads",
        sets.join(", ")
    ));
    adapters.iter().for_each(say);
    if adapters.iter().all(Adapter::is_software) {
        say("no hardware GPU: `--backend auto` uses the CPU");
    }
    Ok(())
}

/// Holds `cases` against the reference on every back end that this machine has.
pub(super) fn check(cases: Vec<&Case>) -> Result<(Vec<Backend>, Vec<Verdict>)> {
    let gpus = Gpu::available()?;
    if gpus.is_empty() {
        tell("warning: no graphics adapter, so the WGSL kernels were not checked");
    }
    let backends: Vec<_> = Cpu::available()
        .into_iter()
        .map(Backend::Cpu)
        .chain(gpus.into_iter().map(Backend::Gpu))
        .collect();
    let verdicts = progress("verifying", cases.len() as u64)
        .wrap_iter(cases.into_iter())
        .map(|case| verify(case, &backends));
    let verdicts = verdicts.collect::<Result<Vec<_>>>()?.concat();
    Ok((backends, verdicts))
}

pub(super) fn run(format: Format) -> Result<bool> {
    let (backends, verdicts) = check(cases().iter().collect())?;
    let failed = verdicts.iter().filter(|verdict| !verdict.passed).count();
    if format.json {
        say(format_args!(
            "{:#}",
            json!({ "passed": failed == 0, "checks": verdicts })
        ));
        return Ok(failed == 0);
    }
    for backend in backends.iter().map(Backend::to_string) {
        say(format_args!(
            "{backend}\n  {:<30}{:>12}{:>9}",
            "kernel", "worst error", "bound"
        ));
        for Verdict {
            kernel,
            error,
            passed,
            ..
        } in verdicts.iter().filter(|verdict| verdict.backend == backend)
        {
            say(format_args!(
                "  {kernel:<30}{error:>12.1e}{BOUND:>9.0e}  {}",
                if *passed { "ok" } else { "OVER" }
            ));
        }
    }
    say("Errors are shares of each output's scale, near the origin and at 10,000 km after a week.");
    say(format_args!(
        "{} passed, {failed} failed",
        verdicts.len() - failed
    ));
    Ok(failed == 0)
}
