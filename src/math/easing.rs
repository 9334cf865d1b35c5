//! Easing, and values that follow it. The WGSL twin is `shaders/lib/easing.wgsl`.

use glam::{DVec2, DVec3, DVec4, Vec2, Vec3, Vec4};

/// How progress from 0 to 1 is paced (Penner, 2002).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(
    feature = "files",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "kebab-case")
)]
#[cfg_attr(all(test, feature = "files"), derive(schemars::JsonSchema))]
#[non_exhaustive]
pub enum Easing {
    /// Evenly.
    #[default]
    Linear,
    /// From rest: t².
    InQuad,
    /// To rest: 1 − (1 − t)².
    OutQuad,
    /// From rest to rest, by two parabolas.
    InOutQuad,
    /// To rest, more gently: 1 − (1 − t)³.
    OutCubic,
    /// Past the end by a tenth, and back.
    OutBack,
}

impl Easing {
    /// The progress at `t`, which is clamped to [0, 1].
    pub fn at(self, t: f64) -> f64 {
        self.with_slope(t).0
    }

    /// The progress, and its derivative by `t`.
    pub(crate) fn with_slope(self, t: f64) -> (f64, f64) {
        /// Makes the overshoot 10%.
        const BACK: f64 = 1.70158;
        let t = t.clamp(0.0, 1.0);
        let left = 1.0 - t;
        match self {
            Self::Linear => (t, 1.0),
            Self::InQuad => (t * t, 2.0 * t),
            Self::OutQuad => (1.0 - left * left, 2.0 * left),
            Self::InOutQuad if t < 0.5 => (2.0 * t * t, 4.0 * t),
            Self::InOutQuad => (1.0 - 2.0 * left * left, 4.0 * left),
            Self::OutCubic => (1.0 - left.powi(3), 3.0 * left * left),
            Self::OutBack => (
                1.0 - left * left * (left - BACK * t),
                left * (3.0 * (BACK + 1.0) * left - 2.0 * BACK),
            ),
        }
    }
}

/// What a [`Tween`] can move: floats, glam's vectors, arrays, and any type of yours.
pub trait Blend: Copy {
    /// `self` at a `share` of 0, and exactly `other` at 1. The share may pass 1.
    #[must_use]
    fn blend(self, other: Self, share: f64) -> Self;
}

macro_rules! blend {
    ($scalar:ty: $($kind:ty),+) => {$(
        impl Blend for $kind {
            fn blend(self, other: Self, share: f64) -> Self {
                self * (1.0 - share as $scalar) + other * share as $scalar
            }
        }
    )+};
}

blend!(f32: f32, Vec2, Vec3, Vec4);
blend!(f64: f64, DVec2, DVec3, DVec4);

impl<T: Blend, const N: usize> Blend for [T; N] {
    fn blend(self, other: Self, share: f64) -> Self {
        std::array::from_fn(|index| self[index].blend(other[index], share))
    }
}

/// A value on its way to another.
///
/// ```
/// use eddyline::math::{Easing, Tween};
///
/// let mut size = Tween::new(1.0, 5.0, 2.0, Easing::InQuad);
/// size.update(1.0);
/// assert_eq!((size.value(), size.is_finished()), (2.0, false));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tween<T> {
    from: T,
    to: T,
    duration: f64,
    easing: Easing,
    elapsed: f64,
}

impl<T: Blend> Tween<T> {
    /// Takes `duration` seconds. With none, it is finished from the start.
    pub fn new(from: T, to: T, duration: f64, easing: Easing) -> Self {
        Self {
            from,
            to,
            duration,
            easing,
            elapsed: 0.0,
        }
    }

    /// Moves on by `seconds`, and gives the new value. A negative time counts as none.
    pub fn update(&mut self, seconds: f64) -> T {
        self.elapsed += seconds.max(0.0);
        self.value()
    }

    /// The value now.
    pub fn value(&self) -> T {
        if self.is_finished() {
            self.to
        } else {
            self.from
                .blend(self.to, self.easing.at(self.elapsed / self.duration))
        }
    }

    /// Whether it has arrived.
    pub fn is_finished(&self) -> bool {
        // Ten tenths of a second add up to a little under one.
        self.elapsed >= self.duration.max(0.0) * (1.0 - 1e-12)
    }
}
