//! Drifters that follow the decoded 8-bit PNG. One is aground as soon as it touches a white texel.

use eddyline::glam::{DVec2, dvec2};
use eddyline::{Backend, Curl, Edges, Flow, FlowSpec, Goal, Inlet, ParticleSpec, Particles, Shape};

use crate::common::*;

fn spec(inlet: Option<DVec2>, goal: DVec2, radius: f64) -> FlowSpec {
    let mut spec = FlowSpec::default();
    spec.edges = Edges::Closed;
    spec.inlet
        .extend(inlet.map(|center| Inlet::new(Shape::circle(center, radius), 20.0)));
    spec.goal.push(Goal::new(Shape::circle(goal, radius)));
    spec
}

fn solve(spec: &FlowSpec, land: &Land, backend: &Backend) -> Flow {
    Flow::new(
        spec,
        &[land.obstacle()],
        &metre_grid(land.side, land.side),
        1,
        backend,
    )
    .unwrap()
}

/// Drifters start anywhere in a texel, all over the water that is joined to the goal.
#[track_caller]
fn assert_drifters_arrive(
    name: &str,
    flow: &Flow,
    land: &Land,
    (goal, radius): (DVec2, f64),
    backend: &Backend,
) {
    const DRIFTERS: usize = 1000;
    let texture = Texture::of(flow, backend);
    let water = land.water_joined_to(goal);
    let mut random = Random(1);
    let mut arrived = 0;
    let mut aground = Vec::new();
    for _ in 0..DRIFTERS {
        let start =
            water[(random.unit() * water.len() as f64) as usize] + random.ground(1, -0.5, 0.5)[0];
        match texture
            .drift(start)
            .take(200 * land.side)
            .find(|&point| land.holds(point) || point.distance(goal) < radius)
        {
            Some(end) if land.holds(end) => aground.push(end),
            Some(_) => arrived += 1,
            None => {}
        }
    }
    println!("{name}, {backend}: {arrived} of {DRIFTERS} arrived");
    assert!(
        aground.is_empty() && arrived * 100 >= 99 * DRIFTERS,
        "{name}, {backend}: {arrived} arrived; aground at {aground:?}"
    );
}

#[test]
fn the_danish_straits_lead_from_the_kattegat_to_the_baltic() {
    let land = Land::danish_straits();
    let goal = (dvec2(960.0, 790.0), 16.0);
    let backends = backends();
    for backend in [
        Backend::cpu(),
        Backend::Gpu(gpus(&backends).next().unwrap().clone()),
    ] {
        assert_drifters_arrive(
            "the example",
            &example("straits").build_flow(&backend).unwrap(),
            &land,
            goal,
            &backend,
        );
    }
    let mut open = spec(Some(dvec2(560.0, 40.0)), goal.0, 4.0);
    open.edges = Edges::Open;
    assert_drifters_arrive(
        "open edges",
        &solve(&open, &land, &Backend::cpu()),
        &land,
        (goal.0, 4.0),
        &Backend::cpu(),
    );
}

#[test]
fn mazes_lead_to_their_goal_from_every_dead_end() {
    for (side, pitch, seed) in [(193, 16, 1), (129, 8, 2), (97, 4, 3)] {
        let land = Land::maze(side, pitch, seed);
        let half = (pitch + 1) as f64 / 2.0;
        let goal = DVec2::splat(side as f64 - half);
        let radius = (pitch as f64 / 3.0).max(0.8);
        for inlet in [Some(DVec2::splat(half)), None] {
            let flow = solve(&spec(inlet, goal, radius), &land, &Backend::cpu());
            assert_drifters_arrive(
                &format!("pitch {pitch}, inlet {inlet:?}"),
                &flow,
                &land,
                (goal, radius),
                &Backend::cpu(),
            );
        }
    }
}

#[test]
fn a_maze_of_one_texel_channels_is_noted_and_works_at_three_times_the_size() {
    let maze = Land::maze(49, 2, 4);
    let backend = Backend::cpu();
    assert!(
        solve(&spec(None, DVec2::splat(47.5), 0.8), &maze, &backend).notes()[0]
            .contains("one texel wide")
    );
    let larger = Land::new(147, |x, y| maze.solid[y / 3 * 49 + x / 3]);
    let goal = DVec2::splat(142.5);
    let flow = solve(&spec(None, goal, 1.5), &larger, &backend);
    assert_drifters_arrive("three times", &flow, &larger, (goal, 1.5), &backend);
}

#[test]
fn archipelagos_lead_to_their_goal_through_any_turbulence() {
    for (seed, turbulence) in [
        (1, 0.0),
        (2, 0.0),
        (3, 0.1),
        (4, 0.5),
        (4, 5.0),
        (5, 5.0),
        (8, 0.5),
    ] {
        let land = Land::archipelago(256, seed);
        let goal = DVec2::splat(244.0);
        let mut spec = spec(Some(DVec2::splat(12.0)), goal, 5.0);
        spec.curl.push(Curl::new(16.0, turbulence));
        assert_drifters_arrive(
            &format!("seed {seed}"),
            &solve(&spec, &land, &Backend::cpu()),
            &land,
            (goal, 5.0),
            &Backend::cpu(),
        );
    }
}

#[test]
fn drifters_and_particles_go_around_a_u_shaped_wall() {
    let land = Land::new(96, |x, y| {
        (x == 60 && (24..72).contains(&y)) || ((y == 24 || y == 71) && (30..=60).contains(&x))
    });
    let goal = dvec2(80.0, 48.0);
    let starts = [
        dvec2(58.0, 48.3),
        dvec2(59.5, 25.5),
        dvec2(40.0, 40.0),
        dvec2(5.0, 90.0),
    ];
    for backend in backends().iter() {
        let mut spec = spec(Some(dvec2(10.0, 48.0)), goal, 4.0);
        spec.curl.push(Curl::new(12.0, 0.3));
        let flow = solve(&spec, &land, backend);
        assert_drifters_arrive("a U", &flow, &land, (goal, 4.0), backend);

        let mut stepping = ParticleSpec::default();
        stepping.step = 0.5 / flow.max_speed();
        let mut particles =
            Particles::new(&stepping.starting_at(&starts), &flow, None, backend).unwrap();
        let mut arrived = [false; 4];
        for _ in 0..400 {
            particles.step(4).unwrap();
            for (position, arrived) in particles.positions().unwrap().iter().zip(&mut arrived) {
                assert!(!land.holds(position.truncate()), "{backend}: {position}");
                *arrived |= position.truncate().distance(goal) < 4.0;
            }
        }
        assert_eq!(arrived, [true; 4], "{backend}");
    }
}

#[test]
fn a_pond_with_no_way_out_is_finite_and_noted() {
    // A quarter of the water is behind a wall.
    let land = Land::new(65, |x, _| x == 16);
    for backend in backends().iter() {
        let flow = solve(&spec(None, dvec2(50.0, 30.0), 3.0), &land, backend);
        assert!(
            flow.sample(backend, flow.grid(), 0.0)
                .unwrap()
                .values()
                .iter()
                .all(|value| value.is_finite())
        );
        assert_eq!(
            flow.notes(),
            ["25.00% of the water, in 1 body, is cut off from every goal"]
        );
    }
}

#[test]
fn an_inlet_or_a_goal_on_land_is_refused_by_name() {
    let land = [Land::new(64, |x, _| x < 20).obstacle()];
    let wet = dvec2(40.0, 30.0);
    let dry = dvec2(8.0, 30.0);
    for (inlet, goal, message) in [
        (dry, wet, "flow.inlet[0]: is on land"),
        (wet, dry, "flow.goal[0]: is on land"),
        (wet, wet * 9.0, "flow.goal[0]: is outside"),
    ] {
        let error = Flow::new(
            &spec(Some(inlet), goal, 3.0),
            &land,
            &metre_grid(64, 64),
            0,
            &Backend::cpu(),
        )
        .unwrap_err();
        assert!(error.to_string().starts_with(message), "{error}");
    }
}
