//! Long work that a visitor asks for.

mod benchmark;
mod export;
