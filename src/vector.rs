//! A place or a direction that may have two numbers or three.

use glam::{DVec2, DVec3};

use crate::Result;
use crate::samples::Span;

/// Two numbers or three. Particles move in 3D if their grid is a volume, or if anything about them
/// has a height: a spatial vector, a floor or the ocean.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(
    feature = "files",
    derive(serde::Deserialize),
    serde(try_from = "Vec<f64>")
)]
#[cfg_attr(
    all(test, feature = "files"),
    derive(schemars::JsonSchema),
    schemars(with = "Vec<f64>")
)]
pub enum Vector {
    /// On the ground of a 2D grid: the world's x and z.
    Flat(DVec2),
    /// On the world's axes, with y up.
    Spatial(DVec3),
}

macro_rules! vector_from {
    ($variant:ident: $($kind:ty),+) => {$(
        impl From<$kind> for Vector {
            fn from(vector: $kind) -> Self {
                Self::$variant(vector.into())
            }
        }
    )+};
}

vector_from!(Flat: DVec2, [f64; 2]);
vector_from!(Spatial: DVec3, [f64; 3]);

impl TryFrom<Vec<f64>> for Vector {
    type Error = String;

    fn try_from(numbers: Vec<f64>) -> Result<Self, String> {
        match numbers[..] {
            [x, y] => Ok([x, y].into()),
            [x, y, z] => Ok([x, y, z].into()),
            _ => Err(format!("needs 2 or 3 numbers, not {}", numbers.len())),
        }
    }
}

impl Vector {
    /// Checks it as a point of a field that has these `dimensions`, and is accurate to `reach`
    /// metres from zero.
    pub(crate) fn point_in(self, dimensions: usize, reach: f64) -> Result<DVec3> {
        let (own, point) = match self {
            Self::Flat(point) => (2, point.extend(0.0)),
            Self::Spatial(point) => (3, point),
        };
        Span::of_point(point, own)
            .check(dimensions, reach)
            .map(|()| point)
    }
}
