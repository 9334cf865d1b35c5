//! Particles inside the caller's own wgpu frame.

use std::ops::Range;

use glam::DVec3;

use super::Resident;
use crate::clock::Clock;
use crate::gpu::{Dispatch, Gpu, GpuField};
use crate::particles::system::System;
use crate::particles::task::Task;
use crate::particles::{ParticleSpec, Vector};
use crate::{Flow, Ocean, Result, check};

/// Particles that are born, stepped and drawn on the GPU. Its calls record work and never wait or read
/// back; submit each encoder, and in order.
#[derive(Debug)]
pub struct GpuParticles {
    system: System,
    clock: Clock,
    resident: Resident,
}

impl GpuParticles {
    /// Uploads the flow, the emitters and, if the spec needs it, the ocean.
    ///
    /// # Errors
    /// As for [`Particles::new`](crate::particles::Particles::new).
    pub fn new(gpu: &Gpu, spec: &ParticleSpec, flow: &Flow, ocean: Option<&Ocean>) -> Result<Self> {
        let system = System::new(spec, flow, ocean)?;
        Ok(Self { resident: Resident::new(gpu, &system)?, system, clock: Clock::new(spec.step) })
    }

    /// Records `steps` steps, then fills [`GpuParticles::field`] with positions from `origin`, which
    /// may be the camera's.
    ///
    /// # Errors
    /// If the time would pass 10⁹ s, or the device fails.
    pub fn encode(&mut self, encoder: &mut wgpu::CommandEncoder, steps: u64, origin: DVec3) -> Result<()> {
        check::coordinates("origin", &origin.to_array())?;
        let mut dispatches = self.advance(steps)?;
        dispatches.extend(self.resident.report(&self.system, self.clock.step(), origin)?);
        self.field().gpu().record(&dispatches, encoder);
        Ok(())
    }

    /// As [`GpuParticles::encode`], for a frame of any length: see [`Particles::update`](crate::particles::Particles::update).
    ///
    /// # Errors
    /// As for those.
    pub fn update(&mut self, encoder: &mut wgpu::CommandEncoder, seconds: f64, origin: DVec3) -> Result<f64> {
        let steps = self.clock.accumulate(seconds)?;
        self.encode(encoder, steps, origin).map(|()| self.clock.lag())
    }

    /// Goes back to time zero, for emitters that have no given points.
    #[cfg(feature = "view")]
    pub(crate) fn restart(&mut self) {
        self.clock = Clock::new(self.system.step);
    }

    /// Records [`Particles::impulse`](crate::particles::Particles::impulse).
    ///
    /// # Errors
    /// As for that.
    pub fn impulse(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        rows: Range<usize>,
        velocity: impl Into<Vector>,
    ) -> Result<()> {
        let velocity = self.system.kick(&rows, velocity.into())?;
        let mut dispatches = self.advance(0)?;
        dispatches.extend(self.resident.dispatches(&self.system, Task::Kick(rows, velocity))?);
        self.field().gpu().record(&dispatches, encoder);
        Ok(())
    }

    /// A [`Particle`](crate::particles::Particle) in each row. Its buffers serve as instance buffers as they are.
    pub fn field(&self) -> &GpuField {
        &self.resident.field
    }

    /// As [`GpuField::use_buffer`], for that field.
    ///
    /// # Errors
    /// As for that.
    pub fn use_buffer(&mut self, buffer: &wgpu::Buffer) -> Result<()> {
        self.resident.field.use_buffer(buffer)
    }

    /// As [`Particles::dimensions`](crate::particles::Particles::dimensions).
    pub fn dimensions(&self) -> usize {
        self.system.space.dimensions
    }

    /// The time that the recorded steps reach, in seconds.
    pub fn time(&self) -> f64 {
        self.clock.time()
    }

    /// The work of `steps` steps.
    fn advance(&mut self, steps: u64) -> Result<Vec<Dispatch>> {
        let Self { system, clock, resident } = self;
        clock.plan(clock.next(steps)?, &|first| system.batch_end(first), |batch| resident.batch(system, batch))
    }
}
