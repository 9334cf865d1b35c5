//! What the bakes of all subjects share: the recipe, the samples, the frames and the previews.

use std::borrow::Cow;
use std::path::Path;
use std::sync::Mutex;

use glam::UVec2;

use super::context::Context;
use super::packed::PackedFile;
use super::preview::Animation;
use super::request::Request;
use super::timeline::Timeline;
use super::unused;
use crate::formats::claims::{Claims, TEXTURE_FORMATS};
use crate::formats::packing::{Packing, Scale};
use crate::formats::{extension, gif, npy, png};
use crate::{Field, Grid, Recipe, Result, Samples, check};

/// The side past which a texture fails under wgpu's default limits, and on many phones.
const MAX_TEXTURE_SIDE: usize = 8192;

/// A request that has been checked against its recipe.
pub(super) struct Job<'a> {
    pub context: &'a Context<'a>,
    pub request: &'a Request,
    pub recipe: Cow<'a, Recipe>,
    /// The grid, its region, or the points.
    pub samples: Samples<'static>,
    /// The part of the grid that is baked.
    pub window: Grid,
    /// The window's first cell.
    pub first: UVec2,
    pub claims: Claims,
    /// The request's packed maps, with their paths.
    packed: Vec<(&'a Path, Mutex<PackedFile>)>,
}

impl<'a> Job<'a> {
    pub(super) fn new(
        context: &'a Context<'a>,
        recipe: &'a Recipe,
        request: &'a Request,
    ) -> Result<Self> {
        request.check()?;
        let mut job = Self {
            context,
            request,
            recipe: Cow::Borrowed(recipe),
            samples: Samples::from(&recipe.grid),
            window: recipe.grid,
            first: UVec2::ZERO,
            claims: Claims::new(&context.sink),
            packed: Vec::new(),
        };
        if let Some([x, y, width, height]) = request.region {
            job.first = UVec2::new(x, y);
            job.samples = Samples::region(&recipe.grid, job.first, [width, height])
                .map_err(|error| error.under("request"))?;
            job.window = recipe.grid.part(job.first, UVec2::new(width, height));
        }
        if let Some(path) = &request.points {
            job.samples = npy::read_points(context.resolver(), path)?;
            // With no grid of the user's to say otherwise, 3D points ask for the 3D field.
            if job.samples.dimensions > recipe.grid.dimensions() && !recipe.has("grid") {
                job.recipe.to_mut().grid = Grid::volume([64; 3], [0.0; 3], [256.0; 3])?;
            }
        }
        for input in recipe
            .inputs()
            .iter()
            .chain(&request.points)
            .chain(&request.mesh)
        {
            job.claims.protect(input);
        }
        for path in &request.previews {
            job.claims.claim(path, &["png", "gif"])?;
        }
        for (maps, path) in &request.packed_maps {
            job.packed
                .push((path, Mutex::new(PackedFile::new(maps, path)?)));
            job.claims.claim(path, TEXTURE_FORMATS)?;
            let named = request
                .maps
                .iter()
                .map(|map| &map.1)
                .chain(&request.outputs);
            let is_shared = named.filter(|&other| other == path).count() > maps.len();
            check::that(
                !is_shared,
                &path.display().to_string(),
                "is named for two outputs",
            )?;
        }
        let notes = [
            unused::notes_on(&job.recipe, request.subject),
            unused::request(&job.recipe, request),
        ];
        notes.concat().iter().for_each(|note| context.note(note));
        Ok(job)
    }

    /// Claims an output for the samples. `formats` are those that hold a grid.
    pub(super) fn claim(&mut self, path: &Path, formats: &[&str]) -> Result<()> {
        if self.packed_file(path).is_some() {
            return Ok(());
        }
        self.claims.claim(
            path,
            if self.request.points.is_some() {
                &["npy"]
            } else {
                formats
            },
        )
    }

    pub(super) fn packed_file(&self, path: &Path) -> Option<&Mutex<PackedFile>> {
        self.packed
            .iter()
            .find(|(own, _)| *own == path)
            .map(|(_, file)| file)
    }

    /// Refuses a sequence that has an input or another output among its files.
    pub(super) fn check_frames(&self, path: &Path, timeline: Timeline) -> Result<()> {
        (0..timeline.frames.unwrap_or(0)).try_for_each(|frame| {
            self.claims
                .unclaimed(&timeline.frame_path(path, frame))
                .map(drop)
        })
    }

    pub(super) fn wrote_frames(&self, path: &Path, timeline: Timeline) {
        let [first, last] = [0, timeline.len() - 1].map(|frame| timeline.frame_path(path, frame));
        self.context.wrote_sequence(&first, &last);
    }

    pub(super) fn warn_if_too_wide(&self, path: &Path, shape: &[usize]) {
        if let Some(side) = shape.iter().find(|&&side| side > MAX_TEXTURE_SIDE) {
            let name = path.display();
            self.context.warn(format_args!(
                "{name} has a side of {side} texels; many devices load at most {MAX_TEXTURE_SIDE}"
            ));
        }
    }

    pub(super) fn packing(&self, kind: &'static str, scale: Scale) -> Packing {
        Packing::new(kind, scale, &self.window, self.request.encoding)
    }

    /// For a map of one quantity that goes with a flow map.
    pub(super) fn companion_packing(&self, kind: &'static str, range: [f64; 2]) -> Packing {
        let mut packing = self.packing(kind, Scale::Ranges(vec![range]));
        // The request's texel format is for the flow itself.
        packing.encoding.format = None;
        packing
    }

    pub(super) fn timeline(&self) -> Timeline {
        Timeline::new(self.request)
    }

    /// The window's part of a field on the whole grid.
    pub(super) fn crop(&self, whole: Field) -> Field {
        if self.request.region.is_none() {
            return whole;
        }
        whole.cropped(
            self.first.as_usizevec2().into(),
            [self.window.width(), self.window.height()],
        )
    }

    /// Writes each preview that was asked for. `draw` is told whether it should move.
    pub(super) fn previews(&self, mut draw: impl FnMut(bool) -> Result<Animation>) -> Result<()> {
        let sink = &self.context.sink;
        for path in &self.request.previews {
            let moving = extension(path) == "gif";
            let Animation {
                frames,
                seconds_per_frame,
            } = draw(moving)?;
            if moving {
                self.context.stage("encoding", || {
                    gif::write(sink, path, &frames, seconds_per_frame)
                })?;
            } else {
                png::write(sink, path, &frames[0])?;
            }
            self.context.wrote(path);
        }
        Ok(())
    }
}
