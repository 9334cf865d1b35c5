//! DirectDraw Surface, with the DX10 header.

use std::io::Write;

use dds::header::{Header, ParseOptions};

use super::picture::Picture;
use super::pixels::{Levels, decode};
use super::sink::Writer;
use super::staged::Cause;

pub(super) fn write(
    writer: &mut Writer,
    Levels {
        format,
        size: [width, height],
        depth,
        bytes,
    }: &Levels,
) -> Result<(), Cause> {
    let header = match *depth {
        Some(depth) => Header::new_volume(*width, *height, depth, format.codec()),
        None => Header::new_image(*width, *height, format.codec()),
    };
    header.with_mipmap_count(bytes.len() as u32).write(writer)?;
    Ok(bytes.iter().try_for_each(|level| writer.write_all(level))?)
}

pub(super) fn parse(mut bytes: &[u8]) -> Result<Picture, Cause> {
    // The library drops the pixel format's flag for a normal map, which is the top bit of this byte.
    let is_normal_map = bytes.get(83).is_some_and(|flags| flags & 0x80 != 0);
    let options = ParseOptions::new_permissive(Some(bytes.len() as u64));
    let header = Header::read(&mut bytes, &options)?;
    if header.is_cube_map() || header.array_size() > 1 {
        return Err("is a cube map or an array; a field is one image or one volume".into());
    }
    let format = match dds::Format::from_header(&header)? {
        // DXT5nm keeps x in alpha.
        dds::Format::BC3_UNORM if is_normal_map => dds::Format::BC3_UNORM_NORMAL,
        format => format,
    };
    decode(
        bytes,
        format,
        [header.width(), header.height(), header.depth().unwrap_or(0)],
    )
}
