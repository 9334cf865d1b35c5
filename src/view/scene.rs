//! A recipe on the GPU: the kernels to run each frame, and the layers to draw from their buffers.

use eddyline::bake::{Subject, notes_on};
use eddyline::{Backend, Field, Flow, Recipe, Result, Splash, Terrain};
use glam::{DVec3, Vec2, Vec3, Vec3Swizzles};

use super::Options;
use super::camera::{Camera, FOCAL};
use super::coast::is_local;
use super::painter::{Drawing, Painter, Shot};
use super::river::to_draw;

/// Records a kernel's work for a time.
pub(super) type Work = Box<dyn FnMut(&mut wgpu::CommandEncoder, f64) -> Result<()> + Send>;

pub(super) struct Scene {
    pub subject: Subject,
    /// Of the ground, in metres, and its middle in the world.
    pub extent: Vec2,
    pub middle: DVec3,
    pub terrain: Option<Terrain>,
    pub home: Camera,
    pub drawings: Vec<Drawing>,
    pub work: Vec<Work>,
    pub notes: Vec<String>,
    is_still: bool,
}

impl Scene {
    pub(super) fn new(
        painter: &Painter,
        recipe: &Recipe,
        subject: Option<Subject>,
    ) -> Result<Self> {
        let tables = ["noise", "flow", "obstacle", "river", "ocean", "particles"];
        let is_bare = subject.is_none()
            && recipe.has("terrain")
            && !tables.iter().any(|table| recipe.has(table));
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
            terrain: recipe.build_terrain()?,
            home: Camera {
                target: Vec3::ZERO,
                distance,
                yaw: 0.0,
                pitch: std::f32::consts::FRAC_PI_2,
            },
            drawings: Vec::new(),
            work: Vec::new(),
            is_still: is_bare
                || (subject == Subject::Noise
                    && recipe.grid.dimensions() == 2
                    && recipe.noise.evolve == 0.0),
            notes: if is_bare {
                recipe.notes().to_vec()
            } else {
                notes_on(recipe, subject)
            },
        };
        let rides_river =
            recipe.river.is_some() && matches!(subject, Subject::Flow | Subject::Particles);
        let river = rides_river.then(|| to_draw(recipe).build_river(&Backend::cpu())?.mean());
        let river = river.transpose()?;
        let flow = || match &river {
            Some(mean) => mean.flow(&recipe.flow, recipe.seed, &Backend::cpu()),
            None => flow_to_draw(recipe),
        };
        let ocean = || {
            let mut flat = recipe.clone();
            flat.grid = ground;
            flat.build_ocean()
        };
        recipe.locate(match subject {
            _ if is_bare => scene
                .add_sky(painter)
                .and_then(|()| scene.add_ground(painter, 1.0)),
            Subject::Flow if recipe.grid.dimensions() == 2 => {
                scene.add_water(painter, &flow()?, 0.0)
            }
            Subject::Flow => scene.add_wind(painter, &flow()?),
            Subject::Ocean => match &ocean()? {
                local if is_local(local) => scene.add_coast(painter, local, &ground),
                open => scene
                    .add_sea(painter, open)
                    .and_then(|()| scene.add_ground(painter, 1.0)),
            },
            Subject::River => scene.add_river(painter, recipe),
            Subject::Noise => scene.add_noise(painter, recipe),
            _ => {
                let ocean = recipe.particles.needs_ocean().then(ocean).transpose()?;
                scene.add_particles(
                    painter,
                    &recipe.particles,
                    &flow()?,
                    ocean.as_ref(),
                    river.as_ref(),
                )
            }
        })?;
        Ok(scene)
    }

    /// Its notes, and one for each of `options` that it has no use for.
    pub(super) fn notes_with(&self, options: &Options) -> Vec<String> {
        let has_lines = matches!(self.subject, Subject::Flow | Subject::Particles);
        let unused = [
            (
                options.lines && !has_lines,
                "--lines is for a flow or for particles",
            ),
            (
                options.time.is_some() && self.is_still,
                "--time has no effect on this scene, which holds still",
            ),
        ];
        let unused = unused
            .into_iter()
            .filter(|note| note.0)
            .map(|note| note.1.to_owned());
        self.notes.iter().cloned().chain(unused).collect()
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
    // With a coast, obstacles are its walls.
    let has_flow = recipe.has("flow") || (recipe.has("obstacle") && recipe.ocean.coast.is_none());
    let has_map = has_flow && recipe.grid.dimensions() == 2;
    let parts = [
        (
            recipe.has("particles") && recipe.particles.river != Splash::None,
            Subject::Particles,
        ),
        (recipe.has("river"), Subject::River),
        (
            recipe.has("particles") && (!has_map || recipe.particles.needs_ocean()),
            Subject::Particles,
        ),
        (has_flow, Subject::Flow),
        (recipe.has("noise") && !recipe.has("ocean"), Subject::Noise),
    ];
    parts
        .into_iter()
        .find(|part| part.0)
        .map_or(Subject::Ocean, |part| part.1)
}
