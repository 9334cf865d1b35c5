//! Masks, height maps and flow maps, from PNG, JPEG, TGA, BMP, EXR or NPY.

use std::path::Path;

use image::ImageDecoder;

use super::texture::read_sidecar;
use super::{exr, extension, npy, unreadable};
use crate::{Error, Field, Raster, Result, check};

/// An image as RGBA.
pub(crate) struct Picture {
    pub pixels: Field,
    /// The highest code of its channels, or `None` if they are floats.
    pub top_code: Option<f32>,
    is_grey: bool,
}

impl Picture {
    fn read(path: &Path) -> Result<Self> {
        let picture = match extension(path).as_str() {
            "exr" => Self { pixels: exr::read(path)?, top_code: None, is_grey: false },
            "npy" => Self::read_array(path)?,
            _ => Self::read_image(path).map_err(unreadable(path))?,
        };
        let is_usable =
            !picture.pixels.values().is_empty() && picture.pixels.values().iter().all(|value| value.is_finite());
        check::that(is_usable, &path.display().to_string(), "is empty, or holds NaN or infinity").map(|()| picture)
    }

    fn read_image(path: &Path) -> image::ImageResult<Self> {
        let mut decoder = image::ImageReader::open(path)?.with_guessed_format()?.into_decoder()?;
        image::Limits::default().reserve(decoder.total_bytes())?;
        let orientation = decoder.orientation()?;
        let mut image = image::DynamicImage::from_decoder(decoder)?;
        image.apply_orientation(orientation);
        let (color, shape) = (image.color(), vec![image.height() as usize, image.width() as usize]);
        let top_code = if color.bytes_per_pixel() == color.channel_count() { 255.0 } else { 65535.0 };
        let pixels = image.into_rgba16();
        let pixels =
            Field::of_samples(shape, pixels.pixels().map(|pixel| pixel.0.map(|code| f32::from(code) / 65535.0)));
        Ok(Self { pixels, top_code: Some(top_code), is_grey: !color.has_color() })
    }

    fn read_array(path: &Path) -> Result<Self> {
        let (shape, values) = npy::read(path)?;
        let (size, channels) = match shape[..] {
            [height, width] => ([height, width], 1),
            [height, width, channels @ 1..=4] => ([height, width], channels),
            _ => {
                return Err(Error::input(
                    path.display(),
                    format!("has the shape {shape:?}; a map is (H, W) or (H, W, C)"),
                ));
            }
        };
        let pixel =
            |texel: &[f64]| [0, 1, 2, 3].map(|at| if at == 3 { 1.0 } else { texel[at.min(channels - 1)] as f32 });
        Ok(Self {
            pixels: Field::of_samples(size.to_vec(), values.chunks(channels).map(pixel)),
            top_code: None,
            is_grey: channels == 1,
        })
    }
}

/// Reads a mask: white is solid, and black or transparent is water.
///
/// # Errors
/// If the file is missing or is not an image.
pub fn read_mask(path: impl AsRef<Path>) -> Result<Raster> {
    let brightness = |pixel: &[f32]| pixel[1] + 0.2126 * (pixel[0] - pixel[1]) + 0.0722 * (pixel[2] - pixel[1]);
    Ok(Picture::read(path.as_ref())?.pixels.map(|pixel| [brightness(pixel) * pixel[3]]).into())
}

/// Reads a height map's first channel: from 0 for black to 1 for white, or a float file's own values.
///
/// # Errors
/// If the file is missing or is not an image.
pub fn read_height_map(path: impl AsRef<Path>) -> Result<Raster> {
    Ok(Picture::read(path.as_ref())?.pixels.map(|pixel| [pixel[0]]).into())
}

/// Reads a flow map as m/s. Full scale is its sidecar's `max_speed`, or else 1.
///
/// # Errors
/// If the file is missing, is not an image, or has only one channel.
pub fn read_flow_map(path: impl AsRef<Path>) -> Result<Raster> {
    Ok(StoredFlow::read(path.as_ref())?.velocity().into())
}

/// A flow map as its file has it.
pub(crate) struct StoredFlow {
    pub picture: Picture,
    /// From its sidecar.
    pub max_speed: Option<f64>,
    /// Whether zero is stored as a half.
    pub is_biased: bool,
}

impl StoredFlow {
    pub(crate) fn read(path: &Path) -> Result<Self> {
        let (picture, sidecar) = (Picture::read(path)?, read_sidecar(path)?);
        let max_speed = match sidecar.as_ref().map(|sidecar| &sidecar["max_speed"]).filter(|value| !value.is_null()) {
            None => None,
            Some(value) => Some(value.as_f64().filter(|speed| (1e-12..=1e12).contains(speed)).ok_or_else(|| {
                Error::input(path.display(), format!("its sidecar's max_speed must be a positive number, not {value}"))
            })?),
        };
        // An editor may save still water as grey, since that is all it holds.
        let is_still = || picture.pixels.samples().all(|pixel| (pixel[0] - 0.5).abs() < 0.01);
        check::that(
            !picture.is_grey || is_still(),
            &path.display().to_string(),
            "has one channel, and a flow map needs two",
        )?;
        // Other tools' float textures keep the bias too, and then have no negative value.
        let is_in_unit_range =
            || picture.pixels.samples().all(|pixel| pixel[..2].iter().all(|value| (0.0..=1.0).contains(value)));
        let is_biased =
            picture.top_code.is_some() || (extension(path) == "exr" && sidecar.is_none() && is_in_unit_range());
        Ok(Self { picture, max_speed, is_biased })
    }

    /// In m/s. A texel that was never painted, transparent black, is still water.
    pub(crate) fn velocity(&self) -> Field {
        if !self.is_biased {
            return self.picture.pixels.map(|pixel| [pixel[0], pixel[1]]);
        }
        // The two codes on either side of a half both mean zero.
        let (dead_zone, max_speed) =
            (self.picture.top_code.map_or(0.0, |top| 1.5 / top), self.max_speed.unwrap_or(1.0) as f32);
        let decode = |share: f32| {
            Some(2.0 * share - 1.0).filter(|signed| signed.abs() > dead_zone).map_or(0.0, |signed| signed * max_speed)
        };
        self.picture.pixels.map(|pixel| if pixel == [0.0; 4] { [0.0; 2] } else { [decode(pixel[0]), decode(pixel[1])] })
    }
}
