//! Shrinking an image that is far finer than its grid, so that it costs little more than decoding.

use std::ops::Range;

use crate::Grid;
use crate::math::Plane;

/// An image of up to this many texels is used as it is.
const MAX_WHOLE_TEXELS: usize = 4096 * 4096;
/// A reduced image keeps at least this many texels on its longer side, and to each of the grid's
/// cells.
const MIN_SIDE: usize = 1024;
const MIN_TEXELS_PER_CELL: usize = 2;

/// Fills a row of an image, given its index.
pub(crate) type Rows<'a> = &'a (dyn Fn(usize, &mut [f32]) + Sync);

/// A change from one width and height to a smaller one.
#[derive(Clone, Copy)]
pub(crate) struct Reduction {
    from: [usize; 2],
    to: [usize; 2],
}

impl Reduction {
    /// Gives `None` if an image of this `size` should be kept whole.
    pub(crate) fn new(size: [usize; 2], grid: &Grid) -> Option<Self> {
        let [width, height] = size;
        let ground = grid.footprint();
        let factor = (width.max(height) / MIN_SIDE)
            .min(width / (MIN_TEXELS_PER_CELL * ground.width()))
            .min(height / (MIN_TEXELS_PER_CELL * ground.height()));
        (width * height > MAX_WHOLE_TEXELS && factor > 1).then(|| Self {
            from: size,
            to: size.map(|side| side.div_ceil(factor)),
        })
    }

    pub(crate) fn note(self) -> String {
        let [width, height] = self.from;
        let [new_width, new_height] = self.to;
        format!(
            "is reduced from {width}x{height} to {new_width}x{new_height}, which is still finer than the grid"
        )
    }

    /// The mean over the area of each new texel.
    pub(crate) fn means(self, rows: Rows) -> Plane<f32> {
        Plane::from_rows(self.to[0], self.to[1], false, |y, means| {
            let mut row = vec![0.0; self.from[0]];
            let mut columns = vec![0.0; self.from[0]];
            for old in self.covered(1, y) {
                rows(old, &mut row);
                let weight = self.weight(1, y, old);
                for (sum, value) in columns.iter_mut().zip(&row) {
                    *sum += weight * value;
                }
            }
            for (x, mean) in means.iter_mut().enumerate() {
                *mean = self
                    .covered(0, x)
                    .map(|old| self.weight(0, x, old) * columns[old])
                    .sum();
            }
        })
    }

    /// The same for a mask, from 0 to 1. A wall too thin to cover half a new texel takes all of it.
    pub(crate) fn coverage(self, rows: Rows) -> Plane<f32> {
        let means = self.means(rows);
        // One old texel's worth of solid, in a line across the new one.
        let thinnest = 0.5 * self.to[0] as f32 / self.from[0] as f32;
        let is_solid = means.map(|mean| mean >= 0.5);
        let is_wall = means.like(|x, y| means[(x, y)] > thinnest && !is_solid.is_near((x, y)));
        // The texels beside a wall join it round its corners, and to the land.
        means.like(|x, y| match means[(x, y)] {
            mean if mean > 0.0 && is_wall.is_near((x, y)) => 1.0,
            mean => mean,
        })
    }

    /// The old texels that new texel `index` covers some of.
    fn covered(self, axis: usize, index: usize) -> Range<usize> {
        let from = self.from[axis];
        index * from / self.to[axis]..((index + 1) * from).div_ceil(self.to[axis])
    }

    /// The share of new texel `index` that the `old` one fills.
    fn weight(self, axis: usize, index: usize, old: usize) -> f32 {
        let from = self.from[axis];
        let to = self.to[axis];
        let overlap = ((old + 1) * to).min((index + 1) * from) - (old * to).max(index * from);
        overlap as f32 / from as f32
    }
}
