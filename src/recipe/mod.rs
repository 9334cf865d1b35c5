//! Scenes in TOML.

mod assembly;
mod building;
mod document;
mod emitter;
mod flow;
mod loading;
mod noise;
mod reading;
mod river;
#[cfg(test)]
mod schema;
mod serialize;
mod tables;
mod text;

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

pub use document::Override;
use document::Places;
use loading::{Loaded, Loader};

use crate::formats::resolver::normalized;
use crate::formats::{self, Disk, Resolver};
use crate::{
    FlowSpec, Grid, NoiseSpec, Obstacle, OceanSpec, ParticleSpec, Raster, Result, RiverSpec,
};

/// A scene, read from TOML. `docs/recipes.md` lists the keys.
///
/// Its `build` methods are the usual constructors, with the file and the line added to any error.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Recipe {
    /// `seed`
    pub seed: u64,
    /// `[grid]`
    pub grid: Grid,
    /// `[terrain]`, in metres. The parts that stand on it each hold a clone, which
    /// [`Recipe::with_terrain`] replaces.
    pub terrain: Option<Raster>,
    /// `[[obstacle]]`, with their images loaded.
    pub obstacles: Vec<Obstacle>,
    /// `[noise]`
    pub noise: NoiseSpec,
    /// `[flow]`
    pub flow: FlowSpec,
    /// `[river]`. With one, the flow's layers are laid on the river.
    pub river: Option<RiverSpec>,
    /// `[ocean]`
    pub ocean: OceanSpec,
    /// `[particles]`
    pub particles: ParticleSpec,
    places: Places,
    /// The keys that a builder has given.
    built: Vec<&'static str>,
    /// Its own file, if it was loaded from one.
    path: Option<PathBuf>,
    /// What the files that it names are relative to.
    folder: PathBuf,
    loaded: Vec<Loaded>,
    inputs: Vec<PathBuf>,
    notes: Vec<String>,
}

/// What a recipe has where it says nothing.
static DEFAULT: LazyLock<Recipe> =
    LazyLock::new(|| Recipe::parse("", "").expect("the defaults are valid"));

/// Gives each of these parts a method that replaces it.
macro_rules! parts {
    ($($method:ident: $part:ident($spec:ty)),+) => {$(
        #[doc = concat!("Replaces `[", stringify!($part), "]`.")]
        #[must_use]
        pub fn $method(mut self, spec: $spec) -> Self {
            self.$part = spec;
            self.built.push(stringify!($part));
            self.share_terrain();
            self
        }
    )+};
}

impl Recipe {
    /// A scene on `grid`, to be built up in code. Each part has a recipe's default until it is
    /// given.
    pub fn new(grid: Grid) -> Self {
        Self {
            grid,
            built: vec!["grid", "grid.size"],
            ..DEFAULT.clone()
        }
    }

    parts!(with_noise: noise(NoiseSpec), with_flow: flow(FlowSpec));
    parts!(with_particles: particles(ParticleSpec));

    /// Replaces `[ocean]`. If its coast has a terrain or obstacles, they become the scene's.
    #[must_use]
    pub fn with_ocean(mut self, spec: OceanSpec) -> Self {
        if let Some(coast) = &spec.coast {
            let own_terrain = coast
                .terrain
                .clone()
                .filter(|terrain| !terrain.is_terrain());
            self.terrain = own_terrain.or(self.terrain);
            let known = self.obstacles.clone();
            let own = coast.obstacles.iter().filter(|it| !known.contains(it));
            self.obstacles.extend(own.cloned());
        }
        self.ocean = spec;
        self.built.push("ocean");
        self.share_terrain();
        self
    }

    /// Replaces `[river]`. Unless a flow has been given, none is laid on it.
    #[must_use]
    pub fn with_river(mut self, spec: RiverSpec) -> Self {
        if !self.has("flow") {
            self.flow = FlowSpec::default();
        }
        let own_terrain = spec.terrain.clone().filter(|terrain| !terrain.is_terrain());
        self.terrain = own_terrain.or(self.terrain);
        self.river = Some(spec);
        self.share_terrain();
        self
    }

    /// Sets `seed`.
    #[must_use]
    pub fn with_seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Replaces `[terrain]` by these heights in metres, for the river, the coast and the particles too, and for each
    /// obstacle and downhill layer that was read with no height map of its own.
    #[must_use]
    pub fn with_terrain(mut self, height_map: Raster) -> Self {
        self.terrain = Some(height_map);
        self.share_terrain();
        self
    }

    /// Adds one to `obstacles`.
    #[must_use]
    pub fn with_obstacle(mut self, obstacle: impl Into<Obstacle>) -> Self {
        self.obstacles.push(obstacle.into());
        self.share_obstacles();
        self
    }

    /// Reads a recipe and the images that it names, which are relative to it.
    ///
    /// # Errors
    /// If a file is missing, or a key is unknown or of the wrong type.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::load_with(path, &Disk, &[])
    }

    /// As [`Recipe::load`], with every file from `resolver`, and with some keys replaced.
    ///
    /// ```
    /// use std::collections::HashMap;
    ///
    /// use eddyline::{Override, Recipe};
    ///
    /// let files = HashMap::from([("hills.toml", b"noise.octaves = 3")]);
    /// let recipe = Recipe::load_with("hills.toml", &files, &[Override::new("seed", "7")])?;
    /// assert_eq!((recipe.noise.octaves, recipe.seed), (3, 7));
    /// # Ok::<(), eddyline::Error>(())
    /// ```
    ///
    /// # Errors
    /// As for [`Recipe::load`].
    pub fn load_with(
        path: impl AsRef<Path>,
        resolver: &dyn Resolver,
        overrides: &[Override],
    ) -> Result<Self> {
        let path = path.as_ref();
        let mut recipe = Self::parse_with(
            &formats::read_text(resolver, path)?,
            path,
            resolver,
            overrides,
        )?;
        recipe.inputs.insert(0, path.to_owned());
        recipe.path = Some(path.to_owned());
        Ok(recipe)
    }

    /// As [`Recipe::load`], from text whose paths are relative to `folder`.
    ///
    /// # Errors
    /// As for [`Recipe::load`].
    pub fn parse(text: &str, folder: impl AsRef<Path>) -> Result<Self> {
        Self::read(text, "recipe", Loader::new(folder.as_ref(), &Disk), &[])
    }

    /// As [`Recipe::load_with`], from the text of a recipe. `path` names it in messages, and its
    /// images are relative to that.
    ///
    /// # Errors
    /// As for [`Recipe::load`].
    pub fn parse_with(
        text: &str,
        path: impl AsRef<Path>,
        resolver: &dyn Resolver,
        overrides: &[Override],
    ) -> Result<Self> {
        Self::named(text, path.as_ref(), resolver, overrides, Vec::new())
    }

    /// As [`Recipe::parse_with`], for an editor that reads a recipe many times a second. A mask or a height
    /// map that this recipe has read in the same way is not read again, unless its file is among `changed`.
    ///
    /// # Errors
    /// As for [`Recipe::load`].
    pub fn reparse(
        &self,
        text: &str,
        path: impl AsRef<Path>,
        resolver: &dyn Resolver,
        changed: &[PathBuf],
    ) -> Result<Self> {
        let changed: Vec<_> = changed.iter().map(|path| normalized(path)).collect();
        let is_changed = |input: &PathBuf| changed.contains(&normalized(input));
        let mut known = self.loaded.clone();
        known.retain(|loaded| !loaded.inputs.iter().any(is_changed));
        Self::named(text, path.as_ref(), resolver, &[], known)
    }

    fn named(
        text: &str,
        path: &Path,
        resolver: &dyn Resolver,
        overrides: &[Override],
        known: Vec<Loaded>,
    ) -> Result<Self> {
        let mut loader = Loader::new(path.parent().unwrap_or(path), resolver);
        loader.known = known;
        Self::read(text, &path.display().to_string(), loader, overrides)
    }

    fn read(text: &str, name: &str, loader: Loader, overrides: &[Override]) -> Result<Self> {
        let (table, places) = document::read(text, name, overrides)?;
        Self::assemble(table, loader, places.clone()).map_err(|error| places.locate(error))
    }

    /// Whether a river, an obstacle or a layer of the flow stands on the terrain.
    pub(crate) fn flow_has_terrain(&self) -> bool {
        let is_flooded = |obstacle: &Obstacle| matches!(obstacle, Obstacle::Terrain { height_map, .. } if height_map.is_terrain());
        self.river.is_some()
            || self.obstacles.iter().any(is_flooded)
            || self
                .flow
                .downhill
                .iter()
                .any(|layer| layer.height_map.is_terrain())
    }

    /// The files that it was read from: itself, if it was loaded, and its images and meshes.
    pub fn inputs(&self) -> &[PathBuf] {
        &self.inputs
    }

    pub(crate) fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    pub(crate) fn folder(&self) -> &Path {
        &self.folder
    }

    /// What its author should know of those files, such as a mask that was reduced.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// Each key that an override set, and where that came from.
    pub(crate) fn overridden(&self) -> &[(String, String)] {
        self.places.overridden()
    }

    /// Adds to an error where its key was written, such as `river.toml, line 12`.
    ///
    /// # Errors
    /// If `result` is one.
    pub fn locate<T>(&self, result: Result<T>) -> Result<T> {
        result.map_err(|error| self.places.locate(error))
    }

    /// Whether `key`, such as `flow` or `grid.size`, was given and not left to its default.
    pub fn has(&self, key: &str) -> bool {
        // The fields are public, so a change may have come from neither the text nor a builder.
        let is_changed = match key {
            "grid" => self.grid != DEFAULT.grid,
            "grid.size" => self.grid.size() != DEFAULT.grid.size(),
            "terrain" => self.terrain.is_some(),
            "obstacle" => !self.obstacles.is_empty(),
            "noise" => self.noise != DEFAULT.noise,
            "flow" if self.river.is_some() => self.flow != FlowSpec::default(),
            "flow" => self.flow != DEFAULT.flow,
            "river" => self.river.is_some(),
            "ocean" => self.ocean != DEFAULT.ocean,
            "particles" => {
                ParticleSpec {
                    terrain: None,
                    ..self.particles.clone()
                } != DEFAULT.particles
            }
            _ => false,
        };
        is_changed || self.built.contains(&key) || self.places.has(key)
    }
}
