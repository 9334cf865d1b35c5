//! Noise as terrain or as a texture: the host's side of `shaders/view/terrain.wgsl`.

use eddyline::{GpuField, Grid, Noise, NoiseKind, Recipe, Result};
use glam::{Vec3, Vec3Swizzles};

use super::camera::{Camera, FOCAL};
use super::layers::{Layers, mesh_vertices, only_buffer};
use super::painter::{Layer, Painter};

/// The recipe's noise from -1 to 1, whatever range its levels give.
pub fn signed_noise(recipe: &Recipe) -> Result<Noise> {
    let mut recipe = recipe.clone();
    let levels = recipe.noise.levels;
    recipe.noise.levels = levels.map(|levels| levels.with_range([-1.0, 1.0]));
    recipe.build_noise()
}

/// The metres that a value of 1 is drawn at. As in a preview, plain Perlin noise is terrain, and the rest a
/// flat texture, which has 0.
pub fn relief(recipe: &Recipe) -> f32 {
    let span = recipe.grid.extent().xy().max_element();
    match (recipe.noise.kind, recipe.noise.levels) {
        (NoiseKind::Perlin, None) => 0.4 * recipe.noise.scale.min(span / 2.0) as f32,
        _ => 0.0,
    }
}

impl Layers {
    pub(super) fn add_noise(&mut self, painter: &Painter, recipe: &Recipe) -> Result<()> {
        let noise = signed_noise(recipe)?;
        let whole = &recipe.grid;
        let side = self.detail.vertices;
        let grid = match whole.dimensions() {
            2 => Grid::new([side; 2], whole.origin().xy(), whole.extent().xy())?,
            _ => Grid::volume([256, 256, 64], whole.origin(), whole.extent())?,
        };
        self.extent = grid.extent().xy().as_vec2();
        let field = GpuField::new(&painter.gpu, &grid, noise.channels())?;
        let span = self.extent.max_element();
        let relief = relief(recipe);
        let is_texture = relief == 0.0;
        let numbers = [relief, noise.typical_value(), is_texture.into(), 0.0];
        let layer = Layer {
            size: grid.size().into(),
            channels: noise.channels() as u32,
            numbers,
        };
        let mut mesh = painter.drawing(
            ["terrain_point", "terrain"],
            layer,
            &[],
            &[only_buffer(&field)],
        )?;
        mesh.vertices = mesh_vertices(grid.size());
        self.add_sky(painter)?;
        self.drawings.push(mesh);
        if recipe.noise.evolve > 0.0 {
            self.work.push(Box::new(move |encoder, time| {
                noise.at_time(time)?.encode(encoder, &field)
            }));
        } else {
            self.once(noise, field);
        }
        self.home = Camera {
            target: -0.08 * span * Vec3::Y,
            distance: if is_texture { 1.15 * FOCAL } else { 1.45 } * span,
            yaw: if is_texture { 0.0 } else { 0.5 },
            pitch: if is_texture { 1.3 } else { 0.6 },
        };
        Ok(())
    }
}
