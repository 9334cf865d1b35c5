//! A first state for one grid, from the steady water of a coarser one.

use glam::{IVec2, Vec2};

use super::drainage::Drainage;
use crate::Result;
use crate::math::Plane;
use crate::river::domain::Domain;
use crate::river::padded::{State, cell_at, texel};
use crate::river::{RiverMap, start};

/// The flow is turned by this many radians as it is carried over. A symmetric wake is unstable, and
/// would otherwise wait for rounding to start its vortices.
const NUDGE: f32 = 0.1;

pub(super) struct Coarse {
    water: RiverMap,
    spill: Plane<f32>,
}

impl Coarse {
    pub(super) fn new(water: RiverMap, drainage: Drainage) -> Self {
        Self {
            water,
            spill: drainage.spill,
        }
    }

    /// The surface stays where it is. But coarse cells dam a gorge that fine ones leave open, so it
    /// may stand little higher above the way out than it did.
    fn depth_at(&self, domain: &Domain, drainage: &Drainage, cell: IVec2) -> f32 {
        let (x, y) = texel(cell);
        let mut surface = 0.0;
        let mut weights = 0.0;
        let mut head = 0f32;
        for (corner, sample, weight) in self.water.cells().wet_around(domain.grid().center(x, y)) {
            surface += weight * f64::from(sample.height);
            weights += weight;
            head = head.max(sample.height - self.spill[texel(corner)]);
        }
        if weights == 0.0 || !domain.is_open(cell) {
            return 0.0;
        }
        let surface = ((surface / weights) as f32).min(drainage.spill[(x, y)] + 2.0 * head);
        (surface - domain.ground(cell)).max(0.0)
    }
}

/// Gives the steps a second that the state needs, too.
pub(super) fn state(
    domain: &Domain,
    drainage: &Drainage,
    coarse: Option<Coarse>,
) -> Result<(State<f32>, f64)> {
    let mut depths = start::depths(domain)?;
    if let Some(coarse) = &coarse {
        let carried = depths.like(|x, y| coarse.depth_at(domain, drainage, cell_at(x, y)));
        // Water that the coarse grid let into other hollows is left behind. Ponds that the river does
        // not touch stay as they were given.
        let is_river = joined(domain, domain.fed_cells(), &carried);
        let river_cells = domain.cells().filter(|&cell| is_river[texel(cell)]);
        let is_absorbed = joined(domain, river_cells, &depths);
        depths = depths.like(|x, y| match (is_river[(x, y)], is_absorbed[(x, y)]) {
            (true, _) => carried[(x, y)],
            (false, true) => 0.0,
            (false, false) => depths[(x, y)],
        });
    }
    drainage.fill_hollows(domain, &mut depths);
    let turn = Vec2::from_angle(NUDGE);
    Ok(start::state(domain, &depths, &|cell| {
        let (x, y) = texel(cell);
        let water = coarse
            .as_ref()
            .map(|it| it.water.water_at(domain.grid().center(x, y)));
        let water = water.and_then(Result::ok).unwrap_or_default();
        (turn.rotate(water.velocity), water.foam)
    }))
}

/// The wet cells that water joins to one of `seeds`.
fn joined(domain: &Domain, seeds: impl Iterator<Item = IVec2>, depths: &Plane<f32>) -> Plane<bool> {
    let mut is_joined: Plane<bool> = depths.zeros();
    let is_wet = |(x, y)| domain.is_open(cell_at(x, y)) && depths[(x, y)] > 0.0;
    is_joined.flood(seeds.map(texel), is_wet);
    is_joined
}
