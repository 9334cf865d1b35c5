//! One particle, as the steps see it.

use glam::DVec3;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Body {
    pub position: DVec3,
    pub velocity: DVec3,
    pub status: Status,
}

/// What a particle is doing. The numbers are those of `shaders/kernels/birth.wgsl`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Status {
    #[default]
    Gone,
    Airborne,
    Grounded,
    Floating,
    /// Spray that lives only if the next query finds a breaking crest under it.
    PendingSpray,
}

impl Status {
    pub(super) fn from_code(code: u32) -> Self {
        [
            Self::Gone,
            Self::Airborne,
            Self::Grounded,
            Self::Floating,
            Self::PendingSpray,
        ][code.min(4) as usize]
    }
}
