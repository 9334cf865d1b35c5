//! Motion under linear drag k, where an acceleration fades as e^(−kt).
//!
//! Its first and second integrals are t φ₁(−kt) and t² φ₂(−kt), with the φ-functions of exponential
//! integrators (Hochbruck and Ostermann, 2010).

use crate::particles::system::phi;

/// What an acceleration that starts at 1 adds in `time`: to the velocity, and to the position.
pub(super) fn drag_integrals(drag: f64, time: f64) -> (f64, f64) {
    (
        time * phi(1, drag * time),
        time * time * phi(2, drag * time),
    )
}
