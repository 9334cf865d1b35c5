//! A raster's file, and the keys of a recipe that say how to read it.

use std::path::PathBuf;

/// What a recipe says of a raster.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct RasterSource {
    pub origin: Origin,
    pub path: PathBuf,
    /// Whether a mask's black is the solid part.
    pub is_inverted: bool,
    pub reading: Reading,
    /// For a flow map: the engine that it was made for, by its name in a recipe, and an atlas's
    /// columns and rows.
    pub engine: Option<String>,
    pub slices: Option<[usize; 2]>,
}

/// Where a raster's texels come from.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Origin {
    #[default]
    Image,
    /// A level's mesh, seen from above.
    MeshTop,
    /// A level's mesh, cut at this height in metres.
    MeshCut(f64),
    /// A mesh, kept as triangles.
    Mesh,
    /// The recipe's `[terrain]`.
    Terrain,
}

/// The keys that go with an image or a mesh. `recipe/reading.rs` says what each means.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "files", derive(serde::Serialize))]
pub(crate) struct Reading {
    pub range: Option<[f64; 2]>,
    pub channel: Option<String>,
    pub samples: Option<Registration>,
    pub row_order: Option<RowOrder>,
    pub no_data: Option<f64>,
    pub fill: Option<Fill>,
    pub size: Option<[usize; 2]>,
    pub bits: Option<u32>,
    pub byte_order: Option<ByteOrder>,
    pub nodes: Option<Vec<String>>,
    pub exclude: Option<Vec<String>>,
    pub scale: Option<f64>,
    pub up: Option<UpAxis>,
}

/// Declares an enum whose cases are a key's words in a recipe.
macro_rules! words {
    ($(#[$doc:meta])* $name:ident { $($case:ident),+ }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq)]
        #[cfg_attr(feature = "files", derive(serde::Serialize, serde::Deserialize))]
        #[cfg_attr(feature = "files", serde(rename_all = "kebab-case"))]
        #[cfg_attr(all(test, feature = "files"), derive(schemars::JsonSchema))]
        pub(crate) enum $name { $($case),+ }
    };
}

words!(
    /// Where an image's samples lie in its cells.
    Registration { Centers, Corners }
);
words!(
    /// Which row of the map a file starts with.
    RowOrder { TopFirst, BottomFirst }
);
words!(
    /// Which byte of a sample comes first.
    ByteOrder { Little, Big }
);
words!(
    /// The axis of a mesh that points up.
    UpAxis { Y, Z }
);
words!(
    /// A way to fill cells from those around them.
    Interpolation { Nearest }
);

/// What cells with no data take.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "files", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(
    feature = "files",
    serde(untagged, expecting = "must be a number, or \"nearest\"")
)]
#[cfg_attr(all(test, feature = "files"), derive(schemars::JsonSchema))]
pub(crate) enum Fill {
    Value(f64),
    Interpolated(Interpolation),
}
