//! A river at one time, or its mean, on the host.

use std::sync::Arc;

use glam::{DVec2, Vec2};

use super::RiverSample;
use super::border::Side;
use super::domain::Domain;
use super::padded::cell_at;
use super::sample::{Cells, Values};
use super::surface::Surface;
use super::totals::{Totals, outflow};
use crate::flow::Channel;
use crate::math::Plane;
use crate::{Backend, Field, Flow, FlowSpec, Grid, Result, Terrain};

/// All of a river's water: a [snapshot](super::River::snapshot), or a [mean](super::River::mean).
#[derive(Clone, Debug)]
pub struct RiverMap {
    pub(super) domain: Arc<Domain>,
    water: Arc<Field>,
}

impl RiverMap {
    pub(super) fn new(domain: Arc<Domain>, water: Field) -> Self {
        Self {
            domain,
            water: Arc::new(water),
        }
    }

    /// With each height made the ground's plus the depth, which a sum of heights has rounded away.
    pub(super) fn with_heights_from_depths(mut self) -> Self {
        let grounds = self.domain.setting.ground.heights();
        let samples = Arc::make_mut(&mut self.water).values_mut();
        for (sample, ground) in samples.chunks_mut(RiverSample::CHANNELS).zip(grounds) {
            sample[0] = ground + sample[1];
        }
        self
    }

    /// Each value becomes `combine` of it and that of `other`.
    pub(crate) fn combined(mut self, other: &Self, combine: impl Fn(f32, f32) -> f32) -> Self {
        let values = Arc::make_mut(&mut self.water).values_mut();
        for (own, &other) in values.iter_mut().zip(other.water.values()) {
            *own = combine(*own, other);
        }
        self
    }

    pub(super) fn cells(&self) -> Cells<'_> {
        Cells {
            domain: &self.domain,
            values: Values::Field(&self.water),
        }
    }

    /// A plane of one quantity.
    pub(crate) fn plane<T>(&self, quantity: impl Fn(RiverSample) -> T + Sync) -> Plane<T>
    where
        T: Copy + Default + Send + Sync,
    {
        let cells = self.cells();
        let is_open = &self.domain.setting.is_open;
        is_open.like(|x, y| quantity(cells.at(cell_at(x, y))))
    }

    /// The grid that it lies on.
    pub fn grid(&self) -> &Grid {
        self.domain.grid()
    }

    /// The [five channels](RiverSample::CHANNELS) of each cell.
    pub fn field(&self) -> &Field {
        &self.water
    }

    pub(crate) fn shared_field(&self) -> Arc<Field> {
        self.water.clone()
    }

    /// The ground as the river has it, with a sample to each cell.
    pub fn ground(&self) -> &Terrain {
        &self.domain.setting.ground
    }

    /// The water's surface, carried on level under the banks and into obstacles. Wherever it is dry,
    /// it is below the ground.
    ///
    /// # Errors
    /// If the water holds NaN.
    pub fn surface(&self) -> Result<Terrain> {
        Surface::of(self).tucked(&self.domain)
    }

    /// As [`River::water_at`](super::River::water_at).
    ///
    /// # Errors
    /// If the point is not finite.
    pub fn water_at(&self, point: impl Into<DVec2>) -> Result<RiverSample> {
        self.cells().water_at(point.into())
    }

    /// In m³.
    pub fn volume(&self) -> f64 {
        Totals::of(self.cells()).volume
    }

    /// Of the water that is deeper than a [film](RiverMap::film), in metres.
    pub fn mean_depth(&self) -> f64 {
        let film = self.film();
        let depths = self.water.samples().map(|sample| f64::from(sample[1]));
        let wet = depths.filter(|&depth| depth > film);
        wet.clone().sum::<f64>() / wet.count().max(1) as f64
    }

    /// Water shallower than this, in metres, counts as land: see [`RiverSpec::film`](super::RiverSpec::film).
    pub fn film(&self) -> f64 {
        let usual = || (0.02 * Totals::of(self.cells()).typical_depth()).clamp(1e-5, 0.02);
        self.domain.setting.spec.film.unwrap_or_else(usual)
    }

    /// Each side's name, and about what leaves by it, in m³/s.
    pub(crate) fn outflows(&self) -> [(&'static str, f64); 4] {
        Side::ALL.map(|side| {
            let faces = self.domain.border_faces();
            let faces = faces.filter(|face| face.0 == side && face.2.drains());
            let outflows = faces.map(|(_, cell, border)| outflow(self.cells(), side, cell, border));
            (side.name(), outflows.sum())
        })
    }

    /// The river's obstacles alone, in still water.
    pub(crate) fn walls(&self) -> &Flow {
        &self.domain.setting.walls
    }

    /// The river as a flow like any other, whose walls are its banks and its obstacles. `layers` are
    /// laid on it, and the default has none. Particles in that flow can
    /// [float](crate::ParticleSpec::river) on the river's surface.
    ///
    /// # Errors
    /// As for [`Flow::new`].
    pub fn flow(&self, layers: &FlowSpec, seed: u64, backend: &Backend) -> Result<Flow> {
        let film = self.film() as f32;
        let channel = Channel::new(
            self.plane(|sample| {
                if sample.depth > film {
                    sample.velocity
                } else {
                    Vec2::ZERO
                }
            }),
            self.plane(|sample| sample.foam),
            self.surface()?,
            self.ground().clone(),
        );
        Flow::in_channel(channel, layers, self.walls().obstacles(), seed, backend)
    }
}
