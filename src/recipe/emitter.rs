//! `[[particles.emitter]]`

use std::path::PathBuf;

use glam::Vec4;
use serde::Deserialize;

use super::reading::{Names, unloaded_mesh};
use super::tables::{Corners, Points, Round, only, shapes, table};
use crate::math::{Blend, Easing};
use crate::raster::source::{Reading, UpAxis};
use crate::{Curve, Emitter, OverLife, Region, Route, Vector};

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "a table with points")]
struct PathTable {
    /// The course, from the birthplace.
    points: Vec<Vector>,
    #[serde(default)]
    curve: Curve,
    #[serde(default)]
    easing: Easing,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "a table with target and reach")]
struct ArcTable {
    /// Where each lands.
    target: Vector,
    /// About how far each swings out.
    reach: f64,
    #[serde(default)]
    easing: Easing,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(untagged, deny_unknown_fields)]
#[serde(
    expecting = "must be a size or a colour of 3 or 4 numbers, or { from = ..., to = ... } \
         with an easing such as 'out-quad'"
)]
enum Eased<T> {
    Steady(T),
    Changing {
        /// At birth.
        from: T,
        /// At the end of its life.
        to: T,
        #[serde(default)]
        easing: Easing,
    },
}

impl<T> Eased<T> {
    fn over_life<U: Blend + From<T>>(self) -> OverLife<U> {
        match self {
            Self::Steady(value) => OverLife::steady(value.into()),
            Self::Changing { from, to, easing } => OverLife::new(from.into(), to.into(), easing),
        }
    }
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(untagged)]
enum Color {
    Clear([f32; 4]),
    Opaque([f32; 3]),
}

impl From<Color> for Vec4 {
    fn from(color: Color) -> Self {
        match color {
            Color::Clear(channels) => channels.into(),
            Color::Opaque([red, green, blue]) => Self::new(red, green, blue, 1.0),
        }
    }
}

table!(Emitter, {
    /// They are all born here.
    point: Vector,
    circle: Round<2>,
    rect: Corners<2>,
    /// An outline, by its corners in order.
    polygon: Points,
    sphere: Round<3>,
    r#box: Corners<3>,
    /// A glTF or an OBJ file, on whose surface they are born.
    mesh: PathBuf,
    /// Only these nodes of the mesh.
    nodes: Names,
    /// Not these nodes of the mesh.
    exclude: Names,
    /// Metres in one of the mesh's units.
    scale: f64,
    up: UpAxis,
    /// Whether they are born on the shape's outline or surface, and not inside it.
    shell: bool,
    /// They are born along the curve of these.
    points: Vec<Vector>,
    curve: Curve,
    /// How many are born at once: 100,000 unless there is a rate or a capacity.
    count: u64,
    /// How many are born a second. It needs a lifetime or a duration.
    rate: f64,
    /// It makes none by itself, and holds this many for a game to emit.
    capacity: u64,
    /// When it begins.
    start: f64,
    /// How long a rate goes on. Without it, for ever.
    duration: f64,
    /// How long each lives. Without it, for ever.
    lifetime: f64,
    /// For inertial motion: what each starts with.
    velocity: Vector,
    /// On a shell or a mesh: m/s along its normal.
    outward: f64,
    /// Up to this much is added to that, at random.
    spread: f64,
    /// They leave breaking crests, with the water's velocity.
    spray: bool,
    /// Each follows this curve over its lifetime, whatever the forces.
    path: PathTable,
    /// Each leaves in a random direction, swings out, and lands on a target.
    arc: ArcTable,
    /// Each one's diameter.
    size: Eased<f64>,
    /// Red, green and blue in sRGB, and then opacity, from 0 to 1.
    color: Eased<Color>,
} => {
    if count.is_some() && rate.is_some() {
        return Err("takes a count, at once, or a rate, a second; not both");
    }
    if curve.is_some() && points.is_none() {
        return Err("has a curve, and needs its points");
    }
    let reading = Reading {
        nodes: nodes.map(Names::into_list),
        exclude: exclude.map(Names::into_list),
        scale,
        up,
        ..Reading::default()
    };
    if mesh.is_none() && reading != Reading::default() {
        return Err("has nodes, exclude, scale or up, which are for a mesh");
    }
    let unplaced = path
        .as_ref()
        .and_then(|path| path.points.first().copied())
        .map_or(Region::Everywhere, Region::Point);
    let solids = [
        sphere.map(|it| Region::Sphere(it.into())),
        r#box.map(|it| Region::Box(it.into())),
    ];
    let others = [
        mesh.map(|path| Region::Mesh(unloaded_mesh(path, &reading))),
        point.map(Region::Point),
        points.map(|points| Region::Curve(curve.unwrap_or_default(), points)),
    ];
    let mut given = shapes(circle, rect, polygon)
        .map(Region::Shape)
        .chain(solids.into_iter().chain(others).flatten())
        .peekable();
    let region = if given.peek().is_none() {
        unplaced
    } else {
        only(given, "can have only one place")?
    };
    let route = match (path, arc) {
        (Some(_), Some(_)) => return Err("takes a path or an arc, not both"),
        (
            Some(PathTable {
                points,
                curve,
                easing,
            }),
            None,
        ) => Some(Route::Path {
            curve,
            points,
            easing,
        }),
        (None, arc) => arc.map(
            |ArcTable {
                 target,
                 reach,
                 easing,
             }| Route::Arc {
                target,
                reach,
                easing,
            },
        ),
    };
    let plain = Emitter::burst(
        region,
        count.unwrap_or(if rate.is_some() || capacity.is_some() {
            0
        } else {
            100_000
        }),
    );
    Ok(Emitter {
        rate,
        capacity,
        start: start.unwrap_or(plain.start),
        duration,
        lifetime,
        velocity,
        shell: shell.unwrap_or(plain.shell),
        outward: outward.unwrap_or(plain.outward),
        spread: spread.unwrap_or(plain.spread),
        spray: spray.unwrap_or(plain.spray),
        route,
        size: size.map_or(plain.size, Eased::over_life),
        color: color.map_or(plain.color, Eased::over_life),
        ..plain
    })
});
