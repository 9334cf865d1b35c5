//! What has a state on the GPU: a running river, and particles. They can outlive the layers that draw them.

use eddyline::{Gpu, GpuParticles, GpuRiver, ParticleSpec, Result, River};
use glam::{DVec3, Vec3Swizzles};

use super::model::Model;
use super::submit::submit;

/// A river's longer jump in time, in seconds, is made on the CPU, which stops exactly there.
const MAX_JUMP: f64 = 1.5;
/// The most particle steps in one submission, when a jump in time needs many.
const STEPS_AT_ONCE: u64 = 16;

pub struct Runs {
    pub river: Option<RiverRun>,
    pub particles: Option<ParticleRun>,
}

pub struct RiverRun {
    pub running: GpuRiver,
    /// At time zero, and where the last jump ended.
    pub start: River,
    pub on_cpu: River,
}

pub struct ParticleRun {
    pub running: GpuParticles,
    pub start: GpuParticles,
    spec: ParticleSpec,
    origin: DVec3,
}

impl Runs {
    pub fn new(gpu: &Gpu, model: &Model) -> Result<Self> {
        let river = model.river.as_ref().map(|it| RiverRun::new(gpu, it));
        Ok(Self {
            river: river.transpose()?,
            particles: ParticleRun::new(gpu, model)?,
        })
    }

    pub fn encode(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        time: f64,
    ) -> Result<()> {
        if let Some(river) = &mut self.river {
            river.encode(gpu, encoder, time)?;
        }
        if let Some(particles) = &mut self.particles {
            particles.encode(gpu, encoder, time)?;
        }
        Ok(())
    }
}

impl RiverRun {
    fn new(gpu: &Gpu, start: &River) -> Result<Self> {
        Ok(Self {
            running: GpuRiver::new(gpu, start)?,
            start: start.clone(),
            on_cpu: start.clone(),
        })
    }

    fn encode(&mut self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder, time: f64) -> Result<()> {
        if !(-1e-6..MAX_JUMP).contains(&(time - self.running.time())) {
            if time < self.on_cpu.time() {
                self.on_cpu = self.start.clone();
            }
            self.on_cpu.advance_to(time)?;
            let jumped = GpuRiver::new(gpu, &self.on_cpu)?;
            self.running.restore(encoder, &jumped)?;
        }
        let seconds = (time - self.running.time()).max(0.0);
        self.running.update(encoder, seconds)
    }
}

impl ParticleRun {
    fn new(gpu: &Gpu, model: &Model) -> Result<Option<Self>> {
        let Some((spec, flow)) = model.particles.as_ref().zip(model.flow.as_ref()) else {
            return Ok(None);
        };
        let running = GpuParticles::new(gpu, spec, flow, model.ocean.as_ref())?;
        let middle = model.middle();
        Ok(Some(Self {
            start: submit(gpu, |encoder| running.try_clone(encoder))?,
            running,
            spec: spec.clone(),
            origin: if model.is_flat() {
                middle.xzy()
            } else {
                middle
            },
        }))
    }

    fn steps_taken(&self) -> u64 {
        (self.running.time() / self.spec.step).round() as u64
    }

    fn encode(&mut self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder, time: f64) -> Result<()> {
        let wanted = self.spec.steps_to(time)?;
        // A run cannot go back, but it replays exactly.
        if wanted < self.steps_taken() {
            submit(gpu, |encoder| self.running.restore(encoder, &self.start))?;
        }
        while wanted - self.steps_taken() > STEPS_AT_ONCE {
            submit(gpu, |encoder| {
                self.running.encode(encoder, STEPS_AT_ONCE, self.origin)
            })?;
        }
        let steps = wanted - self.steps_taken();
        self.running.encode(encoder, steps, self.origin)
    }
}
