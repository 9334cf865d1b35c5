//! The land of a coast: its sand, its cliffs and its walls.

use glam::{DVec2, DVec3, Vec2, Vec3Swizzles, vec3};

use crate::bake::preview::landscape::{Grain, Landscape, Texel};
use crate::bake::preview::{Viewpoint, canvas};
use crate::math::{Plane, smoothstep};
use crate::{Field, Grid, Ocean, Result, Terrain};

/// The land around a sea, coloured and lit, for a live view. Obstacles stand in it as stone.
pub struct Seaside {
    pub(in crate::bake) land: Landscape,
    level: f32,
    swing: f32,
}

impl Seaside {
    /// Over `window`, with `side` texels along its longer side.
    ///
    /// # Errors
    /// If `side` is 0, or too large.
    pub fn new(
        ocean: &Ocean,
        terrain: Option<&Terrain>,
        window: &Grid,
        side: usize,
    ) -> Result<Self> {
        let grid = canvas(window, side)?;
        let texel = grid.cell().x as f32;
        let span = grid.extent().xy().max_element() as f32;
        let level = ocean.level() as f32;
        // With no terrain, the bed is too deep to see.
        let abyss = level - span / 30.0;
        let ground = Plane::from_fn(grid.width(), grid.height(), false, |x, y| {
            terrain.map_or(abyss, |terrain| terrain.height_at(grid.center(x, y)) as f32)
        });
        let depths = ground
            .texels
            .iter()
            .map(|height| level - height)
            .filter(|&depth| depth > 0.0);
        let mean_depth = depths.clone().sum::<f32>() / depths.count().max(1) as f32;
        let depth = if terrain.is_some() {
            mean_depth.clamp(1e-4 * span, span / 80.0)
        } else {
            span / 300.0
        };
        let swing = ocean.typical_height().max(1e-5 * f64::from(span)) as f32;
        // Sand reaches about as high as the waves do.
        let freeboard = swing.clamp(span / 1000.0, span / 100.0);

        let grain = Grain::new()?;
        let to_walls = match ocean.coast() {
            Some(coast) => coast.walls().wall_distances(&grid)?,
            None => ground.map(|_| f32::MAX),
        };
        let heights = ground.like(|x, y| {
            if to_walls[(x, y)] > 0.0 {
                return ground[(x, y)];
            }
            let inside = (-to_walls[(x, y)] / freeboard.max(2.0 * texel)).min(1.0);
            let lumps = 0.12 * grain.value(DVec2::new(x as f64, y as f64));
            ground[(x, y)].max(level + freeboard * (0.7 + (0.6 + lumps) * inside))
        });
        let material = |here: &Texel| {
            let Texel {
                broad,
                middling,
                fine,
                ..
            } = *here;
            let above = (here.height - level) / freeboard;
            let is_cliff = smoothstep(
                0.38,
                0.62,
                here.slope.length() + 0.12 * middling.x + 0.08 * broad,
            );
            let is_rock = is_cliff.max(smoothstep(texel, 0.0, to_walls[here.at]));
            let is_grass = smoothstep(1.3, 2.0, above + 0.45 * middling.x + 0.5 * broad);
            let is_weed = smoothstep(0.25, 0.7, broad + 0.4 * middling.x)
                * smoothstep(0.5, 1.2, (level - here.height) / depth);
            let sand = vec3(0.46, 0.38, 0.25) * (1.0 + 0.05 * middling.x) * (1.0 - 0.45 * is_weed);
            let dampness = 0.68 + 0.32 * smoothstep(0.1, 0.35, above + 0.05 * middling.x);
            let albedo = sand.lerp(here.grass(), is_grass).lerp(here.rock(), is_rock);
            (
                albedo * (1.0 + 0.08 * fine.x) * dampness,
                0.02 + 0.08 * is_grass + 0.25 * is_rock,
            )
        };
        Ok(Self {
            land: Landscape::new(grid, heights, depth, &grain, &material),
            level,
            swing: swing / 2.0,
        })
    }

    /// At each texel, the height and then the colour in linear light.
    pub fn texels(&self) -> Field {
        self.land.to_field()
    }

    /// About how deep the bed still shows, in metres.
    pub fn visibility(&self) -> f32 {
        self.land.depth
    }

    /// How high a typical crest stands, in metres.
    pub fn swing(&self) -> f32 {
        self.swing
    }

    /// From over the water, toward the land. `focal` is in picture heights, and `aspect` is the width over
    /// the height.
    pub fn viewpoint(&self, focal: f32, aspect: f32) -> Viewpoint {
        /// In radians.
        const PITCH: f32 = 0.8;
        /// The share of the grid that is sure to be in the picture.
        const FRAMED: f64 = 0.72;
        let Landscape { grid, heights, .. } = &self.land;
        let half = grid.extent().xy() / 2.0;
        let middle = grid.origin().xy() + half;
        // A long grid is seen from a long side: that which has more water.
        let across = if half.y > 1.2 * half.x {
            DVec2::X
        } else {
            DVec2::NEG_Y
        };
        let dry = heights.cells().filter(|&cell| heights[cell] > self.level);
        let inland: DVec2 = dry.map(|(x, y)| (grid.center(x, y) - middle) / half).sum();
        let ahead = if inland.dot(across) < 0.0 {
            -across
        } else {
            across
        };
        let corners = [[-1.0, -1.0], [1.0, -1.0], [-1.0, 1.0], [1.0, 1.0]].map(|corner| {
            let ground = middle + FRAMED * half * DVec2::from(corner);
            DVec3::new(ground.x, self.level.into(), ground.y)
        });
        let yaw = (-ahead.x).atan2(-ahead.y) as f32;
        Viewpoint::framing(&corners, yaw, PITCH, Vec2::new(aspect, 1.0), focal)
    }
}

impl std::fmt::Debug for Seaside {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Seaside").finish_non_exhaustive()
    }
}
