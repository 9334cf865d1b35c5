//! From a recipe's tables to a scene: its files are read, and its parts are given the ground.

use super::Recipe;
use super::document::Places;
use super::loading::{Loader, Meaning};
use super::reading::{ObstacleTable, TerrainTable};
use super::tables::RecipeTable;
use crate::raster::source::{Origin, RasterSource};
use crate::{Downhill, Error, MaskArea, Obstacle, Painted, Raster, Region, Result, Splash, check};

impl Recipe {
    pub(super) fn assemble(table: RecipeTable, loader: Loader, places: Places) -> Result<Self> {
        let RecipeTable {
            seed,
            grid,
            terrain,
            obstacle,
            noise,
            mut flow,
            river,
            mut ocean,
            mut particles,
            ..
        } = table;
        // With no grid of the user's, a volume from a file brings its own.
        let mut own_grid = None;
        flow.file = check::each("flow.file", &flow.file, |layer| {
            let (velocity, grid) = loader.flow(&layer.velocity)?;
            own_grid = own_grid.or(grid.filter(|_| !places.has("grid")));
            Ok(Painted {
                velocity,
                ..layer.clone()
            })
        })?;
        let grid = own_grid.map_or_else(|| grid.build(), Ok)?;

        let terrain =
            terrain.map(|TerrainTable(heights)| loader.raster(&heights, Meaning::Metres, &grid));
        let terrain = terrain
            .transpose()
            .map_err(|error| error.under("terrain"))?;
        let heights = |raster: &Raster| {
            if raster.is_terrain() && terrain.is_none() {
                return Err(Error::input("", "needs height_map, or a [terrain] table"));
            }
            loader.raster(raster, Meaning::Heights, &grid)
        };
        let obstacles = check::each("obstacle", &obstacle, |ObstacleTable(obstacle)| {
            Ok(match *obstacle {
                Obstacle::Mask(ref mask) => {
                    Obstacle::Mask(loader.raster(mask, Meaning::Mask, &grid)?)
                }
                Obstacle::Terrain {
                    ref height_map,
                    water_level,
                } => Obstacle::Terrain {
                    height_map: heights(height_map)?,
                    water_level,
                },
                Obstacle::Mesh(ref mesh) if grid.dimensions() == 3 => {
                    Obstacle::Mesh(loader.mesh(mesh)?)
                }
                Obstacle::Mesh(_) => {
                    return Err(Error::input(
                        "",
                        "needs water_level beside its mesh, or else a volume, such as grid.size = [64, 64, 64]",
                    ));
                }
                _ => obstacle.clone(),
            })
        })?;
        flow.downhill = check::each("flow.downhill", &flow.downhill, |layer| {
            Ok(Downhill {
                height_map: heights(&layer.height_map)?,
                ..layer.clone()
            })
        })?;

        flow.paint = check::each("flow.paint", &flow.paint, |layer| loader.paint(layer))?;
        for (key, mask) in flow.masks_mut() {
            if let MaskArea::Image(image) = &mut mask.area {
                *image = loader
                    .raster(image, Meaning::Mask, &grid.footprint())
                    .map_err(|error| error.under(key))?;
            }
        }
        particles.emitter = check::each("particles.emitter", &particles.emitter, |emitter| {
            let mut emitter = emitter.clone();
            if let Region::Mesh(mesh) = &mut emitter.region {
                *mesh = loader.mesh(mesh)?;
            }
            Ok(emitter)
        })?;

        let river = river.map(|river| loader.river(river, &grid)).transpose()?;
        if let Some(coast) = &mut ocean.coast {
            coast.solved = loader.solved_coast(coast)?;
        }
        // With a river and no sea, there is one surface that this key can mean.
        if river.is_some() && !places.has("ocean") && particles.river == Splash::None {
            particles.river = std::mem::take(&mut particles.ocean);
        }

        let mut recipe = Self {
            seed,
            grid,
            terrain,
            obstacles,
            noise,
            flow,
            river,
            ocean,
            particles,
            places,
            built: Vec::new(),
            path: None,
            folder: loader.folder.to_owned(),
            loaded: loader.loaded.into_inner(),
            inputs: loader.inputs.into_inner(),
            notes: loader.notes.into_inner(),
        };
        recipe.share_terrain();
        Ok(recipe)
    }

    /// A coast keeps obstacles of its own only in a scene that has never had any.
    pub(super) fn share_obstacles(&mut self) {
        if self.has("obstacle")
            && let Some(coast) = &mut self.ocean.coast
        {
            coast.obstacles.clone_from(&self.obstacles);
        }
    }

    /// Hands the terrain to each part that stands on it, and then the obstacles to the coast.
    pub(super) fn share_terrain(&mut self) {
        self.share_heights();
        self.share_obstacles();
    }

    fn share_heights(&mut self) {
        let Some(terrain) = &self.terrain else { return };
        let source = Some(RasterSource {
            origin: Origin::Terrain,
            ..RasterSource::default()
        });
        let shared = Raster {
            source,
            ..terrain.clone()
        };
        if let Some(river) = &mut self.river {
            river.terrain = Some(shared.clone());
        }
        let flooded = self
            .obstacles
            .iter_mut()
            .filter_map(|obstacle| match obstacle {
                Obstacle::Terrain { height_map, .. } => Some(height_map),
                _ => None,
            });
        let slopes = self
            .flow
            .downhill
            .iter_mut()
            .map(|layer| &mut layer.height_map);
        let floor = self.particles.terrain.get_or_insert_with(|| shared.clone());
        let coast = self.ocean.coast.as_mut();
        let bed = coast.map(|coast| coast.terrain.get_or_insert_with(|| shared.clone()));
        for raster in flooded
            .chain(slopes)
            .chain([floor])
            .chain(bed)
            .filter(|raster| raster.is_terrain())
        {
            *raster = shared.clone();
        }
    }
}
