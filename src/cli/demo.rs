//! `eddyline demo`

use std::ffi::OsString;
use std::path::Path;

use clap::Parser;

use super::args::Command;
use super::messages::tell;
use crate::formats::sink::Sink;
use crate::formats::staged::failed;
use crate::{Error, Result};

macro_rules! examples {
    ($($name:literal),+) => {
        [$(($name, include_bytes!(concat!("../../examples/recipes/", $name)) as &[u8])),+]
    };
}

const FILES: [(&str, &[u8]); 26] = examples!(
    "bounce.toml",
    "caustics.toml",
    "classic-sea.toml",
    "clouds.toml",
    "coast.toml",
    "combed-bay.toml",
    "cumulus.toml",
    "headland.toml",
    "looping-smoke.toml",
    "mountain.toml",
    "open-sea.toml",
    "river.toml",
    "smoke.toml",
    "spray.toml",
    "straits.toml",
    "swamp.toml",
    "terrain.toml",
    "tornado.toml",
    "wind.toml",
    "combed-bay-stroke.png",
    "danish-straits.png",
    "headland-bay.png",
    "mountain-river.png",
    "swamp-land.png",
    "canal.obj",
    "valley.raw"
);

/// A word with a dot in it is a file in the demo's folder.
const COMMANDS: [&str; 9] = [
    "river mountain.toml -o mountain.png -o mountain.glb --preview mountain-preview.png",
    "ocean headland.toml -o headland.png --preview headland-preview.png",
    "flow swamp.toml -o swamp.png --preview swamp-preview.png --preview swamp.gif",
    "flow straits.toml -o straits.png --preview straits-preview.png",
    "ocean open-sea.toml --size 96 -o sea.glb --preview sea-preview.png",
    "noise terrain.toml -o terrain.png --bits 16 --preview terrain-preview.png",
    "flow wind.toml -o wind.ktx2 -o wind.fga --preview wind-preview.png",
    "particles smoke.toml -o smoke.ply --preview smoke-preview.png",
    "particles river.toml --time 40 -o leaves.npy --preview \
     leaves-preview.png --preview leaves.gif",
];

pub(super) fn run(folder: &Path) -> Result<()> {
    std::fs::create_dir_all(folder).map_err(|cause| failed(folder, cause.into()))?;
    for (name, bytes) in FILES {
        // A recipe that is already there may hold the user's changes, so it is kept, and baked.
        if !folder.join(name).exists() {
            Sink::disk().write_bytes(&folder.join(name), bytes)?;
        }
    }
    let folder = if folder.as_os_str().as_encoded_bytes().starts_with(b"-") {
        &Path::new(".").join(folder)
    } else {
        folder
    };
    for command in COMMANDS {
        tell(format_args!("\neddyline {command}"));
        let word = |word: &str| {
            if word.contains('.') {
                folder.join(word).into()
            } else {
                OsString::from(word)
            }
        };
        let words = ["eddyline"].into_iter().chain(command.split(' ')).map(word);
        super::run(Command::try_parse_from(words).map_err(|error| Error::input("demo", error))?)?;
    }
    let [swamp, leaves, recipe] = ["swamp.gif", "leaves.gif", "swamp.toml"]
        .map(|name| folder.join(name).display().to_string());
    tell(format_args!(
        "\nOpen {swamp} and {leaves}, then the files that end in -preview.png."
    ));
    tell(format_args!(
        "Each recipe there is yours to change. To watch one while you edit \
         it: eddyline view {recipe}"
    ));
    Ok(())
}
