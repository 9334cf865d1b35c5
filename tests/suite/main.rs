//! The public interface, on every back end. One binary, so that wgpu is linked once.

mod cli;
mod common;
mod curl;
mod currents;
mod emitters;
mod engines;
mod files;
mod gpu;
mod maps;
mod math;
mod math_wgsl;
mod noise;
mod ocean;
mod particles;
mod physics;
mod recipes;
mod shaders;
mod solids;
mod spectral;
mod wayfinding;
