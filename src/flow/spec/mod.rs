//! What a flow is made from.

mod air;
mod by_hand;
mod obstacle;

pub use air::{Tornado, VortexRing};
pub use by_hand::{LayerMask, MaskArea, Paint};
use glam::{DVec2, DVec3};
pub use obstacle::Obstacle;

use crate::builder::builders;
use crate::math::Curve;
use crate::{Raster, Shape};

/// A recipe's `[flow]` table. The default is still water; its layers add up.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(
    feature = "files",
    derive(serde::Serialize, serde::Deserialize),
    serde(default, deny_unknown_fields)
)]
#[cfg_attr(all(test, feature = "files"), derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct FlowSpec {
    /// What the grid's border does, unless the grid tiles.
    pub edges: Edges,
    /// The least progress toward a goal, as a share of full scale. 0 is pure physics.
    pub wayfinding: f64,
    /// The full scale of an encoded map, in m/s. If `None`, it is chosen from the whole scene.
    pub max_speed: Option<f64>,
    /// How far from a wall turbulence feels it, in metres. If `None`, half the largest curl scale.
    pub band: Option<f64>,
    /// Its turbulence repeats exactly after this many seconds.
    #[cfg_attr(feature = "files", serde(rename = "loop"))]
    pub loop_period: Option<f64>,
    /// How far from a shore a foam map has foam, in metres.
    pub foam_width: Option<f64>,
    /// How far downstream of a rock that foam trails, in metres.
    pub foam_trail: Option<f64>,
    /// The distance that white stands for in an image of the shore, in metres.
    pub shore_width: Option<f64>,
    /// Turbulence.
    pub curl: Vec<Curl>,
    /// Steady drifts.
    pub uniform: Vec<Uniform>,
    /// Whirlpools.
    pub vortex: Vec<Vortex>,
    /// Funnels along curves, in a volume.
    pub tornado: Vec<Tornado>,
    /// Smoke rings, in a volume.
    pub ring: Vec<VortexRing>,
    /// Streams along curves.
    pub guide: Vec<Guide>,
    /// Run-off from height maps.
    pub downhill: Vec<Downhill>,
    /// Flow made elsewhere.
    pub file: Vec<Painted>,
    /// Where water enters.
    pub inlet: Vec<Inlet>,
    /// Where water leaves, and what it leads to.
    pub goal: Vec<Goal>,
    /// Maps laid over the finished flow, each on top of those before it.
    pub paint: Vec<Paint>,
}

impl Default for FlowSpec {
    fn default() -> Self {
        Self {
            edges: Edges::Open,
            wayfinding: 0.15,
            max_speed: None,
            band: None,
            loop_period: None,
            foam_width: None,
            foam_trail: None,
            shore_width: None,
            curl: Vec::new(),
            uniform: Vec::new(),
            vortex: Vec::new(),
            tornado: Vec::new(),
            ring: Vec::new(),
            guide: Vec::new(),
            downhill: Vec::new(),
            file: Vec::new(),
            inlet: Vec::new(),
            goal: Vec::new(),
            paint: Vec::new(),
        }
    }
}

/// What the border of a grid that does not tile does to water.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(
    feature = "files",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "kebab-case")
)]
#[cfg_attr(all(test, feature = "files"), derive(schemars::JsonSchema))]
#[non_exhaustive]
pub enum Edges {
    /// Water passes freely.
    #[default]
    Open,
    /// It is a wall.
    Closed,
}

/// Curl noise: swirls with no divergence, which slide along walls.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(
    feature = "files",
    derive(serde::Serialize, serde::Deserialize),
    serde(default, deny_unknown_fields)
)]
#[cfg_attr(all(test, feature = "files"), derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Curl {
    /// The first octave's lattice cell, in metres.
    pub scale: f64,
    /// From 1 to 24.
    pub octaves: u32,
    /// How many times finer each octave is than the one before.
    pub lacunarity: f64,
    /// Each octave's speed, as a share of the one before.
    pub gain: f64,
    /// The root mean square speed in open water, in m/s.
    pub speed: f64,
    /// How many times a second the first octave is wholly renewed. 0 holds still.
    pub evolve: f64,
    /// Where it acts. If `None`, everywhere.
    pub mask: Option<LayerMask>,
}

impl Curl {
    /// Three octaves at this `scale` and `speed`, evolving slowly.
    pub fn new(scale: f64, speed: f64) -> Self {
        Self {
            scale,
            octaves: 3,
            lacunarity: 2.0,
            gain: 0.5,
            speed,
            evolve: 0.1,
            mask: None,
        }
    }
}

impl Default for Curl {
    fn default() -> Self {
        Self::new(16.0, 0.4)
    }
}

/// The same velocity everywhere, before walls turn it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Uniform {
    /// In m/s. In 2D, z must be 0.
    pub velocity: DVec3,
    /// Where it acts. If `None`, everywhere.
    pub mask: Option<LayerMask>,
}

impl Uniform {
    /// A drift over the ground of a 2D grid.
    pub fn new(velocity: impl Into<DVec2>) -> Self {
        Self {
            velocity: velocity.into().extend(0.0),
            mask: None,
        }
    }

    /// A drift through a volume.
    pub fn spatial(velocity: impl Into<DVec3>) -> Self {
        Self {
            velocity: velocity.into(),
            mask: None,
        }
    }
}

/// A whirlpool. Its speed peaks at `radius` and is zero from three radii out.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Vortex {
    /// On the ground, in metres. In a volume, this is the x and z of its upright axis.
    pub center: DVec2,
    /// In metres.
    pub radius: f64,
    /// The peak, in m/s. Positive turns from +x toward the ground's +y: clockwise in an image.
    pub speed: f64,
    /// Where it acts. If `None`, everywhere.
    pub mask: Option<LayerMask>,
}

impl Vortex {
    /// A whirlpool around `center`.
    pub fn new(center: impl Into<DVec2>, radius: f64, speed: f64) -> Self {
        Self {
            center: center.into(),
            radius,
            speed,
            mask: None,
        }
    }
}

/// A stream along a curve.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Guide {
    /// In metres, from upstream to downstream.
    pub points: Vec<DVec2>,
    /// How the points make a curve.
    pub curve: Curve,
    /// From bank to bank, in metres, measured where the speed has feathered to a half.
    pub width: f64,
    /// In m/s.
    pub speed: f64,
    /// If there are any, they take the place of `width`: two for its ends, or one for each point that the
    /// curve passes through.
    pub widths: Vec<f64>,
    /// The same for `speed`.
    pub speeds: Vec<f64>,
    /// Where it acts. If `None`, everywhere.
    pub mask: Option<LayerMask>,
}

impl Guide {
    /// A stream through `points`.
    pub fn new(points: Vec<DVec2>, width: f64, speed: f64) -> Self {
        Self {
            points,
            curve: Curve::CatmullRom,
            width,
            speed,
            widths: Vec::new(),
            speeds: Vec::new(),
            mask: None,
        }
    }

    /// As [`Guide::new`], from vectors or arrays.
    pub fn through(
        points: impl IntoIterator<Item = impl Into<DVec2>>,
        width: f64,
        speed: f64,
    ) -> Self {
        Self::new(points.into_iter().map(Into::into).collect(), width, speed)
    }
}

/// Water that runs down a height map, at a speed that goes as the root of the slope, and gathers
/// into streams along its valleys.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Downhill {
    /// Heights, in any unit.
    pub height_map: Raster,
    /// The root mean square speed on the slopes, in m/s.
    pub speed: f64,
    /// Bumps narrower than this are ignored, in metres. If `None`, two texels of the map.
    pub smoothing: Option<f64>,
    /// Whether water may rise on ridges and gather in valleys. Without that, nothing can run down
    /// both sides of a hill, and only the map's overall tilt is left.
    pub rain: bool,
    /// Where it acts. If `None`, everywhere.
    pub mask: Option<LayerMask>,
}

impl Downhill {
    /// Run-off from rain on `height_map`.
    pub fn new(height_map: Raster, speed: f64) -> Self {
        Self {
            height_map,
            speed,
            smoothing: None,
            rain: true,
            mask: None,
        }
    }
}

/// A flow map or field made elsewhere.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Painted {
    /// In m/s: a 2D field of two channels or, for a volume, a 3D one of three.
    pub velocity: Raster,
    /// What each channel is multiplied by. A negative number flips that axis.
    pub strength: DVec3,
    /// Where it acts. If `None`, everywhere.
    pub mask: Option<LayerMask>,
}

impl Painted {
    /// The field as it is.
    pub fn new(velocity: Raster) -> Self {
        Self {
            velocity,
            strength: DVec3::ONE,
            mask: None,
        }
    }
}

/// Where water wells up.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Inlet {
    /// It must hold some water.
    pub shape: Shape,
    /// In m²/s: a channel `w` wide carries it at `rate / w`.
    pub rate: f64,
}

impl Inlet {
    /// An inlet of `rate` m²/s.
    pub fn new(shape: Shape, rate: f64) -> Self {
        Self { shape, rate }
    }
}

/// Where water drains, and where wayfinding leads.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Goal {
    /// It must hold some water.
    pub shape: Shape,
    /// In m²/s. If `None`, what the inlets supply; with no inlet, about 1 m/s across its rim.
    pub rate: Option<f64>,
}

impl Goal {
    /// A goal that takes what the inlets supply.
    pub fn new(shape: Shape) -> Self {
        Self { shape, rate: None }
    }
}

impl FlowSpec {
    /// The keys of its kinds of layer that ask for a steady velocity.
    pub(crate) fn steady_layers(&self) -> Vec<&'static str> {
        let counts = [
            ("flow.uniform", self.uniform.len()),
            ("flow.vortex", self.vortex.len()),
            ("flow.tornado", self.tornado.len()),
            ("flow.ring", self.ring.len()),
            ("flow.guide", self.guide.len()),
            ("flow.downhill", self.downhill.len()),
            ("flow.file", self.file.len()),
        ];
        counts
            .into_iter()
            .filter(|layer| layer.1 > 0)
            .map(|layer| layer.0)
            .collect()
    }

    /// Each layer's mask, with the layer's key.
    pub(crate) fn masks_mut(&mut self) -> Vec<(String, &mut LayerMask)> {
        let mut all = Vec::new();
        macro_rules! collect {
            ($($list:ident),+) => {$(
                for (index, layer) in self.$list.iter_mut().enumerate() {
                    let key = || format!("flow.{}[{index}]", stringify!($list));
                    all.extend(layer.mask.as_mut().map(|mask| (key(), mask)));
                }
            )+};
        }
        collect!(
            curl, uniform, vortex, tornado, ring, guide, downhill, file, paint
        );
        all
    }

    /// Whether, on a 2D grid, it is likely to be solved. This is known before any image is read.
    pub(crate) fn may_need_a_solve(&self, has_obstacles: bool) -> bool {
        let solved_layers = self.guide.len()
            + self.downhill.len()
            + self.file.len()
            + self.inlet.len()
            + self.goal.len();
        let has_walls = has_obstacles || self.edges == Edges::Closed;
        solved_layers > 0 || (has_walls && self.uniform.len() + self.vortex.len() > 0)
    }
}

builders!(FlowSpec {
    with_edges: set edges(Edges),
    with_wayfinding: set wayfinding(f64),
    with_max_speed: some max_speed(f64),
    with_band: some band(f64),
    with_loop_period: some loop_period(f64),
    with_foam_width: some foam_width(f64),
    with_foam_trail: some foam_trail(f64),
    with_shore_width: some shore_width(f64),
    with_curl: push curl(Curl),
    with_uniform: push uniform(Uniform),
    with_vortex: push vortex(Vortex),
    with_tornado: push tornado(Tornado),
    with_ring: push ring(VortexRing),
    with_guide: push guide(Guide),
    with_downhill: push downhill(Downhill),
    with_file: push file(Painted),
    with_inlet: push inlet(Inlet),
    with_goal: push goal(Goal),
    with_paint: push paint(Paint),
});

builders!(Curl {
    with_scale: set scale(f64),
    with_octaves: set octaves(u32),
    with_lacunarity: set lacunarity(f64),
    with_gain: set gain(f64),
    with_speed: set speed(f64),
    with_evolve: set evolve(f64),
    with_mask: some mask(impl Into<LayerMask>),
});

builders!(Uniform {
    with_mask: some mask(impl Into<LayerMask>),
});

builders!(Vortex {
    with_mask: some mask(impl Into<LayerMask>),
});

builders!(Guide {
    with_curve: set curve(Curve),
    with_widths: set widths(impl Into<Vec<f64>>),
    with_speeds: set speeds(impl Into<Vec<f64>>),
    with_mask: some mask(impl Into<LayerMask>),
});

builders!(Downhill {
    with_smoothing: some smoothing(f64),
    with_rain: set rain(bool),
    with_mask: some mask(impl Into<LayerMask>),
});

builders!(Painted {
    with_strength: set strength(impl Into<DVec3>),
    with_mask: some mask(impl Into<LayerMask>),
});

builders!(Goal {
    with_rate: some rate(f64),
});
