//! OpenEXR, in 32-bit floats.

use std::path::Path;

use exr::prelude::*;

use super::staged::Staged;
use super::unreadable;
use crate::Field;

/// Each pair is a channel's name, and which of the field's it takes; `None` is zero.
pub(super) fn stage(path: &Path, field: &Field, channels: &[(&str, Option<usize>)]) -> crate::Result<Staged> {
    let channel = |&(name, index): &(&str, Option<usize>)| {
        AnyChannel::new(
            name,
            FlatSamples::F32(field.samples().map(|sample| index.map_or(0.0, |index| sample[index])).collect()),
        )
    };
    let channels = AnyChannels::sort(channels.iter().map(channel).collect());
    // Scan lines in order, which every reader takes, and which make the bytes repeatable.
    let encoding =
        Encoding { compression: Compression::ZIP16, blocks: Blocks::ScanLines, line_order: LineOrder::Increasing };
    let layer = Layer::new((field.width(), field.shape()[0]), LayerAttributes::default(), encoding, channels);
    Staged::with(path, |writer| Ok(Image::from_layer(layer).write().to_buffered(writer)?))
}

/// The first layer, as RGBA.
pub(super) fn read(path: &Path) -> crate::Result<Field> {
    let layer = read_first_flat_layer_from_file(path).map_err(unreadable(path))?.layer_data;
    let channels = &layer.channel_data.list;
    let named = |name: &str| channels.iter().find(|channel| channel.name.to_string().rsplit('.').next() == Some(name));
    let grey = named("Y").or(channels.first().filter(|_| channels.len() == 1));
    let sources = [named("R").or(grey), named("G").or(grey), named("B").or(grey), named("A")];
    crate::check::that(sources[0].is_some(), &path.display().to_string(), "has no R or Y channel")?;
    let pixel = |index| {
        [0, 1, 2, 3].map(|at| {
            sources[at].map_or(f32::from(at == 3), |channel| channel.sample_data.value_by_flat_index(index).to_f32())
        })
    };
    Ok(Field::of_samples(vec![layer.size.height(), layer.size.width()], (0..layer.size.area()).map(pixel)))
}
