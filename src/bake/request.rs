//! What to bake from a recipe.

use std::ops::RangeInclusive;
use std::path::PathBuf;

use super::backend::BackendChoice;
use crate::builder::builders;
use crate::formats::Encoding;
use crate::{Error, Result, check};

const MAX_FRAMES: u32 = 1_000_000;
pub(super) const DEFAULT_FPS: f64 = 30.0;

/// A part of a recipe.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum Subject {
    /// A velocity field or a flow map
    Flow,
    /// The sea's surface
    Ocean,
    /// Noise and its gradient
    Noise,
    /// Particles in the flow
    Particles,
    /// Running water on the terrain
    River,
}

impl Subject {
    /// Its table in a recipe, such as `flow`.
    pub fn key(self) -> &'static str {
        match self {
            Self::Flow => "flow",
            Self::Ocean => "ocean",
            Self::Noise => "noise",
            Self::Particles => "particles",
            Self::River => "river",
        }
    }
}

/// One quantity as an image of its own. A river has those of a flow too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Map {
    /// A flow's speed.
    Speed,
    /// The distance from a flow's shore.
    Shore,
    /// The foam of a flow, a river or an ocean.
    Foam,
    /// Noise that hides the pulse of a flow map's two phases.
    Phase,
    /// A flow's divergence.
    Divergence,
    /// A flow's curl.
    Curl,
    /// The height of an ocean's surface, or of a river's.
    Height,
    /// An ocean's displacement on all three axes.
    Displacement,
    /// An ocean's normal, on the world's axes.
    Normal,
    /// The depth of a river, or of the still water at a coast.
    Depth,
    /// The ground under a river, with what has been carved in it.
    Bed,
    /// The normal of a river, an ocean or a noise in tangent space, as a material takes it.
    TangentNormal,
    /// The height of the waves at a coast.
    WaveHeight,
    /// Where the waves break at a coast.
    Surf,
}

impl Map {
    /// Its name on the command line and in a sidecar, such as `wave-height`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Speed => "speed",
            Self::Shore => "shore",
            Self::Foam => "foam",
            Self::Phase => "phase",
            Self::Divergence => "divergence",
            Self::Curl => "curl",
            Self::Height => "height",
            Self::Displacement => "displacement",
            Self::Normal => "normal",
            Self::Depth => "depth",
            Self::Bed => "bed",
            Self::TangentNormal => "tangent-normal",
            Self::WaveHeight => "wave-height",
            Self::Surf => "surf",
        }
    }

    pub(super) fn is_vector(self) -> bool {
        matches!(
            self,
            Self::Displacement | Self::Normal | Self::TangentNormal
        )
    }
}

/// The outputs to make, and the times and places to sample. Errors name its fields as
/// `request.frames` and so on.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Request {
    /// The part of the recipe to bake.
    pub subject: Subject,
    /// Files of the subject itself. `docs/formats.md` lists the extensions that each subject takes.
    pub outputs: Vec<PathBuf>,
    /// Files of one quantity each.
    pub maps: Vec<(Map, PathBuf)>,
    /// Files of two to four such quantities, one in each channel.
    pub packed_maps: Vec<(Vec<Map>, PathBuf)>,
    /// Pictures for a person: a `.png` is still, and a `.gif` moves.
    pub previews: Vec<PathBuf>,
    /// The moment to bake, or the start of a sequence, in seconds. If `None`, 0, or 10 for one
    /// frame of particles. With neither this nor `frames`, a river gives its mean over time.
    pub time: Option<f64>,
    /// The length of a sequence: a leading axis in `.npy`, and otherwise `NAME_0000.png`,
    /// `NAME_0001.png` and so on.
    pub frames: Option<u32>,
    /// Frames a second. If `None`, 30, or what makes the frames span the recipe's loop.
    pub fps: Option<f64>,
    /// Whether a sequence of images goes into one flipbook, row by row.
    pub atlas: bool,
    /// Only these frames, counted from 0, with the values and the names that they have in the whole
    /// sequence.
    pub frame_range: Option<RangeInclusive<u32>>,
    /// A `.npy` of shape (N, 2) or (N, 3), to sample in place of the grid. Particles start from its
    /// points.
    pub points: Option<PathBuf>,
    /// Only these cells of the grid: the first column and row, then the width and height.
    pub region: Option<[u32; 4]>,
    /// A `.gltf`, a `.glb` or an `.obj` for an ocean to displace, in place of a grid.
    pub mesh: Option<PathBuf>,
    /// An ocean's vertex animation texture, `.exr` or `.png`. Its normals, mesh and sidecar go
    /// beside it.
    pub vat: Option<PathBuf>,
    /// The most triangles in a river's mesh. If `None`, 20,000.
    pub triangles: Option<u32>,
    /// The engine's conventions, and the texels' format.
    pub encoding: Encoding,
    /// Where the work runs.
    pub backend: BackendChoice,
}

impl Request {
    /// One moment of `subject` on the recipe's grid. It needs at least one output, map or preview.
    pub fn new(subject: Subject) -> Self {
        Self {
            subject,
            outputs: Vec::new(),
            maps: Vec::new(),
            packed_maps: Vec::new(),
            previews: Vec::new(),
            time: None,
            frames: None,
            fps: None,
            atlas: false,
            frame_range: None,
            points: None,
            region: None,
            mesh: None,
            vat: None,
            triangles: None,
            encoding: Encoding::default(),
            backend: BackendChoice::Auto,
        }
    }

    /// Adds one to `maps`.
    #[must_use]
    pub fn with_map(mut self, map: Map, path: impl Into<PathBuf>) -> Self {
        self.maps.push((map, path.into()));
        self
    }

    /// Adds one to `packed_maps`.
    #[must_use]
    pub fn with_packed_maps(mut self, maps: impl Into<Vec<Map>>, path: impl Into<PathBuf>) -> Self {
        self.packed_maps.push((maps.into(), path.into()));
        self
    }

    /// The same request, with each channel of its packed maps among its `maps` too.
    pub(super) fn unpacked(&self) -> Self {
        let mut request = self.clone();
        for (maps, path) in &self.packed_maps {
            request
                .maps
                .extend(maps.iter().map(|&map| (map, path.clone())));
        }
        request
    }

    /// Refuses what is out of range, and what would have to be ignored.
    pub(super) fn check(&self) -> Result<()> {
        self.check_times()?;
        let is_ocean = self.subject == Subject::Ocean;
        let for_oceans = [
            ("request.mesh", self.mesh.is_some()),
            ("request.vat", self.vat.is_some()),
        ];
        for (key, is_given) in for_oceans {
            check::that(is_ocean || !is_given, key, "is for an ocean")?;
        }
        let is_river = self.subject == Subject::River;
        check::that(
            is_river || self.triangles.is_none(),
            "request.triangles",
            "is for a river",
        )?;
        let for_grids = [
            ("request.region", self.region.is_some()),
            ("request.maps", !self.maps.is_empty()),
        ];
        for (key, is_given) in for_oceans.into_iter().chain(for_grids) {
            check::that(
                self.points.is_none() || !is_given,
                key,
                "cannot go with `request.points`",
            )?;
        }
        check::that(
            self.subject != Subject::Particles || self.maps.is_empty(),
            "request.maps",
            "is for a flow, a river, an ocean or a noise",
        )?;
        let files = self.outputs.len()
            + self.maps.len()
            + self.previews.len()
            + usize::from(self.vat.is_some());
        check::that(
            files > 0,
            "request.outputs",
            "nothing to write; name a file with `request.outputs` or `request.previews`",
        )
    }

    fn check_times(&self) -> Result<()> {
        let start = self.time.unwrap_or(0.0);
        let fps = self.fps.unwrap_or(DEFAULT_FPS);
        let frames = self.frames.unwrap_or(1);
        check::time(start).map_err(|error| error.under("request"))?;
        check::within("request.fps", fps, 1e-3..=1e6)?;
        check::within("request.frames", frames, 1..=MAX_FRAMES)?;
        let last = frames - 1;
        check::time(start + f64::from(last) / fps)
            .map_err(|error| Error::input("request.frames", format!("the last one's {error}")))?;
        check::that(
            self.frames.is_some() || !self.atlas,
            "request.atlas",
            "needs `request.frames`",
        )?;

        let Some(range) = &self.frame_range else {
            return Ok(());
        };
        let key = "request.frame_range";
        check::that(self.frames.is_some(), key, "needs `request.frames`")?;
        check::that(!self.atlas, key, "cannot split `request.atlas`")?;
        let is_inside = !range.is_empty() && *range.end() <= last;
        check::that(
            is_inside,
            key,
            format_args!("must be one frame or FIRST-LAST, from 0 to {last}"),
        )
    }
}

builders!(Request {
    with_output: push outputs(impl Into<PathBuf>),
    with_preview: push previews(impl Into<PathBuf>),
    with_time: some time(f64),
    with_frames: some frames(u32),
    with_fps: some fps(f64),
    with_atlas: set atlas(bool),
    with_frame_range: some frame_range(RangeInclusive<u32>),
    with_points: some points(impl Into<PathBuf>),
    with_region: some region([u32; 4]),
    with_mesh: some mesh(impl Into<PathBuf>),
    with_vat: some vat(impl Into<PathBuf>),
    with_triangles: some triangles(u32),
    with_encoding: set encoding(Encoding),
    with_backend: set backend(impl Into<BackendChoice>),
});
