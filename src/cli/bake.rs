//! What the four baking commands share: the recipe, the samples, the frames and the back end.

use std::path::Path;

use glam::UVec2;

use super::args::BakeArgs;
use super::claims::Claims;
use super::output::frame_path;
use super::{busy, tell};
use crate::formats::legend::{Legend, Scale};
use crate::formats::{extension, gif, npy, png};
use crate::preview::Reel;
use crate::recipe::Override;
use crate::{Error, Field, Grid, Recipe, Result, Samples, check};

pub(super) struct Bake<'a> {
    pub args: &'a BakeArgs,
    pub recipe: Recipe,
    /// The grid, its region, or the points.
    pub samples: Samples<'static>,
    /// The part of the grid that is baked.
    pub window: Grid,
    /// The window's first cell.
    pub first: UVec2,
    pub claims: Claims,
}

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

impl<'a> Bake<'a> {
    /// `default` is the recipe to use if the arguments name none.
    pub(super) fn new(args: &'a BakeArgs, default: &str) -> Result<Self> {
        check::time(args.time.unwrap_or(0.0)).map_err(as_flag)?;
        check::within("--fps", args.fps.unwrap_or(1.0), 1e-3..=1e6)?;
        let last = f64::from(args.frames.map_or(0, |frames| frames - 1)) / args.fps.unwrap_or(30.0);
        check::time(args.time.unwrap_or(0.0) + last)
            .map_err(|error| Error::input("--frames", format!("the last one's {error}")))?;
        if let Some(threads) = args.threads {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads as usize).build_global();
            pool.map_err(|error| Error::Resources(format!("cannot start threads: {error}")))?;
        }
        if let Some((range, frames)) = args.frame_range.as_ref().zip(args.frames) {
            let is_inside = range.0.len() <= 2 && range.0.is_sorted() && range.0.iter().all(|&frame| frame < frames);
            check::that(
                is_inside,
                "--frame-range",
                format_args!("must be one frame or FIRST-LAST, from 0 to {}", frames - 1),
            )?;
        }
        let overrides: Vec<_> =
            overrides(&args.set).chain(args.size.iter().map(|size| size_override(&size.0, "--size"))).collect();
        let mut recipe = match &args.recipe {
            Some(path) => Recipe::load_with(path, &crate::formats::Disk, &overrides)?,
            None => Recipe::parse_with(default, "the default recipe", &crate::formats::Disk, &overrides)?,
        };
        recipe.seed = args.seed.unwrap_or(recipe.seed);

        let (mut samples, mut window, mut first) = (Samples::from(&recipe.grid), recipe.grid, UVec2::ZERO);
        if let Some(region) = &args.region {
            let [x, y, width, height] = region.0[..] else {
                return Err(Error::input("--region", "needs four numbers: X,Y,W,H"));
            };
            first = UVec2::new(x, y);
            samples = Samples::region(&recipe.grid, first, [width, height]).map_err(as_flag)?;
            window = recipe.grid.part(first, UVec2::new(width, height));
        }
        if let Some(path) = &args.points {
            samples = npy::read_points(&crate::formats::Disk, path)?;
            // With no grid of the user's to say otherwise, 3D points ask for the 3D field.
            if samples.dimensions > recipe.grid.dimensions() && !recipe.has("grid") {
                recipe.grid = Grid::volume([64; 3], [0.0; 3], [256.0; 3])?;
            }
        }
        let mut claims = Claims::default();
        recipe.inputs().iter().chain(&args.recipe).chain(&args.points).for_each(|path| claims.protect(path));
        args.preview.iter().try_for_each(|path| claims.claim(path, &["png", "gif"]))?;
        Ok(Self { args, recipe, samples, window, first, claims })
    }

    /// Claims an output for the samples. `formats` are those that hold a grid.
    pub(super) fn claim(&mut self, path: &Path, formats: &[&str]) -> Result<()> {
        self.claims.claim(path, if self.args.points.is_some() { &["npy"] } else { formats })
    }

    /// Refuses a sequence that has an input or another output among its files.
    pub(super) fn check_frames(&self, path: &Path, timeline: Timeline) -> Result<()> {
        (0..timeline.frames.unwrap_or(0))
            .try_for_each(|frame| self.claims.unclaimed(&frame_path(path, timeline, frame)).map(drop))
    }

    pub(super) fn legend(&self, kind: &'static str, scale: Scale) -> Legend {
        Legend::new(kind, scale, &self.window, self.args.encoding.encoding())
    }

    /// Refuses a command that would write nothing. `extras` counts its own kinds of output.
    pub(super) fn require_output(&self, extras: usize) -> Result<()> {
        let count = self.args.output.len() + self.args.preview.len() + extras;
        check::that(count > 0, "--output", "nothing to write; give -o FILE or --preview FILE")
    }

    pub(super) fn timeline(&self) -> Timeline {
        let range = self.args.frame_range.as_ref().map(|range| (range.0[0], range.0[range.0.len() - 1] + 1));
        let (first, end) = range.map_or((0, self.args.frames), |(first, end)| (first, Some(end)));
        let (frames, fps) = (end.map(|end| (end - first) as usize), self.args.fps.unwrap_or(30.0));
        Timeline { start: self.args.time.unwrap_or(0.0), first: first as usize, frames, fps }
    }

    /// The window's part of a field on the whole grid.
    pub(super) fn crop(&self, whole: Field) -> Field {
        if self.args.region.is_none() {
            whole
        } else {
            whole.cropped(self.first.as_usizevec2().into(), [self.window.width(), self.window.height()])
        }
    }

    /// Writes each preview that was asked for. `draw` is told whether it should move.
    pub(super) fn previews(&self, mut draw: impl FnMut(bool) -> Result<Reel>) -> Result<()> {
        for path in &self.args.preview {
            let moving = extension(path) == "gif";
            let Reel { frames, seconds_a_frame } = draw(moving)?;
            if moving {
                busy("encoding", || gif::write(path, &frames, seconds_a_frame))?;
            } else {
                png::stage(path, [frames[0].width(), frames[0].shape()[0]], frames.iter().take(1), false)?.commit()?;
            }
            wrote(path);
        }
        Ok(())
    }
}

/// What `--set` asks for.
pub(super) fn overrides(pairs: &[(String, String)]) -> impl Iterator<Item = Override> {
    pairs.iter().map(|(key, value)| Override::new(key, value).with_origin(format!("--set {key}")))
}

pub(super) fn size_override(size: &[u32], origin: &str) -> Override {
    let value = if let [side] = size { side.to_string() } else { format!("{size:?}") };
    Override::new("grid.size", value).with_origin(origin)
}

/// Names a library argument as the flag that it came from.
fn as_flag(mut error: Error) -> Error {
    if let Error::Input { key, .. } = &mut error {
        key.insert_str(0, "--");
    }
    error
}

pub(super) fn wrote(path: &Path) {
    tell(format_args!("wrote {}", path.display()));
}

pub(super) fn note(notes: impl IntoIterator<Item = impl std::fmt::Display>) {
    notes.into_iter().for_each(|note| tell(format_args!("note: {note}")));
}

pub(super) fn warn(warning: impl std::fmt::Display) {
    tell(format_args!("warning: {warning}"));
}
