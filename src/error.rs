//! The crate's one error type.

use std::cell::Cell;
use std::path::PathBuf;

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A parameter, an argument or an input file is unusable.
    #[error("{}{key}: {problem}", place.as_ref().map_or(String::new(), |place| format!("{place}: ")))]
    #[non_exhaustive]
    Input {
        /// The recipe key, such as `flow.curl[0].scale`, or the argument or file at fault.
        key: String,
        /// What is wrong with it.
        problem: String,
        /// Where the key was written, such as `river.toml, line 12`.
        place: Option<String>,
    },
    /// A file could not be written.
    #[error("cannot write {}: {source}", path.display())]
    #[non_exhaustive]
    Write {
        /// The file.
        path: PathBuf,
        /// The cause.
        source: Box<dyn std::error::Error + Send + Sync>,
    },
    /// There is no adapter, or the device failed or cannot hold the work.
    #[error("GPU: {0}")]
    Gpu(String),
    /// The flow solver stopped short of its tolerance.
    #[error(
        "the flow solver did not converge: the residual is {residual:.1e} \
         after {iterations} iterations"
    )]
    #[non_exhaustive]
    NotConverged {
        /// Iterations done.
        iterations: u32,
        /// The residual's norm, as a share of the right-hand side's.
        residual: f64,
    },
    /// The system refused memory or threads.
    #[error("{0}")]
    Resources(String),
    /// The caller cancelled a bake.
    #[error("the bake was cancelled")]
    Cancelled,
}

impl Error {
    pub(crate) fn input(key: impl ToString, problem: impl ToString) -> Self {
        Self::Input {
            key: key.to_string(),
            problem: problem.to_string(),
            place: None,
        }
    }

    /// Puts the key of an input error inside `table`.
    pub(crate) fn under(mut self, table: impl std::fmt::Display) -> Self {
        if let Self::Input { key, .. } = &mut self {
            *key = if key.is_empty() {
                table.to_string()
            } else {
                format!("{table}.{key}")
            };
        }
        self
    }
}

thread_local! {
    /// Whether a panic on this thread will become an error, and so need not be shown.
    pub(crate) static IS_CONTAINED: Cell<bool> = const { Cell::new(false) };
}

/// Runs a call into a library that reports some failures by panicking, and gives the panic's text.
pub(crate) fn contained<T>(call: impl FnOnce() -> T) -> Result<T, String> {
    by_reference(call, catch_panic)
}

/// Gives `call` to `guard` as a reference, so that a guard with many callers is compiled once.
pub(crate) fn by_reference<T, E>(
    call: impl FnOnce() -> T,
    guard: impl FnOnce(&mut dyn FnMut()) -> Result<(), E>,
) -> Result<T, E> {
    let mut call = Some(call);
    let mut value = None;
    guard(&mut || value = call.take().map(|call| call()))?;
    Ok(value.expect("a guard that succeeds has made the call"))
}

fn catch_panic(call: &mut dyn FnMut()) -> Result<(), String> {
    let was_contained = IS_CONTAINED.replace(true);
    let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(call));
    IS_CONTAINED.set(was_contained);
    outcome.map_err(|panic| {
        let text = panic
            .downcast_ref::<String>()
            .map(String::as_str)
            .or(panic.downcast_ref::<&str>().copied());
        text.unwrap_or_default()
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ")
    })
}
