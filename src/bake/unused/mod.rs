//! Notes on what was asked for and has no effect: a recipe's tables, a request's fields, an encoding.

mod files;
mod request;
mod tables;

pub(super) use files::{Content, File, encoding};
pub(super) use request::request;
pub use tables::notes_on;
pub(super) use tables::of_parts;

/// Notes in the making. Each says what has no effect, and what would give it one.
#[derive(Default)]
struct Notes(Vec<String>);

impl Notes {
    fn add_if(&mut self, holds: bool, note: impl ToString) {
        self.0.extend(holds.then(|| note.to_string()));
    }
}
