//! A scene as the files of an engine's project. Those that never change are in `integrations/`.

mod bevy;
mod files;
mod folder;
mod godot;
mod particles;
mod recipe;
mod shaders;
mod threejs;
mod unity;
mod unreal;

use std::path::{Path, PathBuf};

use self::files::Files;
use super::Subject;
use super::context::Context;
use super::scene::{Body, Scene};
use crate::builder::builders;
use crate::formats::Engine;
use crate::{Error, Recipe, Result, check};

/// How many waves stand for an FFT sea where there are no compute shaders.
const DRAWN_WAVES: u32 = 48;

/// The project to write.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ExportRequest {
    /// Godot, three.js, Bevy, Unity or Unreal.
    pub engine: Engine,
    /// It is made if it is not there.
    pub folder: PathBuf,
    /// The parts of the recipe to export. If empty, those that it has a table for.
    pub parts: Vec<Subject>,
    /// The most in each water's mesh. If `None`, [`Scene::DEFAULT_TRIANGLES`].
    pub triangles: Option<u32>,
    /// For Bevy, the plug-in's folder. If `None`, `integrations/bevy` in the source that this was built
    /// from.
    pub plugin: Option<PathBuf>,
}

impl ExportRequest {
    /// All of a recipe, for `engine`, into `folder`.
    pub fn new(engine: Engine, folder: impl Into<PathBuf>) -> Self {
        Self {
            engine,
            folder: folder.into(),
            parts: Vec::new(),
            triangles: None,
            plugin: None,
        }
    }

    fn max_triangles(&self) -> u32 {
        self.triangles.unwrap_or(Scene::DEFAULT_TRIANGLES)
    }
}

builders!(ExportRequest {
    with_part: push parts(Subject),
    with_triangles: some triangles(u32),
    with_plugin: some plugin(impl Into<PathBuf>),
});

/// What each engine's writer works from.
struct Export<'a> {
    context: &'a Context<'a>,
    request: &'a ExportRequest,
    recipe: &'a Recipe,
    scene: &'a Scene,
    /// The recipe's name, which may hold any character.
    title: &'a str,
    files: Files,
}

pub(super) fn write(context: &Context, recipe: &Recipe, request: &ExportRequest) -> Result<()> {
    // Each gives what the user is to do next.
    let write_project: fn(&Export) -> Result<String> = match request.engine {
        Engine::Godot => godot::write,
        Engine::Threejs => threejs::write,
        Engine::Bevy => bevy::write,
        Engine::Unity => unity::write,
        Engine::Unreal => unreal::write,
        other => {
            let problem = format!(
                "can be godot, threejs, bevy, unity or unreal here; for {other}, bake a map with \
                 `eddyline flow` or `eddyline river`"
            );
            return Err(Error::input("request.engine", problem));
        }
    };
    let is_bevy = request.engine == Engine::Bevy;
    check::that(
        is_bevy || request.plugin.is_none(),
        "request.plugin",
        "is for bevy",
    )?;
    let previous = folder::Manifest::open(context, &request.folder)?;

    let title = recipe.path().and_then(Path::file_stem);
    let title = title.map_or("scene".into(), |stem| stem.to_string_lossy());
    let has_sea = recipe.has("ocean")
        || recipe.particles.needs_ocean()
        || request.parts.contains(&Subject::Ocean);
    let mut drawn = recipe.clone();
    let is_redrawn = has_sea && !is_bevy && draw_waves(&mut drawn);
    let scene = context.stage("solving", || {
        Scene::new(&drawn, &request.parts, request.max_triangles())
    })?;
    scene.notes.iter().for_each(|note| context.note(note));
    let ocean = scene.bodies.iter().find_map(Body::ocean);
    if let Some(ocean) = ocean.filter(|_| !is_bevy) {
        if is_redrawn {
            context.note(format_args!(
                "an FFT sea needs compute shaders, so this one is {DRAWN_WAVES} waves drawn from its \
                 spectrum. Give your server {}, which has those waves, and not the recipe that you \
                 exported. For another number, set ocean.spectrum.waves",
                request.folder.join(recipe::FOLDER).join(recipe::NAME).display()
            ));
        }
        if ocean.foam().lifetime > 0.0 {
            context.note("the sea's foam does not linger in this engine");
        }
    }
    if recipe.has("noise") && request.parts.is_empty() {
        context.note("left out [noise]; bake it with `eddyline noise`, or get its functions with `eddyline shader`");
    }

    let export = Export {
        context,
        request,
        recipe: &drawn,
        scene: &scene,
        title: &title,
        files: Files::new(request.engine),
    };
    let next_step = context.stage("writing", || write_project(&export))?;
    previous.replace(context, export.files.finish())?;
    if scene.origin != glam::DVec3::ZERO {
        context.info(format_args!(
            "the engine's origin is at x = {} and z = {} in the recipe's world",
            scene.origin.x, scene.origin.z
        ));
    }
    context.info(next_step);
    Ok(())
}

/// Puts drawn waves in the place of an FFT, and says whether there was one.
fn draw_waves(recipe: &mut Recipe) -> bool {
    let Some(spectrum) = recipe
        .ocean
        .spectrum
        .as_mut()
        .filter(|it| it.waves.is_none())
    else {
        return false;
    };
    let usual = crate::Spectrum::default();
    spectrum.waves = Some(DRAWN_WAVES);
    spectrum.patch = usual.patch;
    spectrum.resolution = usual.resolution;
    spectrum.cascades = usual.cascades;
    true
}

/// `template` with each `{{KEY}}` replaced. A value is never searched for keys.
fn filled(template: &str, values: &[(&str, &dyn std::fmt::Display)]) -> String {
    let mut pieces = template.split("{{");
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for (key, rest) in pieces.filter_map(|piece| piece.split_once("}}")) {
        let value = values.iter().find(|(name, _)| *name == key);
        text += &format!("{}{rest}", value.expect("each key has a value").1);
    }
    text
}

/// Numbers with commas between them, as most languages take them.
fn listed(numbers: impl AsRef<[f32]>) -> String {
    let numbers = numbers.as_ref().iter().map(|number| format!("{number:?}"));
    numbers.collect::<Vec<_>>().join(", ")
}

/// The ASCII letters and digits of each word in `title`, for a name in code.
fn words_of(title: &str) -> impl Iterator<Item = &str> {
    title
        .split(|it: char| !it.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty())
}

/// The text of a file in `integrations/`.
macro_rules! template {
    ($path:literal) => {
        include_str!(concat!("../../../integrations/", $path))
    };
}
use template;
