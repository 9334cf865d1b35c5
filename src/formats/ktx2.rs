//! Khronos's KTX 2.0, with no supercompression.

use std::io::Write;

use dds::Format as Codec;
use ktx2::{Format, Header, Index, LevelIndex, dfd};

use super::picture::Picture;
use super::pixels::{Levels, decode};
use super::sink::Writer;
use super::staged::Cause;

/// Vulkan's name for each format that is read. One is written as the first that matches.
const FORMATS: [(Format, Codec); 20] = [
    (Format::R8_UNORM, Codec::R8_UNORM),
    (Format::R8G8_UNORM, Codec::R8G8_UNORM),
    (Format::R8G8_SNORM, Codec::R8G8_SNORM),
    (Format::R8G8B8_UNORM, Codec::R8G8B8_UNORM),
    (Format::R8G8B8_SRGB, Codec::R8G8B8_UNORM),
    (Format::R8G8B8A8_UNORM, Codec::R8G8B8A8_UNORM),
    (Format::R8G8B8A8_SRGB, Codec::R8G8B8A8_UNORM),
    (Format::R8G8B8A8_SNORM, Codec::R8G8B8A8_SNORM),
    (Format::R16_UNORM, Codec::R16_UNORM),
    (Format::R16G16_UNORM, Codec::R16G16_UNORM),
    (Format::R16G16B16A16_UNORM, Codec::R16G16B16A16_UNORM),
    (Format::R16_SFLOAT, Codec::R16_FLOAT),
    (Format::R16G16_SFLOAT, Codec::R16G16_FLOAT),
    (Format::R16G16B16A16_SFLOAT, Codec::R16G16B16A16_FLOAT),
    (Format::R32_SFLOAT, Codec::R32_FLOAT),
    (Format::R32G32_SFLOAT, Codec::R32G32_FLOAT),
    (Format::R32G32B32_SFLOAT, Codec::R32G32B32_FLOAT),
    (Format::R32G32B32A32_SFLOAT, Codec::R32G32B32A32_FLOAT),
    (Format::BC5_UNORM_BLOCK, Codec::BC5_UNORM),
    (Format::BC5_SNORM_BLOCK, Codec::BC5_SNORM),
];

/// `is_bottom_first` says which way up the rows of `levels` are.
pub(super) fn write(
    writer: &mut Writer,
    levels: &Levels,
    is_bottom_first: bool,
) -> Result<(), Cause> {
    let format = FORMATS
        .iter()
        .find(|it| it.1 == levels.format.codec())
        .ok_or("KTX2 lacks this format")?
        .0;
    let (description, type_size) = dfd::Basic::from_format(format)?;
    let alignment = usize::from(description.bytes_planes[0]).next_multiple_of(4);
    let description = dfd::Block::Basic(description).to_vec();
    let description = [
        &(4 + description.len() as u32).to_le_bytes()[..],
        &description,
    ]
    .concat();
    let orientation = is_bottom_first.then_some(&b"KTXorientation\0ru\0"[..]);
    let mut metadata = Vec::new();
    for entry in orientation
        .into_iter()
        .chain([&b"KTXwriter\0eddyline\0"[..]])
    {
        metadata.extend((entry.len() as u32).to_le_bytes());
        metadata.extend(entry);
        metadata.resize(metadata.len().next_multiple_of(4), 0);
    }
    let start = Header::LENGTH + levels.bytes.len() * LevelIndex::LENGTH;
    let header = Header {
        format: Some(format),
        type_size,
        pixel_width: levels.size[0],
        pixel_height: levels.size[1],
        pixel_depth: levels.depth.unwrap_or(0),
        layer_count: 0,
        face_count: 1,
        level_count: levels.bytes.len() as u32,
        supercompression_scheme: None,
        index: Index {
            dfd_byte_offset: start as u32,
            dfd_byte_length: description.len() as u32,
            kvd_byte_offset: (start + description.len()) as u32,
            kvd_byte_length: metadata.len() as u32,
            sgd_byte_offset: 0,
            sgd_byte_length: 0,
        },
    };
    // The smallest level comes first in the file, and last in the index.
    let mut end = start + description.len() + metadata.len();
    let mut index = Vec::new();
    let mut gaps = Vec::new();
    for level in levels.bytes.iter().rev() {
        let offset = end.next_multiple_of(alignment);
        let length = level.len() as u64;
        index.insert(
            0,
            LevelIndex {
                byte_offset: offset as u64,
                byte_length: length,
                uncompressed_byte_length: length,
            }
            .as_bytes(),
        );
        gaps.push(vec![0; offset - end]);
        end = offset + level.len();
    }
    let data = gaps
        .iter()
        .zip(levels.bytes.iter().rev())
        .flat_map(|(gap, level)| [&gap[..], level]);
    Ok([
        &header.as_bytes()[..],
        index.as_flattened(),
        &description,
        &metadata,
    ]
    .into_iter()
    .chain(data)
    .try_for_each(|part| writer.write_all(part))?)
}

pub(super) fn parse(bytes: &[u8]) -> Result<Picture, Cause> {
    const CUT_SHORT: &str = "is cut short before its texels";
    // The library's whole reader can overflow on a damaged format description, which is not needed
    // here.
    let (header, rest) = bytes.split_first_chunk().ok_or(CUT_SHORT)?;
    let header = Header::from_bytes(header)?;
    let first = LevelIndex::from_bytes(rest.first_chunk().ok_or(CUT_SHORT)?);
    if header.face_count > 1 || header.layer_count > 1 {
        return Err("is a cube map or an array; a field is one image or one volume".into());
    }
    let codec = FORMATS
        .iter()
        .find(|it| Some(it.0) == header.format && header.supercompression_scheme.is_none());
    let codec = codec
        .ok_or(
            "is supercompressed, or in a format that is not read; save it as \
             plain 8-bit, float or BC5",
        )?
        .1;
    let mut picture = decode(
        bytes
            .get(first.byte_offset.try_into()?..)
            .ok_or(CUT_SHORT)?,
        codec,
        [header.pixel_width, header.pixel_height, header.pixel_depth],
    )?;
    let metadata = bytes
        .get(header.index.kvd_byte_offset as usize..)
        .unwrap_or_default();
    let metadata = metadata
        .get(..header.index.kvd_byte_length as usize)
        .unwrap_or_default();
    for (key, value) in ktx2::KeyValueDataIterator::new(metadata) {
        match key {
            // The way that each index runs. The usual is `rdi`: right, down and in.
            "KTXorientation" => {
                picture.is_mirrored = [b'l', b'u', b'o'].map(|way| value.contains(&way))
            }
            "KTXswizzle" => swizzle(&mut picture, value)?,
            _ => {}
        }
    }
    Ok(picture)
}

/// Takes each channel from the one that `letters` name, such as `ga01`.
fn swizzle(picture: &mut Picture, letters: &[u8]) -> Result<(), Cause> {
    let stored = picture.offsets;
    for (channel, letter) in letters.iter().take(4).enumerate() {
        picture.offsets[channel] =
            match b"rgba".iter().position(|name| name == letter) {
                Some(source) => stored[source],
                None if *letter == b"0001"[channel] => None,
                None => return Err(
                    "has a KTXswizzle that sets a colour to 1 or alpha to 0; save it without one"
                        .into(),
                ),
            };
    }
    Ok(())
}
