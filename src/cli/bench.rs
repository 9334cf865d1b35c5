//! `eddyline bench`

use std::path::Path;

use super::args::BenchArgs;
use super::messages::{busy, progress, say, tell, wrote};
use super::verify;
use crate::formats::claims::Claims;
use crate::formats::sink::Sink;
use crate::proof::bench::{Row, measure};
use crate::proof::limits::Limits;
use crate::proof::queries::{QUERIES, Query};
use crate::proof::results::{Adapter, Kernel, Results};
use crate::proof::targets::{Comparison, Solve};
use crate::proof::{BOUND, Case, cases, report, targets};
use crate::{Cpu, Gpu, Result, check, formats};

pub(super) fn run(args: &BenchArgs) -> Result<bool> {
    let wanted = |name: &str| name.contains(&args.only);
    let as_text = !args.format.json;
    let cases: Vec<_> = cases().iter().filter(|case| wanted(case.name)).collect();
    let comparisons: Vec<_> = targets::COMPARISONS
        .iter()
        .filter(|(name, _)| wanted(name))
        .collect();
    let queries: Vec<_> = QUERIES.iter().filter(|(name, _)| wanted(name)).collect();
    check::that(
        cases.len() + comparisons.len() + queries.len() > 0 || wanted(targets::SOLVES),
        "--only",
        "matches no kernel; `verify` lists them",
    )?;
    let mut claims = Claims::new(&Sink::disk());
    args.report
        .iter()
        .try_for_each(|path| claims.claim(path, &["md"]))?;
    // The report's own plot, unless `--plot` names the same file.
    let report_plot = args.report.as_ref().map(|path| path.with_extension("svg"));
    let plots: Vec<_> = args
        .plot
        .iter()
        .chain(
            report_plot
                .iter()
                .filter(|&path| Some(path) != args.plot.as_ref()),
        )
        .collect();
    plots
        .iter()
        .try_for_each(|path| claims.claim(path, &["svg"]))?;
    args.system
        .iter()
        .try_for_each(|path| claims.claim(path, &["npy"]))?;
    if cfg!(debug_assertions) {
        tell("warning: this is a debug build; use --release for figures that mean something");
    }
    let mut results = Results::new(machine_name(), &Cpu::new());
    if as_text {
        say(format_args!(
            "cpu: {}. Times are warm medians, in ms.",
            results.cpu
        ));
    }

    // First, while the process's peak memory is still theirs.
    let solves = if wanted(targets::SOLVES) {
        busy("solving", || {
            targets::solves(
                args.sizes
                    .as_deref()
                    .unwrap_or(&[256, 512, 1024, 2048, 4096]),
            )
        })?
    } else {
        Vec::new()
    };
    if as_text && !solves.is_empty() {
        print_solves(&solves);
    }
    if let Some(path) = &args.system {
        formats::write_npy(path, &targets::straits_system()?).map(|()| wrote(path))?;
    }

    let comparisons = busy("comparing", || {
        comparisons
            .iter()
            .map(|(name, compare)| compare(name))
            .collect::<Result<Vec<_>>>()
    })?;
    if as_text && !comparisons.is_empty() {
        print_comparisons(&comparisons);
    }

    let time = |&&(name, time): &&(_, fn() -> Result<f64>)| time().map(|ns| Query { name, ns });
    let queries = busy("querying", || {
        queries.iter().map(time).collect::<Result<Vec<_>>>()
    })?;
    for Query { name, ns } in queries.iter().filter(|_| as_text) {
        say(format_args!("{name:<58}{ns:>7.0} ns"));
    }
    results.solves = solves;
    results.comparisons = comparisons;
    results.queries = queries;
    if !cases.is_empty() {
        time_kernels(
            &cases,
            args.sizes.as_deref().unwrap_or(&[64, 256, 1024]),
            as_text,
            &mut results,
        )?;
    }

    plots
        .into_iter()
        .try_for_each(|path| write_text(path, || results.plot()))?;
    if let Some((path, plot)) = args.report.as_ref().zip(report_plot) {
        let verdicts = verify::check(if cases.is_empty() {
            crate::proof::cases().iter().collect()
        } else {
            cases
        })?
        .1;
        results.passed &= verdicts.iter().all(|verdict| verdict.passed);
        let plot = plot.file_name().unwrap_or_default().to_string_lossy();
        write_text(path, || report::markdown(&results, &verdicts, &plot))?;
    }
    if !as_text {
        say(format_args!("{:#}", serde_json::json!(results)));
    }
    Ok(results.passed)
}

fn time_kernels(
    cases: &[&Case],
    sizes: &[u32],
    as_text: bool,
    results: &mut Results,
) -> Result<()> {
    let gpu = Gpu::new().ok();
    let measured = gpu
        .as_ref()
        .map(|gpu| Limits::measure(gpu).map(|limits| (gpu, limits)))
        .transpose()?;
    results.adapter = measured.map(|(gpu, limits)| Adapter::new(gpu, limits));
    let label = results.adapter_label();
    if as_text {
        match &results.adapter {
            Some(Adapter { name, limits, .. }) => {
                say(format_args!("\nadapter: {name}\nIts limits: {limits}."))
            }
            None => say("\nadapter: none"),
        }
        say(
            "M/s is millions of samples, or of particle-steps, a second. Share is the \
             kernel's, of the limit that binds it.",
        );
        say(format_args!(
            "{:<10}{:>10}{:>10}{:>7}{:>10}{:>9} |{label:>9}{:>9}{:>9}{:>10}{:>7}{:>11}{:>6} |{:>8}",
            "size",
            "reference",
            "SIMD x1",
            "gain",
            "SIMD all",
            "M/s",
            "upload",
            "kernel",
            "read-back",
            "share",
            "dispatches",
            "waits",
            "error"
        ));
    }
    for case in cases {
        let rows = progress(case.name, sizes.len() as u64)
            .wrap_iter(sizes.iter())
            .map(|&side| measure(case, side, measured));
        let kernel = Kernel::new(case.name, rows.collect::<Result<_>>()?);
        if as_text {
            let from = |size: Option<u32>| {
                size.map_or("at no size timed".to_owned(), |size| {
                    format!("from {size}²")
                })
            };
            let verdict = gpu.as_ref().map_or(String::new(), |_| {
                format!(
                    ": {label} wins {}; its kernel alone, {}",
                    from(kernel.adapter_wins_from),
                    from(kernel.adapter_kernel_wins_from)
                )
            });
            say(format_args!("{}{verdict}", case.name));
            kernel.sizes.iter().for_each(print_row);
        }
        results.add(kernel);
    }
    Ok(())
}

/// The processor and the operating system.
fn machine_name() -> String {
    let cpus = sysinfo::RefreshKind::nothing().with_cpu(sysinfo::CpuRefreshKind::nothing());
    let system = sysinfo::System::new_with_specifics(cpus);
    let brand = system
        .ok()
        .and_then(|system| Some(system.cpus().first()?.brand().trim().to_owned()));
    let processor = brand.unwrap_or_else(|| std::env::consts::ARCH.to_owned());
    format!(
        "{processor}, {}",
        sysinfo::System::long_os_version().unwrap_or_else(|_| std::env::consts::OS.to_owned())
    )
}

fn write_text(path: &Path, text: impl FnOnce() -> Result<String, std::fmt::Error>) -> Result<()> {
    let write = |writer: &mut formats::sink::Writer| {
        Ok(std::io::Write::write_all(writer, text()?.as_bytes())?)
    };
    Sink::disk().write(path, write).map(|()| wrote(path))
}

fn print_solves(solves: &[Solve]) {
    say(format_args!(
        "\n{:<30}{:>11}{:>9}{:>13}{:>11}",
        targets::SOLVES,
        "iterations",
        "solve",
        "whole flow",
        "peak MiB"
    ));
    for solve in solves {
        let peak = solve
            .peak_mib
            .map_or("-".to_owned(), |peak| peak.to_string());
        say(format_args!(
            "{:<30}{:>11}{:>9.1}{:>13.1}{peak:>11}",
            format!("  {}²", solve.size),
            solve.iterations,
            solve.solve_ms,
            solve.flow_ms
        ));
    }
}

fn print_comparisons(comparisons: &[Comparison]) {
    say("");
    for it in comparisons {
        let baseline = it.baseline.map_or(String::new(), |(name, ms)| {
            format!(
                "; {name}: {ms:.2}, {:.1} times as {}",
                (ms / it.ms).max(it.ms / ms),
                if ms > it.ms { "slow" } else { "fast" }
            )
        });
        say(format_args!("{:<58}{:>7.2}{baseline}", it.name, it.ms));
    }
}

fn print_row(row: &Row) {
    let number = |value: Option<f64>, width: usize, digits: usize| {
        value.map_or(format!("{:>width$}", "-"), |value| {
            format!("{value:>width$.digits$}")
        })
    };
    let gpu = row.adapter.as_ref();
    say(format_args!(
        "{:<10}{}{:>10.3}{}{:>10.3}{:>9.1} |{}{}{}{}{:>7}{}{} |{:>8.0e}{}{}",
        format!("  {}²", row.size),
        number(row.reference_ms, 10, 2),
        row.one_thread_ms,
        number(row.reference_ms.map(|ms| ms / row.one_thread_ms), 7, 1),
        row.all_threads_ms,
        row.per_second / 1e6,
        number(gpu.map(|gpu| gpu.total_ms), 9, 2),
        number(gpu.map(|gpu| gpu.upload_ms), 9, 2),
        number(gpu.map(|gpu| gpu.kernel_ms), 9, 2),
        number(gpu.map(|gpu| gpu.read_back_ms), 10, 2),
        gpu.map_or("-".to_owned(), |gpu| format!(
            "{:.0}%",
            100.0 * gpu.share.share_of_limit
        )),
        number(gpu.map(|gpu| gpu.dispatches as f64), 11, 0),
        number(gpu.map(|gpu| gpu.waits as f64), 6, 0),
        row.error,
        if row.error <= BOUND { "" } else { " OVER" },
        if gpu.is_some_and(|gpu| !gpu.by_timestamps) {
            " (kernel by the host's clock)"
        } else {
            ""
        },
    ));
    if row.undecided > 0 {
        say(format_args!(
            "    the error leaves out {} of {}, whose bounce or side of a crease rounding decides",
            row.undecided, row.samples
        ));
    }
}
