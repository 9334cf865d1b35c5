//! Masks and height maps: one value from each texel of an image, in any format.

use std::path::Path;

use super::picture::{ALPHA, Codes, Picture};
use super::staged::Cause;
use super::{
    Disk, Resolver, color_channel, extension, image_file, no_data, raw, read_bytes, unreadable,
};
use crate::math::Plane;
use crate::raster::reduce::{Reduction, Rows};
use crate::raster::source::{Reading, Registration};
use crate::{Grid, Raster, Result};

/// Reads a mask: white is solid, and black or transparent is water.
///
/// # Errors
/// If the file is missing, is not an image, or has cells with no data.
pub fn read_mask(path: impl AsRef<Path>) -> Result<Raster> {
    mask(&Disk, path.as_ref())
}

pub(crate) fn mask(resolver: &dyn Resolver, path: &Path) -> Result<Raster> {
    Image::open(resolver, path, &Reading::default(), 0.0)?.mask(false, None, &mut Vec::new())
}

/// Reads a height map's first channel: from 0 for black to 1 for white, or the values of a file of
/// floats or signed numbers. A RAW file must be square; a recipe has keys for others.
///
/// # Errors
/// If the file is missing, is not an image, or has cells with no data.
pub fn read_height_map(path: impl AsRef<Path>) -> Result<Raster> {
    let reading = Reading::default();
    Image::open(&Disk, path.as_ref(), &reading, f32::NAN)?.heights(&mut Vec::new())
}

/// Whether the file has no header, and so takes the keys that stand for one.
pub(crate) fn is_raw(path: &Path) -> bool {
    raw::EXTENSIONS.contains(&extension(path).as_str())
}

/// A decoded image, and the keys that say how to take values from it.
pub(crate) struct Image<'a> {
    path: &'a Path,
    reading: &'a Reading,
    picture: Picture,
    /// The one of red, green, blue and alpha that was asked for.
    channel: Option<usize>,
}

impl<'a> Image<'a> {
    /// `blank` is what an EXR holds outside its data window.
    pub(crate) fn open(
        resolver: &dyn Resolver,
        path: &'a Path,
        reading: &'a Reading,
        blank: f32,
    ) -> Result<Self> {
        let picture = image_file::decode(path, &read_bytes(resolver, path)?, reading, blank)?;
        if picture.shape.len() != 2 {
            return Err(unreadable(path)("is a volume, and must be a 2D image"));
        }
        let channel = |name: &str| match color_channel(name) {
            Some(channel) if picture.offsets[channel].is_some() => Ok(channel),
            Some(_) => Err(format!("has no {name} channel")),
            // Its reader has picked that one.
            None if extension(path) == "exr" => Ok(0),
            None => Err(format!(
                "has no channel `{name}`; write channel = \"red\", \"green\", \"blue\" or \"alpha\""
            )),
        };
        let channel = reading
            .channel
            .as_deref()
            .map(channel)
            .transpose()
            .map_err(unreadable(path))?;
        Ok(Self {
            path,
            reading,
            picture,
            channel,
        })
    }

    /// Whether it holds shares from black to white, and not the values themselves.
    pub(crate) fn is_normalized(&self) -> bool {
        self.picture.top_code.is_some()
    }

    /// Its solid share. One that is far finer than `grid` is reduced as it is read.
    pub(crate) fn mask(
        &self,
        is_inverted: bool,
        grid: Option<&Grid>,
        notes: &mut Vec<String>,
    ) -> Result<Raster> {
        let solid = |share: f32| if is_inverted { 1.0 - share } else { share };
        let picture = &self.picture;
        let may_have_gaps = matches!(picture.codes, Codes::Floats(_)) || self.mark().is_some();
        let size = [picture.width(), picture.height()];
        if let Some(reduction) = grid
            .filter(|_| !may_have_gaps)
            .and_then(|grid| Reduction::new(size, grid))
        {
            notes.push(reduction.note());
            let coverage = reduction.coverage(&|y, row| {
                self.mask_row(y, row);
                row.iter_mut().for_each(|share| *share = solid(*share));
            });
            return Ok(coverage.into_field().into());
        }
        self.raster(&|y, row| self.mask_row(y, row), &solid, notes)
    }

    /// Its heights, through the `range` if there is one.
    pub(crate) fn heights(&self, notes: &mut Vec<String>) -> Result<Raster> {
        let [low, high] = self.reading.range.unwrap_or([0.0, 1.0]);
        let picture = &self.picture;
        let may_be_clear = picture.has_opacity && self.channel != Some(ALPHA);
        let opacities = |y| picture.row(y, ALPHA);
        let fills_clear = may_be_clear && self.reading.fill.is_some();
        if may_be_clear
            && !fills_clear
            && (0..picture.height()).any(|y| opacities(y).contains(&0.0))
        {
            notes.push("has transparent cells, whose hidden colour is read; if they have no data, write fill = \"nearest\", or a value".to_owned());
        }
        let rows = |y, row: &mut [f32]| {
            picture.read_row(y, self.channel.unwrap_or(0), row);
            if fills_clear {
                let clear = row
                    .iter_mut()
                    .zip(opacities(y))
                    .filter(|cell| cell.1 == 0.0);
                clear.for_each(|(height, _)| *height = f32::NAN);
            }
        };
        self.raster(
            &rows,
            &|share| (low + (high - low) * f64::from(share)) as f32,
            notes,
        )
    }

    /// The channel that was asked for, or else the brightness times the opacity.
    fn mask_row(&self, y: usize, row: &mut [f32]) {
        let picture = &self.picture;
        if let Some(channel) = self.channel {
            return picture.read_row(y, channel, row);
        }
        let channel = |channel: usize| picture.row(y, channel);
        picture.read_row(y, 1, row);
        if !picture.is_grey() {
            // Rec. 709's weights, in a form that leaves a grey as it is.
            for ((green, red), blue) in row.iter_mut().zip(channel(0)).zip(channel(2)) {
                *green = *green + 0.2126 * (red - *green) + 0.0722 * (blue - *green);
            }
        }
        if picture.has_opacity {
            row.iter_mut()
                .zip(channel(ALPHA))
                .for_each(|(value, opacity)| *value *= opacity);
        }
    }

    /// The value that the recipe or the file says marks a gap, as a row holds it.
    fn mark(&self) -> Option<f32> {
        let code = self.reading.no_data.or(self.picture.no_data)?;
        Some(code as f32 / self.picture.top_code.unwrap_or(1.0))
    }

    /// Every row through `convert`, with its gaps filled.
    fn raster(
        &self,
        rows: Rows,
        convert: &(impl Fn(f32) -> f32 + Sync),
        notes: &mut Vec<String>,
    ) -> Result<Raster> {
        let mut plane = Plane::from_rows(
            self.picture.width(),
            self.picture.height(),
            false,
            |y, row| {
                rows(y, row);
                no_data::clear_gaps(row, self.mark());
                row.iter_mut().for_each(|value| *value = convert(*value));
            },
        );
        self.fill(&mut plane).map_err(unreadable(self.path))?;
        notes.extend(self.picture.doubt.clone());
        let is_on_corners = self.reading.samples == Some(Registration::Corners);
        Ok(Raster {
            is_on_corners,
            ..plane.into_field().into()
        })
    }

    fn fill(&self, plane: &mut Plane<f32>) -> Result<(), Cause> {
        let Some(gaps) = no_data::describe_gaps(plane) else {
            return Ok(());
        };
        let mark = self
            .reading
            .no_data
            .or(self.picture.no_data)
            .unwrap_or(-32768.0);
        let problem = || {
            format!(
                "has {gaps}, marked by NaN or a value such as {mark:?}; beside it, write fill = \"nearest\", or a value such as fill = 0"
            )
        };
        no_data::fill_gaps(plane, self.reading.fill.ok_or_else(problem)?)
    }
}
