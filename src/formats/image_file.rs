//! Which reader an image's file goes to, and the everyday formats: PNG, JPEG, TGA, BMP and WebP.

use std::borrow::Cow;
use std::io::Cursor;
use std::path::Path;

use image::{ImageDecoder, ImageFormat};

use super::picture::{Codes, Picture, check_size, check_sparse_size};
use super::staged::Cause;
use super::{dds, exr_layers, extension, ktx2, npy, raw, tiff, unless_damaged, unreadable};
use crate::raster::source::{Reading, RowOrder};
use crate::{Result, check};

const UNKNOWN: &str = "is not in a format that is read: PNG, JPEG, WebP, TGA, BMP, TIFF, EXR, KTX2, DDS, NPY, or heights as RAW, R8, R16 or R32";

/// `blank` is what an EXR holds outside its data window.
pub(super) fn decode(path: &Path, bytes: &[u8], reading: &Reading, blank: f32) -> Result<Picture> {
    let mut picture = unless_damaged(path, || {
        match extension(path).as_str() {
            "exr" => exr_layers::parse(bytes, reading.channel.as_deref(), blank),
            "ktx2" => ktx2::parse(bytes),
            "dds" => dds::parse(bytes),
            "npy" => return npy::picture(path, bytes),
            other if raw::EXTENSIONS.contains(&other) => raw::parse(bytes, other, reading),
            _ => parse(path, bytes),
        }
        .map_err(unreadable(path))
    })?;
    check::that(
        !picture.shape.contains(&0),
        &path.display().to_string(),
        "is empty",
    )?;
    picture.is_mirrored[1] ^= reading.row_order == Some(RowOrder::BottomFirst);
    Ok(picture)
}

fn parse(path: &Path, bytes: &[u8]) -> Result<Picture, Cause> {
    // A TGA has no signature, so only its name tells.
    let format = image::guess_format(bytes)
        .or(ImageFormat::from_path(path))
        .ok();
    if format == Some(ImageFormat::Tiff) {
        return tiff::parse(bytes);
    }
    let format = format.filter(ImageFormat::reading_enabled).ok_or(UNKNOWN)?;
    // The decoder would paint the missing part grey.
    if format == ImageFormat::Jpeg && !has_jpeg_end(bytes) {
        return Err("is cut short: it has no end marker".into());
    }
    let bytes = if format == ImageFormat::Tga {
        without_false_alpha(bytes)
    } else {
        bytes.into()
    };
    let mut decoder =
        image::ImageReader::with_format(Cursor::new(&bytes[..]), format).into_decoder()?;
    let size = <[u32; 2]>::from(decoder.dimensions()).map(|side| side as usize);
    if format == ImageFormat::WebP {
        check_sparse_size(&bytes, size)?;
    } else {
        check_size(&bytes, size, 1)?;
    }
    let orientation = decoder.orientation()?;
    let mut image = image::DynamicImage::from_decoder(decoder)?;
    image.apply_orientation(orientation);
    let shape = vec![image.height() as usize, image.width() as usize];
    let channels = image.color().channel_count();
    let codes = match image.color().bytes_per_pixel() / channels {
        1 => Codes::Bytes(image.into_bytes()),
        2 => Codes::Words(bytemuck::pod_collect_to_vec(image.as_bytes())),
        _ => return Err("holds floats; save it as an EXR".into()),
    };
    Ok(Picture::interleaved(shape, channels.into(), codes))
}

/// Whether an end marker follows the last scan. Neither marker can occur inside one.
fn has_jpeg_end(bytes: &[u8]) -> bool {
    bytes
        .windows(2)
        .rev()
        .find(|pair| matches!(pair, [0xff, 0xd9 | 0xda]))
        == Some(&[0xff, 0xd9])
}

/// Some editors claim eight bits of alpha for a TGA whose colours have 24 bits, and so none.
fn without_false_alpha(bytes: &[u8]) -> Cow<'_, [u8]> {
    const DESCRIPTOR: usize = 17;
    let mut bytes = Cow::Borrowed(bytes);
    if let Some(header) = bytes.first_chunk::<18>() {
        let has_palette = header[1] == 1;
        let color_bits = if has_palette { header[7] } else { header[16] };
        if color_bits == 24 && header[DESCRIPTOR] & 0x0f != 0 {
            bytes.to_mut()[DESCRIPTOR] &= 0xf0;
        }
    }
    bytes
}
