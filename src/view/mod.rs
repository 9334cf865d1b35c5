//! The live viewer, and its screenshots.

mod caption;
mod device;
mod drawing;
mod screenshot;
mod watch;
mod window;

use std::path::Path;

use drawing::layers::Detail;
use drawing::model::Model;
use drawing::overlay::Overlay;
use drawing::painter::{Painter, Shot};
use drawing::scene::Scene;
use eddyline::bake::Subject;
use eddyline::{Gpu, Recipe, Result};
pub(crate) use watch::Loader;
pub(crate) use window::open;

/// How the viewer starts.
pub(crate) struct Options {
    pub loader: Loader,
    /// If `None`, the recipe's main part.
    pub subject: Option<Subject>,
    /// In pixels.
    pub size: [u32; 2],
    pub time: Option<f64>,
    pub lines: bool,
}

/// A recipe that is ready to draw.
struct Shown {
    model: Model,
    scene: Scene,
}

impl Shown {
    fn new(painter: &Painter, recipe: &Recipe, subject: Option<Subject>) -> Result<Self> {
        let model = Model::new(recipe, subject)?;
        let scene = Scene::new(painter, &model, Detail::full(&painter.gpu))?;
        Ok(Self { model, scene })
    }

    fn first_shot(&self, options: &Options) -> Shot {
        Shot {
            camera: self.scene.layers.home,
            time: options.time.unwrap_or(0.0),
            lines: options.lines,
            overlay: Overlay::None,
            size: options.size,
        }
    }

    /// Its notes, and one for each of `options` that it has no use for.
    fn notes_with(&self, options: &Options) -> Vec<String> {
        let mut notes = self.scene.layers.notes.clone();
        if options.lines && self.model.flow.is_none() {
            notes.push("--lines is for a flow or for particles".to_owned());
        }
        if options.time.is_some() && self.model.is_still() {
            notes.push("--time has no effect on this scene, which holds still".to_owned());
        }
        notes
    }
}

/// Renders one frame to `path`, with no window, and gives the scene's notes.
pub(crate) fn screenshot(options: &Options, recipe: &Recipe, path: &Path) -> Result<Vec<String>> {
    let painter = Painter::new(&Gpu::new()?, wgpu::TextureFormat::Rgba8Unorm, 4);
    let mut shown = Shown::new(&painter, recipe, options.subject)?;
    let mut shot = shown.first_shot(options);
    if options.time.is_none() && shown.model.particles.is_some() {
        shot.time = 8.0;
    }
    screenshot::save(&painter, &mut shown.scene, shot, path)?;
    Ok(shown.notes_with(options))
}
