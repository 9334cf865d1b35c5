//! How a call went, and why.

use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::thread::LocalKey;

/// How a call went.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EddylineStatus {
    /// It did what was asked.
    Ok = 0,
    /// A pointer is null, is misaligned, or overlaps another.
    BadPointer = 1,
    /// An array's length does not suit the call.
    BadLength = 2,
    /// A recipe, a file or a number is unusable.
    BadInput = 3,
    /// The work could not be done: a solve stopped short, or the system refused memory or threads.
    Failed = 4,
    /// A fault in the library. An object that the call could change should be freed.
    Internal = 5,
}

pub(crate) struct Failure {
    pub status: EddylineStatus,
    pub message: String,
}

pub(crate) type Result<T = ()> = std::result::Result<T, Failure>;

impl Failure {
    pub(crate) fn input(message: impl Into<String>) -> Self {
        Self {
            status: EddylineStatus::BadInput,
            message: message.into(),
        }
    }
}

impl From<eddyline::Error> for Failure {
    fn from(error: eddyline::Error) -> Self {
        let status = match error {
            eddyline::Error::Input { .. } => EddylineStatus::BadInput,
            _ => EddylineStatus::Failed,
        };
        let message = error.to_string();
        Self { status, message }
    }
}

thread_local! {
    static ERROR: RefCell<CString> = RefCell::default();
    static NOTES: RefCell<CString> = RefCell::default();
}

type Text = LocalKey<RefCell<CString>>;

/// A thread that is ending has no place for it.
fn keep(place: &'static Text, text: &str) {
    let text = CString::new(text.replace('\0', "\\0")).unwrap_or_default();
    _ = place.try_with(|place| place.replace(text));
}

fn kept(place: &'static Text) -> *const c_char {
    place
        .try_with(|text| text.borrow().as_ptr())
        .unwrap_or(c"".as_ptr())
}

/// Runs the body of a function that C has called.
pub(crate) fn guard(body: impl FnOnce() -> Result) -> EddylineStatus {
    let failure = match catch_unwind(AssertUnwindSafe(body)) {
        Ok(Ok(())) => return EddylineStatus::Ok,
        Ok(Err(failure)) => failure,
        Err(panic) => {
            let owned = panic.downcast_ref::<String>().map(String::as_str);
            let cause = owned.or(panic.downcast_ref::<&str>().copied());
            Failure {
                status: EddylineStatus::Internal,
                message: format!("a fault in eddyline: {}", cause.unwrap_or("no message")),
            }
        }
    };
    keep(&ERROR, &failure.message);
    failure.status
}

pub(crate) fn set_notes(notes: &[String]) {
    keep(&NOTES, &notes.join("\n"));
}

/// Why this thread's last failed call failed, or an empty string. It is the library's, and holds until the
/// thread's next failure.
#[unsafe(no_mangle)]
pub extern "C" fn eddyline_last_error() -> *const c_char {
    kept(&ERROR)
}

/// What a recipe's author should know, a line each, from this thread's last call that read a recipe or made
/// something of one. It is the library's, and holds until the thread's next such call.
#[unsafe(no_mangle)]
pub extern "C" fn eddyline_last_notes() -> *const c_char {
    kept(&NOTES)
}

#[cfg(test)]
mod tests {
    use std::ffi::CStr;

    use rayon::prelude::*;

    use super::*;

    #[test]
    fn a_panic_on_any_thread_becomes_a_status() {
        let in_pool = || {
            (0..64)
                .into_par_iter()
                .for_each(|index| assert!(index != 40, "row {index}\0"));
            Ok(())
        };
        let error = || unsafe { CStr::from_ptr(eddyline_last_error()) }.to_owned();
        assert_eq!(guard(in_pool), EddylineStatus::Internal);
        assert_eq!(error(), c"a fault in eddyline: row 40\\0");
        assert_eq!(guard(|| panic!("plain")), EddylineStatus::Internal);
        assert_eq!(error(), c"a fault in eddyline: plain");
    }
}
