//! What a bake gives back, and what it says as it runs.

use std::borrow::Cow;
use std::io;
use std::path::{Path, PathBuf};

use crate::formats::Resolver;
use crate::formats::resolver::normalized;

/// What a bake made and said. As a [`Resolver`], it gives its outputs in memory to a later call.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Report {
    /// Every file, in the order of their names. Sidecars and each frame of a sequence are among
    /// them.
    pub outputs: Vec<Output>,
    /// In the order that they arose.
    pub messages: Vec<Message>,
}

/// One file of a bake.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Output {
    /// Its name.
    pub path: PathBuf,
    /// Its contents, or `None` if it went to the disk.
    pub bytes: Option<Vec<u8>>,
}

/// Something for a person to read.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Message {
    /// How much it matters.
    pub level: Level,
    /// One line or several.
    pub text: String,
}

/// How much a [`Message`] matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Level {
    /// A fact about the result, such as its full scale or its import settings.
    Info,
    /// A choice that was made for the user, or a setting that had no effect.
    Note,
    /// The result may not work as the user expects.
    Warning,
}

/// What a bake tells its listener.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Event {
    /// A stage has done `done` parts of `total`. Each stage starts at 0, and ends at `total`.
    #[non_exhaustive]
    Progress {
        /// What is under way, such as `baking` or `drawing`.
        stage: &'static str,
        /// It never falls within a stage.
        done: u64,
        /// It is 1 where the work cannot be counted.
        total: u64,
    },
    /// The [`Report`] has it too.
    Message(Message),
    /// An output is finished.
    #[non_exhaustive]
    Wrote {
        /// Its file, or the first frame of its sequence.
        first: PathBuf,
        /// The same file, or the last frame.
        last: PathBuf,
    },
}

impl Report {
    /// The contents of the output with this name, if it is in memory.
    pub fn bytes(&self, path: impl AsRef<Path>) -> Option<&[u8]> {
        let path = normalized(path.as_ref());
        self.outputs
            .iter()
            .find(|output| normalized(&output.path) == path)?
            .bytes
            .as_deref()
    }
}

impl Resolver for Report {
    fn read(&self, path: &Path) -> io::Result<Cow<'_, [u8]>> {
        let missing = || {
            io::Error::new(
                io::ErrorKind::NotFound,
                "is not among the outputs in memory",
            )
        };
        self.bytes(path).map(Cow::Borrowed).ok_or_else(missing)
    }
}

impl std::fmt::Display for Message {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let label = match self.level {
            Level::Info => "",
            Level::Note => "note: ",
            Level::Warning => "warning: ",
        };
        write!(formatter, "{label}{}", self.text)
    }
}
