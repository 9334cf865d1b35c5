//! A recipe laid out for any engine to draw: land, water, particles, a camera and a light.
//!
//! `Baker::export` writes one as an engine's files. A plug-in can build on one directly.

mod land;
mod look;
mod model;
mod particles;
mod sea;
mod setting;
mod water;

use glam::{DVec3, Vec3Swizzles};

pub use self::land::Land;
pub use self::look::{Look, WATER_WGSL, ripples};
pub use self::model::Model;
pub use self::particles::ParticleField;
pub use self::setting::{Camera, Daylight};
pub use self::water::{Body, BodyKind};
use super::preview::{self, Seaside, Viewpoint};
use super::{Subject, unused};
use crate::{Backend, Mesh, Recipe, Result, check};

/// Texels along the longer side of the land.
const LAND_SIDE: usize = 1280;

/// All that an engine draws of a recipe. Places are in metres from its origin, with y up.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Scene {
    /// The place in the recipe's world that the engine has at zero. It is zero too, unless the grid is
    /// kilometres out, and then it is in whole metres.
    pub origin: DVec3,
    /// The terrain or the banks.
    pub land: Option<Land>,
    /// A volume's obstacles, and the particles' ground.
    pub solids: Option<Model>,
    /// A flow or a river, and then a sea.
    pub bodies: Vec<Body>,
    /// The particles, and what they ride.
    pub particles: Option<ParticleField>,
    /// A good view of it.
    pub camera: Camera,
    /// The sun and the sky.
    pub daylight: Daylight,
    /// What the recipe's author should know.
    pub notes: Vec<String>,
}

impl Scene {
    /// The most triangles that a water's mesh has, unless another number is given.
    pub const DEFAULT_TRIANGLES: u32 = 500_000;

    /// Solves and lays out `parts` of `recipe` or, if that is empty, those that it has a table for. A flow
    /// in a volume is shown by its particles, or by tracers if it has none.
    ///
    /// # Errors
    /// If the recipe is unusable, or has no water and no particles.
    pub fn new(recipe: &Recipe, parts: &[Subject], max_triangles: u32) -> Result<Self> {
        check::within("request.triangles", max_triangles, 2..=1 << 24)?;
        let parts = chosen(recipe, parts)?;
        recipe.locate(Self::of_parts(recipe, &parts, max_triangles as usize))
    }

    fn of_parts(recipe: &Recipe, parts: &[Subject], max_triangles: usize) -> Result<Self> {
        let has = |part| parts.contains(&part);
        let cpu = Backend::cpu();
        let ground = recipe.grid.footprint();
        let is_volume = recipe.grid.dimensions() == 3;
        let origin = Mesh::origin_for(ground.origin()).round().xzy();
        let terrain = recipe.build_terrain()?;
        let terrain = terrain.as_ref();
        let mut notes = unused::of_parts(recipe, parts);

        let rides_river = recipe.has("river") && (has(Subject::Flow) || has(Subject::Particles));
        let river = (has(Subject::River) || rides_river).then(|| recipe.build_river(&cpu));
        let river = river.transpose()?;
        let mean = river.clone().map(|mut river| river.mean()).transpose()?;
        let flow = match &mean {
            Some(mean) => Some(recipe.flow_on(mean, &cpu)?),
            None if has(Subject::Flow) || has(Subject::Particles) => {
                Some(recipe.flow_to_draw(&cpu)?)
            }
            None => None,
        };
        let has_sea =
            has(Subject::Ocean) || (has(Subject::Particles) && recipe.particles.needs_ocean());
        let ocean = has_sea.then(|| recipe.ocean_under_grid()).transpose()?;
        notes.extend(river.iter().flat_map(|it| it.notes()).cloned());
        notes.extend(flow.iter().flat_map(|it| it.notes()).cloned());
        notes.extend(ocean.iter().flat_map(|it| it.notes()).cloned());

        let mut bodies = Vec::new();
        let mut landscape = None;
        let mut viewpoint = None;
        let surface_flow = flow.as_ref().filter(|_| has(Subject::Flow) && !is_volume);
        if let Some(ocean) = &ocean {
            let has_walls = ocean
                .layers()
                .coast
                .as_ref()
                .is_some_and(|it| !it.obstacles.is_empty());
            let seaside = Seaside::new(ocean, terrain, &ground, LAND_SIDE)?;
            let has_land = terrain.is_some() || has_walls;
            viewpoint = Some(match has_land || !ocean.layers().wake.is_empty() {
                true => seaside.viewpoint(preview::FOCAL, preview::ASPECT),
                false => setting::over_open_water(&ground, ocean.level()),
            });
            landscape = has_land.then_some(seaside.land);
        }
        if let (Some(river), Some(mean), Some(flow)) = (river, &mean, &flow) {
            let land = match landscape.take() {
                Some(seaside) => seaside,
                None => preview::river::landscape(
                    terrain,
                    mean,
                    &ground,
                    LAND_SIDE,
                    &preview::Grain::new()?,
                )?,
            };
            let terrain = terrain.unwrap_or(mean.ground());
            viewpoint.get_or_insert_with(|| {
                Viewpoint::of(terrain, mean, &ground, preview::FOCAL, preview::ASPECT)
            });
            bodies.push(Body::river(
                river,
                mean,
                flow,
                &land,
                origin,
                max_triangles,
            )?);
            landscape = Some(land);
        } else if let Some(flow) = surface_flow.filter(|_| ocean.is_none()) {
            let (land, levels) = preview::banks(flow, terrain, LAND_SIDE)?;
            viewpoint = Some(setting::over_land(&land));
            bodies.push(Body::flow(flow, &land, &levels, origin, max_triangles)?);
            landscape = Some(land);
        }
        if let Some(ocean) = &ocean {
            let lattice = sea::lattice(ocean, &ground, max_triangles, &mut notes)?;
            let current = surface_flow.filter(|_| mean.is_none());
            bodies.push(Body::sea(
                ocean,
                &lattice,
                current,
                landscape.as_ref(),
                origin,
            )?);
        }
        if let Some(terrain) = terrain.filter(|_| landscape.is_none()) {
            landscape = Some(preview::dry_land(terrain, LAND_SIDE)?);
        }

        let has_particles = has(Subject::Particles) || (has(Subject::Flow) && is_volume);
        let particles = flow.as_ref().filter(|_| has_particles).map(|flow| {
            let spec = has(Subject::Particles).then_some(&recipe.particles);
            ParticleField::new(spec, flow, ocean.as_ref(), terrain, &bodies, &mut notes)
        });
        let particles = particles.transpose()?;
        let viewpoint = match (viewpoint, &particles) {
            (Some(viewpoint), _) => viewpoint,
            (None, Some(particles)) => setting::around(particles.bounds()?),
            (None, None) => unreachable!("every part has water or particles"),
        };
        Ok(Self {
            origin,
            solids: particles
                .as_ref()
                .map(|it| it.solids(origin))
                .transpose()?
                .flatten(),
            camera: Camera::new(&viewpoint, &ground, origin),
            daylight: Daylight::new(&viewpoint, landscape.is_some() || !bodies.is_empty()),
            land: landscape.map(|it| Land::new(&it, origin)).transpose()?,
            bodies,
            particles,
            notes,
        })
    }
}

/// `parts` or, if there are none, what the recipe has to show.
fn chosen(recipe: &Recipe, parts: &[Subject]) -> Result<Vec<Subject>> {
    const NOISE: &str =
        "bake noise with `eddyline noise`, or get its functions with `eddyline shader`";
    check::that(
        !parts.contains(&Subject::Noise),
        "request.parts",
        format_args!("can have flow, river, ocean and particles; {NOISE}"),
    )?;
    if !parts.is_empty() {
        return Ok(parts.to_vec());
    }
    let has_particles = recipe.has("particles") && !recipe.particles.emitter.is_empty();
    // With a coast, obstacles are its walls.
    let has_walls = recipe.has("obstacle") && recipe.ocean.coast.is_none();
    let is_wind = has_particles && recipe.particles.dimensions(&recipe.grid) == 3;
    let has_flow = has_walls || (recipe.has("flow") && (!is_wind || recipe.has("ocean")));
    let parts: Vec<_> = [
        (has_flow, Subject::Flow),
        (recipe.has("river"), Subject::River),
        (recipe.has("ocean"), Subject::Ocean),
        (has_particles, Subject::Particles),
    ]
    .into_iter()
    .filter_map(|(is_there, part)| is_there.then_some(part))
    .collect();
    check::that(
        !parts.is_empty(),
        "recipe",
        format_args!(
            "has no [flow], [river], [ocean] or [[particles.emitter]] to make a scene of; {NOISE}"
        ),
    )?;
    Ok(parts)
}
