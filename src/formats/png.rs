//! PNG, with no colour-space chunk: the values are data, and must not be bent by a gamma.

use std::borrow::Borrow;
use std::io::Write;
use std::path::Path;

use super::sink::{Sink, Staged};
use crate::{Field, Result, check};

/// Writes a picture as an 8-bit PNG. It has rows and columns of grey, RGB or RGBA, from 0 to 1.
///
/// # Errors
/// If `picture` has another shape, or the file cannot be written.
pub fn write_png(path: impl AsRef<Path>, picture: &Field) -> Result<()> {
    write(&Sink::disk(), path.as_ref(), picture)
}

pub(crate) fn write(sink: &Sink, path: &Path, picture: &Field) -> Result<()> {
    let is_picture = picture.shape().len() == 2
        && [1, 3, 4].contains(&picture.channels())
        && !picture.values().is_empty();
    check::that(
        is_picture,
        "picture",
        "needs rows and columns, of 1, 3 or 4 channels",
    )?;
    let size = [picture.width(), picture.shape()[0]];
    sink.commit_alone(stage(sink, path, size, std::iter::once(picture), false)?)
}

/// `bands` are runs of rows, with 1, 3 or 4 channels from 0 to 1.
pub(crate) fn stage(
    sink: &Sink,
    path: &Path,
    [width, height]: [usize; 2],
    bands: impl Iterator<Item = impl Borrow<Field>>,
    is_deep: bool,
) -> Result<Staged> {
    sink.stage(path, |writer| {
        let mut encoder = png::Encoder::new(writer, width.try_into()?, height.try_into()?);
        let mut bands = bands.peekable();
        encoder.set_color(match bands.peek().map(|band| band.borrow().channels()) {
            Some(1) => png::ColorType::Grayscale,
            Some(4) => png::ColorType::Rgba,
            _ => png::ColorType::Rgb,
        });
        encoder.set_depth(if is_deep {
            png::BitDepth::Sixteen
        } else {
            png::BitDepth::Eight
        });
        encoder.set_compression(png::Compression::Fast);
        let mut image = encoder.write_header()?;
        let mut rows = image.stream_writer_with_size(1 << 18)?;
        for band in bands {
            // Casts saturate, and adding a half rounds.
            let shares = band.borrow().values().iter();
            rows.write_all(&if is_deep {
                shares
                    .map(|share| ((share * 65535.0 + 0.5) as u16).to_be_bytes())
                    .collect::<Vec<_>>()
                    .into_flattened()
            } else {
                shares.map(|share| (share * 255.0 + 0.5) as u8).collect()
            })?;
        }
        rows.finish()?;
        Ok(image.finish()?)
    })
}

/// Whether it is a PNG whose chunks tell a reader to apply a gamma.
pub(crate) fn is_tagged_as_colour(bytes: &[u8]) -> bool {
    png::Decoder::new(std::io::Cursor::new(bytes))
        .read_info()
        .is_ok_and(|reader| {
            let info = reader.info();
            info.srgb.is_some()
                || info.icc_profile.is_some()
                || info
                    .gamma()
                    .is_some_and(|gamma| (gamma.into_value() - 1.0).abs() > 0.05)
        })
}
