//! Land under the sun, for a picture in perspective.

use glam::{DVec2, Vec2, Vec3, Vec3Swizzles, vec3};

use crate::math::{Plane, smoothstep};
use crate::{Backend, Grid, Noise, NoiseSpec, Result};

/// Toward the sun. It is along a diagonal of the texels, so that shadows take one sweep.
pub(super) const SUN: Vec3 = vec3(-0.47, 0.747, -0.47);
/// In linear light, on a surface that faces each.
pub(super) const SUNLIGHT: Vec3 = vec3(1.55, 1.42, 1.18);
pub(super) const SKYLIGHT: Vec3 = vec3(0.30, 0.38, 0.50);

/// Tiling noise with features about 8 texels wide: the value, from about −1 to 1, then its gradient.
pub(in crate::bake) struct Grain(Plane<Vec3>);

impl Grain {
    pub(in crate::bake) fn new() -> Result<Self> {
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

pub(in crate::bake) struct Landscape {
    /// Its texels are square.
    pub grid: Grid,
    /// In metres.
    pub heights: Plane<f32>,
    /// In linear light.
    pub colors: Plane<Vec3>,
    /// The same with no light on them, and darker in hollows.
    pub albedos: Plane<Vec3>,
    /// All that is under this height is in shadow.
    shadows: Plane<f32>,
    /// The height that its sides are cut down to.
    pub base: f32,
    /// The water's mean depth, in metres. It sets the scale of what is near the water.
    pub depth: f32,
}

/// What a texel's colour is chosen by.
pub(super) struct Texel {
    pub at: (usize, usize),
    /// In metres.
    pub height: f32,
    pub slope: Vec2,
    /// Noise at three scales.
    pub broad: f32,
    pub middling: Vec3,
    pub fine: Vec3,
}

impl Texel {
    pub(super) fn grass(&self) -> Vec3 {
        let dryness = smoothstep(-0.9, 0.9, self.broad + 0.5 * self.middling.x);
        vec3(0.05, 0.10, 0.028).lerp(vec3(0.125, 0.16, 0.045), dryness)
    }

    pub(super) fn rock(&self) -> Vec3 {
        vec3(0.21, 0.20, 0.185) * (1.0 + 0.25 * self.middling.x)
    }
}

impl Landscape {
    /// `material` gives a texel's albedo, and how rough it is.
    pub(super) fn new(
        grid: Grid,
        heights: Plane<f32>,
        depth: f32,
        grain: &Grain,
        material: &(dyn Fn(&Texel) -> (Vec3, f32) + Sync),
    ) -> Self {
        let side = heights.width.max(heights.height);
        let texel = grid.cell().x as f32;
        let surroundings =
            [side / 200 + 1, side / 40 + 1].map(|radius| (heights.blurred(radius), radius));
        let mut land = Self {
            grid,
            colors: heights.zeros(),
            albedos: heights.zeros(),
            shadows: shadows(&heights, texel),
            base: heights.range()[0] - 0.02 * grid.extent().xy().max_element() as f32,
            heights,
            depth,
        };
        let colors = land.heights.like(|x, y| {
            let at = DVec2::new(x as f64, y as f64) + 0.5;
            // Patches keep their size on the ground, however many texels there are.
            let place = at * 1024.0 / side as f64;
            let here = Texel {
                at: (x, y),
                height: land.heights[(x, y)],
                slope: land.heights.gradient((x, y)) / texel,
                broad: grain.value(place / 9.0),
                middling: grain.at(place.perp() / 1.3),
                fine: grain.at(place * 3.1),
            };
            let (albedo, roughness) = material(&here);
            let bumpy = here.slope + roughness * (here.middling.yz() + here.fine.yz());
            let normal = vec3(-bumpy.x, 1.0, -bumpy.y).normalize();
            let sunk = surroundings.iter().map(|(around, radius)| {
                (around[(x, y)] - here.height).max(0.0) / (*radius as f32 * texel)
            });
            let openness = (0.5 + 0.5 * normal.y) / (1.0 + 2.5 * sunk.sum::<f32>());
            let light = SUNLIGHT * normal.dot(SUN).max(0.0) * land.sunshine(at, here.height)
                + SKYLIGHT * openness;
            [albedo * light, albedo * openness.sqrt()]
        });
        land.colors = colors.map(|[lit, _]| lit);
        land.albedos = colors.map(|[_, unlit]| unlit);
        land
    }

    /// In metres, at a point of the ground.
    pub(in crate::bake) fn height_at(&self, point: DVec2) -> f32 {
        self.heights.bilinear(self.grid.cells(point))
    }

    /// The height and then the colour of each texel.
    pub(super) fn to_field(&self) -> crate::Field {
        let texels = self
            .heights
            .like(|x, y| (self.heights[(x, y)], self.colors[(x, y)]));
        texels.to_field(|(height, color)| [height, color.x, color.y, color.z])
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
