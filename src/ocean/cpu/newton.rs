//! Newton's method for the water above one point, in `f32`. `ocean/query.rs` has the reasoning.

use glam::{Mat2, Vec2};

use crate::ocean::search::{FLAT_JACOBIAN, Search};

/// One point's search, named as in the reference.
#[derive(Clone, Copy)]
pub(super) struct NewtonState {
    pub offset: Vec2,
    pub step: Vec2,
    best_miss: f32,
    pub folded: bool,
}

impl NewtonState {
    pub(super) const START: Self = Self {
        offset: Vec2::ZERO,
        step: Vec2::ZERO,
        best_miss: f32::MAX,
        folded: false,
    };

    /// Takes in the horizontal displacement at `offset + step` and its two derivatives, and says
    /// whether to go on.
    pub(super) fn update(
        &mut self,
        search: Search,
        [displacement, along_x, along_z]: [Vec2; 3],
    ) -> bool {
        let miss = self.offset + self.step + displacement;
        let jacobian = Mat2::IDENTITY + Mat2::from_cols(along_x, along_z);
        self.folded |= jacobian.determinant() <= 0.0;
        if miss.length() >= self.best_miss {
            self.step /= 2.0;
            return true;
        }
        self.offset += self.step;
        (self.step, self.best_miss) = if jacobian.determinant() > FLAT_JACOBIAN as f32 {
            (
                -(jacobian.inverse() * miss).clamp_length_max(search.longest_step as f32),
                miss.length(),
            )
        } else {
            (-miss, f32::MAX)
        };
        let is_close = miss.length() < search.close_enough as f32;
        if is_close {
            self.offset += self.step;
        }
        !is_close
    }
}
