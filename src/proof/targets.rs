//! Whole jobs, and comparisons with the obvious way to do them.

use std::collections::HashMap;
use std::hint::black_box;
use std::path::Path;

use glam::{Vec2, Vec3};
use num_complex::Complex32;
use rustfft::FftPlanner;
use serde::Serialize;

use super::scenes::{SEED, gerstner, spectrum};
use super::task::Task;
use super::timing::{median, on_one_thread};
use super::{Workload, coast, river};
use crate::flow::current::Projection;
use crate::flow::solver;
use crate::formats::raster;
use crate::{
    Backend, Curl, Edges, Emitter, Field, Flow, FlowSpec, Goal, Grid, Inlet, Integrator, Mesh,
    Obstacle, Ocean, OceanSpec, ParticleSpec, Particles, Region, Result, Sea, Shape,
};

pub(crate) const SOLVES: &str = "Danish straits solve";

#[derive(Serialize)]
pub(crate) struct Solve {
    pub size: u32,
    pub iterations: u32,
    /// Building the hierarchy and iterating to 1e-6.
    pub solve_ms: f64,
    /// From the decoded mask to a finished flow: distances, faces, the solve and wayfinding.
    pub flow_ms: f64,
    /// The process's, where the system tells.
    pub peak_mib: Option<u64>,
}

/// The Kattegat to the Baltic, a metre to a pixel of the mask.
fn straits(side: u32) -> Result<(FlowSpec, [Obstacle; 1], Grid)> {
    let png = include_bytes!("../../examples/recipes/danish-straits.png");
    let mask = raster::mask(
        &HashMap::from([("straits.png", png)]),
        Path::new("straits.png"),
    )?;
    let spec = FlowSpec {
        edges: Edges::Closed,
        inlet: vec![Inlet::new(Shape::circle([560.0, 40.0], 16.0), 50.0)],
        goal: vec![Goal::new(Shape::circle([960.0, 790.0], 16.0))],
        ..FlowSpec::default()
    };
    Ok((
        spec,
        [Obstacle::Mask(mask)],
        Grid::new([side; 2], [0.0; 2], [1024.0; 2])?,
    ))
}

/// Give rising `sizes`, so that each peak is its own.
pub(crate) fn solves(sizes: &[u32]) -> Result<Vec<Solve>> {
    let solve = |size| {
        let (spec, obstacles, grid) = straits(size)?;
        let backend = Backend::cpu();
        let flow_ms = median(|| Flow::new(&spec, &obstacles, &grid, 0, &backend).map(drop))?.0;
        let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
        let peak_kib = status.lines().find_map(|line| {
            line.strip_prefix("VmHWM:")?
                .trim_end_matches("kB")
                .trim()
                .parse::<u64>()
                .ok()
        });
        let system = Projection::of(&spec, &obstacles, &grid)?.system;
        let (solve_ms, convergence) =
            median(|| solver::solve(&backend, &system).map(|solved| solved.1))?;
        Ok(Solve {
            size,
            iterations: convergence.iterations,
            solve_ms,
            flow_ms,
            peak_mib: peak_kib.map(|kib| kib / 1024),
        })
    };
    sizes.iter().copied().map(solve).collect()
}

/// For each cell: the links to the east and to the south, the link to ground, and the right-hand
/// side.
pub(crate) fn straits_system() -> Result<Field> {
    let (spec, obstacles, grid) = straits(1024)?;
    let system = Projection::of(&spec, &obstacles, &grid)?.system;
    let cell = |at: usize| {
        [
            system.east[at],
            system.south[at],
            system.ground[at],
            system.rhs[at] as f32,
        ]
    };
    Ok(Field::of_samples(
        vec![1024, 1024],
        (0..system.rhs.len()).map(cell),
    ))
}

#[derive(Serialize)]
pub(crate) struct Comparison {
    pub name: &'static str,
    pub ms: f64,
    /// What it is held against, and that one's time in ms.
    pub baseline: Option<(&'static str, f64)>,
}

type Compare = fn(&'static str) -> Result<Comparison>;

pub(crate) const COMPARISONS: [(&str, Compare); 18] = [
    (
        "river: a second of the mountain river at 512×256, one thread",
        |name| alone(name, river::mountain_second(1.0)),
    ),
    ("river: a second of its water alone, with no foam", |name| {
        alone(name, river::mountain_second(0.0))
    }),
    (
        "river: that river settled from a dry bed, and its mean",
        |name| alone(name, river::mountain_mean()),
    ),
    (
        "tracers: an Euler step of 2²⁰ in 3D curl, one thread",
        |name| on_one_thread(|| alone(name, tracer_step())),
    ),
    ("ocean: 32 Gerstner waves on 512², one thread", |name| {
        on_one_thread(|| {
            race(
                name,
                &gerstner(),
                "a scalar f32 sin_cos loop",
                scalar_gerstner,
            )
        })
    }),
    ("ocean: a whole 512² cascade, one thread", |name| {
        on_one_thread(|| {
            race(
                name,
                &spectrum(1, 512, 0.0),
                "rustfft on its 8 fields, as four 2D transforms",
                || bare_transforms(4),
            )
        })
    }),
    (
        "ocean: that cascade, against only the transforms it needs",
        |name| {
            on_one_thread(|| {
                race(
                    name,
                    &spectrum(1, 512, 0.0),
                    "rustfft, two 2D transforms",
                    || bare_transforms(2),
                )
            })
        },
    ),
    ("ocean: a 256² frame at 30 fps, lingering foam", |name| {
        let mut playing = playing(&spectrum(1, 256, 2.0), 256)?;
        // Only some frames lay foam down, so this is the mean over a second's.
        Ok(Comparison {
            name,
            ms: median(|| (0..30).try_for_each(|_| playing.run()))?.0 / 30.0,
            baseline: None,
        })
    }),
    ("ocean: one such frame alone, its foam replayed", |name| {
        let grid = patch(256)?;
        let ocean = Ocean::new(&spectrum(1, 256, 2.0), &grid, 0)?;
        Ok(Comparison {
            name,
            ms: median(|| ocean.sample(&Backend::cpu(), &grid, 5.0).map(drop))?.0,
            baseline: None,
        })
    }),
    ("ocean: a mesh of 256² vertices under 257² modes", |name| {
        alone(name, mesh_frame())
    }),
    ("coast: a 512² frame of the headland", |name| {
        coast_frame(name, 512)
    }),
    ("coast: a 1024² frame of it", |name| {
        coast_frame(name, 1024)
    }),
    ("coast: solving it, 480×320 m", |name| {
        alone(name, coast::solve(1.0))
    }),
    ("coast: solving twice the area", |name| {
        alone(name, coast::solve(2.0))
    }),
    ("coast: solving four times the area", |name| {
        alone(name, coast::solve(4.0))
    }),
    ("coast: starting from its saved solution", |name| {
        alone(name, coast::load())
    }),
    ("live: a rock moved in the straits at 512²", |name| {
        let (spec, [land], grid) = straits(512)?;
        moved_rock(name, &spec, &[land], &grid, [600.0, 120.0])
    }),
    ("live: a rock moved in open water at 512²", |name| {
        let river = FlowSpec::default().with_uniform(crate::Uniform::new([1.0, 0.0]));
        moved_rock(
            name,
            &river,
            &[],
            &Grid::new([512; 2], [0.0; 2], [1024.0; 2])?,
            [500.0, 500.0],
        )
    }),
];

fn alone(name: &'static str, ms: Result<f64>) -> Result<Comparison> {
    Ok(Comparison {
        name,
        ms: ms?,
        baseline: None,
    })
}

fn coast_frame(name: &'static str, side: u32) -> Result<Comparison> {
    let [with_coast, open] = coast::frames(side)?;
    by_turns(name, with_coast, "the open sea", open)
}

/// Times a rock of 12 m radius that moves by a cell, against a new flow of the same scene, by
/// turns. Both are solved to 1e-6.
fn moved_rock(
    name: &'static str,
    spec: &FlowSpec,
    land: &[Obstacle],
    grid: &Grid,
    [x, y]: [f64; 2],
) -> Result<Comparison> {
    let backend = Backend::cpu();
    let [before, after] =
        [x, x + grid.cell().x].map(|x| [land, &[Shape::circle([x, y], 12.0).into()]].concat());
    let flow = Flow::new(spec, &before, grid, 0, &backend)?;
    let warm = || Ok(median(|| flow.clone().set_obstacles(&after, &backend))?.0);
    let cold = || Ok(median(|| Flow::new(spec, &after, grid, 0, &backend).map(drop))?.0);
    by_turns(name, warm, "a new flow", cold)
}

/// The work of `scripts/compare_blender.py`: each vertex's position, normal and foam, on a mesh
/// that may be any shape.
fn mesh_frame() -> Result<f64> {
    let (grid, flat) = (patch(255)?, Mesh::grid(&patch(255)?)?);
    let mesh = Mesh::new(
        flat.origin(),
        flat.positions().to_vec(),
        flat.uvs().to_vec(),
        flat.triangles().to_vec(),
    )?;
    // A cascade's band fills a quarter of its spectrum.
    let mut sea = Sea::new(
        &Ocean::new(&spectrum(1, 512, 0.0), &grid, 0)?,
        &Backend::cpu(),
        &mesh,
    )?;
    let mut vertices = vec![(Vec3::ZERO, Vec3::ZERO, 0.0); mesh.positions().len()];
    let mut time = 0.0;
    let frame = || {
        time += 1.0 / 30.0;
        for ((vertex, rest), sample) in vertices
            .iter_mut()
            .zip(mesh.positions())
            .zip(sea.frame(time)?.samples())
        {
            *vertex = (
                rest + Vec3::from_slice(sample),
                Vec3::from_slice(&sample[3..]),
                sample[6],
            );
        }
        black_box(&mut vertices);
        Ok(())
    };
    Ok(median(frame)?.0)
}

/// The work of `scripts/compare_warp.py`: three octaves that hold still.
fn tracer_step() -> Result<f64> {
    let spec = FlowSpec {
        curl: vec![Curl {
            evolve: 0.0,
            ..Curl::new(32.0, 1.0)
        }],
        ..FlowSpec::default()
    };
    let grid = Grid::volume([8; 3], [0.0; 3], [64.0; 3])?;
    let flow = Flow::new(&spec, &[], &grid, 7, &Backend::cpu())?;
    let emitter = vec![Emitter::burst(Region::Everywhere, 1 << 20)];
    let spec = ParticleSpec {
        integrator: Integrator::Euler,
        step: 0.1,
        emitter,
        ..ParticleSpec::default()
    };
    let mut tracers = Particles::new(&spec, &flow, None, &Backend::cpu())?;
    Ok(median(|| tracers.step(1))?.0)
}

/// One sample for each node of the largest cascade.
fn patch(side: u32) -> Result<Grid> {
    Grid::new([side; 2], [0.0; 2], [800.0; 2])
}

fn playing(spec: &OceanSpec, side: u32) -> Result<Box<dyn Workload>> {
    let grid = patch(side)?;
    let task = Task::Surface(Ocean::new(spec, &grid, SEED)?, (&grid).into(), 0.0);
    let mut playing = task.on(&Backend::cpu())?;
    playing.run().map(|()| playing)
}

/// Times a 512² frame against its baseline.
fn race(
    name: &'static str,
    spec: &OceanSpec,
    baseline: &'static str,
    time_baseline: fn() -> Result<f64>,
) -> Result<Comparison> {
    let mut playing = playing(spec, 512)?;
    by_turns(
        name,
        || Ok(median(|| playing.run())?.0),
        baseline,
        time_baseline,
    )
}

/// Takes two times by turns, since a shared machine's speed drifts, and gives the round of median
/// ratio.
fn by_turns(
    name: &'static str,
    mut time: impl FnMut() -> Result<f64>,
    baseline: &'static str,
    mut time_baseline: impl FnMut() -> Result<f64>,
) -> Result<Comparison> {
    let mut rounds = (0..5)
        .map(|_| Ok((time()?, time_baseline()?)))
        .collect::<Result<Vec<_>>>()?;
    rounds.sort_by(|a, b| (a.0 / a.1).total_cmp(&(b.0 / b.1)));
    Ok(Comparison {
        name,
        ms: rounds[2].0,
        baseline: Some((baseline, rounds[2].1)),
    })
}

/// The loop that a game would write first. It gives five sums a sample, where eddyline gives eight
/// and a unit normal.
fn scalar_gerstner() -> Result<f64> {
    let grid = patch(512)?;
    let waves = Ocean::new(&gerstner(), &grid, 0)?.at(1.0).gerstner;
    let radians = |turns: glam::DVec2| (turns * std::f64::consts::TAU).as_vec2();
    let waves: Vec<_> = waves
        .iter()
        .map(|wave| {
            (
                radians(wave.wavenumber),
                radians(glam::DVec2::X * wave.phase).x,
                wave.amplitude as f32,
                wave.horizontal_amplitude().as_vec2(),
            )
        })
        .collect();
    let mut out = vec![(Vec3::ZERO, Vec2::ZERO); 512 * 512];
    let run = || {
        for (index, sums) in out.iter_mut().enumerate() {
            let point = grid.center(index % 512, index / 512).as_vec2();
            *sums = waves.iter().fold(
                (Vec3::ZERO, Vec2::ZERO),
                |(shift, slope), &(k, phase, amplitude, horizontal_amplitude)| {
                    let (sine, cosine) = (k.dot(point) + phase).sin_cos();
                    (
                        shift
                            + Vec3::new(
                                -horizontal_amplitude.x * sine,
                                amplitude * cosine,
                                -horizontal_amplitude.y * sine,
                            ),
                        slope - k * amplitude * sine,
                    )
                },
            );
        }
        black_box(&mut out);
        Ok(())
    };
    Ok(median(run)?.0)
}

/// The row and column passes of `count` complex 512² transforms, without even the transposes
/// between.
fn bare_transforms(count: usize) -> Result<f64> {
    let fft = FftPlanner::new().plan_fft_inverse(512);
    let mut fields = vec![Complex32::ZERO; count * 512 * 512];
    let mut scratch = vec![Complex32::ZERO; fft.get_inplace_scratch_len()];
    let run = || {
        for field in fields.chunks_mut(512 * 512) {
            (0..2).for_each(|_| fft.process_with_scratch(black_box(field), &mut scratch));
        }
        Ok(())
    };
    Ok(median(run)?.0)
}
