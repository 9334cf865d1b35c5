//! `eddyline bench`

use std::io::Write;

use serde_json::json;

use super::args::BenchArgs;
use super::bake::wrote;
use super::{busy, progress, say, tell};
use crate::proof::bench::{Row, crossover, measure};
use crate::proof::{BOUND, cases, targets};
use crate::{Cpu, Gpu, Result, check, formats};

pub(super) fn run(args: &BenchArgs) -> Result<bool> {
    let wanted = |name: &str| name.contains(&args.only);
    let (cases, as_text) = (cases().iter().filter(|case| wanted(case.name)).collect::<Vec<_>>(), !args.format.json);
    let comparisons: Vec<_> = targets::COMPARISONS.iter().filter(|(name, _)| wanted(name)).collect();
    check::that(
        cases.len() + comparisons.len() > 0 || wanted(targets::SOLVES),
        "--only",
        "matches no kernel; `verify` lists them",
    )?;
    let mut claims = super::claims::Claims::default();
    args.plot.iter().try_for_each(|path| claims.claim(path, &["svg"]))?;
    args.system.iter().try_for_each(|path| claims.claim(path, &["npy"]))?;
    if cfg!(debug_assertions) {
        tell("warning: this is a debug build; use --release for figures that mean something");
    }
    let cpu = format!("{}, {} threads", Cpu::new().instruction_set(), rayon::current_num_threads());
    if as_text {
        say(format_args!("cpu: {cpu}. Times are warm medians, in ms."));
    }

    // First, while the process's peak memory is still theirs.
    let solves = if wanted(targets::SOLVES) {
        busy("solving", || targets::solves(args.sizes.as_deref().unwrap_or(&[256, 512, 1024, 2048, 4096])))?
    } else {
        Vec::new()
    };
    if as_text && !solves.is_empty() {
        say(format_args!(
            "\n{:<30}{:>11}{:>9}{:>13}{:>11}",
            targets::SOLVES,
            "iterations",
            "solve",
            "whole flow",
            "peak MiB"
        ));
        for solve in &solves {
            let peak = solve.peak_mib.map_or("-".to_owned(), |peak| peak.to_string());
            say(format_args!(
                "{:<30}{:>11}{:>9.1}{:>13.1}{peak:>11}",
                format!("  {}²", solve.size),
                solve.iterations,
                solve.solve_ms,
                solve.flow_ms
            ));
        }
    }
    if let Some(path) = &args.system {
        formats::write_npy(path, &targets::straits_system()?).map(|()| wrote(path))?;
    }

    let comparisons =
        busy("comparing", || comparisons.iter().map(|(name, compare)| compare(name)).collect::<Result<Vec<_>>>())?;
    if as_text && !comparisons.is_empty() {
        say("");
        for it in &comparisons {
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

    let gpu = if cases.is_empty() { None } else { Gpu::new().ok() };
    let label = if gpu.as_ref().is_some_and(Gpu::is_software) { "software" } else { "GPU" };
    if as_text && !cases.is_empty() {
        say(format_args!("\nadapter: {}", gpu.as_ref().map_or("none".to_owned(), Gpu::to_string)));
        say("M/s is millions of samples, or of particle-steps, a second.");
        say(format_args!(
            "{:<10}{:>10}{:>10}{:>7}{:>10}{:>9} |{label:>9}{:>9}{:>9}{:>10} |{:>8}",
            "size", "reference", "SIMD x1", "gain", "SIMD all", "M/s", "upload", "kernel", "read-back", "error"
        ));
    }
    let (mut kernels, mut passed, sizes) = (Vec::new(), true, args.sizes.as_deref().unwrap_or(&[64, 256, 1024]));
    let mut largest = Vec::new();
    for case in cases {
        let rows = progress(case.name, sizes.len() as u64)
            .wrap_iter(sizes.iter())
            .map(|&side| measure(case, side, gpu.as_ref()));
        let rows = rows.collect::<Result<Vec<_>>>()?;
        let (whole, resident) = (crossover(&rows, |gpu| gpu.total_ms), crossover(&rows, |gpu| gpu.kernel_ms));
        passed &= rows.iter().all(|row| row.error <= BOUND);
        if as_text {
            let from = |size: Option<u32>| size.map_or("at no size timed".to_owned(), |size| format!("from {size}²"));
            let verdict = gpu.as_ref().map_or(String::new(), |_| {
                format!(": {label} wins {}; its kernel alone, {}", from(whole), from(resident))
            });
            say(format_args!("{}{verdict}", case.name));
            rows.iter().for_each(print_row);
        }
        kernels.push(json!({ "kernel": case.name, "sizes": rows, "adapter_wins_from": whole, "adapter_kernel_wins_from": resident }));
        largest.extend(rows.into_iter().max_by_key(|row| row.size).map(|row| (case.name, row)));
    }
    if let Some(path) = &args.plot {
        let adapter = if label == "GPU" { "WGSL kernel on a GPU" } else { "WGSL kernel on a software adapter" };
        let draw = |writer: &mut formats::staged::Writer| {
            Ok(writer.write_all(super::plot::svg(&largest, &cpu, adapter)?.as_bytes())?)
        };
        formats::staged::Staged::with(path, draw)?.commit().map(|()| wrote(path))?;
    }
    if !as_text {
        let adapter = gpu.map(|gpu| json!({ "name": gpu.to_string(), "software": gpu.is_software() }));
        let report = json!({ "cpu": cpu, "adapter": adapter, "passed": passed, "solves": solves, "comparisons": comparisons, "kernels": kernels });
        say(format_args!("{report:#}"));
    }
    Ok(passed)
}

fn print_row(row: &Row) {
    let number = |value: Option<f64>, width: usize, digits: usize| {
        value.map_or(format!("{:>width$}", "-"), |value| format!("{value:>width$.digits$}"))
    };
    let gpu = row.adapter.as_ref();
    say(format_args!(
        "{:<10}{}{:>10.3}{}{:>10.3}{:>9.1} |{}{}{}{} |{:>8.0e}{}{}",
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
        row.error,
        if row.error <= BOUND { "" } else { " OVER" },
        if gpu.is_some_and(|gpu| !gpu.by_timestamps) { " (kernel by the host's clock)" } else { "" },
    ));
    if row.undecided > 0 {
        say(format_args!(
            "    the error leaves out {} of {}, whose bounce rounding decides",
            row.undecided, row.samples
        ));
    }
}
