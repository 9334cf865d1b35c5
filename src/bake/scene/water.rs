//! A body of water: its mesh, its maps and its look.

use glam::{DVec2, DVec3, Vec3, Vec3Swizzles};

use super::{Look, Model};
use crate::bake::preview::Landscape;
use crate::math::Plane;
use crate::{Backend, Companion, Field, Flow, FlowMap, Grid, Mesh, Ocean, Result, River, RiverMap};

/// Water with one mesh and one material.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Body {
    /// What moves it.
    pub kind: BodyKind,
    /// A flow's surface, a river's mean one, or a sea at rest.
    pub model: Model,
    /// The ground that its maps cover. For a sea, the mesh has a vertex at each corner of its cells, row
    /// by row.
    pub grid: Grid,
    /// What carries its ripples.
    pub flow: Option<Flow>,
    /// The depth, the foam and the ripples' phase, each from 0 to 1. With `root = 2 * red - 1`, the depth
    /// is `root * abs(root) * full_depth`, which is negative on land.
    pub shore: Field,
    /// In metres.
    pub full_depth: f32,
    /// Parameters that suit its size and its speed.
    pub look: Look,
    /// The flow at time zero, for a texture.
    pub(in crate::bake) map: Option<FlowMap>,
    /// Its surface's height at rest, on the land's texels or on one.
    pub(super) levels: Plane<f32>,
}

/// What a [`Body`] of water is.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum BodyKind {
    /// A 2D flow, whose surface keeps its shape.
    Flow,
    /// A river at time zero, and its mean from then on.
    River(Box<River>, RiverMap),
    /// A sea.
    Sea(Box<Ocean>),
}

impl Body {
    /// `flow`, `river` or `sea`.
    pub fn name(&self) -> &'static str {
        match self.kind {
            BodyKind::Flow => "flow",
            BodyKind::River(..) => "river",
            BodyKind::Sea(_) => "sea",
        }
    }

    /// Its waves, if it is a sea.
    pub fn ocean(&self) -> Option<&Ocean> {
        match &self.kind {
            BodyKind::Sea(ocean) => Some(ocean),
            _ => None,
        }
    }

    /// The most that waves move a vertex along any axis, in metres.
    pub(in crate::bake) fn reach(&self) -> f64 {
        let bounds = self.ocean().map(Ocean::displacement_bounds);
        bounds.map_or(0.0, |(low, high)| high.max(-low).max_element())
    }

    /// The height of its mesh at a point of the recipe's ground, in metres.
    pub fn level_at(&self, point: impl Into<DVec2>) -> f32 {
        over(&self.levels, &self.grid, point.into())
    }

    pub(super) fn flow(
        flow: &Flow,
        land: &Landscape,
        levels: &Plane<f32>,
        origin: DVec3,
        max_triangles: usize,
    ) -> Result<Self> {
        const MAX_SIDE: usize = 256;
        let [low, high] = levels.range();
        let side = if low == high {
            1
        } else {
            (max_triangles / 2).isqrt().min(MAX_SIDE)
        };
        let lattice = land.grid.coarsened(side as u32);
        let model = Model::lattice(&lattice, origin, &|point| over(levels, &land.grid, point))?;
        Self::new(
            BodyKind::Flow,
            model,
            &lattice,
            Some(flow),
            Some(land),
            levels.clone(),
        )
    }

    pub(super) fn river(
        river: River,
        mean: &RiverMap,
        flow: &Flow,
        land: &Landscape,
        origin: DVec3,
        max_triangles: usize,
    ) -> Result<Self> {
        let own = mean.mesh(max_triangles)?;
        let surface = mean.displacements(&own)?;
        let shift = (own.origin() - origin).as_vec3();
        let positions = own.positions().iter().map(|position| position + shift);
        let model = Model {
            mesh: Mesh::new(
                origin,
                positions.collect(),
                own.uvs().to_vec(),
                own.triangles().to_vec(),
            )?,
            normals: surface
                .samples()
                .map(|it| Vec3::from_slice(&it[3..]))
                .collect(),
        };
        let heights = mean.surface()?;
        let levels = land
            .heights
            .like(|x, y| heights.height_at(land.grid.center(x, y)) as f32);
        let kind = BodyKind::River(river.into(), mean.clone());
        Self::new(kind, model, mean.grid(), Some(flow), Some(land), levels)
    }

    pub(super) fn sea(
        ocean: &Ocean,
        lattice: &Grid,
        flow: Option<&Flow>,
        land: Option<&Landscape>,
        origin: DVec3,
    ) -> Result<Self> {
        let level = ocean.level() as f32;
        let model = Model::lattice(lattice, origin, &|_| level)?;
        let levels = Plane::from_fn(1, 1, false, |_, _| level);
        Self::new(
            BodyKind::Sea(ocean.clone().into()),
            model,
            lattice,
            flow,
            land,
            levels,
        )
    }

    fn new(
        kind: BodyKind,
        model: Model,
        grid: &Grid,
        flow: Option<&Flow>,
        land: Option<&Landscape>,
        levels: Plane<f32>,
    ) -> Result<Self> {
        let span = grid.extent().xy().max_element() as f32;
        let speed = flow.map_or(0.0, Flow::max_speed) as f32;
        let clear_depth = land.map_or(1.0, |land| land.depth);
        let (look, swing) = match &kind {
            BodyKind::Sea(ocean) => {
                let (low, high) = ocean.displacement_bounds();
                // With no land, the camera is nearer.
                let span = if land.is_some() { span } else { span / 2.0 };
                (
                    Look::salt(span, clear_depth, speed),
                    high.y.max(-low.y) as f32,
                )
            }
            _ => (Look::fresh(span, clear_depth, speed), 0.0),
        };
        // Water this deep hides its bed even in a trough.
        let full_depth = 12.0 * clear_depth + swing;

        let map = flow
            .map(|flow| FlowMap::bake(flow, &Backend::cpu(), 0.0))
            .transpose()?;
        let companion = |which| {
            let Some(map) = &map else {
                return Ok(Plane::from_fn(1, 1, false, |_, _| 0.0));
            };
            let field = map.companion(which)?;
            Result::Ok(Plane::from_fn(
                field.width(),
                field.shape()[0],
                false,
                |x, y| field.at(x, y)[0],
            ))
        };
        let foam = companion(Companion::Foam)?;
        let phase = companion(Companion::PhaseNoise)?;
        let texels = land.map(|land| land.grid).or(flow.map(|flow| *flow.grid()));
        let texels = texels.unwrap_or(grid.coarsened(1));
        let shore = Plane::from_fn(texels.width(), texels.height(), false, |x, y| {
            let point = texels.center(x, y);
            let depth = land.map_or(full_depth, |land| {
                over(&levels, grid, point) - land.heights[(x, y)]
            });
            let root = (depth.abs() / full_depth).min(1.0).sqrt().copysign(depth);
            [
                0.5 + 0.5 * root,
                over(&foam, grid, point),
                over(&phase, grid, point),
            ]
        });
        Ok(Self {
            kind,
            model,
            grid: *grid,
            flow: flow.cloned(),
            shore: shore.to_field(|texel| texel),
            full_depth,
            look,
            map,
            levels,
        })
    }
}

/// The value at `point` of a plane that is stretched over `grid`.
fn over(plane: &Plane<f32>, grid: &Grid, point: DVec2) -> f32 {
    let share = (point - grid.origin().xy()) / grid.extent().xy();
    plane.bilinear(share * DVec2::new(plane.width as f64, plane.height as f64))
}
