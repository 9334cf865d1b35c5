//! A river's run, where there is no closed form: it repeats exactly, stays stable, and settles.

use eddyline::glam::DVec2;
use eddyline::{Backend, Cpu, Grid, RiverSource, RiverSpec, Shape};

use crate::common::*;
use crate::rivers::*;

#[test]
fn the_frame_rate_and_the_threads_change_nothing() {
    let mut random = Random(5);
    for backend in backends().iter() {
        let [mut jumping, mut playing] = [(); 2].map(|()| stream([48, 32], backend));
        while playing.time() < 5.0 {
            playing.update(0.2 * random.unit().powi(3)).unwrap();
            playing.water_at([3.0, 18.0]).unwrap();
        }
        let [jumped, played] = [&mut jumping, &mut playing].map(|it| water_at_time(it, 5.5));
        assert!(
            jumped.volume() > 60.0 && jumped.field() == played.field(),
            "{backend}"
        );
    }
    let on_threads = |threads: usize| {
        let backend = Backend::Cpu(Cpu::new().with_threads(threads).unwrap());
        water_at_time(&mut stream([300, 200], &backend), 18.0)
    };
    let alone = on_threads(1);
    assert!(
        [2, 5]
            .into_iter()
            .all(|threads| on_threads(threads).field() == alone.field())
    );
}

#[test]
fn skipping_dry_land_loses_nothing_as_a_flood_spreads() {
    let expected = water_at_time(&mut stream([100, 66], &Backend::Reference), 9.0);
    assert!(expected.water_at([22.0, 16.0]).unwrap().depth > 0.1);
    for backend in &backends()[1..] {
        let got = water_at_time(&mut stream([100, 66], backend), 9.0);
        below(depth_difference(&got, &expected), 1e-3, backend);
    }
}

#[test]
fn it_is_stable_among_cliffs_at_any_scale_with_or_without_friction() {
    let mut random = Random(11);
    for trial in 0..24 {
        let scale = 10f64.powf(5.0 * random.unit() - 3.0);
        let aspect = 4f64.powf(2.0 * random.unit() - 1.0);
        let grid = Grid::new([40, 33], [0.0; 2], [40.0 * scale, 33.0 * scale * aspect]).unwrap();
        let relief = scale * [0.3, 3.0, 30.0][trial % 3];
        let noise = std::cell::RefCell::new(Random(trial as u64));
        let ground = raster(&grid, |at| {
            relief * (noise.borrow_mut().unit().powi(3) - at.x / scale / 20.0)
        });
        let start = raster(&grid, |at| if at.x < 12.0 * scale { relief } else { 0.0 });
        let spec = tank()
            .with_roughness([0.0, 0.03][trial % 2])
            .with_terrain(ground)
            .with_start(start);
        let mut flood = river(&spec, &grid, &Backend::cpu());
        let volume = flood.snapshot().unwrap().volume();
        // The speed of a fall from the highest water to the lowest ground.
        let fall = (2.0 * G * 4.0 * relief).sqrt();
        for lap in 1..=6 {
            let water = water_at_time(&mut flood, f64::from(lap) * 100.0 * scale / fall);
            let context = format!("trial {trial}, lap {lap}");
            below((water.volume() / volume - 1.0).abs(), 1e-5, &context);
            let energy = water
                .field()
                .samples()
                .map(|it| f64::from(it[1] * (it[2] * it[2] + it[3] * it[3])));
            let depths: f64 = channel(water.field(), 1).iter().sum();
            below((energy.sum::<f64>() / depths).sqrt(), fall, &context);
        }
    }
}

#[test]
fn the_mountain_river_settles_with_eddies_and_passes_on_what_it_is_given() {
    let recipe = example("mountain");
    let mean = recipe.build_river(&Backend::cpu()).unwrap().mean().unwrap();
    for x in [40, 200, 330, 480] {
        let flux = (0..256)
            .map(|y| mean.field().at(x, y))
            .map(|it| f64::from(it[1] * it[2]));
        below(
            (0.25 * flux.sum::<f64>() / 25.0 - 1.0).abs(),
            0.04,
            format_args!("column {x}"),
        );
    }
    let wet: Vec<_> = mean.field().samples().filter(|it| it[1] > 0.02).collect();
    let upstream = wet.iter().filter(|it| it[2] < 0.0).count() as f64 / wet.len() as f64;
    assert!((0.08..0.2).contains(&upstream), "{upstream}");
    assert!((0.2..0.25).contains(&(wet.len() as f64 / (512.0 * 256.0))));
}

#[test]
fn hollows_on_the_way_are_full_once_it_has_settled_and_others_stay_dry() {
    let grid = Grid::new([160, 128], [0.0; 2], [80.0, 64.0]).unwrap();
    let pit =
        |at: DVec2, center: [f64; 2]| 4.0 * (-at.distance_squared(center.into()) / 30.0).exp();
    let ground = raster(&grid, |at| {
        0.15 * (at.y - 16.0).abs() - 0.03 * at.x - pit(at, [40.0, 16.0]) - pit(at, [40.0, 50.0])
    });
    let spring = RiverSource::new(Shape::circle([12.0, 16.0], 1.0), 0.2);
    let spec = RiverSpec::default()
        .with_terrain(ground)
        .with_source(spring);
    let water = river(&spec, &grid, &Backend::cpu()).snapshot().unwrap();
    let depth = |at: [f64; 2]| water.water_at(at).unwrap().depth;
    assert!(depth([40.0, 16.0]) > 3.0 && depth([78.0, 16.0]) > 0.05);
    assert_eq!(depth([40.0, 50.0]), 0.0);
}
