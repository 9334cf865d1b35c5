//! Where a command's frames go. Each output has threads of its own, which encode and write while the
//! kernels go on, and takes a frame in bands, so that no large one is ever whole in memory.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;

use serde_json::json;

use super::bake::{Bake, Timeline, warn, wrote};
use super::tell;
use crate::formats::legend::Legend;
use crate::formats::staged::failed;
use crate::formats::{atlas, extension, npy};
use crate::{Error, Field, Result, check};

/// The side past which a texture fails under wgpu's default limits, and on many phones.
const TEXTURE_LIMIT: usize = 8192;
/// Frames up to this many samples are encoded several at once.
const SMALL_FRAME: usize = 1 << 20;

pub(super) struct Output {
    path: PathBuf,
    /// Whose frames each have a file.
    files: Timeline,
    sender: Option<SyncSender<Arc<Field>>>,
    writers: Vec<JoinHandle<Result<()>>>,
}

/// What an output's threads share.
struct Job {
    path: PathBuf,
    legend: Legend,
    timeline: Timeline,
    shape: Vec<usize>,
    /// The next frame's number, and the bands.
    source: Mutex<(usize, Receiver<Arc<Field>>)>,
}

impl Output {
    /// For frames of `shape`.
    pub(super) fn new(bake: &Bake, path: &Path, legend: &Legend, timeline: Timeline, shape: &[usize]) -> Result<Self> {
        let (is_array, samples) = (extension(path) == "npy", shape.iter().product::<usize>());
        let is_book = bake.args.atlas && !is_array;
        let files = if is_array || is_book { Timeline { frames: None, ..timeline } } else { timeline };
        if !is_array {
            legend.encoding.check(path, legend.contents(shape))?;
            let fits = !is_book || (shape.len() == 2 && samples * timeline.len() <= 1 << 28);
            check::that(fits, "--atlas", "takes 2D frames, of up to 2^28 texels in all")?;
            bake.check_frames(path, files)?;
            let layout = if is_book { book_layout(timeline) } else { [1, 1] };
            warn_if_too_wide(path, &[layout[1] * shape[0], layout[0] * shape[1]]);
        }
        let (write, threads): (fn(&Job) -> Result<()>, _) = match (is_array, is_book) {
            (true, _) => (Job::write_array, 1),
            (_, true) => (Job::write_book, 1),
            _ => (
                Job::write_images,
                if samples <= SMALL_FRAME { rayon::current_num_threads().min(files.len()).min(8) } else { 1 },
            ),
        };
        let (sender, receiver) = sync_channel(1);
        let job = Arc::new(Job {
            path: path.to_owned(),
            legend: legend.clone(),
            timeline,
            shape: shape.to_vec(),
            source: Mutex::new((0, receiver)),
        });
        let spawn = |job: Arc<Job>| std::thread::Builder::new().spawn(move || write(&job).inspect_err(|_| job.close()));
        let writers = std::iter::repeat_n(job, threads).map(spawn).collect::<Result<_, _>>();
        let writers = writers.map_err(|error| Error::Resources(format!("cannot start threads: {error}")))?;
        Ok(Self { path: path.to_owned(), files, sender: Some(sender), writers })
    }

    /// Takes the next rows: a whole frame, or a band of one.
    pub(super) fn push(&mut self, band: impl Into<Arc<Field>>) -> Result<()> {
        if self.sender.as_ref().is_some_and(|sender| sender.send(band.into()).is_ok()) { Ok(()) } else { self.join() }
    }

    /// Waits for the files.
    pub(super) fn finish(mut self) -> Result<()> {
        self.join().map(|()| wrote_frames(&self.path, self.files))
    }

    fn join(&mut self) -> Result<()> {
        self.sender = None;
        let join = |writer: JoinHandle<_>| writer.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        self.writers.drain(..).map(join).fold(Ok(()), Result::and)
    }
}

/// A command that fails waits for its writers to take away their unfinished files.
impl Drop for Output {
    fn drop(&mut self) {
        drop(self.join());
    }
}

impl Job {
    /// Hangs up, so that the kernels stop as soon as one writer fails.
    fn close(&self) {
        self.source.lock().iter_mut().for_each(|source| source.1 = sync_channel(0).1);
    }

    fn lock(&self) -> Result<std::sync::MutexGuard<'_, (usize, Receiver<Arc<Field>>)>> {
        self.source.lock().map_err(|cause| failed(&self.path, cause.to_string().into()))
    }

    fn write_array(&self) -> Result<()> {
        let shape: Vec<_> = self.timeline.frames.iter().chain(&self.shape).copied().collect();
        npy::write_bands(&self.path, &shape, self.lock()?.1.iter())
    }

    fn write_book(&self) -> Result<()> {
        let (Timeline { start, fps, .. }, frames, [columns, rows]) =
            (self.timeline, self.timeline.len(), book_layout(self.timeline));
        let pages = Field::joined(&[frames, self.shape[0], self.shape[1]], self.lock()?.1.iter())?;
        let mut legend = self.legend.clone();
        legend.details["time"] = json!(start);
        legend.details["flipbook"] = json!({ "frames": frames, "fps": fps, "columns": columns, "rows": rows });
        legend.write(&self.path, &atlas::laid_out(&pages, [columns, rows]))
    }

    fn write_images(&self) -> Result<()> {
        let (mut legend, samples) = (self.legend.clone(), self.shape.iter().product::<usize>());
        loop {
            let mut source = self.lock()?;
            let Ok(first) = source.1.recv() else { return Ok(()) };
            let (frame, mut left) = (source.0, samples - first.samples().len());
            source.0 += 1;
            // With the whole frame in hand, another thread may take the next.
            let source = (left > 0).then_some(source);
            let rest = std::iter::from_fn(|| {
                source.as_ref().filter(|_| left > 0)?.1.recv().ok().inspect(|band| left -= band.samples().len())
            });
            legend.details["time"] = json!(self.timeline.time(frame));
            legend.write_bands(
                &frame_path(&self.path, self.timeline, frame),
                &self.shape,
                std::iter::once(first).chain(rest),
            )?;
        }
    }
}

fn book_layout(timeline: Timeline) -> [usize; 2] {
    let columns = (timeline.len() as f64).sqrt().ceil() as usize;
    [columns, timeline.len().div_ceil(columns)]
}

/// A file of its own for each frame of a sequence.
pub(super) fn frame_path(path: &Path, timeline: Timeline, frame: usize) -> PathBuf {
    if timeline.frames.is_some() {
        with_suffix(path, &format!("_{:04}", timeline.first + frame))
    } else {
        path.to_owned()
    }
}

pub(super) fn wrote_frames(path: &Path, timeline: Timeline) {
    match [0, timeline.len() - 1].map(|frame| frame_path(path, timeline, frame)) {
        [first, last] if first == last => wrote(&first),
        [first, last] => tell(format_args!("wrote {} to {}", first.display(), last.display())),
    }
}

/// `sea_0001.png` for `sea.png`.
pub(super) fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.file_stem().unwrap_or_default().to_owned();
    name.extend([suffix.as_ref(), ".".as_ref(), path.extension().unwrap_or_default()]);
    path.with_file_name(name)
}

pub(super) fn warn_if_too_wide(path: &Path, shape: &[usize]) {
    if let Some(side) = shape.iter().find(|&&side| side > TEXTURE_LIMIT) {
        warn(format_args!("{} has a side of {side} texels; many devices load at most {TEXTURE_LIMIT}", path.display()));
    }
}
