//! Cellular and Perlin-Worley noise, warp, levels and a scale for each axis.

use eddyline::glam::{DVec2, DVec3};
use eddyline::{Backend, Cpu, Noise, Samples};

use crate::common::*;

const GRIDS: [&str; 2] = [
    "size = [150, 37], extent = [60, 30]",
    "size = [37, 21, 5], extent = [30, 20, 20]",
];
const KINDS: [&str; 6] = [
    "kind = 'cellular'",
    "kind = 'cellular'\nmeasure = 'f2'\njitter = 0.7\nevolve = 0.3",
    "kind = 'cellular'\nmeasure = 'f2-f1'\nwarp = { strength = 3, scale = 15 }",
    "kind = 'cellular'\nmeasure = 'value'",
    "kind = 'perlin-worley'\nstyle = 'billow'\nevolve = 0.3\nloop = 4",
    "evolve = 0.3\nlevels = { range = [2, 5], bias = 0.3, gain = 0.8, invert = true }",
];

fn noise(grid: &str, keys: &str) -> Noise {
    let scale = if keys.contains("scale = [") || keys.contains("\nscale") {
        ""
    } else {
        "scale = 12"
    };
    let octaves = if keys.contains("octaves") {
        ""
    } else {
        "octaves = 3"
    };
    let scene = recipe(&format!(
        "grid = {{ {grid} }}\n[noise]\n{scale}\n{octaves}\n{keys}"
    ));
    scene.build_noise().unwrap().at_time(1.3).unwrap()
}

fn at(noise: &Noise, point: DVec3) -> (f64, DVec3) {
    let found = if noise.channels() == 3 {
        noise.at(point.truncate())
    } else {
        noise.at(point)
    };
    found
        .map(|(value, gradient)| (value.into(), gradient.as_dvec3()))
        .unwrap()
}

#[test]
fn every_kind_is_the_same_on_every_back_end_with_its_gradient_and_without() {
    for (index, keys) in KINDS.into_iter().enumerate() {
        for (deep, grid) in GRIDS.into_iter().enumerate() {
            let grid = format!("{grid}, tile = {}", (index + deep) % 2 == 0);
            let cells = recipe(&format!("grid = {{ {grid} }}")).grid;
            let noise = noise(&grid, keys);
            all_agree(keys, |backend| noise.sample(backend, &cells).unwrap());
            let values = noise.sample(&Backend::Reference, &cells).unwrap();
            for cpu in Cpu::available() {
                let alone = noise
                    .clone()
                    .without_gradient()
                    .sample(&Backend::Cpu(cpu), &cells)
                    .unwrap();
                let errors = channel(&alone, 0).into_iter().zip(channel(&values, 0));
                below(worst(errors.map(|(a, b)| a - b)), 2e-5, keys);
            }
        }
    }
}

#[test]
fn every_kind_has_the_gradient_of_its_values_stays_in_range_and_tiles() {
    const STEP: f64 = 4e-3;
    for (keys, (grid, extent)) in KINDS.into_iter().flat_map(|keys| {
        GRIDS
            .into_iter()
            .zip([60.0, 30.0])
            .map(move |it| (keys, it))
    }) {
        let noise = noise(&format!("{grid}, tile = true"), keys);
        let [low, high] = noise.range();
        let mut checked = 0;
        for point in Random(2).space(150, -40.0, 40.0) {
            let (value, gradient) = at(&noise, point);
            assert!((low..=high).contains(&value), "{keys}: {value}");
            below(
                (at(&noise, point + 2.0 * extent * DVec3::X).0 - value).abs(),
                1e-6,
                keys,
            );
            for axis in DVec3::AXES {
                let [ahead, behind] = [STEP, -STEP].map(|step| at(&noise, point + step * axis));
                // A difference across the edge of a cell says nothing.
                let is_smooth = (ahead.1 + behind.1 - 2.0 * gradient).length() < 2e-4
                    && (ahead.0 + behind.0 - 2.0 * value).abs() < 2e-5;
                if is_smooth {
                    below(
                        ((ahead.0 - behind.0) / (2.0 * STEP) - gradient.dot(axis)).abs(),
                        3e-4,
                        keys,
                    );
                    checked += 1;
                }
            }
        }
        assert!(checked > 400, "{keys}: {checked}");
    }
}

#[test]
fn with_no_jitter_the_points_are_a_lattice_and_each_cell_has_one_value() {
    let keys = "kind = 'cellular'\nscale = [4, 10]\noctaves = 1\njitter = 0";
    let [f1, f2, gap, value] = ["f1", "f2", "f2-f1", "value"]
        .map(|it| noise(GRIDS[0], &format!("{keys}\nmeasure = '{it}'")));
    let scale = DVec2::new(4.0, 10.0);
    let cells = |noise: &Noise, point: DVec2, farthest: f64| {
        (at(noise, point.extend(0.0)).0 + 1.0) / 2.0 * farthest.sqrt()
    };
    // The gradient points away from the nearest point.
    let away = (at(&f1, DVec3::ZERO).1.truncate() * scale).normalize();
    let first = -away * cells(&f1, DVec2::ZERO, 2.0) * scale;
    let mut values = Vec::new();
    for point in Random(3).ground(2000, -300.0, 300.0) {
        let place = (point - first) / scale;
        let offset = (place - place.round()).abs();
        let second = DVec2::new(1.0 - offset.max_element(), offset.min_element()).length();
        below(
            (cells(&f1, point, 2.0) - offset.length()).abs(),
            1e-5,
            point,
        );
        below((cells(&f2, point, 2.5) - second).abs(), 1e-5, point);
        below(
            (cells(&gap, point, 2.5) - (second - offset.length())).abs(),
            1e-5,
            point,
        );
        let center = first + place.round() * scale;
        assert_eq!(
            at(&value, point.extend(0.0)),
            (at(&value, center.extend(0.0)).0, DVec3::ZERO)
        );
        values.push(at(&value, point.extend(0.0)).0);
    }
    below(
        (covariance(&values, &values) - 1.0 / 3.0).abs(),
        0.03,
        "a uniform variance",
    );
}

#[test]
fn cells_do_not_depend_on_the_threads_or_the_region() {
    let scene = recipe(
        "grid = { size = [300, 90], extent = 100 }\nnoise = { kind = 'cellular', scale = 11, octaves = 5 }",
    );
    let noise = scene.build_noise().unwrap();
    let [one, three] =
        [1, 3].map(|threads| Backend::Cpu(Cpu::new().with_threads(threads).unwrap()));
    let whole = noise.sample(&one, &scene.grid).unwrap();
    assert_eq!(whole, noise.sample(&three, &scene.grid).unwrap());
    let part = noise
        .sample(
            &one,
            Samples::region(&scene.grid, [141, 23], [40, 30]).unwrap(),
        )
        .unwrap();
    assert!((0..40).all(|x| (0..30).all(|y| part.at(x, y) == whole.at(141 + x, 23 + y))));
}

#[test]
fn a_scale_for_each_axis_stretches_the_same_noise() {
    let even = noise(GRIDS[1], "scale = [12, 12, 12]");
    let stretched = noise(GRIDS[1], "scale = [36, 12, 6]");
    let points = Random(4).space(200, -50.0, 50.0);
    for &point in &points {
        assert_eq!(at(&even, point), at(&noise(GRIDS[1], ""), point));
        below(
            (at(&stretched, point * DVec3::new(3.0, 1.0, 0.5)).0 - at(&even, point).0).abs(),
            1e-6,
            point,
        );
    }
    let offsets: Vec<_> = points.iter().map(|point| point.as_vec3()).collect();
    all_agree("offsets", |backend| {
        stretched
            .sample(backend, Samples::offsets_3d([1e6; 3], &offsets))
            .unwrap()
    });
}

#[test]
fn a_warp_moves_places_by_up_to_about_its_strength() {
    // Near one point of a very wide lattice, F1 and its gradient say where it was read.
    let keys = "kind = 'cellular'\nscale = [4000, 4000]\noctaves = 1\njitter = 0";
    let place = |noise: &Noise, point: DVec3| {
        let (value, gradient) = at(noise, point);
        (
            (value + 1.0) / 2.0 * 2f64.sqrt() * 4000.0,
            gradient.normalize(),
        )
    };
    let plain = noise(GRIDS[0], keys);
    let warped = noise(
        GRIDS[0],
        &format!("{keys}\nwarp = {{ strength = 8, scale = 32, octaves = 1 }}"),
    );
    let moves: Vec<_> = Random(5)
        .space(3000, 0.0, 900.0)
        .into_iter()
        .map(|it| place(&warped, it).0 - place(&plain, it).0)
        .collect();
    // Perlin noise's deviation is a third of its peak.
    below(
        (covariance(&moves, &moves).sqrt() / 8.0 - 0.33).abs(),
        0.05,
        "the deviation",
    );
    below((worst(moves) / 8.0 - 1.1).abs(), 0.4, "the farthest");
}

#[test]
fn levels_are_schlicks_curves_whatever_is_sampled() {
    let bias = |a: f64, t: f64| t / ((1.0 / a - 2.0) * (1.0 - t) + 1.0);
    let gain = |a: f64, t: f64| {
        if t < 0.5 {
            bias(1.0 - a, 2.0 * t) / 2.0
        } else {
            1.0 - bias(1.0 - a, 2.0 - 2.0 * t) / 2.0
        }
    };
    let plain = noise(GRIDS[0], "");
    let usual = noise(
        GRIDS[0],
        "levels = { range = [0, 1], bias = 0.5, gain = 0.5 }",
    );
    let bent = noise(
        GRIDS[0],
        "levels = { input = [-0.3, 0.5], range = [10, 30], bias = 0.7, gain = 0.8 }",
    );
    for point in Random(6).space(500, -90.0, 90.0) {
        let value = at(&plain, point).0;
        below(
            (at(&usual, point).0 - (value + 1.0) / 2.0).abs(),
            1e-6,
            point,
        );
        let expected = 10.0 + 20.0 * gain(0.8, bias(0.7, ((value + 0.3) / 0.8).clamp(0.0, 1.0)));
        below((at(&bent, point).0 - expected).abs(), 2e-5, point);
    }
}

#[test]
fn perlin_worley_is_perlin_noise_remapped_above_worley_noise() {
    let [perlin, worley, both] = ["perlin", "cellular", "perlin-worley"]
        .map(|kind| noise(GRIDS[1], &format!("kind = '{kind}'")));
    for point in Random(7).space(500, -90.0, 90.0) {
        let floor = 1.0 - 1.5 * (at(&worley, point).0 + 1.0);
        let expected = 2.0 * (floor + (1.0 - floor) * (at(&perlin, point).0 + 1.0) / 2.0) - 1.0;
        if expected.abs() < 0.8 {
            below((at(&both, point).0 - expected).abs(), 1e-6, point);
        }
    }
}

#[test]
fn a_key_that_is_out_of_range_or_does_not_suit_its_kind_is_refused_by_name() {
    for (keys, named) in [
        ("jitter = 0.5", "noise.jitter"),
        ("kind = 'cellular'\njitter = 1.5", "noise.jitter"),
        ("kind = 'perlin-worley'\nmeasure = 'f2'", "noise.measure"),
        ("kind = 'cellular'\nstyle = 'ridged'", "noise.style"),
        ("evolve = -1", "noise.evolve"),
        ("loop = 0", "noise.loop"),
        ("scale = [1, 2, 3]", "noise.scale"),
        ("scale = [1, nan]", "noise.scale"),
        ("warp.scale = 0", "noise.warp.scale"),
        ("warp.strength = inf", "noise.warp.strength"),
        ("warp.octaves = 9", "noise.warp.octaves"),
        ("levels.bias = 1", "noise.levels.bias"),
        ("levels.gain = 0", "noise.levels.gain"),
        ("levels.range = [1, 0]", "noise.levels.range"),
        ("blue.loop = 2", "noise.blue.loop"),
        ("blue.green = {}", "noise.blue.green"),
    ] {
        let refusal = recipe(&format!("[noise]\n{keys}"))
            .build_noise()
            .expect_err(keys);
        mentions(&refusal.to_string(), &[named, "line"]);
    }
}

#[test]
fn the_new_keys_come_back_from_a_recipes_text() {
    for name in [
        "caustics",
        "cumulus",
        "looping-smoke",
        "tornado",
        "combed-bay",
    ] {
        let own = example(name);
        let again = recipe(&own.to_toml().unwrap());
        assert!(
            own.noise == again.noise && own.flow == again.flow && own.particles == again.particles,
            "{name}"
        );
    }
}
