//! Flow around spheres and boxes.

use eddyline::glam::{DVec3, Vec3, dvec3};
use eddyline::math::{Box3, Sphere};
use eddyline::{Backend, Flow};

use crate::common::*;

const VOLUME: &str = "grid = { size = [8, 8, 8], origin = [-16, -16, -16], extent = 32 }\n";
/// The first two overlap, and the third is near enough for the ramps to.
const SOLIDS: &str = "obstacle = [
    { sphere = { center = [0, 0, 0], radius = 3 } },
    { box = { min = [-6, -5, -4], max = [4, -2, 2] } },
    { box = { min = [5, -4, -3], max = [8, 5, 3] } }]
    flow = { curl = [{ scale = 8, speed = 1 }], uniform = [{ velocity = [1, 0.3, -0.5] }], vortex = [{ center = [2, 5], radius = 4, speed = 1 }] }\n";

fn gap(point: DVec3) -> f64 {
    let boxes = [
        Box3::new([-6.0, -5.0, -4.0], [4.0, -2.0, 2.0]),
        Box3::new([5.0, -4.0, -3.0], [8.0, 5.0, 3.0]),
    ];
    boxes
        .iter()
        .map(|it| it.signed_distance(point))
        .fold(Sphere::new([0.0; 3], 3.0).signed_distance(point), f64::min)
}

fn velocities(flow: &Flow, backend: &Backend, points: &[DVec3]) -> Vec<DVec3> {
    flow.sample(backend, points, 1.3)
        .unwrap()
        .samples()
        .map(|it| Vec3::from_slice(it).as_dvec3())
        .collect()
}

#[test]
fn the_flow_slides_along_solids_and_is_zero_inside() {
    let normal = |point: DVec3| {
        DVec3::from(DVec3::AXES.map(|axis| gap(point + 1e-7 * axis) - gap(point - 1e-7 * axis)))
            .normalize()
    };
    let onto = |point: DVec3| point - (gap(point) - 1e-4) * normal(point);
    let outside = Random(1)
        .space(3000, -9.0, 9.0)
        .into_iter()
        .filter(|&point| gap(point) > 0.0);
    let skin: Vec<_> = outside
        .map(onto)
        .filter(|&point| gap(point + 0.05 * normal(point)) > 0.05)
        .collect();
    // This near a box's edge, the normal is lost in rounding.
    let is_on_a_face =
        |point: &DVec3| point.length() < 3.001 || normal(*point).abs().max_element() > 1.0 - 1e-9;
    let skin: Vec<_> = skin.into_iter().filter(is_on_a_face).collect();
    let inside: Vec<_> = Random(2)
        .space(3000, -9.0, 9.0)
        .into_iter()
        .filter(|&point| gap(point) < 0.0)
        .collect();
    for backend in backends().iter() {
        let flow = flow(&format!("{VOLUME}{SOLIDS}"), backend);
        let along = velocities(&flow, backend, &skin);
        below(
            worst(
                along
                    .iter()
                    .zip(&skin)
                    .map(|(velocity, &point)| velocity.dot(normal(point))),
            ),
            2e-3,
            backend,
        );
        assert!(
            mean(along.iter().map(|it| it.length())) > 0.8
                && worst(along.iter().map(|it| it.length())) < 10.0,
            "{backend}"
        );
        assert!(
            velocities(&flow, backend, &inside)
                .iter()
                .all(|&velocity| velocity == DVec3::ZERO),
            "{backend}"
        );
    }
}

#[test]
fn it_has_no_divergence_around_them() {
    let points: Vec<_> = Random(3)
        .space(3000, -10.0, 10.0)
        .into_iter()
        .filter(|&point| gap(point) > 0.1)
        .collect();
    for backend in backends().iter() {
        let flow = flow(&format!("{VOLUME}{SOLIDS}"), backend);
        let shifted = |by: DVec3| {
            velocities(
                &flow,
                backend,
                &points.iter().map(|point| point + by).collect::<Vec<_>>(),
            )
        };
        let ends = DVec3::AXES.map(|axis| [shifted(1e-3 * axis), shifted(-1e-3 * axis)]);
        let divergence = |at: usize| {
            (0..3)
                .map(|axis| (ends[axis][0][at] - ends[axis][1][at])[axis] / 2e-3)
                .sum()
        };
        // Its three terms reach 5 a second.
        below(worst((0..points.len()).map(divergence)), 0.02, backend);
    }
}

#[test]
fn wind_past_a_sphere_is_half_as_fast_again_on_its_flank_and_a_tile_repeats_it() {
    let scene = "obstacle = [{ sphere = { center = [15, 0, 0], radius = 3 } }]\nflow.uniform = [{ velocity = [0, 2, 0] }]";
    let points = [
        dvec3(15.0, 0.0, 3.0001),
        dvec3(15.0, -3.0001, 0.0),
        dvec3(15.0, 0.0, 9.0),
        dvec3(-13.9999, 0.0, 0.0),
    ];
    for backend in backends().iter() {
        let got = velocities(
            &flow(
                &format!("{}{scene}", VOLUME.replace(" }", ", tile = true }")),
                backend,
            ),
            backend,
            &points,
        );
        below(
            worst(
                got.iter()
                    .zip([3.0, 0.0, 2.0, 3.0])
                    .map(|(got, speed)| got.distance(speed * DVec3::Y)),
            ),
            1e-3,
            backend,
        );
    }
}

#[test]
fn tracers_get_past_and_never_end_inside() {
    let scene = format!(
        "{VOLUME}{SOLIDS}[particles]\nstep = 0.2\n[[particles.emitter]]\ncount = 400\nbox = {{ min = [-9, -6, -5], max = [9, 6, 5] }}"
    );
    for backend in backends().iter() {
        let mut particles = recipe(&scene).build_particles(backend).unwrap();
        for _ in 0..60 {
            assert!(
                particles
                    .positions()
                    .unwrap()
                    .into_iter()
                    .all(|point| gap(point) > 0.0),
                "{backend}"
            );
            particles.step(2).unwrap();
        }
        assert!(
            particles
                .positions()
                .unwrap()
                .into_iter()
                .filter(|&point| gap(point) > 3.0)
                .count()
                > 300,
            "{backend}"
        );
    }
}

#[test]
fn one_solid_over_the_limit_is_refused() {
    let scene = |count: usize| {
        let balls = (0..count).map(|x| {
            format!(
                "[[obstacle]]\nsphere = {{ center = [{}, 0, 0], radius = 1 }}\n",
                3 * x
            )
        });
        recipe(&format!("{VOLUME}{}", balls.collect::<String>()))
    };
    for backend in backends().iter() {
        let flow = scene(1024).build_flow(backend).unwrap();
        assert_eq!(
            velocities(&flow, backend, &[dvec3(3069.0, 0.5, 0.0)]),
            [DVec3::ZERO],
            "{backend}"
        );
        assert!(
            scene(1025)
                .build_flow(backend)
                .unwrap_err()
                .to_string()
                .contains("at most 1024")
        );
    }
}
