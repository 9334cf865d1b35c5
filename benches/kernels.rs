//! The work of `eddyline bench`, under criterion. `cargo bench -- "noise 2D"` picks a part.

use criterion::{Criterion, Throughput};
use eddyline::{Backend, Cpu};

fn main() -> eddyline::Result<()> {
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    let one_thread = Backend::Cpu(Cpu::new().with_threads(1)?);
    let mut backends = vec![
        ("reference".to_owned(), Backend::Reference),
        ("SIMD x1".to_owned(), one_thread),
        ("SIMD all".to_owned(), Backend::cpu()),
    ];
    backends.extend(Backend::gpu().map(|gpu| (gpu.to_string(), gpu)));

    for case in eddyline::cli::cases() {
        let mut group = criterion.benchmark_group(case.name);
        for side in [64, 256, 1024] {
            group.throughput(Throughput::Elements(u64::from(side * side)));
            for (name, backend) in backends
                .iter()
                .filter(|(_, backend)| side <= 256 || !matches!(backend, Backend::Reference))
            {
                let mut workload = None;
                group.bench_function(format!("{name}/{side}"), |bencher| {
                    let workload = workload.get_or_insert_with(|| {
                        case.prepare(backend, side).expect("the case prepares")
                    });
                    bencher.iter(|| workload.run().expect("the case runs"));
                });
            }
        }
    }
    criterion.final_summary();
    Ok(())
}
