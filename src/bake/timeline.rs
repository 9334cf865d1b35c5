//! The times of a sequence's frames, and the names of their files.

use std::path::{Path, PathBuf};

use super::request::{DEFAULT_FPS, Request};

/// The times of some frames.
#[derive(Clone, Copy)]
pub(super) struct Timeline {
    /// The time of the sequence's frame 0, and the number of the first frame that is baked.
    pub start: f64,
    pub first: usize,
    /// `None` for a single moment, which has no axis of frames.
    pub frames: Option<usize>,
    pub fps: f64,
}

impl Timeline {
    /// `request` must have passed its checks.
    pub(super) fn new(request: &Request) -> Self {
        let range = request.frame_range.as_ref();
        Self {
            start: request.time.unwrap_or(0.0),
            first: range.map_or(0, |range| *range.start() as usize),
            frames: range
                .map(|range| range.clone().count())
                .or(request.frames.map(|frames| frames as usize)),
            fps: request.fps.unwrap_or(DEFAULT_FPS),
        }
    }

    /// Unless a rate is given, the frames of something that loops span its `period`, and do not repeat the
    /// first.
    pub(super) fn spanning(request: &Request, period: Option<f64>) -> Self {
        let spanning = period.zip(request.frames);
        let spanning = spanning.map(|(period, frames)| f64::from(frames) / period);
        Self {
            fps: request.fps.or(spanning).unwrap_or(DEFAULT_FPS),
            ..Self::new(request)
        }
    }

    /// With all of the request's frames, whatever range of them is baked.
    pub(super) fn whole(self, request: &Request) -> Self {
        Self {
            first: 0,
            frames: request.frames.map(|frames| frames as usize),
            ..self
        }
    }

    /// Whether its frames make whole laps of `period`.
    pub(super) fn closes(self, period: f64) -> bool {
        let laps = self.len() as f64 / self.fps / period;
        laps > 0.5 && (laps - laps.round()).abs() < 1e-6
    }

    /// The file of one frame: `sea_0001.png` for `sea.png`, or `path` itself for a single moment.
    pub(super) fn frame_path(self, path: &Path, frame: usize) -> PathBuf {
        match self.frames {
            Some(_) => with_suffix(path, &format!("_{:04}", self.first + frame)),
            None => path.to_owned(),
        }
    }

    pub(super) fn len(self) -> usize {
        self.frames.unwrap_or(1)
    }

    pub(super) fn time(self, frame: usize) -> f64 {
        self.start + (self.first + frame) as f64 / self.fps
    }

    pub(super) fn times(self) -> impl Iterator<Item = f64> {
        (0..self.len()).map(move |frame| self.time(frame))
    }
}

/// Puts `suffix` between the file's stem and its extension.
pub(super) fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.file_stem().unwrap_or_default().to_owned();
    name.extend([
        suffix.as_ref(),
        ".".as_ref(),
        path.extension().unwrap_or_default(),
    ]);
    path.with_file_name(name)
}
