//! Files on disk that appear whole or not at all.

use std::fs::{File, Metadata, TryLockError};
use std::io::{self, BufReader, Seek};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tempfile::TempPath;

use crate::{Error, Result, check};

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
pub(crate) struct StagedFile {
    /// As it was given, for messages.
    path: PathBuf,
    destination: Destination,
    file: File,
    /// Where the system can, the file has no name at all, so that even a kill leaves nothing.
    draft: Option<TempPath>,
}

/// What an output's name stands for.
pub(super) enum Destination {
    /// A plain file, past any links, and what is there now.
    File(PathBuf, Option<Metadata>),
    /// A pipe or a device, which is written to and not replaced.
    Stream,
}

impl Destination {
    /// Refuses a file that is read-only.
    pub(super) fn of(path: &Path) -> Result<Self> {
        /// As many as Linux follows.
        const MAX_LINKS: usize = 40;
        let name = path.display().to_string();
        let old = std::fs::metadata(path).ok();
        check::that(
            !old.as_ref().is_some_and(Metadata::is_dir),
            &name,
            "is a folder",
        )?;
        if old.as_ref().is_some_and(|old| !old.is_file()) {
            return Ok(Self::Stream);
        }
        let is_read_only = old.as_ref().is_some_and(|old| old.permissions().readonly());
        check::that(
            !is_read_only,
            &name,
            "is read-only; make it writable, or choose another name",
        )?;
        // By hand, since the last link may lead to a file that is still to be made.
        let mut target = path.to_owned();
        for _ in 0..MAX_LINKS {
            match std::fs::read_link(&target) {
                Ok(link) => target = folder_of(&target).join(link),
                Err(_) => return Ok(Self::File(target, old)),
            }
        }
        Err(Error::input(name, "is a link that leads in a circle"))
    }
}

impl StagedFile {
    /// Creates it, with what `write` writes.
    pub(super) fn with(
        path: &Path,
        write: &mut dyn FnMut(&mut File) -> Result<(), Cause>,
    ) -> Result<Self> {
        let destination = Destination::of(path)?;
        let created = match &destination {
            Destination::File(target, old) => create(target, old.as_ref()),
            Destination::Stream => tempfile::tempfile().map(|file| (file, None)),
        };
        let (mut file, draft) = created.map_err(|cause| failed(path, cause.into()))?;
        write(&mut file).map_err(|cause| failed(path, cause))?;
        Ok(Self {
            path: path.to_owned(),
            destination,
            file,
            draft,
        })
    }

    pub(super) fn path(&self) -> &Path {
        &self.path
    }

    /// Reads it from its start.
    pub(super) fn reader(&self) -> io::Result<BufReader<&File>> {
        (&self.file).rewind()?;
        Ok(BufReader::with_capacity(1 << 18, &self.file))
    }

    /// Names them in order. An interruption comes before all the plain files, or after.
    pub(super) fn commit_together(files: Vec<Self>) -> Result<()> {
        let (streams, files): (Vec<_>, Vec<_>) = files
            .into_iter()
            .partition(|it| matches!(it.destination, Destination::Stream));
        if let Some(first) = files.first() {
            let _no_interruption = drafts();
            let _turn = turn_in(folder_of(&first.path));
            files.into_iter().try_for_each(Self::commit)?;
        }
        // A pipe may wait for its reader for ever, so no lock is held.
        streams.into_iter().try_for_each(Self::commit)
    }

    fn commit(mut self) -> Result<()> {
        self.publish()
            .map_err(|cause| failed(&self.path, cause.into()))
    }

    fn publish(&mut self) -> io::Result<()> {
        let Destination::File(target, _) = &self.destination else {
            return io::copy(
                &mut self.reader()?,
                &mut File::options().write(true).open(&self.path)?,
            )
            .map(drop);
        };
        let draft = match self.draft.take() {
            Some(draft) => draft,
            // A new name needs no hidden one first.
            None if nameless::link(&self.file, target).is_ok() => return Ok(()),
            None => hidden_beside(target, |draft| nameless::link(&self.file, draft))?.1,
        };
        Ok(draft.persist(target)?)
    }
}

/// Locks `folder`, so that processes which write the same names take turns. Gives `None` where it
/// cannot be locked, or if another program keeps it so.
fn turn_in(folder: &Path) -> Option<File> {
    /// How long this process may still wait in vain.
    static PATIENCE_MS: AtomicU32 = AtomicU32::new(3000);
    let folder = File::open(folder).ok()?;
    for _ in 0..PATIENCE_MS.load(Ordering::Relaxed) {
        match folder.try_lock() {
            Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(1)),
            outcome => return outcome.ok().map(|()| folder),
        }
    }
    PATIENCE_MS.store(1, Ordering::Relaxed);
    None
}

/// An empty file in the folder of `target`, with the permissions of the `old` one there.
fn create(target: &Path, old: Option<&Metadata>) -> io::Result<(File, Option<TempPath>)> {
    let (file, draft) = match nameless::create(folder_of(target)) {
        Ok(file) => (file, None),
        Err(_) => {
            let mut drafts = drafts();
            // Opened by hand, to get a normal file's permissions and not a temporary one's.
            let (file, draft) = hidden_beside(target, |draft| File::create_new(draft))?;
            drafts.retain(|earlier| earlier.exists());
            drafts.push(draft.to_path_buf());
            (file, Some(draft))
        }
    };
    if let Some(old) = old {
        // Some file systems keep no owners and no permissions, and refuse to be told any.
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            _ = fchown(&file, Some(old.uid()), Some(old.gid()));
        }
        _ = file.set_permissions(old.permissions());
    }
    Ok((file, draft))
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
            OFlags::TMPFILE | OFlags::RDWR | OFlags::CLOEXEC,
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
