//! The cost of asking for one point.

use std::hint::black_box;

use glam::{DVec3, dvec3};
use serde::Serialize;

use super::timing::median;
use crate::{
    Backend, Curl, Flow, FlowSpec, Gerstner, Grid, Noise, NoiseSpec, Ocean, OceanSpec, Result,
    Shape, Spectrum, Uniform, WaterProbe,
};

const POINTS: u32 = 4096;

#[derive(Serialize)]
pub(crate) struct Query {
    pub name: &'static str,
    /// For one point, on one thread.
    pub ns: f64,
}

/// Builds a scene, and gives the nanoseconds of one query in it.
type Timer = fn() -> Result<f64>;

pub(crate) const QUERIES: [(&str, Timer); 7] = [
    ("one point: noise 2D, 5 octaves", || {
        let noise = Noise::new(&NoiseSpec::default().with_octaves(5), &map()?, 0)?;
        time(|point| noise.at(point.truncate()))
    }),
    ("one point: noise 3D, 5 octaves", || {
        let noise = Noise::new(&NoiseSpec::default().with_octaves(5), &volume()?, 0)?;
        time(|point| noise.at(point))
    }),
    ("one point: a solved current", || {
        let river = FlowSpec::default().with_uniform(Uniform::new([1.0, 0.0]));
        let flow = Flow::new(
            &river,
            &[Shape::circle([128.0; 2], 12.0).into()],
            &map()?,
            0,
            &Backend::cpu(),
        )?;
        time(|point| flow.velocity_at(point.truncate(), 1.0))
    }),
    ("one point: curl 2D, 3 octaves", || {
        let flow = eddies(&map()?)?;
        time(|point| flow.velocity_at(point.truncate(), 1.0))
    }),
    ("one point: curl 3D, 3 octaves", || {
        let flow = eddies(&volume()?)?;
        time(|point| flow.velocity_at(point, 1.0))
    }),
    ("one point: water, 16 Gerstner waves", || {
        let wave =
            |index: u32| Gerstner::new(8.0 + 3.0 * f64::from(index), 0.08, 23.0 * f64::from(index));
        water(
            &(0..16)
                .map(wave)
                .fold(OceanSpec::default(), OceanSpec::with_gerstner),
        )
    }),
    ("one point: water, a spectrum's cascades", || {
        water(&OceanSpec::default().with_spectrum(Spectrum::from_height(2.0, 8.0)))
    }),
];

fn map() -> Result<Grid> {
    Grid::new([256; 2], [0.0; 2], [256.0; 2])
}

fn volume() -> Result<Grid> {
    Grid::volume([16; 3], [0.0; 3], [256.0; 3])
}

fn eddies(grid: &Grid) -> Result<Flow> {
    Flow::new(
        &FlowSpec::default().with_curl(Curl::new(32.0, 1.0).with_octaves(3)),
        &[],
        grid,
        0,
        &Backend::cpu(),
    )
}

fn water(spec: &OceanSpec) -> Result<f64> {
    let probe = WaterProbe::new(&Ocean::new(spec, &map()?, 0)?, 1.0)?;
    time(|point| probe.at(point.truncate()))
}

/// The points are scattered over the whole scene, so that no query finds the last one's cell in the
/// cache.
fn time<T>(query: impl Fn(DVec3) -> Result<T>) -> Result<f64> {
    let scattered =
        |index| 256.0 * (f64::from(index) * dvec3(0.819_172_5, 0.671_043_6, 0.549_700_5)).fract();
    let points: Vec<_> = (0..POINTS).map(scattered).collect();
    let run = || {
        points
            .iter()
            .try_for_each(|&point| query(black_box(point)).map(|answer| drop(black_box(answer))))
    };
    Ok(median(run)?.0 * 1e6 / f64::from(POINTS))
}
