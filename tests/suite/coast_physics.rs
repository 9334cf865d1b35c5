//! Coasts against theory.

use std::f64::consts::{PI, TAU};

use eddyline::glam::{DVec2, Vec3, dvec2};
use eddyline::{Backend, Coast, Gerstner, Grid, Ocean, OceanSpec, Shape, Spectrum, Terrain};

use crate::coasts::{area, bed, built, heights};
use crate::common::*;

/// The root of ω² = gk tanh kd, by bisection.
fn wavenumber(period: f64, depth: f64) -> f64 {
    let [low, high] = (0..80).fold([0.0, 1e3], |[low, high]: [f64; 2], _| {
        let k = low.midpoint(high);
        if 9.81 * k * (k * depth).tanh() > (TAU / period).powi(2) {
            [low, k]
        } else {
            [k, high]
        }
    });
    low.midpoint(high)
}

fn group_speed(period: f64, depth: f64) -> f64 {
    let k = wavenumber(period, depth);
    PI / period / k * (1.0 + 2.0 * k * depth / (2.0 * k * depth).sinh())
}

fn regular(period: f64, depth: f64, amplitude: f64, direction: f64) -> OceanSpec {
    let wave = Gerstner::new(TAU / wavenumber(period, depth), amplitude, direction);
    OceanSpec::default().with_depth(depth).with_gerstner(wave)
}

/// The complex amplitude of a sea of one `period`, from two moments a quarter of it apart.
fn phasors(ocean: &Ocean, period: f64, points: &[DVec2]) -> Vec<DVec2> {
    let series = heights(ocean, points, [0.0, period / 4.0].into_iter());
    series.iter().map(|pair| DVec2::from_slice(pair)).collect()
}

/// The amplitude at a point, and the way that the phase rises.
fn wave_at(ocean: &Ocean, period: f64, point: DVec2, step: f64) -> (f64, DVec2) {
    let points =
        [DVec2::ZERO, -DVec2::X, DVec2::X, -DVec2::Y, DVec2::Y].map(|side| point + step * side);
    let around = phasors(ocean, period, &points);
    (
        around[0].length(),
        dvec2(around[1].angle_to(around[2]), around[3].angle_to(around[4])),
    )
}

/// A 1:50 beach from 20 m deep, all times `scale`, that rises toward `shoreward` degrees. Waves come at
/// `angle` to that. Gives the height's ratio and the direction at each of `depths`, across the beach.
fn on_beach(scale: f64, shoreward: f64, angle: f64, depths: &[f64]) -> Vec<(f64, f64, f64)> {
    let up = DVec2::from_angle(shoreward.to_radians()).round();
    let extent = scale * (1100.0 * up.abs() + 500.0 * up.perp().abs());
    let grid = Grid::new([110; 2], DVec2::new(3000.0, -700.0) * scale, extent).unwrap();
    let middle = grid.origin().truncate() + extent / 2.0;
    let terrain = bed(&grid, |at| (at - middle).dot(up) / 50.0 - 9.0 * scale);
    let period = 8.0 * scale.sqrt();
    let spec = regular(period, 20.0 * scale, 0.2 * scale, shoreward + angle);
    let ocean = built(
        &spec.with_coast(Coast::default().with_terrain(terrain)),
        &grid,
    );
    let mut found = Vec::new();
    for &depth in depths {
        for aside in [-240.0, -77.0, 0.0, 130.0, 240.0] {
            let point = middle + scale * (50.0 * (9.0 - depth) * up + aside * up.perp());
            let (amplitude, heading) = wave_at(&ocean, period, point, scale);
            found.push((
                depth,
                amplitude / (0.2 * scale),
                up.angle_to(heading).to_degrees(),
            ));
        }
    }
    found
}

#[test]
fn on_a_plane_beach_waves_shoal_and_turn_as_snell_and_their_energy_say() {
    for (scale, shoreward, angle) in [
        (1.0, 0.0, 30.0),
        (1.0, 90.0, -50.0),
        (1.0 / 64.0, 180.0, 30.0),
        (9.0, 270.0, 0.0),
    ] {
        for (depth, ratio, direction) in on_beach(scale, shoreward, angle, &[15.0, 8.0, 3.0, 1.5]) {
            let offshore = f64::to_radians(angle);
            let local = (offshore.sin() * wavenumber(8.0, 20.0) / wavenumber(8.0, depth)).asin();
            let flux =
                group_speed(8.0, 20.0) * offshore.cos() / (group_speed(8.0, depth) * local.cos());
            if (angle, depth) == (30.0, 3.0) {
                assert!(
                    (flux.sqrt() - 1.157).abs() < 1e-3 && (local.to_degrees() - 13.7).abs() < 0.05
                );
            }
            let context = format!("{angle}° at {depth} m, scale {scale}");
            below((ratio / flux.sqrt() - 1.0).abs(), 0.03, &context);
            below((direction - local.to_degrees()).abs(), 2.0, &context);
        }
    }
}

#[test]
fn a_beach_that_lies_across_the_axes_shoals_them_alike() {
    let up = DVec2::from_angle(35f64.to_radians());
    let grid = area([1000.0, 1000.0]);
    let depth_at = |at: DVec2| ((950.0 - at.dot(up)) / 50.0).min(10.0);
    let coast = Coast::default().with_terrain(bed(&grid, |at| -depth_at(at)));
    let ocean = built(&regular(8.0, 10.0, 0.2, 35.0).with_coast(coast), &grid);
    for depth in [7.0, 3.0, 1.5] {
        let point = (950.0 - 50.0 * depth) * up + 60.0 * up.perp();
        let (amplitude, heading) = wave_at(&ocean, 8.0, point, 1.0);
        let shoaling = (group_speed(8.0, 10.0) / group_speed(8.0, depth)).sqrt();
        below((amplitude / 0.2 / shoaling - 1.0).abs(), 0.03, depth);
        below(up.angle_to(heading).to_degrees().abs(), 2.0, depth);
    }
}

#[test]
fn behind_a_half_infinite_wall_the_height_is_sommerfelds() {
    let wavelength = TAU / wavenumber(8.0, 10.0);
    for direction in [0.0, 270.0] {
        let ahead = DVec2::from_angle(f64::to_radians(direction)).round();
        let grid = Grid::new([64; 2], [-3.0 * wavelength; 2], [6.0 * wavelength; 2]).unwrap();
        let corners = [-0.3 * ahead, 0.3 * ahead + 1e4 * ahead.perp()];
        let wall = Shape::rect(corners[0].min(corners[1]), corners[0].max(corners[1]));
        let ocean = built(
            &regular(8.0, 10.0, 0.1, direction).with_coast(Coast::default().with_obstacle(wall)),
            &grid,
        );
        for (angle, exact) in [(0.0, 0.542), (30.0, 0.255), (60.0, 0.176)] {
            let point = 2.0 * wavelength * ahead.rotate(DVec2::from_angle(f64::to_radians(angle)));
            below(
                (phasors(&ocean, 8.0, &[point])[0].length() / 0.1 - exact).abs(),
                0.04,
                angle,
            );
        }
    }
}

#[test]
fn a_wall_sends_back_the_share_that_it_is_told_and_lets_nothing_through() {
    let grid = area([240.0, 80.0]);
    for reflection in [0.0, 0.4, 1.0] {
        let wall = Shape::rect([200.0, -10.0], [200.2, 90.0]);
        let coast = Coast::default()
            .with_obstacle(wall)
            .with_reflection(reflection);
        let ocean = built(&regular(8.0, 10.0, 0.1, 0.0).with_coast(coast), &grid);
        let line: Vec<_> = (0..150).map(|x| dvec2(x.into(), 33.0)).collect();
        let envelope: Vec<_> = phasors(&ocean, 8.0, &line)
            .iter()
            .map(|it| it.length() / 0.1)
            .collect();
        below((worst(envelope) - 1.0 - reflection).abs(), 0.02, reflection);
        below(
            phasors(&ocean, 8.0, &[dvec2(208.0, 40.0)])[0].length(),
            1e-5,
            "behind",
        );
    }
}

#[test]
fn over_a_flat_bed_gerstner_waves_from_any_side_are_the_open_seas() {
    let grid = Grid::new([64; 2], [5000.0, -5000.0], [230.0, 170.0]).unwrap();
    let points: Vec<_> = Random(1)
        .ground(4000, -100.0, 330.0)
        .iter()
        .map(|at| at + dvec2(5000.0, -5000.0))
        .collect();
    for (index, direction) in [0.0, 37.0, 90.0, 135.0, 180.0, 200.0, 270.0, 341.0]
        .into_iter()
        .enumerate()
    {
        let mut spec = OceanSpec::default()
            .with_gerstner(Gerstner::new(70.0, 0.6, direction))
            .with_gerstner(
                Gerstner::new(41.0, 0.3, direction + 50.0)
                    .with_chop(0.6)
                    .with_offset(1.0),
            );
        let mut coast = Coast::default().with_cell(2.5);
        if index % 2 == 0 {
            spec.depth = Some(8.0);
            coast = coast.with_level(2.0).with_terrain(bed(&grid, |_| -6.0));
        }
        let [open, solved] = [spec.clone(), spec.with_coast(coast)].map(|spec| {
            built(&spec, &grid)
                .sample(&Backend::cpu(), &points, 77.7)
                .unwrap()
        });
        let errors = open
            .samples()
            .zip(solved.samples())
            .map(|(a, b)| Vec3::from_slice(a).distance(Vec3::from_slice(b)));
        below(worst(errors.map(f64::from)) / 0.9, 0.02, direction);
    }
}

#[test]
fn over_a_flat_bed_a_spectrum_keeps_its_significant_height_through_the_border() {
    let grid = area([200.0, 200.0]);
    for waves in [None, Some(40)] {
        let mut spectrum = Spectrum::from_height(1.5, 6.0)
            .with_direction(140.0)
            .with_cascades(2)
            .with_resolution(64);
        spectrum.waves = waves;
        let spec = OceanSpec::default()
            .with_depth(12.0)
            .with_spectrum(spectrum);
        let ocean = built(&spec.with_coast(Coast::default().with_cell(2.4)), &grid);
        // Columns from the open sea, through the margin, to the middle.
        let points: Vec<_> = (0..12 * 60)
            .map(|at| dvec2(12.0 * f64::from(at / 60) - 70.0, 3.3 * f64::from(at % 60)))
            .collect();
        let series = heights(
            &ocean,
            &points,
            (0..1500).map(|step| 7.31 * f64::from(step)),
        );
        for (index, column) in series.chunks(60).enumerate() {
            let significant =
                4.0 * mean(column.concat().iter().map(|height| height * height)).sqrt();
            below(
                (significant / 1.5 - 1.0).abs(),
                0.02,
                format_args!("{waves:?}, column {index}"),
            );
        }
        let mapped = ocean.sample_coast(&points, 0.0).unwrap();
        below(
            worst(channel(&mapped, 1).iter().map(|height| height / 1.5 - 1.0)),
            0.02,
            "the map",
        );
    }
}

/// A beach that crosses two borders, with a reef, a cliff and a lagoon behind a dune. All is times `scale`.
fn rough_coast(scale: f64) -> (Grid, Coast) {
    let grid = area([300.0 * scale, 200.0 * scale]);
    let height = |at: DVec2| {
        let at = at / scale;
        let reef = 5.2 * (-(at.distance(dvec2(60.0, 60.0)) / 25.0).powi(4)).exp();
        let cliff = if at.distance(dvec2(120.0, 200.0)) < 35.0 {
            14.0
        } else {
            0.0
        };
        let lagoon = if at.x > 270.0 && (20.0..180.0).contains(&at.y) {
            -4.0
        } else {
            0.0
        };
        scale * ((at.x - 240.0) / 30.0 + reef + cliff + lagoon)
    };
    (grid, Coast::default().with_terrain(bed(&grid, height)))
}

#[test]
fn no_wave_is_higher_than_its_depth_allows_and_none_shows_on_land_at_any_scale() {
    for (scale, is_regular) in [
        (1.0, true),
        (1.0 / 49.0, true),
        (1.0, false),
        (1.0 / 49.0, false),
    ] {
        let (grid, coast) = rough_coast(scale);
        let terrain = Terrain::new(coast.terrain.as_ref().unwrap(), &grid).unwrap();
        let (height, period) = (2.5 * scale, 7.0 * scale.sqrt());
        let spec = if is_regular {
            regular(period, 8.0 * scale, height / 2.0, 10.0)
        } else {
            OceanSpec::default()
                .with_depth(8.0 * scale)
                .with_spectrum(Spectrum::from_height(height, period).with_resolution(64))
        };
        let ocean = built(&spec.with_coast(coast.with_cell(2.5 * scale)), &grid);
        let points: Vec<_> = Random(2)
            .ground(6000, 0.0, 1.0)
            .iter()
            .map(|at| at * grid.extent().truncate())
            .collect();
        let series = heights(
            &ocean,
            &points,
            (0..150).map(|step| 0.137 * period * f64::from(step)),
        );
        let mut fullest = 0f64;
        let mut run_up = 0f64;
        for (point, series) in points.iter().zip(series) {
            let depth = -terrain.height_at(*point);
            let crest = series.iter().copied().fold(0.0, f64::max);
            let range = crest - series.iter().copied().fold(0.0, f64::min);
            if point.x > 270.0 * scale || point.distance(scale * dvec2(120.0, 200.0)) < 5.0 * scale
            {
                below(range / height, 1e-6, format_args!("inland at {point}"));
            } else if depth > height / 3.0 {
                fullest = fullest.max(range / depth);
            } else if crest > -depth {
                run_up = run_up.max(-depth / height);
            }
        }
        assert!((0.7..0.8).contains(&fullest), "{fullest} at scale {scale}");
        assert!((0.05..0.14).contains(&run_up), "{run_up} at scale {scale}");
    }
}

#[test]
fn waves_break_on_a_reef_and_stay_low_behind_it() {
    let grid = area([400.0, 60.0]);
    let depth = |x: f64| 8.0 - 6.5 * (-((x - 150.0) / 50.0).powi(4)).exp();
    let coast = Coast::default().with_terrain(bed(&grid, |at| -depth(at.x)));
    let ocean = built(&regular(8.0, 8.0, 1.0, 0.0).with_coast(coast), &grid);
    let line: Vec<_> = [30.0, 150.0, 330.0].map(|x| dvec2(x, 30.0)).into();
    // What is left on the reef's top, unshoaled.
    let behind = 0.78 * 1.5 * (group_speed(8.0, 1.5) / group_speed(8.0, 8.0)).sqrt();
    let mapped = ocean.sample_coast(&line, 0.0).unwrap();
    let series = heights(&ocean, &line, (0..64).map(|step| f64::from(step) / 8.0));
    for (index, (height, surf)) in [(2.0, 0.0), (0.75 * 1.5, 1.0), (behind, 0.0)]
        .into_iter()
        .enumerate()
    {
        let [depth_there, mapped_height, mapped_surf] =
            [0, 1, 2].map(|at| f64::from(mapped.at(index, 0)[at]));
        below(
            (2.0 * worst(series[index].iter().copied()) / height - 1.0).abs(),
            0.04,
            index,
        );
        below((mapped_height / height - 1.0).abs(), 0.04, index);
        below((mapped_surf - surf).abs(), 0.01, index);
        below((depth_there - depth(line[index].x)).abs(), 0.01, index);
    }
    let frames = (0..16).map(|step| {
        ocean
            .sample(&Backend::cpu(), &line, f64::from(step) / 2.0)
            .unwrap()
    });
    let foam = frames.fold([0f32; 3], |most, frame| {
        [0, 1, 2].map(|at| most[at].max(frame.at(at, 0)[6]))
    });
    assert_eq!(foam, [0.0, 1.0, 0.0]);
}

#[test]
fn there_is_no_seam_where_land_crosses_the_border_from_any_side() {
    let (grid, coast) = rough_coast(1.0);
    // Lines from the open sea that end just inside each border.
    let step = 0.25;
    let along =
        |start: DVec2, way: DVec2| (0..440).map(move |index| start + f64::from(index) * step * way);
    let lines = (0..8).flat_map(|line| {
        let share = (f64::from(line) + 0.5) / 8.0;
        [
            along(dvec2(-100.0, 200.0 * share), DVec2::X),
            along(dvec2(400.0, 200.0 * share), -DVec2::X),
            along(dvec2(300.0 * share, -100.0), DVec2::Y),
            along(dvec2(300.0 * share, 300.0), -DVec2::Y),
        ]
    });
    let points: Vec<_> = lines.flatten().collect();
    for direction in [0.0, 60.0, 90.0, 160.0, 225.0, 290.0] {
        let ocean = built(
            &regular(7.0, 8.0, 0.15, direction).with_coast(coast.clone().with_cell(2.5)),
            &grid,
        );
        let waves = phasors(&ocean, 7.0, &points);
        for (line, points) in waves.chunks(440).zip(points.chunks(440)) {
            below((line[0].length() / 0.15 - 1.0).abs(), 1e-4, "the open sea");
            below(
                worst(line.iter().map(|it| it.length() / 0.15)),
                2.6,
                format_args!("{direction}°, {}", points[0]),
            );
            // The shortest waves of the shallows bend by 0.016 of their amplitude in a step.
            let bends = line
                .windows(3)
                .map(|three| (three[0] - 2.0 * three[1] + three[2]).length() / 0.15);
            below(
                worst(bends),
                0.04,
                format_args!("{direction}°, {}", points[0]),
            );
        }
    }
}

#[test]
fn no_surf_shows_outside_the_grid_beside_its_land() {
    let (grid, coast) = rough_coast(1.0);
    let ocean = built(
        &regular(7.0, 8.0, 0.5, 20.0).with_coast(coast.with_cell(2.5)),
        &grid,
    );
    // The cliff crosses the bottom border here.
    let line: Vec<_> = (0..80)
        .map(|step| dvec2(120.0, 200.0 + f64::from(step)))
        .collect();
    for step in 0..14 {
        let surface = ocean
            .sample(&Backend::cpu(), &line, f64::from(step) / 2.0)
            .unwrap();
        assert_eq!(worst(channel(&surface, 6)), 0.0);
    }
}

#[test]
fn waves_too_short_or_too_long_to_solve_are_noted_and_keep_their_own_shape() {
    let grid = area([150.0, 150.0]);
    let spec = OceanSpec::default()
        .with_gerstner(Gerstner::new(60.0, 0.0, 0.0))
        .with_gerstner(Gerstner::new(3.0, 0.05, 20.0))
        .with_gerstner(Gerstner::new(1e6, 0.02, 0.0));
    let ocean = built(
        &spec.clone().with_coast(Coast::default().with_cell(2.0)),
        &grid,
    );
    mentions(
        &ocean.notes().concat(),
        &[
            "gerstner[1] is too short",
            "cell of 0.297",
            "gerstner[2] is too long",
        ],
    );
    let points = Random(3).ground(2000, -60.0, 200.0);
    let [open, solved] = [built(&spec, &grid), ocean]
        .map(|ocean| heights(&ocean, &points, [2.0].into_iter()).concat());
    below(
        worst(open.iter().zip(solved).map(|(a, b)| (a - b) / 0.05)),
        0.02,
        "short waves",
    );
}
