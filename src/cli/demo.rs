//! `eddyline demo`

use std::ffi::OsString;
use std::io::Write;
use std::path::Path;

use clap::Parser;

use super::args::Command;
use super::tell;
use crate::formats::staged::{Staged, failed};
use crate::{Error, Result};

macro_rules! examples {
    ($($name:literal),+) => {
        [$(($name, include_bytes!(concat!("../../examples/recipes/", $name)) as &[u8])),+]
    };
}

const FILES: [(&str, &[u8]); 12] = examples!(
    "clouds.toml",
    "coast.toml",
    "straits.toml",
    "river.toml",
    "swamp.toml",
    "classic-sea.toml",
    "open-sea.toml",
    "smoke.toml",
    "bounce.toml",
    "spray.toml",
    "danish-straits.png",
    "swamp-land.png"
);

/// A word with a dot in it is a file in the demo's folder.
const COMMANDS: [&str; 10] = [
    "noise clouds.toml -o clouds.png --preview clouds-preview.png",
    "flow coast.toml -o coast.png --preview coast-preview.png",
    "flow straits.toml -o straits.png --preview straits-preview.png",
    "flow river.toml -o river.png --preview river-preview.png --preview river.gif",
    "flow swamp.toml -o swamp.png --preview swamp-preview.png",
    "particles river.toml --time 40 -o leaves.npy --preview leaves-preview.png",
    "particles smoke.toml -o smoke.ply --preview smoke-preview.png",
    "ocean classic-sea.toml -o classic-sea.glb --preview classic-sea-preview.png",
    "ocean open-sea.toml -o open-sea.exr --preview open-sea-preview.png",
    "ocean --preview default-sea.gif",
];

pub(super) fn run(folder: &Path) -> Result<()> {
    std::fs::create_dir_all(folder).map_err(|cause| failed(folder, cause.into()))?;
    for (name, bytes) in FILES {
        // A recipe that is already there may hold the user's changes, so it is kept, and baked.
        if !folder.join(name).exists() {
            Staged::with(&folder.join(name), |writer| Ok(writer.write_all(bytes)?))?.commit()?;
        }
    }
    let folder =
        if folder.as_os_str().as_encoded_bytes().starts_with(b"-") { &Path::new(".").join(folder) } else { folder };
    for command in COMMANDS {
        tell(format_args!("\neddyline {command}"));
        let word = |word: &str| if word.contains('.') { folder.join(word).into() } else { OsString::from(word) };
        let words = ["eddyline"].into_iter().chain(command.split(' ')).map(word);
        super::run(Command::try_parse_from(words).map_err(|error| Error::input("demo", error))?)?;
    }
    tell(format_args!("\nOpen the previews in {}. Each recipe there is yours to change.", folder.display()));
    Ok(())
}
