//! Inertial particles, against closed forms.

use eddyline::glam::{DVec2, DVec3, dvec2, dvec3};
use eddyline::{Backend, Flow, Particle, Particles, State};

use crate::common::*;

const G: f64 = 9.81;
const FALLING: &str = "gravity = [0, -9.81, 0]";

/// In a volume. `scene` holds other tables, and `keys` and `emitter` are lists of keys.
fn inertial(scene: &str, keys: &str, emitter: &str, backend: &Backend) -> Particles {
    let grid = if scene.contains("grid") {
        ""
    } else {
        "grid.size = [4, 4, 4]"
    };
    let count = if emitter.contains("count") {
        ""
    } else {
        "count = 1,"
    };
    let flow = if scene.contains("flow") {
        ""
    } else {
        "flow = {}"
    };
    let text = format!(
        "{grid}\n{flow}\n{scene}\nparticles = {{ motion = 'inertial', {keys}, emitter = [{{ {count} {emitter} }}] }}"
    );
    recipe(&text).build_particles(backend).unwrap()
}

/// The first one's position and velocity at `time`, and the rest of it.
fn at(particles: &mut Particles, time: f64) -> (DVec3, DVec3, Particle) {
    particles.advance_to(time).unwrap();
    let first = particles.living().unwrap()[0];
    (
        particles.positions().unwrap()[0],
        first.velocity.as_dvec3(),
        first,
    )
}

#[test]
fn flight_and_drag_are_exact_at_any_step() {
    let launch = dvec3(3.0, 12.0, -1.0);
    let wind = dvec3(-2.0, 0.5, 4.0);
    let gravity = -G * DVec3::Y;
    for backend in backends().iter() {
        for (drag, step) in [
            (0.0, 0.5),
            (0.0, 0.01),
            (1e-3, 0.5),
            (0.7, 0.01),
            (0.7, 1.0),
            (30.0, 0.1),
            (1e5, 0.1),
        ] {
            let keys = format!("{FALLING}, drag = {drag}, step = {step}");
            let scene = "flow.uniform = [{ velocity = [-2, 0.5, 4] }]";
            let (position, velocity, seen) = at(
                &mut inertial(
                    scene,
                    &keys,
                    "point = [0, 0, 0], velocity = [3, 12, -1]",
                    backend,
                ),
                2.0,
            );
            let terminal = wind + gravity / drag;
            let memory = f64::exp(-2.0 * drag);
            let expected = match drag {
                0.0 => (2.0 * launch + 2.0 * gravity, launch + 2.0 * gravity),
                _ => (
                    2.0 * terminal + (launch - terminal) * (1.0 - memory) / drag,
                    terminal + (launch - terminal) * memory,
                ),
            };
            below(
                position
                    .distance(expected.0)
                    .max(velocity.distance(expected.1)),
                1e-4,
                format_args!("{backend}, {keys}"),
            );
            assert_eq!(
                seen.state,
                if expected.1.y > 0.0 {
                    State::Rising
                } else {
                    State::Falling
                }
            );
        }
    }
}

#[test]
fn each_integrator_has_its_order_with_inertia() {
    // A particle keeps to a ring if gravity, here absent, is all that it needs to turn. So the
    // judge is classical RK4 at a tiny step, on the vortex's formula.
    let wind = |at: DVec2| 3.0 * ((9.0 - at.length_squared()) / 8.0).powi(4) * at.perp();
    let slope = |[at, velocity]: [DVec2; 2]| [velocity, 2.0 * (wind(at) - velocity)];
    let along = |state: [DVec2; 2], slope: [DVec2; 2], dt: f64| {
        [state[0] + dt * slope[0], state[1] + dt * slope[1]]
    };
    let exact = (0..1000).fold([DVec2::X, DVec2::Y], |state, _| {
        let k1 = slope(state);
        let k2 = slope(along(state, k1, 5e-4));
        let k3 = slope(along(state, k2, 5e-4));
        [
            (k1, 1.0),
            (k2, 2.0),
            (k3, 2.0),
            (slope(along(state, k3, 1e-3)), 1.0),
        ]
        .into_iter()
        .fold(state, |sum, (k, weight)| along(sum, k, weight / 6e3))
    });
    for backend in backends().iter() {
        let error = |integrator: &str, steps: f64| {
            let scene = "grid.size = 4\nflow.vortex = [{ center = [0, 0], radius = 1, speed = 3 }]";
            let keys = format!(
                "drag = 2, integrator = '{integrator}', step = {}",
                steps.recip()
            );
            let (position, velocity, _) = at(
                &mut inertial(scene, &keys, "point = [1, 0], velocity = [0, 1]", backend),
                1.0,
            );
            position
                .truncate()
                .distance(exact[0])
                .hypot(velocity.truncate().distance(exact[1]))
        };
        for (integrator, steps, order) in [
            ("euler", 64.0, 1.0),
            ("midpoint", 32.0, 2.0),
            ("rk4", 8.0, 4.0),
        ] {
            let measured = (error(integrator, steps) / error(integrator, 2.0 * steps)).log2();
            below(
                (measured - order).abs(),
                0.25,
                format_args!("{backend}, {integrator}"),
            );
        }
    }
}

#[test]
fn a_metre_drop_rises_to_a_quarter_at_any_step_and_then_rests() {
    let impact = (2.0 / G).sqrt();
    let rebound = (2.0 * G).sqrt() / 2.0;
    let floors = [
        ("", "ground = 0,"),
        (
            "obstacle = [{ box = { min = [-2, -1, -2], max = [2, 0, 2] } }]",
            "",
        ),
        (
            "obstacle = [{ sphere = { center = [0, -2, 0], radius = 2 } }]",
            "",
        ),
    ];
    for backend in backends().iter() {
        for ((scene, ground), rate) in floors
            .into_iter()
            .flat_map(|floor| [(floor, 30.0), (floor, 240.0)])
        {
            let keys = format!("{FALLING}, {ground} bounce = 0.5, step = {}", 1.0 / rate);
            let mut ball = inertial(scene, &keys, "point = [0, 1, 0]", backend);
            let context = format!("{backend}, {scene}, {rate}");
            let (position, velocity, seen) = at(&mut ball, 0.6);
            let since = 0.6 - impact;
            below(
                (position.y - rebound * since + G * since * since / 2.0).abs(),
                1e-4,
                &context,
            );
            below(
                (position.y + velocity.y.powi(2) / (2.0 * G) - 0.25).abs(),
                1e-4,
                &context,
            );
            assert_eq!(seen.state, State::Rising);

            let rested = at(&mut ball, 1.5);
            let later = at(&mut ball, 2.5);
            assert_eq!(
                (rested, rested.1, rested.2.state),
                (later, DVec3::ZERO, State::Grounded),
                "{context}"
            );
            assert!((0.0..3e-5).contains(&rested.0.y), "{context}");
            ball.impulse(0..1, [0.0, 3.0, 0.0]).unwrap();
            below(
                (at(&mut ball, 2.8).0.y - (0.9 - G * 0.045)).abs(),
                1e-4,
                &context,
            );
        }
    }
}

#[test]
fn a_bounce_under_drag_is_timed_inside_the_step() {
    // With no gravity, x = v (1 − e^(−kt)) / k along the unfolded path, and the speed falls by k a
    // metre.
    let wall = "obstacle = [{ box = { min = [2, -9, -9], max = [3, 9, 9] } }]";
    let impact_speed = 10.0 - 3.0 * 2.0;
    let memory = (-3.0f64).exp() * 10.0 / impact_speed;
    for backend in backends().iter() {
        for step in [1.0, 0.01] {
            let keys = format!("drag = 3, bounce = 0.5, step = {step}");
            let (position, velocity, _) = at(
                &mut inertial(
                    wall,
                    &keys,
                    "point = [0, 0, 0], velocity = [10, 0, 0]",
                    backend,
                ),
                1.0,
            );
            below(
                worst([
                    position.x - 2.0 + 2.0 * (1.0 - memory) / 3.0,
                    velocity.x + 2.0 * memory,
                ]),
                1e-4,
                backend,
            );
        }
    }
}

#[test]
fn friction_stops_a_slide_where_coulomb_says_and_holds_on_a_gentle_slope() {
    for backend in backends().iter() {
        for step in [0.25, 1.0 / 240.0] {
            let keys = format!("{FALLING}, ground = 0, friction = 0.4, step = {step}");
            let (position, velocity, _) = at(
                &mut inertial(
                    "",
                    &keys,
                    "point = [0, 0, 0], velocity = [3, 0, 4]",
                    backend,
                ),
                2.0,
            );
            below(
                position.distance(dvec3(0.6, 0.0, 0.8) * 25.0 / (0.8 * G)),
                1e-4,
                backend,
            );
            assert_eq!(velocity, DVec3::ZERO);
        }
        for (friction, slid) in [(0.31, 0.0), (0.2, 0.5)] {
            let keys = format!("gravity = [3, -10, 0], ground = 0, friction = {friction}");
            below(
                (at(&mut inertial("", &keys, "point = [0, 0, 0]", backend), 1.0)
                    .0
                    .x
                    - slid)
                    .abs(),
                1e-5,
                backend,
            );
        }
    }
}

#[test]
fn a_slide_crosses_a_seam_and_falls_off_the_end() {
    let boxes = "obstacle = [{ box = { min = [-1, -1, -1], max = [1, 0, 1] } }, { box = { min = \
         [1, -1, -1], max = [2, 0, 1] } }]";
    let outline =
        "grid.size = 4\nobstacle = [{ polygon = [[-1, 0], [0.7, 0], [2, 0], [2, -1], [-1, -1]] }]";
    for backend in backends().iter() {
        for (scene, rest) in [(boxes, ", 0"), (outline, "")] {
            let keys = format!("gravity = [0, -9.81{rest}], step = 0.01");
            let mut puck = inertial(
                scene,
                &keys,
                &format!("point = [0, 1e-5{rest}], velocity = [2, 0{rest}]"),
                backend,
            );
            assert_eq!(at(&mut puck, 0.9).2.state, State::Grounded, "{backend}");
            let (position, velocity, seen) = at(&mut puck, 1.5);
            // Its support ends within a step of one second.
            assert!(
                (position.x - 3.0).abs() < 1e-4
                    && (-0.5 * G - 1e-3..-0.489 * G).contains(&velocity.y),
                "{backend}: {position} {velocity}"
            );
            assert_eq!(seen.state, State::Falling);
        }
    }
}

#[test]
fn a_heap_in_a_hollow_comes_to_rest_with_no_jitter() {
    let hollow = "obstacle = [{ sphere = { center = [1, 0, 0], radius = 1.2 } }, { sphere = { center = \
         [-0.5, 0, 0.87], radius = 1.2 } }, { sphere = { center = [-0.5, 0, -0.87], radius = \
         1.2 } }]";
    for backend in backends().iter() {
        for friction in [0.0, 0.3] {
            let keys =
                format!("{FALLING}, drag = 2, ground = -2, bounce = 0.3, friction = {friction}");
            let mut heap = inertial(
                hollow,
                &keys,
                "count = 40, sphere = { center = [0, 1.5, 0], radius = 0.3 }",
                backend,
            );
            heap.advance_to(8.0).unwrap();
            let rested = heap.living().unwrap();
            heap.advance_to(9.0).unwrap();
            assert_eq!(rested, heap.living().unwrap(), "{backend}, {friction}");
            assert!(
                rested.iter().all(|it| it.state == State::Grounded
                    && it.position.y > 0.6
                    && it.velocity.length() == 0.0),
                "{backend}: {rested:?}"
            );
        }
    }
}

#[test]
fn nothing_at_100_metres_a_second_passes_a_thin_wall_or_is_seen_inside_it() {
    let slab = "obstacle = [{ box = { min = [5, -500, -500], max = [5.01, 500, 500] } }]";
    let flat = "grid.size = 4\nobstacle = [{ rect = { min = [5, -500], max = [5.01, 500] } }]";
    for backend in backends().iter() {
        for (scene, keys, emitter) in [
            (
                slab,
                "bounce = 0.5",
                "box = { min = [-9, 0, 0], max = [4.99, 1, 1] }, velocity = [100, 0, 0]",
            ),
            (
                slab,
                "gravity = [0, -99, 0], ground = 0",
                "box = { min = [-9, 0, 0], max = [4.99, 0, 1] }, velocity = [100, 0, 0]",
            ),
            (
                flat,
                "bounce = 1",
                "rect = { min = [-9, 0], max = [4.99, 1] }, velocity = [100, 0]",
            ),
        ] {
            let mut shot = inertial(
                scene,
                &format!("step = {}, {keys}", 1.0 / 30.0),
                &format!("count = 500, spread = 30, {emitter}"),
                backend,
            );
            for _ in 0..10 {
                shot.step(1).unwrap();
                assert!(
                    channel(&shot.snapshot().unwrap(), 0)
                        .into_iter()
                        .all(|x| x < 5.0),
                    "{backend}, {keys}"
                );
            }
            assert!(
                shot.living().unwrap().iter().all(|it| it.velocity.x < 1e-3),
                "{backend}, {keys}: all have struck it"
            );
        }
    }
}

#[test]
fn a_long_run_in_a_maze_keeps_its_speed_and_stays_off_the_walls() {
    let land = Land::maze(65, 16, 1);
    let mut scene = recipe(
        "[particles]\nmotion = 'inertial'\nbounce = 1\n[[particles.emitter]]\ncount = 200\nspread = 60",
    );
    scene.particles.emitter[0].region =
        eddyline::Region::Shape(eddyline::Shape::circle([8.0, 8.0], 5.0));
    for backend in backends().iter() {
        let flow = Flow::new(
            &Default::default(),
            &[land.obstacle()],
            &metre_grid(65, 65),
            0,
            backend,
        )
        .unwrap();
        let mut balls = Particles::new(&scene.particles, &flow, None, backend).unwrap();
        let launched = balls.living().unwrap();
        let mut before = balls.positions().unwrap();
        for _ in 0..120 {
            balls.step(1).unwrap();
            for (from, to) in before.iter_mut().zip(balls.positions().unwrap()) {
                // The shore is a smooth line, which cuts a little off the texels' corners.
                let is_deep = |point: DVec3| {
                    [-0.3, 0.3].iter().all(|&by| {
                        land.holds(point.truncate() + by)
                            && land.holds(point.truncate() + dvec2(by, -by))
                    })
                };
                assert!(
                    !is_deep(to)
                        && to.truncate().cmpgt(DVec2::splat(0.9)).all()
                        && to.max_element() < 64.1,
                    "{backend}: {from} to {to}"
                );
                *from = to;
            }
        }
        let changes = launched
            .iter()
            .zip(balls.living().unwrap())
            .map(|(a, b)| f64::from(b.velocity.length() / a.velocity.length() - 1.0));
        below(worst(changes), 1e-4, backend);
    }
}

#[test]
fn the_speed_clamp_holds_within_the_step_and_the_edge_stops_it() {
    for backend in backends().iter() {
        let mut stone = inertial(
            "",
            &format!("{FALLING}, max_speed = 2, step = 0.1"),
            "point = [9, 9, 9], velocity = [0, -50, 0]",
            backend,
        );
        let (position, velocity, _) = at(&mut stone, 2.0);
        below(worst([position.y - 5.0, velocity.y + 2.0]), 1e-5, backend);
        let mut stone = inertial(
            "",
            &format!("{FALLING}, bounds = 'clamp'"),
            "point = [9, 1, 9], velocity = [1, 0, 0]",
            backend,
        );
        let (position, velocity, _) = at(&mut stone, 2.0);
        below(
            position
                .distance(dvec3(11.0, 0.0, 9.0))
                .max(velocity.distance(DVec3::X)),
            1e-5,
            backend,
        );
    }
}

#[test]
fn corks_land_on_the_ocean_ride_it_and_jump() {
    let sea =
        "grid.size = 4\nocean.gerstner = [{ wavelength = 20, amplitude = 0.5, direction = 30 }]";
    let ocean = recipe(sea).build_ocean().unwrap();
    let rain = "count = 150, box = { min = [0, -1, 0], max = [30, 4, 30] }";
    for backend in backends().iter() {
        let mut corks = inertial(
            sea,
            &format!("{FALLING}, ocean = 'float', bounce = 0.2, friction = 1"),
            rain,
            backend,
        );
        corks.advance_to(3.0).unwrap();
        let afloat = corks.living().unwrap();
        let below_them: Vec<_> = afloat
            .iter()
            .map(|it| dvec2(it.position.x.into(), it.position.z.into()))
            .collect();
        for (cork, water) in afloat
            .iter()
            .zip(ocean.query(&Backend::Reference, &below_them, 3.0).unwrap())
        {
            assert_eq!(cork.state, State::Floating, "{backend}");
            below(
                (cork.position.y - water.height)
                    .abs()
                    .max(cork.velocity.distance(water.velocity))
                    .into(),
                1e-4,
                backend,
            );
        }
        corks.impulse(7..9, [0.0, 6.0, 0.0]).unwrap();
        corks.advance_to(3.3).unwrap();
        let rising: Vec<_> = corks
            .living()
            .unwrap()
            .iter()
            .filter(|it| it.state == State::Rising)
            .map(|it| it.row)
            .collect();
        assert_eq!(rising, [7, 8], "{backend}");

        let mut drops = inertial(sea, &format!("{FALLING}, ocean = 'kill'"), rain, backend);
        drops.advance_to(1.0).unwrap();
        assert!(drops.living().unwrap().is_empty(), "{backend}");
        // On a flat sea, a bounce is the ground's.
        let mut ball = inertial(
            "ocean = {}",
            &format!("{FALLING}, ocean = 'float', bounce = 0.5, step = 0.1"),
            "point = [0, 1, 0]",
            backend,
        );
        let (position, velocity, _) = at(&mut ball, 0.6);
        below(
            (position.y + velocity.y.powi(2) / (2.0 * G) - 0.25).abs(),
            1e-4,
            backend,
        );
    }
}

#[test]
fn uneven_frames_threads_and_a_step_of_no_time_change_no_bit() {
    let bits = |particles: &Particles| {
        bytemuck::pod_collect_to_vec::<f32, u32>(particles.snapshot().unwrap().values())
    };
    let mut scene = example("bounce");
    scene.particles.emitter[0].rate = Some(900.0);
    scene
        .particles
        .impulse
        .push(eddyline::Impulse::new(1.7, [0.0, 3.0, 0.0]));
    for backend in backends().iter() {
        let alone = if let Backend::Cpu(cpu) = backend {
            Backend::Cpu(cpu.clone().with_threads(1).unwrap())
        } else {
            backend.clone()
        };
        let mut at_once = scene.build_particles(backend).unwrap();
        let mut by_frames = scene.build_particles(&alone).unwrap();
        let mut random = Random(4);
        at_once.advance_to(2.0).unwrap();
        let frames: Vec<_> = (0..70)
            .map(|frame| random.unit().powi(3) * f64::from(frame % 9))
            .collect();
        for frame in &frames {
            let lag = by_frames
                .update(2.0 * frame / frames.iter().sum::<f64>())
                .unwrap();
            assert!((0.0..1.0 / 60.0).contains(&lag));
        }
        assert!(
            by_frames.time() == 2.0 && bits(&at_once) == bits(&by_frames),
            "{backend}"
        );
    }
}
