//! The steps that too few bits cut into a gentle slope.

use crate::Raster;
use crate::math::{Plane, percentile};

/// A map is terraced if more than this share of it is wide steps.
const MAX_SHARE: f64 = 0.1;

/// The width in texels of nearly the widest steps, if much of the map has steps over `narrowest`.
///
/// A step is a level run with the map's least rise at one end, and its least fall at the other.
pub(crate) fn step_width(height_map: &Raster, narrowest: f32) -> Option<f32> {
    // As they were stored: means of them would have steps of other heights.
    let field = &height_map.field;
    let heights = &Plane::from_fn(field.width(), field.shape()[0], false, |x, y| {
        field.at(x, y)[0]
    });
    let rises = heights
        .texels
        .chunks(heights.width)
        .flat_map(|row| row.windows(2))
        .map(|pair| pair[1] - pair[0]);
    let falls = heights
        .texels
        .iter()
        .zip(&heights.texels[heights.width..])
        .map(|(a, b)| b - a);
    let least = rises
        .chain(falls)
        .map(f32::abs)
        .filter(|&rise| rise > 0.0)
        .reduce(f32::min)?;

    let mut widths = heights.map(|_| f32::MAX);
    let rows = (0..heights.height).map(|y| (y * heights.width, 1, heights.width));
    let columns = (0..heights.width).map(|x| (x, heights.width, heights.height));
    for (first, stride, len) in rows.chain(columns) {
        let line: Vec<_> = heights.texels[first..]
            .iter()
            .step_by(stride)
            .take(len)
            .copied()
            .collect();
        let mut start = 0;
        for run in line.chunk_by(|a, b| a == b) {
            let end = start + run.len();
            if start > 0 && end < len {
                let steps = [run[0] - line[start - 1], line[end] - run[0]];
                if steps[0] * steps[1] > 0.0 && steps.iter().all(|step| step.abs() < 1.5 * least) {
                    for at in (start..end).map(|index| first + index * stride) {
                        widths.texels[at] = widths.texels[at].min(run.len() as f32);
                    }
                }
            }
            start = end;
        }
    }
    let mut wide = widths.texels;
    wide.retain(|&width| width > narrowest && width < f32::MAX);
    (wide.len() as f64 > MAX_SHARE * heights.texels.len() as f64)
        .then(|| percentile(&mut wide, 0.9))
}
