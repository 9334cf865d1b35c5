//! The open sea: the host's side of `shaders/view/sea.wgsl`.

use eddyline::{GpuSea, Ocean, Result};
use glam::{DVec2, DVec3, UVec3, Vec3, Vec3Swizzles, dvec2};

use super::camera::Camera;
use super::layers::{Layers, mesh_vertices, only_buffer};
use super::painter::{Layer, Painter};

impl Layers {
    /// The mesh is fine in the middle, and coarser out to the horizon.
    pub(super) fn add_sea(&mut self, painter: &Painter, ocean: &Ocean) -> Result<()> {
        let side = self.detail.vertices;
        let (low, high) = ocean.displacement_bounds();
        let swing = (high.y - low.y).max(0.05) as f32;
        let height = high.y as f32 + 3.0 * swing.powf(0.6);
        let spread = |index: u32| {
            f64::from(height)
                * 0.9
                * (6.4 * (2.0 * f64::from(index) / f64::from(side - 1) - 1.0)).sinh()
        };
        let cells = || (0..side).flat_map(|y| (0..side).map(move |x| [x, y]));
        let spacing = |index: u32| spread(index + 1) - spread(index);
        let rests: Vec<_> = cells()
            .map(|[x, y]| {
                DVec3::new(spread(x), ocean.level(), spread(y))
                    .extend(spacing(x).max(spacing(y)))
                    .as_vec4()
            })
            .collect();
        let points: Vec<DVec2> = cells()
            .map(|[x, y]| self.middle.xz() + dvec2(spread(x), spread(y)))
            .collect();

        let mut sea = GpuSea::new(&painter.gpu, ocean, &points)?;
        let size = UVec3::new(side, side, 1);
        let layer = Layer {
            size: size.into(),
            channels: 7,
            numbers: [swing, 1.5 * swing, 0.0, 0.0],
        };
        let mut mesh = painter.drawing(
            ["sea_point", "sea"],
            layer,
            &rests,
            &[only_buffer(sea.field())],
        )?;
        mesh.vertices = mesh_vertices(size);
        self.add_sky(painter)?;
        self.drawings.push(mesh);
        self.work
            .push(Box::new(move |encoder, time| sea.encode(encoder, time)));
        self.home = Camera {
            target: Vec3::ZERO,
            distance: height / 0.26,
            yaw: 0.0,
            pitch: 0.26,
        };
        Ok(())
    }
}
