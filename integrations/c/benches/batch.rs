//! What a batch costs through the C functions, against the Rust calls on the same points.

use std::hint::black_box;
use std::time::Instant;

use eddyline::{Backend, Field, Recipe, RiverSample};
use eddyline_c::*;

const SCENE: &str = r#"
grid = { size = 64, extent = 256 }
noise.octaves = 1
flow.curl = [{ octaves = 1 }]
ocean.gerstner = [{}]
"#;
const RIVER: &str = "grid = { size = 64, extent = 256 }\nriver = { level = 1, settle = 0 }";
const TIME: f64 = 2.5;
const ROUNDS: usize = 101;

/// The two take turns. Each kernel has one octave or one wave, which is the worst case for a fixed cost.
fn compare(
    name: &str,
    points: usize,
    rust: &mut dyn FnMut(),
    c: &mut dyn FnMut() -> EddylineStatus,
) {
    let repeats = (1 << 16) / points + 1;
    let seconds = |call: &mut dyn FnMut()| {
        let start = Instant::now();
        (0..repeats).for_each(|_| call());
        start.elapsed().as_secs_f64() / repeats as f64
    };
    let round = |_| {
        [
            seconds(rust),
            seconds(&mut || assert_eq!(c(), EddylineStatus::Ok)),
        ]
    };
    let mut rounds: Vec<_> = (0..ROUNDS).map(round).collect();
    rounds.sort_by(|a, b| (a[1] / a[0]).total_cmp(&(b[1] / b[0])));
    let [rust, c] = rounds[ROUNDS / 2];
    println!(
        "{name:6} {points:6} points: Rust {:9.2} µs, C {:9.2} µs, ratio {:.3}",
        1e6 * rust,
        1e6 * c,
        c / rust
    );
}

fn made<T>(make: impl FnOnce(*mut *mut T) -> EddylineStatus) -> *mut T {
    let mut object = std::ptr::null_mut();
    assert_eq!(make(&mut object), EddylineStatus::Ok);
    object
}

fn main() -> eddyline::Result<()> {
    let cpu = Backend::cpu();
    let scene = Recipe::parse(SCENE, "")?;
    let noise = scene.build_noise()?;
    let flow = scene.build_flow(&cpu)?;
    let ocean = scene.build_ocean()?;
    let river = Recipe::parse(RIVER, "")?.build_river(&cpu)?;
    let [c_scene, c_river] = [SCENE, RIVER].map(|text| {
        made(|it| unsafe {
            eddyline_recipe_from_bytes(text.as_ptr(), text.len(), std::ptr::null(), 0, it)
        })
    });
    let c_noise = made(|it| unsafe { eddyline_noise_new(c_scene, it) });
    let c_flow = made(|it| unsafe { eddyline_flow_new(c_scene, it) });
    let c_sea = made(|it| unsafe { eddyline_sea_new(c_scene, it) });
    let c_river = made(|it| unsafe { eddyline_river_new(c_river, it) });

    for len in [256, 4096, 65_536] {
        let points: Vec<_> = (0..len)
            .map(|index| [0.755, 0.569].map(|rate| (rate * index as f64).fract() * 256.0))
            .collect();
        let start = points.as_ptr().cast();
        let mut field = Field::default();
        let mut out = vec![0.0; 3 * len];
        compare(
            "noise",
            len,
            &mut || {
                noise
                    .at_time(TIME)
                    .unwrap()
                    .sample_into(&cpu, &points, &mut field)
                    .unwrap()
            },
            &mut || unsafe {
                eddyline_noise_sample(c_noise, TIME, start, 2 * len, out.as_mut_ptr(), 3 * len)
            },
        );
        compare(
            "flow",
            len,
            &mut || flow.sample_into(&cpu, &points, TIME, &mut field).unwrap(),
            &mut || unsafe {
                eddyline_flow_sample(c_flow, TIME, start, 2 * len, out.as_mut_ptr(), 2 * len)
            },
        );
        let mut values = vec![0.0; eddyline::Water::CHANNELS * len];
        let mut waters = vec![EddylineWater::default(); len];
        compare(
            "sea",
            len,
            &mut || {
                ocean
                    .query_to_slice(&cpu, &points, TIME, &mut values)
                    .unwrap()
            },
            &mut || unsafe {
                eddyline_sea_query(c_sea, TIME, start, 2 * len, waters.as_mut_ptr(), len)
            },
        );
        let mut found: Vec<RiverSample> = Vec::with_capacity(len);
        let mut samples = vec![EddylineRiverSample::default(); len];
        compare(
            "river",
            len,
            &mut || {
                found.clear();
                found.extend(points.iter().map(|&point| river.water_at(point).unwrap()));
                black_box(&found);
            },
            &mut || unsafe {
                eddyline_river_sample(c_river, start, 2 * len, samples.as_mut_ptr(), len)
            },
        );
    }
    Ok(())
}
