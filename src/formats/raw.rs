//! Heights with no header, as Unity, Unreal and terrain tools export them.
//!
//! Samples of 8 and 16 bits are unsigned, and those of 32 are floats.

use super::picture::{Codes, Picture, check_size};
use super::staged::Cause;
use crate::raster::source::{ByteOrder, Reading};

pub(super) const EXTENSIONS: [&str; 4] = ["raw", "r8", "r16", "r32"];
/// The usual depth comes first.
const DEPTHS: [u32; 3] = [16, 8, 32];

pub(super) fn parse(bytes: &[u8], extension: &str, reading: &Reading) -> Result<Picture, Cause> {
    let (bits, size) = layout(bytes.len(), extension, reading)?;
    check_size(bytes, size, 1)?;
    let picture = |order: ByteOrder| {
        let is_big = order == ByteOrder::Big;
        let word = if is_big {
            u16::from_be_bytes
        } else {
            u16::from_le_bytes
        };
        let float = if is_big {
            f32::from_be_bytes
        } else {
            f32::from_le_bytes
        };
        let codes = match bits {
            8 => Codes::Bytes(bytes.to_vec()),
            16 => Codes::Words(bytes.as_chunks().0.iter().copied().map(word).collect()),
            _ => Codes::Floats(bytes.as_chunks().0.iter().copied().map(float).collect()),
        };
        Picture::interleaved(vec![size[1], size[0]], 1, codes)
    };
    if let Some(order) = reading.byte_order {
        return Ok(picture(order));
    }
    let mut little = picture(ByteOrder::Little);
    if bits == 16 && roughness(&little) > 4.0 * roughness(&picture(ByteOrder::Big)) {
        let doubt =
            "looks like noise, and like ground with its bytes swapped; try byte_order = \"big\"";
        little.doubt = Some(doubt.to_owned());
    }
    Ok(little)
}

/// The bits of a sample, and the width and height, of a file of `len` bytes.
fn layout(len: usize, extension: &str, reading: &Reading) -> Result<(u32, [usize; 2]), Cause> {
    let named = reading.bits.or(extension[1..].parse().ok());
    if named.is_some_and(|bits| !DEPTHS.contains(&bits)) {
        return Err("can have bits = 8, 16 or 32".into());
    }
    let fit = |bits: u32| {
        let bytes = bits as usize / 8;
        let [width, height] = reading.size.unwrap_or([(len / bytes).isqrt(); 2]);
        let needed = width.checked_mul(height)?.checked_mul(bytes)?;
        (needed == len).then_some((bits, [width, height]))
    };
    let found = match named {
        Some(bits) => fit(bits),
        // Otherwise an even length may be 16-bit ground that is not square.
        None if reading.size.is_some() || len % 2 == 1 => DEPTHS.into_iter().find_map(fit),
        None => fit(16),
    };
    found.ok_or_else(|| {
        let bits = named.unwrap_or(16);
        let shape = reading.size.map_or("a square".to_owned(), |[width, height]| format!("{width}x{height}"));
        let others = DEPTHS.into_iter().filter_map(fit);
        let others: String = others.map(|(bits, [width, height])| format!(", or bits = {bits} if it is {width}x{height}")).collect();
        format!("has {len} bytes, which is not {shape} of {bits}-bit samples; beside it, write size = [width, height]{others}").into()
    })
}

/// The mean step between neighbours along some rows, as a share of their range.
fn roughness(picture: &Picture) -> f32 {
    const ROWS: usize = 16;
    let mut steps = 0.0;
    let mut ranges = f32::MIN_POSITIVE;
    for index in 0..ROWS.min(picture.height()) {
        let row = picture.row(index * picture.height() / ROWS, 0);
        let [low, high] = crate::math::range(&row);
        steps += row
            .windows(2)
            .map(|pair| (pair[1] - pair[0]).abs())
            .sum::<f32>();
        ranges += high - low;
    }
    steps / ranges
}
