//! Reading and writing files. A file appears whole or not at all.

mod exr;
#[cfg(feature = "cli")]
pub(crate) mod gif;
pub(crate) mod gltf;
pub(crate) mod npy;
#[cfg(feature = "cli")]
pub(crate) mod ply;
pub(crate) mod png;
pub(crate) mod raster;
pub(crate) mod staged;
pub(crate) mod texture;

use std::path::Path;

pub use self::gltf::{read_mesh, write_mesh_animation};
pub use self::npy::write_npy;
pub use self::raster::{read_flow_map, read_height_map, read_mask};
pub use self::texture::write_flow_map;
use crate::Error;

/// The extension, in lower case.
pub(crate) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// Turns a reader's failure into bad input that names the file.
pub(crate) fn unreadable<E: ToString>(path: &Path) -> impl Fn(E) -> Error {
    move |cause| Error::input(path.display(), cause)
}
