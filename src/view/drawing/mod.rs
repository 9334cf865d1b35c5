//! A recipe drawn straight from the kernels' buffers, through the public interface that a game has. The
//! window and the studio both compile it, so it knows neither, and never blocks in a browser.

pub mod camera;
mod coast;
mod flow;
pub mod layers;
mod mesh;
pub mod model;
pub mod noise;
pub mod overlay;
pub mod painter;
mod particles;
mod river;
pub mod runs;
pub mod scene;
mod sea;
pub mod submit;
