//! What a river is made from.

use glam::DVec2;

use crate::builder::builders;
use crate::{Raster, Shape};

/// A recipe's `[river]` table. The default has no water: give it a source, an inflow or a level.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct RiverSpec {
    /// Heights in metres, stretched over the grid. If `None`, the bed is flat at 0, or is the valley
    /// of a [`Carve`]. A recipe gives its `[terrain]`.
    pub terrain: Option<Raster>,
    /// Manning's n, in s/m^⅓. 0 has no friction.
    pub roughness: f64,
    /// It starts filled to this height, in metres.
    pub level: Option<f64>,
    /// It starts with these depths, in metres, stretched over the grid.
    pub start: Option<Raster>,
    /// Seconds that it runs before time zero. If `None`, until it is steady on average.
    pub settle: Option<f64>,
    /// Seconds that a mean is taken over. If `None`, about the time that water takes to cross the
    /// grid.
    pub average: Option<f64>,
    /// Baked frames repeat after this many seconds. A running [`River`](super::River) never does.
    pub loop_period: Option<f64>,
    /// Water shallower than this, in metres, is left out of flows, meshes and pictures. If `None`,
    /// 2% of the typical depth, and at most 2 cm.
    pub film: Option<f64>,
    /// A run is refused if it would take longer than this many hours.
    pub max_hours: f64,
    /// What each side of the grid does.
    pub edges: RiverEdges,
    /// White water.
    pub foam: RiverFoam,
    /// Springs, drains and rain.
    pub source: Vec<RiverSource>,
    /// Beds that are cut along curves.
    pub carve: Vec<Carve>,
}

impl Default for RiverSpec {
    fn default() -> Self {
        Self {
            terrain: None,
            roughness: 0.03,
            level: None,
            start: None,
            settle: None,
            average: None,
            loop_period: None,
            film: None,
            max_hours: 1.0,
            edges: RiverEdges::default(),
            foam: RiverFoam::default(),
            source: Vec::new(),
            carve: Vec::new(),
        }
    }
}

/// What one side of the grid does to a river.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum RiverEdge {
    /// Water runs off, as if the valley went on.
    #[default]
    Open,
    /// Nothing passes.
    Wall,
    /// This many m³/s enter, where the ground is lowest. The rest of the side is a wall.
    Discharge(f64),
    /// A lake or the sea stands outside, at this height in metres.
    Level(f64),
}

/// The four sides of the grid, as an image has them.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct RiverEdges {
    /// At the lowest x.
    pub left: RiverEdge,
    /// At the highest x.
    pub right: RiverEdge,
    /// At the lowest y.
    pub top: RiverEdge,
    /// At the highest y.
    pub bottom: RiverEdge,
}

impl RiverEdges {
    /// The same on every side.
    pub fn all(edge: RiverEdge) -> Self {
        Self {
            left: edge,
            right: edge,
            top: edge,
            bottom: edge,
        }
    }
}

/// Foam is born at jumps, chutes and impacts, and is carried downstream as it fades.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(
    feature = "files",
    derive(serde::Serialize, serde::Deserialize),
    serde(default, deny_unknown_fields)
)]
#[cfg_attr(all(test, feature = "files"), derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct RiverFoam {
    /// How readily it is born. 0 makes none.
    pub amount: f64,
    /// The seconds in which it fades to 37%.
    pub lifetime: f64,
}

impl Default for RiverFoam {
    fn default() -> Self {
        Self {
            amount: 1.0,
            lifetime: 2.5,
        }
    }
}

/// Water that is added to the river, or taken from it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct RiverSource {
    /// Where.
    pub area: SourceArea,
    /// How much.
    pub rate: SourceRate,
}

/// The ground that a source covers.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[expect(clippy::large_enum_variant, reason = "a river has few sources")]
pub enum SourceArea {
    /// The whole grid.
    Everywhere,
    /// A shape, however small.
    Shape(Shape),
    /// An image whose first channel is 1 where the source is strongest, and 0 where there is none.
    Mask(Raster),
}

/// How much a source gives. A negative number takes water, as far as there is any.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum SourceRate {
    /// In m³/s, shared over its area.
    Discharge(f64),
    /// In millimetres an hour, on each part of its area.
    Rain(f64),
}

impl RiverSource {
    /// A spring of `rate` m³/s or, if that is negative, a drain.
    pub fn new(area: impl Into<SourceArea>, rate: f64) -> Self {
        Self {
            area: area.into(),
            rate: SourceRate::Discharge(rate),
        }
    }

    /// Rain on the whole grid.
    pub fn rain(millimetres_an_hour: f64) -> Self {
        Self {
            area: SourceArea::Everywhere,
            rate: SourceRate::Rain(millimetres_an_hour),
        }
    }
}

impl From<Shape> for SourceArea {
    fn from(shape: Shape) -> Self {
        Self::Shape(shape)
    }
}

impl From<Raster> for SourceArea {
    fn from(mask: Raster) -> Self {
        Self::Mask(mask)
    }
}

/// A bed along a curve, with a parabola for its cross-section. It is cut into the terrain or, if
/// there is none, makes a valley of its own.
///
/// Each list has one number for the whole curve, two for its ends, or one for each point.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Carve {
    /// In metres. The curve passes through them all.
    pub points: Vec<DVec2>,
    /// From bank to bank, in metres.
    pub width: Vec<f64>,
    /// In the middle, below `height`, in metres.
    pub depth: Vec<f64>,
    /// Of the water when the bed is full, in metres. If it is empty, that of the terrain, or 0.
    pub height: Vec<f64>,
    /// How steeply the land rises past the banks, in metres a metre. If `None`, 1 in a terrain, and
    /// otherwise 0.25.
    pub bank: Option<f64>,
}

impl Carve {
    /// A bed of one `width` and `depth` through `points`.
    pub fn new(points: impl IntoIterator<Item = impl Into<DVec2>>, width: f64, depth: f64) -> Self {
        Self {
            points: points.into_iter().map(Into::into).collect(),
            width: vec![width],
            depth: vec![depth],
            height: Vec::new(),
            bank: None,
        }
    }
}

builders!(RiverSpec {
    with_terrain: some terrain(Raster),
    with_roughness: set roughness(f64),
    with_level: some level(f64),
    with_start: some start(Raster),
    with_settle: some settle(f64),
    with_average: some average(f64),
    with_loop_period: some loop_period(f64),
    with_film: some film(f64),
    with_max_hours: set max_hours(f64),
    with_edges: set edges(RiverEdges),
    with_foam: set foam(RiverFoam),
    with_source: push source(RiverSource),
    with_carve: push carve(Carve),
});

builders!(RiverEdges {
    with_left: set left(RiverEdge),
    with_right: set right(RiverEdge),
    with_top: set top(RiverEdge),
    with_bottom: set bottom(RiverEdge),
});

builders!(RiverFoam {
    with_amount: set amount(f64),
    with_lifetime: set lifetime(f64),
});

builders!(RiverSource {
    with_area: set area(impl Into<SourceArea>),
});

builders!(Carve {
    with_width: set width(impl Into<Vec<f64>>),
    with_depth: set depth(impl Into<Vec<f64>>),
    with_height: set height(impl Into<Vec<f64>>),
    with_bank: some bank(f64),
});
