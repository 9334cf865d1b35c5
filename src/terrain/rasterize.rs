//! A level's triangles as rasters: their heights seen from above, and their cut at the water's level.

use glam::{DVec2, DVec3, USizeVec2, Vec3Swizzles};

use crate::Grid;
use crate::math::Plane;

/// A raster's longer side has at least this many cells, however coarse the grid, and at most that.
const MIN_SIDE: u32 = 1024;
const MAX_SIDE: u32 = 4096;
/// The outermost samples lie this many cells inside the grid, so that a mesh which ends on its
/// border covers them.
const INSET: f64 = 1e-3;
/// The cut is this far above the water, in metres, so that a level's own water plane is not land.
const FREEBOARD: f64 = 1e-3;

/// One object's triangles, in metres with y up.
#[derive(Default)]
pub(crate) struct Part {
    pub positions: Vec<DVec3>,
    pub triangles: Vec<[u32; 3]>,
}

impl Part {
    /// Each triangle's corners: x and y in samples, and z the height in metres.
    fn projected(&self, lattice: Lattice) -> impl Iterator<Item = [DVec3; 3]> {
        let project = move |&corner: &u32| {
            let position = self.positions[corner as usize];
            ((position.xz() - lattice.first) * lattice.rate).extend(position.y)
        };
        self.triangles
            .iter()
            .map(move |corners| corners.each_ref().map(project))
    }
}

/// The lowest and the highest corner of the box around `parts`.
pub(crate) fn bounds(parts: &[Part]) -> [DVec3; 2] {
    let positions = parts.iter().flat_map(|part| &part.positions);
    positions.fold([DVec3::MAX, DVec3::MIN], |[low, high], &position| {
        [low.min(position), high.max(position)]
    })
}

/// Where a raster's samples lie on the ground.
#[derive(Clone, Copy)]
struct Lattice {
    size: USizeVec2,
    first: DVec2,
    /// Samples a metre.
    rate: DVec2,
}

impl Lattice {
    /// The cells of the grid's ground, each cut into a whole number of finer ones.
    fn cells(grid: &Grid) -> USizeVec2 {
        let size = grid.footprint().coarsened(MAX_SIDE).size().xy();
        (size * MIN_SIDE.div_ceil(size.max_element())).as_usizevec2()
    }

    /// The first sample is `margin` cells inside the grid's corner, and the last as far inside the
    /// opposite one.
    fn new(grid: &Grid, size: USizeVec2, margin: f64) -> Self {
        let ground = grid.footprint();
        let rate = (size.as_dvec2() - 1.0 + 2.0 * margin) / ground.extent().xy();
        Self {
            size,
            first: ground.origin().xy() + margin / rate,
            rate,
        }
    }

    fn plane<T: Copy>(self, value: T) -> Plane<T> {
        Plane {
            width: self.size.x,
            height: self.size.y,
            wraps: false,
            texels: vec![value; self.size.element_product()],
        }
    }

    /// Gives `visit` the index and the height of each sample under a triangle. One on an edge
    /// between two triangles is under exactly one of them.
    #[inline(always)]
    fn scan(self, mut corners: [DVec3; 3], mut visit: impl FnMut(usize, f64)) {
        corners.sort_unstable_by(|a, b| a.y.total_cmp(&b.y));
        let [top, middle, bottom] = corners;
        // Casts saturate, which clips to the left and the top.
        let span =
            |low: f64, high: f64, len: usize| low.ceil() as usize..(high.ceil() as usize).min(len);
        for y in span(top.y, bottom.y, self.size.y) {
            // Always from an edge's upper end, so that both of its triangles get the same bits.
            let crossing = |from: DVec3, to: DVec3| {
                from + (to - from) * ((y as f64 - from.y) / (to.y - from.y))
            };
            let long = crossing(top, bottom);
            let short = if (y as f64) < middle.y {
                crossing(top, middle)
            } else {
                crossing(middle, bottom)
            };
            let [left, right] = if long.x < short.x {
                [long, short]
            } else {
                [short, long]
            };
            let slope = (right.z - left.z) / (right.x - left.x);
            for x in span(left.x, right.x, self.size.x) {
                visit(y * self.size.x + x, left.z + slope * (x as f64 - left.x));
            }
        }
    }
}

/// The highest surface at each corner of some fine cells over the grid; NaN where there is none.
pub(crate) fn top(parts: &[Part], grid: &Grid) -> Plane<f32> {
    let lattice = Lattice::new(grid, Lattice::cells(grid) + 1, INSET);
    let mut heights = lattice.plane(f32::NAN);
    for corners in parts.iter().flat_map(|part| part.projected(lattice)) {
        lattice.scan(corners, |at, height| {
            heights.texels[at] = heights.texels[at].max(height as f32)
        });
    }
    heights
}

/// A mask of what is solid at `water_level`, on the centres of the same cells.
///
/// A point is inside a part if its winding number is not zero: the faces above it that look up do
/// not cancel those that look down. So ground and rocks are solid, and a bridge's deck is not.
pub(crate) fn cut(parts: &[Part], grid: &Grid, water_level: f64) -> Plane<f32> {
    let level = water_level + FREEBOARD;
    let lattice = Lattice::new(grid, Lattice::cells(grid), 0.5);
    let mut is_solid = lattice.plane(false);
    let mut has_bed = lattice.plane(false);
    let mut winding = lattice.plane(0i32);
    let mut touched = Vec::new();
    // A part that is all above the water is inland ground, unless there is a bed under it: then it is
    // a plank, a leaf or a roof. So those come last.
    let (wet, dry): (Vec<_>, Vec<_>) = parts
        .iter()
        .partition(|part| part.positions.iter().any(|it| it.y <= level));
    for (index, part) in wet.iter().chain(&dry).enumerate() {
        for corners @ [a, b, c] in part.projected(lattice) {
            let facing = if (b - a).xy().perp_dot((c - a).xy()) > 0.0 {
                1
            } else {
                -1
            };
            lattice.scan(corners, |at, height| {
                if height <= level {
                    has_bed.texels[at] = true;
                } else {
                    touched.extend((winding.texels[at] == 0).then_some(at));
                    winding.texels[at] += facing;
                }
            });
        }
        for at in touched.drain(..) {
            let is_overhang = index >= wet.len() && has_bed.texels[at];
            is_solid.texels[at] |= std::mem::take(&mut winding.texels[at]) != 0 && !is_overhang;
        }
    }

    let mut mask = is_solid.map(f32::from);
    for line in wet
        .iter()
        .flat_map(|part| part.projected(lattice))
        .filter_map(|corners| waterline(corners, level))
    {
        add_thin_wall(&mut mask, &is_solid, line);
    }
    mask
}

/// The ends of the line where a triangle passes through `level`, if it does.
fn waterline([a, b, c]: [DVec3; 3], level: f64) -> Option<[DVec2; 2]> {
    let edges = [(a, b), (b, c), (c, a)]
        .into_iter()
        .filter(|(from, to)| (from.z > level) != (to.z > level));
    let mut ends = edges.map(|(from, to)| from.lerp(to, (level - from.z) / (to.z - from.z)).xy());
    Some([ends.next()?, ends.next()?])
}

/// Marks the samples along a waterline that has no solid beside it: a wall with no thickness or no
/// top.
fn add_thin_wall(mask: &mut Plane<f32>, is_solid: &Plane<bool>, [start, end]: [DVec2; 2]) {
    let size = DVec2::new(mask.width as f64, mask.height as f64);
    let span = end - start;
    // Only the stretch over the raster is walked, along the line's longer axis.
    let axis = span.abs().max_position();
    let low = start[axis].min(end[axis]).round().max(0.0);
    let high = start[axis].max(end[axis]).round().min(size[axis] - 1.0);
    for step in low as i64..=high as i64 {
        let share = if span[axis] == 0.0 {
            0.0
        } else {
            (step as f64 - start[axis]) / span[axis]
        };
        let point = start + span * share.clamp(0.0, 1.0);
        let is_inside = point.cmpgt(DVec2::splat(-0.5)).all() && point.cmplt(size - 0.5).all();
        let is_shore = [DVec2::ZERO, DVec2::X, DVec2::Y, DVec2::ONE]
            .iter()
            .any(|step| is_solid.nearest(point + step));
        if is_inside && !is_shore {
            let nearest = (point + 0.5).as_usizevec2();
            mask[(nearest.x, nearest.y)] = 1.0;
        }
    }
}
