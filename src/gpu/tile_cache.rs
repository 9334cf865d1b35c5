//! The tables of a field's latest grid launches, kept on the device.

use std::sync::{Arc, Mutex};

use super::binding::Binding;

/// A box, ready for any launch.
#[derive(Debug)]
pub(super) struct Uploaded {
    pub piece: usize,
    pub samples: usize,
    pub workgroups: [u32; 3],
    pub bindings: [Binding; 3],
}

/// The boxes of a field's latest jobs, newest last, so that a run of frames tabulates and uploads
/// nothing.
#[derive(Clone, Debug, Default)]
pub(super) struct KeptTiles(pub Arc<Mutex<Vec<Kept>>>);

impl KeptTiles {
    /// Only the copies of one field share their tables.
    pub(super) fn is_shared_with(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

/// A job's key, and its boxes.
pub(super) type Kept = (Vec<u64>, Arc<[Uploaded]>);
