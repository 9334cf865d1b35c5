//! Trajectories from contact to contact, in SIMD. `reference/sweep.rs` has the reasoning. A lane
//! either moves or resolves a contact in each round, and a vector goes on until all of its lanes
//! are done.

use super::drag::drag_integrals;
use super::surfaces::{ContactSearch, Places};
use super::trajectory::{NO_SEA, Trajectories, Trajectory, code};
use super::{Stepper, lift};
use crate::particles::Splash;
use crate::particles::body::Status;
use crate::particles::system::{MIN_BOUNCE_HEIGHT, ROUNDING, STILL};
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
        let mut ground = [Lanes::ZERO; 3];
        for _ in 0..system.max_events() {
            self.probe.clone_from(points);
            self.probe.place(level, flow.grid());
            mask.inspect(|mask| mask.sample(level, &self.probe, &mut shore));
            if let Some(terrain) = &system.terrain {
                terrain.measure(level, points, system.space.up, &mut ground);
            }
            let mut shift = [Lanes::ZERO; 3];
            let mut goes_on = false;
            dispatch!(level, simd => {
                for at in vectors(simd, points.len) {
                    if trajectories.is_active.get(simd, at).simd_gt(0.0).any_true() {
                        let mut trajectory =
                            Trajectory::get(simd, system, trajectories, velocity, at);
                        let places = Places {
                            points,
                            images: &self.probe,
                            shore: &shore,
                            ground: &ground,
                        };
                        trajectory.round(trajectories, &places).set(simd, &mut shift, at);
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
                return;
            }
        }
        // One that has run out of events may be under the ground.
        lift(system, points);
    }
}

impl<S: Simd> Trajectory<'_, S> {
    /// Gives how far each moved.
    #[inline(always)]
    fn round(&mut self, trajectories: &mut Trajectories, places: &Places) -> Triple<S> {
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
        let moves = self.is_active & !has_contact;
        let time = moves.select(
            left.min(until_hit)
                .min(self.time_over_terrain(places, acceleration, left))
                .min(until_stop)
                .min(safe_distance / speed_bound.max(1e-18)),
            zero,
        );
        let (to_velocity, to_position) = drag_integrals(simd, system.drag as f32, time);
        let mut shift = self.velocity * time + acceleration * to_position;
        self.velocity = self.velocity + acceleration * to_velocity;
        if has_contact.any_true() {
            let skin = system.skin as f32;
            let push = (-gap + skin).min(gap * -2.0 + 1.5 * skin);
            shift = (normal * push).when(has_contact & push.simd_gt(0.0), shift);
            self.resolve_contact(trajectories, has_contact, normal, is_sea);
        }
        if system.meets_water() {
            let relative = shift - Triple::get(simd, &trajectories.sea_velocity, at) * time;
            trajectories.sea_gap.add(
                simd,
                at,
                relative.dot(Triple::get(simd, &trajectories.sea_normal, at)),
            );
        }
        trajectories.left.set(simd, at, left - time);
        if system.has_uneven_surfaces() {
            for (support, lanes) in self.supports.iter().zip(&mut trajectories.supports) {
                Triple::zero(simd)
                    .when(moves, *support)
                    .set(simd, lanes, at);
            }
        }
        // What can be entered unseen is tested once more.
        let before = if system.has_concave_surfaces() {
            left
        } else {
            left - time
        };
        let goes_on = has_contact | (self.is_active & before.simd_gt(0.0));
        trajectories
            .is_active
            .set(simd, at, goes_on.select(splat(simd, 1.0), zero));
        shift
    }

    #[inline(always)]
    fn time_over_terrain(&self, places: &Places, acceleration: Triple<S>, left: F<S>) -> F<S> {
        let Self {
            simd,
            at,
            system,
            velocity,
            ..
        } = *self;
        let Some(terrain) = &system.terrain else {
            return splat(simd, f32::MAX);
        };
        let over_top = places.points.axes[system.space.up].minus(simd, at, terrain.range()[1]);
        let clearance =
            (places.ground[0].get(simd, at) * terrain.cone_ratio() as f32).max(over_top);
        let speed = acceleration.length().mul_add(left, velocity.length());
        let mut level = [velocity, acceleration];
        for vector in &mut level {
            vector.0[system.space.up] = splat(simd, 0.0);
        }
        let ground_speed = level[1].length().mul_add(left, level[0].length());
        let half_cell = splat(simd, 0.5 * terrain.cell() as f32);
        (clearance / speed.max(1e-18)).max(half_cell / ground_speed.max(1e-18))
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
