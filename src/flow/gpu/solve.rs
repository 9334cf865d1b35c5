//! A flow that is solved inside the caller's own wgpu frames.

use crate::flow::solver::{self, gpu::Solve};
use crate::flow::unsolved::Unsolved;
use crate::flow::{Flow, FlowSpec, Obstacle};
use crate::gpu::{Gpu, failure};
use crate::{Grid, Result};

/// [`Flow::new`], spread over a game's frames. Its calls record work and never wait for the device;
/// submit each encoder, and in order.
///
/// ```
/// use eddyline::{FlowSpec, Gpu, GpuSolve, Grid, Shape, Uniform};
///
/// let mut river = FlowSpec::default();
/// river.uniform.push(Uniform::new([1.0, 0.0]));
/// let rock = Shape::circle([32.0, 32.0], 4.0).into();
/// let gpu = Gpu::new()?;
/// let mut solve = GpuSolve::new(
///     &gpu,
///     &river,
///     &[rock],
///     &Grid::new([128, 128], [0.0, 0.0], [64.0, 64.0])?,
///     0,
/// )?;
/// let flow = loop {
///     let mut frame = gpu.device().create_command_encoder(&Default::default());
///     solve.encode(&mut frame, 2)?;
///     gpu.queue().submit([frame.finish()]);
///     if let Some(flow) = solve.try_finish()? {
///         break flow;
///     }
/// };
/// assert!(flow.convergence().unwrap().residual <= 1e-6);
/// # Ok::<(), eddyline::Error>(())
/// ```
pub struct GpuSolve(State);

enum State {
    Solving(Box<(Unsolved, Solve)>),
    Solved(Flow),
    Failed,
}

impl GpuSolve {
    /// Checks the layers, and uploads the pressure equation if the scene has one.
    ///
    /// # Errors
    /// If a key is out of range, an inlet or a goal is on land, or the device fails.
    pub fn new(
        gpu: &Gpu,
        spec: &FlowSpec,
        obstacles: &[Obstacle],
        grid: &Grid,
        seed: u64,
    ) -> Result<Self> {
        Self::start(gpu, Unsolved::new(spec, obstacles, grid, seed)?)
    }

    /// As [`GpuSolve::new`], on the grid of `last` and from its solution: see
    /// [`Flow::set_obstacles`].
    ///
    /// # Errors
    /// As for [`GpuSolve::new`].
    pub fn after(gpu: &Gpu, last: &Flow, spec: &FlowSpec, obstacles: &[Obstacle]) -> Result<Self> {
        Self::start(gpu, Unsolved::after(&last.scene, spec, obstacles)?)
    }

    fn start(gpu: &Gpu, unsolved: Unsolved) -> Result<Self> {
        Ok(Self(
            match unsolved
                .system()
                .map(|system| solver::start(gpu, system))
                .transpose()?
            {
                Some(solve) => State::Solving(Box::new((unsolved, solve))),
                None => State::Solved(unsolved.finish(None, None)),
            },
        ))
    }

    /// Records up to `iterations` more; a solve takes about twenty. After every eight or fewer the
    /// host must see the result, and until that has arrived this records nothing.
    ///
    /// # Errors
    /// If the device fails.
    pub fn encode(&mut self, encoder: &mut wgpu::CommandEncoder, iterations: u32) -> Result<()> {
        let State::Solving(solving) = &mut self.0 else {
            return Ok(());
        };
        let (unsolved, solve) = &mut **solving;
        unsolved
            .system()
            .map_or(Ok(()), |system| solve.poll(system))?;
        solve.encode(encoder, iterations)
    }

    /// The flow, once it is solved. The call that first gives it does the host's share of the work,
    /// such as wayfinding.
    ///
    /// # Errors
    /// If the solver does not converge, or the device fails.
    pub fn try_finish(&mut self) -> Result<Option<Flow>> {
        match std::mem::replace(&mut self.0, State::Failed) {
            State::Solving(mut solving) => {
                let (unsolved, solve) = &mut *solving;
                unsolved
                    .system()
                    .map_or(Ok(()), |system| solve.poll(system))?;
                if !solve.is_over() {
                    self.0 = State::Solving(solving);
                    return Ok(None);
                }
                let (unsolved, solve) = *solving;
                let way = unsolved.way();
                self.0 = State::Solved(unsolved.finish(Some(solve.into_solution()?), way));
                self.try_finish()
            }
            State::Solved(flow) => {
                self.0 = State::Solved(flow.clone());
                Ok(Some(flow))
            }
            State::Failed => Err(failure("this solve has already failed")),
        }
    }
}

impl std::fmt::Debug for GpuSolve {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter
            .debug_struct("GpuSolve")
            .field("is_solved", &matches!(self.0, State::Solved(_)))
            .finish()
    }
}
