//! The TOML of a flow's layers.

use serde::{Serialize, Serializer};

use super::{Keys, cuboid, height_map, image, keys, points, round, shape, sphere};
use crate::{
    Downhill, Goal, Guide, Inlet, LayerMask, MaskArea, Paint, Painted, Raster, Tornado, Uniform,
    Vector, Vortex, VortexRing,
};

serialize_by!(Uniform: uniform, Vortex: vortex, Tornado: tornado, VortexRing: ring, Guide: guide);
serialize_by!(Downhill: downhill, Painted: painted, Paint: paint, Inlet: inlet, Goal: goal);
serialize_by!(LayerMask: mask);

fn mask(mask: &LayerMask) -> Keys {
    let area = match &mask.area {
        MaskArea::Image(own) => image(
            "path",
            own,
            &["invert", "range", "samples", "engine", "slices", "mesh"],
        ),
        MaskArea::Shape(own) => shape(own),
        MaskArea::Sphere(own) => sphere(own),
        MaskArea::Box(own) => cuboid(own),
    };
    area.with_some("feather", mask.feather)
        .with_some("invert", mask.invert.then_some(true))
}

fn uniform(&Uniform { velocity, ref mask }: &Uniform) -> Keys {
    let velocity = if velocity.z == 0.0 {
        Vector::Flat(velocity.truncate())
    } else {
        velocity.into()
    };
    keys()
        .with("velocity", velocity)
        .with_some("mask", mask.as_ref())
}

fn vortex(vortex: &Vortex) -> Keys {
    round(vortex.center.as_ref(), vortex.radius)
        .with("speed", vortex.speed)
        .with_some("mask", vortex.mask.as_ref())
}

fn tornado(tornado: &Tornado) -> Keys {
    let points: Vec<_> = tornado
        .points
        .iter()
        .map(|point| point.to_array())
        .collect();
    keys()
        .with("points", points)
        .with("curve", tornado.curve)
        .with("radius", &tornado.radius)
        .with("speed", tornado.speed)
        .with("inflow", tornado.inflow)
        .with("lift", tornado.lift)
        .with_some("mask", tornado.mask.as_ref())
}

fn ring(ring: &VortexRing) -> Keys {
    round(ring.center.as_ref(), ring.radius)
        .with("axis", ring.axis.to_array())
        .with_some("core", ring.core)
        .with("speed", ring.speed)
        .with_some("mask", ring.mask.as_ref())
}

fn guide(guide: &Guide) -> Keys {
    let [widths, speeds] =
        [&guide.widths, &guide.speeds].map(|list| (!list.is_empty()).then_some(list));
    keys()
        .with("points", points(&guide.points))
        .with("curve", guide.curve)
        .with("width", guide.width)
        .with_some("width", widths)
        .with("speed", guide.speed)
        .with_some("speed", speeds)
        .with_some("mask", guide.mask.as_ref())
}

fn downhill(layer: &Downhill) -> Keys {
    height_map(&layer.height_map)
        .with("speed", layer.speed)
        .with_some("smoothing", layer.smoothing)
        .with("rain", layer.rain)
        .with_some("mask", layer.mask.as_ref())
}

fn stored(velocity: &Raster, flip: [bool; 3], mask: Option<&LayerMask>) -> Keys {
    let own =
        image("path", velocity, &["invert", "range", "samples", "mesh"]).with_some("mask", mask);
    let flips = ["flip_x", "flip_y", "flip_z"].into_iter().zip(flip);
    flips.fold(own, |own, (key, is_flipped)| {
        own.with_some(key, is_flipped.then_some(true))
    })
}

fn painted(
    Painted {
        velocity,
        strength,
        mask,
    }: &Painted,
) -> Keys {
    let channels = if velocity.field.shape().len() == 2 {
        2
    } else {
        3
    };
    let is_uneven = strength.abs().to_array()[..channels]
        .iter()
        .any(|&part| part != strength.x.abs());
    stored(
        velocity,
        strength.to_array().map(|part| part < 0.0),
        mask.as_ref(),
    )
    .with("strength", strength.x.abs())
    .unless(
        is_uneven,
        "has a strength for each axis, and a recipe takes one for all",
    )
}

/// Its opacity is its file's alpha.
fn paint(paint: &Paint) -> Keys {
    stored(&paint.velocity, paint.flip, paint.mask.as_ref()).with_some("strength", paint.strength)
}

fn inlet(inlet: &Inlet) -> Keys {
    shape(&inlet.shape).with("rate", inlet.rate)
}

fn goal(goal: &Goal) -> Keys {
    shape(&goal.shape).with_some("rate", goal.rate)
}
