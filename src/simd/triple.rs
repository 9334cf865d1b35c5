//! Three-dimensional vectors, a lane each.

use std::ops::{Add, Mul, Sub};

use fearless_simd::prelude::*;
use glam::{DVec3, Vec3, Vec3A, Vec4};

use super::{Batch, F, Lanes, splat};
use crate::math::Rounded;

/// A native mask for [`F`].
pub(crate) type Mask<S> = <S as Simd>::mask32s;

#[derive(Clone, Copy)]
pub(crate) struct Triple<S: Simd>(pub [F<S>; 3]);

impl<S: Simd> Triple<S> {
    #[inline(always)]
    pub(crate) fn splat(simd: S, value: Vec3) -> Self {
        Self([
            splat(simd, value.x),
            splat(simd, value.y),
            splat(simd, value.z),
        ])
    }

    #[inline(always)]
    pub(crate) fn zero(simd: S) -> Self {
        Self::splat(simd, Vec3::ZERO)
    }

    #[inline(always)]
    pub(crate) fn get(simd: S, lanes: &[Lanes], at: usize) -> Self {
        Self([
            lanes[0].get(simd, at),
            lanes[1].get(simd, at),
            lanes[2].get(simd, at),
        ])
    }

    #[inline(always)]
    pub(crate) fn set(self, simd: S, lanes: &mut [Lanes], at: usize) {
        for axis in 0..3 {
            lanes[axis].set(simd, at, self.0[axis]);
        }
    }

    /// Where `points` are from `origin`.
    #[inline(always)]
    pub(crate) fn offset(simd: S, points: &Batch, at: usize, origin: DVec3) -> Self {
        let [x, y, z] = &points.axes;
        Self([
            x.minus(simd, at, origin.x),
            y.minus(simd, at, origin.y),
            z.minus(simd, at, origin.z),
        ])
    }

    #[inline(always)]
    pub(crate) fn dot(self, other: Self) -> F<S> {
        self.0[0].mul_add(
            other.0[0],
            self.0[1].mul_add(other.0[1], self.0[2] * other.0[2]),
        )
    }

    #[inline(always)]
    pub(crate) fn cross(self, other: Self) -> Self {
        let [a, b, c] = self.0;
        let [x, y, z] = other.0;
        Self([
            b.mul_sub(z, c * y),
            c.mul_sub(x, a * z),
            a.mul_sub(y, b * x),
        ])
    }

    #[inline(always)]
    pub(crate) fn length(self) -> F<S> {
        self.dot(self).sqrt()
    }

    /// The unit vector. Zero stays zero.
    #[inline(always)]
    pub(crate) fn normalize(self) -> Self {
        self * self.length().max(1e-18).recip()
    }

    /// `self` where `choice` holds, and elsewhere `otherwise`.
    #[inline(always)]
    pub(crate) fn when(self, choice: Mask<S>, otherwise: Self) -> Self {
        let [a, b, c] = self.0;
        let [x, y, z] = otherwise.0;
        Self([
            choice.select(a, x),
            choice.select(b, y),
            choice.select(c, z),
        ])
    }

    /// A value and its gradient that are looked up in a table, a lane at a time.
    #[inline(always)]
    pub(crate) fn gathered(self, simd: S, look_up: &dyn Fn(Vec3A) -> Vec4) -> (F<S>, Self) {
        let len = F::<S>::LEN;
        let mut lanes = [[0.0; MAX_LANES]; 4];
        for axis in 0..3 {
            self.0[axis].store_slice(&mut lanes[axis + 1][..len]);
        }
        gather(&mut lanes, len, look_up);
        let mut gradient = self;
        for axis in 0..3 {
            gradient.0[axis] = F::<S>::from_slice(simd, &lanes[axis + 1][..len]);
        }
        (F::<S>::from_slice(simd, &lanes[0][..len]), gradient)
    }

    /// [`Rounded::gap`], with `self` as the offset.
    #[inline(always)]
    pub(crate) fn gap_to(self, simd: S, form: Rounded) -> (F<S>, Self) {
        let [x, y, z] = self.0;
        let half = form.half.as_vec3();
        let past = [x.abs() - half.x, y.abs() - half.y, z.abs() - half.z];
        self.gap_past(simd, past, form.radius as f32)
    }

    /// The same, given how far `past` a box's faces it is on each axis.
    #[inline(always)]
    pub(crate) fn gap_past(self, simd: S, past: [F<S>; 3], radius: f32) -> (F<S>, Self) {
        let outside = Self([past[0].max(0.0), past[1].max(0.0), past[2].max(0.0)]);
        let deepest = past[0].max(past[1].max(past[2]));
        let side =
            Self::splat(simd, Vec3::Y).when(past[1].simd_ge(past[2]), Self::splat(simd, Vec3::Z));
        let face = Self::splat(simd, Vec3::X).when(past[0].simd_ge(deepest), side);
        let is_out = deepest.simd_gt(1e-18);
        let length = outside.length();
        let mut out = Self([
            outside.0[0] / length,
            outside.0[1] / length,
            outside.0[2] / length,
        ])
        .when(is_out, face);
        for axis in 0..3 {
            out.0[axis] = self.0[axis].simd_lt(0.0).select(-out.0[axis], out.0[axis]);
        }
        (is_out.select(length, deepest) - radius, out)
    }
}

/// In the widest vector.
const MAX_LANES: usize = 16;

/// Replaces the places in the last three rows by all four parts of what is found there.
#[inline(never)]
fn gather(lanes: &mut [[f32; MAX_LANES]; 4], len: usize, look_up: &dyn Fn(Vec3A) -> Vec4) {
    for lane in 0..len {
        let found = look_up(Vec3A::new(lanes[1][lane], lanes[2][lane], lanes[3][lane]));
        (0..4).for_each(|part| lanes[part][lane] = found[part]);
    }
}

impl<S: Simd> Add for Triple<S> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self([
            self.0[0] + other.0[0],
            self.0[1] + other.0[1],
            self.0[2] + other.0[2],
        ])
    }
}

impl<S: Simd> Sub for Triple<S> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self([
            self.0[0] - other.0[0],
            self.0[1] - other.0[1],
            self.0[2] - other.0[2],
        ])
    }
}

impl<S: Simd> Mul<F<S>> for Triple<S> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: F<S>) -> Self {
        Self([self.0[0] * factor, self.0[1] * factor, self.0[2] * factor])
    }
}
