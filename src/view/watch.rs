//! Noticing that a recipe, or an image that it names, has been saved.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use eddyline::formats::Disk;
use eddyline::{Override, Recipe, Result};

/// Reads the recipe, again and again.
pub(crate) struct Loader {
    /// If `None`, the default one.
    pub path: Option<PathBuf>,
    pub overrides: Vec<Override>,
}

impl Loader {
    pub(crate) fn load(&self) -> Result<Recipe> {
        match &self.path {
            Some(path) => Recipe::load_with(path, &Disk, &self.overrides),
            None => Recipe::parse_with("", "the default recipe", &Disk, &self.overrides),
        }
    }
}

/// Each file's time and length. Looking a few times a second works with every editor's way of
/// saving, and on every file system.
#[derive(PartialEq)]
pub(super) struct Stamps(Vec<(PathBuf, Option<(SystemTime, u64)>)>);

impl Stamps {
    pub(super) fn of<'a>(paths: impl Iterator<Item = &'a PathBuf>) -> Self {
        let stamp = |path: &Path| {
            std::fs::metadata(path)
                .and_then(|it| Ok((it.modified()?, it.len())))
                .ok()
        };
        Self(paths.map(|path| (path.clone(), stamp(path))).collect())
    }

    pub(super) fn renewed(&self) -> Self {
        Self::of(self.0.iter().map(|file| &file.0))
    }

    pub(super) fn are_stale(&self) -> bool {
        *self != self.renewed()
    }

    /// Watches these files from now on. Those that it has already keep their stamps.
    pub(super) fn follow<'a>(&mut self, paths: impl Iterator<Item = &'a PathBuf>) {
        let kept = |file: (PathBuf, _)| {
            self.0
                .iter()
                .find(|old| old.0 == file.0)
                .cloned()
                .unwrap_or(file)
        };
        self.0 = Self::of(paths).0.into_iter().map(kept).collect();
    }
}
