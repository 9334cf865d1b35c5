//! Refusing, before any work is done, an output that cannot or must not be written.

use std::path::{Path, PathBuf};

use super::resolver::normalized;
use super::sink::Sink;
use super::staged::{Destination, folder_of};
use super::{extension, sidecar};
use crate::{Error, Result, check};

pub(crate) const TEXTURE_FORMATS: &[&str] = &["png", "exr", "ktx2", "dds", "npy"];
pub(crate) const FLOW_FORMATS: &[&str] = &["png", "exr", "ktx2", "dds", "fga", "vf", "npy"];

/// Files that must not be written: inputs, and outputs already spoken for.
pub(crate) struct Claims {
    sink: Sink,
    taken: Vec<PathBuf>,
}

impl Claims {
    pub(crate) fn new(sink: &Sink) -> Self {
        Self {
            sink: sink.clone(),
            taken: Vec::new(),
        }
    }

    pub(crate) fn protect(&mut self, input: &Path) {
        if !self.sink.is_in_memory() {
            self.taken.extend(input.canonicalize());
        }
    }

    pub(crate) fn claim(&mut self, path: &Path, extensions: &[&str]) -> Result<()> {
        let name = path.display().to_string();
        let list = extensions
            .iter()
            .map(|extension| format!(".{extension}"))
            .collect::<Vec<_>>()
            .join(" or ");
        check::that(
            extensions.contains(&extension(path).as_str()),
            &name,
            format_args!("must end in {list} here"),
        )?;
        let place = self.unclaimed(path)?;
        self.taken.push(place);
        self.unclaimed(&sidecar::path_for(path))?;
        // An empty trial, so that a folder that cannot be written is found before the work.
        self.sink.stage(path, |_| Ok(())).map(drop)
    }

    /// Where `path` really is, unless it is taken.
    pub(crate) fn unclaimed(&self, path: &Path) -> Result<PathBuf> {
        let name = path.display().to_string();
        let place = if self.sink.is_in_memory() {
            normalized(path)
        } else {
            place_on_disk(path)?
        };
        check::that(
            !self.taken.contains(&place),
            &name,
            "is an input or another output of this command; choose another name",
        )?;
        Ok(place)
    }
}

fn place_on_disk(path: &Path) -> Result<PathBuf> {
    let name = path.display().to_string();
    let target = match Destination::of(path)? {
        Destination::File(target, _) => target,
        Destination::Stream => path.to_owned(),
    };
    let folder = folder_of(&target)
        .canonicalize()
        .map_err(|_| Error::input(&name, "its folder does not exist"))?;
    Ok(target
        .canonicalize()
        .ok()
        .filter(|_| target.is_file())
        .unwrap_or_else(|| folder.join(target.file_name().unwrap_or_default())))
}
