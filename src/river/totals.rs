//! Sums over all of a river's water.

use std::ops::Add;

use glam::IVec2;

use super::border::{Border, Side};
use super::reference::{BorderCell, border_flux, border_speed};
use super::sample::Cells;
use super::scheme::{DRY, GRAVITY};
use crate::math::Plane;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Totals {
    /// In m³.
    pub volume: f64,
    /// The integrals over that volume of the depth, of the speed and of its square.
    pub depth: f64,
    pub speed: f64,
    pub speed_squared: f64,
    /// The highest speed, in m/s.
    pub fastest: f64,
    pub wet_cells: f64,
    /// What enters from the sources and across the border, in m³/s.
    pub inflow: f64,
}

impl Totals {
    pub(super) fn of(cells: Cells) -> Self {
        let domain = cells.domain;
        let area = domain.cell.element_product();
        // Rows are added in order, so the threads change nothing.
        let rows = Plane::from_fn(1, domain.size.y as usize, false, |_, y| {
            let samples = (0..domain.size.x).map(|x| cells.at(IVec2::new(x, y as i32)));
            let wet = samples.filter(|sample| sample.depth > 0.0).map(|sample| {
                let depth = f64::from(sample.depth);
                let speed = f64::from(sample.velocity.length());
                let volume = depth * area;
                Self {
                    volume,
                    depth: volume * depth,
                    speed: volume * speed,
                    speed_squared: volume * speed * speed,
                    fastest: speed,
                    wet_cells: (depth > DRY).into(),
                    inflow: 0.0,
                }
            });
            wet.fold(Self::default(), Add::add)
        });
        let from_levels = domain
            .border_faces()
            .filter(|face| matches!(face.2, Border::Level { .. }))
            .map(|(side, cell, border)| (-outflow(cells, side, cell, border)).max(0.0));
        Self {
            inflow: domain.inflow + from_levels.sum::<f64>(),
            ..rows.texels.into_iter().fold(Self::default(), Add::add)
        }
    }

    /// The mean of `count` that have been added up.
    pub(super) fn over(self, count: f64) -> Self {
        Self {
            volume: self.volume / count,
            depth: self.depth / count,
            speed: self.speed / count,
            speed_squared: self.speed_squared / count,
            wet_cells: self.wet_cells / count,
            inflow: self.inflow / count,
            ..self
        }
    }

    /// The depth of the place where the average drop is, in metres.
    pub(super) fn typical_depth(&self) -> f64 {
        self.depth / self.volume.max(f64::MIN_POSITIVE)
    }

    /// Whether it moves no more than rounding makes it.
    pub(super) fn is_at_rest(&self) -> bool {
        self.fastest <= 1e-4 * (GRAVITY * self.typical_depth()).sqrt()
    }
}

impl Add for Totals {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            volume: self.volume + other.volume,
            depth: self.depth + other.depth,
            speed: self.speed + other.speed,
            speed_squared: self.speed_squared + other.speed_squared,
            fastest: self.fastest.max(other.fastest),
            wet_cells: self.wet_cells + other.wet_cells,
            inflow: self.inflow + other.inflow,
        }
    }
}

/// About what leaves by this `side` of a cell on the border, in m³/s.
pub(super) fn outflow(cells: Cells, side: Side, cell: IVec2, border: Border) -> f64 {
    let sample = cells.at(cell);
    let depth = sample.depth.into();
    let speed = sample.velocity.dot(side.outward().as_vec2()).into();
    let steady = BorderCell {
        depth,
        outer: speed,
        inner: speed,
    };
    let flux = border_flux(border, depth, border_speed(border, depth, steady));
    flux * cells.domain.cell[1 - side.axis()]
}
