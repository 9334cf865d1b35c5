use std::f64::consts::TAU;

use eddyline::glam::{DVec2, DVec3, dvec2, dvec3};
use eddyline::{Backend, Particles, Samples};

use crate::common::*;

fn particles<'a>(text: &str, starts: impl Into<Samples<'a>>, backend: &Backend) -> Particles {
    let recipe = recipe(text);
    Particles::new(
        &recipe.particles.starting_at(starts),
        &recipe.build_flow(backend).unwrap(),
        None,
        backend,
    )
    .unwrap()
}

#[test]
fn each_integrator_has_its_order() {
    // A quarter turn on the ring where the vortex is 2π m/s.
    let error = |integrator: &str, steps: u32, backend: &Backend| {
        let scene = format!(
            "flow.vortex = [{{ center = [0, 0], radius = 1, speed = {TAU} }}]\nparticles = {{ integrator = '{integrator}', step = {} }}",
            0.25 / f64::from(steps)
        );
        let mut particles = particles(&scene, &[DVec2::X], backend);
        particles.advance_to(0.25).unwrap();
        particles.positions().unwrap()[0].distance(DVec3::Y)
    };
    for backend in backends().iter() {
        for (integrator, steps, order) in
            [("euler", 64, 1.0), ("midpoint", 32, 2.0), ("rk4", 8, 4.0)]
        {
            let measured =
                (error(integrator, steps, backend) / error(integrator, 2 * steps, backend)).log2();
            below(
                (measured - order).abs(),
                0.25,
                format_args!("{backend}, {integrator}"),
            );
        }
    }
}

#[test]
fn a_slow_drift_is_not_lost_far_out() {
    let start = dvec3(1e7, -1e7, 0.25);
    let velocity = dvec3(1e-3, -2e-3, 3e-3);
    for backend in backends().iter() {
        let mut particles = particles(
            "grid.size = [4, 4, 4]\nflow.uniform = [{ velocity = [1e-3, -2e-3, 3e-3] }]",
            &[start],
            backend,
        );
        particles.advance_to(2.0).unwrap();
        below(
            particles.positions().unwrap()[0].distance(start + 2.0 * velocity),
            2e-7,
            backend,
        );
        below(
            eddyline::glam::Vec3::from_slice(&particles.snapshot().unwrap().values()[3..])
                .as_dvec3()
                .distance(velocity),
            1e-9,
            backend,
        );
    }
}

#[test]
fn no_time_changes_no_bit_and_the_frame_rate_changes_nothing() {
    let starts = Random(1).ground(300, 0.0, 256.0);
    for backend in backends().iter() {
        let [mut at_once, mut by_frames] = [0; 2].map(|_| particles("", &starts, backend));
        at_once.advance_to(1.5).unwrap();
        (1..=11).for_each(|frame| by_frames.advance_to(1.5 * f64::from(frame) / 11.0).unwrap());
        by_frames.step(0).unwrap();
        assert_eq!(
            at_once.positions().unwrap(),
            by_frames.positions().unwrap(),
            "{backend}"
        );
        assert_eq!(
            at_once.snapshot().unwrap(),
            by_frames.snapshot().unwrap(),
            "{backend}"
        );
        assert!(at_once.advance_to(1.0).is_err());
    }
}

#[test]
fn the_grids_edge_clamps_wraps_or_kills() {
    for backend in backends().iter() {
        for (bounds, expected) in [
            ("none", 13.0),
            ("clamp", 10.0),
            ("wrap", 3.0),
            ("kill", f64::NAN),
        ] {
            let scene = format!(
                "grid.extent = 10\nflow.uniform = [{{ velocity = [4, 0] }}]\nparticles.bounds = '{bounds}'"
            );
            let mut particles = particles(&scene, &[dvec2(9.0, 5.0), dvec2(1.0, 5.0)], backend);
            particles.advance_to(1.0).unwrap();
            for got in [
                particles
                    .positions()
                    .unwrap()
                    .iter()
                    .map(|at| at.x)
                    .collect(),
                channel(&particles.snapshot().unwrap(), 0),
            ] {
                assert!(
                    (got[0] - expected).abs() < 1e-5 || (got[0].is_nan() && expected.is_nan()),
                    "{backend}, {bounds}: {got:?}"
                );
                below((got[1] - 5.0).abs(), 1e-5, backend);
            }
        }
    }
}

#[test]
fn the_last_of_very_many_moves() {
    // One more than 65,535 workgroups of 64, and in 3D more than one 128 MiB binding.
    let backends = backends();
    for backend in gpus(&backends)
        .cloned()
        .map(Backend::Gpu)
        .chain([Backend::cpu()])
    {
        let flat = vec![DVec2::ZERO; 4_194_241];
        let deep = vec![DVec3::ZERO; 5_600_000];
        for (grid, starts) in [
            ("", Samples::from(&flat)),
            ("grid.size = [4, 4, 4]", Samples::from(&deep)),
        ] {
            let mut particles = particles(
                &format!(
                    "{grid}\nflow.uniform = [{{}}]\nparticles = {{ step = 0.5, integrator = 'euler' }}"
                ),
                &starts,
                &backend,
            );
            particles.step(1).unwrap();
            let positions = particles.positions().unwrap();
            assert!(
                positions.len() == starts.len()
                    && positions.iter().all(|&position| position == DVec3::X / 2.0),
                "{backend}"
            );
        }
    }
}

#[test]
fn none_at_all_and_257_emitters_both_work() {
    let emitters: String = (0..257)
        .map(|x| {
            format!(
                "[[particles.emitter]]\nrect = {{ min = [{x}, 0], max = [{}, 1] }}\ncount = 2\n",
                x + 1
            )
        })
        .collect();
    for backend in backends().iter() {
        for (text, count) in [("[particles]", 0), (emitters.as_str(), 514)] {
            let mut particles = recipe(text).build_particles(backend).unwrap();
            assert!(
                particles
                    .positions()
                    .unwrap()
                    .iter()
                    .enumerate()
                    .all(|(index, at)| at.x as usize == index / 2)
            );
            particles.step(2).unwrap();
            assert_eq!(particles.snapshot().unwrap().shape(), [count]);
        }
    }
}

#[test]
fn emitters_refuse_land_and_impossible_counts() {
    let rock = "obstacle = [{ circle = { center = [9, 9], radius = 5 } }]\n[[particles.emitter]]\n";
    for (emitter, message) in [
        ("circle = { center = [9, 9], radius = 2 }", "is on land"),
        ("count = 999999999999", "the most is"),
    ] {
        let error = recipe(&format!("{rock}{emitter}"))
            .build_particles(&Backend::cpu())
            .unwrap_err();
        assert!(error.to_string().contains(message), "{error}");
    }
}

#[test]
fn even_long_steps_never_end_in_a_wall() {
    let scene = "grid = { size = 64, extent = 64 }
        obstacle = [{ circle = { center = [20, 32], radius = 6 } }, { rect = { min = [40, 10], max = [40.2, 50] } }]
        flow = { uniform = [{ velocity = [3, 0] }], curl = [{ speed = 1 }] }\nparticles = { step = 0.25, integrator = 'euler' }";
    let starts: Vec<_> = (0..200)
        .map(|step| dvec2(3.0, 12.0 + 0.2 * f64::from(step)))
        .collect();
    for backend in backends().iter() {
        let mut particles = particles(scene, &starts, backend);
        for _ in 0..100 {
            let before = particles.positions().unwrap();
            particles.step(1).unwrap();
            for (from, to) in before.iter().zip(particles.positions().unwrap()) {
                let crossing = from.y + (to.y - from.y) * (40.1 - from.x) / (to.x - from.x);
                assert!(
                    to.distance(dvec3(20.0, 32.0, 0.0)) > 6.0
                        && !(from.x < 40.1 && to.x > 40.1 && (10.0..50.0).contains(&crossing)),
                    "{backend}: {to}"
                );
            }
        }
        assert!(
            particles
                .positions()
                .unwrap()
                .iter()
                .filter(|at| at.x > 41.0)
                .count()
                > 150,
            "{backend}: they get past"
        );
    }
}
