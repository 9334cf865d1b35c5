//! Masks, height maps and other images, from PNG, JPEG, TGA, BMP, EXR, KTX2, DDS or NPY.

use std::path::Path;

use image::ImageDecoder;

use super::{dds, exr, extension, ktx2, npy, unreadable};
use crate::{Error, Field, Raster, Result, check};

/// An image or a volume, as RGBA.
pub(super) struct Picture {
    pub pixels: Field,
    /// The highest code of its channels, or `None` if they are floats.
    pub top_code: Option<f32>,
    pub is_grey: bool,
}

impl Picture {
    pub(super) fn read(path: &Path) -> Result<Self> {
        let bytes = || std::fs::read(path).map_err(unreadable(path));
        let picture = match extension(path).as_str() {
            "exr" => Self { pixels: exr::read(path)?, top_code: None, is_grey: false },
            "ktx2" => ktx2::parse(&bytes()?).map_err(unreadable(path))?,
            "dds" => dds::parse(&bytes()?).map_err(unreadable(path))?,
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
            [_, _] => (&shape[..], 1),
            [_, _, channels @ 1..=4] | [_, _, _, channels @ 3] => (&shape[..shape.len() - 1], channels),
            _ => {
                return Err(Error::input(
                    path.display(),
                    format!("has the shape {shape:?}; a map is (H, W) or (H, W, C), and a volume (D, H, W, 3)"),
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
