//! Where a command's frames go: one array, one image, a sequence of images, or a flipbook.

use std::path::{Path, PathBuf};

use serde_json::json;

use super::bake::{Bake, Timeline, warn, wrote};
use super::tell;
use crate::formats::staged::Staged;
use crate::formats::texture::Legend;
use crate::formats::{extension, npy};
use crate::{Field, Result};

/// The side past which a texture fails under wgpu's default limits, and on many phones.
const TEXTURE_LIMIT: usize = 8192;

pub(super) struct Output {
    path: PathBuf,
    legend: Legend,
    timeline: Timeline,
    frames_done: usize,
    form: Form,
}

enum Form {
    Array(Option<Staged>),
    Images,
    Flipbook(Field),
}

impl Output {
    pub(super) fn new(bake: &Bake, path: &Path, legend: &Legend, timeline: Timeline) -> Self {
        let form = match extension(path).as_str() {
            "npy" => Form::Array(None),
            _ if bake.args.atlas => Form::Flipbook(Field::default()),
            _ => Form::Images,
        };
        Self { path: path.to_owned(), legend: with_depth(legend, bake), timeline, frames_done: 0, form }
    }

    /// Whether it takes the raw values, and not a texture.
    pub(super) fn is_array(&self) -> bool {
        matches!(self.form, Form::Array(_))
    }

    /// Takes the next frame. The file appears with the last.
    pub(super) fn push(&mut self, field: &Field) -> Result<()> {
        let (frame, Timeline { start, frames, fps }) = (self.frames_done, self.timeline);
        self.frames_done += 1;
        let is_last = self.frames_done == self.timeline.len();
        match &mut self.form {
            Form::Array(file) => {
                let mut staged = file.take().map_or_else(|| npy::begin(&self.path, frames, field), Ok)?;
                npy::append(&mut staged, field)?;
                if is_last { staged.commit()? } else { *file = Some(staged) }
            }
            Form::Images => {
                self.legend.details["time"] = json!(start + frame as f64 / fps);
                self.legend.write(&frame_path(&self.path, self.timeline, frame), field)?;
                if is_last {
                    warn_if_too_wide(&self.path, field);
                    wrote_frames(&self.path, self.timeline);
                }
                return Ok(());
            }
            Form::Flipbook(book) => {
                let columns = (self.timeline.len() as f64).sqrt().ceil() as usize;
                let (rows, row_len, height) =
                    (self.timeline.len().div_ceil(columns), field.width() * field.channels(), field.shape()[0]);
                let pages = book.reshape(vec![rows * height, columns * field.width()], field.channels())?;
                let lines = pages.chunks_mut(columns * row_len).skip(frame / columns * height);
                for (line, row) in lines.zip(field.values().chunks(row_len)) {
                    line[frame % columns * row_len..][..row_len].copy_from_slice(row);
                }
                if is_last {
                    self.legend.details["time"] = json!(start);
                    self.legend.details["flipbook"] =
                        json!({ "frames": self.timeline.len(), "fps": fps, "columns": columns, "rows": rows });
                    self.legend.write(&self.path, book)?;
                    warn_if_too_wide(&self.path, book);
                }
            }
        }
        if is_last {
            wrote(&self.path);
        }
        Ok(())
    }
}

/// A file of its own for each frame of a sequence.
pub(super) fn frame_path(path: &Path, timeline: Timeline, frame: usize) -> PathBuf {
    if timeline.frames.is_some() { with_suffix(path, &format!("_{frame:04}")) } else { path.to_owned() }
}

pub(super) fn wrote_frames(path: &Path, timeline: Timeline) {
    match [0, timeline.len() - 1].map(|frame| frame_path(path, timeline, frame)) {
        [first, last] if first == last => wrote(&first),
        [first, last] => tell(format_args!("wrote {} to {}", first.display(), last.display())),
    }
}

/// The legend, at the depth that `--bits` asks for.
pub(super) fn with_depth(legend: &Legend, bake: &Bake) -> Legend {
    Legend {
        bits: bake.args.bits.as_deref().and_then(|bits| bits.parse().ok()).unwrap_or(legend.bits),
        ..legend.clone()
    }
}

/// `sea_0001.png` for `sea.png`.
pub(super) fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.file_stem().unwrap_or_default().to_owned();
    name.extend([suffix.as_ref(), ".".as_ref(), path.extension().unwrap_or_default()]);
    path.with_file_name(name)
}

pub(super) fn warn_if_too_wide(path: &Path, image: &Field) {
    if let Some(side) = image.shape().iter().find(|&&side| side > TEXTURE_LIMIT) {
        warn(format_args!("{} has a side of {side} texels; many devices load at most {TEXTURE_LIMIT}", path.display()));
    }
}
