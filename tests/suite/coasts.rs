//! Coasts in all that an ocean does, and what their tests share.

use eddyline::glam::{DVec2, Vec3, Vec3Swizzles, dvec2};
use eddyline::{
    Backend, Coast, Field, Gerstner, Grid, Layer, Ocean, OceanSpec, Raster, Sea, Shape, Spectrum,
    Wake, WaterProbe, Weather,
};

use crate::common::*;

/// A height map whose samples are the corners of `grid`'s cells.
pub fn bed(grid: &Grid, height: impl Fn(DVec2) -> f64) -> Raster {
    let [width, depth] = (grid.size().xy() + 1).to_array().map(|side| side as usize);
    let corner =
        |index: usize| dvec2((index % width) as f64, (index / width) as f64) * grid.cell().xy();
    let heights = (0..width * depth).map(|index| height(grid.origin().xy() + corner(index)) as f32);
    Raster::from(Field::new(&[depth, width], 1, heights.collect()).unwrap()).on_corners()
}

pub fn area(extent: [f64; 2]) -> Grid {
    Grid::new([200, 200], [0.0; 2], extent).unwrap()
}

/// With no foam to replay.
pub fn built(spec: &OceanSpec, grid: &Grid) -> Ocean {
    let mut spec = spec.clone();
    spec.foam.lifetime = 0.0;
    Ocean::new(&spec, grid, 5).unwrap()
}

/// The height at each of `points`, at each of `times`.
pub fn heights(ocean: &Ocean, points: &[DVec2], times: impl Iterator<Item = f64>) -> Vec<Vec<f64>> {
    let mut sea = Sea::new(ocean, &Backend::cpu(), points).unwrap();
    let mut series = vec![Vec::new(); points.len()];
    for time in times {
        for (series, sample) in series.iter_mut().zip(sea.frame(time).unwrap().samples()) {
            series.push(f64::from(sample[1]));
        }
    }
    series
}

/// Surf on a beach, an island and a breakwater, with a boat, in a rising sea. The still water is at 3 m.
pub fn bay() -> (OceanSpec, Grid) {
    let grid = area([150.0, 120.0]);
    let island = |at: DVec2| 9.0 * (-(at.distance(dvec2(50.0, 35.0)) / 12.0).powi(2)).exp();
    let coast = Coast::default()
        .with_level(3.0)
        .with_cell(2.5)
        .with_terrain(bed(&grid, |at| at.x / 20.0 - 3.5 + island(at)))
        .with_obstacle(Shape::rect([70.0, 85.0], [74.0, 130.0]));
    let spec = OceanSpec::default()
        .with_depth(6.5)
        .with_spectrum(
            Spectrum::from_height(0.6, 6.0)
                .with_cascades(1)
                .with_resolution(128),
        )
        .with_gerstner(Gerstner::new(45.0, 0.35, 15.0))
        .with_gerstner(Gerstner::new(7.0, 0.03, -50.0))
        .with_weather(Weather::at(30.0).with_height(0.9).with_direction(30.0))
        .with_wake(Wake::new([[-20.0, 60.0], [90.0, 70.0]], 4.0, 6.0).with_start(-12.0))
        .with_coast(coast);
    (spec, grid)
}

static BAY: std::sync::LazyLock<Ocean> = std::sync::LazyLock::new(|| built(&bay().0, &bay().1));

#[test]
fn every_back_end_draws_the_same_coast_on_a_grid_and_at_points() {
    let around = Grid::new([77, 61], [-70.0, -70.0], [290.0, 260.0]).unwrap();
    let points = Random(2).ground(3000, -70.0, 220.0);
    let mut without_boat = BAY.clone();
    without_boat.remove_wake(0).unwrap();
    for ocean in [&*BAY, &without_boat] {
        for samples in [eddyline::Samples::from(&around), (&points).into()] {
            let exact = ocean.sample(&Backend::Reference, &samples, 11.0).unwrap();
            assert!(worst(channel(&exact, 6)) > 0.9, "there is surf");
            for backend in &backends()[1..] {
                below(
                    difference(&ocean.sample(backend, &samples, 11.0).unwrap(), &exact),
                    1e-4,
                    backend,
                );
            }
        }
    }
}

#[test]
fn queries_are_within_a_millimetre_of_the_drawn_surface() {
    let rests = Random(3).ground(3000, -40.0, 190.0);
    let drawn = BAY.sample(&Backend::Reference, &rests, 11.0).unwrap();
    let above = |(rest, sample): (&DVec2, &[f32])| rest + Vec3::from_slice(sample).xz().as_dvec2();
    let grounds: Vec<_> = rests.iter().zip(drawn.samples()).map(above).collect();
    let probe = WaterProbe::new(&BAY, 11.0).unwrap();
    let mut answers = vec![
        grounds
            .iter()
            .map(|&ground| probe.at(ground).unwrap())
            .collect(),
    ];
    answers.extend(
        backends()
            .iter()
            .map(|backend| BAY.query(backend, &grounds, 11.0).unwrap()),
    );
    for (index, waters) in answers.iter().enumerate() {
        for ((water, sample), exact) in waters.iter().zip(drawn.samples()).zip(&answers[1]) {
            below((water.height - sample[1]).abs().into(), 1e-3, index);
            below(
                water.normal.distance(Vec3::from_slice(&sample[3..])).into(),
                1e-3,
                index,
            );
            below(water.velocity.distance(exact.velocity).into(), 1e-3, index);
        }
    }
}

#[test]
fn normals_and_velocities_are_those_of_the_displacement() {
    const STEP: f64 = 2e-3;
    // The weather holds by then, and the boat has just stopped.
    let mut ocean = BAY.clone();
    ocean.add_splash([100.0, 50.0], 28.0, 2.0, 0.5).unwrap();
    let rests = Random(4).ground(2000, -40.0, 190.0);
    let at = |shift: DVec2, later: f64| -> Vec<Vec3> {
        let points: Vec<_> = rests.iter().map(|rest| rest + shift).collect();
        let surface = ocean
            .sample(&Backend::Reference, &points, 31.0 + later)
            .unwrap();
        surface.samples().map(Vec3::from_slice).collect()
    };
    let rate = |shift: DVec2, later: f64| -> Vec<Vec3> {
        let ends = at(STEP * shift, STEP * later)
            .into_iter()
            .zip(at(-STEP * shift, -STEP * later));
        ends.map(|(ahead, behind)| (ahead - behind) / (2.0 * STEP as f32))
            .collect()
    };
    let [by_x, by_z, by_time] = [(DVec2::X, 0.0), (DVec2::Y, 0.0), (DVec2::ZERO, 1.0)]
        .map(|(shift, later)| rate(shift, later));
    let grounds: Vec<_> = rests
        .iter()
        .zip(at(DVec2::ZERO, 0.0))
        .map(|(rest, moved)| rest + moved.xz().as_dvec2())
        .collect();
    for (index, water) in ocean
        .query(&Backend::Reference, &grounds, 31.0)
        .unwrap()
        .iter()
        .enumerate()
    {
        let normal = (Vec3::Z + by_z[index])
            .cross(Vec3::X + by_x[index])
            .normalize();
        below(water.normal.distance(normal).into(), 2e-3, rests[index]);
        below(
            water.velocity.distance(by_time[index]).into(),
            2e-3,
            rests[index],
        );
    }
}

#[test]
fn well_outside_its_grid_a_coast_changes_nothing() {
    let (mut spec, grid) = bay();
    spec.coast = None;
    let points = Random(5).ground(500, 230.0, 900.0);
    let [open, with_coast] = [&built(&spec, &grid), &BAY]
        .map(|ocean| ocean.sample(&Backend::cpu(), &points, 9.0).unwrap());
    below(difference(&open, &with_coast), 1e-5, "outside");
}

#[test]
fn the_surface_keeps_inside_its_bounds() {
    let (low, high) = BAY.displacement_bounds();
    let mut sea = Sea::new(&BAY, &Backend::cpu(), &bay().1).unwrap();
    for step in 0..60 {
        for sample in sea.frame(0.9 * f64::from(step)).unwrap().samples() {
            let moved = Vec3::from_slice(sample).as_dvec3();
            assert!(moved.cmpge(low).all() && moved.cmple(high).all(), "{moved}");
        }
    }
}

#[test]
fn new_amplitudes_and_new_weather_reach_the_coast_on_every_back_end() {
    let points = Random(6).ground(500, 0.0, 120.0);
    let mut ocean = BAY.clone();
    let before = ocean.sample(&Backend::cpu(), &points, 10.0).unwrap();
    ocean
        .set_weather(
            10.0,
            &Weather::at(20.0).with_height(0.3).with_direction(-20.0),
        )
        .unwrap();
    below(
        difference(
            &ocean.sample(&Backend::cpu(), &points, 10.0).unwrap(),
            &before,
        ),
        1e-5,
        "no pop",
    );
    assert!(ocean.solved_coast() == BAY.solved_coast());

    let mut calm = ocean.clone();
    calm.remove_wake(0).unwrap();
    calm.query(&Backend::cpu(), &points, 16.0).unwrap();
    for layer in [Layer::Gerstner(0), Layer::Gerstner(1), Layer::Spectrum] {
        calm.set_amplitude(layer, 0.0).unwrap();
    }
    assert!(
        calm.query(&Backend::cpu(), &points, 16.0)
            .unwrap()
            .iter()
            .all(|water| water.height == 0.0)
    );

    ocean.set_amplitude(Layer::Gerstner(0), 0.6).unwrap();
    let exact = ocean.sample(&Backend::Reference, &points, 16.0).unwrap();
    for backend in &backends()[1..] {
        let mut sea = Sea::new(&BAY, backend, &points).unwrap();
        sea.frame(15.0).unwrap();
        sea.set_ocean(&ocean).unwrap();
        below(difference(sea.frame(16.0).unwrap(), &exact), 1e-4, backend);
    }
}

#[test]
fn a_coast_loops_with_its_boat_and_its_weather() {
    let (spec, grid) = bay();
    let ocean = Ocean::new(&spec.with_loop_period(40.0), &grid, 5).unwrap();
    let points = Random(7).ground(2000, 0.0, 120.0);
    let at = |time| ocean.sample(&Backend::cpu(), &points, time).unwrap();
    assert_eq!(at(3.0).values(), at(83.0).values());
    let [before, after] = [40.0 - 1e-4, 1e-4].map(|time| channel(&at(time), 1));
    below(
        worst(before.iter().zip(after).map(|(a, b)| a - b)),
        1e-3,
        "the seam",
    );
}

#[test]
fn particles_float_at_the_coasts_level() {
    let scene = recipe(
        "grid = { size = [4, 4, 4], extent = 30 }
        obstacle = [{ box = { min = [20, 0, 0], max = [25, 20, 18] } }]
        flow = {}
        [ocean]
        coast = { level = 12, cell = 1.5 }
        gerstner = [{ wavelength = 25, amplitude = 0.3 }]
        [particles]
        motion = 'inertial'
        gravity = [0, -9.81, 0]
        ocean = 'float'
        emitter = [{ count = 50, box = { min = [2, 14, 2], max = [15, 15, 25] } }]",
    );
    let ocean = Ocean::new(&scene.ocean, &scene.grid.footprint(), 0).unwrap();
    assert_eq!(
        ocean
            .sample_coast(&[dvec2(22.0, 9.0)][..], 0.0)
            .unwrap()
            .values(),
        [0.0; 3]
    );
    for backend in backends().iter() {
        let mut particles = scene.build_particles(backend).unwrap();
        particles.advance_to(1.5).unwrap();
        let probe = WaterProbe::new(&ocean, particles.time()).unwrap();
        let living = particles.living().unwrap();
        assert_eq!(living.len(), 50);
        for particle in living {
            let water = probe.at(particle.position.xz().as_dvec2()).unwrap();
            below(
                (particle.position.y - 12.0 - water.height).abs().into(),
                2e-3,
                backend,
            );
        }
    }
}
