//! Times two sides by turns, and prints the table.

use std::hint::black_box;
use std::process::{Command, Stdio};
use std::time::Instant;

use crate::POINTS;

const RUNS: usize = 5;
/// Has this process do one of the runs, and print each row's cells.
pub const ONE_RUN: &str = "--one-run";

type Work<'a> = &'a mut dyn FnMut();

/// The median of a few warm runs, in ms.
fn time(work: Work) -> f64 {
    let began = Instant::now();
    let mut runs = Vec::new();
    while runs.len() < 3 || began.elapsed().as_millis() < 60 {
        let start = Instant::now();
        work();
        runs.push(start.elapsed().as_secs_f64() * 1e3);
    }
    runs.sort_by(f64::total_cmp);
    runs[runs.len() / 2]
}

/// What no code could beat: writing the result, or this many multiply-adds for each sample.
#[derive(Clone, Copy)]
pub enum Limit {
    Writes(usize),
    Arithmetic(usize),
    None,
}

/// A shared machine's speed drifts, so the two go by turns, and the round of median ratio counts.
pub fn race(name: &str, against: &str, target: f64, limit: Limit, ours: Work, theirs: Work) {
    if std::env::args()
        .skip(1)
        .any(|text| !text.starts_with('-') && !name.contains(&text) && !against.contains(&text))
    {
        return;
    }
    let mut rounds: Vec<_> = (0..9).map(|_| (time(ours), time(theirs))).collect();
    rounds.sort_by(|a, b| (a.1 / a.0).total_cmp(&(b.1 / b.0)));
    let (ms, their_ms) = rounds[4];
    let mut memory = Vec::new();
    let limit = match limit {
        Limit::Writes(floats) => {
            memory.resize(floats, 0f32);
            format!(
                "{:.1}× its writes",
                ms / time(&mut || black_box(&mut memory).fill(1.0))
            )
        }
        Limit::Arithmetic(count) => {
            format!(
                "{:.1}× its {count} FMAs",
                ms / (time(&mut multiply_adds) * count as f64 / 96.0)
            )
        }
        Limit::None => String::new(),
    };
    println!(
        "{}\t| {name} | {ms:.2} | {against} | {their_ms:.2} | {0:.2}× | {target}× | {limit} |",
        their_ms / ms
    );
}

/// Where the operating system puts a process's memory moves a ratio too, so each run is a process
/// of its own. Prints each row from the run of median gain.
pub fn print_table() -> std::io::Result<()> {
    let mut rows: Vec<Vec<(f64, String)>> = Vec::new();
    for _ in 0..RUNS {
        let mut run = Command::new(std::env::current_exe()?);
        let output = run
            .arg(ONE_RUN)
            .args(std::env::args().skip(1))
            .stderr(Stdio::inherit())
            .output()?;
        assert!(output.status.success(), "a run failed");
        for (index, line) in String::from_utf8_lossy(&output.stdout).lines().enumerate() {
            let (gain, cells) = line.split_once('\t').expect("a gain, then the row");
            rows.resize(rows.len().max(index + 1), Vec::new());
            rows[index].push((gain.parse().expect("a number"), cells.to_owned()));
        }
    }
    println!(
        "| Work | ms | Against | ms | Gain | Target | Its time is | The gain's range |\n{}|",
        "|---".repeat(8)
    );
    for mut runs in rows {
        runs.sort_by(|a, b| a.0.total_cmp(&b.0));
        println!(
            "{} {:.2} to {:.2} |",
            runs[RUNS / 2].1,
            runs[0].0,
            runs[RUNS - 1].0
        );
    }
    Ok(())
}

/// 96 for each of the points, as fast as the processor can.
fn multiply_adds() {
    use fearless_simd::prelude::*;

    #[inline(always)]
    fn run<S: Simd>(simd: S) {
        let mut sums = [S::f32s::splat(simd, 1.0); 12];
        let factor = S::f32s::splat(simd, black_box(0.5));
        (0..12).for_each(|index| sums[index] = black_box(sums[index]));
        for _ in 0..POINTS / S::f32s::LEN * 8 {
            for sum in &mut sums {
                *sum = sum.mul_add(factor, factor);
            }
        }
        black_box(sums);
    }
    fearless_simd::dispatch!(fearless_simd::Level::new(), simd => run(simd));
}
