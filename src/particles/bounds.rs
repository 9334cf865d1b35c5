//! Keeping a particle out of the solids and the ground where no sweep does: at birth, and when the
//! grid's edge moves it.
//!
//! These are rare, so the CPU back end shares them with the reference. The WGSL is in
//! `shaders/kernels/stepping.wgsl` and `terrain.wgsl`.

use glam::DVec3;

use super::Bounds;
use super::body::Body;
use super::system::System;

/// The places on an edge that a particle tries, when a solid blocks its way back in.
pub(super) const MAX_REENTRIES: u32 = 32;
/// From one try to the next, on each axis, in 2⁻³² of the extent. They are 1/φ and the two of
/// Roberts's R2 sequence, so the tries spread evenly.
const REENTRY_STEPS: [u32; 3] = [0x9e37_79b9, 0xc13f_a9a9, 0x91e1_0da5];

impl System {
    /// `body` began its step at `start`, and the grid's edge has just moved it along `axis`. If that
    /// put it in a solid, one that wraps comes in at an open place of the same edge. Failing that,
    /// it waits where it was.
    pub(super) fn reentered(&self, body: Body, start: DVec3, axis: usize) -> Body {
        let grid = self.flow.grid();
        let place = |attempt: u32| {
            let mut position = body.position;
            for along in (0..grid.dimensions()).filter(|&along| along != axis && attempt > 0) {
                let share =
                    f64::from(REENTRY_STEPS[along].wrapping_mul(attempt) >> 8) / f64::from(1 << 24);
                position[along] += share * grid.extent()[along];
                position[along] = grid.wrap(position)[along];
            }
            position
        };
        let is_open = |&position: &DVec3| {
            self.flow
                .clearance(position)
                .is_none_or(|(gap, _)| gap > self.skin / 2.0)
        };
        let attempts = if self.bounds == Bounds::Wrap {
            MAX_REENTRIES
        } else {
            1
        };
        match (0..attempts).map(place).find(is_open) {
            Some(position) => Body { position, ..body },
            None => Body {
                position: start,
                velocity: DVec3::ZERO,
                ..body
            },
        }
    }

    /// Moves a place that is under the terrain straight up onto it.
    pub(super) fn lifted(&self, mut position: DVec3) -> DVec3 {
        if let Some(terrain) = &self.terrain {
            let ground = terrain.height_at(self.space.ground(position));
            if position[self.space.up] < ground {
                position[self.space.up] = ground + self.skin;
            }
        }
        position
    }
}
