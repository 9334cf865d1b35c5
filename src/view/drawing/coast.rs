//! A coast, or open water with a wake: the host's side of `shaders/view/coast.wgsl`.

use eddyline::bake::preview::{Seaside, boats};
use eddyline::{GpuSea, Grid, Ocean, Result};
use glam::{Vec3, Vec3Swizzles, Vec4};

use super::camera::FOCAL;
use super::layers::{Layers, mesh_vertices, only_buffer};
use super::painter::{Layer, Painter};

/// There is room for this many triangles of boats, which is some forty of them.
const MAX_TRIANGLES: usize = 2048;

/// Whether it is best seen from the air, over its grid.
pub(super) fn is_local(ocean: &Ocean) -> bool {
    ocean.layers().coast.is_some() || !ocean.layers().wake.is_empty()
}

impl Layers {
    pub(super) fn add_coast(
        &mut self,
        painter: &Painter,
        ocean: &Ocean,
        ground: &Grid,
    ) -> Result<()> {
        let side = self.detail.vertices;
        let seaside = Seaside::new(ocean, self.terrain.as_ref(), ground, self.detail.texels)?;
        let land = seaside.texels();
        let mut texels: Vec<_> = land.samples().map(Vec4::from_slice).collect();
        texels.push(Vec4::splat(seaside.swing()));
        let [rows, columns] = [0, 1].map(|axis| land.shape()[axis] as f32);
        let numbers = [ocean.level() as f32, seaside.visibility(), columns, rows];
        self.add_land(painter, numbers, &texels)?;

        let extent = ground.extent().xy();
        let size = (extent / extent.max_element() * f64::from(side))
            .ceil()
            .as_uvec2()
            + 1;
        let grid = Grid::new(size, ground.origin().xy(), extent)?;
        let smooth = ocean.without_waves_under(2.5 * grid.cell().x)?;
        let mut sea = GpuSea::new(&painter.gpu, &smooth, &grid)?;
        let layer = Layer {
            size: grid.size().into(),
            channels: Ocean::CHANNELS as u32,
            numbers,
        };
        let buffers = [only_buffer(sea.field()), &self.grain(painter)?];
        let mut surface = painter.drawing(["coast_point", "coast"], layer, &texels, &buffers)?;
        surface.vertices = mesh_vertices(grid.size());
        self.drawings.push(surface);
        self.work
            .push(Box::new(move |encoder, time| sea.encode(encoder, time)));

        self.add_boats(painter, ocean)?;
        self.look_from(seaside.viewpoint(FOCAL, 1.6));
        Ok(())
    }

    fn add_boats(&mut self, painter: &Painter, ocean: &Ocean) -> Result<()> {
        let gpu = painter.gpu.clone();
        let buffer = gpu.device().create_buffer(&wgpu::BufferDescriptor {
            label: Some("view"),
            size: (MAX_TRIANGLES * size_of::<[[Vec3; 2]; 3]>()) as u64,
            usage: wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        let mut drawing =
            painter.drawing(["boat_point", "boat"], Layer::default(), &[], &[&buffer])?;
        drawing.vertices = 3 * MAX_TRIANGLES as u32;
        self.drawings.push(drawing);
        let ocean = ocean.clone();
        let middle = self.middle;
        self.work.push(Box::new(move |_, time| {
            let mut triangles = vec![[[Vec3::ZERO; 2]; 3]; MAX_TRIANGLES];
            for (triangle, (corners, color)) in triangles.iter_mut().zip(boats(&ocean, time)?) {
                *triangle = corners.map(|corner| [(corner - middle).as_vec3(), color]);
            }
            gpu.queue()
                .write_buffer(&buffer, 0, bytemuck::cast_slice(&triangles));
            Ok(())
        }));
        Ok(())
    }
}
