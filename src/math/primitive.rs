//! Round and square shapes, in 2D and 3D. The WGSL twin is `shaders/lib/shapes.wgsl`.

use glam::{DVec2, DVec3};

/// How one shape meets another. Shapes that only touch do not overlap.
///
/// ```
/// use eddyline::glam::dvec2;
/// use eddyline::math::{Circle, Overlap, Rect};
///
/// let (ball, floor) = (
///     Circle::new([0.0, 0.75], 1.0),
///     Rect::new([-5.0, -1.0], [5.0, 0.0]),
/// );
/// assert_eq!(ball.penetration(&floor), Some(dvec2(0.0, 0.25)));
/// ```
pub trait Overlap<Other> {
    /// [`DVec2`] or [`DVec3`].
    type Vector;

    /// The shortest move that takes this shape out of `other`, or `None` if it is already out. Of
    /// equally short moves, it takes the one along the first axis, and the positive way.
    fn penetration(&self, other: &Other) -> Option<Self::Vector>;

    /// Whether they share more than a boundary.
    fn overlaps(&self, other: &Other) -> bool {
        self.penetration(other).is_some()
    }
}

/// A box around zero that is inflated by `radius`. Every shape here is one, and so is the Minkowski
/// sum of any two, whose nearest boundary point is their penetration.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Rounded {
    pub half: DVec3,
    pub radius: f64,
}

impl Rounded {
    /// The Minkowski sum.
    pub(crate) fn plus(self, other: Self) -> Self {
        Self {
            half: self.half + other.half,
            radius: self.radius + other.radius,
        }
    }

    /// The signed distance of the point at `offset` from the centre, and the way out.
    pub(crate) fn gap(self, offset: DVec3) -> (f64, DVec3) {
        let past = offset.abs() - self.half;
        let sides = DVec3::select(offset.cmplt(DVec3::ZERO), -DVec3::ONE, DVec3::ONE);
        let outside = past.max(DVec3::ZERO);
        match outside.length() {
            0.0 => (
                past.max_element() - self.radius,
                sides * DVec3::AXES[past.max_position()],
            ),
            length => (length - self.radius, sides * outside / length),
        }
    }
}

macro_rules! shapes {
    ($vector:ty, $widen:expr, $(#[$round_doc:meta])* $round:ident, $(#[$square_doc:meta])* $square:ident) => {
        $(#[$round_doc])*
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub struct $round {
            /// Its centre.
            pub center: $vector,
            /// Its radius.
            pub radius: f64,
        }

        $(#[$square_doc])*
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub struct $square {
            /// Its lowest corner.
            pub min: $vector,
            /// Its highest corner.
            pub max: $vector,
        }

        impl $round {
            /// From its centre and its radius.
            pub fn new(center: impl Into<$vector>, radius: f64) -> Self {
                Self { center: center.into(), radius }
            }

            /// Its centre, and its form around that.
            pub(crate) fn rounded(&self) -> (DVec3, Rounded) {
                ($widen(self.center, 0.0), Rounded { half: $widen(<$vector>::ZERO, f64::INFINITY), radius: self.radius })
            }
        }

        impl $square {
            /// From its lowest and its highest corner.
            pub fn new(min: impl Into<$vector>, max: impl Into<$vector>) -> Self {
                Self { min: min.into(), max: max.into() }
            }

            /// Its centre, and its form around that.
            pub(crate) fn rounded(&self) -> (DVec3, Rounded) {
                let half = $widen((self.max - self.min) / 2.0, f64::INFINITY);
                ($widen(self.min.midpoint(self.max), 0.0), Rounded { half, radius: 0.0 })
            }
        }

        shapes!(@methods $vector, $widen, $round: $round, $square);
        shapes!(@methods $vector, $widen, $square: $round, $square);
    };
    (@methods $vector:ty, $widen:expr, $shape:ident: $($other:ident),+) => {
        impl $shape {
            /// The distance from `point` to its boundary, negative inside.
            pub fn signed_distance(&self, point: impl Into<$vector>) -> f64 {
                let (center, form) = self.rounded();
                form.gap($widen(point.into(), 0.0) - center).0
            }

            /// Whether `point` is inside it, or on its boundary.
            pub fn contains(&self, point: impl Into<$vector>) -> bool {
                self.signed_distance(point) <= 0.0
            }
        }

        $(impl Overlap<$other> for $shape {
            type Vector = $vector;

            fn penetration(&self, other: &$other) -> Option<$vector> {
                penetration(self.rounded(), other.rounded()).map(|push| <$vector>::from_slice(&push.to_array()))
            }
        })+
    };
}

fn penetration(
    (center, form): (DVec3, Rounded),
    (other_center, other): (DVec3, Rounded),
) -> Option<DVec3> {
    let (gap, out) = form.plus(other).gap(center - other_center);
    (gap < 0.0).then(|| -gap * out)
}

// A flat shape is a prism with no ends.
shapes!(
    DVec2,
    DVec2::extend,
    /// A disc.
    Circle,
    /// A rectangle along the axes.
    Rect
);
shapes!(
    DVec3,
    |vector: DVec3, _| vector,
    /// A ball.
    Sphere,
    /// A box along the axes.
    #[doc(alias = "Box")]
    Box3
);
