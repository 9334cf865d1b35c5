//! The run before time zero.
//!
//! A river is brought to its steady state on a coarse grid, where a second costs little. That water
//! starts the next finer grid, and so on up to its own.

mod drainage;
mod refine;
mod steady;

use std::sync::Arc;

use drainage::Drainage;
use glam::{UVec2, Vec2, Vec3Swizzles};
use refine::Coarse;
pub(super) use steady::mean;
use steady::{Aim, TYPICAL_CROSSINGS, crossing_steps, stays_at_rest, until_steady};

use super::domain::Domain;
use super::{River, RiverSource, SourceRate, start};
use crate::math::Plane;
use crate::progress::Progress;
use crate::{Backend, Error, Grid, Result, check};

/// No coarse grid has fewer cells, or fewer along a side.
const MIN_COARSE_CELLS: u32 = 4096;
const MIN_COARSE_SIDE: u32 = 16;

pub(super) fn settled(domain: Arc<Domain>, backend: &Backend, progress: Progress) -> Result<River> {
    let depths = start::depths(&domain)?;
    let is_fed = domain.is_fed();
    let starts_wet = depths.range()[1] > 0.0;
    if !(is_fed || starts_wet || has_closed_source(&domain)) {
        return Err(no_water(&domain));
    }
    let as_given = |depths: Plane<f32>| {
        let state = start::state(&domain, &depths, &|_| (Vec2::ZERO, 0.0));
        drop(depths);
        River::starting(&domain, state, backend)
    };
    if let Some(seconds) = domain.setting.spec.settle {
        let mut river = as_given(depths)?;
        return river.run_to(seconds, progress).map(|()| river);
    }
    if domain.inflow == 0.0 && (starts_wet || !is_fed) {
        let mut river = as_given(depths)?;
        if stays_at_rest(&mut river)? {
            return Ok(river);
        }
        if !is_fed {
            return until_steady(&mut river, Aim::Result, progress).map(|()| river);
        }
    } else {
        drop(depths);
    }
    from_coarser_grids(&domain, backend, progress)
}

fn from_coarser_grids(
    domain: &Arc<Domain>,
    backend: &Backend,
    progress: Progress,
) -> Result<River> {
    // Where no edge lets water out, its volume depends on its past, which a coarse grid would change.
    let grids = if domain.has_outlet() {
        coarser_grids(domain.grid())?
    } else {
        Vec::new()
    };
    let own_drainage = Drainage::of(domain)?;
    let max_hollows = max_hollow_volume(domain, &own_drainage);
    let mut coarse: Option<Coarse> = None;
    let mut done = 0.0;
    for (index, grid) in grids.iter().enumerate() {
        // A grid costs several times the one before, though it needs less time.
        let share = 0.25f64.powi((grids.len() - index) as i32);
        // Coarse cells may cover a source, close a gap or dam a gorge. Such a grid is passed over.
        let Ok(level) = domain.setting.resampled(grid).and_then(Domain::new) else {
            continue;
        };
        let Ok(drainage) = Drainage::of(&level) else {
            continue;
        };
        if drainage.hollow_volume(&level) > max_hollows {
            continue;
        }
        let level = Arc::new(level);
        let state = refine::state(&level, &drainage, coarse.take())?;
        let mut river = River::starting(&level, state, backend)?;
        until_steady(&mut river, Aim::Start, &mut |part| {
            progress(done + share * part)
        })?;
        done += share;

        let steps = TYPICAL_CROSSINGS * crossing_steps(domain);
        let finer = domain.cell_count() as f64 / level.cell_count() as f64;
        domain.check_work(steps, steps * finer * river.store.seconds_per_cells(&level))?;
        coarse = Some(Coarse::new(river.snapshot()?, drainage));
    }
    let state = refine::state(domain, &own_drainage, coarse)?;
    drop(own_drainage);
    let mut river = River::starting(domain, state, backend)?;
    until_steady(&mut river, Aim::Result, &mut |part| {
        progress(done + (1.0 - done) * part)
    })?;
    Ok(river)
}

/// The most that a coarse grid's hollows may hold, in m³. Lakes that are not there would take longer to
/// drain than that grid saves.
fn max_hollow_volume(domain: &Domain, drainage: &Drainage) -> f64 {
    /// In m/s: that of a wave in a metre of water.
    const TYPICAL_SPEED: f64 = 3.0;
    let crossing = domain.grid().extent().xy().max_element() / TYPICAL_SPEED;
    1.25 * drainage.hollow_volume(domain) + domain.inflow * crossing
}

/// The coarsest first. A grid that is too small to halve stands for itself.
fn coarser_grids(grid: &Grid) -> Result<Vec<Grid>> {
    let halved = |size: &UVec2| {
        let half = (size + 1) / 2;
        let is_useful =
            half.element_product() >= MIN_COARSE_CELLS && half.min_element() >= MIN_COARSE_SIDE;
        is_useful.then_some(half)
    };
    let own = grid.size().xy();
    let sizes: Vec<_> = std::iter::successors(halved(&own).or(Some(own)), halved).collect();
    let resized = |&size: &UVec2| Grid::new(size, grid.origin().xy(), grid.extent().xy());
    sizes.iter().rev().map(resized).collect()
}

/// Whether it has a source that gives nothing, for a game to open later.
fn has_closed_source(domain: &Domain) -> bool {
    let is_closed = |source: &RiverSource| {
        matches!(
            source.rate,
            SourceRate::Discharge(0.0) | SourceRate::Rain(0.0)
        )
    };
    domain.setting.spec.source.iter().any(is_closed)
}

fn no_water(domain: &Domain) -> Error {
    let [low, high] = domain.setting.ground.range();
    Error::input(
        "river",
        format!(
            "has no water. Add a [[river.source]], an edge such as left = {{ discharge = 10 }} under \
             [river.edges], or a level above the ground, which runs from {low:.2} to {high:.2} m"
        ),
    )
}

impl River {
    /// Refuses a river that has no water, and nothing to give it any.
    pub(crate) fn check_has_water(&self) -> Result<()> {
        if self.domain.is_fed() || self.totals()?.volume > 0.0 {
            Ok(())
        } else {
            Err(no_water(&self.domain))
        }
    }
}

/// `cause` says why its water can only rise.
fn check_settles(holds: bool, cause: std::fmt::Arguments) -> Result<()> {
    check::that(
        holds,
        "river",
        format_args!(
            "never settles: {cause}. Give it an open edge or a drain or, to watch it fill, set \
             river.settle to a number of seconds"
        ),
    )
}
