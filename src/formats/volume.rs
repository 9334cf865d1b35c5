//! A volume's values as they are, for a shader of ours to read.

use std::path::Path;

use super::pixels::Levels;
use super::sink::Sink;
use super::{PixelFormat, dds, extension, ktx2};
use crate::{Field, Result};

/// Four half floats a texel, in a `.dds` or a `.ktx2`, with no sidecar.
pub(crate) fn write_volume(sink: &Sink, path: &Path, texels: &Field) -> Result<()> {
    let format = PixelFormat::Rgba16f;
    format.check_range(path, texels)?;
    sink.write(path, |writer| {
        let levels = Levels::encode(texels, format, false)?;
        match extension(path).as_str() {
            "dds" => dds::write(writer, &levels),
            _ => ktx2::write(writer, &levels, false),
        }
    })
}
