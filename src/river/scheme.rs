//! The constants of the numerical scheme. `shaders/kernels/river.wgsl` has the same.

/// In m/s².
pub(super) const GRAVITY: f64 = 9.81;
/// Water shallower than this, in metres, does not move.
pub(super) const DRY: f64 = 1e-5;
/// The bed's height in solids and outside the grid. No water rises so far, so a wall needs no case
/// of its own.
pub(super) const WALL: f32 = 1e9;

/// How much of a limited slope is added to an upwind value, along its own axis and across it. A half
/// is second order, which forward Euler steps of this length do not bear.
pub(super) const SLOPE_ALONG: f64 = 0.3;
pub(super) const SLOPE_ACROSS: f64 = 0.4;

/// Explicit advection makes short waves grow in a current, above all those that run across it. So a
/// face feels the surface as it will be a little later: by this many steps for each cell that the
/// current passes in a step, along the face's axis and across it. A steady surface is not changed.
pub(super) const LEAD_ALONG: f64 = 0.45;
pub(super) const LEAD_ACROSS: f64 = 1.55;

/// Steps a second for each cell that the current, and a wave, cross in a second. Their sum is the
/// inverse of the time step. With the numbers above, they let noise die away at Froude numbers up to 3.
pub(super) const CURRENT_MARGIN: f64 = 1.4;
pub(super) const WAVE_MARGIN: f64 = 1.08;

/// How much of the gap to the level outside an edge makes up in a step.
pub(super) const LEVEL_PULL: f64 = 0.1;

/// The foam that is born when water is squeezed by its own volume, as in a jump or against a rock.
pub(super) const FOAM_FROM_SQUEEZE: f64 = 1.6;
/// The foam that is born each second in a chute, where the flow is supercritical.
pub(super) const FOAM_FROM_CHUTE: f64 = 0.1;
/// Water takes in air from about 1 m/s, and does so fully at 2 m/s. These are their squares.
pub(super) const FOAM_SPEEDS_SQUARED: [f64; 2] = [1.0, 4.0];
/// Foam also loses this much each second, so that it ends and does not linger as denormal numbers.
pub(super) const FOAM_LOSS: f64 = 1e-5;
