//! A basin's pressure equation, and the velocity that its solution gives.

use glam::Vec2;

use super::Basin;
use crate::flow::solver::System;
use crate::math::{Plane, SIDES};

impl Basin {
    /// The wanted velocity through a side of `cell`, outward.
    #[inline(always)]
    pub(super) fn outward(wanted: &Plane<Vec2>, cell: (usize, usize), side: (isize, isize)) -> f64 {
        f64::from(
            (wanted[cell] + wanted.beside(cell, side)).dot(Vec2::new(side.0 as f32, side.1 as f32)),
        ) / 2.0
    }

    /// `supply` is what wells up in each cell, in m²/s.
    pub(super) fn system(&self, wanted: &Plane<Vec2>, supply: Plane<f64>) -> System {
        let [mut east, mut south] = [(1, 0), (0, 1)].map(|side| {
            let width = self.spacing((side.1, side.0));
            let spacing = self.spacing(side);
            wanted.like_rows(|y, links: &mut [f32]| {
                for (link, &share) in links.iter_mut().zip(self.shares(y, side)) {
                    *link = (f64::from(share) * width / spacing) as f32;
                }
            })
        });
        let mut ground = wanted.zeros::<f32>();
        for (cell, side) in wanted.border() {
            // The pressure is zero on an open border, half a cell from the centre.
            ground[cell] += 2.0 * (self.opening(cell, side) / self.spacing(side)) as f32;
            match side {
                (1, 0) => east[cell] = 0.0,
                (0, 1) => south[cell] = 0.0,
                _ => {}
            }
        }
        // A closed body's pressure is free by a constant. Its rates balance, so nothing flows
        // through a pin.
        for body in self.bodies.iter().filter(|body| !body.is_open) {
            ground[body.pin] = 1.0;
        }
        let mut rhs = supply;
        rhs.update_rows(|y, rhs| {
            let is_still = |step| {
                wanted
                    .row_beside(y, step)
                    .iter()
                    .all(|&velocity| velocity == Vec2::ZERO)
            };
            if [-1, 0, 1].into_iter().all(is_still) {
                return;
            }
            for (x, rhs) in rhs.iter_mut().enumerate() {
                let mut outflow = 0.0;
                for side in SIDES {
                    outflow += self.opening((x, y), side) * Self::outward(wanted, (x, y), side);
                }
                *rhs -= outflow;
            }
        });
        System {
            width: wanted.width,
            east: east.texels,
            south: south.texels,
            ground: ground.texels,
            rhs: rhs.texels,
            guess: None,
        }
    }

    /// The velocity at the centres of the water's cells, from that through their faces.
    pub(super) fn velocity(&self, wanted: &Plane<Vec2>, pressure: &[f64]) -> Plane<Vec2> {
        wanted.like_rows(|y, row: &mut [Vec2]| {
            for (x, velocity) in row
                .iter_mut()
                .enumerate()
                .filter(|(x, _)| self.water[(*x, y)])
            {
                velocity.x = self.along(wanted, pressure, (x, y), (1, 0));
                velocity.y = self.along(wanted, pressure, (x, y), (0, 1));
            }
        })
    }

    /// The velocity through a side of `cell`, outward.
    #[inline(always)]
    fn through(
        &self,
        wanted: &Plane<Vec2>,
        pressure: &[f64],
        cell: (usize, usize),
        side: (isize, isize),
    ) -> f64 {
        let at = |(x, y): (usize, usize)| pressure[y * wanted.width + x];
        let beyond = wanted.neighbour(cell, side).map_or(-at(cell), at);
        Self::outward(wanted, cell, side) - (beyond - at(cell)) / self.spacing(side)
    }

    /// The velocity toward `ahead` at the centre of `cell`.
    #[inline(always)]
    fn along(
        &self,
        wanted: &Plane<Vec2>,
        pressure: &[f64],
        cell: (usize, usize),
        ahead: (isize, isize),
    ) -> f32 {
        let behind = (-ahead.0, -ahead.1);
        let front = self.opening(cell, ahead);
        let back = self.opening(cell, behind);
        let flux = front * self.through(wanted, pressure, cell, ahead)
            - back * self.through(wanted, pressure, cell, behind);
        let mean = (flux / (front + back).max(1e-30)) as f32;
        if front > 0.0 && back > 0.0 {
            return mean;
        }
        // A wall square across the cell stops the water; one that slants lets it slide past.
        let facing = self
            .distance
            .gradient(cell)
            .normalize_or_zero()
            .dot(Vec2::new(ahead.0 as f32, ahead.1 as f32));
        mean * (1.0 - facing.powi(4) / 2.0)
    }
}
