//! `NAME.png.json`: what the numbers in the file beside it mean.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;

use super::sink::{Sink, Staged};
use super::{Engine, Resolver, unreadable};
use crate::{Result, check};

const VERSION: u64 = 1;

/// What a reader needs of it. Other keys are for people.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Sidecar {
    pub kind: Option<String>,
    pub max_speed: Option<f64>,
    pub engine: Option<Engine>,
    pub flip: [bool; 3],
    pub signed: Option<bool>,
    pub bounds: Option<Bounds>,
    pub tile: bool,
    pub atlas: Option<Atlas>,
}

#[derive(Deserialize)]
pub(super) struct Bounds {
    pub min: Vec<f64>,
    pub max: Vec<f64>,
}

#[derive(Deserialize)]
pub(super) struct Atlas {
    pub columns: usize,
    pub rows: usize,
}

pub(crate) fn path_for(file: &Path) -> PathBuf {
    let mut name = file.as_os_str().to_owned();
    name.push(".json");
    name.into()
}

pub(super) fn stage(sink: &Sink, file: &Path, mut keys: Value) -> Result<Staged> {
    keys["version"] = VERSION.into();
    sink.stage(&path_for(file), |writer| {
        Ok(serde_json::to_writer_pretty(writer, &keys)?)
    })
}

/// The sidecar beside `file`; empty if there is none.
pub(super) fn read(resolver: &dyn Resolver, file: &Path) -> Result<Sidecar> {
    let path = path_for(file);
    let bytes = match resolver.read(&path) {
        // The file's own name may be so long that no sidecar could have one.
        Err(error)
            if matches!(
                error.kind(),
                ErrorKind::NotFound | ErrorKind::InvalidFilename
            ) =>
        {
            return Ok(Sidecar::default());
        }
        bytes => bytes.map_err(unreadable(&path))?,
    };
    let text = str::from_utf8(&bytes).map_err(unreadable(&path))?;
    let keys: Value =
        serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(unreadable(&path))?;
    let name = path.display().to_string();
    check::that(
        keys["version"]
            .as_u64()
            .is_none_or(|version| version <= VERSION),
        &name,
        "was written by a newer eddyline",
    )?;
    let sidecar: Sidecar = serde_path_to_error::deserialize(keys).map_err(unreadable(&path))?;
    sidecar.max_speed.map_or(Ok(()), |speed| {
        check::within(&format!("{name}: max_speed"), speed, 1e-12..=1e12)
    })?;
    Ok(sidecar)
}
