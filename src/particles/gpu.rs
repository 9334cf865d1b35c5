//! The host's side of `shaders/kernels/particles.wgsl`.

use glam::DVec3;

use super::{Bounds, Clock, ParticleSpec};
use crate::flow::Moment;
use crate::flow::gpu::Uploaded;
use crate::gpu::{Dispatch, Fixed, Gpu, GpuField, Job, Shader, from_fixed, shader, shader_struct};
use crate::{Field, Flow, Result, Samples, check};

pub(crate) static SHADER: Shader = shader!(
    "lib/fixed",
    "lib/perlin",
    "lib/flow",
    "lib/walls",
    "kernels/chunk",
    "kernels/octave",
    "kernels/flow_field",
    "kernels/particles"
);

/// A killed particle's x, as in the shader.
const DEAD: i64 = i64::MIN;

shader_struct!(Stepping {
    origin: Fixed,
    halves: [u32; 4],
    weights: [f32; 4],
    stages: u32,
    bounds: u32,
    dt: f32,
    skin: f32,
    dead: f32,
    _pad: [u32; 3],
});

/// Particles that live on the GPU, stepped inside the caller's own command encoder.
#[derive(Debug)]
pub struct GpuParticles {
    clock: Clock,
    resident: Resident,
}

impl GpuParticles {
    /// Uploads the flow, and particles at `starts`.
    ///
    /// # Errors
    /// As for [`Particles::new`](super::Particles::new).
    pub fn new<'a>(gpu: &Gpu, spec: &ParticleSpec, flow: &Flow, starts: impl Into<Samples<'a>>) -> Result<Self> {
        let starts = starts.into().into_points();
        Ok(Self { clock: Clock::new(spec, flow, &starts)?, resident: Resident::new(gpu, flow, &starts)? })
    }

    /// Records `steps` steps, then fills [`GpuParticles::field`] with positions from `origin`, which
    /// may be the camera's. Submit each encoder, and in order.
    ///
    /// # Errors
    /// If the time would pass 10⁹ s, or the device fails.
    pub fn encode(&mut self, encoder: &mut wgpu::CommandEncoder, steps: u64, origin: DVec3) -> Result<()> {
        check::coordinates("origin", &origin.to_array())?;
        self.clock.advance(steps, |clock, moments| {
            self.resident.steps(clock, moments).map(|work| Dispatch::record(&work, encoder))
        })?;
        Dispatch::record(&self.resident.report(&self.clock, origin)?, encoder);
        Ok(())
    }

    /// Each particle's position and then its velocity: four channels in 2D, six in 3D.
    pub fn field(&self) -> &GpuField {
        &self.resident.field
    }

    /// The time that the recorded steps reach, in seconds.
    pub fn time(&self) -> f64 {
        self.clock.time()
    }
}

/// The particles are the points of a field, which the kernel moves in place.
#[derive(Debug)]
pub(super) struct Resident {
    pub field: GpuField,
    flow: Uploaded,
}

impl Resident {
    pub(super) fn new(gpu: &Gpu, flow: &Flow, starts: &Samples) -> Result<Self> {
        Ok(Self { field: GpuField::new(gpu, starts, 2 * starts.dimensions)?, flow: Uploaded::new(gpu, &flow.0)? })
    }

    /// `moments` is the flow at each half step.
    pub(super) fn steps(&self, clock: &Clock, moments: &[Moment]) -> Result<Vec<Dispatch>> {
        let step = |moments| self.launch(clock, ["step_2d", "step_3d"], moments, DVec3::ZERO);
        Ok(moments.windows(3).step_by(2).map(step).collect::<Result<Vec<_>>>()?.concat())
    }

    fn report(&self, clock: &Clock, origin: DVec3) -> Result<Vec<Dispatch>> {
        self.launch(clock, ["report_2d", "report_3d"], &[clock.flow.0.at(clock.time())], origin)
    }

    fn launch(
        &self,
        clock: &Clock,
        entries: [&'static str; 2],
        moments: &[Moment],
        origin: DVec3,
    ) -> Result<Vec<Dispatch>> {
        let stages = clock.stages();
        let stage = |index: usize| stages.get(index).copied().unwrap_or_default();
        let stepping = self.field.gpu().uniform(&Stepping {
            origin: Fixed::new(origin),
            halves: [0, 1, 2, 3].map(|index| stage(index).0 as u32),
            weights: [0, 1, 2, 3].map(|index| stage(index).1),
            stages: stages.len() as u32,
            bounds: match clock.bounds {
                Bounds::None => 0,
                Bounds::Clamp => 1,
                Bounds::Wrap => 2,
                Bounds::Kill => 3,
            },
            dt: clock.step as f32,
            skin: clock.skin() as f32,
            dead: f32::NAN,
            _pad: [0; 3],
        })?;
        let (entry, work) = (entries[clock.flow.grid().dimensions() - 2], self.flow.work * (stages.len() as u64 + 1));
        self.field.dispatches(&Job {
            shader: &SHADER,
            entry,
            bindings: [self.flow.bindings(moments)?, vec![stepping]].concat(),
            work,
        })
    }

    pub(super) fn snapshot(&self, clock: &Clock) -> Result<Field> {
        self.field.gpu().run(&self.report(clock, DVec3::ZERO)?)?;
        self.field.read()
    }

    pub(super) fn positions(&self, dimensions: usize) -> Result<Vec<DVec3>> {
        let position = |point: &[i64]| {
            let axis = |axis: usize| point.get(axis).copied().map_or(0.0, from_fixed);
            if point[0] == DEAD { DVec3::NAN } else { DVec3::new(axis(0), axis(1), axis(2)) }
        };
        Ok(self.field.read_coordinates()?.chunks(dimensions).map(position).collect())
    }
}
