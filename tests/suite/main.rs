//! The public interface, on every back end. One binary, so that wgpu is linked once.

mod baking;
mod building;
mod cli;
mod coast_files;
mod coast_physics;
mod coasts;
mod common;
mod curl;
mod currents;
mod emitters;
mod engines;
#[cfg(target_os = "linux")]
mod faults;
mod files;
mod folder;
mod gpu;
mod gpu_async;
mod height_maps;
mod level_meshes;
#[cfg(target_os = "linux")]
mod limits;
mod live_particles;
mod live_rivers;
mod live_scenes;
mod maps;
mod math;
mod math_wgsl;
mod noise;
mod ocean;
mod offsets;
#[cfg(target_os = "linux")]
mod outputs;
mod particles;
mod physics;
mod promises;
mod recipes;
mod river_files;
mod river_physics;
mod river_runs;
mod rivers;
mod shaders;
mod solids;
mod spectral;
mod starting;
mod stored_maps;
mod terrain;
mod unused;
mod wakes;
mod walls;
mod wayfinding;
mod weather;
mod wgsl;
