//! A flow as a texture.

mod companion;
mod foam;
#[cfg(feature = "files")]
pub(crate) mod measure;
#[cfg(feature = "files")]
mod seam;
mod shore;
#[cfg(feature = "files")]
pub(crate) mod volume_measure;
mod watershed;

use std::ops::Range;

pub use companion::Companion;
use glam::Vec2;

use super::Flow;
use super::current::{beside_water, water_cells};
use crate::math::{Plane, full_scale_share};
use crate::{Backend, Field, Grid, Result, check};

/// A 2D flow at one time, at its grid's cells, ready to be a texture.
///
/// It differs from [`Flow::sample`] at the shore. Land texels beside the water carry the flow on,
/// and turn it away from the land, so that a bilinear look-up neither stalls nor runs aground.
/// Where two ways to a goal part, it keeps to them.
#[derive(Clone, Debug)]
pub struct FlowMap {
    flow: Flow,
    /// The flow, carried on into the land beside it.
    velocity: Plane<Vec2>,
    /// The velocity as a texture holds it, turned away from the shore.
    texture: Plane<Vec2>,
    /// The distance to the nearest wall, in metres, out to a few cells.
    distance: Plane<f32>,
    water: Plane<bool>,
}

impl FlowMap {
    /// Bakes `flow` at `time` seconds.
    ///
    /// # Errors
    /// If the flow is 3D, or the GPU fails.
    pub fn bake(flow: &Flow, backend: &Backend, time: f64) -> Result<Self> {
        check::that(
            flow.grid().dimensions() == 2,
            "grid.size",
            "a flow map needs a 2D grid",
        )?;
        Self::on(flow, flow.grid(), backend, time)
    }

    /// Only the velocity of these rows, and the clipped share of them. The flow must have no
    /// current, whose shore is settled as a whole.
    pub(crate) fn bake_rows(
        flow: &Flow,
        backend: &Backend,
        time: f64,
        rows: Range<usize>,
    ) -> Result<(Field, f64)> {
        // A band is baked with this many more rows on each side, since the shore's texels depend on
        // those around them.
        const MARGIN: isize = 4;
        let grid = flow.grid();
        let [first, end] = [rows.start as isize - MARGIN, rows.end as isize + MARGIN];
        let [first, end] = if grid.is_tiled() {
            [first, end]
        } else {
            [first.max(0), end.min(grid.height() as isize)]
        };
        let map = Self::on(flow, &grid.rows(first..end), backend, time)?;
        Ok((
            map.velocity().cropped(
                [0, (rows.start as isize - first) as usize],
                [grid.width(), rows.len()],
            ),
            map.clipped_share(),
        ))
    }

    fn on(flow: &Flow, grid: &Grid, backend: &Backend, time: f64) -> Result<Self> {
        // Its three planes of vectors, and those of the distances and the water.
        check::memory(grid.width() * grid.height(), 29, "texels in a flow map")?;
        let (distance, water) = water_cells(flow.scene.walls.as_ref(), grid)?;
        let field = flow.sample(backend, grid, time)?;
        let mut sampled = water.like(|x, y| Vec2::from_slice(field.at(x, y)));
        // What was painted stays as painted, whatever the next two steps would make of it.
        let paint = flow
            .scene
            .paint
            .as_ref()
            .map(|paint| (paint, sampled.clone()));
        let repaint = |plane: &mut Plane<Vec2>| {
            let Some((paint, painted)) = &paint else {
                return;
            };
            *plane = plane.like(|x, y| {
                let center = flow.grid().placed(grid.center(x, y).extend(0.0));
                let opacity = if water[(x, y)] {
                    paint.at(center).w as f32
                } else {
                    0.0
                };
                plane[(x, y)].lerp(painted[(x, y)], opacity)
            });
        };
        drop(field);
        watershed::part(&mut sampled, &water, &flow.scene);
        repaint(&mut sampled);
        let velocity = water.like(|x, y| {
            if water[(x, y)] {
                sampled[(x, y)]
            } else {
                beside_water(&sampled, &water, (x, y))
            }
        });
        drop(sampled);
        let mut texture = velocity.clone();
        shore::prepare(&mut texture, &water, &distance, &flow.scene);
        repaint(&mut texture);
        Ok(Self {
            flow: flow.clone(),
            velocity,
            texture,
            distance,
            water,
        })
    }

    pub(crate) fn flow(&self) -> &Flow {
        &self.flow
    }

    /// The velocity before it is turned away from the shore.
    pub(crate) fn unturned(&self) -> &Plane<Vec2> {
        &self.velocity
    }

    /// Two channels, in m/s, not clipped.
    pub fn velocity(&self) -> Field {
        self.texture.to_field(|velocity| velocity.to_array())
    }

    /// The share of the water that is faster than [`Flow::max_speed`], and is slowed when encoded.
    pub fn clipped_share(&self) -> f64 {
        // Half a step of eight bits is no loss.
        let limit = self.flow.max_speed() as f32 * (1.0 + 1.0 / 255.0);
        let wet = || {
            self.velocity
                .texels
                .iter()
                .zip(&self.water.texels)
                .filter(|(_, wet)| **wet)
        };
        wet()
            .filter(|(velocity, _)| velocity.length() > limit)
            .count() as f64
            / wet().count().max(1) as f64
    }

    /// Red and green for each texel: `round(127.5 * v / max_speed + 127.5)`, so that still water is
    /// 128. A vector past full scale is shortened along its direction.
    pub fn to_rg8(&self) -> Vec<[u8; 2]> {
        let bytes = |&velocity| {
            (127.5
                * full_scale_share(Vec2::extend(velocity, 0.0), self.flow.max_speed()).truncate()
                + 127.5)
                .round()
                .as_u8vec2()
                .into()
        };
        self.texture.texels.iter().map(bytes).collect()
    }
}
