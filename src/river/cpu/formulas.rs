//! The scheme on vectors. `../reference.rs` has the reasoning.

use crate::river::domain::Domain;
use crate::river::scheme::{
    DRY, FOAM_FROM_CHUTE, FOAM_FROM_SQUEEZE, FOAM_LOSS, GRAVITY, SLOPE_ALONG,
};
use crate::simd::*;

/// One step's numbers.
#[derive(Clone, Copy)]
pub(super) struct Coefficients {
    /// In seconds, and that over each side of a cell.
    pub dt: f32,
    pub ratio: [f32; 2],
    /// dt g n².
    pub friction: f32,
    pub has_sources: bool,
    pub current_rate: [f32; 2],
    pub wave_rate: f32,
    /// The factors of the two ways that foam is born, and of the two that it fades.
    pub foam_from_squeeze: f32,
    pub foam_from_chute: f32,
    pub foam_kept: f32,
    pub foam_lost: f32,
}

impl Coefficients {
    pub(super) fn new(domain: &Domain, dt: f64) -> Self {
        let foam = domain.setting.spec.foam;
        Self {
            dt: dt as f32,
            ratio: (dt / domain.cell).as_vec2().into(),
            friction: (dt * domain.friction()) as f32,
            has_sources: !domain.setting.spec.source.is_empty(),
            current_rate: domain.current_rate().as_vec2().into(),
            wave_rate: domain.wave_rate() as f32,
            foam_from_squeeze: (foam.amount * FOAM_FROM_SQUEEZE) as f32,
            foam_from_chute: (foam.amount * FOAM_FROM_CHUTE * dt) as f32,
            foam_kept: (-dt / foam.lifetime).exp() as f32,
            foam_lost: (FOAM_LOSS * dt) as f32,
        }
    }
}

/// The value between the middle two of `values`, from the side that `direction` comes from.
#[inline(always)]
pub(super) fn upwind<S: Simd>(_: S, values: [F<S>; 4], direction: F<S>, share: f64) -> F<S> {
    let is_forward = direction.simd_gt(0.0);
    let middle = values[2] - values[1];
    let outer = is_forward.select(values[1] - values[0], values[3] - values[2]);
    // Minmod is the median of the two slopes and zero.
    let slope = outer.min(middle).max(outer.max(middle).min(0.0)) * share as f32;
    is_forward.select(values[1] + slope, values[2] - slope)
}

/// How far the upwind surface is above both beds. `rise` is the second bed less the first.
#[inline(always)]
fn sill<S: Simd>(_: S, depths: [F<S>; 2], rise: F<S>, is_forward: Mask<S>) -> F<S> {
    let ascent = rise.max(0.0);
    is_forward.select(depths[0] - ascent, depths[1] + (rise - ascent))
}

#[inline(always)]
pub(super) fn flux<S: Simd>(simd: S, velocity: F<S>, depths: [F<S>; 4], rise: F<S>) -> F<S> {
    let depth = upwind(simd, depths, velocity, SLOPE_ALONG);
    let over_sill = sill(simd, [depths[1], depths[2]], rise, velocity.simd_gt(0.0));
    velocity * depth.min(over_sill + over_sill).max(0.0)
}

/// Two of Newton's steps, from a guess that takes a third of the exponent.
#[inline(always)]
pub(super) fn inverse_cube_root<S: Simd>(_: S, value: F<S>) -> F<S> {
    const GUESS: f32 = 0x54a2_328a as f32;
    let bits: F<S> = value.to_bits().bitcast::<S::i32s>().to_float();
    let mut root: F<S> = bits
        .mul_add(-1.0 / 3.0, GUESS)
        .to_int::<S::i32s>()
        .bitcast();
    let third = value * (-1.0 / 3.0);
    for _ in 0..2 {
        root = root * (third * root).mul_add(root * root, 4.0 / 3.0);
    }
    root
}

/// The two cells beside a face.
pub(super) struct Face<S: Simd> {
    /// Their new depths, and their coefficients of friction.
    pub depths: [F<S>; 2],
    pub frictions: [F<S>; 2],
    /// The second bed less the first.
    pub rise: F<S>,
}

impl<S: Simd> Face<S> {
    /// The velocity before friction. `advection` is times dt and the sum of the depths, and `old_rise` is
    /// the second old depth less the first.
    #[inline(always)]
    pub(super) fn free_velocity(
        &self,
        velocity: F<S>,
        advection: F<S>,
        old_rise: F<S>,
        lead: F<S>,
        ratio: f32,
    ) -> F<S> {
        let [first, second] = self.depths;
        let advected = velocity - advection / (first + second).max(DRY as f32);
        let rise = lead.mul_add(second - first - old_rise, second - first + self.rise);
        rise.mul_add(-GRAVITY as f32 * ratio, advected)
    }

    #[inline(always)]
    pub(super) fn with_friction(&self, simd: S, free: F<S>, sideways: F<S>) -> F<S> {
        /// Adding this and taking it away rounds a dying velocity to zero before it is denormal, and
        /// slow.
        const FLUSH: f32 = 1e-9;
        let is_forward = free.simd_gt(0.0);
        let speed = free.mul_add(free, sideways * sideways).sqrt();
        let friction = is_forward.select(self.frictions[0], self.frictions[1]);
        let velocity = free / (friction.mul_add(speed, 0.25).sqrt() + 0.5);
        let is_wet = sill(simd, self.depths, self.rise, is_forward).simd_gt(DRY as f32);
        is_wet.select(velocity + FLUSH - FLUSH, splat(simd, 0.0))
    }
}
