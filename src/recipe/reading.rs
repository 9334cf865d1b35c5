//! The tables that name an image or a mesh, and the keys that they share.

use std::path::PathBuf;

use serde::Deserialize;

use super::tables::{Corners, Numbers, Points, Round, Sides, only, shapes, table};
use crate::raster::source::{
    ByteOrder, Fill, Origin, RasterSource, Reading, Registration, RowOrder, UpAxis,
};
use crate::{Downhill, LayerMask, Obstacle, Raster, TriangleMesh};

/// One name, or a list of them.
#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(untagged, expecting = "must be a name in quotes, or a list of them")]
pub(super) enum Names {
    One(String),
    Many(Vec<String>),
}

impl Names {
    pub(super) fn into_list(self) -> Vec<String> {
        match self {
            Self::One(name) => vec![name],
            Self::Many(names) => names,
        }
    }
}

/// A `table!` that also has the keys of a [`Reading`], which its body finds in `$reading`.
macro_rules! reading_table {
    ($target:ty, { $($own:tt)* }, $reading:ident => $body:expr) => {
        table!($target, {
            $($own)*
            /// The heights of a height map's black and white.
            range: Numbers<2>,
            /// The one value to take from an image: red, green, blue, alpha, or an EXR channel's name.
            channel: String,
            /// Where an image's samples lie in its cells. An engine's 513² map has them on corners.
            samples: Registration,
            /// Which row of the map the file starts with.
            row_order: RowOrder,
            /// The stored value that marks a cell with no data.
            no_data: f64,
            /// What cells with no data take: a value, or "nearest".
            fill: Fill,
            /// A RAW file's width and height.
            size: Sides<usize>,
            /// A RAW file's depth: 8, 16, or 32 for floats.
            bits: u32,
            /// Which byte of a RAW file's samples comes first.
            byte_order: ByteOrder,
            /// Only these nodes of a mesh, with their children. A name may end in *.
            nodes: Names,
            /// Nodes of a mesh to leave out.
            exclude: Names,
            /// The metres in one of a mesh's units.
            scale: f64,
            /// The axis of a mesh that points up.
            up: UpAxis,
        } => {
            let size = match size {
                None => None,
                Some(Sides::Longest(side)) => Some([side; 2]),
                Some(Sides::Each(sides)) => {
                    Some(sides.try_into().map_err(|_| "needs a size of two numbers")?)
                }
            };
            let $reading = Reading {
                range: range.map(|range| range.0),
                nodes: nodes.map(Names::into_list),
                exclude: exclude.map(Names::into_list),
                channel,
                samples,
                row_order,
                no_data,
                fill,
                size,
                bits,
                byte_order,
                scale,
                up,
            };
            $body
        });
    };
}

pub(super) use reading_table;

pub(super) fn unloaded(origin: Origin, path: PathBuf, reading: &Reading) -> Raster {
    Raster::unloaded(RasterSource {
        origin,
        path,
        reading: reading.clone(),
        ..RasterSource::default()
    })
}

/// The table's own height map or, if it names none, the recipe's terrain.
fn own_or_terrain(height_map: Option<PathBuf>, reading: &Reading) -> Raster {
    match height_map {
        Some(path) => unloaded(Origin::Image, path, reading),
        None => unloaded(Origin::Terrain, PathBuf::new(), reading),
    }
}

pub(super) struct TerrainTable(pub Raster);

reading_table!(TerrainTable, {
    /// An image of heights.
    height_map: PathBuf,
    /// A level as glTF or OBJ, which is seen from above.
    mesh: PathBuf,
}, reading => {
    let image = height_map.map(|path| unloaded(Origin::Image, path, &reading));
    let mesh = mesh.map(|path| unloaded(Origin::MeshTop, path, &reading));
    only(image.into_iter().chain(mesh), "needs exactly one of height_map and mesh").map(TerrainTable)
});

pub(super) struct ObstacleTable(pub Obstacle);

reading_table!(ObstacleTable, {
    circle: Round<2>,
    rect: Corners<2>,
    /// An outline, by its corners in order.
    polygon: Points,
    sphere: Round<3>,
    r#box: Corners<3>,
    /// An image: white is solid, and black or transparent is water.
    mask: PathBuf,
    /// Swaps that image's land and water.
    invert: bool,
    /// An image of heights. Ground above `water_level` is solid.
    height_map: PathBuf,
    /// A level as glTF or OBJ, which is cut at `water_level`.
    mesh: PathBuf,
    /// The water's height. With no height map and no mesh, it floods the terrain.
    water_level: f64,
    /// For a mesh in a volume: the cells along its longest side, 64 unless given.
    resolution: u32,
}, reading => {
    if resolution.is_some() && (mesh.is_none() || water_level.is_some()) {
        return Err("has a resolution, which is for a mesh with no water_level");
    }
    if invert.is_some() && mask.is_none() {
        return Err("has invert, which is for a mask");
    }
    let ground = match (height_map, mesh, water_level) {
        (Some(_), Some(_), _) => return Err("takes a height_map or a mesh, not both"),
        (None, None, None) => None,
        (Some(_), _, None) => return Err("needs water_level beside its height_map"),
        (None, Some(path), None) => {
            let mut mesh = unloaded_mesh(path, &reading);
            mesh.resolution = resolution;
            Some(Obstacle::Mesh(mesh))
        }
        (None, Some(path), Some(level)) => {
            Some(Obstacle::Mask(unloaded(Origin::MeshCut(level), path, &reading)))
        }
        (height_map, None, Some(water_level)) => Some(Obstacle::Terrain {
            height_map: own_or_terrain(height_map, &reading),
            water_level,
        }),
    };
    if mask.is_none() && ground.is_none() && reading != Reading::default() {
        return Err("has a key for reading a file, and no mask, height_map or mesh");
    }
    let mask = mask.map(|path| {
        Obstacle::Mask(Raster::unloaded(RasterSource {
            path,
            is_inverted: invert == Some(true),
            reading,
            ..RasterSource::default()
        }))
    });
    let sphere = sphere.map(|it| Obstacle::Sphere(it.into()));
    let block = r#box.map(|it| Obstacle::Box(it.into()));
    let flat = shapes(circle, rect, polygon).map(Obstacle::Shape);
    only(
        flat.chain([mask, ground, sphere, block].into_iter().flatten()),
        "needs exactly one of mask, height_map, mesh, water_level alone, circle, rect, \
         polygon, sphere and box",
    )
    .map(ObstacleTable)
});

reading_table!(Downhill, {
    /// An image of heights. Without one, the water runs down the terrain.
    height_map: PathBuf,
    /// The root mean square on the slopes. Streams in valleys reach twice this.
    speed: f64,
    /// Bumps smaller than this are evened out. Without it, two texels.
    smoothing: f64,
    /// Whether water may rise on ridges and gather in valleys.
    rain: bool,
    mask: LayerMask,
}, reading => {
    let layer = Downhill::new(own_or_terrain(height_map, &reading), speed.unwrap_or(1.0));
    Ok(Downhill {
        smoothing,
        mask,
        rain: rain.unwrap_or(layer.rain),
        ..layer
    })
});

pub(super) fn unloaded_mesh(path: PathBuf, reading: &Reading) -> TriangleMesh {
    TriangleMesh::unloaded(RasterSource {
        origin: Origin::Mesh,
        path,
        reading: reading.clone(),
        ..RasterSource::default()
    })
}
