//! PNG, with no colour-space chunk: the values are data, and must not be bent by a gamma.

use std::path::Path;

use super::staged::Staged;

/// `shares` run from 0 to 1, with 1 or 3 channels a pixel. `bits` is 8 or 16.
pub(crate) fn stage(path: &Path, [width, height]: [usize; 2], shares: &[f32], bits: u8) -> crate::Result<Staged> {
    Staged::with(path, |writer| {
        let mut encoder = png::Encoder::new(writer, width.try_into()?, height.try_into()?);
        encoder.set_color(if shares.len() == width * height { png::ColorType::Grayscale } else { png::ColorType::Rgb });
        encoder.set_compression(png::Compression::Fast);
        // Casts saturate, and adding a half rounds.
        let bytes: Vec<u8> = if bits == 16 {
            encoder.set_depth(png::BitDepth::Sixteen);
            shares.iter().flat_map(|share| ((share * 65535.0 + 0.5) as u16).to_be_bytes()).collect()
        } else {
            shares.iter().map(|share| (share * 255.0 + 0.5) as u8).collect()
        };
        let mut image = encoder.write_header()?;
        image.write_image_data(&bytes)?;
        Ok(image.finish()?)
    })
}

/// Whether it is a PNG whose chunks tell a reader to apply a gamma.
pub(crate) fn is_tagged_as_colour(path: &Path) -> bool {
    let Ok(file) = std::fs::File::open(path) else { return false };
    png::Decoder::new(std::io::BufReader::new(file)).read_info().is_ok_and(|reader| {
        let info = reader.info();
        info.srgb.is_some()
            || info.icc_profile.is_some()
            || info.gamma().is_some_and(|gamma| (gamma.into_value() - 1.0).abs() > 0.05)
    })
}
