//! Where written files go: to the disk, or to memory.

use std::collections::BTreeMap;
use std::io::{BufWriter, Cursor, Seek, Write};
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
pub(crate) struct Staged {
    path: PathBuf,
    file: Option<StagedFile>,
    bytes: Option<Vec<u8>>,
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
        self.commit([self.stage(path, write)?])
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
        let mut staged = Staged {
            path: path.to_owned(),
            file: None,
            bytes: None,
        };
        if self.is_in_memory {
            fill(&mut Cursor::new(staged.bytes.insert(Vec::new())))
                .map_err(|cause| failed(path, cause))?;
        } else {
            staged.file = Some(StagedFile::with(path, &mut |file| fill(file))?);
        }
        Ok(staged)
    }

    /// Gives the files their names. An interruption comes before all of them, or after.
    pub(crate) fn commit<const N: usize>(&self, mut files: [Staged; N]) -> Result<()> {
        StagedFile::commit_together(
            files
                .iter_mut()
                .filter_map(|staged| staged.file.take())
                .collect(),
        )?;
        self.finished()
            .extend(files.map(|staged| (staged.path, staged.bytes)));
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
