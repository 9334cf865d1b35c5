//! The command line: arguments and messages. It is public only for the binary and the benchmarks.

mod advice;
mod args;
mod backend;
mod bake;
mod bench;
mod claims;
mod convert;
mod demo;
mod flow;
mod inspect;
mod mesh;
mod noise;
mod ocean;
mod output;
mod particles;
mod plot;
mod report;
mod shader;
mod starter;
mod verify;
#[cfg(feature = "view")]
mod view;

use std::io::{ErrorKind, Write};
use std::process::ExitCode;

use args::Command;
use clap::Parser;

pub use crate::proof::{Case, Workload, cases};
use crate::{Error, Result};

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    let show_panic = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if !crate::error::IS_CONTAINED.get() {
            show_panic(panic);
        }
    }));
    // It is refused where the signal is already ignored, as under nohup, and that choice stands.
    let _ = ctrlc::try_set_handler(|| quit(130, "interrupted; unfinished files were discarded"));
    match run(Command::parse()) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            tell(format_args!("error: {error}"));
            ExitCode::from(if matches!(error, Error::Input { .. }) { 2 } else { 1 })
        }
    }
}

/// Gives whether every check that it made passed.
fn run(command: Command) -> Result<bool> {
    match command {
        Command::Noise(args) => noise::run(&args)?,
        Command::Flow(args) => flow::run(&args)?,
        Command::Ocean(args) => ocean::run(&args)?,
        Command::Particles(args) => particles::run(&args)?,
        #[cfg(feature = "view")]
        Command::View(args) => view::run(args)?,
        Command::New { kind, output } => starter::new(kind, output)?,
        Command::Schema => say(crate::recipe::schema()),
        Command::Completions { shell } => starter::completions(shell),
        Command::Demo { dir } => demo::run(&dir)?,
        Command::Inspect(args) => inspect::run(&args)?,
        Command::Convert(args) => convert::convert(&args)?,
        Command::Calibrate(args) => convert::calibrate(&args)?,
        Command::Shader(args) => shader::run(&args)?,
        Command::Devices(format) => verify::devices(format)?,
        Command::Verify(format) => return verify::run(format),
        Command::Bench(args) => return bench::run(&args),
    }
    Ok(true)
}

/// A line of the answer. A reader that has closed the pipe is no failure.
fn say(line: impl std::fmt::Display) {
    match writeln!(std::io::stdout(), "{line}") {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            quit(1, format_args!("error: cannot write the answer: {error}"))
        }
        _ => {}
    }
}

/// Ends the process from any thread.
fn quit(status: i32, message: impl std::fmt::Display) -> ! {
    crate::formats::staged::abandon_all();
    tell(message);
    std::process::exit(status)
}

/// A message about the work.
fn tell(line: impl std::fmt::Display) {
    let _ = writeln!(std::io::stderr(), "{line}");
}

/// A progress bar of `len` parts. It draws only on a terminal, and clears itself when dropped.
fn progress(what: &'static str, len: u64) -> indicatif::ProgressBar {
    let template = if len > 1 { "{msg} [{bar:40}] {percent}%, {eta} left" } else { "{msg} {spinner} {elapsed}" };
    let style = indicatif::ProgressStyle::with_template(template).expect("a valid template").progress_chars("=> ");
    let bar = indicatif::ProgressBar::new(len)
        .with_style(style)
        .with_message(what)
        .with_finish(indicatif::ProgressFinish::AndClear);
    bar.enable_steady_tick(std::time::Duration::from_millis(120));
    bar
}

/// Shows that `work` is under way.
fn busy<T>(what: &'static str, work: impl FnOnce() -> T) -> T {
    let _bar = progress(what, 1);
    work()
}
