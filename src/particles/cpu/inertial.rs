//! A step of a batch with momentum. `reference/inertial.rs` has the reasoning.

use super::drag::drag_integrals;
use super::trajectory::Trajectories;
use super::{Packet, Stepper, lane_of, set_lane};
use crate::flow::Moment;
use crate::particles::Splash;
use crate::particles::body::Status;
use crate::particles::water_plane::WaterPlane;
use crate::simd::*;

#[inline(always)]
fn limited<S: Simd>(velocity: Triple<S>, most: f32) -> Triple<S> {
    let speed = velocity.length();
    (velocity * (speed.recip() * most)).when(speed.simd_gt(most), velocity)
}

impl Stepper<'_> {
    pub(super) fn step_inertial(
        &mut self,
        moments: &[Moment],
        packet: &mut Packet,
        water_planes: &[Option<WaterPlane>],
    ) {
        let level = self.level;
        let system = self.system;
        let len = packet.points.len;
        let gravity = system.gravity.as_vec3();
        let drag = system.drag as f32;
        let most = system.max_speed as f32;
        let [winds, late_winds] = &self.winds(moments, packet);
        let Some(velocity) = packet.velocity.as_deref_mut() else {
            return;
        };
        let mut trajectories = Trajectories::new(&packet.status, packet.dt);
        let [mut free_shift, mut catch_up] = [[Lanes::ZERO; 3]; 2];
        dispatch!(level, simd => {
            for at in vectors(simd, len) {
                let dt = packet.dt.get(simd, at);
                let start = Triple::get(simd, velocity, at);
                let wind = Triple::get(simd, winds, at);
                let (to_velocity, to_position) = drag_integrals(simd, drag, dt);
                let mut acceleration =
                    Triple::splat(simd, gravity) + (wind - start) * splat(simd, drag);
                let last = start + acceleration * to_velocity;
                let is_too_fast = last.dot(last).simd_gt(most * most) & dt.simd_gt(0.0);
                if is_too_fast.any_true() {
                    acceleration = ((limited(last, most) - start) * to_velocity.recip())
                        .when(is_too_fast, acceleration);
                }
                (acceleration + start * splat(simd, drag)).set(simd, &mut trajectories.force, at);
                (start * dt + acceleration * to_position).set(simd, &mut free_shift, at);
                ((Triple::get(simd, late_winds, at) - wind) * (to_velocity * drag)).set(
                    simd,
                    &mut catch_up,
                    at,
                );
            }
        });
        let at_sea = || {
            water_planes
                .iter()
                .enumerate()
                .filter_map(|(lane, water_plane)| Some((lane, (*water_plane)?)))
        };
        for (lane, water_plane) in at_sea() {
            if packet.status[lane] == Status::Floating {
                velocity[system.space.up][lane] =
                    water_plane.offset[system.space.up] as f32 / packet.dt[lane];
                set_lane(
                    &mut trajectories.force,
                    lane,
                    system.drag * lane_of(velocity, lane),
                );
            } else if system.splash != Splash::None
                && (lane_of(&free_shift, lane) - water_plane.offset).dot(water_plane.normal) < 0.0
            {
                trajectories.sea_gap[lane] = (water_plane.velocity * f64::from(packet.dt[lane])
                    - water_plane.offset)
                    .dot(water_plane.normal) as f32;
                set_lane(&mut trajectories.sea_normal, lane, water_plane.normal);
                set_lane(&mut trajectories.sea_velocity, lane, water_plane.velocity);
            }
        }

        self.sweep(&mut packet.points, velocity, &mut trajectories);
        trajectories.store_status(&mut packet.status);
        for (lane, water_plane) in
            at_sea().filter(|&(lane, _)| packet.status[lane] == Status::Floating)
        {
            set_lane(
                velocity,
                lane,
                water_plane.velocity
                    + lane_of(winds, lane).reject_from_normalized(system.space.upward()),
            );
            trajectories.is_free[lane] = 0.0;
        }
        dispatch!(level, simd => {
            for at in vectors(simd, len) {
                let caught_up = Triple::get(simd, velocity, at)
                    + Triple::get(simd, &catch_up, at) * trajectories.is_free.get(simd, at);
                limited(caught_up, most).set(simd, velocity, at);
            }
        });
    }

    /// Two constant flows that stand for the varying one over the step: one gives the same change
    /// of position, and one of velocity.
    fn winds(&mut self, moments: &[Moment], packet: &Packet) -> [[Lanes; 3]; 2] {
        let system = self.system;
        let mut winds = [[Lanes::ZERO; 3]; 2];
        let Some(velocity) = packet.velocity.as_deref() else {
            return winds;
        };
        let [mut seen, mut ahead] = [[Lanes::ZERO; 3]; 2];
        for (index, stage) in system.stages.iter().enumerate() {
            self.sample_flow(
                &moments[stage.halves],
                &packet.points,
                &ahead,
                false,
                &mut seen,
            );
            let next = system
                .stages
                .get(index + 1)
                .map(|next| next.halves as f32 / 2.0);
            dispatch!(self.level, simd => {
                for at in vectors(simd, packet.points.len) {
                    let wind = Triple::get(simd, &seen, at);
                    let start = Triple::get(simd, velocity, at);
                    let drag = system.drag as f32;
                    for (sum, weight) in winds.iter_mut().zip(stage.weights) {
                        (Triple::get(simd, sum, at) + wind * splat(simd, weight))
                            .set(simd, sum, at);
                    }
                    if let Some(share) = next {
                        let time = packet.dt.get(simd, at) * share;
                        let acceleration = Triple::splat(simd, system.gravity.as_vec3())
                            + (wind - start) * splat(simd, drag);
                        (start * time + acceleration * drag_integrals(simd, drag, time).1)
                            .set(simd, &mut ahead, at);
                    }
                }
            });
        }
        winds
    }
}
