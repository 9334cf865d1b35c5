//! Running eddyline's kernels on Bevy's device, before each frame is drawn.

use std::pin::Pin;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use bevy::prelude::*;
use bevy::render::render_asset::RenderAssets;
use bevy::render::render_resource::{CommandEncoder, TextureView};
use bevy::render::renderer::{RenderDevice, RenderQueue};
use bevy::render::storage::{GpuShaderBuffer, ShaderBuffer};
use bevy::render::texture::GpuImage;
use bevy::render::{Extract, Render, RenderApp, RenderSystems};
use bevy::tasks::futures::now_or_never;
use eddyline::bake::scene::ParticleField;
use eddyline::glam::DVec3;
use eddyline::{
    Flow, Gpu, GpuField, GpuFlow, GpuParticles, GpuRiver, GpuSea, Grid, Ocean, Result, River,
    RiverMap, Samples,
};

use crate::WaterClock;

/// A river or particles take at most this long a stride, in seconds, so a clock that leaps cannot stall a frame.
const MAX_STRIDE: f64 = 1.0;

/// The work that keeps an entity's textures and buffers up to date.
#[derive(Component, Clone, Default)]
pub(crate) struct Kernels(pub Vec<Shared<Kernel>>);

/// A value that the main world and the render world both hold.
pub(crate) struct Shared<T>(Arc<Mutex<T>>);

impl<T> Shared<T> {
    pub(crate) fn new(value: T) -> Self {
        Self(Arc::new(Mutex::new(value)))
    }

    pub(crate) fn lock(&self) -> MutexGuard<'_, T> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<T> Clone for Shared<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

/// A running river's water, for what floats on it.
pub(crate) struct RiverReport {
    pub water: RiverMap,
    /// Whether to read it back again.
    pub is_wanted: bool,
}

/// What a kernel is made from, what it writes, and what it keeps on the GPU from its first frame on.
pub(crate) enum Kernel {
    Flow(Flow, Handle<Image>, Option<Box<(GpuFlow, GpuField)>>),
    River(Box<RiverKernel>),
    Sea(Box<SeaKernel>),
    Particles(Box<ParticleKernel>),
    /// Its error has been logged.
    Failed,
}

pub(crate) struct RiverKernel {
    pub start: River,
    /// The height and the depth, the flow map, and the foam.
    pub targets: [Handle<Image>; 3],
    pub full_speed: f64,
    pub report: Shared<RiverReport>,
    pub running: Option<GpuRiver>,
    pub reading: Option<Pin<Box<dyn Future<Output = Result<RiverMap>> + Send>>>,
}

pub(crate) struct SeaKernel {
    pub ocean: Ocean,
    pub lattice: Grid,
    /// The displacement, and then the normal and the foam.
    pub targets: [Handle<Image>; 2],
    pub running: Option<GpuSea>,
}

pub(crate) struct ParticleKernel {
    pub field: ParticleField,
    /// On the particles' own axes.
    pub origin: DVec3,
    pub target: Handle<ShaderBuffer>,
    pub running: Option<GpuParticles>,
}

/// What the render world has of the main one.
#[derive(Resource, Default)]
struct Extracted {
    time: f64,
    kernels: Vec<Shared<Kernel>>,
}

struct Frame<'a> {
    gpu: &'a Gpu,
    encoder: &'a mut CommandEncoder,
    time: f64,
    images: &'a RenderAssets<GpuImage>,
    buffers: &'a RenderAssets<GpuShaderBuffer>,
}

pub(crate) fn plugin(app: &mut App) {
    if let Some(render_app) = app.get_sub_app_mut(RenderApp) {
        render_app
            .init_resource::<Extracted>()
            .add_systems(ExtractSchedule, extract)
            .add_systems(Render, run.in_set(RenderSystems::PrepareResources));
    }
}

fn extract(
    mut extracted: ResMut<Extracted>,
    clock: Extract<Res<WaterClock>>,
    entities: Extract<Query<&Kernels>>,
) {
    extracted.time = clock.time;
    extracted.kernels = entities.iter().flat_map(|it| it.0.clone()).collect();
}

fn run(
    mut gpu: Local<Option<Gpu>>,
    extracted: Res<Extracted>,
    device: Res<RenderDevice>,
    queue: Res<RenderQueue>,
    images: Res<RenderAssets<GpuImage>>,
    buffers: Res<RenderAssets<GpuShaderBuffer>>,
) {
    let gpu = gpu.get_or_insert_with(|| Gpu::from_device(device.wgpu_device(), &queue));
    for kernel in &extracted.kernels {
        let mut kernel = kernel.lock();
        let mut encoder = device.create_command_encoder(&default());
        let recorded = kernel.record(&mut Frame {
            gpu,
            encoder: &mut encoder,
            time: extracted.time,
            images: &images,
            buffers: &buffers,
        });
        let done = recorded.and_then(|()| {
            queue.submit([encoder.finish()]);
            match &mut *kernel {
                Kernel::River(river) => river.read_back(),
                _ => Ok(()),
            }
        });
        if let Err(error) = done {
            error!("eddyline stopped a kernel: {error}");
            *kernel = Kernel::Failed;
        }
    }
}

impl Frame<'_> {
    /// `None` until Bevy has made them all.
    fn views<const N: usize>(&self, images: &[Handle<Image>; N]) -> Option<[TextureView; N]> {
        let views = images
            .iter()
            .map(|image| Some(self.images.get(image)?.texture_view.clone()));
        views.collect::<Option<Vec<_>>>()?.try_into().ok()
    }

    /// How far to go on from `time`, or `None` if the clock has been set back.
    fn stride_from(&self, time: f64) -> Option<f64> {
        let ahead = self.time.max(0.0) - time;
        (ahead > -MAX_STRIDE).then(|| ahead.clamp(0.0, MAX_STRIDE))
    }
}

impl Kernel {
    fn record(&mut self, frame: &mut Frame) -> Result<()> {
        match self {
            Self::Flow(flow, target, running) => {
                let Some([view]) = frame.views(std::array::from_ref(target)) else {
                    return Ok(());
                };
                let (kernel, field) = &**match running {
                    Some(running) => running,
                    None => {
                        let field = GpuField::new(frame.gpu, flow.grid(), 2)?;
                        running.insert((GpuFlow::new(frame.gpu, flow)?, field).into())
                    }
                };
                kernel.encode(frame.encoder, field, frame.time)?;
                field.write_texture(
                    frame.encoder,
                    &view,
                    0..2,
                    (0.5 / flow.max_speed()) as f32,
                    0.5,
                )
            }
            Self::River(river) => river.record(frame),
            Self::Sea(sea) => sea.record(frame),
            Self::Particles(particles) => particles.record(frame),
            Self::Failed => Ok(()),
        }
    }
}

impl RiverKernel {
    fn record(&mut self, frame: &mut Frame) -> Result<()> {
        let Some([surface, flow_map, foam]) = frame.views(&self.targets) else {
            return Ok(());
        };
        self.running
            .take_if(|river| frame.stride_from(river.time()).is_none());
        let river = match &mut self.running {
            Some(river) => river,
            empty => empty.insert(GpuRiver::new(frame.gpu, &self.start)?),
        };
        let stride = frame.stride_from(river.time()).unwrap_or(0.0);
        river.update(frame.encoder, stride)?;
        let field = river.field();
        field.write_texture(frame.encoder, &surface, 0..2, 1.0, 0.0)?;
        field.write_texture(
            frame.encoder,
            &flow_map,
            2..4,
            (0.5 / self.full_speed) as f32,
            0.5,
        )?;
        field.write_texture(frame.encoder, &foam, 4..5, 1.0, 0.0)
    }

    /// Takes the water that has arrived, and asks for more if it is wanted. It never waits.
    fn read_back(&mut self) -> Result<()> {
        let mut report = self.report.lock();
        if let Some(water) = self.reading.as_mut().and_then(now_or_never) {
            report.water = water?;
            self.reading = None;
        }
        if self.reading.is_none() && std::mem::take(&mut report.is_wanted) {
            self.reading = self
                .running
                .as_ref()
                .map(|river| Box::pin(river.read_async()) as _);
        }
        Ok(())
    }
}

impl SeaKernel {
    fn record(&mut self, frame: &mut Frame) -> Result<()> {
        let Some([displacement, detail]) = frame.views(&self.targets) else {
            return Ok(());
        };
        let sea = match &mut self.running {
            Some(sea) => sea,
            empty => empty.insert(GpuSea::new(
                frame.gpu,
                &self.ocean,
                Samples::corners(&self.lattice),
            )?),
        };
        sea.encode(frame.encoder, frame.time)?;
        sea.field()
            .write_texture(frame.encoder, &displacement, 0..3, 1.0, 0.0)?;
        sea.field()
            .write_texture(frame.encoder, &detail, 3..7, 1.0, 0.0)
    }
}

impl ParticleKernel {
    fn record(&mut self, frame: &mut Frame) -> Result<()> {
        let Some(target) = frame.buffers.get(&self.target) else {
            return Ok(());
        };
        let ParticleField {
            spec, flow, ocean, ..
        } = &self.field;
        self.running
            .take_if(|particles| frame.stride_from(particles.time()).is_none());
        let particles = match &mut self.running {
            Some(particles) => particles,
            empty => {
                let particles =
                    empty.insert(GpuParticles::new(frame.gpu, spec, flow, ocean.as_ref())?);
                particles.use_buffer(&target.buffer)?;
                particles
            }
        };
        let stride = frame.stride_from(particles.time()).unwrap_or(0.0);
        let stride = if frame.time > particles.time() + spec.step / 2.0 {
            stride.max(spec.step)
        } else {
            0.0
        };
        particles.encode(frame.encoder, spec.steps_to(stride)?, self.origin)
    }
}
