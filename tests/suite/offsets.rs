//! Points given as `f32` offsets from an `f64` origin.

use eddyline::glam::{DVec2, DVec3, Vec2, Vec3};
use eddyline::{Backend, Samples};

use crate::common::*;

const ORIGIN: DVec3 = DVec3::new(1e7 + 0.3, -77.7, -4e6 - 0.6);

/// Offsets of up to `reach` metres, and the very same places as `f64` points.
fn scattered(reach: f64) -> (Vec<Vec3>, Vec<DVec3>) {
    let offsets: Vec<_> = Random(4)
        .space(333, -reach, reach)
        .into_iter()
        .map(DVec3::as_vec3)
        .collect();
    let points = offsets
        .iter()
        .map(|offset| ORIGIN + offset.as_dvec3())
        .collect();
    (offsets, points)
}

fn on_the_ground(reach: f64) -> (Vec<Vec2>, Vec<DVec2>) {
    let (offsets, points) = scattered(reach);
    (
        offsets.into_iter().map(Vec3::truncate).collect(),
        points.into_iter().map(DVec3::truncate).collect(),
    )
}

/// From a room to a continent. The longest are more cells than an `f32` can count.
const REACHES: [f64; 4] = [3.0, 900.0, 4e4, 9e7];

#[test]
fn noise_and_flow_at_offsets_are_as_exact_as_at_points() {
    let backends = backends();
    for grid in ["size = 8", "size = 8\ntile = true", "size = [8, 8, 8]"] {
        let scene = recipe(&format!(
            "[grid]\n{grid}\n[noise]\nscale = 3.7\n[[flow.curl]]\nscale = 3.7\nspeed = 1"
        ));
        let noise = scene.build_noise().unwrap();
        let flow = scene.build_flow(&Backend::cpu()).unwrap();
        for reach in REACHES {
            let flat = on_the_ground(reach);
            let deep = scattered(reach);
            let (offsets, points): (_, Samples) = match scene.grid.dimensions() {
                2 => (
                    Samples::offsets_2d(ORIGIN.truncate(), &flat.0),
                    (&flat.1).into(),
                ),
                _ => (Samples::offsets_3d(ORIGIN, &deep.0), (&deep.1).into()),
            };
            let both = |backend, samples: &Samples| {
                [
                    noise.sample(backend, samples).unwrap(),
                    flow.sample(backend, samples, 6e5).unwrap(),
                ]
            };
            let expected = both(&Backend::Reference, &points);
            for backend in backends.iter() {
                for (got, expected) in both(backend, &offsets).iter().zip(&expected) {
                    below(
                        difference(got, expected),
                        2e-5,
                        format_args!("{backend}, {grid}, {reach} m"),
                    );
                }
            }
        }
    }
}

#[test]
fn the_sea_at_offsets_is_as_exact_as_at_points() {
    let ocean = recipe("[[ocean.gerstner]]\nwavelength = 7.3\namplitude = 0.4\ndirection = 20")
        .build_ocean()
        .unwrap();
    for backend in backends().iter() {
        for reach in REACHES {
            let (offsets, points) = on_the_ground(reach);
            let offsets = Samples::offsets_2d(ORIGIN.truncate(), &offsets);
            let expected = ocean.sample(&Backend::Reference, &points, 6e5).unwrap();
            below(
                difference(&ocean.sample(backend, &offsets, 6e5).unwrap(), &expected),
                2e-5,
                backend,
            );

            let expected = ocean.query(&Backend::Reference, &points, 6e5).unwrap();
            let got = ocean.query_samples(backend, &offsets, 6e5).unwrap();
            below(
                worst(
                    got.iter()
                        .zip(expected)
                        .map(|(a, b)| f64::from(a.height - b.height)),
                ),
                2e-5,
                backend,
            );
        }
    }
}

#[test]
fn an_offset_that_is_no_number_or_too_far_is_refused() {
    let noise = recipe("").build_noise().unwrap();
    for backend in backends().iter() {
        for bad in [f32::NAN, f32::INFINITY, 1e30] {
            let mut offsets = vec![Vec2::ONE; 700];
            offsets[401].y = bad;
            assert!(
                noise
                    .sample(backend, Samples::offsets_2d([0.0; 2], &offsets))
                    .is_err(),
                "{backend}: {bad}"
            );
            let from_bad_origin = Samples::offsets_2d([f64::from(bad), 0.0], &offsets[..9]);
            assert!(
                noise.sample(backend, from_bad_origin).is_err(),
                "{backend}: {bad}"
            );
        }
        assert!(
            noise
                .sample(backend, Samples::offsets_2d([0.0; 2], &[]))
                .unwrap()
                .values()
                .is_empty()
        );
    }
}
