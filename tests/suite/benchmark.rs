//! `verify` and `bench` as one call.

use eddyline::{Benchmark, Gpu};
use serde_json::Value;

#[test]
fn a_benchmark_verifies_and_times_the_kernels_that_are_named() {
    let gpu = Gpu::new().unwrap();
    let benchmark = Benchmark::new("my <desk>")
        .with_sizes([16, 32])
        .with_only("crests");
    let mut told = Vec::new();
    let on_kernel = |kernel: &str, share| told.push((kernel.to_owned(), share));
    let report = pollster::block_on(benchmark.run(Some(&gpu), on_kernel)).unwrap();
    assert_eq!(
        told,
        [("crests, grid".into(), 0.0), ("crests, points".into(), 0.5)]
    );
    assert!(report.passed());

    let json: Value = serde_json::from_str(&report.to_json()).unwrap();
    assert_eq!(json["checks"].as_array().unwrap().len(), 4);
    assert_eq!(json["kernels"][1]["sizes"].as_array().unwrap().len(), 2);
    let page = report.to_markdown("plot.svg");
    assert!(
        page.contains("(<plot.svg>)") && page.contains(r"my \<desk\>"),
        "{page}"
    );
    assert_eq!(report.to_svg().contains("software"), gpu.is_software());
}

#[test]
fn a_benchmark_of_nothing_is_refused() {
    let usual = || Benchmark::new("");
    for (benchmark, cause) in [
        (usual().with_sizes([]), "sizes"),
        (usual().with_sizes([64, 4097]), "from 8 to 4096"),
        (usual().with_only("custard"), "no kernel's name"),
    ] {
        let error = pollster::block_on(benchmark.run(None, |_, _| {})).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
}
