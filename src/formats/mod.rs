//! Reading and writing files. A file appears whole or not at all.

pub(crate) mod atlas;
pub(crate) mod claims;
mod dds;
mod encoding;
pub(crate) mod engine;
pub(crate) mod exr;
mod exr_layers;
mod fga;
pub(crate) mod flow_texture;

pub(crate) mod gif;
pub(crate) mod gltf;
mod gltf_document;
mod gltf_scene;
mod image_file;
mod ktx2;
pub(crate) mod level;
pub(crate) mod no_data;
pub(crate) mod npy;
pub(crate) mod obj;
pub(crate) mod packing;
mod picture;
mod pixels;

pub(crate) mod ply;
pub(crate) mod png;
pub(crate) mod raster;
mod raw;
pub(crate) mod resolver;
pub(crate) mod sidecar;
pub(crate) mod sink;
pub(crate) mod staged;
pub(crate) mod stored;
mod tiff;
mod vf;
mod volume;

use std::borrow::Cow;
use std::path::{Path, PathBuf};

pub use self::encoding::Encoding;
pub use self::engine::Engine;
pub use self::gltf::write_mesh_animation;
pub use self::level::read_mesh;
pub use self::npy::write_npy;
pub use self::packing::write_flow_map;
pub use self::pixels::PixelFormat;
pub use self::png::write_png;
pub use self::raster::{read_height_map, read_mask};
pub use self::resolver::{Disk, Resolver};
pub use self::stored::{Decoding, read_flow_map};
#[cfg(feature = "shaders")]
pub(crate) use self::volume::write_volume;
use crate::error::contained;
use crate::{Error, Result};

/// The engine that files with this extension are always for.
pub(crate) fn implied_engine(extension: &str) -> Option<Engine> {
    match extension {
        "fga" => Some(Engine::Unreal),
        "vf" => Some(Engine::Unity),
        _ => None,
    }
}

/// The extension, in lower case.
pub(crate) fn extension(path: &Path) -> String {
    path.extension()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase()
}

/// Turns a reader's failure into bad input that names the file.
pub(crate) fn unreadable<E: ToString>(path: &Path) -> impl Fn(E) -> Error {
    move |cause| Error::input(path.display(), cause)
}

/// The bytes of a file, or bad input that names it.
pub(crate) fn read_bytes<'a>(resolver: &'a dyn Resolver, path: &Path) -> Result<Cow<'a, [u8]>> {
    resolver.read(path).map_err(unreadable(path))
}

/// The same for a text in UTF-8.
pub(crate) fn read_text(resolver: &dyn Resolver, path: &Path) -> Result<String> {
    std::io::read_to_string(&read_bytes(resolver, path)?[..]).map_err(unreadable(path))
}

/// Runs a reader whose library may panic over a damaged file.
fn unless_damaged<T>(path: &Path, read: impl FnOnce() -> Result<T>) -> Result<T> {
    contained(read).map_err(|cause| unreadable(path)(format!("is damaged: {cause}")))?
}

/// A path that another file names. One that was written on Windows may have backslashes.
pub(crate) fn portable(path: &Path) -> PathBuf {
    path.to_string_lossy().replace('\\', "/").into()
}

/// Which of red, green, blue and alpha a recipe's `channel` names, if any.
fn color_channel(name: &str) -> Option<usize> {
    let is_named =
        |color: &&str| name.eq_ignore_ascii_case(color) || name.eq_ignore_ascii_case(&color[..1]);
    ["red", "green", "blue", "alpha"].iter().position(is_named)
}

/// Some of a file's own names, for a message.
fn listed<'a>(names: impl Iterator<Item = &'a str>) -> String {
    const MAX_LISTED: usize = 24;
    let names: std::collections::BTreeSet<_> = names.collect();
    let mut shown: Vec<_> = names
        .iter()
        .take(MAX_LISTED)
        .map(|name| format!("`{}`", name.escape_debug()))
        .collect();
    if names.len() > MAX_LISTED {
        shown.push(format!("and {} more", names.len() - MAX_LISTED));
    }
    if shown.is_empty() {
        "none".to_owned()
    } else {
        shown.join(", ")
    }
}
