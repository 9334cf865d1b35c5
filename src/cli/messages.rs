//! What the commands print: answers, messages and progress bars.

use std::cell::RefCell;
use std::fmt::Display;
use std::io::{ErrorKind, Write};
use std::path::Path;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::Error;
use crate::bake::{Baker, Event};

/// The library's name for each setting that has a flag.
const FLAGS: [(&str, &str); 33] = [
    ("decoding.engine", "--from-engine"),
    ("decoding.slices", "--slices"),
    ("encoding.deep", "--bits"),
    ("encoding.engine", "--engine"),
    ("encoding.flip", "--flip-x, --flip-y or --flip-z"),
    ("encoding.flip[0]", "--flip-x"),
    ("encoding.flip[1]", "--flip-y"),
    ("encoding.flip[2]", "--flip-z"),
    ("encoding.format", "--format"),
    ("encoding.mipmaps", "--mipmaps"),
    ("encoding.signed", "--signed or --biased"),
    ("request.atlas", "--atlas"),
    ("request.backend", "--backend"),
    ("request.engine", "--engine"),
    ("request.folder", "--output"),
    ("request.fps", "--fps"),
    ("request.frame_range", "--frame-range"),
    ("request.frames", "--frames"),
    ("request.maps", "--map"),
    ("request.max_speed", "--max-speed"),
    ("request.mesh", "--mesh"),
    ("request.outputs", "--output"),
    ("request.parts", "--only"),
    ("request.plugin", "--plugin"),
    ("request.points", "--points"),
    ("request.prefix", "--prefix"),
    ("request.previews", "--preview"),
    ("request.recipe", "--recipe"),
    ("request.region", "--region"),
    ("request.size", "--size"),
    ("request.time", "--time"),
    ("request.triangles", "--triangles"),
    ("request.vat", "--vat"),
];

/// A line of the answer. A reader that has closed the pipe is no failure.
pub(super) fn say(line: impl Display) {
    match writeln!(std::io::stdout(), "{line}") {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            quit(1, format_args!("error: cannot write the answer: {error}"))
        }
        _ => {}
    }
}

/// A message about the work.
pub(super) fn tell(line: impl Display) {
    let _ = writeln!(std::io::stderr(), "{line}");
}

pub(super) fn wrote(path: &Path) {
    tell(format_args!("wrote {}", path.display()));
}

/// Ends the process from any thread.
pub(super) fn quit(status: i32, message: impl Display) -> ! {
    crate::formats::staged::abandon_all();
    tell(message);
    std::process::exit(status)
}

/// Prints an error in the terms of the command line.
pub(super) fn fail(mut error: Error) {
    if let Error::Input { key, problem, .. } = &mut error {
        *problem = with_flags(problem);
        if let Some((_, flag)) = FLAGS.iter().find(|(name, _)| name == key) {
            *key = (*flag).to_owned();
        }
    }
    tell(format_args!("error: {error}"));
}

/// Replaces each setting that the library names in backticks by its flag.
fn with_flags(text: &str) -> String {
    FLAGS.iter().fold(text.to_owned(), |text, (name, flag)| {
        text.replace(&format!("`{name}`"), flag)
    })
}

/// A baker that writes files, and shows its progress and messages as they come.
pub(super) fn baker() -> Baker<'static> {
    let shown = RefCell::new(None);
    Baker::to_files().on_event(move |event| {
        let mut bar = shown.borrow_mut();
        match *event {
            Event::Progress { stage, done, total } if done < total => {
                bar.get_or_insert_with(|| progress(stage, total))
                    .set_position(done);
                return;
            }
            _ => *bar = None,
        }
        match event {
            Event::Progress { .. } => {}
            Event::Message(message) => tell(with_flags(&message.to_string())),
            Event::Wrote { first, last } if first == last => wrote(first),
            Event::Wrote { first, last } => tell(format_args!(
                "wrote {} to {}",
                first.display(),
                last.display()
            )),
        }
    })
}

/// A progress bar of `len` parts. It draws only on a terminal, and clears itself when dropped.
pub(super) fn progress(what: &'static str, len: u64) -> ProgressBar {
    let template = if len > 1 {
        "{msg} [{bar:40}] {percent}%, {eta} left"
    } else {
        "{msg} {spinner} {elapsed}"
    };
    let style = ProgressStyle::with_template(template)
        .expect("a valid template")
        .progress_chars("=> ");
    let bar = ProgressBar::new(len)
        .with_style(style)
        .with_message(what)
        .with_finish(ProgressFinish::AndClear);
    bar.enable_steady_tick(std::time::Duration::from_millis(120));
    bar
}

/// Shows that `work` is under way.
pub(super) fn busy<T>(what: &'static str, work: impl FnOnce() -> T) -> T {
    let _bar = progress(what, 1);
    work()
}
