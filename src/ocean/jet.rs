//! A displacement with its derivatives, in `f64`.

use std::ops::{Add, AddAssign, Mul};

use glam::{DVec3, DVec4};

/// The displacement of one rest point, with y up, and its derivatives by x, z and time.
#[derive(Clone, Copy, Default)]
pub(super) struct Jet {
    pub displacement: DVec3,
    pub along_x: DVec3,
    pub along_z: DVec3,
    pub velocity: DVec3,
}

/// One number, and its derivatives by x, z and time.
pub(super) type ScalarJet = DVec4;

impl Jet {
    pub(super) fn from_parts([displacement, along_x, along_z, velocity]: [DVec3; 4]) -> Self {
        Self {
            displacement,
            along_x,
            along_z,
            velocity,
        }
    }

    pub(super) fn parts(self) -> [DVec3; 4] {
        [self.displacement, self.along_x, self.along_z, self.velocity]
    }

    /// Water that only rises and falls.
    pub(super) fn upright(height: ScalarJet) -> Self {
        Self::from_parts(height.to_array().map(|part| part * DVec3::Y))
    }

    pub(super) fn height(self) -> ScalarJet {
        self.parts().map(|part| part.y).into()
    }

    /// Perpendicular to the surface. Its y is the Jacobian.
    pub(super) fn across(&self) -> DVec3 {
        (DVec3::Z + self.along_z).cross(DVec3::X + self.along_x)
    }

    pub(super) fn normal(&self) -> DVec3 {
        self.across().normalize_or(DVec3::Y)
    }
}

impl Add for Jet {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let [own, other] = [self, other].map(Self::parts);
        Self::from_parts(std::array::from_fn(|part| own[part] + other[part]))
    }
}

impl AddAssign for Jet {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

/// By the product rule.
impl Mul<ScalarJet> for Jet {
    type Output = Self;

    fn mul(self, factor: ScalarJet) -> Self {
        Self {
            displacement: self.displacement * factor.x,
            along_x: self.along_x * factor.x + self.displacement * factor.y,
            along_z: self.along_z * factor.x + self.displacement * factor.z,
            velocity: self.velocity * factor.x + self.displacement * factor.w,
        }
    }
}
