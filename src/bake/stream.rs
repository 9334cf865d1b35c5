//! The way from the kernels to one output's files.
//!
//! Frames arrive in bands of rows, so that no large one is ever whole in memory. Each output on the
//! disk has threads of its own, which encode and write while the kernels go on. One in memory
//! starts no thread, as a browser has none.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;

use serde_json::json;

use super::job::Job;
use super::packed::PackedFile;
use super::timeline::Timeline;
use crate::formats::packing::Packing;
use crate::formats::sink::Sink;
use crate::formats::staged::failed;
use crate::formats::{atlas, extension, npy};
use crate::parallel::locked;
use crate::{Error, Field, Result, check};

/// Frames of up to this many samples are encoded several at once, on up to this many threads.
const MAX_SMALL_FRAME: usize = 1 << 20;
const MAX_THREADS: usize = 8;

type Band = Arc<Field>;

/// How frames are shared among files.
#[derive(Clone, Copy, PartialEq)]
enum Layout {
    /// One `.npy` for them all.
    Array,
    /// One image for them all.
    Flipbook,
    /// An image for each.
    Images,
}

/// Turns one output's bands into files.
struct Encoder {
    sink: Sink,
    path: PathBuf,
    packing: Packing,
    timeline: Timeline,
    /// Of one frame.
    shape: Vec<usize>,
    layout: Layout,
}

pub(super) struct Stream<'a> {
    job: &'a Job<'a>,
    target: Target<'a>,
}

enum Target<'a> {
    Whole(Output),
    /// One channel of a file that other streams share.
    Channel(&'a Mutex<PackedFile>, usize),
}

/// The files of one path in a request.
pub(super) struct Output {
    encoder: Arc<Encoder>,
    mode: Mode,
}

enum Mode {
    /// The number of the next file, and its bands so far.
    Inline {
        file: usize,
        bands: Vec<Band>,
    },
    Threaded(Writers),
}

impl<'a> Stream<'a> {
    /// For frames of `shape`.
    pub(super) fn new(
        job: &'a Job<'a>,
        path: &Path,
        packing: &Packing,
        timeline: Timeline,
        shape: &[usize],
    ) -> Result<Self> {
        let target = match job.packed_file(path) {
            Some(file) => Target::Channel(file, locked(file).open(job, packing, timeline, shape)?),
            None => Target::Whole(Output::new(job, path, packing, timeline, shape)?),
        };
        Ok(Self { job, target })
    }

    /// Takes the next rows: a whole frame, or a band of one.
    pub(super) fn push(&mut self, band: impl Into<Band>) -> Result<()> {
        match &mut self.target {
            Target::Whole(output) => output.push(band.into()),
            Target::Channel(file, index) => locked(file).push(*index, &band.into()),
        }
    }

    /// Waits for the files.
    pub(super) fn finish(self) -> Result<()> {
        match self.target {
            Target::Whole(output) => output.finish(self.job),
            Target::Channel(file, index) => locked(file).finish(self.job, index),
        }
    }
}

impl Output {
    pub(super) fn new(
        job: &Job,
        path: &Path,
        packing: &Packing,
        timeline: Timeline,
        shape: &[usize],
    ) -> Result<Self> {
        let layout = match extension(path).as_str() {
            "npy" => Layout::Array,
            _ if job.request.atlas => Layout::Flipbook,
            _ => Layout::Images,
        };
        let sink = job.context.sink.clone();
        let encoder = Arc::new(Encoder {
            sink,
            path: path.to_owned(),
            packing: packing.clone(),
            timeline,
            shape: shape.to_vec(),
            layout,
        });
        if layout != Layout::Array {
            packing.encoding.check(path, packing.contents(shape))?;
            let fits = layout == Layout::Images
                || (shape.len() == 2 && encoder.samples_per_file() <= 1 << 28);
            check::that(
                fits,
                "request.atlas",
                "takes 2D frames, of up to 2^28 texels in all",
            )?;
            job.check_frames(path, encoder.files())?;
            let [columns, rows] = if layout == Layout::Flipbook {
                flipbook_layout(timeline)
            } else {
                [1, 1]
            };
            job.warn_if_too_wide(path, &[rows * shape[0], columns * shape[1]]);
        }
        let mode = if encoder.sink.is_in_memory() {
            Mode::Inline {
                file: 0,
                bands: Vec::new(),
            }
        } else {
            Mode::Threaded(Writers::start(&encoder)?)
        };
        Ok(Self { encoder, mode })
    }

    pub(super) fn push(&mut self, band: Band) -> Result<()> {
        match &mut self.mode {
            Mode::Threaded(writers) => writers.send(band),
            Mode::Inline { file, bands } => {
                bands.push(band);
                // A file of all the frames is written at the finish.
                let samples = || bands.iter().map(|band| band.samples().len()).sum::<usize>();
                if self.encoder.layout == Layout::Images
                    && samples() == self.encoder.samples_per_file()
                {
                    self.encoder.write(*file, &mut bands.drain(..))?;
                    *file += 1;
                }
                Ok(())
            }
        }
    }

    pub(super) fn finish(self, job: &Job) -> Result<()> {
        match self.mode {
            Mode::Threaded(mut writers) => writers.join()?,
            Mode::Inline { .. } if self.encoder.layout == Layout::Images => {}
            Mode::Inline { bands, .. } => self.encoder.write(0, &mut bands.into_iter())?,
        }
        job.wrote_frames(&self.encoder.path, self.encoder.files());
        Ok(())
    }
}

impl Encoder {
    /// The frames that each have a file.
    fn files(&self) -> Timeline {
        Timeline {
            frames: self
                .timeline
                .frames
                .filter(|_| self.layout == Layout::Images),
            ..self.timeline
        }
    }

    fn samples_per_file(&self) -> usize {
        self.shape.iter().product::<usize>() * (self.timeline.len() / self.files().len())
    }

    /// Writes file number `file` from all of its bands.
    fn write(&self, file: usize, bands: &mut dyn Iterator<Item = Band>) -> Result<()> {
        let Self {
            sink,
            path,
            timeline,
            shape,
            ..
        } = self;
        let mut packing = self.packing.clone();
        match self.layout {
            Layout::Array => {
                let shape: Vec<_> = timeline.frames.iter().chain(shape).copied().collect();
                npy::write_bands(sink, path, &shape, bands)
            }
            Layout::Flipbook => {
                let frames = timeline.len();
                let [columns, rows] = flipbook_layout(*timeline);
                let pages = Field::joined(&[frames, shape[0], shape[1]], bands)?;
                packing.details["time"] = json!(timeline.start);
                packing.details["flipbook"] = json!({
                    "frames": frames,
                    "fps": timeline.fps,
                    "columns": columns,
                    "rows": rows,
                });
                packing.write(sink, path, &atlas::laid_out(&pages, [columns, rows]))
            }
            Layout::Images => {
                packing.details["time"] = json!(timeline.time(file));
                packing.write_bands(sink, &timeline.frame_path(path, file), shape, bands)
            }
        }
    }
}

/// The columns and rows of frames.
fn flipbook_layout(timeline: Timeline) -> [usize; 2] {
    let columns = (timeline.len() as f64).sqrt().ceil() as usize;
    [columns, timeline.len().div_ceil(columns)]
}

/// One output's threads.
struct Writers {
    sender: Option<SyncSender<Band>>,
    threads: Vec<JoinHandle<Result<()>>>,
}

/// What the threads take their work from.
struct Queue {
    next_file: usize,
    bands: Receiver<Band>,
}

impl Writers {
    fn start(encoder: &Arc<Encoder>) -> Result<Self> {
        let is_small = encoder.samples_per_file() <= MAX_SMALL_FRAME;
        let count = if is_small {
            rayon::current_num_threads()
                .min(encoder.files().len())
                .min(MAX_THREADS)
        } else {
            1
        };
        let (sender, bands) = sync_channel(1);
        let queue = Arc::new(Mutex::new(Queue {
            next_file: 0,
            bands,
        }));
        let spawn = |(encoder, queue): (Arc<Encoder>, Arc<Mutex<Queue>>)| {
            std::thread::Builder::new().spawn(move || {
                // Hanging up stops the kernels as soon as one writer fails.
                let hang_up = |_: &Error| {
                    queue
                        .lock()
                        .iter_mut()
                        .for_each(|queue| queue.bands = sync_channel(0).1)
                };
                write_files(&encoder, &queue).inspect_err(hang_up)
            })
        };
        let threads = std::iter::repeat_n((encoder.clone(), queue), count)
            .map(spawn)
            .collect::<Result<_, _>>();
        let threads =
            threads.map_err(|error| Error::Resources(format!("cannot start threads: {error}")))?;
        Ok(Self {
            sender: Some(sender),
            threads,
        })
    }

    fn send(&mut self, band: Band) -> Result<()> {
        let is_sent = self
            .sender
            .as_ref()
            .is_some_and(|sender| sender.send(band).is_ok());
        if is_sent { Ok(()) } else { self.join() }
    }

    fn join(&mut self) -> Result<()> {
        self.sender = None;
        let join = |thread: JoinHandle<_>| {
            thread
                .join()
                .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        };
        self.threads.drain(..).map(join).fold(Ok(()), Result::and)
    }
}

/// A bake that fails waits for its writers to take away their unfinished files.
impl Drop for Writers {
    fn drop(&mut self) {
        drop(self.join());
    }
}

/// Writes one file after another, until the bands end.
fn write_files(encoder: &Encoder, queue: &Mutex<Queue>) -> Result<()> {
    loop {
        let mut queue = queue
            .lock()
            .map_err(|cause| failed(&encoder.path, cause.to_string().into()))?;
        let Ok(first) = queue.bands.recv() else {
            return Ok(());
        };
        let file = queue.next_file;
        queue.next_file += 1;
        if encoder.layout != Layout::Images {
            return encoder.write(file, &mut std::iter::once(first).chain(&queue.bands));
        }
        let mut left = encoder.samples_per_file() - first.samples().len();
        // With the whole frame in hand, another thread may take the next.
        let queue = (left > 0).then_some(queue);
        let rest = std::iter::from_fn(|| {
            let band = queue.as_ref().filter(|_| left > 0)?.bands.recv().ok()?;
            left -= band.samples().len();
            Some(band)
        });
        encoder.write(file, &mut std::iter::once(first).chain(rest))?;
    }
}
