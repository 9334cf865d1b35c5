//! A river's last two states, on the back end that steps them.

use super::changes::Change;
use super::clock::Clock;
use super::domain::Domain;
#[cfg(feature = "any-wgpu")]
use super::gpu;
use super::padded::State;
use super::sample::Values;
use super::{cpu, reference};
use crate::{Backend, Result};

#[derive(Clone)]
pub(super) enum Store {
    Reference([State<f64>; 2]),
    Cpu(Box<cpu::Solver>),
    #[cfg(feature = "any-wgpu")]
    Gpu(gpu::Waiting),
}

impl Store {
    pub(super) fn new(
        backend: &Backend,
        domain: &Domain,
        state: State<f32>,
        _clock: Clock,
    ) -> Result<Self> {
        Ok(match backend {
            Backend::Reference => Self::Reference([state.map(f64::from), state.map(f64::from)]),
            Backend::Cpu(cpu) => Self::Cpu(Box::new(cpu::Solver::new(
                cpu,
                domain,
                [state.clone(), state],
            ))),
            #[cfg(feature = "any-wgpu")]
            Backend::Gpu(gpu) => Self::Gpu(gpu::Waiting::new(gpu, domain, &state, _clock)?),
        })
    }

    /// Takes up to `max_steps`, until `clock` has reached the tick `until`.
    pub(super) fn run(
        &mut self,
        domain: &Domain,
        clock: &mut Clock,
        until: u64,
        max_steps: usize,
    ) -> Result<()> {
        match self {
            Self::Reference(states) => clock.run(until, max_steps, domain.min_rate, &mut |dt| {
                states.swap(0, 1);
                let [old, new] = states;
                reference::step(domain, old, new, dt)
            }),
            Self::Cpu(_) if clock.now >= until => {}
            Self::Cpu(solver) => solver.cpu.clone().install(|| {
                clock.run(until, max_steps, domain.min_rate, &mut |dt| {
                    solver.step(domain, dt)
                });
            }),
            #[cfg(feature = "any-wgpu")]
            Self::Gpu(waiting) => waiting.run(domain, clock, until, max_steps)?,
        }
        Ok(())
    }

    pub(super) fn change(&mut self, change: &Change) -> Result<()> {
        match self {
            Self::Reference(states) => states.iter_mut().for_each(|state| change.displace(state)),
            Self::Cpu(solver) => {
                solver
                    .states
                    .iter_mut()
                    .for_each(|state| change.displace(state));
                solver.wake(&change.domain);
            }
            #[cfg(feature = "any-wgpu")]
            Self::Gpu(waiting) => waiting.change(change)?,
        }
        Ok(())
    }

    /// The water at the tick `shown`, which `clock` has reached in its last step.
    pub(super) fn values(&self, _domain: &Domain, clock: &Clock, shown: u64) -> Result<Values<'_>> {
        let share = clock.earlier_share(shown);
        Ok(match self {
            Self::Reference(states) => Values::Double(states, share),
            Self::Cpu(solver) => Values::Single(&solver.states, share),
            #[cfg(feature = "any-wgpu")]
            Self::Gpu(waiting) => Values::Field(waiting.field(_domain, shown)?),
        })
    }

    /// A copy of the states on the host.
    #[cfg(feature = "any-wgpu")]
    pub(super) fn states(&self, domain: &Domain) -> Result<[State<f32>; 2]> {
        Ok(match self {
            Self::Reference(states) => states.each_ref().map(|it| it.map(|value| value as f32)),
            Self::Cpu(solver) => solver.states.clone(),
            Self::Gpu(waiting) => waiting.states(domain)?,
        })
    }

    /// About how long the cells of one step take, in seconds, on an ordinary machine.
    pub(super) fn seconds_per_cells(&self, domain: &Domain) -> f64 {
        /// What a dry cell costs, as a share of a wet one.
        const DRY_COST: f64 = 0.005;
        let cells = domain.cell_count() as f64;
        match self {
            Self::Reference(_) => cells / 5e6,
            Self::Cpu(solver) => {
                let cost = solver.live_cells as f64 + DRY_COST * cells;
                cost / (1e8 * solver.cpu.threads() as f64)
            }
            #[cfg(feature = "any-wgpu")]
            Self::Gpu(waiting) => cells / if waiting.is_software { 4e7 } else { 4e9 },
        }
    }

    /// The same, with what any step costs.
    pub(super) fn seconds_per_step(&self, domain: &Domain) -> f64 {
        self.seconds_per_cells(domain) + 5e-6
    }
}
