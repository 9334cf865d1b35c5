//! Particles as fading trails, seen from above.

use glam::{DVec2, DVec3, Vec3, Vec3Swizzles, vec3};

use super::{Land, MOVING_SIDE, Reel, STILL_SIDE, canvas, gradient, paint};
use crate::{Backend, Flow, ParticleSpec, Particles, Result, Samples};

const GLOW: [Vec3; 4] = [vec3(0.02, 0.06, 0.14), vec3(0.08, 0.36, 0.60), vec3(0.45, 0.82, 0.90), vec3(1.0, 1.0, 0.95)];
const FRAMES: usize = 48;
/// Trails are drawn through this many positions a frame.
const LOOKS: usize = 3;

/// Follows an even share of the particles from time zero to `end`.
pub(crate) fn trails(spec: &ParticleSpec, flow: &Flow, starts: &Samples, end: f64, moving: bool) -> Result<Reel> {
    let (ground, dimensions) = (flow.grid().footprint(), flow.grid().dimensions());
    let canvas = canvas(&ground, if moving { MOVING_SIDE } else { STILL_SIDE })?;
    let land = Land::new(flow, &canvas)?;
    // More than this would hide one another's trails.
    let most = land.distance.texels.iter().filter(|&&distance| distance > 0.0).count() / 90 + 1;
    let shown = starts
        .positions()
        .step_by(starts.len().div_ceil(most).max(1))
        .flat_map(|point| point.to_array().into_iter().take(dimensions));
    let mut particles =
        Particles::new(spec, flow, Samples::of_coordinates(shown.collect(), dimensions), &Backend::cpu())?;
    let to_pixels = |point: DVec3| {
        let point = if ground.is_tiled() { flow.grid().wrap(point) } else { point };
        canvas.cells(if dimensions == 2 { point.xy() } else { point.xz() })
    };

    let (mut ink, mut frames) = (land.distance.map(|_| 0f32), Vec::new());
    let mut last: Vec<_> = particles.positions()?.into_iter().map(to_pixels).collect();
    for look in 1..=FRAMES * LOOKS {
        particles.advance_to(end * look as f64 / (FRAMES * LOOKS) as f64)?;
        ink.texels.iter_mut().for_each(|ink| *ink *= if moving { 0.95 } else { 0.985 });
        for (from, to) in last.iter_mut().zip(particles.positions()?.into_iter().map(to_pixels)) {
            // A longer jump is a wrap, and NaN is a particle that was killed.
            let dots = from.distance(to).ceil().max(1.0);
            for dot in (1..=dots as u32).take_while(|_| from.distance(to) < canvas.width() as f64 / 4.0) {
                let point = from.lerp(to, f64::from(dot) / dots) - 0.5;
                for corner in [DVec2::ZERO, DVec2::X, DVec2::Y, DVec2::ONE].map(|step| point.floor() + step) {
                    if corner.min_element() >= 0.0 && corner.cmplt(canvas.size().xy().as_dvec2()).all() {
                        let pixel = &mut ink[(corner.x as usize, corner.y as usize)];
                        *pixel = pixel.max((1.0 - point.distance(corner) / 1.2) as f32);
                    }
                }
            }
            *from = to;
        }
        if look == FRAMES * LOOKS || (moving && look % LOOKS == 0) {
            frames.push(paint(&canvas, |x, y| land.over(gradient(&GLOW, 1.2 * ink[(x, y)]), x, y)));
        }
    }
    Ok(Reel { frames, seconds_a_frame: (end / FRAMES as f64).clamp(0.04, 0.1) })
}
