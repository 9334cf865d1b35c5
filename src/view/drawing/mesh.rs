//! An obstacle's triangles, flat shaded.

use eddyline::{Result, TriangleMesh};
use glam::{DVec3, Vec3, vec3};
use wgpu::util::DeviceExt;

use super::layers::Layers;
use super::painter::{Layer, Painter};

/// In linear light.
const STONE: Vec3 = vec3(0.35, 0.33, 0.25);
const LIGHT: Vec3 = vec3(-0.48, 0.76, 0.44);
/// These fill 72 MiB of the 128 that any device binds.
const MAX_TRIANGLES: usize = 1 << 20;

impl Layers {
    pub(super) fn add_mesh(&mut self, painter: &Painter, mesh: &TriangleMesh) -> Result<()> {
        let shaded = |corners @ &[a, b, c]: &[DVec3; 3]| {
            let facing = 0.5
                + 0.5
                    * (b - a)
                        .cross(c - a)
                        .normalize_or_zero()
                        .as_vec3()
                        .dot(LIGHT);
            corners.map(|corner| {
                [
                    (corner - self.middle).as_vec3(),
                    STONE * (0.1 + 0.6 * facing.powi(3)),
                ]
            })
        };
        let triangles: Vec<_> = mesh
            .triangles()
            .iter()
            .take(MAX_TRIANGLES)
            .map(shaded)
            .collect();
        if mesh.triangles().len() > MAX_TRIANGLES {
            self.notes.push(format!(
                "only the first {MAX_TRIANGLES} triangles of a mesh are drawn"
            ));
        }
        let buffer = painter
            .gpu
            .device()
            .create_buffer_init(&wgpu::util::BufferInitDescriptor {
                label: Some("view"),
                contents: bytemuck::cast_slice(&triangles),
                usage: wgpu::BufferUsages::STORAGE,
            });
        let mut drawing =
            painter.drawing(["boat_point", "boat"], Layer::default(), &[], &[&buffer])?;
        drawing.vertices = 3 * triangles.len() as u32;
        self.drawings.push(drawing);
        Ok(())
    }
}
