//! The pressure solver: flexible conjugate gradients, preconditioned by aggregation multigrid with
//! a K-cycle (Notay, "An aggregation-based algebraic multigrid method", 2010).
//!
//! Cells merge only along strong links, so a coarse level never joins water across a wall, and the
//! count of iterations stays about the same on fjords, mazes and open sea of any size.

mod cpu;
#[cfg(feature = "any-wgpu")]
pub(crate) mod gpu;
mod hierarchy;
mod reference;
mod schedule;
#[cfg(test)]
mod tests;

use std::ops::Range;

use glam::{DVec2, DVec4};
use hierarchy::Hierarchy;
use rayon::prelude::*;

use crate::{Backend, Error, Result};

/// The residual's norm at which a solve ends, as a share of the right-hand side's.
const TOLERANCE: f64 = 1e-6;
const MAX_ITERATIONS: u32 = 200;

/// How a solve went.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Convergence {
    /// Iterations done.
    pub iterations: u32,
    /// The true residual's norm, measured in `f64`, as a share of the right-hand side's.
    pub residual: f64,
}

/// Σⱼ wᵢⱼ (pᵢ − pⱼ) + groundᵢ pᵢ = rhsᵢ, on a grid whose edges wrap. A link of zero is a wall.
pub(crate) struct System {
    pub width: usize,
    /// The link from each cell to the next along x.
    pub east: Vec<f32>,
    /// The link from each cell to the next along y.
    pub south: Vec<f32>,
    pub ground: Vec<f32>,
    pub rhs: Vec<f64>,
    /// A pressure to start from. The reference starts from zero all the same.
    pub guess: Option<Vec<f64>>,
}

impl System {
    fn len(&self) -> usize {
        self.rhs.len()
    }

    /// The four neighbours of the cell `index`, which is in column `x`, and the links to them.
    #[inline(always)]
    fn links(&self, index: usize, x: usize) -> [(usize, f32); 4] {
        let width = self.width;
        let len = self.len();
        let east = if x + 1 == width { index - x } else { index + 1 };
        let west = if x == 0 { index + width - 1 } else { index - 1 };
        let south = if index + width >= len {
            x
        } else {
            index + width
        };
        let north = if index < width {
            len - width + x
        } else {
            index - width
        };
        [
            (east, self.east[index]),
            (south, self.south[index]),
            (west, self.east[west]),
            (north, self.south[north]),
        ]
    }

    /// Row `index` of the matrix, times `pressure`.
    #[inline(always)]
    fn apply(&self, pressure: &[f64], index: usize, x: usize) -> f64 {
        let mut sum = f64::from(self.ground[index]) * pressure[index];
        for (other, link) in self.links(index, x) {
            sum += f64::from(link) * (pressure[index] - pressure[other]);
        }
        sum
    }

    /// The cells of row `y` and those of the rows after and before it.
    fn rows(&self, y: usize) -> [Range<usize>; 3] {
        let height = self.len() / self.width;
        [y, y + 1, y + height - 1]
            .map(|y| y % height * self.width)
            .map(|start| start..start + self.width)
    }

    /// The multiple of `guess` that is nearest the solution, in the matrix's own norm. It is never
    /// worse than zero, and it is exact when only the strength of the layers has changed.
    fn best_multiple(&self, guess: &[f64]) -> Vec<f64> {
        let of_row = |y: usize| {
            let [row, south, _] = self.rows(y);
            let here = &guess[row.clone()];
            let east = here[1..].iter().chain(&here[..1]);
            let mut sums = DVec2::ZERO;
            for (index, ((&own, &east), &south)) in
                row.zip(here.iter().zip(east).zip(&guess[south]))
            {
                let energy = f64::from(self.ground[index]) * own * own
                    + f64::from(self.east[index]) * (own - east).powi(2)
                    + f64::from(self.south[index]) * (own - south).powi(2);
                sums += DVec2::new(self.rhs[index] * own, energy);
            }
            sums
        };
        let rows: Vec<_> = (0..self.len() / self.width)
            .into_par_iter()
            .map(of_row)
            .collect();
        let [load, energy] = rows.into_iter().sum::<DVec2>().into();
        let factor = if energy > 0.0 { load / energy } else { 0.0 };
        guess.iter().map(|value| factor * value).collect()
    }

    /// Fills `residual`, times `scale`, and gives its norm.
    fn residual(&self, pressure: &[f64], scale: f64, residual: &mut [f32]) -> f64 {
        let row = |(y, residual): (usize, &mut [f32])| {
            let [row, south, north] = self.rows(y);
            let rhs = &self.rhs[row.clone()];
            let ground = &self.ground[row.clone()];
            let here = &pressure[row.clone()];
            let to_east = &self.east[row.clone()];
            let to_south = &self.south[row.clone()];
            let to_north = &self.south[north.clone()];
            let south = &pressure[south];
            let north = &pressure[north];
            let last = self.width - 1;
            for x in 1..last {
                let applied = f64::from(ground[x]) * here[x]
                    + f64::from(to_east[x]) * (here[x] - here[x + 1])
                    + f64::from(to_south[x]) * (here[x] - south[x])
                    + f64::from(to_east[x - 1]) * (here[x] - here[x - 1])
                    + f64::from(to_north[x]) * (here[x] - north[x]);
                residual[x] = (scale * (rhs[x] - applied)) as f32;
            }
            for x in [0, last] {
                residual[x] = (scale * (rhs[x] - self.apply(pressure, row.start + x, x))) as f32;
            }
            squared_norm(residual)
        };
        residual
            .par_chunks_mut(self.width)
            .enumerate()
            .map(row)
            .collect::<Vec<_>>()
            .into_iter()
            .sum::<f64>()
            .sqrt()
    }
}

/// The sum of squares. It is taken in four parts, so that no addition waits for the last.
fn squared_norm<T: Copy + Into<f64>>(values: &[T]) -> f64 {
    let (fours, rest) = values.as_chunks::<4>();
    let sums = fours.iter().fold(DVec4::ZERO, |sums, four| {
        sums + DVec4::from(four.map(T::into)).map(|it| it * it)
    });
    sums.element_sum() + rest.iter().map(|&value| value.into().powi(2)).sum::<f64>()
}

/// The pressure in each cell, and how it was reached.
pub(crate) type Solution = (Vec<f64>, Convergence);

pub(crate) fn solve(backend: &Backend, system: &System) -> Result<Solution> {
    solve_within(backend, system, MAX_ITERATIONS)
}

/// A solve for the caller to record.
#[cfg(feature = "any-wgpu")]
pub(crate) fn start(gpu: &crate::Gpu, system: &System) -> Result<gpu::Solve> {
    gpu::Solve::new(gpu, system, Refinement::new(system, MAX_ITERATIONS))
}

fn solve_within(backend: &Backend, system: &System, most_iterations: u32) -> Result<Solution> {
    let refinement = Refinement::new(system, most_iterations);
    match backend {
        _ if refinement.norm == 0.0 => refinement.finish(),
        Backend::Reference => {
            let (pressure, convergence) = reference::solve(system, refinement.norm);
            Refinement {
                pressure,
                convergence,
                ..refinement
            }
            .finish()
        }
        Backend::Cpu(cpu) => cpu.install(|| {
            cpu::Solver::new(cpu.level, Hierarchy::new(system)).run(system, refinement)
        }),
        #[cfg(feature = "any-wgpu")]
        Backend::Gpu(gpu) => gpu::Solve::new(gpu, system, refinement)?.run(system),
    }
}

/// Iterative refinement. Down a long channel the pressure dwarfs its own differences, so `f32`
/// alone cannot reach the tolerance: the host keeps the sum, and measures the residual, in `f64`.
struct Refinement {
    pressure: Vec<f64>,
    /// The norm of the right-hand side. Residuals are shares of it.
    norm: f64,
    convergence: Convergence,
    most_iterations: u32,
}

impl Refinement {
    fn new(system: &System, most_iterations: u32) -> Self {
        Self {
            pressure: system.guess.as_ref().map_or_else(
                || vec![0.0; system.len()],
                |guess| system.best_multiple(guess),
            ),
            norm: squared_norm(&system.rhs).sqrt(),
            convergence: Convergence {
                iterations: 0,
                residual: 0.0,
            },
            most_iterations,
        }
    }

    fn iterations_left(&self) -> u32 {
        self.most_iterations - self.convergence.iterations
    }

    /// Measures the residual, and gives it unless the solve is over.
    fn next_residual(&mut self, system: &System) -> Option<Vec<f32>> {
        if self.norm == 0.0 {
            return None;
        }
        let mut residual = vec![0.0; system.len()];
        self.convergence.residual =
            system.residual(&self.pressure, self.norm.recip(), &mut residual);
        (self.convergence.residual > TOLERANCE && self.iterations_left() > 0).then_some(residual)
    }

    fn finish(self) -> Result<Solution> {
        let Convergence {
            iterations,
            residual,
        } = self.convergence;
        if residual <= TOLERANCE {
            Ok((self.pressure, self.convergence))
        } else {
            Err(Error::NotConverged {
                iterations,
                residual,
            })
        }
    }
}
