//! Walls where rounding, scale or the grid's edge make trouble.

use eddyline::glam::{DVec2, dvec2};
use eddyline::{Backend, Error, Flow, FlowSpec, Obstacle, Recipe, Shape, Uniform, Vortex};

use crate::common::*;

#[track_caller]
fn assert_back_ends_agree(recipe: &Recipe, name: &str) {
    let sample = |on: &Backend| {
        recipe
            .build_flow(on)
            .unwrap()
            .sample(on, &recipe.grid, 1.0)
            .unwrap()
    };
    let expected = sample(&Backend::Reference);
    let scale = worst(expected.values().iter().map(|&value| value.into()));
    for backend in backends().iter() {
        below(
            difference(&sample(backend), &expected) / scale,
            1e-4,
            format_args!("{name}, {backend}"),
        );
    }
}

#[test]
fn back_ends_agree_where_cell_centres_lie_on_a_wall() {
    let folder = Folder::with_inputs();
    assert_back_ends_agree(
        &Recipe::load(folder.path("edge.toml")).unwrap(),
        "edge.toml",
    );
    for scene in [
        "grid = { size = 64, extent = 25.6 }\nobstacle = [{ rect = { min = [5, 5], max = [15.4, 14.6] } }]",
        "grid = { size = [16, 16, 16], extent = 6.4 }\nobstacle = [{ box = { min = [1.4, 0.6, 1], max = [3.8, 4.2, 3.4] } }]",
    ] {
        assert_back_ends_agree(
            &recipe(&format!("{scene}\nflow.curl = [{{ scale = 4 }}]")),
            scene,
        );
    }
    // The shore of a mask twice as fine as the grid.
    let land = Land::new(64, |x, _| x < 21).obstacle();
    assert_back_ends_agree(
        &recipe("grid = { size = 32, extent = 25.6 }\nflow.curl = [{}]").with_obstacle(land),
        "a mask",
    );
}

#[test]
fn back_ends_agree_beside_shapes_far_larger_than_the_grid() {
    assert_back_ends_agree(
        &Recipe::load(Folder::with_inputs().path("bigcircle.toml")).unwrap(),
        "bigcircle.toml",
    );
    for scene in [
        "grid.size = 64\nobstacle = [{ polygon = [[-1e5, -70000], [1e5, 70100], [1e5, -2e5]] }, { circle = { center = [60, 200], radius = 9 } }]",
        "grid.size = [12, 24, 12]\nobstacle = [{ sphere = { center = [9000, -1e5, 0], radius = 100500 } }]",
        "grid.size = [12, 24, 12]\nobstacle = [{ box = { min = [-1e5, -2e5, -1e5], max = [70.3, 99.1, 1e5] } }]",
    ] {
        assert_back_ends_agree(&recipe(&format!("{scene}\nflow.curl = [{{}}]")), scene);
    }
}

#[test]
fn the_reference_solves_cells_a_thousand_times_longer_than_wide() {
    let recipe = Recipe::load(Folder::with_inputs().path("aniso.toml")).unwrap();
    let flow = recipe.build_flow(&Backend::Reference).unwrap();
    // 20 m²/s down a channel 10 m wide.
    below(
        f64::from(flow.velocity_at([2500.0, 4.0], 0.0).unwrap().x - 2.0).abs(),
        1e-3,
        "the speed",
    );
}

#[test]
fn thousands_of_circles_and_vortices_each_act_as_they_would_alone() {
    let grid = metre_grid(512, 512);
    let centers: Vec<_> = (0..2500)
        .map(|at| 10.0 * dvec2((at % 50).into(), (at / 50).into()) + 7.3)
        .collect();
    let cpu = Backend::cpu();
    let mut spec = FlowSpec::default();
    spec.vortex
        .extend(centers.iter().map(|&center| Vortex::new(center, 1.5, 2.0)));
    let flow = Flow::new(&spec, &[], &grid, 0, &cpu).unwrap();
    let rings: Vec<_> = centers
        .iter()
        .map(|center| center + 1.5 * DVec2::X)
        .collect();
    for backend in [&cpu, &Backend::Reference] {
        let peaks = vectors(&flow.sample(backend, &rings, 0.0).unwrap());
        below(
            worst(peaks.iter().map(|peak| peak.distance(2.0 * DVec2::Y))),
            1e-5,
            backend,
        );
    }

    let rocks: Vec<Obstacle> = centers
        .iter()
        .map(|&center| Shape::circle(center, 2.0).into())
        .collect();
    let flow = Flow::new(
        &FlowSpec::default().with_uniform(Uniform::new([1.0, 0.3])),
        &rocks,
        &grid,
        0,
        &cpu,
    )
    .unwrap();
    let field = flow.sample(&cpu, &grid, 0.0).unwrap();
    for (at, velocity) in vectors(&field).into_iter().enumerate() {
        let point = dvec2((at % 512) as f64, (at / 512) as f64) + 0.5;
        let nearest = 10.0
            * ((point - 7.3) / 10.0)
                .round()
                .clamp(DVec2::ZERO, DVec2::splat(49.0))
            + 7.3;
        assert_eq!(
            velocity == DVec2::ZERO,
            point.distance(nearest) < 2.0,
            "at {point}"
        );
    }
}

#[test]
fn no_drifter_leaves_by_a_closed_edge_and_inspect_sees_one_that_would() {
    let folder = Folder::with_inputs();
    let cpu = Backend::cpu();
    let texture = Texture::of(
        &Recipe::load(folder.path("slot.toml"))
            .unwrap()
            .build_flow(&cpu)
            .unwrap(),
        &cpu,
    );
    let land = folder.image("slot.png").to_luma8();
    for (x, y, _) in land.enumerate_pixels().filter(|texel| texel.2[0] == 0) {
        let start = dvec2(x.into(), y.into()) + 0.5;
        let is_inside =
            |point: DVec2| point.cmpge(DVec2::ZERO).all() && point.cmple(dvec2(16.0, 24.0)).all();
        assert!(
            texture.drift(start).take(600).all(is_inside),
            "from {start}"
        );
    }
    folder.run("flow slot.toml -o slot-flow.png");
    let scene = &folder.json("inspect slot-flow.png --recipe slot.toml --json")["scene"];
    assert_eq!(
        (
            scene["left_share"].as_f64(),
            scene["reached_share"].as_f64()
        ),
        (Some(0.0), Some(1.0))
    );

    folder.write("pond.toml", "flow.edges = 'closed'");
    folder.run("flow --size 16 --set flow.uniform.velocity=[1,0] -o drift.png");
    let scene = &folder.json("inspect drift.png --recipe pond.toml --json")["scene"];
    assert_eq!(scene["into_walls_share"].as_f64(), Some(0.25));
}

#[test]
fn the_grids_edge_never_puts_a_particle_in_a_solid() {
    let wrapping = String::from_utf8(Folder::with_inputs().read("wrap.toml")).unwrap();
    let thrown = wrapping.replace("[particles]", "[particles]\nmotion = 'inertial'")
        + "\nvelocity = [10, 0]";
    // It slides down the right edge, toward a rock that ends on that edge.
    let clamped = "grid = { size = 64, extent = 64 }\nobstacle = [{ rect = { min = [60, 20], max = [64.001, 40] } }]\n[particles]\nmotion = 'inertial'\nbounds = 'clamp'\ngravity = [9, 1]\nemitter = [{ count = 300 }]";
    let wall = Shape::rect([-1.0, 20.0], [10.0, 40.0]);
    for (scene, solid, least_moving) in [
        (&*wrapping, &wall, 290),
        (&thrown, &wall, 290),
        (clamped, &Shape::rect([60.0, 20.0], [64.001, 40.0]), 0),
    ] {
        for backend in backends().iter() {
            let mut particles = recipe(scene).build_particles(backend).unwrap();
            for half in 1..=16 {
                particles.advance_to(f64::from(half) / 2.0).unwrap();
                let positions = particles.positions().unwrap();
                assert!(
                    positions
                        .iter()
                        .all(|at| solid.signed_distance(at.truncate()) > 0.0),
                    "{backend}"
                );
            }
            let living = particles.living().unwrap();
            assert!(
                living.len() == 300
                    && living
                        .iter()
                        .filter(|it| it.velocity.length() > 1.0)
                        .count()
                        >= least_moving,
                "{backend}"
            );
        }
    }
}

#[test]
fn a_fall_past_the_range_of_fixed_point_is_right_or_refused() {
    let recipe = Recipe::load(Folder::with_inputs().path("fall.toml")).unwrap();
    for backend in backends().iter() {
        let mut particles = recipe.build_particles(backend).unwrap();
        for time in [20_000.0f64, 22_000.0] {
            particles.advance_to(time).unwrap();
            let exact = -9.81 * time * time / 2.0;
            if matches!(backend, Backend::Gpu(_)) && exact < -2.1e9 {
                assert!(
                    matches!(particles.positions(), Err(Error::Gpu(_)))
                        && particles.snapshot().is_err(),
                    "{backend}"
                );
            } else {
                below(
                    (particles.positions().unwrap()[0].y / exact - 1.0).abs(),
                    1e-4,
                    backend,
                );
            }
        }
    }
}
