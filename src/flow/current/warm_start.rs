//! The last solve's pressure, as the first guess of the next.

use super::Basin;
use crate::math::{Plane, SIDES};

impl Basin {
    /// A solution as the next solve takes it: NaN in the cells that had no equation.
    pub(super) fn kept_pressure(&self, texels: Vec<f64>) -> Plane<f64> {
        let Plane {
            width,
            height,
            wraps,
            ..
        } = self.water;
        let mut pressure = Plane {
            width,
            height,
            wraps,
            texels,
        };
        pressure.update_rows(|y, row| {
            for (x, value) in row.iter_mut().enumerate() {
                *value = if self.is_open((x, y)) {
                    *value
                } else {
                    f64::NAN
                };
            }
        });
        pressure
    }

    /// A first guess at this basin's pressure, from the one kept before the scene changed.
    pub(super) fn first_guess(&self, last: &Plane<f64>) -> Vec<f64> {
        let mut guess = last.like(|x, y| {
            if self.is_open((x, y)) {
                last[(x, y)]
            } else {
                0.0
            }
        });
        self.extrapolate(&mut guess);
        // A closed body's pressure is zero at its pin, which may have moved.
        let offsets: Vec<_> = self
            .bodies
            .iter()
            .map(|body| if body.is_open { 0.0 } else { guess[body.pin] })
            .collect();
        if offsets.iter().any(|&offset| offset != 0.0) {
            guess.update_rows(|y, row| {
                for (x, value) in row
                    .iter_mut()
                    .enumerate()
                    .filter(|(x, _)| self.is_open((*x, y)))
                {
                    *value -= offsets[self.body_of((x, y))];
                }
            });
        }
        guess.texels
    }

    /// Fills the cells that an obstacle has uncovered, from their edge inward. Zero there would be
    /// a cliff in the pressure, whose residual is larger than that of no guess at all.
    fn extrapolate(&self, guess: &mut Plane<f64>) {
        let uncovered: Vec<_> = guess.cells().filter(|&cell| guess[cell].is_nan()).collect();
        let joined = |cell| {
            let open_sides = SIDES
                .into_iter()
                .filter(move |&side| self.opening(cell, side) > 0.0);
            open_sides.filter_map(move |side| self.water.neighbour(cell, side))
        };
        let mut front = uncovered.clone();
        while !front.is_empty() {
            let mean_beside = |&cell: &(usize, usize)| {
                let known = joined(cell)
                    .map(|other| guess[other])
                    .filter(|value| !value.is_nan());
                let mean = known.clone().sum::<f64>() / known.count() as f64;
                (!mean.is_nan()).then_some((cell, mean))
            };
            let filled: Vec<_> = front.iter().filter_map(mean_beside).collect();
            filled.iter().for_each(|&(cell, mean)| guess[cell] = mean);
            front = filled
                .iter()
                .flat_map(|&(cell, _)| joined(cell))
                .filter(|&cell| guess[cell].is_nan())
                .collect();
            front.sort_unstable();
            front.dedup();
        }
        // What is left is water that is joined to none of the old.
        for cell in uncovered {
            guess[cell] = if guess[cell].is_nan() {
                0.0
            } else {
                guess[cell]
            };
        }
    }
}
