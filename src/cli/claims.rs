//! Refusing, before any work is done, an output that cannot or must not be written.

use std::path::{Path, PathBuf};

use crate::formats::staged::{Staged, folder_of};
use crate::formats::{extension, sidecar};
use crate::{Error, Result, check};

pub(super) const TEXTURE_FORMATS: &[&str] = &["png", "exr", "ktx2", "dds", "npy"];
pub(super) const FLOW_FORMATS: &[&str] = &["png", "exr", "ktx2", "dds", "fga", "vf", "npy"];

/// Files that must not be written: inputs, and outputs already spoken for.
#[derive(Default)]
pub(super) struct Claims(Vec<PathBuf>);

impl Claims {
    pub(super) fn protect(&mut self, input: &Path) {
        self.0.extend(input.canonicalize());
    }

    pub(super) fn claim(&mut self, path: &Path, extensions: &[&str]) -> Result<()> {
        let name = path.display().to_string();
        let list = extensions.iter().map(|extension| format!(".{extension}")).collect::<Vec<_>>().join(" or ");
        check::that(extensions.contains(&extension(path).as_str()), &name, format_args!("must end in {list} here"))?;
        let place = self.unclaimed(path)?;
        self.0.push(place);
        self.unclaimed(&sidecar::path_for(path))?;
        // An empty trial, so that a folder that cannot be written is found before the work.
        Staged::with(path, |_| Ok(())).map(drop)
    }

    /// Where `path` really is, unless it is taken.
    pub(super) fn unclaimed(&self, path: &Path) -> Result<PathBuf> {
        let name = path.display().to_string();
        let folder = folder_of(path).canonicalize().map_err(|_| Error::input(&name, "its folder does not exist"))?;
        let place = path.canonicalize().unwrap_or_else(|_| folder.join(path.file_name().unwrap_or_default()));
        check::that(!place.is_dir(), &name, "is a folder")?;
        check::that(
            !self.0.contains(&place),
            &name,
            "is an input or another output of this command; choose another name",
        )?;
        Ok(place)
    }
}
