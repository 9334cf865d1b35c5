//! One point's noise, velocity and water. It is a binary of its own, since it counts allocations.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use eddyline::glam::{DVec2, DVec3, Vec3, dvec3};
use eddyline::*;

thread_local! {
    static ALLOCATIONS: Cell<u64> = const { Cell::new(0) };
}

struct Counting;

// SAFETY: every call goes on to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[track_caller]
fn without_allocating<T>(query: impl FnOnce() -> Result<T>) -> T {
    let before = ALLOCATIONS.get();
    let answer = query().unwrap();
    assert_eq!(ALLOCATIONS.get(), before);
    answer
}

/// An additive recurrence, which fills the box from 0 to 64 evenly.
fn points() -> impl Iterator<Item = DVec3> {
    (1..=200).map(|index| {
        64.0 * (f64::from(index) * dvec3(0.819_172_5, 0.671_043_6, 0.549_700_5)).fract()
    })
}

/// One test, so that nothing else in this process can start the global thread pool.
#[test]
fn point_queries_match_the_reference_with_no_allocation_and_no_thread_pool() {
    // Scenes are built, and judged, in a pool of the test's own.
    let pool = rayon::ThreadPoolBuilder::new().build().unwrap();
    let flat = Grid::new([64; 2], [0.0; 2], [64.0; 2]).unwrap();
    let volume = Grid::volume([16; 3], [0.0; 3], [64.0; 3]).unwrap();
    for grid in [flat, flat.tiled(), volume] {
        check_noise(&pool, &grid);
        check_flow(&pool, &grid);
    }
    check_water(&pool, &flat);
    assert!(
        rayon::ThreadPoolBuilder::new().build_global().is_ok(),
        "a query started the global pool"
    );
}

/// The points, each as a vector of the grid's dimensions, and the reference's values at them all.
fn judged(grid: &Grid, reference: impl FnOnce(Samples) -> Result<Field>) -> (Vec<Vector>, Field) {
    let in_space: Vec<_> = points().collect();
    let on_ground: Vec<_> = points().map(DVec3::truncate).collect();
    match grid.dimensions() {
        2 => (
            on_ground.iter().map(|&point| point.into()).collect(),
            reference((&on_ground).into()).unwrap(),
        ),
        _ => (
            in_space.iter().map(|&point| point.into()).collect(),
            reference((&in_space).into()).unwrap(),
        ),
    }
}

fn padded(values: &[f32]) -> Vec3 {
    Vec3::new(values[0], values[1], values.get(2).copied().unwrap_or(0.0))
}

fn check_noise(pool: &rayon::ThreadPool, grid: &Grid) {
    let noise = Noise::new(&NoiseSpec::default().with_scale(16.0), grid, 4).unwrap();
    let (points, exact) = judged(grid, |samples| {
        pool.install(|| noise.sample(&Backend::Reference, samples))
    });
    for (point, exact) in points.into_iter().zip(exact.samples()) {
        let (value, gradient) = without_allocating(|| noise.at(point));
        assert!((value - exact[0]).abs() < 1e-5 && gradient.distance(padded(&exact[1..])) < 1e-5);
    }
}

fn check_flow(pool: &rayon::ThreadPool, grid: &Grid) {
    let spec = FlowSpec::default()
        .with_curl(Curl::new(16.0, 1.0))
        .with_uniform(Uniform::new([1.0, 0.0]));
    let obstacles = match grid.dimensions() {
        2 => vec![
            Shape::polygon([[10.0, 10.0], [24.0, 12.0], [14.0, 26.0]]).into(),
            Obstacle::Mask(
                Field::new(
                    &[4, 4],
                    1,
                    (0..16).map(|texel| f32::from(texel == 10)).collect(),
                )
                .unwrap()
                .into(),
            ),
        ],
        _ => vec![Obstacle::Sphere(math::Sphere::new([30.0; 3], 9.0))],
    };
    let flow = pool
        .install(|| Flow::new(&spec, &obstacles, grid, 4, &Backend::cpu()))
        .unwrap();
    let (points, exact) = judged(grid, |samples| {
        pool.install(|| flow.sample(&Backend::Reference, samples, 2.5))
    });
    for (point, exact) in points.into_iter().zip(exact.samples()) {
        assert!(without_allocating(|| flow.velocity_at(point, 2.5)).distance(padded(exact)) < 1e-5);
    }
}

fn check_water(pool: &rayon::ThreadPool, grid: &Grid) {
    let waves = OceanSpec::default()
        .with_gerstner(Gerstner::new(20.0, 0.5, 30.0))
        .with_crest(Crest::new(0.3, 0.2, 1.0, 100.0));
    let spectrum = Spectrum::from_height(1.0, 6.0)
        .with_resolution(64)
        .with_cascades(2);
    let far: Vec<DVec2> = points().map(|point| point.truncate() + 1e5).collect();
    let near: Vec<DVec2> = points().map(DVec3::truncate).collect();
    let changing = waves
        .clone()
        .with_spectrum(spectrum.clone().with_waves(8))
        .with_weather(Weather::at(3.0))
        .with_weather(Weather::at(9.0).with_height(0.5))
        .with_wake(Wake::new([[0.0, 9.0], [60.0, 30.0]], 3.0, 4.0))
        .with_coast(
            Coast::default()
                .with_cell(2.0)
                .with_obstacle(Shape::circle([30.0; 2], 6.0)),
        );
    for spec in [
        changing,
        waves.clone(),
        waves.clone().with_spectrum(spectrum.clone().with_waves(24)),
        waves.with_spectrum(spectrum),
    ] {
        let points = if spec.coast.is_some() { &near } else { &far };
        let ocean = pool.install(|| Ocean::new(&spec, grid, 4)).unwrap();
        let mut probe = WaterProbe::new(&ocean, 0.0).unwrap();
        without_allocating(|| probe.set_time(7.25));
        let exact = pool
            .install(|| ocean.query(&Backend::Reference, points, 7.25))
            .unwrap();
        for (&point, exact) in points.iter().zip(exact) {
            let water = without_allocating(|| probe.at(point));
            let errors = [
                (water.height - exact.height).abs(),
                water.normal.distance(exact.normal),
                water.velocity.distance(exact.velocity),
            ];
            assert!(
                errors.iter().all(|&error| error < 2e-4),
                "{errors:?} at {point}"
            );
        }
    }
}
