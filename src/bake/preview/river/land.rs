//! A river's valley, coloured and lit.

use glam::{DVec2, Vec3, Vec3Swizzles, vec3};

use crate::bake::preview::canvas;
use crate::math::{Plane, smoothstep};
use crate::{Backend, Field, Grid, Noise, NoiseSpec, Result, RiverMap, RiverSample, Terrain};

/// Toward the sun. It is along a diagonal of the texels, so that shadows take one sweep.
pub(super) const SUN: Vec3 = vec3(-0.47, 0.747, -0.47);
/// In linear light, on a surface that faces each.
pub(super) const SUNLIGHT: Vec3 = vec3(1.55, 1.42, 1.18);
pub(super) const SKYLIGHT: Vec3 = vec3(0.30, 0.38, 0.50);

/// The land around `water`, for a live view: at each of `side` texels along the longer side, the height
/// and then the colour in linear light. Obstacles stand in it as rocks.
///
/// `terrain` may be finer than the river's own ground.
///
/// # Errors
/// If `side` is 0, or too large.
pub fn valley(terrain: Option<&Terrain>, water: &RiverMap, side: usize) -> Result<Field> {
    let land = Land::new(terrain, water, water.grid(), side, &Grain::new()?)?;
    let texels = land
        .heights
        .like(|x, y| (land.heights[(x, y)], land.colors[(x, y)]));
    Ok(texels.to_field(|(height, color)| [height, color.x, color.y, color.z]))
}

/// Tiling noise with features about 8 texels wide: the value, from about −1 to 1, then its gradient.
pub(super) struct Grain(Plane<Vec3>);

impl Grain {
    pub(super) fn new() -> Result<Self> {
        const SIDE: usize = 512;
        let tile = Grid::new([SIDE as u32; 2], [0.0; 2], [SIDE as f64; 2])?.tiled();
        let spec = NoiseSpec::default()
            .with_scale(16.0)
            .with_octaves(3)
            .with_gain(0.55);
        let noise = Noise::new(&spec, &tile, 1)?.sample(&Backend::cpu(), &tile)?;
        Ok(Self(Plane::from_fn(SIDE, SIDE, true, |x, y| {
            Vec3::from_slice(noise.at(x, y)) * vec3(2.5, 12.0, 12.0)
        })))
    }

    pub(super) fn at(&self, texel: DVec2) -> Vec3 {
        self.0.bilinear(texel)
    }

    pub(super) fn value(&self, texel: DVec2) -> f32 {
        self.at(texel).x
    }
}

pub(super) struct Land {
    /// Its texels are square.
    pub grid: Grid,
    /// In metres.
    pub heights: Plane<f32>,
    /// In linear light.
    pub colors: Plane<Vec3>,
    /// All that is under this height is in shadow.
    shadows: Plane<f32>,
    /// The height that its sides are cut down to.
    pub base: f32,
    /// The water's mean depth, in metres. It sets the scale of what is near the water.
    pub depth: f32,
}

impl Land {
    pub(super) fn new(
        terrain: Option<&Terrain>,
        water: &RiverMap,
        window: &Grid,
        side: usize,
        grain: &Grain,
    ) -> Result<Self> {
        let grid = canvas(window, side)?;
        let terrain = terrain.unwrap_or(water.ground());
        let texel = grid.cell().x as f32;
        let depth = water
            .mean_depth()
            .max(1e-4 * grid.extent().xy().min_element()) as f32;
        let surface = water.surface()?;
        let to_walls = water.walls().wall_distances(&grid)?;
        let levels = to_walls.like(|x, y| surface.height_at(grid.center(x, y)) as f32);
        let footings = levels.blurred((depth / texel).clamp(1.0, 24.0) as usize);
        let heights = to_walls.like(|x, y| {
            let ground = terrain.height_at(grid.center(x, y)) as f32;
            if to_walls[(x, y)] > 0.0 {
                return ground;
            }
            let inside = (-to_walls[(x, y)] / depth.max(2.0 * texel)).min(1.0);
            let lumps = 1.0 + 0.25 * grain.value(DVec2::new(x as f64, y as f64) / 2.0);
            ground.max(footings[(x, y)])
                + depth * (0.25 + 0.9 * lumps * (inside * (2.0 - inside)).sqrt())
        });
        let film = water.film() as f32;
        let is_wet = water.plane(|sample: RiverSample| f32::from(sample.depth > film));
        let wetness = heights.like(|x, y| is_wet.bilinear(water.grid().cells(grid.center(x, y))));
        let [nearness, surrounded] = [1.0, 4.0]
            .map(|depths| wetness.blurred((depths * (depth / texel).clamp(1.0, 24.0)) as usize));
        let surroundings =
            [side / 200 + 1, side / 40 + 1].map(|radius| (heights.blurred(radius), radius));

        let mut land = Self {
            grid,
            colors: heights.zeros(),
            shadows: shadows(&heights, texel),
            base: heights.range()[0] - 0.02 * grid.extent().xy().max_element() as f32,
            heights,
            depth,
        };
        land.colors = land.heights.like(|x, y| {
            let at = DVec2::new(x as f64, y as f64) + 0.5;
            let height = land.heights[(x, y)];
            let slope = land.heights.gradient((x, y)) / texel;
            // Patches keep their size on the ground, however many texels there are.
            let place = at * 1024.0 / side as f64;
            let broad = grain.value(place / 9.0);
            let middling = grain.at(place.perp() / 1.3);
            let fine = grain.at(place * 3.1);

            let freeboard = (height - levels[(x, y)]) / depth;
            let is_shore = smoothstep(0.02, 0.25, nearness[(x, y)] + 0.05 * middling.x)
                * smoothstep(0.7, 0.25, freeboard + 0.25 * middling.x)
                * smoothstep(1.0, 3.0, depth / texel);
            let is_cliff = smoothstep(
                0.85,
                1.15,
                slope.length() + 0.2 * middling.x + 0.18 * broad + 0.1 * fine.x,
            );
            let is_boulder =
                smoothstep(0.55, 0.7, surrounded[(x, y)]) * smoothstep(0.0, 0.2, freeboard);
            let is_rock = is_cliff
                .max(is_boulder)
                .max(smoothstep(texel, 0.0, to_walls[(x, y)]));
            let grass = vec3(0.05, 0.10, 0.028).lerp(
                vec3(0.125, 0.16, 0.045),
                smoothstep(-0.9, 0.9, broad + 0.5 * middling.x),
            );
            let gravel = vec3(0.25, 0.22, 0.17) * (1.0 + 0.3 * fine.x + 0.15 * middling.x);
            let rock = vec3(0.21, 0.20, 0.185) * (1.0 + 0.25 * middling.x);
            let dampness =
                0.55 + 0.45 * smoothstep(0.0, 0.15, freeboard.max(1.0 - 4.0 * nearness[(x, y)]));
            let albedo =
                grass.lerp(gravel, is_shore).lerp(rock, is_rock) * (1.0 + 0.15 * fine.x) * dampness;

            let bumpy = slope + (0.10 + 0.2 * is_rock) * (middling.yz() + fine.yz());
            let normal = vec3(-bumpy.x, 1.0, -bumpy.y).normalize();
            let sunk = surroundings.iter().map(|(around, radius)| {
                (around[(x, y)] - height).max(0.0) / (*radius as f32 * texel)
            });
            let openness = (0.5 + 0.5 * normal.y) / (1.0 + 2.5 * sunk.sum::<f32>());
            albedo
                * (SUNLIGHT * normal.dot(SUN).max(0.0) * land.sunshine(at, height)
                    + SKYLIGHT * openness)
        });
        Ok(land)
    }

    /// How much of the sun reaches this height at a texel, from 0 to 1.
    pub(super) fn sunshine(&self, texel: DVec2, height: f32) -> f32 {
        let penumbra = 3.0 * self.grid.cell().x as f32;
        smoothstep(
            -penumbra,
            0.2 * penumbra,
            height - self.shadows.bilinear(texel),
        )
    }
}

fn shadows(heights: &Plane<f32>, texel: f32) -> Plane<f32> {
    let fall = texel * SUN.y / SUN.x.abs();
    let mut shadows = heights.map(|height| height - fall);
    for (x, y) in heights.cells().filter(|&(x, y)| x > 0 && y > 0) {
        shadows[(x, y)] = heights[(x - 1, y - 1)].max(shadows[(x - 1, y - 1)]) - fall;
    }
    shadows
}
