//! The usual constructors on a recipe's scene, with the file and the line added to any error.

use super::Recipe;
use crate::progress::Progress;
use crate::{
    Backend, Error, Flow, Grid, Noise, Ocean, Particles, Result, River, RiverMap, RiverSpec,
    Terrain,
};

impl Recipe {
    /// [`Terrain::new`] on this scene, if it has a `[terrain]` or its river carves one.
    ///
    /// # Errors
    /// As for [`Terrain::new`], and for [`RiverSpec::ground`].
    pub fn build_terrain(&self) -> Result<Option<Terrain>> {
        let heights = match &self.river {
            Some(river) if !river.carve.is_empty() => self.locate(river.ground(&self.grid))?,
            _ => self.terrain.clone(),
        };
        let terrain = heights.map(|heights| Terrain::new(&heights, &self.grid));
        self.locate(terrain.transpose())
    }

    /// [`Noise::new`] on this scene.
    ///
    /// # Errors
    /// As for [`Noise::new`].
    pub fn build_noise(&self) -> Result<Noise> {
        self.locate(Noise::new(&self.noise, &self.grid, self.seed))
    }

    /// [`Flow::new`] on this scene or, if it has a `[river]`, [`RiverMap::flow`] on that river's mean.
    ///
    /// # Errors
    /// As for [`Flow::new`], and for the river.
    pub fn build_flow(&self, backend: &Backend) -> Result<Flow> {
        if self.river.is_some() {
            let mean = self.locate(self.build_river(backend)?.mean())?;
            return self.flow_on(&mean, backend);
        }
        self.locate(Flow::new(
            &self.flow,
            &self.obstacles,
            &self.grid,
            self.seed,
            backend,
        ))
    }

    /// The recipe's layers, laid on `water`.
    pub(crate) fn flow_on(&self, water: &RiverMap, backend: &Backend) -> Result<Flow> {
        self.locate(water.flow(&self.flow, self.seed, backend))
    }

    /// [`River::new`] on this scene.
    ///
    /// # Errors
    /// If it has no `[river]`, or as for [`River::new`].
    pub fn build_river(&self, backend: &Backend) -> Result<River> {
        self.river_with_progress(backend, &mut |_| Ok(()))
    }

    pub(crate) fn river_with_progress(
        &self,
        backend: &Backend,
        progress: Progress,
    ) -> Result<River> {
        let spec = self.river_spec()?;
        self.locate(River::with_progress(
            spec,
            &self.obstacles,
            &self.grid,
            backend,
            progress,
        ))
    }

    /// The river's ground, with a sample to each cell.
    pub(crate) fn river_ground(&self) -> Result<Terrain> {
        self.locate(self.river_spec()?.ground_on_cells(&self.grid))
    }

    fn river_spec(&self) -> Result<&RiverSpec> {
        const PROBLEM: &str = "has no water, since the recipe has no [river] table; `eddyline new \
                               river` writes one to start from";
        self.river
            .as_ref()
            .ok_or_else(|| Error::input("river", PROBLEM))
    }

    /// [`Ocean::new`] on this scene.
    ///
    /// # Errors
    /// As for [`Ocean::new`].
    pub fn build_ocean(&self) -> Result<Ocean> {
        self.ocean_on(&self.grid, &mut |_| Ok(()))
    }

    /// A coast gets the terrain and the obstacles as they are now, with what a river has carved.
    pub(crate) fn ocean_on(&self, grid: &Grid, progress: Progress) -> Result<Ocean> {
        let mut scene = self.clone();
        scene.share_terrain();
        let carver = self.river.as_ref().filter(|river| !river.carve.is_empty());
        if let Some((coast, river)) = scene.ocean.coast.as_mut().zip(carver) {
            coast.terrain = self.locate(river.ground(grid))?;
        }
        self.locate(Ocean::with_progress(
            &scene.ocean,
            grid,
            self.seed,
            progress,
        ))
    }

    /// [`Particles::new`] on this scene: in its flow and, if they need it, on its ocean.
    ///
    /// # Errors
    /// As for [`Particles::new`], and for the flow and the ocean.
    pub fn build_particles(&self, backend: &Backend) -> Result<Particles> {
        let flow = self.build_flow(backend)?;
        let ocean = self.ocean_for_particles()?;
        self.locate(Particles::new(
            &self.particles,
            &flow,
            ocean.as_ref(),
            backend,
        ))
    }

    /// As [`Recipe::build_flow`], on no more cells than a picture can show.
    pub(crate) fn flow_to_draw(&self, backend: &Backend) -> Result<Flow> {
        Self {
            grid: self.grid.coarsened(4096),
            ..self.clone()
        }
        .build_flow(backend)
    }

    /// The ocean under the grid, if the particles need one.
    pub(crate) fn ocean_for_particles(&self) -> Result<Option<Ocean>> {
        self.particles
            .needs_ocean()
            .then(|| self.ocean_under_grid())
            .transpose()
    }

    /// As [`Recipe::build_ocean`], under a volume too.
    pub(crate) fn ocean_under_grid(&self) -> Result<Ocean> {
        self.ocean_on(&self.grid.footprint(), &mut |_| Ok(()))
    }
}
