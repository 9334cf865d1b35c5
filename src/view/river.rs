//! A river in its valley: the host's side of `shaders/view/river.wgsl`.

use eddyline::bake::preview::{Viewpoint, valley};
use eddyline::{Backend, GpuField, GpuRiver, Grid, Noise, NoiseSpec, Recipe, Result, RiverMap};
use glam::Vec4;
use wgpu::util::DeviceExt;

use super::camera::{Camera, FOCAL};
use super::layers::{mesh_side, mesh_vertices, only_buffer};
use super::painter::{Layer, Painter};
use super::scene::Scene;

/// A river is run on no more cells than this along a side.
const MAX_SIDE: u32 = 1024;
/// A longer jump in time, in seconds, is made on the CPU, which stops exactly there.
const MAX_JUMP: f64 = 1.5;

/// The recipe on the cells that its river is shown on.
pub(super) fn to_draw(recipe: &Recipe) -> Recipe {
    let mut coarse = recipe.clone();
    coarse.grid = recipe.grid.coarsened(MAX_SIDE);
    coarse
}

impl Scene {
    /// It runs on the GPU, from where it settled on the CPU.
    pub(super) fn add_river(&mut self, painter: &Painter, recipe: &Recipe) -> Result<()> {
        let gpu = painter.gpu.clone();
        let start = to_draw(recipe).build_river(&Backend::cpu())?;
        self.notes.extend_from_slice(start.notes());
        if start.grid() != &recipe.grid {
            let size = start.grid().size();
            let note = format!("the river is shown on {}x{} cells", size.x, size.y);
            self.notes.push(note);
        }
        let mut running = GpuRiver::new(&gpu, &start)?;
        self.add_valley(painter, &start.snapshot()?, only_buffer(running.field()))?;
        let mut on_cpu = start.clone();
        self.work.push(Box::new(move |encoder, time| {
            if !(-1e-6..MAX_JUMP).contains(&(time - running.time())) {
                if time < on_cpu.time() {
                    on_cpu = start.clone();
                }
                on_cpu.advance_to(time)?;
                running.restore(encoder, &GpuRiver::new(&gpu, &on_cpu)?)?;
            }
            running.update(encoder, (time - running.time()).max(0.0))
        }));
        Ok(())
    }

    /// Water that keeps its shape, for particles to float on.
    pub(super) fn add_mean_river(&mut self, painter: &Painter, mean: &RiverMap) -> Result<()> {
        let descriptor = wgpu::util::BufferInitDescriptor {
            label: Some("view"),
            contents: bytemuck::cast_slice(mean.field().values()),
            usage: wgpu::BufferUsages::STORAGE,
        };
        let buffer = painter.gpu.device().create_buffer_init(&descriptor);
        self.add_valley(painter, mean, &buffer)
    }

    /// `cells` holds the water that is drawn, and `water` sets the look of the land and the camera.
    fn add_valley(
        &mut self,
        painter: &Painter,
        water: &RiverMap,
        cells: &wgpu::Buffer,
    ) -> Result<()> {
        let side = mesh_side(painter);
        let land = valley(self.terrain.as_ref(), water, (2 * side as usize).min(1600))?;
        let [rows, columns] = [land.shape()[0], land.shape()[1]];
        let texels: Vec<_> = land.samples().map(Vec4::from_slice).collect();
        let numbers = [
            water.film() as f32,
            water.mean_depth() as f32,
            columns as f32,
            rows as f32,
        ];

        let ripples = self.grain(painter)?;
        let layer = Layer {
            size: water.grid().size().into(),
            channels: water.field().channels() as u32,
            numbers,
        };
        let buffers = [cells, &ripples];
        let mut surface = painter.drawing(["river_point", "river"], layer, &texels, &buffers)?;
        surface.vertices = mesh_vertices(water.grid().size());

        self.add_land(painter, numbers, &texels)?;
        self.drawings.push(surface);
        let terrain = self.terrain.as_ref().unwrap_or(water.ground());
        self.look_from(Viewpoint::of(terrain, water, water.grid(), FOCAL, 1.6));
        Ok(())
    }

    /// The sky, and land whose texels each have a height and a colour. The last two `numbers` count them.
    pub(super) fn add_land(
        &mut self,
        painter: &Painter,
        numbers: [f32; 4],
        texels: &[Vec4],
    ) -> Result<()> {
        let [.., columns, rows] = numbers;
        let size = glam::UVec3::new(columns as u32 / 2 + 2, rows as u32 / 2 + 2, 1);
        let layer = Layer {
            size: size.into(),
            channels: 0,
            numbers,
        };
        let mut ground = painter.drawing(["valley_point", "valley"], layer, texels, &[])?;
        ground.vertices = mesh_vertices(size);

        self.add_sky(painter)?;
        self.drawings.push(ground);
        Ok(())
    }

    /// The noise that the shaders' `grain_at` reads.
    pub(super) fn grain(&mut self, painter: &Painter) -> Result<wgpu::Buffer> {
        let tile = Grid::new([256, 256], [0.0; 2], [256.0; 2])?.tiled();
        let spec = NoiseSpec::default()
            .with_scale(16.0)
            .with_octaves(3)
            .with_gain(0.55);
        let ripples = GpuField::new(&painter.gpu, &tile, 3)?;
        let buffer = only_buffer(&ripples).clone();
        self.once(Noise::new(&spec, &tile, 1)?, ripples);
        Ok(buffer)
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
