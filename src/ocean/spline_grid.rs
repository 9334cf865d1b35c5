//! Where the control points of a cubic B-spline lie: a cascade's, which repeat, or a coast's.

use glam::DVec2;

/// A row that repeats ends with its first nodes again, so that a spline's four taps never wrap.
pub(super) const OVERLAP: usize = 3;

#[derive(Clone, Copy, Debug)]
pub(crate) struct SplineGrid {
    /// `point * rate + shift` is in nodes from the first.
    pub rate: DVec2,
    pub shift: DVec2,
    /// A point is first moved into the box between these.
    pub bounds: [DVec2; 2],
    /// An index along an axis keeps these bits.
    pub mask: u32,
    /// From one row of nodes to the next.
    pub stride: usize,
}

impl SplineGrid {
    /// `side` is a power of two.
    pub(super) fn periodic(rate: DVec2, side: usize) -> Self {
        Self {
            rate,
            shift: DVec2::ZERO,
            bounds: [DVec2::NEG_INFINITY, DVec2::INFINITY],
            mask: side as u32 - 1,
            stride: side + OVERLAP,
        }
    }

    /// Its four outermost rows and columns must be alike: their value carries on outside.
    pub(super) fn bounded(origin: DVec2, cell: DVec2, size: [usize; 2]) -> Self {
        let last = DVec2::from(size.map(|nodes| nodes as f64 - 1.0));
        Self {
            rate: cell.recip(),
            shift: -origin / cell,
            bounds: [origin + 1.5 * cell, origin + (last - 1.5) * cell],
            mask: u32::MAX,
            stride: size[0],
        }
    }

    /// In nodes from the first.
    #[inline(always)]
    pub(super) fn place(&self, axis: usize, coordinate: f64) -> f64 {
        let inside = coordinate
            .max(self.bounds[0][axis])
            .min(self.bounds[1][axis]);
        inside * self.rate[axis] + self.shift[axis]
    }

    #[inline(always)]
    pub(super) fn wrapped(&self, index: i64) -> usize {
        (index as u32 & self.mask) as usize
    }

    #[inline(always)]
    pub(super) fn row<'a, T>(&self, nodes: &'a [T], row: usize) -> &'a [T] {
        &nodes[self.wrapped(row as i64) * self.stride..][..self.stride]
    }

    /// The 16 nodes around a point: each one's index along both axes, its weight, and that one's
    /// derivatives by x and z.
    pub(super) fn taps(self, point: DVec2) -> impl Iterator<Item = ([usize; 2], [f64; 3])> {
        let place = DVec2::new(self.place(0, point.x), self.place(1, point.y));
        (0..16).map(move |tap| {
            let node = place.floor() + DVec2::new(f64::from(tap % 4 - 1), f64::from(tap / 4 - 1));
            let (across, across_slope) = b_spline(place.x - node.x);
            let (down, down_slope) = b_spline(place.y - node.y);
            let weights = [
                across * down,
                across_slope * down * self.rate.x,
                across * down_slope * self.rate.y,
            ];
            (
                node.to_array().map(|index| self.wrapped(index as i64)),
                weights,
            )
        })
    }
}

/// The cubic B-spline at `offset` nodes from its centre, and its derivative.
fn b_spline(offset: f64) -> (f64, f64) {
    let outer = 2.0 - offset.abs();
    let inner = (1.0 - offset.abs()).max(0.0);
    (
        (outer.powi(3) - 4.0 * inner.powi(3)) / 6.0,
        -offset.signum() * (outer * outer - 4.0 * inner * inner) / 2.0,
    )
}
