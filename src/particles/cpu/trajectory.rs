//! The state of a batch's sweep through one step, and of one vector of it.

use crate::particles::body::Status;
use crate::particles::system::System;
use crate::simd::*;

/// The gap of a lane that has no sea to meet.
pub(super) const NO_SEA: f32 = 1e30;

/// What a batch's sweep keeps between rounds. A flag is 0 or 1.
pub(super) struct Trajectories {
    pub force: [Lanes; 3],
    pub supports: [[Lanes; 3]; 3],
    /// The time that is left of the step, in seconds.
    pub left: Lanes,
    pub is_active: Lanes,
    pub is_free: Lanes,
    /// A [`Status`] as a number.
    pub status: Lanes,
    pub sea_gap: Lanes,
    pub sea_normal: [Lanes; 3],
    pub sea_velocity: [Lanes; 3],
}

pub(super) fn code(status: Status) -> f32 {
    f32::from(status as u8)
}

impl Trajectories {
    #[inline(always)]
    pub(super) fn new(status: &[Status; BATCH], dt: Lanes) -> Self {
        const ZEROS: [Lanes; 3] = [Lanes::ZERO; 3];
        Self {
            force: ZEROS,
            supports: [ZEROS; 3],
            left: dt,
            is_active: Lanes(
                status.map(|status| {
                    f32::from(!matches!(status, Status::Gone | Status::PendingSpray))
                }),
            ),
            is_free: Lanes([1.0; BATCH]),
            status: Lanes(status.map(|status| {
                code(if status == Status::Grounded {
                    Status::Airborne
                } else {
                    status
                })
            })),
            sea_gap: Lanes([NO_SEA; BATCH]),
            sea_normal: ZEROS,
            sea_velocity: ZEROS,
        }
    }

    pub(super) fn store_status(&self, status: &mut [Status; BATCH]) {
        *status = self.status.map(|code| Status::from_code(code as u32));
    }
}

/// One vector of a batch, in one round.
pub(super) struct Trajectory<'a, S: Simd> {
    pub simd: S,
    pub system: &'a System,
    pub at: usize,
    pub velocity: Triple<S>,
    pub supports: [Triple<S>; 3],
    pub is_active: Mask<S>,
}

impl<'a, S: Simd> Trajectory<'a, S> {
    #[inline(always)]
    pub(super) fn get(
        simd: S,
        system: &'a System,
        trajectories: &Trajectories,
        velocity: &[Lanes; 3],
        at: usize,
    ) -> Self {
        let [newest, older, oldest] = &trajectories.supports;
        let supports = [
            Triple::get(simd, newest, at),
            Triple::get(simd, older, at),
            Triple::get(simd, oldest, at),
        ];
        let is_active = trajectories.is_active.get(simd, at).simd_gt(0.0);
        Self {
            simd,
            system,
            at,
            velocity: Triple::get(simd, velocity, at),
            supports,
            is_active,
        }
    }
}
