//! A scene from straight above, drawn by the CPU, for a browser with no WebGPU.

use eddyline::bake::Subject;
use eddyline::bake::preview::{Seaside, valley};
use eddyline::{
    Backend, Companion, Emitter, Field, FlowMap, Grid, ParticleSpec, Particles, Region, Result,
    River, RiverMap, Sea,
};
use glam::{DVec2, UVec2, Vec3, Vec3Swizzles, Vec4, Vec4Swizzles, vec3};
use wasm_bindgen::prelude::*;

use super::draft::{LAND_SIDE, follow_river};
use super::viewport::projected;
use crate::drawing::model::Model;
use crate::drawing::noise::signed_noise;
use crate::drawing::overlay::{Overlay, RAMP};
use crate::drawing::painter::Shot;

/// Pixels along the longer side.
const SIDE: usize = 640;
/// In sRGB.
const DEEP: Vec3 = vec3(0.05, 0.25, 0.40);
const SWIFT: Vec3 = vec3(0.10, 0.45, 0.56);
const LAND: Vec3 = vec3(0.62, 0.66, 0.47);
const NIGHT: Vec3 = vec3(0.02, 0.06, 0.14);
const SUN: Vec3 = vec3(-0.57, 0.59, -0.57);

#[wasm_bindgen(getter_with_clone)]
pub struct PlanPicture {
    pub width: u32,
    pub rgba: Vec<u8>,
    /// Where it goes in the frame, in pixels: left, top, width and height.
    pub bounds: Vec<f32>,
}

/// What a pixel shows. Lengths are in metres.
#[derive(Clone, Copy, Default)]
struct Texel {
    land: Vec3,
    height: f32,
    /// From 0 to 1.
    wetness: f32,
    depth: f32,
    speed: f32,
    foam: f32,
    /// The light on the water, less that on level water.
    shine: f32,
}

pub struct Plan {
    pixels: Grid,
    still: Vec<Texel>,
    sea: Option<Sea>,
    river: Option<River>,
    /// At time zero, and now.
    particles: Option<[Particles; 2]>,
}

impl Plan {
    pub fn new(model: &Model) -> Result<Self> {
        let mut plan = Self::of_land(model, SIDE)?;
        plan.river = model.river.clone();
        // A steady river would look still with nothing on it. A dry one has no current.
        let current = || {
            let water = model.water.as_ref()?;
            water.flow(&Default::default(), 0, &Backend::cpu()).ok()
        };
        if let Some(flow) = &model.flow.clone().or_else(current) {
            let tracers = Emitter::stream(Region::Everywhere, 600.0, 4.0);
            let spec = model.particles.clone();
            let spec = spec.unwrap_or(ParticleSpec::default().with_emitter(tracers));
            let start = Particles::new(&spec, flow, model.ocean.as_ref(), &Backend::cpu())?;
            plan.particles = Some([start.clone(), start]);
        }
        Ok(plan)
    }

    /// With all that has no state.
    fn of_land(model: &Model, side: usize) -> Result<Self> {
        let ground = model.ground();
        let terrain = model.terrain.as_ref();
        let land = match (&model.water, &model.ocean) {
            (Some(water), _) => Some(valley(terrain, water, side)?),
            (None, Some(ocean)) => Some(Seaside::new(ocean, terrain, &ground, side)?.texels()),
            (None, None) => None,
        };
        let extent = ground.extent().xy();
        let size = (extent / extent.max_element() * side as f64)
            .round()
            .as_uvec2();
        let pixels = Grid::new(size.max(UVec2::ONE), ground.origin().xy(), extent)?;
        let texel = |index: usize| match &land {
            Some(land) => {
                let texel = Vec4::from_slice(&land.values()[4 * index..]);
                Texel {
                    height: texel.x,
                    land: texel.yzw().powf(1.0 / 2.2),
                    ..Texel::default()
                }
            }
            None => Texel {
                land: match terrain {
                    Some(it) => LAND * light(it.normal_at(center(&pixels, index)).as_vec3()),
                    None if model.is_flat() => LAND,
                    None => NIGHT,
                },
                ..Texel::default()
            },
        };
        let count = pixels.size().element_product() as usize;
        let mut plan = Self {
            pixels,
            still: (0..count).map(texel).collect(),
            sea: None,
            river: None,
            particles: None,
        };
        if let Some(ocean) = &model.ocean {
            let smooth = ocean.without_waves_under(2.5 * pixels.cell().x)?;
            plan.sea = Some(Sea::new(&smooth, &Backend::cpu(), &pixels)?);
        }
        match &model.water {
            Some(mean) if model.river.is_none() => add_river(&mut plan.still, &pixels, mean)?,
            _ if model.is_flat() => plan.add_flow(model)?,
            _ => {}
        }
        Ok(plan)
    }

    fn add_flow(&mut self, model: &Model) -> Result<()> {
        let Some(flow) = &model.flow else {
            return Ok(());
        };
        let map = FlowMap::bake(flow, &Backend::cpu(), 0.0)?;
        // A terrain is any field, looked up between its cells.
        let smooth = |which| eddyline::Terrain::new(&map.companion(which)?.into(), flow.grid());
        let shore = smooth(Companion::ShoreDistance)?;
        let speed = smooth(Companion::Speed)?;
        let foam = smooth(Companion::Foam)?;
        let standing = model.standing_water()?;
        for (index, texel) in self.still.iter_mut().enumerate() {
            let point = center(&self.pixels, index);
            let inside = shore.height_at(point) / self.pixels.cell().x;
            texel.wetness = (0.5 + inside as f32).clamp(0.0, 1.0);
            texel.speed = speed.height_at(point) as f32;
            texel.foam = foam.height_at(point) as f32;
            if let Some((bed, level)) = &standing {
                texel.depth = (level - bed.height_at(point)) as f32;
            }
        }
        Ok(())
    }

    /// Takes a draft's change, with the river and the particles running on.
    pub fn follow(&mut self, last: &Model, next: &Model) -> Result<()> {
        let mut plan = Self::of_land(next, LAND_SIDE)?;
        if let Some(river) = &mut self.river {
            follow_river(river, &last.recipe, &next.recipe)?;
        }
        if let Some((both, flow)) = self.particles.as_mut().zip(next.flow.as_ref()) {
            both.iter_mut().try_for_each(|it| it.set_flow(flow))?;
        }
        plan.river = self.river.take();
        plan.particles = self.particles.take();
        *self = plan;
        Ok(())
    }

    /// The river, as it was last drawn.
    pub fn water(&self) -> Result<Option<RiverMap>> {
        self.river.as_ref().map(River::snapshot).transpose()
    }

    pub fn draw(&mut self, model: &Model, shot: Shot) -> Result<PlanPicture> {
        let mut texels = self.still.clone();
        if let Some((river, start)) = self.river.as_mut().zip(model.river.as_ref()) {
            if shot.time < river.time() {
                *river = start.clone();
            }
            river.advance_to(shot.time)?;
            add_river(&mut texels, &self.pixels, &river.snapshot()?)?;
        }
        if let Some((sea, ocean)) = self.sea.as_mut().zip(model.ocean.as_ref()) {
            add_sea(
                &mut texels,
                sea.frame(shot.time)?,
                ocean.level() as f32,
                model,
            );
        }
        let mut colors: Vec<_> = match model.subject {
            Subject::Noise if !model.is_bare => self.noise(model, shot.time)?,
            _ => texels
                .iter()
                .map(|it| color(it, model, shot.overlay))
                .collect(),
        };
        self.add_particles(&mut colors, shot.time)?;

        let size = UVec2::from(shot.size).as_vec2();
        let half = (self.pixels.extent().xy() / 2.0)
            .as_vec2()
            .extend(0.0)
            .xzy();
        let [first, last] =
            [-half, half].map(|it| projected(&shot.camera, size, it).unwrap_or_default());
        let bytes = |color: &Vec3| color.extend(1.0).to_array().map(|it| (255.0 * it) as u8);
        Ok(PlanPicture {
            width: self.pixels.size().x,
            rgba: colors.iter().flat_map(bytes).collect(),
            bounds: [first.to_array(), (last - first).to_array()].concat(),
        })
    }

    /// A volume's is the slice at its front.
    fn noise(&self, model: &Model, time: f64) -> Result<Vec<Vec3>> {
        let grid = &model.recipe.grid;
        let slice = if model.is_volume() {
            Grid::volume(
                self.pixels.size(),
                grid.origin(),
                grid.extent().with_z(grid.cell().z),
            )?
        } else {
            self.pixels
        };
        let noise = signed_noise(&model.recipe)?
            .at_time(time)?
            .without_gradient();
        let values = noise.sample(&Backend::cpu(), &slice)?;
        Ok(values
            .samples()
            .map(|it| Vec3::splat(0.5 + 0.5 * it[0]))
            .collect())
    }

    fn add_particles(&mut self, colors: &mut [Vec3], time: f64) -> Result<()> {
        let Some([start, now]) = &mut self.particles else {
            return Ok(());
        };
        // A run cannot go back, but it replays exactly.
        if now.advance_to(time).is_err() {
            *now = start.clone();
            now.advance_to(time)?;
        }
        let size = self.pixels.size().xy();
        for particle in now.living()? {
            let place = if now.dimensions() == 2 {
                particle.position.xy()
            } else {
                particle.position.xz()
            };
            let pixel = (place.as_dvec2() - self.pixels.origin().xy()) / self.pixels.cell().xy();
            let radius = (f64::from(particle.size) / self.pixels.cell().x / 2.0).clamp(0.5, 3.0);
            let [low, high] =
                [pixel - radius, pixel + radius].map(|it| it.round().as_uvec2().min(size));
            for index in (low.y..high.y).flat_map(|y| (low.x..high.x).map(move |x| y * size.x + x))
            {
                let under = &mut colors[index as usize];
                *under = under.lerp(particle.color.xyz(), 0.7 * particle.color.w);
            }
        }
        Ok(())
    }
}

fn center(pixels: &Grid, index: usize) -> DVec2 {
    let width = pixels.size().x as usize;
    let cell = DVec2::new((index % width) as f64, (index / width) as f64);
    pixels.origin().xy() + (cell + 0.5) * pixels.cell().xy()
}

/// As a share of that on level ground.
fn light(normal: Vec3) -> f32 {
    (1.0 + normal.dot(SUN)) / (1.0 + SUN.y)
}

fn add_river(texels: &mut [Texel], pixels: &Grid, river: &RiverMap) -> Result<()> {
    let visibility = river.mean_depth().max(1e-6) as f32 / 3.0;
    for (index, texel) in texels.iter_mut().enumerate() {
        let water = river.water_at(center(pixels, index))?;
        texel.depth = water.depth;
        texel.wetness = water.depth / (water.depth + visibility);
        texel.speed = water.velocity.length();
        texel.foam = water.foam;
    }
    Ok(())
}

fn add_sea(texels: &mut [Texel], surface: &Field, level: f32, model: &Model) {
    let visibility = model.full_scales.depth.map_or(1e-6, |depth| depth / 6.0);
    for (texel, water) in texels.iter_mut().zip(surface.samples()) {
        texel.depth = (level + water[1] - texel.height).max(0.0);
        texel.wetness = texel.depth / (texel.depth + visibility);
        texel.shine = 2.5 * (light(Vec3::from_slice(&water[3..])) - 1.0);
        texel.foam = water[6];
    }
}

fn color(texel: &Texel, model: &Model, overlay: Overlay) -> Vec3 {
    let Texel {
        land,
        wetness,
        depth,
        speed,
        ..
    } = *texel;
    let edge = (8.0 * wetness).min(1.0);
    if let Some(full_scale) = model.full_scales.of(overlay) {
        let value = if overlay == Overlay::Depth {
            depth
        } else {
            speed
        };
        let along = 4.0 * (value / full_scale).clamp(0.0, 1.0);
        let stop = (along as usize).min(3);
        return land.lerp(RAMP[stop].lerp(RAMP[stop + 1], along - stop as f32), edge);
    }
    let swiftness = model
        .full_scales
        .speed
        .map_or(0.3, |full| (speed / full).min(1.0).sqrt());
    let water = land.lerp(DEEP.lerp(SWIFT, swiftness), wetness) * (1.0 + texel.shine * edge);
    water.lerp(Vec3::splat(0.96), 0.8 * edge * texel.foam.min(1.0))
}
