//! The checked parameters of a river, which all three forms read.

use std::sync::Arc;

use glam::{DVec2, IVec2, Vec3Swizzles};

use super::border::{self, Border, MAX_DISCHARGE, Side};
use super::ground::{self, MAX_HEIGHT};
use super::padded::{BED, Land, MARGIN_X, MARGIN_Y, SUPPLY, cells_between, stride_for, texel};
use super::patch::Patch;
use super::scheme::{CURRENT_MARGIN, GRAVITY, WALL, WAVE_MARGIN};
use super::{RiverEdge, RiverSource, RiverSpec, SourceRate};
use crate::math::Plane;
use crate::{Backend, Error, Flow, FlowSpec, Grid, Obstacle, Result, Terrain, check};

const MAX_CELLS: usize = 1 << 26;
/// Two states, the land, the ground and one result, in `f32`.
const BYTES_PER_CELL: usize = 72;
/// No step is longer, in seconds, so that its ticks fit 32 bits.
const MAX_STEP: f64 = 64.0;

#[derive(Debug)]
pub(super) struct Domain {
    pub setting: Setting,
    /// The cells along x and y, and their sides in metres.
    pub size: IVec2,
    pub cell: DVec2,
    pub land: Land,
    /// For each [`Side`], along it.
    pub borders: [Vec<Border>; 4],
    /// What the sources and the edges give, and the most that the drains take, in m³/s.
    pub inflow: f64,
    pub drainage: f64,
    /// The fewest steps a second, which is what the water that is about to enter needs.
    pub min_rate: f64,
    /// The key of each source or edge that solids cover. It gives nothing.
    covered: Vec<String>,
}

/// What a domain is made from. A change replaces some of it.
#[derive(Clone, Debug)]
pub(super) struct Setting {
    pub spec: RiverSpec,
    /// It has a sample to each cell.
    pub ground: Terrain,
    /// Still water around the obstacles, which keeps what has been measured of them.
    pub walls: Flow,
    /// Whether each cell is outside them.
    pub is_open: Arc<Plane<bool>>,
}

pub(super) fn check_grid(grid: &Grid) -> Result<()> {
    check::that(
        grid.dimensions() == 2,
        "grid.size",
        "a river needs a 2D grid",
    )?;
    check::that(
        !grid.is_tiled(),
        "grid.tile",
        "a river cannot tile, since it runs downhill",
    )?;
    check::that(
        grid.width() * grid.height() <= MAX_CELLS,
        "grid.size",
        "is too large for a river; the most is 8192 by 8192",
    )?;
    let padded = stride_for(grid.width()) * (grid.height() + 2 * MARGIN_Y);
    check::memory(padded, BYTES_PER_CELL, "cells of river")
}

fn check_numbers(spec: &RiverSpec) -> Result<()> {
    let optional = [
        ("level", spec.level, -MAX_HEIGHT..=MAX_HEIGHT),
        ("settle", spec.settle, 0.0..=1e9),
        ("average", spec.average, 1e-3..=1e9),
        ("loop", spec.loop_period, 1e-3..=1e6),
        ("film", spec.film, 1e-5..=1e3),
    ];
    for (key, value, range) in optional {
        value.map_or(Ok(()), |value| check::within(key, value, range))?;
    }
    check::that(
        spec.level.is_none() || spec.start.is_none(),
        "start",
        "cannot go with river.level: each says what water it starts with",
    )?;
    check::within("roughness", spec.roughness, 0.0..=1.0)?;
    check::within("max_hours", spec.max_hours, 1e-9..=1e6)?;
    check::within("foam.amount", spec.foam.amount, 0.0..=1e3)?;
    check::within("foam.lifetime", spec.foam.lifetime, 1e-3..=1e6)
}

impl Setting {
    pub(super) fn new(spec: &RiverSpec, obstacles: &[Obstacle], grid: &Grid) -> Result<Self> {
        check_numbers(spec).map_err(|error| error.under("river"))?;
        Self::on(spec.ground_on_cells(grid)?, spec, obstacles)
    }

    /// The same scene on other cells.
    pub(super) fn resampled(&self, grid: &Grid) -> Result<Self> {
        let ground = ground::terrain_of(ground::cell_means(&self.ground, grid), grid)?;
        Self::on(ground, &self.spec, self.walls.obstacles())
    }

    fn on(ground: Terrain, spec: &RiverSpec, obstacles: &[Obstacle]) -> Result<Self> {
        let still = FlowSpec::default();
        let walls = Flow::new(&still, obstacles, ground.grid(), 0, &Backend::Reference)?;
        Ok(Self {
            spec: spec.clone(),
            ground,
            is_open: Arc::new(walls.open_cells()?),
            walls,
        })
    }
}

impl Domain {
    /// Refuses a source or an inflow that solids cover.
    pub(super) fn new(setting: Setting) -> Result<Self> {
        let domain = Self::allowing_covered(setting)?;
        match domain.covered.first() {
            Some(key) => Err(Error::input(key, "lies inside an obstacle")),
            None => Ok(domain),
        }
    }

    pub(super) fn allowing_covered(setting: Setting) -> Result<Self> {
        let grid = *setting.ground.grid();
        let size = grid.size().xy().as_ivec2();
        let mut domain = Self {
            land: land_of(&setting, size),
            setting: setting.clone(),
            size,
            cell: grid.cell().xy(),
            borders: Default::default(),
            inflow: 0.0,
            drainage: 0.0,
            min_rate: 0.0,
            covered: Vec::new(),
        };
        let spec = &setting.spec;
        let are_free = check::each("river.source", &spec.source, |it| domain.add_source(it))?;
        for index in (0..are_free.len()).filter(|&index| !are_free[index]) {
            domain.covered.push(format!("river.source[{index}]"));
        }
        for side in Side::ALL {
            domain.add_edge(side, side.edge(&spec.edges))?;
        }
        domain.min_rate = domain.rate_for_inflow();
        Ok(domain)
    }

    /// Gives whether it is free of solids.
    fn add_source(&mut self, source: &RiverSource) -> Result<bool> {
        const METRES_A_SECOND: f64 = 1e-3 / 3600.0;
        let patch = Patch::of_area(&source.area, self.grid())?;
        let is_open = self.setting.is_open.clone();
        let open = patch.cells().filter(|&(cell, _)| is_open[texel(cell)]);
        let cell_area = self.cell.element_product();
        let area = cell_area * open.clone().map(|(_, share)| share).sum::<f64>();
        let supply = match source.rate {
            SourceRate::Discharge(rate) => {
                check::within("rate", rate, -MAX_DISCHARGE..=MAX_DISCHARGE)?;
                rate / area
            }
            SourceRate::Rain(rain) => {
                check::within("rain", rain, -1e7..=1e7)?;
                rain * METRES_A_SECOND
            }
        };
        // Its soft rim alone does not count as free.
        let fullest = patch.cells().map(|(_, share)| share).fold(0.0, f64::max);
        if open.clone().all(|(_, share)| share < fullest / 2.0) {
            return Ok(false);
        }
        for (cell, share) in open {
            self.land[(SUPPLY, cell)] += (supply * share) as f32;
        }
        self.inflow += (supply * area).max(0.0);
        self.drainage -= (supply * area).min(0.0);
        Ok(true)
    }

    fn add_edge(&mut self, side: Side, edge: RiverEdge) -> Result<()> {
        let key = format!("river.edges.{}", side.name());
        let roughness = self.setting.spec.roughness;
        let borders = border::borders(side, edge, &self.land, self.grid(), roughness)
            .map_err(|error| error.under(&key))?;
        match edge {
            RiverEdge::Discharge(rate) if borders.iter().any(|it| it.feeds()) => {
                self.inflow += rate
            }
            RiverEdge::Discharge(rate) if rate > 1e-9 => self.covered.push(key),
            _ => {}
        }
        self.borders[side as usize] = borders;
        Ok(())
    }

    fn rate_for_inflow(&self) -> f64 {
        let side = self.cell.min_element();
        // In a longer step, water that starts at rest would gain more than a cell's fall gives it.
        let from_rest = (GRAVITY / side).sqrt() / 2.0;
        // A source fills its cells no deeper in one step than that step can bear.
        let rows = (0..self.size.y).map(|y| crate::math::range(self.land.row(SUPPLY, y))[1]);
        let strongest = f64::from(rows.fold(0.0, f32::max));
        let from_sources = (self.wave_rate().powi(2) * strongest).cbrt();
        let outside_depth = |border: &Border| match *border {
            Border::Inflow { critical_depth, .. } => critical_depth,
            Border::Level { depth } => depth,
            Border::Wall | Border::Outfall { .. } => 0.0,
        };
        let depths = self.borders.iter().flatten().map(outside_depth);
        let from_edges = self.wave_rate() * f64::from(depths.fold(0.0, f32::max)).sqrt();
        [from_rest, from_sources, from_edges]
            .into_iter()
            .fold(MAX_STEP.recip(), f64::max)
    }

    pub(super) fn grid(&self) -> &Grid {
        self.setting.ground.grid()
    }

    pub(super) fn cells(&self) -> impl Iterator<Item = IVec2> + Clone + use<> {
        cells_between(IVec2::ZERO, self.size)
    }

    pub(super) fn cell_count(&self) -> usize {
        self.size.element_product() as usize
    }

    /// Whether the cell is neither solid nor in the margin.
    #[inline(always)]
    pub(super) fn is_open(&self, cell: IVec2) -> bool {
        self.land[(BED, cell)] != WALL
    }

    /// The ground's height in metres, under solids too.
    #[inline(always)]
    pub(super) fn ground(&self, cell: IVec2) -> f32 {
        self.setting.ground.heights()[(cell.y * self.size.x + cell.x) as usize]
    }

    /// Each face on the border: its side, the cell inside it, and what it does.
    pub(super) fn border_faces(&self) -> impl Iterator<Item = (Side, IVec2, Border)> {
        Side::ALL.into_iter().flat_map(move |side| {
            let borders = self.borders[side as usize].iter().enumerate();
            borders.map(move |(index, &border)| (side, side.cell(self.size, index), border))
        })
    }

    /// The cells that water can enter from a source or across the border. Some may come twice.
    pub(super) fn fed_cells(&self) -> impl Iterator<Item = IVec2> {
        let sources = self.cells().filter(|&cell| self.land[(SUPPLY, cell)] > 0.0);
        let feeding = self.border_faces().filter(|face| face.2.feeds());
        sources.chain(feeding.map(|face| face.1))
    }

    pub(super) fn is_fed(&self) -> bool {
        self.fed_cells().next().is_some()
    }

    /// Whether water can leave across the border.
    pub(super) fn has_outlet(&self) -> bool {
        self.border_faces().any(|face| face.2.drains())
    }

    /// Refuses this many `steps`, if their `seconds` of work are too many.
    pub(super) fn check_work(&self, steps: f64, seconds: f64) -> Result<()> {
        let hours = seconds / 3600.0;
        check::that(
            hours <= self.setting.spec.max_hours,
            "grid.size",
            format_args!(
                "its cells of {:.2e} m need {steps:.1e} steps, which would take about {hours:.1} \
                 hours. Half the size is eight times as fast; or ask for less time, or raise \
                 river.max_hours",
                self.cell.min_element()
            ),
        )
    }

    /// g n², in m^⅓.
    pub(super) fn friction(&self) -> f64 {
        GRAVITY * self.setting.spec.roughness.powi(2)
    }

    /// The steps a second that a current of 1 m/s needs, along each axis.
    pub(super) fn current_rate(&self) -> DVec2 {
        CURRENT_MARGIN / self.cell
    }

    /// The steps a second that waves need in 1 m of water. It goes as the root of the depth.
    pub(super) fn wave_rate(&self) -> f64 {
        WAVE_MARGIN * GRAVITY.sqrt() * self.cell.recip().length()
    }
}

/// With no sources yet.
fn land_of(setting: &Setting, size: IVec2) -> Land {
    let mut land = Land::zeros(size);
    for y in land.padded_rows() {
        land.row_mut(BED, y).fill(WALL);
    }
    let rows = setting.ground.heights().chunks(size.x as usize);
    for (y, heights) in rows.enumerate() {
        let beds = &mut land.row_mut(BED, y as i32)[MARGIN_X..];
        for ((bed, &height), &is_open) in beds.iter_mut().zip(heights).zip(setting.is_open.row(y)) {
            *bed = if is_open { height } else { WALL };
        }
    }
    land
}
