//! What other features may ask about a flow's obstacles.

use std::sync::Arc;

use glam::DVec3;

use super::FlowSpec;
use super::Obstacle;
use super::current::water_cells;
use super::scene::Scene;
use super::solids::Solid;
use super::solids::Solids;
use super::walls;
use super::walls::{MaskDistance, Outline, Walls};
use super::{Channel, Flow, reference};
use crate::math::Plane;
use crate::math::{Box3, Sphere};
use crate::{Grid, Result};

/// The surfaces that a body can strike. A 2D grid has the first two kinds, and a volume the third.
#[derive(Clone, Copy)]
pub(crate) struct Colliders<'a> {
    pub outlines: &'a [Outline],
    pub mask: Option<&'a MaskDistance>,
    pub solids: &'a [Solid],
    /// On a tile, copies that are farther than this from it are left out, in metres.
    pub reach: Option<f64>,
}

impl Colliders<'_> {
    #[inline(always)]
    pub(crate) fn has_meshes(&self) -> bool {
        self.solids.iter().any(|solid| solid.mesh.is_some())
    }
}

impl Flow {
    pub(crate) fn has_obstacles(&self) -> bool {
        self.scene.has_obstacles()
    }

    /// Whether every point is as far from the obstacles as it is in `other`.
    pub(crate) fn has_obstacles_of(&self, other: &Self) -> bool {
        self.scene.has_obstacles_of(&other.scene)
    }

    #[inline(always)]
    pub(crate) fn colliders(&self) -> Colliders<'_> {
        let walls = self.scene.walls.as_ref();
        let solids = self.scene.solids.as_ref();
        Colliders {
            outlines: walls.map_or(&[], |walls| &walls.outlines),
            mask: walls.and_then(|walls| walls.mask.as_deref()),
            solids: solids.map_or(&[], |solids| &solids.list),
            reach: walls
                .map(|walls| walls.reach)
                .or(solids.map(|solids| solids.reach)),
        }
    }

    /// A volume's spheres, boxes and meshes where they stand, for drawing. On a tile, their copies beside
    /// it are among them.
    pub fn solids(&self) -> Vec<Obstacle> {
        let shape = |solid: &super::solids::Solid| match (&solid.mesh, solid.given.half) {
            (Some((mesh, field)), _) => Obstacle::Mesh(mesh.moved(solid.center - field.center)),
            (None, DVec3::ZERO) => Obstacle::Sphere(Sphere::new(solid.center, solid.given.radius)),
            (None, half) => Obstacle::Box(Box3::new(solid.center - half, solid.center + half)),
        };
        self.colliders().solids.iter().map(shape).collect()
    }

    /// The signed distance to the nearest obstacle and the way out of it, if there are any.
    pub(crate) fn clearance(&self, position: DVec3) -> Option<(f64, DVec3)> {
        reference::clearance(&self.scene, position)
    }

    /// The signed distance to the nearest wall at each cell of a 2D grid, in metres.
    pub(crate) fn wall_distances(&self, grid: &Grid) -> Result<Plane<f32>> {
        Walls::distances(self.scene.walls.as_ref(), &grid.into(), false)
    }

    /// The same flow with only its obstacles for walls, and not the banks of its river.
    pub(crate) fn without_banks(&self) -> Result<Self> {
        let own = &*self.scene;
        if own.channel.is_none() {
            return Ok(self.clone());
        }
        let bare = Scene::unsolved(&own.spec, &own.obstacles, &own.grid, own.seed, None, None)?;
        Ok(Self::of(Scene {
            channel: own.channel.clone(),
            current: own.current.clone(),
            max_speed: own.max_speed,
            floor: own.floor,
            ..bare.without_drifts()
        }))
    }

    /// Whether each cell of its 2D grid is outside the obstacles. A thin wall closes one too.
    pub(crate) fn open_cells(&self) -> Result<Plane<bool>> {
        water_cells(self.scene.walls.as_ref(), self.grid()).map(|(_, is_open)| is_open)
    }

    /// Within this distance of a wall, in metres, a current's motion into it fades to nothing.
    pub(crate) fn glide(&self) -> f64 {
        self.scene.glide()
    }
}

impl Scene {
    /// Checks the layers, and measures the obstacles. `last` is the scene that this one follows, on
    /// the same grid.
    pub(super) fn unsolved(
        spec: &FlowSpec,
        obstacles: &[Obstacle],
        grid: &Grid,
        seed: u64,
        channel: Option<Arc<Channel>>,
        last: Option<&Self>,
    ) -> Result<Self> {
        let scene = Self::analytic(spec, grid, seed).map_err(|error| error.under("flow"))?;
        let band = scene.band();
        let has_same_images = |last: &&Self| {
            last.band() == band && walls::images(&last.obstacles).eq(walls::images(obstacles))
        };
        let mask = last
            .filter(has_same_images)
            .and_then(|last| last.walls.as_ref()?.mask.clone());
        let banks = channel.as_ref().and_then(|channel| channel.banks());
        let with_banks = [obstacles, banks.as_slice()].concat();
        let solids = Solids::new(obstacles, band, &scene)?;
        let mut notes = walls::notes_on_images(obstacles, grid);
        notes.extend(Solids::notes_on_meshes(obstacles));
        notes.extend_from_slice(&scene.notes);
        Ok(Self {
            channel,
            obstacles: obstacles.to_vec(),
            solids,
            walls: Walls::new(&with_banks, spec.edges, band, grid, mask)?,
            notes,
            ..scene
        })
    }
}
