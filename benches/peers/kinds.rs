//! Each kind of noise, still and looping, on grids and at points.

use eddyline::glam::{Vec2, Vec3};
use eddyline::*;

use crate::theirs::*;
use crate::timing::{Limit, race};
use crate::{curl, offsets};

/// The samples that each kind of noise is timed on.
struct Layout<'a> {
    name: &'static str,
    grid: &'a Grid,
    scale: f64,
    samples: Samples<'a>,
    /// The same, for a peer that takes one at a time.
    points: Vec<Vec3>,
    their_cells: &'a dyn Fn(&mut [f32]),
}

/// Cellular noise against quick-noise, both kinds against FastNoise Lite, and loops against still frames.
fn race_kinds(layout: &Layout) -> Result<()> {
    let Layout {
        name,
        grid,
        scale,
        samples,
        points,
        their_cells,
    } = layout;
    let cpu = &Backend::cpu();
    let [field, other] = &mut [Field::default(), Field::default()];
    let out = &mut vec![0f32; points.len()];
    let is_grid = name.ends_with("grid");
    for (kind, title) in [
        (NoiseKind::Perlin, "Perlin"),
        (NoiseKind::Cellular, "Cellular"),
    ] {
        let spec = NoiseSpec::default()
            .with_kind(kind)
            .with_scale(*scale)
            .with_octaves(3);
        let still = Noise::new(&spec, grid, 1)?.without_gradient();
        let ours = &mut || still.sample_into(cpu, samples, field).unwrap();
        let title = format!("{title}, {name}");
        let target = if is_grid && kind == NoiseKind::Cellular {
            2.0
        } else {
            1.0
        };
        if kind == NoiseKind::Cellular {
            race(
                &title,
                "quick-noise",
                target,
                Limit::None,
                ours,
                &mut || their_cells(out),
            );
        }
        let lite = fast_noise_lite(kind, *scale);
        let theirs = &mut || {
            for (out, at) in out.iter_mut().zip(points) {
                *out = match grid.dimensions() {
                    2 => lite.get_noise_2d(at.x, at.y),
                    _ => lite.get_noise_3d(at.x, at.y, at.z),
                };
            }
        };
        race(&title, "FastNoise Lite", target, Limit::None, ours, theirs);
        let looping =
            Noise::new(&spec.with_evolve(0.3).with_loop_period(8.0), grid, 1)?.without_gradient();
        let frame = &mut || {
            looping
                .at_time(1.3)
                .unwrap()
                .sample_into(cpu, samples, other)
                .unwrap()
        };
        race(
            &format!("Looping: {title}"),
            "a still one",
            0.4,
            Limit::None,
            frame,
            ours,
        );
    }
    let still = curl(*scale, 0.0, grid)?;
    let layers = FlowSpec::default()
        .with_curl(Curl::new(*scale, 1.0).with_evolve(0.3))
        .with_loop_period(8.0);
    let looping = Flow::new(&layers, &[], grid, 1, cpu)?;
    let frame = &mut || looping.sample_into(cpu, samples, 1.3, other).unwrap();
    let theirs = &mut || still.sample_into(cpu, samples, 0.0, field).unwrap();
    race(
        &format!("Looping: Curl, {name}"),
        "a still one",
        0.4,
        Limit::None,
        frame,
        theirs,
    );
    Ok(())
}

pub fn on_one_thread(square: &Grid, cube: &Grid, points: &[Vec3]) -> Result<()> {
    let ground: Vec<Vec2> = points.iter().map(|point| point.truncate()).collect();
    let [x, y, z]: [Vec<f32>; 3] =
        [0, 1, 2].map(|axis| points.iter().map(|point| point[axis]).collect());
    let cells = |grid: &Grid| {
        let size = grid.size();
        let cell =
            |index| glam::UVec3::new(index, index / size.x, index / (size.x * size.y)) % size;
        (0..size.element_product())
            .map(|index| cell(index).as_vec3())
            .collect()
    };
    let layouts = [
        Layout {
            name: "1024² grid",
            grid: square,
            scale: 128.0,
            samples: square.into(),
            points: cells(square),
            their_cells: &their_cells_on_a_square,
        },
        Layout {
            name: "128³ grid",
            grid: cube,
            scale: 64.0,
            samples: cube.into(),
            points: cells(cube),
            their_cells: &their_cells_in_a_cube,
        },
        Layout {
            name: "2D points",
            grid: square,
            scale: 64.0,
            samples: Samples::offsets_2d([0.0; 2], &ground),
            points: points.to_vec(),
            their_cells: &|out| their_cells_2d(&x, &y, out),
        },
        Layout {
            name: "3D points",
            grid: cube,
            scale: 64.0,
            samples: offsets(points),
            points: points.to_vec(),
            their_cells: &|out| their_cells_3d(&x, &y, &z, out),
        },
    ];
    layouts.iter().try_for_each(race_kinds)
}
