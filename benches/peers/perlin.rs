//! Perlin noise, its gradient and its curl, against quick-noise.

use eddyline::glam::{Vec2, Vec3};
use eddyline::*;

use crate::theirs::*;
use crate::timing::{Limit, race};
use crate::{POINTS, curl, offsets};

fn noise(scale: f64, grid: &Grid) -> Result<Noise> {
    let mut spec = NoiseSpec::default();
    spec.scale = scale;
    spec.octaves = 3;
    Noise::new(&spec, grid, 1)
}

pub fn on_one_thread(square: &Grid, cube: &Grid, points: &[Vec3]) -> Result<()> {
    let cpu = &Backend::cpu();
    let field = &mut Field::default();
    let [out, along_x, along_y, big] = &mut [1, 1, 1, 2].map(|size| vec![0f32; size * POINTS]);
    let (ground, [x, y, z]): (Vec<Vec2>, [Vec<f32>; 3]) = (
        points.iter().map(|point| point.truncate()).collect(),
        [0, 1, 2].map(|axis| points.iter().map(|point| point[axis]).collect()),
    );

    let hills = noise(128.0, square)?;
    let values = noise(128.0, square)?.without_gradient();
    let ours = &mut || values.sample_into(cpu, square, field).unwrap();
    race(
        "Perlin, 1024² grid",
        "quick-noise's grid",
        3.0,
        Limit::Writes(POINTS),
        ours,
        &mut || their_square(out),
    );
    let against = "that, and central differences";
    let eddies = curl(128.0, 0.0, square)?;
    let theirs = &mut || {
        their_square(out);
        differences(out, along_x, along_y);
    };
    let ours = &mut || hills.sample_into(cpu, square, field).unwrap();
    race(
        "The same with its gradient",
        against,
        2.0,
        Limit::Writes(3 * POINTS),
        ours,
        theirs,
    );
    let ours = &mut || eddies.sample_into(cpu, square, 0.0, field).unwrap();
    race(
        "The same as 2D curl",
        against,
        1.5,
        Limit::Writes(2 * POINTS),
        ours,
        theirs,
    );
    let flat = noise(64.0, square)?.without_gradient();
    let deep = noise(64.0, cube)?.without_gradient();
    let ours = &mut || deep.sample_into(cpu, cube, field).unwrap();
    race(
        "Perlin, 128³ grid",
        "quick-noise's grid",
        1.2,
        Limit::Writes(2 * POINTS),
        ours,
        &mut || their_cube(big),
    );

    // The counts are an octave's floating-point arithmetic. Its hashing is as much again, on the
    // same ports.
    let ours = &mut || {
        flat.sample_into(cpu, Samples::offsets_2d([0.0; 2], &ground), field)
            .unwrap()
    };
    race(
        "Perlin, 2D points",
        "quick-noise's batch",
        1.1,
        Limit::Arithmetic(3 * 27),
        ours,
        &mut || their_points_2d(&x, &y, out),
    );
    let ours = &mut || deep.sample_into(cpu, offsets(points), field).unwrap();
    race(
        "Perlin, 3D points",
        "quick-noise's batch",
        1.1,
        Limit::Arithmetic(3 * 57),
        ours,
        &mut || their_points_3d(&x, &y, &z, out),
    );
    let wind = curl(64.0, 0.0, cube)?;
    let theirs = &mut || (0..9).for_each(|_| their_points_3d(&x, &y, &z, out));
    let ours = &mut || wind.sample_into(cpu, offsets(points), 0.0, field).unwrap();
    race(
        "3D curl, points",
        "9 of quick-noise's batches",
        4.0,
        Limit::Arithmetic(3 * 246),
        ours,
        theirs,
    );
    Ok(())
}
