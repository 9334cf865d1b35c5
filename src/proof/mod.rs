//! Holding every kernel against the reference, and timing it.

pub(crate) mod bench;
mod benchmark;
mod cases;
mod coast;
pub(crate) mod limits;
mod particles;
mod patterns;
mod plot;
pub(crate) mod queries;
pub(crate) mod report;
mod resident;
pub(crate) mod results;
mod river;
mod scenes;
pub(crate) mod targets;
mod task;
mod timing;

pub use benchmark::{Benchmark, BenchmarkReport};
pub use cases::cases;
use glam::DVec3;
use limits::Cost;
use serde::Serialize;
use task::Task;

use crate::{Backend, Field, Result};

/// The worst error allowed, as a share of the output's scale. No kernel calls a GPU's own sine, so
/// none needs the allowance that WGSL gives it.
pub(crate) const BOUND: f64 = 1e-4;

/// About the spacing of `f32` across a case's scene, in metres.
const PERTURBATION: f64 = 1e-5;

/// One kernel on one kind of samples.
pub struct Case {
    /// For people.
    pub name: &'static str,
    /// Channels that share a scale, as the count in each group. Any others are not compared.
    groups: &'static [usize],
    /// The largest side at which the reference takes seconds and not minutes.
    reference_up_to: u32,
    /// How many times a run works on each sample: a particle's steps.
    repeats: u64,
    /// For each sample each time or, if it iterates, for each node in each step of the solver.
    cost: Cost,
    /// Whether a run takes as many steps as it needs to converge.
    iterates: bool,
    /// Whether its particles can strike a corner.
    has_corners: bool,
    /// Whether its result jumps along some lines, as a gradient does at the edges of cells.
    has_creases: bool,
    build: fn(Setting) -> Result<Task>,
}

/// How much work a case does, and where.
#[derive(Clone, Copy)]
struct Setting {
    /// The root of the count of samples.
    side: u32,
    /// 10,000 km out and a week in, and not at zero.
    far: bool,
    /// Added to where thrown particles start, and to the samples of a result with creases.
    nudge: DVec3,
}

impl Setting {
    const fn new(side: u32, far: bool) -> Self {
        Self {
            side,
            far,
            nudge: DVec3::ZERO,
        }
    }
}

/// Prepared work.
pub trait Workload {
    /// Does it once.
    ///
    /// # Errors
    /// If the back end fails.
    fn run(&mut self) -> Result<()>;
    /// What it has made so far.
    ///
    /// # Errors
    /// If the back end fails.
    fn result(&mut self) -> Result<Field>;
}

impl Case {
    /// Sets up about `side` squared samples.
    ///
    /// # Errors
    /// If the back end fails.
    pub fn prepare(&self, backend: &Backend, side: u32) -> Result<Box<dyn Workload>> {
        (self.build)(Setting::new(side, false))?.on(backend)
    }

    fn outcome(&self, backend: &Backend, setting: Setting) -> Result<Field> {
        let mut workload = (self.build)(setting)?.on(backend)?;
        workload.run()?;
        workload.result()
    }

    /// Each sample's largest difference in any group, as a share of that group's largest expected
    /// value.
    fn errors(&self, expected: &Field, got: &Field) -> Vec<f64> {
        let mut first = 0;
        let mut errors = vec![0f64; expected.samples().len()];
        if (expected.shape(), expected.channels()) != (got.shape(), got.channels()) {
            return vec![f64::INFINITY; errors.len()];
        }
        for &count in self.groups {
            let expected = expected.select(first..first + count);
            let got = got.select(first..first + count);
            let scale = expected
                .values()
                .iter()
                .fold(f32::MIN_POSITIVE, |scale, value| scale.max(value.abs()));
            for (index, (expected, got)) in expected.values().iter().zip(got.values()).enumerate() {
                let error = f64::from((expected - got).abs() / scale);
                let worst = &mut errors[index / count];
                *worst = if error.is_nan() {
                    f64::INFINITY
                } else {
                    worst.max(error)
                };
            }
            first += count;
        }
        errors
    }

    fn worst_error(&self, expected: &Field, got: &Field, left_out: &[usize]) -> f64 {
        let errors = self.errors(expected, got).into_iter().enumerate();
        errors
            .filter(|(sample, _)| !left_out.contains(sample))
            .fold(0.0, |worst, (_, error)| worst.max(error))
    }

    /// The samples that rounding decides, as it does a bounce at a sharp corner or a gradient on a
    /// crease: `backend`, which gave `expected`, itself misses the bound a nudge away. A million hold a
    /// few.
    fn undecided(
        &self,
        backend: &Backend,
        setting: Setting,
        expected: &Field,
    ) -> Result<Vec<usize>> {
        let mut samples = std::collections::BTreeSet::new();
        let forward = DVec3::AXES
            .into_iter()
            .filter(|_| self.has_corners || self.has_creases);
        let backward = DVec3::AXES
            .into_iter()
            .filter(|_| self.has_creases)
            .map(|axis| -axis);
        for axis in forward.chain(backward) {
            let nudged = self.outcome(
                backend,
                Setting {
                    nudge: axis * PERTURBATION,
                    ..setting
                },
            )?;
            let errors = self.errors(expected, &nudged).into_iter().enumerate();
            samples.extend(
                errors
                    .filter(|&(_, error)| error.is_finite() && error > BOUND)
                    .map(|(sample, _)| sample),
            );
        }
        Ok(samples.into_iter().collect())
    }
}

#[derive(Clone, Serialize)]
pub(crate) struct Verdict {
    pub kernel: &'static str,
    pub backend: String,
    pub error: f64,
    pub bound: f64,
    pub passed: bool,
}

/// A case's results by the reference.
struct Judge<'a> {
    case: &'a Case,
    expected: Vec<Field>,
}

impl<'a> Judge<'a> {
    /// Near zero and far from it, at a size that is not a multiple of any vector, batch or workgroup.
    const SETTINGS: [Setting; 2] = [Setting::new(139, false), Setting::new(139, true)];

    fn outcomes(case: &Case, backend: &Backend) -> Result<Vec<Field>> {
        let outcome = |setting| case.outcome(backend, setting);
        Self::SETTINGS.into_iter().map(outcome).collect()
    }

    fn new(case: &'a Case) -> Result<Self> {
        let expected = Self::outcomes(case, &Backend::Reference)?;
        Ok(Self { case, expected })
    }

    fn of_backend(&self, backend: &Backend) -> Result<Verdict> {
        self.verdict(backend.to_string(), &Self::outcomes(self.case, backend)?)
    }

    /// `outcomes` has a result for each setting.
    fn verdict(&self, backend: String, outcomes: &[Field]) -> Result<Verdict> {
        let case = self.case;
        let mut error = 0f64;
        for (index, expected) in self.expected.iter().enumerate() {
            let got = &outcomes[index];
            let mut worst = case.worst_error(expected, got, &[]);
            if case.has_creases && worst > BOUND {
                let setting = Self::SETTINGS[index];
                let on_creases = case.undecided(&Backend::Reference, setting, expected)?;
                worst = case.worst_error(expected, got, &on_creases);
            }
            error = error.max(worst);
        }
        Ok(Verdict {
            kernel: case.name,
            backend,
            error,
            bound: BOUND,
            passed: error <= BOUND,
        })
    }
}

/// Runs `case` on each back end.
pub(crate) fn verify(case: &Case, backends: &[Backend]) -> Result<Vec<Verdict>> {
    let judge = Judge::new(case)?;
    backends.iter().map(|it| judge.of_backend(it)).collect()
}

#[cfg(test)]
mod tests;
