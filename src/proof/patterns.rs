//! The scenes that an artist shapes: kinds of noise, masks, paint, tornadoes and meshes.

use glam::DVec3;

use super::Setting;
use super::scenes::{Built, Form, SEED};
use super::task::Task;
use crate::math::{Box3, Sphere};
use crate::{
    Backend, CellMeasure, Curl, Field, Flow, FlowSpec, Grid, LayerMask, Levels, Noise, NoiseKind,
    NoiseSpec, Obstacle, Paint, Result, Shape, Tornado, TriangleMesh, Uniform, Vortex, VortexRing,
    Warp,
};

pub(super) fn looping() -> NoiseSpec {
    NoiseSpec::default()
        .with_octaves(3)
        .with_evolve(0.3)
        .with_loop_period(8.0)
}

pub(super) fn cellular(measure: CellMeasure) -> NoiseSpec {
    NoiseSpec::default()
        .with_octaves(3)
        .with_kind(NoiseKind::Cellular)
        .with_measure(measure)
}

pub(super) fn cloud() -> NoiseSpec {
    looping()
        .with_kind(NoiseKind::PerlinWorley)
        .with_jitter(0.8)
}

pub(super) fn warped() -> NoiseSpec {
    looping()
        .with_scales([48.0, 24.0])
        .with_warp(Warp::new(8.0, 40.0))
        .with_levels(Levels::default().with_bias(0.4).with_gain(0.7))
}

pub(super) fn noise(setting: Setting, spec: &NoiseSpec, grid: Grid, form: Form) -> Built {
    let noise = Noise::new(spec, &grid, SEED)?.at_time(setting.time())?;
    let samples = setting.samples(&setting.nudged(&grid)?, form);
    Ok(Task::Noise(noise, samples))
}

pub(super) fn looping_curl(setting: Setting, dimensions: usize) -> Result<Flow> {
    let spec = FlowSpec::default()
        .with_curl(Curl::new(32.0, 1.0).with_evolve(0.25))
        .with_loop_period(8.0);
    Flow::new(
        &spec,
        &[],
        &setting.grid(dimensions)?,
        SEED,
        &Backend::cpu(),
    )
}

/// Layers under a shape, an inverted one and a polygon, and then paint whose alpha varies.
pub(super) fn by_hand(setting: Setting) -> Result<Flow> {
    let pond = LayerMask::from(Shape::circle(setting.at(90.0, 100.0), 70.0));
    let strip = LayerMask::from(Shape::rect(
        setting.at(120.0, 30.0),
        setting.at(200.0, 180.0),
    ));
    let bay = Shape::polygon(
        [(20.0, 150.0), (140.0, 170.0), (70.0, 245.0)].map(|(x, y)| setting.at(x, y)),
    );
    let wave = |index: usize| (0.37 * index as f32).sin();
    let stroke = Field::new(&[12, 16], 2, (0..384).map(wave).collect())?;
    let opacity = stroke.map(|texel| [texel[1].max(0.0)]);
    let spec = FlowSpec::default()
        .with_curl(Curl::new(32.0, 1.0).with_mask(pond))
        .with_curl(Curl::new(20.0, 0.5).with_octaves(1).with_mask(bay))
        .with_uniform(Uniform::new([0.6, 0.3]).with_mask(strip.clone().with_invert(true)))
        .with_vortex(Vortex::new(setting.at(150.0, 90.0), 18.0, 1.0).with_mask(strip))
        .with_paint(
            Paint::new(stroke.into())
                .with_opacity(opacity.into())
                .with_strength(2.0),
        );
    Flow::new(&spec, &[], &setting.grid(2)?, SEED, &Backend::cpu())
}

/// A tornado and a ring, in masked turbulence, around a mesh.
pub(super) fn storm(setting: Setting) -> Result<Flow> {
    let at = |x, y, z| setting.origin() + DVec3::new(x, y, z);
    let tornado = Tornado::new(
        [
            at(14.0, 0.0, 20.0),
            at(20.0, 30.0, 24.0),
            at(16.0, 60.0, 30.0),
        ],
        4.0,
        2.0,
    )
    .with_radius([3.0, 8.0])
    .with_inflow(0.3)
    .with_lift(1.0);
    let ring = VortexRing::new(at(44.0, 40.0, 30.0), 10.0, 1.5)
        .with_axis([1.0, 2.0, 0.5])
        .with_mask(Box3::new(at(20.0, 20.0, 10.0), at(60.0, 62.0, 40.0)));
    let spec = FlowSpec::default()
        .with_curl(Curl::new(32.0, 0.5).with_mask(Sphere::new(at(32.0, 30.0, 32.0), 30.0)))
        .with_uniform(Uniform::spatial([0.6, 0.2, -0.3]))
        .with_tornado(tornado)
        .with_ring(ring);
    // At a round size, whole planes of a grid's samples would lie on its faces.
    let solids = [Obstacle::Mesh(octahedron(at(36.0, 20.0, 36.0), 16.37))];
    Flow::new(&spec, &solids, &setting.grid(3)?, SEED, &Backend::cpu())
}

pub(super) fn octahedron(center: DVec3, radius: f64) -> TriangleMesh {
    let face = |octant: usize| {
        let signs = [0, 1, 2].map(|axis| if octant >> axis & 1 == 0 { 1.0 } else { -1.0 });
        let [x, y, z] = [0, 1, 2].map(|axis| center + radius * signs[axis] * DVec3::AXES[axis]);
        if octant.count_ones().is_multiple_of(2) {
            [x, y, z]
        } else {
            [x, z, y]
        }
    };
    TriangleMesh::new((0..8).map(face)).with_resolution(24)
}
