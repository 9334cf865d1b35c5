//! What a model is drawn as: its draws, and the kernels that fill their buffers each frame. The files
//! beside this one add each kind, as the host's side of `shaders/view/`.

use eddyline::bake::preview::Viewpoint;
use eddyline::{Gpu, GpuField, Grid, Noise, NoiseSpec, Result, Terrain};
use glam::{DVec3, UVec3, Vec2, Vec3, Vec3Swizzles, Vec4};

use super::camera::Camera;
use super::coast::is_local;
use super::model::Model;
use super::overlay::FullScales;
use super::painter::{Drawing, Layer, Painter};
use super::runs::Runs;

/// Records a kernel's work for a time.
pub(super) type Work = Box<dyn FnMut(&mut wgpu::CommandEncoder, f64) -> Result<()> + Send>;

/// Counts along a scene's longer side.
#[derive(Clone, Copy)]
pub struct Detail {
    /// Of a mesh.
    pub vertices: u32,
    /// Of the land's colours, which the CPU works out.
    pub texels: usize,
}

impl Detail {
    /// Less where a program on the CPU draws.
    pub fn full(gpu: &Gpu) -> Self {
        let vertices = if gpu.is_software() { 448 } else { 1024 };
        Self {
            vertices,
            texels: (2 * vertices as usize).min(1600),
        }
    }
}

pub struct Layers {
    /// Of the ground, in metres, and its middle in the world.
    pub extent: Vec2,
    pub(super) middle: DVec3,
    pub(super) terrain: Option<Terrain>,
    pub(super) detail: Detail,
    pub(super) full_scales: FullScales,
    pub(super) drawings: Vec<Drawing>,
    pub(super) work: Vec<Work>,
    /// Where it is best seen from.
    pub home: Camera,
    pub notes: Vec<String>,
}

impl Layers {
    /// `runs` are those of `model`.
    pub fn new(painter: &Painter, model: &Model, runs: &Runs, detail: Detail) -> Result<Self> {
        let extent = model.ground().extent().xy().as_vec2();
        let mut layers = Self {
            extent,
            middle: model.middle(),
            terrain: model.terrain.clone(),
            detail,
            full_scales: model.full_scales,
            drawings: Vec::new(),
            work: Vec::new(),
            home: Camera::above(extent, 1.6),
            notes: model.notes.clone(),
        };
        model.recipe.locate(layers.add(painter, model, runs))?;
        Ok(layers)
    }

    fn add(&mut self, painter: &Painter, model: &Model, runs: &Runs) -> Result<()> {
        if let Some(flow) = &model.flow {
            return match &runs.particles {
                Some(run) => self.add_particles(painter, model, flow, &run.running),
                None => self.add_water(painter, model, flow, 0.0),
            };
        }
        if let Some((run, water)) = runs.river.as_ref().zip(model.water.as_ref()) {
            return self.add_valley(painter, water, only_buffer(run.running.field()));
        }
        match &model.ocean {
            Some(ocean) if is_local(ocean) => {
                return self.add_coast(painter, ocean, &model.ground());
            }
            Some(ocean) => self.add_sea(painter, ocean)?,
            None if model.is_bare => self.add_sky(painter)?,
            None => return self.add_noise(painter, &model.recipe),
        }
        self.add_ground(painter, 1.0)
    }

    /// For noise that holds still: only the first frame runs it.
    pub(super) fn once(&mut self, noise: Noise, field: GpuField) {
        let mut pending = Some((noise, field));
        self.work.push(Box::new(move |encoder, _| {
            pending
                .take()
                .map_or(Ok(()), |(noise, field)| noise.encode(encoder, &field))
        }));
    }

    pub(super) fn add_sky(&mut self, painter: &Painter) -> Result<()> {
        let sky = painter.drawing(["cover", "daylight"], Layer::default(), &[], &[])?;
        self.drawings.push(sky);
        Ok(())
    }

    /// A tile of noise for the shaders' `ripples`.
    pub(super) fn ripples(&mut self, painter: &Painter, spec: &NoiseSpec) -> Result<wgpu::Buffer> {
        let tile = Grid::new([256, 256], [0.0; 2], [256.0; 2])?.tiled();
        let ripples = GpuField::new(&painter.gpu, &tile, 3)?;
        let buffer = only_buffer(&ripples).clone();
        self.once(Noise::new(spec, &tile, 1)?, ripples);
        Ok(buffer)
    }

    /// The recipe's terrain, if it has one, with a camera that takes it all in.
    pub(super) fn add_ground(&mut self, painter: &Painter, brightness: f32) -> Result<()> {
        let Some(terrain) = &self.terrain else {
            return Ok(());
        };
        let ground = terrain.grid();
        let grid = Grid::new(
            [self.detail.vertices; 2],
            ground.origin().xy(),
            ground.extent().xy(),
        )?;
        let extras: Vec<_> = terrain
            .relief(&grid)
            .samples()
            .map(Vec4::from_slice)
            .collect();
        let [low, high] = terrain.range().map(|height| height as f32);
        let layer = Layer {
            size: grid.size().into(),
            channels: 0,
            numbers: [low, high, brightness, 0.0],
        };
        let mut mesh = painter.drawing(["ground_point", "ground"], layer, &extras, &[])?;
        mesh.vertices = mesh_vertices(grid.size());
        self.drawings.push(mesh);
        let distance = 1.3 * self.extent.max_element() + (high - low);
        self.home = Camera {
            target: (0.8 * low + 0.2 * high) * Vec3::Y,
            distance,
            yaw: 0.3,
            pitch: 0.65,
        };
        Ok(())
    }

    pub(super) fn look_from(&mut self, viewpoint: Viewpoint) {
        self.home = Camera {
            target: (viewpoint.target - self.middle).as_vec3(),
            distance: viewpoint.distance,
            yaw: viewpoint.yaw,
            pitch: viewpoint.pitch,
        };
    }
}

pub(super) fn only_buffer(field: &GpuField) -> &wgpu::Buffer {
    field
        .buffers()
        .next()
        .expect("the viewer's fields are small, and not empty")
        .1
}

pub(super) fn mesh_vertices(size: UVec3) -> u32 {
    6 * (size.x - 1) * (size.y - 1)
}
