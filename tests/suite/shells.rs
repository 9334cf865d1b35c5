//! Emitters on outlines and surfaces.

use eddyline::glam::{DVec3, Vec3, dvec3};
use eddyline::math::{Box3, Sphere};
use eddyline::{
    Backend, Emitter, Motion, Particle, ParticleSpec, Particles, Region, Shape, TriangleMesh,
};

use crate::common::*;

const COUNT: u64 = 12_000;

/// Gives `check` the newborn particles on each back end.
fn born(scene: &str, region: Region, check: impl Fn(&[Particle], &Backend)) {
    let flow = flow(&format!("{scene}\n[flow]"), &Backend::cpu());
    let emitter = Emitter::burst(region, COUNT)
        .with_shell(true)
        .with_outward(3.0);
    let spec = ParticleSpec::default()
        .with_motion(Motion::Inertial)
        .with_emitter(emitter);
    for backend in backends().iter() {
        let particles = Particles::new(&spec, &flow, None, backend)
            .unwrap()
            .living()
            .unwrap();
        assert_eq!(particles.len() as u64, COUNT, "{backend}");
        check(&particles, backend);
    }
}

/// Within four standard deviations of a binomial.
#[track_caller]
fn has_share(particles: &[Particle], expected: f64, holds: impl Fn(Vec3) -> bool) {
    let share = mean(particles.iter().map(|it| f64::from(holds(it.position))));
    below(
        (share - expected).abs(),
        4.0 * (expected * (1.0 - expected) / COUNT as f64).sqrt(),
        expected,
    );
}

#[test]
fn a_spheres_shell_is_even_by_area_even_where_it_is_an_obstacle_too() {
    for obstacle in [
        "",
        "obstacle = [{ sphere = { center = [1, 2, 3], radius = 5 } }]",
    ] {
        let sphere = Region::Sphere(Sphere::new([1.0, 2.0, 3.0], 5.0));
        born(
            &format!("grid.size = [4, 4, 4]\n{obstacle}"),
            sphere,
            |particles, backend| {
                let off = |it: &Particle| {
                    f64::from(
                        (it.position - Vec3::new(1.0, 2.0, 3.0)).distance(it.velocity * 5.0 / 3.0),
                    )
                };
                below(
                    worst(particles.iter().map(off)),
                    if obstacle.is_empty() { 1e-5 } else { 0.02 },
                    backend,
                );
                // Archimedes: a slice's area goes as its height.
                has_share(particles, 0.2, |at| at.y > 5.0);
            },
        );
    }
}

#[test]
fn a_box_over_a_flat_grid_throws_each_faces_share_straight_out() {
    let block = Box3::new([0.0; 3], [1.0, 2.0, 4.0]);
    born("grid.size = 4", Region::Box(block), |particles, backend| {
        let off =
            |it: &Particle| block.signed_distance((it.position + it.velocity).as_dvec3()) - 3.0;
        below(worst(particles.iter().map(off)), 1e-5, backend);
        has_share(particles, 4.0 / 28.0, |at| at.y > 1.9999);
        has_share(particles, 8.0 / 28.0 / 4.0, |at| at.x < 1e-4 && at.z > 3.0);
    });
}

#[test]
fn an_outline_is_even_by_length_whichever_way_it_runs() {
    let corners = [[0.0, 0.0], [4.0, 0.0], [0.0, 3.0]];
    for shape in [
        Shape::polygon(corners),
        Shape::polygon(corners.into_iter().rev()),
        Shape::circle([0.0; 2], 2.0),
    ] {
        born(
            "grid.size = 4",
            Region::Shape(shape.clone()),
            |particles, backend| {
                let off = |it: &Particle| {
                    shape.signed_distance((it.position + it.velocity).truncate().as_dvec2()) - 3.0
                };
                below(worst(particles.iter().map(off)), 1e-5, backend);
                let expected = if matches!(shape, Shape::Circle(_)) {
                    1.0 / 3.0
                } else {
                    6.75 / 12.0
                };
                has_share(particles, expected, |at| at.x > 1.0);
            },
        );
    }
}

#[test]
fn a_mesh_is_even_by_area_however_unequal_its_triangles() {
    let level = |height: f64, side: f64| {
        [DVec3::ZERO, side * DVec3::Z, side * DVec3::X].map(|at| at + dvec3(0.0, height, 0.0))
    };
    let small = (1..=100).map(|index| level(f64::from(index), 0.5));
    let mesh = TriangleMesh::new(small.chain([level(0.0, 10.0), level(-1.0, 0.0)]));
    born(
        "grid.size = [4, 4, 4]",
        Region::Mesh(mesh),
        |particles, backend| {
            below(
                worst(
                    particles
                        .iter()
                        .map(|it| it.velocity.distance(3.0 * Vec3::Y).into()),
                ),
                1e-5,
                backend,
            );
            has_share(particles, 0.8, |at| at.y < 0.5);
            has_share(particles, 0.8 / 4.0, |at| at.x > 5.0);
            has_share(particles, 0.06, |at| at.y > 70.5);
        },
    );
}

#[test]
fn a_shell_needs_a_shape_and_outward_needs_a_shell_and_inertia() {
    for (keys, named) in [
        ("point = [1, 1], shell = true", "shell"),
        (
            "sphere = { center = [9, 9, 9], radius = 1 }, shell = true, outward = 2",
            "outward",
        ),
        (
            "circle = { center = [9, 9], radius = 1 }, outward = 2",
            "outward",
        ),
    ] {
        let motion = if keys.starts_with("sphere") {
            "tracer"
        } else {
            "inertial"
        };
        let refusal = recipe(&format!(
            "particles = {{ motion = '{motion}', emitter = [{{ {keys} }}] }}"
        ))
        .build_particles(&Backend::cpu())
        .unwrap_err();
        mentions(
            &refusal.to_string(),
            &[&format!("particles.emitter[0].{named}")],
        );
    }
}
