//! The command line: arguments and messages. It is public only for the binary and the benchmarks.

mod args;
mod bake;
mod bench;
mod demo;
mod inspect;
mod messages;

mod starter;
mod verify;
#[cfg(feature = "view")]
mod view;

use std::process::ExitCode;

use args::Command;
use clap::Parser;
use messages::{fail, quit, say};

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
            let status = if matches!(error, Error::Input { .. }) {
                2
            } else {
                1
            };
            fail(error);
            ExitCode::from(status)
        }
    }
}

/// Gives whether every check that it made passed.
fn run(command: Command) -> Result<bool> {
    match command {
        Command::Noise(args) => bake::noise(args)?,
        Command::Flow(args) => bake::flow(args)?,
        Command::River(args) => bake::river(args)?,
        Command::Ocean(args) => bake::ocean(args)?,
        Command::Particles(args) => bake::particles(&args)?,
        #[cfg(feature = "view")]
        Command::View(args) => view::run(args)?,
        Command::New { kind, output } => starter::new(kind, output)?,
        Command::Schema => say(starter::SCHEMA.trim_end()),
        Command::Completions { shell } => starter::completions(shell),
        Command::Demo { dir } => demo::run(&dir)?,
        Command::Inspect(args) => inspect::run(&args)?,
        Command::Convert(args) => bake::convert(&args)?,
        Command::Calibrate(args) => bake::calibrate(&args)?,
        Command::Shader(args) => bake::shader(args)?,
        Command::Export(args) => bake::export(args)?,
        Command::Devices(format) => verify::devices(format)?,
        Command::Verify(format) => return verify::run(format),
        Command::Bench(args) => return bench::run(&args),
    }
    Ok(true)
}
