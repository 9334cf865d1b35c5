//! `NAME.png.json`: what the numbers in the file beside it mean.

use std::io::{BufRead, ErrorKind};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::sink::{Sink, Staged};
use super::{Engine, Resolver, extension, unreadable};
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
    pub flipbook: Option<Flipbook>,
    pub time: Option<f64>,
    /// The heights of the bottom and the top of a 2D flow's layer, in metres.
    pub layer: Option<[f64; 2]>,
    pub convention: Convention,
    size: Option<Vec<usize>>,
    checksum: Option<String>,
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

#[derive(Clone, Copy, Deserialize, Serialize)]
pub(crate) struct Flipbook {
    pub frames: usize,
    pub fps: f64,
    pub columns: usize,
    pub rows: usize,
}

/// The way that each channel points, such as `-y (up)`.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Convention {
    r: String,
    g: String,
}

impl Sidecar {
    /// The signs of a flow map's red and green, if it gives them. They outlast any change to what its
    /// engine is known to expect.
    pub(super) fn signs(&self) -> Option<[f32; 2]> {
        let sign = |way: &str| match way.chars().next()? {
            '+' => Some(1.0),
            '-' => Some(-1.0),
            _ => None,
        };
        Some([sign(&self.convention.r)?, sign(&self.convention.g)?])
    }

    /// Refuses a `file` of these `bytes` and this many `texels` that it was not written for.
    pub(super) fn check_is_for(&self, file: &Path, bytes: &[u8], texels: usize) -> Result<()> {
        let size = self.size.as_ref().map(|size| {
            size.iter()
                .fold(1usize, |all, &side| all.saturating_mul(side))
        });
        let is_its_own = self
            .checksum
            .as_ref()
            .is_none_or(|sum| checksum(file, &mut { bytes }).is_ok_and(|own| own == *sum));
        check::that(
            is_its_own && size.is_none_or(|size| size == texels),
            &path_for(file).display().to_string(),
            format_args!(
                "was written for another file than {}. Bake that again, or delete this sidecar; or, if you only edited the file, delete the sidecar's `checksum` and `size`",
                file.display()
            ),
        )
    }
}

/// The CRC-32 of a file. That of a text leaves out what editors change: all but printing ASCII.
pub(super) fn checksum(file: &Path, bytes: &mut dyn BufRead) -> std::io::Result<String> {
    let is_text = extension(file) == "fga";
    let mut hasher = crc32fast::Hasher::new();
    loop {
        let chunk = bytes.fill_buf()?;
        let len = chunk.len();
        if len == 0 {
            return Ok(format!("crc32:{:08x}", hasher.finalize()));
        }
        if is_text {
            hasher.update(
                &chunk
                    .iter()
                    .copied()
                    .filter(u8::is_ascii_graphic)
                    .collect::<Vec<_>>(),
            );
        } else {
            hasher.update(chunk);
        }
        bytes.consume(len);
    }
}

/// Deletes the sidecar of a `file` that has been replaced by one with none.
pub(super) fn remove_stale(file: &Path) {
    let path = path_for(file);
    let bytes = path
        .is_file()
        .then(|| std::fs::read(&path).ok())
        .flatten()
        .unwrap_or_default();
    let is_ours = serde_json::from_slice::<Value>(&bytes).is_ok_and(|keys| {
        ["version", "kind", "color_space"]
            .iter()
            .all(|key| keys.get(key).is_some())
    });
    if is_ours {
        // One that stays is still found out, by its checksum.
        _ = std::fs::remove_file(path);
    }
}

pub(crate) fn path_for(file: &Path) -> PathBuf {
    let mut name = file.as_os_str().to_owned();
    name.push(".json");
    name.into()
}

/// Gives `file` its name, with a sidecar of `keys`.
pub(super) fn commit_with(sink: &Sink, file: Staged, mut keys: Value) -> Result<()> {
    keys["version"] = VERSION.into();
    keys["checksum"] = file.read_back(|bytes| checksum(file.path(), bytes))?.into();
    let sidecar = sink.stage(&path_for(file.path()), |writer| {
        Ok(serde_json::to_writer_pretty(writer, &keys)?)
    })?;
    // The sidecar comes first, so that no kill leaves the file without one.
    sink.commit([sidecar, file])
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
