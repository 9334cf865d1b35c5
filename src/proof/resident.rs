//! A task on a GPU that is awaited and never blocked on, as a browser's must be. It makes the calls of a
//! game's frame.

use glam::DVec3;

use super::task::{self, FRAME, PARTICLE_STEPS, QUERY_INTERVAL, RIVER_STEPS, Task};
use crate::flow::solver::{self, System};
use crate::{
    Backend, Field, Gpu, GpuField, GpuFlow, GpuParticles, GpuRiver, GpuSea, Noise, Result, River,
    Water,
};

/// An `f64` is the time or, for a river, the seconds of a run.
pub(super) enum Resident {
    Noise(Noise, GpuField),
    Velocity(GpuFlow, GpuField, f64),
    /// With the last pressure.
    Solve(System, Vec<f64>),
    Surface(Box<GpuSea>, f64),
    Queries(Box<GpuSea>, GpuField, f64),
    /// With where each starts.
    Particles(Box<GpuParticles>, Vec<DVec3>),
    River(Box<GpuRiver>, f64),
}

impl Resident {
    pub(super) fn new(gpu: &Gpu, task: Task) -> Result<Self> {
        Ok(match task {
            Task::Noise(noise, samples) => {
                let field = GpuField::new(gpu, &samples, noise.channels())?;
                Self::Noise(noise, field)
            }
            Task::Velocity(flow, samples, time) => {
                let field = GpuField::new(gpu, &samples, flow.grid().dimensions())?;
                Self::Velocity(GpuFlow::new(gpu, &flow)?, field, time)
            }
            Task::Solve(system) => Self::Solve(system, Vec::new()),
            Task::Surface(ocean, samples, time) => {
                Self::Surface(GpuSea::new(gpu, &ocean, samples)?.into(), time)
            }
            Task::Queries(ocean, points, time) => {
                let sea = GpuSea::new(gpu, &ocean, &[points.position(0).truncate()])?;
                let field = GpuField::new(gpu, &points, Water::CHANNELS)?;
                Self::Queries(sea.into(), field, time)
            }
            Task::Particles(spec, flow, ocean, origin) => {
                let particles = GpuParticles::new(gpu, &spec, &flow, ocean.as_ref())?;
                let starts = task::starts(&spec, origin, particles.field().len());
                Self::Particles(particles.into(), starts)
            }
            Task::River(spec, obstacles, grid) => {
                let mut river = River::new(&spec, &obstacles, &grid, &Backend::cpu())?;
                let resident = GpuRiver::new(gpu, &river)?;
                // A frame is a time, and not a count of steps.
                river.step(RIVER_STEPS as usize)?;
                Self::River(resident.into(), river.time())
            }
            #[cfg(test)]
            Task::Tampered(..) => unreachable!("only blocking calls are tampered with"),
        })
    }

    /// Submits one run. It may end later.
    pub(super) async fn start(&mut self, gpu: &Gpu) -> Result<()> {
        if let Self::Solve(system, pressure) = self {
            let mut solve = solver::start(gpu, system)?;
            while !solve.is_over() {
                gpu.send(|encoder| solve.encode(encoder, u32::MAX))?.1?;
                gpu.finished().await?;
                solve.poll(system)?;
            }
            *pressure = solve.into_solution()?.0;
            return Ok(());
        }
        gpu.send(|encoder| self.encode(encoder))?.1
    }

    fn encode(&mut self, encoder: &mut wgpu::CommandEncoder) -> Result<()> {
        match self {
            Self::Noise(noise, field) => noise.encode(encoder, field),
            Self::Velocity(flow, field, time) => flow.encode(encoder, field, *time),
            Self::Solve(..) => Ok(()),
            Self::Surface(sea, time) => {
                *time += FRAME;
                sea.encode(encoder, *time)
            }
            Self::Queries(sea, field, time) => {
                *time += QUERY_INTERVAL;
                sea.encode_query(encoder, field, *time)
            }
            Self::Particles(particles, _) => particles.encode(encoder, PARTICLE_STEPS, DVec3::ZERO),
            Self::River(river, seconds) => river.update(encoder, *seconds),
        }
    }

    /// The field that a blocking run would read back.
    pub(super) fn output(&self) -> Option<&GpuField> {
        match self {
            Self::Noise(_, field) | Self::Velocity(_, field, _) | Self::Queries(_, field, _) => {
                Some(field)
            }
            Self::Surface(sea, _) => Some(sea.field()),
            Self::Solve(..) | Self::Particles(..) | Self::River(..) => None,
        }
    }

    pub(super) async fn result(&self) -> Result<Field> {
        match self {
            Self::Noise(_, field) | Self::Velocity(_, field, _) | Self::Queries(_, field, _) => {
                field.read_async().await
            }
            Self::Surface(sea, _) => sea.field().read_async().await,
            Self::Solve(system, pressure) => Ok(task::fluxes(system, pressure)),
            Self::Particles(particles, starts) => {
                let report = particles.field().read_async().await?;
                task::movements(&report, &particles.positions().await?, starts)
            }
            Self::River(river, _) => Ok(task::discharges(&river.read_async().await?)),
        }
    }
}
