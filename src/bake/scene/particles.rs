//! A scene's particles, and what they ride and land on.

use glam::{DVec3, Vec3Swizzles, dvec3};

use super::{Body, BodyKind, Model};
use crate::bake::preview::{particle_bounds, tracer_sheet};
use crate::math::{Box3, Easing, Plane};
use crate::{
    Emitter, Field, Flow, Grid, Obstacle, Ocean, OverLife, ParticleSpec, Result, Splash, Terrain,
};

/// Texels along the longer side of the floor.
const FLOOR_SIDE: u32 = 512;
/// The floor's height where there is none, in metres.
const NO_FLOOR: f64 = -1e7;
/// When a stream with no lifetime and no duration stops, in seconds.
const STREAMS_END: f64 = 30.0;
/// The camera frames where they go in this many seconds.
const FRAMED_SECONDS: f64 = 8.0;

/// What [`Particles::new`](crate::Particles::new) takes, and the floor under it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ParticleField {
    /// The recipe's particles, or tracers for a volume that has none.
    pub spec: ParticleSpec,
    /// What they ride.
    pub flow: Flow,
    /// The sea, if they need one.
    pub ocean: Option<Ocean>,
    /// Over the grid's ground: the height that they stop at or, with no height of their own, lie at. Then 0
    /// for ground, 1 for water that they float on, or 2 for water that ends them.
    pub floor: Field,
}

impl ParticleField {
    pub(super) fn new(
        spec: Option<&ParticleSpec>,
        flow: &Flow,
        ocean: Option<&Ocean>,
        terrain: Option<&Terrain>,
        bodies: &[Body],
        notes: &mut Vec<String>,
    ) -> Result<Self> {
        let given = spec.cloned().unwrap_or_else(|| tracers(flow));
        let spec = given.ending_by(STREAMS_END);
        if spec != given {
            notes.push(format!(
                "a stream of particles with no lifetime and no duration stops after {STREAMS_END} s"
            ));
        }
        let is_flat = spec.dimensions(flow.grid()) == 2;
        let terrain = terrain.filter(|_| is_flat || spec.meets_terrain(flow.grid()));
        let ground = flow.grid().footprint();
        let size = ground
            .coarsened(FLOOR_SIDE)
            .size()
            .xy()
            .max(glam::UVec2::splat(2));
        let texels = Grid::new(size, ground.origin().xy(), ground.extent().xy())?;
        let floor = Plane::from_fn(texels.width(), texels.height(), false, |x, y| {
            let point = texels.center(x, y);
            let solid = terrain
                .map(|it| it.height_at(point))
                .into_iter()
                .chain(spec.ground);
            let none = if is_flat && bodies.is_empty() {
                0.0
            } else {
                NO_FLOOR
            };
            let solid = [solid.reduce(f64::max).unwrap_or(none) as f32, 0.0];
            let water = bodies.iter().filter_map(|body| {
                let splash = match body.kind {
                    _ if is_flat => Splash::Float,
                    BodyKind::Sea(_) => spec.ocean,
                    BodyKind::River(..) => spec.river,
                    BodyKind::Flow => Splash::None,
                };
                let code = if splash == Splash::Kill { 2.0 } else { 1.0 };
                (splash != Splash::None).then(|| [body.level_at(point), code])
            });
            water.fold(solid, |top, next| if next[0] > top[0] { next } else { top })
        });
        Ok(Self {
            ocean: ocean.filter(|_| spec.needs_ocean()).cloned(),
            spec,
            flow: flow.clone(),
            floor: floor.to_field(|texel| texel),
        })
    }

    /// Whether they have no height, and so are on the ground's x and y.
    pub fn is_flat(&self) -> bool {
        self.spec.dimensions(self.flow.grid()) == 2
    }

    /// The corners of the box that nearly all of them keep to, on the world's axes.
    pub(super) fn bounds(&self) -> Result<[DVec3; 2]> {
        let corners = particle_bounds(&self.spec, &self.flow, self.ocean.as_ref(), FRAMED_SECONDS)?;
        Ok(corners.map(|corner| if self.is_flat() { corner.xzy() } else { corner }))
    }

    /// The flow's solids, and a slab for the ground.
    pub(super) fn solids(&self, origin: DVec3) -> Result<Option<Model>> {
        let grid = self.flow.grid().footprint();
        let mut solids = self.flow.solids();
        solids.extend(self.spec.ground.map(|height| {
            let low = grid.origin();
            let high = low + grid.extent();
            let underside = height - grid.extent().max_element() / 100.0;
            Obstacle::Box(Box3::new(
                dvec3(low.x, underside, low.y),
                dvec3(high.x, height, high.y),
            ))
        }));
        (!solids.is_empty())
            .then(|| Model::of_solids(&solids, origin))
            .transpose()
    }
}

/// A stream all over a volume, which shows its eddies.
fn tracers(flow: &Flow) -> ParticleSpec {
    const COUNT: f64 = 20_000.0;
    let (sheet, seconds) = tracer_sheet(flow, flow.grid());
    let lifetime = seconds.clamp(1.0, 20.0);
    let [first, last] = [[0.55, 0.85, 1.0, 0.9], [1.0, 0.8, 0.5, 0.0]];
    let emitter = Emitter {
        size: OverLife::steady(2.0 * sheet.size.from),
        color: OverLife::new(first, last, Easing::InQuad).into(),
        ..Emitter::stream(sheet.region, COUNT / lifetime, lifetime)
    };
    ParticleSpec {
        emitter: vec![emitter],
        ..ParticleSpec::default()
    }
}
