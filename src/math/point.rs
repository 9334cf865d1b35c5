//! The vector types that curves take.

use glam::{DVec2, DVec3, Vec2, Vec3};

/// [`Vec2`], [`Vec3`], [`DVec2`] or [`DVec3`], or an array of two or three floats. The arithmetic
/// is in `f64` whichever it is.
pub trait Point: sealed::Embedded {}

mod sealed {
    pub trait Embedded: Copy {
        const DIMENSIONS: usize;
        fn widen(self) -> glam::DVec3;
        fn narrow(wide: glam::DVec3) -> Self;
    }
}

macro_rules! point {
    ($kind:ty, $dimensions:literal, $widen:expr, $narrow:expr) => {
        impl Point for $kind {}

        impl sealed::Embedded for $kind {
            const DIMENSIONS: usize = $dimensions;

            fn widen(self) -> DVec3 {
                $widen(self)
            }

            fn narrow(wide: DVec3) -> Self {
                $narrow(wide)
            }
        }
    };
}

point!(
    Vec2,
    2,
    |it: Vec2| it.as_dvec2().extend(0.0),
    |wide: DVec3| wide.truncate().as_vec2()
);
point!(Vec3, 3, |it: Vec3| it.as_dvec3(), |wide: DVec3| wide
    .as_vec3());
point!(DVec2, 2, |it: DVec2| it.extend(0.0), DVec3::truncate);
point!(DVec3, 3, std::convert::identity, std::convert::identity);

point!([f32; 2], 2, |it| Vec2::from(it).widen(), |wide| {
    Vec2::narrow(wide).into()
});
point!([f32; 3], 3, |it| Vec3::from(it).widen(), |wide| {
    Vec3::narrow(wide).into()
});
point!([f64; 2], 2, |it| DVec2::from(it).widen(), |wide| {
    DVec2::narrow(wide).into()
});
point!([f64; 3], 3, DVec3::from, <[f64; 3]>::from);
