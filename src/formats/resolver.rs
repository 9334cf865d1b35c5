//! Where the files that a recipe or a request names come from.

use std::borrow::Cow;
use std::collections::HashMap;
use std::io;
use std::path::{Component, Path, PathBuf};

/// Gives the bytes of a file by its name. [`Disk`], a map of names to bytes, and a closure all do.
///
/// A name is as it was written, joined to the folder of the file that named it.
pub trait Resolver {
    /// The whole file.
    ///
    /// # Errors
    /// [`io::ErrorKind::NotFound`] if there is none. Some files, such as sidecars, are asked for in
    /// case they exist.
    fn read(&self, path: &Path) -> io::Result<Cow<'_, [u8]>>;
}

/// The file system.
#[derive(Clone, Copy, Debug, Default)]
pub struct Disk;

impl Resolver for Disk {
    fn read(&self, path: &Path) -> io::Result<Cow<'_, [u8]>> {
        std::fs::read(path).map(Cow::Owned)
    }
}

impl<Name: AsRef<Path>, Bytes: AsRef<[u8]>, Hasher> Resolver for HashMap<Name, Bytes, Hasher> {
    fn read(&self, path: &Path) -> io::Result<Cow<'_, [u8]>> {
        let path = normalized(path);
        let found = self
            .iter()
            .find(|(name, _)| normalized(name.as_ref()) == path);
        let missing = || {
            io::Error::new(
                io::ErrorKind::NotFound,
                "is not among the files that were given",
            )
        };
        found
            .map(|(_, bytes)| bytes.as_ref().into())
            .ok_or_else(missing)
    }
}

impl<Read: Fn(&Path) -> io::Result<Vec<u8>>> Resolver for Read {
    fn read(&self, path: &Path) -> io::Result<Cow<'_, [u8]>> {
        self(path).map(Cow::Owned)
    }
}

/// Without `.`, and without each `..` that follows a folder's name.
pub(crate) fn normalized(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if plain.file_name().is_some() => _ = plain.pop(),
            _ => plain.push(part),
        }
    }
    plain
}
