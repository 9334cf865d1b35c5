//! The public interface, on every back end. One binary, so that wgpu is linked once.

mod baking;
mod building;
mod cli;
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
#[cfg(target_os = "linux")]
mod limits;
mod live_particles;
mod live_scenes;
mod maps;
mod math;
mod math_wgsl;
mod noise;
mod ocean;
mod offsets;
mod particles;
mod physics;
mod promises;
mod recipes;
mod shaders;
mod solids;
mod spectral;
mod starting;
mod wayfinding;
mod stored_maps;
mod height_maps;
mod level_meshes;
mod terrain;
mod walls;
mod unused;
