//! Changes to a project: to its text, and to its images.

mod brush;
mod document;
mod level;
mod sheet;
