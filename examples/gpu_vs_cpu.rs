//! Evaluates the same 3D curl noise on each back end, and compares their times and their answers.

use std::time::Instant;

use eddyline::{Backend, Curl, Flow, FlowSpec, Grid};

fn main() -> eddyline::Result<()> {
    let mut wind = FlowSpec::default();
    wind.curl.push(Curl::new(16.0, 1.0));
    let grid = Grid::volume([96; 3], [0.0; 3], [64.0; 3])?;
    let flow = Flow::new(&wind, &[], &grid, 7, &Backend::cpu())?;
    let exact = flow.sample(&Backend::Reference, &grid, 1.0)?;

    for backend in [Backend::cpu(), Backend::gpu()?] {
        // The first call compiles the kernel and allocates the field.
        let mut field = flow.sample(&backend, &grid, 0.0)?;
        let start = Instant::now();
        flow.sample_into(&backend, &grid, 1.0, &mut field)?;
        let elapsed = start.elapsed();
        let error = field
            .values()
            .iter()
            .zip(exact.values())
            .map(|(a, b)| (a - b).abs())
            .fold(0.0, f32::max);
        println!("{backend}: {elapsed:.1?}, worst error {error:.1e} m/s");
    }
    Ok(())
}
