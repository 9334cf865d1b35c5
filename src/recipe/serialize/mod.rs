//! The way back from a recipe: the TOML of the types whose tables differ from
//! their fields.

use glam::{DVec2, Vec4};
use serde::ser::Error as _;
use serde::{Serialize, Serializer};
use toml::{Table, Value};

use crate::math::{Box3, Sphere};
use crate::noise::PACKED_KEYS;
use crate::raster::source::{Origin, Registration};
use crate::{
    Carve, Emitter, Levels, NoiseSpec, Obstacle, OverLife, Raster, Region, RiverEdge, RiverEdges,
    RiverSource, RiverSpec, Route, Shape, SourceArea, SourceRate, TriangleMesh, Vector, Wake,
};

/// A table's keys, or why no recipe can say this.
#[derive(Default)]
struct Keys {
    table: Table,
    problem: Option<String>,
}

impl Keys {
    fn with(self, key: &str, value: impl Serialize) -> Self {
        self.with_value(key, &Value::try_from(value))
    }

    fn with_value(mut self, key: &str, value: &Result<Value, toml::ser::Error>) -> Self {
        match value {
            Ok(value) => {
                self.table.insert(key.to_owned(), value.clone());
                self
            }
            Err(error) => self.unless(true, &format!("{key}: {error}")),
        }
    }

    fn with_some(self, key: &str, value: Option<impl Serialize>) -> Self {
        match value {
            Some(value) => self.with(key, value),
            None => self,
        }
    }

    /// Refuses the table if `is_unsayable`.
    fn unless(self, is_unsayable: bool, problem: &str) -> Self {
        Self {
            problem: self
                .problem
                .or_else(|| is_unsayable.then(|| problem.to_owned())),
            ..self
        }
    }
}

impl Serialize for Keys {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match &self.problem {
            Some(problem) => Err(S::Error::custom(problem)),
            None => self.table.serialize(serializer),
        }
    }
}

fn keys() -> Keys {
    Keys::default()
}

macro_rules! serialize_by {
    ($($kind:ty: $keys:ident),+ $(,)?) => {$(
        impl Serialize for $kind {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                $keys(self).serialize(serializer)
            }
        }
    )+};
}

serialize_by!(Obstacle: obstacle, Wake: wake, Emitter: emitter);
mod flow;

serialize_by!(NoiseSpec: noise, Levels: levels);
serialize_by!(RiverSpec: river, RiverEdges: river_edges, RiverSource: river_source, Carve: carve);

impl Serialize for Vector {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Flat(vector) => vector.to_array().serialize(serializer),
            Self::Spatial(vector) => vector.to_array().serialize(serializer),
        }
    }
}

fn points(points: &[DVec2]) -> Vec<[f64; 2]> {
    points.iter().map(DVec2::to_array).collect()
}

fn round(center: &[f64], radius: f64) -> Keys {
    keys().with("center", center).with("radius", radius)
}

fn corners(min: &[f64], max: &[f64]) -> Keys {
    keys().with("min", min).with("max", max)
}

fn shape(shape: &Shape) -> Keys {
    match shape {
        Shape::Circle(circle) => {
            keys().with("circle", round(circle.center.as_ref(), circle.radius))
        }
        Shape::Rect(rect) => keys().with("rect", corners(rect.min.as_ref(), rect.max.as_ref())),
        Shape::Polygon(vertices) => keys().with("polygon", points(vertices)),
    }
}

fn noise(spec: &NoiseSpec) -> Keys {
    let own = keys()
        .with("kind", spec.kind)
        .with("scale", spec.scale)
        .with_some("scale", spec.scales)
        .with("octaves", spec.octaves)
        .with("lacunarity", spec.lacunarity)
        .with("gain", spec.gain)
        .with("style", spec.style)
        .with_some("measure", spec.measure)
        .with_some("jitter", spec.jitter)
        .with_some("evolve", (spec.evolve != 0.0).then_some(spec.evolve))
        .with_some("loop", spec.loop_period)
        .with_some("warp", spec.warp)
        .with_some("levels", spec.levels);
    let packed = PACKED_KEYS.into_iter().zip(&spec.packed);
    packed.fold(own, |own, (key, other)| own.with_some(key, other.as_ref()))
}

fn levels(levels: &Levels) -> Keys {
    keys()
        .with("input", levels.input)
        .with("range", levels.range)
        .with("bias", levels.bias)
        .with("gain", levels.gain)
        .with_some("invert", levels.invert.then_some(true))
}

fn wake(wake: &Wake) -> Keys {
    keys()
        .with("points", points(&wake.points))
        .with("curve", wake.curve)
        .with("speed", wake.speed)
        .with("length", wake.length)
        .with_some("height", wake.height)
        .with("start", wake.start)
}

fn sphere(sphere: &Sphere) -> Keys {
    keys().with("sphere", round(sphere.center.as_ref(), sphere.radius))
}

fn cuboid(cuboid: &Box3) -> Keys {
    keys().with("box", corners(cuboid.min.as_ref(), cuboid.max.as_ref()))
}

/// The raster's file under `key`, and how it was read. The table has no place for the `foreign` ones
/// of those keys.
fn image(key: &str, raster: &Raster, foreign: &[&str]) -> Keys {
    let Some(source) = &raster.source else {
        return keys().unless(
            true,
            "has an image with no file; save it, and name it with Raster::with_path",
        );
    };
    let mut reading = source.reading.clone();
    if raster.is_on_corners && source.origin == Origin::Image {
        reading.samples = Some(Registration::Corners);
    }
    let own = Keys {
        table: Table::try_from(reading).unwrap_or_default(),
        problem: None,
    }
    .with_some("invert", source.is_inverted.then_some(true))
    .with_some("engine", source.engine.as_ref())
    .with_some("slices", source.slices);
    let own = match source.origin {
        Origin::Image => own.with(key, &source.path),
        Origin::Mesh | Origin::MeshTop => own.with("mesh", &source.path),
        Origin::MeshCut(level) => own.with("mesh", &source.path).with("water_level", level),
        Origin::Terrain => keys(),
    };
    let is_foreign = foreign.iter().any(|&word| own.table.contains_key(word));
    own.unless(
        is_foreign,
        "has an image that was read as another kind; save it, and name it with Raster::with_path",
    )
}

fn mesh(mesh: &TriangleMesh) -> Keys {
    let Some(source) = &mesh.source else {
        return keys().unless(
            true,
            "has a mesh with no file; name it with TriangleMesh::with_path",
        );
    };
    image("mesh", &Raster::unloaded(*source.clone()), &[]).with_some("resolution", mesh.resolution)
}

/// Heights that are not the terrain's own.
fn height_map(raster: &Raster) -> Keys {
    image(
        "height_map",
        raster,
        &["invert", "engine", "slices", "mesh"],
    )
}

pub(super) fn terrain(raster: &Raster) -> impl Serialize {
    image(
        "height_map",
        raster,
        &["invert", "engine", "slices", "water_level"],
    )
}

fn obstacle(obstacle: &Obstacle) -> Keys {
    match obstacle {
        Obstacle::Shape(own) => shape(own),
        Obstacle::Mask(mask) => image("mask", mask, &["range", "engine", "slices"]),
        Obstacle::Terrain {
            height_map: heights,
            water_level,
        } => height_map(heights).with("water_level", water_level),
        Obstacle::Sphere(own) => sphere(own),
        Obstacle::Box(own) => cuboid(own),
        Obstacle::Mesh(own) => mesh(own),
    }
}

fn river(spec: &RiverSpec) -> Keys {
    let foreign = ["invert", "engine", "slices", "mesh"];
    let start = spec.start.as_ref().map(|it| image("path", it, &foreign));
    keys()
        .with("roughness", spec.roughness)
        .with_some("level", spec.level)
        .with_some("start", start)
        .with_some("settle", spec.settle)
        .with_some("average", spec.average)
        .with_some("loop", spec.loop_period)
        .with_some("film", spec.film)
        .with("max_hours", spec.max_hours)
        .with("edges", spec.edges)
        .with("foam", spec.foam)
        .with("source", &spec.source)
        .with("carve", &spec.carve)
}

fn river_edges(edges: &RiverEdges) -> Keys {
    let sides = [
        ("left", edges.left),
        ("right", edges.right),
        ("top", edges.top),
        ("bottom", edges.bottom),
    ];
    sides
        .into_iter()
        .fold(keys(), |own, (side, edge)| match edge {
            RiverEdge::Open => own.with(side, "open"),
            RiverEdge::Wall => own.with(side, "wall"),
            RiverEdge::Discharge(rate) => own.with(side, keys().with("discharge", rate)),
            RiverEdge::Level(level) => own.with(side, keys().with("level", level)),
        })
}

fn river_source(source: &RiverSource) -> Keys {
    let placed = match &source.area {
        SourceArea::Everywhere => keys(),
        SourceArea::Shape(own) => shape(own),
        SourceArea::Mask(mask) => image("mask", mask, &["range", "engine", "slices", "mesh"]),
    };
    match source.rate {
        SourceRate::Rain(rain) => placed.with("rain", rain),
        SourceRate::Discharge(rate) => placed.with("rate", rate).unless(
            source.area == SourceArea::Everywhere,
            "has a rate for the whole grid, where a recipe takes rain; give it a shape",
        ),
    }
}

fn carve(carve: &Carve) -> Keys {
    let heights = (!carve.height.is_empty()).then_some(&carve.height);
    keys()
        .with("points", points(&carve.points))
        .with("width", &carve.width)
        .with("depth", &carve.depth)
        .with_some("height", heights)
        .with_some("bank", carve.bank)
}

fn emitter(emitter: &Emitter) -> Keys {
    let Emitter {
        ref region,
        shell,
        outward,
        count,
        rate,
        capacity,
        start,
        duration,
        lifetime,
        velocity,
        spread,
        spray,
        ref route,
        size,
        color,
    } = *emitter;
    let has_path = matches!(route, Some(Route::Path { .. }));
    let placed = match region {
        Region::Everywhere => keys().unless(
            has_path,
            "has a path, which a recipe starts at its first point; give it a region",
        ),
        Region::Point(point) => keys().with("point", point),
        Region::Shape(own) => shape(own),
        Region::Sphere(own) => sphere(own),
        Region::Box(own) => cuboid(own),
        Region::Mesh(own) => mesh(own),
        Region::Curve(curve, points) => keys().with("curve", curve).with("points", points),
        Region::Points(_) => {
            keys().unless(true, "starts at given points, which a recipe cannot hold")
        }
    };
    let routed = match route {
        Some(Route::Path {
            curve,
            points,
            easing,
        }) => placed.with(
            "path",
            keys()
                .with("curve", curve)
                .with("points", points)
                .with("easing", easing),
        ),
        Some(Route::Arc {
            target,
            reach,
            easing,
        }) => placed.with(
            "arc",
            keys()
                .with("target", target)
                .with("reach", reach)
                .with("easing", easing),
        ),
        None => placed,
    };
    // The shortest decimal that reads back as the same `f32`.
    let decimals = |color: Vec4| {
        color
            .to_array()
            .map(|part| part.to_string().parse().unwrap_or(f64::NAN))
    };
    let timed = routed
        .with_some(
            "count",
            (rate.is_none() && capacity.is_none()).then_some(count),
        )
        .with_some("rate", rate)
        .with_some("capacity", capacity)
        .with_some("start", (start != 0.0).then_some(start))
        .with_some("duration", duration)
        .with_some("lifetime", lifetime);
    let thrown = timed
        .with_some("shell", shell.then_some(true))
        .with_some("velocity", velocity)
        .with_some("outward", (outward != 0.0).then_some(outward))
        .with_some("spread", (spread != 0.0).then_some(spread))
        .with_some("spray", spray.then_some(true));
    over_life(
        over_life(thrown, "size", size, |size| size),
        "color",
        color,
        decimals,
    )
}

fn over_life<T: Copy + PartialEq, U: Serialize>(
    table: Keys,
    key: &str,
    value: OverLife<T>,
    plain: impl Fn(T) -> U,
) -> Keys {
    let OverLife { from, to, easing } = value;
    if from == to && easing == Default::default() {
        return table.with(key, plain(from));
    }
    table.with(
        key,
        keys()
            .with("from", plain(from))
            .with("to", plain(to))
            .with("easing", easing),
    )
}
