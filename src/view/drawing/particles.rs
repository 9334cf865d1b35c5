//! Particles, and what stands around them: the host's side of `shaders/view/particles.wgsl`.

use eddyline::{Flow, GpuParticles, Obstacle, Result};
use glam::{DVec4, Vec2};

use super::camera::{Camera, FOCAL};
use super::layers::Layers;
use super::model::Model;
use super::painter::{Layer, Painter, SPRITES};

impl Layers {
    pub(super) fn add_particles(
        &mut self,
        painter: &Painter,
        model: &Model,
        flow: &Flow,
        particles: &GpuParticles,
    ) -> Result<()> {
        let is_flat = model.is_flat();
        let mut span = self.extent.max_element();
        if let Some(ocean) = &model.ocean {
            self.add_sea(painter, ocean)?;
        }
        match &model.water {
            _ if is_flat => self.add_water(painter, model, flow, 0.8)?,
            Some(mean) => self.add_mean_river(painter, mean)?,
            None => span = self.add_stage(painter, model, flow)?,
        }
        let buffers = particles.field().buffers();
        let instances: Vec<_> = buffers
            .map(|(rows, buffer)| (buffer.clone(), rows.len() as u32))
            .collect();
        let rows: u32 = instances.iter().map(|(_, rows)| rows).sum();
        let spec = model.particles.as_ref();
        let is_falling = spec.is_some_and(|spec| spec.gravity.is_some());
        let max_trail = if is_falling { 0.06 } else { 5.0 };
        let trail = (0.02 * span / flow.max_speed() as f32).min(max_trail);
        let thinning = (3e4 / rows as f32).clamp(0.02, 0.9);
        let layer = Layer {
            numbers: [is_flat.into(), trail, thinning, 0.0],
            ..Layer::default()
        };
        let mut sprites = painter.drawing(SPRITES, layer, &[], &[])?;
        sprites.vertices = 0;
        sprites.instances = instances;
        self.drawings.push(sprites);
        Ok(())
    }

    /// The solids and the floor around particles in 3D. Gives the size of what they keep to.
    fn add_stage(&mut self, painter: &Painter, model: &Model, flow: &Flow) -> Result<f32> {
        let floor = model.particles.as_ref().and_then(|spec| spec.ground);
        let [low, high] = model.bounds.map(|corner| (corner - self.middle).as_vec3());
        // The shader takes each solid as a rounded box: its centre and radius, then half its size.
        let rounded = |solid: Obstacle| match solid {
            Obstacle::Sphere(ball) => {
                Some([(ball.center - self.middle).extend(ball.radius), DVec4::ZERO])
            }
            Obstacle::Box(block) => Some(
                [
                    block.min.midpoint(block.max) - self.middle,
                    (block.max - block.min) / 2.0,
                ]
                .map(|part| part.extend(0.0)),
            ),
            _ => None,
        };
        let solids = flow.solids();
        let extras: Vec<_> = solids
            .iter()
            .cloned()
            .filter_map(rounded)
            .flatten()
            .map(|part| part.as_vec4())
            .collect();
        let span = low.distance(high);
        let numbers = [
            floor.is_some().into(),
            floor.unwrap_or(0.0) as f32,
            span,
            model.ocean.is_some().into(),
        ];
        let layer = Layer {
            size: [extras.len() as u32 / 2, 1, 1],
            channels: 0,
            numbers,
        };
        self.drawings
            .push(painter.drawing(["cover", "stage"], layer, &extras, &[])?);
        for solid in &solids {
            if let Obstacle::Mesh(mesh) = solid {
                self.add_mesh(painter, mesh)?;
            }
        }
        self.add_ground(painter, 0.62)?;
        let size = high - low;
        let distance = 1.2 * FOCAL * Vec2::new(size.x / 1.6, size.y + 0.3 * size.z).max_element()
            + 0.4 * size.z;
        self.home = Camera {
            target: low.midpoint(high),
            distance,
            yaw: 0.2,
            // Hills would stand in the way of a low one.
            pitch: if self.terrain.is_some() { 0.75 } else { 0.3 },
        };
        Ok(span)
    }
}
