//! The public interface, on every back end. One binary, so that wgpu is linked once.

mod cli;
mod common;
mod curl;
mod currents;
mod files;
mod gpu;
mod maps;
mod noise;
mod ocean;
mod particles;
mod recipes;
mod spectral;
mod wayfinding;
