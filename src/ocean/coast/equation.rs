//! The mild-slope equation at one frequency, as finite elements.
//!
//! Berkhoff's (1972) equation is ∇·(c cg ∇A) + k² c cg A = 0. This one is ∇·(∇φ / k) + k φ = 0, with
//! A = φ / √cg. It has the same rays and the same flux of energy along them, and one impedance
//! everywhere. So a steep slope, or a cell that is coarse for the shallows, sends back no false echo.
//!
//! The elements are bilinear, with the mass matrix that makes the phase fourth order (Numerov's).
//! Around the lattice lie perfectly matched discrete layers (Guddati and Lim, 2006).

use std::f64::consts::TAU;

use num_complex::Complex64;

use super::bed::{Bed, Ground};
use super::lattice::{Lattice, MARGIN};
use crate::math::Plane;
use crate::ocean::spectrum::{Dispersion, GRAVITY};

/// Each layer takes all of a wave whose wavenumber across it is this many times the open sea's.
const ABSORBED: [f64; 6] = [6.0, 2.5, 1.1, 0.6, 0.25, 0.08];
pub(super) const LAYERS: usize = ABSORBED.len();
/// The shallowest water counts as deep enough for a wave to span this many cells.
const MIN_CELLS_IN_SHALLOWS: f64 = 5.0;

/// What an element couples two of its corners by. The indices are their steps apart along x and y.
pub(super) type Element = [[Complex64; 2]; 2];
/// What a node is coupled to each of the nine around it by, in rows.
pub(super) type Stencil = [Complex64; 9];

pub(super) struct Equation<'a> {
    pub lattice: &'a Lattice,
    pub bed: &'a Bed,
    /// In the open sea, in rad/m.
    pub open_wavenumber: f64,
    /// Over the grid.
    media: Plane<Medium>,
}

/// How the waves run in a cell.
#[derive(Clone, Copy, Default)]
struct Medium {
    /// In rad/m. Its imaginary part damps them.
    wavenumber: Complex64,
    /// From φ to a control point of the height's spline.
    amplification: f64,
}

/// An element's side along one axis: its stiffness and its mass, between a node and itself and then the
/// next.
#[derive(Clone, Copy)]
struct Side {
    stiffness: [Complex64; 2],
    mass: [Complex64; 2],
}

impl Side {
    fn new(length: Complex64, coupling: f64) -> Self {
        Self {
            stiffness: [length.inv(), -length.inv()],
            mass: [length * (0.5 - coupling), length * coupling],
        }
    }
}

impl<'a> Equation<'a> {
    /// `omega` is in rad/s.
    pub(super) fn new(
        lattice: &'a Lattice,
        bed: &'a Bed,
        damping: &Plane<f64>,
        omega: f64,
    ) -> Self {
        let open = Dispersion {
            depth: bed.open_depth,
        };
        let open_wavenumber = open.wavenumber(omega);
        let open_speed = open.group_speed(open_wavenumber);
        let cell = lattice.cell.max_element();
        let highest = TAU / (MIN_CELLS_IN_SHALLOWS * cell);
        let shallowest = (omega * omega / (GRAVITY * highest)).atanh() / highest;
        let cells = bed.cells();
        let medium = |x: usize, y: usize| {
            let under = cells[(x, y)];
            let local = Dispersion {
                depth: shallowest.max(under.depth.into()),
            };
            let wavenumber = local.wavenumber(omega);
            let shoaling = (open_speed / local.group_speed(wavenumber)).sqrt();
            // This is the spline's response in any direction, to fourth order.
            let response = (2.0 + (wavenumber * mean_cell(lattice)).cos()) / 3.0;
            Medium {
                wavenumber: wavenumber * Complex64::new(1.0, damping[(x, y)]),
                amplification: shoaling / response,
            }
        };
        Self {
            lattice,
            bed,
            open_wavenumber,
            media: cells.like(medium),
        }
    }

    /// `None` on land and in walls. The cell's first corner is this node of the lattice.
    fn medium(&self, x: isize, y: isize) -> Option<Medium> {
        let is_water = self.bed.cell(x, y).ground == Ground::Water;
        is_water.then(|| self.media.get(x - MARGIN as isize, y - MARGIN as isize))
    }

    pub(super) fn wavenumber(&self, [x, y]: [isize; 2]) -> Option<Complex64> {
        self.medium(x, y).map(|medium| medium.wavenumber)
    }

    /// From φ to a control point of the height's spline, at a node.
    pub(super) fn amplification(&self, x: isize, y: isize) -> f64 {
        let around =
            [(-1, -1), (0, -1), (-1, 0), (0, 0)].map(|(dx, dy)| self.medium(x + dx, y + dy));
        let sum: f64 = around
            .iter()
            .flatten()
            .map(|medium| medium.amplification)
            .sum();
        sum / around.iter().flatten().count().max(1) as f64
    }

    /// The side of the cell at `index` along `axis`. Past the lattice, it is a layer's.
    fn side(&self, axis: usize, index: isize) -> Side {
        let beyond = (-1 - index).max(index - (self.lattice.size[axis] as isize - 1));
        match usize::try_from(beyond) {
            // A length that is partly real damps evanescent waves too.
            Ok(layer) => {
                let length = 2.0 / (ABSORBED[layer] * self.open_wavenumber);
                Side::new(Complex64::from_polar(length, 75f64.to_radians()), 0.25)
            }
            Err(_) => Side::new(self.lattice.cell[axis].into(), 1.0 / 12.0),
        }
    }

    /// One inside the lattice, in water of this wavenumber.
    pub(super) fn element(&self, wavenumber: Complex64) -> Element {
        self.element_between([self.side(0, 0), self.side(1, 0)], wavenumber)
    }

    fn element_between(&self, [across, down]: [Side; 2], k: Complex64) -> Element {
        // Dividing by the element's own impedance keeps that the same on the lattice too.
        let impedance = k * (1.0 - (k * mean_cell(self.lattice)).powi(2) / 6.0).sqrt();
        [0, 1].map(|x| {
            [0, 1].map(|y| {
                let stiffness =
                    across.stiffness[x] * down.mass[y] + across.mass[x] * down.stiffness[y];
                (stiffness - k * k * across.mass[x] * down.mass[y]) / impedance
            })
        })
    }

    /// The row of the matrix for a node, which may lie in the layers.
    pub(super) fn stencil(&self, node: [isize; 2]) -> Stencil {
        let mut stencil = [Complex64::ZERO; 9];
        for corner in [[0, 0], [1, 0], [0, 1], [1, 1]] {
            let cell = [node[0] - corner[0], node[1] - corner[1]];
            let Some(wavenumber) = self
                .wavenumber(cell)
                .filter(|_| has_cell(self.lattice, cell))
            else {
                continue;
            };
            let sides = [self.side(0, cell[0]), self.side(1, cell[1])];
            let mut element = self.element_between(sides, wavenumber);
            // From the node toward the cell's other corners.
            let toward = corner.map(|part| 1 - 2 * part);
            for axis in 0..2 {
                let mut outward = [0; 2];
                outward[axis] = -toward[axis];
                let admittance = Complex64::I * self.admittance(cell, outward);
                let mass = sides[1 - axis].mass;
                element[0][0] -= admittance * mass[0];
                element[axis][1 - axis] -= admittance * mass[1];
            }
            for (x, y) in [(0, 0), (1, 0), (0, 1), (1, 1)] {
                let place = 4 + x * toward[0] + 3 * y * toward[1];
                stencil[place as usize] += element[x as usize][y as usize];
            }
        }
        stencil
    }

    /// Of the face of a cell of water, if it is a shore. A slanting shore is a staircase, which is
    /// longer than itself, so each face counts by the cosine of its angle to the true one.
    fn admittance(&self, cell: [isize; 2], outward: [isize; 2]) -> f64 {
        let beyond = self
            .bed
            .cell(cell[0] + outward[0], cell[1] + outward[1])
            .ground;
        if beyond == Ground::Water {
            return 0.0;
        }
        let mut normal = glam::DVec2::ZERO;
        for step in 0..25 {
            let step = [step % 5 - 2, step / 5 - 2];
            let offset = glam::DVec2::from(
                [0, 1].map(|axis| step[axis] as f64 - 0.5 * outward[axis] as f64),
            );
            if self.medium(cell[0] + step[0], cell[1] + step[1]).is_none() {
                normal += offset * (-offset.length_squared() / 2.0).exp();
            }
        }
        let square_on = glam::DVec2::from(outward.map(|part| part as f64));
        let cosine = normal.normalize_or(square_on).dot(square_on).abs();
        self.bed.admittance(beyond) * cosine
    }
}

/// A slanting shore is a staircase, which sends back some 4% of a wave. Damping in the last cells of water
/// lessens that. It is a share of the wavenumber, for each cell over the grid.
pub(super) fn damping(bed: &Bed) -> Plane<f64> {
    const REACH: isize = 4;
    const AT_THE_SHORE: f64 = 0.25;
    let cells = bed.cells();
    cells.like(|x, y| {
        let from_land = cells.distance_within((x, y), REACH, |cell| cell.ground == Ground::Land);
        AT_THE_SHORE * (1.0 - from_land / REACH as f64)
    })
}

fn mean_cell(lattice: &Lattice) -> f64 {
    (lattice.cell.length_squared() / 2.0).sqrt()
}

/// Whether the lattice or its layers hold the cell whose first corner is this node.
pub(super) fn has_cell(lattice: &Lattice, cell: [isize; 2]) -> bool {
    let layers = LAYERS as isize;
    (0..2).all(|axis| (-layers..lattice.size[axis] as isize - 1 + layers).contains(&cell[axis]))
}

/// From a node to each place of its [`Stencil`].
pub(super) fn neighbours([x, y]: [isize; 2]) -> impl Iterator<Item = [isize; 2]> {
    (0..9).map(move |place| [x + place % 3 - 1, y + place / 3 - 1])
}
