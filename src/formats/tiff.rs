//! TIFF, as terrain tools and surveys write it.
//!
//! Unsigned samples are shares from black to white. Signed ones and floats are the values themselves.

use std::io::Cursor;

use tiff::decoder::{Decoder, DecodingResult, Limits};
use tiff::tags::Tag;
use tiff::{ColorType, TiffError};

use super::picture::{ALPHA, Codes, Picture, check_size};
use super::staged::Cause;

const READ: &str =
    "save it as grey or RGB of 8, 16 or 32 bits, uncompressed or with LZW, Deflate or PackBits";

/// The first image.
pub(super) fn parse(bytes: &[u8]) -> Result<Picture, Cause> {
    read(bytes).map_err(|cause| match cause.downcast_ref() {
        Some(TiffError::UnsupportedError(what)) => format!("{what}; {READ}").into(),
        _ => cause,
    })
}

fn read(bytes: &[u8]) -> Result<Picture, Cause> {
    // The image's own size is held against the file's length below.
    let mut limits = Limits::default();
    limits.decoding_buffer_size = (4096 * bytes.len()).max(1 << 20);
    limits.intermediate_buffer_size = limits.intermediate_buffer_size.max(bytes.len());
    let mut decoder = Decoder::new(Cursor::new(bytes))?.with_limits(limits);
    let [width, height] = <[u32; 2]>::from(decoder.dimensions()?).map(|side| side as usize);
    let color = decoder.colortype()?;
    let bands = match color {
        _ if ![8, 16, 32, 64].contains(&color.bit_depth()) => None,
        ColorType::Gray(_) => Some(1),
        ColorType::GrayA(_) => Some(2),
        ColorType::RGB(_) => Some(3),
        ColorType::RGBA(_) => Some(4),
        ColorType::Multiband { num_samples, .. } => Some(usize::from(num_samples)),
        _ => None,
    };
    let bands = bands.ok_or_else(|| format!("holds {color:?}; {READ}"))?;
    // LZW packs up to 4096 bytes in one.
    check_size(
        bytes,
        [width, height],
        bands * usize::from(color.bit_depth()) / 4,
    )?;

    let mut samples = DecodingResult::U8(Vec::new());
    let layout = decoder.read_image_to_buffer(&mut samples)?;
    let (codes, top_code) = codes_of(samples);
    let mut picture = Picture::interleaved(vec![height, width], bands.min(4), codes);
    picture.top_code = top_code;
    picture.stride = bands;
    if layout.planes > 1 {
        picture.stride = 1;
        picture.offsets = picture.offsets.map(|band| Some(band? * width * height));
    }
    // Extra bands are opacity only where the file says so, by 1 or 2.
    let extra = decoder
        .find_tag_unsigned_vec::<u16>(Tag::ExtraSamples)?
        .unwrap_or_default();
    picture.has_opacity = picture.offsets[ALPHA].is_some() && matches!(extra[..], [1 | 2]);
    picture.is_mirrored = match decoder.find_tag_unsigned::<u16>(Tag::Orientation)? {
        Some(2) => [true, false, false],
        Some(3) => [true, true, false],
        Some(4) => [false, true, false],
        Some(5..=8) => {
            return Err("is stored on its side; save it with the rotation applied".into());
        }
        _ => [false; 3],
    };
    let no_data = decoder.get_tag_ascii_string(Tag::GdalNodata).ok();
    picture.no_data = no_data.and_then(|text| text.trim().parse().ok());
    Ok(picture)
}

/// The samples, and the code of white.
fn codes_of(samples: DecodingResult) -> (Codes, Option<f32>) {
    fn floats<T>(samples: Vec<T>, value: impl Fn(T) -> f32) -> Codes {
        Codes::Floats(samples.into_iter().map(value).collect())
    }
    let top = u32::MAX as f32;
    match samples {
        DecodingResult::U8(codes) => (Codes::Bytes(codes), Some(255.0)),
        DecodingResult::U16(codes) => (Codes::Words(codes), Some(65535.0)),
        DecodingResult::U32(codes) => (floats(codes, |code| code as f32 / top), Some(top)),
        DecodingResult::U64(values) => (floats(values, |value| value as f32), None),
        DecodingResult::I8(values) => (floats(values, f32::from), None),
        DecodingResult::I16(values) => (floats(values, f32::from), None),
        DecodingResult::I32(values) => (floats(values, |value| value as f32), None),
        DecodingResult::I64(values) => (floats(values, |value| value as f32), None),
        DecodingResult::F16(values) => (floats(values, f32::from), None),
        DecodingResult::F32(values) => (Codes::Floats(values), None),
        DecodingResult::F64(values) => (floats(values, |value| value as f32), None),
    }
}
