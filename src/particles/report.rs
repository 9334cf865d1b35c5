//! Particles as they are seen from outside.

use glam::{DVec3, Vec3, Vec4};
use rayon::prelude::*;

use super::body::{Body, Status};
use super::system::System;
use crate::{Field, Result};

/// A living particle. In 2D, z is 0.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Particle {
    /// Its place in arrays and buffers, which it keeps for life.
    pub row: usize,
    /// Its position, in metres.
    pub position: Vec3,
    /// Its diameter, in metres.
    pub size: f32,
    /// Its velocity, in m/s.
    pub velocity: Vec3,
    /// Whether it is in the air.
    pub state: State,
    /// Red, green and blue in sRGB, and opacity.
    pub color: Vec4,
}

/// What a particle is doing. The numbers are those in a GPU buffer, where 0 is an empty row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum State {
    /// It moves against gravity or, with none, upward.
    Rising = 1,
    /// It is in the air, and not rising.
    Falling = 2,
    /// The ground or an obstacle holds it up. It may be sliding.
    Grounded = 3,
    /// It rides the ocean.
    Floating = 4,
}

impl Particle {
    /// Values a row in a GPU buffer: the fields from `position` on, in order. An empty row is all
    /// zeros, so it draws as nothing.
    pub const CHANNELS: usize = 12;

    pub(super) fn read(row: usize, values: &[f32]) -> Option<Self> {
        let states = [
            State::Rising,
            State::Falling,
            State::Grounded,
            State::Floating,
        ];
        Some(Self {
            row,
            position: Vec3::from_slice(values),
            size: values[3],
            velocity: Vec3::from_slice(&values[4..]),
            state: *states.get((values[7] as usize).checked_sub(1)?)?,
            color: Vec4::from_slice(&values[8..]),
        })
    }
}

impl System {
    /// Each row after `step`, on the results' axes: where it has got to, and the share of its life
    /// gone.
    fn seen<'a>(
        &'a self,
        bodies: &'a [Body],
        step: i64,
    ) -> impl Iterator<Item = impl IndexedParallelIterator<Item = Option<(Body, f64)>>> {
        self.sources.iter().map(move |source| {
            let emission = source.schedule.emission(step);
            bodies[source.rows()]
                .par_iter()
                .enumerate()
                .map(move |(row, &body)| {
                    let rank = source.schedule.rank(&emission, row as u32);
                    let is_alive = rank < emission.living && body.status != Status::Gone;
                    is_alive.then(|| {
                        (
                            source.follow(self.space, &emission, rank, body),
                            source.schedule.age(&emission, rank) * source.per_lifetime,
                        )
                    })
                })
        })
    }

    /// Each row's position, or NaN if the row is empty.
    pub(super) fn positions(&self, bodies: &[Body], step: i64) -> Vec<DVec3> {
        let mut positions = Vec::with_capacity(bodies.len());
        for rows in self.seen(bodies, step) {
            positions.par_extend(rows.map(|seen| {
                seen.map_or(DVec3::NAN, |(body, _)| self.space.outward(body.position))
            }));
        }
        positions
    }

    /// [`Particle::CHANNELS`] values a row.
    pub(super) fn report(&self, bodies: &[Body], step: i64) -> Result<Field> {
        let mut field = Field::default();
        let skyward = self.skyward();
        let values = field
            .reshape(vec![bodies.len()], Particle::CHANNELS)?
            .as_chunks_mut::<4>()
            .0;
        for (source, rows) in self.sources.iter().zip(self.seen(bodies, step)) {
            let out = values[3 * source.first..3 * source.rows().end].par_chunks_mut(3);
            out.zip(rows).for_each(|(out, seen)| {
                let Some((body, life)) = seen else { return };
                let state = match body.status {
                    Status::Grounded => State::Grounded,
                    Status::Floating => State::Floating,
                    _ if body.velocity.dot(skyward) > 0.0 => State::Rising,
                    _ => State::Falling,
                };
                out[0] = self
                    .space
                    .outward(body.position)
                    .extend(source.size.at(life).max(0.0))
                    .as_vec4()
                    .into();
                out[1] = self
                    .space
                    .outward(body.velocity)
                    .as_vec3()
                    .extend(state as u8 as f32)
                    .into();
                out[2] = source.color.at(life).clamp(Vec4::ZERO, Vec4::ONE).into();
            });
        }
        Ok(field)
    }
}
