//! Tornadoes and vortex rings.

use eddyline::glam::{DVec3, dvec3};
use eddyline::{Backend, Flow};

use crate::common::*;

fn air(layers: &str) -> Flow {
    flow(
        &format!("grid = {{ size = [8, 8, 8], extent = 100 }}\n{layers}"),
        &Backend::cpu(),
    )
}

#[test]
fn a_tornado_spins_draws_in_and_lifts_at_the_speeds_that_were_asked() {
    let flow = air(
        "flow.tornado = [{ points = [[0, 0, 0], [30, 40, 0]], radius = 4, speed = 10, inflow = 2, lift = 5 }]",
    );
    let axis = dvec3(0.6, 0.8, 0.0);
    let mut random = Random(1);
    for step in 0..=20 {
        let on_curve = 2.5 * f64::from(step) * axis;
        let outward = DVec3::Z.rotate_axis(axis, 7.0 * random.unit());
        let at = |radii: f64| velocity(&flow, on_curve + 4.0 * radii * outward, 0.0);
        let swirl = |radii: f64| at(radii).dot(axis.cross(outward));
        below(at(0.0).distance(5.0 * axis), 0.1, step);
        below((swirl(1.0) - 10.0).abs(), 0.2, step);
        below((at(1.0).dot(outward) + 2.0).abs(), 0.04, step);
        assert!(swirl(0.9) < swirl(1.0) && swirl(1.1) < swirl(1.0));
        assert_eq!(at(3.2), DVec3::ZERO);
    }
}

#[test]
fn a_bent_funnel_that_widens_has_no_divergence_from_its_spin() {
    let funnel = "points = [[0, 0, 0], [8, 20, 3], [-4, 45, 0]], radius = [2, 4, 9], speed = 10";
    let flow = air(&format!(
        "flow.tornado = [{{ {funnel}, inflow = 0, lift = 0 }}]"
    ));
    let points = Random(2)
        .space(500, -12.0, 12.0)
        .into_iter()
        .map(|it| it * dvec3(1.0, 2.5, 1.0) + 22.0 * DVec3::Y);
    below(
        worst(points.map(|point| divergence_at(&flow, point, 0.0, 5e-3))),
        1e-3,
        "the divergence",
    );
    let speeds = (0..200)
        .map(|step| velocity(&flow, dvec3(8.0, 20.0, 3.0 + 0.05 * f64::from(step)), 0.0).length());
    let (step, peak) = speeds
        .enumerate()
        .max_by(|a, b| a.1.total_cmp(&b.1))
        .unwrap();
    below(
        (0.05 * step as f64 - 4.0).abs(),
        0.5,
        "the radius at its middle point",
    );
    below((peak - 10.0).abs(), 1.5, "the speed there");
}

#[test]
fn a_ring_blows_through_its_hole_and_back_around_with_no_divergence() {
    let flow = air(
        "flow.ring = [{ center = [1, 2, 3], axis = [0, 0, -2], radius = 10, core = 3, speed = 4 }]",
    );
    let center = dvec3(1.0, 2.0, 3.0);
    for angle in [0.0, 1.0, 2.3] {
        let at = |radius: f64| velocity(&flow, center + radius * DVec3::X.rotate_z(angle), 0.0);
        let peak = (0..100)
            .map(|step| -at(0.1 * f64::from(step)).z)
            .fold(0.0, f64::max);
        below((peak - 4.0).abs(), 0.01, angle);
        assert!(at(13.0).z > 2.0 && at(20.0) == DVec3::ZERO);
    }
    let at = |point: DVec3| divergence_at(&flow, point, 0.0, 5e-3);
    below(
        worst(Random(3).space(500, -15.0, 15.0).into_iter().map(at)),
        5e-4,
        "the divergence",
    );
}

#[test]
fn they_tile_and_slide_along_solids_on_every_back_end() {
    let flow = flow(
        "grid = { size = [14, 13, 12], extent = [40, 40, 40], tile = true }
         obstacle = [{ sphere = { center = [8, 20, 5], radius = 4 } }]
         flow.tornado = [{ points = [[2, 0, 3], [3, 40, 5]] }]
         flow.ring = [{ center = [30, 38, 20] }]",
        &Backend::cpu(),
    );
    for point in Random(4).space(200, -1.0, 1.0) {
        let normal = point.normalize();
        let beside = velocity(&flow, dvec3(8.0, 20.0, 5.0) + 4.0001 * normal, 0.0);
        below(beside.dot(normal).abs(), 2e-3, point);
        let seam = (40.0 * point).with_x(0.0);
        let [east, west] = [1e-4, -1e-4].map(|x| velocity(&flow, seam + x * DVec3::X, 0.0));
        below(east.distance(west), 2e-3, seam);
    }
    all_agree("a tile", |backend| {
        flow.sample(backend, flow.grid(), 0.0).unwrap()
    });
}
