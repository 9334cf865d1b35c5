//! Things that ride the water.

use bevy::prelude::*;
use eddyline::bake::scene::Body;
use eddyline::glam::{DVec2, DVec3};
use eddyline::{Flow, WaterProbe};

use crate::kernels::{RiverReport, Shared};
use crate::{RecipeRoot, WaterClock};

/// Keeps a child of a [`RecipeRoot`] on the water, by setting its height and its tilt. You steer it by its
/// x, its z and its heading.
///
/// On a river it rides the water of a frame or two ago, and where that is dry it rests on the ground.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
#[require(Transform)]
pub struct Floating {
    /// Its width along x and its length along z, in metres. It lies on the water at their ends, so a large
    /// hull ignores small waves.
    pub size: Vec2,
    /// How far under the surface its origin is, in metres.
    pub draft: f32,
    /// Whether the current carries it.
    pub drifts: bool,
}

/// A root's water, as the CPU has it.
#[derive(Component)]
pub(crate) struct Surfaces {
    pub origin: DVec3,
    pub bodies: Vec<Surface>,
}

pub(crate) enum Surface {
    Flow(Box<Body>),
    River(Shared<RiverReport>),
    Sea {
        probe: Box<WaterProbe>,
        level: f32,
        current: Option<Flow>,
    },
}

impl Surface {
    fn prepare(&mut self, time: f64) -> eddyline::Result<()> {
        match self {
            Self::Flow(_) => {}
            Self::River(report) => report.lock().is_wanted = true,
            Self::Sea { probe, .. } => probe.set_time(time)?,
        }
        Ok(())
    }

    /// The height, and the current.
    fn at(&self, point: DVec2, time: f64) -> eddyline::Result<(f32, Vec2)> {
        let (height, flow) = match self {
            Self::Flow(body) => (body.level_at(point), &body.flow),
            Self::River(report) => {
                let water = report.lock().water.water_at(point)?;
                return Ok((water.height, water.velocity.to_array().into()));
            }
            Self::Sea {
                probe,
                level,
                current,
            } => (level + probe.at(point)?.height, current),
        };
        let velocity = flow
            .as_ref()
            .map(|flow| flow.velocity_at(point, time))
            .transpose()?;
        Ok((
            height,
            velocity.map_or(Vec2::ZERO, |it| Vec2::new(it.x, it.y)),
        ))
    }
}

impl Surfaces {
    /// Those of the highest water over a place in the root's space.
    fn at(&self, place: Vec3, time: f64) -> eddyline::Result<(f32, Vec2)> {
        let point = DVec2::new(
            self.origin.x + f64::from(place.x),
            self.origin.z + f64::from(place.z),
        );
        self.bodies
            .iter()
            .try_fold((f32::MIN, Vec2::ZERO), |top, body| {
                let next = body.at(point, time)?;
                Ok(if next.0 > top.0 { next } else { top })
            })
    }

    fn carry(
        &self,
        floating: &Floating,
        transform: &mut Transform,
        time: f64,
        elapsed: f32,
    ) -> eddyline::Result<()> {
        /// A point has a tilt too: that over this many metres.
        const MIN_SIZE: f32 = 0.02;
        if floating.drifts {
            let current = self.at(transform.translation, time)?.1;
            transform.translation += elapsed * Vec3::new(current.x, 0.0, current.y);
        }
        let (yaw, ..) = transform.rotation.to_euler(EulerRot::YXZ);
        let heading = Quat::from_rotation_y(yaw);
        let size = floating.size.max(Vec2::splat(MIN_SIZE));
        let height = |offset: Vec3| {
            self.at(transform.translation + heading * offset / 2.0, time)
                .map(|it| it.0)
        };
        let [left, right] = [height(size.x * Vec3::NEG_X)?, height(size.x * Vec3::X)?];
        let [bow, stern] = [height(size.y * Vec3::NEG_Z)?, height(size.y * Vec3::Z)?];
        let pitch = (bow - stern).atan2(size.y);
        let roll = ((right - left) * pitch.cos()).atan2(size.x);
        transform.translation.y = (left + right + bow + stern) / 4.0 - floating.draft;
        transform.rotation = Quat::from_euler(EulerRot::YXZ, yaw, pitch, roll);
        Ok(())
    }
}

pub(crate) fn float(
    clock: Res<WaterClock>,
    time: Res<Time>,
    mut roots: Query<(Entity, Option<&mut Surfaces>), With<RecipeRoot>>,
    mut floats: Query<(&Floating, &mut Transform, Option<&ChildOf>)>,
) {
    if floats
        .iter()
        .any(|(.., parent)| parent.is_none_or(|it| !roots.contains(it.parent())))
    {
        warn_once!("Floating has no effect on an entity that is not a child of a RecipeRoot");
    }
    let elapsed = clock.speed as f32 * time.delta_secs();
    for (root, surfaces) in &mut roots {
        let Some(mut surfaces) = surfaces.filter(|it| !it.bodies.is_empty()) else {
            continue;
        };
        let own = floats
            .iter_mut()
            .filter(|(.., parent)| parent.is_some_and(|it| it.parent() == root));
        for (index, (floating, mut transform, _)) in own.enumerate() {
            let prepared = match index {
                0 => surfaces
                    .bodies
                    .iter_mut()
                    .try_for_each(|it| it.prepare(clock.time)),
                _ => Ok(()),
            };
            if let Err(error) = prepared
                .and_then(|()| surfaces.carry(floating, &mut transform, clock.time, elapsed))
            {
                warn_once!("eddyline cannot float an entity: {error}");
            }
        }
    }
}
