//! Particles inside the caller's own wgpu frame.

use std::ops::Range;

use glam::DVec3;

use super::{Caller, Resident};
use crate::clock::Clock;
use crate::gpu::{Dispatch, Gpu, GpuField};
use crate::particles::events::Event;
use crate::particles::system::System;
use crate::particles::task::Task;
use crate::particles::{Burst, ParticleSpec, Vector};
use crate::{Flow, Ocean, Result, check};

/// Particles that are born, stepped and drawn on the GPU. Its calls record work and never wait or
/// read back; submit each encoder, and in order.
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
        Ok(Self {
            resident: Resident::new(gpu, &system, Caller::Frame)?,
            system,
            clock: Clock::new(spec.step),
        })
    }

    /// Records `steps` steps, then fills [`GpuParticles::field`] with positions from `origin`,
    /// which may be the camera's.
    ///
    /// # Errors
    /// If the time would pass 10⁹ s, or the device fails.
    pub fn encode(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        steps: u64,
        origin: DVec3,
    ) -> Result<()> {
        check::coordinates("origin", &origin.to_array())?;
        let mut dispatches = self.advance(steps)?;
        dispatches.extend(
            self.resident
                .report(&self.system, self.clock.step(), origin)?,
        );
        self.field().gpu().record(&dispatches, encoder);
        Ok(())
    }

    /// As [`GpuParticles::encode`], for a frame of any length: see
    /// [`Particles::update`](crate::particles::Particles::update).
    ///
    /// # Errors
    /// As for [`GpuParticles::encode`] and
    /// [`Particles::update`](crate::particles::Particles::update).
    pub fn update(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        seconds: f64,
        origin: DVec3,
    ) -> Result<f64> {
        let steps = self.clock.accumulate(seconds)?;
        self.encode(encoder, steps, origin)
            .map(|()| self.clock.lag())
    }

    /// Records [`Particles::impulse`](crate::particles::Particles::impulse).
    ///
    /// # Errors
    /// As for [`Particles::impulse`](crate::particles::Particles::impulse).
    pub fn impulse(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        rows: Range<usize>,
        velocity: impl Into<Vector>,
    ) -> Result<()> {
        let kick = self.system.kick(rows, velocity.into())?;
        self.start(encoder)?;
        self.record(encoder, Some(kick))
    }

    /// Records [`Particles::emit`](crate::Particles::emit).
    ///
    /// # Errors
    /// As for [`Particles::emit`](crate::Particles::emit).
    pub fn emit(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        emitter: usize,
        burst: &Burst,
    ) -> Result<()> {
        self.start(encoder)?;
        let event = self.system.emit(emitter, burst, self.clock.step())?;
        self.record(encoder, event)
    }

    /// Records [`Particles::move_emitter`](crate::Particles::move_emitter). Nothing is uploaded.
    ///
    /// # Errors
    /// As for [`Particles::move_emitter`](crate::Particles::move_emitter).
    pub fn move_emitter(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        emitter: usize,
        position: impl Into<Vector>,
    ) -> Result<()> {
        self.start(encoder)?;
        self.system.move_emitter(emitter, position.into())
    }

    /// Records [`Particles::set_flow`](crate::Particles::set_flow). Other numbers need no new
    /// pipeline.
    ///
    /// # Errors
    /// As for [`Particles::set_flow`](crate::Particles::set_flow).
    pub fn set_flow(&mut self, encoder: &mut wgpu::CommandEncoder, flow: &Flow) -> Result<()> {
        let (system, event) = self.system.in_flow(flow)?;
        self.start(encoder)?;
        self.resident.update_flow(&system)?;
        self.system = system;
        self.record(encoder, event)
    }

    /// Records [`Particles::set_ocean`](crate::Particles::set_ocean). Other numbers need no new
    /// pipeline.
    ///
    /// # Errors
    /// As for [`Particles::set_ocean`](crate::Particles::set_ocean).
    pub fn set_ocean(&mut self, encoder: &mut wgpu::CommandEncoder, ocean: &Ocean) -> Result<()> {
        let system = self.system.on_ocean(ocean)?;
        self.start(encoder)?;
        self.resident.update_ocean(&system)?;
        self.system = system;
        Ok(())
    }

    /// Records the making of a copy, which goes on exactly as this one does. Its field is filled by
    /// its next frame. If this one writes to a buffer of yours, so does the copy.
    ///
    /// # Errors
    /// If the device is out of memory.
    pub fn try_clone(&self, encoder: &mut wgpu::CommandEncoder) -> Result<Self> {
        Ok(Self {
            system: self.system.clone(),
            clock: self.clock,
            resident: self.resident.duplicate(encoder)?,
        })
    }

    /// Records a rollback to `saved`, in this one's own buffers.
    ///
    /// # Errors
    /// If the two are not copies of one original, or the device is out of memory.
    pub fn restore(&mut self, encoder: &mut wgpu::CommandEncoder, saved: &Self) -> Result<()> {
        self.resident
            .restore(encoder, &saved.resident, &saved.system)?;
        self.system = saved.system.clone();
        self.clock = saved.clock;
        Ok(())
    }

    /// A [`Particle`](crate::particles::Particle) in each row. Its buffers serve as instance
    /// buffers as they are.
    pub fn field(&self) -> &GpuField {
        &self.resident.field
    }

    /// As [`GpuField::use_buffer`], for that field.
    ///
    /// # Errors
    /// As for [`GpuField::use_buffer`].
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

    /// As [`Particles::positions`](crate::Particles::positions), once all recorded steps are submitted.
    pub(crate) async fn positions(&self) -> Result<Vec<DVec3>> {
        let bodies = self.resident.bodies().await?;
        Ok(self.system.positions(&bodies, self.clock.step()))
    }

    /// Records the births at time zero, if that is still to do. A change comes after them on every
    /// back end.
    fn start(&mut self, encoder: &mut wgpu::CommandEncoder) -> Result<()> {
        let dispatches = self.advance(0)?;
        self.field().gpu().record(&dispatches, encoder);
        Ok(())
    }

    fn record(&self, encoder: &mut wgpu::CommandEncoder, event: Option<Event>) -> Result<()> {
        let Some(event) = event else { return Ok(()) };
        self.field().gpu().record(
            &self.resident.dispatches(&self.system, Task::Event(event))?,
            encoder,
        );
        Ok(())
    }

    /// The work of `steps` steps.
    fn advance(&mut self, steps: u64) -> Result<Vec<Dispatch>> {
        let Self {
            system,
            clock,
            resident,
        } = self;
        clock.plan(
            clock.next(steps)?,
            &|first| system.batch_end(first),
            |batch| resident.batch(system, batch),
        )
    }
}
