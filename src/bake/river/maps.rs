//! A river's own maps, and how they are stored.

use crate::bake::flow_files::companion_of;
use crate::bake::job::Job;
use crate::bake::request::Map;
use crate::bake::tangent;
use crate::formats::packing::Packing;
use crate::{Error, Field, Result, RiverMap};

/// Whether it is made from the river as a flow.
pub(in crate::bake) fn is_of_flow(map: Map) -> bool {
    map != Map::Foam && companion_of(map).is_ok()
}

/// One that is made from the water itself.
#[derive(Clone, Copy)]
pub(super) enum WaterMap {
    Height,
    Depth,
    Foam,
    TangentNormal,
}

impl WaterMap {
    pub(super) fn of(map: Map) -> Result<Self> {
        Ok(match map {
            Map::Height => Self::Height,
            Map::Depth => Self::Depth,
            Map::Foam => Self::Foam,
            Map::TangentNormal => Self::TangentNormal,
            _ => {
                return Err(Error::input(
                    "request.maps",
                    format!("a river has no {map:?} map"),
                ));
            }
        })
    }

    /// Whether its range depends on the water.
    pub(super) fn is_measured(self) -> bool {
        matches!(self, Self::Height | Self::Depth)
    }

    /// `fullest` has each cell at its deepest.
    pub(super) fn packing(self, job: &Job, fullest: &RiverMap) -> Packing {
        let highest = |channel: usize| {
            let values = fullest.field().samples().map(|sample| sample[channel]);
            f64::from(values.fold(f32::MIN, f32::max))
        };
        match self {
            Self::Height => lengths(job, "height", [fullest.ground().range()[0], highest(0)]),
            Self::Depth => lengths(job, "depth", [0.0, highest(1).max(1e-6)]),
            Self::Foam => job.companion_packing("foam", [0.0, 1.0]),
            Self::TangentNormal => tangent::packing(job),
        }
    }

    pub(super) fn texels(self, job: &Job, water: &RiverMap) -> Field {
        job.crop(match self {
            Self::Height => water.field().select(0..1),
            Self::Depth => water.field().select(1..2),
            Self::Foam => water.field().select(4..5),
            Self::TangentNormal => tangent::texels(&water.normals(), &job.request.encoding),
        })
    }
}

/// Eight bits are too few for them.
pub(super) fn lengths(job: &Job, kind: &'static str, range: [f64; 2]) -> Packing {
    let mut packing = job.companion_packing(kind, range);
    packing.is_deep = true;
    packing
}
