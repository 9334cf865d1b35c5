//! A game's changes to a river that is running, checked.

use std::sync::Arc;

use bytemuck::Zeroable;
use glam::IVec2;

use super::domain::{Domain, Setting};
use super::ground::{self, MAX_HEIGHT};
use super::padded::{DEPTH, FOAM, REMAINDER, State, cell_at, neighbours, texel};
use super::patch::Patch;
use super::{RiverEdges, RiverSource};
use crate::math::Plane;
use crate::{Backend, Obstacle, Raster, Result, Shape, check};

/// A new domain, and what must be done to the water in it.
pub(super) struct Change {
    pub domain: Arc<Domain>,
    /// In the order of the cells that they go to.
    pub displacements: Vec<Displacement>,
}

/// The water of a cell that has become solid, and where it goes. If there is no room for it, the two
/// are the same, and it is lost.
#[derive(Clone, Copy)]
pub(super) struct Displacement {
    pub from: IVec2,
    pub to: IVec2,
}

impl Domain {
    pub(super) fn with_sources(&self, sources: &[RiverSource]) -> Result<Change> {
        let mut setting = self.setting.clone();
        setting.spec.source = sources.to_vec();
        self.changed_to(setting)
    }

    pub(super) fn with_edges(&self, edges: RiverEdges) -> Result<Change> {
        let mut setting = self.setting.clone();
        setting.spec.edges = edges;
        self.changed_to(setting)
    }

    pub(super) fn with_obstacles(&self, obstacles: &[Obstacle]) -> Result<Change> {
        let mut setting = self.setting.clone();
        setting
            .walls
            .set_obstacles(obstacles, &Backend::Reference)?;
        setting.is_open = Arc::new(setting.walls.open_cells()?);
        let change = self.changed_to(setting)?;
        Ok(Change {
            displacements: displacements(self, &change.domain),
            ..change
        })
    }

    pub(super) fn with_terrain(&self, height_map: &Raster) -> Result<Change> {
        let mut setting = self.setting.clone();
        setting.spec.terrain = Some(height_map.clone());
        setting.ground = setting.spec.ground_on_cells(self.grid())?;
        self.changed_to(setting)
    }

    pub(super) fn dug(&self, shape: &Shape, depth: f64) -> Result<Change> {
        check::within("depth", depth, -MAX_HEIGHT..=MAX_HEIGHT)?;
        let grid = self.grid();
        let mut heights = Plane::from_fn(grid.width(), grid.height(), false, |x, y| {
            self.ground(cell_at(x, y))
        });
        for (cell, share) in Patch::of_shape(shape, grid)?.iter().flat_map(Patch::cells) {
            heights[texel(cell)] -= (depth * share) as f32;
        }
        self.changed_to(Setting {
            ground: ground::terrain_of(heights, grid)?,
            ..self.setting.clone()
        })
    }

    fn changed_to(&self, setting: Setting) -> Result<Change> {
        Ok(Change {
            domain: Arc::new(Self::allowing_covered(setting)?),
            displacements: Vec::new(),
        })
    }
}

/// Sends the water of each patch of newly solid cells to as many open cells, the nearest first.
fn displacements(before: &Domain, after: &Domain) -> Vec<Displacement> {
    let is_covered = |cell| before.is_open(cell) && !after.is_open(cell);
    let mut is_seen: Plane<bool> = before.setting.is_open.zeros();
    let mut all = Vec::new();
    for first in before.cells().filter(|&cell| is_covered(cell)) {
        let covered = spread(vec![first], usize::MAX, &mut is_seen, is_covered);
        let rim = covered.iter().flat_map(|&cell| neighbours(cell));
        let rim = rim.filter(|&cell| after.is_open(cell)).collect();
        let room = spread(rim, covered.len(), &mut is_seen, |cell| after.is_open(cell));
        // Another patch may use the same room.
        room.iter().for_each(|&cell| is_seen[texel(cell)] = false);
        all.extend(covered.iter().enumerate().map(|(index, &from)| {
            let to = room.get(index * room.len() / covered.len());
            let to = to.copied().unwrap_or(from);
            Displacement { from, to }
        }));
    }
    all.sort_by_key(|it| (it.to.y, it.to.x));
    all
}

/// The unseen cells that `passes`, ring by ring from `ring`, until there are at least `count`.
fn spread(
    mut ring: Vec<IVec2>,
    count: usize,
    is_seen: &mut Plane<bool>,
    passes: impl Fn(IVec2) -> bool,
) -> Vec<IVec2> {
    let mut found = Vec::new();
    while !ring.is_empty() && found.len() < count {
        ring.retain(|&cell| passes(cell) && !std::mem::replace(&mut is_seen[texel(cell)], true));
        found.extend_from_slice(&ring);
        ring = ring.into_iter().flat_map(neighbours).collect();
    }
    found
}

impl Change {
    /// How many times more steps a second the deepened water may need.
    pub(super) fn rate_factor(&self) -> f64 {
        let shared = self.displacements.chunk_by(|a, b| a.to == b.to);
        (1.0 + shared.map(<[_]>::len).max().unwrap_or(0) as f64).sqrt()
    }

    /// The faces of those cells come to rest in the next two steps, which must not skip them. The WGSL
    /// twin is `displace`, in `shaders/kernels/river.wgsl`.
    pub(super) fn displace<T>(&self, state: &mut State<T>)
    where
        T: Copy + Zeroable + std::ops::AddAssign,
    {
        for &Displacement { from, to } in &self.displacements {
            let depth = state[(DEPTH, from)];
            state[(DEPTH, to)] += depth;
            for plane in [DEPTH, REMAINDER, FOAM] {
                state[(plane, from)] = T::zeroed();
            }
        }
    }
}
