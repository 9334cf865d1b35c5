//! A field as an image, with the sidecar that says what its numbers mean.

use std::path::{Path, PathBuf};

use glam::Vec2;
use serde_json::{Value, json};

use super::staged::Staged;
use super::{exr, extension, png};
use crate::math::full_scale_share;
use crate::{Error, Field, Grid, Result, check};

const SIDECAR_VERSION: u64 = 1;

/// How a field's channels go into an image. An EXR holds the values themselves.
#[derive(Clone)]
pub(crate) struct Legend {
    pub kind: &'static str,
    pub scale: Scale,
    /// A PNG's depth.
    pub bits: u8,
    /// More for the sidecar: an object.
    pub details: Value,
}

/// What a PNG's darkest and brightest codes stand for. It comes from the recipe, never from the image.
#[derive(Clone)]
pub(crate) enum Scale {
    /// The range of each of the first one or three channels.
    Ranges(Vec<[f64; 2]>),
    /// A 2D velocity, up to this speed.
    Flow(f64),
}

impl Legend {
    /// For an image that covers `grid`.
    pub(crate) fn new(kind: &'static str, scale: Scale, grid: &Grid) -> Self {
        let corners = [grid.origin(), grid.origin() + grid.extent()].map(|corner| [corner.x, corner.y]);
        Self {
            kind,
            scale,
            bits: 8,
            details: json!({ "bounds": { "min": corners[0], "max": corners[1] }, "tile": grid.is_tiled() }),
        }
    }

    /// Writes `field` as the PNG or EXR that `path` names, and its sidecar.
    pub(crate) fn write(&self, path: &Path, field: &Field) -> Result<()> {
        let &[height, width] = field.shape() else {
            return Err(Error::input(path.display(), "an image needs a 2D grid; use .npy"));
        };
        let is_png = extension(path) == "png";
        check::that(is_png || extension(path) == "exr", &path.display().to_string(), "must end in .png or .exr")?;
        let image = if is_png {
            png::stage(path, [width, height], &self.shares(field), self.bits)?
        } else {
            exr::stage(path, field, &exr_channels(field.channels()))?
        };

        let mut sidecar = self.details.clone();
        (sidecar["version"], sidecar["kind"], sidecar["size"]) =
            (SIDECAR_VERSION.into(), self.kind.into(), json!([width, height]));
        sidecar["encoding"] = if is_png { format!("unorm{}", self.bits) } else { "float".to_owned() }.into();
        sidecar["color_space"] = "linear".into();
        match &self.scale {
            Scale::Ranges(ranges) => sidecar["ranges"] = json!(ranges),
            Scale::Flow(max_speed) => {
                sidecar["max_speed"] = json!(max_speed);
                let decode = if is_png { "(2 * texel - 1) * max_speed" } else { "texel" };
                sidecar["convention"] =
                    json!({ "r": "+x (right)", "g": "+y (down)", "velocity": decode, "unit": "m/s" });
            }
        }
        let sidecar = Staged::with(&sidecar_path(path), |writer| Ok(serde_json::to_writer_pretty(writer, &sidecar)?))?;
        image.commit().and_then(|()| sidecar.commit())
    }

    fn shares(&self, field: &Field) -> Vec<f32> {
        match &self.scale {
            Scale::Flow(max_speed) => {
                let pixel = |sample| {
                    (0.5 + full_scale_share(Vec2::from_slice(sample), *max_speed) / 2.0).extend(0.5).to_array()
                };
                field.samples().flat_map(pixel).collect()
            }
            Scale::Ranges(ranges) => {
                let share = |(&value, &[low, high]): (&f32, &[f64; 2])| {
                    if high > low { ((f64::from(value) - low) / (high - low)) as f32 } else { 0.5 }
                };
                field.samples().flat_map(|sample| sample.iter().zip(ranges).map(share)).collect()
            }
        }
    }
}

fn exr_channels(count: usize) -> Vec<(&'static str, Option<usize>)> {
    match count {
        1 => vec![("R", Some(0)), ("G", Some(0)), ("B", Some(0))],
        _ => {
            let names = ["R", "G", "B", "normal.X", "normal.Y", "normal.Z", "foam"];
            (0..count.max(3)).zip(names).map(|(index, name)| (name, (index < count).then_some(index))).collect()
        }
    }
}

/// `NAME.png.json` for `NAME.png`.
pub(crate) fn sidecar_path(image: &Path) -> PathBuf {
    let mut name = image.as_os_str().to_owned();
    name.push(".json");
    name.into()
}

/// The sidecar beside `image`, if there is one.
pub(super) fn read_sidecar(image: &Path) -> Result<Option<Value>> {
    let path = sidecar_path(image);
    if !path.exists() {
        return Ok(None);
    }
    let text = std::fs::read_to_string(&path).map_err(super::unreadable(&path))?;
    let sidecar: Value = serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(super::unreadable(&path))?;
    let is_known = sidecar["version"].as_u64().is_none_or(|version| version <= SIDECAR_VERSION);
    check::that(is_known, &path.display().to_string(), "was written by a newer eddyline").map(|()| Some(sidecar))
}

/// Writes the two channels of `velocity`, which covers `grid`, with `NAME.json` beside it.
///
/// A `.png` is 8-bit RGB, with `round(127.5 * v / max_speed + 127.5)` in R and G. An `.exr` holds m/s.
///
/// # Errors
/// If the field is not a 2D velocity, the extension is another, or a file cannot be written.
pub fn write_flow_map(path: impl AsRef<Path>, velocity: &Field, grid: &Grid, max_speed: f64) -> Result<()> {
    check::that(velocity.channels() == 2, "velocity", "needs two channels")?;
    check::within("max_speed", max_speed, 1e-12..=1e12)?;
    Legend::new("flow", Scale::Flow(max_speed), grid).write(path.as_ref(), velocity)
}
