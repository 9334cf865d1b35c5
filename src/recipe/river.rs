//! The `[river]` table and those inside it.

use std::path::PathBuf;

use serde::Deserialize;

use super::reading::{Names, reading_table, unloaded};
use super::tables::{
    Along, Corners, Numbers, Points, Round, Sides, StringOr, only, shapes, table, to_points,
};
use crate::raster::source::{
    ByteOrder, Fill, Origin, RasterSource, Reading, Registration, RowOrder, UpAxis,
};
use crate::{
    Carve, Raster, RiverEdge, RiverEdges, RiverFoam, RiverSource, RiverSpec, SourceArea, SourceRate,
};

/// "open", "wall" or "closed", or a table with a discharge or a level.
#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(try_from = "StringOr<RiverEdge>")]
struct Edge(RiverEdge);

impl TryFrom<StringOr<RiverEdge>> for Edge {
    type Error = &'static str;

    fn try_from(given: StringOr<RiverEdge>) -> Result<Self, Self::Error> {
        match given {
            StringOr::String(word) => edge_named(&word).map(Self),
            StringOr::Table(edge) => Ok(Self(edge)),
        }
    }
}

fn edge_named(word: &str) -> Result<RiverEdge, &'static str> {
    match word {
        "open" => Ok(RiverEdge::Open),
        "wall" | "closed" => Ok(RiverEdge::Wall),
        _ => Err(
            "an edge is \"open\", \"wall\" or \"closed\", or a table such as { discharge = 25 } or \
             { level = 2 }",
        ),
    }
}

table!(RiverEdge, {
    /// The m³/s that enter, where the ground is lowest.
    discharge: f64,
    /// The height of a lake or the sea outside, in metres.
    level: f64,
} => {
    let given = [discharge.map(RiverEdge::Discharge), level.map(RiverEdge::Level)];
    only(given.into_iter().flatten(), "needs exactly one of discharge and level")
});

table!(RiverEdges, { left: Edge, right: Edge, top: Edge, bottom: Edge } => {
    let [left, right, top, bottom] =
        [left, right, top, bottom].map(|edge| edge.map_or(RiverEdge::Open, |edge| edge.0));
    Ok(RiverEdges { left, right, top, bottom })
});

struct StartTable(Raster);

reading_table!(StartTable, {
    /// An image of depths.
    path: PathBuf,
}, reading => Ok(StartTable(unloaded(Origin::Image, path.ok_or("needs path")?, &reading))));

table!(RiverSpec, {
    /// Manning's n: 0.03 unless given. 0 has no friction.
    roughness: f64,
    /// It starts filled to this height, in metres.
    level: f64,
    /// It starts with the depths in this file, in metres.
    start: StringOr<StartTable>,
    /// Seconds that it runs before time zero. Without it, until it is steady on average.
    settle: f64,
    /// Seconds that the mean is taken over.
    average: f64,
    /// Baked frames repeat after this many seconds.
    r#loop: f64,
    /// Water shallower than this, in metres, is left out of flow maps, meshes and pictures.
    film: f64,
    /// A run is refused if it would take longer than this many hours: 1 unless given.
    max_hours: f64,
    /// What each side of the grid does, or one word for them all.
    edges: StringOr<RiverEdges>,
    /// White water.
    foam: RiverFoam,
    /// Springs, drains and rain.
    source: Vec<RiverSource>,
    /// Beds that are cut along curves.
    carve: Vec<Carve>,
} => {
    let usual = RiverSpec::default();
    Ok(RiverSpec {
        terrain: None,
        roughness: roughness.unwrap_or(usual.roughness),
        level,
        start: start.map(|start| match start {
            StringOr::String(path) => unloaded(Origin::Image, path.into(), &Reading::default()),
            StringOr::Table(StartTable(depths)) => depths,
        }),
        settle,
        average,
        loop_period: r#loop,
        film,
        max_hours: max_hours.unwrap_or(usual.max_hours),
        edges: match edges {
            Some(StringOr::String(word)) => RiverEdges::all(edge_named(&word)?),
            Some(StringOr::Table(edges)) => edges,
            None => usual.edges,
        },
        foam: foam.unwrap_or_default(),
        source: source.unwrap_or_default(),
        carve: carve.unwrap_or_default(),
    })
});

reading_table!(RiverSource, {
    circle: Round<2>,
    rect: Corners<2>,
    /// An outline, by its corners in order.
    polygon: Points,
    /// An image: white is the source, and black or transparent is none.
    mask: PathBuf,
    /// Swaps that image's black and white.
    invert: bool,
    /// In m³/s, shared over its area. A negative one drains.
    rate: f64,
    /// In millimetres an hour. With no shape and no mask, it falls everywhere.
    rain: f64,
}, reading => {
    if mask.is_none() && (invert.is_some() || reading != Reading::default()) {
        return Err("has a key for reading a file, and no mask");
    }
    let mask = mask.map(|path| {
        SourceArea::Mask(Raster::unloaded(RasterSource {
            path,
            is_inverted: invert == Some(true),
            reading,
            ..RasterSource::default()
        }))
    });
    let rates = [rate.map(SourceRate::Discharge), rain.map(SourceRate::Rain)];
    let rate = only(
        rates.into_iter().flatten(),
        "needs exactly one of rate, in m³/s, and rain, in millimetres an hour",
    )?;
    let mut areas = shapes(circle, rect, polygon).map(SourceArea::Shape).chain(mask).peekable();
    let area = match areas.peek() {
        None if rain.is_some() => SourceArea::Everywhere,
        _ => only(areas, "needs exactly one of circle, rect, polygon and mask")?,
    };
    Ok(RiverSource { area, rate })
});

table!(Carve, {
    /// The curve passes through them all.
    points: Points,
    /// From bank to bank, in metres.
    width: Along,
    /// In the middle, in metres.
    depth: Along,
    /// Of the water when the bed is full, in metres. Without it, that of the terrain, or 0.
    height: Along,
    /// How steeply the land rises past the banks, in metres a metre.
    bank: f64,
} => Ok(Carve {
    points: to_points(points.ok_or("needs points")?),
    width: width.ok_or("needs width")?.into_list(),
    depth: depth.ok_or("needs depth")?.into_list(),
    height: height.map_or(Vec::new(), Along::into_list),
    bank,
}));
