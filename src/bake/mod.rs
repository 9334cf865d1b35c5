//! Baking as a call: a [`Recipe`] and a [`Request`] in, named outputs out, in memory or in files.
//!
//! It does all that the commands do, and prints nothing. An output's extension picks its format.
//!
//! ```
//! use eddyline::bake::{Baker, Map, Request, Subject};
//! use eddyline::{Grid, Recipe};
//!
//! let recipe = Recipe::new(Grid::new([64, 64], [0.0; 2], [256.0; 2])?);
//! let request = Request::new(Subject::Flow)
//!     .with_output("flow.png")
//!     .with_map(Map::Speed, "speed.png");
//! let report = Baker::in_memory().bake(&recipe, &request)?;
//! assert!(
//!     report
//!         .bytes("flow.png")
//!         .is_some_and(|bytes| bytes.starts_with(b"\x89PNG"))
//! );
//! assert!(report.bytes("flow.png.json").is_some());
//! # Ok::<(), eddyline::Error>(())
//! ```

mod advice;
mod backend;
mod coast;
mod context;
mod convert;
#[cfg(feature = "shaders")]
mod export;
mod flow;
mod flow_files;
mod inspect;
mod job;
mod mesh;
mod noise;
mod ocean;
mod packed;
mod particles;
pub mod preview;
mod report;
mod request;
mod river;
pub mod scene;
#[cfg(feature = "shaders")]
pub(crate) mod shader;
mod stream;
mod surface;
mod tangent;
mod timeline;
mod unused;
mod vat;

use std::path::Path;
use std::sync::atomic::AtomicBool;

pub use backend::BackendChoice;
use context::{Context, Hooks};
pub use convert::Conversion;
#[cfg(feature = "shaders")]
pub use export::ExportRequest;
pub use inspect::Inspection;
use job::Job;
pub use report::{Event, Level, Message, Output, Report};
pub use request::{Map, Request, Subject};
#[cfg(feature = "shaders")]
pub use shader::ShaderRequest;
pub use unused::notes_on;

pub use crate::flow::map::measure::{Measures, SceneMeasures};
use crate::formats::sink::Sink;
use crate::formats::{Decoding, Disk, Encoding, Resolver};
use crate::{Recipe, Result};

/// Runs bakes. It says where outputs go, where inputs come from, and who hears of progress.
///
/// Each call returns when its work is done. An error leaves no part of a file behind.
pub struct Baker<'a> {
    sink: fn() -> Sink,
    hooks: Hooks<'a>,
}

impl<'a> Baker<'a> {
    /// Writes each output to the file that it names.
    pub fn to_files() -> Self {
        Self::new(Sink::disk)
    }

    /// Keeps each output's bytes in the [`Report`]. It writes no file.
    pub fn in_memory() -> Self {
        Self::new(Sink::memory)
    }

    fn new(sink: fn() -> Sink) -> Self {
        Self {
            sink,
            hooks: Hooks {
                resolver: &Disk,
                on_event: Box::new(|_| {}),
                cancel: None,
            },
        }
    }

    /// Reads points, meshes and the maps to convert or inspect from `resolver`, and not from the
    /// disk.
    #[must_use]
    pub fn with_resolver(mut self, resolver: &'a dyn Resolver) -> Self {
        self.hooks.resolver = resolver;
        self
    }

    /// Calls `listener`, on the thread that bakes, with progress and with each message as it
    /// arises.
    #[must_use]
    pub fn on_event(mut self, listener: impl Fn(&Event) + 'a) -> Self {
        self.hooks.on_event = Box::new(listener);
        self
    }

    /// Stops with [`Error::Cancelled`](crate::Error::Cancelled) once any thread has set `flag`.
    ///
    /// It is looked at with each report of progress, so a solve or a picture that has begun runs to
    /// its end. Files that were finished stay.
    #[must_use]
    pub fn with_cancel(mut self, flag: &'a AtomicBool) -> Self {
        self.hooks.cancel = Some(flag);
        self
    }

    /// Bakes the maps, meshes, sequences and pictures that `request` names.
    ///
    /// # Errors
    /// If the recipe or the request is unusable, an output cannot be written, or the back end
    /// fails.
    pub fn bake(&self, recipe: &Recipe, request: &Request) -> Result<Report> {
        self.run(|context| {
            let request = &request.unpacked();
            let job = Job::new(context, recipe, request)?;
            match request.subject {
                Subject::Noise => noise::bake(job),
                Subject::Flow => flow::bake(job),
                Subject::River => river::bake(job),
                Subject::Ocean => ocean::bake(job),
                Subject::Particles => particles::bake(job),
            }
        })
    }

    /// Writes a recipe's fields as shader functions or, with no recipe, the library of functions.
    ///
    /// # Errors
    /// If the recipe or the request is unusable, or a part that was asked for needs a baked
    /// texture.
    #[cfg(feature = "shaders")]
    pub fn shaders(&self, recipe: Option<&Recipe>, request: &ShaderRequest) -> Result<Report> {
        self.run(|context| shader::write(context, recipe, request))
    }

    /// Writes a scene that runs in an engine: textures, meshes, materials, a camera and a light.
    ///
    /// In a folder that it has written before, it replaces its own files, and keeps any that the user has
    /// added or changed.
    ///
    /// # Errors
    /// If the recipe or the request is unusable, or a file cannot be written.
    #[cfg(feature = "shaders")]
    pub fn export(&self, recipe: &Recipe, request: &ExportRequest) -> Result<Report> {
        self.run(|context| export::write(context, recipe, request))
    }

    /// Turns a flow map or a vector field into another format, or another engine's.
    ///
    /// # Errors
    /// If `input` cannot be read as vectors, or `output` cannot hold them.
    pub fn convert(
        &self,
        input: impl AsRef<Path>,
        output: impl AsRef<Path>,
        request: &Conversion,
    ) -> Result<Report> {
        self.run(|context| convert::convert(context, input.as_ref(), output.as_ref(), request))
    }

    /// Writes a flow map of arrows, which show a wrong sign in an engine at a glance.
    ///
    /// `size` has one or two numbers for a map, three for a volume, or none for the format's
    /// default.
    ///
    /// # Errors
    /// If the size is unusable, or `output` cannot be written.
    pub fn calibrate(
        &self,
        output: impl AsRef<Path>,
        size: &[u32],
        encoding: &Encoding,
    ) -> Result<Report> {
        self.run(|context| convert::calibrate(context, output.as_ref(), size, encoding))
    }

    /// Measures a flow map or a vector field, made here or not.
    ///
    /// `recipe` names the scene that it is for. That is read at the map's size, and adds
    /// [`Measures::scene`].
    ///
    /// # Errors
    /// If a file cannot be read.
    pub fn inspect(
        &self,
        file: impl AsRef<Path>,
        decoding: &Decoding,
        recipe: Option<&Path>,
    ) -> Result<Inspection> {
        inspect::inspect(
            &Context::new(&self.hooks, (self.sink)()),
            file.as_ref(),
            decoding,
            recipe,
        )
    }

    fn run(&self, work: impl FnOnce(&Context) -> Result<()>) -> Result<Report> {
        let context = Context::new(&self.hooks, (self.sink)());
        context.check_cancelled()?;
        work(&context)?;
        Ok(context.into_report())
    }
}
