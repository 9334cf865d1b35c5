//! A river in its valley: the host's side of `shaders/view/river.wgsl`.

use eddyline::bake::preview::{Viewpoint, valley};
use eddyline::{NoiseSpec, Result, RiverMap};
use glam::Vec4;
use wgpu::util::DeviceExt;

use super::camera::FOCAL;
use super::layers::{Layers, mesh_vertices};
use super::painter::{Layer, Painter};

impl Layers {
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
    pub(super) fn add_valley(
        &mut self,
        painter: &Painter,
        water: &RiverMap,
        cells: &wgpu::Buffer,
    ) -> Result<()> {
        let land = valley(self.terrain.as_ref(), water, self.detail.texels)?;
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
        let spec = NoiseSpec::default().with_scale(16.0).with_octaves(3);
        self.ripples(painter, &spec.with_gain(0.55))
    }
}
