//! A solve on the GPU, in rounds. The device iterates in `f32` with no word from the host, which
//! then adds the round's solution to the pressure in `f64`, and measures what is left.

mod layout;
pub(crate) mod plan;

use plan::Plan;

use crate::Result;
use crate::flow::solver::hierarchy::Hierarchy;
use crate::flow::solver::{Refinement, Solution, System, TOLERANCE};
use crate::gpu::{Dispatch, Gpu, ReadBack};

/// Eight iterations shrink the residual about a thousandfold, which is near all that `f32` can give
/// at once.
const MAX_ROUND: u32 = 8;
const MIN_ROUND: u32 = 3;
const TYPICAL_REDUCTION: f64 = 1e-3;

pub(crate) struct Solve {
    gpu: Gpu,
    plan: Plan,
    refinement: Refinement,
    /// The iterations of this round: how many there will be, and how many have been handed out.
    round: u32,
    taken: u32,
    /// The residual before any iteration.
    first_residual: f64,
    /// This round's solution, once all of it is recorded.
    arriving: Option<ReadBack>,
}

impl Solve {
    pub(super) fn new(gpu: &Gpu, system: &System, refinement: Refinement) -> Result<Self> {
        let plan = Plan::new(gpu, &Hierarchy::new(system))?;
        let mut solve = Self {
            gpu: gpu.clone(),
            plan,
            refinement,
            round: 0,
            taken: 0,
            first_residual: 1.0,
            arriving: None,
        };
        solve.begin_round(system).map(|()| solve)
    }

    /// Runs it to its end, with one wait a round.
    pub(super) fn run(mut self, system: &System) -> Result<Solution> {
        while !self.is_over() {
            let dispatches = self.take(MAX_ROUND);
            self.gpu.start(&dispatches)?;
            let solution = self
                .gpu
                .start_read(&self.plan.vector, 0..4 * self.plan.cells.len() as u64)?;
            solution.wait()?;
            self.end_round(system, solution)?;
        }
        self.into_solution()
    }

    /// Records up to `iterations` more. It records nothing while a round's solution is on its way.
    pub(crate) fn encode(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        iterations: u32,
    ) -> Result<()> {
        let dispatches = self.take(iterations);
        self.gpu.record(&dispatches, encoder);
        if !dispatches.is_empty() && self.taken == self.round {
            self.arriving = Some(self.gpu.record_read(
                encoder,
                &self.plan.vector,
                0..4 * self.plan.cells.len() as u64,
            )?);
        }
        Ok(())
    }

    /// Takes in a round's solution, if it has arrived.
    pub(crate) fn poll(&mut self, system: &System) -> Result<()> {
        self.arriving
            .take_if(|solution| solution.is_settled())
            .map_or(Ok(()), |solution| self.end_round(system, solution))
    }

    pub(crate) fn is_over(&self) -> bool {
        self.round == 0
    }

    pub(crate) fn into_solution(self) -> Result<Solution> {
        self.refinement.finish()
    }

    fn take(&mut self, iterations: u32) -> Vec<Dispatch> {
        let mut dispatches = Vec::new();
        for _ in 0..iterations.min(self.round - self.taken) {
            if self.taken == 0 {
                dispatches.extend_from_slice(&self.plan.load);
                dispatches.extend_from_slice(&self.plan.first_iteration);
            } else {
                dispatches.extend_from_slice(&self.plan.later_iteration);
            }
            self.taken += 1;
            if self.taken == self.round {
                dispatches.extend_from_slice(&self.plan.unload);
            }
        }
        dispatches
    }

    fn end_round(&mut self, system: &System, arrived: ReadBack) -> Result<()> {
        // If the device has failed, the solve is over, and has not converged.
        self.round = 0;
        let iterations = std::mem::take(&mut self.taken);
        let mut solution = vec![0f32; self.plan.cells.len()];
        arrived.copy_to(&mut solution)?;
        let Refinement {
            pressure,
            norm,
            convergence,
            ..
        } = &mut self.refinement;
        for (&cell, x) in self.plan.cells.iter().zip(solution) {
            pressure[cell as usize] += *norm * f64::from(x);
        }
        convergence.iterations += iterations;
        self.begin_round(system)
    }

    fn begin_round(&mut self, system: &System) -> Result<()> {
        let Some(residual) = self
            .refinement
            .next_residual(system)
            .filter(|_| !self.plan.cells.is_empty())
        else {
            return Ok(());
        };
        let of_nodes: Vec<_> = self
            .plan
            .cells
            .iter()
            .map(|&cell| residual[cell as usize])
            .collect();
        self.gpu.write(&self.plan.vector, &of_nodes)?;
        // As many iterations as would reach the tolerance at the pace so far.
        let done = self.refinement.convergence;
        let pace = if done.iterations == 0 {
            self.first_residual = done.residual;
            TYPICAL_REDUCTION.ln() / f64::from(MAX_ROUND)
        } else {
            (done.residual / self.first_residual).ln() / f64::from(done.iterations)
        };
        let needed = (TOLERANCE / 2.0 / done.residual).ln() / pace;
        let round = if pace < 0.0 {
            needed.ceil() as u32
        } else {
            MAX_ROUND
        };
        self.round = round
            .clamp(MIN_ROUND, MAX_ROUND)
            .min(self.refinement.iterations_left());
        Ok(())
    }
}
