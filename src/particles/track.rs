//! Curves in pieces of equal length, which a particle can follow with no search.

use glam::DVec3;

use super::Vector;
use super::space::Space;
use crate::Result;
use crate::math::{Bezier, Curve, Spline};

#[derive(Clone, Debug, Default)]
pub(super) struct Track {
    pub start: DVec3,
    /// The curve's pieces, measured from its start. The speed along each is all but constant.
    pub pieces: Vec<Bezier<DVec3>>,
}

impl Track {
    pub(super) fn new(curve: Curve, points: &[Vector], space: Space) -> Result<Self> {
        let points = points
            .iter()
            .map(|&point| space.place("points", point))
            .collect::<Result<Vec<_>>>()?;
        let path = Spline::new(curve, &points)?;
        let count = (128 * path.segments().len()).clamp(256, 1 << 16);
        let handle = path.length() / count as f64 / 3.0;
        let stations: Vec<_> = path
            .evenly(count)
            .map(|t| (path.point(t) - points[0], handle * path.tangent(t)))
            .collect();
        let piece = |pair: &[(DVec3, DVec3)]| {
            Bezier([
                pair[0].0,
                pair[0].0 + pair[0].1,
                pair[1].0 - pair[1].1,
                pair[1].0,
            ])
        };
        Ok(Self {
            start: points[0],
            pieces: stations.windows(2).map(piece).collect(),
        })
    }

    /// The offset from the start at `share` of the length, and its derivative. Past the end it goes
    /// straight on.
    pub(super) fn at(&self, share: f64) -> (DVec3, DVec3) {
        let count = self.pieces.len();
        let index = ((share * count as f64) as usize).min(count - 1);
        let piece = &self.pieces[index];
        let t = share * count as f64 - index as f64;
        let derivative = piece.derivative(t.min(1.0));
        (
            piece.point(t.min(1.0)) + derivative * (t - 1.0).max(0.0),
            derivative * count as f64,
        )
    }
}
