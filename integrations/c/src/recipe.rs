//! Recipes.

use std::collections::HashMap;
use std::ffi::c_char;
use std::path::PathBuf;

use eddyline::formats::{Disk, Resolver};
use eddyline::{Override, Recipe};

use crate::EddylineStatus;
use crate::pointers::{exclusive, free, items, make, text};
use crate::status::{Result, guard, set_notes};

/// What a recipe from bytes is called in messages.
const NAME: &str = "recipe";

/// A scene, from which the other objects are made.
pub struct EddylineRecipe {
    pub(crate) recipe: Recipe,
    path: PathBuf,
    /// Itself and all that it may name, unless they are on the disk.
    files: Option<HashMap<PathBuf, Vec<u8>>>,
    /// Each key that has been set, and its value.
    changes: Vec<(String, String)>,
}

/// A file that a recipe names, such as a height map.
#[repr(C)]
pub struct EddylineFile {
    /// As the recipe writes it.
    pub name: *const c_char,
    /// Its contents.
    pub bytes: *const u8,
    /// How many bytes there are.
    pub len: usize,
}

impl EddylineRecipe {
    fn new(path: PathBuf, files: Option<HashMap<PathBuf, Vec<u8>>>) -> Result<Self> {
        Ok(Self {
            recipe: read(&path, files.as_ref(), &[])?,
            path,
            files,
            changes: Vec::new(),
        })
    }
}

fn read(
    path: &std::path::Path,
    files: Option<&HashMap<PathBuf, Vec<u8>>>,
    changes: &[(String, String)],
) -> Result<Recipe> {
    let resolver = files.map_or(&Disk as &dyn Resolver, |files| files);
    let overrides: Vec<_> = changes
        .iter()
        .map(|(key, value)| Override::new(key, value))
        .collect();
    let recipe = Recipe::load_with(path, resolver, &overrides)?;
    set_notes(recipe.notes());
    Ok(recipe)
}

/// Reads a TOML recipe and the files that it names, which are relative to it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn eddyline_recipe_load(
    path: *const c_char,
    made: *mut *mut EddylineRecipe,
) -> EddylineStatus {
    unsafe {
        make(made, || {
            EddylineRecipe::new(text("path", path)?.into(), None)
        })
    }
}

/// Reads a recipe from the bytes of its TOML, and never touches the disk. `files` are those that it names, and
/// may be null if `files_len` is 0. All are copied.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn eddyline_recipe_from_bytes(
    bytes: *const u8,
    len: usize,
    files: *const EddylineFile,
    files_len: usize,
    made: *mut *mut EddylineRecipe,
) -> EddylineStatus {
    unsafe {
        make(made, || {
            let mut all = HashMap::from([(NAME.into(), items("bytes", bytes, len)?.to_vec())]);
            for file in if files_len == 0 {
                &[]
            } else {
                items("files", files, files_len)?
            } {
                let bytes = items("a file's bytes", file.bytes, file.len)?;
                all.insert(text("a file's name", file.name)?.into(), bytes.to_vec());
            }
            EddylineRecipe::new(NAME.into(), Some(all))
        })
    }
}

/// Sets any key, such as `ocean.spectrum.wind`, to a value in TOML. It reads the recipe and its files again.
/// Objects that were made from it take the change through their _apply. After an error it is as it was.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn eddyline_recipe_set(
    recipe: *mut EddylineRecipe,
    key: *const c_char,
    value: *const c_char,
) -> EddylineStatus {
    guard(|| unsafe {
        let own = exclusive("recipe", recipe)?;
        let key = text("key", key)?;
        let mut changes = own.changes.clone();
        // A key that is set on every frame must not pile up.
        changes.retain(|(known, _)| known != key);
        changes.push((key.to_owned(), text("value", value)?.to_owned()));
        own.recipe = read(&own.path, own.files.as_ref(), &changes)?;
        own.changes = changes;
        Ok(())
    })
}

/// Frees a recipe.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn eddyline_recipe_free(recipe: *mut EddylineRecipe) {
    unsafe { free(recipe) }
}
