//! OpenEXR, in 32-bit floats.

use std::path::Path;

use exr::block::UncompressedBlock;
use exr::block::writer::ChunksWriter;
use exr::meta::BlockDescription;
use exr::meta::header::Header;
use exr::prelude::*;

use super::picture::check_size;
use super::sink::{Sink, Staged};
use super::staged::Cause;
use crate::Field;

/// `bands` are runs of rows. One channel is written as grey, and seven as the sea's surface.
pub(super) fn stage(
    sink: &Sink,
    path: &Path,
    [width, height]: [usize; 2],
    bands: impl Iterator<Item = Field>,
) -> crate::Result<Staged> {
    let mut bands = bands.peekable();
    let stride = bands.peek().map_or(1, Field::channels);
    // Each one's name, and which of the field's it takes, in the alphabetical order that EXR needs.
    let channels: &[(&str, usize)] = match stride {
        1 => &[("B", 0), ("G", 0), ("R", 0)],
        3 => &[("B", 2), ("G", 1), ("R", 0)],
        4 => &[("A", 3), ("B", 2), ("G", 1), ("R", 0)],
        _ => &[
            ("B", 2),
            ("G", 1),
            ("R", 0),
            ("foam", 6),
            ("normal.X", 3),
            ("normal.Y", 4),
            ("normal.Z", 5),
        ],
    };
    let described = channels
        .iter()
        .map(|&(name, _)| ChannelDescription::named(name, SampleType::F32))
        .collect();
    // Scan lines in order, which every reader takes, and which make the bytes repeatable. ZIP would
    // save about a tenth of the bytes, and take many times as long as the kernels.
    let mut header = Header::new(Text::from("field"), (width, height), described);
    header = header.with_encoding(
        Compression::Uncompressed,
        BlockDescription::ScanLines,
        LineOrder::Increasing,
    );
    header.own_attributes.layer_name = None;
    sink.stage(path, |writer| {
        let mut band = Field::default();
        let mut taken = 0;
        let mut is_whole = true;
        exr::block::write(
            writer,
            [header].into_iter().collect(),
            true,
            |meta, chunks| {
                let blocks =
                    meta.enumerate_ordered_header_block_indices()
                        .map(|(number, index)| {
                            let mut data = Vec::with_capacity(
                                4 * width * channels.len() * index.pixel_size.height(),
                            );
                            for _ in 0..index.pixel_size.height() {
                                if taken == band.values().len() {
                                    band = bands.next().unwrap_or_default();
                                    taken = 0;
                                }
                                let row = band.values().get(taken..taken + width * stride)?;
                                for &(_, channel) in channels {
                                    data.extend(
                                        row.chunks_exact(stride)
                                            .flat_map(|sample| sample[channel].to_ne_bytes()),
                                    );
                                }
                                taken += row.len();
                            }
                            Some((number, UncompressedBlock { index, data }))
                        });
                chunks.on_progress(drop).compress_all_blocks_sequential(
                    &meta,
                    blocks
                        .inspect(|block| is_whole &= block.is_some())
                        .map_while(|block| block),
                )
            },
        )?;
        if is_whole {
            Ok(())
        } else {
            Err("the bake was cut short".into())
        }
    })
}

/// The first layer, as RGBA.
pub(super) fn parse(bytes: &[u8]) -> std::result::Result<Field, Cause> {
    for header in MetaData::read_from_buffered(bytes, false)?.headers {
        check_size(
            bytes,
            [header.layer_size.width(), header.layer_size.height()],
            header.channels.list.len(),
        )?;
    }
    let reader = read()
        .no_deep_data()
        .largest_resolution_level()
        .all_channels();
    let layer = reader
        .first_valid_layer()
        .all_attributes()
        .from_buffered(std::io::Cursor::new(bytes))?
        .layer_data;
    let channels = &layer.channel_data.list;
    let named = |name: &str| {
        channels
            .iter()
            .find(|channel| channel.name.to_string().rsplit('.').next() == Some(name))
    };
    let grey = named("Y").or(channels.first().filter(|_| channels.len() == 1));
    let sources = [
        named("R").or(grey),
        named("G").or(grey),
        named("B").or(grey),
        named("A"),
    ];
    sources[0].ok_or("has no R or Y channel")?;
    let pixel = |index| {
        [0, 1, 2, 3].map(|at| {
            sources[at].map_or(f32::from(at == 3), |channel| {
                channel.sample_data.value_by_flat_index(index).to_f32()
            })
        })
    };
    Ok(Field::of_samples(
        vec![layer.size.height(), layer.size.width()],
        (0..layer.size.area()).map(pixel),
    ))
}
