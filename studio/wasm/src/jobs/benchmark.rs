//! `verify` and `bench`, on the visitor's machine.

use eddyline::Benchmark;
use serde::{Deserialize, Serialize};
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::*;

use crate::device::Device;
use crate::problem::Result;

#[derive(Deserialize, Tsify)]
pub struct BenchmarkRequest {
    machine: String,
    sizes: Vec<u32>,
    only: String,
    /// The name that the page gives its picture.
    plot: String,
}

#[derive(Serialize, Tsify)]
pub struct BenchmarkFiles {
    markdown: String,
    svg: String,
    json: String,
}

#[wasm_bindgen]
pub async fn benchmark(
    request: Ts<BenchmarkRequest>,
    device: Option<Device>,
    #[wasm_bindgen(unchecked_param_type = "(kernel: string, share: number) => void")]
    progress: js_sys::Function,
) -> Result<Ts<BenchmarkFiles>> {
    let request = request.to_rust()?;
    let benchmark = Benchmark::new(request.machine)
        .with_sizes(request.sizes)
        .with_only(request.only);
    let on_kernel = |kernel: &str, share: f64| {
        _ = progress.call2(&JsValue::NULL, &kernel.into(), &share.into());
    };
    let gpu = device.as_ref().map(|device| &device.gpu);
    let report = benchmark.run(gpu, on_kernel).await;
    // The device's own word says more than the read-back that then failed.
    device.iter().try_for_each(Device::check)?;
    let report = report?;
    let files = BenchmarkFiles {
        markdown: report.to_markdown(&request.plot),
        svg: report.to_svg(),
        json: report.to_json(),
    };
    Ok(Ts::from_rust(&files)?)
}
