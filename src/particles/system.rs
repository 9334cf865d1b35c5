//! The checked parameters that all three forms read.

use glam::DVec3;

use super::schedule::MAX_PARTICLES;
use super::source::Source;
use super::space::Space;
use super::{Bounds, Integrator, Motion, ParticleSpec, Splash, Vector};
use crate::math::hash::{CounterRng, Key, Stream};
use crate::{Error, Flow, Ocean, Raster, Result, Terrain, check};

/// A step stops short after this many contacts and near misses, and never passes through anything.
const MAX_EVENTS: u32 = 48;
/// On terrain or a mesh, each half cell that it slides over takes two.
const MAX_EVENTS_IF_UNEVEN: u32 = 192;
/// A bounce lower than this, in metres, is a rest.
pub(super) const MIN_BOUNCE_HEIGHT: f64 = 1e-4;
/// Friction holds a particle that is slower than this, in m/s.
pub(super) const STILL: f64 = 1e-5;
/// A share of a length or a speed that is safely above `f32` rounding.
pub(super) const ROUNDING: f64 = 1e-5;

/// One stage of a Runge-Kutta method. It samples the flow some half steps ahead, along the last
/// stage's velocity.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Stage {
    pub halves: usize,
    /// Its share of the flow that moves the position, and of that which changes the velocity.
    pub weights: [f32; 2],
}

#[derive(Clone, Debug)]
pub(super) struct System {
    pub flow: Flow,
    /// The ocean, if it is needed, with the height that no wave passes.
    pub ocean: Option<(Ocean, f64)>,
    pub space: Space,
    pub step: f64,
    pub is_inertial: bool,
    pub integrator: Integrator,
    /// The integrator's stages. There are none if the flow plays no part.
    pub stages: Vec<Stage>,
    pub bounds: Bounds,
    pub gravity: DVec3,
    pub drag: f64,
    pub max_speed: f64,
    pub ground: Option<f64>,
    /// Only inertial particles that have a height meet it.
    pub terrain: Option<Terrain>,
    /// Whether that is the ground of the flow's river, and changes with the flow.
    pub is_on_riverbed: bool,
    /// The river's surface, if they meet it.
    pub river: Option<Terrain>,
    pub bounce: f64,
    pub friction: f64,
    pub splash: Splash,
    /// Particles keep this far from a surface, in metres, so that rounding cannot put them in it.
    pub skin: f64,
    /// Obstacles are known this far around any point, in metres.
    pub safe_distance: f64,
    /// The spec's impulses, each with the step after which it comes.
    pub impulses: Vec<(i64, DVec3)>,
    pub sources: Vec<Source>,
}

impl System {
    pub(super) fn new(spec: &ParticleSpec, flow: &Flow, ocean: Option<&Ocean>) -> Result<Self> {
        Self::checked(spec, flow, ocean).map_err(|error| error.under("particles"))
    }

    fn checked(spec: &ParticleSpec, flow: &Flow, ocean: Option<&Ocean>) -> Result<Self> {
        let space = Space::new(spec, flow.grid());
        let is_inertial = spec.motion == Motion::Inertial;
        check::within("step", spec.step, 1e-6..=1e6)?;
        check::within("drag", spec.drag, 0.0..=1e6)?;
        spec.max_speed.map_or(Ok(()), |speed| {
            check::within("max_speed", speed, 1e-6..=1e6)
        })?;
        check::coordinates("ground", spec.ground.as_slice())?;
        check::within("bounce", spec.bounce, 0.0..=1.0)?;
        check::within("friction", spec.friction, 0.0..=1e3)?;
        let falls_sideways = space.dimensions == 3 && matches!(spec.gravity, Some(Vector::Flat(_)));
        check::that(
            !falls_sideways,
            "gravity",
            "needs 3 numbers, such as [0, -9.81, 0], since these particles have a height",
        )?;
        check::that(
            ocean.is_some() || !spec.needs_ocean(),
            "ocean",
            "these particles need an ocean, and were given none",
        )?;
        if !is_inertial {
            refuse_forces(spec)?;
        }
        let meets_river = spec.river != Splash::None;
        check::that(
            !(meets_river && spec.needs_ocean() && spec.ocean != spec.river),
            "river",
            "must be the same as particles.ocean, since these particles have both waters",
        )?;
        let river = meets_river.then(|| river_surface(flow)).transpose()?;
        let impulses = check::each("impulse", &spec.impulse, |impulse| {
            check::within("time", impulse.time, 0.0..=1e9)?;
            Ok((
                (impulse.time / spec.step).round() as i64,
                space.rate("velocity", Some(impulse.velocity))?,
            ))
        })?;
        let meets_terrain = spec.meets_terrain(flow.grid());
        let heights = spec.terrain.as_ref().filter(|_| meets_terrain);
        let channel = flow.channel();
        let riverbed = channel.filter(|_| meets_terrain && heights.is_none_or(Raster::is_terrain));
        let terrain = match riverbed {
            Some(channel) => Some(channel.ground.clone()),
            None => heights
                .map(|it| Terrain::new(it, flow.grid()))
                .transpose()?,
        };
        let is_on_riverbed = riverbed.is_some();
        let flow = &flow_over(terrain.as_ref(), flow)?;
        let mut rows = 0;
        let mut keys = (0..).map(|index| Key::new(flow.seed(), Stream::Emitter).with(index));
        let sources = check::each("emitter", &spec.emitter, |emitter| {
            let rng = CounterRng(keys.next().expect("unbounded").word());
            Source::new(emitter, rows, rng, (space, spec.step), flow)
                .inspect(|source| rows = source.rows().end)
        })?;
        check::that(
            rows <= MAX_PARTICLES,
            "emitter",
            format_args!("asks for {rows} particles; the most is 2^28"),
        )?;

        Ok(Self {
            flow: flow.clone(),
            ocean: ocean.filter(|_| spec.needs_ocean()).map(with_top),
            space,
            step: spec.step,
            is_inertial,
            integrator: spec.integrator,
            stages: stages(spec),
            bounds: spec.bounds,
            gravity: space.rate("gravity", spec.gravity)?,
            drag: spec.drag,
            max_speed: spec.max_speed.unwrap_or(1e15),
            ground: spec.ground,
            bounce: spec.bounce,
            friction: spec.friction,
            splash: if meets_river { spec.river } else { spec.ocean },
            skin: skin(flow, terrain.as_ref(), space, is_inertial),
            terrain,
            is_on_riverbed,
            river,
            safe_distance: safe_distance(flow),
            impulses,
            sources,
        })
    }

    pub(super) fn rows(&self) -> usize {
        self.sources.last().map_or(0, |source| source.rows().end)
    }

    /// Whether each step must be given the water's surface.
    pub(super) fn meets_water(&self) -> bool {
        self.ocean.is_some() || self.river.is_some()
    }

    pub(super) fn max_events(&self) -> u32 {
        if self.has_uneven_surfaces() {
            MAX_EVENTS_IF_UNEVEN
        } else {
            MAX_EVENTS
        }
    }

    /// Whether a surface can be entered unseen, since it is not convex.
    pub(super) fn has_concave_surfaces(&self) -> bool {
        self.has_uneven_surfaces() || self.flow.colliders().mask.is_some()
    }

    /// Whether a particle can rest on something that is sampled, and so must find its supports anew
    /// after each move.
    #[inline(always)]
    pub(super) fn has_uneven_surfaces(&self) -> bool {
        self.terrain.is_some() || self.flow.colliders().has_meshes()
    }

    /// The way that counts as rising.
    pub(super) fn skyward(&self) -> DVec3 {
        (-self.gravity).normalize_or(self.space.upward())
    }
}

/// How far particles keep from a surface, in metres. It grows with the largest obstacle, as the
/// rounding of a distance to it does.
pub(super) fn skin(flow: &Flow, terrain: Option<&Terrain>, space: Space, is_inertial: bool) -> f64 {
    let outlines = flow.colliders().outlines.iter();
    let edges = outlines.flat_map(|outline| {
        outline
            .edges()
            .map(|(start, end)| start.distance(end) + outline.inflation)
    });
    let solids = flow.colliders().solids.iter();
    let shores = flow
        .colliders()
        .mask
        .map(|mask| 100.0 / mask.rate.min_element());
    let meshes = solids.clone().filter_map(|it| it.distance_field());
    let largest = edges
        .chain(solids.map(|it| it.form.half.max_element() + it.form.radius))
        .chain(shores)
        .chain(meshes.map(|field| 400.0 * field.cell()))
        .chain(terrain.map(|terrain| 20.0 / terrain.lattice().rate.min_element()))
        .fold(10.0, f64::max);
    if is_inertial || space.up == 1 {
        1e-6 * largest
    } else {
        flow.glide() / 50.0
    }
}

/// To particles that land on a terrain, a river's banks are slopes and not walls.
pub(super) fn flow_over(terrain: Option<&Terrain>, flow: &Flow) -> Result<Flow> {
    terrain.map_or(Ok(flow.clone()), |_| flow.without_banks())
}

pub(super) fn river_surface(flow: &Flow) -> Result<Terrain> {
    let surface = flow.channel().map(|channel| channel.surface.clone());
    surface.ok_or_else(|| {
        Error::input(
            "river",
            "these particles need a river, and their flow has none",
        )
    })
}

/// See [`System::safe_distance`].
pub(super) fn safe_distance(flow: &Flow) -> f64 {
    flow.colliders()
        .reach
        .filter(|_| flow.grid().is_tiled())
        .unwrap_or(1e18)
}

/// The ocean, with the height that no wave passes.
pub(super) fn with_top(ocean: &Ocean) -> (Ocean, f64) {
    (
        ocean.clone(),
        ocean.level() + ocean.displacement_bounds().1.y,
    )
}

/// Refuses the keys that a tracer would ignore.
fn refuse_forces(spec: &ParticleSpec) -> Result<()> {
    const PROBLEM: &str = "does nothing to a tracer; set particles.motion = \"inertial\"";
    let is_moving = |vector| {
        !matches!(
            vector,
            Vector::Flat(glam::DVec2::ZERO) | Vector::Spatial(DVec3::ZERO)
        )
    };
    check::each("emitter", &spec.emitter, |emitter| {
        let keys = [
            ("velocity", emitter.velocity.is_some_and(is_moving)),
            ("outward", emitter.outward != 0.0),
            ("spread", emitter.spread != 0.0),
            ("spray", emitter.spray),
        ];
        keys.into_iter()
            .try_for_each(|(key, is_set)| check::that(!is_set, key, PROBLEM))
    })?;
    let keys = [
        ("gravity", spec.gravity.is_some_and(is_moving)),
        ("drag", spec.drag != 0.0),
        ("max_speed", spec.max_speed.is_some()),
        ("ground", spec.ground.is_some()),
        ("bounce", spec.bounce != 0.0),
        ("friction", spec.friction != 0.0),
        ("ocean", spec.ocean != Splash::None),
        ("river", spec.river != Splash::None),
        ("impulse", !spec.impulse.is_empty()),
    ];
    keys.into_iter()
        .try_for_each(|(key, is_set)| check::that(!is_set, key, PROBLEM))
}

/// The Butcher tableau.
fn stages(spec: &ParticleSpec) -> Vec<Stage> {
    let alike = |stages: &[(usize, f32)]| {
        stages
            .iter()
            .map(|&(halves, weight)| Stage {
                halves,
                weights: [weight; 2],
            })
            .collect()
    };
    match (spec.integrator, spec.motion) {
        _ if !spec.is_carried() => Vec::new(),
        (Integrator::Euler, _) => alike(&[(0, 1.0)]),
        (Integrator::Midpoint, _) => alike(&[(0, 0.0), (1, 1.0)]),
        (Integrator::Rk4, Motion::Tracer) => alike(&[
            (0, 1.0 / 6.0),
            (1, 1.0 / 3.0),
            (1, 1.0 / 3.0),
            (2, 1.0 / 6.0),
        ]),
        (Integrator::Rk4, Motion::Inertial) => {
            let [for_position, for_velocity] = nystrom_weights(spec.drag * spec.step);
            (0..3)
                .map(|halves| Stage {
                    halves,
                    weights: [for_position[halves] as f32, for_velocity[halves] as f32],
                })
                .collect()
        }
    }
}

/// Exponential Runge-Kutta-Nyström (Hochbruck and Ostermann, 2010): the flow is the parabola
/// through three looks, and drag's memory of it, e^(−z·(1 − s)), is integrated exactly.
pub(super) fn nystrom_weights(z: f64) -> [[f64; 3]; 2] {
    [2, 1].map(|order| {
        // The means of s and of s² over the step, under that memory.
        let mean = phi(order + 1, z) / phi(order, z);
        let square = 2.0 * phi(order + 2, z) / phi(order, z);
        [
            1.0 - 3.0 * mean + 2.0 * square,
            4.0 * (mean - square),
            2.0 * square - mean,
        ]
    })
}

/// φₙ(−z) = Σ (−z)ᵏ / (k + n)!
pub(super) fn phi(order: u32, z: f64) -> f64 {
    let factorial = |n: u32| (1..=n).map(f64::from).product::<f64>();
    if z < 1.0 {
        (1..=16)
            .rev()
            .fold(1.0, |sum, k| 1.0 - z * sum / f64::from(k + order))
            / factorial(order)
    } else {
        (0..order).fold((-z).exp(), |lower, n| (factorial(n).recip() - lower) / z)
    }
}
