//! The land, as a mesh and its colours.

use glam::DVec3;

use super::Model;
use crate::bake::preview::Landscape;
use crate::{Field, Result};

/// Cells along the longer side of its mesh.
const MESH_SIDE: u32 = 400;

/// The terrain, or banks that are made up for a flow's outlines. Obstacles stand in it as rock.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Land {
    /// Its top, and its cut sides.
    pub model: Model,
    /// Red, green and blue in sRGB, with no light on them.
    pub colors: Field,
}

impl Land {
    pub(super) fn new(land: &Landscape, origin: DVec3) -> Result<Self> {
        let lattice = land.grid.coarsened(MESH_SIDE);
        let top = Model::lattice(&lattice, origin, &|point| land.height_at(point))?;
        Ok(Self {
            model: top.with_sides(lattice.size().truncate(), land.base)?,
            colors: land
                .albedos
                .to_field(|albedo| albedo.powf(1.0 / 2.2).to_array()),
        })
    }
}
