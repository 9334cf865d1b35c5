//! The recipe that was exported, with all the files that it names: for a server, or for Bevy's plug-in.

use std::collections::{BTreeSet, HashMap};
use std::path::{Component, Path, PathBuf};

use toml::{Table, Value};

use super::Export;
use crate::bake::scene::Body;
use crate::formats::resolver::normalized;
use crate::formats::{portable, read_bytes};
use crate::{Recipe, Result};

pub(super) const FOLDER: &str = "recipe";
pub(super) const NAME: &str = "scene.toml";
const COAST: &str = "scene.coast";

impl Export<'_> {
    /// For an engine that runs without it, so a recipe that has no text is only warned of.
    pub(super) fn add_server_recipe(&self) {
        if let Err(error) = self.add_recipe(FOLDER) {
            self.context
                .warn(format_args!("left out the recipe for a server: {error}"));
        }
    }

    pub(super) fn add_recipe(&self, folder: &str) -> Result<()> {
        let mut recipe = self.recipe.clone();
        let mut files = HashMap::new();
        // A server then has no need to solve the coast.
        let ocean = self.scene.bodies.iter().find_map(Body::ocean);
        let solved = ocean.and_then(|ocean| ocean.solved_coast());
        if let Some(coast) = &mut recipe.ocean.coast {
            coast.solved_path = solved.map(|_| COAST.into());
            files.extend(solved.map(|solved| (COAST.into(), solved.to_bytes())));
        }

        let mut text = recipe.to_toml()?;
        let names = strings(&Value::Table(text.parse::<Table>().unwrap_or_default()));
        let mut outside = Vec::new();
        for input in recipe
            .inputs()
            .iter()
            .filter(|input| Some(input.as_path()) != recipe.path())
        {
            let copy = place_of_copy(input, recipe.folder(), &mut outside);
            for name in names
                .iter()
                .filter(|name| recipe.folder().join(portable(name.as_ref())) == *input)
            {
                let moved = copy.to_string_lossy().replace('\\', "/");
                text = text.replace(
                    &Value::from(name.as_str()).to_string(),
                    &Value::from(moved).to_string(),
                );
            }
            files.insert(
                copy,
                read_bytes(self.context.resolver(), input)?.into_owned(),
            );
        }
        files.insert(NAME.into(), text.into_bytes());
        // A file that another one names may have been left behind.
        Recipe::load_with(NAME, &files, &[])?;
        files
            .iter()
            .try_for_each(|(path, bytes)| self.files.add(Path::new(folder).join(path), bytes))
    }
}

/// A file under the recipe's `folder` keeps its place. Each other folder, which `outside` lists, gets a name.
fn place_of_copy(input: &Path, folder: &Path, outside: &mut Vec<PathBuf>) -> PathBuf {
    let relative = normalized(input.strip_prefix(folder).unwrap_or(input));
    if relative
        .components()
        .all(|part| matches!(part, Component::Normal(_)))
    {
        return relative;
    }
    let parent = relative.with_file_name("");
    if !outside.contains(&parent) {
        outside.push(parent.clone());
    }
    let number = outside.iter().take_while(|known| **known != parent).count() + 1;
    Path::new(&format!("outside-{number}")).join(relative.file_name().unwrap_or_default())
}

fn strings(value: &Value) -> BTreeSet<String> {
    match value {
        Value::String(text) => BTreeSet::from([text.clone()]),
        Value::Array(items) => items.iter().flat_map(strings).collect(),
        Value::Table(table) => table.values().flat_map(strings).collect(),
        _ => BTreeSet::new(),
    }
}
