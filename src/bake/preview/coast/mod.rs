//! A coast, or open water with a wake, from the air.

mod boat;
mod land;

pub use boat::boats;
use glam::{DVec2, Vec2, Vec3, Vec3Swizzles, Vec4, Vec4Swizzles, vec3};
pub use land::Seaside;

use super::diorama::{ASPECT, Diorama, FOCAL};
use super::landscape::{Grain, SKYLIGHT, SUN, SUNLIGHT};
use super::{Animation, MOVING_SIDE, STILL_SIDE, clear_sky};
use crate::math::{Plane, smoothstep};
use crate::{Backend, Grid, Ocean, Result, Sea, Terrain};

/// The light that deep water sends back.
const DEEP: Vec3 = vec3(0.003, 0.036, 0.072);
/// How much of each colour is lost along the landscape's depth.
const ABSORPTION: Vec3 = vec3(2.2, 0.72, 0.62);

/// A frame for each of `times`.
pub(crate) fn film(
    ocean: &Ocean,
    terrain: Option<&Terrain>,
    window: &Grid,
    times: &[f64],
    seconds_per_frame: f64,
    drawn: &dyn Fn() -> Result<()>,
) -> Result<Animation> {
    let width = if times.len() > 1 {
        MOVING_SIDE
    } else {
        STILL_SIDE
    };
    let seaside = Seaside::new(ocean, terrain, window, width * 6 / 5)?;
    let viewpoint = seaside.viewpoint(FOCAL, ASPECT);
    let swing = seaside.swing();
    let scene = Diorama::new(seaside.land, Grain::new()?, viewpoint, width);
    let backdrop = scene.backdrop();
    let land = &scene.land;
    let smooth = ocean.without_waves_under(2.5 * land.grid.cell().x)?;
    let mut sea = Sea::new(&smooth, &Backend::cpu(), &land.grid)?;
    let level = ocean.level() as f32;

    let frame = |&time: &f64| {
        let surface = sea.frame(time)?;
        let heights = land.heights.like(|x, y| level + surface.at(x, y)[1]);
        // The border keeps to its place, over the cut.
        let shift = |(x, y): (usize, usize)| {
            let inside = x
                .min(heights.width - 1 - x)
                .min(y)
                .min(heights.height - 1 - y);
            Vec3::from_slice(surface.at(x, y)).xz() * (inside as f32 / 24.0).min(1.0)
        };
        let mut target = backdrop.clone();
        scene.draw_water(&mut target, &heights, &shift);
        for (corners, color) in boats(ocean, time)? {
            scene.draw_solid(&mut target, corners, color);
        }
        let water = Water {
            scene: &scene,
            level,
            swing,
            surface: heights.like(|x, y| Vec4::from_slice(&surface.at(x, y)[3..])),
            shifts: heights.like(|x, y| shift((x, y))),
        };
        let picture = scene.develop(&target, &|texel, height, view| {
            water.color(texel, height, view)
        });
        drawn().map(|()| picture)
    };
    Ok(Animation {
        frames: times.iter().map(frame).collect::<Result<_>>()?,
        seconds_per_frame,
    })
}

/// The sea's surface, on the land's texels. `shaders/view/coast.wgsl` has the same look.
struct Water<'a> {
    scene: &'a Diorama,
    /// The still water's height, and a typical crest's above that. In metres.
    level: f32,
    swing: f32,
    /// The normal, and then the foam.
    surface: Plane<Vec4>,
    /// How far the water has moved along the ground, in metres.
    shifts: Plane<Vec2>,
}

impl Water<'_> {
    fn color(&self, rest: DVec2, height: f32, view: Vec3) -> Vec3 {
        let Diorama { land, grain, .. } = self.scene;
        let metres = land.grid.cell().x as f32;
        let texel = rest + (self.shifts.bilinear(rest) / metres).as_dvec2();
        let surface = self.surface.bilinear(rest);
        // From the air, waves would look flat at their true slopes.
        let normal = (surface.xyz() * vec3(1.6, 1.0, 1.6)).normalize_or(Vec3::Y);
        let foam = surface.w;
        let depth = (height - land.heights.bilinear(texel)).max(0.0);

        let sunshine = land.sunshine(texel, height);
        let daylight = SUNLIGHT * normal.dot(SUN).max(0.0) * sunshine + SKYLIGHT;
        let bent = view.refract(normal, 0.75);
        let path = depth / (-bent.y).max(0.3);
        let bed = land
            .colors
            .bilinear(texel + (bent.xz() * path / metres).as_dvec2());
        let clarity = (-ABSORPTION * (depth + path) / land.depth).exp();
        // Bubbles turn it milky before it is white.
        let body = DEEP.lerp(vec3(0.08, 0.24, 0.25), smoothstep(0.0, 0.7, foam)) * daylight;
        // Crests are lighter than troughs, so that swell shows under any light.
        let relief = 1.0 + 0.55 * ((height - self.level) / self.swing).tanh();
        let below = (bed * clarity * (0.4 + 0.6 * normal.dot(SUN) / SUN.y)
            + body * (1.0 - clarity))
            * relief;

        let mirrored = view.reflect(normal);
        // Schlick's approximation, with more at its low end for the slopes that are too fine to draw.
        let fresnel = 0.04 + 0.96 * (1.0 - normal.dot(-view).clamp(0.05, 1.0)).powi(4);
        let glint = 16.0 * sunshine * mirrored.dot(SUN).max(0.0).powi(3000);
        let above = clear_sky(mirrored) + glint * SUNLIGHT;
        let water = below.lerp(above, fresnel * smoothstep(0.0, 0.02, depth / land.depth));

        let lace = 0.45 * grain.value(1.1 * rest) + 0.5 * grain.value(3.3 * rest + 77.0);
        let cover = smoothstep(0.1, 1.15, foam * (1.0 + lace));
        water.lerp(vec3(0.58, 0.61, 0.61) * (daylight + 0.2 * SKYLIGHT), cover)
    }
}
