//! Cells of a map that hold no data: finding them, naming them and filling them.

use std::collections::VecDeque;

use super::staged::Cause;
use crate::math::{Plane, SIDES};
use crate::raster::source::Fill;

/// What surveys write in a gap, besides NaN and the ends of the range of floats.
const USUAL_MARKS: [f32; 4] = [-9999.0, -32767.0, -32768.0, -99999.0];

/// Turns each gap into NaN. A `mark` takes the place of the usual ones.
pub(super) fn clear_gaps(values: &mut [f32], mark: Option<f32>) {
    let marks = mark.map_or(USUAL_MARKS, |mark| [mark; 4]);
    for value in values {
        if value.abs() > 1e9 || marks.contains(value) {
            *value = f32::NAN;
        }
    }
}

/// How many cells are NaN and where they are, if any is.
pub(super) fn describe_gaps(plane: &Plane<f32>) -> Option<String> {
    let mut gaps = plane.cells().filter(|&cell| plane[cell].is_nan());
    let (x, y) = gaps.next()?;
    Some(match gaps.count() {
        0 => format!("1 cell with no data, in column {x} of row {y}"),
        more => format!(
            "{} cells with no data, the first in column {x} of row {y}",
            more + 1
        ),
    })
}

/// Gives a value to each cell that is NaN.
pub(crate) fn fill_gaps(plane: &mut Plane<f32>, fill: Fill) -> Result<(), Cause> {
    if let Fill::Value(filler) = fill {
        let gaps = plane.texels.iter_mut().filter(|value| value.is_nan());
        gaps.for_each(|value| *value = filler as f32);
        return Ok(());
    }
    // Breadth first from the rims of the gaps, so that each cell takes the nearest value.
    let is_rim = |&cell: &(usize, usize)| {
        !plane[cell].is_nan()
            && SIDES
                .into_iter()
                .any(|side| plane.beside(cell, side).is_nan())
    };
    let mut front: VecDeque<_> = plane.cells().filter(is_rim).collect();
    while let Some(cell) = front.pop_front() {
        for side in SIDES {
            if let Some(next) = plane
                .neighbour(cell, side)
                .filter(|&next| plane[next].is_nan())
            {
                plane[next] = plane[cell];
                front.push_back(next);
            }
        }
    }
    if plane.texels[0].is_nan() {
        Err("has no data in any cell".into())
    } else {
        Ok(())
    }
}
