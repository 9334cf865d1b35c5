//! What an ocean's maps and meshes share: their frames, and how the surface's channels are stored.

use std::ops::Range;

use serde_json::json;

use super::job::Job;
use super::request::Map;
use super::tangent;
use super::timeline::Timeline;
use crate::formats::packing::{Packing, Scale};
use crate::{Error, Ocean, Result};

pub(super) fn timeline(job: &Job) -> Timeline {
    Timeline::spanning(job.request, job.recipe.ocean.loop_period)
}

/// Which of the surface's channels a kind of map holds, and how.
pub(super) fn map_of(kind: Map, ocean: &Ocean, job: &Job) -> Result<(Range<usize>, Packing)> {
    if kind == Map::TangentNormal {
        let mut packing = tangent::packing(job);
        packing.details["loop"] = json!(job.recipe.ocean.loop_period);
        return Ok((3..6, packing));
    }
    let (low, high) = ocean.displacement_bounds();
    let reach = |axis: usize| [low[axis], high[axis]];
    let (channels, name, ranges, vectors) = match kind {
        Map::Height => (1..2, "height", vec![reach(1)], vec![]),
        Map::Displacement => (
            0..3,
            "displacement",
            vec![reach(0), reach(1), reach(2)],
            vec![(0, true)],
        ),
        Map::Normal => (3..6, "normal", vec![[-1.0, 1.0]; 3], vec![(0, false)]),
        Map::Foam => (6..7, "foam", vec![[0.0, 1.0]], vec![]),
        _ => {
            return Err(Error::input(
                "request.maps",
                format!("an ocean has no {kind:?} map"),
            ));
        }
    };
    let mut packing = job.packing(name, Scale::Ranges(ranges));
    packing.vectors = vectors;
    packing.is_deep = channels.start < 3;
    packing.details["displacement_bounds"] =
        json!({ "min": low.to_array(), "max": high.to_array() });
    packing.details["loop"] = json!(job.recipe.ocean.loop_period);
    if job.recipe.ocean.coast.is_some() {
        packing.details["level"] = json!(ocean.level());
    }
    Ok((channels, packing))
}
