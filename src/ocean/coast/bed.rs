//! What lies under each cell of a coast's lattice: water of some depth, land, or a wall.

use glam::{DVec2, Vec3Swizzles};

use super::Coast;
use super::lattice::{Lattice, MARGIN, rounded};
use crate::math::Plane;
use crate::{Backend, Error, Flow, FlowSpec, Grid, Obstacle, Result, Shape, Terrain, check};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Ground {
    #[default]
    Water,
    Land,
    Wall,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Cell {
    pub ground: Ground,
    /// The mean and the least below the still water, in metres. On land they are negative.
    pub depth: f32,
    pub least_depth: f32,
}

#[derive(Debug)]
pub(super) struct Bed {
    /// Over the grid. Outside it, those of its border carry on.
    cells: Plane<Cell>,
    terrain: Option<Terrain>,
    /// Still water around the obstacles, which knows how far they are.
    pub walls: Flow,
    level: f64,
    /// In metres; infinite in deep water.
    pub open_depth: f64,
    reflection: f64,
}

impl Bed {
    pub(super) fn new(
        spec: &Coast,
        grid: &Grid,
        lattice: &Lattice,
        open_depth: f64,
    ) -> Result<Self> {
        let inner = lattice.inner(grid)?;
        let terrain = spec
            .terrain
            .as_ref()
            .map(|heights| Terrain::new(heights, grid));
        let terrain = terrain.transpose()?;
        let obstacles = check::each("obstacle", &spec.obstacles, |it| cut(it, spec.level))?;
        let obstacles: Vec<_> = obstacles.into_iter().flatten().collect();
        let walls = Flow::new(
            &FlowSpec::default(),
            &obstacles,
            &inner,
            0,
            &Backend::Reference,
        )?;
        let is_open = walls.open_cells()?;
        let mut cells = is_open.like(|x, y| {
            let [depth, least_depth] = terrain.as_ref().map_or([open_depth; 2], |terrain| {
                heights_in(terrain, &inner, [x, y]).map(|height| spec.level - height)
            });
            let ground = match is_open[(x, y)] {
                false => Ground::Wall,
                true if least_depth > 0.0 => Ground::Water,
                true => Ground::Land,
            };
            Cell {
                ground,
                depth: depth as f32,
                least_depth: least_depth as f32,
            }
        });
        close_corners(&mut cells);
        let bed = Self {
            cells,
            terrain,
            walls,
            level: spec.level,
            open_depth,
            reflection: spec.reflection,
        };
        bed.check_water()
            .map_err(|error| error.under("ocean.coast"))?;
        Ok(bed)
    }

    fn check_water(&self) -> Result<()> {
        let is_water = |cell| self.cells[cell].ground == Ground::Water;
        if self.cells.border().any(|(cell, _)| is_water(cell)) {
            return Ok(());
        }
        let level = self.level;
        let lowest = self.terrain.as_ref().map_or(f64::MIN, |it| it.range()[0]);
        let problem = if self.cells.cells().any(is_water) {
            format!(
                "has no open sea: at a level of {level} m, land or obstacles close the grid's whole \
                 border, so no wave can come in. Raise the level, or let the grid end in the water"
            )
        } else if lowest >= level {
            format!(
                "has no water: the level is {level} m, and the terrain's lowest point is at {lowest} m"
            )
        } else {
            format!(
                "has no water: at a level of {level} m, land and obstacles cover the grid, or some of \
                 each of its {} m cells",
                rounded(self.walls.grid().cell().x)
            )
        };
        Err(Error::input("", problem))
    }

    pub(super) fn notes(&self) -> &[String] {
        self.walls.notes()
    }

    /// The cell whose first corner is this node of the lattice.
    pub(super) fn cell(&self, x: isize, y: isize) -> Cell {
        self.cells.get(x - MARGIN as isize, y - MARGIN as isize)
    }

    /// The four cells that share a node.
    pub(super) fn around(&self, x: usize, y: usize) -> [Cell; 4] {
        [(-1, -1), (0, -1), (-1, 0), (0, 0)]
            .map(|(dx, dy)| self.cell(x as isize + dx, y as isize + dy))
    }

    /// Those over the grid.
    pub(super) fn cells(&self) -> &Plane<Cell> {
        &self.cells
    }

    /// A shore's admittance: 1 takes all of a wave that comes square on, and 0 sends it all back.
    pub(super) fn admittance(&self, ground: Ground) -> f64 {
        let reflection = if ground == Ground::Wall {
            self.reflection
        } else {
            0.0
        };
        (1.0 - reflection) / (1.0 + reflection)
    }

    /// The still water's depth at a point, in metres, and 0 on land and in walls.
    pub(super) fn depth_at(&self, point: DVec2) -> f64 {
        let grid = self.walls.grid();
        let offset = point - grid.origin().xy();
        if offset.min_element() < 0.0 || offset.cmpgt(grid.extent().xy()).any() {
            return self.open_depth;
        }
        let clearance = self.walls.clearance(point.extend(0.0));
        if clearance.is_some_and(|(distance, _)| distance <= 0.0) {
            return 0.0;
        }
        let depth = |terrain: &Terrain| (self.level - terrain.height_at(point)).max(0.0);
        self.terrain.as_ref().map_or(self.open_depth, depth)
    }
}

/// An obstacle's outline at the still water's `level`, if it has one.
fn cut(obstacle: &Obstacle, level: f64) -> Result<Option<Obstacle>> {
    Ok(match obstacle {
        Obstacle::Sphere(sphere) => {
            sphere.check()?;
            let radius = (sphere.radius.powi(2) - (sphere.center.y - level).powi(2)).sqrt();
            (radius > check::MIN_LENGTH).then(|| Shape::circle(sphere.center.xz(), radius).into())
        }
        Obstacle::Box(solid) => {
            solid.check()?;
            let is_crossed = (solid.min.y..=solid.max.y).contains(&level);
            is_crossed.then(|| Shape::rect(solid.min.xz(), solid.max.xz()).into())
        }
        Obstacle::Mesh(_) => {
            return Err(crate::Error::input(
                "mesh",
                "needs a water_level on a coast",
            ));
        }
        flat => Some(flat.clone()),
    })
}

/// The mean and the greatest height of the terrain over a cell of `grid`.
fn heights_in(terrain: &Terrain, grid: &Grid, [x, y]: [usize; 2]) -> [f64; 2] {
    const MAX_PARTS: f64 = 32.0;
    let parts = (2.0 * grid.cell().xy().max_element() / terrain.cell())
        .ceil()
        .min(MAX_PARTS);
    let count = parts as u32 + 1;
    let mut sum = 0.0;
    let mut greatest = f64::MIN;
    for sample in 0..count * count {
        let part = DVec2::new((sample % count).into(), (sample / count).into()) / parts;
        let height = terrain.height_at(grid.ground(DVec2::new(x as f64, y as f64) + part));
        sum += height;
        greatest = greatest.max(height);
    }
    [sum / f64::from(count * count), greatest]
}

/// Where two cells of water meet only at a corner, waves would pass through it. Fills one of them.
fn close_corners(cells: &mut Plane<Cell>) {
    let mut pending: Vec<_> = cells.cells().collect();
    while let Some((x, y)) = pending.pop() {
        if x + 1 == cells.width || y + 1 == cells.height {
            continue;
        }
        let block = [(x, y), (x + 1, y), (x, y + 1), (x + 1, y + 1)];
        let (wet, dry) = match block.map(|cell| cells[cell].ground == Ground::Water) {
            [true, false, false, true] => (block[0], block[1]),
            [false, true, true, false] => (block[1], block[0]),
            _ => continue,
        };
        cells[wet].ground = cells[dry].ground;
        let blocks = [(0, 0), (-1, 0), (0, -1), (-1, -1)];
        pending.extend(
            blocks
                .into_iter()
                .filter_map(|step| cells.neighbour(wet, step)),
        );
    }
}
