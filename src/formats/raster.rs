//! Masks, height maps and other images, from PNG, JPEG, TGA, BMP, EXR, KTX2, DDS or NPY.

use std::io::Cursor;
use std::path::Path;

use image::ImageDecoder;

use super::picture::{Picture, check_size};
use super::staged::Cause;
use super::{
    Disk, Resolver, dds, exr, extension, ktx2, npy, read_bytes, unless_damaged, unreadable,
};
use crate::{Error, Field, Raster, Result, check};

impl Picture {
    /// With what `keep` takes of each texel's RGBA.
    pub(super) fn read<const N: usize>(
        resolver: &dyn Resolver,
        path: &Path,
        keep: impl Fn([f32; 4]) -> [f32; N] + Sync,
    ) -> Result<Self> {
        let bytes = read_bytes(resolver, path)?;
        unless_damaged(path, || Self::decode(path, &bytes, keep))
    }

    fn decode<const N: usize>(
        path: &Path,
        bytes: &[u8],
        keep: impl Fn([f32; 4]) -> [f32; N] + Sync,
    ) -> Result<Self> {
        let kept = |whole: Self| Self {
            pixels: whole.pixels.map(|it| keep([it[0], it[1], it[2], it[3]])),
            ..whole
        };
        let picture = match extension(path).as_str() {
            "exr" => kept(Self {
                pixels: exr::parse(bytes).map_err(unreadable(path))?,
                top_code: None,
                is_grey: false,
            }),
            "ktx2" => kept(ktx2::parse(bytes).map_err(unreadable(path))?),
            "dds" => kept(dds::parse(bytes).map_err(unreadable(path))?),
            "npy" => kept(Self::read_array(path, bytes)?),
            _ => Self::read_image(path, bytes, &keep).map_err(unreadable(path))?,
        };
        let is_usable = !picture.pixels.values().is_empty()
            && picture
                .pixels
                .values()
                .iter()
                .all(|value| value.is_finite());
        check::that(
            is_usable,
            &path.display().to_string(),
            "is empty, or holds NaN or infinity",
        )
        .map(|()| picture)
    }

    fn read_image<const N: usize>(
        path: &Path,
        bytes: &[u8],
        keep: impl Fn([f32; 4]) -> [f32; N] + Sync,
    ) -> Result<Self, Cause> {
        let mut reader = image::ImageReader::new(Cursor::new(bytes));
        // A TGA has no signature, so only its name tells.
        image::ImageFormat::from_path(path)
            .into_iter()
            .for_each(|format| reader.set_format(format));
        let reader = reader.with_guessed_format()?;
        // The decoder would paint the missing part grey.
        if reader.format() == Some(image::ImageFormat::Jpeg) && !has_jpeg_end(bytes) {
            return Err("is cut short: it has no end marker".into());
        }
        let mut decoder = reader.into_decoder()?;
        check_size(
            bytes,
            <[u32; 2]>::from(decoder.dimensions()).map(|side| side as usize),
            1,
        )?;
        let orientation = decoder.orientation()?;
        let mut image = image::DynamicImage::from_decoder(decoder)?;
        image.apply_orientation(orientation);
        let color = image.color();

        let mut pixels = Field::default();
        let texels = pixels
            .reshape(vec![image.height() as usize, image.width() as usize], N)?
            .as_chunks_mut::<N>()
            .0;
        let channels = usize::from(color.channel_count());
        if usize::from(color.bytes_per_pixel()) > 2 * channels {
            return Err("holds floats; save it as an EXR".into());
        }
        let codes = image
            .as_bytes()
            .chunks_exact(color.bytes_per_pixel().into());
        for (texel, codes) in texels.iter_mut().zip(codes) {
            // These formats hold 8 or 16 bits a channel, and 257 takes the first to the second.
            let share = |channel: usize| {
                let code = if codes.len() == channels {
                    257 * u16::from(codes[channel])
                } else {
                    u16::from_ne_bytes([codes[2 * channel], codes[2 * channel + 1]])
                };
                f32::from(code) / 65535.0
            };
            let [red, green, blue] = if color.has_color() {
                [0, 1, 2].map(share)
            } else {
                [share(0); 3]
            };
            let alpha = if color.has_alpha() {
                share(channels - 1)
            } else {
                1.0
            };
            *texel = keep([red, green, blue, alpha]);
        }
        let top_code = if color.bytes_per_pixel() == color.channel_count() {
            255.0
        } else {
            65535.0
        };
        Ok(Self {
            pixels,
            top_code: Some(top_code),
            is_grey: !color.has_color(),
        })
    }

    fn read_array(path: &Path, bytes: &[u8]) -> Result<Self> {
        let (shape, values) = npy::parse(path, bytes)?;
        let (size, channels) = match shape[..] {
            [_, _] => (&shape[..], 1),
            [_, _, channels @ 1..=4] | [_, _, _, channels @ 3] => {
                (&shape[..shape.len() - 1], channels)
            }
            _ => {
                return Err(Error::input(
                    path.display(),
                    format!(
                        "has the shape {shape:?}; a map is (H, W) or (H, W, C), \
                         and a volume (D, H, W, 3)"
                    ),
                ));
            }
        };
        let pixel = |texel: &[f64]| {
            [0, 1, 2, 3].map(|at| {
                if at == 3 {
                    1.0
                } else {
                    texel[at.min(channels - 1)] as f32
                }
            })
        };
        Ok(Self {
            pixels: Field::of_samples(size.to_vec(), values.chunks(channels).map(pixel)),
            top_code: None,
            is_grey: channels == 1,
        })
    }
}

/// Whether an end marker follows the last scan. Neither marker can occur inside one.
fn has_jpeg_end(bytes: &[u8]) -> bool {
    bytes
        .windows(2)
        .rev()
        .find(|pair| matches!(pair, [0xff, 0xd9 | 0xda]))
        == Some(&[0xff, 0xd9])
}

/// Reads a mask: white is solid, and black or transparent is water.
///
/// # Errors
/// If the file is missing or is not an image.
pub fn read_mask(path: impl AsRef<Path>) -> Result<Raster> {
    mask(&Disk, path.as_ref())
}

pub(crate) fn mask(resolver: &dyn Resolver, path: &Path) -> Result<Raster> {
    let brightness = |pixel: [f32; 4]| {
        pixel[1] + 0.2126 * (pixel[0] - pixel[1]) + 0.0722 * (pixel[2] - pixel[1])
    };
    Ok(
        Picture::read(resolver, path, |pixel| [brightness(pixel) * pixel[3]])?
            .pixels
            .into(),
    )
}

/// Reads a height map's first channel: from 0 for black to 1 for white, or a float file's own
/// values.
///
/// # Errors
/// If the file is missing or is not an image.
pub fn read_height_map(path: impl AsRef<Path>) -> Result<Raster> {
    height_map(&Disk, path.as_ref())
}

pub(crate) fn height_map(resolver: &dyn Resolver, path: &Path) -> Result<Raster> {
    Ok(Picture::read(resolver, path, |pixel| [pixel[0]])?
        .pixels
        .into())
}
