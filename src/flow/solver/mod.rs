//! The pressure solver: flexible conjugate gradients, preconditioned by aggregation multigrid with
//! a K-cycle (Notay, "An aggregation-based algebraic multigrid method", 2010).
//!
//! Cells merge only along strong links, so a coarse level never joins water across a wall, and the
//! count of iterations stays about the same on fjords, mazes and open sea of any size.

mod cpu;
#[cfg(feature = "gpu")]
pub(crate) mod gpu;
mod hierarchy;
mod reference;
mod schedule;
#[cfg(test)]
mod tests;

use hierarchy::Hierarchy;
use rayon::prelude::*;

use crate::{Backend, Error, Result};

/// The residual's norm at which a solve ends, as a share of the right-hand side's.
const TOLERANCE: f64 = 1e-6;
const MOST_ITERATIONS: u32 = 200;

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
    /// And along y.
    pub south: Vec<f32>,
    pub ground: Vec<f32>,
    pub rhs: Vec<f64>,
}

impl System {
    fn len(&self) -> usize {
        self.rhs.len()
    }

    /// The four neighbours of the cell `index`, which is in column `x`, and the links to them.
    #[inline(always)]
    fn links(&self, index: usize, x: usize) -> [(usize, f32); 4] {
        let (width, len) = (self.width, self.len());
        let east = if x + 1 == width { index - x } else { index + 1 };
        let west = if x == 0 { index + width - 1 } else { index - 1 };
        let south = if index + width >= len { x } else { index + width };
        let north = if index < width { len - width + x } else { index - width };
        [(east, self.east[index]), (south, self.south[index]), (west, self.east[west]), (north, self.south[north])]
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

    /// Fills `residual`, times `scale`, and gives its norm.
    fn residual(&self, pressure: &[f64], scale: f64, residual: &mut [f32]) -> f64 {
        let row = |(y, row): (usize, &mut [f32])| {
            let cell = |(x, residual): (usize, &mut f32)| {
                let exact = scale * (self.rhs[y * self.width + x] - self.apply(pressure, y * self.width + x, x));
                *residual = exact as f32;
                exact * exact
            };
            row.iter_mut().enumerate().map(cell).sum::<f64>()
        };
        residual.par_chunks_mut(self.width).enumerate().map(row).collect::<Vec<_>>().into_iter().sum::<f64>().sqrt()
    }
}

/// Runs the [`schedule`] in `f32`, on the CPU or on the GPU.
trait Machine {
    /// How far one run can shrink the residual before rounding makes it pointless to go on.
    const GAIN: f64;

    /// Starts a run from a solution of zero.
    fn start(&mut self, residual: Vec<f32>) -> Result<()>;
    /// Does one iteration, and gives the norm of the residual that it tracks. The run's solution,
    /// times `scale`, is added to `pressure` either here or by [`Self::finish`].
    fn iterate(&mut self, first: bool, scale: f64, pressure: &mut [f64]) -> Result<f64>;

    fn finish(&mut self, _scale: f64, _pressure: &mut [f64]) -> Result<()> {
        Ok(())
    }
}

pub(crate) fn solve(backend: &Backend, system: &System) -> Result<(Vec<f64>, Convergence)> {
    solve_within(backend, system, MOST_ITERATIONS)
}

fn solve_within(backend: &Backend, system: &System, most_iterations: u32) -> Result<(Vec<f64>, Convergence)> {
    let norm = system.rhs.iter().map(|rate| rate * rate).sum::<f64>().sqrt();
    if norm == 0.0 {
        return Ok((vec![0.0; system.len()], Convergence { iterations: 0, residual: 0.0 }));
    }
    let (pressure, convergence) = match backend {
        Backend::Reference => reference::solve(system, norm),
        Backend::Cpu(cpu) => {
            cpu.install(|| refine(cpu::Solver::new(cpu.level, &Hierarchy::new(system)), system, norm, most_iterations))?
        }
        #[cfg(feature = "gpu")]
        Backend::Gpu(gpu) if !gpu::fits(gpu) => return solve_within(&Backend::cpu(), system, most_iterations),
        #[cfg(feature = "gpu")]
        Backend::Gpu(gpu) => refine(gpu::Solver::new(gpu, &Hierarchy::new(system))?, system, norm, most_iterations)?,
    };
    let Convergence { iterations, residual } = convergence;
    if residual <= TOLERANCE { Ok((pressure, convergence)) } else { Err(Error::NotConverged { iterations, residual }) }
}

/// Iterative refinement. Down a long channel the pressure dwarfs its own differences, so `f32`
/// alone cannot reach the tolerance: the host keeps the sum, and measures the residual, in `f64`.
fn refine<M: Machine>(
    mut machine: M,
    system: &System,
    norm: f64,
    most_iterations: u32,
) -> Result<(Vec<f64>, Convergence)> {
    let (mut pressure, mut iterations) = (vec![0.0; system.len()], 0);
    loop {
        let mut left = vec![0.0; system.len()];
        let residual = system.residual(&pressure, norm.recip(), &mut left);
        if residual <= TOLERANCE || residual.is_nan() || iterations >= most_iterations {
            return Ok((pressure, Convergence { iterations, residual }));
        }
        machine.start(left)?;
        let (first, enough) = (iterations, (TOLERANCE / 2.0).max(residual * M::GAIN));
        loop {
            let tracked = machine.iterate(iterations == first, norm, &mut pressure)?;
            iterations += 1;
            if tracked <= enough || tracked.is_nan() || iterations >= most_iterations {
                break;
            }
        }
        machine.finish(norm, &mut pressure)?;
    }
}
