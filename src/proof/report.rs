//! `eddyline bench --report`: one machine's figures as a page of Markdown.

use std::fmt::{Result, Write};

use super::bench::Row;
use super::results::Results;
use super::{BOUND, Verdict};

/// `plot` is the name of the picture beside the page.
pub(crate) fn markdown(
    results: &Results,
    verdicts: &[Verdict],
    plot: &str,
) -> std::result::Result<String, std::fmt::Error> {
    let mut page = String::new();
    writeln!(
        page,
        "# eddyline {} on {}\n",
        env!("CARGO_PKG_VERSION"),
        text(&results.machine)
    )?;
    writeln!(page, "- CPU: {}.", results.cpu)?;
    match &results.adapter {
        Some(adapter) => {
            write!(page, "- Adapter: {}.", text(&adapter.name))?;
            // A browser does not tell.
            if !adapter.driver.is_empty() {
                write!(page, " Driver: {}.", text(&adapter.driver))?;
            }
            writeln!(page)?;
            writeln!(page, "- Its limits, as measured: {}.", adapter.limits)?;
        }
        None => writeln!(page, "- No adapter ran, so there are no figures for WGSL.")?,
    }
    if cfg!(debug_assertions) {
        writeln!(
            page,
            "- **This was a debug build, and its times mean little.**"
        )?;
    }
    writeln!(page, "\nTimes are warm medians in ms, from one run.")?;
    verification(&mut page, verdicts)?;
    if !results.kernels.is_empty() {
        writeln!(
            page,
            "\n## Kernels\n\n![Each kernel's rate on each back end](<{}>)\n",
            text(plot)
        )?;
        kernels(&mut page, results)?;
    }
    whole_jobs(&mut page, results).map(|()| page)
}

fn verification(page: &mut String, verdicts: &[Verdict]) -> Result {
    let failed: Vec<_> = verdicts.iter().filter(|verdict| !verdict.passed).collect();
    let worst = verdicts
        .iter()
        .map(|verdict| verdict.error)
        .fold(0.0, f64::max);
    writeln!(
        page,
        "\n## Verify\n\n{} passed, {} failed.",
        verdicts.len() - failed.len(),
        failed.len()
    )?;
    writeln!(
        page,
        "The worst error is {worst:.1e} of an output's scale, and the bound is {BOUND:.0e}."
    )?;
    for Verdict {
        kernel,
        backend,
        error,
        ..
    } in failed
    {
        writeln!(
            page,
            "- **Failed:** {kernel}, on {}: {error:.1e}",
            text(backend)
        )?;
    }
    Ok(())
}

fn kernels(page: &mut String, results: &Results) -> Result {
    let label = results.adapter_label();
    writeln!(
        page,
        "| Kernel | Size | Reference | SIMD, one thread | SIMD, all | WGSL on {label}, in \
         all | Its kernel | Read-back | Share of the limit | Dispatches | Waits | Error |"
    )?;
    writeln!(page, "{}|", "|---".repeat(12))?;
    for kernel in &results.kernels {
        for Row {
            size,
            reference_ms,
            one_thread_ms,
            all_threads_ms,
            adapter,
            error,
            ..
        } in &kernel.sizes
        {
            let reference = reference_ms.map_or(String::new(), |ms| format!("{ms:.2}"));
            write!(
                page,
                "| {} | {size}² | {reference} | {one_thread_ms:.3} | {all_threads_ms:.3} |",
                kernel.kernel
            )?;
            match adapter {
                Some(it) => {
                    let clock = if it.by_timestamps {
                        ""
                    } else {
                        ", by the host's clock"
                    };
                    write!(
                        page,
                        " {:.3} | {:.3}{clock} | {:.3} |",
                        it.total_ms, it.kernel_ms, it.read_back_ms
                    )?;
                    write!(
                        page,
                        " {:.0}% of {} |",
                        100.0 * it.share.share_of_limit,
                        it.share.limit
                    )?;
                    write!(page, " {} | {} |", it.dispatches, it.waits)?;
                }
                None => write!(page, "{}", " |".repeat(6))?,
            }
            writeln!(
                page,
                " {error:.0e}{} |",
                if *error <= BOUND { "" } else { " **over**" }
            )?;
        }
    }
    Ok(())
}

fn whole_jobs(page: &mut String, results: &Results) -> Result {
    if !results.solves.is_empty() {
        writeln!(
            page,
            "\n## The Danish straits, on the CPU\n\n| Size | Iterations | Solve | Whole \
             flow | Peak MiB |\n|---|---|---|---|---|"
        )?;
    }
    for it in &results.solves {
        let peak = it.peak_mib.map_or(String::new(), |peak| peak.to_string());
        writeln!(
            page,
            "| {}² | {} | {:.1} | {:.1} | {peak} |",
            it.size, it.iterations, it.solve_ms, it.flow_ms
        )?;
    }
    if !results.comparisons.is_empty() {
        writeln!(
            page,
            "\n## Whole jobs, on the CPU\n\n| Work | ms | Against | ms |\n|---|---|---|---|"
        )?;
    }
    for it in &results.comparisons {
        let baseline = it
            .baseline
            .map_or("|".to_owned(), |(name, ms)| format!("{name} | {ms:.2}"));
        writeln!(page, "| {} | {:.2} | {baseline} |", it.name, it.ms)?;
    }
    if !results.queries.is_empty() {
        writeln!(
            page,
            "\n## One point, on one thread\n\n| Query | ns |\n|---|---|"
        )?;
    }
    for query in &results.queries {
        writeln!(page, "| {} | {:.0} |", query.name, query.ns)?;
    }
    Ok(())
}

/// A name from a driver or a user, with no character left that Markdown would act on.
fn text(name: &str) -> String {
    let escape = |character: char| match character {
        '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '|' | '&' | '#' | '~' => {
            format!("\\{character}")
        }
        _ if character.is_control() => " ".to_owned(),
        _ => character.to_string(),
    };
    name.chars().map(escape).collect()
}
