//! Scenes in TOML.

mod document;
mod emitter;
#[cfg(test)]
mod schema_tests;
mod serialize;
mod tables;
mod text;

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

pub use document::Override;
use document::Places;
use tables::{ObstacleTable, RecipeTable};

use crate::formats::stored::StoredFlow;
use crate::formats::{self, Decoding, Disk, Engine, Resolver};
use crate::raster::RasterSource;
use crate::{
    Backend, Downhill, Flow, FlowSpec, Grid, Noise, NoiseSpec, Obstacle, Ocean, OceanSpec, Painted,
    ParticleSpec, Particles, Raster, Result, check,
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
    /// `[[obstacle]]`, with their images loaded.
    pub obstacles: Vec<Obstacle>,
    /// `[noise]`
    pub noise: NoiseSpec,
    /// `[flow]`
    pub flow: FlowSpec,
    /// `[ocean]`
    pub ocean: OceanSpec,
    /// `[particles]`
    pub particles: ParticleSpec,
    places: Places,
    /// The keys that a builder has given.
    built: Vec<&'static str>,
    inputs: Vec<PathBuf>,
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
    parts!(with_ocean: ocean(OceanSpec), with_particles: particles(ParticleSpec));

    /// Sets `seed`.
    #[must_use]
    pub fn with_seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Adds one to `obstacles`.
    #[must_use]
    pub fn with_obstacle(mut self, obstacle: impl Into<Obstacle>) -> Self {
        self.obstacles.push(obstacle.into());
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
        Ok(recipe)
    }

    /// As [`Recipe::load`], from text whose paths are relative to `folder`.
    ///
    /// # Errors
    /// As for [`Recipe::load`].
    pub fn parse(text: &str, folder: impl AsRef<Path>) -> Result<Self> {
        Self::read(text, "recipe", folder.as_ref(), &Disk, &[])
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
        let path = path.as_ref();
        Self::read(
            text,
            &path.display().to_string(),
            path.parent().unwrap_or(path),
            resolver,
            overrides,
        )
    }

    fn read(
        text: &str,
        name: &str,
        folder: &Path,
        resolver: &dyn Resolver,
        overrides: &[Override],
    ) -> Result<Self> {
        let (table, places) = document::read(text, name, overrides)?;
        Self::assemble(table, folder, resolver, places.clone())
            .map_err(|error| places.locate(error))
    }

    fn assemble(
        table: RecipeTable,
        folder: &Path,
        resolver: &dyn Resolver,
        places: Places,
    ) -> Result<Self> {
        let RecipeTable {
            seed,
            grid,
            obstacle,
            noise,
            mut flow,
            ocean,
            particles,
            ..
        } = table;
        let mut inputs = Vec::new();
        let mut load = |key: &str,
                        raster: &Raster,
                        read: &mut dyn FnMut(
            &dyn Resolver,
            &Path,
            &RasterSource,
        ) -> Result<Raster>| {
            let source = raster.source.clone().unwrap_or_default();
            let path = folder.join(&source.path);
            let loaded =
                read(resolver, &path, &source).map_err(|error| crate::Error::input(key, error))?;
            inputs.push(path);
            Ok(Raster {
                source: Some(source),
                ..loaded
            })
        };
        let obstacles = check::each("obstacle", &obstacle, |ObstacleTable(obstacle)| {
            Ok(match *obstacle {
                Obstacle::Mask(ref mask) => Obstacle::Mask(load("mask", mask, &mut read_mask)?),
                Obstacle::Terrain {
                    ref height_map,
                    water_level,
                } => Obstacle::Terrain {
                    height_map: load("height_map", height_map, &mut read_heights)?,
                    water_level,
                },
                _ => obstacle.clone(),
            })
        })?;
        flow.downhill = check::each("flow.downhill", &flow.downhill, |layer| {
            Ok(Downhill {
                height_map: load("height_map", &layer.height_map, &mut read_heights)?,
                ..*layer
            })
        })?;
        let mut own_grid = None;
        flow.file = check::each("flow.file", &flow.file, |layer| {
            let velocity = load("path", &layer.velocity, &mut |resolver, path, source| {
                let engine = source.engine.as_deref().and_then(Engine::named);
                let stored = StoredFlow::read(
                    resolver,
                    path,
                    &Decoding {
                        engine,
                        slices: source.slices,
                    },
                )?;
                if stored.velocity.shape().len() == 3 && !places.has("grid") {
                    own_grid.get_or_insert(stored.grid_or_cells()?);
                }
                Ok(stored.velocity.into())
            })?;
            Ok(Painted { velocity, ..*layer })
        })?;
        // With no grid of the user's, a volume from a file brings its own.
        let grid = own_grid.map_or_else(|| grid.build(), Ok)?;
        Ok(Self {
            seed,
            grid,
            obstacles,
            noise,
            flow,
            ocean,
            particles,
            places,
            built: Vec::new(),
            inputs,
        })
    }

    /// [`Noise::new`] on this scene.
    ///
    /// # Errors
    /// As for [`Noise::new`].
    pub fn build_noise(&self) -> Result<Noise> {
        self.locate(Noise::new(&self.noise, &self.grid, self.seed))
    }

    /// [`Flow::new`] on this scene.
    ///
    /// # Errors
    /// As for [`Flow::new`].
    pub fn build_flow(&self, backend: &Backend) -> Result<Flow> {
        self.locate(Flow::new(
            &self.flow,
            &self.obstacles,
            &self.grid,
            self.seed,
            backend,
        ))
    }

    /// [`Ocean::new`] on this scene.
    ///
    /// # Errors
    /// As for [`Ocean::new`].
    pub fn build_ocean(&self) -> Result<Ocean> {
        self.locate(Ocean::new(&self.ocean, &self.grid, self.seed))
    }

    /// [`Particles::new`] on this scene: in its flow and, if they need it, on its ocean.
    ///
    /// # Errors
    /// As for [`Particles::new`], and for the flow and the ocean.
    pub fn build_particles(&self, backend: &Backend) -> Result<Particles> {
        let flow = self.build_flow(backend)?;
        let ocean = self.ocean_for_particles()?;
        self.locate(Particles::new(
            &self.particles,
            &flow,
            ocean.as_ref(),
            backend,
        ))
    }

    /// As [`Recipe::build_flow`], on no more cells than a picture can show.
    pub(crate) fn flow_to_draw(&self, backend: &Backend) -> Result<Flow> {
        Self {
            grid: self.grid.coarsened(4096),
            ..self.clone()
        }
        .build_flow(backend)
    }

    /// The ocean under the grid, if the particles need one.
    pub(crate) fn ocean_for_particles(&self) -> Result<Option<Ocean>> {
        self.particles
            .needs_ocean()
            .then(|| self.ocean_under_grid())
            .transpose()
    }

    /// As [`Recipe::build_ocean`], under a volume too.
    pub(crate) fn ocean_under_grid(&self) -> Result<Ocean> {
        self.locate(Ocean::new(&self.ocean, &self.grid.footprint(), self.seed))
    }

    /// The files that it was read from: itself, if it was loaded, and its images.
    pub fn inputs(&self) -> &[PathBuf] {
        &self.inputs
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
            "obstacle" => !self.obstacles.is_empty(),
            "noise" => self.noise != DEFAULT.noise,
            "flow" => self.flow != DEFAULT.flow,
            "ocean" => self.ocean != DEFAULT.ocean,
            "particles" => self.particles != DEFAULT.particles,
            _ => false,
        };
        is_changed || self.built.contains(&key) || self.places.has(key)
    }
}

fn read_mask(resolver: &dyn Resolver, path: &Path, source: &RasterSource) -> Result<Raster> {
    formats::raster::mask(resolver, path).map(|mask| {
        if source.is_inverted {
            mask.inverted()
        } else {
            mask
        }
    })
}

fn read_heights(resolver: &dyn Resolver, path: &Path, source: &RasterSource) -> Result<Raster> {
    let heights = formats::raster::height_map(resolver, path)?;
    let Some([low, high]) = source.range else {
        return Ok(heights);
    };
    Ok(heights
        .field
        .map(|height| [(low + (high - low) * f64::from(height[0])) as f32])
        .into())
}
