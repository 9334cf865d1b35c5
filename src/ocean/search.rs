//! The search for the water above a ground point p.
//!
//! It rests at the q with q + D(q) = p, which Newton's method finds. A step that misses by more
//! than the last is halved. Where the Jacobian all but vanishes, the step is the plain q ← p −
//! D(q).

pub(super) const MAX_ITERATIONS: u32 = 24;
/// Below this Jacobian, Newton's step is not trusted.
pub(super) const FLAT_JACOBIAN: f64 = 0.01;

/// The lengths that steer the search, in metres.
#[derive(Clone, Copy)]
pub(crate) struct Search {
    /// No step of the search is longer than this.
    pub longest_step: f64,
    /// Once it misses by less, one last step squares the error away.
    pub close_enough: f64,
}
