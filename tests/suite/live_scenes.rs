//! Flows and seas that change while they run, and copies of them.

use eddyline::glam::{DVec2, dvec2};
use eddyline::*;

use crate::common::*;

fn river(speed: f64) -> FlowSpec {
    FlowSpec::default().with_uniform(Uniform::new([speed, 0.0]))
}

fn rock(x: f64, y: f64) -> Obstacle {
    Shape::circle([x, y], 6.0).into()
}

fn swell(amplitude: f64) -> OceanSpec {
    OceanSpec::default()
        .with_gerstner(Gerstner::new(16.0, amplitude, 0.0))
        .with_foam(Foam::default().with_lifetime(4.0))
}

#[test]
fn a_moved_rock_gives_the_potential_flow_around_its_new_place() {
    let grid = metre_grid(192, 192);
    for backend in backends().iter().skip(1) {
        let mut flow = Flow::new(&river(1.0), &[rock(80.0, 90.0)], &grid, 0, backend).unwrap();
        flow.set_obstacles(&[rock(96.0, 96.0)], backend).unwrap();
        // Around a cylinder of radius a, u − iv = U (1 − a² / z²). The first point is where the
        // rock was.
        for offset in [
            dvec2(-16.0, -6.0),
            dvec2(0.0, 9.0),
            dvec2(-9.0, 0.0),
            dvec2(8.0, 8.0),
        ] {
            let exact = DVec2::X
                - 36.0 / offset.length_squared() * DVec2::from_angle(2.0 * offset.to_angle());
            let velocity = flow
                .velocity_at(offset + 96.0, 0.0)
                .unwrap()
                .truncate()
                .as_dvec2();
            below(
                velocity.distance(exact),
                0.02,
                format_args!("{backend} at {offset}"),
            );
        }
        assert_eq!(
            flow.velocity_at([96.0, 96.0], 0.0).unwrap(),
            glam::Vec3::ZERO
        );
    }
}

#[test]
fn obstacles_that_come_move_and_go_give_the_flow_of_a_fresh_solve() {
    let grid = metre_grid(96, 96);
    let islands = Land::new(96, |x, y| (60..70).contains(&x) && y < 40).obstacle();
    let dam: Obstacle = Shape::rect([74.0, -1.0], [78.0, 97.0]).into();
    let pond = FlowSpec::default()
        .with_edges(Edges::Closed)
        .with_inlet(Inlet::new(Shape::circle([10.0, 48.0], 3.0), 20.0))
        .with_goal(Goal::new(Shape::circle([50.0, 80.0], 3.0)));
    let history = [
        vec![islands.clone(), rock(30.0, 48.0)],
        vec![islands.clone(), rock(31.5, 47.0)],
        // The dam cuts off a body of water, and the rock covers the corner that may pin the
        // pressure.
        vec![islands.clone(), rock(0.0, 0.0), dam],
        vec![rock(40.0, 40.0)],
        vec![],
        vec![islands],
    ];
    for backend in backends().iter() {
        for spec in [river(1.5).with_curl(Curl::new(16.0, 0.2)), pond.clone()] {
            let mut flow = Flow::new(&spec, &[], &grid, 3, backend).unwrap();
            for (index, obstacles) in history.iter().enumerate() {
                flow.set_obstacles(obstacles, backend).unwrap();
                let fresh = Flow::new(&spec, obstacles, &grid, 3, backend).unwrap();
                let [changed, expected] =
                    [&flow, &fresh].map(|flow| flow.sample(&Backend::cpu(), &grid, 1.0).unwrap());
                below(
                    difference(&changed, &expected) / fresh.max_speed(),
                    1e-3,
                    format_args!("{backend}, change {index}"),
                );
                assert_eq!(flow.notes(), fresh.notes());
            }
        }
    }
}

#[test]
fn a_solve_from_the_last_one_takes_fewer_iterations() {
    let grid = metre_grid(128, 128);
    for backend in backends().iter().skip(1) {
        let mut flow = Flow::new(&river(1.0), &[rock(60.0, 64.0)], &grid, 0, backend).unwrap();
        let cold = flow.convergence().unwrap().iterations;
        // Twice the drift has twice the pressure, which the last solution gives at once.
        flow.set_layers(&river(2.0), backend).unwrap();
        assert!(
            flow.convergence().unwrap().iterations <= cold / 2,
            "{backend}: {:?} after {cold}",
            flow.convergence()
        );
        flow.set_obstacles(&[rock(60.1, 64.0)], backend).unwrap();
        let warm = flow.convergence().unwrap();
        assert!(
            warm.iterations <= cold && warm.residual <= 1e-6,
            "{backend}: {warm:?} after {cold}"
        );
    }
}

#[test]
fn a_refused_change_leaves_the_flow_as_it_was_and_clones_keep_the_old_one() {
    let grid = metre_grid(32, 32);
    let cpu = Backend::cpu();
    let mut flow = Flow::new(&river(1.0), &[], &grid, 0, &cpu).unwrap();
    let clone = flow.clone();
    let error = flow
        .set_layers(&river(f64::NAN), &cpu)
        .unwrap_err()
        .to_string();
    assert!(error.contains("flow.uniform[0]"), "{error}");
    assert_eq!(flow.layers(), &river(1.0));
    flow.set_layers(&river(-3.0), &cpu).unwrap();
    assert_eq!(
        [&flow, &clone].map(|flow| flow.velocity_at([5.0, 5.0], 0.0).unwrap().x),
        [-3.0, 1.0]
    );
}

#[test]
fn a_flow_is_solved_again_and_replaced_inside_a_games_frames() {
    let grid = metre_grid(64, 64);
    let first = Flow::new(&river(1.0), &[rock(20.0, 30.0)], &grid, 0, &Backend::cpu()).unwrap();
    let spec = river(2.0).with_curl(Curl::new(8.0, 0.3));
    let obstacles = [rock(40.0, 34.0)];
    let fresh = Flow::new(&spec, &obstacles, &grid, 0, &Backend::cpu()).unwrap();
    let expected = fresh.sample(&Backend::Reference, &grid, 2.0).unwrap();
    for gpu in gpus(&backends()) {
        let mut uploaded = GpuFlow::new(gpu, &first).unwrap();
        let velocity = GpuField::new(gpu, &grid, 2).unwrap();
        let mut solve = GpuSolve::after(gpu, &first, &spec, &obstacles).unwrap();
        let next = loop {
            submit(gpu, |encoder| solve.encode(encoder, 4).unwrap());
            if let Some(flow) = solve.try_finish().unwrap() {
                break flow;
            }
        };
        // A frame that was recorded before the change keeps the old flow.
        submit(gpu, |encoder| {
            uploaded.encode(encoder, &velocity, 2.0).unwrap();
            uploaded.set_flow(&next).unwrap();
        });
        below(
            difference(
                &velocity.read().unwrap(),
                &first.sample(&Backend::Reference, &grid, 2.0).unwrap(),
            ),
            1e-4,
            gpu,
        );
        submit(gpu, |encoder| {
            uploaded.encode(encoder, &velocity, 2.0).unwrap()
        });
        below(
            difference(&velocity.read().unwrap(), &expected) / fresh.max_speed(),
            1e-3,
            gpu,
        );
    }
}

#[test]
fn a_sea_that_falls_calm_keeps_its_foam_which_fades_at_its_own_rate() {
    let grid = metre_grid(32, 4);
    let mut ocean = Ocean::new(&swell(2.4), &grid, 0).unwrap();
    let stormy = ocean.clone();
    ocean.set_layers(&swell(0.01)).unwrap();
    for backend in backends().iter() {
        let mut sea = Sea::new(&stormy, backend, &grid).unwrap();
        let before = channel(sea.frame(8.0).unwrap(), 6);
        assert!(before.iter().all(|&foam| foam > 0.05), "{backend}");
        sea.set_ocean(&ocean).unwrap();
        let after = sea.frame(9.0).unwrap();
        below(worst(channel(after, 1)), 0.0101, backend);
        // With a lifetime of 4 s, a quarter of full foam goes in a second.
        let faded = before
            .iter()
            .zip(channel(after, 6))
            .map(|(before, after)| (before - 0.25).max(0.0) - after);
        below(worst(faded), 1e-4, backend);
    }
}

#[test]
fn new_layers_give_the_sea_that_they_would_have_given_from_the_start() {
    let grid = metre_grid(24, 24);
    let no_foam = OceanSpec::default().with_foam(Foam::default().with_lifetime(0.0));
    let spectrum = |height| {
        Spectrum::from_height(height, 5.0)
            .with_resolution(64)
            .with_cascades(2)
    };
    let history = [
        no_foam.clone().with_spectrum(spectrum(1.0)),
        no_foam
            .clone()
            .with_spectrum(spectrum(2.0).with_direction(70.0)),
        no_foam
            .clone()
            .with_spectrum(spectrum(2.0).with_direction(70.0))
            .with_crest(Crest::new(0.3, 0.2, 1.0, 10.0)),
        no_foam.clone().with_gerstner(Gerstner::new(9.0, 0.3, 40.0)),
        no_foam.with_spectrum(spectrum(0.5).with_resolution(128)),
    ];
    for backend in backends().iter() {
        let mut ocean = Ocean::new(&history[3], &grid, 5).unwrap();
        let mut sea = Sea::new(&ocean, backend, &grid).unwrap();
        for (index, spec) in history.iter().enumerate() {
            ocean.set_layers(spec).unwrap();
            sea.set_ocean(&ocean).unwrap();
            let expected = Ocean::new(spec, &grid, 5)
                .unwrap()
                .sample(backend, &grid, 3.0)
                .unwrap();
            assert!(
                *sea.frame(3.0).unwrap() == expected,
                "{backend}, change {index}"
            );
        }
    }
}

#[test]
fn a_copy_of_a_sea_goes_on_bit_for_bit_and_a_rollback_repeats_it() {
    let grid = metre_grid(32, 4);
    let [stormy, calm] =
        [2.4, 0.5].map(|amplitude| Ocean::new(&swell(amplitude), &grid, 0).unwrap());
    let backends = backends();
    for backend in backends.iter() {
        // The storm's foam is in the history alone, so a copy that replayed its own ocean would
        // lack it.
        let mut sea = Sea::new(&stormy, backend, &grid).unwrap();
        sea.frame(8.0).unwrap();
        sea.set_ocean(&calm).unwrap();
        let mut copy = sea.clone();
        let expected = sea.frame(9.0).unwrap().clone();
        sea.frame(30.0).unwrap();
        assert!(
            worst(channel(&expected, 6)) > 0.3 && *copy.frame(9.0).unwrap() == expected,
            "{backend}"
        );
    }
    for gpu in gpus(&backends) {
        let mut sea = GpuSea::new(gpu, &stormy, &grid).unwrap();
        let mut saved = None;
        submit(gpu, |encoder| {
            sea.encode(encoder, 8.0).unwrap();
            sea.set_ocean(&calm).unwrap();
            saved = Some(sea.try_clone(encoder).unwrap());
            sea.encode(encoder, 9.0).unwrap();
        });
        let expected = sea.field().read().unwrap();
        submit(gpu, |encoder| {
            sea.set_ocean(&stormy).unwrap();
            sea.encode(encoder, 10.0).unwrap();
            sea.restore(encoder, saved.as_ref().unwrap()).unwrap();
            sea.encode(encoder, 9.0).unwrap();
        });
        assert!(
            worst(channel(&expected, 6)) > 0.3 && sea.field().read().unwrap() == expected,
            "{gpu}"
        );
        let stranger = GpuSea::new(gpu, &calm, &metre_grid(8, 8)).unwrap();
        submit(gpu, |encoder| {
            assert!(sea.restore(encoder, &stranger).is_err())
        });
    }
}
