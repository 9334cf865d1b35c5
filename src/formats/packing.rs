//! A field as a texture or a vector field, with the sidecar that says what its numbers mean.

use std::borrow::Borrow;
use std::path::Path;

use glam::{DVec3, Vec2, Vec3, Vec3Swizzles};
use serde_json::{Value, json};

use super::encoding::{Container, Contents, Plan};
use super::pixels::Levels;
use super::sink::{Sink, Staged};
use super::{Encoding, Engine, atlas, dds, exr, fga, ktx2, png, sidecar, vf};
use crate::math::full_scale_share;
use crate::{Field, Grid, Result, check};

/// How a field's channels go into a file.
#[derive(Clone)]
pub(crate) struct Packing {
    pub kind: &'static str,
    pub scale: Scale,
    /// The first channel of each of the world's vectors that is not a flow, and whether it is in
    /// metres.
    pub vectors: Vec<(usize, bool)>,
    /// Whether eight bits are too few by default.
    pub is_deep: bool,
    pub encoding: Encoding,
    grid: Grid,
    /// The heights of the bottom and the top of a 2D flow's layer. If `None`, it is a cell thick.
    pub layer: Option<[f64; 2]>,
    /// More for the sidecar: an object.
    pub details: Value,
}

/// What the darkest and the brightest code stand for. It comes from the recipe, never from the
/// image.
#[derive(Clone)]
pub(crate) enum Scale {
    /// The range of each of the first channels, up to four.
    Ranges(Vec<[f64; 2]>),
    /// A velocity, up to this speed. A 2D one may be followed by its foam and its phase.
    Flow(f64),
}

impl Packing {
    /// For a field that covers `grid`.
    pub(crate) fn new(kind: &'static str, scale: Scale, grid: &Grid, encoding: Encoding) -> Self {
        let corners = [grid.origin(), grid.origin() + grid.extent()]
            .map(|corner| corner.to_array()[..grid.dimensions()].to_vec());
        let details =
            json!({ "bounds": { "min": corners[0], "max": corners[1] }, "tile": grid.is_tiled() });
        Self {
            kind,
            scale,
            vectors: Vec::new(),
            is_deep: false,
            encoding,
            grid: *grid,
            layer: None,
            details,
        }
    }

    /// Its full scale in m/s, if it is a flow.
    pub(crate) fn max_speed(&self) -> Option<f64> {
        match self.scale {
            Scale::Flow(speed) => Some(speed),
            Scale::Ranges(_) => None,
        }
    }

    pub(crate) fn contents<'a>(&self, shape: &'a [usize]) -> Contents<'a> {
        let (is_flow, channels) = if let Scale::Ranges(ranges) = &self.scale {
            (false, ranges.len())
        } else {
            (true, shape.len())
        };
        Contents {
            shape,
            is_flow,
            channels,
            is_deep: self.is_deep,
        }
    }

    /// Writes `field` in the format that `path` names, and its sidecar.
    pub(crate) fn write(&self, sink: &Sink, path: &Path, field: &Field) -> Result<()> {
        self.write_bands(sink, path, field.shape(), std::iter::once(field))
    }

    /// The same for a field of `shape` that comes in runs of rows. A PNG or an EXR never holds it
    /// all.
    pub(crate) fn write_bands(
        &self,
        sink: &Sink,
        path: &Path,
        shape: &[usize],
        bands: impl Iterator<Item = impl Borrow<Field>>,
    ) -> Result<()> {
        let plan = self.encoding.plan(path, self.contents(shape))?;
        let mut texels = bands.map(|band| self.texels(&plan, band.borrow(), shape.len()));
        self.write_texels(sink, path, &plan, shape, &mut texels)
    }

    fn write_texels(
        &self,
        sink: &Sink,
        path: &Path,
        plan: &Plan,
        shape: &[usize],
        texels: &mut dyn Iterator<Item = Field>,
    ) -> Result<()> {
        let mut keys = self.details.clone();
        let mut size: Vec<_> = shape.iter().rev().copied().collect();

        let file = match (plan.container, shape) {
            (Container::Png | Container::Exr, &[height, width]) => {
                self.image(sink, path, plan, [width, height], texels)?
            }
            (container, _) => {
                let mut whole = Field::joined(shape, texels)
                    .map_err(|cause| super::staged::failed(path, cause.into()))?;
                if shape.len() == 2 && matches!(container, Container::Fga | Container::Vf) {
                    whole = Field::of_values(vec![shape[0], 1, shape[1]], 3, whole.into_values());
                }
                if whole.shape().len() == 3 {
                    whole = plan.axes.rearranged(&whole, false);
                    size = whole.shape().iter().rev().copied().collect();
                }
                // three.js turns a PNG over as it loads it, and cannot do that to a KTX2.
                let is_bottom_first = matches!(
                    (container, self.encoding.engine, whole.shape()),
                    (Container::Ktx2(_), Some(Engine::Threejs), [_, _])
                );
                if is_bottom_first {
                    whole = whole.upside_down();
                }
                if let Container::Ktx2(format) | Container::Dds(format) = container {
                    format.check_range(path, &whole)?;
                }
                let levels = |format| Levels::encode(&whole, format, self.encoding.mipmaps);
                match container {
                    Container::Ktx2(format) => sink.stage(path, |writer| {
                        ktx2::write(writer, &levels(format)?, is_bottom_first)
                    })?,
                    Container::Dds(format) => {
                        sink.stage(path, |writer| dds::write(writer, &levels(format)?))?
                    }
                    Container::Fga => sink.stage(path, |writer| {
                        fga::write(writer, &whole, self.corners(plan))
                    })?,
                    Container::Vf => sink.stage(path, |writer| vf::write(writer, &whole))?,
                    Container::Png | Container::Exr => {
                        let [columns, rows] = atlas::exact_layout(size[2]);
                        keys["atlas"] =
                            json!({ "slices": size[2], "columns": columns, "rows": rows });
                        let image = &mut std::iter::once(atlas::laid_out(&whole, [columns, rows]));
                        self.image(sink, path, plan, [columns * size[0], rows * size[1]], image)?
                    }
                }
            }
        };
        keys["size"] = json!(size);
        if let Some(layer) = self.layer {
            keys["layer"] = json!(layer);
        }
        sidecar::commit_with(sink, file, self.describe(plan, size.len(), keys))
    }

    fn image(
        &self,
        sink: &Sink,
        path: &Path,
        plan: &Plan,
        size: [usize; 2],
        texels: &mut dyn Iterator<Item = Field>,
    ) -> Result<Staged> {
        if plan.container == Container::Png {
            png::stage(sink, path, size, texels, plan.is_deep)
        } else {
            exr::stage(sink, path, size, texels)
        }
    }

    /// The box that the field fills, on the file's axes.
    fn corners(&self, plan: &Plan) -> [DVec3; 2] {
        let mut low = self.grid.origin();
        let mut extent = self.grid.extent();
        if self.grid.dimensions() == 2 {
            let half = self.grid.cell().x / 2.0;
            let [bottom, top] = self.layer.unwrap_or([-half, half]);
            low = low.with_z(bottom).xzy();
            extent = extent.with_z(top - bottom).xzy();
        }
        let [first, second] = [low, low + extent].map(|corner| plan.axes.point(corner));
        [first.min(second), first.max(second)]
    }

    /// The numbers that the file holds, on its axes.
    fn texels(&self, plan: &Plan, field: &Field, dimensions: usize) -> Field {
        let Scale::Flow(max_speed) = self.scale else {
            return self.plain_texels(plan, field);
        };
        let unit = if plan.container == Container::Fga {
            plan.axes.unit as f32
        } else {
            1.0
        };
        let stored = |world: Vec3| {
            // Flipping comes before rounding, so that zero is 128 either way.
            let share = match plan.container {
                Container::Exr => {
                    (plan.axes.vector(world) / max_speed as f32).clamp_length_max(1.0)
                }
                _ => full_scale_share(plan.axes.vector(world), max_speed),
            };
            (
                if plan.is_raw {
                    plan.axes.vector(world) * unit
                } else {
                    0.5 + share / 2.0
                },
                share,
            )
        };
        let ground = |sample: &[f32]| Vec2::from_slice(sample).extend(0.0);
        if dimensions == 3 {
            return field.map(|sample| stored(Vec3::from_slice(sample)).0.to_array());
        }
        if matches!(plan.container, Container::Fga | Container::Vf) {
            return field.map(|sample| stored(ground(sample).xzy()).0.to_array());
        }
        let texel = |sample: &[f32]| {
            let (stored, share) = stored(ground(sample));
            let (blue, alpha) = plan.engine.spare_channels(share, &sample[2..]);
            [
                stored.x,
                stored.y,
                if plan.is_raw && !plan.engine.reads_spare_channels() {
                    0.0
                } else {
                    blue
                },
                alpha.unwrap_or(1.0),
            ]
        };
        match plan.engine.spare_channels(Vec3::ZERO, &[]).1 {
            Some(_) => field.map(texel),
            None => field.map(|sample| Vec3::from_slice(&texel(sample)).to_array()),
        }
    }

    fn plain_texels(&self, plan: &Plan, field: &Field) -> Field {
        let ranges = self.ranges(plan);
        let stride = field.channels();
        // A float image keeps the other channels too, where it has room.
        let channels = match plan.container {
            Container::Exr if stride != 4 => stride,
            _ => ranges.len(),
        };
        let mut values = Vec::with_capacity(field.samples().len() * channels);
        for sample in field.samples() {
            let start = values.len();
            values.extend_from_slice(&sample[..channels]);
            let texel = &mut values[start..];
            for &(first, is_length) in self.vectors.iter().filter(|vector| vector.0 < channels) {
                let unit = if is_length {
                    plan.axes.unit as f32
                } else {
                    1.0
                };
                (plan.axes.vector(Vec3::from_slice(&sample[first..])) * unit)
                    .write_to_slice(&mut texel[first..]);
            }
            for (value, &[low, high]) in texel.iter_mut().zip(&ranges).filter(|_| !plan.is_raw) {
                *value = if high > low {
                    ((f64::from(*value) - low) / (high - low)) as f32
                } else {
                    0.5
                };
            }
        }
        let texels = Field::of_values(field.shape().to_vec(), channels, values);
        // These have no texel of two channels.
        if channels == 2 && matches!(plan.container, Container::Png | Container::Exr) {
            return texels.map(|texel| [texel[0], texel[1], 0.0]);
        }
        texels
    }

    /// On the file's axes.
    fn ranges(&self, plan: &Plan) -> Vec<[f64; 2]> {
        let Scale::Ranges(ranges) = &self.scale else {
            return Vec::new();
        };
        let Some(&(0, is_length)) = self.vectors.first() else {
            return ranges.clone();
        };
        let [first, second] = [0, 1].map(|end| {
            let corner = plan
                .axes
                .vector(DVec3::from([0, 1, 2].map(|axis| ranges[axis][end])).as_vec3());
            corner.as_dvec3() * if is_length { plan.axes.unit } else { 1.0 }
        });
        (0..3)
            .map(|axis| [first[axis].min(second[axis]), first[axis].max(second[axis])])
            .collect()
    }

    fn describe(&self, plan: &Plan, dimensions: usize, mut keys: Value) -> Value {
        keys["kind"] = self.kind.into();
        keys["color_space"] = "linear".into();
        keys["engine"] = json!(plan.engine);
        keys["flip"] = json!(self.encoding.flip);
        keys["encoding"] = match plan.container {
            Container::Png => json!(if plan.is_deep { "unorm16" } else { "unorm8" }),
            Container::Ktx2(format) | Container::Dds(format) => json!(format),
            Container::Exr | Container::Fga | Container::Vf => json!("float"),
        };
        let [red, green, blue] = plan.axes.names();
        let Scale::Flow(max_speed) = self.scale else {
            keys["ranges"] = json!(self.ranges(plan));
            if !self.vectors.is_empty() {
                keys["convention"] =
                    json!({ "r": red, "g": green, "b": blue, "units_in_a_metre": plan.axes.unit });
            }
            return keys;
        };
        keys["max_speed"] = json!(max_speed);
        keys["signed"] = json!(plan.is_raw);
        keys["convention"] = if dimensions == 2 {
            let way = |name: &str, ways: [&str; 2]| {
                format!("{name} ({})", ways[usize::from(name.starts_with('-'))])
            };
            json!({ "r": way(&red, ["right", "left"]), "g": way(&green, ["down", "up"]) })
        } else {
            json!({ "r": red, "g": green, "b": blue })
        };
        keys["convention"]["velocity"] = json!(if plan.is_raw {
            "texel"
        } else {
            "(2 * texel - 1) * max_speed"
        });
        keys["convention"]["unit"] = json!(if plan.container == Container::Fga {
            "cm/s"
        } else {
            "m/s"
        });
        keys
    }
}

/// Writes `velocity`, which covers `grid` and has a channel for each of its dimensions, with
/// `NAME.json` beside it. The extension picks the format: `.png`, `.exr`, `.ktx2`, `.dds`, `.fga`
/// or `.vf`.
///
/// By default a `.png` is 8-bit RGB, with `round(127.5 * v / max_speed + 127.5)` in R and G.
///
/// # Errors
/// If the format cannot hold the field, or a file cannot be written.
pub fn write_flow_map(
    path: impl AsRef<Path>,
    velocity: &Field,
    grid: &Grid,
    max_speed: f64,
    encoding: &Encoding,
) -> Result<()> {
    let fits = [velocity.channels(), velocity.shape().len()] == [grid.dimensions(); 2]
        && !velocity.values().is_empty();
    check::that(
        fits,
        "velocity",
        "needs an axis and a channel for each of the grid's dimensions",
    )?;
    check::within("max_speed", max_speed, 1e-12..=1e12)?;
    Packing::new("flow", Scale::Flow(max_speed), grid, *encoding).write(
        &Sink::disk(),
        path.as_ref(),
        velocity,
    )
}
