//! Files that appear whole or not at all.

use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::{Error, Result};

/// Why a writer failed.
pub(crate) type Cause = Box<dyn std::error::Error + Send + Sync>;
pub(crate) type Writer = BufWriter<NamedTempFile>;

/// A file that is written in full, under another name beside its own. Dropping it leaves nothing behind.
pub(crate) struct Staged {
    path: PathBuf,
    file: NamedTempFile,
}

impl Staged {
    /// Creates it, with what `write` writes.
    pub(crate) fn with(path: &Path, write: impl FnOnce(&mut Writer) -> Result<(), Cause>) -> Result<Self> {
        let fill = || {
            // Opened by hand, to get a normal file's permissions and not a temporary one's.
            let open = |staging: &Path| std::fs::File::create_new(staging);
            let mut writer =
                BufWriter::new(tempfile::Builder::new().prefix(".eddyline-").make_in(folder_of(path), open)?);
            write(&mut writer)?;
            writer.flush()?;
            Ok(writer.into_parts().0)
        };
        Ok(Self { path: path.to_owned(), file: fill().map_err(|cause| failed(path, cause))? })
    }

    pub(crate) fn commit(self) -> Result<()> {
        self.file.persist(&self.path).map(drop).map_err(|refusal| failed(&self.path, refusal.error.into()))
    }
}

pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

pub(crate) fn failed(path: &Path, source: Cause) -> Error {
    Error::Write { path: path.to_owned(), source }
}
