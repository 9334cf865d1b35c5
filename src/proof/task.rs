//! What a case computes, and the blocking calls that do it on any back end.

use glam::DVec3;

use super::Workload;
use crate::flow::solver::{self, System};
use crate::{
    Backend, Field, Flow, Grid, Noise, Obstacle, Ocean, ParticleSpec, Particles, Region, Result,
    River, RiverMap, RiverSpec, Samples, Sea,
};

/// A run of particles or of a river is a few steps, since a longer one is chaotic and proves nothing.
pub(super) const PARTICLE_STEPS: u64 = 2;
pub(super) const RIVER_STEPS: u64 = 12;
/// The seconds from one run to the next.
pub(super) const FRAME: f64 = 1.0 / 30.0;
pub(super) const QUERY_INTERVAL: f64 = 1.0 / 60.0;

/// A scene, and what to ask of it. An `f64` is the time.
pub(super) enum Task {
    Noise(Noise, Samples<'static>),
    Velocity(Flow, Samples<'static>, f64),
    Solve(System),
    Surface(Ocean, Samples<'static>, f64),
    /// Each run is at a new time, so each pays for its transforms.
    Queries(Ocean, Samples<'static>, f64),
    /// With the scene's origin.
    Particles(Box<ParticleSpec>, Flow, Option<Ocean>, DVec3),
    River(Box<RiverSpec>, Vec<Obstacle>, Grid),
    /// Noise whose WGSL has the first text replaced by the second.
    #[cfg(test)]
    Tampered(Noise, Samples<'static>, [&'static str; 2]),
}

impl Task {
    pub(super) fn on(self, backend: &Backend) -> Result<Box<dyn Workload>> {
        let on = backend.clone();
        Ok(match self {
            Self::Noise(noise, samples) => {
                filling(move |field| noise.sample_into(&on, &samples, field))
            }
            Self::Velocity(flow, samples, time) => {
                filling(move |field| flow.sample_into(&on, &samples, time, field))
            }
            Self::Solve(system) => filling(move |field| {
                *field = fluxes(&system, &solver::solve(&on, &system)?.0);
                Ok(())
            }),
            Self::Surface(ocean, samples, time) => Box::new(Playing {
                sea: Sea::new(&ocean, backend, samples)?,
                time,
            }),
            Self::Queries(ocean, points, mut time) => filling(move |field| {
                time += QUERY_INTERVAL;
                *field = ocean.query_field(&on, &points, time)?;
                Ok(())
            }),
            Self::Particles(spec, flow, ocean, origin) => {
                let particles = Particles::new(&spec, &flow, ocean.as_ref(), backend)?;
                let starts = starts(&spec, origin, particles.rows());
                Box::new(Stepping { particles, starts })
            }
            Self::River(spec, obstacles, grid) => {
                Box::new(Running(River::new(&spec, &obstacles, &grid, backend)?))
            }
            #[cfg(test)]
            Self::Tampered(noise, samples, edit) => {
                filling(move |field| super::tests::sample(&on, &noise, &samples, edit, field))
            }
        })
    }
}

/// A solve's result: the flux through each cell's east and south faces.
pub(super) fn fluxes(system: &System, pressure: &[f64]) -> Field {
    let len = system.rhs.len();
    let flux = |at: usize, step: usize, link: f32| {
        (pressure[at] - pressure[(at + step) % len]) as f32 * link
    };
    let faces = |at: usize| {
        [
            flux(at, 1, system.east[at]),
            flux(at, system.width, system.south[at]),
        ]
    };
    Field::of_samples(vec![len], (0..len).map(faces))
}

/// Where each row starts or, if that is random, the scene's origin.
pub(super) fn starts(spec: &ParticleSpec, origin: DVec3, rows: usize) -> Vec<DVec3> {
    match &spec.emitter[0].region {
        Region::Points(points) => points.positions().collect(),
        _ => vec![origin; rows],
    }
}

/// Particles' result: how far each has moved, which is the real test, then its size, velocity and colour.
pub(super) fn movements(report: &Field, positions: &[DVec3], starts: &[DVec3]) -> Result<Field> {
    let moved = positions.iter().zip(starts).map(|(now, start)| {
        if now.is_nan() {
            DVec3::ZERO
        } else {
            now - start
        }
    });
    let rows = moved
        .zip(report.samples())
        .flat_map(|(moved, row)| [&moved.as_vec3().to_array(), &row[3..7], &row[8..]].concat());
    Field::new(report.shape(), 11, rows.collect())
}

/// A river's result: the depth, and then the depth times the velocity and times the foam. Those of a film
/// alone would be for rounding to decide.
pub(super) fn discharges(water: &RiverMap) -> Field {
    water
        .field()
        .map(|it| [it[1], it[1] * it[2], it[1] * it[3], it[1] * it[4]])
}

/// Work that fills a field.
struct Filling<Fill>(Fill, Field);

impl<Fill: FnMut(&mut Field) -> Result<()>> Workload for Filling<Fill> {
    fn run(&mut self) -> Result<()> {
        (self.0)(&mut self.1)
    }

    fn result(&mut self) -> Result<Field> {
        Ok(self.1.clone())
    }
}

fn filling(fill: impl FnMut(&mut Field) -> Result<()> + 'static) -> Box<dyn Workload> {
    Box::new(Filling(fill, Field::default()))
}

struct Playing {
    sea: Sea,
    time: f64,
}

impl Workload for Playing {
    fn run(&mut self) -> Result<()> {
        self.time += FRAME;
        self.sea.frame(self.time).map(drop)
    }

    fn result(&mut self) -> Result<Field> {
        self.sea.frame(self.time).cloned()
    }
}

struct Stepping {
    particles: Particles,
    starts: Vec<DVec3>,
}

impl Workload for Stepping {
    fn run(&mut self) -> Result<()> {
        self.particles.step(PARTICLE_STEPS)
    }

    fn result(&mut self) -> Result<Field> {
        let report = self.particles.report()?;
        movements(&report, &self.particles.positions()?, &self.starts)
    }
}

struct Running(River);

impl Workload for Running {
    fn run(&mut self) -> Result<()> {
        self.0.step(RIVER_STEPS as usize)
    }

    fn result(&mut self) -> Result<Field> {
        self.0.snapshot().map(|water| discharges(&water))
    }
}
