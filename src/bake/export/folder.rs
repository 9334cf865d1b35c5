//! Putting a project into a folder that the user also works in.
//!
//! A manifest lists the checksum of each file as it was written. A file that still has its checksum is
//! ours to replace or delete. Any other is the user's.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::bake::context::Context;
use crate::formats::staged::failed;
use crate::formats::{read_text, unreadable};
use crate::{Result, check};

const NAME: &str = "eddyline-export.json";
const VERSION: u32 = 1;

#[derive(Default, Serialize, Deserialize)]
struct Contents {
    version: u32,
    /// By their paths in the folder, with `/` between the parts.
    files: BTreeMap<String, String>,
}

pub(super) struct Manifest {
    folder: PathBuf,
    checksums: BTreeMap<String, String>,
}

impl Manifest {
    /// That of the last export into `folder`, or an empty one.
    pub(super) fn open(context: &Context, folder: &Path) -> Result<Self> {
        let path = folder.join(NAME);
        let mut contents = Contents::default();
        if !context.sink.is_in_memory() {
            let is_free = folder.is_dir() || !folder.exists();
            check::that(
                is_free,
                "request.folder",
                "must be a folder, and this is a file",
            )?;
            if path.exists() {
                let text = read_text(&crate::formats::Disk, &path)?;
                contents = serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(|cause| {
                    unreadable(&path)(format!(
                        "is damaged: {cause}. Restore it, or delete it with the files that you want written again"
                    ))
                })?;
            }
        }
        let name = path.display().to_string();
        check::that(
            contents.version <= VERSION,
            &name,
            "is from a later eddyline",
        )?;
        let is_inside = |name: &String| {
            Path::new(name)
                .components()
                .all(|it| matches!(it, Component::Normal(_)))
        };
        check::that(
            contents.files.keys().all(is_inside),
            &name,
            "names a file outside its folder",
        )?;
        Ok(Self {
            folder: folder.to_owned(),
            checksums: contents.files,
        })
    }

    /// Writes `files`, and deletes what the last export wrote and this one has no use for.
    pub(super) fn replace(
        mut self,
        context: &Context,
        files: BTreeMap<PathBuf, Vec<u8>>,
    ) -> Result<()> {
        let mut stale = self.checksums.clone();
        let written = files.iter().try_for_each(|(name, bytes)| {
            let name = name.to_string_lossy().replace('\\', "/");
            stale.remove(&name);
            self.put(context, name, bytes)
        });
        let removed =
            written.and_then(|()| stale.keys().try_for_each(|name| self.remove(context, name)));
        // After a failure too, so that the next export knows what this one wrote.
        let contents = Contents {
            version: VERSION,
            files: self.checksums,
        };
        let path = self.folder.join(NAME);
        let saved = context.sink.write(&path, |writer| {
            Ok(serde_json::to_writer_pretty(writer, &contents)?)
        });
        removed.and(saved)
    }

    fn put(&mut self, context: &Context, name: String, bytes: &[u8]) -> Result<()> {
        let path = self.folder.join(&name);
        let wanted = checksum(bytes);
        let recorded = self.checksums.get(&name);
        match found(context, &path)? {
            Some(found) if found == wanted => {}
            Some(found) if Some(&found) != recorded => {
                // An engine rewrites some files as it imports them, which matters only if ours has changed.
                if recorded != Some(&wanted) {
                    let how = if recorded.is_some() {
                        "changed"
                    } else {
                        "added"
                    };
                    context.warn(format_args!(
                        "kept {}, which you have {how}; to get this export's, move yours away and export again",
                        path.display()
                    ));
                }
                return Ok(());
            }
            _ => {
                if let Some(parent) = path.parent().filter(|_| !context.sink.is_in_memory()) {
                    std::fs::create_dir_all(parent)
                        .map_err(|cause| failed(parent, cause.into()))?;
                }
                context.sink.write_bytes(&path, bytes)?;
                context.wrote(&path);
            }
        }
        self.checksums.insert(name, wanted);
        Ok(())
    }

    fn remove(&mut self, context: &Context, name: &str) -> Result<()> {
        let path = self.folder.join(name);
        if found(context, &path)?.as_ref() == self.checksums.get(name) {
            std::fs::remove_file(&path).map_err(|cause| failed(&path, cause.into()))?;
            context.info(format_args!(
                "deleted {}, which the scene no longer has",
                path.display()
            ));
            // Its folder goes too, if that is now empty.
            path.parent().map(std::fs::remove_dir);
        }
        self.checksums.remove(name);
        Ok(())
    }
}

/// The checksum of the file that is at `path`, if one is.
fn found(context: &Context, path: &Path) -> Result<Option<String>> {
    if context.sink.is_in_memory() {
        return Ok(None);
    }
    match std::fs::read(path) {
        Ok(bytes) => Ok(Some(checksum(&bytes))),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Err(error) => Err(failed(path, error.into())),
    }
}

/// Version control may change a text's line ends, and that is no edit.
fn checksum(bytes: &[u8]) -> String {
    let crc = match str::from_utf8(bytes) {
        Ok(text) => crc32fast::hash(text.replace("\r\n", "\n").as_bytes()),
        Err(_) => crc32fast::hash(bytes),
    };
    format!("{crc:08x}")
}
