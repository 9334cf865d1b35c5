//! Calls on the device whose failures become errors.

use std::panic::{AssertUnwindSafe, catch_unwind};

use eddyline::{Error, Gpu, Result};

pub fn failure(cause: impl ToString) -> Error {
    let cause = cause.to_string();
    Error::Gpu(cause.split_whitespace().collect::<Vec<_>>().join(" "))
}

/// Runs `work`, and turns what wgpu would panic over into an error.
pub fn guarded<T>(gpu: &Gpu, work: impl FnOnce() -> T) -> Result<T> {
    use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
    // A browser tells of errors later, through the device's own handler.
    if cfg!(target_family = "wasm") {
        return Ok(work());
    }
    let scopes =
        [Validation, Internal, OutOfMemory].map(|filter| gpu.device().push_error_scope(filter));
    let value = catch_unwind(AssertUnwindSafe(work));
    let errors: Vec<_> = scopes
        .into_iter()
        .rev()
        .filter_map(|scope| pollster::block_on(scope.pop()))
        .collect();
    match errors.first() {
        Some(error) => Err(failure(error)),
        None => value.map_err(|_| failure("the device was lost")),
    }
}

/// Submits what `record` records. Outside a browser, it waits for that.
pub fn submit<T>(
    gpu: &Gpu,
    record: impl FnOnce(&mut wgpu::CommandEncoder) -> Result<T>,
) -> Result<T> {
    guarded(gpu, || {
        let mut encoder = gpu.device().create_command_encoder(&Default::default());
        let value = record(&mut encoder)?;
        gpu.queue().submit([encoder.finish()]);
        match gpu.device().poll(wgpu::PollType::wait_indefinitely()) {
            Ok(_) | Err(wgpu::PollError::CantWait) => Ok(value),
            Err(cause) => Err(failure(cause)),
        }
    })?
}
