//! Measuring from the part of a large outline that is near the grid.
//!
//! In `f32`, the distance to a circle 100 km wide is a difference of two large numbers, and is a
//! centimetre out. From a point of the rim nearby, it needs only small ones.

use glam::{DVec2, Vec2};

use crate::math::along_segment;

/// A point of an edge, or of a circle's rim, and a frame there.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Anchor {
    pub point: DVec2,
    /// Along the edge, or out from the circle's centre.
    pub axis: Vec2,
    /// Where the edge starts and ends on that axis, in metres. For a circle, both are its centre.
    pub ends: [f32; 2],
}

impl Anchor {
    /// At the edge's start.
    #[inline(always)]
    pub(super) fn at_start(start: DVec2, end: DVec2) -> Self {
        Self {
            point: start,
            axis: (end - start).normalize_or(DVec2::X).as_vec2(),
            ends: [0.0, start.distance(end) as f32],
        }
    }

    /// As near as can be to `focus`. An edge of no length is a circle of this `radius`.
    pub(super) fn near(focus: DVec2, start: DVec2, end: DVec2, radius: f64) -> Self {
        if start == end {
            let axis = (focus - start).normalize_or(DVec2::X);
            return Self {
                point: start + radius * axis,
                axis: axis.as_vec2(),
                ends: [-radius as f32; 2],
            };
        }
        let share = along_segment(start, end, focus);
        let ends = [-share, 1.0 - share].map(|part| (part * start.distance(end)) as f32);
        Self {
            point: start + (end - start) * share,
            ends,
            ..Self::at_start(start, end)
        }
    }
}
