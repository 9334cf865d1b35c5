//! The viewer, compiled outside the library. `cargo check --test public_viewer` fails if it uses a
//! private item.

#![allow(dead_code, unused_imports, reason = "it is only compiled")]

#[path = "../src/view/mod.rs"]
mod view;
