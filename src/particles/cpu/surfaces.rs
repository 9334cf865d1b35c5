//! The first surface that each of a vector of trajectories can reach.

use glam::{DVec2, Vec3};

use super::trajectory::{NO_SEA, Trajectories, Trajectory};
use crate::flow::walls::Outline;
use crate::particles::system::ROUNDING;
use crate::simd::*;

/// Where a batch's particles are in one round, and what has been looked up there.
pub(super) struct Places<'a> {
    pub points: &'a Batch,
    /// The same, moved into a tile.
    pub images: &'a Batch,
    /// The distance to a mask's shore, and its gradient.
    pub shore: &'a [Lanes; 3],
    /// The height above the terrain, and the terrain's gradient.
    pub ground: &'a [Lanes; 3],
}

pub(super) struct ContactSearch<'a, S: Simd> {
    trajectory: &'a Trajectory<'a, S>,
    acceleration: Triple<S>,
    /// Nothing farther than this can be reached in this step, in metres.
    reach: F<S>,
    /// The time to the first contact so far, in seconds. The next three fields describe that
    /// contact.
    pub time: F<S>,
    pub gap: F<S>,
    pub normal: Triple<S>,
    pub is_sea: Mask<S>,
}

impl<'a, S: Simd> ContactSearch<'a, S> {
    #[inline(always)]
    pub(super) fn new(
        trajectory: &'a Trajectory<'a, S>,
        acceleration: Triple<S>,
        travel: F<S>,
    ) -> Self {
        let simd = trajectory.simd;
        let reach = travel + 2.0 * trajectory.system.skin as f32;
        let far = splat(simd, f32::MAX);
        let is_sea = Mask::<S>::splat(simd, false);
        Self {
            trajectory,
            acceleration,
            reach,
            time: far,
            gap: far,
            normal: Triple::zero(simd),
            is_sea,
        }
    }

    /// Tests every surface, and gives how far each particle can move before they must be tested
    /// again.
    #[inline(always)]
    pub(super) fn find_first_contact(
        &mut self,
        trajectories: &Trajectories,
        &Places {
            points,
            images,
            shore,
            ground,
        }: &Places,
    ) -> F<S> {
        let Trajectory {
            simd,
            system,
            at,
            velocity,
            supports,
            ..
        } = *self.trajectory;
        let flow = &system.flow;
        if system.meets_water() {
            let gap = trajectories.sea_gap.get(simd, at);
            let relative = velocity - Triple::get(simd, &trajectories.sea_velocity, at);
            self.test_plane(
                gap.simd_lt(NO_SEA / 2.0),
                (gap, Triple::get(simd, &trajectories.sea_normal, at)),
                relative,
                true,
            );
        }
        if let Some(floor) = system.ground {
            self.test_unbounded_plane(
                points.axes[system.space.up].minus(simd, at, floor),
                Triple::splat(simd, system.space.upward().as_vec3()),
            );
        }
        if system.terrain.is_some() {
            let [above, x, y] = Triple::get(simd, ground, at).0;
            let mut normal = Triple([-x, -y, -y]);
            normal.0[system.space.up] = splat(simd, 1.0);
            let normal = normal.normalize();
            self.test_unbounded_plane(above * normal.0[system.space.up], normal);
        }
        let mut safe_distance = splat(simd, system.safe_distance as f32);
        for solid in flow.colliders().solids {
            let offset = Triple::offset(simd, images, at, solid.center);
            if let Some(field) = solid.distance_field() {
                let (gap, gradient) = solid.gap_at(simd, offset);
                self.test_unbounded_plane(gap, gradient.normalize());
                safe_distance = safe_distance.min(gap.max(0.5 * field.cell() as f32));
                continue;
            }
            let plane = offset.gap_to(simd, solid.form);
            if plane.0.simd_lt(self.reach).any_true() {
                let half = Triple::splat(simd, solid.form.half.as_vec3());
                let mut depth = splat(simd, f32::MIN);
                for support in supports {
                    let [x, y, z] = support.0;
                    depth = depth
                        .max(offset.dot(support) - half.dot(Triple([x.abs(), y.abs(), z.abs()])));
                }
                self.test_static_plane(plane, depth - solid.form.radius as f32);
            }
        }
        for outline in flow.colliders().outlines {
            self.test_outline(outline, images);
        }
        let Some(mask) = flow.colliders().mask else {
            return safe_distance;
        };
        let [gap, x, y] = Triple::get(simd, shore, at).0;
        self.test_unbounded_plane(gap, Triple([x, y, splat(simd, 0.0)]).normalize());
        safe_distance.min(gap.max((0.5 / mask.rate.max_element()) as f32))
    }

    #[inline(always)]
    fn test_outline(&mut self, outline: &Outline, images: &Batch) {
        let Trajectory {
            simd, at, supports, ..
        } = *self.trajectory;
        let inflation = outline.inflation as f32;
        let zero = splat(simd, 0.0);
        for (start, end) in outline.edges() {
            let tangent = (end - start).normalize_or(DVec2::X).as_vec2();
            let length = start.distance(end) as f32;
            let x = images.axes[0].minus(simd, at, start.x);
            let y = images.axes[1].minus(simd, at, start.y);
            // In the edge's own frame, so that rounding along a long edge cannot tilt the normal.
            let along = x.mul_add(tangent.x, y * tangent.y);
            let across = y.mul_sub(tangent.x, x * tangent.y);
            let beyond = along - along.max(0.0).min(length);
            let squared = beyond.mul_add(beyond, across * across);
            let reach = self.reach + inflation;
            if squared.simd_lt(reach * reach).any_true() {
                let [forward, left] = [tangent, tangent.perp()].map(|axis| Vec3::from((axis, 0.0)));
                let away =
                    Triple::splat(simd, forward) * beyond + Triple::splat(simd, left) * across;
                let mut depth = splat(simd, f32::MIN);
                for support in supports {
                    let onward = Triple::splat(simd, forward).dot(support) * length;
                    depth = depth.max(Triple([x, y, zero]).dot(support) - onward.max(0.0));
                }
                self.test_static_plane(
                    (squared.sqrt() - inflation, away.normalize()),
                    depth - inflation,
                );
            }
        }
    }

    /// A surface with no known ends, which is behind only a support that is parallel to it.
    #[inline(always)]
    fn test_unbounded_plane(&mut self, gap: F<S>, normal: Triple<S>) {
        let [a, b, c] = self.trajectory.supports;
        let is_support = a
            .dot(normal)
            .max(b.dot(normal))
            .max(c.dot(normal))
            .simd_gt(1.0 - 1e-6);
        self.test_static_plane(
            (gap, normal),
            is_support.select(gap, splat(self.trajectory.simd, 0.0)),
        );
    }

    /// A surface at rest, whose solid is `depth` behind some support.
    #[inline(always)]
    fn test_static_plane(&mut self, plane: (F<S>, Triple<S>), depth: F<S>) {
        let counts =
            plane.0.simd_lt(self.reach) & depth.simd_lt(self.trajectory.system.skin as f32 / 4.0);
        self.test_plane(counts, plane, self.trajectory.velocity, false);
    }

    #[inline(always)]
    fn test_plane(
        &mut self,
        counts: Mask<S>,
        (gap, normal): (F<S>, Triple<S>),
        relative: Triple<S>,
        is_sea: bool,
    ) {
        if !counts.any_true() {
            return;
        }
        let simd = self.trajectory.simd;
        let skin = self.trajectory.system.skin as f32;
        let leaving = relative.dot(normal);
        let pull = (-self.acceleration.dot(normal)).max(0.0);
        let touches = gap.simd_lt(2.0 * skin);
        let zero = splat(simd, 0.0);
        let room = touches.select(zero, gap.mul_sub(1.0 - ROUNDING as f32, skin));
        let arrival = leaving.mul_add(leaving, pull * room * 2.0).sqrt();
        let returning = pull
            .simd_gt(0.0)
            .select((arrival + leaving) / pull, splat(simd, f32::MAX));
        let is_there = gap.simd_lt(skin / 2.0)
            | (touches & leaving.simd_le(relative.length() * ROUNDING as f32));
        let time = is_there.select(
            zero,
            leaving
                .simd_lt(0.0)
                .select(room * 2.0 / (arrival - leaving), returning),
        );

        let is_first =
            counts & (time.simd_lt(self.time) | (time.simd_eq(self.time) & gap.simd_lt(self.gap)));
        self.time = is_first.select(time, self.time);
        self.gap = is_first.select(gap, self.gap);
        self.normal = normal.when(is_first, self.normal);
        self.is_sea = if is_sea {
            self.is_sea | is_first
        } else {
            self.is_sea & !is_first
        };
    }
}
