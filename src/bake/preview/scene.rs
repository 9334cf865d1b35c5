//! Which particles a picture shows, and where they go.

use glam::{DVec3, Vec3};

use crate::math::{Box3, percentile};
use crate::{
    Backend, Emitter, Flow, Grid, Ocean, OverLife, ParticleSpec, Particles, Region, Result,
    Samples, Terrain,
};

/// The frames of a moving picture.
pub(super) const FRAMES: usize = 60;
pub(super) const MAX_SHOWN: f64 = 30_000.0;

pub(crate) struct Scene<'a> {
    pub spec: &'a ParticleSpec,
    pub flow: &'a Flow,
    pub ocean: Option<&'a Ocean>,
    pub terrain: Option<&'a Terrain>,
}

/// Tracers on an upright sheet through the middle of `grid`, where they do not hide one another,
/// and how many seconds they take to show a volume's eddies.
pub fn tracer_sheet(flow: &Flow, grid: &Grid) -> (Emitter, f64) {
    let middle = grid.origin() + grid.extent() / 2.0;
    let half = (grid.extent() / 2.0).with_z(0.0);
    let span = grid.extent().max_element();
    let emitter = Emitter::burst(Region::Box(Box3::new(middle - half, middle + half)), 1800);
    (
        Emitter {
            size: OverLife::steady((span / 400.0).min(1e6)),
            ..emitter
        },
        (0.45 * span / flow.max_speed()).clamp(1e-3, 1e6),
    )
}

/// The lowest and the highest corner of the box that nearly all the particles keep to until `end`,
/// for framing a camera.
///
/// # Errors
/// If the particles cannot be run.
pub fn particle_bounds(
    spec: &ParticleSpec,
    flow: &Flow,
    ocean: Option<&Ocean>,
    end: f64,
) -> Result<[DVec3; 2]> {
    Scene {
        spec,
        flow,
        ocean,
        terrain: None,
    }
    .bounds(end)
}

impl Scene<'_> {
    /// The particles, thinned evenly to about `most`.
    pub(super) fn thinned(&self, most: f64) -> Result<Particles> {
        let mut spec = self.spec.clone();
        let rows = |it: &Emitter| {
            it.rate.map_or(it.count as f64, |rate| {
                rate * it.lifetime.or(it.duration).unwrap_or(0.0)
            })
        };
        let share = (most / spec.emitter.iter().map(rows).sum::<f64>()).min(1.0);
        for emitter in &mut spec.emitter {
            emitter.count = (emitter.count as f64 * share).ceil() as u64;
            emitter.rate = emitter.rate.map(|rate| rate * share);
            if let Region::Points(points) = &mut emitter.region {
                let kept = (0..emitter.count as usize)
                    .map(|index| points.position(index * points.len() / emitter.count as usize));
                let coordinates =
                    kept.flat_map(|point| point.to_array().into_iter().take(points.dimensions));
                *points = Samples::of_coordinates(coordinates.collect(), points.dimensions);
            }
        }
        Particles::new(&spec, self.flow, self.ocean, &Backend::cpu())
    }

    /// The box that nearly all of them keep to.
    pub(super) fn bounds(&self, end: f64) -> Result<[DVec3; 2]> {
        let mut particles = self.thinned(MAX_SHOWN / 10.0)?;
        let mut seen = Vec::new();
        for frame in 0..=FRAMES {
            particles.advance_to(end * frame as f64 / FRAMES as f64)?;
            seen.extend(particles.living()?.iter().map(|particle| particle.position));
        }
        let corner = |share: f64| {
            Vec3::from([0, 1, 2].map(|axis| {
                percentile(
                    &mut seen.iter().map(|at| at[axis]).collect::<Vec<_>>(),
                    share,
                )
            }))
            .as_dvec3()
        };
        let low = corner(0.005);
        let high = corner(0.995);
        let margin = (0.03 * low.distance(high)).max(0.05);
        Ok([low - margin, high + margin])
    }
}
