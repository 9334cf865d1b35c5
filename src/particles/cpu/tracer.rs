//! A step of a batch of tracers.

use super::{Packet, Stepper};
use crate::flow::Moment;
use crate::flow::cpu::measure;
use crate::simd::*;

impl Stepper<'_> {
    pub(super) fn step_tracers(&mut self, moments: &[Moment], packet: &mut Packet) {
        let level = self.level;
        let system = self.system;
        let len = packet.points.len;
        let has_obstacles = system.flow.has_obstacles();
        let [mut first, mut seen, mut ahead, mut shift] = [[Lanes::ZERO; 3]; 4];
        for (index, stage) in system.stages.iter().enumerate() {
            self.sample_flow(
                &moments[stage.halves],
                &packet.points,
                &ahead,
                index == 0,
                &mut seen,
            );
            if index == 0 && has_obstacles {
                first = seen;
            }
            let next = system
                .stages
                .get(index + 1)
                .map_or(0.0, |next| next.halves as f32 / 2.0);
            dispatch!(level, simd => {
                for at in vectors(simd, len) {
                    let mut velocity = Triple::get(simd, &seen, at);
                    if has_obstacles {
                        // A sample that lands in a solid has no flow, and would stall the particle
                        // for good.
                        velocity = Triple::get(simd, &first, at)
                            .when(velocity.dot(velocity).simd_eq(0.0), velocity);
                    }
                    let dt = packet.dt.get(simd, at);
                    (Triple::get(simd, &shift, at) + velocity * (dt * stage.weights[0]))
                        .set(simd, &mut shift, at);
                    (velocity * (dt * next)).set(simd, &mut ahead, at);
                }
            });
        }
        if has_obstacles {
            self.keep_clear(packet, &mut shift);
        }
        dispatch!(level, _ => {
            for axis in 0..system.flow.grid().dimensions() {
                for lane in 0..BATCH {
                    packet.points.axes[axis][lane] += f64::from(shift[axis][lane]);
                }
            }
        });
    }

    fn keep_clear(&mut self, Packet { points, dt, .. }: &Packet, shift: &mut [Lanes; 3]) {
        let level = self.level;
        let flow = &self.system.flow;
        let skin = self.system.skin as f32;
        // The share of each shift that is sure to stay in the open.
        let mut safe_share = Lanes([1.0; BATCH]);
        dispatch!(level, simd => {
            for at in vectors(simd, points.len) {
                let gap = self.start.near.distance.get(simd, at);
                let normal = Triple::get(simd, &self.start.near.normal, at);
                let is_open = gap.simd_gt(0.0) & dt.get(simd, at).simd_gt(0.0);
                let free = Triple::get(simd, shift, at);
                let kept = (free + normal * ((gap - skin) * -0.5 - free.dot(normal)).max(0.0))
                    .when(is_open, free);
                kept.set(simd, shift, at);
                let share = gap * 0.5 / kept.length().max(1e-15);
                safe_share.set(simd, at, is_open.select(share.min(1.0), splat(simd, 1.0)));
            }
        });
        // Few particles are that near a wall, so only they are looked at again.
        let at_risk = || (0..points.len).filter(|&lane| safe_share[lane] < 1.0);
        self.probe.len = 0;
        for lane in at_risk() {
            for axis in 0..3 {
                self.probe.axes[axis][self.probe.len] =
                    points.axes[axis][lane] + f64::from(shift[axis][lane]);
            }
            self.probe.len += 1;
        }
        if self.probe.len > 0 {
            self.probe.place(level, flow.grid());
            measure(level, flow, &self.probe, &mut self.ahead.near);
            for (lane, _) in at_risk()
                .zip(self.ahead.near.distance.iter())
                .filter(|(_, gap)| **gap <= 0.0)
            {
                shift
                    .iter_mut()
                    .for_each(|shift| shift[lane] *= safe_share[lane]);
            }
        }
    }
}
