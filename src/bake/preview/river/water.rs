//! A river's surface, lit. `shaders/view/river.wgsl` has the same look.

use glam::{DVec2, Vec2, Vec3, Vec3Swizzles, vec3};

use crate::bake::preview::clear_sky;
use crate::bake::preview::diorama::BODY;
use crate::bake::preview::landscape::{Grain, Landscape, SKYLIGHT, SUN, SUNLIGHT};
use crate::math::{Plane, smoothstep};
use crate::{Result, RiverMap};

/// How much of each colour is lost along the mean depth.
const ABSORPTION: Vec3 = vec3(1.35, 0.58, 0.52);

pub(super) struct Water<'a> {
    /// On the land's texels. It is NaN away from the water.
    pub heights: Plane<f32>,
    map: &'a RiverMap,
    land: &'a Landscape,
    grain: &'a Grain,
    /// On the river's cells: the velocity and then the foam, and the normal.
    motion: Plane<Vec3>,
    normals: Plane<Vec3>,
    /// The ripples' cycle, in seconds, and how many have passed.
    cycle: f32,
    cycles: f32,
}

impl<'a> Water<'a> {
    pub(super) fn new(
        map: &'a RiverMap,
        land: &'a Landscape,
        grain: &'a Grain,
        time: f64,
        cycle: f64,
    ) -> Result<Self> {
        let film = map.film() as f32;
        let surface = map.surface()?;
        let is_wet = map.plane(|sample| sample.depth > film);
        let is_near = is_wet.like(|x, y| f32::from(is_wet.is_near((x, y))));
        let heights = land.heights.like(|x, y| {
            let point = land.grid.center(x, y);
            if is_near.bilinear(map.grid().cells(point)) > 0.0 {
                surface.height_at(point) as f32
            } else {
                f32::NAN
            }
        });
        let normals = map.normals();
        Ok(Self {
            heights,
            map,
            land,
            grain,
            motion: map.plane(|sample| sample.velocity.extend(sample.foam)),
            normals: is_wet.like(|x, y| Vec3::from_slice(normals.at(x, y))),
            cycle: cycle as f32,
            cycles: (time / cycle) as f32,
        })
    }

    /// Noise that the current carries, in two phases (Vlachos, 2010), and draws out into streaks.
    /// `place` and `travel` are in the grain's texels.
    fn ripples(&self, place: DVec2, travel: Vec2) -> Vec3 {
        const TAPS: [f32; 3] = [-1.0, 0.0, 1.0];
        let stagger = 0.5 * self.grain.value(place / 7.0);
        let streak = (0.06 * travel).clamp_length_max(3.5);
        let mut sum = Vec3::ZERO;
        let mut weights = Vec2::ZERO;
        for phase in 0..2 {
            let age = (self.cycles + stagger + 0.5 * phase as f32).rem_euclid(1.0);
            let start = place + 200.0 * phase as f64 - (travel * (age - 0.5)).as_dvec2();
            weights[phase] = 1.0 - (2.0 * age - 1.0).abs();
            let taps = TAPS.map(|tap| self.grain.at(start + (tap * streak).as_dvec2()));
            sum += weights[phase] * taps.iter().sum::<Vec3>() / 2.4;
        }
        // Dividing keeps the contrast steady through the cross-fade.
        sum / weights.length()
    }

    /// The light from the surface at `height` over a texel of the land, toward an eye that looks along
    /// `view`.
    pub(super) fn color(&self, texel: DVec2, height: f32, view: Vec3) -> Vec3 {
        let land = self.land;
        let metres = land.grid.cell().x as f32;
        let cell = self.map.grid().cells(land.grid.ground(texel));
        let motion = self.motion.bilinear(cell);
        let (velocity, foam) = (motion.xy(), motion.z);
        let depth = (height - land.heights.bilinear(texel)).max(0.0);

        // The grain's texels in a metre. A ripple is about half the depth long, and always shows.
        let fineness = 1.0 / (land.depth / 16.0).max(0.6 * metres);
        let place = texel * f64::from(metres * fineness);
        let travel = (0.5 * self.cycle * fineness * velocity).clamp_length_max(48.0);
        let ripples = self.ripples(place, travel);
        let froude = velocity.length() / (9.81 * land.depth).sqrt();
        let tilt = (0.035 + 0.16 * froude.min(1.0)) * ripples.yz();
        let normal = (self.normals.bilinear(cell) - vec3(tilt.x, 0.0, tilt.y)).normalize();

        let sunshine = land.sunshine(texel, height);
        let daylight = SUNLIGHT * SUN.y * sunshine + SKYLIGHT;
        let bent = view.refract(normal, 0.75);
        let path = depth / (-bent.y).max(0.3);
        let bed = land
            .colors
            .bilinear(texel + (bent.xz() * path / metres).as_dvec2());
        // From so far that a texel is wider than the water is deep, a stream must show by its colour.
        let visibility = land.depth * (land.depth / (4.0 * metres)).clamp(0.02, 1.0);
        let clarity = (-ABSORPTION * (depth + path) / visibility).exp();
        // Bubbles turn it milky before it is white.
        let body = BODY.lerp(vec3(0.08, 0.21, 0.21), smoothstep(0.0, 0.6, foam)) * daylight;
        let below = bed * clarity + body * (1.0 - clarity);

        let mirrored = view.reflect(normal);
        // Schlick's approximation, with more at its low end for the slopes that are too fine to draw.
        let fresnel = 0.06 + 0.94 * (1.0 - normal.dot(-view).clamp(0.05, 1.0)).powi(4);
        let glint = 30.0 * sunshine * mirrored.dot(SUN).max(0.0).powi(400);
        let above = self.reflection(texel, height, mirrored) + glint * SUNLIGHT;
        let water = below.lerp(above, fresnel * smoothstep(0.0, 0.05, depth / visibility));

        let lace = self.ripples(2.9 * place + 77.0, 1.8 * travel).x;
        let cover = smoothstep(0.18, 1.05, foam * (1.0 + 0.4 * ripples.x + 0.55 * lace));
        let lit = SUNLIGHT * normal.dot(SUN).max(0.0) * sunshine + 1.2 * SKYLIGHT;
        water.lerp(vec3(0.58, 0.61, 0.61) * lit, cover)
    }

    /// The land or the sky along a ray.
    fn reflection(&self, texel: DVec2, height: f32, ray: Vec3) -> Vec3 {
        let land = self.land;
        let metres = land.grid.cell().x as f32;
        let size = land.grid.size().xy().as_dvec2();
        let distances = std::iter::successors(Some(2.0), |distance| Some(1.5 * distance));
        let places = distances
            .take(14)
            .map(|it| (it, texel + (it * ray.xz()).as_dvec2()));
        let mut inside =
            places.take_while(|(_, at)| at.cmpgt(DVec2::ZERO).all() && at.cmplt(size).all());
        let hit = inside.find(|&(distance, at)| {
            land.heights.nearest(at) > height + distance * metres * ray.y.max(0.02)
        });
        hit.map_or(1.3 * clear_sky(ray), |(_, at)| land.colors.nearest(at))
    }
}
