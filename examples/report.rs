//! Verifies and times the CPU's kernels on 128-bit vectors, which is the width that WebAssembly has, and
//! prints JSON. An argument picks the kernels whose names contain it.

use eddyline::{Benchmark, Cpu};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let is_narrow = |cpu: &Cpu| matches!(cpu.instruction_set(), "SSE4.2" | "NEON");
    let cpu = Cpu::available().into_iter().find(is_narrow);
    let benchmark = Benchmark::new("this machine")
        .with_cpu(cpu.ok_or("this processor has neither SSE4.2 nor NEON")?)
        .with_sizes([256])
        .with_only(std::env::args().nth(1).unwrap_or_default());
    let report = pollster::block_on(benchmark.run(None, |kernel, _| eprintln!("{kernel}")))?;
    println!("{}", report.to_json());
    Ok(())
}
