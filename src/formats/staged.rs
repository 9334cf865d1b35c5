//! Files on disk that appear whole or not at all.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use tempfile::TempPath;

use crate::{Error, Result};

/// Why a writer failed.
pub(crate) type Cause = Box<dyn std::error::Error + Send + Sync>;

/// The hidden names of the files that are being written. It is held while any is made or renamed.
static DRAFTS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

fn drafts() -> MutexGuard<'static, Vec<PathBuf>> {
    DRAFTS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Takes away every unfinished file, and lets no other appear. The process must end next.
#[cfg(feature = "cli")]
pub(crate) fn abandon_all() {
    let drafts = drafts();
    drafts
        .iter()
        .for_each(|path| drop(std::fs::remove_file(path)));
    std::mem::forget(drafts);
}

/// A file that is written in full, in its folder but not under its name. Dropping it leaves nothing
/// behind.
pub(super) struct StagedFile {
    path: PathBuf,
    file: File,
    /// Where the system can, the file has no name at all, so that even a kill leaves nothing.
    draft: Option<TempPath>,
}

impl StagedFile {
    /// Creates it, with what `write` writes.
    pub(super) fn with(
        path: &Path,
        write: &mut dyn FnMut(&mut File) -> Result<(), Cause>,
    ) -> Result<Self> {
        let mut fill = || {
            let (mut file, draft) = match nameless::create(folder_of(path)) {
                Ok(file) => (file, None),
                Err(_) => {
                    let mut drafts = drafts();
                    // Opened by hand, to get a normal file's permissions and not a temporary one's.
                    let (file, draft) = hidden_beside(path, |draft| File::create_new(draft))?;
                    drafts.retain(|earlier| earlier.exists());
                    drafts.push(draft.to_path_buf());
                    (file, Some(draft))
                }
            };
            write(&mut file)?;
            Ok(Self {
                path: path.to_owned(),
                file,
                draft,
            })
        };
        fill().map_err(|cause| failed(path, cause))
    }

    /// An interruption comes before all of them, or after.
    pub(super) fn commit_together(files: Vec<Self>) -> Result<()> {
        let _no_interruption = drafts();
        let named = files.into_iter().map(|Self { path, file, draft }| {
            let link =
                || hidden_beside(&path, |draft| nameless::link(&file, draft)).map(|made| made.1);
            draft
                .map_or_else(link, Ok)
                .map_err(|cause| failed(&path, cause.into()))
                .map(|draft| (draft, path))
        });
        for (draft, path) in named.collect::<Result<Vec<_>>>()? {
            draft
                .persist(&path)
                .map_err(|refusal| failed(&path, refusal.error.into()))?;
        }
        Ok(())
    }
}

fn hidden_beside<T>(
    path: &Path,
    make: impl FnMut(&Path) -> io::Result<T>,
) -> io::Result<(T, TempPath)> {
    tempfile::Builder::new()
        .prefix(".eddyline-")
        .make_in(folder_of(path), make)
        .map(|made| made.into_parts())
}

#[cfg(target_os = "linux")]
mod nameless {
    use std::os::fd::AsRawFd;

    use rustix::fs::{AtFlags, CWD, Mode, OFlags};

    use super::{File, Path, io};

    const OPEN_FILES: &str = "/proc/self/fd";

    pub(super) fn create(folder: &Path) -> io::Result<File> {
        std::fs::metadata(OPEN_FILES)?;
        Ok(rustix::fs::open(
            folder,
            OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC,
            Mode::from(0o666),
        )?
        .into())
    }

    pub(super) fn link(file: &File, name: &Path) -> io::Result<()> {
        Ok(rustix::fs::linkat(
            CWD,
            format!("{OPEN_FILES}/{}", file.as_raw_fd()),
            CWD,
            name,
            AtFlags::SYMLINK_FOLLOW,
        )?)
    }
}

#[cfg(not(target_os = "linux"))]
mod nameless {
    use super::{File, Path, io};

    pub(super) fn create(_: &Path) -> io::Result<File> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub(super) fn link(_: &File, _: &Path) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
}

pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent()
        .filter(|parent| !parent.as_os_str().is_empty())
        .unwrap_or(Path::new("."))
}

pub(crate) fn failed(path: &Path, source: Cause) -> Error {
    Error::Write {
        path: path.to_owned(),
        source,
    }
}
