//! Reading OpenEXR: which of a file's passes is the image, and where its window lies.

use exr::prelude::*;

use super::picture::{Codes, Picture, check_size, check_sparse_size};
use super::staged::Cause;
use super::{color_channel, listed};

type Outcome<T> = std::result::Result<T, Cause>;

struct Channel<'a> {
    /// With its pass, as in `ViewLayer.Combined.R`.
    name: String,
    /// Whether it is in the first part, and has no pass of its own.
    is_main: bool,
    part: &'a Layer<AnyChannels<FlatSamples>>,
    samples: &'a FlatSamples,
}

impl Channel<'_> {
    /// Its pass, and its name in that.
    fn split(&self) -> (&str, &str) {
        self.name.rsplit_once('.').unwrap_or(("", &self.name))
    }
}

/// The display window of the image or, if `wanted` is not a colour, of the channel of that name.
/// Outside the data window it holds `blank`.
pub(super) fn parse(bytes: &[u8], wanted: Option<&str>, blank: f32) -> Outcome<Picture> {
    let headers = MetaData::read_from_buffered(bytes, false)?.headers;
    for header in &headers {
        let planes = header.channels.list.len() * headers.len();
        check_size(
            bytes,
            [header.layer_size.width(), header.layer_size.height()],
            planes,
        )?;
        let window = header.shared_attributes.display_window.size;
        check_sparse_size(bytes, [window.width(), window.height()])?;
    }
    let reader = read()
        .no_deep_data()
        .largest_resolution_level()
        .all_channels()
        .all_layers();
    let image = reader
        .all_attributes()
        .from_buffered(std::io::Cursor::new(bytes))?;

    let mut channels = Vec::new();
    for (index, part) in image.layer_data.iter().enumerate() {
        for channel in &part.channel_data.list {
            let own = channel.name.to_string();
            let is_plain = !own.contains('.');
            let pass = part.attributes.layer_name.as_ref().filter(|_| is_plain);
            let name = pass.map_or(own.clone(), |pass| format!("{pass}.{own}"));
            channels.push(Channel {
                name,
                is_main: is_plain && index == 0,
                part,
                samples: &channel.sample_data,
            });
        }
    }
    let named = wanted.and_then(|wanted| named(&channels, wanted));
    let chosen = match (named, wanted) {
        (Some(channel), _) => [Some(channel), Some(channel), Some(channel), Some(channel)],
        (None, Some(wanted)) if color_channel(wanted).is_none() => {
            return Err(format!("has no channel `{wanted}`; it has {}", names(&channels)).into());
        }
        (None, _) => main_pass(&channels)?,
    };

    let window = image.attributes.display_window;
    let area = window.size.area();
    let mut values = Vec::new();
    let mut offsets = [None; 4];
    for (index, channel) in chosen.into_iter().enumerate() {
        let Some(channel) = channel else { continue };
        let is_red = index > 0 && chosen[0].is_some_and(|red| std::ptr::eq(red, channel));
        offsets[index] = Some(if is_red { 0 } else { values.len() });
        if !is_red {
            values.extend((0..area).map(|at| sample(channel, window, at).unwrap_or(blank)));
        }
    }
    let shape = vec![window.size.height(), window.size.width()];
    Ok(Picture {
        offsets,
        has_opacity: named.is_none() && offsets[3].is_some(),
        ..Picture::interleaved(shape, 1, Codes::Floats(values))
    })
}

/// Sample `at` of the display `window`, if the channel has it.
fn sample(channel: &Channel, window: IntegerBounds, at: usize) -> Option<f32> {
    let corner = channel.part.attributes.layer_position;
    let inside = |index: usize, from: i32, to: i32, len: usize| {
        usize::try_from(index as i64 + i64::from(from) - i64::from(to))
            .ok()
            .filter(|&index| index < len)
    };
    let size = channel.part.size;
    let x = inside(
        at % window.size.width(),
        window.position.x(),
        corner.x(),
        size.width(),
    )?;
    let y = inside(
        at / window.size.width(),
        window.position.y(),
        corner.y(),
        size.height(),
    )?;
    Some(
        channel
            .samples
            .value_by_flat_index(y * size.width() + x)
            .to_f32(),
    )
}

/// The channel with this whole name or, unless it is a colour, the only one whose name ends so.
fn named<'a>(channels: &'a [Channel<'a>], wanted: &str) -> Option<&'a Channel<'a>> {
    let ending = format!(".{wanted}");
    let mut endings = channels
        .iter()
        .filter(|it| it.name.ends_with(&ending) && color_channel(wanted).is_none());
    let whole = channels.iter().find(|it| it.name == wanted);
    whole.or_else(|| endings.next().filter(|_| endings.next().is_none()))
}

/// Red, green, blue and alpha of the plain channels, or of Blender's Combined pass, or of the only
/// pass that could be meant.
fn main_pass<'a>(channels: &'a [Channel<'a>]) -> Outcome<[Option<&'a Channel<'a>>; 4]> {
    let find = |pass: &str, name: &str| channels.iter().find(|it| it.split() == (pass, name));
    // Beside an X, a Y is part of a vector and not luminance.
    let luminance = |pass: &str| find(pass, "Y").filter(|_| find(pass, "X").is_none());
    let is_first_color = |it: &&Channel| match it.split() {
        (_, "R") => true,
        (pass, "Y") => luminance(pass).is_some() && find(pass, "R").is_none(),
        _ => false,
    };
    let passes: Vec<_> = channels.iter().filter(is_first_color).collect();
    let first = (passes.iter().find(|it| it.split().0.is_empty()))
        .or_else(|| {
            passes
                .iter()
                .find(|it| it.split().0.rsplit('.').next() == Some("Combined"))
        })
        .or_else(|| passes.iter().find(|it| it.is_main || passes.len() == 1));
    match (first, channels) {
        (Some(first), _) => {
            let pass = first.split().0;
            let color = |name| find(pass, name).or(luminance(pass));
            Ok([color("R"), color("G"), color("B"), find(pass, "A")])
        }
        (None, [only]) => Ok([Some(only), Some(only), Some(only), None]),
        (None, _) => Err(format!(
            "has no plain R or Y channel, and no Combined pass; save one pass alone, or write channel = \"NAME\" with one of {}",
            names(channels)
        ).into()),
    }
}

fn names(channels: &[Channel]) -> String {
    listed(channels.iter().map(|channel| channel.name.as_str()))
}
