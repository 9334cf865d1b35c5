//! Looping GIFs, for previews.

use std::path::Path;

use rayon::prelude::*;

use super::sink::Sink;
use crate::{Field, Result};

/// `frames` are RGB from 0 to 1, all of one size.
pub(crate) fn write(
    sink: &Sink,
    path: &Path,
    frames: &[Field],
    seconds_per_frame: f64,
) -> Result<()> {
    let [width, height] = [frames[0].width(), frames[0].shape()[0]].map(|side| side as u16);
    let encode = |frame: &Field| {
        let bytes: Vec<_> = frame
            .values()
            .iter()
            .map(|share| (share * 255.0 + 0.5) as u8)
            .collect();
        let mut frame = gif::Frame::from_rgb_speed(width, height, &bytes, 20);
        // Browsers slow anything under two hundredths of a second down to ten.
        frame.delay = (100.0 * seconds_per_frame).round().max(2.0) as u16;
        frame.make_lzw_pre_encoded();
        frame
    };
    let frames: Vec<_> = frames.par_iter().map(encode).collect();
    sink.write(path, |writer| {
        let mut encoder = gif::Encoder::new(writer, width, height, &[])?;
        encoder.set_repeat(gif::Repeat::Infinite)?;
        frames
            .iter()
            .try_for_each(|frame| encoder.write_lzw_pre_encoded_frame(frame))?;
        Ok(encoder.into_inner().map(drop)?)
    })
}
