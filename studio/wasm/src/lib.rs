//! The studio's side of eddyline. It uses the library's public items, and the viewer's drawing.

mod device;
#[cfg(feature = "stage")]
#[path = "../../../src/view/drawing/mod.rs"]
mod drawing;
#[cfg(feature = "stage")]
mod editing;
#[cfg(feature = "jobs")]
mod jobs;
mod problem;
mod project;
#[cfg(feature = "stage")]
mod stage;

use wasm_bindgen::prelude::*;

/// A panic becomes a JavaScript error with its text. The page then replaces the worker that threw it.
#[wasm_bindgen(start)]
fn start() {
    std::panic::set_hook(Box::new(|panic| {
        wasm_bindgen::throw_str(panic.payload_as_str().unwrap_or("a panic"))
    }));
}
