//! Floats a boat as a game server would, with no GPU:
//! `cargo run --example boat --no-default-features`.

use eddyline::glam::{DVec2, dvec2};
use eddyline::{Backend, Grid, Ocean, OceanSpec, Spectrum};

/// Buoyancy probes at the hull's corners, in metres: forward, then to starboard.
const PROBES: [DVec2; 4] = [
    dvec2(3.0, 1.2),
    dvec2(3.0, -1.2),
    dvec2(-3.0, 1.2),
    dvec2(-3.0, -1.2),
];
/// How deep the hull sits at rest, in metres.
const DRAFT: f64 = 0.5;
const STEP: f64 = 1.0 / 60.0;

fn main() -> eddyline::Result<()> {
    let mut spec = OceanSpec::default();
    spec.spectrum = Some(Spectrum::from_height(2.0, 8.0));
    let seen_by_players = Ocean::new(&spec, &Grid::new([1, 1], [0.0; 2], [1.0; 2])?, 7)?;
    // A 6 m hull does not feel ripples.
    let ocean = seen_by_players.without_waves_under(3.0)?;
    let backend = Backend::cpu();

    let mut position = dvec2(250_000.0, -80_000.0);
    let mut heave = f64::from(ocean.query(&backend, &[position], 0.0)?[0].height);
    let mut heave_rate = 0.0;
    // The deck's slope forward and to starboard.
    let mut tilt = DVec2::ZERO;
    let mut tilt_rate = DVec2::ZERO;
    for step in 0..=1200 {
        let time = f64::from(step) * STEP;
        let waters = ocean.query(&backend, &PROBES.map(|probe| position + probe), time)?;
        let mut lift = 0.0;
        let mut twist = DVec2::ZERO;
        for (probe, water) in PROBES.iter().zip(&waters) {
            let depth = (f64::from(water.height) - heave - tilt.dot(*probe) + DRAFT).max(0.0);
            let drag = if depth > 0.0 {
                3.0 * (f64::from(water.velocity.y) - heave_rate - tilt_rate.dot(*probe))
            } else {
                0.0
            };
            let push = (9.81 * depth / DRAFT + drag) / PROBES.len() as f64;
            lift += push;
            twist += push / probe;
        }
        heave_rate += (lift - 9.81) * STEP;
        tilt_rate += twist * STEP;
        heave += heave_rate * STEP;
        tilt += tilt_rate * STEP;
        position.x += 2.0 * STEP;

        if step % 30 == 0 {
            let [pitch, roll] = tilt.to_array().map(|slope| slope.atan().to_degrees());
            let sea = "~".repeat((20.0 + 10.0 * heave).max(0.0) as usize);
            println!(
                "{time:4.1} s  heave {heave:5.2} m  pitch {pitch:5.1}°  roll {roll:5.1}°  {sea}D"
            );
        }
    }
    Ok(())
}
