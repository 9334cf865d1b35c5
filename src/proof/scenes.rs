//! The scenes that kernels are verified and timed in.

use glam::{DVec2, DVec3};

use super::Setting;
use super::task::Task;
use crate::math::hash::{Key, Stream};
use crate::math::{Box3, Sphere};
use crate::{
    Backend, Crest, Curl, Edges, Flow, FlowSpec, Gerstner, Goal, Grid, Inlet, Noise, NoiseSpec,
    Obstacle, OceanSpec, Result, Samples, Shape, Spectrum, Uniform, Vortex,
};

pub(super) const SEED: u64 = 7;
const EXTENT: f64 = 256.0;
pub(super) type Built = Result<Task>;

/// How the samples are given.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    Grid,
    Points,
    Offsets,
}

impl Setting {
    pub(super) fn nudged(self, grid: &Grid) -> Result<Grid> {
        let origin = grid.origin() + self.nudge;
        let nudged = match grid.dimensions() {
            2 => Grid::new(
                grid.size().truncate(),
                origin.truncate(),
                grid.extent().truncate(),
            )?,
            _ => Grid::volume(grid.size(), origin, grid.extent())?,
        };
        Ok(if grid.is_tiled() {
            nudged.tiled()
        } else {
            nudged
        })
    }

    pub(super) fn origin(self) -> DVec3 {
        if self.far {
            DVec3::new(1e7, -1e7, 1e7)
        } else {
            DVec3::splat(-EXTENT / 2.0)
        }
    }

    pub(super) fn time(self) -> f64 {
        if self.far { 604_800.3 } else { 1.3 }
    }

    pub(super) fn grid(self, dimensions: usize) -> Result<Grid> {
        if dimensions == 2 {
            return Grid::new([self.side; 2], self.origin().truncate(), [EXTENT; 2]);
        }
        let side = f64::from(self.side).powf(2.0 / 3.0).round() as u32;
        Grid::volume([side; 3], self.origin(), [EXTENT / 4.0; 3])
    }

    pub(super) fn samples(self, grid: &Grid, form: Form) -> Samples<'static> {
        if form == Form::Grid {
            return grid.into();
        }
        // On a tile, well past it.
        let key = Key::new(SEED, Stream::Emitter);
        let spread = if grid.is_tiled() { 5.0 } else { 1.0 };
        let coordinate = |index: usize| {
            let axis = index % grid.dimensions();
            grid.origin()[axis]
                + grid.extent()[axis] * (0.5 + spread * (key.with(index as u64).unit() - 0.5))
        };
        let dimensions = grid.dimensions();
        let coordinates = (0..self.side.pow(2) as usize * dimensions).map(coordinate);
        if form == Form::Points {
            return Samples::of_coordinates(coordinates.collect(), dimensions);
        }
        let middle = grid.origin() + grid.extent() * 0.4;
        let offsets: Vec<_> = coordinates
            .enumerate()
            .map(|(index, it)| (it - middle[index % dimensions]) as f32)
            .collect();
        match dimensions {
            2 => {
                Samples::offsets_2d(middle.truncate(), bytemuck::cast_slice(&offsets)).into_owned()
            }
            _ => Samples::offsets_3d(middle, bytemuck::cast_slice(&offsets)).into_owned(),
        }
    }

    /// A ground point, from the grid's origin.
    pub(super) fn at(self, x: f64, y: f64) -> DVec2 {
        self.origin().truncate() + DVec2::new(x, y)
    }
}

pub(super) fn open_water(setting: Setting, dimensions: usize) -> Result<Flow> {
    let grid = setting.grid(dimensions)?;
    let vortex = Vortex::new(grid.footprint().origin().truncate() + 40.0, 12.0, 0.5);
    let spec = FlowSpec {
        curl: vec![Curl::new(32.0, 1.0)],
        uniform: vec![Uniform::new([0.2, 0.1])],
        vortex: vec![vortex],
        ..FlowSpec::default()
    };
    Flow::new(&spec, &[], &grid, SEED, &Backend::cpu())
}

/// One of each shape, and a mask of islands.
pub(super) fn obstacles(setting: Setting) -> Result<Vec<Obstacle>> {
    let grid = Grid::new([200, 160], [0.0; 2], [EXTENT; 2])?;
    let heights = Noise::new(
        &NoiseSpec {
            scale: 60.0,
            octaves: 3,
            ..NoiseSpec::default()
        },
        &grid,
        SEED,
    )?
    .sample(&Backend::Reference, &grid)?;
    Ok(vec![
        Obstacle::Mask(
            heights
                .map(|sample| [0.5 + 25.0 * (sample[0] - 0.27)])
                .into(),
        ),
        Shape::circle(setting.at(70.0, 60.0), 14.0).into(),
        Shape::rect(setting.at(150.2, 30.1), setting.at(170.3, 90.4)).into(),
        Shape::Polygon(
            [(60.0, 150.0), (120.0, 170.0), (90.0, 180.0), (70.0, 215.0)]
                .map(|(x, y)| setting.at(x, y))
                .to_vec(),
        )
        .into(),
    ])
}

pub(super) fn among_walls(setting: Setting) -> Result<Flow> {
    let spec = FlowSpec {
        curl: vec![Curl::new(32.0, 1.0)],
        ..FlowSpec::default()
    };
    Flow::new(
        &spec,
        &obstacles(setting)?,
        &setting.grid(2)?,
        SEED,
        &Backend::cpu(),
    )
}

/// A sphere that stands in a box, and a slab whose ramp overlaps theirs.
pub(super) fn among_solids(setting: Setting) -> Result<Flow> {
    let at = |x, y, z| setting.origin() + DVec3::new(x, y, z);
    let solids = [
        Obstacle::Sphere(Sphere::new(at(20.0, 24.0, 22.0), 9.0)),
        Obstacle::Box(Box3::new(at(8.1, 6.2, 10.3), at(30.4, 18.5, 40.6))),
        Obstacle::Box(Box3::new(at(35.2, 10.1, 5.3), at(41.3, 50.4, 58.5))),
    ];
    let spec = FlowSpec {
        curl: vec![Curl::new(32.0, 1.0)],
        uniform: vec![Uniform::spatial([0.6, 0.2, -0.3])],
        vortex: vec![Vortex::new(
            [at(30.0, 0.0, 0.0).x, at(0.0, 0.0, 40.0).z],
            8.0,
            0.5,
        )],
        ..FlowSpec::default()
    };
    Flow::new(&spec, &solids, &setting.grid(3)?, SEED, &Backend::cpu())
}

pub(super) fn currents(setting: Setting) -> FlowSpec {
    FlowSpec {
        edges: Edges::Closed,
        curl: vec![Curl::new(32.0, 0.1)],
        vortex: vec![Vortex::new(setting.at(200.0, 140.0), 15.0, 0.5)],
        inlet: vec![Inlet::new(
            Shape::rect(setting.at(0.0, 0.0), setting.at(32.0, EXTENT)),
            80.0,
        )],
        goal: vec![Goal::new(Shape::circle(setting.at(220.0, 220.0), 32.0))],
        ..FlowSpec::default()
    }
}

pub(super) fn crests() -> OceanSpec {
    let layers = [
        (0.5, 0.5, 1.3, 0.0),
        (1.3, 0.12, 2.1, 40.0),
        (2.3, 0.03, 3.1, -35.0),
        (4.7, 0.015, 1.0, 80.0),
    ];
    let crest = layers
        .map(|(frequency, amplitude, offset, direction)| {
            Crest::new(frequency, amplitude, offset, direction)
        })
        .to_vec();
    OceanSpec {
        crest,
        ..OceanSpec::default()
    }
}

pub(super) fn gerstner() -> OceanSpec {
    let wave = |index: i32| {
        Gerstner::new(
            60.0 * 0.9f64.powi(index),
            0.45 * 0.9f64.powi(index),
            (f64::from(index) * 47.0) % 140.0 - 70.0,
        )
    };
    let mut spec = OceanSpec {
        gerstner: (0..32).map(wave).collect(),
        ..OceanSpec::default()
    };
    spec.foam.jacobian = 0.9;
    spec.foam.lifetime = 0.0;
    spec
}

pub(super) fn spectrum(cascades: u32, resolution: u32, foam_lifetime: f64) -> OceanSpec {
    let mut spec = OceanSpec {
        spectrum: Some(Spectrum {
            cascades,
            resolution,
            ..Spectrum::from_height(2.0, 8.0)
        }),
        ..OceanSpec::default()
    };
    spec.foam.jacobian = 0.95;
    spec.foam.lifetime = foam_lifetime;
    spec
}
