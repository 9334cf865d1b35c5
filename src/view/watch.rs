//! Noticing that a recipe, or an image that it names, has been saved.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use eddyline::formats::Disk;
use eddyline::{Override, Recipe, Result};

/// A file that has not changed for this long is taken to be saved whole.
const SETTLING: Duration = Duration::from_millis(200);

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

    fn renewed(&self) -> Self {
        Self::of(self.0.iter().map(|file| &file.0))
    }

    pub(super) fn are_stale(&self) -> bool {
        *self != self.renewed()
    }

    /// Calls `read` until no file changes during the call or just after it. Many editors empty a
    /// file before they write it, and half a recipe may well be a valid one.
    pub(super) fn read_settled<T>(&mut self, mut read: impl FnMut() -> T) -> T {
        loop {
            *self = self.renewed();
            let contents = read();
            std::thread::sleep(SETTLING);
            if !self.are_stale() {
                return contents;
            }
        }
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_is_read_while_it_is_saved_is_read_again() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("r.toml");
        std::fs::write(&path, "").unwrap();
        let mut stamps = Stamps::of([&path].into_iter());
        let mut saves = ["[flow]", "[flow]\ncurl = 2"].into_iter();
        let text = stamps.read_settled(|| {
            let text = std::fs::read_to_string(&path).unwrap();
            if let Some(more) = saves.next() {
                std::fs::write(&path, more).unwrap();
            }
            text
        });
        assert_eq!(text, "[flow]\ncurl = 2");
        assert!(!stamps.are_stale());
    }
}
