//! A recipe as the text that a person would have written.

use serde::Serialize;
use toml::{Table, Value};

use super::Recipe;
use super::document::VERSION;
use crate::{Error, Raster, Result, check};

/// The tables inside a part that get a heading. Shapes and the like stay on one line.
const HEADED: [&str; 6] = ["spectrum", "foam", "edges", "green", "blue", "alpha"];

impl Recipe {
    /// The text of a recipe that reads back as this scene. It has no comments, and names its images
    /// as they were named.
    ///
    /// ```
    /// use eddyline::{FlowSpec, Grid, Recipe, Shape, Uniform};
    ///
    /// let river = Recipe::new(Grid::new([256, 128], [0.0, 0.0], [64.0, 32.0])?)
    ///     .with_flow(FlowSpec::default().with_uniform(Uniform::new([1.5, 0.0])))
    ///     .with_obstacle(Shape::circle([24.0, 16.0], 4.0));
    /// let text = river.to_toml()?;
    /// assert!(text.contains("circle = { center = [24.0, 16.0], radius = 4.0 }"));
    /// assert_eq!(Recipe::parse(&text, "")?.flow, river.flow);
    /// # Ok::<(), eddyline::Error>(())
    /// ```
    ///
    /// # Errors
    /// If it has something that no recipe can say, such as an image with no
    /// [file](crate::Raster::with_path).
    pub fn to_toml(&self) -> Result<String> {
        let mut text = format!("version = {VERSION}\nseed = {}\n", self.seed);
        if self.has("grid") {
            write_table(&mut text, "[grid]", "grid", self.grid_table());
        }
        if let Some(terrain) = &self.terrain {
            let keys = table(&super::serialize::terrain(terrain))
                .map_err(|error| error.under("terrain"))?;
            write_table(&mut text, "[terrain]", "terrain", keys);
        }
        let river = self.river.as_ref();
        let terrains = [
            ("particles.terrain", self.particles.terrain.as_ref()),
            ("river.terrain", river.and_then(|it| it.terrain.as_ref())),
        ];
        for (key, terrain) in terrains {
            check::that(
                terrain.is_none_or(Raster::is_terrain),
                key,
                "must be the recipe's own; give it to Recipe::with_terrain",
            )?;
        }
        for (index, obstacle) in self.obstacles.iter().enumerate() {
            write_table(
                &mut text,
                "[[obstacle]]",
                "obstacle",
                table(obstacle).map_err(|error| error.under(format_args!("obstacle[{index}]")))?,
            );
        }
        let parts = [
            ("noise", table(&self.noise)),
            ("flow", table(&self.flow)),
            ("river", river.map_or(Ok(Table::new()), table)),
            ("ocean", table(&self.ocean)),
            ("particles", table(&self.particles)),
        ];
        for (name, part) in parts.into_iter().filter(|(name, _)| self.has(name)) {
            write_table(
                &mut text,
                &format!("[{name}]"),
                name,
                part.map_err(|error| error.under(name))?,
            );
        }
        Ok(text)
    }

    fn grid_table(&self) -> Table {
        let grid = &self.grid;
        let axes = ..grid.dimensions();
        let mut table = Table::new();
        // A mesh has a default size of its own.
        if self.has("grid.size") {
            table.insert("size".into(), grid.size().to_array()[axes].to_vec().into());
        }
        table.insert(
            "origin".into(),
            grid.origin().to_array()[axes].to_vec().into(),
        );
        table.insert(
            "extent".into(),
            grid.extent().to_array()[axes].to_vec().into(),
        );
        table.insert("tile".into(), grid.is_tiled().into());
        table
    }
}

fn table(spec: &impl Serialize) -> Result<Table> {
    let key = |path: &serde_path_to_error::Path| path.to_string().trim_matches('.').to_owned();
    // JSON is written only to find the key of a failure, which TOML's own writer does not keep.
    serde_path_to_error::serialize(spec, &mut serde_json::Serializer::new(std::io::sink()))
        .map_err(|error| Error::input(key(error.path()), error.inner()))?;
    Table::try_from(spec).map_err(|error| Error::input("", error))
}

/// Writes the plain keys under `heading`, and then the tables and the lists of tables inside
/// `name`.
fn write_table(text: &mut String, heading: &str, name: &str, table: Table) {
    *text += &format!("\n{heading}\n");
    let mut inner = Vec::new();
    for (key, value) in table {
        let whole = format!("{name}.{key}");
        match value {
            Value::Table(table) if HEADED.contains(&key.as_str()) => {
                inner.push((format!("[{whole}]"), whole, table))
            }
            Value::Array(items) if super::document::LISTS.contains(&key.as_str()) => {
                let tables = items
                    .into_iter()
                    .filter_map(|item| item.as_table().cloned());
                inner.extend(tables.map(|table| (format!("[[{whole}]]"), whole.clone(), table)));
            }
            plain => *text += &format!("{key} = {plain}\n"),
        }
    }
    for (heading, name, table) in inner {
        write_table(text, &heading, &name, table);
    }
}
