//! Trajectories from contact to contact, in SIMD. `reference/sweep.rs` has the reasoning. A lane
//! either moves or resolves a contact in each round, and a vector goes on until all of its lanes
//! are done.

use super::Stepper;
use super::drag::drag_integrals;
use super::surfaces::ContactSearch;
use super::trajectory::{NO_SEA, Trajectories, Trajectory, code};
use crate::particles::Splash;
use crate::particles::body::Status;
use crate::particles::system::{MAX_EVENTS, MIN_BOUNCE_HEIGHT, ROUNDING, STILL};
use crate::simd::*;

impl Stepper<'_> {
    pub(super) fn sweep(
        &mut self,
        points: &mut Batch,
        velocity: &mut [Lanes; 3],
        trajectories: &mut Trajectories,
    ) {
        let level = self.level;
        let system = self.system;
        let flow = &self.system.flow;
        let mask = flow.colliders().mask;
        let mut shore = [Lanes::ZERO; 3];
        for _ in 0..MAX_EVENTS {
            self.probe.clone_from(points);
            self.probe.place(level, flow.grid());
            mask.inspect(|mask| mask.sample(level, &self.probe, &mut shore));
            let mut shift = [Lanes::ZERO; 3];
            let mut goes_on = false;
            dispatch!(level, simd => {
                for at in vectors(simd, points.len) {
                    if trajectories.is_active.get(simd, at).simd_gt(0.0).any_true() {
                        let mut trajectory =
                            Trajectory::get(simd, system, trajectories, velocity, at);
                        trajectory
                            .round(trajectories, (points, &self.probe, &shore))
                            .set(simd, &mut shift, at);
                        trajectory.velocity.set(simd, velocity, at);
                        goes_on |= trajectories.is_active.get(simd, at).simd_gt(0.0).any_true();
                    }
                }
                for axis in 0..3 {
                    for lane in 0..BATCH {
                        points.axes[axis][lane] += f64::from(shift[axis][lane]);
                    }
                }
            });
            if !goes_on {
                break;
            }
        }
    }
}

impl<S: Simd> Trajectory<'_, S> {
    /// Gives how far each moved. `places` is the points, their images in a tile, and the mask's
    /// shore there.
    #[inline(always)]
    fn round(
        &mut self,
        trajectories: &mut Trajectories,
        places: (&Batch, &Batch, &[Lanes; 3]),
    ) -> Triple<S> {
        let simd = self.simd;
        let at = self.at;
        let system = self.system;
        let zero = splat(self.simd, 0.0);
        let free = Triple::get(simd, &trajectories.force, at)
            - self.velocity * splat(simd, system.drag as f32);
        let (acceleration, until_stop) = self.acceleration(free);
        let left = trajectories.left.get(simd, at);
        let speed_bound = acceleration.length().mul_add(left, self.velocity.length());
        let mut search = ContactSearch::new(self, acceleration, speed_bound * left);
        let safe_distance = search.find_first_contact(trajectories, places);
        let ContactSearch {
            time: until_hit,
            gap,
            normal,
            is_sea,
            ..
        } = search;

        let has_contact = self.is_active & until_hit.simd_eq(0.0);
        let time = (self.is_active & !has_contact).select(
            left.min(until_hit)
                .min(until_stop)
                .min(safe_distance / speed_bound.max(1e-18)),
            zero,
        );
        let (to_velocity, to_position) = drag_integrals(simd, system.drag as f32, time);
        let mut shift = self.velocity * time + acceleration * to_position;
        self.velocity = self.velocity + acceleration * to_velocity;
        if has_contact.any_true() {
            let skin = system.skin as f32;
            shift = (normal * (-gap + skin)).when(has_contact & gap.simd_lt(skin / 2.0), shift);
            self.resolve_contact(trajectories, has_contact, normal, is_sea);
        }
        if system.ocean.is_some() {
            let relative = shift - Triple::get(simd, &trajectories.sea_velocity, at) * time;
            trajectories.sea_gap.add(
                simd,
                at,
                relative.dot(Triple::get(simd, &trajectories.sea_normal, at)),
            );
        }
        trajectories.left.set(simd, at, left - time);
        // Only a mask can be entered unseen, so it is tested once more.
        let has_mask = system.flow.colliders().mask.is_some();
        let goes_on =
            has_contact | (self.is_active & if has_mask { left } else { left - time }.simd_gt(0.0));
        trajectories
            .is_active
            .set(simd, at, goes_on.select(splat(simd, 1.0), zero));
        shift
    }

    #[inline(always)]
    fn acceleration(&mut self, free: Triple<S>) -> (Triple<S>, F<S>) {
        let simd = self.simd;
        let never = splat(self.simd, f32::MAX);
        if !self.supports[0]
            .dot(self.supports[0])
            .simd_gt(0.0)
            .any_true()
        {
            return (free, never);
        }
        let along = self.clip(free);
        let speed = self.velocity.length();
        let friction_limit = (free - along).length() * self.system.friction as f32;
        let has_friction = self.is_active & friction_limit.simd_gt(0.0);
        let heading = self.velocity.normalize();
        let is_still = has_friction & speed.simd_lt(STILL as f32);
        self.velocity = Triple::zero(simd).when(is_still, self.velocity);
        let from_rest = along.normalize() * (along.length() - friction_limit).max(0.0);
        let until_stop = (has_friction & !is_still).select(
            speed / (friction_limit - along.dot(heading)).max(1e-30),
            never,
        );
        (
            from_rest.when(is_still, along - heading * friction_limit),
            until_stop,
        )
    }

    #[inline(always)]
    fn clip(&self, vector: Triple<S>) -> Triple<S> {
        let [newest, older, oldest] = self.supports;
        let slack = vector.length() * -ROUNDING as f32;
        let off_newest = vector - newest * vector.dot(newest).min(0.0);
        let is_older = off_newest.dot(older).simd_lt(slack);
        let met = older.when(is_older, oldest);
        let other = oldest.when(is_older, older);
        let is_blocked = off_newest.dot(met).simd_lt(slack);
        if !is_blocked.any_true() {
            return off_newest;
        }
        let off_met = vector - met * vector.dot(met).min(0.0);
        let crease = newest.cross(met).normalize();
        let clipped =
            (crease * vector.dot(crease)).when(off_met.dot(newest).simd_lt(slack), off_met);
        Triple::zero(self.simd)
            .when(clipped.dot(other).simd_lt(slack), clipped)
            .when(is_blocked, off_newest)
    }

    #[inline(always)]
    fn resolve_contact(
        &mut self,
        trajectories: &mut Trajectories,
        has_contact: Mask<S>,
        normal: Triple<S>,
        is_sea: Mask<S>,
    ) {
        let simd = self.simd;
        let at = self.at;
        let system = self.system;
        let none = Triple::zero(self.simd);
        let force = Triple::get(simd, &trajectories.force, at);
        let drag = splat(simd, system.drag as f32);
        let water = Triple::get(simd, &trajectories.sea_velocity, at).when(is_sea, none);
        let relative = self.velocity - water;
        let leaving = relative.dot(normal);
        let normal_force = -(force - self.velocity * drag).dot(normal);
        let rebound = leaving.min(0.0) * -system.bounce as f32;
        let bounces = (rebound * rebound).simd_ge(normal_force * (2.0 * MIN_BOUNCE_HEIGHT) as f32);
        let away = leaving.max(bounces.select(rebound, splat(simd, 0.0)));
        let sliding = relative - normal * leaving;
        let kept = (leaving - away)
            .mul_add(system.friction as f32, sliding.length())
            .max(0.0);
        let rests = away.simd_le(relative.length() * (2.0 * ROUNDING) as f32);
        let lands = if system.splash == Splash::Kill {
            has_contact & is_sea
        } else {
            has_contact & is_sea & rests
        };

        let before = self.supports;
        let mut is_held = Mask::<S>::splat(simd, false);
        for (index, support) in [normal, before[0], before[1]].into_iter().enumerate() {
            self.supports[index] = support
                .when(rests & !lands, none)
                .when(has_contact, before[index]);
            self.supports[index].set(simd, &mut trajectories.supports[index], at);
            is_held |= self.supports[index]
                .dot(Triple::splat(simd, system.gravity.as_vec3()))
                .simd_lt(0.0);
        }
        let bounced =
            self.clip(water + sliding * (kept / sliding.length().max(1e-18)) + normal * away);
        self.velocity = water.when(lands, bounced.when(has_contact, self.velocity));
        (water * drag)
            .when(lands, force)
            .set(simd, &mut trajectories.force, at);
        trajectories.sea_gap.set(
            simd,
            at,
            lands.select(splat(simd, NO_SEA), trajectories.sea_gap.get(simd, at)),
        );
        trajectories.is_free.set(
            simd,
            at,
            has_contact.select(splat(simd, 0.0), trajectories.is_free.get(simd, at)),
        );

        let status = trajectories.status.get(simd, at);
        let is_afloat =
            status.simd_eq(code(Status::Floating)) & normal.0[system.space.up].simd_lt(0.5);
        let ashore = is_held.select(
            splat(simd, code(Status::Grounded)),
            splat(simd, code(Status::Airborne)),
        );
        let status =
            (has_contact & !is_afloat & status.simd_gt(code(Status::Gone))).select(ashore, status);
        let landed = splat(
            simd,
            code(if system.splash == Splash::Kill {
                Status::Gone
            } else {
                Status::Floating
            }),
        );
        trajectories
            .status
            .set(simd, at, lands.select(landed, status));
    }
}
