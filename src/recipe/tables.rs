//! The tables whose TOML differs from their Rust type: points are lists, shapes are keys, and
//! images are paths.

use std::marker::PhantomData;

use glam::{DVec2, DVec3, UVec3};
use serde::de::value::MapAccessDeserializer;
use serde::de::{DeserializeOwned, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::reading::{ObstacleTable, TerrainTable};
use crate::math::{Box3, Sphere};
use crate::{
    Curve, FlowSpec, Grid, NoiseSpec, OceanSpec, ParticleSpec, Result, RiverSpec, Shape, Wake,
    check,
};

/// An eddyline recipe.
#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[cfg_attr(test, schemars(rename = "Recipe"))]
#[serde(default, deny_unknown_fields)]
pub(super) struct RecipeTable {
    /// The recipe format: 1.
    #[serde(rename = "version")]
    _version: u32,
    /// Picks the look of all that is random.
    pub seed: u64,
    /// Where the scene is sampled.
    pub grid: GridTable,
    /// The ground: water runs down it, particles land on it, and pictures show it.
    pub terrain: Option<TerrainTable>,
    /// Land, rocks and walls.
    pub obstacle: Vec<ObstacleTable>,
    /// A pattern, for heights and textures.
    pub noise: NoiseSpec,
    /// Currents and turbulence. Its layers add up.
    pub flow: FlowSpec,
    /// Shallow water over the terrain. Obstacles are its walls.
    pub river: Option<RiverSpec>,
    /// A sea. Its layers add up.
    pub ocean: OceanSpec,
    /// Things that ride the flow, or fall through it.
    pub particles: ParticleSpec,
}

#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub(super) struct GridTable {
    /// Cells on each axis. One number is a square, and three make a volume.
    size: Option<Sides<u32>>,
    /// The lowest corner, in metres.
    origin: Option<Vec<f64>>,
    /// The sides, in metres. One number is the longest.
    extent: Option<Sides<f64>>,
    /// Whether every field repeats with the extent.
    tile: bool,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(
    untagged,
    expecting = "must be a positive number or a list of them; sizes are whole numbers"
)]
pub(super) enum Sides<T> {
    Longest(T),
    Each(Vec<T>),
}

impl GridTable {
    pub(super) fn build(self) -> Result<Grid> {
        let size = match self.size.unwrap_or(Sides::Longest(1024)) {
            Sides::Longest(side) => vec![side; 2],
            Sides::Each(sides) => sides,
        };
        check::that(
            (2..=3).contains(&size.len()),
            "grid.size",
            format_args!("needs 2 or 3 numbers, not {}", size.len()),
        )?;
        let extent = match self.extent.unwrap_or(Sides::Longest(256.0)) {
            Sides::Longest(metres) => size
                .iter()
                .map(|&side| {
                    metres * f64::from(side) / f64::from(size.iter().fold(1, |a, &b| b.max(a)))
                })
                .collect(),
            Sides::Each(sides) => sides,
        };
        let origin = self.origin.unwrap_or_else(|| vec![0.0; size.len()]);
        for (key, numbers) in [("grid.origin", &origin), ("grid.extent", &extent)] {
            check::that(
                numbers.len() == size.len(),
                key,
                format_args!(
                    "has {} numbers, but the size has {}",
                    numbers.len(),
                    size.len()
                ),
            )?;
        }
        let grid = match size[..] {
            [width, height] => Grid::new(
                [width, height],
                DVec2::from_slice(&origin),
                DVec2::from_slice(&extent),
            ),
            _ => Grid::volume(
                UVec3::from_slice(&size),
                DVec3::from_slice(&origin),
                DVec3::from_slice(&extent),
            ),
        };
        grid.map(|grid| if self.tile { grid.tiled() } else { grid })
    }
}

/// Exactly `N` numbers. A plain array would let extra ones pass unseen.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "Vec<f64>")]
pub(super) struct Numbers<const N: usize>(pub [f64; N]);

#[cfg(test)]
impl<const N: usize> schemars::JsonSchema for Numbers<N> {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        format!("Numbers{N}").into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({
            "type": "array",
            "items": { "type": "number" },
            "minItems": N,
            "maxItems": N,
        })
    }
}

impl<const N: usize> TryFrom<Vec<f64>> for Numbers<N> {
    type Error = String;

    fn try_from(numbers: Vec<f64>) -> Result<Self, String> {
        numbers
            .try_into()
            .map(Self)
            .map_err(|numbers: Vec<_>| format!("needs {N} numbers, not {}", numbers.len()))
    }
}

/// All that is within a radius of a point.
#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "a table with center and radius")]
pub(super) struct Round<const N: usize> {
    /// Its middle.
    center: Numbers<N>,
    /// From its middle to its edge.
    radius: f64,
}

/// All that is between two corners, along the axes.
#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "a table with min and max")]
pub(super) struct Corners<const N: usize> {
    /// The corner that is least on each axis.
    min: Numbers<N>,
    /// The opposite corner.
    max: Numbers<N>,
}

/// A string, or a table. Unlike an untagged enum, it keeps the errors of the table's keys.
#[cfg_attr(
    test,
    derive(schemars::JsonSchema),
    schemars(untagged, rename = "StringOr{T}", description = "Text, or a table.")
)]
pub(super) enum StringOr<T> {
    String(String),
    Table(T),
}

impl<'de, T: DeserializeOwned> Deserialize<'de> for StringOr<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Either<T>(PhantomData<T>);

        impl<'de, T: DeserializeOwned> Visitor<'de> for Either<T> {
            type Value = StringOr<T>;

            fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
                formatter.write_str("text in quotes, or a table in braces")
            }

            fn visit_str<E>(self, text: &str) -> Result<Self::Value, E> {
                Ok(StringOr::String(text.to_owned()))
            }

            fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Self::Value, A::Error> {
                T::deserialize(MapAccessDeserializer::new(map)).map(StringOr::Table)
            }
        }
        deserializer.deserialize_any(Either(PhantomData))
    }
}

/// One number, or one for each axis. Along a curve: one, two for its ends, or one for each point.
#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(untagged, expecting = "must be a number, or a list of them")]
pub(super) enum Along {
    One(f64),
    Each(Vec<f64>),
}

impl Along {
    pub(super) fn into_list(self) -> Vec<f64> {
        match self {
            Self::One(number) => vec![number],
            Self::Each(numbers) => numbers,
        }
    }
}

/// Deserializes `$target` from a table of optional keys, by a body that may refuse with a message.
macro_rules! table {
    ($target:ty, { $($(#[$doc:meta])* $key:ident: $kind:ty),+ $(,)? } => $body:expr) => {
        const _: () = {
            #[derive(Deserialize)]
            #[cfg_attr(test, derive(schemars::JsonSchema))]
            #[serde(deny_unknown_fields, expecting = "a table")]
            struct Table {
                $($(#[$doc])* $key: Option<$kind>),+
            }

            impl<'de> Deserialize<'de> for $target {
                fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                    fn build(Table { $($key),+ }: Table) -> Result<$target, &'static str> {
                        $body
                    }
                    build(Table::deserialize(deserializer)?).map_err(serde::de::Error::custom)
                }
            }

            #[cfg(test)]
            impl schemars::JsonSchema for $target {
                fn schema_name() -> std::borrow::Cow<'static, str> {
                    stringify!($target).into()
                }

                fn json_schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
                    Table::json_schema(generator)
                }
            }
        };
    };
}

pub(super) use table;

impl From<Round<3>> for Sphere {
    fn from(Round { center, radius }: Round<3>) -> Self {
        Self::new(center.0, radius)
    }
}

impl From<Corners<3>> for Box3 {
    fn from(Corners { min, max }: Corners<3>) -> Self {
        Self::new(min.0, max.0)
    }
}

pub(super) type Points = Vec<Numbers<2>>;

pub(super) fn to_points(points: Points) -> Vec<DVec2> {
    points.into_iter().map(|point| point.0.into()).collect()
}

pub(super) fn shapes(
    circle: Option<Round<2>>,
    rect: Option<Corners<2>>,
    polygon: Option<Points>,
) -> impl Iterator<Item = Shape> {
    let circle = circle.map(|circle| Shape::circle(circle.center.0, circle.radius));
    [
        circle,
        rect.map(|rect| Shape::rect(rect.min.0, rect.max.0)),
        polygon.map(to_points).map(Shape::Polygon),
    ]
    .into_iter()
    .flatten()
}

pub(super) fn only<T>(
    mut given: impl Iterator<Item = T>,
    problem: &'static str,
) -> Result<T, &'static str> {
    given
        .next()
        .filter(|_| given.next().is_none())
        .ok_or(problem)
}

table!(Wake, {
    /// The hull's track, in metres.
    points: Points,
    /// How the points are joined.
    curve: Curve,
    /// In m/s: 6 unless given.
    speed: f64,
    /// The hull's length, in metres: 8 unless given.
    length: f64,
    /// Of its highest waves, from crest to trough, in metres.
    height: f64,
    /// When the hull leaves the first point, in seconds.
    start: f64,
} => {
    let points = to_points(points.ok_or("needs points")?);
    Ok(Wake {
        curve: curve.unwrap_or_default(),
        height,
        start: start.unwrap_or(0.0),
        ..Wake::new(points, speed.unwrap_or(6.0), length.unwrap_or(8.0))
    })
});
