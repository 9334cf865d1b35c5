//! The live viewer. It draws straight from the kernels' buffers, through the public interface that
//! a game has.

mod camera;
mod coast;
mod device;
mod layers;
mod mesh;
mod painter;
mod river;
mod scene;
mod watch;
mod window;

use std::path::Path;

use eddyline::bake::Subject;
use eddyline::formats::write_png;
use eddyline::{Gpu, Recipe, Result};
use painter::Painter;
use scene::Scene;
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

/// Renders one frame to `path`, with no window, and gives the scene's notes.
pub(crate) fn screenshot(options: &Options, recipe: &Recipe, path: &Path) -> Result<Vec<String>> {
    let painter = Painter::new(&Gpu::new()?, wgpu::TextureFormat::Rgba8Unorm, 4);
    let mut scene = Scene::new(&painter, recipe, options.subject)?;
    let time = options
        .time
        .unwrap_or(if scene.has_particles() { 8.0 } else { 0.0 });
    let camera = scene.home;
    save(
        &painter,
        &mut scene,
        painter::Shot {
            camera,
            time,
            lines: options.lines,
            size: options.size,
        },
        path,
    )?;
    Ok(scene.notes_with(options))
}

fn save(painter: &Painter, scene: &mut Scene, shot: painter::Shot, path: &Path) -> Result<()> {
    write_png(path, &scene.picture(painter, shot)?)
}
