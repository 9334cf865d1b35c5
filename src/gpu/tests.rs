//! What would cost time or lose the device on a real card, held to account by counting.

use glam::DVec3;

use super::{Counts, WORK_PER_SUBMISSION};
use crate::*;

fn square(side: u32) -> Grid {
    Grid::new([side; 2], [0.0; 2], [64.0; 2]).unwrap()
}

fn eddies(grid: &Grid) -> Flow {
    let spec = FlowSpec {
        curl: vec![Curl::default()],
        ..FlowSpec::default()
    };
    Flow::new(&spec, &[], grid, 0, &Backend::cpu()).unwrap()
}

fn small_spectrum(grid: &Grid) -> Ocean {
    let spectrum = Spectrum {
        resolution: 64,
        cascades: 1,
        ..Spectrum::default()
    };
    Ocean::new(
        &OceanSpec {
            spectrum: Some(spectrum),
            ..OceanSpec::default()
        },
        grid,
        0,
    )
    .unwrap()
}

fn afloat(emitter: Emitter) -> ParticleSpec {
    ParticleSpec {
        motion: Motion::Inertial,
        ocean: Splash::Float,
        emitter: vec![emitter],
        ..ParticleSpec::default()
    }
}

/// Submits what `record` records, as a game would, and says what that call alone asked of the
/// device.
fn frame(gpu: &Gpu, record: impl FnOnce(&mut wgpu::CommandEncoder)) -> Counts {
    gpu.submit(|encoder| gpu.counted(|| record(encoder)).1)
        .unwrap()
}

#[test]
fn a_run_of_frames_soon_makes_nothing_new_and_never_waits() {
    let gpu = Gpu::new().unwrap();
    let grid = square(8);
    let ocean = small_spectrum(&grid);
    let flow = eddies(&grid);
    let mut sea = GpuSea::new(&gpu, &ocean, &grid).unwrap();
    let wind = GpuFlow::new(&gpu, &flow).unwrap();
    let velocity = GpuField::new(&gpu, &grid, 2).unwrap();
    let spec = afloat(Emitter::stream(Region::Everywhere, 100.0, 0.1));
    let mut particles = GpuParticles::new(&gpu, &spec, &flow, Some(&ocean)).unwrap();
    for index in 0..40 {
        let time = f64::from(index) / 60.0;
        let counts = frame(&gpu, |encoder| {
            sea.encode(encoder, time).unwrap();
            wind.encode(encoder, &velocity, time).unwrap();
            particles.encode(encoder, 1, DVec3::ZERO).unwrap();
        });
        assert_eq!((counts.waits, counts.submissions, counts.passes), (0, 0, 3));
        // Each new bind group comes with new buffers.
        assert!(
            index < 3 || (counts.buffers, counts.pipelines) == (0, 0),
            "frame {index}: {counts:?}"
        );
    }
}

#[test]
fn particles_compile_nothing_once_they_are_made() {
    let gpu = Gpu::new().unwrap();
    let grid = square(8);
    let ocean = small_spectrum(&grid);
    let flow = eddies(&grid);
    let burst = Emitter::burst(Region::Everywhere, 100);
    let tracers = ParticleSpec {
        emitter: vec![burst.clone()],
        ..ParticleSpec::default()
    };
    for (spec, ocean) in [(tracers, None), (afloat(burst), Some(&ocean))] {
        let mut particles = GpuParticles::new(&gpu, &spec, &flow, ocean).unwrap();
        for steps in [0, 1, 1, 40] {
            let counts = frame(&gpu, |encoder| {
                particles.encode(encoder, steps, DVec3::ZERO).unwrap();
                assert_eq!(
                    particles.impulse(encoder, 0..5, [0.0, 1.0, 0.0]).is_ok(),
                    ocean.is_some()
                );
            });
            assert_eq!(counts.pipelines, 0);
        }
    }
}

#[test]
fn a_calm_sea_that_rises_and_jumps_compiles_nothing() {
    let gpu = Gpu::new().unwrap();
    let spec = OceanSpec {
        gerstner: vec![Gerstner::new(20.0, 0.01, 0.0)],
        ..OceanSpec::default()
    };
    let mut sea = GpuSea::new(
        &gpu,
        &Ocean::new(&spec, &square(8), 0).unwrap(),
        &square(1024),
    )
    .unwrap();
    for (amplitude, time) in [(0.01, 0.0), (3.0, 0.1), (3.0, 0.2), (3.0, 500.0)] {
        sea.set_amplitude(Layer::Gerstner(0), amplitude).unwrap();
        assert_eq!(
            frame(&gpu, |encoder| sea.encode(encoder, time).unwrap()).pipelines,
            0
        );
    }
}

#[test]
fn a_scene_whose_numbers_all_change_compiles_nothing_and_never_waits() {
    let gpu = Gpu::new().unwrap();
    let grid = square(32);
    let scene = |change: f64| {
        let layers = FlowSpec::default()
            .with_curl(Curl::new(16.0 + change, 1.0 + change).with_evolve(0.1 * change))
            .with_uniform(Uniform::new([change, 0.0]))
            .with_vortex(Vortex::new([9.0 + change, 9.0], 3.0, change));
        let rock = Shape::circle([30.0 + change, 30.0], 4.0 + change).into();
        let waves = OceanSpec::default()
            .with_gerstner(Gerstner::new(20.0 + change, 0.3 * change, 10.0 * change))
            .with_spectrum(
                Spectrum::from_height(1.0 + change, 5.0 + change)
                    .with_resolution(64)
                    .with_cascades(1),
            )
            .with_foam(Foam::default().with_lifetime(change));
        (
            Flow::new(&layers, &[rock], &grid, 0, &Backend::cpu()).unwrap(),
            Ocean::new(&waves, &grid, 0).unwrap(),
        )
    };
    let (flow, ocean) = scene(0.0);
    let mut sea = GpuSea::new(&gpu, &ocean, &grid).unwrap();
    let mut wind = GpuFlow::new(&gpu, &flow).unwrap();
    let velocity = GpuField::new(&gpu, &grid, 2).unwrap();
    let spec = afloat(Emitter::stream(
        Region::Point([5.0, 1.0, 5.0].into()),
        100.0,
        0.1,
    ))
    .with_emitter(Emitter::on_demand(Region::Point([0.0; 3].into()), 16).with_lifetime(1.0));
    let mut particles = GpuParticles::new(&gpu, &spec, &flow, Some(&ocean)).unwrap();
    frame(&gpu, |encoder| {
        wind.encode(encoder, &velocity, 0.0).unwrap()
    });
    for change in [1.0, 2.5, 0.0] {
        let (flow, ocean) = scene(change);
        let counts = frame(&gpu, |encoder| {
            sea.set_ocean(&ocean).unwrap();
            sea.encode(encoder, change).unwrap();
            wind.set_flow(&flow).unwrap();
            wind.encode(encoder, &velocity, change).unwrap();
            particles.set_flow(encoder, &flow).unwrap();
            particles.set_ocean(encoder, &ocean).unwrap();
            particles
                .move_emitter(encoder, 0, [change, 1.0, 5.0])
                .unwrap();
            particles
                .emit(encoder, 1, &Burst::new(4, [8.0, 2.0, change]))
                .unwrap();
            let saved = particles.try_clone(encoder).unwrap();
            particles.restore(encoder, &saved).unwrap();
            particles.encode(encoder, 2, DVec3::ZERO).unwrap();
        });
        assert_eq!((counts.pipelines, counts.waits), (0, 0), "at {change}");
    }
}

#[test]
fn a_long_catch_up_is_one_pass_and_a_blocking_one_seldom_waits() {
    let gpu = Gpu::new().unwrap();
    let grid = square(8);
    let swell = OceanSpec {
        gerstner: vec![Gerstner::new(20.0, 0.5, 0.0)],
        ..OceanSpec::default()
    };
    let ocean = Ocean::new(&swell, &grid, 0).unwrap();
    let flow = eddies(&grid);
    let spec = afloat(Emitter::burst(Region::Everywhere, 10));
    let mut recorded = GpuParticles::new(&gpu, &spec, &flow, Some(&ocean)).unwrap();
    let counts = frame(&gpu, |encoder| {
        recorded.encode(encoder, 2100, DVec3::ZERO).unwrap()
    });
    assert!(counts.passes == 1 && counts.dispatches > 2100, "{counts:?}");

    let mut blocking =
        Particles::new(&spec, &flow, Some(&ocean), &Backend::Gpu(gpu.clone())).unwrap();
    let counts = gpu.counted(|| blocking.step(2100).unwrap()).1;
    assert!(
        counts.waits == 1 && counts.passes == counts.submissions,
        "{counts:?}"
    );
    assert!(blocking.report().unwrap() == recorded.field().read().unwrap());
}

#[test]
fn a_jump_replays_its_foam_in_short_submissions_and_gets_the_same_bits() {
    let gpu = Gpu::new().unwrap();
    let grid = square(512);
    let waves = (0..16)
        .map(|index| Gerstner::new(9.0 + f64::from(index), 0.2, 20.0 * f64::from(index)))
        .collect();
    let ocean = Ocean::new(
        &OceanSpec {
            gerstner: waves,
            ..OceanSpec::default()
        },
        &grid,
        0,
    )
    .unwrap();
    let mut sea = GpuSea::new(&gpu, &ocean, &grid).unwrap();
    // All of a lifetime, back, and then half of one on. An earlier frame waits in the same encoder.
    for (earlier, time) in [
        (0.0, 100.0),
        (100.01, 7.0),
        (7.1, 7.1 + ocean.foam().lifetime / 2.0),
    ] {
        let mut counts = Counts::default();
        frame(&gpu, |encoder| {
            sea.encode(encoder, earlier).unwrap();
            counts = gpu.counted(|| sea.encode(encoder, time).unwrap()).1;
        });
        assert!(
            counts.work > WORK_PER_SUBMISSION && counts.waits == 0,
            "{counts:?}"
        );
        // The last pass is the caller's, and has the work of about one frame.
        assert!(
            counts.passes > counts.work.div_ceil(WORK_PER_SUBMISSION),
            "{counts:?}"
        );
        let expected = ocean
            .sample(&Backend::Gpu(gpu.clone()), &grid, time)
            .unwrap();
        assert!(expected.samples().any(|sample| sample[6] > 0.5));
        assert!(sea.field().read().unwrap() == expected, "at {time} s");
    }
}

#[test]
fn blocking_calls_reuse_their_staging_buffers_and_wait_once_a_part() {
    let gpu = Gpu::new().unwrap();
    let backend = Backend::Gpu(gpu.clone());
    let grid = square(1500);
    let swell = OceanSpec {
        gerstner: vec![Gerstner::new(20.0, 0.1, 0.0)],
        ..OceanSpec::default()
    };
    let mut sea = Sea::new(
        &Ocean::new(&swell, &grid, 0).unwrap(),
        &backend,
        &square(64),
    )
    .unwrap();
    let mut play = || sea.frames((0..10).map(f64::from), |_| Ok(())).unwrap();
    play();
    let counts = gpu.counted(play).1;
    // One more frame may be in flight than the first time, with its parameters.
    assert!(counts.waits == 10 && counts.buffers <= 4, "{counts:?}");

    let noise = Noise::new(&NoiseSpec::default(), &grid, 0).unwrap();
    let [first, second] =
        [(); 2].map(|()| gpu.counted(|| noise.sample(&backend, &grid).unwrap()).1);
    // Three bands. The first two have buffers of their own for values and for staging, and so does
    // the short last one.
    assert_eq!((second.waits, first.buffers - second.buffers), (3, 6));
}

#[test]
fn a_rivers_step_is_two_dispatches_and_waits_for_nothing() {
    let gpu = Gpu::new().unwrap();
    let spec = crate::RiverSpec::default().with_level(1.0).with_settle(0.0);
    let mut waiting =
        crate::River::new(&spec, &[], &square(48), &Backend::Gpu(gpu.clone())).unwrap();
    let counts = gpu.counted(|| waiting.step(300).unwrap()).1;
    assert_eq!((counts.dispatches, counts.waits), (600, 1));

    let mut recorded = crate::GpuRiver::new(&gpu, &waiting).unwrap();
    let counts = frame(&gpu, |encoder| {
        recorded.update(encoder, 1.0).unwrap();
        recorded
            .dig(encoder, &crate::Shape::circle([9.0, 9.0], 5.0), 1.0)
            .unwrap();
    });
    assert_eq!(
        (counts.waits, counts.submissions, counts.pipelines),
        (0, 0, 0)
    );
}
