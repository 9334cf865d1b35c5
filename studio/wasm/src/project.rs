//! A worker's copy of the recipe and its files.

use std::collections::HashMap;
use std::path::PathBuf;

use eddyline::Recipe;
use wasm_bindgen::prelude::*;

use crate::problem::Result;

#[wasm_bindgen]
#[derive(Default)]
pub struct Project {
    /// The recipe's file.
    name: String,
    files: HashMap<String, Vec<u8>>,
    /// The last recipe that was read, and the files that have changed since.
    last: Option<Recipe>,
    changed: Vec<PathBuf>,
}

#[wasm_bindgen]
impl Project {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    #[wasm_bindgen(js_name = setRecipe)]
    pub fn set_recipe(&mut self, name: String, text: String) {
        self.files.remove(&self.name);
        self.files.insert(name.clone(), text.into());
        self.name = name;
    }

    /// With no `bytes`, the file is removed.
    #[wasm_bindgen(js_name = setFile)]
    pub fn set_file(&mut self, name: String, bytes: Option<Vec<u8>>) {
        self.changed.push(name.clone().into());
        match bytes {
            Some(bytes) => self.files.insert(name, bytes),
            None => self.files.remove(&name),
        };
    }
}

impl Project {
    pub fn files(&self) -> &HashMap<String, Vec<u8>> {
        &self.files
    }

    pub fn text(&self) -> &str {
        let bytes = self.files.get(&self.name).map_or(&[][..], Vec::as_slice);
        str::from_utf8(bytes).expect("it was given as text")
    }

    pub fn recipe(&mut self) -> Result<Recipe> {
        let recipe = match &self.last {
            Some(last) => last.reparse(self.text(), &self.name, &self.files, &self.changed)?,
            None => Recipe::load_with(&self.name, &self.files, &[])?,
        };
        self.changed.clear();
        Ok(self.last.insert(recipe).clone())
    }
}
