//! Rivers in a game: changes as they run, a wgpu frame, and what rides on them.

use eddyline::glam::{DVec2, dvec2};
use eddyline::{
    Backend, Curl, FlowSpec, GpuRiver, Grid, Obstacle, River, RiverEdge, RiverEdges, RiverSource,
    RiverSpec, Shape, State, Uniform,
};

use crate::common::*;
use crate::rivers::*;

fn pond_grid() -> Grid {
    Grid::new([40, 24], [0.0; 2], [20.0, 12.0]).unwrap()
}

fn rock_at(x: f64) -> [Obstacle; 1] {
    [Shape::circle([x, 6.0], 2.0).into()]
}

#[test]
fn a_rock_that_moves_pushes_the_water_aside_and_none_is_lost() {
    let mut expected = None;
    for backend in backends().iter() {
        let mut pond = River::new(
            &tank().with_level(1.0),
            &rock_at(4.0),
            &pond_grid(),
            backend,
        )
        .unwrap();
        let volume = pond.snapshot().unwrap().volume();
        for frame in 1..=20 {
            pond.set_obstacles(&rock_at(4.0 + 0.15 * f64::from(frame)))
                .unwrap();
            pond.update(0.1).unwrap();
        }
        let [behind, inside, ahead] =
            [4.3, 7.0, 9.8].map(|x| pond.water_at([x, 6.0]).unwrap().depth);
        assert!(
            behind < 0.95 && inside == 0.0 && ahead > 1.05,
            "{backend}: {behind} {ahead}"
        );
        // All at once, and then twice with no step between.
        for x in [15.0, 11.0, 3.0] {
            pond.set_obstacles(&rock_at(x)).unwrap();
            pond.update(if x == 15.0 { 0.5 } else { 0.0 }).unwrap();
        }
        let water = water_at_time(&mut pond, 3.0);
        below((water.volume() / volume - 1.0).abs(), 1e-5, backend);
        let expected = expected.get_or_insert_with(|| water.clone());
        below(depth_difference(&water, expected), 1e-3, backend);
    }
}

#[test]
fn a_tap_an_edge_and_a_spade_work_as_it_runs() {
    let tap = |rate: f64| RiverSource::new(Shape::circle([4.0, 6.0], 1.0), rate);
    for backend in backends().iter() {
        let mut yard = river(&tank().with_source(tap(0.0)), &pond_grid(), backend);
        yard.dig(&Shape::rect([9.0, -1.0], [11.0, 13.0]), -3.0)
            .unwrap();
        assert_eq!(water_at_time(&mut yard, 1.0).volume(), 0.0);
        yard.set_sources(&[tap(10.0)]).unwrap();
        let early = water_at_time(&mut yard, 3.0).volume();
        let late = water_at_time(&mut yard, 7.0).volume();
        below((late - early - 40.0).abs(), 1e-3, backend);
        assert_eq!(
            yard.water_at([15.0, 6.0]).unwrap().depth,
            0.0,
            "behind the dam"
        );
        assert_eq!(yard.water_at([10.0, 6.0]).unwrap().height, 3.0);

        yard.set_sources(&[]).unwrap();
        yard.dig(&Shape::rect([9.0, 4.0], [11.0, 8.0]), 3.0)
            .unwrap();
        let breached = water_at_time(&mut yard, 12.0);
        assert!(
            breached.water_at([15.0, 6.0]).unwrap().depth > 0.02,
            "{backend}"
        );
        yard.set_edges(RiverEdges::default()).unwrap();
        assert!(
            water_at_time(&mut yard, 20.0).volume() < 0.8 * breached.volume(),
            "{backend}"
        );
    }
}

#[test]
fn a_refused_change_leaves_the_river_as_it_was_and_a_clone_goes_on_alike() {
    for backend in backends().iter() {
        let mut original = stream([48, 32], backend);
        original.advance_to(3.0).unwrap();
        let mut copy = original.clone();
        let outside = RiverSource::new(Shape::circle([-9.0, 0.0], 1.0), 1.0);
        mentions(
            &copy.set_sources(&[outside]).unwrap_err().to_string(),
            &["source[0]", "outside"],
        );
        assert!(copy.dig(&Shape::circle([1.0, 1.0], 1.0), f64::NAN).is_err());
        assert!(copy.advance_to(2.0).is_err() && copy.update(f64::NAN).is_err());
        assert!(copy.water_at([f64::NAN, 0.0]).is_err());
        let [original, copy] = [&mut original, &mut copy].map(|it| water_at_time(it, 5.0));
        assert!(original.field() == copy.field(), "{backend}");
    }
}

#[test]
fn the_surface_between_cells_is_level_up_to_the_bank() {
    let spec = tank()
        .with_terrain(raster(&pond_grid(), |at| 0.3 * at.x))
        .with_level(2.0);
    let lake = river(&spec, &pond_grid(), &Backend::cpu());
    for point in Random(3).ground(200, 0.25, 11.0) {
        let water = lake.water_at(point).unwrap();
        below(
            (f64::from(water.depth) - (2.0 - 0.3 * point.x).max(0.0)).abs(),
            1e-6,
            point,
        );
        below(
            (f64::from(water.height) - (0.3 * point.x).max(2.0)).abs(),
            1e-6,
            point,
        );
    }
    assert_eq!(lake.water_at([-0.1, 5.0]).unwrap().depth, 0.0);
}

#[test]
fn in_a_frame_it_is_the_same_water_and_can_be_changed_and_rolled_back() {
    for gpu in gpus(&backends()) {
        let mut waiting = stream([48, 32], &Backend::Gpu(gpu.clone()));
        waiting.advance_to(12.0).unwrap();
        let mut recorded = GpuRiver::new(gpu, &waiting).unwrap();
        let spring = [RiverSource::new(Shape::circle([30.0, 10.0], 1.0), 2.0)];
        let trench = Shape::circle([20.0, 18.0], 2.0);
        let mut saved = None;
        let play = |river: &mut GpuRiver| {
            // A change must not reach the frames that were recorded before it.
            submit(gpu, |encoder| {
                (0..5).for_each(|_| river.update(encoder, 0.1).unwrap());
                river.set_sources(encoder, &spring).unwrap();
                river.set_obstacles(encoder, &[]).unwrap();
                river.dig(encoder, &trench, 0.2).unwrap();
                (0..10).for_each(|_| river.update(encoder, 0.05).unwrap());
            });
            pollster::block_on(river.read_async()).unwrap()
        };
        submit(gpu, |encoder| saved = recorded.try_clone(encoder).ok());
        let first = play(&mut recorded);
        submit(gpu, |encoder| {
            recorded.restore(encoder, &saved.unwrap()).unwrap()
        });
        assert!(play(&mut recorded).field() == first.field(), "{gpu}");

        waiting.advance_to(12.5).unwrap();
        waiting.set_sources(&spring).unwrap();
        waiting.set_obstacles(&[]).unwrap();
        waiting.dig(&trench, 0.2).unwrap();
        below(
            difference(water_at_time(&mut waiting, 13.0).field(), first.field()),
            1e-5,
            gpu,
        );
    }
}

#[test]
fn a_frame_that_falls_behind_catches_up() {
    let backends = backends();
    let gpu = gpus(&backends).next().unwrap();
    let mut waiting = stream([48, 32], &Backend::Gpu(gpu.clone()));
    let mut recorded = GpuRiver::new(gpu, &waiting).unwrap();
    for seconds in [200.0, 0.0, 0.0, 0.0, 0.0] {
        submit(gpu, |encoder| recorded.update(encoder, seconds).unwrap());
        recorded.field().read().unwrap();
    }
    assert!(&recorded.field().read().unwrap() == water_at_time(&mut waiting, 200.0).field());
    let refusal = GpuRiver::new(&cramped(), &stream([300, 200], &Backend::cpu())).unwrap_err();
    mentions(&refusal.to_string(), &["use the CPU back end"]);
}

#[test]
fn as_a_flow_it_has_banks_and_takes_other_layers() {
    let cpu = Backend::cpu();
    let water = water_at_time(&mut stream([96, 64], &cpu), 30.0);
    let mut flow = water.flow(&FlowSpec::default(), 0, &cpu).unwrap();
    let velocity = vectors(&flow.sample(&cpu, water.grid(), 0.0).unwrap());
    for ((cell, velocity), at) in water
        .field()
        .samples()
        .zip(&velocity)
        .zip(centers(water.grid()))
    {
        match cell[1] {
            0.0 => assert_eq!(*velocity, DVec2::ZERO),
            // Beside the rock, what runs into it is turned.
            0.5.. if at.distance(dvec2(11.0, 23.0)) > 1.5 => below(
                velocity.distance(dvec2(cell[2].into(), cell[3].into())),
                1e-4,
                "mid-stream",
            ),
            _ => {}
        }
    }

    flow.set_layers(&FlowSpec::default().with_curl(Curl::new(3.0, 0.3)), &cpu)
        .unwrap();
    let swirling = vectors(&flow.sample(&cpu, water.grid(), 0.0).unwrap());
    let changes = || {
        swirling
            .iter()
            .zip(&velocity)
            .zip(channel(water.field(), 1))
    };
    assert!(changes().all(|((swirling, _), depth)| depth > 0.0 || *swirling == DVec2::ZERO));
    let deep = changes().filter(|it| it.1 > 0.5);
    let added = mean(deep.map(|((swirling, plain), _)| swirling.distance_squared(*plain))).sqrt();
    assert!((0.2..0.45).contains(&added), "{added}");
}

#[test]
fn a_drift_on_a_river_is_added_to_it() {
    let cpu = Backend::cpu();
    let edges = RiverEdges::all(WALLS)
        .with_left(RiverEdge::Discharge(6.0))
        .with_right(RiverEdge::Level(1.0));
    let spec = RiverSpec::default().with_roughness(0.005).with_edges(edges);
    let water = river(&spec, &pond_grid(), &cpu).mean().unwrap();
    let drift = FlowSpec::default().with_uniform(Uniform::new([0.25, 0.0]));
    let velocity = water
        .flow(&drift, 0, &cpu)
        .unwrap()
        .velocity_at([10.0, 6.0], 0.0)
        .unwrap();
    below(f64::from(velocity.x - 0.75).abs(), 0.005, "the sum");
}

const CANAL: &str = "grid = { size = [96, 32], extent = [48, 16] }
    [river]
    edges.left = { discharge = 4 }
    carve = [{ points = [[0, 8], [48, 8]], width = 6, depth = 1, height = [2.2, 2], bank = 1 }]
    [particles]
    motion = 'inertial'
    gravity = [0, -9.81, 0]
    friction = 5";

#[test]
fn particles_land_on_it_and_ride_it_or_land_on_its_banks() {
    let emitters =
        "emitter = [{ point = [5, 4, 8], count = 1 }, { point = [5, 9, 14], count = 1 }]";
    let scene = recipe(&format!("{CANAL}\nriver = 'float'\n{emitters}"));
    let water = scene.build_river(&Backend::cpu()).unwrap().mean().unwrap();
    let flow = water.flow(&scene.flow, 0, &Backend::cpu()).unwrap();
    for backend in backends().iter() {
        let mut particles =
            eddyline::Particles::new(&scene.particles, &flow, None, backend).unwrap();
        particles.advance_to(10.0).unwrap();
        let [leaf, stone] = particles.living().unwrap()[..] else {
            panic!("{backend} lost one");
        };
        let [under_leaf, under_stone] = [leaf, stone].map(|it| {
            water
                .water_at([it.position.x.into(), it.position.z.into()])
                .unwrap()
        });
        assert!(
            leaf.state == State::Floating && leaf.position.x > 12.0,
            "{backend}: {leaf:?}"
        );
        below(
            (leaf.position.y - under_leaf.height).abs().into(),
            1e-3,
            backend,
        );
        below(
            (leaf.velocity.x - under_leaf.velocity.x).abs().into(),
            1e-2,
            backend,
        );
        assert!(
            stone.state == State::Grounded && under_stone.depth == 0.0,
            "{backend}: {stone:?}"
        );
        below(
            (stone.position.y - under_stone.height).abs().into(),
            1e-3,
            backend,
        );
    }

    // With no sea, the older key means the river.
    let sinking = recipe(&format!("{CANAL}\nocean = 'kill'\n{emitters}"));
    let mut particles = sinking.build_particles(&Backend::cpu()).unwrap();
    particles.advance_to(3.0).unwrap();
    assert_eq!(
        particles
            .living()
            .unwrap()
            .iter()
            .map(|it| it.row)
            .collect::<Vec<_>>(),
        [1]
    );
}

#[test]
fn tracers_start_in_the_water_and_stay_there() {
    let cpu = Backend::cpu();
    let water = water_at_time(&mut stream([96, 64], &cpu), 30.0);
    let flow = water
        .flow(&FlowSpec::default().with_curl(Curl::new(3.0, 0.3)), 1, &cpu)
        .unwrap();
    let spec = recipe("particles = { bounds = 'kill', emitter = [{ count = 2000 }] }").particles;
    let mut tracers = eddyline::Particles::new(&spec, &flow, None, &cpu).unwrap();
    tracers.advance_to(6.0).unwrap();
    let living = tracers.living().unwrap();
    assert!((800..1900).contains(&living.len()), "{}", living.len());
    for tracer in living {
        let at = tracer.position.truncate().as_dvec2();
        let near = [DVec2::X, DVec2::Y, DVec2::NEG_X, DVec2::NEG_Y].map(|step| at + 0.5 * step);
        assert!(
            near.iter()
                .any(|&point| water.water_at(point).unwrap().depth > 0.0),
            "{at}"
        );
    }
}
