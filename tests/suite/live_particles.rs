//! Particles that a game steers as they run, and copies of them.

use eddyline::glam::{DVec3, Vec3, dvec3};
use eddyline::*;

use crate::common::*;

fn drift(velocity: [f64; 2], obstacles: &[Obstacle]) -> Flow {
    let spec = FlowSpec::default().with_uniform(Uniform::new(velocity));
    Flow::new(&spec, obstacles, &metre_grid(64, 64), 1, &Backend::cpu()).unwrap()
}

fn still_air(obstacles: &[Obstacle]) -> Flow {
    let grid = Grid::volume([8; 3], [-32.0; 3], [64.0; 3]).unwrap();
    Flow::new(&FlowSpec::default(), obstacles, &grid, 1, &Backend::cpu()).unwrap()
}

fn at(point: impl Into<Vector>) -> Region {
    Region::Point(point.into())
}

fn of(emitter: Emitter) -> ParticleSpec {
    ParticleSpec::default()
        .with_step(0.125)
        .with_emitter(emitter)
}

/// Asserts that the living particles are at `expected`, in any order.
#[track_caller]
fn assert_at(particles: &Particles, expected: &[DVec3], backend: &Backend) {
    let mut positions = particles.positions().unwrap();
    positions.retain(|position| position.is_finite());
    assert_eq!(positions.len(), expected.len(), "{backend}: {positions:?}");
    for point in expected {
        let found = positions
            .iter()
            .position(|position| position.distance(*point) < 1e-4);
        positions.remove(
            found.unwrap_or_else(|| panic!("{backend}: no particle at {point} in {positions:?}")),
        );
    }
}

#[test]
fn tracers_keep_their_places_and_their_clock_in_a_new_flow() {
    for backend in backends().iter() {
        let spec = of(Emitter::burst(at([10.0, 10.0]), 1).with_lifetime(4.0));
        let mut particles = Particles::new(&spec, &drift([2.0, 0.0], &[]), None, backend).unwrap();
        particles.advance_to(1.5).unwrap();
        particles.set_flow(&drift([0.0, 3.0], &[])).unwrap();
        particles.advance_to(3.5).unwrap();
        assert_at(&particles, &[dvec3(13.0, 16.0, 0.0)], backend);
        particles.advance_to(4.25).unwrap();
        assert_at(&particles, &[], backend);
        assert!(
            particles
                .set_flow(&still_air(&[]))
                .unwrap_err()
                .to_string()
                .contains("must be 2D")
        );
    }
}

#[test]
fn bursts_come_where_and_when_they_are_asked_for_and_the_oldest_make_room() {
    for backend in backends().iter() {
        let spec = of(Emitter::on_demand(at([0.0, 0.0]), 4).with_lifetime(10.0));
        let mut particles = Particles::new(&spec, &drift([1.0, 0.0], &[]), None, backend).unwrap();
        particles
            .emit(0, &Burst::new(2, [20.0, 30.0]).with_time(3.0))
            .unwrap();
        particles.advance_to(1.0).unwrap();
        assert_at(&particles, &[], backend);
        particles.emit(0, &Burst::new(1, [5.0, 6.0])).unwrap();
        assert_at(&particles, &[dvec3(5.0, 6.0, 0.0)], backend);
        particles.advance_to(4.0).unwrap();
        assert_at(
            &particles,
            &[
                dvec3(8.0, 6.0, 0.0),
                dvec3(21.0, 30.0, 0.0),
                dvec3(21.0, 30.0, 0.0),
            ],
            backend,
        );
        particles.emit(0, &Burst::new(2, [40.0, 1.0])).unwrap();
        particles.advance_to(12.0).unwrap();
        assert_at(
            &particles,
            &[[dvec3(29.0, 30.0, 0.0); 2], [dvec3(48.0, 1.0, 0.0); 2]].concat(),
            backend,
        );
        particles.advance_to(13.5).unwrap();
        assert_at(&particles, &[dvec3(49.5, 1.0, 0.0); 2], backend);

        for (emitter, burst, cause) in [
            (1, Burst::new(1, [0.0, 0.0]), "only 1"),
            (0, Burst::new(5, [0.0, 0.0]), "count"),
            (0, Burst::new(1, [0.0, 0.0]).with_time(2.0), "is past"),
            (0, Burst::new(1, [f64::NAN, 0.0]), "position"),
            (
                0,
                Burst::new(1, [0.0, 0.0]).with_velocity([1.0, 0.0]),
                "tracer",
            ),
        ] {
            let error = particles.emit(emitter, &burst).unwrap_err().to_string();
            assert!(error.contains(cause), "{error}");
        }
    }
}

#[test]
fn a_thrown_burst_follows_its_parabola_from_its_own_moment() {
    let emitter = Emitter::on_demand(at([0.0, 0.0, 0.0]), 8).with_lifetime(5.0);
    let spec = of(emitter)
        .with_motion(Motion::Inertial)
        .with_gravity([0.0, -10.0, 0.0]);
    for backend in backends().iter() {
        let mut particles = Particles::new(&spec, &still_air(&[]), None, backend).unwrap();
        particles
            .emit(
                0,
                &Burst::new(1, [1.0, 2.0, 3.0])
                    .with_velocity([2.0, 8.0, 0.0])
                    .with_time(0.5),
            )
            .unwrap();
        particles.advance_to(2.0).unwrap();
        assert_at(
            &particles,
            &[dvec3(4.0, 2.0 + 8.0 * 1.5 - 5.0 * 1.5 * 1.5, 3.0)],
            backend,
        );
    }
}

#[test]
fn a_moved_emitter_leaves_its_earlier_particles_behind() {
    for backend in backends().iter() {
        let spec = of(Emitter::stream(
            Region::Shape(Shape::circle([10.0, 10.0], 1.0)),
            40.0,
            10.0,
        ));
        let mut particles = Particles::new(&spec, &drift([0.0, 0.0], &[]), None, backend).unwrap();
        particles.advance_to(1.0).unwrap();
        let before = particles.living().unwrap().len();
        particles.move_emitter(0, [50.0, 20.0]).unwrap();
        particles.advance_to(3.0).unwrap();
        let living = particles.living().unwrap();
        let near = |center: Vec3| {
            living
                .iter()
                .filter(|particle| particle.position.distance(center) < 1.001)
                .count()
        };
        assert_eq!(
            [
                near(Vec3::new(10.0, 10.0, 0.0)),
                near(Vec3::new(50.0, 20.0, 0.0))
            ],
            [before, 80],
            "{backend}"
        );
    }
}

#[test]
fn a_new_obstacle_pushes_out_the_particles_that_it_covers() {
    let ball = Obstacle::Sphere(math::Sphere::new([0.0; 3], 5.0));
    let rock: Obstacle = Shape::circle([30.0, 30.0], 5.0).into();
    for backend in backends().iter() {
        for (before, after, start, end) in [
            (
                drift([0.0; 2], &[]),
                drift([0.0; 2], std::slice::from_ref(&rock)),
                Vector::from([31.8, 32.4]),
                dvec3(33.0, 34.0, 0.0),
            ),
            (
                still_air(&[]),
                still_air(std::slice::from_ref(&ball)),
                Vector::from([0.0, 1.8, 2.4]),
                dvec3(0.0, 3.0, 4.0),
            ),
        ] {
            for motion in [Motion::Tracer, Motion::Inertial] {
                let spec = of(Emitter::burst(at(start), 1)).with_motion(motion);
                let mut particles = Particles::new(&spec, &before, None, backend).unwrap();
                particles.set_flow(&after).unwrap();
                below(
                    particles.positions().unwrap()[0].distance(end),
                    0.1,
                    format_args!("{backend}, {motion:?}"),
                );
            }
        }
    }
}

#[test]
fn floating_particles_ride_the_sea_that_they_are_given() {
    let sea = |amplitude| {
        let spec =
            OceanSpec::default().with_gerstner(Gerstner::new(40.0, amplitude, 0.0).with_chop(0.0));
        Ocean::new(&spec, &metre_grid(8, 8), 0).unwrap()
    };
    let spec = of(Emitter::burst(at([0.0, 0.5, 0.0]), 1))
        .with_motion(Motion::Inertial)
        .with_gravity([0.0, -10.0, 0.0])
        .with_ocean(Splash::Float);
    for backend in backends().iter() {
        let mut particles =
            Particles::new(&spec, &still_air(&[]), Some(&sea(0.01)), backend).unwrap();
        particles.advance_to(3.0).unwrap();
        particles.set_ocean(&sea(1.0)).unwrap();
        particles.advance_to(5.0).unwrap();
        let position = particles.positions().unwrap()[0];
        let water = sea(1.0)
            .query(
                &Backend::Reference,
                &[glam::dvec2(position.x, position.z)],
                5.0,
            )
            .unwrap()[0];
        assert!(water.height.abs() > 0.3, "{water:?}");
        below((position.y - f64::from(water.height)).abs(), 1e-3, backend);
    }
}

fn eddies(speed: f64, rock: f64) -> Flow {
    let spec = FlowSpec::default().with_curl(Curl::new(16.0, speed));
    Flow::new(
        &spec,
        &[Shape::circle([rock, 32.0], 5.0).into()],
        &metre_grid(64, 64),
        9,
        &Backend::cpu(),
    )
    .unwrap()
}

fn busy_scene() -> ParticleSpec {
    let spark = Region::Shape(Shape::circle([0.0, 0.0], 2.0));
    of(Emitter::stream(
        Region::Shape(Shape::circle([10.0, 10.0], 4.0)),
        50.0,
        2.0,
    ))
    .with_emitter(Emitter::on_demand(spark, 64).with_lifetime(3.0))
}

fn bits(field: &Field) -> Vec<u32> {
    field.values().iter().map(|value| value.to_bits()).collect()
}

#[test]
fn a_copy_goes_on_bit_for_bit_whatever_the_original_does() {
    let later = |particles: &mut Particles| {
        particles.update(0.7).unwrap();
        particles.set_flow(&eddies(2.0, 40.0)).unwrap();
        particles.emit(1, &Burst::new(30, [40.0, 40.0])).unwrap();
        particles.update(0.9).unwrap();
        bits(&particles.snapshot().unwrap())
    };
    for backend in backends().iter() {
        let mut particles =
            Particles::new(&busy_scene(), &eddies(1.0, 30.0), None, backend).unwrap();
        particles
            .emit(1, &Burst::new(20, [50.0, 20.0]).with_time(1.5))
            .unwrap();
        particles.move_emitter(0, [20.0, 50.0]).unwrap();
        particles.update(1.1).unwrap();
        let mut copy = particles.clone();
        let expected = later(&mut particles);
        particles.set_flow(&eddies(5.0, 20.0)).unwrap();
        particles.update(1.0).unwrap();
        assert!(
            later(&mut copy) == expected && copy.living().unwrap().len() > 140,
            "{backend}"
        );
    }
}

#[test]
fn changes_inside_a_frame_give_what_blocking_ones_do_and_roll_back() {
    let first = eddies(1.0, 30.0);
    let second = eddies(2.0, 14.0);
    let burst = Burst::new(30, [40.0, 40.0]);
    let mut expected = Particles::new(&busy_scene(), &first, None, &Backend::Reference).unwrap();
    expected.step(8).unwrap();
    expected.set_flow(&second).unwrap();
    expected.emit(1, &burst).unwrap();
    expected.move_emitter(0, [20.0, 50.0]).unwrap();
    expected.step(8).unwrap();
    let later = |particles: &mut GpuParticles, encoder: &mut wgpu::CommandEncoder| {
        particles.set_flow(encoder, &second).unwrap();
        particles.emit(encoder, 1, &burst).unwrap();
        particles.move_emitter(encoder, 0, [20.0, 50.0]).unwrap();
        particles.encode(encoder, 8, DVec3::ZERO).unwrap();
    };
    for gpu in gpus(&backends()) {
        let mut particles = GpuParticles::new(gpu, &busy_scene(), &first, None).unwrap();
        let mut saved = None;
        submit(gpu, |encoder| {
            particles.encode(encoder, 8, DVec3::ZERO).unwrap();
            saved = Some(particles.try_clone(encoder).unwrap());
            later(&mut particles, encoder);
        });
        let field = particles.field().read().unwrap();
        let rows: Vec<_> = field.samples().collect();
        for particle in expected.living().unwrap() {
            below(
                Vec3::from_slice(rows[particle.row])
                    .distance(particle.position)
                    .into(),
                1e-3,
                gpu,
            );
        }
        submit(gpu, |encoder| {
            particles.encode(encoder, 20, DVec3::ZERO).unwrap();
            particles.restore(encoder, saved.as_ref().unwrap()).unwrap();
            later(&mut particles, encoder);
        });
        assert!(
            bits(&particles.field().read().unwrap()) == bits(&field),
            "{gpu}"
        );
    }
}
