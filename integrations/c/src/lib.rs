//! eddyline for C. `include/eddyline.h` is made from this crate, and starts with the rules for errors, lengths,
//! ownership and threads.

mod flow;
mod noise;
mod particles;
mod pointers;
mod recipe;
mod river;
mod sea;
mod status;

use eddyline::Backend;
pub use flow::*;
pub use noise::*;
pub use particles::*;
pub use recipe::*;
pub use river::*;
pub use sea::*;
pub use status::{EddylineStatus, eddyline_last_error, eddyline_last_notes};
use status::{Failure, guard};

/// Sets how many threads the library's pool has, from 1 to 1024. It must be the first call. Without it, there
/// is one for each core. Results do not depend on the count.
#[unsafe(no_mangle)]
pub extern "C" fn eddyline_set_threads(threads: usize) -> EddylineStatus {
    guard(|| {
        if !(1..=1024).contains(&threads) {
            return Err(Failure::input("threads: must be from 1 to 1024"));
        }
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads);
        pool.build_global().map_err(|cause| {
            Failure::input(format!(
                "threads: must be set before any other call: {cause}"
            ))
        })
    })
}

fn cpu() -> Backend {
    Backend::cpu()
}
