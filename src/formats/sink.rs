//! Where written files go: to the disk, or to memory.

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufWriter, Cursor, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::staged::{Cause, StagedFile, failed};
use crate::Result;

pub(crate) trait WriteSeek: Write + Seek {}

impl<T: Write + Seek> WriteSeek for T {}

/// What a format's writer is given.
pub(crate) type Writer<'a> = BufWriter<&'a mut dyn WriteSeek>;

/// Each finished file by name, with its bytes if it is in memory.
type Finished = BTreeMap<PathBuf, Option<Vec<u8>>>;

/// Takes whole files. Clones share one list of them.
#[derive(Clone)]
pub(crate) struct Sink {
    is_in_memory: bool,
    finished: Arc<Mutex<Finished>>,
}

/// A file that is written in full, and does not have its name yet. Dropping it leaves nothing
/// behind.
pub(crate) enum Staged {
    OnDisk(Box<StagedFile>),
    InMemory(PathBuf, Vec<u8>),
}

impl Staged {
    pub(super) fn path(&self) -> &Path {
        match self {
            Self::OnDisk(file) => file.path(),
            Self::InMemory(path, _) => path,
        }
    }

    /// Gives `read` all that was written.
    pub(super) fn read_back<T>(
        &self,
        read: impl FnOnce(&mut dyn BufRead) -> io::Result<T>,
    ) -> Result<T> {
        match self {
            Self::OnDisk(file) => file.reader().and_then(|mut reader| read(&mut reader)),
            Self::InMemory(_, bytes) => read(&mut &bytes[..]),
        }
        .map_err(|cause| failed(self.path(), cause.into()))
    }
}

impl Sink {
    pub(crate) fn disk() -> Self {
        Self {
            is_in_memory: false,
            finished: Arc::default(),
        }
    }

    pub(crate) fn memory() -> Self {
        Self {
            is_in_memory: true,
            finished: Arc::default(),
        }
    }

    pub(crate) fn is_in_memory(&self) -> bool {
        self.is_in_memory
    }

    /// Makes a file of what `write` writes.
    pub(crate) fn write(
        &self,
        path: &Path,
        write: impl FnOnce(&mut Writer) -> Result<(), Cause>,
    ) -> Result<()> {
        self.commit_alone(self.stage(path, write)?)
    }

    pub(crate) fn write_bytes(&self, path: &Path, bytes: &[u8]) -> Result<()> {
        self.write(path, |writer| Ok(writer.write_all(bytes)?))
    }

    /// As [`Sink::write`], but the file appears only at [`Sink::commit`].
    pub(crate) fn stage(
        &self,
        path: &Path,
        write: impl FnOnce(&mut Writer) -> Result<(), Cause>,
    ) -> Result<Staged> {
        let mut write = Some(write);
        self.stage_once(path, &mut |writer| {
            write.take().map_or(Ok(()), |write| write(writer))
        })
    }

    fn stage_once(
        &self,
        path: &Path,
        write: &mut dyn FnMut(&mut Writer) -> Result<(), Cause>,
    ) -> Result<Staged> {
        let mut fill = |target: &mut dyn WriteSeek| {
            let mut writer = BufWriter::new(target);
            write(&mut writer)?;
            Ok(writer.flush()?)
        };
        if !self.is_in_memory {
            return StagedFile::with(path, &mut |file| fill(file))
                .map(|file| Staged::OnDisk(file.into()));
        }
        let mut bytes = Vec::new();
        fill(&mut Cursor::new(&mut bytes)).map_err(|cause| failed(path, cause))?;
        Ok(Staged::InMemory(path.to_owned(), bytes))
    }

    /// Gives the files their names, in order. An interruption comes before all of them, or after.
    pub(super) fn commit<const N: usize>(&self, files: [Staged; N]) -> Result<()> {
        let mut on_disk = Vec::new();
        let mut finished = Vec::new();
        for file in files {
            match file {
                Staged::OnDisk(file) => {
                    finished.push((file.path().to_owned(), None));
                    on_disk.push(*file);
                }
                Staged::InMemory(path, bytes) => finished.push((path, Some(bytes))),
            }
        }
        StagedFile::commit_together(on_disk)?;
        self.finished().extend(finished);
        Ok(())
    }

    /// The same for a file with no sidecar. That of the file which it replaces is deleted.
    pub(super) fn commit_alone(&self, file: Staged) -> Result<()> {
        let path = file.path().to_owned();
        self.commit([file])?;
        if !self.is_in_memory {
            super::sidecar::remove_stale(&path);
        }
        Ok(())
    }

    /// Hands over the list of files, and starts an empty one.
    pub(crate) fn take_finished(&self) -> Finished {
        std::mem::take(&mut self.finished())
    }

    fn finished(&self) -> MutexGuard<'_, Finished> {
        self.finished.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
