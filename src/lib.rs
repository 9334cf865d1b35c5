//! Moving water and air for games: noise, flow, rivers, oceans and particles.
//!
//! Each formula exists three times: as WGSL, as `f32` SIMD, and as a plain `f64` reference that
//! judges the other two. A [`Backend`] picks one, and the result is the same.
//!
//! | To get | Describe it with | Build | Inside your own wgpu frame |
//! |---|---|---|---|
//! | Noise and its gradient | [`NoiseSpec`] | [`Noise`] | `Noise::encode` |
//! | A velocity field or a flow map | [`FlowSpec`], [`Obstacle`] | [`Flow`], [`FlowMap`] | `GpuSolve`, `GpuFlow` |
//! | Running water on real ground | [`RiverSpec`] | [`River`], [`RiverMap`] | `GpuRiver` |
//! | Waves, meshes and buoyancy | [`OceanSpec`] | [`Ocean`], [`Sea`] | `GpuSea` |
//! | Surf, wakes and weather on them | [`Coast`], [`Wake`], [`Weather`] | [`Ocean`], [`SolvedCoast`] | `GpuSea` |
//! | Particles | [`ParticleSpec`] | [`Particles`] | `GpuParticles` |
//! | The ground's height and normal | [`Raster`] | [`Terrain`] | |
//!
//! [`math`] has the shapes, curves and easing that they are made of, and [`wgsl`] has the shader
//! functions.
//!
//! Units are metres, seconds and degrees. The world is right-handed with y up. A 2D point `[x, y]`
//! is on the ground, seen from above with y down the image: the world's x and z.
//!
//! # Features
//!
//! With default features off, the CPU back end and the reference remain.
//!
//! | Feature | Adds |
//! |---|---|
//! | `gpu` | The WGSL back end, on the newest wgpu |
//! | `wgpu-29`, `wgpu-30` | The same on that major, in place of `gpu` |
//! | `files` | TOML recipes, the file formats, and the `bake` module |
//! | `shaders` | A recipe's fields as shader source |
//! | `benchmark` | `Benchmark`, which verifies and times every kernel |
//! | `cli`, `view` | The binary, and its window |

#![forbid(unsafe_code)]
#![warn(missing_docs)]
// Shared helpers that only an optional part calls.
#![cfg_attr(not(feature = "cli"), allow(dead_code))]

#[cfg(all(feature = "wgpu-29", not(any(feature = "wgpu-30", feature = "gpu"))))]
pub extern crate wgpu_29 as wgpu;
#[cfg(all(feature = "wgpu-30", not(feature = "gpu")))]
pub extern crate wgpu_30 as wgpu;
// The viewer names the library as any other crate does, and `tests/public_viewer.rs` compiles it as
// one.
#[cfg(feature = "view")]
extern crate self as eddyline;

mod backend;
#[cfg(feature = "files")]
pub mod bake;
mod builder;
mod check;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod clock;
mod error;

mod field;
mod flow;
#[cfg(feature = "files")]
pub mod formats;
#[cfg(feature = "any-wgpu")]
mod gpu;
mod grid;
pub mod math;
mod mesh;
mod noise;
mod ocean;
mod parallel;
mod particles;
mod progress;
#[cfg(feature = "benchmark")]
mod proof;
mod raster;
#[cfg(feature = "files")]
mod recipe;
mod river;
mod samples;
#[cfg(all(test, feature = "any-wgpu"))]
mod shader_tests;
mod simd;
mod terrain;
mod triangles;
mod vector;
#[cfg(feature = "view")]
mod view;
pub mod wgsl;

pub use backend::Backend;
pub use error::{Error, Result};
pub use field::Field;
pub use flow::{
    Companion, Convergence, Curl, Downhill, Edges, Flow, FlowMap, FlowSpec, Goal, Guide, Inlet,
    LayerMask, MaskArea, Obstacle, Paint, Painted, Tornado, Uniform, Vortex, VortexRing,
};
pub use glam;
pub use grid::Grid;
#[doc(no_inline)]
pub use math::{Curve, Shape};
pub use mesh::Mesh;
pub use noise::{CellMeasure, Levels, Noise, NoiseKind, NoiseSpec, NoiseStyle, Warp};
pub use ocean::{
    Coast, Crest, Foam, Gerstner, Hull, Layer, Ocean, OceanSpec, Sea, SolvedCoast, Spectrum,
    SpectrumModel, Wake, Water, WaterProbe, Weather,
};
pub use particles::{
    Bounds, Burst, Emitter, Impulse, Integrator, Motion, OverLife, Particle, ParticleSpec,
    Particles, Region, Route, Splash, State,
};
#[cfg(feature = "benchmark")]
pub use proof::{Benchmark, BenchmarkReport};
pub use raster::Raster;
#[cfg(feature = "files")]
pub use recipe::{Override, Recipe};
pub use river::{
    Carve, River, RiverEdge, RiverEdges, RiverFoam, RiverMap, RiverSample, RiverSource, RiverSpec,
    SourceArea, SourceRate,
};
pub use samples::Samples;
pub use simd::Cpu;
pub use terrain::Terrain;
pub use triangles::TriangleMesh;
pub use vector::Vector;
#[cfg(feature = "gpu")]
pub use wgpu;
#[cfg(feature = "any-wgpu")]
pub use {
    flow::{GpuFlow, GpuSolve},
    gpu::{Gpu, GpuField},
    ocean::{GpuSea, VertexLayout},
    particles::GpuParticles,
    river::GpuRiver,
};

/// The manual's examples are compiled as tests.
#[cfg(doctest)]
#[doc = include_str!("../README.md")]
#[doc = include_str!("../docs/coast-guide.md")]
#[doc = include_str!("../docs/library.md")]
#[doc = include_str!("../docs/live-scenes.md")]
#[doc = include_str!("../docs/ocean-guide.md")]
#[doc = include_str!("../docs/river.md")]
struct Manual;
