//! Particles as soft discs of their own size and colour, with fading trails.

use glam::{Vec2, Vec3, Vec3Swizzles, Vec4, vec3};

use super::scene::{FRAMES, MAX_SHOWN, Scene, tracer_sheet};
use super::stage::Stage;
use super::{Animation, MOVING_SIDE, STILL_SIDE, gradient};
use crate::math::{Plane, smoothstep};
use crate::{Flow, Grid, Particle, ParticleSpec, Result, Terrain};

/// A white particle's trail cools through these.
const GLOW: [Vec3; 3] = [
    vec3(0.08, 0.36, 0.70),
    vec3(0.45, 0.82, 0.90),
    vec3(1.0, 1.0, 0.95),
];
/// Trails are drawn through this many positions a frame.
const SAMPLES_PER_FRAME: usize = 4;

/// A volume's flow, by the trails of a sheet of tracers.
pub(crate) fn volume(
    flow: &Flow,
    terrain: Option<&Terrain>,
    grid: &Grid,
    moving: bool,
) -> Result<Animation> {
    let (emitter, seconds) = tracer_sheet(flow, grid);
    let spec = ParticleSpec {
        emitter: vec![emitter],
        step: seconds / (FRAMES * SAMPLES_PER_FRAME) as f64,
        ..ParticleSpec::default()
    };
    Scene {
        spec: &spec,
        flow,
        ocean: None,
        terrain,
    }
    .trails(seconds, moving)
}

impl Scene<'_> {
    /// Follows an even share of the particles from time zero to `end`.
    pub(crate) fn trails(&self, end: f64, moving: bool) -> Result<Animation> {
        let mut particles = self.thinned(MAX_SHOWN)?;
        let side = if moving { MOVING_SIDE } else { STILL_SIDE };
        let is_flat = particles.dimensions() == 2;
        let mut stage = if is_flat {
            Stage::above(self, side)?
        } else {
            Stage::aside(self, side, self.bounds(end)?)?
        };
        // More trails than this would hide one another.
        let max_trails = stage.backdrop().texels.len() / if is_flat { 140 } else { 500 };
        // Later strokes are stronger, which is the same as fading the earlier ones.
        let strength = |sample: usize| (sample as f32 * if moving { 0.05 } else { 0.012 }).exp();
        let mut ink = stage.backdrop().map(|_| Vec4::ZERO);
        let mut frames = Vec::new();
        let mut last: Vec<Option<Particle>> = vec![None; particles.rows()];
        let stride = last.len().div_ceil(max_trails.max(1)).max(1);
        for sample in 0..=FRAMES * SAMPLES_PER_FRAME {
            let before = particles.time();
            particles.advance_to(end * sample as f64 / (FRAMES * SAMPLES_PER_FRAME) as f64)?;
            let mut living = particles.living()?;
            let elapsed = (particles.time() - before) as f32;
            let mut now = vec![None; last.len()];
            for to in living.iter().filter(|particle| particle.row % stride == 0) {
                // A longer jump is a wrap, or a new particle in the same row.
                let is_same = |from: &Particle| {
                    from.position.distance(to.position)
                        <= 1.5 * elapsed * (from.velocity.length() + to.velocity.length())
                };
                stroke(
                    &mut ink,
                    &stage,
                    last[to.row].filter(is_same).unwrap_or(*to),
                    *to,
                    strength(sample),
                );
                now[to.row] = Some(*to);
            }
            last = now;
            if sample == FRAMES * SAMPLES_PER_FRAME
                || (moving && sample > 0 && sample % SAMPLES_PER_FRAME == 0)
            {
                let backdrop = stage.paint(particles.time())?;
                let mut picture = backdrop.like(|x, y| {
                    let color = ink[(x, y)].truncate();
                    let cover = ink[(x, y)].w / strength(sample);
                    let color = if color == Vec3::ONE {
                        gradient(&GLOW, 1.3 * cover)
                    } else {
                        color
                    };
                    backdrop[(x, y)].lerp(color, (1.6 * cover).min(1.0))
                });
                living.sort_by(|a, b| {
                    stage
                        .project(b.position)
                        .0
                        .z
                        .total_cmp(&stage.project(a.position).0.z)
                });
                living
                    .iter()
                    .for_each(|particle| disc(&mut picture, &stage, particle));
                frames.push(picture.to_field(|color| color.to_array()));
            }
        }
        Ok(Animation {
            frames,
            seconds_per_frame: (end / FRAMES as f64).clamp(0.03, 0.1),
        })
    }
}

/// The pixels within `radius` of `center` that nothing hides, with their distances from it.
fn around(stage: &Stage, center: Vec3, radius: f32) -> impl Iterator<Item = ((usize, usize), f32)> {
    let backdrop = stage.backdrop();
    // Casts saturate, which clips to the left and the top.
    let span = |center: f32, len: usize| {
        (center - radius + 0.5) as usize..((center + radius + 0.5) as usize).min(len)
    };
    let columns = span(center.x, backdrop.width);
    let rows = span(center.y, backdrop.height);
    let pixels = rows.flat_map(move |y| columns.clone().map(move |x| (x, y)));
    let shown = pixels.filter(move |&pixel| 0.0 < center.z && center.z < backdrop[pixel].0);
    shown.map(move |(x, y)| {
        (
            (x, y),
            center.xy().distance(Vec2::new(x as f32, y as f32) + 0.5),
        )
    })
}

fn stroke(ink: &mut Plane<Vec4>, stage: &Stage, from: Particle, to: Particle, strength: f32) {
    let start = stage.project(from.position).0;
    let end = stage.project(to.position).0;
    let dots = start.xy().distance(end.xy()).ceil().max(1.0);
    let longest = ink.width as f32 / 4.0;
    for dot in (1..=dots as u32).take_while(|_| dots < longest) {
        for (pixel, distance) in around(stage, start.lerp(end, dot as f32 / dots), 1.2) {
            let cover = (1.0 - distance / 1.2) * to.color.w * strength;
            if cover > ink[pixel].w {
                ink[pixel] = to.color.with_w(cover);
            }
        }
    }
}

fn disc(picture: &mut Plane<Vec3>, stage: &Stage, particle: &Particle) {
    let (center, scale) = stage.project(particle.position);
    let radius = (particle.size * scale / 2.0).min(picture.width as f32 / 16.0);
    // An opaque one has a hard edge, and one smaller than a pixel is fainter.
    let drawn = radius.max(0.7);
    let opacity = particle.color.w * (radius / 0.7).min(1.0).powi(2);
    let color = if particle.color == Vec4::ONE {
        GLOW[2]
    } else {
        particle.color.truncate()
    };
    for (pixel, distance) in around(stage, center, drawn + 0.5) {
        let cover = smoothstep(drawn + 0.5, (drawn - 0.5) * particle.color.w, distance);
        picture[pixel] = picture[pixel].lerp(color, opacity * cover);
    }
}
