//! A step of a batch with momentum. `reference/inertial.rs` has the reasoning.

use super::drag::gains;
use super::flight::Flights;
use super::{Stepper, Swarm, lane_of, set_lane};
use crate::flow::Moment;
use crate::particles::Splash;
use crate::particles::body::Status;
use crate::particles::surf::Surf;
use crate::simd::*;

#[inline(always)]
fn limited<S: Simd>(velocity: Triple<S>, most: f32) -> Triple<S> {
    let speed = velocity.length();
    (velocity * (speed.recip() * most)).when(speed.simd_gt(most), velocity)
}

impl Stepper<'_> {
    pub(super) fn step_inertial(&mut self, moments: &[Moment], swarm: &mut Swarm, surfs: &[Option<Surf>]) {
        let (level, system, len) = (self.level, self.system, swarm.points.len);
        let (gravity, drag, most) = (system.gravity.as_vec3(), system.drag as f32, system.max_speed as f32);
        let [winds, late_winds] = &self.winds(moments, swarm);
        let Some(velocity) = swarm.velocity.as_deref_mut() else { return };
        let mut flights = Flights::new(&swarm.status, swarm.dt);
        let [mut free_shift, mut catch_up] = [[Lanes::ZERO; 3]; 2];
        dispatch!(level, simd => for at in vectors(simd, len) {
            let (dt, start, wind) = (swarm.dt.get(simd, at), Triple::get(simd, velocity, at), Triple::get(simd, winds, at));
            let (to_velocity, to_position) = gains(simd, drag, dt);
            let mut acceleration = Triple::splat(simd, gravity) + (wind - start) * splat(simd, drag);
            let last = start + acceleration * to_velocity;
            let is_too_fast = last.dot(last).simd_gt(most * most) & dt.simd_gt(0.0);
            if is_too_fast.any_true() {
                acceleration = ((limited(last, most) - start) * to_velocity.recip()).when(is_too_fast, acceleration);
            }
            (acceleration + start * splat(simd, drag)).set(simd, &mut flights.force, at);
            (start * dt + acceleration * to_position).set(simd, &mut free_shift, at);
            ((Triple::get(simd, late_winds, at) - wind) * (to_velocity * drag)).set(simd, &mut catch_up, at);
        });
        let at_sea = || surfs.iter().enumerate().filter_map(|(lane, surf)| Some((lane, (*surf)?)));
        for (lane, surf) in at_sea() {
            if swarm.status[lane] == Status::Floating {
                velocity[system.space.up][lane] = surf.offset[system.space.up] as f32 / swarm.dt[lane];
                set_lane(&mut flights.force, lane, system.drag * lane_of(velocity, lane));
            } else if system.splash != Splash::None && (lane_of(&free_shift, lane) - surf.offset).dot(surf.normal) < 0.0
            {
                flights.sea_gap[lane] =
                    (surf.velocity * f64::from(swarm.dt[lane]) - surf.offset).dot(surf.normal) as f32;
                set_lane(&mut flights.sea_normal, lane, surf.normal);
                set_lane(&mut flights.sea_velocity, lane, surf.velocity);
            }
        }

        self.sweep(&mut swarm.points, velocity, &mut flights);
        flights.settle(&mut swarm.status);
        for (lane, surf) in at_sea().filter(|&(lane, _)| swarm.status[lane] == Status::Floating) {
            set_lane(
                velocity,
                lane,
                surf.velocity + lane_of(winds, lane).reject_from_normalized(system.space.upward()),
            );
            flights.is_free[lane] = 0.0;
        }
        dispatch!(level, simd => for at in vectors(simd, len) {
            let caught_up = Triple::get(simd, velocity, at) + Triple::get(simd, &catch_up, at) * flights.is_free.get(simd, at);
            limited(caught_up, most).set(simd, velocity, at);
        });
    }

    /// The steady flow that moves each as the real one does, and the one that speeds it up as that does.
    fn winds(&mut self, moments: &[Moment], swarm: &Swarm) -> [[Lanes; 3]; 2] {
        let (system, mut winds) = (self.system, [[Lanes::ZERO; 3]; 2]);
        let Some(velocity) = swarm.velocity.as_deref() else { return winds };
        let [mut seen, mut ahead] = [[Lanes::ZERO; 3]; 2];
        for (index, stage) in system.stages.iter().enumerate() {
            self.look(&moments[stage.halves], &swarm.points, &ahead, false, &mut seen);
            let next = system.stages.get(index + 1).map(|next| next.halves as f32 / 2.0);
            dispatch!(self.level, simd => for at in vectors(simd, swarm.points.len) {
                let (wind, start, drag) = (Triple::get(simd, &seen, at), Triple::get(simd, velocity, at), system.drag as f32);
                for (sum, weight) in winds.iter_mut().zip(stage.weights) {
                    (Triple::get(simd, sum, at) + wind * splat(simd, weight)).set(simd, sum, at);
                }
                if let Some(share) = next {
                    let time = swarm.dt.get(simd, at) * share;
                    let acceleration = Triple::splat(simd, system.gravity.as_vec3()) + (wind - start) * splat(simd, drag);
                    (start * time + acceleration * gains(simd, drag, time).1).set(simd, &mut ahead, at);
                }
            });
        }
        winds
    }
}
