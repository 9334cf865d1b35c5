//! The walls as the solver sees them: which cells hold water, and how open each face is.

use glam::{DVec2, Vec2};

use crate::flow::Obstacle;
use crate::flow::walls::{Walls, reference, water_depth};
use crate::math::{Plane, SIDES};
use crate::{Grid, Result, Samples};

type Cell = (usize, usize);

/// A cell's eight neighbours, in order round it. The even ones share a face with it.
const RING: [(isize, isize); 8] = [
    (1, 0),
    (1, 1),
    (0, 1),
    (-1, 1),
    (-1, 0),
    (-1, -1),
    (0, -1),
    (1, -1),
];
/// A face with less than this share open counts as shut, unless there is water on both sides.
const MIN_OPEN_SHARE: f32 = 0.05;

pub(crate) struct Basin {
    pub grid: Grid,
    /// The sides of a cell, in metres.
    sides: [f64; 2],
    /// The distance from each cell's centre to the nearest wall, in metres.
    pub distance: Plane<f32>,
    pub water: Plane<bool>,
    /// The open share times the relative depth, of the faces across x and across y. Each has one
    /// more face than there are cells along its axis.
    faces: [Plane<f32>; 2],
    /// The index of each cell's body, plus one; 0 where the cell is sealed.
    body: Plane<u32>,
    pub bodies: Vec<Body>,
}

/// Connected water.
pub(crate) struct Body {
    /// Whether it meets an open border.
    pub is_open: bool,
    /// A cell in it, as far from the walls as any.
    pub pin: Cell,
    pub wet_cells: usize,
}

impl Basin {
    pub(super) fn new(
        walls: Option<&Walls>,
        obstacles: &[Obstacle],
        closed: bool,
        grid: &Grid,
    ) -> Result<Self> {
        let (distance, water) = water_cells(walls, grid)?;
        let corners = Walls::distances(walls, &Samples::corners(grid), false)?;
        let depth = water_depth(obstacles, grid)?;
        let least = 1e-4 * grid.cell().truncate().min_element() as f32;
        let longest = grid.cell().truncate().max_element() as f32;

        let faces = [(1, 0), (0, 1)].map(|(dx, dy): (isize, isize)| {
            let width = water.width + dx as usize;
            let height = water.height + dy as usize;
            let face = |x: usize, y: usize| {
                let on_border = !water.wraps
                    && if dx == 1 {
                        x.is_multiple_of(water.width)
                    } else {
                        y.is_multiple_of(water.height)
                    };
                let ahead = water.resolve(x as isize, y as isize);
                let behind = water.resolve(x as isize - dx, y as isize - dy);
                let wet_sides = u8::from(water[ahead]) + u8::from(water[behind]);
                // A tile's last faces are its first.
                let (x, y) = if water.wraps { ahead } else { (x, y) };
                let middle = (distance[ahead] + distance[behind]) / 2.0 - least;
                let ends = [corners[(x, y)], corners[(x + dy as usize, y + dx as usize)]];
                let share = ends
                    .into_iter()
                    .map(|end| wet_share(middle, end - least))
                    .sum::<f32>()
                    / 2.0;
                let share = match wet_sides {
                    _ if on_border && (closed || wet_sides < 2) => 0.0,
                    2 => share.max(MIN_OPEN_SHARE),
                    _ if share >= MIN_OPEN_SHARE
                        && is_along_one_shore(&water, [ahead, behind], (dy, dx)) =>
                    {
                        share
                    }
                    _ => 0.0,
                };
                share
                    * depth
                        .as_ref()
                        .map_or(1.0, |depth| (depth[ahead] + depth[behind]) / 2.0)
            };
            Plane::from_rows(width, height, false, |y, faces| {
                // Most faces are wholly in water or wholly on land, which their four distances show
                // at once.
                const MIXED: f32 = -1.0;
                faces.fill(MIXED);
                if (dy as usize..water.height).contains(&y) && depth.is_none() {
                    let first = dx as usize;
                    let inner = &mut faces[dx as usize..water.width];
                    let centres = distance.row(y)[first..]
                        .iter()
                        .zip(distance.row_beside(y, -dy));
                    let ends = corners.row(y)[first..]
                        .iter()
                        .zip(&corners.row_beside(y, dx)[1..]);
                    for (share, ((&a, &b), (&c, &d))) in inner.iter_mut().zip(centres.zip(ends)) {
                        let is_wet = (a > longest) & (b > longest) & (c > longest) & (d > longest);
                        let is_dry = (a < 0.0) & (b < 0.0) & (c < 0.0) & (d < 0.0);
                        *share = if is_wet {
                            1.0
                        } else if is_dry {
                            0.0
                        } else {
                            MIXED
                        };
                    }
                }
                for (x, share) in faces
                    .iter_mut()
                    .enumerate()
                    .filter(|(_, share)| **share == MIXED)
                {
                    *share = face(x, y);
                }
            })
        });
        let mut basin = Self {
            grid: *grid,
            sides: grid.cell().truncate().into(),
            body: water.zeros(),
            distance,
            water,
            faces,
            bodies: Vec::new(),
        };
        basin.find_bodies();
        Ok(basin)
    }

    /// The open width of a side of `cell`, times its relative depth, in metres.
    #[inline(always)]
    pub(super) fn opening(&self, (x, y): Cell, (dx, dy): (isize, isize)) -> f64 {
        let face = (x + usize::from(dx > 0), y + usize::from(dy > 0));
        f64::from(self.faces[dy.unsigned_abs()][face]) * self.spacing((dy, dx))
    }

    /// The open share of one side, times its relative depth, for each cell of row `y`.
    pub(super) fn shares(&self, y: usize, (dx, dy): (isize, isize)) -> &[f32] {
        &self.faces[dy.unsigned_abs()].row(y + usize::from(dy > 0))[usize::from(dx > 0)..]
            [..self.water.width]
    }

    /// The distance to the next cell toward `side`, in metres.
    #[inline(always)]
    pub(super) fn spacing(&self, side: (isize, isize)) -> f64 {
        self.sides[side.1.unsigned_abs()]
    }

    /// The wet cells, and the land cells beside them that are partly open.
    pub(super) fn open_cells(&self) -> impl Iterator<Item = Cell> {
        self.body.cells().filter(|&cell| self.is_open(cell))
    }

    /// Whether water can pass through some of `cell`.
    #[inline(always)]
    pub(super) fn is_open(&self, cell: Cell) -> bool {
        self.body[cell] != 0
    }

    /// The index of an open cell's body.
    pub(super) fn body_of(&self, cell: Cell) -> usize {
        self.body[cell] as usize - 1
    }

    fn find_bodies(&mut self) {
        for y in 0..self.water.height {
            for x in 0..self.water.width {
                if self.water[(x, y)] && self.body[(x, y)] == 0 {
                    let body = self.flood((x, y), self.bodies.len() as u32 + 1);
                    self.bodies.push(body);
                }
            }
        }
    }

    /// Labels all that is joined to `start`, a span of a row at a time.
    fn flood(&mut self, start: Cell, label: u32) -> Body {
        let mut body = Body {
            is_open: false,
            pin: start,
            wet_cells: 0,
        };
        let mut pending = vec![start];
        while let Some((x, y)) = pending.pop() {
            if self.body[(x, y)] != 0 {
                continue;
            }
            let is_shut = |x: usize| self.faces[0][(x, y)] == 0.0;
            let first = (1..=x).rfind(|&x| is_shut(x)).unwrap_or(0);
            let end = (x + 1..self.water.width)
                .find(|&x| is_shut(x))
                .unwrap_or(self.water.width);
            self.body.texels[y * self.water.width..][first..end].fill(label);
            for cell in (first..end)
                .map(|x| (x, y))
                .filter(|&cell| self.water[cell])
            {
                body.wet_cells += 1;
                if self.distance[cell] > self.distance[body.pin] {
                    body.pin = cell;
                }
            }
            let mut pass = |x: usize, side| match self.water.neighbour((x, y), side) {
                _ if self.opening((x, y), side) == 0.0 => {}
                Some(next) => pending.push(next),
                None => body.is_open = true,
            };
            pass(first, (-1, 0));
            pass(end - 1, (1, 0));
            for side in [(0, -1), (0, 1)] {
                // One cell stands for all that are joined to it along the next row.
                let across = self.shares(y, side);
                let along = self.shares(self.water.resolve(0, y as isize + side.1).1, (-1, 0));
                (first..end)
                    .filter(|&x| x == first || across[x - 1] == 0.0 || along[x] == 0.0)
                    .for_each(|x| pass(x, side));
            }
        }
        body
    }
}

/// The share of a segment that is in water, from the signed distances at its ends.
fn wet_share(a: f32, b: f32) -> f32 {
    (a.max(0.0) + b.max(0.0)) / (a.abs() + b.abs()).max(f32::MIN_POSITIVE)
}

/// Whether a face of a land cell only widens water that is joined anyway. Any other would leak
/// through a thin wall.
fn is_along_one_shore(water: &Plane<bool>, cells: [Cell; 2], (dx, dy): (isize, isize)) -> bool {
    let has_wet_side = cells.iter().any(|&cell| water[cell])
        || [(dx, dy), (-dx, -dy)]
            .into_iter()
            .any(|step| cells.iter().all(|&cell| water.beside(cell, step)));
    has_wet_side
        && cells
            .iter()
            .all(|&cell| water[cell] || shores_around(water, cell) <= 1)
}

/// How many separate stretches of water lie round a cell.
pub(crate) fn shores_around(water: &Plane<bool>, cell: Cell) -> u32 {
    shores_in(ring(water, cell))
}

fn shores_in(ring: u8) -> u32 {
    // A lone rock has water all round, and no one side to it.
    if ring == u8::MAX {
        4
    } else {
        (ring & !ring.rotate_left(1)).count_ones()
    }
}

/// A bit for each cell of the [`RING`] that is water.
#[inline(always)]
fn ring(water: &Plane<bool>, (x, y): Cell) -> u8 {
    let rows = [
        water.row_beside(y, -1),
        water.row(y),
        water.row_beside(y, 1),
    ];
    let [left, right] = water.columns_beside(x);
    let mut ring = 0;
    for (bit, (dx, dy)) in RING.into_iter().enumerate() {
        ring |= u8::from(rows[(dy + 1) as usize][[left, x, right][(dx + 1) as usize]]) << bit;
    }
    ring
}

/// The distance to the walls from each cell's centre, and whether the cell is water.
///
/// A wall so thin that it passes between two centres takes the nearer cell, so that it shows in a
/// map.
pub(crate) fn water_cells(walls: Option<&Walls>, grid: &Grid) -> Result<(Plane<f32>, Plane<bool>)> {
    let distance = Walls::distances(walls, &grid.into(), grid.is_tiled())?;
    let sides = grid.cell().truncate();
    let is_joined = |x: usize, y: usize| {
        let here = distance[(x, y)];
        let is_cut_off = |side: (isize, isize)| {
            let step = DVec2::new(side.0 as f64, side.1 as f64) * sides;
            let there = distance
                .neighbour((x, y), side)
                .map_or(f32::MAX, |cell| distance[cell]);
            let is_nearer = here < there || (here == there && side.0 + side.1 > 0);
            is_nearer
                && f64::from(here + there) < step.length()
                && walls
                    .is_some_and(|walls| is_blocked(walls, grid.center(x, y), step, here.into()))
        };
        !SIDES.into_iter().any(is_cut_off)
    };
    let water = distance.like_rows(|y, water| {
        for (x, (is_water, &here)) in water.iter_mut().zip(distance.row(y)).enumerate() {
            *is_water =
                here > 0.0 && (f64::from(here) > sides.max_element() / 2.0 || is_joined(x, y));
        }
    });
    Ok((distance, water))
}

/// Whether the way from `start` along `step` all but touches a wall, by sphere tracing.
fn is_blocked(walls: &Walls, start: DVec2, step: DVec2, mut gap: f64) -> bool {
    let stride = step.length() / 32.0;
    let touching = (step.length() / 32.0).min(gap / 4.0);
    let mut travelled = 0.0;
    while gap > touching && travelled + gap.max(stride) < step.length() {
        travelled += gap.max(stride);
        gap = reference::near(walls, start + step.normalize() * travelled).distance;
    }
    gap <= touching
}

/// What a land cell should hold so that a bilinear look-up carries the water's `values` up to the
/// shore: their mean beside it or, in a wall between two waters, only what both have in common.
#[inline]
pub(crate) fn beside_water(values: &Plane<Vec2>, water: &Plane<bool>, cell: Cell) -> Vec2 {
    const FACES: u8 = 0b0101_0101;
    let ring = ring(water, cell);
    if ring == 0 {
        return Vec2::ZERO;
    }
    let nearest = if ring & FACES == 0 {
        ring
    } else {
        ring & FACES
    };
    let touching = (0..8)
        .filter(|bit| nearest >> bit & 1 == 1)
        .map(|bit| values.beside(cell, RING[bit]));
    if shores_in(ring) <= 1 {
        return touching.clone().sum::<Vec2>() / touching.count() as f32;
    }
    let (least, most) = touching.fold((Vec2::MAX, Vec2::MIN), |(least, most), value| {
        (least.min(value), most.max(value))
    });
    Vec2::ZERO.clamp(least, most)
}
