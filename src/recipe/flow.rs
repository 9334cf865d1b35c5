//! The layers of `[flow]`.

use std::path::PathBuf;

use glam::{DVec2, DVec3, Vec3Swizzles};
use serde::Deserialize;

use super::reading::unloaded;
use super::tables::{
    Along, Corners, Numbers, Points, Round, StringOr, only, shapes, table, to_points,
};
use crate::formats::Engine;
use crate::math::{Box3, Sphere};
use crate::raster::source::{Origin, RasterSource, Reading};
use crate::{
    Curve, Goal, Guide, Inlet, LayerMask, Paint, Painted, Raster, Tornado, Uniform, Vector, Vortex,
    VortexRing,
};

const ONE_SHAPE: &str = "needs exactly one of circle, rect and polygon";

struct MaskTable(LayerMask);

table!(MaskTable, {
    /// An image that is white where the layer acts.
    path: PathBuf,
    /// Which of the image's channels to read. Without it, the brightness times the opacity.
    channel: String,
    circle: Round<2>,
    rect: Corners<2>,
    /// An outline, by its corners in order.
    polygon: Points,
    sphere: Round<3>,
    r#box: Corners<3>,
    /// How far inside the area the layer is whole, in metres.
    feather: f64,
    /// Whether the layer acts outside the area instead.
    invert: bool,
} => {
    if channel.is_some() && path.is_none() {
        return Err("has a channel, which is for an image; name one with path");
    }
    let reading = Reading { channel, ..Reading::default() };
    let others = [
        path.map(|path| unloaded(Origin::Image, path, &reading).into()),
        sphere.map(|it| Sphere::from(it).into()),
        r#box.map(|it| Box3::from(it).into()),
    ];
    let given = shapes(circle, rect, polygon).map(LayerMask::from);
    let mask = only(
        given.chain(others.into_iter().flatten()),
        "needs exactly one of path, circle, rect, polygon, sphere and box",
    )?;
    Ok(MaskTable(LayerMask { feather, invert: invert == Some(true), ..mask }))
});

/// An image's path alone, or a table.
impl<'de> Deserialize<'de> for LayerMask {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(match StringOr::deserialize(deserializer)? {
            StringOr::String(path) => {
                unloaded(Origin::Image, path.into(), &Reading::default()).into()
            }
            StringOr::Table(MaskTable(mask)) => mask,
        })
    }
}

#[cfg(test)]
impl schemars::JsonSchema for LayerMask {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "LayerMask".into()
    }

    fn json_schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
        let mut schema = StringOr::<MaskTable>::json_schema(generator);
        let help = "Where the layer acts: an image that is white there, or a shape.";
        schema.insert("description".into(), help.into());
        schema
    }
}

table!(Uniform, {
    /// Two numbers on the ground, or three in a volume.
    velocity: Vector,
    mask: LayerMask,
} => {
    let drift = match velocity.unwrap_or(Vector::Flat(DVec2::X)) {
        Vector::Flat(velocity) => Uniform::new(velocity),
        Vector::Spatial(velocity) => Uniform::spatial(velocity),
    };
    Ok(Uniform { mask, ..drift })
});

table!(Vortex, {
    /// Its middle. In a volume its axis is upright.
    center: Vector,
    /// Where it spins fastest. It ends at three times this.
    radius: f64,
    /// At its radius. Positive is clockwise, seen from above.
    speed: f64,
    mask: LayerMask,
} => {
    let center = match center.unwrap_or(Vector::Flat(DVec2::splat(128.0))) {
        Vector::Flat(center) => center,
        Vector::Spatial(center) => center.xz(),
    };
    let vortex = Vortex::new(center, radius.unwrap_or(20.0), speed.unwrap_or(2.0));
    Ok(Vortex { mask, ..vortex })
});

table!(Tornado, {
    /// From its foot to its top, in metres.
    points: Vec<Numbers<3>>,
    curve: Curve,
    /// Where it spins fastest, in metres: 4 unless given.
    radius: Along,
    /// Around the curve, in m/s: 10 unless given.
    speed: f64,
    /// Toward the curve, in m/s: a tenth of the speed unless given.
    inflow: f64,
    /// Along the curve, in m/s: half the speed unless given.
    lift: f64,
    mask: LayerMask,
} => {
    let points = points.ok_or("needs points")?.into_iter().map(|point| point.0);
    let usual = Tornado::new(points, 4.0, speed.unwrap_or(10.0));
    Ok(Tornado {
        curve: curve.unwrap_or_default(),
        radius: radius.map_or(usual.radius.clone(), Along::into_list),
        inflow: inflow.unwrap_or(usual.speed.abs() / 10.0),
        lift: lift.unwrap_or(usual.speed.abs() / 2.0),
        mask,
        ..usual
    })
});

table!(VortexRing, {
    /// The middle of its hole.
    center: Numbers<3>,
    /// The way that the air goes through its hole: up unless given.
    axis: Numbers<3>,
    /// In metres: 8 unless given.
    radius: f64,
    /// About how far from its circle it rolls fastest, in metres: half the radius unless given.
    core: f64,
    /// The peak, in m/s: 2 unless given.
    speed: f64,
    mask: LayerMask,
} => {
    let center = center.ok_or("needs center")?.0;
    let ring = VortexRing::new(center, radius.unwrap_or(8.0), speed.unwrap_or(2.0));
    Ok(VortexRing { axis: axis.map_or(ring.axis, |axis| axis.0.into()), core, mask, ..ring })
});

/// The number for the whole curve, and those for its points.
fn split(given: Option<Along>, usual: f64) -> Result<(f64, Vec<f64>), &'static str> {
    match given {
        None => Ok((usual, Vec::new())),
        Some(Along::One(number)) => Ok((number, Vec::new())),
        Some(Along::Each(numbers)) if numbers.is_empty() => Err("has an empty width or speed"),
        Some(Along::Each(numbers)) => Ok((usual, numbers)),
    }
}

table!(Guide, {
    /// The stream's course, from its start.
    points: Points,
    curve: Curve,
    /// From bank to bank: one number, two for the ends, or one for each point.
    width: Along,
    /// In its middle: one number, two for the ends, or one for each point.
    speed: Along,
    mask: LayerMask,
} => {
    let (width, widths) = split(width, 12.0)?;
    let (speed, speeds) = split(speed, 1.0)?;
    let guide = Guide::new(to_points(points.ok_or("needs points")?), width, speed);
    Ok(Guide { curve: curve.unwrap_or_default(), widths, speeds, mask, ..guide })
});

fn stored(
    path: Option<PathBuf>,
    engine: Option<Engine>,
    slices: Option<[usize; 2]>,
) -> Result<Raster, &'static str> {
    Ok(Raster::unloaded(RasterSource {
        engine: engine.map(|engine| engine.to_string()),
        slices,
        path: path.ok_or("needs path")?,
        ..RasterSource::default()
    }))
}

table!(Painted, {
    /// A flow map or a vector field.
    path: PathBuf,
    /// What its velocities are multiplied by.
    strength: f64,
    /// Negates the first part of each vector.
    flip_x: bool,
    /// Negates the second.
    flip_y: bool,
    /// Negates the third, in a volume.
    flip_z: bool,
    /// Whose signs it has, if it has no sidecar.
    engine: Engine,
    /// The columns and rows of a volume's atlas, if it has no sidecar.
    slices: [usize; 2],
    mask: LayerMask,
} => {
    let signs = [flip_x, flip_y, flip_z].map(|flip| if flip == Some(true) { -1.0 } else { 1.0 });
    Ok(Painted {
        velocity: stored(path, engine, slices)?,
        strength: DVec3::from(signs) * strength.unwrap_or(1.0),
        mask,
    })
});

table!(Paint, {
    /// A flow map. Where it is transparent, the flow under it shows.
    path: PathBuf,
    /// The image's full scale, in m/s. Without it, its sidecar's, or 1.
    strength: f64,
    /// Negates the first part of each vector.
    flip_x: bool,
    /// Negates the second.
    flip_y: bool,
    /// Negates the third, in a volume.
    flip_z: bool,
    /// Whose signs it has, if it has no sidecar.
    engine: Engine,
    /// The columns and rows of a volume's atlas, if it has no sidecar.
    slices: [usize; 2],
    mask: LayerMask,
} => Ok(Paint {
    strength,
    flip: [flip_x, flip_y, flip_z].map(|flip| flip == Some(true)),
    mask,
    ..Paint::new(stored(path, engine, slices)?)
}));

table!(Inlet, {
    circle: Round<2>,
    rect: Corners<2>,
    /// An outline, by its corners in order.
    polygon: Points,
    /// How much water wells up.
    rate: f64,
} => {
    Ok(Inlet::new(
        only(shapes(circle, rect, polygon), ONE_SHAPE)?,
        rate.unwrap_or(20.0),
    ))
});

table!(Goal, {
    circle: Round<2>,
    rect: Corners<2>,
    /// An outline, by its corners in order.
    polygon: Points,
    /// How much water drains. Without it, what the inlets give.
    rate: f64,
} => {
    Ok(Goal {
        shape: only(shapes(circle, rect, polygon), ONE_SHAPE)?,
        rate,
    })
});
