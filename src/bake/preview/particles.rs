//! Particles as soft discs of their own size and colour, with fading trails.

use glam::{DVec3, Vec2, Vec3, Vec3Swizzles, Vec4, vec3};

use super::stage::Stage;
use super::{Animation, MOVING_SIDE, STILL_SIDE, gradient};
use crate::math::{Box3, Plane, percentile, smoothstep};
use crate::{
    Backend, Emitter, Flow, Grid, Ocean, OverLife, Particle, ParticleSpec, Particles, Region, Result, Samples,
};

/// A white particle's trail cools through these.
const GLOW: [Vec3; 3] = [vec3(0.08, 0.36, 0.70), vec3(0.45, 0.82, 0.90), vec3(1.0, 1.0, 0.95)];
const FRAMES: usize = 60;
/// Trails are drawn through this many positions a frame.
const LOOKS: usize = 4;
const MOST_SHOWN: f64 = 30_000.0;

pub(crate) struct Scene<'a> {
    pub spec: &'a ParticleSpec,
    pub flow: &'a Flow,
    pub ocean: Option<&'a Ocean>,
}

/// Tracers on an upright sheet through the middle of `grid`, where they do not hide one another, and how many
/// seconds they take to show a volume's eddies.
pub(crate) fn sheet(flow: &Flow, grid: &Grid) -> (Emitter, f64) {
    let (middle, half) = (grid.origin() + grid.extent() / 2.0, (grid.extent() / 2.0).with_z(0.0));
    let span = grid.extent().max_element();
    let emitter = Emitter::burst(Region::Box(Box3::new(middle - half, middle + half)), 1800);
    (
        Emitter { size: OverLife::steady((span / 400.0).min(1e6)), ..emitter },
        (0.45 * span / flow.max_speed()).clamp(1e-3, 1e6),
    )
}

/// A volume's flow, by the trails of such a sheet.
pub(crate) fn volume(flow: &Flow, grid: &Grid, moving: bool) -> Result<Animation> {
    let (emitter, seconds) = sheet(flow, grid);
    let spec =
        ParticleSpec { emitter: vec![emitter], step: seconds / (FRAMES * LOOKS) as f64, ..ParticleSpec::default() };
    Scene { spec: &spec, flow, ocean: None }.trails(seconds, moving)
}

impl Scene<'_> {
    /// Follows an even share of the particles from time zero to `end`.
    pub(crate) fn trails(&self, end: f64, moving: bool) -> Result<Animation> {
        let (mut particles, side) = (self.at_most(MOST_SHOWN)?, if moving { MOVING_SIDE } else { STILL_SIDE });
        let is_flat = particles.dimensions() == 2;
        let mut stage = if is_flat { Stage::above(self, side)? } else { Stage::aside(self, side, self.bounds(end)?)? };
        // More trails than this would hide one another.
        let most_trails = stage.backdrop().texels.len() / if is_flat { 140 } else { 500 };
        // Later strokes are stronger, which is the same as fading the earlier ones.
        let strength = |look: usize| (look as f32 * if moving { 0.05 } else { 0.012 }).exp();
        let (mut ink, mut frames) = (stage.backdrop().map(|_| Vec4::ZERO), Vec::new());
        let mut last: Vec<Option<Particle>> = vec![None; particles.rows()];
        let stride = last.len().div_ceil(most_trails.max(1)).max(1);
        for look in 0..=FRAMES * LOOKS {
            let before = particles.time();
            particles.advance_to(end * look as f64 / (FRAMES * LOOKS) as f64)?;
            let (mut living, elapsed) = (particles.living()?, (particles.time() - before) as f32);
            let mut now = vec![None; last.len()];
            for to in living.iter().filter(|particle| particle.row % stride == 0) {
                // A longer jump is a wrap, or a new particle in the same row.
                let is_same = |from: &Particle| {
                    from.position.distance(to.position)
                        <= 1.5 * elapsed * (from.velocity.length() + to.velocity.length())
                };
                stroke(&mut ink, &stage, last[to.row].filter(is_same).unwrap_or(*to), *to, strength(look));
                now[to.row] = Some(*to);
            }
            last = now;
            if look == FRAMES * LOOKS || (moving && look > 0 && look % LOOKS == 0) {
                let backdrop = stage.paint(particles.time())?;
                let mut picture = backdrop.like(|x, y| {
                    let (color, cover) = (ink[(x, y)].truncate(), ink[(x, y)].w / strength(look));
                    let color = if color == Vec3::ONE { gradient(&GLOW, 1.3 * cover) } else { color };
                    backdrop[(x, y)].lerp(color, (1.6 * cover).min(1.0))
                });
                living.sort_by(|a, b| stage.project(b.position).0.z.total_cmp(&stage.project(a.position).0.z));
                living.iter().for_each(|particle| disc(&mut picture, &stage, particle));
                frames.push(picture.to_field(|color| color.to_array()));
            }
        }
        Ok(Animation { frames, seconds_per_frame: (end / FRAMES as f64).clamp(0.03, 0.1) })
    }

    /// The particles, thinned evenly to about `most`.
    fn at_most(&self, most: f64) -> Result<Particles> {
        let mut spec = self.spec.clone();
        let rows =
            |it: &Emitter| it.rate.map_or(it.count as f64, |rate| rate * it.lifetime.or(it.duration).unwrap_or(0.0));
        let share = (most / spec.emitter.iter().map(rows).sum::<f64>()).min(1.0);
        for emitter in &mut spec.emitter {
            (emitter.count, emitter.rate) =
                ((emitter.count as f64 * share).ceil() as u64, emitter.rate.map(|rate| rate * share));
            if let Region::Points(points) = &mut emitter.region {
                let kept = (0..emitter.count as usize)
                    .map(|index| points.position(index * points.len() / emitter.count as usize));
                let coordinates = kept.flat_map(|point| point.to_array().into_iter().take(points.dimensions));
                *points = Samples::of_coordinates(coordinates.collect(), points.dimensions);
            }
        }
        Particles::new(&spec, self.flow, self.ocean, &Backend::cpu())
    }

    /// The box that nearly all of them keep to.
    pub(crate) fn bounds(&self, end: f64) -> Result<[DVec3; 2]> {
        let (mut scouts, mut seen) = (self.at_most(MOST_SHOWN / 10.0)?, Vec::new());
        for frame in 0..=FRAMES {
            scouts.advance_to(end * frame as f64 / FRAMES as f64)?;
            seen.extend(scouts.living()?.iter().map(|particle| particle.position));
        }
        let corner = |share: f64| {
            Vec3::from([0, 1, 2].map(|axis| percentile(&mut seen.iter().map(|at| at[axis]).collect::<Vec<_>>(), share)))
                .as_dvec3()
        };
        let (low, high) = (corner(0.005), corner(0.995));
        let margin = (0.03 * low.distance(high)).max(0.05);
        Ok([low - margin, high + margin])
    }
}

/// The pixels within `radius` of `center` that nothing hides, with their distances from it.
fn around(stage: &Stage, center: Vec3, radius: f32) -> impl Iterator<Item = ((usize, usize), f32)> {
    let backdrop = stage.backdrop();
    // Casts saturate, which clips to the left and the top.
    let span = |center: f32, len: usize| (center - radius + 0.5) as usize..((center + radius + 0.5) as usize).min(len);
    let (columns, rows) = (span(center.x, backdrop.width), span(center.y, backdrop.height));
    let pixels = rows.flat_map(move |y| columns.clone().map(move |x| (x, y)));
    let shown = pixels.filter(move |&pixel| 0.0 < center.z && center.z < backdrop[pixel].0);
    shown.map(move |(x, y)| ((x, y), center.xy().distance(Vec2::new(x as f32, y as f32) + 0.5)))
}

fn stroke(ink: &mut Plane<Vec4>, stage: &Stage, from: Particle, to: Particle, strength: f32) {
    let (start, end) = (stage.project(from.position).0, stage.project(to.position).0);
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
    let (drawn, opacity) = (radius.max(0.7), particle.color.w * (radius / 0.7).min(1.0).powi(2));
    let color = if particle.color == Vec4::ONE { GLOW[2] } else { particle.color.truncate() };
    for (pixel, distance) in around(stage, center, drawn + 0.5) {
        let cover = smoothstep(drawn + 0.5, (drawn - 0.5) * particle.color.w, distance);
        picture[pixel] = picture[pixel].lerp(color, opacity * cover);
    }
}
