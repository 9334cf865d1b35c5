//! What the three forms of cellular noise share.
//!
//! Each cell of a lattice holds one feature point. The second nearest is never more than √3 cells
//! away, so the cells within two of a sample's own hold both it and the nearest.

use super::CellMeasure;
use crate::{Result, check};

/// Odd multipliers that mix a cell's hash into its point's place, and into its value.
pub(super) const POINT_MULTIPLIER: u32 = 0x7feb_352d;
pub(super) const VALUE_MULTIPLIER: u32 = 0x2c1b_3c6d;
/// A point's coordinates come from one word, which is shifted up by this many bits for each axis.
pub(super) const AXIS_SHIFT: u32 = 10;
/// A moving point swings to and fro along each axis. Its phase, in half turns, is a still point's
/// coordinate plus this times its sum of draws. That phase is uniform at every time, so the points'
/// spread and speed never vary.
pub(super) const PHASE_GAIN: f64 = 0.8;
/// The swing is two parabolas of this height, which spreads the points as widely as still ones.
pub(super) const SWING: f64 = 0.79;

/// An octave is `base`, plus the `weights` times F1, F2 and the nearest cell's value. Distances are
/// in cells.
#[derive(Clone, Copy, Debug)]
pub(super) struct Cells {
    pub jitter: f64,
    pub base: f64,
    pub weights: [f64; 3],
    /// About its mean, at a jitter of 1.
    pub typical: f64,
}

impl Cells {
    /// The farthest that a distance can be gives 1, and no distance gives -1.
    pub(super) fn new(measure: CellMeasure, jitter: f64, dimensions: usize) -> Result<Self> {
        check::within("jitter", jitter, 0.0..=1.0)?;
        let (farthest, means) = match dimensions {
            2 => ([2f64.sqrt(), 2.5f64.sqrt()], [0.43, 0.70]),
            _ => ([3f64.sqrt(); 2], [0.52, 0.71]),
        };
        let [first, second] = farthest.map(|cells| 2.0 / cells);
        let (base, weights) = match measure {
            CellMeasure::F1 => (-1.0, [first, 0.0, 0.0]),
            CellMeasure::F2 => (-1.0, [0.0, second, 0.0]),
            CellMeasure::F2MinusF1 => (-1.0, [-second, second, 0.0]),
            CellMeasure::Value => (0.0, [0.0, 0.0, 1.0]),
        };
        let typical = base + weights[0] * means[0] + weights[1] * means[1];
        Ok(Self {
            jitter,
            base,
            weights,
            typical,
        })
    }

    pub(super) fn needs_second(&self) -> bool {
        self.weights[1] != 0.0
    }

    pub(super) fn needs_value(&self) -> bool {
        self.weights[2] != 0.0
    }
}
