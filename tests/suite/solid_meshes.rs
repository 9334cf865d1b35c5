//! Meshes as obstacles in a volume.

use std::f64::consts::TAU;

use eddyline::glam::{DVec3, dvec3};
use eddyline::math::Box3;
use eddyline::{
    Backend, Curl, Emitter, Flow, FlowSpec, Grid, Motion, ParticleSpec, Particles, Region, Result,
    TriangleMesh, Uniform,
};

use crate::common::*;

/// A level ring, which is not convex, and has a closed form.
const RADII: [f64; 2] = [6.0, 2.5];

fn torus() -> Vec<[DVec3; 3]> {
    let point = |around: u32, through: u32| {
        let (sine, cosine) = (TAU * f64::from(through % 40) / 40.0).sin_cos();
        dvec3(RADII[0] + RADII[1] * cosine, RADII[1] * sine, 0.0)
            .rotate_y(TAU * f64::from(around % 80) / 80.0)
    };
    let quads = (0..80).flat_map(|around| (0..40).map(move |through| (around, through)));
    quads
        .flat_map(|(a, t)| {
            [
                [point(a, t), point(a + 1, t), point(a + 1, t + 1)],
                [point(a, t), point(a + 1, t + 1), point(a, t + 1)],
            ]
        })
        .collect()
}

/// The distance to it, and the way out.
fn gap(point: DVec3) -> (f64, DVec3) {
    let offset = point - RADII[0] * point.with_y(0.0).normalize();
    (offset.length() - RADII[1], offset.normalize())
}

fn around(triangles: Vec<[DVec3; 3]>, spec: &FlowSpec) -> Result<Flow> {
    let grid = Grid::volume([8; 3], [-20.0; 3], [40.0; 3])?;
    Flow::new(
        spec,
        &[TriangleMesh::new(triangles).into()],
        &grid,
        1,
        &Backend::cpu(),
    )
}

fn wind() -> FlowSpec {
    FlowSpec::default()
        .with_uniform(Uniform::spatial([1.0, 0.4, 0.0]))
        .with_curl(Curl::new(16.0, 0.3).with_octaves(2))
}

#[test]
fn flow_parts_around_a_mesh_even_one_with_holes_or_flipped_faces() {
    let whole = torus();
    let holed = whole
        .iter()
        .copied()
        .enumerate()
        .filter(|(index, _)| index / 6 % 97 != 0)
        .map(|it| it.1)
        .collect();
    let flipped = whole
        .iter()
        .enumerate()
        .map(|(index, &[a, b, c])| if index % 3 == 0 { [a, c, b] } else { [a, b, c] })
        .collect();
    for (name, triangles) in [("whole", whole), ("holed", holed), ("flipped", flipped)] {
        let flow = around(triangles, &wind()).unwrap();
        let points = Random(1).space(3000, -10.0, 10.0);
        for &point in &points {
            let (distance, normal) = gap(point);
            let is_still = velocity(&flow, point, 0.0) == DVec3::ZERO;
            let doubt = if name == "holed" { 0.3 } else { 0.04 };
            assert!(
                distance.abs() < doubt || is_still == (distance < 0.0),
                "{name}: {point}"
            );
            if name != "holed" {
                let beside = velocity(&flow, point - (distance - 0.02) * normal, 0.0);
                below(
                    beside.dot(normal).abs(),
                    0.15,
                    format_args!("{name}: {point}"),
                );
            }
        }
        let clear = points
            .into_iter()
            .filter(|&point| gap(point).0 > 0.3)
            .take(300);
        below(
            worst(clear.map(|point| divergence_at(&flow, point, 0.0, 5e-4))),
            5e-3,
            name,
        );
        assert!(flow.notes().is_empty());
    }
}

#[test]
fn particles_bounce_off_a_mesh_rest_on_it_and_fall_through_its_hole() {
    let flow = around(torus(), &FlowSpec::default()).unwrap();
    let rain = Emitter::burst(
        Region::Box(Box3::new([-9.0, 6.0, -9.0], [9.0, 6.0, 9.0])),
        300,
    )
    .with_velocity([0.0, -40.0, 0.0]);
    let mut spec = ParticleSpec::default()
        .with_motion(Motion::Inertial)
        .with_gravity([0.0, -9.81, 0.0])
        .with_emitter(rain);
    spec.step = 0.1;
    spec.friction = 2.0;
    spec.bounce = 0.05;
    for backend in backends().iter() {
        let mut particles = Particles::new(&spec, &flow, None, backend).unwrap();
        let starts = particles.positions().unwrap();
        for _ in 0..20 {
            particles.step(1).unwrap();
            let deepest = particles
                .positions()
                .unwrap()
                .into_iter()
                .map(|point| gap(point).0.min(0.0));
            below(worst(deepest), 0.03, backend);
        }
        let mut counts = [0; 2];
        for (start, end) in starts.into_iter().zip(particles.positions().unwrap()) {
            let off_crest = (start.with_y(0.0).length() - RADII[0]).abs();
            if off_crest < 0.5 {
                below(
                    gap(end).0.abs(),
                    0.03,
                    format_args!("{backend}, from {start}"),
                );
                counts[0] += 1;
            } else if off_crest > RADII[1] + 0.05 {
                assert!(end.y < -80.0, "{backend}, from {start}");
                counts[1] += 1;
            }
        }
        assert!(counts[0] > 20 && counts[1] > 50, "{counts:?}");
    }
}

#[test]
fn a_mesh_with_no_inside_says_why() {
    let sheet = vec![[DVec3::ZERO, dvec3(9.0, 1.0, 0.0), dvec3(2.0, 3.0, 8.0)]];
    let shreds = torus()
        .into_iter()
        .enumerate()
        .filter(|(index, _)| index / 8 % 3 == 0)
        .map(|it| it.1)
        .collect();
    for (triangles, why) in [
        (sheet, "encloses nothing"),
        (shreds, "too open"),
        (Vec::new(), "no triangle"),
    ] {
        mentions(
            &around(triangles, &wind()).unwrap_err().to_string(),
            &["obstacle[0].mesh", why],
        );
    }
}

#[test]
fn a_recipe_names_its_meshes_and_writes_them_back() {
    let folder = Folder::new();
    // A cube with no floor, as a level has them.
    let corners: String = (0..8)
        .map(|at| format!("v {} {} {}\n", at & 1, at >> 1 & 1, at >> 2))
        .collect();
    folder.write(
        "hut.obj",
        corners + "f 1 3 4 2\nf 5 6 8 7\nf 1 5 7 3\nf 2 4 8 6\nf 3 7 8 4\n",
    );
    let text = "grid = { size = [8, 8, 8], extent = 16 }
        obstacle = [{ mesh = 'hut.obj', scale = 6, resolution = 16 }]
        flow.uniform = [{ velocity = [1, 0, 0] }]
        particles.emitter = [{ mesh = 'hut.obj', scale = 6, outward = 1, count = 9 }]";
    let own = folder.recipe(text).unwrap();
    let flow = own.build_flow(&Backend::cpu()).unwrap();
    assert_eq!(velocity(&flow, dvec3(3.0, 1.0, 3.0), 0.0), DVec3::ZERO);
    mentions(&flow.notes().concat(), &["obstacle[0]", "holes"]);
    let again = folder.recipe(&own.to_toml().unwrap()).unwrap();
    assert!(again.obstacles == own.obstacles && again.particles == own.particles);
    folder.write("hut.toml", text);
    folder.refuses("shader hut.toml -o hut.wgsl", "around a mesh");
    folder.refuses("flow hut.toml --size 8 -o hut.png", "water_level");
}
