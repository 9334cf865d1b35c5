//! The water's surface as an engine wants it: whole, with its edges hidden under the land.

use glam::{Vec2, Vec3};

use super::RiverMap;
use super::domain::Domain;
use super::padded::cell_at;
use crate::math::{Plane, SIDES, smoothstep};
use crate::{Field, Result, Terrain};

/// Where it is dry, the surface is at least this many films under the ground.
const TUCK: f32 = 2.5;

pub(super) struct Surface {
    /// The height in each wet cell. The others carry on from the nearest water. If there is none, it is
    /// the ground's.
    level: Plane<f32>,
    pub is_wet: Plane<bool>,
    film: f32,
}

impl Surface {
    pub(super) fn of(map: &RiverMap) -> Self {
        let film = map.film() as f32;
        let is_wet = map.plane(|sample| sample.depth > film);
        let mut level = map.plane(|sample| sample.height);
        extend(&mut level, &is_wet);
        Self {
            level,
            is_wet,
            film,
        }
    }

    /// With each dry cell under the ground. In an obstacle it stays level.
    pub(super) fn tucked(&self, domain: &Domain) -> Result<Terrain> {
        let is_level = self.wet_or_walled_in(domain);
        let heights = self.level.like(|x, y| {
            let cell = cell_at(x, y);
            let level = self.level[(x, y)];
            if is_level[(x, y)] {
                return level;
            }
            let ground = domain.ground(cell);
            // High up, a film is lost in rounding.
            level.min(ground - TUCK * self.film).min(ground.next_down())
        });
        Terrain::new(&heights.into_field().into(), domain.grid())
    }

    /// The wet cells, and the solid ones that stand in the water.
    fn wet_or_walled_in(&self, domain: &Domain) -> Plane<bool> {
        let is_open = &domain.setting.is_open;
        let mut is_marked = self.is_wet.clone();
        let solids = is_open.cells().filter(|&cell| !is_open[cell]);
        let touched = solids.filter(|&cell| self.is_wet.is_near(cell));
        is_marked.flood(touched, |cell| !is_open[cell]);
        is_marked
    }

    /// The gradient at each cell, in metres a metre. It fades to zero at the shore, where a film follows
    /// the bank.
    pub(super) fn slopes(&self, map: &RiverMap) -> Plane<Vec2> {
        let cell = map.domain.cell.as_vec2();
        self.level.like(|x, y| {
            let depth = map.cells().at(cell_at(x, y)).depth;
            self.level.gradient((x, y)) / cell * smoothstep(self.film, 5.0 * self.film, depth)
        })
    }
}

/// On the world's axes, with y up.
pub(super) fn normal_of(slope: Vec2) -> Vec3 {
    Vec3::new(-slope.x, 1.0, -slope.y).normalize()
}

impl RiverMap {
    /// The surface's unit normal at each cell, on the world's axes with y up. Where it is dry it
    /// points straight up.
    pub fn normals(&self) -> Field {
        let slopes = Surface::of(self).slopes(self);
        slopes.to_field(|slope| normal_of(slope).to_array())
    }
}

/// Fills the other cells ring by ring, each with the mean of its neighbours in the rings before.
fn extend(level: &mut Plane<f32>, is_wet: &Plane<bool>) {
    let mut is_known = is_wet.clone();
    let mut is_queued = is_wet.clone();
    let beside = |cell| {
        SIDES
            .into_iter()
            .filter_map(move |side| is_wet.neighbour(cell, side))
    };
    let is_shore = |&cell: &(usize, usize)| is_wet[cell] && beside(cell).any(|next| !is_wet[next]);
    let mut ring: Vec<_> = is_wet.cells().filter(is_shore).collect();
    while !ring.is_empty() {
        let around = ring.into_iter().flat_map(beside);
        ring = around
            .filter(|&cell| !std::mem::replace(&mut is_queued[cell], true))
            .collect();
        for &cell in &ring {
            let known = beside(cell).filter(|&next| is_known[next]);
            let sum: f64 = known.clone().map(|next| f64::from(level[next])).sum();
            level[cell] = (sum / known.count() as f64) as f32;
        }
        ring.iter().for_each(|&cell| is_known[cell] = true);
    }
}
