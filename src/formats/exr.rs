//! Writing OpenEXR, in 32-bit floats.

use std::path::Path;

use exr::block::UncompressedBlock;
use exr::block::writer::ChunksWriter;
use exr::meta::BlockDescription;
use exr::meta::header::Header;
use exr::prelude::*;

use super::sink::{Sink, Staged};

use crate::Field;

/// A 2D field's values as they are, with no sidecar.
pub(crate) fn write(sink: &Sink, path: &Path, field: &Field) -> crate::Result<()> {
    let size = [field.width(), field.shape()[0]];
    sink.commit([stage(sink, path, size, std::iter::once(field.clone()))?])
}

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
