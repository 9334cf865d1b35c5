//! Wakes and splashes.

use std::f64::consts::TAU;

use eddyline::glam::{DVec2, dvec2};
use eddyline::{Backend, Ocean, OceanSpec, Sea, Wake};

use crate::coasts::{area, built, heights};
use crate::common::*;

fn with_wake(wake: Wake) -> Ocean {
    built(&OceanSpec::default().with_wake(wake), &area([1.0; 2]))
}

fn calm() -> Ocean {
    built(&OceanSpec::default(), &area([1.0; 2]))
}

fn surface(ocean: &Ocean, points: &[DVec2], time: f64) -> Vec<f64> {
    heights(ocean, points, [time].into_iter()).concat()
}

/// Twice the mean step between the zeros of `values`.
fn period_of(values: &[f64]) -> f64 {
    let pairs = values
        .windows(2)
        .zip(0..)
        .filter(|(pair, _)| pair[0] * pair[1] < 0.0);
    let zeros: Vec<_> = pairs
        .map(|(pair, at)| f64::from(at) + pair[0] / (pair[0] - pair[1]))
        .collect();
    2.0 * (zeros[zeros.len() - 1] - zeros[0]) / (zeros.len() - 1) as f64
}

fn kelvin_wavelength(speed: f64) -> f64 {
    TAU * speed * speed / 9.81
}

#[test]
fn a_wake_has_kelvins_wavelength_and_wedge_at_any_speed() {
    for (speed, length, degrees) in [
        (1.0, 0.5, 0.0),
        (6.0, 8.0, 125.0),
        (3.0, 60.0, 200.0),
        (14.0, 6.0, -30.0),
    ] {
        let wavelength = kelvin_wavelength(speed);
        let ahead = DVec2::from_angle(f64::to_radians(degrees));
        let hull = dvec2(5000.0, -5000.0);
        let ocean = with_wake(Wake::new(
            [hull - 30.0 * wavelength * ahead, hull + wavelength * ahead],
            speed,
            length,
        ));
        let time = 30.0 * wavelength / speed;
        let at =
            |behind: f64, aside: f64| hull + wavelength * (aside * ahead.perp() - behind * ahead);

        let track: Vec<_> = (0..500)
            .map(|step| at(1.0 + f64::from(step) / 100.0, 0.0))
            .collect();
        below(
            (period_of(&surface(&ocean, &track, time)) / 100.0 - 1.0).abs(),
            0.05,
            speed,
        );

        // On the edge, a caustic has fallen to two thirds of its peak (Airy's function).
        let rays = (0..350).map(|tenth| (f64::from(tenth) / 10.0).to_radians().tan());
        let fan: Vec<_> = rays
            .flat_map(|slope| (0..100).map(move |step| (5.0 + f64::from(step) / 40.0, slope)))
            .map(|(behind, slope)| at(behind, behind * slope))
            .collect();
        let strengths: Vec<_> = surface(&ocean, &fan, time)
            .chunks(100)
            .map(|ray| worst(ray.iter().copied()))
            .collect();
        let peak = worst(strengths.iter().copied());
        let edge = strengths
            .iter()
            .rposition(|&strength| strength > 0.66 * peak)
            .unwrap();
        below((edge as f64 / 10.0 - 19.47).abs(), 2.0, speed);
        below(
            worst(strengths[290..].iter().copied()) / peak,
            0.05,
            "outside the wedge",
        );
        assert_eq!(
            surface(&ocean, &[at(-0.3, 0.0), at(0.0, 1.0)], time),
            [0.0; 2]
        );
    }
}

#[test]
fn its_height_is_the_one_asked_for_and_it_keeps_its_shape_beside_the_hull() {
    let ocean = with_wake(Wake::new([[0.0, 0.0], [900.0, 0.0]], 6.0, 8.0).with_height(0.7));
    let pattern = |time: f64| {
        let points: Vec<_> = (0..4000)
            .map(|at| {
                dvec2(
                    6.0 * time - f64::from(at % 100) / 2.0,
                    f64::from(at / 100) / 2.0,
                )
            })
            .collect();
        surface(&ocean, &points, time)
    };
    let first = pattern(100.0);
    let range =
        first.iter().copied().fold(0.0, f64::max) - first.iter().copied().fold(0.0, f64::min);
    below((range / 0.7 - 1.0).abs(), 0.1, range);
    for time in [100.1, 100.25, 117.7] {
        below(
            worst(pattern(time).iter().zip(&first).map(|(a, b)| (a - b) / 0.7)),
            0.05,
            time,
        );
    }
}

#[test]
fn on_a_curved_track_the_waves_and_the_foam_follow_the_hull() {
    let radius = 300.0;
    let on_circle = |distance: f64, radius: f64| radius * DVec2::from_angle(distance / 300.0);
    let ocean = with_wake(Wake::new(
        (0..40).map(|at| on_circle(25.0 * f64::from(at), radius)),
        5.0,
        8.0,
    ));
    let hull = ocean.hulls(150.0)[0];
    below(
        hull.position.distance(on_circle(750.0, radius)),
        0.05,
        "the hull",
    );
    below(
        hull.heading.angle_to(hull.position.perp()).abs(),
        0.02,
        "its heading",
    );
    assert!(ocean.hulls(-1.0).is_empty() && ocean.hulls(200.0).is_empty());

    let arc = |radius: f64| -> Vec<_> {
        (0..500)
            .map(|at| on_circle(740.0 - f64::from(at) / 10.0, radius))
            .collect()
    };
    below(
        (period_of(&surface(&ocean, &arc(radius), 150.0)) / 10.0 / kelvin_wavelength(5.0) - 1.0)
            .abs(),
        0.05,
        "along it",
    );
    let foam = |radius| {
        channel(
            &ocean.sample(&Backend::cpu(), &arc(radius), 150.0).unwrap(),
            6,
        )
    };
    let trail = foam(radius);
    assert!(trail[0] > 0.7 && trail[499] > 0.01 && trail.is_sorted_by(|a, b| a + 0.02 > *b));
    assert_eq!(worst(foam(radius + 6.0)), 0.0);
}

#[test]
fn a_track_that_is_extended_gives_the_same_wake_and_forgets_its_past() {
    let whole = with_wake(Wake::new([[0.0, 0.0], [4000.0, 3000.0]], 5.0, 8.0));
    let mut live = calm();
    let boat = live.start_wake([0.0, 0.0], 0.0, 8.0).unwrap();
    let mut sizes = Vec::new();
    for frame in 1..=30 * 600 {
        let time = f64::from(frame) / 30.0;
        live.extend_wake(boat, [4.0 * time, 3.0 * time], time)
            .unwrap();
        if frame % 6000 == 0 {
            sizes.push(format!("{live:?}").matches("Knot").count());
        }
    }
    assert!(sizes[2] <= sizes[0] + 1, "{sizes:?}");
    let points: Vec<_> = Random(1)
        .ground(3000, -150.0, 10.0)
        .iter()
        .map(|at| at + dvec2(2400.0, 1800.0))
        .collect();
    let expected = surface(&whole, &points, 600.0);
    assert!(worst(expected.iter().copied()) > 0.08);
    below(
        worst(
            surface(&live, &points, 600.0)
                .iter()
                .zip(&expected)
                .map(|(a, b)| a - b),
        ),
        0.02,
        "live",
    );

    let exact = live.sample(&Backend::Reference, &points, 600.0).unwrap();
    for backend in &backends()[1..] {
        let mut sea = Sea::new(&calm(), backend, &points).unwrap();
        sea.set_ocean(&live).unwrap();
        below(difference(sea.frame(600.0).unwrap(), &exact), 1e-4, backend);
    }
}

#[test]
fn a_hull_may_stop_and_start_but_not_jump_or_go_back_in_time() {
    let mut ocean = calm();
    let boat = ocean.start_wake([0.0, 0.0], 0.0, 8.0).unwrap();
    for (x, time) in [
        (50.0, 10.0),
        (50.0, 10.0),
        (50.0, 200.0),
        (50.1, 201.0),
        (100.0, 211.0),
    ] {
        ocean.extend_wake(boat, [x, 0.0], time).unwrap();
    }
    let line: Vec<_> = (0..400).map(|x| dvec2(f64::from(x) / 4.0, 0.0)).collect();
    assert_eq!(worst(surface(&ocean, &line, 200.5)), 0.0);
    assert!((0.05..0.4).contains(&worst(surface(&ocean, &line, 211.0))));
    let refusal = |result: eddyline::Result<()>| result.unwrap_err().to_string();
    mentions(
        &refusal(ocean.extend_wake(boat, [101.0, 0.0], 210.0)),
        &["after the track's end"],
    );
    mentions(
        &refusal(ocean.extend_wake(boat, [9e3, 0.0], 212.0)),
        &["start a new wake"],
    );
    mentions(
        &refusal(ocean.extend_wake(boat, [f64::NAN, 0.0], 212.0)),
        &["position"],
    );
    ocean.remove_wake(boat).unwrap();
    mentions(
        &refusal(ocean.extend_wake(boat, [101.0, 0.0], 212.0)),
        &["none at index 0"],
    );
}

#[test]
fn a_splash_spreads_in_cauchy_and_poissons_rings_and_dies() {
    let mut ocean = calm();
    ocean.add_splash([7.0, -3.0], 10.0, 1.0, 0.4).unwrap();
    let ray = |way: DVec2| -> Vec<_> {
        (0..3000)
            .map(|at| dvec2(7.0, -3.0) + way * f64::from(at) / 100.0)
            .collect()
    };
    let [east, other] = [DVec2::X, dvec2(-0.6, 0.8)].map(|way| surface(&ocean, &ray(way), 20.0));
    below(
        worst(east.iter().zip(other).map(|(a, b)| a - b)),
        1e-6,
        "round",
    );
    // The phase is g t² / 4r.
    let turns = |radius: f64| 9.81 * 100.0 / (4.0 * radius) / TAU;
    below(
        (period_of(&east[900..1500]) / 100.0 * (turns(9.0) - turns(15.0)) / 6.0 - 1.0).abs(),
        0.1,
        "the rings",
    );
    let highest = worst(
        (0..40).flat_map(|step| surface(&ocean, &ray(DVec2::X), 10.0 + f64::from(step) / 10.0)),
    );
    assert!((0.12..0.2).contains(&highest), "{highest}");
    for time in [9.9, 45.0] {
        assert_eq!(worst(surface(&ocean, &ray(DVec2::X), time)), 0.0);
    }
}
