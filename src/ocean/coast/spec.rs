//! What a coast is made from.

use std::path::PathBuf;

use super::SolvedCoast;
use crate::builder::builders;
use crate::{Obstacle, Raster, Result, check};

/// A recipe's `[ocean.coast]` table. With it the sea feels the terrain and the obstacles of the grid.
/// The layers then describe the open sea outside.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(
    feature = "files",
    derive(serde::Serialize, serde::Deserialize),
    serde(default, deny_unknown_fields)
)]
#[cfg_attr(all(test, feature = "files"), derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Coast {
    /// The still water's height, in metres. Displacements are from it.
    pub level: f64,
    /// How much of a wave's height an obstacle sends back, from 0 to 1.
    pub reflection: f64,
    /// The spacing that the waves are solved on, in metres. If `None`, about a thirtieth of a wave.
    pub cell: Option<f64>,
    /// A `.coast` file, to load in place of solving. It is `solved` in a recipe.
    #[cfg_attr(feature = "files", serde(rename = "solved"))]
    pub solved_path: Option<PathBuf>,
    /// An earlier solution. If the coast has changed since, it is solved again, with a note.
    #[cfg_attr(feature = "files", serde(skip))]
    pub solved: Option<SolvedCoast>,
    /// Heights in metres, over the grid. If `None`, the water has the ocean's depth everywhere.
    #[cfg_attr(feature = "files", serde(skip))]
    pub terrain: Option<Raster>,
    /// Upright walls. A sphere or a box counts where it crosses the still water.
    #[cfg_attr(feature = "files", serde(skip))]
    pub obstacles: Vec<Obstacle>,
}

impl Default for Coast {
    fn default() -> Self {
        Self {
            level: 0.0,
            reflection: 1.0,
            cell: None,
            solved_path: None,
            solved: None,
            terrain: None,
            obstacles: Vec::new(),
        }
    }
}

impl Coast {
    pub(super) fn check(&self) -> Result<()> {
        check::within("level", self.level, -1e6..=1e6)?;
        check::within("reflection", self.reflection, 0.0..=1.0)?;
        self.cell.map_or(Ok(()), |cell| check::length("cell", cell))
    }
}

builders!(Coast {
    with_level: set level(f64),
    with_reflection: set reflection(f64),
    with_cell: some cell(f64),
    with_solved: some solved(SolvedCoast),
    with_terrain: some terrain(Raster),
    with_obstacle: push obstacles(impl Into<Obstacle>),
});
