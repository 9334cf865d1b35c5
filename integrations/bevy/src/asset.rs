//! A recipe as an asset.

use std::borrow::Borrow;
use std::cell::RefCell;
use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bevy::asset::io::{AssetReaderError, Reader};
use bevy::asset::{AssetLoader, AssetPath, LoadContext, ReadAssetBytesError};
use bevy::prelude::*;
use bevy::tasks::AsyncComputeTaskPool;
use eddyline::Recipe;
use eddyline::bake::Subject;
use eddyline::bake::scene::Scene;
use serde::{Deserialize, Serialize};

/// A recipe, solved and ready to draw.
#[derive(Asset, TypePath, Clone)]
pub struct RecipeAsset {
    recipe: Recipe,
    /// A scene can hold wgpu's types, which nest so deeply that proving a system `Sync` would pass the
    /// compiler's recursion limit in each crate that names this asset. A trait object ends that proof.
    scene: Arc<dyn Borrow<Scene> + Send + Sync>,
}

impl RecipeAsset {
    /// Solves a recipe that was made in code. A river or a coast takes seconds.
    ///
    /// # Errors
    /// As for [`Scene::new`].
    pub fn new(recipe: Recipe, settings: &RecipeSettings) -> eddyline::Result<Self> {
        let scene = Scene::new(&recipe, &settings.parts, settings.triangles)?;
        Ok(Self {
            recipe,
            scene: Arc::new(scene),
        })
    }

    /// As it was read.
    pub fn recipe(&self) -> &Recipe {
        &self.recipe
    }

    /// Its meshes, its water, and a camera and a light that suit it.
    pub fn scene(&self) -> &Scene {
        (*self.scene).borrow()
    }
}

/// What to make of a recipe.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct RecipeSettings {
    /// The parts to draw. If empty, those that it has a table for.
    pub parts: Vec<Subject>,
    /// The most in a sea's or a flow's mesh. A river has two to each cell.
    pub triangles: u32,
}

impl Default for RecipeSettings {
    fn default() -> Self {
        Self {
            parts: Vec::new(),
            triangles: Scene::DEFAULT_TRIANGLES,
        }
    }
}

/// Loads a [`RecipeAsset`] from TOML. The files that it names are assets too.
#[derive(TypePath, Clone, Copy, Debug, Default)]
pub struct RecipeLoader;

impl AssetLoader for RecipeLoader {
    type Asset = RecipeAsset;
    type Settings = RecipeSettings;
    type Error = BevyError;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        settings: &RecipeSettings,
        context: &mut LoadContext<'_>,
    ) -> Result<RecipeAsset, BevyError> {
        let own = context.path().clone();
        let mut bytes = Vec::new();
        reader.read_to_end(&mut bytes).await?;
        let mut files = HashMap::from([(own.path().to_owned(), Some(bytes))]);
        // Bevy reads without blocking, and a recipe's reader cannot wait. So it starts again with each file
        // that it turns out to need.
        let recipe = loop {
            let (recipe, wanted) = read_from(&files, own.path());
            let Some(wanted) = wanted else { break recipe? };
            // This drops each `..`, as the path that Bevy watches must.
            let root = AssetPath::from("").with_source(own.source().clone_owned());
            let bytes = match context
                .read_asset_bytes(root.resolve(&wanted.clone().into()))
                .await
            {
                Err(ReadAssetBytesError::AssetReaderError(AssetReaderError::NotFound(_))) => None,
                read => Some(read?),
            };
            files.insert(wanted, bytes);
        };
        let settings = settings.clone();
        let solving = async move { RecipeAsset::new(recipe, &settings) };
        let asset = AsyncComputeTaskPool::get().spawn(solving).await?;
        for note in &asset.scene().notes {
            let note = note.replace("`request.triangles`", "the loader's `triangles`");
            warn!("{own}: {note}");
        }
        Ok(asset)
    }

    fn extensions(&self) -> &[&str] {
        &["eddyline.toml"]
    }
}

/// The recipe, and the first file that it asked for and `files` does not know of. `None` there is a file that
/// does not exist.
fn read_from(
    files: &HashMap<PathBuf, Option<Vec<u8>>>,
    path: &Path,
) -> (eddyline::Result<Recipe>, Option<PathBuf>) {
    let wanted = RefCell::new(None);
    let resolver = |path: &Path| {
        let known = files.get(path);
        if known.is_none() {
            wanted.borrow_mut().get_or_insert(path.to_owned());
        }
        let missing = || io::Error::new(io::ErrorKind::NotFound, "is not among the assets");
        known.cloned().flatten().ok_or_else(missing)
    };
    let recipe = Recipe::load_with(path, &resolver, &[]);
    (recipe, wanted.take())
}
