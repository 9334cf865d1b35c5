//! A recipe on the GPU: the kernels to run each frame, and the layers to draw from their buffers.

use eddyline::bake::Subject;
use eddyline::{Backend, Field, Flow, Ocean, Recipe, Result};
use glam::{DVec3, Vec2, Vec3, Vec3Swizzles};

use super::camera::{Camera, FOCAL};
use super::painter::{Drawing, Painter, Shot};

/// Records a kernel's work for a time.
pub(super) type Work = Box<dyn FnMut(&mut wgpu::CommandEncoder, f64) -> Result<()> + Send>;

pub(super) struct Scene {
    pub subject: Subject,
    /// Of the ground, in metres, and its middle in the world.
    pub extent: Vec2,
    pub middle: DVec3,
    pub home: Camera,
    pub drawings: Vec<Drawing>,
    pub work: Vec<Work>,
    pub notes: Vec<String>,
}

impl Scene {
    pub(super) fn new(
        painter: &Painter,
        recipe: &Recipe,
        subject: Option<Subject>,
    ) -> Result<Self> {
        let subject = subject.unwrap_or_else(|| main_part(recipe));
        let ground = recipe.grid.footprint();
        let extent = ground.extent().xy().as_vec2();
        // From straight above, so that a wide window holds the whole map.
        let distance = 1.06 * FOCAL * extent.y.max(extent.x / 1.6);
        let mut scene = Self {
            subject,
            extent,
            middle: (ground.origin() + ground.extent() / 2.0)
                .xy()
                .extend(0.0)
                .xzy(),
            home: Camera {
                target: Vec3::ZERO,
                distance,
                yaw: 0.0,
                pitch: std::f32::consts::FRAC_PI_2,
            },
            drawings: Vec::new(),
            work: Vec::new(),
            notes: Vec::new(),
        };
        let flow = || flow_to_draw(recipe);
        let ocean = || recipe.locate(Ocean::new(&recipe.ocean, &ground, recipe.seed));
        recipe.locate(match subject {
            Subject::Flow if recipe.grid.dimensions() == 2 => {
                scene.add_water(painter, &flow()?, 0.0)
            }
            Subject::Flow => scene.add_wind(painter, &flow()?),
            Subject::Ocean => scene.add_sea(painter, &ocean()?),
            Subject::Noise => scene.add_terrain(painter, recipe),
            _ => {
                let ocean = recipe.particles.needs_ocean().then(ocean).transpose()?;
                scene.add_particles(painter, &recipe.particles, &flow()?, ocean.as_ref())
            }
        })?;
        Ok(scene)
    }

    pub(super) fn has_particles(&self) -> bool {
        self.drawings
            .iter()
            .any(|drawing| !drawing.instances.is_empty())
    }

    /// Runs the kernels and draws their buffers, in one submission.
    pub(super) fn paint(
        &mut self,
        painter: &Painter,
        shot: Shot,
        caption: Option<&Drawing>,
        screen: &wgpu::TextureView,
    ) -> Result<()> {
        let mut encoder = painter
            .gpu
            .device()
            .create_command_encoder(&Default::default());
        self.work
            .iter_mut()
            .try_for_each(|work| work(&mut encoder, shot.time))?;
        painter.paint(
            encoder,
            self.drawings.iter().chain(caption),
            self.extent,
            shot,
            screen,
        )
    }

    /// A frame read back, as RGB from 0 to 1.
    pub(super) fn picture(&mut self, painter: &Painter, shot: Shot) -> Result<Field> {
        painter.picture(shot.size, |screen| self.paint(painter, shot, None, screen))
    }
}

/// The recipe's flow, on no more cells than a window can show.
fn flow_to_draw(recipe: &Recipe) -> Result<Flow> {
    let grid = recipe.grid.coarsened(4096);
    recipe.locate(Flow::new(
        &recipe.flow,
        &recipe.obstacles,
        &grid,
        recipe.seed,
        &Backend::cpu(),
    ))
}

fn main_part(recipe: &Recipe) -> Subject {
    let has_map = (recipe.has("flow") || recipe.has("obstacle")) && recipe.grid.dimensions() == 2;
    let parts = [
        (
            recipe.has("particles") && (!has_map || recipe.particles.needs_ocean()),
            Subject::Particles,
        ),
        (recipe.has("flow") || recipe.has("obstacle"), Subject::Flow),
        (recipe.has("noise") && !recipe.has("ocean"), Subject::Noise),
    ];
    parts
        .into_iter()
        .find(|part| part.0)
        .map_or(Subject::Ocean, |part| part.1)
}
